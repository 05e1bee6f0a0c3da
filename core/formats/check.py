"""Checks JSON files and packs, anyone's, for what would keep a game from showing them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .. import gc_pause
from ..files import file_tree
from ..files.atomic_write import write_all
from ..files.file_set import FileSet
from ..files.json_node import Node
from ..options import Options
from ..report import codes
from ..report.findings import BlockrigError, Finding, Report
from .bedrock import check as bedrock
from .bedrock import geckolib
from .bedrock.entity.definition import ROOTS
from .bedrock.merge import GEOMETRIES
from .bedrock.pack.check_references import References
from .bedrock.pack.manifests import MANIFEST
from .bedrock.pack.read import PackStack, layer_of, pack_around
from .epicfight import check as epicfight
from .epicfight.animation import add_constructor
from .epicfight.dialects import DIALECTS
from .epicfight.pack.read import JavaPack, place_of
from .java_pack import MCMETA

_Check = Callable[[Node], Iterator[Finding]]
_GECKOLIB_FOLDER = re.compile(r"(^|/)assets/[^/]+/(geo|animations|geckolib)/")


def is_blend(path: Path) -> bool:
    return path.suffix.lower().rstrip("0123456789") == ".blend"


@gc_pause.paused()
def check_path(path: Path, to: str | None = None, options: Options | None = None) -> Report:
    """One file, or every JSON file and pack in a folder or an archive. `to` is for files that suit two targets."""
    report = Report()
    try:
        is_tree = file_tree.is_tree(path)
        tree = file_tree.files_of(path) if is_tree else {f"{path.stem}.json": file_tree.on_disk(path)}
        place = place_of(path / "a.json" if path.is_dir() else path)
        java = JavaPack(file_tree.files_of(place.root, ("assets", "data")) if place else tree)
        files = [file for name, file in tree.items() if name.lower().endswith((".json", MCMETA))]
        recognised = [_check_file(file, to, java, report) for file in files]
        if is_tree:
            _check_packs(path, tree, report)
            report.add(*epicfight.check_pack(java))
        elif root := pack_around(path):
            found = References(PackStack([layer_of(root)], Report())).findings()
            report.add(*(finding for finding in found if finding.file == str(path.absolute())))
        if options and options.fix and (mended := _add_constructors(report, java, to, options)).files:
            mended.merge(check_path(path, to))
            return mended
    except BlockrigError as error:
        report.merge(error.report)
        return report
    if report.ok and not any(recognised):
        report.add(codes.NOT_CHECKED("There is no model or animation here to check.", file=str(path)))
    return report


def _add_constructors(found: Report, pack: JavaPack, to: str | None, options: Options) -> Report:
    """All or none. A file inside an archive is left alone."""
    report = Report()
    outputs = FileSet(report)
    for path in (Path(each.file or "") for each in found.findings if each.code == codes.NO_CONSTRUCTOR.name):
        if path.is_file() and epicfight.is_clip(document := Node(outputs.existing(path), path)):
            outputs.put(path, add_constructor.with_constructor(document, pack, DIALECTS.get(to or ""), options, report))
    report.unchanged += write_all(outputs.contents)
    report.files += outputs.contents
    return report


def _check_file(file: file_tree.PackFile, to: str | None, java: JavaPack, report: Report) -> bool:
    """Returns whether it is of a kind that is checked."""
    try:
        document = file.document(report, may_be_list=True)
        for check in (checks := list(_checks_for(document, to, java))):
            for finding in check(document):
                report.add(finding)
    except BlockrigError as error:
        report.merge(error.report)
        return True
    return bool(checks)


def _check_packs(path: Path, tree: file_tree.Tree, report: Report) -> None:
    roots = [name.removesuffix(MANIFEST) for name in tree if name.rpartition("/")[2] == MANIFEST]
    if "" not in roots and any(name.partition("/")[0].lower() in ROOTS for name in tree):
        message = "The pack has no manifest, so the game does not list it."
        report.add(codes.DANGLING_REFERENCE(message, file=str(path / MANIFEST), path="$"))
        roots.append("")
    for root in roots:
        report.add(*References(PackStack([file_tree.below(tree, root)], Report())).findings())


def _looks_like_geckolib(document: Node) -> bool:
    if _GECKOLIB_FOLDER.search(document.file.absolute().as_posix()):
        return True
    clips = str(document["animations"].value or "")
    marks = document["geckolib_format_version"] or "'vector':" in clips or (clips and "'animation." not in clips)
    return bool(marks) and not pack_around(document.file)


def _checks_for(document: Node, to: str | None, java: JavaPack) -> Iterator[_Check]:
    is_geckolib = to == "geckolib" or (to != "bedrock" and _looks_like_geckolib(document))
    if document[GEOMETRIES] or any(key.startswith("geometry.") for key, _ in document.members()):
        yield from [bedrock.check_geometries, *[geckolib.check_geometries] * is_geckolib]
    if document["animations"] and not epicfight.is_checked(document):
        yield partial(bedrock.check_animations, is_geckolib=is_geckolib)
        yield from [geckolib.check_animations] * is_geckolib
    by_key = {
        "animation_controllers": bedrock.check_animation_controllers,
        "render_controllers": bedrock.check_render_controllers,
        # These are checked along with their pack.
        **dict.fromkeys(ROOTS.values(), lambda _: iter(())),
    }
    yield from (check for key, check in by_key.items() if document[key])
    if document.file.name == MANIFEST:
        yield bedrock.check_manifest
    if document.file.name == MCMETA:
        document["pack"]["pack_format"].number(0 if document["pack"]["min_format"] else None)
    if epicfight.is_checked(document):
        yield partial(epicfight.check_file, pack=java, dialect=DIALECTS.get(to or ""))
