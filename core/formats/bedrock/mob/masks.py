"""Makes the clip that takes the other clips off the bones of a strike, so that the strike looks as it does in Blender.

The game adds up the clips that play. Molang's `this` is the sum so far, so a channel of "rest - this" brings a bone
back to rest. Unlike "override_previous_animation", it follows a fade, and so makes nothing jump.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ....files.json_read import Json
from ....linalg.arrays import rounded
from ....model.clip import Loop
from ....model.clip_roles import Role
from ..animation.player import BoneTable
from ..animation.settings import BedrockClip
from ..animation.write import CHANNELS, LOOP_VALUES
from ..entity.wiring import Wiring
from .role_controllers import ACTS

SUFFIX = "_mask"
"""What the short name of a mask has after that of its clip."""
_UNDO_SCALE = "math.abs(this) > 0.001 ? 1 / this : 1"


class Masks:
    """The masks of one geometry's clips. `contents` has the JSON of each of the `clips`, by their identifiers."""

    def __init__(
        self,
        wiring: Wiring,
        model: str,
        bones: BoneTable,
        clips: Mapping[str, BedrockClip],
        contents: Mapping[str, Any],
    ) -> None:
        self._wiring = wiring
        self._model = model
        self._bones = bones
        self._contents = contents
        self._lasting = [key for key, clip in clips.items() if clip.format_settings.role not in (*ACTS, Role.DEATH)]
        self._short_names: dict[str, str] = {}

    def short_name_for(self, short_name: str) -> str:
        """Return the short name of the mask of a listed clip, which is added if need be. It is empty for none."""
        if short_name not in self._short_names:
            identifier = self._wiring.animations[short_name]
            beneath = [self._contents.get(key) for key in self._lasting if key != identifier]
            mask = _mask_for(self._contents.get(identifier), beneath, self._bones)
            listed = self._wiring.add_own_clip(short_name + SUFFIX, self._model, mask) if mask else ""
            self._short_names[short_name] = listed
        return self._short_names[short_name]


def _mask_for(clip: Any, beneath: Iterable[Any], bones: BoneTable) -> Json | None:
    """Return the mask of a written clip, or None if the clips `beneath` it move none of its channels."""
    moved_beneath = {(channel, name) for other in beneath for channel, name, _ in channels_of(other)}
    tracks: Json = {}
    for channel, name, _ in channels_of(clip):
        index = bones.index_of(name)
        if index is None or (channel, name) not in moved_beneath:
            continue
        rest = rounded(bones.this_value(index, channel), 4)
        values = [_UNDO_SCALE] * 3 if channel == "scale" else [f"{each:g} - this" if each else "-this" for each in rest]
        tracks.setdefault(bones.names[index], {})[channel] = values
    if not tracks:
        return None
    # A state waits for all its clips to finish, so the mask must end along with its clip.
    length = clip.get("animation_length")
    timing = {"loop": LOOP_VALUES[Loop.HOLD], "animation_length": length} if length else {"loop": True}
    return timing | {"bones": tracks}


def channels_of(clip: Any) -> Iterator[tuple[str, str, Any]]:
    """Yield the name of each channel that a clip in a file has, its bone's name in lower case, and its JSON."""
    tracks = clip.get("bones") if isinstance(clip, dict) else None
    for name, track in tracks.items() if isinstance(tracks, dict) else ():
        for channel in CHANNELS if isinstance(track, dict) else ():
            if channel in track:
                yield channel, name.lower(), track[channel]
