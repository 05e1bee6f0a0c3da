"""Mob patches from the roles of clips, and meshes on the biped as armour."""

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.formats.epicfight.model.biped import BIPED
from support import scenes
from support.drawing import sidebar
from support.exports import Export, refusal
from support.fighters import chop, finished, starter, sway
from support.packs import Pack

MOB = "data/minecraft/epicfight_mobpatch/zombie.json"


def java_class(pack, clip):
    return pack.only(f"assets/**/{clip}.json")["constructor"]["invocation_command"].rpartition(".")[2]


def distances(series):
    (step,) = series["behaviors"]
    return step["animation"], *(step["conditions"][-1][end] for end in ("min", "max"))


def test_the_roles_of_a_bipeds_clips_give_a_humanoid(tmp_path):
    armature = starter()
    for name in ("Idle", "Walking_A", "Running", "Death", "Hit_A", "knockdown"):
        sway(armature, name)
    chop(armature, "attack1")
    chop(armature, "attack2", lunge=2)
    bpy.ops.blockrig.add_mob_patch()
    pack = Pack(tmp_path, armature, "epicfight", pack="both")
    mob = pack[MOB]
    assert not pack.warnings and not pack.checked.findings and "faction" in sidebar()["mob_patch"]
    assert (mob["isHumanoid"], mob["armature"]) == (True, "epicfight:entity/biped")
    motions = {"idle": "idle", "walk": "walking_a", "chase": "running", "death": "death"}
    assert mob["default_livingmotions"] == {motion: f"ns:biped/{clip}" for motion, clip in motions.items()}
    assert mob["stun_animations"] == {"short": "ns:biped/hit_a", "knockdown": "ns:biped/knockdown"}
    (group,) = mob["combat_behavior"]
    assert "fist" in group["weapon_categories"] and group["style"] == "common"
    assert list(map(distances, group["behavior_series"])) == [
        ("ns:biped/attack1", 0, 2.2),
        ("ns:biped/attack2", 2, 4.2),
    ]
    classes = [java_class(pack, f"biped/{clip}") for clip in ("idle", "hit_a", "knockdown", "death", "attack1")]
    assert classes == [f"{each}Animation" for each in ("Static", "Hit", "Knockdown", "LongHit", "Attack")]


def test_a_creature_names_its_own_mesh_and_strikes_with_its_fastest_bone(tmp_path):
    bones = {"body": (None, (0, -0.5, 0.6), (0, 0.3, 0.6)), "jaw": ("body", (0, 0.3, 0.8), (0, 1, 0.8))}
    armature = scenes.rig(bones, name="wolf")
    armature.data.blockrig.target, armature.data.blockrig.namespace = "epicfight", "ns"
    scenes.textured(scenes.to_bone(scenes.box(), armature, "jaw"), 64, 64)
    for name in ("idle", "walk", "die"):
        sway(armature, name, "body")
    scenes.turn(armature, "jaw", {0: (0, 0, 0), 10: (70, 0, 0), 13: (-20, 0, 0), 24: (0, 0, 0)}, "LINEAR")
    bite = finished(armature, "bite")
    scenes.select(armature)
    bpy.ops.blockrig.add_mob_patch()
    stored = armature.data.blockrig.mob_patches[0]
    stored.name, attack = "minecraft:wolf", stored.attacks.add()
    attack.clips.add().action, attack.farthest, attack.cooldown = bite, 3, 40
    pack = Pack(tmp_path, armature, "epicfight", pack="both")
    mob = pack[MOB.replace("zombie", "wolf")]
    assert not pack.warnings and not pack.checked.findings and bite.blockrig.phases[0].joint == "jaw"
    assert (mob["isHumanoid"], mob["model"], mob["armature"]) == (False, "ns:entity/wolf", "ns:entity/wolf")
    assert [(*distances(each), each["cooldown"]) for each in mob["combat_behavior"]] == [("ns:wolf/bite", 0, 3, 40)]
    for distance, code in ((0.9, "hit-lands"), (3, "hit-misses")):
        assert code in [
            each.code for each in api.preview(tmp_path, out=tmp_path / "a.png", inputs={"distance": distance}).findings
        ]
    assert bpy.ops.blockrig.watch_fight() == {"FINISHED"} and "Collider" in bpy.data.objects


def test_the_patch_of_a_renamed_mob_goes_although_the_new_one_is_drawn_like_it(tmp_path):
    armature = starter()
    chop(armature, "attack")
    bpy.ops.blockrig.add_mob_patch()
    Pack(tmp_path, armature, "epicfight")
    armature.data.blockrig.mob_patches[0].name = "minecraft:husk"
    Pack(tmp_path, armature, "epicfight", fix=True)
    assert [path.name for path in (tmp_path / MOB).parent.glob("*.json")] == ["husk.json"]


def test_a_mob_without_clips_for_its_motions_is_reported():
    armature = starter()
    sway(armature, "idle")
    bpy.ops.blockrig.add_mob_patch()
    assert '"walk", "death", "attack"' in Export(armature, "epicfight").finding("odd-move-set").message


def joints_and_heights(document):
    vertices = document["vertices"]
    return {list(BIPED)[index] for index in vertices["vindices"]["array"][::2]}, vertices["positions"]["array"][2::3]


def test_a_mesh_is_the_armour_of_the_item_that_it_is_worn_as(tmp_path):
    armature = starter()
    hat = scenes.to_bone(scenes.box("hat", size=(10, 10, 2), at=(0, 0, 33)), armature, "Head")
    scenes.textured(hat, 64, 64)
    hat.blockrig.worn_as = "minecraft:golden_helmet"
    pack = Pack(tmp_path, armature, "epicfight", pack="resources")
    written = pack["assets/minecraft/animmodels/armor/golden_helmet.json"]
    joints, heights = joints_and_heights(written)
    assert joints == {"Head"} and set(heights) == {2, 2.125} and "armature" not in written
    assert (tmp_path / "assets" / written["render_properties"]["texture_path"].replace(":", "/")).is_file()
    assert not pack.warnings and not pack.checked.findings and not list(tmp_path.rglob("entity"))
    assert api.preview(tmp_path, out=tmp_path / "a.png").ok
    hat.scale.z = 2
    Pack(tmp_path, armature, "epicfight", pack="resources")
    hat.blockrig.worn_as = "minecraft:iron_helmet"
    Pack(tmp_path, armature, "epicfight", pack="resources", fix=True)
    assert not [*tmp_path.rglob("golden*.json"), *tmp_path.rglob("golden*.png")]
    hat.blockrig.worn_as = "Not An Id!"
    assert [each.code for each in refusal(armature, "epicfight")] == ["bad-identifier"]


def test_one_skinned_suit_is_split_by_slot_and_loses_no_face():
    armature = starter()
    places = {"Head": 28, "Chest": 20, "Arm_L": 18, "Thigh_R": 9, "Leg_L": 3}
    suit = scenes.joined(*(scenes.box(joint, size=(2, 2, 2), at=(0, 0, z)) for joint, z in places.items()))
    scenes.skin(suit, armature, {})
    for vertex in suit.data.vertices:
        joint = min(places, key=lambda name: abs(places[name] - (suit.matrix_world @ vertex.co).z * 16 + 0.1))
        (suit.vertex_groups.get(joint) or suit.vertex_groups.new(name=joint)).add([vertex.index], 1, "REPLACE")
    armature.data.blockrig.worn_as, armature.data.blockrig.is_armor_set = "minecraft:iron", True
    files = Export(armature, "epicfight").files
    pieces = {name.removeprefix("assets/minecraft/animmodels/armor/iron_"): each for name, each in files.items()}
    assert {name: joints_and_heights(each)[0] for name, each in pieces.items()} == {
        "helmet.json": {"Head"},
        "chestplate.json": {"Chest", "Arm_L"},
        "leggings.json": {"Thigh_R"},
        "boots.json": {"Leg_L"},
    }
    corners = sum(part["count"] for each in pieces.values() for part in each["vertices"]["parts"].values())
    assert corners == 5 * 36 and np.ptp(joints_and_heights(pieces["boots.json"])[1]) == pytest.approx(2 / 16)
