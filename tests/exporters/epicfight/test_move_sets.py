"""Move sets: from the names of clips and a mesh in the hand to the files of a weapon."""

import re

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.formats.epicfight.combat.guessing import guessed_category, guessed_clips
from blockrig.scene import examples
from support import files, scenes
from support.drawing import sidebar
from support.exports import Export, assert_plays_the_same, refusal
from support.fighters import chop, finished, starter, swordsman
from support.packs import Pack, edit

TYPE = "data/ns/capabilities/weapons/types/sword.json"
ITEM = "data/minecraft/capabilities/weapons/iron_sword.json"
SKIN = "assets/minecraft/item_skins/iron_sword.json"


def java_class(clip):
    return clip["constructor"]["invocation_command"].rpartition(".")[2]


def hits(action):
    markers = action.pose_markers
    return [(markers[each.pre_delay].frame, markers[each.contact].frame) for each in action.blockrig.phases]


def test_names_fill_in_a_move_set():
    names = ["slash10", "Slash2", "katana_dash", "AirSlash", "guard_hit", "guard", "hold_katana", "Walking_A", "wave"]
    guess = guessed_clips(names)
    assert guess.combo == ["Slash2", "slash10"] and guessed_category(names) == "uchigatana"
    expected = {"dash": "katana_dash", "air": "AirSlash", "block": "guard", "idle": "hold_katana", "walk": "Walking_A"}
    assert guess.slots == expected


def test_two_clicks_give_a_weapon_whose_ids_all_match(tmp_path):
    armature, _ = swordsman()
    before = scenes.state()
    pack = Pack(tmp_path, armature, "epicfight", pack="both")
    assert not pack.warnings and not pack.checked.findings and scenes.state() == before
    names = ["sword_auto1", "sword_auto2", "sword_dash", "sword_airslash"]
    assert pack[TYPE]["combos"] == {"one_hand": [f"ns:biped/{name}" for name in names]}
    assert pack[TYPE]["livingmotion_modifier"] == {"one_hand": {"idle": "ns:biped/sword_hold"}}
    assert pack[ITEM]["type"] == "ns:sword" and not list(tmp_path.rglob("entity"))
    clips = [pack[f"data/ns/animmodels/animations/biped/{name}.json"] for name in (*names[1:], "sword_hold")]
    assert list(map(java_class, clips)) == [
        f"{each}Animation" for each in ("BasicAttack", "DashAttack", "AirSlash", "Static")
    ]
    assert "true#Z" in clips[-1]["constructor"]["invocation_command"]
    (trail,) = pack["assets/ns/animmodels/animations/biped/data/sword_auto1.json"]["trail_effects"]
    assert trail == {"start_time": 0.4, "end_time": 0.6, "joint": "Tool_R", "item_skin_hand": "main_hand"}
    assert {"blockrig.fit_weapon", "blockrig.watch_fight", "category"} <= set(sidebar()["move_set"])


def test_the_handles_fit_the_weapon_and_can_be_dragged(tmp_path):
    armature, blade = swordsman()
    moves = armature.data.blockrig.move_sets[0]
    pack = Pack(tmp_path, armature, "epicfight")
    assert pack[TYPE]["collider"] == {"number": 3, "center": [0, 0, -0.625], "size": [0.3, 0.3, 0.625]}
    assert pack[SKIN]["trail"]["end_pos"] == [0, 0, -1.25]
    scenes.play(armature, bpy.data.actions["Sword_Auto1"])
    scenes.go_to(9)
    tip = np.mean([blade.matrix_world @ each.co for each in blade.data.vertices if each.co.z > 1], axis=0)
    assert moves.trail_end_handle.matrix_world.translation[:] == pytest.approx(tip, abs=1e-5)

    moves.box_handle.scale.z, moves.box_handle.location.x, moves.trail_start_handle.location.z = 1, 0.1, -0.5
    pack = Pack(tmp_path, armature, "epicfight")
    assert pack[TYPE]["collider"] == {"number": 3, "center": [0.1, 0, -0.625], "size": [0.3, 0.3, 1]}
    assert pack[SKIN]["trail"]["begin_pos"] == [0, 0, -0.5]
    bpy.data.objects.remove(moves.box_handle)
    assert Pack(tmp_path, armature, "epicfight")[TYPE]["collider"]["size"] == [0.3, 0.3, 0.625]


def test_each_move_set_is_fitted_to_its_own_weapon():
    armature, _ = swordsman()
    chop(armature, "knife_cut")
    bpy.ops.blockrig.add_move_set()
    scenes.select(armature, scenes.box("knife", size=(1, 2, 24)))
    bpy.ops.blockrig.fit_weapon()
    assert [each.trail_end[2] for each in armature.data.blockrig.move_sets] == pytest.approx([-1.25, -0.75])


def test_phases_are_suggested_where_the_blade_is_fast_and_in_front():
    armature = starter()
    late = chop(armature, "late", start=15)
    keys = {0: 0, 8: 120, 11: -20, 20: 120, 23: -20, 34: 0}
    scenes.turn(armature, "Arm_R", {frame: (degrees, 0, 0) for frame, degrees in keys.items()}, "LINEAR")
    double = finished(armature, "double")
    for name in ("late", "double", "late"):
        assert bpy.ops.blockrig.suggest_phases(clip=name) == {"FINISHED"}
    assert hits(late) == [(15, 19)] and hits(double) == [(8, 11), (20, 23)]
    assert len(late.pose_markers) == 3 and len(late.blockrig.layer.trails) == 1


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [({0: 0, 4: 170, 8: 20, 12: 20}, (4, 8)), ({0: 0, 4: 170, 14: 0}, (0, 4))],
    ids=["chop", "uppercut"],
)
def test_a_fast_lift_is_the_hit_unless_a_chop_follows_it(keys, wanted):
    armature = starter()
    scenes.turn(armature, "Arm_R", {frame: (degrees, 0, 0) for frame, degrees in keys.items()})
    action = finished(armature, "swing")
    bpy.ops.blockrig.suggest_phases(clip="swing")
    assert hits(action) == [wanted]


def test_the_suggestions_for_the_example_overlap_the_hits_that_it_was_given():
    examples.build("moveset")
    assert not api.check(None, "epicfight").warnings
    for action in filter(hits, bpy.data.actions):
        ((start, end),) = hits(action)
        bpy.ops.blockrig.suggest_phases(clip=action.name)
        assert hits(action) == [(pytest.approx(start, abs=1), pytest.approx(end, abs=1))], action.name


def test_a_hit_with_a_still_blade_or_behind_the_back_is_reported():
    armature, _ = swordsman()
    still = bpy.data.actions["Sword_Auto1"]
    scenes.play(armature, still)
    scenes.turn(armature, "Arm_R", {30: (0, 0, 0)})
    armature.animation_data.action = None
    for name, frame in (("hit_1", 24), ("hit_end_1", 28), ("recovery", 29)):
        still.pose_markers[name].frame = frame
    scenes.turn(armature, "Arm_R", {0: (-100, 0, 0), 8: (-100, 0, 0), 12: (-170, 0, 0), 20: (-170, 0, 0)})
    armature.data.blockrig.move_sets[0].combo.add().action = finished(armature, "behind")
    bpy.ops.blockrig.suggest_phases(clip="behind")
    found = {each.clip: each.message for each in api.check(armature, "epicfight").warnings if each.code == "weak-hit"}
    assert found.keys() == {"Sword_Auto1", "behind"}
    assert "hardly moves" in found["Sword_Auto1"] and "never in front" in found["behind"]


def test_renamed_clips_a_removed_item_and_hand_edits_in_a_second_export(tmp_path):
    armature, _ = swordsman()
    Pack(tmp_path, armature, "epicfight")
    edit(tmp_path / TYPE, lambda each: each.update(innate_skills={"one_hand": "epicfight:sweeping_edge"}))
    bpy.data.actions["Sword_Auto1"].name = "opener"
    moves = armature.data.blockrig.move_sets[0]
    moves.weapons[0].name = "Golden Sword"
    pack = Pack(tmp_path, armature, "epicfight", fix=True)
    assert pack[TYPE]["combos"]["one_hand"][0] == "ns:biped/opener" and "innate_skills" in pack[TYPE]
    assert pack[ITEM.replace("iron", "golden")]["type"] == "ns:sword"
    assert not any((tmp_path / name).exists() for name in (ITEM, SKIN)) and not list(tmp_path.rglob("*auto1.json"))


def test_an_export_of_one_clip_leaves_the_weapon_as_it_is(tmp_path):
    armature, _ = swordsman()
    before = Pack(tmp_path, armature, "epicfight")[TYPE]
    pack = Pack(tmp_path, armature, "epicfight", actions=["Sword_Dash"])
    assert pack[TYPE] == before and not pack.warnings


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda moves: moves.combo.clear(), "bad-move-set"),
        (lambda moves: setattr(moves.weapons[0], "name", "iron/../sword!"), "bad-identifier"),
        (lambda moves: moves.weapons.add(), "bad-identifier"),
        (lambda moves: setattr(moves.weapons.add(), "name", "iron_sword"), "bad-move-set"),
        (lambda moves: setattr(moves.dash.action.blockrig, "export", False), "bad-move-set"),
    ],
)
def test_a_move_set_that_cannot_work_is_refused(change, code):
    armature, _ = swordsman()
    change(armature.data.blockrig.move_sets[0])
    assert {each.code for each in refusal(armature, "epicfight")} == {code}


@pytest.mark.parametrize("clip_format", ["attributes", "matrix"])
def test_a_lunge_on_the_root_has_no_coord_track_to_cancel_it(clip_format):
    armature = starter()
    chop(armature, "lunge", lunge=1.5).blockrig.clip_class = "ACTION"
    tracks = Export(armature, "epicfight", clip_format=clip_format).tracks
    first, *_, last = tracks["Root"]["transform"]
    assert next(iter(tracks)) == "Root" and "Coord" not in tracks
    if clip_format == "matrix":
        assert last[7] - first[7] == pytest.approx(1.5, abs=1e-3)
    else:
        assert last["loc"] == [0, 0, -1.5]


def test_knees_and_elbows_slide_with_the_bend_unless_they_are_keyed():
    armature = starter()
    bones = armature.pose.bones
    scenes.turn(armature, "Leg_R", {0: (0, 0, 0), 10: (-90, 0, 0)})
    for side in "RL":
        scenes.turn(armature, f"Hand_{side}", {0: (0, 0, 0), 10: (90, 0, 0)})
    scenes.key(bones["Elbow_L"], "location", {0: (0, 0.02, 0)})
    scenes.key(bones["Foot_IK_L"], "location", {0: (0, 0, 0), 10: (0, 0, 0.2)})
    scenes.go_to(10)
    for joint, limb in (("Knee_R", "Thigh_R"), ("Elbow_R", "Arm_R")):
        moved = bones[joint].head - bones[joint].bone.head_local
        assert moved.dot(bones[limb].y_axis) == pytest.approx(0.1, abs=0.002) == moved.length
    export = Export(armature, "epicfight")
    assert export.tracks["Elbow_L"]["transform"][-1]["loc"] == [0, 0.02, 0]
    assert np.linalg.norm(export.tracks["Knee_L"]["transform"][-1]["loc"]) > 0.03
    assert all(key["rot"] == [1, 0, 0, 0] for key in export.tracks["Knee_R"]["transform"])
    assert_plays_the_same(export)


def test_both_halves_of_a_multilayer_are_written_and_a_value_beside_it_is_reported(tmp_path):
    armature = starter()
    layer, path = chop(armature, "aim").blockrig.layer, "assets/ns/animmodels/animations/biped/data/aim.json"
    layer.is_multilayer, layer.priority, layer.composite.layer = True, "LOW", "COMPOSITE_LAYER"
    halves = {"base": {"priority": "LOW"}, "composite": {"layer": "COMPOSITE_LAYER"}}
    assert Pack(tmp_path, armature, "epicfight")[path] == {"multilayer": halves}
    layer.is_multilayer = False
    assert Pack(tmp_path, armature, "epicfight")[path] == {"priority": "LOW"}
    files.write(tmp_path / "theirs" / path, {"multilayer": halves})
    for _ in range(2):
        pack = Pack(tmp_path / "theirs", armature, "epicfight")
        assert re.search("multilayer.*priority", pack.finding("odd-file").message)


@pytest.mark.parametrize("is_selected", [True, False])
def test_an_item_of_the_same_file_is_copied_into_the_hand_once_and_renewed(tmp_path, is_selected):
    ops = bpy.ops.blockrig
    ops.add_model(kind="EMPTY")
    spear = bpy.context.object
    for size, position in (((2, 2, 28), (-1, -1, -8)), ((1, 4, 4), (-0.5, -2, 20))):
        ops.add_cube(size=size)
        bpy.context.object.blockrig.position = position
    spear.location = (3, 1, 0)
    before = Export(spear).bones
    scenes.select(spear)
    armature = starter()
    chop(armature, "spear_auto1")
    ops.add_move_set()
    scenes.select(armature, spear.children[0])
    for _ in range(2):
        ops.fit_weapon()
    held = [obj for obj in armature.children if obj.type == "MESH" and obj.parent_bone == "Tool_R"]
    assert [obj.active_material for obj in held] == [obj.active_material for obj in spear.children]
    assert armature.data.blockrig.move_sets[0].trail_end[:] == pytest.approx((0, 0, -24 / 16), abs=1e-5)

    def is_outdated():
        report = api.export(armature, "epicfight", out=tmp_path, namespace="ns")
        return any("now differs" in each.message for each in report.warnings)

    assert not is_outdated() and Export(spear).bones == before

    max(spear.children, key=lambda cube: cube.blockrig.position.z).blockrig.size.z = 12
    assert is_outdated()
    scenes.select(held[0])
    assert "It is a copy. Change the item itself" in sidebar()["selection"]
    scenes.select(*((held[0], spear.children[0]) if is_selected else (armature,)))
    ops.fit_weapon()
    assert not is_outdated()
    assert armature.data.blockrig.move_sets[0].trail_end[2] == pytest.approx(-32 / 16)
    held = {obj for obj in armature.children if obj.type == "MESH" and obj.parent_bone == "Tool_R"}
    assert len(held) == 2 and set(bpy.context.selected_objects) == held and bpy.context.object in held

    scenes.select(spear, *spear.children)
    bpy.ops.object.delete()
    scenes.select(armature)
    ops.fit_weapon()
    assert not is_outdated() and held <= set(armature.children)


@pytest.mark.parametrize("head_at", [(5, 0, 18), (-5, 0, 18), (0, 5, 18), (0, -5, 18)])
def test_the_head_of_an_axe_points_down_in_the_hand(head_at):
    armature, _ = swordsman()
    shaft, head = scenes.box("shaft", size=(2, 2, 30), at=(0, 0, 0)), scenes.box("edge", size=(4, 4, 4), at=head_at)
    scenes.select(armature, shaft, head)
    bpy.ops.blockrig.fit_weapon()
    armature.data.pose_position = "REST"
    scenes.update()
    along_shaft = shaft.matrix_world.col[2].xyz
    sticking_out = (head.matrix_world.translation - shaft.matrix_world.translation) * 16
    sticking_out -= sticking_out.project(along_shaft)
    assert sticking_out.z == pytest.approx(-5, abs=0.5)


def test_a_biped_that_stands_beside_another_model_exports_the_same_pack(tmp_path):
    armature, _ = swordsman()
    written = []
    for folder, x in ((tmp_path / "middle", 0), (tmp_path / "beside", 1.5)):
        armature.location.x = x
        bpy.ops.blockrig.fit_weapon()
        report = api.export(armature, "epicfight", out=folder, namespace="ns")
        contents = {path.relative_to(folder): path.read_bytes() for path in folder.glob("[ad]*/**/*.json")}
        written.append((contents, [each.code for each in report.warnings]))
    assert written[0] == written[1] and len(written[0][0]) > 5
