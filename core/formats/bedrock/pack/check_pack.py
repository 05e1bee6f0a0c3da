"""Checks what concerns several files of a Bedrock pack: all of it, or what has to do with some changed files."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .... import names
from ....files.file_tree import PackFile
from ....files.json_node import Node
from ....report import codes
from ....report.findings import BlockrigError, Finding
from ...pack_view import name_in
from .. import merge
from ..behavior.check_links import BEHAVIOR_FOLDERS, BehaviorCheck
from ..entity.definition import ROOTS
from .check_references import ReferenceCheck
from .index import FOLDERS, IMAGE_SUFFIXES, NAMED_BY_KEY, Definition, PackIndex, without_image_suffix

_DEFINED_ONCE = tuple(folder for folder in FOLDERS if folder not in ("materials", "sounds"))


@dataclass
class Focus:
    """The files of a pack that the check is limited to, and the lower-case names of what they define."""

    paths: Collection[Path]
    names: dict[str, set[str]] = field(default_factory=dict)
    """The names by their folder, which may be "textures"."""

    @classmethod
    def on(cls, paths: Collection[Path], *states: PackIndex) -> "Focus":
        """Return the focus on some files, with the names that they define in any of these states of their pack."""
        focus = cls(paths)
        for pack in states:
            for path in paths:
                name = name_in(pack.view.root, path)
                if name is None:
                    continue
                in_layer = name.removeprefix(pack.layer_of(path))
                folder = in_layer.partition("/")[0]
                if folder == "textures" and name.endswith(IMAGE_SUFFIXES):
                    focus.names.setdefault(folder, set()).add(without_image_suffix(in_layer))
                elif folder in FOLDERS and (file := pack.files_in(folder).get(name)):
                    focus.names.setdefault(folder, set()).update(pack.defined_in(folder, file))
        return focus


class PackCheck:
    """The check of one pack, or of a `focus` in it. With `trusts_numbers`, the cubes of a geometry are not read."""

    def __init__(self, pack: PackIndex, focus: Focus | None = None, trusts_numbers: bool = False) -> None:
        self._pack = pack
        self._focus = focus
        self._trusts_numbers = trusts_numbers
        self._references = ReferenceCheck(pack)

    def findings(self) -> Iterator[Finding]:
        """Yield the findings for names that lead nowhere or are defined twice, hidden textures, and wrong versions."""
        yield from self._check_ancestors()
        yield from self._check_versions()
        yield from self.repeated_identifiers()
        yield from self._check_hidden_textures()
        referred_to = [name for folder in ("textures", *FOLDERS) if folder not in ROOTS for name in self._names(folder)]
        for folder, root in ROOTS.items():
            for document in self._documents(folder, referred_to):
                try:
                    description = document[root]["description"]
                    yield from self._references.check_entity(description, str(document["format_version"].value))
                except BlockrigError as error:
                    yield from error.report.findings
        yield from self._check_atlases()
        if self._pack.is_behavior_pack:
            yield from self._check_behavior()

    def repeated_identifiers(self) -> Iterator[Finding]:
        """Yield a finding for each definition whose name an earlier one has. A subpack is meant to repeat names."""
        for folder in _DEFINED_ONCE:
            for name in sorted(self._names(folder) if self._focus else self._pack.everything_in(folder)):
                for first, *others in names.clashes(self._pack.named(folder, name), self._rank_of):
                    yield from (self._defined_twice(first, other) for other in others)

    def _check_behavior(self) -> Iterator[Finding]:
        check = BehaviorCheck(self._pack)
        for folder in BEHAVIOR_FOLDERS:
            for document in self._documents(folder):
                yield from check.check_file(folder, document)
        for name, file in self._pack.view.files_in("loot_tables").items():
            if name.endswith(".json") and self._is_in_focus(file, ()):
                yield from check.check_loot_table(self._pack.view.document(file))
        if not self._focus:
            yield from check.check_resources()

    def _rank_of(self, definition: Definition) -> str:
        """Return a text that is equal for two definitions of a name if the game has no rule to choose between them."""
        fields = definition.node.value if isinstance(definition.node.value, dict) else {}
        return f"{self._pack.layer_of(definition.node.file)} {fields.get('min_engine_version')}"

    def _defined_twice(self, first: Definition, second: Definition) -> Finding:
        if self._focus and first.place.file in self._focus.paths and second.place.file not in self._focus.paths:
            first, second = second, first
        file = "/".join(first.place.file.parts[len(self._pack.view.root.parts) :])
        template = '"{identifier}" is also defined in "{file}", and the game uses only one of the two.'
        remedy = "Delete or rename one of them."
        args = {"identifier": first.name, "file": file}
        return second.place.finding(template, codes.DEFINED_TWICE, args=args, remedy=remedy)

    def _names(self, folder: str) -> set[str]:
        return self._focus.names.get(folder, set()) if self._focus else set()

    def _is_in_focus(self, file: PackFile, mentioning: Collection[str]) -> bool:
        if self._focus is None or file.path in self._focus.paths:
            return True
        return bool(mentioning) and self._pack.view.may_mention(file, mentioning)

    def _documents(self, folder: str, mentioning: Collection[str] = ()) -> Iterator[Node]:
        """Yield the readable files of a folder. With a focus, those are its own and those `mentioning` some name."""
        if self._focus and not mentioning and folder not in self._focus.names:
            return
        for file in self._pack.files_in(folder).values():
            if self._is_in_focus(file, mentioning) and (document := self._pack.view.document(file)):
                yield document

    def _check_ancestors(self) -> Iterator[Finding]:
        """Check the geometries that inherit. One that inherits from the focus joins it, as its bones change too."""
        if self._focus and "models" not in self._focus.names:
            return
        as_ancestors = [f":{name}" for name in self._names("models")]
        for file in self._pack.files_in("models").values():
            if not self._is_in_focus(file, as_ancestors):
                continue
            for name, definitions in self._pack.defined_in("models", file).items():
                entry = definitions[-1].geometry
                if entry and entry.ancestor:
                    self._names("models").add(name)
                    yield from self._references.check_ancestor(entry)

    def _check_versions(self) -> Iterator[Finding]:
        remedy = 'Set "format_version" in the file.'
        for folder in (*ROOTS, *NAMED_BY_KEY):
            for document in self._documents(folder):
                if not merge.version_of(document.value):
                    template = "The game needs a version here, such as 1.10.0."
                    yield document["format_version"].finding(template, remedy=remedy)
        for document in () if self._trusts_numbers else self._documents("models"):
            # The check of the file reports a value that is no list.
            with suppress(BlockrigError):
                for geometry in document[merge.GEOMETRY_FIELD].items():
                    needed = merge.version_needed(geometry.value)
                    if merge.version_of(document.value) < needed:
                        template = "A geometry in this file has fields that need the version {version} or later."
                        args = {"version": ".".join(map(str, needed))}
                        yield document["format_version"].finding(template, args=args, remedy=remedy)

    def _check_hidden_textures(self) -> Iterator[Finding]:
        for layer in self._pack.layers:
            if self._focus:
                textures = self._names("textures")
            else:
                files = [name for name in self._pack.view.files_in(f"{layer}textures") if name.endswith(IMAGE_SUFFIXES)]
                textures = {without_image_suffix(name.removeprefix(layer)) for name in files}
            for texture in sorted(textures):
                images = self._pack.images(texture, layer)
                for hidden in images[1:]:
                    yield codes.HIDDEN_TEXTURE(
                        'The game takes "{shown}" first, so it never shows "{hidden}".',
                        args={"shown": images[0].path.name, "hidden": hidden.path.name},
                        file=str(hidden.path),
                    )

    def _check_atlases(self) -> Iterator[Finding]:
        """Check the lists of the textures of items and blocks. With a focus, only its own textures are looked up."""
        textures = self._names("textures")
        if self._focus and not textures:
            return
        for name, file in self._pack.view.files_in("textures", deep=False).items():
            if not name.endswith("_texture.json") or not self._is_in_focus(file, textures):
                continue
            for text in self._pack.view.document(file)["texture_data"].texts():
                if text.value.startswith("textures/") and (not self._focus or text.value.lower() in textures):
                    yield from self._references.check_texture(text)
