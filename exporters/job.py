"""One export's view of the scene: the model, the chosen clips and their motion."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core import codes, names
from ..core.clip import Clip, ClipClass
from ..core.findings import BlockrigError, Finding, Report, listed
from ..core.model import Model
from ..core.motion import sampling, turns
from ..core.motion.sampling import Motion
from ..core.motion.skeleton import Samples, skeleton_of, with_ancestors
from ..core.motion.timeline import tick_times
from ..core.options import Options
from ..core.outputs import Outputs
from ..scene import clips, curves, lost_motion, molang, poses, settings
from ..scene.actions import actions_of
from ..scene.clips import ClipSource
from ..scene.rest import read_rest


@dataclass(frozen=True)
class Destination:
    """A pack's folder, or the one file to write. With neither, nothing on disk is looked at."""

    folder: Path | None = None
    file: Path | None = None

    def path(self, relative: str) -> Path | None:
        return self.file or (self.folder / relative if self.folder else None)


class Job:
    def __init__(self, armature: Object, options: Options, report: Report, outputs: Outputs, textured: bool) -> None:
        self.options, self.report, self.outputs = options, report, outputs
        self._armature, self._settings = armature, settings.of_model(armature)
        self._known_actions = actions_of(armature)
        self._actions = [action for action in self._known_actions if not action.why_skipped]
        self._inputs = curves.dependencies(armature)
        self._rest = read_rest(armature, self._actions, report, textured)
        self._stored_sources = [*map(clips.action_source, self._actions), *clips.scene_sources(armature)]
        report.add(*lost_motion.unkeyed_poses(armature, self._known_actions))
        versions = [source.settings.data_version for source in self._stored_sources if source.settings]
        if max([self._settings.data_version, *versions]) > settings.DATA_VERSION:
            report.add(codes.NEWER_DATA(f'"{armature.name}" was set up by a newer Blockrig.', object=armature.name))

    @property
    def model(self) -> Model:
        return self._rest.model

    def namespace(self) -> str:
        chosen = self.options.namespace or self._settings.namespace.strip()
        if chosen and not names.is_namespace(chosen):
            raise BlockrigError(codes.BAD_NAMESPACE(f'"{chosen}" is not a namespace that Minecraft accepts.'))
        return chosen or names.legal(self.model.name, "model", dots=False)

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

        rig = skeleton_of(model, with_ancestors(model, kept))
        refuse = (self.options.wide_rotations or self._settings.wide_rotations) == "error"
        for done, (source, clip) in enumerate(chosen):
            if self.options.progress:
                self.options.progress(done / len(chosen))
            if source.action:
                self.report.add(*lost_motion.dead_keys(self._armature, source.action))
                self.report.add(*lost_motion.unkeyed_settings(source.action, self._actions, self._rest.keyed_at_rest))
                self.report.add(*lost_motion.motion_outside(source.action, self._inputs))
            try:
                with poses.playing(self._armature, self._rest, source, clip, self._inputs) as evaluate:
                    ticks = clip.first_frame + tick_times(clip.length, tick) * clip.fps if tick else None
                    motion = sampling.sample(clip, rig, evaluate, ticks)
            except BlockrigError as error:
                self.report.merge(error.report)
                continue
            self.report.add(*turns.wide_rotations(clip, rig, motion, refuse))
            yield identify(clip), clip, motion

    def poses_of_every_clip(self) -> Iterator[Samples]:
        """Chosen or not."""
        return poses.scaling_poses(self._armature, self._rest, self._all_sources())

    def no_clips(self, is_an_error: bool) -> None:
        if not self.report.errors:
            code = codes.NO_CLIPS if is_an_error else codes.NOT_ANIMATED
            self.report.add(code(f'"{self._armature.name}" has no clip to export.', object=self._armature.name))

    def _read(self, source: ClipSource) -> Clip:
        options = self.options
        clip = clips.read_clip(self._armature, source, self._inputs, options.tolerance)
        epicfight = clip.epicfight
        if options.clip_class:
            epicfight = replace(epicfight, clip_class=ClipClass(options.clip_class.upper()))
        if options.transition is not None:
            epicfight = replace(epicfight, transition=options.transition)
        return replace(clip, epicfight=epicfight)

    def _with_molang(
        self, source: ClipSource, clip: Clip, spell: Callable[[Any], Any] | None
    ) -> tuple[ClipSource, Clip]:
        if source.action is None:
            return source, clip
        kept = molang.untouched(self._armature, source.action, spell, self.report)
        clip = replace(clip, bedrock=replace(clip.bedrock, expressions=kept))
        # Text needs no keys, so its preview is not sampled, unless a bone has to make up for its parents' turns.
        previews = kept if all((bone, "rotation") in kept for bone in clip.bedrock.relative_to_entity) else ()
        muted = tuple(curve for bone, channel in previews for curve in molang.curves_of(source.action, bone, channel))
        return replace(source, muted=muted), clip

    def _requested_ranges(self) -> list[ClipSource]:
        requests = ((self.options.scene_clip, False), (self.options.nla_clip, True))
        return [ClipSource(name, None, spans_nla=spans_nla) for name, spans_nla in requests if name]

    def _all_sources(self) -> list[ClipSource]:
        named = self.options.actions or ()
        borrowed = [each for each in self._known_actions if each.why_skipped and each.action.name in named]
        return [*self._stored_sources, *map(clips.action_source, borrowed), *self._requested_ranges()]

    def _chosen_sources(self) -> list[ClipSource]:
        if self.options.nla_clip and not curves.strips_of(self._armature.animation_data, unmuted=True):
            message = f'"{self._armature.name}" has no unmuted NLA strip to export as "{self.options.nla_clip}".'
            self.report.add(codes.NO_CLIPS(message, object=self._armature.name))
        sources = self._all_sources()
        if self.options.actions is None:
            self.report.add(*self._skipped_actions())
            return [source for source in sources if source.settings is None or source.settings.export]
        known = [source.name for source in sources]
        for name in self.options.actions:
            if name not in known:
                message = f'No action named "{name}" moves "{self._armature.name}"; it has {listed(known) or "none"}.'
                self.report.add(codes.UNKNOWN_ACTION(message, clip=name))
        return [source for source in sources if source.settings is None or source.name in self.options.actions]

    def _skipped_actions(self) -> Iterator[Finding]:
        for each in self._known_actions:
            if each.why_skipped:
                message = f'The action "{each.action.name}" {each.why_skipped}.'
                yield codes.ACTION_SKIPPED(message, clip=each.action.name)
