"""Keeps Auto Keying to Pose mode, once the user has clicked Model, Paint or Animate.

With it on in Object mode, moving a cube would animate it. With it off in Pose mode, a pose would be lost. Undo changes
the mode but not this switch, and so do other buttons.
"""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent


@dataclass
class _Watch:
    """What is known about the user's last mode."""

    was_posing: bool
    keys_poses: bool = True
    """Whether Auto Keying was on when the user left Pose mode."""


_watch: _Watch | None = None


def switch(context: Any, is_on: bool) -> None:
    """Set Auto Keying for the mode that has just been entered, and let it follow the mode from now on."""
    global _watch
    context.scene.tool_settings.use_keyframe_insert_auto = is_on
    forget()
    _watch = _Watch(was_posing=is_on)
    mode: Any = (bpy.types.Object, "mode")
    # Blender calls this only after an operator has ended, so a tool's short visit to another mode does not count.
    bpy.msgbus.subscribe_rna(key=mode, owner=_watch, args=(), notify=follow_mode)


@persistent  # type: ignore[untyped-decorator]
def follow_mode(*_arguments: object) -> None:
    """Switch Auto Keying off outside Pose mode, and back in it. Blender calls this after Undo and Redo too."""
    context: Any = bpy.context
    is_posing = context.mode == "POSE"
    if _watch is None or is_posing == _watch.was_posing:
        return
    tools = context.scene.tool_settings
    if _watch.was_posing:
        _watch.keys_poses = tools.use_keyframe_insert_auto
    tools.use_keyframe_insert_auto = is_posing and _watch.keys_poses
    _watch.was_posing = is_posing


@persistent  # type: ignore[untyped-decorator]
def forget(*_arguments: object) -> None:
    """Stop following the mode. Blender calls this after it has loaded a file."""
    global _watch
    if _watch:
        bpy.msgbus.clear_by_owner(_watch)
    _watch = None
