"""A mob whose clips have worked numbers, and runs of an exported pack."""

import json
import tempfile
from pathlib import Path

import bpy
import numpy as np

from blockrig import api

from . import bedrock_game, scenes

PX = 1 / 16
LEG = 12
PIVOTS = {
    "body": (None, (0, 0, LEG)),
    "head": ("body", (0, 0, 24)),
    "arm": ("body", (-5, 0, 22)),
    "legL": (None, (2, 0, LEG)),
    "legR": (None, (-2, 0, LEG)),
}
CUBES = {"body": ((8, 4, 12), 18), "head": ((8, 8, 8), 28), "arm": ((4, 4, 12), 18)}
TURNS = {
    "idle": {"arm": {0: -10, 10: -20, 20: -10}},
    "walk": {"legL": {0: 30, 10: -30, 20: 30}, "legR": {0: -30, 10: 30, 20: -30}, "arm": {0: -40, 10: 40, 20: -40}},
    "run": {"legL": {0: 50, 5: -50, 10: 50}, "legR": {0: -50, 5: 50, 10: -50}},
    "attack": {"arm": {0: 0, 10: -120, 20: 0}},
    "death": {"body": {0: 0, 10: 80}},
}
"""Degrees about X by frame, at 20 frames a second."""


def biped(*clips, name="mob"):
    """Its bones point up, and the keys are linear. `clips` are keys of `TURNS`."""
    bones = {
        bone: (parent, np.array(at) * PX, (np.array(at) + np.array((0, 0, 4))) * PX)
        for bone, (parent, at) in PIVOTS.items()
    }
    armature = scenes.rig(bones, name)
    for bone, (_, (x, _, _)) in PIVOTS.items():
        size, height = CUBES.get(bone, ((4, 4, LEG), LEG / 2))
        scenes.to_bone(scenes.box(f"{name}_{bone}", size, (x, 0, height)), armature, bone)
    bpy.context.scene.render.fps = 20
    for clip in clips:
        add_clip(armature, clip, TURNS[clip])
    return armature


def add_clip(armature, title, turns=None, **settings):
    """By default, the arm rises and falls in half a second."""
    armature.animation_data_create().action = None
    for bone, keys in (turns or {"arm": {0: 0, 5: 60, 10: 0}}).items():
        scenes.turn(armature, bone, {frame: (degrees, 0, 0) for frame, degrees in keys.items()}, "LINEAR")
    action = scenes.name_action(armature, title, keep_active=False)
    for key, value in settings.items():
        setattr(action.blockrig, key, value)
    return action


class Run:
    """A simulation of a pack. `inputs` has queries by their short names, and `attack_time`."""

    def __init__(self, pack, scenario="stand", seconds=4, entity=None, **inputs):
        named = {f"{'v' if name == 'attack_time' else 'q'}.{name}": value for name, value in inputs.items()}
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "trace.json")
            self.report = api.simulate(pack, out=out, entity=entity, scenario=scenario, seconds=seconds, inputs=named)
            self.frames = json.loads(out.read_text())["frames"]

    def at(self, seconds):
        return self.frames[round(seconds * 60)]

    def clips_at(self, seconds):
        """The short names of the actions that play."""
        names = {name.rpartition(".")[2] for name in self.at(seconds)["clips"]}
        return {name for name in names if not name.endswith(("_mask", "look_at_target"))}

    def angles(self, bone, axis=0):
        return np.array(
            [frame["bones"].get(bone.lower(), {}).get("rotation", (0, 0, 0))[axis] for frame in self.frames]
        )

    def starts(self, *clips):
        """The seconds at which the weight of each of these clips starts to rise, with its short name."""
        found = []
        for before, frame in zip([{"clips": {}}, *self.frames], self.frames, strict=False):
            new = [name.rpartition(".")[2] for name in frame["clips"] if name not in before["clips"]]
            found += [(round(frame["time"], 1), name) for name in new if name in clips]
        return found

    def largest_step(self):
        """The most degrees by which any bone turns from one frame to the next."""
        bones = {bone for frame in self.frames for bone in frame["bones"]}
        steps = [np.diff(self.angles(bone, axis)) for bone in bones for axis in range(3)]
        return max(np.abs((each + 180) % 360 - 180).max() for each in steps)


def deformations(geometry, frame):
    """Each bone's matrix in a frame of a trace, by the tests' own player."""
    tracks = {
        bone["name"]: frame["bones"][bone["name"].lower()]
        for bone in geometry["bones"]
        if bone["name"].lower() in frame["bones"]
    }
    return bedrock_game.deformations(geometry, {"bones": tracks}, 0.0)
