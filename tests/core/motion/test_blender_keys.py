"""Keyframes that are fitted for Blender follow the motion in every rotation mode."""

import math

import numpy as np
import pytest

from blockrig.core.motion.blender_keys import fit_keyframes
from blockrig.core.report.findings import Report
from support.array_rigs import (
    FPS,
    X,
    Y,
    Z,
    clip_of,
    limb,
    moved,
    pose_of,
    quaternion_matrix,
    scaled,
    turned,
    value_at,
    whole_skeleton,
    worst_errors,
)


def keys_for(model, motion, modes):
    def bases(frames):
        matrices = np.array([motion(frame / FPS) for frame in frames])
        return matrices, np.ones((*matrices.shape[:2], 3))

    report = Report()
    keys = fit_keyframes(clip_of(), whole_skeleton(model), modes, bases, report)
    assert report.findings == []
    return keys


def basis_at(keys, mode, time):
    """Return the basis matrix that Blender makes of a bone's linear keys."""
    value = {name: value_at({"times": key.frames / FPS, "values": key.values}, time) for name, key in keys.items()}
    if mode == "QUATERNION":
        rotation = quaternion_matrix(value["rotation_quaternion"])
    else:
        rotation = np.eye(4)
        for axis in map("XYZ".index, mode):
            rotation = turned(np.eye(3)[axis], math.degrees(value["rotation_euler"][axis])) @ rotation
    return moved(*value["location"]) @ rotation @ scaled(*value["scale"])


def tumbling(time):
    return [moved(y=time**2) @ turned((1, 2, 3), 100 * time), turned(Z, 40 * math.sin(5 * time)) @ turned(X, 60 * time)]


def past_gimbal_lock(time):
    return [turned(Z, 150 * time) @ turned(Y, 0.5), turned(X, 10)]


@pytest.mark.parametrize(
    ("motion", "modes"),
    [
        (tumbling, ("XYZ", "XZY")),
        (tumbling, ("YXZ", "YZX")),
        (tumbling, ("ZXY", "ZYX")),
        (tumbling, ("QUATERNION", "QUATERNION")),
        (tumbling, ("QUATERNION", "XYZ")),
        (past_gimbal_lock, ("XZY", "XZY")),
    ],
)
def test_the_keys_stay_within_the_tolerance(motion, modes):
    model = limb(2, tilt=30)
    keys = keys_for(model, motion, modes)

    def played_at(time):
        return pose_of(model, [basis_at(bone, mode, time) for bone, mode in zip(keys, modes, strict=True)])

    degrees, pixels = worst_errors(model, motion, played_at)
    assert degrees <= 0.5
    assert pixels <= 0.25


def test_a_still_channel_gets_one_key():
    (keys,) = keys_for(limb(), lambda time: [moved(x=time) @ turned(X, 90)], ["XYZ"])
    assert keys["location"].frames.tolist() == [0, 20]
    assert keys["rotation_euler"].values == pytest.approx(np.array([[math.pi / 2, 0, 0]]))
    assert keys["scale"].values.tolist() == [[1, 1, 1]]


def test_a_step_after_a_hold_is_one_constant_key():
    (keys,) = keys_for(limb(), lambda time: [moved(x=0 if time < 0.5 else 1)], ["XYZ"])
    assert keys["location"].frames.tolist() == [0, 10, 20]
    assert keys["location"].interpolations == ["CONSTANT", "LINEAR", "LINEAR"]


def test_the_keys_of_a_step_are_too_far_apart_for_blender_to_merge():
    (keys,) = keys_for(limb(), lambda time: [moved(x=time if time < 0.5 else 2)], ["XYZ"])
    assert keys["location"].frames == pytest.approx([0, 9.98, 10, 20])
    assert keys["location"].values[:, 0] == pytest.approx([0, 0.499, 2, 2], abs=1e-5)
    assert keys["location"].interpolations == ["LINEAR", "CONSTANT", "LINEAR", "LINEAR"]
