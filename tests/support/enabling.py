"""Run as a program: enables the add-on in a fresh Blender, and writes what that loads and leaves behind."""

import builtins
import json
import sys
from pathlib import Path

from . import loading

blockrig = loading.load_package()
bpy = sys.modules["bpy"]
asked_for = set()


def noting_import(name, globals=None, locals=None, fromlist=(), level=0, *, plain=builtins.__import__):
    """Blender loads numpy for its own add-ons, so `sys.modules` cannot tell who wants it."""
    if not level and (globals or {}).get("__name__", "").startswith("blockrig"):
        asked_for.add(name.partition(".")[0])
    return plain(name, globals, locals, fromlist, level)


def loaded():
    return sorted(asked_for | {name for name in sys.modules if name.startswith("blockrig.")})


def descendants(cls):
    return {each for child in cls.__subclasses__() for each in (child, *descendants(child))}


def traces():
    """Whatever Blender holds of the add-on."""
    types = {name: getattr(bpy.types, name) for name in dir(bpy.types)}
    lists = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    lists |= {name: getattr(getattr(cls, "draw", None), "_draw_funcs", None) for name, cls in types.items()}
    found = [
        f"{name}: {function.__name__}"
        for name, functions in lists.items()
        if isinstance(functions, list)
        for function in functions
        if function.__module__.startswith("blockrig")
    ]
    ours = [cls for cls in descendants(bpy.types.bpy_struct) if cls.__module__.startswith("blockrig")]
    # This is what `is_registered` asks, which a group of gizmos lacks.
    found += [cls.__name__ for cls in ours if "bl_rna" in vars(cls)]
    described = {name: cls.bl_rna for name, cls in types.items() if hasattr(cls, "bl_rna")}
    return sorted(found + [f"{name}.blockrig" for name, rna in described.items() if "blockrig" in rna.properties])


def idle():
    """Opens the menus and another tab of the sidebar, then saves and loads a file that has an armature."""
    from . import drawing, scenes

    scenes.rig()
    menus = sys.modules["blockrig.ui.menus"]
    for draw in (menus.draw_export_entries, menus.draw_import_entries, menus.draw_add_entry):
        draw(drawing.stand_in(menus.BLOCKRIG_MT_add, drawing.Layout()), bpy.context)
    for menu in menus.CLASSES:
        drawing.stand_in(menu, drawing.Layout()).draw(bpy.context)
    for cls in (*blockrig.operators.classes(), *blockrig.ui.classes()):
        if hasattr(cls, "poll") and not getattr(cls, "bl_parent_id", ""):
            cls.poll(bpy.context)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("idle.blend").resolve()))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)


builtins.__import__ = noting_import
seen = {"traces": [traces()]}
blockrig.register()
seen["enabled"] = loaded()
idle()
seen["idle"] = loaded()
for step in (blockrig.register, blockrig.unregister, blockrig.register):
    step()
    seen["traces"].append(traces())
seen["outcome"] = [*bpy.ops.blockrig.add_model(kind="WIDE"), *bpy.ops.blockrig.check()]
seen["used"] = loaded()
blockrig.unregister()
seen["traces"].append(traces())
Path("seen.json").write_text(json.dumps(seen), encoding="utf-8")
