"""Menus, panels and lists. They only draw.

Enabling the add-on loads these modules, so each function imports the heavy ones that it needs.
"""


def classes() -> tuple[type, ...]:
    """In the order of the sidebar, from top to bottom."""
    from . import check, clips, export, menus, model, tools
    from .bedrock import pack
    from .epicfight import clip
    from .epicfight.pack import CLASSES

    return (
        *menus.CLASSES,
        *model.CLASSES,
        *tools.CLASSES,
        *clips.CLASSES,
        *pack.CLASSES,
        *clip.CLASSES,
        *CLASSES,
        *check.CLASSES,
        *export.CLASSES,
    )
