"""Stores and reads what a model was imported from: the entity, its other parts, and the file of each texture."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath

import bpy
from bpy.types import Image, Object

from ...core.files.file_tree import PackFile
from ...core.files.pack_writer import digest
from ...core.formats.bedrock.animation.read import FileClip
from ...core.formats.bedrock.entity.definition import default_first
from ...core.formats.bedrock.entity.imported import ImportedTexture, paint_digest
from ...core.formats.bedrock.entity.origin import Origin, name_in_pack
from ...core.model.texture_image import TextureImage
from .. import settings
from ..paint.images import read_image, read_pixels, size_of
from ..read import meshes, textures
from ..read.actions import RigAction
from ..tools.selection import model_meshes


def store_origin(armature: Object, origin: Origin) -> None:
    """Store what the model was imported from."""
    stored = settings.of_model(armature)
    stored.imported_entity = settings.json_to_store(origin.definition)
    stored.imported_parts = settings.json_to_store(origin.to_stored())


def origin_of(armature: Object, own_geometry: str) -> Origin:
    """Return what the model was imported from. `own_geometry` is the identifier that its geometry has now."""
    stored = settings.of_model(armature)
    definition = settings.parse_stored_json(stored.imported_entity, armature.name)
    parts = settings.parse_stored_json(stored.imported_parts, armature.name)
    return Origin.from_stored(definition, parts, own_geometry)


def add_clips(armature: Object, clips: Sequence[FileClip], actions: Sequence[RigAction], is_new: bool) -> None:
    """Add clips that were just imported, each as one of the `actions`, to what the model was imported from.

    `is_new` tells whether the model came with them.
    """
    origin = origin_of(armature, settings.of_model(armature).identifier or f"geometry.{armature.name}")
    if is_new and not origin.clip_file:
        origin = replace(origin, clip_file=name_in_pack(clips[0].node.file))
    for clip, action in zip(clips, actions, strict=True):
        origin.clips[clip.identifier] = clip.node.value
        origin.key_digests[clip.identifier] = key_digest(action)
        origin.files[clip.identifier] = name_in_pack(clip.node.file)
    identifiers = {clip.identifier.lower() for clip in clips}
    store_origin(armature, replace(origin, borrowed=tuple(name for name in origin.borrowed if name not in identifiers)))


def key_digest(action: RigAction) -> str:
    """Return a checksum of an action's keys, which tells whether they were edited since the import."""
    checksum = hashlib.sha256()
    for curve in sorted(action.curves, key=lambda curve: (curve.data_path, curve.array_index)):
        checksum.update(repr((curve.data_path, curve.array_index, len(curve.modifiers))).encode())
        for name in ("co", "handle_left", "handle_right"):
            checksum.update(meshes.read_floats(curve.keyframe_points, name, 2).tobytes())
        checksum.update(meshes.read_ints(curve.keyframe_points, "interpolation").tobytes())
    return checksum.hexdigest()


def store_texture(armature: Object, path: str, file: PackFile | None, image: Image) -> None:
    """Store that `image` was just loaded from `file`, which the pack names by `path`. A stand-in has neither."""
    stored = settings.of_model(armature).imported_textures.add()
    stored.name = path
    stored.image = image
    if file:
        stored.suffix = file.path.suffix.lower()
        stored.file_digest = digest(file.read())
    stored.paint_digest = paint_digest(read_pixels(image))


def imported_textures(
    armature: Object, origin: Origin, shown: Sequence[tuple[str, TextureImage]]
) -> tuple[list[ImportedTexture], list[str | None]]:
    """Return the entity's textures as they are now, and the path of the one that each of the `shown` images stands for.

    `shown` has a Blender material with the image that the export ships for it. That image takes the place of the
    imported one that the material reads. If the first material reads none, it takes that of the first texture.
    """
    entries = list(_entries(armature, origin))
    paths: list[str | None] = []
    for material, _ in shown:
        source = textures.image_of_material(material)
        paths.append(next((path for path, image, *_ in entries if source and image == source), None))
    if paths and paths[0] is None and entries and entries[0][0] not in paths:
        paths[0] = entries[0][0]
    shipped = {path: image for path, (_, image) in reversed(list(zip(paths, shown, strict=True)))}

    found = []
    for path, image, suffix, file_digest, imported_paint in entries:
        now = shipped.get(path) or (read_image(image, ()) if image else None)
        if now is None or now.pixels is None:
            continue
        packed = packed_bytes(image)
        if not imported_paint and file_digest and not image.is_dirty:
            imported_paint = paint_digest(read_pixels(image))
        is_repainted = paint_digest(now.pixels) != imported_paint
        original = packed if packed and not is_repainted and digest(packed) == file_digest else None
        found.append(ImportedTexture(path, suffix, file_digest, now, is_repainted, original, was_deleted=image is None))
    return found, paths


def repainted_images(armature: Object) -> list[str]:
    """Return the names of the imported images whose pixels have changed, and of those that took their place."""
    entries = settings.of_model(armature).imported_textures
    # Unwrap gives the model a new image.
    shown = textures.images_of(model_meshes(armature)) if entries else []
    repainted = [image.name for image in shown if not any(entry.image == image for entry in entries)]
    for entry in entries:
        image = entry.image
        if image is None or (not image.is_dirty and digest(packed_bytes(image) or b"") == entry.file_digest):
            continue
        if all(size_of(image)) and paint_digest(read_pixels(image)) != entry.paint_digest:
            repainted.append(image.name)
    return repainted


def _entries(armature: Object, origin: Origin) -> Iterator[tuple[str, Image, str, str, str]]:
    """Yield the path, the image, the file's suffix and the two checksums of each imported texture."""
    stored = settings.of_model(armature)
    for entry in stored.imported_textures:
        yield entry.name, entry.image, entry.suffix, entry.file_digest, entry.paint_digest
    if stored.imported_textures or origin.parts:
        return
    # Release 0.1.0 kept no list, but it packed each image under the name of its file.
    for path in dict.fromkeys(default_first(origin.description["textures"]).values()):
        stem = f"//{PurePosixPath(path).stem}.".lower()
        images = [image for image in bpy.data.images if image.packed_file and image.filepath.lower().startswith(stem)]
        if len(images) == 1:
            # It loaded each from a temporary file, whose name Blender forgets when it packs new paint.
            is_original = PureWindowsPath(images[0].packed_files[0].filepath).stem == "texture"
            file_digest = digest(packed_bytes(images[0]) or b"") if is_original else ""
            yield path, images[0], PurePosixPath(images[0].filepath).suffix.lower(), file_digest, ""


def packed_bytes(image: Image | None) -> bytes | None:
    """Return the file that is packed into the .blend for an image, if there is one."""
    if image is None or not image.packed_file:
        return None
    packed = image.packed_file
    return bytes(packed.data)[: packed.size]
