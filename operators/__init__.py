"""The operators. Each one gathers its options, calls the layer below, and reports the result.

The operators of one family of formats are in the folder of that name; see `families.py`.
Enabling the add-on loads all of these modules, so a function that needs a heavy module imports it itself.
"""


def classes() -> tuple[type, ...]:
    """Return every operator, file handler and page of preferences to register, the shared ones first."""
    from . import check, clips, export, families, importing, previews
    from .editing import adding, bones, clicks, clip_list, clip_tools, modes, other_rigs, painting, tools
    from .finishing import game_folders, next_steps

    found: list[type] = []
    editing = (adding, bones, clicks, clip_list, clip_tools, modes, other_rigs, painting, tools)
    for module in (export, importing, check, clips, previews, *editing, game_folders, next_steps):
        found += module.CLASSES
    for family in families.all_operators():
        found += family.classes
    return tuple(found)
