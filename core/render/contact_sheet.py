"""Lays out a preview: a model from two sides, a contact sheet over time, or an animation. It knows no file format."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from .. import names
from ..linalg.arrays import Floats
from ..report import codes
from ..report.findings import BlockrigError, Report
from . import preview_file, rasterizer, recording
from .rasterizer import View
from .recording import Moment, Recording

EVERY_CLIP = "all"
"""The value of `--clip` that asks for all clips."""
_STILL_SIZE = 512
"""The width and height of each view of a still pose, in pixels."""
_CELL_SIZE = 224
"""The width and height of each view on a contact sheet, in pixels."""
_COLUMNS = 6
_MOST_CLIPS = 24
_MOST_MODELS = 400
_ANIMATION_SIZE = 320
_LENS_SHARE = 0.75
"""A view through a lens is wider, so on a sheet or in an animation it gets only this share of the height."""
_FRAMES_PER_SECOND = 20
_FEWEST_FRAMES = 12
_MOST_FRAMES = 500
"""A longer animation gets fewer frames a second, so that its file stays small."""
_SHORTEST_FRAME = 1 / 60
"""In seconds. A browser slows down frames that are much shorter."""
_SECONDS_OF_A_POSE = 1.0
_LONGEST_CLIP = 600
"""In seconds. Views that are spread over a longer clip would miss all its motion."""
_START_OF_A_LONG_CLIP = 5
"""The seconds that are drawn of a clip that is too long."""

_Shot = tuple[Callable[[], View], float]
"""What makes one frame of an animation, and for how many seconds that is shown."""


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


def draw(model: PreviewModel, clip: str | None, is_animated: bool, path: Path, report: Report) -> bytes:
    """Return the PNG file of a model at rest, or of its clips.

    `clip` is a clip's name, `EVERY_CLIP` or None. `path` is the file or pack that the findings name.
    """
    if not (clip or model.shows_clips or is_animated):
        return preview_file.encode_still(_draw_still(model, None))
    if clip and clip != EVERY_CLIP:
        chosen = [names.pick("clip", clip, model.clips, path)]
    else:
        chosen = list(model.clips)

    if not chosen:
        template = '"{model}" has no clip to draw.'
        remedy = "Leave out --clip and --animated, or name a pack or a file that has clips."
        raise BlockrigError(codes.NO_CLIPS(template, args={"model": model.name}, remedy=remedy, file=str(path)))
    if len(chosen) == 1 and not model.length_of(chosen[0]):
        if is_animated:
            template = 'The clip "{clip}" is a single pose, so the picture does not move.'
            report.add(codes.NOT_DRAWN(template, args={"clip": chosen[0]}, remedy="Name another clip with --clip."))
        return preview_file.encode_still(_draw_still(model, chosen[0]))
    if len(chosen) > _MOST_CLIPS:
        template = "Only the first {most} of the {count} clips are drawn."
        remedy = "Name one of the others with --clip."
        report.add(codes.NOT_DRAWN(template, args={"most": _MOST_CLIPS, "count": len(chosen)}, remedy=remedy))
    model = _with_long_clips_cut(model, chosen[:_MOST_CLIPS], report)
    if is_animated:
        return _animate(_shots_of_clips(model, chosen[:_MOST_CLIPS]), _ANIMATION_SIZE)
    return preview_file.encode_still(_draw_clips(model, chosen[:_MOST_CLIPS]))


def _with_long_clips_cut(model: PreviewModel, clips: list[str], report: Report) -> PreviewModel:
    """Return the model with only the start of each of these clips that is too long to draw, and warn of those."""
    lengths = {clip: model.length_of(clip) for clip in clips}
    for clip, length in lengths.items():
        if length > _LONGEST_CLIP:
            template = 'The clip "{clip}" lasts {length} seconds, so only its first {shown} are drawn.'
            args = {"clip": clip, "length": f"{length:.10g}", "shown": _START_OF_A_LONG_CLIP}
            remedy = "Correct its length. If it is meant to stay in its last pose, let it hold its last frame."
            report.add(codes.NOT_DRAWN(template, args=args, remedy=remedy))
            lengths[clip] = _START_OF_A_LONG_CLIP
    return replace(model, length_of=lambda clip: lengths[clip])


def draw_gallery(views: Sequence[View], report: Report) -> bytes:
    """Return the PNG file of a sheet with many models, each as large as its cell allows."""
    if len(views) > _MOST_MODELS:
        template = "Only the first {most} of the {count} models are drawn."
        remedy = "Name one of the pack's folders, or one model with --geometry."
        report.add(codes.NOT_DRAWN(template, args={"most": _MOST_MODELS, "count": len(views)}, remedy=remedy))
    cells = [
        rasterizer.draw_cell(view, _CELL_SIZE, *rasterizer.cell_framing([view], _CELL_SIZE))
        for view in views[:_MOST_MODELS]
    ]
    columns = math.ceil(math.sqrt(len(cells)))
    return preview_file.encode_still(
        rasterizer.tiled([cells[start : start + columns] for start in range(0, len(cells), columns)])
    )


def draw_settled(run: Recording) -> bytes:
    """Return the PNG file of a model as it usually stands, from two sides or through the recording's lens."""
    moment = run.settled() or run.moments[-1]
    views = [run.view_of(moment, f"{run.name} {_label_of(moment, names_the_part=True)}")]
    if not run.lens:
        heights = np.concatenate([[], *(surface.triangles[..., 2].ravel() for surface in views[0].surfaces)])
        height = np.ptp(heights) if len(heights) else 0
        views.append(run.view_of(moment, f"from behind, {height:.2f} blocks high", turn=180))
    return preview_file.encode_still(rasterizer.draw_sheet([views], _STILL_SIZE))


def draw_scenario(run: Recording) -> bytes:
    """Return the PNG file of a contact sheet. A scenario gets twelve views, or else one row for each of its parts."""
    parts = run.parts()
    # A tour goes back to its first part between the others, and that is shown once.
    parts = parts[:1] + [part for part in parts[1:] if run.plays_once or part[0].part[1] != parts[0][0].part[1]]
    columns = _COLUMNS - 2 if run.lens else _COLUMNS
    rows = []
    for part in parts:
        moments = recording.telling(part, 2 * _COLUMNS if len(parts) == 1 else columns)
        views = [run.view_of(moment, _label_of(moment, names_the_part=moment is part[0])) for moment in moments]
        rows += [views[start : start + columns] for start in range(0, len(views), columns)]
    return preview_file.encode_still(rasterizer.draw_sheet(rows, _height_for(run, _CELL_SIZE)))


def draw_loop(run: Recording, keeps_the_start: bool, report: Report) -> bytes:
    """Return the animated PNG file of `run.loop`."""
    moments = run.loop(keeps_the_start)
    seconds = moments[-1].time - moments[0].time
    count = min(max(round(seconds * _FRAMES_PER_SECOND), _FEWEST_FRAMES), _MOST_FRAMES, len(moments) - 1)
    if recording.is_still(moments):
        template = 'Nothing of "{model}" moves in the scenario "{scenario}", so the picture stands still.'
        args = {"model": run.name, "scenario": moments[0].part[1]}
        report.add(codes.NOT_DRAWN(template, args=args, remedy="Try --scenario tour, or set an input with --set."))
        count = 2
    chosen = [moments[round(index)] for index in np.linspace(0, len(moments) - 1, count + 1).tolist()]
    shots: list[_Shot] = [
        (partial(run.view_of, moment, _label_of(moment, names_the_part=True)), following.time - moment.time)
        for moment, following in itertools.pairwise(chosen)
    ]
    return _animate(shots, _height_for(run, _ANIMATION_SIZE))


def _height_for(run: Recording, size: int) -> int:
    return round(size * _LENS_SHARE) if run.lens else size


def _label_of(moment: Moment, names_the_part: bool) -> str:
    time = f"{moment.time:.2f} s"
    return f"{moment.part[1]} {time} {moment.states}" if names_the_part else f"{time} {moment.states}"


def _animate(shots: Sequence[_Shot], size: int) -> bytes:
    # Each view is made twice, since those of a large model would not fit into the memory together.
    center, scale = rasterizer.cell_framing((view() for view, _ in shots), size)
    frames = ((rasterizer.draw_cell(view(), size, center, scale), seconds) for view, seconds in shots)
    return preview_file.encode_animation(frames)


def _shots_of_clips(model: PreviewModel, clips: list[str]) -> list[_Shot]:
    """Return the frames of one clip after another. A clip's end is left out, since in a loop it is the start."""
    labels = _short_names(clips)

    def view_at(clip: str, time: float) -> View:
        return View(model.posed(clip, time), model.heading, f"{time:.2f} s {labels[clip]}")

    lengths = [model.length_of(clip) for clip in clips]
    shots: list[_Shot] = []
    for clip, length, count in zip(clips, lengths, _frame_counts(lengths), strict=True):
        seconds = length / count or _SECONDS_OF_A_POSE
        shots += [(partial(view_at, clip, index * seconds), seconds) for index in range(count)]
    return shots


def _frame_counts(lengths: list[float]) -> list[int]:
    """Return how many frames each clip gets. If they would be too many, the short clips still keep their few."""
    fewest = [max(min(_FEWEST_FRAMES, round(length / _SHORTEST_FRAME)), 1) for length in lengths]
    further = [
        max(round(length * _FRAMES_PER_SECOND) - least, 0) for length, least in zip(lengths, fewest, strict=True)
    ]
    room, wanted = _MOST_FRAMES - sum(fewest), sum(further)
    if wanted > room:
        further = [count * room // wanted for count in further]
    return [least + count for least, count in zip(fewest, further, strict=True)]


def _draw_still(model: PreviewModel, clip: str | None) -> Floats:
    surfaces = model.posed(clip, 0)
    front = View(surfaces, model.heading, model.name)
    back = View(surfaces, model.heading + 180, "from behind")
    return rasterizer.draw_sheet([[front, back]], _STILL_SIZE)


def _short_names(clips: list[str]) -> dict[str, str]:
    """Return a label for each clip. It is the last part of the name, or the last two if another clip shares that."""
    last_parts = [names.last_part(clip) for clip in clips]
    return {
        clip: name if last_parts.count(name) == 1 else ".".join(clip.split(".")[-2:])
        for clip, name in zip(clips, last_parts, strict=True)
    }


def _draw_clips(model: PreviewModel, clips: list[str]) -> Floats:
    """Return a sheet with one row of evenly spaced times for each clip. A single clip gets two rows."""
    views_per_clip = 2 * _COLUMNS if len(clips) == 1 else _COLUMNS
    rows = []
    for clip, name in _short_names(clips).items():
        views = []
        # A clip without a length has only one time.
        for time in np.unique(np.linspace(0, model.length_of(clip), views_per_clip)).tolist():
            label = f"{time:.2f} s" if time else name
            views.append(View(model.posed(clip, time), model.heading, label))
        rows += [views[start : start + _COLUMNS] for start in range(0, len(views), _COLUMNS)]
    return rasterizer.draw_sheet(rows, _CELL_SIZE)
