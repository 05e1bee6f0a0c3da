"""What a preview draws, whichever game's files it comes from."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from .. import names
from ..files import file_tree
from ..files.json_node import Node
from ..linalg.arrays import Floats
from ..report import codes
from ..report.findings import BlockrigError, Report
from . import rasterizer

LoadPicture = Callable[[file_tree.PackFile], Floats | None]

EVERY_CLIP = "all"
_PICTURE_SIZE, _CELL_SIZE = 512, 224
_COLUMNS, _MOST_ROWS = 6, 24


@dataclass(frozen=True)
class PreviewRequest:
    path: Path
    clip: str | None
    entity: str | None
    geometry: str | None
    texture: Path | None
    load_picture: LoadPicture
    report: Report

    @cached_property
    def document(self) -> Node:
        """Empty for a pack."""
        path = self.path.absolute()
        return Node(None, path) if file_tree.is_tree(path) else file_tree.on_disk(path).document(self.report)


@dataclass(frozen=True)
class PreviewModel:
    name: str
    heading: float
    """From where its front and its side are seen."""
    clips: Collection[str]
    posed: Callable[[str | None, float], Sequence[rasterizer.TexturedTriangles]]
    """By clip and time."""
    length_of: Callable[[str], float]
    shows_clips: bool = False
    """Whether the file that was named holds clips rather than a model."""


def draw(subject: PreviewModel, request: PreviewRequest) -> Floats:
    wanted = request.clip or (EVERY_CLIP if subject.shows_clips else None)
    chosen = (
        list(subject.clips)
        if wanted == EVERY_CLIP
        else [names.pick("clip", wanted, subject.clips, request.path)]
        if wanted
        else []
    )
    if wanted is None or (len(chosen) == 1 and not subject.length_of(chosen[0])):
        surfaces = subject.posed(next(iter(chosen), None), 0)
        sides = ((0, subject.name), (180, "from behind"))
        return rasterizer.sheet(
            [[rasterizer.View(surfaces, subject.heading + turn, label) for turn, label in sides]], _PICTURE_SIZE
        )
    if not chosen:
        raise BlockrigError(codes.NO_CLIPS(f'"{subject.name}" has no clip to draw.', file=str(request.path)))
    if len(chosen) > _MOST_ROWS:
        request.report.add(codes.NOT_DRAWN(f"Only the first {_MOST_ROWS} of {len(chosen)} clips are drawn."))
    rows = []
    for clip in chosen[:_MOST_ROWS]:
        times = np.unique(np.linspace(0, subject.length_of(clip), _COLUMNS * (2 if len(chosen) == 1 else 1)))
        labels = [f"{time:.2f} s" if time else names.last_part(clip) for time in times]
        views = [
            rasterizer.View(subject.posed(clip, float(time)), subject.heading, label)
            for time, label in zip(times, labels, strict=True)
        ]
        rows += [views[start : start + _COLUMNS] for start in range(0, len(views), _COLUMNS)]
    return rasterizer.sheet(rows, _CELL_SIZE)
