"""The work on an Epic Fight or TiedUp clip's motion, whose results are cached."""

from dataclasses import dataclass, replace

from ...core.files import json_write
from ...core.files.json_read import Json
from ...core.formats.epicfight.animation.matrix_form import as_matrices
from ...core.formats.epicfight.animation.write import ClipEncoding, coord_findings, moved_joints
from ...core.formats.epicfight.dialects import Dialect
from ...core.formats.epicfight.settings import EpicFightClip
from ...core.motion.fitting import ClipFitter
from ...core.motion.skeleton import Skeleton
from ...core.report.findings import Report
from ...core.steps import Steps, as_part
from ..clip_runner import Sample
from .combat.swings import SwingCheck


@dataclass(frozen=True, eq=False)
class GameJoints:
    """What all the clips of a model are fitted for. `known` names the joints that the armature has in the game."""

    dialect: Dialect
    skeleton: Skeleton
    known: set[str]
    clip_format: str
    swings: SwingCheck


def fit_clip(
    joints: GameJoints, clip: EpicFightClip, identifier: str, command: str, sample: Sample, report: Report
) -> Steps[Json]:
    """Return the clip as it is "written", the joints that it "moves" and its "lunge". A view has no `command`."""
    encoding = ClipEncoding(clip, joints.skeleton, joints.dialect, command, joints.known)
    fitter = ClipFitter(clip, joints.skeleton, encoding, report)
    overview = yield from as_part(sample(fitter.add), 0, 2)
    attributes, measured = yield from as_part(fitter.fitting(identifier), 1, 2)
    # The measured error is reported even for a clip that matrices cannot hold.
    report.clips.append(measured)
    written = attributes
    if joints.clip_format == "matrix":
        written = as_matrices(attributes, clip, joints.skeleton)
        report.clips[-1] = replace(measured, bytes=json_write.size_of(written))
    if command:
        report.add(*joints.swings.findings(clip, command, overview), *coord_findings(clip, attributes))
    return {"written": written, "moves": moved_joints(clip, attributes), "lunge": joints.swings.lunge_in(overview)}
