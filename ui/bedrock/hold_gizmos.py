"""The arrows and rings with which a held item is adjusted in its preview."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Context, GizmoGroup, Object
from mathutils import Euler, Matrix, Vector

from ...core.targets import Feature
from ...operators.bedrock.pack import is_preview_of
from ...scene import armatures, settings
from ...scene.settings.bedrock.gear import EVERY_ADJUSTMENT, HANDLE_MARK
from ..base import target_of

_COLOURS = ((1.0, 0.2, 0.32), (0.55, 0.86, 0.0), (0.16, 0.56, 1.0))
_RING_SIZE = 0.7
_DRAGGING = "GIZMOGROUP_OT_gizmo_tweak"
_WAIT_SECONDS = 0.1


def handle_of(context: Context | None) -> Object | None:
    """Return the Empty that an adjustment drives in the preview of the shown model, if it has one."""
    armature = armatures.model_in_panels(context) if context else None
    if armature is None or not (
        target_of(armature).has(Feature.STILL) or settings.of_model(armature).pack in ("item", "none")
    ):
        return None
    empties = (obj for obj in armatures.scene_of(armature).objects if obj.get(HANDLE_MARK))
    return next((obj for obj in empties if obj.parent and is_preview_of(obj, armature)), None)


class BLOCKRIG_GGT_hold(GizmoGroup):
    """Three arrows for the Location of the view that is previewed, and three rings for its Rotation."""

    bl_label = "Held Item"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return handle_of(context) is not None

    def setup(self, _context: Context | None) -> None:
        for kind, name in (("GIZMO_GT_arrow_3d", "location"), ("GIZMO_GT_dial_3d", "rotation")):
            for axis, colour in enumerate(_COLOURS):
                gizmo: Any = self.gizmos.new(kind)
                gizmo.color, gizmo.color_highlight = colour, (1, 1, 1)
                gizmo.line_width = 3
                gizmo.use_draw_modal = True
                if name == "rotation":
                    gizmo.scale_basis = _RING_SIZE
                # Blender refuses to bind a gizmo to one number of a vector.
                gizmo.target_set_handler("offset", get=partial(_get, name, axis), set=partial(_set, name, axis))

    def draw_prepare(self, context: Context | None) -> None:
        handle: Any = handle_of(context)
        if handle is None:
            return
        adjustment = _adjustment_of(handle)
        frame = handle.parent.matrix_world.normalized()
        gizmos: list[Any] = list(self.gizmos)
        for axis, (arrow, ring) in enumerate(zip(gizmos[:3], gizmos[3:], strict=True)):
            along = Vector([float(index == axis) for index in range(3)])
            # An arrow adds its own coordinate to its place.
            others = adjustment.location - along * adjustment.location[axis]
            arrow.matrix_basis = frame @ Matrix.Translation(others) @ _pointing(along)
            # An Euler angle turns about an axis that the later angles have turned.
            later = Euler([angle if index > axis else 0 for index, angle in enumerate(adjustment.rotation)])
            # A ring counts its angle the other way round.
            ring.matrix_basis = frame @ Matrix.Translation(adjustment.location) @ _pointing(later.to_matrix() @ -along)


def _adjustment_of(handle: Any) -> Any:
    armature = settings.of_object(handle).previewed
    return getattr(settings.of_model(armature), EVERY_ADJUSTMENT[handle[HANDLE_MARK]])


def _get(name: str, axis: int) -> float:
    handle = handle_of(bpy.context)
    return float(getattr(_adjustment_of(handle), name)[axis]) if handle else 0.0


def _set(name: str, axis: int, value: float) -> None:
    if handle := handle_of(bpy.context):
        adjustment = _adjustment_of(handle)
        getattr(adjustment, name)[axis] = value
        # Unlike a field, Python does not wake the drivers that read a setting.
        adjustment.id_data.update_tag()
        if bpy.context.area:
            bpy.context.area.tag_redraw()
        if not bpy.app.timers.is_registered(_add_undo_step):
            bpy.app.timers.register(_add_undo_step)


def _add_undo_step() -> float | None:
    """Wait for the end of the drag. Blender makes no undo step for a gizmo that is bound to functions."""
    windows: Any = bpy.context.window_manager.windows  # type: ignore[union-attr]
    if any(each.bl_idname == _DRAGGING for window in windows for each in window.modal_operators):
        return _WAIT_SECONDS
    bpy.ops.ed.undo_push(message="Adjust Held Item")
    return None


def _pointing(direction: Vector) -> Matrix:
    """Return a rotation that takes Z to this direction."""
    return direction.to_track_quat("Z", "Y").to_matrix().to_4x4()


CLASSES = (BLOCKRIG_GGT_hold,)
