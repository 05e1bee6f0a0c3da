"""Lays out a preview: a model from two sides, or a contact sheet of its clips. It knows no file format."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import names
from ..linalg.arrays import Floats
from ..report import codes
from ..report.findings import BlockrigError, Report
from . import rasterizer

EVERY_CLIP = "all"
"""The value of `--clip` that asks for all clips."""
_STILL_SIZE = 512
"""The width and height of each view of a still pose, in pixels."""
_CELL_SIZE = 224
"""The width and height of each view on a contact sheet, in pixels."""
_COLUMNS = 6
_MOST_CLIPS = 24


@dataclass(frozen=True)
class PreviewModel:
    """A model that can be posed by its clips and drawn."""

    name: str
    heading: float
    """The direction from which the model's front and one side are seen, in degrees about Z. 0 looks from -Y."""
    clips: Collection[str]
    posed: Callable[[str | None, float], Sequence[rasterizer.TexturedTriangles]]
    """Gives the triangles for a clip's name and a time in seconds. The name None stands for the rest pose."""
    length_of: Callable[[str], float]
    """Gives a clip's length in seconds, which is 0 for a still pose."""
    shows_clips: bool = False
    """Whether to draw all clips if none is asked for, as suits an animation file."""


def draw(model: PreviewModel, clip: str | None, path: Path, report: Report) -> Floats:
    """Return the picture as RGBA of shape (height, width, 4).

    `clip` is a clip's name, `EVERY_CLIP` or None. `path` is the file or pack that the findings name.
    """
    if not (clip or model.shows_clips):
        return _draw_still(model, None)
    if clip and clip != EVERY_CLIP:
        chosen = [names.pick("clip", clip, model.clips, path)]
    else:
        chosen = list(model.clips)

    if not chosen:
        template = '"{model}" has no clip to draw.'
        remedy = "Leave out --clip, or name a pack or a file that has clips."
        raise BlockrigError(codes.NO_CLIPS(template, args={"model": model.name}, remedy=remedy, file=str(path)))
    if len(chosen) == 1 and not model.length_of(chosen[0]):
        return _draw_still(model, chosen[0])
    if len(chosen) > _MOST_CLIPS:
        template = "Only the first {most} of the {count} clips are drawn."
        remedy = "Name one of the others with --clip."
        report.add(codes.NOT_DRAWN(template, args={"most": _MOST_CLIPS, "count": len(chosen)}, remedy=remedy))
    return _draw_clips(model, chosen[:_MOST_CLIPS])


def _draw_still(model: PreviewModel, clip: str | None) -> Floats:
    surfaces = model.posed(clip, 0)
    front = rasterizer.View(surfaces, model.heading, model.name)
    back = rasterizer.View(surfaces, model.heading + 180, "from behind")
    return rasterizer.draw_sheet([[front, back]], _STILL_SIZE)


def _draw_clips(model: PreviewModel, clips: list[str]) -> Floats:
    """Return a sheet with one row of evenly spaced times for each clip. A single clip gets two rows."""
    views_per_clip = 2 * _COLUMNS if len(clips) == 1 else _COLUMNS
    last_parts = [names.last_part(clip) for clip in clips]
    rows = []
    for clip, name in zip(clips, last_parts, strict=True):
        if last_parts.count(name) > 1:
            name = ".".join(clip.split(".")[-2:])
        views = []
        # A clip without a length has only one time.
        for time in np.unique(np.linspace(0, model.length_of(clip), views_per_clip)).tolist():
            label = f"{time:.2f} s" if time else name
            views.append(rasterizer.View(model.posed(clip, time), model.heading, label))
        rows += [views[start : start + _COLUMNS] for start in range(0, len(views), _COLUMNS)]
    return rasterizer.draw_sheet(rows, _CELL_SIZE)
