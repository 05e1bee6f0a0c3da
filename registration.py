"""Adds Blockrig to Blender. Each step is paired with the step that takes it back, so that disabling leaves nothing."""

import atexit
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from . import operators, ui
from .operators import export, families, results
from .operators.editing import auto_keying, clicks
from .scene import settings
from .scene.paint import safekeeping
from .scene.settings import versions
from .ui import menus, translations

_undo: ExitStack | None = None
"""The steps that take the registration back, or None while Blockrig is not registered."""


def register() -> None:
    """Add the settings, operators, panels, menu entries, handlers and the command. If one fails, add none of them."""
    global _undo
    if _undo is not None:
        return
    with ExitStack() as undo:
        undo.enter_context(settings.registered())
        for cls in (*operators.classes(), *ui.classes()):
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        undo.enter_context(results.registered())
        undo.enter_context(clicks.registered())
        undo.enter_context(translations.registered())
        for family in families.all_operators():
            undo.enter_context(family.registered())

        _append(undo, bpy.types.TOPBAR_MT_file_export, menus.draw_export_entries)
        _append(undo, bpy.types.TOPBAR_MT_file_import, menus.draw_import_entries)
        _append(undo, bpy.types.VIEW3D_MT_add, menus.draw_add_entry)
        _append(undo, bpy.app.handlers.save_pre, versions.stamp)
        _append(undo, bpy.app.handlers.load_post, versions.upgrade)
        _append(undo, bpy.app.handlers.save_post, export.export_on_save)
        _append(undo, bpy.app.handlers.load_post, results.forget)
        _append(undo, bpy.app.handlers.undo_post, results.hide_next_steps)
        _append(undo, bpy.app.handlers.save_pre, safekeeping.pack_unsaved_paint)
        _append(undo, bpy.app.handlers.undo_post, safekeeping.follow_undo)
        _append(undo, bpy.app.handlers.redo_post, safekeeping.follow_undo)
        _append(undo, bpy.app.handlers.load_post, safekeeping.forget)
        _append(undo, bpy.app.handlers.undo_post, auto_keying.follow_mode)
        _append(undo, bpy.app.handlers.redo_post, auto_keying.follow_mode)
        _append(undo, bpy.app.handlers.load_post, auto_keying.forget)
        undo.callback(auto_keying.forget)

        command = bpy.utils.register_cli_command("blockrig", _run_command_line)
        undo.callback(bpy.utils.unregister_cli_command, command)
        if not bpy.app.binary_path:
            # As a Python module, Blender 4 crashes at exit if a class is still registered.
            atexit.register(unregister)
            undo.callback(atexit.unregister, unregister)
        _undo = undo.pop_all()


def unregister() -> None:
    """Take back everything that `register` did, in reverse order. Do nothing if Blockrig is not registered."""
    global _undo
    if _undo is None:
        return
    undo = _undo
    _undo = None
    undo.close()


def _append(undo: ExitStack, menu_or_handlers: Any, function: Callable[..., None]) -> None:
    menu_or_handlers.append(function)
    undo.callback(menu_or_handlers.remove, function)


def _run_command_line(arguments: Sequence[str]) -> int:
    """Run `blender -c blockrig ...`, and return its exit status."""
    from . import cli

    return cli.main(arguments, use_open_file=bool(bpy.data.filepath))
