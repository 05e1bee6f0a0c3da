"""Operators gather options, call the layer below and report.

Enabling the add-on loads these modules, so each function imports the heavy ones that it needs.
"""


def classes() -> tuple[type, ...]:
    from . import adding, bedrock, check, clips, epicfight, export, importing, tools

    return (
        *export.CLASSES,
        *importing.CLASSES,
        *check.CLASSES,
        *clips.CLASSES,
        *tools.CLASSES,
        *adding.CLASSES,
        *bedrock.CLASSES,
        *epicfight.CLASSES,
    )
