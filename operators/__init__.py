"""The operators. Each one gathers its options, calls the layer below, and reports the result.

The operators of one family of formats are in the folder of that name; see `families.py`.
Enabling the add-on loads all of these modules, so a function that needs a heavy module imports it itself.
"""


def classes() -> tuple[type, ...]:
    """Return every operator and file handler to register, the shared ones first."""
    from . import check, clips, export, families, importing, previews
    from .editing import adding, clip_tools, other_rigs, tools

    found: list[type] = []
    for module in (export, importing, check, clips, tools, adding, previews, clip_tools, other_rigs):
        found += module.CLASSES
    for family in families.all_operators():
        found += family.classes
    return tuple(found)
