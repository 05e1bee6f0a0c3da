"""Puts pictures into a pack without losing paint that is nowhere else, and without paint that misses its UVs.

Beside a picture's checksum, the record can have two more notes. One lists the images whose unsaved paint went into the
file. The other has the layout of an atlas.
"""

import os

import numpy as np

from ..core.cubes import face_pixels
from ..core.files import json_read
from ..core.files.pack_writer import PackWriter, digest
from ..core.linalg.arrays import Flags, Floats
from ..core.model.texture_image import ImageSource, Storage, TextureImage
from ..core.render import png
from ..core.report import codes
from ..core.report.findings import Finding, Report

_UNSAVED = " unsaved"
_LAYOUT = " layout"


def put_picture(folder: PackWriter, name: str, image: TextureImage | None, content: bytes, report: Report) -> None:
    """Put the file `content` at `name`, unless the file that is there has paint which Blender lacks.

    `content` shows `image`. If that is None or cannot be loaded, it is a template.
    """
    path = folder.root / name
    found = _bytes_on_disk(folder, name)
    sources = image.sources if image else ()
    layout = image.layout if image else ""
    note = folder.noted(name + _UNSAVED)
    was_unsaved = note if isinstance(note, list) else []

    if found is not None and found != content:
        old_pixels = png.decode_own_png(found)
        is_ours = folder.noted(name) == digest(found)
        is_unloadable = any(source.storage is Storage.UNLOADABLE for source in sources)
        has_lost_paint = is_ours and _has_lost_paint(image, was_unsaved, old_pixels)
        if _is_unpainted_template(folder, name, found):
            folder.note(name, digest(found))
        elif layout != _layout_of(folder, name, found) and (is_unloadable or has_lost_paint or not is_ours):
            # To keep this file would scramble the model, whoever has painted it.
            report.add(_replaced_for_other_uvs(folder, name, found))
        elif is_unloadable or has_lost_paint:
            keep(folder, name)
            if not is_unloadable:
                template = (
                    "This picture has paint that Blender no longer has, as happens when an image is not saved. The "
                    "file is kept, so the game will not show what Blender shows."
                )
                report.add(codes.PAINT_KEPT(template, file=str(path)))
            return
        elif is_ours and was_unsaved and _is_painted_afresh(image, old_pixels):
            template = 'This picture had paint that was never saved in Blender, so the old file is kept as "{backup}".'
            remedy = "Delete the backup if you do not need that paint."
            report.add(
                codes.BACKUP_KEPT(template, args={"backup": folder.back_up(name)}, remedy=remedy, file=str(path))
            )
        elif is_ours and image is None:
            template = 'The model has no image any more, so a template replaces this picture. It is kept as "{backup}".'
            report.add(codes.OLD_VERSION_KEPT(template, args={"backup": folder.back_up(name)}, file=str(path)))

    folder.put_picture(name, content)
    unsaved = sorted(_saved_state(source) for source in sources if source.storage is Storage.UNSAVED)
    if unsaved or was_unsaved:
        folder.note(name + _UNSAVED, unsaved)
    if layout:
        folder.note(name + _LAYOUT, layout)
    else:
        folder.forget(name + _LAYOUT)


def keep(folder: PackWriter, name: str) -> None:
    """Renew the notes of a picture that stays as it is, so that it does not count as left over."""
    for key in (name, name + _UNSAVED, name + _LAYOUT):
        if (noted := folder.noted(key)) is not None:
            folder.note(key, noted)


def has_paint_for_own_uvs(folder: PackWriter, name: str) -> bool:
    """Return whether the file was painted outside Blender, and not on an atlas. It then fits the UVs as modelled."""
    found = _bytes_on_disk(folder, name)
    if found is None or folder.noted(name) == digest(found) or _is_unpainted_template(folder, name, found):
        return False
    return not _layout_of(folder, name, found) and not _notes_of_other_writer(folder, name, found)


def noted_atlases(folder: PackWriter) -> list[str]:
    """Return the names of the pack's pictures that the model's exports have baked as atlases."""
    names = [key.removesuffix(_LAYOUT) for key in folder.noted_names() if key.endswith(_LAYOUT)]
    return [name for name in names if os.path.lexists(folder.root / name)]


def noted_layout(folder: PackWriter, name: str) -> str:
    """Return the layout of the atlas that the model's last export wrote as `name`, or an empty text if it is none."""
    return str(folder.noted(name + _LAYOUT) or "")


def has_new_layout(folder: PackWriter, name: str) -> bool:
    """Return whether this export has put faces elsewhere on a picture that is an atlas, or that was one."""
    is_known = folder.noted_before(name) is not None
    return is_known and folder.noted_before(name + _LAYOUT) != folder.noted(name + _LAYOUT)


def _bytes_on_disk(folder: PackWriter, name: str) -> bytes | None:
    path = folder.root / name
    return json_read.read_bytes(path) if os.path.lexists(path) else None


def _is_unpainted_template(folder: PackWriter, name: str, found: bytes) -> bool:
    """Return whether the file is a template, which is nobody's paint even if the record has no note of it."""
    if folder.noted(name) not in (None, digest(found)):
        return False
    pixels = png.decode_own_png(found)
    return pixels is not None and face_pixels.is_template(pixels[pixels.any(axis=-1)])


def _notes_of_other_writer(folder: PackWriter, name: str, found: bytes) -> dict[str, object]:
    """Return the notes of the other model or target that has written the file as it is. They are empty if none has."""
    if folder.noted(name) == digest(found):
        return {}
    return next((notes for notes in folder.notes_of_others(name) if notes[name] == digest(found)), {})


def _layout_of(folder: PackWriter, name: str, found: bytes) -> object:
    """Return the layout of the atlas that the file is or was painted on, or an empty text if it is no atlas."""
    if other_notes := _notes_of_other_writer(folder, name, found):
        return other_notes.get(name + _LAYOUT, "")
    return noted_layout(folder, name)


def _replaced_for_other_uvs(folder: PackWriter, name: str, found: bytes) -> Finding:
    """Back up a picture that was made for other UVs, let the next picture replace it, and return the warning."""
    is_another_models = bool(_notes_of_other_writer(folder, name, found))
    backup, file = folder.back_up(name), str(folder.root / name)
    folder.note(name, digest(found))
    if is_another_models:
        return codes.REPLACES_OTHER_MODEL(
            "This picture was written for another model or target, whose paint will now be out of place. The old "
            'file is kept as "{backup}".',
            args={"backup": backup},
            remedy="Export the two into different folders, or give one another Name in the Model panel.",
            file=file,
        )
    return codes.HAND_EDIT_REPLACED(
        "This picture has paint that Blender lacks, but the faces now lie elsewhere on it. The game will show "
        'Blender\'s colours, and the old file is kept as "{backup}".',
        args={"backup": backup},
        remedy="Paint in Blender, because a baked texture is laid out anew whenever the model changes.",
        file=file,
    )


def _saved_state(source: ImageSource) -> str:
    """Return a text that stays the same when an image loses its unsaved paint, and changes when that is saved."""
    return source.stored_digest or source.name


def _has_lost_paint(image: TextureImage | None, was_unsaved: list[object], old_pixels: Floats | None) -> bool:
    """Return whether the file of an earlier export has paint that is neither in `image` nor saved anywhere."""
    if image is None or image.pixels is None:
        return bool(was_unsaved)
    clean = [source for source in image.sources if source.storage is not Storage.UNSAVED]
    if any(_saved_state(source) in was_unsaved for source in clean):
        return True
    # A record may have no note of unsaved paint. A blank image is never meant to replace a painting.
    is_generated = {source.storage for source in image.sources} == {Storage.GENERATED}
    if not (is_generated and _is_one_colour(image.pixels)):
        return False
    return old_pixels is None or not _is_one_colour(old_pixels) or bool(_is_blank(image.pixels).all())


def _is_painted_afresh(image: TextureImage | None, old_pixels: Floats | None) -> bool:
    """Return whether most of the old paint is blank in `image`, as when a user paints on an image that lost it."""
    if image is None or image.pixels is None or old_pixels is None or image.pixels.shape != old_pixels.shape:
        return False
    was_painted = ~_is_blank(old_pixels)
    return bool(2 * _is_blank(image.pixels)[was_painted].sum() > was_painted.sum())


def _is_blank(pixels: Floats) -> Flags:
    """Return whether each pixel is black or clear, as those of a new image are."""
    return np.asarray(~pixels[..., :3].any(axis=-1) | (pixels[..., 3] == 0))


def _is_one_colour(pixels: Floats) -> bool:
    return bool((pixels == pixels[0, 0]).all())
