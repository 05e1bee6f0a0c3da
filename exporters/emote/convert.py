"""The first step of an export of emotes: flattens each clip onto the game's player, and fits its keys."""

import uuid
from dataclasses import dataclass, replace

import numpy as np

from ...core import names
from ...core.files.definitions import Author
from ...core.files.json_read import Json
from ...core.formats.bedrock.entity.humanoid import SKIN_SIZE
from ...core.formats.emote import rig as player
from ...core.formats.emote.drawing import icon_of
from ...core.formats.emote.emote import About
from ...core.formats.emote.flatten import Flattened, Flattener
from ...core.formats.emote.write import EmoteEncoding, emote_json
from ...core.linalg import transform_stack
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats
from ...core.model.clip import Clip, Loop
from ...core.model.model import Model
from ...core.motion.fitting import ClipFitter
from ...core.motion.samples import Samples
from ...core.motion.sampling import Motion
from ...core.motion.skeleton import skeleton_of
from ...core.motion.timeline import tick_times
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...core.targets import TARGETS
from ...scene import emote as emote_scene
from ...scene.bake.usage import Usage
from ...scene.paint.images import read_pixels, size_of
from ...scene.rig import MeshDetail, Rig
from ..sampling import PlannedClip, report_no_clips, sample_clips, sampling_skeleton, select_clips
from ..settings import ExportSettings

_ABOUT_MOTION = (codes.UNKEYED_POSE.name, codes.NEWER_DATA.name)
_NOTICEABLE_DEGREES = 5
_VERSION = 3


@dataclass(frozen=True)
class GameEmote:
    """One clip as it is written."""

    namespace: str
    name: str
    document: Json
    author: Author
    icon: bytes | None
    origin: emote_scene.Origin | None
    is_unedited: bool
    """Whether its motion is as it was imported."""
    texts: dict[str, str]
    """The name, the author and the description, as the user has set them."""


def convert(rig: Rig, settings: ExportSettings, report: Report) -> list[GameEmote]:
    """Return each chosen clip as an emote."""
    # The meshes are not exported, so what is wrong with them does not matter.
    about_the_model = Report()
    model = rig.read_model(MeshDetail.SHAPE_ONLY, about_the_model)
    report.add(*about_the_model.errors, *(each for each in about_the_model.findings if each.code in _ABOUT_MOTION))
    own_target = TARGETS.get(rig.stored.target)
    flattener = Flattener(model, floats([0, 1 if own_target and own_target.front == "+Y" else -1, 0]))
    selection = select_clips(rig, settings.clips, rig.clip_entries())
    report.add(*selection.findings)
    planned = []
    for entry in selection.chosen if settings.animation else ():
        clip = rig.read_clip(entry, settings.tolerance)
        planned.append(PlannedClip(entry, clip, f"{settings.namespace}:{names.legal(clip.name, 'emote')}"))
    if not planned:
        report_no_clips(rig.name, has_other_files=False, report=report)
    elif not flattener.is_the_player:
        template = (
            '"{armature}" is not built as the game\'s player is, so its spine becomes one piece, and its limbs keep '
            "their directions but take the player's joints. The measured errors count from that pose."
        )
        remedy = "To see the result, run blockrig preview on the files."
        report.add(codes.RETARGETED(template, args={"armature": rig.name}, remedy=remedy, object=rig.name))
    skeleton = sampling_skeleton(model, list(flattener.bones.values()))
    clips = sample_clips(rig, planned, skeleton, settings, report, tick=player.TICK)
    return [_emote(plan, motion, flattener, model, rig, settings, report) for plan, motion in clips]


def _emote(
    plan: PlannedClip[None],
    motion: Motion,
    flattener: Flattener,
    model: Model,
    rig: Rig,
    settings: ExportSettings,
    report: Report,
) -> GameEmote:
    clip, entry = plan.clip, plan.entry
    about, origin = emote_scene.about_of(rig.armature, entry.settings), emote_scene.origin_of(entry.settings)
    if about.loop_from and clip.loop_is_guessed:
        clip = replace(clip, loop=Loop.LOOP, loop_is_guessed=False)
    flat = flattener.flatten(transform_stack.as_matrices(motion.samples.deformations), settings.bends)
    _report_lost_bends(flat, clip, settings.bends, report)
    ticks = len(tick_times(clip.length, player.TICK)) - 1
    about = _with_valid_loop(about, clip, ticks, flat.deformations, motion.times, report)

    keyed = [name for name, bone in flattener.bones.items() if bone >= 0 and model.bones[bone].name in clip.keyed_bones]
    keyed = [part for part in player.PARTS if part in keyed or player.BENT_HALVES.get(part) in keyed]
    encoding = EmoteEncoding(clip.tolerance, keyed, origin.keyed if origin else ())
    # The fitter joins the end of a loop to its start, which is not where this one goes on.
    fitted_as = replace(clip, loop=Loop.HOLD, loop_is_guessed=False) if about.loop_from else clip
    skeleton = skeleton_of(player.game_model(), range(len(player.BONES)))
    on_the_player = replace(motion, samples=_samples_of(flat.deformations))
    written, measured = ClipFitter(fitted_as, skeleton, encoding, report).fit(on_the_player, plan.identifier)
    report.clips.append(measured)
    if not written["moves"]:
        template = 'The clip "{clip}" moves none of the player\'s parts, so the game will show nothing of it.'
        report.add(
            codes.MOSTLY_LOST(
                template, args={"clip": clip.source}, remedy="Key the head, the body or a limb.", clip=clip.source
            )
        )

    namespace, _, name = plan.identifier.partition(":")
    is_imported_one = origin is not None and name == names.legal(
        origin.clip_name or origin.file_name.removesuffix(".json"), "emote"
    )
    own_uuid = {"uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, plan.identifier))}
    fields = own_uuid | (origin.fields if origin else {}) | ({} if is_imported_one else own_uuid)
    texts = {"name": about.title, "author": about.author, "description": about.description}
    emote = emote_json(written["moves"], ticks, clip.loop, about)
    document = {"version": _VERSION} | texts | {"name": about.title or clip.name} | fields | {"emote": emote}
    icon = (
        icon_of(flat.deformations, _skin_of(model) if flattener.is_the_player else None)
        if rig.stored.emote_icons
        else None
    )
    is_unedited = bool(
        origin and entry.action and origin.state == emote_scene.state_of(rig.armature, entry.action, origin.clip_name)
    )
    author = Author(model.armature, model.name, f"emotes {model.name}", clip.source, "yes" if origin else "")
    return GameEmote(namespace, name, document, author, icon, origin if is_imported_one else None, is_unedited, texts)


def _samples_of(deformations: Floats) -> Samples:
    """Return the player's poses as the fitter takes a rig's, with an armature object that stands still."""
    still = np.tile(np.eye(4), (len(deformations), 1, 1, 1))
    with_object = np.concatenate([deformations, still], axis=1)
    own = np.linalg.pinv(with_object[:, [*player.bone_table().parents, -1]]) @ with_object
    signs = np.ones((3, with_object.shape[1], len(deformations)))
    return Samples(transform_stack.from_matrices(with_object), transform_stack.from_matrices(own), signs)


def _report_lost_bends(flat: Flattened, clip: Clip[None], bends: bool, report: Report) -> None:
    lost = {part: degrees for part, degrees in flat.lost_bends.items() if degrees > _NOTICEABLE_DEGREES}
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


def _with_valid_loop(about: About, clip: Clip[None], ticks: int, poses: Floats, times: Floats, report: Report) -> About:
    """Return the settings with a Loop From only where that applies, and report a jump on the way back to it."""
    if clip.loop is not Loop.LOOP or not about.loop_from:
        return replace(about, loop_from=0)
    args = {"clip": clip.source, "tick": about.loop_from, "ticks": ticks}
    if about.loop_from >= ticks:
        template = 'The clip "{clip}" is to loop from the tick {tick}, but it has only {ticks}, so it holds its end.'
        report.add(codes.UNSUPPORTED_SETTING(template, args=args, remedy="Lower its Loop From.", clip=clip.source))
        return replace(about, loop_from=max(ticks - 1, 0))
    there = poses[np.abs(times - about.loop_from * player.TICK).argmin()]
    if np.abs(there - poses[-1]).max() * PIXELS_PER_BLOCK > clip.tolerance:
        template = (
            'The clip "{clip}" does not end in the pose of the tick {tick}, so it will jump each time it returns.'
        )
        remedy = "Copy that pose to the last frame, or change Loop From, which counts ticks of 1/20 s and not frames."
        report.add(codes.LOOP_SEAM(template, args=args, remedy=remedy, clip=clip.source))
    return about


def _skin_of(model: Model) -> Floats | None:
    return next((read_pixels(image) for image in Usage(model.parts).images() if size_of(image) == SKIN_SIZE), None)
