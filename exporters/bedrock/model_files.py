"""Merges a model into its geometry file and its animation file, and checks that the two agree."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core.files import json_read
from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.bedrock import merge
from ...core.formats.bedrock.animation.settings import BedrockClip
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from ...core.report.templates import listed
from .converted import ConvertedModel


def write(model: ConvertedModel, namespace: str, files: FileSet, report: Report) -> None:
    """Put the model's geometry and clips into their files. Other geometries and clips in those files stay."""
    geometry_path = _path_of(model.dialect.geometry_path, model, namespace, files)
    animation_path = _path_of(model.dialect.animation_path, model, namespace, files)
    if not (geometry_path and animation_path):
        return

    if model.geometry:
        old = files.existing(geometry_path)
        imported_fields = model.model.foreign.get("file", {})
        files.put(geometry_path, merge.with_geometry(imported_fields | old, model.geometry, geometry_path))
        if old_geometry := merge.find_geometry(old, model.identifier):
            report.add(*_stale_clip_findings(model, old_geometry, geometry_path))
    else:
        report.add(*_mismatch_findings(model, animation_path))

    if model.clips.content:
        old = model.clips.file_fields | files.existing(animation_path)
        files.put(animation_path, merge.with_clips(old, model.clips.content, animation_path))


def clips_in_file(model: ConvertedModel, namespace: str, files: FileSet) -> dict[str, BedrockClip]:
    """Return the settings of the model's clips that its animation file will hold, by their identifiers.

    That includes the clips of earlier exports, so that exporting one clip does not drop the others from the entity.
    """
    path = _path_of(model.dialect.animation_path, model, namespace, files)
    if path is None:
        return model.clips.exported
    in_file = Node(files.existing(path), path)["animations"]
    earlier = {identifier: clip for identifier, clip in model.clips.switched_on.items() if in_file[identifier]}
    return earlier | model.clips.exported


def _path_of(pattern: str, model: ConvertedModel, namespace: str, files: FileSet) -> Path | None:
    return files.path_for(pattern.format(model=model.name, namespace=namespace))


def _mismatch_findings(model: ConvertedModel, animation_path: Path) -> Iterator[Finding]:
    """Yield an error for each animated bone that differs in the geometry which was exported earlier."""
    animated = {bone for clip in model.clips.content.values() for bone in clip.get("bones", ())}
    for file, document in _nearby_files(animation_path, ".geo.json", ("models", "geo")):
        if geometry := merge.find_geometry(document, model.identifier):
            yield from merge.mismatch_findings(model.outline, geometry, animated, file)


def _stale_clip_findings(model: ConvertedModel, old_geometry: Json, geometry_path: Path) -> Iterator[Finding]:
    """Yield a warning for each animation file with clips that were written for other rest rotations."""
    turned = merge.bones_with_changed_axes(model.outline, old_geometry)
    if not turned:
        return
    for file, document in _nearby_files(geometry_path, ".animation.json", ("animations",)):
        stale = [
            identifier
            for identifier in merge.clips_moving(document, turned)
            if identifier.startswith(f"animation.{model.name}.") and identifier not in model.clips.exported
        ]
        if stale:
            template = "These clips were exported before a rest rotation changed, so they will play wrongly: {clips}."
            yield codes.STALE_CLIPS(template, args={"clips": listed(stale)}, file=str(file))


def _nearby_files(path: Path, suffix: str, folders: tuple[str, ...]) -> Iterator[tuple[Path, Json]]:
    """Yield the readable files that end in `suffix`, from beside `path` and from these `folders` of its pack."""
    found = set(path.parent.glob(f"*{suffix}"))
    pack = next((folder.parent for folder in path.parents[:3] if folder.name in ("animations", "models", "geo")), None)
    if pack:
        for folder in folders:
            found.update((pack / folder).rglob(f"*{suffix}"))
    for file in sorted(found):
        with suppress(BlockrigError):
            yield file, json_read.read(file).content
