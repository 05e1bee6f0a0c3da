"""The arrows and rings with which a held item is adjusted in its preview."""

from typing import Any

from bpy.types import Context, GizmoGroup, Object
from mathutils import Euler, Matrix, Vector

from ...operators.bedrock.pack import is_preview_of
from ...scene import armatures, settings
from ...scene.settings.bedrock.gear import ADJUSTMENTS, HANDLE_MARK

_COLOURS = ((1.0, 0.2, 0.32), (0.55, 0.86, 0.0), (0.16, 0.56, 1.0))
_RING_SIZE = 0.7


def handle_of(context: Context | None) -> Object | None:
    """Return the Empty that an adjustment drives in the preview of the shown model, if it has one."""
    armature = armatures.model_in_panels(context) if context else None
    if armature is None or settings.of_model(armature).pack not in ("item", "none"):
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
        for kind in ("GIZMO_GT_arrow_3d", "GIZMO_GT_dial_3d"):
            for colour in _COLOURS:
                gizmo: Any = self.gizmos.new(kind)
                gizmo.color, gizmo.color_highlight = colour, (1, 1, 1)
                gizmo.line_width = 3
                gizmo.use_undo = gizmo.use_draw_modal = True
                if kind == "GIZMO_GT_dial_3d":
                    gizmo.scale_basis = _RING_SIZE

    def draw_prepare(self, context: Context | None) -> None:
        handle: Any = handle_of(context)
        if handle is None:
            return
        armature = settings.of_object(handle).previewed
        adjustment = getattr(settings.of_model(armature), ADJUSTMENTS[handle[HANDLE_MARK]])
        frame = handle.parent.matrix_world.normalized()
        gizmos: list[Any] = list(self.gizmos)
        for axis, (arrow, ring) in enumerate(zip(gizmos[:3], gizmos[3:], strict=True)):
            along = Vector([float(index == axis) for index in range(3)])
            # An arrow adds its own coordinate to its place.
            others = adjustment.location - along * adjustment.location[axis]
            arrow.matrix_basis = frame @ Matrix.Translation(others) @ _pointing(along)
            arrow.target_set_prop("offset", adjustment, "location", index=axis)
            # An Euler angle turns about an axis that the later angles have turned.
            later = Euler([angle if index > axis else 0 for index, angle in enumerate(adjustment.rotation)])
            # A ring counts its angle the other way round.
            ring.matrix_basis = frame @ Matrix.Translation(adjustment.location) @ _pointing(later.to_matrix() @ -along)
            ring.target_set_prop("offset", adjustment, "rotation", index=axis)


def _pointing(direction: Vector) -> Matrix:
    """Return a rotation that takes Z to this direction."""
    return direction.to_track_quat("Z", "Y").to_matrix().to_4x4()


CLASSES = (BLOCKRIG_GGT_hold,)
