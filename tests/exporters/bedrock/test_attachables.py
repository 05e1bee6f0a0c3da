"""Held items, armour, and the models that hold and wear them."""

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.formats.bedrock.entity.equipment import BONES, LOCATORS, Wearer
from support import bedrock_game, files, scenes
from support.drawing import sidebar
from support.exports import Export, refusal
from support.packs import Pack

SLOT = "q.item_slot_to_bone_name(c.item_slot)"
HOLDER = {"head": (0, 24, 0), "body": (0, 24, 0), "rightArm": (-5, 22, 0), "leftLeg": (1.9, 12, 0)}
HOLDER |= {"rightItem": (-6, 15, 1), "leftItem": (6, 15, 1), "rightLeg": (-1.9, 12, 0)}


def corners_of(objects):
    """In pixels, along Blender's axes."""
    scenes.update()
    return np.array([obj.matrix_world @ vertex.co for obj in objects for vertex in obj.data.vertices]) * 16


def in_game(pack, clip=None, time=0.0, hand="rightItem"):
    """By the game's rules, for a holder at rest: a bound root's (0, 24, 0) or a namesake's pivot meets the holder's."""
    offsets, matrices = {}, bedrock_game.bone_matrices(pack.geometry, clip, time)
    points = []
    for name, bone in pack.bones.items():
        if "binding" in bone:
            offsets[name] = np.array(HOLDER[hand if bone["binding"] == SLOT else bone["binding"].strip("'")]) - (
                0,
                24,
                0,
            )
        elif name in HOLDER:
            parent = matrices.get(bone.get("parent"), np.eye(4))
            assert np.allclose(parent, np.eye(4))
            offsets[name] = np.array(HOLDER[name]) - bone["pivot"]
        else:
            offsets[name] = offsets.get(bone.get("parent"), np.zeros(3))
    for name, corners in bedrock_game.faces(pack.geometry, clip, time):
        points += list(corners[:, :3] + offsets[name][[0, 2, 1]])
    return np.array(points)


def assert_same_points(first, second, within=0.01):
    distances = np.linalg.norm(first[:, None] - second[None], axis=-1)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < within


def wand():
    armature = scenes.rig({"grip": (None, (0, 0.1, 0.2), (0, 0, 1)), "tip": ("grip", (0, 0, 1), (0.2, 0, 1.3))}, "wand")
    scenes.to_bone(scenes.box("shaft", (2, 2, 16), (0, 0, 6), (10, 20, 0)), armature, "grip")
    scenes.to_bone(scenes.box("gem", (4, 4, 4), (0, 0, 17)), armature, "tip")
    return armature


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("head", "'head'"),
        ("'head'", "'head'"),
        ('"head"', "'head'"),
        ("tail.001", "'tail.001'"),
        (SLOT, SLOT),
        ("v.bone", "v.bone"),
    ],
)
def test_quotes_are_added_where_a_name_needs_them(typed, written):
    armature = wand()
    armature.data.bones.active = armature.data.bones["grip"]
    bpy.ops.blockrig.set_binding(binding=typed)
    assert Export(armature).bones["grip"]["binding"] == written


def test_a_binding_that_is_no_molang_is_refused():
    wand().data.bones["grip"].blockrig.binding = "q.item_slot_to_bone_name(c.item_slot"
    assert [(each.code, each.bone) for each in refusal()] == [("bad-molang", "grip")]


def test_an_items_origin_lands_on_the_hand_at_rest_and_in_motion(tmp_path):
    armature = wand()
    scenes.to_bone(scenes.link("spark"), armature, "tip").location = (0, 0, 1)
    scenes.turn(armature, "grip", {0: (0, 0, 0), 12: (50, 20, 0)})
    scenes.key(armature.pose.bones["grip"], "location", {0: (0, 0, 0), 12: (0.2, 0.1, 0)})
    pack = Pack(tmp_path, armature, pack="item")
    assert (pack.bones["grip"]["binding"], pack.bones["grip"]["pivot"]) == (SLOT, [0, 27.2, 1.6])
    assert pack.bones["tip"]["locators"] == {"spark": [0, 40, 0]} and "binding" not in pack.bones["tip"]
    for frame in (0, 5, 12):
        scenes.go_to(frame)
        expected = corners_of([bpy.data.objects["shaft"], bpy.data.objects["gem"]]) + (-6, 1, 15)
        assert_same_points(in_game(pack, *pack.clips.values(), frame / 24), expected, 0.25)
    assert pack.description["render_controllers"] == ["controller.render.item_default"]
    assert pack.description["materials"]["enchanted"] == "entity_alphatest_glint"
    assert api.export(armature, out=tmp_path, pack="item", geometry=False).ok


def test_molang_that_reads_a_roots_position_is_told_of_the_24_px(tmp_path):
    armature = wand()
    bpy.ops.blockrig.add_molang_clip()
    expression = bpy.data.actions[0].blockrig.expressions[0]
    expression.bone, expression.channel, expression.x, expression.y = "grip", "position", "-this", "v.this - this"
    api.preview_molang(armature)
    (clip,) = Pack(tmp_path, armature, pack="item").clips.values()
    assert clip["bones"]["grip"]["position"][:2] == ["-this", "v.this - (this - 24)"]


def test_an_imported_attachable_has_its_24_px_already(tmp_path):
    bone = {"name": "pole", "pivot": [0, 24, 0], "binding": SLOT, "cubes": [files.cube()]}
    armature, _ = files.imported(tmp_path, files.geometry(bone))
    assert Pack(tmp_path / "p", armature, pack="item").bones["pole"] == bone


def test_first_and_third_person_clips_and_the_item_in_the_behaviour_pack(tmp_path):
    armature = wand()
    for name, view in (("holdFirstPerson", "AUTO"), ("other", "THIRD"), ("idle", "AUTO")):
        scenes.turn(armature, "grip", {0: (10, 0, 0)})
        scenes.name_action(armature, name, keep_active=False).blockrig.view = view
    pack = Pack(tmp_path / "p", armature, pack="item", behavior_pack=True)
    assert pack.description["scripts"]["animate"] == [
        {"holdfirstperson": "context.is_first_person"},
        "idle",
        {"other": "!context.is_first_person"},
    ]
    item = pack["../p_behavior/items/wand.json"]["minecraft:item"]
    assert item["description"]["identifier"] == pack.description["identifier"]
    icon = pack["textures/item_texture.json"]["texture_data"][item["components"]["minecraft:icon"]]["textures"]
    assert (tmp_path / f"p/{icon}.png").is_file()


def test_a_child_named_like_a_bone_of_the_holder_is_reported(tmp_path):
    armature = wand()
    armature.data.bones["tip"].name = "Head"
    assert [(each.code, each.bone) for each in Pack(tmp_path, pack="item").report.warnings] == [
        ("follows-holder", "Head")
    ]


def armour(**cubes):
    """Roots with their pivot at the origin, and a cube at each of these places."""
    armature = scenes.rig(dict.fromkeys(cubes, (None, (0, 0, 0), (0, 0, 1))), "gear")
    for name, at in cubes.items():
        scenes.to_bone(scenes.box(name, (5, 5, 6), at), armature, name)
    return armature


@pytest.mark.parametrize(
    ("cubes", "bindings", "slot", "layer"),
    [
        ({"root": (0, 0, 29)}, ["'head'"], "head", "helmet"),
        ({"a": (0, 0, 18), "b": (-6, 0, 20)}, ["'body'", "'rightArm'"], "chest", "chest"),
        ({"a": (2, 0, 8), "b": (-2, 0, 8)}, ["'leftLeg'", "'rightLeg'"], "legs", "leg"),
        ({"a": (2, 0, 3), "b": (-2, 0, 3)}, ["'leftLeg'", "'rightLeg'"], "feet", "boot"),
    ],
)
def test_armour_binds_by_the_table_and_stays_where_it_was_modelled(tmp_path, cubes, bindings, slot, layer):
    armature = armour(**cubes)
    pack = Pack(tmp_path / "p", armature, pack="armor", behavior_pack=True)
    assert [bone["binding"] for bone in pack.bones.values()] == bindings and not pack.warnings
    assert_same_points(in_game(pack), corners_of(armature.children))
    components = pack["../p_behavior/items/gear.json"]["minecraft:item"]["components"]
    assert components["minecraft:wearable"]["slot"] == f"slot.armor.{slot}"
    assert pack.description["scripts"] == {"parent_setup": f"variable.{layer}_layer_visible = 0.0;"}
    assert pack.description["materials"]["default"] == "armor"


@pytest.mark.parametrize(
    ("name", "at", "binding", "slot", "code"),
    [
        ("a", (0, 0, 29), SLOT, "auto", "slot-on-armor"),
        ("head", (0, 0, 29), "", "auto", "moved-on-holder"),
        ("a", (0, 0, 0), "", "helmet", "moved-on-holder"),
        ("a", (0, 0, 29), "head", "boots", "outside-slot"),
        ("a", (0, 0, 29), "haed", "auto", "unusual-binding"),
    ],
)
def test_armour_that_will_not_sit_as_modelled_is_reported(name, at, binding, slot, code):
    armature = armour(**{name: at})
    armature.data.bones[name].blockrig.binding, armature.data.blockrig.armor_slot = binding, slot
    assert code in [each.code for each in api.check(armature, pack="armor").warnings]


def copies():
    return [obj for obj in bpy.data.objects if obj.name.endswith("on Holder")]


@pytest.mark.parametrize(("hand", "bone"), [("main_hand", "rightItem"), ("off_hand", "leftItem")])
def test_preview_on_holder_shows_the_games_place_and_changes_no_export(tmp_path, hand, bone):
    armature = wand()
    armature.location, armature.rotation_euler, armature.scale = (3, 1, 2), (0.3, 0, 1), (1.5, 1.5, 1.5)
    armature.data.blockrig.pack = "item"
    scenes.turn(armature, "grip", {0: (0, 0, 0), 12: (50, 20, 0)})
    before, state = Pack(tmp_path / "a"), scenes.state()
    bpy.ops.blockrig.preview_on_holder(hand="off_hand")
    bpy.ops.blockrig.preview_on_holder(hand=hand)
    holder = bpy.data.objects["Holder"]
    after = Pack(tmp_path / "b")
    assert [path.read_bytes() for path in after.report.files] == [path.read_bytes() for path in before.report.files]
    assert after.report.findings == before.report.findings

    scenes.go_to(12)
    expected = in_game(after, *after.clips.values(), 0.5, bone)
    assert_same_points(corners_of(copies()) - np.array(holder.location) * 16, expected, 0.25)
    arm = holder.pose.bones[bone].parent
    arm.rotation_quaternion = (0.8, 0.6, 0, 0)
    scenes.update()
    swung = np.array(holder.matrix_world @ arm.matrix @ arm.bone.matrix_local.inverted())
    assert_same_points(corners_of(copies()), expected @ swung[:3, :3].T + swung[:3, 3] * 16, 0.25)

    scenes.go_to(1)
    bpy.ops.blockrig.remove_preview()
    assert scenes.state()["data"] == state["data"] and not bpy.data.images


def test_preview_on_holder_moves_a_namesake_as_the_game_does(tmp_path):
    bones = {"root": (None, (0, 0, 0), (0, 0, 1)), "rightArm": ("root", (-0.5, 0.1, 1), (-0.5, 0, 0.5))}
    armature = scenes.rig(bones)
    scenes.to_bone(scenes.box(at=(-8, 0, 12)), armature, "rightArm")
    armature.data.blockrig.pack = "armor"
    scenes.select(armature)
    bpy.ops.blockrig.preview_on_holder()
    origin = np.array(bpy.data.objects["Holder"].location) * 16
    assert_same_points(corners_of(copies()) - origin, in_game(Pack(tmp_path)))


SLOTS = ("Main hand", "Off hand", "Helmet", "Chestplate", "Leggings", "Boots", "Lead")


@pytest.mark.parametrize(
    ("without", "settings", "expected"),
    [
        ("", {}, "yyyyyyy"),
        ("rightItem", {}, "npyyyyy"),
        ("rightItem", {"enable_attachables": False}, "nnpnnny"),
        ("rightArm", {}, "pyypyyy"),
        ("leftItem", {}, "ynyyyyy"),
        ("head", {}, "ppnyyyy"),
        ("belt", {}, "yyyypyy"),
        ("rightLeg leftLeg", {}, "yyyypny"),
        ("lead_hold", {}, "yyyyyyp"),
        ("", {"hide_armor": True}, "yypnnny"),
        ("", {"enable_attachables": False}, "pppnnny"),
    ],
)
def test_the_equipment_table(without, settings, expected):
    present = [[name.upper() for name in names if name not in without.split()] for names in (BONES, LOCATORS)]
    rows = Wearer(*present, **settings).table()
    assert tuple(row.slot for row in rows) == SLOTS
    assert "".join(row.shows[0] for row in rows) == expected
    assert all(bool(row.why) == (row.shows != "yes") for row in rows)


def test_add_missing_bones_makes_everything_show(tmp_path):
    armature = scenes.limb()
    armature.scale = (2, 2, 2)
    armature.data.bones["arm"].name = "LeftArm"
    stored = armature.data.blockrig
    stored.uses_equipment = stored.held_item_ignores_lighting = True
    assert len([each for each in api.check().warnings if each.code == "equipment-hidden"]) == len(SLOTS)
    assert {"No", "blockrig.add_missing_bones"} <= set(sidebar()["equipment"])
    cubes = Export().cubes
    bpy.ops.blockrig.add_missing_bones()
    pack = Pack(tmp_path, pack="entity")
    assert not pack.warnings and sidebar()["equipment"].count("Yes") == len(SLOTS)
    assert (pack.bones["leftItem"]["parent"], pack.bones["rightItem"]["parent"]) == ("LeftArm", "rightArm")
    assert pack.bones["rightArm"]["pivot"][0] < 0 < pack.bones["leftLeg"]["pivot"][0]
    assert Export().cubes == cubes and pack.description["held_item_ignores_lighting"] is True


@pytest.mark.parametrize("kind", ["entity", "item", "armor", "block"])
def test_the_panel_exports_the_pack_that_it_shows(tmp_path, kind):
    armature = armour(root=(0, 0, 8))
    armature.data.blockrig.pack, armature.data.blockrig.folder = kind, str(tmp_path)
    bpy.ops.blockrig.toggle_display(where="gui")
    assert {"pack", "game_id", "behavior_pack", "archive"} <= set(sidebar()["pack"])
    bpy.ops.blockrig.export()
    folder = {"entity": "entity", "block": "models/blocks"}.get(kind, "attachables")
    assert any((tmp_path / folder).iterdir())
