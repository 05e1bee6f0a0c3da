"""Operators gather options, call the layer below and report."""


def classes() -> tuple[type, ...]:
    from . import check, clips, export

    return (*export.CLASSES, *check.CLASSES, *clips.CLASSES)
