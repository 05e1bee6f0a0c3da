"""The first step of an export of emotes: flattens each clip onto the game's player, and fits its keys."""

import uuid
from dataclasses import dataclass, replace
from functools import partial

from ...core import names
from ...core.files.definitions import Author
from ...core.files.json_read import Json
from ...core.formats.bedrock.entity.humanoid import SKIN_SIZE
from ...core.formats.emote import rig as player
from ...core.formats.emote.drawing import icon_of
from ...core.formats.emote.emote import About
from ...core.formats.emote.flatten import Flattener
from ...core.formats.emote.write import EmoteEncoding, emote_json
from ...core.linalg.arrays import Floats, floats
from ...core.model.clip import Clip, Loop
from ...core.model.model import Model
from ...core.motion.timeline import tick_times
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.steps import Steps, as_part
from ...core.targets import TARGETS
from ...scene import emote as emote_scene
from ...scene.bake.usage import Usage
from ...scene.paint.images import read_pixels, size_of
from ...scene.rig import MeshDetail, Rig
from ..clip_runner import ClipRunner
from ..sampling import PlannedClip, name_clash_findings, report_no_clips, sampling_skeleton, select_clips
from ..settings import ExportSettings
from .clip_jobs import fit_clip

_ABOUT_MOTION = (codes.UNKEYED_POSE.name, codes.NEWER_DATA.name)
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


def convert(rig: Rig, settings: ExportSettings, report: Report) -> Steps[list[GameEmote]]:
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
    runner = ClipRunner(rig, skeleton, settings, report, player.TICK)
    report.add(*name_clash_findings(planned))
    emotes = []
    for number, plan in enumerate(planned):
        rig.read_molang(plan.entry, None, report)
        converting = _emote(plan, runner, flattener, model, rig, settings, report)
        emotes.append((yield from as_part(converting, number, len(planned))))
    return [emote for emote in emotes if emote]


def _emote(
    plan: PlannedClip[None],
    runner: ClipRunner,
    flattener: Flattener,
    model: Model,
    rig: Rig,
    settings: ExportSettings,
    report: Report,
) -> Steps[GameEmote | None]:
    clip, entry = plan.clip, plan.entry
    about, origin = emote_scene.about_of(rig.armature, entry.settings), emote_scene.origin_of(entry.settings)
    if about.loop_from and clip.loop_is_guessed:
        clip = replace(clip, loop=Loop.LOOP, loop_is_guessed=False)
    ticks = len(tick_times(clip.length, player.TICK)) - 1
    asked, about = about, _with_valid_loop(about, clip, ticks, report)

    keyed = [name for name, bone in flattener.bones.items() if bone >= 0 and model.bones[bone].name in clip.keyed_bones]
    keyed = [part for part in player.PARTS if part in keyed or player.BENT_HALVES.get(part) in keyed]
    encoding = EmoteEncoding(clip.tolerance, keyed, origin.keyed if origin else ())
    job = partial(fit_clip, flattener, clip, plan.identifier, encoding, bends=settings.bends, loop_from=about.loop_from)
    outcome = yield from runner.run(entry, clip, job)
    if outcome is None:
        return None
    report.merge(outcome.report)
    written = outcome.content
    if about.loop_from and about == asked and written["gap"] > clip.tolerance:
        report.add(_seam_finding(clip, about.loop_from))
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
        icon_of(floats(written["icon"]), _skin_of(model) if flattener.is_the_player else None)
        if rig.stored.emote_icons
        else None
    )
    is_unedited = bool(
        origin and entry.action and origin.state == emote_scene.state_of(rig.armature, entry.action, origin.clip_name)
    )
    author = Author(model.armature, model.name, f"emotes {model.name}", clip.source, "yes" if origin else "")
    return GameEmote(namespace, name, document, author, icon, origin if is_imported_one else None, is_unedited, texts)


def _with_valid_loop(about: About, clip: Clip[None], ticks: int, report: Report) -> About:
    """Return the settings with a Loop From only where that applies."""
    if clip.loop is not Loop.LOOP or not about.loop_from:
        return replace(about, loop_from=0)
    args = {"clip": clip.source, "tick": about.loop_from, "ticks": ticks}
    if about.loop_from >= ticks:
        template = 'The clip "{clip}" is to loop from the tick {tick}, but it has only {ticks}, so it holds its end.'
        report.add(codes.UNSUPPORTED_SETTING(template, args=args, remedy="Lower its Loop From.", clip=clip.source))
        return replace(about, loop_from=max(ticks - 1, 0))
    return about


def _seam_finding(clip: Clip[None], tick: int) -> Finding:
    template = 'The clip "{clip}" does not end in the pose of the tick {tick}, so it will jump each time it returns.'
    remedy = "Copy that pose to the last frame, or change Loop From, which counts ticks of 1/20 s and not frames."
    return codes.LOOP_SEAM(template, args={"clip": clip.source, "tick": tick}, remedy=remedy, clip=clip.source)


def _skin_of(model: Model) -> Floats | None:
    return next((read_pixels(image) for image in Usage(model.parts).images() if size_of(image) == SKIN_SIZE), None)
