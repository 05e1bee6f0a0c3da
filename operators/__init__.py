"""Operators gather options, call the layer below and report.

Enabling the add-on loads these modules, so each function imports the heavy ones that it needs.
"""


def classes() -> tuple[type, ...]:
    from . import adding, check, clips, epic, export, importing, packs, tools

    return (
        *export.CLASSES,
        *importing.CLASSES,
        *check.CLASSES,
        *clips.CLASSES,
        *tools.CLASSES,
        *adding.CLASSES,
        *packs.CLASSES,
        *epic.CLASSES,
    )
