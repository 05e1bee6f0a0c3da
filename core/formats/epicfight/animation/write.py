"""Writes fitted keys as an Epic Fight or TiedUp clip in the ATTRIBUTES format."""

from collections.abc import Collection, Iterator

import numpy as np

from ....files.json_read import Json
from ....files.key_tables import Transforms
from ....linalg import rotations
from ....linalg.arrays import Floats, dots, normalized
from ....motion.encoding import JointTracks, Player, extra_decimals
from ....motion.skeleton import Skeleton
from ....motion.wide_rotations import HALF_TURN
from ....report import codes
from ....report.findings import Finding
from ..dialects import TICK, Dialect
from ..model.biped import COORD
from ..settings import EpicFightClip
from .player import clip_player

REST_KEY = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}
"""The key that holds a joint in its rest pose."""
FIELD_COLUMNS = {"loc": slice(0, 3), "rot": slice(3, 7), "sca": slice(7, 10)}
"""Where each field of a key is in the numbers of a written track."""
_KEY_DECIMALS = 5
_TIME_DECIMALS = 6

# The columns of an array that has one row for each key of a track.
_TIME = 0
_QUATERNION = slice(4, 8)


class ClipEncoding:
    """The `Encoding` through which the fitter writes and replays one Epic Fight or TiedUp clip.

    `command` is the clip's `invocation_command`. `known` names the joints that the armature has in the game.
    """

    shares_times = True

    def __init__(
        self, clip: EpicFightClip, skeleton: Skeleton, dialect: Dialect, command: str, known: set[str]
    ) -> None:
        self.tick = dialect.tick
        self._clip = clip
        self._skeleton = skeleton
        self._command = command
        self._known = known
        self._decimals = _KEY_DECIMALS + extra_decimals(clip.tolerance)
        # A product with a fixed quaternion is linear, so `quaternions @ matrix` takes the rest rotation out of all of
        # a joint's keys at once. The matrices have the shape (joints, 4, 4).
        inverse_rest = rotations.inverse(rotations.from_matrix(skeleton.local_rest_matrices[:, None, :3, :3]))
        self._remove_rest_rotation = rotations.product(inverse_rest, np.eye(4))

    def rotation_values(self, quaternions: Floats) -> Floats:
        """Return the quaternions as they are, because the game interpolates their components."""
        return quaternions

    def as_quaternions(self, values: Floats) -> Floats:
        """Return interpolated components as unit quaternions."""
        return normalized(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        """Return the content of the clip's file, with the tracks that it needs and its imported fields."""
        all_tracks = [self._track_json(joint, joint_tracks) for joint, joint_tracks in enumerate(tracks)]
        needed = self._needed_joints(all_tracks)
        foreign = self._clip.foreign
        track_fields = foreign.get("tracks", {})
        animation = [track | track_fields.get(track["name"], {}) for track in all_tracks if track["name"] in needed]
        return {
            "constructor": {"invocation_command": self._command} | foreign.get("constructor", {}),
            "format": "ATTRIBUTES",
            "animation": animation,
            **foreign.get("epicfight", {}),
        }

    def player(self, written: Json) -> Player:
        """Return a function that plays the written clip as the game would."""
        return clip_player(self._skeleton, written)

    def count_keys(self, written: Json) -> int:
        """Return the number of keys in all tracks together."""
        return sum(len(track["time"]) for track in written["animation"])

    def _needed_joints(self, tracks: list[Json]) -> set[str]:
        """Return the names of the tracks to write. There is always at least one."""
        # With a track for Coord, even a still one, the game no longer moves the entity by the root's travel.
        needed = {
            track["name"]
            for track in tracks
            if (not _is_at_rest(track, REST_KEY) if track["name"] == COORD else _is_driven(self._clip, track))
        }
        # The game takes the clip's length from the joints that it knows, so one of those must have a track.
        known = [name for name in self._skeleton.names if name in self._known]
        if known and needed.isdisjoint(known):
            needed.add(known[0])
        return needed or {self._skeleton.names[0]}

    def _track_json(self, joint: int, tracks: JointTracks) -> Json:
        """Return one joint's track, with its keys made relative to its rest pose."""
        rest = self._skeleton.local_rest_matrices[joint]
        quaternions = rotations.continuous(normalized(tracks.rotation.values) @ self._remove_rest_rotation[joint])
        location = (tracks.position.values - rest[:3, 3]) @ rest[:3, :3]
        keys = np.column_stack([tracks.position.times, location, quaternions, tracks.scale.values])
        if len(keys) == 1:
            # The game divides by the length of a clip that loops, so a single pose lasts for one tick.
            keys = np.repeat(keys, 2, axis=0)
            keys[1, _TIME] = TICK
        keys = _split_half_turns(keys)
        return {
            "name": self._skeleton.names[joint],
            "time": np.round(keys[:, _TIME], _TIME_DECIMALS).tolist(),
            "transform": Transforms.of(keys[:, _TIME + 1 :], self._decimals),
        }


def _split_half_turns(keys: Floats) -> Floats:
    """Return the keys with another in the middle of each half turn, which the game could play either way round."""
    starts = np.flatnonzero(dots(keys[:-1, _QUATERNION], keys[1:, _QUATERNION]) <= np.cos(HALF_TURN / 2))
    if len(starts):
        keys = np.insert(keys, starts + 1, (keys[starts] + keys[starts + 1]) / 2, axis=0)
        keys[:, _QUATERNION] = normalized(keys[:, _QUATERNION])
    return keys


def _is_at_rest(track: Json, fields: Collection[str]) -> bool:
    rows = track["transform"].numbers
    return all((rows[:, FIELD_COLUMNS[field]] == REST_KEY[field]).all() for field in fields)


def _is_driven(clip: EpicFightClip, track: Json) -> bool:
    """Return whether the clip moves the track's joint, or holds it at rest on purpose.

    A keyed joint is held on purpose if the clip has Overlay ticked, or if one of its bindings lists the joint.
    """
    settings = clip.format_settings
    is_listed = any(track["name"] in binding.joints for binding in settings.bindings)
    if track["name"] in clip.keyed_bones and (settings.overlay or is_listed):
        return True
    return not _is_at_rest(track, REST_KEY)


def moved_joints(clip: EpicFightClip, written: Json) -> tuple[str, ...]:
    """Return the joints that the written clip moves or holds at rest on purpose. Coord is not a joint."""
    return tuple(track["name"] for track in written["animation"] if track["name"] != COORD and _is_driven(clip, track))


def coord_findings(clip: EpicFightClip, written: Json) -> Iterator[Finding]:
    """Yield a finding for each kind of motion in the written Coord track that the game ignores."""
    for track in written["animation"]:
        if track["name"] != COORD:
            continue
        if not _is_at_rest(track, ("rot", "sca")):
            template = 'The clip "{clip}" rotates or scales the bone Coord, but the game reads only its location.'
            remedy = "Put the rotation and the scale on the root bone."
            yield codes.COORD_IGNORED(template, args={"clip": clip.source}, remedy=remedy, bone=COORD, clip=clip.source)
        if not _is_at_rest(track, ("loc",)) and not clip.format_settings.clip_class.is_action:
            template = 'The clip "{clip}" moves the bone Coord, but its Class does not move the entity.'
            remedy = "Set the clip's Class to Action, or move the root bone in place of Coord."
            yield codes.COORD_IGNORED(template, args={"clip": clip.source}, remedy=remedy, bone=COORD, clip=clip.source)
