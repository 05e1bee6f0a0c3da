"""Clips in windows. The windows are made so small here that a short clip has several."""

import math

import bpy
import pytest

from blockrig.core.motion import windows
from blockrig.core.motion.fitting import ClipFitter
from support import motions, scenes
from support.exports import Export, assert_plays_the_same, refusal
from support.scenes import key, limb, turn


@pytest.fixture
def both_ways(monkeypatch):
    def export(armature, to="bedrock", **options):
        whole = Export(armature, to, cache=False, **options)
        with monkeypatch.context() as patch:
            seen, add = [], ClipFitter.add
            patch.setattr(ClipFitter, "add", lambda fitter, motion: seen.append(motion) or add(fitter, motion))
            patch.setattr(windows, "_POSES_IN_A_WHOLE_CLIP", 1)
            patch.setattr(windows, "_POSES_IN_A_WINDOW", 1)
            in_windows = Export(armature, to, cache=False, **options)
        assert len(seen) > 2
        assert [each.message for each in in_windows.report.findings] == [each.message for each in whole.report.findings]
        assert in_windows.report.clips[0].keys <= 1.05 * whole.report.clips[0].keys
        assert in_windows.report.clips[0].length == whole.report.clips[0].length
        return in_windows

    return export


def fast_and_slow():
    """One bone needs a key every few frames, and the others hardly any."""
    armature = limb()
    turn(armature, "hand", {frame: (30 * math.sin(frame), 20 * math.cos(frame), 0) for frame in range(1, 100, 7)})
    turn(armature, "arm", {1: (0, 0, 0), 99: (8, 0, 3)})
    key(armature.pose.bones["body"], "location", {1: (0, 0, 0), 99: (0, 2, 0)}, "LINEAR")
    return armature


def spinning():
    return motions.spinning({1: (0, 0, 0), 30: (500, 0, 0), 100: (900, 400, 200)}, interpolation="LINEAR")


def stepping():
    """Some steps are on the ends of windows, which are 24 frames long."""
    return motions.spinning({frame: (frame, 0, 0) for frame in (1, 25, 26, 48, 73, 90)}, interpolation="CONSTANT")


def looping_at_an_odd_rate():
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1.001
    armature = motions.spinning({4001: (0, 0, 0), 4040: (50, 20, 0), 4100: (0, 0, 0)})
    armature.animation_data.action.use_cyclic = True
    return armature


def reaching():
    target = scenes.link("target")
    key(target, "location", {1: (0.8, -0.3, 0.7), 30: (0.5, -0.5, 1.1), 80: (0.6, -0.2, 1.4)})
    armature = motions.reaching(target)
    turn(armature, "body", {80: (0, 10, 0)})
    return armature


@pytest.mark.parametrize("to", ["bedrock", "epicfight", "tiedup"])
@pytest.mark.parametrize("build", [fast_and_slow, spinning, stepping, looping_at_an_odd_rate, reaching])
def test_a_clip_in_windows_holds_the_bound_with_no_more_keys(both_ways, build, to):
    assert_plays_the_same(both_ways(build(), to))


def test_keys_on_a_grid_stay_on_it(both_ways):
    (project,) = both_ways(fast_and_slow(), "bbmodel").having("animations")
    (clip,) = project["animations"]
    steps = [key["time"] * clip["snapping"] for each in clip["animators"].values() for key in each["keyframes"]]
    assert steps == pytest.approx(list(map(round, steps)), abs=0.01)


def test_an_emote_finds_the_pose_that_it_loops_from_in_any_window(both_ways):
    armature = motions.waving_player()
    turn(armature, "rightArm", {48: (-40, 0, 0), 72: (-90, 0, 0), 96: (-40, 0, 0)})
    stored = armature.animation_data.action.blockrig
    stored.loop_from = 40
    assert "loop-seam" not in both_ways(armature, "emote").codes
    stored.loop_from = 60
    assert "loop-seam" in both_ways(armature, "emote").codes


def test_a_motion_that_needs_many_samples_gets_shorter_windows(monkeypatch):
    armature = fast_and_slow()
    monkeypatch.setattr(windows, "_MOST_POSES", 900)
    sizes, add = [], ClipFitter.add
    monkeypatch.setattr(
        ClipFitter, "add", lambda fitter, motion: sizes.append(len(motion.times)) or add(fitter, motion)
    )
    assert_plays_the_same(Export(armature))
    assert len(sizes) > 1 and max(sizes) <= 900 / 4


def test_a_full_disk_is_an_error_with_its_cause(monkeypatch, tmp_path):
    def full():
        raise OSError(28, "No space left on device")

    armature = fast_and_slow()
    monkeypatch.setattr(windows, "_POSES_IN_A_WHOLE_CLIP", 1)
    monkeypatch.setattr(windows, "_POSES_IN_A_WINDOW", 1)
    monkeypatch.setattr("tempfile.TemporaryFile", full)
    (error,) = refusal(armature)
    assert error.code == "write-failed" and "No space left" in error.message
