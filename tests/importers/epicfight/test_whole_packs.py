"""Imports whole Epic Fight and TiedUp packs, and exports them back."""

import json
import re

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.formats.epicfight.model.biped import BIPED
from support import java_packs, scenes
from support.drawing import sidebar
from support.exports import read_json
from support.fighters import starter, sway
from support.java_packs import (
    CLIPS,
    CUT,
    CUT_LAYER,
    CUT_VIEW,
    HOLD_LAYER,
    ITEM,
    MASK,
    MOB,
    RING,
    SKIN,
    TYPE,
    WEAPON,
    bell_pack,
    changed,
    clip,
    contents,
    sword_pack,
    written,
)
from support.packs import paint, pixels


class Opened:
    def __init__(self, folder, pack, to="epicfight"):
        self.folder, self.to = written(folder, pack), to
        self.before = contents(folder)
        self.report = api.import_files(folder)
        (self.armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
        self.model = self.armature.data.blockrig

    def export(self):
        """The files that differ from those at the start."""
        self.exported = api.export(self.armature, self.to, out=self.folder)
        return changed(self.before, contents(self.folder))

    def __getitem__(self, name):
        return read_json(self.folder / name)


def phase_times(document):
    return [float(each) for each in re.findall(r"([\d.]+)#F", document["constructor"]["invocation_command"])[1:]]


def marker(action, name):
    return action.pose_markers[name]


@pytest.mark.parametrize("suffix", ["", ".zip", ".jar"])
def test_a_pack_becomes_one_rig_with_settings(tmp_path, suffix):
    path = java_packs.zipped(tmp_path / f"a{suffix}", sword_pack()) if suffix else written(tmp_path, sword_pack())
    shares = []
    assert api.import_files(path, progress=shares.append).findings == []
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 5
    model, actions = bpy.context.active_object.data.blockrig, bpy.data.actions
    assert len(bpy.data.armatures) == 1 and (model.target, model.namespace) == ("epicfight", "demo")
    assert actions["spear/idle"].blockrig.identifier == "demo:biped/spear/idle"

    cut, fps = actions["cut"].blockrig, bpy.context.scene.render.fps
    (phase,) = cut.phases
    assert (cut.clip_class, phase.collider, phase.hand) == ("BASIC_ATTACK", "epicfight:sword", "MAIN_HAND")
    (trail,) = cut.layer.trails
    markers = [phase.antic, phase.pre_delay, phase.contact, phase.recovery, trail.marker, trail.end_marker]
    expected = [round(seconds * fps) for seconds in (0.2, 0.31, 0.52, 0.7, 0.27, 0.6)]
    assert [marker(actions["cut"], name).frame for name in markers] == expected
    assert cut.layer.priority == "HIGHEST" and cut.first_person.visible_parts == "rightArm" and cut.first_person.action
    assert [(each.key, each.number) for each in cut.property_values] == [("reach", 0.5)]
    hold = actions["sword/idle"].blockrig.layer
    assert hold.is_multilayer and (hold.priority, hold.composite.masks[0].mask) == ("LOW", "demo:grip")
    assert model.joint_masks["grip"].joints["Hand_R"].keep_child_locrot

    (moves,), (mob,) = model.move_sets, model.mob_patches
    assert [each.identifier or each.action.name for each in moves.combo] == ["cut", "epicfight:biped/combat/axe_auto2"]
    assert (moves.category, moves.dash.action.name, moves.air.action.name) == ("axe", "dash", "air")
    assert moves.weapons["minecraft:iron_axe"].max_strikes == 2 and moves.trail_lifetime == 6
    assert (mob.name, mob.faction, mob.idle.action.name) == ("minecraft:husk", "undead", "sword/idle")
    assert (mob.attacks[0].weight, mob.attacks[0].farthest, mob.attacks[0].clips[0].action.name) == (30, 2, "cut")
    assert {"move_set", "mob_patch"} <= sidebar().keys()


@pytest.mark.parametrize(("pack", "to"), [(sword_pack, "epicfight"), (bell_pack, "tiedup")])
def test_an_unedited_pack_keeps_every_byte_and_comes_out_whole_in_a_new_folder(tmp_path, pack, to):
    opened = Opened(tmp_path / "old", pack(), to)
    assert opened.model.target == to and opened.export() == opened.export() == set()
    assert not opened.exported.warnings
    api.export(opened.armature, to, out=tmp_path / "new")
    fresh = {name: json.loads(content) for name, content in contents(tmp_path / "new").items()}
    original = {name: content for name, content in pack().items() if name != "pack.mcmeta"}
    assert fresh.keys() == original.keys()
    for name, content in original.items():
        assert fresh[name] | {"animation": 0} == content | {"animation": 0}


def setting(path, value):
    def change(opened):
        owner, _, name = path.rpartition(".")
        root = bpy.data if owner.startswith("actions") else opened.model
        setattr(root.path_resolve(owner), name, value)

    return change


@pytest.mark.parametrize(
    ("change", "name", "place", "value"),
    [
        (setting("move_sets[0].category", "sword"), TYPE, ["category"], "sword"),
        (setting("move_sets[0].box_count", 5), TYPE, ["collider", "number"], 5),
        (setting("move_sets[0].weapons[0].impact", 3), WEAPON, ["attributes", "one_hand", "impact"], 3),
        (setting("move_sets[0].weapons[0].color", (0, 1, 0)), SKIN, ["trail", "color"], [0, 255, 0]),
        (setting("mob_patches[0].scale", 2), MOB, ["attributes", "scale"], 2),
        (
            setting("mob_patches[0].attacks[0].farthest", 4),
            MOB,
            ["combat_behavior", 0, "behavior_series", 0, "behaviors", 0, "conditions", 0, "max"],
            4,
        ),
        (setting("joint_masks[0].joints[0].name", "Arm_L"), MASK, ["joints", 0], "Arm_L"),
        (setting('actions["cut"].blockrig.layer.priority', "HIGH"), CUT_LAYER, ["priority"], "HIGH"),
        (
            setting('actions["cut"].blockrig.layer.trails[0].joint', "Tool_L"),
            CUT_LAYER,
            ["trail_effects", 0, "joint"],
            "Tool_L",
        ),
        (setting('actions["cut"].blockrig.property_values[0].number', 2), CUT, ["properties", "reach"], 2),
        (setting('actions["cut"].blockrig.first_person.sync_frame', True), CUT_VIEW, ["sync_frame"], True),
        (
            setting('actions["sword/idle"].blockrig.layer.composite.priority', "HIGH"),
            HOLD_LAYER,
            ["multilayer", "composite", "priority"],
            "HIGH",
        ),
    ],
)
def test_an_edit_changes_one_value_of_one_file(tmp_path, change, name, place, value):
    opened, expected = Opened(tmp_path, sword_pack()), sword_pack()[name]
    change(opened)
    owner = expected
    for step in place[:-1]:
        owner = owner[step]
    owner[place[-1]] = value
    assert opened.export() == {name} and opened[name] == expected
    assert opened.export() == {name} and opened[name] == expected


def test_a_moved_marker_moves_the_hit_and_the_other_times_stay_exact(tmp_path):
    opened, action = Opened(tmp_path, sword_pack()), bpy.data.actions["cut"]
    end = marker(action, action.blockrig.phases[0].contact)
    was, end.frame = end.frame, round(0.625 * bpy.context.scene.render.fps)
    assert opened.export() == {CUT}
    assert phase_times(opened[CUT]) == [0, 0.2, 0.31, end.frame / bpy.context.scene.render.fps, 0.7, 1]
    assert opened[CUT]["animation"] == sword_pack()[CUT]["animation"]
    end.frame = was
    opened.export()
    assert opened[CUT] == sword_pack()[CUT]


def stretch(action, factor):
    for curve in scenes.curves(action):
        for point in curve.keyframe_points:
            point.co.x *= factor
        curve.update()


def test_a_hit_past_the_end_of_a_shortened_clip_is_reported(tmp_path):
    opened, action = Opened(tmp_path, sword_pack()), bpy.data.actions["dash"]
    stretch(action, 0.25)
    action.frame_end *= 0.25
    report = api.check(opened.armature, "epicfight")
    assert [(each.code, each.clip) for each in report.errors] == [("bad-marker", "dash")]


def test_keys_that_the_imported_range_cuts_off_are_reported(tmp_path):
    opened = Opened(tmp_path, sword_pack())
    stretch(bpy.data.actions["dash"], 2)
    assert ("keys-cut-off", "dash") in [
        (each.code, each.clip) for each in api.check(opened.armature, "epicfight").warnings
    ]


def test_clips_without_constructors_return_to_their_own_files(tmp_path):
    sword, spear = (f"{CLIPS}/biped/{weapon}/idle.json" for weapon in ("sword", "spear"))
    opened = Opened(tmp_path, {sword: clip(), spear: clip(degrees=(0, 30)), "META-INF/mods.toml": ""})
    assert opened.export() == set() and not opened.exported.findings
    scenes.play(opened.armature, bpy.data.actions["spear/idle"])
    scenes.turn(opened.armature, "Head", {0: (0, 0, 0), 10: (20, 0, 0)})
    assert opened.export() == {spear} and "constructor" not in opened[spear]
    assert {track["name"] for track in opened[spear]["animation"]} == {"Arm_R", "Head"}


def test_a_pack_inside_the_pack_and_a_clip_with_an_illegal_path_are_named_and_left_alone(tmp_path):
    others = {f"packs/red/{SKIN}": {"trail": {"color": [255, 0, 0]}}, f"{CLIPS}/biped/Old Cut.json": clip()}
    opened = Opened(tmp_path, sword_pack() | others)
    inner, illegal = (each.message for each in sorted(opened.report.findings, key=lambda each: each.code))
    assert '"red"' in inner and '"Old Cut"' in illegal and opened.export() == set()
    assert opened.model.move_sets[0].trail_lifetime == 6


def test_single_files_of_a_pack_bring_their_layer_and_first_person_files(tmp_path):
    written(tmp_path / "old", sword_pack())
    api.import_files([tmp_path / "old" / name for name in (CUT, CUT_LAYER, CUT_VIEW)])
    api.export(None, "epicfight", out=tmp_path / "new")
    assert contents(tmp_path / "new").keys() == {CUT, CUT_LAYER, CUT_VIEW}


def test_the_rig_in_a_clip_is_ignored_as_in_the_game(tmp_path):
    bpy.ops.blockrig.add_model(kind="BIPED")
    armature, rest = bpy.context.active_object, np.eye(4).ravel().tolist()
    roots = [{"name": "Control", "transform": rest}, {"name": "Root", "transform": rest}]
    tracks = [track for joint in ("Control", *BIPED) for track in clip(joint=joint, degrees=(0, 30))["animation"]]
    content = clip() | {"animation": tracks, "armature": {"joints": ["Control", *BIPED], "hierarchy": roots}}
    written(tmp_path, {"a.json": content, "b.json": content})
    report = api.import_files([tmp_path / "a.json", tmp_path / "b.json"])
    assert len(bpy.data.armatures) == 1 and '"Control"' in report.findings[0].message
    scenes.play(armature, bpy.data.actions["b"])
    scenes.go_to(20)
    assert np.degrees(armature.pose.bones["Head"].matrix_basis.to_quaternion().angle) == pytest.approx(30, abs=0.01)


@pytest.mark.parametrize("name", [CUT, CUT_LAYER, CUT_VIEW, MASK, TYPE, WEAPON, SKIN, MOB])
def test_a_damaged_file_is_named_and_the_rest_loads(tmp_path, name):
    opened = Opened(tmp_path, sword_pack() | {name: json.dumps(sword_pack()[name])[:-9]})
    assert [each.file for each in opened.report.warnings] == [str(tmp_path / name)]
    assert {"dash", "air"} <= set(bpy.data.actions.keys()) and opened.model.move_sets


def test_tiedups_items_bindings_and_events_become_settings_and_go_back(tmp_path):
    opened, ring = Opened(tmp_path, bell_pack(), "tiedup"), bpy.data.actions["ring"]
    (item,), (binding,), (event,) = opened.model.tiedup_items, ring.blockrig.bindings, ring.blockrig.triggers
    assert bpy.data.actions.keys() == ["kneel", "ring"] and (item.name, item.regions) == ("bell", "ARMS")
    assert (binding.role, binding.motion, binding.joints.keys()) == ("OVERLAY", "IDLE", ["Arm_R"])
    assert (event.game_id, event.volume) == ("minecraft:block.chain.place", 0.5)

    marker(ring, event.marker).frame = 6
    bpy.data.actions["kneel"].blockrig.bindings[0].motion = "POSE_DOG"
    item.display_name = "Hand Bell"
    assert opened.export() == {RING, ITEM}
    assert opened[RING]["properties"]["tick_events"][0]["frame"] == 6 / bpy.context.scene.render.fps
    expected = bell_pack()[ITEM] | {"display_name": "Hand Bell"}
    expected["animations"]["living_motions"]["POSE_DOG"] = expected["animations"]["living_motions"].pop(
        "POSE_KNEEL_BOUND"
    )
    assert opened[ITEM] == expected


def test_imported_armour_goes_back_to_its_own_file(tmp_path):
    name = "assets/zoo/animmodels/armor/tin_hat.json"
    bpy.ops.blockrig.add_model(kind="BIPED")
    scenes.to_bone(scenes.box("hat"), bpy.context.active_object, "Head").blockrig.worn_as = "zoo:tin_hat"
    api.export(None, "epicfight", out=tmp_path / "made")
    before = contents(written(tmp_path / "pack", {name: read_json(tmp_path / "made" / name)}))
    scenes.reset()
    api.import_files(tmp_path / "pack" / name)
    api.export(None, "epicfight", out=tmp_path / "pack")
    assert contents(tmp_path / "pack") == before
    (hat,) = (obj for obj in bpy.data.objects if obj.blockrig.worn_as)
    hat.location.z += 0.5
    api.export(None, "epicfight", out=tmp_path / "pack")
    after = contents(tmp_path / "pack")
    heights = [max(json.loads(each[name])["vertices"]["positions"]["array"][2::3]) for each in (before, after)]
    assert after.keys() == {name} and heights[1] - heights[0] == pytest.approx(0.5, abs=1e-4)


def test_a_mods_matrices_and_control_tracks_outlast_two_exports_and_an_edit(tmp_path):
    name = f"{CLIPS}/biped/cut.json"
    root, control = ([np.asarray(BIPED["Root"].rest_matrix).ravel().tolist()] * 2 for _ in range(2))
    tracks = [{"name": joint, "time": [0, 1], "transform": keys} for joint, keys in (("Root", root), ("IK", control))]
    tracks += [each | {"name": joint} for each in tracks[:1] for joint in list(BIPED)[1:]]
    opened = Opened(tmp_path, {name: {"animation": tracks}, "META-INF/mods.toml": ""})
    assert opened.export() == opened.export() == set() and not opened.exported.findings
    scenes.turn(opened.armature, "Head", {10: (20, 0, 0)})
    assert opened.export() == {name} and not opened.exported.warnings
    assert opened[name]["animation"][-1] == tracks[1] and opened[name].get("format", "MATRIX") == "MATRIX"


@pytest.mark.parametrize("kind", ["entity", "armour", "cloth"])
def test_a_texture_comes_with_its_mesh_and_goes_back_as_it_was_or_repainted(tmp_path, kind):
    to = "tiedup" if kind == "cloth" else "epicfight"
    armature = starter(to)
    sway(armature, "idle")
    obj = scenes.to_bone(scenes.primitive("grid", x_subdivisions=2, y_subdivisions=2), armature, "Chest")
    scenes.textured(obj, 8, 8)
    paint(obj, (1, 0, 0, 1))
    obj.blockrig.worn_as = "minecraft:iron_chestplate" if kind == "armour" else ""
    if kind == "cloth":
        obj.vertex_groups.new(name="pin").add([0, 1, 2], 1, "REPLACE")
    api.export(armature, to, out=tmp_path / "old", pack="both")
    (tmp_path / "old/.blockrig").unlink()
    before = contents(tmp_path / "old")
    (picture,) = (name for name in before if name.endswith(".png"))

    scenes.reset()
    api.import_files(tmp_path / "old")
    for folder in ("old", "new"):
        api.export(None, to, out=tmp_path / folder)
    assert contents(tmp_path / "old") == before and contents(tmp_path / "new")[picture] == before[picture]
    paint(next(obj for obj in bpy.data.objects if obj.vertex_groups), (0, 0, 1, 1))
    api.export(None, to, out=tmp_path / "old")
    assert changed(before, contents(tmp_path / "old")) == {picture}
    assert pixels(tmp_path / "old" / picture)[0, 0].tolist() == [0, 0, 255, 255]
