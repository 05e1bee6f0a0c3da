"""Fits a model's clips as Bedrock or GeckoLib animations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ....core.files import json_write
from ....core.files.json_node import Node
from ....core.files.json_read import Json
from ....core.formats.bedrock.animation.events import event_fields, with_supported_settings
from ....core.formats.bedrock.animation.for_target import lost_endlessness, with_targets_rules
from ....core.formats.bedrock.animation.read import read_clip
from ....core.formats.bedrock.animation.settings import BedrockClip, BedrockClipSettings
from ....core.formats.bedrock.animation.write import with_molang_and_foreign_fields
from ....core.formats.bedrock.dialects import Dialect
from ....core.formats.bedrock.entity import humanoid
from ....core.formats.bedrock.entity.attachable import Attachment, with_bindings
from ....core.formats.bedrock.geckolib_armor import lineage
from ....core.formats.bedrock.geometry import bounds
from ....core.formats.bedrock.geometry.skeleton import kept_bones
from ....core.formats.bedrock.geometry.triangles import TriangleModel, shown_length
from ....core.formats.bedrock.identifiers import clip_identifier, exported_name, geometry_identifier
from ....core.formats.bedrock.mob import stride
from ....core.formats.bedrock.mob.clip_fields import may_go_by_distance
from ....core.linalg.arrays import Floats, floats
from ....core.model.clip_roles import Role
from ....core.model.clip_selection import ClipSelection
from ....core.model.model import Model
from ....core.molang.channel_translation import translated_channel
from ....core.molang.channels import Channel
from ....core.molang.translation import Untranslatable
from ....core.motion.skeleton import Skeleton
from ....core.report import codes
from ....core.report.findings import Finding, Report
from ....core.steps import Steps, as_part
from ....core.targets import Feature
from ....scene import molang
from ....scene.bedrock import read_settings
from ....scene.playback.roles import roles_of
from ....scene.read.clips import ClipEntry
from ....scene.rig import Rig
from ...clip_runner import ClipRunner, Job, Outcome, of_key_poses
from ...sampling import PlannedClip, name_clash_findings, sampling_skeleton
from ...settings import ExportSettings
from ..converted import ConvertedClips, read_back
from .jobs import GameBones, fit_clip, reach_in

_MOLANG_SAMPLES = 33
"""At how many times a clip with Molang is posed to find how far it reaches."""
_ABOUT_A_VARIANT = 'This is about the variant "{variant}". '


class ClipConverter:
    """Converts the clips of one model. `skeleton` has the bones' axes, and `outline` the bones as they are written."""

    def __init__(
        self,
        dialect: Dialect,
        rig: Rig,
        model: Model,
        skeleton: Skeleton,
        outline: list[Json],
        settings: ExportSettings,
        report: Report,
    ) -> None:
        self._dialect = dialect
        self._rig = rig
        self._model = model
        self._skeleton = skeleton
        self._outline = outline
        self._bones = GameBones(dialect, skeleton, outline)
        self._settings = settings
        self._report = report
        self._is_for_the_game = dialect.target.has(Feature.ENTITY_PACK)
        """Whether Bedrock itself reads the file, and not a mod."""
        self._baked: set[str] = set()
        """The names of the clips that have Molang which the target lacks."""

    def fit(
        self, selection: ClipSelection[ClipEntry], attachment: Attachment, geometry: Json | None
    ) -> Steps[tuple[ConvertedClips, list[Floats]]]:
        """Return the chosen clips as they are written, and add their measured errors to the report.

        If a `geometry` is given, also return how far each clip that is switched on moves it, as `bounds.reach_of` does.
        """
        report, skeleton = self._report, self._skeleton
        earlier_findings = len(report.findings)
        report.add(*selection.findings)
        planned = [self._plan(entry) for entry in selection.chosen]
        # That skeleton takes time to make, and without a clip nothing is sampled.
        sampled = sampling_skeleton(self._model, kept_bones(self._model)) if planned else skeleton
        runner = ClipRunner(self._rig, sampled, self._settings, report)
        report.add(*name_clash_findings(planned))
        clips, reaches = ConvertedClips(), []
        for number, plan in enumerate(planned):
            clip = with_supported_settings(plan.clip, skeleton.names, self._dialect, report)
            clip = with_targets_rules(clip, skeleton.names, self._dialect.language, report)
            job = self._job_for(clip, plan.identifier, measures_reach=bool(geometry))
            outcome = yield from as_part(runner.run(plan.entry, plan.clip, job), number, len(planned))
            if outcome is None:
                continue
            content = self._with_all_fields(clip, outcome)
            report.add(*self._left_behind(clip, content, attachment))
            if plan.entry.name in self._baked:
                report.add(*lost_endlessness(clip, content))
            clips.exported[plan.identifier] = clip
            clips.content[plan.identifier] = attachment.applied_to_clip(content)
            clips.file_fields.update(self._file_fields(clip))
            if found := outcome.content.get("stride"):
                clips.strides[clip.source] = stride.Stride(stride.Footing[found["footing"]], found["blocks"])
            if geometry:
                reaches.append(floats(outcome.content["reach"]))
            if geometry and clip.format_settings.expressions:
                reaches.append(self._reach_of_molang(geometry, plan.identifier, content))
        if geometry:
            reach_of_clip = partial(reach_in, skeleton)
            reaches += [floats(of_key_poses(self._rig, each, reach_of_clip)) for each in selection.not_chosen]
        if self._rig.stored.variant_of:
            report.findings[earlier_findings:] = map(self._naming_the_variant, report.findings[earlier_findings:])
        return clips, reaches

    def read_settings_of(self, entries: Sequence[ClipEntry]) -> dict[str, BedrockClip]:
        """Return the settings of these clips by their identifiers, without sampling them."""
        return {self._identifier_of(clip): clip for clip in map(self._read, entries)}

    def _naming_the_variant(self, finding: Finding) -> Finding:
        """Return a finding that starts with the variant's name, since its main model may have the same clip."""
        if finding.object:
            return finding
        return replace(
            finding,
            message=_ABOUT_A_VARIANT.format(variant=self._rig.name) + finding.message,
            template=_ABOUT_A_VARIANT + finding.template,
            args={**finding.args, "variant": self._rig.name},
            object=self._rig.name,
        )

    def _read(self, entry: ClipEntry) -> BedrockClip:
        clip = self._rig.read_clip(entry, self._settings.tolerance)
        stored = read_settings.clip_settings(self._rig.armature, entry)
        roles = self._roles
        if entry.name not in roles and (entry.why_skipped or not entry.is_switched_on or not entry.settings):
            # The user has asked for a clip that is not usually exported.
            roles = roles_of(self._rig.model_name, [*self._usual_entries, entry])
        return clip.with_settings(replace(stored, role=roles.get(entry.name)))

    @cached_property
    def _usual_entries(self) -> list[ClipEntry]:
        return [entry for entry in self._rig.clip_entries() if entry.is_switched_on and not entry.why_skipped]

    @cached_property
    def _roles(self) -> dict[str, Role]:
        """The roles, which depend on all the model's clips and not on which of them are exported now."""
        return roles_of(self._rig.model_name, self._usual_entries)

    def _plan(self, entry: ClipEntry) -> PlannedClip[BedrockClipSettings]:
        clip = self._read(entry)
        expressions = self._rig.read_molang(entry, partial(self._spell_molang, entry.name), self._report)
        clip = clip.with_settings(replace(clip.format_settings, expressions=expressions))
        # A channel that is written as Molang needs no keys, so the keys of its preview are not sampled. The exception
        # is a clip with a keyed bone that is relative to the entity, whose keys must make up for its parents' turns.
        if all((bone, "rotation") in expressions for bone in clip.format_settings.relative_to_entity):
            entry = self._rig.without_channels(entry, expressions)
        return PlannedClip(entry, clip, self._identifier_of(clip))

    def _identifier_of(self, clip: BedrockClip) -> str:
        """Return the clip's own Identifier if the target accepts it, or else one that is made from the names."""
        own = clip.identifier
        if own.startswith("animation."):
            return own
        # An identifier with a colon was meant for another family of formats.
        if own and not self._dialect.needs_clip_prefix and ":" not in own:
            return own
        return clip_identifier(exported_name(self._model.name, self._settings.creator), clip.name)

    def _spell_molang(self, clip_name: str, channel: Channel) -> Any:
        """Return a channel with Molang as the target reads it. Raise `Untranslatable` if the target cannot."""
        try:
            return translated_channel(channel, self._dialect.language)
        except Untranslatable:
            self._baked.add(clip_name)
            raise

    def _job_for(self, clip: BedrockClip, identifier: str, measures_reach: bool) -> Job:
        locators = {locator.name for locator in self._model.locators}
        is_gait = self._is_for_the_game and may_go_by_distance(clip)
        return partial(
            fit_clip,
            self._bones,
            clip,
            identifier,
            events=event_fields(clip, locators, self._dialect, self._report),
            measures_reach=measures_reach,
            points_for_stride=stride.points_by_bone(self._model) if is_gait else None,
        )

    def _with_all_fields(self, clip: BedrockClip, outcome: Outcome) -> Json:
        """Return the fitted keys with the clip's Molang and its imported fields, and report the fit."""
        content = with_molang_and_foreign_fields(outcome.content["written"], clip)
        (result,) = outcome.report.clips
        if content != outcome.content["written"]:
            result = replace(result, bytes=json_write.size_of(content))
        self._report.merge(replace(outcome.report, clips=[result]))
        return content

    def _left_behind(self, clip: BedrockClip, content: Json, attachment: Attachment) -> Iterator[Finding]:
        """Yield a warning for each bone of armour that Blender moves with a parent, but the game with the wearer."""
        # Imported armour was made for the game's rules.
        if not attachment.slot or (self._is_for_the_game and self._rig.stored.as_modelled):
            return
        worn = attachment.applied(with_bindings(self._model, self._outline))
        hooked = humanoid.hooks(worn, humanoid.PIVOTS) if self._is_for_the_game else ()
        in_blender = {bone["name"]: bone.get("parent") for bone in self._outline}
        in_game = {bone["name"]: None if bone["name"] in hooked else bone.get("parent") for bone in worn}
        with_cubes = {self._model.bones[part.bone].name for part in self._model.parts if part.bone is not None}
        seen = {name for bone in with_cubes for name in lineage(bone, in_game)}
        for bone in (name for name in in_blender if name in seen and in_game[name] != in_blender[name]):
            lost = [name for name in lineage(bone, in_blender) if name not in lineage(bone, in_game)]
            if moved := [name for name in lost if name in content.get("bones", {})]:
                yield codes.FOLLOWS_HOLDER(
                    'The clip "{clip}" moves "{parent}". In the game, "{bone}" follows the wearer and not that bone, '
                    "so it will stay behind.",
                    args={"clip": clip.source, "parent": moved[0], "bone": bone},
                    remedy="Clear the bone's parent, and key that motion on the bone itself.",
                    clip=clip.source,
                    bone=bone,
                )

    def _file_fields(self, clip: BedrockClip) -> Json:
        """Return the fields from the top of the file that the clip was imported from, if the target allows them."""
        fields = clip.foreign.get("file", {})
        if self._is_for_the_game:
            return {key: value for key, value in fields.items() if "geckolib" not in key}
        return fields

    def _reach_of_molang(self, geometry: Json, identifier: str, content: Json) -> Floats:
        """Return how far a written clip moves the geometry when its Molang runs with the inputs of the preview."""
        clip = read_clip(identifier, Node(content, Path(identifier)), self._dialect.language)
        triangle_model = TriangleModel(
            read_back(geometry, geometry_identifier(self._model.name, self._model.identifier))
        )
        preview = molang.preview_of(self._rig.armature)
        times = np.linspace(0, shown_length(clip), _MOLANG_SAMPLES).tolist()
        return bounds.reach_of(np.array([triangle_model.triangles(clip, time, preview) for time in times]))
