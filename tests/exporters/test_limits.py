"""One armature, bone parenting, 180° between keys, and the other errors that write nothing."""

import itertools
import math

import bpy
import numpy as np
import pytest

from blockrig import api
from support import bedrock_game, scenes
from support.exports import TARGETS, Export, assert_draws_the_same, drawn_triangles, refusal
from support.motions import spinning
from support.scenes import box, key, limb, rig, skin, to_bone, turn


def culprits(errors):
    return [(error.code, error.object or error.bone) for error in errors]


def test_no_armature():
    box()
    assert culprits(refusal()) == [("no-armature", None)]


def test_several_armatures_need_a_choice():
    limb(name="left")
    right = limb(name="right")
    (error,) = refusal()
    assert error.code == "several-armatures" and '"left", "right"' in error.message
    for choice in ("right", right, right.children[0]):
        assert Export(choice).geometry["description"]["identifier"] == "geometry.right"
    assert refusal("middle")[0].code == "unknown-armature"


@pytest.mark.parametrize("to", TARGETS)
def test_an_armature_inside_a_model(to):
    outer = limb()
    to_bone(limb(name="sword"), outer, "hand")
    assert culprits(refusal(None, to)) == [("nested-armature", "sword")]


def test_each_mesh_without_a_bone_is_named():
    armature = rig()
    to_bone(box("good"), armature)
    skin(box("skinned"), armature, {"body": 1})
    skin(box("only_modifier"), armature, {"body": 1}).parent = None
    box("child").parent = armature
    box("grandchild").parent = bpy.data.objects["child"]
    to_bone(box("orphan"), armature).parent_bone = "gone"
    box("hanging").parent = to_bone(scenes.link("hook"), armature)
    box("scenery")
    assert set(culprits(refusal(armature))) == {
        *(("not-bone-parented", name) for name in ("skinned", "only_modifier", "child", "grandchild", "orphan")),
        ("parented-to-empty", "hanging"),
    }
    assert api.check(armature, "epicfight").ok


def test_fix_exports_each_cube_on_its_bone_and_leaves_the_scene_alone():
    armature = rig({"body": (None, (0, 0, 0), (0, 0, 1)), "head": ("body", (0, 0, 1), (0, 0, 2))})
    mesh = scenes.triangulated(scenes.joined(box("mob", at=(0, 0, 8)), box(size=(2, 2, 2), at=(0, 0, 9))))
    skin(mesh, armature, {"body": (1, range(8)), "head": (1, range(8, 16))})
    hat = box("hat", size=(3, 3, 3), at=(0, 0, 30))
    hat.parent = armature
    before = scenes.state()
    export = Export(armature, fix=True)
    assert scenes.state() == before
    sizes = {name: [cube["size"] for cube in bone["cubes"]] for name, bone in export.bones.items()}
    assert sizes == {"body": [[4, 8, 6]], "head": [[3, 3, 3], [2, 2, 2]]}
    assert not export.warnings
    assert_draws_the_same(export.geometry, drawn_triangles([mesh, hat]))


def test_fix_warns_where_weights_blend():
    armature = limb()
    skin(box("soft"), armature, {"arm": 0.7, "hand": 0.3})
    finding = Export(armature, fix=True).finding("blended-weights")
    assert (finding.object, finding.bone) == ("soft", "arm")


@pytest.mark.parametrize("to", TARGETS)
def test_bone_names_that_differ_only_in_case(to):
    armature = rig({"arm": (None, (0, 0, 0), (0, 0, 1)), "Arm": ("arm", (0, 0, 1), (0, 0, 2))})
    turn(armature, "arm", {1: (0, 0, 0), 5: (9, 0, 0)})
    (error,) = refusal(armature, to)
    assert error.code == "bone-name-clash" and '"arm", "Arm"' in error.message


@pytest.mark.parametrize("bad", [math.nan, math.inf])
@pytest.mark.parametrize("where", ["object", "vertex", "armature", "pose", "key"])
def test_a_transform_that_is_not_finite(where, bad):
    armature = limb()
    cube, hand = bpy.data.objects["arm_cube"], armature.pose.bones["hand"]
    if where == "key":
        key(hand, "location", {1: (0, 0, 0), 9: (1, 0, 0)})[0].keyframe_points[1].co.y = bad
    else:
        vectors = {
            "object": cube.scale,
            "vertex": cube.data.vertices[0].co,
            "armature": armature.location,
            "pose": hand.location,
        }
        vectors[where].x = bad
    expected = {"object": "arm_cube", "vertex": "arm_cube", "armature": "mob"}.get(where, "hand")
    assert culprits(refusal(armature)) == [("non-finite-transform", expected)]


def test_an_armature_without_size_or_bones():
    armature = limb()
    armature.scale.z = 0
    assert culprits(refusal(armature)) == [("flat-armature", "mob")]
    assert culprits(refusal(scenes.link("bare", bpy.data.armatures.new("bare")))) == [("no-bones", "bare")]


@pytest.mark.parametrize("to", TARGETS)
@pytest.mark.parametrize("degrees", [180, 270, 360, -720])
def test_a_wide_rotation_is_split_or_refused(to, degrees):
    armature = spinning({1: (0, 0, 0), 5: (10, 0, 0), 45: (10 + degrees, 0, 0)}, "body", "LINEAR")
    (error,) = refusal(armature, to, wide_rotations="error")
    assert (error.code, error.bone, error.frame) == ("wide-rotation", "body", 5)
    assert f"{abs(degrees)}° between the keys at frames 5 and 45" in error.message

    export = Export(armature, to)
    assert "frames 5 and 45" in export.finding("wide-rotation-split").message
    track = export.tracks["body"]
    if "rotation" in track:
        angles = [value[0] for value in track["rotation"].values()]
    else:
        angles = np.degrees(
            2 * np.unwrap([math.atan2(each["rot"][1], each["rot"][0]) for each in track["transform"]], period=math.pi)
        )
    assert angles[-1] == pytest.approx(10 + degrees, abs=0.01)
    assert np.abs(np.diff(angles)).max() < 180


@pytest.mark.parametrize(
    ("values", "interpolation"),
    [
        ({1: (0, 0, 0), 20: (179, 0, 0)}, "BEZIER"),
        ({1: (0, 0, 0), 10: (170, 0, 0), 20: (340, 0, 0)}, "LINEAR"),
        ({1: (0, 0, 0), 20: (180, 0, 0)}, "CONSTANT"),
    ],
)
def test_what_travels_under_180_between_keys_is_not_wide(values, interpolation):
    assert Export(spinning(values, "arm", interpolation), wide_rotations="error").report.ok


def test_a_parents_turn_is_not_counted_against_its_child():
    armature = spinning({1: (0, 0, 0), 10: (150, 0, 0), 20: (300, 0, 0)}, "body")
    turn(armature, "arm", {1: (0, 0, 0), 20: (20, 0, 0)})
    assert Export(armature, wide_rotations="error").report.ok


@pytest.mark.parametrize("scale", [1, 0.5])
@pytest.mark.parametrize(("degrees", "culprit"), [(179, []), (181, [("wide-rotation", "arm")])])
def test_on_a_rig_with_constraints_a_turn_is_measured_against_the_parent(degrees, culprit, scale):
    armature = spinning({1: (0, 0, 0), 20: (-100, 0, 0)}, "body", "LINEAR")
    turn(armature, "arm", {1: (0, 0, 0), 20: (degrees, 0, 0)})
    key(armature.pose.bones["body"], "scale", {1: (scale,) * 3})
    armature.pose.bones["hand"].constraints.new("LIMIT_LOCATION")
    assert culprits(api.check(armature, wide_rotations="error").errors) == culprit


def test_a_wide_turn_of_the_armature_object_is_named():
    armature = limb()
    key(armature, "rotation_euler", {1: (0, 0, 0), 20: (0, 0, 360)})
    assert culprits(refusal(armature, wide_rotations="error")) == [("wide-rotation", "mob")]


def test_a_step_of_half_a_turn_is_never_written_as_one():
    armature = spinning({1: (0, 0, 0), 13: (180, 0, 0)}, "body", "CONSTANT")
    track = Export(armature, "epicfight").tracks["body"]
    assert all(abs(np.dot(a["rot"], b["rot"])) > 0.5 for a, b in itertools.pairwise(track["transform"]))
    assert track["time"][-1] - track["time"][1] < 0.002
    assert culprits(refusal(armature, "tiedup")) == [("wide-rotation-in-tick", "body")]


def test_the_models_own_setting_refuses_wide_rotations():
    armature = spinning({1: (0, 0, 0), 20: (360, 0, 0)})
    armature.data.blockrig.wide_rotations = "error"
    assert refusal(armature)[0].code == "wide-rotation"
    geometry = Export(armature, wide_rotations="split").geometry
    assert len(list(bedrock_game.faces(geometry))) == 18


@pytest.mark.parametrize("to", ["bedrock", "epicfight", "bbmodel"])
def test_a_stray_far_key_is_refused_before_any_clip_is_sampled(tmp_path, to):
    armature = spinning({1: (0, 0, 0), 9: (10, 0, 0)})
    scenes.name_action(armature, "a_short_one", keep_active=False)
    turn(armature, "arm", {1: (0, 0, 0), 900_000: (10, 0, 0)})
    scenes.name_action(armature, "stray")
    with pytest.raises(api.BlockrigError) as raised:
        next(api.export_steps(armature, to, out=tmp_path / "pack"))
    assert [(error.code, error.clip) for error in raised.value.report.errors] == [("clip-too-long", "stray")]
    assert api.export(armature, to, out=tmp_path / "pack", actions=["a_short_one"]).ok


@pytest.mark.parametrize("expression", ["no_such_name", "open('file')"])
def test_a_driver_that_fails_or_is_blocked_is_an_error(expression):
    armature = spinning({1: (0, 0, 0), 20: (30, 0, 0)})
    armature.pose.bones["hand"].driver_add("location", 0).driver.expression = expression
    (error,) = refusal(armature)
    assert (error.code, error.bone) == ("driver-failed", "hand")
