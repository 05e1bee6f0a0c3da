"""The bound, judged by a second player against Blender's own pose."""

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import scenes
from support.exports import TARGETS, Export, assert_plays_the_same, measured_error, refusal
from support.motions import MOTIONS, SWING, TOO_FAST_FOR_TICKS, swinging
from support.scenes import key, limb, turn
from support.strategies import EASED, EASINGS, RIGS


@pytest.mark.parametrize("to", ["bedrock", "epicfight", "tiedup"])
@pytest.mark.parametrize("name", list(MOTIONS))
def test_every_kind_of_motion_stays_within_the_bound(name, to):
    armature = MOTIONS[name]()
    if to == "tiedup" and name in TOO_FAST_FOR_TICKS:
        assert [error.code for error in refusal(armature, to)] == ["wide-rotation-in-tick"]
        return
    export = Export(armature, to)
    # TiedUp's own joint is "Head".
    assert export.warnings <= {"not-the-biped"} | ({"joint-miscased"} if "head" in armature.data.bones else set())
    (result,) = export.report.clips
    angle, distance = measured_error(export)
    assert angle <= 0.5 and distance <= 0.25
    # The report may miss only the tenth of the tolerance that can hide between samples.
    assert angle - 0.05 <= result.angle.error <= 0.5
    assert distance - 0.025 <= result.distance.error <= 0.25


@pytest.mark.parametrize("easing", EASINGS)
@pytest.mark.parametrize("interpolation", EASED)
def test_every_easing(interpolation, easing):
    assert_plays_the_same(Export(swinging(interpolation, easing)))


@pytest.mark.parametrize("name", ["Constant keys", "Stepped modifier", "Through gimbal lock", "Scale held at zero"])
def test_geckolib_follows_with_plain_keys(name):
    export = Export(MOTIONS[name](), "geckolib")
    assert_plays_the_same(export)
    assert "pre" not in str(export.clip)


@pytest.mark.parametrize("to", TARGETS)
def test_tolerance_scales_both_bounds_and_the_keys(to):
    armature = swinging()
    exports = {degrees: Export(armature, to, tolerance=degrees) for degrees in (0.02, 0.5, 4)}
    for degrees, export in exports.items():
        assert_plays_the_same(export, degrees)
    tight, usual, loose = (export.report.clips[0].keys for export in exports.values())
    assert tight > usual > loose


def test_a_clips_own_tolerance_wins():
    armature = swinging()
    armature.animation_data.action.blockrig.tolerance = 0.05
    assert_plays_the_same(Export(armature, tolerance=3), 0.05)


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_errors_down_a_long_chain_share_one_budget(to):
    bones = {f"b{n}": (f"b{n - 1}" if n else None, (0, n / 2, 1), (0, n / 2 + 0.5, 1)) for n in range(14)}
    armature = scenes.rig(bones)
    for name in bones:
        turn(armature, name, {1: (0, 0, 0), 12: (14, 0, 6), 24: (-9, 3, 0)})
    assert_plays_the_same(Export(armature, to))


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
@pytest.mark.parametrize("scale", [(0.01, 0.01, 0.01), (-2, 2, 2)])
def test_the_armatures_rotation_and_scale_are_baked_in(to, scale):
    armature = swinging()
    armature.location, armature.rotation_euler, armature.scale = (3, 1, 2), (1.5708, 0, 0.4), scale
    export = Export(armature, to)
    assert export.warnings == ({"odd-size"} if scale[0] == 0.01 else set())
    assert_plays_the_same(export)


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_shear_is_a_finding_with_bone_and_frame(to):
    armature = limb()
    armature.data.bones["hand"].inherit_scale = "NONE"
    key(armature.pose.bones["arm"], "scale", {1: (1, 1, 1), 10: (1, 2.5, 1), 20: (1, 1, 1)})
    export = Export(armature, to)
    finding = export.finding("pose-not-held")
    assert (finding.severity, finding.bone, finding.frame) == ("warning", "hand", pytest.approx(10, abs=1))
    assert export.report.clips[0].distance.error == pytest.approx(measured_error(export)[1], rel=0.05)


def test_motion_that_no_sampling_can_follow_is_a_finding():
    armature = limb()
    turn(armature, "body", {1: (0, 0, 0), 40: (0, 5, 0)})
    armature.pose.bones["hand"].driver_add("rotation_euler", 0).driver.expression = "sin(frame * 977) * 0.2"
    assert "jitters" in Export(armature).finding("over-tolerance").message


def test_tiedup_reports_the_error_between_ticks():
    export = Export(swinging("CONSTANT"), "tiedup")
    (result,) = export.report.clips
    assert result.angle.error < 0.01
    assert result.angle_between_ticks.error > 70
    assert export.finding("between-ticks").bone in ("arm", "hand")


def test_a_bone_relative_to_the_entity_still_shows_blenders_pose():
    armature = swinging()
    turn(armature, "body", SWING)
    armature.animation_data.action.blockrig.relative_to_entity.add().name = "hand"
    export = Export(armature)
    assert export.tracks["hand"]["relative_to"] == {"rotation": "entity"}
    assert_plays_the_same(export)


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
@given(
    plan=RIGS,
    fps=st.sampled_from((12, 24, 30, 60)),
    start=st.integers(-30, 300),
)
def test_random_rigs_and_curves(to, plan, fps, start):
    scenes.reset()
    bpy.context.scene.render.fps = fps
    tails = [[head + along for head, along in zip(bone["head"], bone["along"], strict=True)] for bone in plan]
    armature = scenes.rig(
        {f"b{n}": (bone["parent"], bone["head"], tails[n], bone["roll"]) for n, bone in enumerate(plan)}
    )
    for n in range(len(plan)):
        scenes.to_bone(scenes.box(at=[16 * each for each in tails[n]], turn=(10 * n, 20, 0)), armature, f"b{n}")
    for n, bone in enumerate(plan):
        posed = armature.pose.bones[f"b{n}"]
        posed.rotation_mode = bone["mode"]
        for channel in ("rotation", "location", "scale"):
            if bone[channel]:
                values, *shape = bone[channel]
                values = {start + frame: value for frame, value in values.items()}
                turn(armature, posed.name, values, *shape) if channel == "rotation" else key(
                    posed, channel, values, *shape
                )
    action = armature.animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, start, start + 12

    export = Export(armature, to)
    assert not export.warnings
    assert_plays_the_same(export)
