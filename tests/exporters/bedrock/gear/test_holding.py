"""A held item without clips, in both views, and what it does as an item."""

import math

import bpy
import numpy as np
import pytest

from blockrig import api
from support import bedrock_game, scenes
from support.exports import read_json
from support.mobs import PX, add_clip
from support.packs import Pack, pixels

HANDS = {"main_hand": np.array((-6, 1, 15)), "off_hand": np.array((6, 1, 15))}
EYE = np.array((0, 0, 27.41))
"""These are in pixels along Blender's axes."""
SHAPES = {
    "sword": [((1, 1, 5), (0, 0, 0)), ((6, 2, 1), (0, 0, 3)), ((3, 1, 13), (0, 0, 10))],
    "axe": [((1, 1, 16), (0, 0, 4)), ((5, 1, 4), (3, 0, 10))],
    "bow": [((1, 2, 18), (0, 0, 0)), ((1, 1, 16), (0, 5, 0))],
    "shield": [((2, 3, 5), (0, 0, 0)), ((12, 1, 18), (0, -2, 0))],
    "crate": [((16, 16, 16), (0, 0, 8))],
    "lantern": [((5, 5, 6), (0, 0, 3))],
}
"""The size and the centre of each cube. The last is the one that a test follows."""


def item(name, turn=(0, 0, 0), shape=None):
    armature = scenes.rig({"root": (None, (0, 0.1, 0.2), (0.1, 0.1, 0.5))}, f"my_{name}")
    for size, at in SHAPES[shape or name]:
        scenes.to_bone(scenes.box(name, size, at), armature, "root")
    armature.rotation_euler = [math.radians(angle) for angle in turn]
    armature.data.blockrig.pack = "item"
    return armature


def held(pack, view, hand="main_hand"):
    """The corners of each cube on a player at rest, or before the eye. The game's own pose is worked in here."""
    with_inputs = {"c.is_first_person": int(view == "first"), "c.item_slot": f"'{hand}'"}
    api.simulate(pack.folder, out=pack.folder.with_name("trace.json"), seconds=0, inputs=with_inputs)
    clip = {"bones": read_json(pack.folder.with_name("trace.json"))["frames"][0]["bones"]}
    corners = np.array([face[:, :3] for _, face in bedrock_game.faces(pack.geometry, clip)]).reshape(-1, 24, 3)
    corners -= (0, 0, 24)
    if view == "third":
        return corners + HANDS[hand]
    if hand == "off_hand":
        return corners + (6, 0, 15) - EYE
    arm = {"bones": [{"name": "arm", "pivot": [0, 0, 0]}]}
    turn = bedrock_game.deformations(arm, {"bones": {"arm": {"rotation": [95, -45, 115]}}}, 0)["arm"][:3, :3]
    return corners @ turn.T + (11.44, 16.22, 16.85) - EYE


def on_screen(points):
    """From -1 to 1, with the right and the top positive."""
    return points[..., [0, 2]] / points[..., 1:2] / math.tan(math.radians(70.25 / 2)) / (16 / 9, 1)


@pytest.mark.parametrize("name", SHAPES)
def test_every_preset_is_at_the_hand_clear_of_the_body_and_in_the_lower_right_of_the_view(tmp_path, name):
    pack = Pack(tmp_path / "pack", item(name))
    assert not pack.warnings and "not-animated" not in {finding.code for finding in pack.report.findings}
    third = held(pack, "third").reshape(-1, 3)
    nearest = np.clip(HANDS["main_hand"], third.min(axis=0), third.max(axis=0))
    assert np.linalg.norm(nearest - HANDS["main_hand"]) < 3.5 and third[:, 2].min() > 3
    assert not ((np.abs(third[:, 0]) < 4) & (np.abs(third[:, 1]) < 2)).any()
    first = held(pack, "first").reshape(-1, 3)
    screen = on_screen(first)
    assert first[:, 1].min() > 5 and screen[:, 0].min() > 0.1 and screen[:, 0].max() < 1
    assert -0.6 < screen[:, 1].max() < 0.7


@pytest.mark.parametrize("turn", [(0, 0, 0), (90, 0, 0), (0, 90, 0), (180, 0, 0), (0, 0, 90), (-90, 0, 180)])
def test_an_axe_is_held_alike_whichever_way_it_was_modelled(tmp_path, turn):
    pack = Pack(tmp_path / "pack", item("axe", turn))
    handle, head = sorted(held(pack, "third"), key=lambda corners: -np.ptp(corners[:, 1]))
    # The handle points forwards, and the head hangs below its far end.
    assert np.ptp(handle[:, 1]) == pytest.approx(16, abs=0.1) and np.ptp(head[:, 0]) == pytest.approx(1, abs=0.01)
    assert head[:, 1].mean() == pytest.approx(-10.2, abs=0.1) and head[:, 2].mean() < handle[:, 2].mean() - 2


def test_a_shield_faces_outwards_in_either_hand(tmp_path):
    pack = Pack(tmp_path / "pack", item("shield"))
    for view in ("third", "first"):
        right, left = (held(pack, view, hand).mean(axis=1) for hand in HANDS)
        assert left * (-1, 1, 1) == pytest.approx(right, abs=0.02)
    grip, plate = sorted(held(pack, "third"), key=lambda corners: np.ptp(corners[:, 2]))
    assert plate[:, 0].max() < -8 and plate[:, 0].mean() < grip[:, 0].mean()


@pytest.mark.parametrize(("view", "hand"), [("third", "main_hand"), ("first", "main_hand"), ("third", "off_hand")])
def test_the_preview_follows_the_fields_and_shows_what_is_exported(tmp_path, view, hand):
    armature = item("shield")
    scenes.select(armature)
    before = scenes.state()["data"]
    assert bpy.ops.blockrig.preview_on_holder(view=view.upper(), hand=hand) == {"FINISHED"}
    plain = held(Pack(tmp_path / "pack", armature), view, hand)
    adjustment = getattr(armature.data.blockrig, f"{view}_person")
    adjustment.rotation, adjustment.scale, adjustment.location_in_pixels = (0.3, -0.2, 0.5), 0.8, (1, 2, -3)
    assert adjustment.location[:] == (PX, 2 * PX, -3 * PX) and adjustment.location_in_pixels[:] == (1, 2, -3)
    scenes.update()
    expected = held(Pack(tmp_path / "pack", armature), view, hand).reshape(-1, 3)
    assert np.abs(expected - plain.reshape(-1, 3)).max() > 2

    origin = bpy.data.objects["Holder" if view == "third" else "First Person"].location
    copies = [obj for obj in bpy.data.objects if obj.name.endswith("on Holder")]
    shown = np.array([obj.matrix_world @ vertex.co - origin for obj in copies for vertex in obj.data.vertices]) / PX
    assert np.linalg.norm(shown[:, None] - expected, axis=-1).min(axis=1).max() < 0.02
    bpy.ops.blockrig.remove_preview()
    assert scenes.state()["data"] == before and not bpy.data.cameras


def test_a_clip_for_one_view_is_the_pose_there_and_the_preset_fills_in_the_other(tmp_path):
    armature = item("sword")
    add_clip(armature, "third_person", {"root": {0: 20}})
    pack = Pack(tmp_path, armature)
    assert [name for name in pack.description["animations"] if "hold" in name] == ["hold_first_person"]
    armature.data.blockrig.third_person.scale = 2
    assert Pack(tmp_path, armature).warnings == {"unsupported-setting"}


def test_a_clip_that_turns_the_whole_item_keeps_it_as_modelled_unless_a_preset_is_chosen(tmp_path):
    armature = item("sword")
    add_clip(armature, "idle", {"root": {0: 0, 10: 20, 20: 0}})
    pack = Pack(tmp_path, armature)
    assert (
        list(pack.description["animations"]) == ["idle"] and "as it is modelled" in pack.finding("hold-adds-up").message
    )
    scenes.select(armature)
    bpy.ops.blockrig.set_hold(preset="SWORD")
    assert Pack(tmp_path, armature).warnings == {"hold-adds-up"}


def test_as_modelled_adds_no_pose(tmp_path):
    armature = item("sword")
    armature.data.blockrig.held_as = "NONE"
    assert "animations" not in Pack(tmp_path, armature).description


@pytest.mark.parametrize(
    ("name", "shape", "expected"),
    [
        ("GreatSword", "axe", {"damage", "durability", "enchantable"}),
        ("thing", "sword", {"damage", "durability", "enchantable"}),
        ("bow", "bow", {"shooter", "durability", "enchantable"}),
        ("shield", "shield", {"allow_off_hand", "durability", "enchantable"}),
        ("rainbow", "lantern", set()),
    ],
)
def test_a_weapon_has_its_numbers(tmp_path, name, shape, expected):
    armature = item(name, shape=shape)
    armature.data.blockrig.weapon_damage, armature.data.blockrig.durability = 9, 77
    assert not Pack(tmp_path / "pack", armature, behavior_pack=True).checked.findings
    (path,) = tmp_path.glob("pack_behavior/items/*")
    components = {key.partition(":")[2]: each for key, each in read_json(path)["minecraft:item"]["components"].items()}
    assert components.keys() & {"damage", "durability", "enchantable", "shooter", "allow_off_hand"} == expected
    assert (
        components.get("damage", 9) == 9
        and components.get("durability", {"max_durability": 77})["max_durability"] == 77
    )


@pytest.mark.parametrize("turn", [(0, 0, 0), (90, 0, 90)])
def test_a_swords_icon_points_to_the_upper_right(tmp_path, turn):
    Pack(tmp_path / "pack", item("sword", turn), behavior_pack=True)
    (path,) = tmp_path.glob("pack/textures/items/*.png")
    shown = pixels(path)[..., 3] > 0
    assert shown[:4, -4:].any() and shown[-4:, :4].any() and not (shown[:8, :8].any() or shown[-8:, -8:].any())
    assert shown[:16, 16:].sum() > shown[24:, :8].sum() * 4
