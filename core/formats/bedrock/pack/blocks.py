"""Finds the textures of a block's geometry, through the block's material instances and the atlas of terrain."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ....files import file_tree, json_read
from ....files.file_tree import Tree
from ....files.json_node import Node
from ....report.findings import BlockrigError
from ...pack_view import Disk
from ..geometry.read import GeometryEntry
from .index import PackIndex

TERRAIN = "textures/terrain_texture.json"
BLOCK_ROOT = "minecraft:block"
INSTANCES = "minecraft:material_instances"
ANY_FACE = "*"
"""The material instance of each face that no other instance is for."""


@dataclass(frozen=True)
class Block:
    """The block that a geometry is drawn as."""

    game_id: str = ""
    """It is empty if no behaviour pack was found."""
    instances: dict[str, str] = field(default_factory=dict)
    """The path of each material instance's texture, which is empty if no pack has it. `ANY_FACE` comes first."""
    other_textures: tuple[str, ...] = ()
    """The paths of the textures that the geometry has in other states of the block, and in other blocks."""
    render_method: str = "alpha_test"


def block_of(geometry: GeometryEntry, pack: Path, layers: Sequence[Tree]) -> Block | None:
    """Return the block of a geometry in the resource pack `pack`, or None if nothing says that it is a block's."""
    blocks = list(_blocks_near(pack, geometry.identifier))
    lies_among_blocks = "/models/blocks/" in geometry.node.file.absolute().as_posix().lower()
    terrain: dict[str, str] = {}
    for layer in layers if blocks or lies_among_blocks else ():
        with suppress(BlockrigError):
            terrain |= terrain_paths(layer[TERRAIN].document()) if TERRAIN in layer else {}

    found = []
    for block in blocks:
        with suppress(BlockrigError):
            for instances in _instances_with(geometry.identifier, block):
                paths = {name: terrain.get(each["texture"].text(""), "") for name, each in instances.items()}
                method = next((each["render_method"].text("opaque") for each in instances.values()), "opaque")
                found.append(Block(block["description"]["identifier"].text(), paths, (), method))
    if found:
        # A pack nearby may have nothing to do with this one, and then its textures are unknown here.
        best = max(found, key=lambda block: any(block.instances.values()))
        others = tuple(path for block in found for path in block.instances.values() if path)
        return Block(best.game_id, best.instances, others, best.render_method)
    if not lies_among_blocks:
        return None

    # Without a behaviour pack, there are only the names to go by, as an export gives them.
    by_stem = {PurePosixPath(path).stem.lower(): path for path in terrain.values()}
    stems = (geometry.identifier.removeprefix("geometry.").lower(), geometry.node.file.name.partition(".")[0].lower())
    stem = next((stem for stem in stems if stem in by_stem), stems[0])
    named = sorted({text.value for text in geometry.node.texts() if text.path.endswith(".material_instance")})
    own = {name: by_stem[f"{stem}_{name}"] for name in named if f"{stem}_{name}" in by_stem}
    return Block(instances={ANY_FACE: by_stem.get(stem, "")} | own)


def terrain_paths(atlas: Node) -> dict[str, str]:
    """Return the path of each texture in the atlas of terrain by its short name. Of variations, that is the first."""
    paths = {}
    for name, entry in atlas["texture_data"].members():
        if path := next((text.value for text in entry.texts() if "/" in text.value), None):
            paths[name] = path
    return paths


def _blocks_near(pack: Path, geometry: str) -> Iterator[Node]:
    """Yield each block that may name a geometry, from the packs beside `pack` or from the archive that holds it."""
    archive = next((path for path in (pack, *pack.parents) if path.is_file()), None)
    if archive:
        files = [file for name, file in file_tree.files_of(archive).items() if "/blocks/" in f"/{name}"]
    else:
        disk = Disk()
        nearby = PackIndex(disk.view(pack), disk, is_lazy=True).packs_nearby()
        # The behaviour pack that an export has put beside this one comes first.
        packs = sorted(nearby, key=lambda other: other.view.root.name != f"{pack.name}_behavior")
        files = [file for other in packs for file in other.files_in("blocks").values()]
    for file in files:
        with suppress(BlockrigError):
            if file.path.suffix.lower() == ".json" and json_read.mentions(file.read(), [geometry]):
                yield file.document()[BLOCK_ROOT]


def _instances_with(geometry: str, block: Node) -> Iterator[dict[str, Node]]:
    """Yield the material instances of each state in which a block has this geometry."""
    for state in [block, *block["permutations"].items()]:
        components = Node(block["components"].without(()) | state["components"].without(()), block.file)
        if not any(text.value.lower() == geometry.lower() for text in components["minecraft:geometry"].texts()):
            continue
        table = components[INSTANCES]
        # An instance can be given as the name of another.
        instances = {name: table[each.value] if isinstance(each.value, str) else each for name, each in table.members()}
        yield dict(sorted(instances.items(), key=lambda pair: pair[0] != ANY_FACE))
