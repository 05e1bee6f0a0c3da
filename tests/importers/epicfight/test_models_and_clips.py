"""Importing Epic Fight and TiedUp files, judged by the poses that they were made from."""

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene import examples
from support import scenes
from support.exports import Export, Truth
from support.files import codes, imported
from support.motions import SWING, swinging
from support.round_trips import epic_error

IDENTITY = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}
ARMATURE = "epicfight:entity/biped#yesman.epicfight.api.model.Armature"
TYPES = "yesman.epicfight.api.animation.types"


def track(name="Root", time=(0, 1), **last):
    return {"name": name, "time": list(time), "transform": [IDENTITY] * (len(time) - 1) + [IDENTITY | last]}


def flat(matrix):
    return np.array(matrix).ravel().tolist()


@pytest.mark.parametrize("order", ["Coord first", "Coord last", "no Coord"])
def test_a_matrix_clip_gives_back_the_pose_that_it_was_made_from(tmp_path, order):
    examples.build("epicfight")
    source = bpy.data.objects["biped"]
    scenes.turn(source, "Root", {0: (0, 0, 0), 40: (20, 50, 0)})
    scenes.key(
        source.pose.bones["Coord"], "location", {0: (0, 0, 0), 40: (0, 2, -1) if order != "no Coord" else (0, 0, 0)}
    )
    frames, tracks = [0, 10, 25, 40], {}
    truth = Truth(source, frames)
    for frame in frames:
        pose = truth.poses[frame]
        for bone in source.data.bones:
            parent = pose[bone.parent.name] if bone.parent else np.eye(4)
            if bone.name == "Root" and order != "Coord first":
                parent = parent @ np.linalg.inv(truth.rest["Coord"])
            entry = tracks.setdefault(
                bone.name, {"name": bone.name, "time": [each / 20 for each in frames], "transform": []}
            )
            entry["transform"].append(flat(np.linalg.inv(parent) @ pose[bone.name]))
    coord = [tracks.pop("Coord")]
    listed = {"Coord first": coord + list(tracks.values()), "Coord last": [*tracks.values(), *coord]}.get(
        order, list(tracks.values())
    )

    scenes.reset()
    armature, report = imported(
        tmp_path, {"animation": [{"name": "IK_left", "time": [9], "transform": [flat(np.eye(4))]}, *listed]}
    )
    assert codes(report) == ["kept-unseen"] and armature.animation_data.action.frame_range[:] == (0, 48)
    for frame in frames:
        scenes.go_to(frame / 20 * 24)
        for bone in armature.pose.bones:
            assert np.array(bone.matrix) == pytest.approx(truth.poses[frame][bone.name], abs=1e-4)
    assert not Export(armature, "epicfight", clip_class="action").warnings


@pytest.mark.parametrize("onto", ["its own armature file", "a rig in Euler mode"])
def test_an_attributes_clip_plays_as_in_the_game(tmp_path, onto):
    source = swinging()
    scenes.turn(source, "hand", SWING, "CONSTANT")
    export = Export(source, "epicfight")
    if onto == "a rig in Euler mode":
        bpy.data.actions.remove(source.animation_data.action)
        imported(tmp_path, export.clip)
    else:
        scenes.reset()
        source, _ = imported(tmp_path, export.clip, *export.having("armature"))
        assert np.array(
            Export(source, "epicfight").having("armature")[0]["armature"]["hierarchy"][0]["children"][0]["transform"]
        ) == pytest.approx(
            export.having("armature")[0]["armature"]["hierarchy"][0]["children"][0]["transform"], abs=1e-5
        )
    angle, distance = epic_error(source, export.clip)
    assert angle <= 0.5 and distance <= 0.25


def test_the_quirks_of_real_clips(tmp_path):
    flipped = track("Head", (0, 0.5, 1), rot=[-0.8, -0.6, 0, 0])
    tracks = [
        track("Arm_R", (1, 0, 0.5), loc=[1, 0, 0]),
        track("Arm_L", (-1, 0.25), loc=[0, 1, 0]),
        flipped,
        track("Chest", (0, 0.5, 0.5), loc=[0, 0, 1]),
    ]
    armature, report = imported(tmp_path, {"format": "attributes", "_comment": "hi", "animation": tracks})
    assert codes(report) == ["odd-file"] * 2
    bones = armature.pose.bones
    scenes.go_to(11.9)
    assert bones["Chest"].location.z == 0
    scenes.go_to(18)
    assert (bones["Arm_R"].location.x, bones["Arm_L"].location.y, bones["Chest"].location.z) == pytest.approx(
        (0.5, 1, 1)
    )
    assert bones["Head"].matrix_basis.to_euler().x == pytest.approx(np.arcsin(0.6), abs=1e-5)
    assert Export(armature, "epicfight").clip["_comment"] == "hi"


@pytest.mark.parametrize(
    ("command", "to", "path"),
    [
        (
            f"(0.1#F,0.6#F,zoo:biped/combat/dodge#java.lang.String,{ARMATURE})#{TYPES}.ActionAnimation",
            "epicfight",
            "biped/combat/dodge",
        ),
        (
            f"(0.1#F,zoo:cut#java.lang.String,{ARMATURE},[(0.0#F,0.5#F)]#{TYPES}.AttackAnimation$Phase)#{TYPES}.AttackAnimation",
            "epicfight",
            "cut",
        ),
        (
            "(0.2#F,true#Z,zoo:idle#java.lang.String,tiedup:biped#com.tiedup.remake.rig.armature.Armature)#com.tiedup.remake.rig.anim.types.MovementAnimation",
            "tiedup",
            "idle",
        ),
    ],
)
def test_constructor_and_properties_come_back(tmp_path, command, to, path):
    document = {
        "constructor": {"invocation_command": command},
        "format": "ATTRIBUTES",
        "properties": {"no_physics": True},
        "animation": [track()],
    }
    armature, _ = imported(tmp_path, document)
    assert armature.data.blockrig.target == to
    assert Export(armature, to).files == {f"assets/zoo/animmodels/animations/{path}.json": document}


def test_an_imported_id_cannot_lead_out_of_the_folder(tmp_path):
    command = f"(0.1#F,true#Z,zoo:../../../../../x#java.lang.String,{ARMATURE})#{TYPES}.StaticAnimation"
    armature, _ = imported(tmp_path, {"constructor": {"invocation_command": command}, "animation": [track()]})
    assert list(Export(armature, "epicfight").files) == ["assets/zoo/animmodels/animations/biped/file0.json"]


def skinned(**changes):
    child = {"name": "b", "transform": {"loc": [0, 1, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}}
    blocks = {
        "positions": [0, 0, 0, 1, 0, 0, 0, 2, 0, 1, 2, 0],
        "uvs": [0, 0, 1, 0.25],
        "normals": [0, 0, 1],
        "vcounts": [1, 1, 2, 1],
        "weights": [1, 0.25, 0.75],
        "vindices": [1, 0, 1, 0, 1, 1, 0, 2, 0, 0],
    } | changes
    parts = {"noGroups": {"array": [0, 0, 0, 1, 1, 0, 2, 0, 0]}, "head": {"array": [1, 0, 0, 3, 0, 0, 2, 0, 0]}}
    return {
        "armature": {
            "joints": ["b", "Coord", "a"],
            "hierarchy": [
                {"name": "a", "transform": flat(np.eye(4)), "children": [child]},
                {"name": "IK", "transform": flat(np.eye(4))},
            ],
        },
        "vertices": {name: {"array": array} for name, array in blocks.items()} | {"parts": parts},
        "animation": [track("b", loc=[0, 0, 1])],
    }


def test_a_skinned_mesh_with_parts_follows_the_joint_list(tmp_path):
    armature, report = imported(tmp_path, skinned())
    assert codes(report) == ["odd-file"] and not armature.data.bones["IK"].use_deform
    (mesh,) = armature.children
    scenes.go_to(24)
    posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert [vertex.co.z for vertex in posed.vertices] == pytest.approx([0, 0, 0.75, 1])
    assert mesh.data.uv_layers[0].data[1].uv[:] == (1, 0.75)
    head = mesh.vertex_groups["head_mesh"].index
    assert [vertex.index for vertex in mesh.data.vertices if head in [each.group for each in vertex.groups]] == [
        1,
        2,
        3,
    ]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (skinned(vindices=[1, 0, 1, 0, 7, 1, 0, 2, 0, 0]), "vindices.array[4]"),
        (skinned(vcounts=[1, 1, 1, 1]), "vcounts"),
        ({"animation": [track() | {"time": [0]}]}, "Times: 1. Transforms: 2."),
        ({"animation": [track(rot=[0, 0, 0, 0])]}, "transform[1].rot"),
        ({}, "nothing-to-import"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_is_named_and_leaves_nothing_behind(tmp_path, document, message):
    with pytest.raises(api.BlockrigError) as caught:
        imported(tmp_path, document)
    assert message in str(caught.value) and not bpy.data.objects and not bpy.data.armatures


def test_a_rig_is_not_touched_by_a_refused_clip_or_by_one_for_other_joints(tmp_path):
    armature = scenes.rig({"root": (None, (0, 0, 0), (0, 0, 1)), "Head": ("root", (0, 0, 1), (0, 0, 2))})
    with pytest.raises(api.BlockrigError):
        imported(tmp_path, {"animation": [track("Coord"), track("Head")]}, {"animation": [track() | {"time": [0]}]})
    assert imported(tmp_path, {"animation": [track("Coord"), track("Root")]})[0].name == "biped"
    assert armature.data.bones.keys() == ["root", "Head"] and not armature.animation_data


def test_an_import_that_fails_late_leaves_the_users_rig_as_it_was(tmp_path):
    armature = scenes.rig({"Root": (None, (0, 0, 0), (0, 0, 1)), "Head": ("Root", (0, 0, 1), (0, 0, 2))})
    scenes.turn(armature, "Head", SWING)
    stored = armature.data.blockrig
    stored.molang_inputs.add().name = "variable.mine"
    command = f"(0.1#F,false#Z,pack:good#java.lang.String,{ARMATURE})#{TYPES}.StaticAnimation"
    good = {"constructor": {"invocation_command": command}, "animation": [track("Coord"), track("Root")]}
    molang = {"animations": {"animation.a": {"bones": {"Head": {"rotation": ["v.new", 0, 0]}}}}}
    before = scenes.state()

    def changes():
        names = [each.name for each in stored.molang_inputs]
        return armature.data.bones["Root"].parent is not None, stored.target, stored.namespace, len(names)

    with pytest.raises(api.BlockrigError, match="frames long"):
        imported(tmp_path, molang, good, {"animation": [track(time=(0, 1e6))]})
    assert (changes(), len(armature.data.bones), scenes.state()) == ((False, "bedrock", "", 1), 2, before)
    imported(tmp_path, molang, good)
    assert changes() == (True, "epicfight", "pack", 2)
