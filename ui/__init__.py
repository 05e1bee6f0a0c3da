"""Menus, panels and lists. They only draw."""


def classes() -> tuple[type, ...]:
    """In the order of the sidebar, from top to bottom."""
    from . import check, clips, export, model

    return (*model.CLASSES, *clips.CLASSES, *check.CLASSES, *export.CLASSES)
