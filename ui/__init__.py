"""The menus, panels and lists. They only draw, and never read meshes or evaluate the scene.

The panels and sections of one family of formats are in the folder of that name; see `families.py`.
Enabling the add-on loads all of these modules, so a function that needs a heavy module imports it itself.
"""


def classes() -> tuple[type, ...]:
    """Return every menu, list and panel to register. The sidebar shows the panels in this order."""
    from . import check, clip_tools, clips, export, families, menus, modelling, top_bar

    found: list[type] = [*menus.CLASSES, *top_bar.CLASSES, *modelling.CLASSES]
    found += [*clips.CLASSES, *clip_tools.CLASSES, *clips.ADVANCED_CLASSES]
    for family in families.all_uis().values():
        found += family.classes
    return (*found, *check.CLASSES, *export.CLASSES)
