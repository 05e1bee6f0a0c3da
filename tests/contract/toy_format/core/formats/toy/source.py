"""Identifies, checks and previews .toy files."""

from collections.abc import Iterator

import numpy as np

from ...linalg.arrays import floats
from ...render.contact_sheet import PreviewModel
from ...render.rasterizer import TexturedTriangles
from ...report.findings import Finding, Report
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from .read import read_toy

_MARKER = floats([[0, 0, 0], [0.2, 0, 0], [0, 0, 0.2]])
"""The triangle that is drawn at the head of each bone."""


class ToySource(Source):
    """Knows a file by its marker, "toy_version"."""

    def identify(self, candidate: Input) -> Match | None:
        """Return a match for a file that has the marker."""
        if candidate.document["toy_version"]:
            return Match(candidate, family="toy", target="toy", certainty=Certainty.CERTAIN)
        return None

    def check(self, match: Match, request: CheckRequest) -> Iterator[Finding]:
        """Yield an error if the file has no bones."""
        if not read_toy(match.input.document).heads:
            yield match.input.document["heads"].finding("A toy needs at least one bone.")

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return a red triangle for each bone."""
        toy = read_toy(match.input.document)

        def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
            triangles = floats([_MARKER + head for head in toy.heads.values()])
            if clip:
                times, *axes = toy.clips[clip].T
                triangles += [np.interp(time, times, offsets) for offsets in axes]
            return [TexturedTriangles(triangles, np.zeros((len(triangles), 3, 2)), floats([[[1, 0, 0, 1]]]))]

        return PreviewModel(match.input.path.stem, 0, toy.clips, posed, lambda clip: float(toy.clips[clip][-1, 0]))


SOURCE = ToySource()
