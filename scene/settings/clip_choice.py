"""The getter and the setter of the row that is clicked in the list of clips.

As with `in_pixels`, nothing that leads to `bpy` may be imported at the top of this module.
"""

from typing import Any


def get_row(model: Any) -> int:
    """Return the index of the highlighted action."""
    return int(model.active_action)


def set_row(model: Any, index: int) -> None:
    """Highlight an action. In Pose mode, also show it, because the next pose is keyed into the one that is shown."""
    import bpy

    from ..playback.showing import show_clip

    model.active_action = index
    armature = bpy.context.active_object
    if armature and armature.mode == "POSE" and armature.data == model.id_data and 0 <= index < len(bpy.data.actions):
        show_clip(armature, bpy.data.actions[index].name, moves_to_it=True)
