"""Makes a mesh Transparent if its paint needs that, and reports paint that the mod will not show."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.files.json_read import Json
from ...core.model.model import Part
from ...core.model.paint import Alpha, survey
from ...core.model.texture_image import TextureImage
from ...core.report.findings import Report
from .. import paint
from .converted import ClothMesh, EntityMesh

_TRANSPARENT: Json = {"transparent": True}


def entity_with_alpha(mesh: EntityMesh | None, report: Report) -> EntityMesh | None:
    """Return the mesh with `transparent` set, if Blender blends some of the texture that the pack gets."""
    if not (mesh and mesh.image):
        return mesh
    looks = mesh.part_render_properties
    blended = _blended_objects(
        [part for part in mesh.parts if "texture_path" not in looks[part.name]], mesh.image, report
    )
    if not blended:
        return mesh
    # A part that has render properties of its own cannot count on the mesh's.
    looks = looks | {name: _TRANSPARENT | looks[name] for name in blended if looks[name]}
    return replace(mesh, render_properties=_TRANSPARENT | mesh.render_properties, part_render_properties=looks)


def cloth_with_alpha(piece: ClothMesh, report: Report) -> ClothMesh:
    """Return the cloth with `transparent` set, if Blender blends some of its texture."""
    if not _blended_objects([piece.part], piece.image, report):
        return piece
    return replace(piece, render_properties=_TRANSPARENT | piece.render_properties)


def _blended_objects(parts: Sequence[Part], image: TextureImage | None, report: Report) -> list[str]:
    """Report the faults of the parts' paint, and return the names of those that show blended texels."""
    if image is None:
        return []
    paint.report_sources([image], report)
    found = survey(parts, image)
    report.add(*paint.face_findings(found), *paint.holes_finding(paint.objects_showing(found, Alpha.IGNORED)))
    return paint.objects_showing(found, Alpha.BLENDED)
