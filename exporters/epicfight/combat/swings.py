"""Follows the blade through the sampled motion of an attack."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bpy.types import Object

from ....core.files.json_node import Node
from ....core.formats.epicfight.combat import swing
from ....core.formats.epicfight.model.biped import COORD
from ....core.formats.epicfight.read import read_constructor
from ....core.formats.epicfight.settings import EpicFightClip, Phase
from ....core.linalg import transform_stack
from ....core.linalg.arrays import Floats, floats, interpolated, lengths
from ....core.motion.sampling import Motion
from ....core.report.findings import Finding
from ....scene import settings
from ....scene.epicfight import read_combat
from ..converted import GameModel

_STEPS_OF_A_HIT = 24
_USUAL_TIP = (0, 0, -1)
_TOOLS = ("Tool_R", "Tool_L")


class SwingCheck:
    """The blades of one model."""

    def __init__(self, armature: Object, game_model: GameModel) -> None:
        self._skeleton = game_model.skeleton
        self._root = next(index for index, name in enumerate(self._skeleton.names) if name != COORD)
        self._tip = floats(_USUAL_TIP)
        for moves in settings.of_model(armature).move_sets[:1]:
            collider, _ = read_combat.blade_of(moves, armature)
            self._tip = floats(collider.center) - (0, 0, collider.size[2])

    def findings(self, clip: EpicFightClip, command: str, motion: Motion) -> Iterator[Finding]:
        """Yield a warning for each poor hit in the constructor that is written for a clip."""
        if not clip.format_settings.clip_class.is_attack:
            return
        for number, phase in enumerate(read_constructor(Node(command, Path(clip.source))).phases, 1):
            if phase.settings.joint in self._skeleton.names:
                times = np.linspace(phase.times[2], phase.times[3], _STEPS_OF_A_HIT)
                tip = interpolated(times, motion.times, self._path_of(phase.settings, motion))
                stands_at = interpolated(times[:1], motion.times, self._travel(motion))
                yield from swing.hit_findings(clip.source, number, tip - stands_at)

    def hits_in(self, motion: Motion) -> tuple[str, list[tuple[float, float]]]:
        """Return the joint that strikes, and the seconds at which each of its hits starts and ends."""
        names = self._skeleton.names
        joints = [name for name in _TOOLS if name in names] or [name for name in names if name != COORD]
        paths = {name: self._path_of(Phase(joint=name), motion) for name in joints}
        ways = {name: lengths(np.diff(path, axis=0)).sum() for name, path in paths.items()}
        # A fighter swings the free arm too, so the left hand must clearly lead.
        joint = max(joints, key=lambda name: ways[name] / (2 if name == _TOOLS[1] else 1))
        travel = self._travel(motion)
        return joint, swing.hits_of(motion.times, paths[joint], paths[joint][:, 1] - travel[:, 1])

    def lunge_in(self, motion: Motion) -> float:
        """Return how many blocks a clip carries the fighter forwards."""
        return float(self._travel(motion)[:, 1].max(initial=0))

    def _travel(self, motion: Motion) -> Floats:
        root = self._matrices(self._root, motion)[:, :3, 3]
        return np.asarray((root - self._skeleton.rest_matrices[self._root, :3, 3]) * (1, 1, 0))

    def _path_of(self, phase: Phase, motion: Motion) -> Floats:
        """Return where the far end of a phase's collider is in each sample."""
        joint = self._skeleton.names.index(phase.joint)
        if phase.box:
            tip = floats(phase.box[3:]) - (0, 0, phase.box[2])
        else:
            # A bone points along its Y axis.
            tip = self._tip if phase.joint in _TOOLS else floats([0, 0.25, 0])
        return np.asarray((self._matrices(joint, motion) @ np.append(tip, 1))[:, :3])

    def _matrices(self, joint: int, motion: Motion) -> Floats:
        bone = self._skeleton.joints[joint].bones[0]
        deformations = transform_stack.as_matrices(motion.samples.deformations[:, :, [bone]])[:, 0]
        return np.asarray(deformations @ self._skeleton.rest_matrices[joint])
