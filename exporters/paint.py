"""Reports faults in a model's paint, and puts pictures into a pack without losing paint that is nowhere else."""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from ..core.cubes import face_pixels
from ..core.files import json_read
from ..core.files.pack_writer import PackWriter, digest
from ..core.linalg.arrays import Flags, Floats
from ..core.model.paint import Alpha, Survey
from ..core.model.texture_image import ImageSource, Storage, TextureImage
from ..core.render import png
from ..core.report import codes
from ..core.report.findings import Finding, Report
from ..core.report.templates import by_count, listed

_FIND_THE_FILE = "Find its file with File > External Data > Find Missing Files."
_MOST_LISTED = 5


def face_findings(survey: Survey, as_imported: Collection[str] = ()) -> Iterator[Finding]:
    """Yield a warning for each object with faces that show no paint.

    Published models leave many faces so on purpose. The objects named in `as_imported` therefore share one note.
    """
    imported = []
    for index in np.flatnonzero(survey.clear_faces + survey.collapsed_faces).tolist():
        name = survey.parts[index].name
        if name in as_imported:
            imported.append(name)
            continue
        if count := int(survey.clear_faces[index]):
            template = by_count(
                count,
                'One face of "{object}" lies on texels that are all clear, so the game will not show it.',
                '{count} faces of "{object}" lie on texels that are all clear, so the game will not show them.',
            )
            yield codes.CLEAR_FACES(template, args={"object": name, "count": count}, object=name)
        if count := int(survey.collapsed_faces[index]):
            template = by_count(
                count,
                'The UVs of one face of "{object}" have no area, so the game will show a streak or nothing.',
                'The UVs of {count} faces of "{object}" have no area, so the game will show streaks or nothing.',
            )
            yield codes.NO_UV_AREA(template, args={"object": name, "count": count}, object=name)
    if imported:
        template = "These objects have faces that are clear or have no UV area, as imported models often do: {objects}."
        yield codes.BLANK_FACES(template, args={"objects": listed(dict.fromkeys(imported), _MOST_LISTED)})


def objects_showing(survey: Survey, alpha: Alpha) -> list[str]:
    """Return the names of the objects that show any of these kinds of texel."""
    return list(dict.fromkeys(survey.parts[index].name for index in np.flatnonzero(survey.kinds & int(alpha)).tolist()))


def holes_finding(objects: list[str]) -> Iterator[Finding]:
    """Yield a warning if there are objects that the game will cut holes in, although they are solid in Blender."""
    if objects:
        yield codes.ALPHA_DIFFERS(
            "The materials of {objects} do not use their image's alpha, but the game does. Some texels that are "
            "solid in Blender will be holes or see-through.",
            args={"objects": listed(objects, _MOST_LISTED)},
            remedy="Paint those texels, or plug the image's Alpha into the shader to see the same in Blender.",
            object=objects[0],
        )


def report_sources(images: Iterable[TextureImage | None], report: Report) -> None:
    """Report each of Blender's images behind these textures that is missing, or whose paint is not saved."""
    known = {finding.args.get("image") for finding in report.findings if finding.code == codes.MISSING_TEXTURE.name}
    for source in dict.fromkeys(source for image in images if image for source in image.sources):
        args = {"image": source.name}
        if source.storage is Storage.UNLOADABLE and source.name not in known:
            template = (
                'The image "{image}" cannot be loaded, so its paint is not exported. A picture that the pack has '
                "already is kept."
            )
            report.add(codes.MISSING_TEXTURE(template, args=args, remedy=_FIND_THE_FILE))
        elif source.storage is Storage.FILE_GONE:
            template = 'The file of the image "{image}" is missing. Its paint is exported, but Blender will forget it.'
            remedy = "In the Image Editor, save it with Image > Save."
            report.add(codes.MISSING_TEXTURE(template, args=args, remedy=remedy))
        elif source.storage is Storage.UNSAVED:
            template = 'The image "{image}" has paint that is not saved. It is exported, but Blender will forget it.'
            report.add(codes.PAINT_UNSAVED(template, args=args))


def put_picture(folder: PackWriter, name: str, image: TextureImage | None, content: bytes, report: Report) -> None:
    """Put the file `content` at `name`, unless the file that is there has paint which Blender has lost.

    `content` shows `image`. If that is None or cannot be loaded, it is a template.
    """
    if not folder.root:
        return
    path = folder.root / name
    found = json_read.read_bytes(path) if os.path.lexists(path) else None
    sources = image.sources if image else ()
    # This note lists the images whose unsaved paint went into the file, by what they are without it.
    key = f"{name} unsaved"
    note = folder.noted(key)
    was_unsaved = note if isinstance(note, list) else []

    if found is not None and found != content:
        old_pixels = png.decode_own_png(found)
        is_ours = folder.noted(name) == digest(found)
        if old_pixels is not None and (is_ours or folder.noted(name) is None) and _is_template(old_pixels):
            # A template is nobody's paint, even if the record has no note of it.
            folder.note(name, digest(found))
        elif any(source.storage is Storage.UNLOADABLE for source in sources):
            _keep(folder, name, key)
            return
        elif is_ours and _has_lost_paint(image, was_unsaved, old_pixels):
            _keep(folder, name, key)
            template = (
                "This picture has paint that Blender no longer has, as happens when an image is not saved. The file "
                "is kept, so the game will not show what Blender shows."
            )
            report.add(codes.PAINT_KEPT(template, file=str(path)))
            return
        elif is_ours and was_unsaved and _is_painted_afresh(image, old_pixels):
            _back_up(folder, name, found, report)

    folder.put_picture(name, content)
    unsaved = sorted(_saved_state(source) for source in sources if source.storage is Storage.UNSAVED)
    if unsaved or was_unsaved:
        folder.note(key, unsaved)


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


def _is_template(pixels: Floats) -> bool:
    return face_pixels.is_template(pixels[pixels.any(axis=-1)])


def _keep(folder: PackWriter, *names: str) -> None:
    """Renew the notes of a file that stays as it is, so that it does not count as left over."""
    for name in names:
        if (noted := folder.noted(name)) is not None:
            folder.note(name, noted)


def _back_up(folder: PackWriter, name: str, content: bytes, report: Report) -> None:
    root = folder.root
    assert root
    candidates = (f"{name}.bak{number or ''}" for number in itertools.count())
    backup = next(candidate for candidate in candidates if not os.path.lexists(root / candidate))
    folder.put_if_absent(backup, lambda: content)
    template = 'This picture had paint that was never saved in Blender, so the old file is kept as "{backup}".'
    remedy = "Delete the backup if you do not need that paint."
    report.add(codes.BACKUP_KEPT(template, args={"backup": backup}, remedy=remedy, file=str(root / name)))
