"""Tells whether an imported clip or mesh is still as the import made it."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.formats.epicfight.model.biped import COORD
from ...core.formats.epicfight.settings import EpicFightClip
from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import frame_text
from .. import compat, settings
from ..read import fcurves
from ..read.actions import RigAction
from ..read.fcurves import fingerprint_of
from .read_settings import cloth, render_properties

_FINGERPRINT_DIGITS = 16
_FRAME_ROUNDING = 0.01


def checked(clip: EpicFightClip, action: RigAction | None) -> EpicFightClip:
    """Return the clip without the digest of its imported tracks, unless its action still has the imported keys."""
    imported = clip.foreign.get("import", {})
    if "tracks" not in imported or (action and fingerprint_of(action.curves) == imported.get("keys")):
        return clip
    return replace(clip, foreign={**clip.foreign, "import": imported | {"tracks": None}})


def cut_off_findings(clip: EpicFightClip, action: RigAction | None) -> Iterator[Finding]:
    """Yield a warning if keys lie beyond the frame range that the import has set, and that the user has left."""
    imported_end = clip.foreign.get("import", {}).get("last_frame")
    if action is None or imported_end is None or abs(clip.last_frame - imported_end) > _FRAME_ROUNDING:
        return
    curves = [curve for curve in action.curves if fcurves.target_of(curve)[0] != COORD and curve.keyframe_points]
    last = max((curve.keyframe_points[-1].co[0] for curve in curves), default=0.0)
    if last > clip.last_frame + _FRAME_ROUNDING:
        template = 'The clip "{clip}" has keys up to frame {last}, but the range from its import ends at {end}.'
        args = {"clip": clip.source, "last": frame_text(last), "end": frame_text(clip.last_frame)}
        yield codes.KEYS_CUT_OFF(template, args=args, clip=clip.source, frame=last)


def object_fingerprint(obj: Any) -> str:
    """Return a text that changes with a mesh's shape, UVs, weights, place or look, or with a camera's keys."""
    animation = obj.animation_data
    curves = compat.curves_of(animation.action, compat.slot_of(animation)) if animation else []
    parts: list[object] = [fingerprint_of(curves), obj.parent_type, obj.parent_bone, len(obj.constraints)]
    if obj.type == "MESH":
        mesh, piece = obj.data, cloth(obj)
        parts += [[each.type for each in obj.modifiers], obj.vertex_groups.keys()]
        parts += [floats(obj.matrix_basis).tolist(), piece and (piece.pin_group, piece.softness, piece.fields)]
        parts += [render_properties(settings.of_object(obj).look) | {"texture_path": ""} if piece else None]
        parts += [None if piece else render_properties(settings.of_object(obj).look), bool(mesh.shape_keys)]
        parts += [(vertex.co[:], [(each.group, each.weight) for each in vertex.groups]) for vertex in mesh.vertices]
        parts += [loop.vertex_index for loop in mesh.loops]
        parts += [each.uv[:] for layer in mesh.uv_layers for each in layer.data]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_FINGERPRINT_DIGITS]


def digest_if_untouched(obj: Object) -> str | None:
    """Return the digest of the part of a file that an object was imported from, unless the object has changed."""
    imported = settings.parse_stored_json(settings.of_object(obj).foreign, obj.name).get("import", {})
    return imported.get("digest") if imported and imported.get("fingerprint") == object_fingerprint(obj) else None
