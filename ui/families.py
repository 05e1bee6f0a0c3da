"""Loads the panels, sections and menu entries that belong to one family of formats.

A family that has any defines `UI` in `ui/<family>/__init__.py`. A family needs none: its targets then get the shared
panels alone.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from bpy.types import Bone, Context, EditBone, Object, UILayout

from ..core.targets import Target
from ..operators.clips import SelectedClip
from ..operators.families import family_modules


@dataclass(frozen=True)
class MenuEntry:
    """An entry of a menu that runs an operator."""

    operator: str
    """The operator's `bl_idname`."""
    text: str


@dataclass(frozen=True, kw_only=True)
class FamilyUI:
    """What one family of formats adds to the interface. The shared panels draw its sections only for its targets."""

    classes: tuple[type, ...] = ()
    """The menus and panels to register. The sidebar shows the panels between Clips and Check."""
    finished_entries: tuple[MenuEntry, ...] = ()
    """The entries of File > Export that write a finished pack. They come first."""
    export_entries: tuple[MenuEntry, ...] = ()
    """The other entries of File > Export."""
    draw_clip: Callable[[UILayout, Context, SelectedClip], None] | None = None
    """Draws the settings that most clips need, below Loop."""
    draw_advanced_clip: Callable[[UILayout, Context, SelectedClip], None] | None = None
    """Draws a clip's other settings, under Advanced."""
    draw_without_clips: Callable[[UILayout], None] | None = None
    """Draws the Advanced part of the Clips panel while the model has no action."""
    draw_bone: Callable[[UILayout, Object, Bone | EditBone], None] | None = None
    """Draws the family's settings of the armature's active bone, in the Advanced part of the Model panel."""
    draw_mesh: Callable[[UILayout, Object, Object], None] | None = None
    """Draws the family's settings of one of the armature's meshes, in the Advanced part of the Model panel."""
    clip_labels: Callable[[Object], Mapping[str, str]] | None = None
    """Returns a word to show beside some of the armature's clips in the list, by their names."""
    next_step: Callable[[Object, str, bool], str] | None = None
    """Returns what to do after an export, given the name of any archive, and whether it was sent to the game."""


_NO_UI = FamilyUI()


@cache
def all_uis() -> Mapping[str, FamilyUI]:
    """Return the `UI` of each family that has one, by family and in the order of the tables."""
    return {family: module.UI for family, module in family_modules(__package__).items()}


def ui_of(target: Target) -> FamilyUI:
    """Return the `UI` of the target's family, or an empty one if it has none."""
    return all_uis().get(target.family, _NO_UI)
