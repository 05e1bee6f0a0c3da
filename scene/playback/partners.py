"""Finds what the data-blocks that move an armature, such as its IK targets, play during each of its clips.

A data-block is animated clip by clip if it has a slot in a clip's action, or an NLA track that is named after a clip.
Blender's glTF exporter pairs them in the same two ways. What it has for one clip never plays in another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bpy.types import ID, Action, FCurve, NlaStrip, NlaTrack

from .. import compat, settings
from ..read import fcurves


@dataclass(frozen=True)
class Partner:
    """A data-block that is animated clip by clip, with what it plays during one clip."""

    block: ID
    action: Action | None
    slot: compat.Slot = None
    tracks: tuple[NlaTrack, ...] = ()
    """The NLA tracks that play below `action`. All the others are muted."""
    is_for_this_clip: bool = True
    """False if the data-block has nothing for this clip, and plays only what belongs to no clip."""

    @property
    def strips(self) -> list[NlaStrip]:
        """The unmuted strips of `tracks`."""
        return [strip for track in self.tracks for strip in fcurves.action_strips(track.strips, unmuted=True)]

    @cached_property
    def action_curves(self) -> list[FCurve]:
        """The F-curves that play from `action`."""
        return fcurves.evaluated_curves(compat.curves_of(self.action, self.slot))

    @cached_property
    def curves(self) -> list[FCurve]:
        """The F-curves that play from `action` and from `tracks`."""
        curves = list(self.action_curves)
        for strip in self.strips:
            curves += fcurves.evaluated_curves(compat.curves_of(strip.action, compat.slot_of(strip)))
        return curves


def partners_by_clip(
    clips: Sequence[tuple[Action, compat.Slot]], dependencies: Sequence[ID]
) -> list[tuple[Partner, ...]]:
    """Return the partners of each clip, which is given as its action and the armature's slot of it.

    `dependencies` starts with the armature itself. Those that are not animated clip by clip are no partners, and play
    as they do in the scene.
    """
    partners: list[list[Partner]] = [[] for _ in clips]
    blocks = [block for block in dependencies[1:] if hasattr(block, "animation_data")]
    has_tracks = any(fcurves.strips_of(fcurves.animation_of(block)) for block in blocks)
    names = [_track_names(action, dependencies[0]) if has_tracks else [] for action, _ in clips]
    for block in blocks:
        tracks = [_track_named(block, clip_names) for clip_names in names]
        found = [
            _from_slot(block, action, slot) or _from_track(block, track)
            for (action, slot), track in zip(clips, tracks, strict=True)
        ]
        if not any(found):
            continue
        otherwise = _without_clips(block, list(filter(None, found)), list(filter(None, tracks)))
        for clip_partners, partner in zip(partners, found, strict=True):
            clip_partners.append(partner or otherwise)
    return [tuple(clip_partners) for clip_partners in partners]


def actions_of_clips(partners: Sequence[Partner]) -> set[Action | None]:
    """Return the actions that these partners have for their clips."""
    for_clips = [partner for partner in partners if partner.is_for_this_clip]
    actions = {partner.action for partner in for_clips}
    return actions | {strip.action for partner in for_clips for strip in partner.strips}


def _track_names(action: Action, armature: ID) -> list[str]:
    """Return the names that a track for this clip may have: the action's, the clip's, and that of its own track."""
    names = [action.name, settings.of_action(action).name.strip()]
    for track in _tracks_of(armature):
        # Blender's own names for tracks say nothing about what is on them.
        is_named = not track.name.startswith(("NlaTrack", "[Action Stash]"))
        if is_named and [strip.action for strip in track.strips] == [action]:
            names.append(track.name)
    return [name for name in names if name]


def _tracks_of(block: ID) -> list[NlaTrack]:
    animation = fcurves.animation_of(block)
    return [track for track in fcurves.tracks_of(animation) if track.strips] if animation else []


def _track_named(block: ID, names: Sequence[str]) -> NlaTrack | None:
    """Return the data-block's track that has one of these names, or else one whose only strip has."""
    tracks = _tracks_of(block)
    by_name = {track.strips[0].name: track for track in tracks if len(track.strips) == 1}
    by_name |= {track.name: track for track in tracks}
    return next((by_name[name] for name in names if name in by_name), None)


def _from_slot(block: ID, action: Action, armature_slot: compat.Slot) -> Partner | None:
    """Return the partner that plays the data-block's own slot of the clip's action, if it has one."""
    for used_action, slot in fcurves.used_actions(block):
        if used_action == action and slot:
            return Partner(block, action, slot)
    for slot in compat.slots_for(action, block):
        if slot != armature_slot and compat.slot_is_for(slot, block):
            return Partner(block, action, slot)
    return None


def _from_track(block: ID, track: NlaTrack | None) -> Partner | None:
    if track is None:
        return None
    strip = track.strips[0]
    if len(track.strips) == 1 and strip.action:
        # A stashed action plays on its own frames, as the clip's does, wherever its strip lies.
        return Partner(block, strip.action, compat.slot_of(strip))
    return Partner(block, None, tracks=(track,))


def _without_clips(block: ID, partners: Sequence[Partner], clip_tracks: Sequence[NlaTrack]) -> Partner:
    """Return the partner that plays what the data-block plays in the scene, without what belongs to any clip."""
    animation = fcurves.animation_of(block)
    if animation is None:
        return Partner(block, None, is_for_this_clip=False)
    of_clips = actions_of_clips(partners)
    tracks = []
    for track in _tracks_of(block):
        is_of_a_clip = track in clip_tracks or any(strip.action in of_clips for strip in track.strips)
        if animation.use_nla and not track.mute and not is_of_a_clip:
            tracks.append(track)
    if animation.action in of_clips:
        return Partner(block, None, None, tuple(tracks), is_for_this_clip=False)
    return Partner(block, animation.action, compat.slot_of(animation), tuple(tracks), is_for_this_clip=False)
