"""Reads resource packs from folders or archives, stacked so that a later pack covers an earlier one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from ....files import file_tree, json_read
from ....files.file_tree import PackFile, Tree
from ....files.json_node import Node
from ....files.json_read import Json
from ....molang.parser import MolangError
from ....molang.preview import PreviewEntity
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from ..entity.definition import ROOTS
from ..entity.versions import Version, rank_of
from ..geometry.read import GeometryEntry, geometry_entries

FOLDERS = (
    *("entity", "attachables", "models", "animations", "textures", "materials"),
    *("animation_controllers", "render_controllers"),
)
"""The folders of a resource pack that Blockrig reads."""
_GECKOLIB_FOLDERS = {"geo": "models"}
"""Bedrock's name for each folder that GeckoLib names otherwise."""
_IMAGE_SUFFIXES = (".tga", ".png", ".jpg")
"""The suffixes of a texture, in the order in which they are tried."""


def pack_around(file: Path) -> Path | None:
    """Return the folder of the pack that a file is in, going by the names of the four folders above it."""
    folders = file.absolute().parents[:4]
    # "entity" comes last, because it is also a folder inside "models".
    for top_folders in (("models", "animations", *_GECKOLIB_FOLDERS), tuple(ROOTS)):
        for folder in folders:
            if folder.name.lower() in top_folders:
                return folder.parent.parent if folder.parent.name == "geckolib" else folder.parent
    return None


def layer_of(path: Path) -> Tree:
    """Return the files of a folder or an archive by their names in a resource pack, such as "models/fox.geo.json".

    Any folders before one of the `FOLDERS` are dropped from a name. An archive often has its packs inside folders, and
    a mod has its files under `assets/<namespace>`.
    """
    files = file_tree.files_of(path, (*FOLDERS, *_GECKOLIB_FOLDERS, "assets", "geckolib"))
    # A folder of an archive that lies above its manifest is no part of the pack, even if it is named "models".
    pack_depth = 0
    if not path.is_dir():
        pack_depth = min((name.count("/") for name in files if name.rpartition("/")[2] == "manifest.json"), default=0)

    layer = {}
    for name, file in files.items():
        parts = name.split("/")
        for depth in range(pack_depth, len(parts) - 1):
            folder = _GECKOLIB_FOLDERS.get(parts[depth].lower(), parts[depth].lower())
            if folder in FOLDERS:
                layer["/".join([folder, *parts[depth + 1 :]])] = file
                break
    return layer


def description_in(document: Node) -> Node:
    """Return the description in the file of a client entity or an attachable."""
    return (document[ROOTS["entity"]] or document[ROOTS["attachables"]])["description"]


def script_of(scripts: Node, report: Report) -> str:
    """Return an entity's "initialize" and "pre_animation" as one script. If that fails, warn and return nothing."""
    # One block of Molang can be spread over several strings, so they are joined before they are parsed.
    script = " ".join(line.text() for key in ("initialize", "pre_animation") for line in scripts[key].items())
    try:
        PreviewEntity(script=script).scope_at(0)
    except MolangError as error:
        template = "These scripts cannot be run, so the preview lacks the variables that they set. {reason}"
        remedy = "Correct the Molang in the file, or set the variables as inputs of the preview."
        report.add(scripts.finding(template, codes.ODD_FILE, args={"reason": error}, remedy=remedy))
        return ""
    return script


class PackStack:
    """Several packs as the game sees them together. `layers` has their files, with the top pack last.

    A file that cannot be read is passed over with a warning to `report`, as the game goes on without it too.
    `engine` is the version that the top pack's manifest states, if that is known.
    """

    def __init__(self, layers: Sequence[Tree], report: Report, engine: Version = ()) -> None:
        self._report = report
        self._engine = engine
        self._passed_over: list[Finding] = []
        self._warnings = Report()
        """The warnings from reading files. They are reported only for the files that are used."""
        self._layer_of_file = {file.path: index for index, layer in enumerate(layers) for file in layer.values()}
        self._files: Tree = {}
        for layer in layers:
            for name, file in layer.items():
                # The later file moves to the end, so that its definitions also win by their identifiers.
                self._files.pop(name.lower(), None)
                self._files[name.lower()] = file

    def documents(self, folder: str, suffix: str = ".json") -> Iterator[Node]:
        """Yield the JSON of each readable file below `folder` whose name ends in `suffix`."""
        for name, file in self._files.items():
            if name.startswith(f"{folder}/") and name.endswith(suffix):
                try:
                    yield file.document(self._warnings)
                except BlockrigError as error:
                    self._pass_over(error)

    def texture(self, name: str) -> PackFile | None:
        """Return the image at a path such as "textures/entity/fox", which may lack its suffix."""
        for suffix in (*_IMAGE_SUFFIXES, ""):
            if file := self._files.get(name.lower() + suffix):
                return file
        return None

    def texture_named(self, stem: str) -> PackFile | None:
        """Return an image with this name before its suffix, from any folder."""
        endings = tuple(f"/{stem.lower()}{suffix}" for suffix in _IMAGE_SUFFIXES)
        return next((file for name, file in self._files.items() if name.endswith(endings)), None)

    @cached_property
    def geometries(self) -> dict[str, GeometryEntry]:
        """The geometries, by their identifiers in lower case."""
        found = {}
        for document in self._winners_last("models"):
            try:
                found.update({entry.identifier.lower(): entry for entry in geometry_entries(document)})
            except BlockrigError as error:
                self._pass_over(error)
        return found

    @cached_property
    def clips(self) -> dict[str, Node]:
        """The animations, by their identifiers in lower case."""
        return self.definitions("animations")

    def definitions(self, kind: str) -> dict[str, Node]:
        """Return animations or controllers by their lower-case identifiers. `kind` is their folder and their key."""
        found = {}
        for document in self._winners_last(kind):
            try:
                found.update({name.lower(): definition for name, definition in document[kind].members()})
            except BlockrigError as error:
                self._pass_over(error)
        return found

    def _winners_last(self, folder: str) -> list[Node]:
        """Return the documents of a folder in the order in which their definitions replace one another.

        Within a pack, the first file wins. That is the one that an export updates, and it puts the files in
        "models/entity" before the old collection "models/mobs.json".
        """
        documents = list(self.documents(folder))[::-1]
        return sorted(documents, key=lambda document: self._layer_of_file[document.file])

    @cached_property
    def entity_files(self) -> dict[str, Node]:
        """The file that the game runs for each client entity and attachable, by the identifier.

        That is the one for the newest game that the top pack's manifest allows, and of those, the one in the top pack.
        """
        return {
            name: max(reversed(files), key=lambda file: rank_of(description_in(file), self._engine))
            for name, files in sorted(self._rivals.items())
        }

    @cached_property
    def entities(self) -> dict[str, Node]:
        """The description in each of the `entity_files`."""
        return {name: description_in(file) for name, file in self.entity_files.items()}

    def outranked_from_below(self, winner: Node) -> Node | None:
        """Return the description of a higher pack that the game passes over for `winner`, if there is one."""
        for files in self._rivals.values():
            is_rival = any(file.file == winner.file for file in files)
            if is_rival and self._layer_of_file[files[-1].file] > self._layer_of_file[winner.file]:
                return description_in(files[-1])
        return None

    @cached_property
    def _rivals(self) -> dict[str, list[Node]]:
        """All files that define each identifier, with those of the top pack last."""
        found: dict[str, list[Node]] = {}
        for folder, root in ROOTS.items():
            for document in self.documents(folder):
                try:
                    name = document[root]["description"]["identifier"].text()
                except BlockrigError as error:
                    self._pass_over(error)
                    continue
                # An item can share its identifier with an entity, as the trident does.
                if name in found and not found[name][0][root]:
                    name += " (attachable)"
                found.setdefault(name, []).append(document)
        return found

    def definition_of(self, description: Node) -> Json:
        """Return the whole content of the file that an entity's description is from."""
        file = next(file for file in self._files.values() if file.path == description.file)
        return file.document().without(())

    def read_warnings_of(self, *used: Node) -> list[Finding]:
        """Return the warnings from reading the files of these nodes. Those about other files would be noise."""
        paths = {str(node.file) for node in used}
        return [finding for finding in self._warnings.findings if finding.file in paths]

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Add the files that were passed over to any error in the `with` block, since one of them may be its cause."""
        try:
            yield
        except BlockrigError as error:
            error.report.add(*self._passed_over)
            raise

    def _pass_over(self, error: BlockrigError) -> None:
        for finding in json_read.passed_over(error):
            if finding not in self._passed_over:
                self._passed_over.append(finding)
                self._report.add(finding)
