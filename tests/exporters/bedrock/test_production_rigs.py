"""Rigs with controls and mechanisms export small, and the Player starter has the player's hierarchy."""

import bpy
import addon_utils
import pytest

from support import scenes
from support.exports import Export, assert_plays_the_same
from support.packs import Pack


def with_mechanism():
    bones = {
        "root": (None, (0, 0, 0), (0, 0.3, 0)),
        "MCH-arm": ("root", (0, 0, 1), (0.5, 0, 1)),
        "arm": ("MCH-arm", (0.2, 0, 1), (0.7, 0, 1)),
        "finger": ("arm", (0.7, 0, 1), (0.8, 0, 1)),
        "handIK": ("root", (1, 0, 1), (1, 0.2, 1)),
    }
    armature = scenes.rig(bones)
    armature.data.bones["MCH-arm"].use_deform = False
    scenes.to_bone(scenes.box(), armature, "arm")
    for name in ("MCH-arm", "arm"):
        scenes.turn(armature, name, {0: (0, 0, 0), 20: (50, 20, 0)})
    return armature


def test_a_mechanism_is_baked_into_the_bone_below_it_and_the_report_counts_what_went():
    export = Export(with_mechanism())
    assert export.bones.keys() == {"root", "arm", "finger"} and export.bones["arm"]["parent"] == "root"
    assert export.finding("bones-left-out").message.startswith("2 bones")
    assert_plays_the_same(export)


@pytest.mark.parametrize(
    "need",
    [
        lambda armature, bone: setattr(bone.blockrig, "always_export", True),
        lambda armature, bone: setattr(bone.blockrig, "binding", "head"),
        lambda armature, bone: scenes.to_bone(scenes.link("lead"), armature, bone.name),
    ],
)
@pytest.mark.parametrize("name", ["MCH-arm", "handIK"])
def test_a_bone_that_something_needs_stays(name, need):
    armature = with_mechanism()
    need(armature, armature.data.bones[name])
    assert name in Export(armature).bones


def test_the_bones_that_the_destination_has_stay(tmp_path):
    armature = with_mechanism()
    armature.data.bones["MCH-arm"].blockrig.always_export = True
    before = Pack(tmp_path, armature).bones
    armature.data.bones["MCH-arm"].blockrig.always_export = False
    assert Pack(tmp_path, armature).bones == before and "MCH-arm" in before


def test_a_generated_rigify_rig_exports_only_what_carries_cubes():
    addon_utils.enable("rigify", default_set=True)
    try:
        bpy.ops.object.armature_basic_human_metarig_add()
        metarig = bpy.context.active_object
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
        armature, carrying = bpy.data.objects["rig"], ("DEF-spine", "DEF-spine.006", "DEF-forearm.L", "DEF-shin.R")
        bpy.data.objects.remove(metarig)
        for name in carrying:
            scenes.to_bone(scenes.box(size=(2, 2, 2), at=armature.data.bones[name].head_local * 16), armature, name)
        scenes.key(armature.pose.bones["torso"], "location", {0: (0, 0, 0), 10: (0, 0.1, -0.2)})
        scenes.key(armature.pose.bones["hand_ik.L"], "location", {0: (0, 0, 0), 10: (0, -0.15, 0.1)})
        export = Export(armature)
        assert set(carrying) <= export.bones.keys() and all(name.startswith("DEF-") for name in export.bones)
        assert len(export.bones) < 15 < 200 < len(armature.data.bones)
        assert_plays_the_same(export, count=20)
    finally:
        addon_utils.disable("rigify", default_set=True)


def test_an_absurd_tail_adds_no_keys():
    counts = []
    for length in (1, 44):
        scenes.reset()
        armature = scenes.rig({"body": (None, (0, 0, 0), (0, 0, length))})
        scenes.to_bone(scenes.box(), armature)
        scenes.turn(armature, "body", {0: (0, 0, 0), 20: (80, 0, 30), 40: (0, 0, 0)})
        counts.append(Export(armature).report.clips[0].keys)
    assert counts[1] <= counts[0] + 1


@pytest.mark.parametrize(("kind", "shoulder"), [("PLAYER", 22), ("PLAYER_SLIM", 21.5)])
def test_the_player_starter_has_the_hierarchy_of_the_games_player(kind, shoulder):
    bpy.ops.blockrig.add_model(kind=kind)
    export = Export()
    parents = {"waist": "root", "body": "waist", "head": "body", "hat": "head", "cape": "body", "jacket": "body"}
    for side in ("left", "right"):
        parents |= {f"{side}Arm": "body", f"{side}Sleeve": f"{side}Arm", f"{side}Item": f"{side}Arm"}
        parents |= {f"{side}Leg": "root", f"{side}Pants": f"{side}Leg"}
    assert {name: export.bones[name]["parent"] for name in parents} == parents
    assert export.bones["rightArm"]["pivot"] == [-5, shoulder, 0] and len(export.cubes) == 12
    assert "bones-left-out" not in export.codes and not export.warnings
