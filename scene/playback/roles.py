"""Gives each of a model's clips its role, from its Role setting or else from its name."""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ...core.model import clip_roles
from ...core.model.clip_roles import Role
from .. import settings
from ..read import clips
from ..read.actions import listed_actions
from ..read.clips import ClipEntry
from ..settings import BlockrigClip

_NamedClip = tuple[str, BlockrigClip | None]
"""The name that a clip is exported under, and its settings."""


def roles_of(model_name: str, entries: Iterable[ClipEntry]) -> dict[str, Role]:
    """Return the role of each of these clips that has one, by the clip's name in Blender."""
    return _roles(model_name, {entry.name: (clips.name_and_identifier(entry)[0], entry.settings) for entry in entries})


def listed_roles(armature: Object) -> dict[str, Role]:
    """Return the same for all the model's clips that are switched on, fast enough to call on every redraw."""
    model, own = settings.of_model(armature), listed_actions(armature).own
    shared_names = {shared.action: shared.name.strip() for shared in model.shared_clips}
    named: dict[str, _NamedClip] = {}
    for action in bpy.data.actions:
        if action.session_uid in own and (stored := settings.of_action(action)).export:
            named[action.name] = shared_names.get(action) or stored.name.strip() or action.name, stored
    named |= {
        entry.name: (entry.name, entry.settings) for entry in clips.scene_entries(armature) if entry.is_switched_on
    }
    return _roles(model.name.strip() or armature.name, named)


def _roles(model_name: str, named: dict[str, _NamedClip]) -> dict[str, Role]:
    chosen, to_guess = {}, {}
    conditional: dict[str, Role] = {}
    for key, (name, stored) in named.items():
        if role := clips.chosen_role(stored):
            chosen[key] = role
        elif stored and stored.role == "AUTO" and stored.condition.strip():
            # A clip with a Play When leaves its role to the others.
            conditional |= clip_roles.guessed_roles({key: name}, model_name)
        elif not stored or stored.role == "AUTO":
            to_guess[key] = name
    return clip_roles.guessed_roles(to_guess, model_name, frozenset(chosen.values())) | conditional | chosen
