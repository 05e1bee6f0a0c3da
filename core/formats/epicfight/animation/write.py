"""Writes a clip as an Epic Fight or TiedUp file."""

from collections.abc import Iterator

import numpy as np

from ....files.json_read import Json
from ....files.json_write import NumericRows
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

AT_REST = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}


class ClipEncoding:
    shares_times = True

    def __init__(
        self, clip: EpicFightClip, skeleton: Skeleton, dialect: Dialect, command: str, known: set[str]
    ) -> None:
        """`known` names the joints that the game's armature has."""
        self.tick = dialect.tick
        self._clip, self._skeleton, self._command, self._known = clip, skeleton, command, known
        self._from_rest = rotations.product(
            rotations.inverse(rotations.from_matrix(skeleton.rest[:, None, :3, :3])), np.eye(4)
        )
        self._decimals = 5 + extra_decimals(clip.tolerance)

    def rotation_values(self, quaternions: Floats) -> Floats:
        return quaternions

    def as_quaternions(self, values: Floats) -> Floats:
        return normalized(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        written = [self._track(joint, each) for joint, each in enumerate(tracks)]
        kept = {track["name"] for track in written if self._matters(track)}
        # The game takes the length from the joints that it knows, so one of them must have a track.
        known = [name for name in self._skeleton.names if name in self._known]
        if kept.isdisjoint(known):
            kept.update(known[:1])
        kept = kept or {self._skeleton.names[0]}
        of_tracks = self._clip.foreign.get("tracks", {})
        return {
            "constructor": {"invocation_command": self._command} | self._clip.foreign.get("constructor", {}),
            "format": "ATTRIBUTES",
            "animation": [track | of_tracks.get(track["name"], {}) for track in written if track["name"] in kept],
            **self._clip.foreign.get("epicfight", {}),
        }

    def player(self, written: Json) -> Player:
        return clip_player(self._skeleton, written)

    def count_keys(self, written: Json) -> int:
        return sum(len(track["time"]) for track in written["animation"])

    def _matters(self, track: Json) -> bool:
        return track["name"] == COORD or _is_driven(self._clip, track)

    def _track(self, joint: int, tracks: JointTracks) -> Json:
        rest = self._skeleton.rest[joint]
        relative = normalized(tracks.rotation.values) @ self._from_rest[joint]
        location = (tracks.position.values - rest[:3, 3]) @ rest[:3, :3]
        keys = np.column_stack([tracks.position.times, location, rotations.continuous(relative), tracks.scale.values])
        if len(keys) == 1:
            # A length of zero would make the game's loop divide by it.
            keys = np.repeat(keys, 2, axis=0)
            keys[1, 0] = TICK
        # A step of half a turn has no shorter way round, so it gets a key in the middle.
        if len(halves := np.flatnonzero(dots(keys[:-1, 4:8], keys[1:, 4:8]) <= np.cos(HALF_TURN / 2))):
            keys = np.insert(keys, halves + 1, (keys[halves] + keys[halves + 1]) / 2, axis=0)
            keys[:, 4:8] = normalized(keys[:, 4:8])
        return {
            "name": self._skeleton.names[joint],
            "time": np.round(keys[:, 0], 6).tolist(),
            "transform": NumericRows({"loc": keys[:, 1:4], "rot": keys[:, 4:8], "sca": keys[:, 8:]}, self._decimals),
        }


def _is_at_rest(track: Json, fields: tuple[str, ...] = tuple(AT_REST)) -> bool:
    return all(key[field] == AT_REST[field] for key in track["transform"] for field in fields)


def _is_driven(clip: EpicFightClip, track: Json) -> bool:
    """A keyed joint may be held at rest on purpose: in an overlay that says so, or that lists it."""
    is_held = clip.format_settings.overlay or any(
        track["name"] in each.joints for each in clip.format_settings.bindings
    )
    return (is_held and track["name"] in clip.keyed_bones) or not _is_at_rest(track)


def moved_joints(clip: EpicFightClip, written: Json) -> tuple[str, ...]:
    return tuple(track["name"] for track in written["animation"] if track["name"] != COORD and _is_driven(clip, track))


def coord_findings(clip: EpicFightClip, written: Json) -> Iterator[Finding]:
    for track in written["animation"]:
        if track["name"] != COORD:
            continue
        if not _is_at_rest(track, ("rot", "sca")):
            message = f'"{clip.source}" turns or scales Coord, and the game reads only its movement.'
            yield codes.COORD_IGNORED(message, bone=COORD, clip=clip.source)
        if not _is_at_rest(track, ("loc",)) and not clip.format_settings.clip_class.is_action:
            message = f'"{clip.source}" moves Coord, which the game reads only in an action or an attack.'
            yield codes.COORD_IGNORED(message, bone=COORD, clip=clip.source)
