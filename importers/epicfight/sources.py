"""Lists the files that an import takes, and finds those that go with a clip."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...core.files import file_tree, json_read
from ...core.files.file_tree import PackFile
from ...core.files.json_node import Node
from ...core.formats.epicfight.check import is_clip
from ...core.formats.epicfight.pack.read import JavaPack, location_of
from ...core.formats.source import Match
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed

_SUB_FOLDERS = {"layer": "data", "first person": "pov"}


@dataclass(frozen=True, eq=False)
class Source:
    """One file to import."""

    file: PackFile
    kind: str
    """As `PackLocation` has it. Outside a pack, it goes by the content."""
    identifier: str
    """The id that its path gives it, which is empty outside a pack."""
    match: Match
    """The file, folder or archive that the user chose."""
    pack: JavaPack
    beside: dict[Path, PackFile]
    """The other files of a folder or an archive."""

    @property
    def is_chosen_alone(self) -> bool:
        """Whether the user chose this very file."""
        return not self.match.input.is_tree

    def document(self, report: Report | None = None) -> Node:
        """Return the file's JSON."""
        return self.match.input.document if self.is_chosen_alone else self.file.document(report)

    def sub_file(self, kind: str) -> PackFile | None:
        """Return a clip's "layer" or "first person" file, if it has one."""
        path = self.file.path.parent / _SUB_FOLDERS[kind] / self.file.path.name
        found = self.pack.file(kind, self.identifier) or self.beside.get(path)
        return found or (file_tree.on_disk(path) if self.is_chosen_alone and path.is_file() else None)


@contextmanager
def unless_damaged(report: Report, is_fatal: bool = False) -> Iterator[None]:
    """Turn an error in one file into a warning, so that the rest of its pack still loads."""
    try:
        yield
    except BlockrigError as error:
        if is_fatal:
            raise
        report.add(*json_read.passed_over(error))


def chosen_files(matches: Sequence[Match], report: Report) -> list[Source]:
    """Return the files of all the inputs. Of several with one kind and id, that of the last input counts."""
    pack_in = cache(lambda root: JavaPack(file_tree.files_of(root, ("assets", "data"))))
    sources: dict[object, Source] = {}
    for match in matches:
        if match.input.is_tree:
            found = list(_files_of_tree(match, _without_inner_packs(match.input.tree, report)))
        elif location := location_of(match.input.path):
            kind = _kind_of(match.input.document) if location.kind in ("mesh", "other") else location.kind
            identifier = location.identifier if kind == location.kind else ""
            found = [Source(match.input.file, kind, identifier, match, pack_in(location.root), {})]
        else:
            found = [Source(match.input.file, _kind_of(match.input.document), "", match, JavaPack({}), {})]
        sources |= {(each.kind, each.identifier or each.file.path): each for each in found}
    return list(sources.values())


def _without_inner_packs(tree: file_tree.Tree, report: Report) -> file_tree.Tree:
    """Return a tree without the packs that lie inside another, as a mod's optional resource packs do."""
    root_of = {name: location.root for name, file in tree.items() if (location := location_of(file.path))}
    roots = set(root_of.values())
    inner = {root for root in roots if not roots.isdisjoint(root.parents)}
    if inner:
        template = "These packs lie inside the one that is imported, and are left out: {packs}."
        args = {"packs": listed(sorted(root.name for root in inner))}
        report.add(codes.KEPT_UNSEEN(template, args=args, remedy="To edit one of them, import its own folder."))
    return {name: file for name, file in tree.items() if root_of.get(name) not in inner}


def _files_of_tree(match: Match, tree: file_tree.Tree) -> Iterator[Source]:
    pack, beside = JavaPack(tree), {file.path: file for file in tree.values()}
    location = location_of(match.input.path / "any.json")
    # The folder may be a part of a pack.
    whole = JavaPack.around(match.input.path / "any.json") if location else pack
    for (kind, identifier), copies in pack.files.items():
        file = copies.get("assets") or copies["data"]
        # The folder "models" also has Minecraft's own models.
        is_of_minecraft = kind == "mesh" and "animmodels" not in file.path.parts and not _may_have(file, '"vertices"')
        if kind != "other" and not is_of_minecraft:
            yield Source(file, kind, identifier, match, whole, beside)
    if pack.files:
        return
    for file in tree.values():
        if file.path.suffix == ".json" and file.path.parent.name not in _SUB_FOLDERS.values():
            if _may_have(file, '"animation"'):
                yield Source(file, "clip", "", match, pack, beside)
            elif _may_have(file, '"vertices"', '"hierarchy"'):
                yield Source(file, "mesh", "", match, pack, beside)


def _may_have(file: PackFile, *keys: str) -> bool:
    with suppress(BlockrigError):
        return json_read.mentions(file.read(), keys)
    return True


def _kind_of(document: Node) -> str:
    if is_clip(document):
        return "clip"
    return "mesh" if document["vertices"] or document["armature"] else "other"
