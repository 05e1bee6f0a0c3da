"""Plays an emote file of version 3 with linear keys, as the game's own model parts do. It shares no code with Blockrig.

Those have y pointing down from the neck, and the whole player is turned upside down around them.
"""

import numpy as np

from .blockbench_player import about, turn

RESTS = {"head": (0, 0, 0), "torso": (0, 0, 0), "rightArm": (-5, 2, 0), "leftArm": (5, 2, 0)}
RESTS |= {"rightLeg": (-1.9, 12, 0.1), "leftLeg": (1.9, 12, 0.1)}
_TO_BLENDER = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 24], [0, 0, 0, 16]]) / 16
_WORLD_TO_BLENDER = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])


def _moved(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def value(emote, part, name, tick, rest=0):
    keys = [(move["tick"], move[part][name]) for move in emote["moves"] if name in move.get(part, {})]
    return np.interp(tick, *zip(*keys, strict=True)) if keys else rest


def _own(emote, part, tick, rest):
    def three(names, defaults):
        return [value(emote, part, name, tick, default) for name, default in zip(names, defaults, strict=True)]

    scale = np.diag([*three(("scaleX", "scaleY", "scaleZ"), (1, 1, 1)), 1])
    return _moved(three("xyz", rest)) @ turn(three(("pitch", "yaw", "roll"), (0, 0, 0))) @ scale


def deformation(emote, part, tick, is_bent_half=False):
    """Returns what takes the points of a part from rest to their pose, in Blender's space."""
    body = _moved((0, 0.75, 0)) @ _own(emote, "body", tick, (0, 0, 0)) @ _moved((0, -0.75, 0))
    body = _WORLD_TO_BLENDER @ body @ _WORLD_TO_BLENDER
    rest = np.array(RESTS[part])
    # A leg's box and its pivot both stand a tenth of a pixel further back than in Blender.
    own = _moved((0, 0, -rest[2])) @ _own(emote, part, tick, rest)
    if is_bent_half:
        middle = np.array([0, 4 if part.endswith("Arm") else 6, 0])
        own = own @ _moved(middle) @ about(0, value(emote, part, "bend", tick)) @ _moved(-middle)
    return body @ _TO_BLENDER @ own @ _moved(-rest * (1, 1, 0)) @ np.linalg.inv(_TO_BLENDER)
