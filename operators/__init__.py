"""Operators gather options, call the layer below and report."""


def classes() -> tuple[type, ...]:
    from . import check, clips, export, tools

    return (*export.CLASSES, *check.CLASSES, *clips.CLASSES, *tools.CLASSES)
