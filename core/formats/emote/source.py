"""The source for emotes, in both kinds of file."""

import re
from collections.abc import Iterable, Iterator

from ...files import file_tree
from ...files.json_node import Node
from ...linalg.arrays import floats
from ...render.contact_sheet import PreviewModel
from ...render.rasterizer import TexturedTriangles
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ...targets import TARGETS
from ..bedrock.geometry.triangles import shown_length
from ..bedrock.preview import HEADING
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from .drawing import surface_of
from .emote import Emote, deformations_of
from .read_animations import OWN_FIELDS, read_animations
from .read_emote import read_emote

FOLDER = "player_animations"
_FAMILY = "emote"
TARGET = next(target.id for target in TARGETS.values() if target.family == _FAMILY)
_IN_A_FOLDER_OF_EMOTES = re.compile(rf"(^|/)({FOLDER}|emotes)/[^/]+\.json$", re.IGNORECASE)


class EmoteSource(Source):
    """Identifies, checks and previews emotes, and the folders and packs that hold some."""

    def identify(self, candidate: Input) -> Match | None:
        """Return a match for a file by its keys or its folder, and for a folder or an archive by the names in it."""
        if candidate.is_tree:
            is_own = any(_IN_A_FOLDER_OF_EMOTES.search(file.path.as_posix()) for file in _some_files(candidate))
            return Match(candidate, _FAMILY, TARGET) if is_own else None
        document = candidate.document
        if isinstance(document["emote"].value, dict):
            return Match(candidate, _FAMILY, TARGET, Certainty.CERTAIN)
        if not isinstance(document["animations"].value, dict):
            return None
        owners = [document.value, *(each for each in document["animations"].value.values() if isinstance(each, dict))]
        is_marked = any(name in owner for owner in owners for name in OWN_FIELDS)
        is_placed = (
            _IN_A_FOLDER_OF_EMOTES.search(candidate.path.absolute().as_posix())
            and "animations" not in candidate.path.parts
        )
        return Match(candidate, _FAMILY, TARGET) if is_marked or is_placed else None

    def check(self, match: Match, request: CheckRequest) -> Iterator[Finding]:
        """Yield what the game would refuse or ignore in a file."""
        report = Report()
        # An export has just replayed its own moves.
        if request.changes is None:
            read_file(match.input.document, report)
        yield from report.findings

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return the player with the emotes of a file or a pack."""
        clips = {emote.clip.identifier: emote.clip for emote in emotes_in(match.input, report)}
        skin = request.load_picture(file_tree.on_disk(request.texture)) if request.texture else None

        def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
            return [surface_of(deformations_of(clips[clip or next(iter(clips))], floats([time]))[0], skin)]

        return PreviewModel("player", HEADING, clips, posed, lambda clip: shown_length(clips[clip]), shows_clips=True)


SOURCE: Source = EmoteSource()


def read_file(document: Node, report: Report) -> list[Emote]:
    """Return the emotes of either kind of file. A malformed value raises `BlockrigError`."""
    return read_animations(document, report) if document["animations"] else [read_emote(document, report)]


def emotes_in(candidate: Input, report: Report) -> list[Emote]:
    """Return the emotes of a file, or of all files of a folder or an archive. There, a broken one is only reported."""
    if not candidate.is_tree:
        return read_file(candidate.document, report)
    emotes = []
    for file in candidate.tree.values():
        try:
            if _IN_A_FOLDER_OF_EMOTES.search(file.path.as_posix()) and SOURCE.identify(own := Input(file, report)):
                emotes += read_file(own.document, report)
        except BlockrigError as error:
            fault = error.report.errors[0]
            template = "This file is left out. {reason}"
            report.add(codes.CLIP_SKIPPED(template, args={"reason": fault.message}, file=fault.file, path=fault.path))
    return emotes


def _some_files(folder: Input) -> Iterable[file_tree.PackFile]:
    is_of_emotes = folder.path.name.lower() in (FOLDER, "emotes")
    return (folder.tree if is_of_emotes else folder.files_in(("assets", "emotes", FOLDER))).values()
