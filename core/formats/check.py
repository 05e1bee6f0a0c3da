"""Checks anyone's files and packs for what would keep a game from showing them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import gc_pause, sources
from ..files.atomic_write import write_all
from ..files.file_set import FileSet
from ..files.json_node import Node
from ..options import Options, ignored_option_findings
from ..report import codes
from ..report.findings import BlockrigError, Report
from ..targets import TARGETS
from .identify import identify, source_of
from .java_pack import MCMETA
from .source import CheckRequest, Input


@gc_pause.paused()
def check_path(path: Path, to: str | None = None, options: Options | None = None) -> Report:
    """Return the findings for one file, or for every file and pack in a folder or an archive.

    `to` is the id of the target to check for. Without it, each file is checked for the target that it looks like.
    With the option `fix`, files are mended on disk, and the findings are those that remain.
    """
    options = options or Options()
    report = _check(path, to, options)
    if to:
        report.add(*ignored_option_findings(TARGETS[to], options))
    return report


def _check(path: Path, to: str | None, options: Options) -> Report:
    report = Report()
    request = CheckRequest(Input.at(path, report, may_be_list=True), to, options)
    try:
        checked_families = _check_files(request, report)
        families = set(checked_families)
        if request.root.is_tree:
            families.update(match.family for match in identify(request.root))
        for family in sorted(families):
            report.add(*source_of(family).check_pack(request))
        if options.fix:
            fixed = _fix(sorted(families), request, report)
            if fixed.files:
                fixed.merge(_check(path, to, Options()))
                return fixed
    except BlockrigError as error:
        report.merge(error.report)
        return report
    if report.ok and not checked_families:
        report.add(codes.NOT_CHECKED("There is no model or animation here, so nothing was checked.", file=str(path)))
    return report


def _check_files(request: CheckRequest, report: Report) -> set[str]:
    """Check each file on its own, and return the families that the files belong to."""
    families = set()
    for file in _files_of(request.root, report):
        try:
            if file.path.name == MCMETA:
                _check_mcmeta(file.document)
            for match in identify(file):
                families.add(match.family)
                # One by one, so that the findings before an error are kept.
                for finding in source_of(match.family).check(match, request):
                    report.add(finding)
        except BlockrigError as error:
            report.merge(error.report)
    return families


def _files_of(root: Input, report: Report) -> Iterator[Input]:
    """Yield the file that was named, or each file of the folder or archive that has the suffix of some format."""
    if not root.is_tree:
        yield root
        return
    suffixes = [MCMETA]
    for row in sources.SOURCES:
        suffixes += [suffix for suffix in row.suffixes if suffix not in row.archive_suffixes]
    for name, file in root.tree.items():
        if name.lower().endswith(tuple(suffixes)):
            yield Input(file, report, may_be_list=True)


def _check_mcmeta(document: Node) -> None:
    """Raise `BlockrigError` unless the file states its pack format. Every family for Java Edition shares this file."""
    pack = document["pack"]
    if pack["pack_format"] or not pack["min_format"]:
        pack["pack_format"].number()


def _fix(families: Iterable[str], request: CheckRequest, checked: Report) -> Report:
    """Write every file that can be mended, or none if one of them fails. Return the report of that."""
    report = Report()
    files = FileSet(report)
    for family in families:
        source_of(family).fix(checked.findings, request, files, report)
    report.unchanged += write_all(files.contents)
    report.files += files.contents
    return report
