"""The work on a Bedrock clip's motion, whose results are cached."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....core.files.json_read import Json
from ....core.formats.bedrock.animation.settings import BedrockClip
from ....core.formats.bedrock.animation.write import AnimationEncoding
from ....core.formats.bedrock.dialects import Dialect
from ....core.formats.bedrock.geometry import bounds
from ....core.formats.bedrock.geometry.skeleton import UnevenScales, bedrock_skeleton, kept_bones, uneven_scales
from ....core.formats.bedrock.mob import stride
from ....core.linalg.arrays import Floats
from ....core.model.model import Model
from ....core.motion.fitting import ClipFitter
from ....core.motion.samples import Samples
from ....core.motion.sampling import Motion
from ....core.motion.skeleton import Skeleton, skeleton_of
from ....core.report.findings import Report
from ....core.steps import Steps, as_part
from ....scene.read import poses
from ....scene.read.clips import ClipEntry
from ....scene.rig import Rig
from ...clip_runner import Sample, of_key_poses


@dataclass(frozen=True, eq=False)
class GameBones:
    """What all the clips of a model are fitted for. `outline` has the bones as they are written."""

    dialect: Dialect
    skeleton: Skeleton
    outline: list[Json]


def skeleton_for(rig: Rig, model: Model, every_clip: Sequence[ClipEntry]) -> Skeleton:
    """Return the exported bones. Their axes depend on every clip, so that they fit clips of other exports too."""

    def scales_of_clips() -> Iterator[UnevenScales]:
        if entries := poses.that_can_scale(rig.armature, every_clip):
            summary = partial(uneven_scales, skeleton_of(model, kept_bones(model)))
            yield from (of_key_poses(rig, entry, summary) for entry in entries)

    return bedrock_skeleton(model, scales_of_clips)


def fit_clip(
    bones: GameBones,
    clip: BedrockClip,
    identifier: str,
    sample: Sample,
    report: Report,
    *,
    events: Json,
    grids: Sequence[int] = (),
    measures_reach: bool = False,
    points_for_stride: dict[int, Floats] | None = None,
) -> Steps[Json]:
    """Return the clip as it is "written", and if they are asked for, its "reach" and its "stride"."""
    encoding = AnimationEncoding(clip, bones.skeleton, bones.outline, bones.dialect, events)
    fitter, reaches = ClipFitter(clip, bones.skeleton, encoding, report), []

    def take_window(motion: Motion) -> None:
        fitter.add(motion)
        if measures_reach:
            reaches.append(bounds.reach_in_motion(bones.skeleton, motion.samples))

    overview = yield from as_part(sample(take_window), 0, 2)
    written, measured = yield from as_part(fitter.fitting(identifier, grids), 1, 2)
    report.clips.append(measured)
    result = {"written": written}
    if measures_reach:
        result["reach"] = np.max(reaches, axis=0).tolist()
    if points_for_stride is not None:
        found = stride.measure(points_for_stride, overview)
        result["stride"] = {"footing": found.footing.name, "blocks": found.blocks}
    return result


def reach_in(skeleton: Skeleton, batches: Iterable[Samples]) -> list[float]:
    """Return the reach of a model over some poses."""
    reaches = [np.zeros(3), *(bounds.reach_in_motion(skeleton, samples) for samples in batches)]
    return list(np.max(reaches, axis=0).tolist())
