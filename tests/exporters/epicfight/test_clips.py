"""Epic Fight and TiedUp: constructors, joints and armatures."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blockrig import api
from blockrig.core.formats.epicfight.model.biped import BIPED
from support import scenes
from support.exports import Export, assert_plays_the_same, read_json, refusal
from support.motions import SWING, swinging
from support.scenes import key, limb, name_action, turn

UPSTREAM = "epicfight:entity/biped#yesman.epicfight.api.model.Armature)#yesman.epicfight.api.animation.types."
TIEDUP = "tiedup:biped#com.tiedup.remake.rig.armature.Armature)#com.tiedup.remake.rig.anim.types."


def biped_bones():
    """The published figures: parent, head, direction and roll."""
    up, down, y = (0, 0, 1), (0, 0, -1), 0.000946
    rows = {
        "Root": (None, (-0.000005, y, 0.763972), up, 0),
        "Torso": ("Root", (-0.000005, y, 0.813972), up, 0),
        "Chest": ("Torso", (-0.000005, y, 1.113972), up, 0),
        "Head": ("Chest", (-0.000005, y, 1.513972), up, 0),
    }
    for side, sign, hip, arm in (("R", 1, 0.124989, 0.374995), ("L", -1, -0.125011, -0.375005)):
        rows |= {
            f"Thigh_{side}": ("Root", (hip, 0.000958, 0.761141), down, 0),
            f"Leg_{side}": (f"Thigh_{side}", (hip, 0.000958, 0.386421), down, 0),
            f"Knee_{side}": (f"Thigh_{side}", (hip, 0.000958, 0.386421), (0, 1, 0), 0),
            f"Shoulder_{side}": ("Chest", (-0.000005, y, 1.513972), (0.952114 * sign, 0, -0.305743), 17.803 * sign),
            f"Arm_{side}": (f"Shoulder_{side}", (arm, y, 1.393552), down, 0),
            f"Hand_{side}": (f"Arm_{side}", (arm, y, 1.093552), (0, -0.109947, -0.993937), 0),
            f"Tool_{side}": (f"Hand_{side}", (arm, -0.029054, 0.822348), (0, 0.091917, 0.995767), 0),
            f"Elbow_{side}": (f"Arm_{side}", (arm, y, 1.093552), (0, -1, 0), 0),
        }
    return {
        name: (parent, head, Vector(head) + Vector(along) * 0.3, roll)
        for name, (parent, head, along, roll) in rows.items()
    }


def biped(bones=None, controls=()):
    armature = scenes.rig(bones or biped_bones(), "biped", "QUATERNION")
    for name in controls:
        armature.data.bones[name].use_deform = False
    turn(armature, "Arm_R", SWING)
    name_action(armature, "wave")
    return armature


def biped_with_controls():
    up = (0, 0, 0), (0, 0, 0.3)
    bones = {
        "Coord": (None, *up),
        **biped_bones(),
        "IK": (None, (0.125, 0.1, 0.2), (0.125, 0.3, 0.2)),
        "Pole": (None, (0.1, 1, 0.4), (0.1, 1, 0.6)),
    }
    bones["Root"] = ("Coord", *bones["Root"][1:])
    armature = biped(bones, ("Coord", "IK", "Pole"))
    turn(armature, "Leg_R", {1: (-10, 0, 0)})
    constraint = armature.pose.bones["Leg_R"].constraints.new("IK")
    constraint.target, constraint.subtarget, constraint.chain_count = armature, "IK", 2
    constraint.pole_target, constraint.pole_subtarget, constraint.pole_angle = armature, "Pole", math.pi / 2
    key(armature.pose.bones["IK"], "location", {1: (0, 0, 0), 25: (0, 0.15, 0.15)})
    return armature


def command(export):
    return export.clip["constructor"]["invocation_command"]


def test_our_biped_is_what_blender_builds_from_the_figures():
    armature = biped()
    for name, joint in BIPED.items():
        bone = armature.data.bones[name]
        assert joint.parent == (bone.parent and bone.parent.name)
        assert np.abs(joint.rest_matrix - np.array(bone.matrix_local)).max() < 2e-4


@pytest.mark.parametrize(
    ("to", "clip_class", "loop", "expected", "warnings"),
    [
        (
            "epicfight",
            "STATIC",
            "LOOP",
            f"(0.15#F,true#Z,mypack:biped/wave#java.lang.String,{UPSTREAM}StaticAnimation",
            {"loop-seam"},
        ),
        (
            "epicfight",
            "MOVEMENT",
            "ONCE",
            f"(0.15#F,false#Z,mypack:biped/wave#java.lang.String,{UPSTREAM}MovementAnimation",
            {"movement-plays-as-static"},
        ),
        (
            "epicfight",
            "ACTION",
            "ONCE",
            f"(0.15#F,1.0#F,mypack:biped/wave#java.lang.String,{UPSTREAM}ActionAnimation",
            set(),
        ),
        ("tiedup", "STATIC", "ONCE", f"(0.15#F,false#Z,mypack:wave#java.lang.String,{TIEDUP}StaticAnimation", set()),
        (
            "tiedup",
            "MOVEMENT",
            "LOOP",
            f"(0.15#F,true#Z,mypack:wave#java.lang.String,{TIEDUP}MovementAnimation",
            {"loop-seam"},
        ),
        ("tiedup", "ACTION", "ONCE", f"(0.15#F,false#Z,mypack:wave#java.lang.String,{TIEDUP}ActionAnimation", set()),
    ],
)
def test_the_constructor_in_each_dialect(to, clip_class, loop, expected, warnings):
    armature = biped()
    settings = armature.animation_data.action.blockrig
    settings.clip_class, settings.loop = clip_class, loop
    export = Export(armature, to, namespace="mypack")
    assert (command(export), export.warnings) == (expected, warnings)
    assert list(export.files) == [f"assets/mypack/animmodels/animations/{'biped/' * (to == 'epicfight')}wave.json"]
    assert export.clip["format"] == "ATTRIBUTES"
    assert_plays_the_same(export)


def test_transition_and_input_lock():
    armature = biped()
    settings = armature.animation_data.action.blockrig
    settings.transition, settings.input_lock, settings.loop = 0.1, 0.6, "LOOP"
    export = Export(armature, "epicfight", clip_class="action")
    assert command(export).startswith("(0.1#F,0.6#F,biped:biped/wave#")
    assert "action-never-loops" in export.warnings
    assert command(Export(armature, "tiedup", transition=0)).startswith("(0.0#F,true#Z,")


def test_a_key_is_blenders_own_basis():
    armature = limb("QUATERNION")
    bone = armature.pose.bones["hand"]
    for channel, value in (
        ("location", (0.1, 0.2, -0.3)),
        ("rotation_quaternion", (0.8, 0, 0.6, 0)),
        ("scale", (1, -2, 0.5)),
    ):
        key(bone, channel, {4: value, 28: value})
    expected = {"loc": [0.1, 0.2, -0.3], "rot": [0.8, 0, 0.6, 0], "sca": [1, -2, 0.5]}
    assert Export(armature, "epicfight").clip["animation"] == [
        {"name": "hand", "time": [0, 1], "transform": [expected] * 2}
    ]


def test_another_rig_gets_its_own_armature_or_a_warning():
    armature = swinging()
    export = Export(armature, "epicfight", namespace="zoo")
    assert ",zoo:entity/mob#" in command(export) and not export.warnings
    written = export.files["assets/zoo/animmodels/entity/mob.json"]["armature"]
    assert written["joints"] == ["body", "arm", "hand"]
    assert written["hierarchy"][0]["transform"] == [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0.5, 0, 0, 0, 1]

    export = Export(armature, "tiedup")
    assert '"mob" has 0 of its 20 joints' in export.finding("not-the-biped").message
    assert len(export.files) == 1


@pytest.mark.parametrize("to", ["epicfight", "tiedup"])
def test_a_renamed_and_a_missing_joint_are_both_listed(to):
    bones = biped_bones()
    bones["head"] = bones.pop("Head")
    del bones["Tool_L"]
    message = Export(biped(bones), to).finding("not-the-biped").message
    assert 'the biped lacks "head"' in message and 'It lacks "Head", "Tool_L"' in message


def test_a_biped_that_rests_differently_is_reported():
    bones = biped_bones()
    bones["Arm_L"] = (*bones["Arm_L"][:3], 90)
    assert Export(biped(bones), "epicfight").finding("biped-rest-differs").bone == "Arm_L"


@pytest.mark.parametrize("to", ["epicfight", "tiedup"])
def test_controls_are_baked_and_left_out_and_so_is_a_still_coord(to):
    export = Export(biped_with_controls(), to)
    assert set(export.tracks) == {"Thigh_R", "Leg_R", "Arm_R"}
    assert len(export.files) == 1 and not export.warnings
    assert_plays_the_same(export)


def test_root_motion_is_in_the_games_axes():
    armature = biped_with_controls()
    key(armature.pose.bones["Coord"], "location", {1: (0, 0, 0), 25: (0, 2, -1)}, "LINEAR")
    armature.pose.bones["Leg_R"].constraints[0].influence = 0
    assert Export(armature, "epicfight").warnings == {"coord-ignored"}
    export = Export(armature, "epicfight", clip_class="action")
    scenes.go_to(25)
    assert armature.pose.bones["Coord"].head[:] == pytest.approx((0, 1, 2), abs=1e-5)
    assert export.tracks["Coord"]["transform"][-1]["loc"] == [0, 2, -1]
    assert "Root" not in export.tracks and not export.warnings


def test_a_joint_under_a_control_keeps_its_pose():
    armature = swinging()
    armature.data.bones["arm"].use_deform = False
    assert "arm" in Export(armature, "epicfight").tracks, "a bone that carries an object is no control"
    bpy.data.objects.remove(bpy.data.objects["arm_cube"])
    export = Export(armature, "epicfight")
    assert set(export.tracks) == {"body", "hand"}
    assert_plays_the_same(export)


def test_several_roots_are_an_error_that_fix_mends():
    armature = scenes.rig({"left": (None, (1, 0, 0), (1, 0, 1)), "root": (None, (0, 0, 0), (0, 1, 1))})
    turn(armature, "left", SWING)
    (error,) = refusal(armature, "epicfight")
    assert error.code == "several-roots" and '"left", "root"' in error.message
    export = Export(armature, "epicfight", fix=True)
    assert export.having("armature")[0]["armature"]["joints"] == ["Root_", "left", "root"]
    assert_plays_the_same(export)


def test_no_name_breaks_out_of_the_command_or_the_folder():
    armature = swinging()
    armature.name = "Data"
    name_action(armature, "../Évil,(x)#Z 走")
    export = Export(armature, "epicfight")
    assert "assets/data/animmodels/animations/data_model/evil_x_z_u8d70.json" in export.files
    assert "data:data_model/evil_x_z_u8d70#java" in command(export)
    for namespace in ("..", "My Pack", "a/b"):
        assert refusal(armature, "epicfight", namespace=namespace)[0].code == "bad-namespace"


def test_a_mesh_and_properties_in_existing_files_stay(tmp_path):
    armature = swinging()
    for obj in armature.children:
        obj.blockrig.preview_only = True
    entity, clip = api.export(armature, "epicfight", out=tmp_path).files
    (tmp_path / ".blockrig").unlink()
    entity.write_text('{"vertices": {"a": 1}, "armature": {"joints": ["hand", "body", "arm"]}}')
    clip.write_text('{"properties": {"no_physics": true}, "animation": []}')
    assert not api.export(armature, "epicfight", out=tmp_path).warnings
    assert (read_json(entity)["vertices"], read_json(entity)["armature"]["joints"]) == (
        {"a": 1},
        ["hand", "body", "arm"],
    )
    assert read_json(clip)["properties"] == {"no_physics": True} and read_json(clip)["animation"]
    armature.data.bones["hand"].name = "paw"
    assert "mesh-joints-changed" in [found.code for found in api.export(armature, "epicfight", out=tmp_path).warnings]
