"""Finds a pose that jumps when a controller changes its state."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from .....cubes import minecraft_space
from .....linalg.arrays import Floats
from .....report import codes
from .....report.findings import Finding
from ...animation.player_fast import CHANNEL_ORDER
from ..frames import Frame, Switch
from ..pose import bone_table_of
from ..stage import FRAMES_PER_SECOND, Simulation

_LEAST_DEGREES = 15.0
_TIMES_ITS_SPEED = 3.0
"""A bone jumps if it turns this many times as far as in the frame before and in the frame after."""
_FRAMES = 4
_MOST_OF_A_FADE = 0.5


class JumpWatcher:
    """Keeps the last four frames, and measures the step between the two in the middle."""

    def __init__(self, simulation: Simulation) -> None:
        self._entity = simulation.entity
        self._frames: deque[Frame] = deque(maxlen=_FRAMES)
        self._found: dict[tuple[str, str, str], Finding] = {}

    def watch(self, frame: Frame) -> None:
        """Measure the jump of the frame before this one, if a switch took effect in it."""
        frames = self._frames
        frames.append(frame)
        if len(frames) < _FRAMES:
            return
        if frames[2].switches:
            self._measure([switch for switch in frames[2].switches if not _fades(switch)], frames[1])
        if frames[1].switches:
            # A fade keeps the old pose in the frame of its switch, so one that is too short jumps a frame later.
            self._measure([switch for switch in frames[1].switches if _fades_at_once(switch)], frames[0])

    def findings(self) -> Iterator[Finding]:
        """Yield a warning for the worst bone of each transition that jumps."""
        yield from self._found.values()

    def _measure(self, switches: list[Switch], before_switches: Frame) -> None:
        frame, definition = self._frames[2], self._entity.definition
        # A model that is exchanged for another, as a baby is, has no pose to keep.
        drawn = [[layer.geometry for layer in each.layers[:1]] for each in self._frames]
        geometry = definition.geometries.get(drawn[2][0].lower()) if drawn[2] else None
        switches = [switch for switch in switches if _key_of(switch) not in self._found]
        # A clip that the packs lack may well join the two poses.
        switches = [
            each for each in switches if definition.missing_in(each.left) == definition.missing_in(each.entered)
        ]
        if geometry is None or drawn[1] != drawn[2] or not switches:
            return
        bones = bone_table_of(geometry)
        angles = np.concatenate([each.pose.channels_for(bones).rotation for each in self._frames], axis=2)
        before, jump, after = _degrees_between(bones.rest_angles.T[..., None] + angles).T
        jump = np.where(jump > _TIMES_ITS_SPEED * np.maximum(before, after), jump, 0)
        hidden = set(frame.layers[0].hidden) | set(self._frames[1].layers[0].hidden)
        for switch in switches:
            moved = self._bones_turned_by(switch, before_switches, frame) - hidden
            own = np.where([name.lower() in moved for name in bones.names], jump, 0)
            if own.max(initial=0) >= _LEAST_DEGREES:
                self._found[_key_of(switch)] = _finding(switch, bones.names[own.argmax()], own.max(), frame.time)

    def _bones_turned_by(self, switch: Switch, before: Frame, after: Frame) -> set[str]:
        """Return the lower-case names of the bones that this switch turns, and not another in the same frame."""
        definition, rows = self._entity.definition, self._entity.rows
        entries = switch.left.animations + switch.entered.animations
        played = [
            definition.animations[name] for each in entries if (name := each.name.lower()) in definition.animations
        ]
        for animation in played:
            played += [child for child in definition.children_of(animation) if child not in played]
        change = np.zeros((len(rows), 3))
        overridden: set[str] = set()
        for sign, frame in ((-1, before), (1, after)):
            for turn in frame.turns:
                if turn.clip in played and turn.values is not None:
                    change += sign * turn.values[:, CHANNEL_ORDER.index("rotation")]
                    if turn.clip.file_clip.override_previous_animation:
                        overridden.update(name.lower() for name in turn.clip.file_clip.bones)
        return overridden | {name for name, row in rows.items() if np.abs(change[row]).sum() >= _LEAST_DEGREES / 2}


def _key_of(switch: Switch) -> tuple[str, str, str]:
    return switch.controller.identifier, switch.left.name, switch.entered.name


def _fades(switch: Switch) -> bool:
    """Return whether a switch starts with the old state's whole weight, so that any jump has another cause."""
    return switch.left.fade is not None and switch.left.fade[1][0] >= 1


def _fades_at_once(switch: Switch) -> bool:
    """Return whether a switch has a fade, but most of that is over within one frame."""
    fade, seconds = switch.left.fade, 1 / FRAMES_PER_SECOND
    if fade is None or not _fades(switch):
        return False
    return seconds >= fade[0][-1] or float(np.interp(seconds, *fade)) < _MOST_OF_A_FADE


def _degrees_between(angles: Floats) -> Floats:
    """Return how far each bone turns from one time to the next. `angles` has the shape (3, bones, times)."""
    matrices = minecraft_space.to_matrix_stack(angles)
    cosines = ((matrices[..., 1:] * matrices[..., :-1]).sum(axis=(0, 1)) - 1) / 2
    return np.asarray(np.degrees(np.arccos(cosines.clip(-1, 1))))


def _finding(switch: Switch, bone: str, degrees: float, time: float) -> Finding:
    template = (
        'The bone "{bone}" jumps by {degrees}° at {time} s, when the controller "{controller}" goes from the state '
        '"{left}" to "{entered}".'
    )
    args = {
        "bone": bone,
        "degrees": f"{degrees:.0f}",
        "time": f"{time:.2f}",
        "controller": switch.controller.identifier,
        "left": switch.left.name,
        "entered": switch.entered.name,
    }
    remedy = None
    if _fades(switch):
        remedy = 'Make the "blend_transition" of the state that is left longer. It is in seconds, and 0.2 is usual.'
    node = switch.left.node
    return codes.POSE_JUMPS(
        template, args=args, remedy=remedy, bone=bone, file=str(node.file), path=node.path, magnitude=degrees
    )
