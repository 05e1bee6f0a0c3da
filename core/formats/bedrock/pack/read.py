"""Resource packs as folders or archives, stacked so that a later one covers an earlier one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from ....files import file_tree, json_read
from ....files.file_tree import PackFile, Tree
from ....files.json_node import Node
from ....files.json_read import Json
from ....molang.channels import bad_molang
from ....molang.parser import MolangError
from ....molang.preview import Preview
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from ..entity.definition import ROOTS
from ..geometry.read import Entry, entries_of

FOLDERS = (
    *("entity", "attachables", "models", "animations", "textures", "materials"),
    *("animation_controllers", "render_controllers"),
)
_MOD_FOLDERS = {"geo": "models"}
"""GeckoLib's, as Bedrock names them."""
_PICTURES = (".tga", ".png", ".jpg")


def pack_around(file: Path) -> Path | None:
    """The pack that a file belongs to, going by the folder that it is in."""
    folders = file.absolute().parents
    # "entity" is also a folder inside the others.
    for tops in (("models", "animations", *_MOD_FOLDERS), tuple(ROOTS)):
        if root := next((folder.parent for folder in folders[:4] if folder.name.lower() in tops), None):
            return root.parent if root.name == "geckolib" else root
    return None


def layer_of(path: Path) -> Tree:
    """An archive often has its packs inside folders, and a mod has them under assets."""
    files = file_tree.files_of(path, (*FOLDERS, *_MOD_FOLDERS, "assets", "geckolib"))
    depth = min((name.count("/") for name in files if name.rpartition("/")[2] == "manifest.json"), default=0)
    layer = {}
    for name, file in files.items():
        parts = name.split("/")
        folders = [_MOD_FOLDERS.get(part.lower(), part.lower()) for part in parts[:-1]]
        if tops := [at for at, folder in enumerate(folders) if folder in FOLDERS and (at >= depth or path.is_dir())]:
            layer["/".join([folders[tops[0]], *parts[tops[0] + 1 :]])] = file
    return layer


def script_of(scripts: Node, report: Report) -> str:
    """The lines of one block can be spread over several strings."""
    script = " ".join(line.text() for key in ("initialize", "pre_animation") for line in scripts[key].items())
    try:
        Preview(script=script).scope_at(0)
    except MolangError as error:
        (finding,) = bad_molang(scripts, error).report.errors
        report.add(scripts.finding(f"{finding.message} The preview does without it.", codes.ODD_FILE))
        return ""
    return script


class PackStack:
    def __init__(self, layers: Sequence[Tree], report: Report) -> None:
        self._report = report
        self._passed_over: list[Finding] = []
        self._oddities = Report()
        self._files: Tree = {}
        self._layers = {file.path: index for index, layer in enumerate(layers) for file in layer.values()}
        for layer in layers:
            for name, file in layer.items():
                # The later file goes last, so that it also wins by identifier.
                self._files.pop(name.lower(), None)
                self._files[name.lower()] = file

    def documents(self, folder: str, suffix: str = ".json") -> Iterator[Node]:
        """A file that cannot be read is reported and passed over, as the game does."""
        for name, file in self._files.items():
            if name.startswith(f"{folder}/") and name.endswith(suffix):
                try:
                    yield file.document(self._oddities)
                except BlockrigError as error:
                    self._pass_over(error)

    def texture(self, name: str) -> PackFile | None:
        return next(filter(None, (self._files.get(name.lower() + end) for end in (*_PICTURES, ""))), None)

    def texture_named(self, stem: str) -> PackFile | None:
        """In any folder of textures."""
        endings = tuple(f"/{stem.lower()}{end}" for end in _PICTURES)
        return next((file for name, file in self._files.items() if name.endswith(endings)), None)

    @cached_property
    def geometries(self) -> dict[str, Entry]:
        """By lower-case identifier."""
        found = {}
        for document in self.documents("models"):
            try:
                found.update({entry.identifier.lower(): entry for entry in entries_of(document)})
            except BlockrigError as error:
                self._pass_over(error)
        return found

    @cached_property
    def clips(self) -> dict[str, Node]:
        return self.definitions("animations")

    def definitions(self, kind: str) -> dict[str, Node]:
        """Animations or controllers by lower-case identifier. `kind` is both their folder and their key."""
        found = {}
        for document in self.documents(kind):
            try:
                found.update({name.lower(): each for name, each in document[kind].members()})
            except BlockrigError as error:
                self._pass_over(error)
        return found

    @cached_property
    def entities(self) -> dict[str, Node]:
        """The description of each entity and attachable. Of two in one pack, that for the newer game wins."""
        found: dict[str, tuple[list[int], Node]] = {}
        for folder, root in ROOTS.items():
            for document in self.documents(folder):
                try:
                    description = document[root]["description"]
                    name, parts = (
                        description["identifier"].text(),
                        str(description["min_engine_version"].value).split("."),
                    )
                except BlockrigError as error:
                    self._pass_over(error)
                    continue
                if folder == "attachables" and name in found and "attachable" not in found[name][1].path:
                    name += " (attachable)"
                version = [
                    self._layers[document.file],
                    *(int(part) for part in parts if part.isdecimal() and len(part) < 9),
                ]
                if version >= found.get(name, ([], None))[0]:
                    found[name] = version, description
        return {name: found[name][1] for name in sorted(found)}

    def definition_of(self, description: Node) -> Json:
        """The whole file that an entity's description is from."""
        file = next(each for each in self._files.values() if each.path == description.file)
        return file.document().without(())

    def oddities_of(self, *used: Node) -> list[Finding]:
        """What reading their files brought up. Those of the pack's other files would be noise."""
        paths = {str(node.file) for node in used}
        return [finding for finding in self._oddities.findings if finding.file in paths]

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """An error is told along with the files that were passed over, since one of them may be its cause."""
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
