"""Menus, panels and lists. They only draw."""


def classes() -> tuple[type, ...]:
    """In the order of the sidebar, from top to bottom."""
    from . import check, clips, export, menus, model, tools

    return (*menus.CLASSES, *model.CLASSES, *tools.CLASSES, *clips.CLASSES, *check.CLASSES, *export.CLASSES)
