"""A turn of 180° or more between two of Blender's keys is found, and nothing else is."""

import numpy as np
import pytest

from blockrig.core.motion.wide_rotations import Travel
from support.array_rigs import REST, X, clip_of, limb, sample, scaled, turned, whole_skeleton


def wide_rotations(clip, skeleton, motion, refuse):
    travel = Travel(clip, skeleton)
    travel.add(motion)
    return travel.findings(refuse)


def findings_for(degrees_by_frame, refuse=True, scale=1):
    """Return the findings for a bone that turns linearly between these keys, and for its child, which is still."""
    frames = tuple(degrees_by_frame)
    clip = clip_of(key_frames=frames, rotation_keys={"a": frames, "b": (0, 20)})

    def motion(time):
        degrees = np.interp(20 * time, frames, list(degrees_by_frame.values()))
        return [turned(X, degrees) @ scaled(scale, scale, scale), REST]

    model = limb(2)
    return list(wide_rotations(clip, whole_skeleton(model), sample(model, motion, clip), refuse))


@pytest.mark.parametrize("scale", [1, 0.5])
@pytest.mark.parametrize("degrees", [180, 360, -400])
def test_a_wide_rotation_is_found(degrees, scale):
    (finding,) = findings_for({0: 0, 4: 10, 20: 10 + degrees}, scale=scale)
    assert (finding.code, finding.bone, finding.frame) == ("wide-rotation", "a", 4)
    assert f"{abs(degrees)}° between the keys at frames 4 and 20" in finding.message


@pytest.mark.parametrize("degrees_by_frame", [{0: 0, 20: 179.9}, {0: 0, 10: 170, 20: 340}])
def test_less_than_half_a_turn_between_keys_is_not_wide(degrees_by_frame):
    assert findings_for(degrees_by_frame) == []


@pytest.mark.parametrize(("refuse", "code"), [(True, "wide-rotation"), (False, "wide-rotation-split")])
def test_one_finding_lists_all_wide_rotations_of_a_bone(refuse, code):
    (finding,) = findings_for({0: 0, 8: 200, 12: 210, 20: -60}, refuse)
    assert (finding.code, finding.frame) == (code, 0)
    assert "0..8 (200°), 12..20 (270°)" in finding.message


def test_a_step_does_not_travel():
    model = limb()
    clip = clip_of(key_frames=(0, 20), step_frames=(20,), rotation_keys={"a": (0, 20)})
    motion = sample(model, lambda time: [turned(X, 0 if time < 1 else 180)], clip)
    assert list(wide_rotations(clip, whole_skeleton(model), motion, True)) == []
