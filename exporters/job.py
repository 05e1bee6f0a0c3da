"""One export's view of the scene: the model, the chosen clips and their motion."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..core import names
from ..core.files.file_set import FileSet
from ..core.formats.epicfight.animation.camera import CAMERA
from ..core.model.clip import Clip, Loop
from ..core.model.model import Model
from ..core.motion import sampling, wide_rotations
from ..core.motion.samples import Samples
from ..core.motion.sampling import Motion
from ..core.motion.skeleton import skeleton_of, with_ancestors
from ..core.motion.timeline import tick_times
from ..core.options import Options
from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding, Report, listed
from ..scene import molang, settings, temporary
from ..scene.read import clips, fcurves, lost_motion, poses
from ..scene.read.actions import actions_of
from ..scene.read.clips import ClipEntry
from ..scene.read.model import read_rest
from ..scene.settings import versions


@dataclass(frozen=True)
class Destination:
    """A pack's folder, or the one file to write. With neither, nothing on disk is looked at."""

    folder: Path | None = None
    file: Path | None = None

    def path(self, relative: str) -> Path | None:
        return self.file or (self.folder / relative if self.folder else None)


class Job:
    def __init__(self, armature: Object, options: Options, report: Report, outputs: FileSet, textured: bool) -> None:
        self.options, self.report, self.outputs, self._textured = options, report, outputs, textured
        self.armature, self.settings = armature, settings.of_model(armature)
        self._known_actions = actions_of(armature)
        self._actions = [action for action in self._known_actions if not action.why_skipped]
        self._rig_of = cache(lambda model, kept: skeleton_of(model, with_ancestors(model, kept)))
        self._inputs = fcurves.dependencies(armature)
        self._rest = read_rest(armature, self._actions, report, textured, as_surfaces=options.geometry and not textured)
        self._stored_sources = [*map(clips.action_entry, self._actions), *clips.scene_entries(armature)]
        report.add(*lost_motion.unkeyed_poses(armature, self._known_actions))
        if any(map(versions.is_newer, [armature.data, *(each.action for each in self._actions)])):
            report.add(codes.NEWER_DATA(f'"{armature.name}" was set up by a newer Blockrig.', object=armature.name))

    @property
    def model(self) -> Model:
        return self._rest.model

    def namespace(self) -> str:
        chosen = self.options.namespace or self.settings.namespace.strip()
        if chosen and not names.is_namespace(chosen):
            raise BlockrigError(codes.BAD_NAMESPACE(f'"{chosen}" is not a namespace that Minecraft accepts.'))
        return chosen or names.legal(self.model.name, "model", dots=False)

    def setting(self, name: str) -> Any:
        """The export's option, else the model's setting of the same name."""
        return getattr(self.settings, name) if (option := getattr(self.options, name)) is None else option

    def pack_kind(self, setting: str, kinds: Collection[str]) -> str | None:
        kind = self.options.pack or getattr(self.settings, setting)
        if kind not in ("none", *kinds):
            raise BlockrigError(codes.WRONG_PACK_KIND(f'This target has no "{kind}" pack, only {listed(kinds)}.'))
        if kind == "none" and (self.options.archive or self.options.behavior_pack or self.options.game_id):
            message = f"An archive, a behaviour pack or an id needs a pack, which is one of {listed(kinds)}."
            raise BlockrigError(codes.WRONG_PACK_KIND(message))
        return None if kind == "none" else kind

    def with_variants(self, variants: list[Object], undo: ExitStack) -> list["Job"]:
        """This job and one for each variant, among which the clips that were asked for by name are shared out."""
        jobs = [self]
        for armature in variants:
            undo.enter_context(temporary.scene_preserved(armature))
            jobs.append(Job(armature, replace(self.options, nla_clip=None), self.report, self.outputs, self._textured))
        if wanted := self.options.actions:
            owned = [{source.name for source in job._stored_sources} for job in jobs]
            for job, own in zip(jobs, owned, strict=True):
                others = set().union(*owned) - own if job is self else set(wanted) - own
                job.options = replace(job.options, actions=[name for name in wanted if name not in others])
        return jobs

    def switched_on_clips(self) -> list[Clip]:
        """Their settings, whether or not they are chosen."""
        return [self._read(source) for source in self._switched_on()]

    def check_bone_names(self, kept: Collection[int], why_left_out: str) -> bool:
        """Reports the bones that are left out, and returns whether the game can tell the others apart."""
        bones = self.model.bones
        for clash in (clashes := names.clashes((bones[index].name for index in kept), str.lower)):
            self.report.add(codes.BONE_NAME_CLASH(f"The bones {listed(clash)} differ only in case.", bone=clash[1]))
        if left_out := [bone.name for index, bone in enumerate(bones) if index not in kept]:
            self.report.add(codes.BONES_LEFT_OUT(f"Left out {why_left_out}: {listed(left_out)}.", bone=left_out[0]))
        return not clashes

    def motions(
        self,
        model: Model,
        kept: Collection[int],
        identify: Callable[[Clip], str],
        tick: float | None = None,
        spell_molang: Callable[[Any], Any] | None = None,
    ) -> Iterator[tuple[str, Clip, Motion]]:
        """Each chosen clip with its identifier, sampled finely enough for the `kept` bones of `model`.

        `spell_molang` gives a channel's Molang as the target reads it, or None if it cannot.
        """
        chosen = [self._with_molang(source, self._read(source), spell_molang) for source in self._chosen_sources()]
        for clash in names.clashes((clip for _, clip in chosen), identify):
            message = f'{listed(clip.source for clip in clash)} would both be written as "{identify(clash[0])}".'
            self.report.add(codes.CLIP_NAME_CLASH(message, clip=clash[1].source))

        for done, (source, clip) in enumerate(chosen):
            if self.options.progress:
                self.options.progress(done / len(chosen))
            if sampled := self.motion_of(source, model, kept, clip, tick):
                yield identify(clip), *sampled

    def motion_of(
        self,
        source: ClipEntry,
        model: Model,
        kept: Collection[int],
        clip: Clip | None = None,
        tick: float | None = None,
    ) -> tuple[Clip, Motion] | None:
        """None if the clip has an error."""
        clip, rig = clip or self._read(source), self._rig_of(model, tuple(kept))
        if source.action:
            self.report.add(*lost_motion.dead_keys(self.armature, source.action))
            self.report.add(*lost_motion.unkeyed_settings(source.action, self._actions, self._rest.keyed_at_rest))
            self.report.add(*lost_motion.motion_outside(source.action, self._inputs))
        try:
            with poses.playing(self.armature, self._rest, source, clip, self._inputs) as evaluate:
                ticks = clip.first_frame + tick_times(clip.length, tick) * clip.fps if tick else None
                motion = sampling.sample(clip, rig, evaluate, ticks)
        except BlockrigError as error:
            self.report.merge(error.report)
            return None
        self.report.add(*wide_rotations.wide_rotations(clip, rig, motion, self.setting("wide_rotations") == "error"))
        return clip, motion

    def camera_motion(self, source: ClipEntry, camera_name: str) -> tuple[Clip, Motion]:
        camera = bpy.data.objects[camera_name]
        inputs = list(dict.fromkeys([*self._inputs, *fcurves.dependencies(camera)]))
        clip = clips.read_clip(self.armature, source, inputs, self.options.tolerance)
        clip = replace(clip, loop=Loop.ONCE, loop_is_guessed=False, foreign={})
        with poses.playing(self.armature, self._rest, source, clip, inputs, camera) as evaluate:
            return clip, sampling.sample(clip, CAMERA, evaluate)

    def source_named(self, name: str) -> ClipEntry:
        sources = [*self._all_sources(), *map(clips.action_entry, self._known_actions)]
        if (source := next((each for each in sources if each.name == name), None)) is None:
            raise BlockrigError(
                codes.UNKNOWN_ACTION(f'No action named "{name}" moves "{self.armature.name}".', clip=name)
            )
        return source

    def poses_of_every_clip(self) -> Iterator[Samples]:
        """Chosen or not."""
        return poses.scaling_poses(self.armature, self._rest, self._all_sources())

    def poses_of_other_clips(self) -> Iterator[Samples]:
        """Those that are switched on, but not chosen this time."""
        chosen = self.options.actions
        others = [each for each in self._switched_on() if chosen is not None and each.name not in chosen]
        return poses.landmark_poses(self.armature, self._rest, others, self._inputs)

    def no_clips(self, is_an_error: bool) -> None:
        if not self.report.errors:
            code = codes.NO_CLIPS if is_an_error else codes.NOT_ANIMATED
            self.report.add(code(f'"{self.armature.name}" has no clip to export.', object=self.armature.name))

    def _switched_on(self) -> list[ClipEntry]:
        """An action that is another clip's first-person view is no clip of its own for the mods."""
        stored = [source.settings for source in self._stored_sources if source.settings and source.settings.export]
        views = {each.first_person.action for each in stored if not self._textured} - {None}
        return [
            source
            for source in self._stored_sources
            if source.settings and source.settings.export and not (source.action and source.action.action in views)
        ]

    def _read(self, source: ClipEntry) -> Clip:
        clip = clips.read_clip(self.armature, source, self._inputs, self.options.tolerance)
        return replace(clip, epicfight=self.options.applied_to(clip.epicfight))

    def _with_molang(self, source: ClipEntry, clip: Clip, spell: Callable[[Any], Any] | None) -> tuple[ClipEntry, Clip]:
        if source.action is None:
            return source, clip
        kept = molang.untouched(self.armature, source.action, spell, self.report)
        clip = replace(clip, bedrock=replace(clip.bedrock, expressions=kept))
        # Text needs no keys, so its preview is not sampled, unless a bone has to make up for its parents' turns.
        previews = kept if all((bone, "rotation") in kept for bone in clip.bedrock.relative_to_entity) else ()
        muted = tuple(curve for bone, channel in previews for curve in molang.curves_of(source.action, bone, channel))
        return replace(source, muted=muted), clip

    def _requested_ranges(self) -> list[ClipEntry]:
        requests = ((self.options.scene_clip, False), (self.options.nla_clip, True))
        return [ClipEntry(name, None, spans_nla=spans_nla) for name, spans_nla in requests if name]

    def _all_sources(self) -> list[ClipEntry]:
        named = self.options.actions or ()
        borrowed = [each for each in self._known_actions if each.why_skipped and each.action.name in named]
        return [*self._stored_sources, *map(clips.action_entry, borrowed), *self._requested_ranges()]

    def _chosen_sources(self) -> list[ClipEntry]:
        if self.options.nla_clip and not fcurves.strips_of(self.armature.animation_data, unmuted=True):
            message = f'"{self.armature.name}" has no unmuted NLA strip to export as "{self.options.nla_clip}".'
            self.report.add(codes.NO_CLIPS(message, object=self.armature.name))
        sources = self._all_sources()
        if self.options.actions is None:
            self.report.add(*self._skipped_actions())
            return [*self._switched_on(), *self._requested_ranges()]
        known = [source.name for source in sources]
        for name in self.options.actions:
            if name not in known:
                message = f'No action named "{name}" moves "{self.armature.name}"; it has {listed(known) or "none"}.'
                self.report.add(codes.UNKNOWN_ACTION(message, clip=name))
        return [source for source in sources if source.settings is None or source.name in self.options.actions]

    def _skipped_actions(self) -> Iterator[Finding]:
        for each in self._known_actions:
            if each.why_skipped:
                message = f'The action "{each.action.name}" {each.why_skipped}.'
                yield codes.ACTION_SKIPPED(message, clip=each.action.name)
