"""Writes the fitted keys of a clip as one Bedrock or GeckoLib animation."""

from functools import lru_cache
from typing import Any

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....files.key_tables import TIME_DECIMALS, TimedVectors
from ....linalg import rotations
from ....linalg.arrays import Floats, floats, rounded
from ....linalg.transform_stack import NO_PARENT
from ....model.clip import Loop
from ....motion.encoding import JointTracks, Player, Track, extra_decimals
from ....motion.skeleton import Skeleton
from ....targets import Feature
from ..dialects import Dialect
from .player import ClipPlayer
from .settings import BedrockClip

CHANNELS = ("rotation", "position", "scale")
"""The channels that a clip can have for a bone, in the order in which they are written and evaluated."""

AT_REST = {"rotation": [0, 0, 0], "position": [0, 0, 0], "scale": [1, 1, 1]}
LOOP_VALUES = {Loop.ONCE: False, Loop.LOOP: True, Loop.HOLD: "hold_on_last_frame"}
_VALUE_DECIMALS = 3
"""The decimals of degrees and pixels at the usual tolerance. A scale gets one more."""


@lru_cache(maxsize=1 << 16)
def time_key(seconds: float) -> str:
    """Return a time as the time stamp of a key or an event, such as "0.25" or "1.0"."""
    # Adding zero turns -0.0 into 0.0.
    text = f"{seconds + 0.0:.{TIME_DECIMALS}f}".rstrip("0")
    if text.endswith("."):
        # Without the ".0", readers in JavaScript would move whole seconds to the front of the object.
        return f"{text}0"
    return text


class AnimationEncoding:
    """The fitter's `Encoding` for one Bedrock or GeckoLib clip.

    `outline` has the geometry's bones as they are written, and `events` has the clip's event fields.
    """

    shares_times = False
    tick: float | None = None

    def __init__(
        self, clip: BedrockClip, skeleton: Skeleton, outline: list[Json], dialect: Dialect, events: Json
    ) -> None:
        self._clip = clip
        self._skeleton = skeleton
        self._outline = outline
        self._events = events
        self._has_step_keys = dialect.target.has(Feature.STEP_KEYS)
        self._rest_angles = floats([bone.get("rotation", (0, 0, 0)) for bone in outline])
        self._decimals = _VALUE_DECIMALS + extra_decimals(clip.tolerance)

    def rotation_values(self, quaternions: Floats) -> Floats:
        """Return the file's angles in degrees, rest angles included, with shape (samples, joints, 3).

        `quaternions` are relative to each joint's parent. A bone that is relative to the entity gets the angles of its
        rotation in model space.
        """
        relative_to_entity = self._clip.format_settings.relative_to_entity
        if relative_to_entity:
            in_model = quaternions.copy()
            for joint, parent in enumerate(self._skeleton.parents):
                if parent != NO_PARENT:
                    in_model[:, joint] = rotations.product(in_model[:, parent], quaternions[:, joint])
            is_relative = np.isin(self._skeleton.names, relative_to_entity)
            quaternions = np.where(is_relative[:, None], in_model, quaternions)
        return minecraft_space.continuous_angles(quaternions, self._rest_angles)

    def as_quaternions(self, values: Floats) -> Floats:
        """Return the rotations that these angles of the file stand for."""
        return minecraft_space.to_quaternions(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        """Return the clip with these keys, its playback fields and its events."""
        settings = self._clip.format_settings
        written: Json = {"loop": LOOP_VALUES[self._clip.loop]}
        length = float(tracks[0].position.times[-1])
        if length:
            written["animation_length"] = rounded(length, TIME_DECIMALS)
        if settings.override_previous_animation:
            written["override_previous_animation"] = True
        for field, text in settings.molang.items():
            written[field] = _number_or_text(text)

        bones = {}
        for joint, name in enumerate(self._skeleton.names):
            if bone := self._bone_json(joint, tracks[joint]):
                bones[name] = bone
        # The game rejects a file with an empty "bones".
        if bones:
            written["bones"] = bones
        return written | self._events

    def player(self, written: Json) -> Player:
        """Return the function that poses the model from the written numbers, as the game will."""
        return ClipPlayer(self._outline, written).poses

    def count_keys(self, written: Json) -> int:
        """Return the number of keys in all channels. A constant channel counts as one key."""
        count = 0
        for bone in written.get("bones", {}).values():
            for name in CHANNELS:
                if name in bone:
                    count += len(bone[name]) if isinstance(bone[name], dict | TimedVectors) else 1
        return count

    def _bone_json(self, joint: int, tracks: JointTracks) -> Json:
        """Return the bone's track without the channels that stay at rest. It is empty if the bone needs none."""
        name = self._skeleton.names[joint]
        settings = self._clip.format_settings
        angles = tracks.rotation.values - self._rest_angles[joint]
        positions = minecraft_space.to_file(tracks.position.values - self._skeleton.local_rest_matrices[joint, :3, 3])
        scales = minecraft_space.swap_yz(tracks.scale.values)
        channels = {
            "rotation": self._channel_json(tracks.rotation, angles, self._decimals),
            "position": self._channel_json(tracks.position, positions, self._decimals),
            "scale": self._channel_json(tracks.scale, scales, self._decimals + 1),
        }
        bone = {key: channel for key, channel in channels.items() if channel != AT_REST[key]}
        if name in settings.relative_to_entity:
            # With no rotation at all, the game would not apply `relative_to`.
            return {"relative_to": {"rotation": "entity"}, "rotation": [0, 0, 0.01]} | bone
        if not bone and settings.override_previous_animation and name in self._clip.keyed_bones:
            # The game resets only the bones that the clip names.
            return {"rotation": [0, 0, 0]}
        return bone

    def _channel_json(self, track: Track, values: Floats, decimals: int) -> Any:
        """Return one vector for a constant channel, and otherwise the keys by time stamp. `values` are (keys, 3)."""
        as_written = values.round(decimals)
        if (as_written == as_written[0]).all():
            return rounded(values[0], decimals)
        if self._has_step_keys and track.steps.any():
            return _keys_with_steps(track, values, decimals)
        return TimedVectors.of(track.times, values, decimals)


def _keys_with_steps(track: Track, values: Floats, decimals: int) -> Json:
    """Return the keys by time stamp. The fitter has two keys for a step, and the file one with "pre" and "post"."""
    vectors = rounded(values, decimals)
    times: list[float] = track.times.tolist()
    keys = dict(zip(times, vectors, strict=True))
    for index in np.flatnonzero(track.steps):
        arrival = values[index - 1]
        if index > 1:
            # The key just before the step is dropped, and the line that led to it is extended to the step.
            slope = (arrival - values[index - 2]) / (times[index - 1] - times[index - 2])
            arrival = arrival + slope * (times[index] - times[index - 1])
            del keys[times[index - 1]]
        keys[times[index]] = {"pre": rounded(arrival, decimals), "post": vectors[index]}
    return {time_key(time): key for time, key in keys.items()}


def with_molang_and_foreign_fields(written: Json, clip: BedrockClip) -> Json:
    """Return a fitted clip with its Molang channels, and with the imported fields that Blockrig does not model."""
    settings = clip.format_settings
    foreign = clip.foreign.get("bedrock", {})
    bones = {name: dict(bone) for name, bone in written.get("bones", {}).items()}
    for name, fields in foreign.get("bones", {}).items():
        bones[name] = fields | bones.get(name, {})
    for (name, channel), value in settings.expressions.items():
        bones.setdefault(name, {})[channel] = value

    result = written | {key: value for key, value in foreign.items() if key != "bones"}
    if bones:
        result["bones"] = bones
    if settings.is_endless and _keyed_channels(written) <= settings.expressions.keys():
        result.pop("animation_length", None)
    return result


def _keyed_channels(written: Json) -> set[tuple[str, str]]:
    """Return the bone name and channel name of each channel that has keys, and not just a constant."""
    keyed = set()
    for name, bone in written.get("bones", {}).items():
        for channel in CHANNELS:
            if isinstance(bone.get(channel), dict | TimedVectors):
                keyed.add((name, channel))
    return keyed


def _number_or_text(molang: str) -> Any:
    """Return Molang that is only an unsigned decimal number as that number, and any other as text."""
    if molang.isascii() and molang.replace(".", "", 1).isdigit():
        return rounded(float(molang), 6)
    return molang
