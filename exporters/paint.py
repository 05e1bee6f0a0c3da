"""Reports faults in a model's paint."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from ..core.model.paint import Alpha, Survey
from ..core.model.texture_image import Storage, TextureImage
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
                "already is not lost."
            )
            report.add(codes.MISSING_TEXTURE(template, args=args, remedy=_FIND_THE_FILE))
        elif source.storage is Storage.FILE_GONE:
            template = 'The file of the image "{image}" is missing. Its paint is exported, but Blender will forget it.'
            remedy = "In the Image Editor, save it with Image > Save."
            report.add(codes.MISSING_TEXTURE(template, args=args, remedy=remedy))
        elif source.storage is Storage.UNSAVED:
            template = 'The image "{image}" has paint that is not saved. It is exported, but Blender will forget it.'
            report.add(codes.PAINT_UNSAVED(template, args=args))
