"""Checks the result of an export before it is written, and keeps the findings that the export itself would bring."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from .. import sources
from ..files import file_tree
from ..files.file_set import Destination, FileSet
from ..files.file_tree import PackFile
from ..options import Options
from ..report import codes
from ..report.findings import BlockrigError, ClipResult, Finding, Report
from ..report.nearest import without_nearest
from ..targets import Target
from .identify import source_of
from .pack_view import Changes, Disk
from .source import CheckRequest, Input

_SAID_AS = {
    codes.TOO_MANY_STRANDS.name: {codes.TOO_MANY_STRANDS.name},
    codes.UNUSED_TRACK.name: {codes.NOT_THE_BIPED.name, codes.JOINT_MISCASED.name},
}
"""For a code of the check, the codes under which an exporter reports the same fault without naming the same culprit."""


def introduced_findings(files: FileSet, destination: Destination, target: Target, report: Report) -> list[Finding]:
    """Return what the check would find after these files are written, but not before, unless `report` says it."""
    after = Disk.after(files)
    paths = frozenset(after.laid_over)
    if not paths:
        return []
    before = after.as_stored()
    found = [_with_clip(each, report.clips) for each in _findings(Changes(after, before, paths), destination, target)]
    found = [finding for finding in found if not any(_says_the_same(earlier, finding) for earlier in report.findings)]
    if not found:
        return []

    old = Counter(map(_fault_of, _findings(Changes(before, after, paths), destination, target)))
    introduced = []
    for finding in found:
        old[_fault_of(finding)] -= 1
        if old[_fault_of(finding)] < 0:
            introduced.append(finding)
    return introduced


def _findings(changes: Changes, destination: Destination, target: Target) -> Iterator[Finding]:
    """Yield the findings of each changed file, and those of its pack that concern it."""
    path = destination.folder or destination.file
    assert path
    root = Input(file_tree.on_disk(path), Report(), is_tree=destination.folder is not None)
    request = CheckRequest(root, target.id, Options(), changes)
    source = source_of(target.family)
    for file in _files_to_check(changes, destination, target):
        try:
            if match := source.identify(Input(file, Report(), may_be_list=True)):
                yield from source.check(match, request)
        except BlockrigError as error:
            yield from error.report.findings
    try:
        yield from source.check_pack(request)
    except BlockrigError as error:
        yield from error.report.findings


def _files_to_check(changes: Changes, destination: Destination, target: Target) -> Iterator[PackFile]:
    """Yield the changed files that the target's family reads. Pictures, archives and backups are not among them."""
    row = next(row for row in sources.SOURCES if row.family == target.family)
    suffixes = tuple(suffix for suffix in row.suffixes if suffix not in row.archive_suffixes)
    for path, file in changes.checked.laid_over.items():
        if file is None:
            continue
        if destination.folder is None:
            if path == destination.file:
                yield file
        elif path.name.lower().endswith(suffixes):
            # The behaviour pack lies beside the destination.
            folders = path.parts[len(destination.folder.parts) :]
            if not any(name.startswith(".") for name in folders):
                yield file


def _with_clip(finding: Finding, clips: Sequence[ClipResult]) -> Finding:
    """Return the finding with the Blender clip that it is about, if its place or its arguments have that clip's id."""
    file = Path(finding.file or "").as_posix().removesuffix(".json")
    for clip in sorted(clips, key=lambda clip: len(clip.identifier), reverse=True):
        _, colon, own_file = clip.identifier.partition(":")
        is_in_clip = f".{clip.identifier}." in f"{finding.path}." or (colon and file.endswith(f"/{own_file}"))
        if is_in_clip or clip.identifier in without_nearest(finding)[1].values():
            return replace(finding, clip=clip.name)
    return finding


def _fault_of(finding: Finding) -> Hashable:
    """Return what tells one fault from another. That is not its JSON path, which changes when a file is rearranged."""
    template, args = without_nearest(finding)
    return finding.severity, finding.code, finding.file, template, tuple(args.items())


def _says_the_same(earlier: Finding, finding: Finding) -> bool:
    """Return whether a finding of the exporter is about the same fault as one of the check."""
    if finding.path and (earlier.code, earlier.file, earlier.path) == (finding.code, finding.file, finding.path):
        return True
    if earlier.code in _SAID_AS.get(finding.code, ()):
        return True
    if (earlier.code, earlier.severity) != (finding.code, finding.severity):
        return False
    # The exporter knows a clip by its name in Blender, and the check by its id.
    names_only_the_clip = finding.clip is not None and finding.args.keys() <= {"clip"}
    return (names_only_the_clip and earlier.clip == finding.clip) or bool(_names_in(earlier) & _names_in(finding))


def _names_in(finding: Finding) -> set[str]:
    """Return the arguments of a finding in lower case, with each list of names taken apart."""
    _, args = without_nearest(finding)
    return {name.strip('"').lower() for value in args.values() for name in value.split('", "')} - {""}
