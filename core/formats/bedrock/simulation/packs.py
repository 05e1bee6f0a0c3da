"""Opens a stack of resource packs and their behaviour packs, and finds the definition that the game would run."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from .... import names
from ....files import file_tree
from ....files.file_tree import Tree
from ....files.json_node import Node
from ....files.json_read import passed_over, unreadable
from ....molang.channels import bad_molang_error
from ....molang.evaluator import Scope, Value
from ....molang.parser import MolangError
from ....report import codes
from ....report.findings import BlockrigError, Report
from ..entity.controllers import read_expression
from ..entity.definition import PLAYER_SUFFIX, ROOTS
from ..entity.versions import Version, parse_version
from ..pack.manifests import MANIFEST
from ..pack.read import PackStack, layer_of

_BEHAVIOR_FOLDER = "entities"
_VANILLA_BABY_SCALE = 0.5
_GAME_FOLDERS = {
    "resource_packs": ("development_behavior_packs", "behavior_packs"),
    "development_resource_packs": ("behavior_packs", "development_behavior_packs"),
}
"""For each of the game's folders of resource packs, its folders of behaviour packs, with the likelier last."""
_SWAPPED_WORDS = (
    ("resource", "behavior"),
    ("resource", "behaviour"),
    ("resources", "behavior"),
    ("resources", "behaviour"),
    ("rp", "bp"),
)
"""A word in the name of a resource pack, and what the name of its behaviour pack has in that place."""


@dataclass(frozen=True)
class Behavior:
    """What the simulation takes from an entity's file in a behaviour pack."""

    properties: dict[str, Value] = field(default_factory=dict)
    """The default of each property, by its name."""
    scale: float = 1.0
    baby_scale: float = 1.0
    runs_as_vanilla: bool = False
    """Whether it is one of the game's own entities, or has one's code through a "runtime_identifier"."""
    health: float = 0.0
    """Its full health, or 0 if that is not known."""
    queries: dict[str, Value] = field(default_factory=dict)
    """The values of such queries as `query.variant`, as far as the file decides them."""
    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The values that each property of the type "enum" can have, by its name."""


class Packs:
    """Resource packs and behaviour packs, each with the top one last. `engine` is what the top manifest states."""

    def __init__(
        self, layers: Sequence[Tree], behavior_layers: Sequence[Tree], engine: Version, report: Report
    ) -> None:
        self.resources = PackStack(layers, report, engine)
        self._behavior_layers = behavior_layers
        self._report = report
        self._controllers: dict[str, dict[str, tuple[Node, Version]]] = {}

    @property
    def definitions(self) -> dict[str, Node]:
        """The file that the game runs for each client entity and attachable, by the identifier."""
        return self.resources.entity_files

    def controller(self, kind: str, identifier: str) -> tuple[Node, Version] | None:
        """Return a controller and its file's version, or None. `kind` is the name of the controllers' folder."""
        if kind not in self._controllers:
            found = self._controllers[kind] = {}
            for document in self.resources.documents(kind):
                with suppress(BlockrigError):
                    version = parse_version(document["format_version"].value)
                    found |= {name.lower(): (node, version) for name, node in document[kind].members()}
        return self._controllers[kind].get(identifier.lower())

    def behavior_of(self, identifier: str) -> Behavior:
        """Return what the top behaviour pack that has this entity says about it."""
        for document in self.behavior_files(identifier):
            try:
                return _read_behavior(document["minecraft:entity"])
            except BlockrigError as error:
                self._report.add(*passed_over(error))
        if identifier.startswith("minecraft:"):
            return Behavior(baby_scale=_VANILLA_BABY_SCALE, runs_as_vanilla=True)
        return Behavior()

    def behavior_files(self, identifier: str) -> Iterator[Node]:
        """Yield the behaviour packs' files for an entity, with that of the top pack first."""
        for layer in reversed(self._behavior_layers):
            for file in layer.values():
                try:
                    if file.path.suffix.lower() == ".json" and identifier.encode() in file.read():
                        document = file.document()
                        if document["minecraft:entity"]["description"]["identifier"].value == identifier:
                            yield document
                except BlockrigError as error:
                    self._report.add(*passed_over(error))


def open_packs(paths: Sequence[Path], report: Report, resource_layers: Sequence[Tree] | None = None) -> Packs:
    """Return the packs in these folders or archives, with later ones on top.

    A path can hold several packs, as an .mcaddon does. A behaviour pack beside a resource pack's folder is found too.
    `resource_layers` has the files of the resource packs, if the caller has listed them already.
    """
    layers, behavior_layers = [], []
    engine: Version = ()
    for path in paths:
        if not file_tree.is_tree(path):
            template = "This is neither a folder nor an archive, so it holds no pack."
            raise unreadable(path, template, remedy="Name the folder of a resource pack, or an .mcpack or .mcaddon.")
        for root, manifest, files in _packs_in(path):
            entities = {name: file for name, file in files.items() if name.lower().startswith(f"{_BEHAVIOR_FOLDER}/")}
            if _is_behavior_pack(manifest, entities):
                behavior_layers.append(entities)
                continue
            if resource_layers is None:
                layers.append(layer_of(root) if root.is_dir() else files if manifest else layer_of(path))
            with suppress(BlockrigError):
                engine = parse_version(manifest["header"]["min_engine_version"].value)
            # One that is named in `paths` goes on top of these.
            behavior_layers[:0] = [file_tree.files_of(folder, [_BEHAVIOR_FOLDER]) for folder in behavior_beside(root)]
    return Packs(resource_layers or layers, behavior_layers, engine, report)


def pick_entity(wanted: str | None, options: Collection[str], where: Path) -> str:
    """Return what `names.pick` does, with advice that suits a simulation or a preview, which have no dialog."""
    if not wanted:
        # Restyled armour has a second attachable for players, which is no choice of its own.
        options = [
            name
            for name in options
            if name == name.removesuffix(PLAYER_SUFFIX) or name.removesuffix(PLAYER_SUFFIX) not in options
        ]
    try:
        return names.pick("entity", wanted, options, where)
    except BlockrigError as error:
        (finding,) = error.report.findings
        if finding.code != codes.SEVERAL_CHOICES.name:
            raise
        finding = replace(finding, remedy="Choose one with --entity.")
        raise BlockrigError(Report(findings=[finding], choices=error.report.choices)) from error


def _packs_in(path: Path) -> Iterator[tuple[Path, Node, Tree]]:
    """Yield the folder, the manifest and the files of each pack. Of a folder, only the behaviour files are listed."""
    if path.is_dir():
        inner = [manifest.parent for manifest in sorted(path.glob(f"*/{MANIFEST}"))]
        is_pack = (path / MANIFEST).is_file() or any((path / folder).is_dir() for folder in ROOTS)
        for root in [path] if is_pack or not inner else inner:
            manifest = _manifest_in(file_tree.on_disk(root / MANIFEST), root)
            yield root, manifest, file_tree.files_of(root, [_BEHAVIOR_FOLDER])
        return
    files = file_tree.files_of(path)
    prefixes = [name.removesuffix(MANIFEST) for name in files if name.rpartition("/")[2] == MANIFEST]
    for prefix in prefixes or [""]:
        yield path / prefix, _manifest_in(files.get(prefix + MANIFEST), path), file_tree.below(files, prefix)


def _manifest_in(file: file_tree.PackFile | None, root: Path) -> Node:
    with suppress(BlockrigError):
        if file:
            return file.document()
    return Node(None, root)


def _is_behavior_pack(manifest: Node, entities: Tree) -> bool:
    with suppress(BlockrigError):
        if types := {module["type"].text("").lower() for module in manifest["modules"].items()}:
            return "resources" not in types
    return bool(entities)


def behavior_beside(root: Path) -> list[Path]:
    """Return the folders of the behaviour packs that belong to a resource pack, with the surest last.

    One belongs to it if either's manifest depends on the other, or if it is named as its behaviour pack usually is.
    """
    own_id, own_dependencies = _ids_of(root)
    usual_names = _behavior_names(root.name.lower())
    sureness = {}
    for parent in _folders_with_behavior_packs(root):
        for folder in _packs_with_entities(parent):
            other_id, other_dependencies = _ids_of(folder)
            is_linked = own_id in other_dependencies or other_id in own_dependencies
            has_same_name = parent != root.parent and folder.name.lower() == root.name.lower()
            is_named = has_same_name or folder.name.lower() in usual_names
            if folder != root and (is_linked or is_named):
                sureness[folder] = (is_linked, is_named)
    return sorted(sureness, key=lambda folder: sureness[folder])


def _folders_with_behavior_packs(root: Path) -> list[Path]:
    """Return the folders in which the behaviour pack of a resource pack may lie, with the likeliest last."""
    others = _GAME_FOLDERS.get(root.parent.name.lower(), ())
    return [root.parent, *(root.parent.parent / name for name in others)]


def _behavior_names(name: str) -> set[str]:
    """Return the usual names of the behaviour pack of a resource pack. All names are in lower case."""
    found = {f"{name}_behavior"}
    for ours, theirs in _SWAPPED_WORDS:
        found.add(name.replace(ours, theirs))
        # The letters may also be part of another word, as they are in "harpy_rp".
        for match in re.finditer(ours, name):
            found.add(name[: match.start()] + theirs + name[match.end() :])
    return found - {name}


def _packs_with_entities(parent: Path) -> list[Path]:
    try:
        folders = sorted(parent.iterdir())
    except OSError:
        return []
    # Path.is_dir raises on a folder that may not be entered.
    return [folder for folder in folders if os.path.isdir(folder / _BEHAVIOR_FOLDER)]  # noqa: PTH112


def _ids_of(root: Path) -> tuple[str, set[str]]:
    """Return the UUID of a pack's folder, and those of the packs that it depends on. What is unreadable is empty."""
    manifest = _manifest_in(file_tree.on_disk(root / MANIFEST), root)
    own_id, dependencies = "", set()
    with suppress(BlockrigError):
        own_id = manifest["header"]["uuid"].text("").lower()
        dependencies = {each["uuid"].text("").lower() for each in manifest["dependencies"].items()}
    return own_id, dependencies - {""}


def _read_behavior(entity: Node) -> Behavior:
    properties = {name: _default_of(node) for name, node in entity["description"]["properties"].members()}
    scale = entity["components"]["minecraft:scale"]["value"].number(1)
    groups = [group for _, group in entity["component_groups"].members() if group["minecraft:is_baby"]]
    baby_scale = groups[0]["minecraft:scale"]["value"].number(scale) if groups else scale
    health = entity["components"]["minecraft:health"]
    numbers = [health[key].value for key in ("max", "value") if isinstance(health[key].value, int | float)]
    queries: dict[str, Value] = {}
    for name in ("variant", "mark_variant", "skin_id"):
        # A slime's size is its variant, which only its groups of components state.
        holders = [entity["components"], *(group for _, group in entity["component_groups"].members())]
        stated = [each[f"minecraft:{name}"]["value"].number(0) for each in holders if each[f"minecraft:{name}"]]
        if stated and (entity["components"][f"minecraft:{name}"] or all(stated)):
            queries[f"query.{name}"] = stated[0]
    description = entity["description"]
    runs_as_vanilla = bool(description["runtime_identifier"]) or description["identifier"].text().startswith(
        "minecraft:"
    )
    choices = {
        name: tuple(item.text() for item in node["values"].items())
        for name, node in description["properties"].members()
        if node["values"].value
    }
    full_health = float(numbers[0]) if numbers else 0.0
    return Behavior(properties, scale, baby_scale, runs_as_vanilla, full_health, queries, choices)


def _default_of(node: Node) -> Value:
    """Return a property's default. In one that is Molang, each query is 0, and each random number its average."""
    default = node["default"]
    values = [item.text() for item in node["values"].items()]
    if default.value in values:
        return str(default.value)
    expression = read_expression(default)
    try:
        if values:
            return Scope({}).text(expression.tree) or values[0]
        return Scope({}).number(expression.tree)
    except MolangError as error:
        raise bad_molang_error(default, error) from error
