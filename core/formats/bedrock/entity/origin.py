"""What a model remembers of the files that it was imported from, so that an export can update or copy them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .... import names
from ....files.definitions import is_inside
from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....report.findings import BlockrigError, Report
from ..geckolib import as_drawn
from ..geometry.read import FileGeometry, GeometryEntry, geometry_entries, read_geometry
from ..merge import GEOMETRY_FIELD
from ..pack.read import PackStack, pack_around
from .definition import ROOTS, default_first

CONTROLLER_KINDS = ("animation_controllers", "render_controllers")
"""Each is both a folder of a pack and the key at the top of the files in it."""
_IN_MOD = re.compile(r".*/(assets/[^/]+/(?:geo|geckolib|animations|textures)/.+)")
_PROPERTY = re.compile(r"\b(?:q|query)\.property\s*\(\s*'([^']*)'", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    """The entity or geometry that a model was imported from. A model that was made in Blender has an empty one."""

    definition: Json = field(default_factory=dict)
    """The whole file of the client entity or attachable. It is empty if only a geometry was imported."""
    geometry: str = ""
    """The identifier of the geometry that became the model."""
    clips: dict[str, Json] = field(default_factory=dict)
    """The clips that became actions, by their identifiers."""
    parts: dict[str, dict[str, Json]] = field(default_factory=dict)
    """The entity's controllers and geometries, by their folder and then their identifier.

    Each is the content of a file that defines only that one.
    """
    materials: Json = field(default_factory=dict)
    """The pack's own materials that the entity uses, by keys of the form "name:parent"."""
    key_digests: dict[str, str] = field(default_factory=dict)
    """A checksum of the keys that each of the `clips` got in Blender, by its identifier."""
    borrowed: tuple[str, ...] = ()
    """The identifiers, in lower case, of the clips and the geometry that came from another pack than the definition."""
    name: str = ""
    """The name that a model without a definition got."""
    files: dict[str, str] = field(default_factory=dict)
    """The file of each geometry and clip that came without a definition, as `name_in_pack` gives it, by identifier."""
    clip_file: str = ""
    """For a mod's new clips: the animation file that is named like the model's, or else the one that came with it."""
    block_id: str = ""
    instances: dict[str, str] = field(default_factory=dict)
    """For a block, the path of each material instance's texture. An unknown path is empty."""
    behavior: Json = field(default_factory=dict)
    """The entity's file in the behaviour pack, which gives a simulation its defaults. It is never exported."""
    graphs: tuple[str, ...] = ()
    """The identifiers of the animation controllers that became state graphs."""

    @classmethod
    def from_stored(cls, definition: Json, stored: Json, own_geometry: str) -> "Origin":
        """Return the origin from the model's two settings for it. `own_geometry` is the identifier that it has now.

        A model from release 0.1.0 has only the definition, from which the rest is deduced.
        """
        node = Node(stored, NOWHERE)
        description = cls(definition).description
        geometries = list(default_first(description["geometry"]).values())
        same = [name for name in geometries if name.lower() == own_geometry.lower()]
        return cls(
            definition,
            node["geometry"].text(next(iter(same + geometries), "")),
            node["clips"].without(()),
            {folder: parts.without(()) for folder, parts in node["parts"].members()},
            node["materials"].without(()),
            node["key_digests"].without(()),
            tuple(name.text() for name in node["borrowed"].items()),
            node["name"].text(""),
            {identifier: name.text() for identifier, name in node["files"].members()},
            node["clip_file"].text(""),
            node["block_id"].text(""),
            {instance: path.text() for instance, path in node["instances"].members()},
            node["behavior"].without(()),
            tuple(name.text() for name in node["graphs"].items()),
        )

    def to_stored(self) -> Json:
        """Return everything but the definition as JSON."""
        return {key: value for key, value in vars(self).items() if value and key != "definition"}

    @property
    def home(self) -> str:
        """The name of the geometry's file in its pack, or an empty string."""
        return self.files.get(self.geometry, "")

    @property
    def has_geckolib_5_folders(self) -> bool:
        """Whether the geometry came from the folders of GeckoLib 5."""
        return self.home.startswith(f"assets/{namespace_of(self.home)}/geckolib/")

    @property
    def root(self) -> str:
        """The key at the top of the definition, or an empty string if there is none."""
        return next((root for root in ROOTS.values() if root in self.definition), "")

    @property
    def description(self) -> Node:
        """The description in the definition. The node is missing if there is none."""
        return Node(self.definition, NOWHERE)[self.root]["description"]

    @property
    def game_id(self) -> str:
        """The id of the imported entity or block, or an empty string."""
        return self.description["identifier"].text(self.block_id)

    def controller(self, identifier: str) -> Node:
        """Return one of the entity's animation controllers as it was imported. The node is missing for any other."""
        file = self.parts.get("animation_controllers", {}).get(identifier)
        return Node(file, NOWHERE)["animation_controllers"][identifier]

    def read_geometry(self, for_mod: bool = False) -> FileGeometry | None:
        """Return the geometry that became the model, or None if it was not stored. A mod draws it otherwise."""
        documents = [Node(content, NOWHERE) for content in self.parts.get("models", {}).values()]
        entries = {entry.identifier.lower(): entry for document in documents for entry in geometry_entries(document)}
        if self.geometry.lower() not in entries:
            return None
        entry = entries[self.geometry.lower()]
        return read_geometry(
            as_drawn(entry, Report()) if for_mod else entry, lambda name: entries.get(name.lower()), Report()
        )

    def properties(self) -> list[str]:
        """Return the names of the entity properties that the scripts and render controllers read."""
        sources = [self.description.value, self.parts.get("render_controllers")]
        return properties_in(Node(sources, NOWHERE))


def properties_in(node: Node) -> list[str]:
    """Return the names of the entity properties that the Molang at or below a node reads."""
    return sorted({name for text in node.texts() for name in _PROPERTY.findall(text.value)})


def read_origin(description: Node, geometry: str, clips: dict[str, Json], packs: PackStack) -> Origin:
    """Return the origin of a model that is built from this description, with its `geometry` and its `clips`."""
    named = {name.lower() for name in names_in(description)}
    parts: dict[str, dict[str, Json]] = {}
    for kind in CONTROLLER_KINDS:
        by_lower_name = {}
        for document in packs.documents(kind):
            controllers = document[kind].value
            for name in controllers if isinstance(controllers, dict) else ():
                if name.lower() in named:
                    content = {"format_version": document["format_version"].value, kind: {name: controllers[name]}}
                    by_lower_name[name.lower()] = name, content
        parts[kind] = dict(by_lower_name.values())

    parts["models"] = {}
    pending = [*default_first(description["geometry"]).values(), geometry]
    while pending:
        entry = packs.geometries.get(pending.pop(0).lower())
        if entry and entry.identifier not in parts["models"]:
            parts["models"][entry.identifier] = _file_with_only(
                entry, packs.definition_of(entry.node).get("format_version")
            )
            pending.append(entry.ancestor)
    parts = {folder: files for folder, files in parts.items() if files}
    sources = {name.lower(): packs.clips[name.lower()] for name in clips}
    sources[geometry.lower()] = packs.geometries[geometry.lower()].node
    # A pack whose own definition loses to a lower one is still the pack that the user works on.
    home = pack_around((packs.outranked_from_below(description) or description).file)
    borrowed = tuple(name for name, node in sources.items() if home and not node.file.absolute().is_relative_to(home))
    definition, materials = packs.definition_of(description), _own_materials(description, packs)
    return Origin(definition, geometry, clips, parts, materials, borrowed=borrowed)


def lone_origin(entry: GeometryEntry, ancestors: Iterable[GeometryEntry]) -> Origin:
    """Return the origin of a model that is built from a geometry alone, which inherits from the `ancestors`."""
    models = {each.identifier: _file_with_only(each) for each in (*ancestors, entry)}
    files = {entry.identifier: name_in_pack(entry.node.file)}
    return Origin(geometry=entry.identifier, parts={"models": models}, files=files)


def name_in_pack(file: Path) -> str:
    """Return a file's path in its pack, which for a mod starts with "assets/". Outside a pack, it is empty."""
    if in_mod := _IN_MOD.fullmatch(file.absolute().as_posix()):
        return in_mod[1]
    pack = pack_around(file)
    return file.absolute().relative_to(pack).as_posix() if pack else ""


def namespace_of(name: str) -> str:
    """Return the namespace in the name of a mod's file. It is empty for any other name, and for an unsafe one."""
    namespace = name.split("/")[1] if name.startswith("assets/") and is_inside(name) else ""
    return namespace if names.is_namespace(namespace) else ""


def users_of(geometry: str, descriptions: Iterable[Node]) -> list[tuple[Node, str]]:
    """Return each description that names a geometry, with the short name. Those whose default it is come first."""
    users = []
    for description in descriptions:
        with suppress(BlockrigError):
            table = default_first(description["geometry"])
            users += [
                (description, short_name) for short_name in table if table[short_name].lower() == geometry.lower()
            ]
    return sorted(users, key=lambda user: (user[1] != "default", str(user[0]["identifier"].value)))


def names_in(description: Node) -> list[str]:
    """Return every text in a description, and the names of the render controllers that it lists with a condition."""
    conditional = [entry for entry in description["render_controllers"].items() if isinstance(entry.value, dict)]
    return [text.value for text in description.texts()] + [name for entry in conditional for name in entry.value]


def _file_with_only(entry: GeometryEntry, format_version: object = None) -> Json:
    version = {"format_version": format_version}
    if not entry.is_legacy:
        return version | {GEOMETRY_FIELD: [entry.node.value]}
    key = f"{entry.identifier}:{entry.ancestor}" if entry.ancestor else entry.identifier
    return version | {key: entry.node.value}


def _own_materials(description: Node, packs: PackStack) -> Json:
    """Return the materials of the packs that the description names, with those that they derive from."""
    defined = {}
    for document in packs.documents("materials", ".material"):
        table = document["materials"].value
        for key in table if isinstance(table, dict) else ():
            defined[key.partition(":")[0].lower()] = key, table[key]
    used: Json = {}
    for name in default_first(description["materials"]).values():
        lineage = []
        # Each step removes its entry, so that materials which derive from one another cannot cause an endless loop.
        while entry := defined.pop(name.lower(), None):
            lineage.append(entry)
            name = entry[0].partition(":")[2]
        used.update(reversed(lineage))
    return used
