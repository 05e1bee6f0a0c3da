"""Writes the fitted keys of a clip as an emote file."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from ...cubes import minecraft_space
from ...files.json_node import Node
from ...files.json_read import Json
from ...linalg import transform_stack
from ...linalg.arrays import Floats, rounded
from ...model.clip import Loop
from ...motion.encoding import JointTracks, Player, extra_decimals
from ...report.findings import Report
from ..bedrock.animation.player import ChannelValues, local_poses
from .emote import About
from .read_emote import NEWEST_VERSION, read_moves
from .rig import AT_REST, BONES, PARTS, TICK, WHOLE, bone_table, fields_of
from .tracks import values_at

_DECIMALS = 3
_UNSEEN = {"rotation": 0.01, "position": 0.005, "scale": 2e-4}


class EmoteEncoding:
    """The fitter's `Encoding` for one emote, whose clip starts at the tick 0.

    A part that moves or is among `keyed_parts` gets all its angles, unless it has some among `keyed_numbers`. Those
    are texts such as "head.yaw". Any other number is written only if it leaves its rest.
    """

    shares_times = False
    tick: float | None = TICK

    def __init__(self, tolerance: float, keyed_parts: Collection[str], keyed_numbers: Collection[str]) -> None:
        self._extra = extra_decimals(tolerance)
        self._keyed_parts, self._keyed_numbers = keyed_parts, keyed_numbers

    def rotation_values(self, quaternions: Floats) -> Floats:
        """Return the angles of a Bedrock file."""
        return minecraft_space.continuous_angles(quaternions, np.zeros((len(BONES), 3)))

    def as_quaternions(self, values: Floats) -> Floats:
        """Return the rotations that those angles stand for."""
        return minecraft_space.to_quaternions(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        """Return the "moves"."""
        channels = {}
        for bone, own, offset in zip(BONES, tracks, bone_table().offsets, strict=True):
            channels[bone, "position"] = own.position.times, minecraft_space.to_file(own.position.values) - offset
            channels[bone, "rotation"] = own.rotation.times, own.rotation.values
            channels[bone, "scale"] = own.scale.times, minecraft_space.swap_yz(own.scale.values)
        moves: dict[int, Json] = defaultdict(dict)
        for part in PARTS:
            fields = {name: each for name, each in fields_of(part).items() if (part, name) != (WHOLE, "bend")}
            moving = {
                name
                for name, (bone, channel, axis, *_) in fields.items()
                if np.abs(channels[bone, channel][1][:, axis] - AT_REST[channel]).max()
                > _UNSEEN[channel] / 10**self._extra
            }
            imported = {name for name in fields if f"{part}.{name}" in self._keyed_numbers}
            has_angles = (moving or part in self._keyed_parts) and not imported
            for name, field in fields.items():
                if name in moving | imported or (has_angles and field[:2] == (part, "rotation")):
                    times, values = channels[field.bone, field.channel]
                    decimals = _DECIMALS + self._extra + (field.channel == "scale") + 2 * (abs(field.factor) > 1)
                    numbers = rounded(values[:, field.axis] / field.factor + field.rest, decimals)
                    for time, number in zip(times.tolist(), numbers, strict=True):
                        moves[round(time / TICK)].setdefault(part, {})[name] = number
        return {"moves": [{"tick": tick, "easing": "linear"} | moves[tick] for tick in sorted(moves)]}

    def player(self, written: Json) -> Player:
        """Return the function that poses the player from the written numbers."""
        tracks, _ = read_moves(Node(written, Path()), NEWEST_VERSION, np.inf, Report())
        bones = bone_table()

        def poses(times: Floats) -> Floats:
            values = ChannelValues.at_rest(len(BONES), len(times))
            for (bone, channel), own in tracks.items():
                getattr(values, channel)[:, bones.names.index(bone)] = [
                    values_at(each, times, AT_REST[channel]) for each in own
                ]
            return transform_stack.to_model_space(local_poses(bones, values, np.float32), bones.parents)

        return poses

    def count_keys(self, written: Json) -> int:
        """Return how often a part has numbers at a tick."""
        return sum(isinstance(each, dict) for move in written["moves"] for each in move.values())


def emote_json(moves: list[Json], ticks: int, loop: Loop, about: About) -> Json:
    """Return the "emote" of a clip that lasts so many ticks."""
    returns_to = about.loop_from
    if loop is Loop.HOLD or not ticks:
        # A pose is held by a loop over one more tick.
        moves = [*moves, *(move | {"tick": ticks + 1} for move in moves[-1:])]
        returns_to, ticks = ticks, ticks + 1
    begin = about.blend_in
    loops = loop is not Loop.ONCE
    return {
        "beginTick": begin,
        "endTick": begin + ticks,
        "stopTick": begin + ticks + max(about.blend_out, 1),
        "isLoop": loops,
        # The game goes on at this tick, so the last pose stands for the one before it.
        "returnTick": begin + returns_to + 1 if loops else 0,
        "degrees": True,
        "moves": [move | {"tick": move["tick"] + begin} for move in moves],
    }
