"""Bedrock and GeckoLib: one model's geometry file and animation file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...core import names
from ...core.cubes import minecraft_space
from ...core.cubes.classify import Shapes, find_shapes
from ...core.files import json_read, json_write
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.bedrock import geckolib, merge
from ...core.formats.bedrock.animation.events import event_fields, playable
from ...core.formats.bedrock.animation.read import read_clip
from ...core.formats.bedrock.animation.write import AnimationEncoding, with_kept_text
from ...core.formats.bedrock.dialects import Dialect
from ...core.formats.bedrock.entity import attachable
from ...core.formats.bedrock.geometry import bounds
from ...core.formats.bedrock.geometry.read import FileGeometry, entries_of, read_geometry
from ...core.formats.bedrock.geometry.skeleton import bedrock_skeleton, kept_bones
from ...core.formats.bedrock.geometry.triangles import Figure, shown_length
from ...core.formats.bedrock.geometry.write import GeometryWriter, bone_outline
from ...core.linalg.arrays import Floats
from ...core.model.clip import Clip
from ...core.model.model import Model
from ...core.molang.channels import without_wrappers
from ...core.motion.fitting import ClipFitter
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report, listed
from ...scene import molang
from ...scene.bedrock import read_settings
from ..job import Destination, Job

_MOLANG_SAMPLES = 33


@dataclass
class _Clips:
    written: dict[str, Json] = field(default_factory=dict)
    of_file: Json = field(default_factory=dict)
    """The imported fields for the top level of their file."""
    reaches: list[Floats] = field(default_factory=list)


class ModelWriter:
    """`kind` is the kind of pack that the model is for, if any."""

    def __init__(self, dialect: Dialect, job: Job, shapes: Shapes, model: Model, kind: str | None) -> None:
        self.job, self.model, self._dialect, self._shapes, self._kind = job, model, dialect, shapes, kind
        self.name = merge.model_name(model.name)
        self.identifier = merge.geometry_identifier(model.name, model.identifier)
        self._skeleton = bedrock_skeleton(model, job.poses_of_every_clip)
        self._outline = bone_outline(model, self._skeleton)
        self.attachment = attachable.Attachment()
        if dialect.is_complete:
            job.report.add(*attachable.binding_findings(model, kind == "armor"))
        if dialect.is_complete and kind in ("item", "armor"):
            self.attachment = read_settings.attachment(job.armature, model, self._outline, kind)
            job.report.add(*attachable.findings(model, self._outline, self.attachment))
        if self.attachment.slot and job.settings.armor_slot == "auto":
            job.report.add(codes.SLOT_GUESSED(f'"{model.armature}" is taken for: {self.attachment.slot}.'))
        self.clips: dict[str, Clip] = {}
        """By identifier, all that the animation file will hold for this model."""

    @classmethod
    def of(cls, dialect: Dialect, job: Job, kind: str | None) -> "ModelWriter | None":
        """None if the rig is too faulty to go on."""
        report = job.report
        shapes = find_shapes(job.model, dialect, job.options.fix, report)
        model = shapes.bound_to(job.model)
        if not (kept := kept_bones(model)):
            if report.ok:
                report.add(codes.NO_BONES(f'No bone of "{model.armature}" carries anything.', object=model.armature))
            return None
        if not job.check_bone_names(kept, "for having no parent, child or object"):
            return None
        for clash in names.clashes(model.locators, lambda locator: f"{locator.bone} {locator.name.lower()}"):
            message = f'{listed(each.object for each in clash)} would all be the locator "{clash[0].name}".'
            report.add(codes.LOCATOR_NAME_CLASH(message, object=clash[1].object))
        return cls(dialect, job, shapes, model, kind)

    def write(self, destination: Destination, namespace: str) -> None:
        job, dialect = self.job, self._dialect
        geometry_path, animation_path = (
            destination.path(path.format(model=self.name, namespace=namespace))
            for path in (dialect.geometry_path, dialect.animation_path)
        )
        is_still = self._kind == "block" and dialect.is_complete
        clips = self._fitted_clips() if job.options.animation and not is_still else _Clips()
        if is_still and (unused := [clip.source for clip in job.switched_on_clips()]):
            message = f"A block has no animation, so {listed(unused)} are left out."
            job.report.add(codes.UNSUPPORTED_SETTING(message, clip=unused[0]))
        elif job.options.animation and not clips.written and not is_still:
            job.no_clips(is_an_error=not job.options.geometry)

        outline = self.attachment.applied(self._outline)
        if job.options.geometry:
            geometry = self._bounded(clips.reaches)
            if geometry_path:
                old = job.outputs.existing(geometry_path)
                merged = merge.with_geometry(self.model.foreign.get("file", {}) | old, geometry, geometry_path)
                job.outputs.put(geometry_path, merged)
                if previous := merge.find_geometry(old, self.identifier):
                    turned = merge.bones_turned_anew(outline, previous)
                    _report_stale_clips(geometry_path, f"animation.{self.name}.", turned, set(self.clips), job.report)
        elif animation_path:
            _report_disagreements(animation_path, self.identifier, outline, clips.written, job.report)
        if clips.written and animation_path:
            old = clips.of_file | job.outputs.existing(animation_path)
            job.outputs.put(animation_path, merge.with_clips(old, clips.written, animation_path))
        if self._kind and animation_path and not is_still:
            self._add_earlier_clips(Node(job.outputs.existing(animation_path), animation_path))

    @cached_property
    def points(self) -> Floats:
        return np.concatenate([np.empty((0, 3)), *(part.mesh.positions for part in self.model.parts)])

    @cached_property
    def as_read(self) -> FileGeometry:
        """The geometry as the game will read it, before it is moved onto a holder."""
        (entry,) = entries_of(Node({merge.GEOMETRIES: [self._geometry]}, Path(self.identifier)))
        return read_geometry(entry, lambda _: None, Report())

    @cached_property
    def _geometry(self) -> Json:
        job, is_block = self.job, self._kind == "block" and self._dialect.is_complete
        writer = GeometryWriter(self.model, self._dialect, job.options.fix, job.report, is_block)
        geometry = writer.geometry(self.identifier, self._skeleton, self._shapes)
        if is_block and (displays := read_settings.display_transforms(job.armature)):
            geometry["item_display_transforms"] = geometry.get("item_display_transforms", {}) | displays
        return geometry if self._dialect.is_complete else geckolib.readable_geometry(geometry, job.report)

    def _bounded(self, reaches: list[Floats]) -> Json:
        """Imported bounds stay, unless a clip leaves them."""
        reach = np.max([bounds.reach_of(self.points), *reaches], axis=0)
        reach += bounds.reach_of(minecraft_space.to_blender(np.array([np.zeros(3), *self.attachment.shifts.values()])))
        description, ours = self._geometry["description"], bounds.fields_for(reach)
        description = description | ours | (bounds.widest(ours, description) if reaches else description)
        return self._geometry | {"description": description, "bones": self.attachment.applied(self._geometry["bones"])}

    def _identify(self, clip: Clip) -> str:
        suits = clip.identifier.startswith("animation.") or not (self._dialect.is_complete or ":" in clip.identifier)
        return (suits and clip.identifier) or merge.clip_identifier(self.name, clip.name)

    def _spell(self, channel: Any) -> Any:
        try:
            return without_wrappers(channel) if self._dialect.is_complete else geckolib.readable_channel(channel)
        except ValueError:
            return None

    def _fitted_clips(self) -> _Clips:
        job, skeleton, dialect, clips = self.job, self._skeleton, self._dialect, _Clips()
        locators = {locator.name for locator in self.model.locators}
        motions = job.motions(self.model, kept_bones(self.model), self._identify, spell_molang=self._spell)
        for identifier, requested, motion in motions:
            self.clips[identifier] = clip = playable(requested, skeleton.names, dialect, job.report)
            events = event_fields(clip, locators, dialect, job.report)
            encoding = AnimationEncoding(clip, skeleton, self._outline, dialect, events)
            whole = with_kept_text(ClipFitter(clip, skeleton, encoding, job.report).fit(motion, identifier), clip)
            clips.written[identifier] = self.attachment.applied_to_clip(whole)
            job.report.clips[-1] = replace(job.report.clips[-1], bytes=len(json_write.encode(whole)))
            of_file = clip.foreign.get("file", {})
            clips.of_file |= {
                key: each for key, each in of_file.items() if not (dialect.is_complete and "geckolib" in key)
            }
            if job.options.geometry and self._kind:
                clips.reaches.append(bounds.reach_in_motion(skeleton, motion.samples))
            if job.options.geometry and self._kind and clip.bedrock.expressions:
                clips.reaches.append(self._reach_of_molang(identifier, whole))
        if job.options.geometry and self._kind:
            clips.reaches += [bounds.reach_in_motion(skeleton, each) for each in job.poses_of_other_clips()]
        return clips

    def _reach_of_molang(self, identifier: str, written: Json) -> Floats:
        """With the inputs of the model's preview, since Molang is not sampled."""
        clip, figure = read_clip(identifier, Node(written, Path(identifier))), Figure(self.as_read)
        preview = molang.preview_of(self.job.armature)
        times = np.linspace(0, shown_length(clip), _MOLANG_SAMPLES).tolist()
        return bounds.reach_of(np.array([figure.triangles(clip, time, preview) for time in times]))

    def _add_earlier_clips(self, document: Node) -> None:
        """Exporting a few clips must not drop the others from the entity."""
        if self.job.options.actions is not None or not self.job.options.animation:
            earlier = {self._identify(clip): clip for clip in self.job.switched_on_clips()}
            self.clips = {name: clip for name, clip in earlier.items() if document["animations"][name]} | self.clips


def _neighbours(path: Path, suffix: str, folders: tuple[str, ...]) -> Iterator[tuple[Path, Json]]:
    """The readable files of one kind beside `path`, or in their own folder of the same pack."""
    pack = next((folder.parent for folder in path.parents[:3] if folder.name in ("animations", "models", "geo")), None)
    found = {*path.parent.glob(f"*{suffix}")}
    if pack:
        found.update(each for folder in folders for each in (pack / folder).rglob(f"*{suffix}"))
    for each in sorted(found):
        with suppress(BlockrigError):
            yield each, json_read.read(each).content


def _report_disagreements(
    path: Path, identifier: str, outline: list[Json], clips: dict[str, Json], report: Report
) -> None:
    animated = {bone for clip in clips.values() for bone in clip.get("bones", ())}
    for file, document in _neighbours(path, ".geo.json", ("models", "geo")):
        if geometry := merge.find_geometry(document, identifier):
            for bone, how in merge.disagreements(outline, geometry, animated):
                message = f'In this geometry, bone "{bone}" {how}, so the clips would not play as in Blender.'
                report.add(codes.GEOMETRY_MISMATCH(message, bone=bone, file=str(file)))


def _report_stale_clips(path: Path, prefix: str, turned: set[str], fresh: set[str], report: Report) -> None:
    for file, document in _neighbours(path, ".animation.json", ("animations",)) if turned else ():
        stale = [name for name in merge.clips_moving(document, turned) if name.startswith(prefix) and name not in fresh]
        if stale:
            message = f"A rest rotation has changed, and {listed(stale)} were written for the old one."
            report.add(codes.STALE_CLIPS(message, file=str(file)))
