"""Shares the clips of other models with a model, and takes that back."""

from bpy.types import Object

from ...core import names
from ...core.model import clip_roles
from .. import focus, settings
from ..armatures import main_of
from ..read import clips
from ..read.actions import RigAction, actions_of, own_actions
from . import ownership

_LONGEST_STEM = 16
"""A number is added to this many characters of a name. They then fit into a legal name, in whatever script they are."""


def share_clips(armature: Object, action_name: str | None) -> bool:
    """Make the action of this name a clip of the model, or with None all that could be. Return whether it now is.

    A shared clip gets a name that no other clip of the model has, and its identifier is made from the model's name.
    """
    entries = [*map(clips.action_entry, actions_of(armature)), *clips.scene_entries(armature)]
    own_names = [clip_roles.own_name(clips.name_and_identifier(entry)[0]) for entry in entries]
    taken = {_as_exported(name) for entry, name in zip(entries, own_names, strict=True) if not entry.why_skipped}
    is_found = False
    for entry, stem in zip(entries, own_names, strict=True):
        if entry.action is None or action_name not in (None, entry.name):
            continue
        is_found = True
        if not entry.why_skipped:
            continue
        name, number = stem, 1
        while _as_exported(name) in taken:
            number += 1
            name = f"{stem[:_LONGEST_STEM]}_{number}"
        taken.add(_as_exported(name))
        ownership.share(armature, entry.action.action, name)
    return is_found


def play_without_taking(armature: Object, action_name: str) -> RigAction | None:
    """Play a clip as `focus.play_action` does. If the armature is a variant, its main model keeps that clip too."""
    main = main_of(armature)
    of_main = {each.action for each in own_actions(main)} if main != armature else set()
    played = focus.play_action(armature, action_name)
    if played and played.action in of_main and all(each.action != played.action for each in own_actions(main)):
        ownership.share(main, played.action, "")
    return played


def _as_exported(name: str) -> str:
    return names.legal(name, "clip", dots=False)


def stop_sharing_clips(armature: Object, action_name: str | None) -> bool:
    """Take back the sharing of the action of this name, or with None of all. Return whether any was shared."""
    actions = [action for action in ownership.shared_actions(armature) if action_name in (None, action.name)]
    # An action counts as a clip of the armature for as long as it is the active one.
    if armature.animation_data and armature.animation_data.action in actions:
        focus.stop(armature)
    shared_clips = settings.of_model(armature).shared_clips
    for index in reversed(range(len(shared_clips))):
        action = shared_clips[index].action
        if action is None or action in actions:
            # Blender does not save an action that nothing uses.
            if action and action.users == 1:
                action.use_fake_user = True
            shared_clips.remove(index)
    return bool(actions)
