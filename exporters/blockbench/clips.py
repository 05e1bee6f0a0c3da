"""Fits a model's clips as a project's animations."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.files.key_tables import plain
from ...core.formats.bedrock.animation.events import frames_to_write, with_supported_settings
from ...core.formats.bedrock.animation.settings import BedrockClip, BedrockClipSettings
from ...core.formats.bedrock.animation.write import CHANNELS
from ...core.formats.bedrock.dialects import Dialect
from ...core.formats.bedrock.geometry.skeleton import kept_bones
from ...core.formats.bedrock.identifiers import clip_identifier, model_name
from ...core.formats.bedrock.merge import MOLANG_FIELDS
from ...core.formats.blockbench.choices import ProjectFormat, Reader
from ...core.formats.blockbench.read.clips import EFFECTS, LOOPS, clip_uuid
from ...core.formats.blockbench.write import keys
from ...core.formats.blockbench.write.items import Item, Kind
from ...core.model.clip_selection import ClipSelection
from ...core.model.model import Model
from ...core.molang.channel_translation import read_channel_as, translated_channel
from ...core.molang.channels import Channel
from ...core.motion.skeleton import Skeleton
from ...core.report import codes
from ...core.report.findings import Report
from ...core.steps import Steps, as_part
from ...scene.bedrock import read_settings
from ...scene.blockbench.origin import channel_digests, clip_origin
from ...scene.read.clips import ClipEntry
from ...scene.rig import Rig
from ..bedrock.clips.jobs import GameBones, fit_clip
from ..clip_runner import ClipRunner
from ..sampling import PlannedClip, name_clash_findings, report_no_clips, sampling_skeleton
from ..settings import ExportSettings
from .clip_edits import FittedClip, clip_changes
from .converted import Converted

_LOOP_NAMES = {loop: name for name, loop in LOOPS.items()}


class ClipWriter:
    """Adds the clips of one model to a result."""

    def __init__(
        self,
        result: Converted,
        dialect: Dialect,
        rig: Rig,
        model: Model,
        skeleton: Skeleton,
        outline: list[Json],
        bone_uuids: Mapping[str, str],
        settings: ExportSettings,
        report: Report,
    ) -> None:
        self._result, self._dialect, self._rig, self._model = result, dialect, rig, model
        self._skeleton, self._outline, self._bone_uuids = skeleton, outline, bone_uuids
        self._settings, self._report = settings, report
        self._bones = GameBones(dialect, skeleton, outline)
        nodes = result.original.document["animations"].items() if result.original else []
        self._originals = {clip_uuid(node): node for node in nodes}
        has_molang = result.format is not ProjectFormat.GENERIC or rig.stored.project_molang
        self._writes_molang = has_molang and result.reader not in (Reader.MODEL_ENGINE, Reader.FIGURA)
        self.moved_bones: set[str] = set()
        """The UUIDs of the bones that have keys."""

    def add_all(self, selection: ClipSelection[ClipEntry]) -> Steps[None]:
        """Add the chosen clips, and note the others as passed over."""
        result, report, settings = self._result, self._report, self._settings
        entries = sorted(
            {each.name: each for each in (*selection.every_clip, *selection.chosen)}.values(), key=self._rank
        )
        origins = ((entry.name, clip_origin(entry.settings)) for entry in entries)
        result.clip_uuids = result.uuids_for(
            "clip", ((name, origin.uuid if origin else "") for name, origin in origins)
        )
        result.passed_over |= set(result.clip_uuids.values())
        if not settings.animation:
            return
        report.add(*selection.findings)
        held = {entry.name: Report() for entry in selection.chosen}
        planned = [self._plan(entry, held[entry.name]) for entry in selection.chosen]
        sampled = sampling_skeleton(self._model, kept_bones(self._model)) if planned else self._skeleton
        runner = ClipRunner(self._rig, sampled, settings, report)
        report.add(*name_clash_findings(planned))
        for number, plan in enumerate(planned):
            yield from as_part(self._add(plan, runner, held[plan.entry.name]), number, len(planned))
        if not planned:
            report_no_clips(self._rig.name, settings.geometry, report)

    def _rank(self, entry: ClipEntry) -> tuple[bool, str]:
        """Put an imported clip before its copies."""
        origin = clip_origin(entry.settings)
        return not (origin and origin.name == self._own_name(entry)), entry.name

    def _own_name(self, entry: ClipEntry) -> str:
        stored = entry.settings
        return (stored and (stored.identifier.strip() or stored.name.strip())) or entry.name

    def _plan(self, entry: ClipEntry, held: Report) -> PlannedClip[BedrockClipSettings]:
        rig = self._rig
        expressions = rig.read_molang(entry, self._spell if self._writes_molang else None, held)
        stored = replace(read_settings.clip_settings(rig.armature, entry), expressions=expressions)
        clip = rig.read_clip(entry, self._settings.tolerance).with_settings(stored)
        if all((bone, "rotation") in expressions for bone in stored.relative_to_entity):
            entry = rig.without_channels(entry, expressions)
        name = clip.identifier if clip.identifier and ":" not in clip.identifier else clip.name
        is_imported = self._result.clip_uuids[entry.name] in self._originals
        if self._result.format is not ProjectFormat.GENERIC and not (clip.identifier or is_imported):
            name = clip_identifier(model_name(self._model.name), name)
        return PlannedClip(entry, clip, name)

    def _spell(self, channel: Channel) -> Any:
        return translated_channel(channel, self._dialect.language)

    def _add(self, plan: PlannedClip[BedrockClipSettings], runner: ClipRunner, held: Report) -> Steps[None]:
        result, uuid = self._result, self._result.clip_uuids[plan.entry.name]
        clip = with_supported_settings(plan.clip, self._skeleton.names, self._dialect, held)
        original = self._originals.get(uuid, Node(None, Path()))
        grids = keys.grids_for(clip, round(original["snapping"].number(0)))
        job = partial(fit_clip, self._bones, clip, plan.identifier, events={}, grids=grids)
        outcome = yield from runner.run(plan.entry, plan.clip, job)
        if outcome is None:
            return
        written = outcome.content["written"]
        held.add(*outcome.report.findings)
        self._report.clips += outcome.report.clips

        by_bone = self._keys_by_bone(clip, written, grids)
        snapping = keys.snap(by_bone, grids)
        self._report_grid(clip, snapping, original, held)
        relative = clip.format_settings.relative_to_entity
        animators: Json = {
            self._bone_uuids[name]: {"name": name, "type": "bone", "keyframes": own}
            | ({"rotation_global": True} if name in relative else {})
            for name, own in by_bone.items()
        }
        self.moved_bones |= animators.keys()
        events = [
            (clip.time_of(frame), event)
            for event in clip.format_settings.events
            for frame in frames_to_write(event, clip, self._report)
        ]
        if effects := keys.effect_keys(events, original["animators"][EFFECTS]):
            animators[EFFECTS] = {"name": "Effects", "type": "effect", "keyframes": effects}

        times = [key["time"] for own in by_bone.values() for key in own]
        is_endless = clip.format_settings.is_endless and not any(times) and bool(clip.format_settings.expressions)
        length = 0 if is_endless else round(clip.length, 5)
        fields = {
            "name": plan.identifier,
            "loop": _LOOP_NAMES[clip.loop],
            "override": clip.format_settings.override_previous_animation,
            "length": max([length, *(time for time in times if time < length + 1e-3)]),
            "snapping": snapping or keys.SNAPPINGS[-1],
            **{name: clip.format_settings.molang.get(name, "") for name in MOLANG_FIELDS},
        }
        in_new_project = {key: each for key, each in animators.items() if key == EFFECTS or key in result.items}
        result.items[uuid] = Item(Kind.CLIP, fields | {"animators": in_new_project})
        result.passed_over.discard(uuid)
        result.if_written(uuid, held.findings)
        origin = clip_origin(plan.entry.settings)
        if original and origin and result.original and plan.entry.action:
            digests = channel_digests(plan.entry.action, self._bone_uuids)
            fitted = FittedClip(
                clip,
                written,
                self._outline,
                fields | {"animators": animators},
                events,
                digests,
                plan.identifier != origin.name,
            )
            result.changes[uuid] = Item(
                Kind.CLIP, clip_changes(fitted, original, origin, result.original, self._bone_uuids)
            )

    def _keys_by_bone(self, clip: BedrockClip, written: Json, grids: list[int]) -> dict[str, list[Json]]:
        # Only Blockbench itself reads the second point of a key.
        jump_seconds = None if self._result.format is ProjectFormat.BEDROCK else keys.jump_seconds_on(grids)
        expressions, by_bone = clip.format_settings.expressions, {}
        for name in self._skeleton.names:
            fitted, own = written.get("bones", {}).get(name, {}), []
            for channel in CHANNELS:
                if (name, channel) in expressions:
                    node = Node(expressions[name, channel], Path(clip.source))
                    own += keys.molang_keys(channel, read_channel_as(node, self._dialect.language))
                elif channel in fitted:
                    own += keys.channel_keys(channel, plain(fitted[channel]), jump_seconds)
            if own:
                by_bone[name] = own
        return by_bone

    def _report_grid(self, clip: BedrockClip, snapping: int | None, original: Node, held: Report) -> None:
        args = {"clip": clip.source, "snapping": snapping}
        if snapping is None:
            template = (
                'The clip "{clip}" needs keys between the steps of any Snapping. Blockbench plays them, but its own '
                "export will move them."
            )
            held.add(codes.KEYS_OFF_GRID(template, args={"clip": clip.source}, clip=clip.source))
        elif snapping > max(clip.fps, original["snapping"].number(0), keys.SNAPPINGS[0]):
            template = (
                'The clip "{clip}" needs keys between its frames, so its Snapping is {snapping}. If you lower that in '
                "Blockbench, its own export will move them."
            )
            held.add(codes.FINER_KEYS(template, args=args, clip=clip.source))
