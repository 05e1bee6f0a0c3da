"""Writes a clip as one Bedrock animation."""

from functools import lru_cache
from typing import Any

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....files.json_write import NumericKeys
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
_LOOP = {Loop.ONCE: False, Loop.LOOP: True, Loop.HOLD: "hold_on_last_frame"}


@lru_cache(maxsize=1 << 16)
def time_key(seconds: float) -> str:
    # The ".0" keeps JavaScript readers from moving whole seconds to the front.
    text = f"{seconds + 0.0:.6f}".rstrip("0")
    return text + "0" * text.endswith(".")


class AnimationEncoding:
    shares_times = False
    tick: float | None = None

    def __init__(
        self, clip: BedrockClip, skeleton: Skeleton, outline: list[Json], dialect: Dialect, events: Json
    ) -> None:
        self._clip, self._skeleton, self._outline, self._dialect = clip, skeleton, outline, dialect
        self._events = events
        self._rest_angles = floats([bone.get("rotation", (0, 0, 0)) for bone in outline])
        self._decimals = 3 + extra_decimals(clip.tolerance)

    def rotation_values(self, quaternions: Floats) -> Floats:
        if upright := self._clip.format_settings.relative_to_entity:
            in_model = quaternions.copy()
            for joint, parent in enumerate(self._skeleton.parents):
                if parent != NO_PARENT:
                    in_model[:, joint] = rotations.product(in_model[:, parent], quaternions[:, joint])
            quaternions = np.where(np.isin(self._skeleton.names, upright)[:, None], in_model, quaternions)
        return minecraft_space.continuous_angles(quaternions, self._rest_angles)

    def as_quaternions(self, values: Floats) -> Floats:
        return minecraft_space.to_quaternions(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        clip = self._clip
        written: Json = {"loop": _LOOP[clip.loop]}
        if length := float(tracks[0].position.times[-1]):
            written["animation_length"] = rounded(length, 6)
        if clip.format_settings.override_previous_animation:
            written["override_previous_animation"] = True
        written |= {field: _number_or_text(text) for field, text in clip.format_settings.molang.items()}
        bones = {name: self._bone(joint, tracks[joint]) for joint, name in enumerate(self._skeleton.names)}
        # The game rejects a file with an empty "bones".
        if any(bones.values()):
            written["bones"] = {name: bone for name, bone in bones.items() if bone}
        return written | self._events

    def player(self, written: Json) -> Player:
        return ClipPlayer(self._outline, written).poses

    def count_keys(self, written: Json) -> int:
        channels = [bone[key] for bone in written.get("bones", {}).values() for key in CHANNELS if key in bone]
        return sum(len(channel) if isinstance(channel, dict) else 1 for channel in channels)

    def _bone(self, joint: int, tracks: JointTracks) -> Json:
        name, settings = self._skeleton.names[joint], self._clip.format_settings
        rest_position = self._skeleton.rest[joint, :3, 3]
        channels = {
            "rotation": self._channel(tracks.rotation, tracks.rotation.values - self._rest_angles[joint]),
            "position": self._channel(tracks.position, minecraft_space.to_file(tracks.position.values - rest_position)),
            "scale": self._channel(tracks.scale, minecraft_space.swapped(tracks.scale.values), more_decimals=1),
        }
        bone = {key: value for key, value in channels.items() if value != [int(key == "scale")] * 3}
        if name in settings.relative_to_entity:
            # With no rotation at all, the game would not apply `relative_to`.
            return {"relative_to": {"rotation": "entity"}, "rotation": [0, 0, 0.01]} | bone
        if not bone and settings.override_previous_animation and name in self._clip.keyed_bones:
            return {"rotation": [0, 0, 0]}
        return bone

    def _channel(self, track: Track, values: Floats, more_decimals: int = 0) -> Any:
        decimals = self._decimals + more_decimals
        if ((short := values.round(decimals)) == short[0]).all():
            return rounded(values[0], decimals)
        if not (self._dialect.target.has(Feature.STEP_KEYS) and track.steps.any()):
            return NumericKeys(map(time_key, track.times.tolist()), values, decimals)
        rows = rounded(values, decimals)
        times: list[float] = track.times.tolist()
        keys = dict(zip(times, rows, strict=True))
        for index in np.flatnonzero(track.steps):
            arrival = values[index - 1]
            if index > 1:
                # The key an instant earlier goes, and the line that led to it runs on to the step.
                slope = (arrival - values[index - 2]) / (times[index - 1] - times[index - 2])
                arrival = arrival + slope * (times[index] - times[index - 1])
                del keys[times[index - 1]]
            keys[times[index]] = {"pre": rounded(arrival, decimals), "post": rows[index]}
        return {time_key(time): key for time, key in keys.items()}


def with_kept_text(written: Json, clip: BedrockClip) -> Json:
    """Adds what is not keys: the clip's Molang, and the imported fields that Blockrig does not model."""
    foreign = clip.foreign.get("bedrock", {})
    bones = {name: dict(bone) for name, bone in written.get("bones", {}).items()}
    sampled = [
        (name, channel) for name, bone in bones.items() for channel in CHANNELS if isinstance(bone.get(channel), dict)
    ]
    has_keys = any(each not in clip.format_settings.expressions for each in sampled)
    for name, fields in foreign.get("bones", {}).items():
        bones[name] = fields | bones.get(name, {})
    for (name, channel), value in clip.format_settings.expressions.items():
        bones.setdefault(name, {})[channel] = value
    result = (
        written | {key: value for key, value in foreign.items() if key != "bones"} | ({"bones": bones} if bones else {})
    )
    if clip.format_settings.is_endless and not has_keys:
        result.pop("animation_length", None)
    return result


def _number_or_text(molang: str) -> Any:
    return rounded(float(molang), 6) if molang.isascii() and molang.replace(".", "", 1).isdigit() else molang
