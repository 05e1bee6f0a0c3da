"""Constructors, properties, bindings, layers, and the pack around them."""

import json
import zipfile

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from support import files, scenes
from support.drawing import sidebar
from support.exports import Export, read_json, refusal
from support.packs import Pack, edit, pixels

API = "yesman.epicfight.api"
ITEM = "data/ns/tiedup_items/bell.json"
CLIP = "assets/ns/animmodels/animations/wave.json"


@pytest.fixture
def rig():
    bpy.ops.blockrig.add_model(kind="BIPED")
    armature = bpy.context.active_object
    armature.data.blockrig.namespace, armature.data.blockrig.target = "ns", "tiedup"
    add(armature.data.blockrig.tiedup_items, name="bell", model="bells:models/gltf/bell.glb", regions="arms, torso")
    return armature


def add(entries, **settings):
    entry = entries.add()
    for name, value in settings.items():
        setattr(entry, name, value)
    return entry


def clip_of(armature, name="wave", bones=("Arm_R",), degrees=40, loop="LOOP", **markers):
    armature.animation_data.action = None
    for bone in bones:
        scenes.turn(armature, bone, {0: (degrees / 2, 0, 0), 10: (degrees, 0, 0), 20: (degrees / 2, 0, 0)})
    action = scenes.name_action(armature, name)
    action.blockrig.loop = loop
    for marker, frame in markers.items():
        action.pose_markers.new(marker).frame = frame
    return action.blockrig


def command(export):
    return export.clip["constructor"]["invocation_command"]


def test_an_attack_from_markers_alone_is_the_editors_own_text(rig):
    clip_of(rig, "cut", loop="ONCE", preDelay=2, contact=5, recovery=10, end=10).transition = 0.1
    assert command(Export(rig, "epicfight", clip_class="attack", namespace="mypack")) == (
        f"(0.1#F,mypack:biped/cut#java.lang.String,epicfight:entity/biped#{API}.model.Armature,"
        "[(0.0#F,0.1#F,0.1#F,0.25#F,0.5#F,0.5#F,MAIN_HAND#net.minecraft.world.InteractionHand,"
        f"epicfight:entity/biped.Tool_R#{API}.animation.Joint,null#{API}.collider.Collider)]"
        f"#{API}.animation.types.AttackAnimation$Phase)#{API}.animation.types.AttackAnimation"
    )


def test_two_phases_from_the_panel_with_their_colliders(rig, tmp_path):
    clip = clip_of(rig, loop="ONCE")
    clip.clip_class = "BASIC_ATTACK"
    for frame in (2, 12):
        scenes.go_to(frame)
        bpy.ops.blockrig.add_phase()
    clip.phases[0].collider = "sword"
    clip.phases[1].hand, clip.phases[1].box_size, clip.phases[1].box_count = "OFF_HAND", (0.4, 0.4, 0.7), 3
    first, second = command(Export(rig, "epicfight")).split("),(")
    assert "[(0.0#F,0.1#F,0.1#F,0.2#F,0.2#F,0.2#F,MAIN" in first and "epicfight:sword#" in first
    assert second.startswith("0.2#F,0.6#F,0.6#F,0.7#F,1.0#F,1.0#F,OFF_HAND") and "biped.Tool_L#" in second
    assert f"(3#I,0.4#D,0.4#D,0.7#D,0.0#D,0.0#D,0.0#D)#{API}.collider.MultiOBBCollider" in second
    assert not Pack(tmp_path, rig, "epicfight").checked.findings


@pytest.mark.parametrize(("kind", "name"), [("hit", "Hit"), ("long_hit", "LongHit"), ("knockdown", "Knockdown")])
def test_hit_classes_take_three_arguments(rig, kind, name):
    clip_of(rig, loop="ONCE")
    assert command(Export(rig, "epicfight", clip_class=kind)) == (
        f"(0.15#F,ns:biped/wave#java.lang.String,epicfight:entity/biped#{API}.model.Armature)"
        f"#{API}.animation.types.{name}Animation"
    )


@pytest.mark.parametrize(
    ("to", "phase", "code"),
    [
        ("tiedup", {}, "foreign-constructor"),
        ("epicfight", {"contact": "gone"}, "bad-marker"),
        ("epicfight", {"contact": "late"}, "bad-marker"),
        ("epicfight", {"recovery": "a"}, "bad-marker"),
        ("epicfight", {"joint": "Tool_R#x,1"}, "unknown-joint"),
        ("epicfight", {"collider": "a#F),(b"}, "bad-identifier"),
    ],
)
def test_an_attack_that_cannot_work_is_refused(rig, to, phase, code):
    add(clip_of(rig, loop="ONCE", a=2, b=5, late=30).phases, **{"pre_delay": "a", "contact": "b"} | phase)
    assert [each.code for each in refusal(rig, to, clip_class="attack")] == [code]


def with_every_property(rig):
    clip = clip_of(rig, ding=10, early=4, late=16)
    for key in ("no_physics", "fixed_head_rotation"):
        add(clip.property_values, key=key)
    add(clip.nudges, joint="Arm_R", amount=(15, 0, 0))
    add(clip.nudges, kind="translation", joint="Hand_R", amount=(0, -0.05, 0))
    clip.play_speed, clip.loop_start, clip.loop_end, clip.properties_json = 0.5, "early", "late", '{"mine": [1]}'
    add(clip.triggers, when="BEGIN", game_id="block.chain.place", volume=0.8)
    add(clip.triggers, when="END", action="damage_entity", amount=2, side="SERVER")
    add(clip.triggers, marker="ding", action="spawn_particle", game_id="smoke", count=5, offset=(0, 1.2, 0))
    add(clip.triggers, when="WINDOW", marker="early", action="apply_effect", game_id="slowness", show_icon=False)
    return clip


def test_tiedup_gets_every_property_and_upstream_only_its_own(rig, tmp_path):
    with_every_property(rig)
    pack = Pack(tmp_path, rig, "tiedup")
    effect = {"type": "tiedup:apply_effect", "effect": "minecraft:slowness", "duration_ticks": 20, "show_icon": False}
    smoke = {"type": "tiedup:spawn_particle", "particle": "minecraft:smoke", "count": 5, "offset_y": 1.2}
    assert not pack.warnings and pack[CLIP]["properties"] == {
        "mine": [1],
        "no_physics": True,
        "fixed_head_rotation": True,
        "pose_modifier": {
            "type": "tiedup:chain",
            "modifiers": [
                {"type": "tiedup:joint_rotation_offset", "joint": "Arm_R", "pitch": 15, "yaw": 0, "roll": 0},
                {"type": "tiedup:joint_translation_offset", "joint": "Hand_R", "x": 0, "y": -0.05, "z": 0},
            ],
        },
        "play_speed_modifier": {"type": "tiedup:constant_factor", "factor": 0.5},
        "elapsed_time_modifier": {"type": "tiedup:loop_section", "loop_start": 0.2, "loop_end": 0.8},
        "on_begin": [{"type": "tiedup:play_sound", "sound": "minecraft:block.chain.place", "volume": 0.8}],
        "on_end": {"actions": [{"type": "tiedup:damage_entity", "amount": 2}], "side": "SERVER"},
        "tick_events": [{"start": 0.2, "end": 1, "actions": [effect]}, {"frame": 0.5, "actions": [smoke]}],
    }
    upstream = Export(rig, "epicfight")
    assert upstream.clip["properties"] == {"no_physics": True}
    said = " ".join(each.message for each in upstream.report.warnings)
    assert all(f'"{key}"' in said for key in pack[CLIP]["properties"].keys() - {"no_physics"})


def test_upstreams_keys_go_by_the_class_and_a_cleared_one_leaves_the_file(rig, tmp_path):
    clip = clip_of(rig, loop="ONCE", pre_delay=2, contact=5)
    add(clip.property_values, key="stop_movements", flag=False)
    add(clip.property_values, key="extra_colliders", number=2)
    assert Export(rig, "epicfight", clip_class="action").clip["properties"] == {"stop_movements": False}
    path = "assets/ns/animmodels/animations/biped/wave.json"
    assert Pack(tmp_path, rig, "epicfight", clip_class="attack")[path]["properties"]["extra_colliders"] == 2
    edit(tmp_path / path, lambda each: each["properties"].update(reach=1.5, damage=3))
    clip.property_values.clear()
    pack = Pack(tmp_path, rig, "epicfight", clip_class="attack")
    assert pack[path]["properties"] == {"reach": 1.5} and '"damage"' in pack.report.warnings[0].message


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda clip: setattr(clip.nudges[0], "joint", "arm_r"), "unknown-joint"),
        (lambda clip: setattr(clip.triggers[0], "game_id", ""), "bad-identifier"),
        (lambda clip: setattr(clip.triggers[2], "marker", "dong"), "bad-marker"),
        (lambda clip: setattr(clip, "loop_end", "early"), "bad-marker"),
        (lambda clip: add(clip.triggers, when="END", game_id="a"), "sides-differ"),
        (lambda clip: (clip.nudges.clear(), setattr(clip, "properties_json", '{"pose_modifier": {}}')), "invalid-file"),
    ],
)
def test_a_wrong_property_is_refused(rig, change, code):
    change(with_every_property(rig))
    assert [(each.code, each.clip) for each in refusal(rig, "tiedup")] == [(code, "wave")]


def test_bindings_make_an_item_and_follow_the_settings(rig, tmp_path):
    add(clip_of(rig, bones=("Arm_R", "Hand_R")).bindings, role="OVERLAY", motion="idle")
    add(clip_of(rig, "kneel").bindings, motion="POSE_KNEEL_BOUND")
    add(clip_of(rig, "don", loop="ONCE").bindings, role="on_equip")
    pack = Pack(tmp_path, rig, "tiedup")
    overlay = {"animation": "ns:wave", "mode": "OVERLAY", "joints": ["Arm_R", "Hand_R", "Elbow_R"]}
    assert not pack.warnings and not pack.checked.findings
    assert pack[ITEM] == {
        "type": "tiedup:bondage_item",
        "display_name": "Bell",
        "model": "bells:models/gltf/bell.glb",
        "regions": ["ARMS", "TORSO"],
        "animations": {"on_equip": "ns:don", "living_motions": {"POSE_KNEEL_BOUND": "ns:kneel", "IDLE": overlay}},
    }
    assert Pack(tmp_path, rig, "tiedup", actions=["don"])[ITEM] == pack[ITEM]
    bpy.data.actions["kneel"].blockrig.bindings.clear()
    rig.data.blockrig.tiedup_items[0].display_name = "Hand Bell"
    item = Pack(tmp_path, rig, "tiedup")[ITEM]
    assert (item["display_name"], item["animations"]["living_motions"]) == ("Hand Bell", {"IDLE": overlay})


def test_an_item_that_is_there_keeps_all_else(rig, tmp_path):
    motions = {
        "IDLE": {"animation": "other:a", "mode": "OVERLAY", "joints": ["Head"], "pose_priority": 7},
        "RUN": "other:b",
    }
    old = {
        "type": "t",
        "model": "m",
        "regions": ["NECK"],
        "pose_priority": 30,
        "animations": {"living_motions": motions},
    }
    files.write(tmp_path / ITEM, old)
    add(clip_of(rig).bindings, role="OVERLAY")
    rig.data.blockrig.tiedup_items[0].pose_priority = 1
    motions["IDLE"] |= {"animation": "ns:wave", "joints": ["Arm_R"]}
    first, second = Pack(tmp_path, rig, "tiedup"), Pack(tmp_path, rig, "tiedup")
    assert first[ITEM] == old and (first.warnings, second.warnings) == ({"binding-replaced"}, set())


def test_another_file_in_the_same_pack_leaves_these_bindings_and_a_renamed_rig_takes_its_own_back(rig, tmp_path):
    clip = clip_of(rig)
    add(clip.bindings)
    add(clip.triggers, when="BEGIN", action="damage_entity")
    Pack(tmp_path, rig, "tiedup", pack="both")
    rig.name, clip.bindings[0].motion = "renamed", "JUMP"
    clip.triggers.clear()
    pack = Pack(tmp_path, rig, "tiedup")
    item = pack[ITEM]
    assert item["animations"]["living_motions"] == {"JUMP": "ns:wave"} and "properties" not in pack[CLIP]
    scenes.reset()
    bpy.ops.blockrig.add_model(kind="BIPED")
    add(clip_of(bpy.context.active_object, "nod").bindings, item="hat")
    assert Pack(tmp_path, to="tiedup", namespace="ns", pack="both")[ITEM] == item


def test_events_from_json_from_the_panel_and_from_the_file_are_joined(rig, tmp_path):
    def event(amount):
        return {"frame": 0.5, "actions": [{"type": "tiedup:damage_entity", "amount": amount}]}

    clip = clip_of(rig, hit=10)
    clip.properties_json = json.dumps({"tick_events": [event(1)]})
    add(clip.triggers, marker="hit", action="damage_entity", amount=2)
    Pack(tmp_path, rig, "tiedup")
    edit(tmp_path / CLIP, lambda each: each["properties"]["tick_events"].append(event(3)))
    clip.properties_json = ""
    assert Pack(tmp_path, rig, "tiedup")[CLIP]["properties"]["tick_events"] == [event(2), event(3)]


@pytest.mark.parametrize(
    ("binding", "joints", "code"),
    [
        ({"role": "OVERLAY"}, ["Arm_R", "Head"], "joint-not-moved"),
        ({"role": "OVERLAY"}, ["Arm_R", "head"], "unknown-joint"),
        ({"role": "on_unequip"}, [], "one-shot-loops"),
        ({"motion": "WALK"}, [], "gait-is-static"),
        ({"motion": "POSE_UNCONSCIOUS"}, [], "motion-not-selected"),
        ({"motion": "WLAK"}, [], "unknown-motion"),
    ],
)
def test_findings_on_a_binding(rig, binding, joints, code):
    clip = clip_of(rig)
    clip.clip_class = "STATIC"
    entry = add(clip.bindings, **binding)
    for name in joints:
        add(entry.joints, name=name)
    report = api.check(rig, "tiedup")
    assert [(each.code, each.clip) for each in report.errors + report.warnings] == [(code, "wave")]


def test_an_unlisted_joint_a_fifth_overlay_and_two_clips_on_one_motion(rig):
    for number in range(5):
        binding = add(clip_of(rig, f"c{number}", ("Arm_R", "Head")).bindings, role="OVERLAY", item=f"i{min(number, 3)}")
    add(binding.joints, name="Head")
    report = api.check(rig, "tiedup")
    assert {each.code for each in report.errors + report.warnings} == {
        "binding-clash",
        "item-incomplete",
        "joint-not-listed",
        "too-many-overlays",
    }


def test_a_custom_motion_gets_its_file_and_its_id(rig, tmp_path):
    add(rig.data.blockrig.living_motions, name="Shiver", category="weather")
    add(clip_of(rig).bindings, motion="Shiver")
    pack = Pack(tmp_path, rig, "tiedup")
    assert pack["data/ns/tiedup/living_motions/shiver.json"] == {"description": "Shiver", "category": "weather"}
    assert pack[ITEM]["animations"]["living_motions"] == {"ns:shiver": "ns:wave"} and not pack.checked.findings


@pytest.mark.parametrize(("priority", "winner"), [(5, "high"), (-5, "low")])
def test_in_the_preview_the_higher_priority_takes_a_joint_outright(rig, priority, winner):
    add(rig.data.blockrig.tiedup_items, name="rival", pose_priority=priority)
    add(clip_of(rig, "base", ("Arm_R", "Head", "Thigh_L"), 10).bindings)
    add(clip_of(rig, "low", ("Arm_R", "Head"), 50).bindings, role="OVERLAY", item="third")
    add(clip_of(rig, "high", ("Arm_R",), 90).bindings, role="OVERLAY", item="rival")
    before, data = Export(rig, "tiedup").files, scenes.state()["data"]
    bpy.ops.blockrig.preview_overlays(motion="IDLE")
    copy = bpy.data.objects["Overlay Preview"]
    scenes.go_to(50)
    angles = [np.degrees(copy.pose.bones[name].matrix_basis.to_euler().x) for name in ("Arm_R", "Head", "Thigh_L")]
    assert angles == pytest.approx([90 if winner == "high" else 50, 50, 10], abs=0.5)
    hand = bpy.data.objects["hand_R in Preview"].matrix_world.translation - copy.location
    assert (hand - copy.pose.bones["Hand_R"].center).length < 0.05
    assert Export(None, "tiedup").files == before
    bpy.ops.blockrig.remove_preview()
    assert scenes.state()["data"] == data


@pytest.mark.parametrize(("to", "folder"), [("tiedup", ""), ("epicfight", "biped/")])
def test_masks_and_the_layer_file(rig, tmp_path, to, folder):
    layer = clip_of(rig, a=4, b=8).layer
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="DESELECT")
    bpy.ops.object.select_pattern(pattern="Hand_*")
    bpy.ops.blockrig.add_joint_mask(name="Hands")
    rig.data.blockrig.joint_masks[0].joints["Hand_L"].keep_child_locrot = True
    layer.layer, layer.priority = "COMPOSITE_LAYER", "HIGH"
    add(layer.masks, mask="Hands")
    add(layer.masks, motion="SWIM", mask="arms")
    add(layer.trails, marker="a", end_marker="b")
    pack, path = Pack(tmp_path, rig, to), f"assets/ns/animmodels/animations/{folder}data/wave.json"
    assert pack[f"assets/ns/animmodels/joint_mask/{folder}hands.json"] == {
        "joints": ["Hand_R", "Hand_L"],
        "bind_modifiers": {"Hand_L": "keep_child_locrot"},
    }
    assert not pack.checked.findings and pack[path] == {
        "layer": "COMPOSITE_LAYER",
        "priority": "HIGH",
        "masks": [{"livingmotion": "ALL", "type": "ns:hands"}, {"livingmotion": "SWIM", "type": "arms"}],
        "trail_effects": [{"start_time": 0.2, "end_time": 0.4, "joint": "Tool_R", "item_skin_hand": "main_hand"}],
    }
    layer.trails.clear()
    layer.masks[1].mask = "legs"
    pack = Pack(tmp_path, rig, to)
    assert "trail_effects" not in pack[path] and pack.warnings == {"may-dangle"}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("resources", [CLIP]),
        ("data", [CLIP.replace("assets", "data"), ITEM]),
        ("both", [CLIP, CLIP.replace("assets", "data"), ITEM]),
    ],
)
def test_each_kind_of_pack_has_its_half(rig, tmp_path, kind, expected):
    add(clip_of(rig).bindings)
    api.export(rig, "tiedup", out=tmp_path / "p.zip", pack=kind)
    with zipfile.ZipFile(tmp_path / "p.zip") as archive:
        assert archive.namelist() == [*expected, "pack.mcmeta"]
        assert json.loads(archive.read("pack.mcmeta"))["pack"]["pack_format"] == 15
    assert api.check_files(tmp_path / "p.zip").findings == []


def replace_in_command(old, new):
    return lambda each: each["constructor"].update(
        invocation_command=each["constructor"]["invocation_command"].replace(old, new)
    )


@pytest.mark.parametrize(
    ("name", "change", "code", "ending"),
    [
        (CLIP, lambda each: each.pop("constructor"), "no-constructor", "$.constructor"),
        (CLIP, replace_in_command(",true", ", true"), "bad-constructor", "command"),
        (CLIP, replace_in_command("0.15#F", "fast#F"), "bad-constructor", "command"),
        (CLIP, replace_in_command("true#Z,", ""), "bad-constructor", "command"),
        (CLIP, replace_in_command("Animation", "Animaton"), "bad-constructor", "command"),
        (CLIP, replace_in_command("java.lang.", ""), "bad-constructor", "command"),
        (CLIP, replace_in_command("true", "ture"), "odd-file", "command"),
        (CLIP, lambda each: each.update(properties={"on_end": {"action": []}}), "invalid-file", "actions"),
        (ITEM, lambda each: each["animations"].update(on_equip="ns:wave"), "one-shot-loops", "on_equip"),
        (
            ITEM,
            lambda each: each["animations"]["living_motions"]["IDLE"].update(joints=["Head"]),
            "joint-not-moved",
            "]",
        ),
        (CLIP, replace_in_command("ns:wave", "ns:wav"), "invalid-file", "command"),
        (CLIP, replace_in_command("StaticAn", "AttackAn"), "foreign-constructor", "command"),
        (CLIP, replace_in_command("tiedup:biped", "ns:entity/x"), "dangling-reference", "command"),
        (
            CLIP,
            lambda each: each["animation"].append(each["animation"][0] | {"name": "coord"}),
            "unused-track",
            ".name",
        ),
        (CLIP, lambda each: each["animation"][0]["time"].reverse(), "invalid-file", "[0].time"),
        (CLIP, lambda each: each.pop("format"), "plays-differently", "format"),
        (
            CLIP,
            lambda each: each.update(properties={"on_end": [{"type": "tiedup:play_sound"}]}),
            "invalid-file",
            "sound",
        ),
        (ITEM, lambda each: each["animations"].update(on_equip="ns:don"), "dangling-reference", "on_equip"),
        (ITEM, lambda each: each["animations"].update(on_equip="tiedup:don"), "may-dangle", "on_equip"),
        (
            ITEM,
            lambda each: each["animations"]["living_motions"]["IDLE"].update(joints=["Arm"]),
            "unknown-joint",
            "[0]",
        ),
        (
            ITEM,
            lambda each: each["animations"]["living_motions"].update({"ns:m": "ns:wave"}),
            "dangling-reference",
            ":m",
        ),
    ],
)
def test_check_finds_each_fault_with_its_place(rig, tmp_path, name, change, code, ending):
    add(clip_of(rig).bindings, role="OVERLAY")
    api.export(rig, "tiedup", out=tmp_path)
    edit(tmp_path / name, change)
    (finding,) = api.check_files(tmp_path).findings
    assert (finding.code, finding.file) == (code, str(tmp_path / name)) and finding.path.endswith(ending)


def test_check_sees_a_stale_server_copy_and_a_property_that_loses_the_clip(rig, tmp_path):
    clip_of(rig)
    api.export(rig, "epicfight", out=tmp_path, pack="both")
    edit(tmp_path / "data/ns/animmodels/animations/biped/wave.json", lambda each: each.update(properties={"damage": 1}))
    assert sorted(files.codes(api.check_files(tmp_path))) == ["copies-differ", "invalid-file"]


@pytest.mark.parametrize(("to", "path"), [("tiedup", CLIP), ("epicfight", CLIP.replace("wave", "biped/wave"))])
def test_check_fix_adds_the_constructor_that_an_export_would(rig, tmp_path, to, path):
    clip_of(rig)
    exported = Pack(tmp_path, rig, to)[path]
    (tmp_path / path).write_text("// by hand\n" + json.dumps({"fps": 20, "animation": exported["animation"]}))
    assert cli.main(["check", str(tmp_path)]) == 1
    assert cli.main(["check", str(tmp_path), "--fix"]) == 0
    assert read_json(tmp_path / path) == exported | {"fps": 20}
    assert (tmp_path / f"{path}.bak").read_text().startswith("// by hand")


def test_a_contact_sheet_of_a_clip_is_the_same_in_either_format(rig, tmp_path):
    clip_of(rig, bones=("Root",), degrees=-90)
    for form in ("attributes", "matrix"):
        api.export(rig, "epicfight", out=tmp_path / form, clip_format=form)
        api.preview(tmp_path / form, out=tmp_path / f"{form}.png")
    sheet = pixels(tmp_path / "matrix.png")
    assert (sheet != pixels(tmp_path / "attributes.png")).mean() < 1e-3
    cells = np.split(np.split(sheet, 2)[0], 6, axis=1)
    heights = [np.ptp(np.nonzero((cell[18:] != sheet[0, 0]).any(axis=2))[0]) for cell in cells]
    assert heights[-1] < 0.8 * heights[0], "the biped tips from leaning to lying"


def about_the_clip(panels):
    return {*panels["clips"], *panels["advanced_clips"]}


def test_the_panel_offers_each_dialect_only_what_it_accepts(rig):
    clip = clip_of(rig)
    clip.clip_class = "ACTION"
    drawn = about_the_clip(sidebar())
    assert {"fixed_head_rotation", "play_speed", "blockrig.add_trigger", "MOVEMENT"} <= drawn
    assert not {"stop_movements", "ATTACK", "camera"} & drawn
    rig.data.blockrig.target = "epicfight"
    drawn = about_the_clip(sidebar())
    assert {"stop_movements", "ATTACK", "camera"} <= drawn
    assert not {"fixed_head_rotation", "reach", "play_speed", "blockrig.add_trigger", "Bind to a Motion"} & drawn


@pytest.mark.parametrize("target", ["epicfight", "tiedup"])
def test_every_list_can_be_filled_drawn_and_emptied_from_the_panel(rig, target):
    clip, model = with_every_property(rig), rig.data.blockrig
    model.target = target
    lists = [(clip, "bindings"), (clip, "phases"), (clip.layer, "masks"), (clip.layer, "trails")]
    lists += [(model, "living_motions"), (model, "joint_masks")]
    for owner, listing in lists:
        with bpy.context.temp_override(blockrig_owner=owner):
            bpy.ops.blockrig.add_entry(listing=listing)
    clip.bindings[0].role = "OVERLAY"
    cape = scenes.skin(scenes.box(), rig, {"pin": 1})
    scenes.select(cape)
    drawn = sidebar()
    assert {"pre_delay", "mask", "own_look", "STRUGGLE", "volume"} <= about_the_clip(drawn)
    assert (
        "softness" in drawn["mesh"]
        and "Foot R" in drawn["pins"]
        and ("regions" in drawn["java_pack"]) == (target == "tiedup")
    )
    for owner, listing in lists:
        with bpy.context.temp_override(blockrig_owner=owner):
            bpy.ops.blockrig.remove_entry(listing=listing, index=0)
        assert not getattr(owner, listing)
