"""Bedrock and GeckoLib: a geometry file and an animation file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core import codes, jsontext, names
from ..core.bedrock import files, playback
from ..core.bedrock.animation import AnimationEncoding, with_kept_text
from ..core.bedrock.channels import without_wrappers
from ..core.bedrock.dialects import Dialect
from ..core.bedrock.geometry import GeometryWriter, bone_outline
from ..core.bedrock.rig import bedrock_skeleton, kept_bones
from ..core.bedrock.shapes import find_shapes
from ..core.clip import Clip
from ..core.findings import BlockrigError, Report, listed
from ..core.jsontext import Json
from ..core.model import Model
from ..core.motion.fitting import ClipFitter
from ..core.motion.skeleton import Skeleton
from .job import Destination, Job


def export(dialect: Dialect, job: Job, destination: Destination) -> None:
    options, report = job.options, job.report
    name = files.model_name(job.model.name)
    identifier = files.geometry_identifier(job.model.name, job.model.identifier)
    fields = {"model": name, "namespace": job.namespace() if "{namespace}" in dialect.geometry_path else ""}

    shapes = find_shapes(job.model, dialect, options.fix, report)
    model = shapes.bound_to(job.model)
    if not (kept := kept_bones(model)):
        if report.ok:
            report.add(codes.NO_BONES(f'No bone of "{model.armature}" carries anything.', object=model.armature))
        return
    if not job.check_bone_names(kept, "for having no parent, child or object"):
        return
    for clash in names.clashes(model.locators, lambda locator: f"{locator.bone} {locator.name.lower()}"):
        message = f'{listed(each.object for each in clash)} would all be the locator "{clash[0].name}".'
        report.add(codes.LOCATOR_NAME_CLASH(message, object=clash[1].object))
    skeleton = bedrock_skeleton(model, job.poses_of_every_clip)
    outline = bone_outline(model, skeleton)

    clips, of_file = _clips(job, model, skeleton, outline, dialect) if options.animation else ({}, {})
    if options.animation and not clips:
        job.no_clips(is_an_error=not options.geometry)
    geometry_path = destination.path(dialect.geometry_path.format(**fields))
    animation_path = destination.path(dialect.animation_path.format(**fields))

    if options.geometry:
        geometry = GeometryWriter(model, dialect, options.fix, report).geometry(identifier, skeleton, shapes)
        if geometry_path:
            old = job.outputs.existing(geometry_path)
            job.outputs.put(
                geometry_path, files.with_geometry(model.foreign.get("file", {}) | old, geometry, geometry_path)
            )
            if previous := files.find_geometry(old, identifier):
                turned = files.bones_turned_anew(outline, previous)
                _report_stale_clips(geometry_path, f"animation.{name}.", turned, set(clips), report)
    elif animation_path:
        _report_disagreements(animation_path, identifier, outline, clips, report)
    if clips and animation_path:
        job.outputs.put(
            animation_path, files.with_clips(of_file | job.outputs.existing(animation_path), clips, animation_path)
        )


def _clips(
    job: Job, model: Model, skeleton: Skeleton, outline: list[Json], dialect: Dialect
) -> tuple[dict[str, Json], Json]:
    """By identifier; and the imported fields for the top level of their file."""

    def identify(clip: Clip) -> str:
        suits = clip.identifier.startswith("animation.") or not (dialect.is_complete or ":" in clip.identifier)
        return (suits and clip.identifier) or files.clip_identifier(files.model_name(model.name), clip.name)

    def spell(channel: Any) -> Any:
        try:
            return without_wrappers(channel) if dialect.is_complete else channel
        except ValueError:
            return None

    locators = {locator.name for locator in model.locators}
    written: dict[str, Json] = {}
    of_file: Json = {}
    for identifier, requested, motion in job.motions(model, kept_bones(model), identify, spell_molang=spell):
        clip = playback.playable(requested, skeleton.names, dialect, job.report)
        events = playback.event_fields(clip, locators, dialect, job.report)
        encoding = AnimationEncoding(clip, skeleton, outline, dialect, events)
        fitted = ClipFitter(clip, skeleton, encoding, job.report).fit(motion, identifier)
        written[identifier] = whole = with_kept_text(fitted, clip)
        job.report.clips[-1] = replace(job.report.clips[-1], bytes=len(jsontext.encode(whole)))
        of_file |= clip.foreign.get("file", {})
    return written, {key: value for key, value in of_file.items() if not (dialect.is_complete and "geckolib" in key)}


def _neighbours(path: Path, suffix: str, folders: tuple[str, ...]) -> Iterator[tuple[Path, Json]]:
    """The readable files of one kind beside `path`, or in their own folder of the same pack."""
    pack = next((folder.parent for folder in path.parents[:3] if folder.name in ("animations", "models", "geo")), None)
    found = {*path.parent.glob(f"*{suffix}")}
    if pack:
        found.update(each for folder in folders for each in (pack / folder).rglob(f"*{suffix}"))
    for each in sorted(found):
        with suppress(BlockrigError):
            yield each, jsontext.read(each).content


def _report_disagreements(
    path: Path, identifier: str, outline: list[Json], clips: dict[str, Json], report: Report
) -> None:
    animated = {bone for clip in clips.values() for bone in clip.get("bones", ())}
    for file, document in _neighbours(path, ".geo.json", ("models", "geo")):
        if geometry := files.find_geometry(document, identifier):
            for bone, how in files.disagreements(outline, geometry, animated):
                message = f'In this geometry, bone "{bone}" {how}, so the clips would not play as in Blender.'
                report.add(codes.GEOMETRY_MISMATCH(message, bone=bone, file=str(file)))


def _report_stale_clips(path: Path, prefix: str, turned: set[str], fresh: set[str], report: Report) -> None:
    for file, document in _neighbours(path, ".animation.json", ("animations",)) if turned else ():
        stale = [name for name in files.clips_moving(document, turned) if name.startswith(prefix) and name not in fresh]
        if stale:
            message = f"A rest rotation has changed, and {listed(stale)} were written for the old one."
            report.add(codes.STALE_CLIPS(message, file=str(file)))
