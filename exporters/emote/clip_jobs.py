"""The work on an emote's motion, whose results are cached."""

from dataclasses import replace

import numpy as np

from ...core.files.json_read import Json
from ...core.formats.emote import rig as player
from ...core.formats.emote.drawing import most_turned_pose
from ...core.formats.emote.flatten import Flattener
from ...core.formats.emote.write import EmoteEncoding
from ...core.linalg import transform_stack
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats
from ...core.model.clip import Clip, Loop
from ...core.motion.fitting import ClipFitter
from ...core.motion.samples import Samples
from ...core.motion.sampling import Motion
from ...core.motion.skeleton import skeleton_of
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...core.steps import Steps, as_part
from ..clip_runner import Sample

_NOTICEABLE_DEGREES = 5


def fit_clip(
    flattener: Flattener,
    clip: Clip[None],
    identifier: str,
    encoding: EmoteEncoding,
    sample: Sample,
    report: Report,
    *,
    bends: bool,
    loop_from: int,
) -> Steps[Json]:
    """Return the "moves", the pose for the "icon", and the "gap" in pixels between the end and the tick `loop_from`."""
    # The fitter joins the end of a loop to its start, which is not where this one goes on.
    fitted_as = replace(clip, loop=Loop.HOLD, loop_is_guessed=False) if loop_from else clip
    fitter = ClipFitter(fitted_as, skeleton_of(player.game_model(), range(len(player.BONES))), encoding, report)
    lost_bends: dict[str, float] = {}
    most_turned: list[Floats] = []
    poses: dict[str, Floats] = {}

    def take_window(motion: Motion) -> None:
        flat = flattener.flatten(transform_stack.as_matrices(motion.samples.deformations), bends)
        fitter.add(replace(motion, samples=_samples_of(flat.deformations)))
        for part, degrees in flat.lost_bends.items():
            lost_bends[part] = max(degrees, lost_bends.get(part, 0))
        most_turned.append(most_turned_pose(flat.deformations))
        if motion.times[0] <= loop_from * player.TICK:
            poses["start"] = flat.deformations[np.abs(motion.times - loop_from * player.TICK).argmin()]
        poses["end"] = flat.deformations[-1]

    yield from as_part(sample(take_window), 0, 2)
    _report_lost_bends(lost_bends, clip, bends, report)
    written, measured = yield from as_part(fitter.fitting(identifier), 1, 2)
    report.clips.append(measured)
    gap = float(np.abs(poses["start"] - poses["end"]).max()) * PIXELS_PER_BLOCK
    return {"moves": written["moves"], "icon": most_turned_pose(floats(most_turned)).tolist(), "gap": gap}


def _samples_of(deformations: Floats) -> Samples:
    """Return the player's poses as the fitter takes a rig's, with an armature object that stands still."""
    still = np.tile(np.eye(4), (len(deformations), 1, 1, 1))
    with_object = np.concatenate([deformations, still], axis=1)
    own = np.linalg.pinv(with_object[:, [*player.bone_table().parents, -1]]) @ with_object
    signs = np.ones((3, with_object.shape[1], len(deformations)))
    return Samples(transform_stack.from_matrices(with_object), transform_stack.from_matrices(own), signs)


def _report_lost_bends(lost_bends: dict[str, float], clip: Clip[None], bends: bool, report: Report) -> None:
    lost = {part: degrees for part, degrees in lost_bends.items() if degrees > _NOTICEABLE_DEGREES}
    if not lost:
        return
    args = {"clip": clip.source, "parts": listed(lost), "degrees": f"{max(lost.values()):.0f}"}
    if bends:
        template = (
            'The game bends only forwards and back. In "{clip}", that leaves these off by up to {degrees}°: {parts}.'
        )
        report.add(codes.BENDS_LOST(template, args=args, remedy="Bend them about one axis only.", clip=clip.source))
    else:
        template = 'In "{clip}", these bend, but the game will show them straight, off by up to {degrees}°: {parts}.'
        report.add(codes.BENDS_LOST(template, args=args, clip=clip.source))
