"""The source for Epic Fight and TiedUp: tells their files from all others, and the two from each other."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...files import file_tree, json_read
from ...files.file_set import FileSet
from ...files.json_node import Node
from ...render.contact_sheet import PreviewModel
from ...render.recording import Recording
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ..java_pack import MCMETA
from ..preview import nothing_to_draw
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from . import check, preview
from .animation.add_constructor import with_constructor
from .check import dialect_of_class, is_clip
from .dialects import DIALECTS, EPIC_FIGHT, TIEDUP
from .fight import drawing
from .pack import changes
from .pack.read import COMBAT_KINDS, JavaPack, PackLocation, location_of

_FAMILY = EPIC_FIGHT.target.family
_LAYER_KEYS = ("layer", "multilayer", "trail_effects", "masks")
_MOST_FOLDERS_TRIED = 30
_MOST_FILES_TRIED = 4
_TIEDUP_KINDS = ("item", "motion")
_OWN_KINDS = ("clip", "layer", "first person", "mask", *_TIEDUP_KINDS, *COMBAT_KINDS)
"""The kinds of location that hold only this family's files. Meshes share their folder with Minecraft's own models."""


class EpicFightSource(Source):
    """Identifies, checks and previews clips, armatures, meshes and the other files of a pack."""

    def identify(self, candidate: Input) -> Match | None:
        """Return a match for a file by its keys or its folder, and for a folder or an archive by the names in it."""
        if candidate.is_tree:
            return _identify_pack(candidate)
        document = candidate.document
        location = location_of(candidate.path)
        is_armor = bool(location and location.kind == "mesh" and "animmodels" in candidate.path.parts)
        if _has_model_or_clip(document) or is_armor or (location and location.kind in _OWN_KINDS):
            return Match(candidate, _FAMILY, _target_of(document, location))
        # A layer file may have been copied out of its pack along with its clip.
        if candidate.path.parent.name == "data" and any(document[key] for key in _LAYER_KEYS):
            return Match(candidate, _FAMILY)
        return None

    def check(self, match: Match, request: CheckRequest) -> Iterator[Finding]:
        """Yield the findings of one file, and those for the ids in it that its pack lacks."""
        return _check_file(match.input.document, request)

    def check_pack(self, request: CheckRequest) -> Iterator[Finding]:
        """Yield the findings of a folder or an archive as a whole, and of the files that name a changed one."""
        if not request.root.is_tree:
            return
        pack = request.shared(_whole_pack)
        if request.changes is None:
            yield from check.check_pack(pack)
            return
        yield from check.check_pack(pack, request.changes.paths)
        for file in changes.referring_files(pack, request.changes, request.root.path):
            try:
                yield from _check_file(file.document(), request)
            except BlockrigError as error:
                yield from error.report.findings

    def fix(self, findings: Sequence[Finding], request: CheckRequest, files: FileSet, report: Report) -> None:
        """Give a constructor to each clip that has none. A file inside an archive is left alone."""
        dialect = DIALECTS.get(request.to or "")
        for finding in findings:
            path = Path(finding.file or "")
            if finding.code != codes.NO_CONSTRUCTOR.name or not path.is_file():
                continue
            clip = Node(files.existing(path), path)
            if is_clip(clip):
                files.put(path, with_constructor(clip, request.shared(_whole_pack), dialect, request.options, report))

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return the chosen mesh, or else the biped, with the clips that play on it."""
        if not (match.input.is_tree or _has_model_or_clip(match.input.document)):
            raise nothing_to_draw(match.input.path)
        return preview.find_model(match.input, request, report)

    def record(self, match: Match, request: PreviewRequest, report: Report) -> Recording | None:
        """Return a fight, if the pack has a move set or a mob with attacks."""
        return drawing.record_fight(match.input, request, report)


SOURCE: Source = EpicFightSource()


def _check_file(document: Node, request: CheckRequest) -> Iterator[Finding]:
    pack, wanted = request.shared(_whole_pack), DIALECTS.get(request.to or "")
    if request.changes is None:
        yield from check.check_file(document, pack, wanted)
        return
    if changes.is_second_copy(document.file, pack, request.changes):
        return
    # The files in a plain folder are on their way into a pack or a mod, which has the rest.
    is_pack = request.changes.checked.view(request.root.path).file(MCMETA) is not None
    for finding in check.check_file(changes.outline_of(document), pack, wanted):
        if is_pack or finding.code not in (codes.DANGLING_REFERENCE.name, codes.MAY_DANGLE.name):
            yield finding


def _has_model_or_clip(document: Node) -> bool:
    return bool(is_clip(document) or document["armature"] or document["vertices"])


def _target_of(document: Node, location: PackLocation | None) -> str | None:
    """Return the id of the target that a file was made for, or None if it suits both."""
    with suppress(BlockrigError):
        if command := document["constructor"]["invocation_command"].text(""):
            return dialect_of_class(command.rpartition("#")[2]).target.id
    if location is None:
        return None
    if location.kind in _TIEDUP_KINDS:
        return TIEDUP.target.id
    if location.kind in ("first person", *COMBAT_KINDS):
        return EPIC_FIGHT.target.id
    if location.kind == "mesh":
        # The path is <top>/<namespace>/<folder>/..., and each dialect has its own folder for meshes.
        folder = document.file.absolute().relative_to(location.root).parts[2]
        return next(dialect.target.id for dialect in DIALECTS.values() if dialect.mesh_folder == folder)
    return None


def _identify_pack(candidate: Input) -> Match | None:
    files = candidate.files_in(("assets", "data", "animmodels"))
    pack = JavaPack(files)
    has_tiedup_files = any(pack.identifiers(kind) for kind in _TIEDUP_KINDS)
    if has_tiedup_files or _first_clip_names_tiedup(pack):
        return Match(candidate, _FAMILY, TIEDUP.target.id, Certainty.CERTAIN)
    if any("/animmodels/" in f"/{name}" for name in files) or any(map(pack.identifiers, COMBAT_KINDS)):
        return Match(candidate, _FAMILY, EPIC_FIGHT.target.id, Certainty.CERTAIN)
    # The folder may itself lie inside a pack.
    location = _location_of_folder(candidate.path)
    if location and (location.kind in _OWN_KINDS or "animmodels" in candidate.path.absolute().parts):
        return Match(candidate, _FAMILY)
    return Match(candidate, _FAMILY, certainty=Certainty.GUESS) if _starts_with_clips(candidate) else None


def _starts_with_clips(candidate: Input) -> bool:
    """Return whether a clip is among the first JSON files of a plain folder, of which only a little is looked at."""
    if candidate.path.is_dir():
        folders = itertools.islice(os.walk(candidate.path), _MOST_FOLDERS_TRIED)
        files = (file_tree.on_disk(Path(folder, name)) for folder, _, names in folders for name in sorted(names))
    else:
        files = (file for file in candidate.tree.values())
    for file in itertools.islice((each for each in files if each.path.suffix == ".json"), _MOST_FILES_TRIED):
        with suppress(BlockrigError):
            if json_read.mentions(file.read(), ['"transform"']) and is_clip(file.document()):
                return True
    return False


def _first_clip_names_tiedup(pack: JavaPack) -> bool:
    """Return whether the pack's first clip names a class of TiedUp. Searching its bytes saves parsing it twice."""
    first_clip = pack.file("clip", next(iter(pack.identifiers("clip")), ""))
    try:
        return first_clip is not None and TIEDUP.class_package.encode() in first_clip.read()
    except BlockrigError:
        return False


def _location_of_folder(folder: Path) -> PackLocation | None:
    """Return the location that a JSON file would have in this folder."""
    return location_of(folder / "any.json")


def _whole_pack(request: CheckRequest) -> JavaPack:
    """Return the pack that the checked path is a part of, or else the files in that path as a pack."""
    root = request.root
    if request.changes:
        return changes.pack_on(request.changes.checked, root.path)
    location = _location_of_folder(root.path) if root.path.is_dir() else location_of(root.path)
    if location:
        return JavaPack(file_tree.files_of(location.root, ("assets", "data", "meta-inf")))
    return JavaPack(root.tree)
