"""One model as a whole set of armour, and armour that restyles the game's own."""

import bpy
import numpy as np
import pytest

from blockrig import api
from support import bedrock_game, scenes
from support.exports import assert_draws_the_same, drawn_triangles, read_json
from support.mobs import PX, Run, add_clip
from support.packs import Pack, edit

PIVOTS = {"head": (0, 0, 24), "body": (0, 0, 24), "rightArm": (-5, 0, 22), "rightLeg": (-1.9, 0, 12)}
CUBES = {
    "helmet": [("dome", "head", (10, 10, 9), (0, 0, 28)), ("crest", "plume", (2, 8, 3), (0, 0, 34))],
    "chestplate": [("plate", "body", (10, 6, 9), (0, 0, 20)), ("pad", "rightArm", (6, 6, 5), (-6, 0, 22))],
    "leggings": [("hips", "body", (9, 5, 4), (0, 0, 13)), ("thigh", "rightLeg", (5, 5, 8), (-2, 0, 8))],
    "boots": [("toe", "rightLeg", (6, 7, 4), (-2, 0, 2)), ("tall_boot", "rightLeg", (6, 6, 10), (-2, 0, 5))],
}


@pytest.fixture
def armour():
    bones = {name: (None, np.array(at) * PX, np.array(at) * PX + (0, 0, 0.2)) for name, at in PIVOTS.items()}
    armature = scenes.rig(bones | {"plume": ("head", (0, 0, 2), (0, 0, 2.2))}, "Ruby Armor")
    for name, bone, size, at in (cube for cubes in CUBES.values() for cube in cubes):
        scenes.to_bone(scenes.box(name, size, at), armature, bone)
    stored = armature.data.blockrig
    stored.pack, stored.armor_slot, stored.namespace, stored.behavior_pack = "armor", "set", "zoo", True
    return armature


def geometries(pack):
    listed = pack.only("models/*/*.json")["minecraft:geometry"]
    return {each["description"]["identifier"]: each for each in listed}


def description_of(path):
    return read_json(path)["minecraft:attachable"]["description"]


def test_each_piece_is_an_item_that_draws_just_its_own_cubes(armour, tmp_path):
    add_clip(armour, "idle", {"plume": {0: -10, 10: 10, 20: -10}})
    pack = Pack(tmp_path / "pack", armour)
    assert not pack.warnings and not pack.checked.findings and len(geometries(pack)) == 4
    names = (pack.folder / "texts/en_US.lang").read_text()
    for (slot, cubes), worn_on in zip(CUBES.items(), ("head", "chest", "legs", "feet"), strict=True):
        description = description_of(pack.folder / f"attachables/ruby_{slot}.json")
        assert (
            description["identifier"] == f"zoo:ruby_{slot}" and f"zoo:ruby_{slot}.name=Ruby {slot.title()}\n" in names
        )
        own = drawn_triangles([bpy.data.objects[name] for name, *_ in cubes])
        assert_draws_the_same(geometries(pack)[description["geometry"]["default"]], own)
        components = read_json(tmp_path / f"pack_behavior/items/ruby_{slot}.json")["minecraft:item"]["components"]
        assert components["minecraft:wearable"]["slot"] == f"slot.armor.{worn_on}"
    assert len({path.read_bytes() for path in pack.folder.glob("textures/items/*.png")}) == 4
    assert np.ptp(Run(pack.folder, entity="zoo:ruby_helmet").angles("plume")) == pytest.approx(20, abs=0.5)
    assert not Pack(pack.folder, armour).report.written
    assert not api.export(armour, out=pack.folder, geometry=False).written


def test_a_piece_can_be_chosen_and_one_that_has_gone_is_left_over(armour, tmp_path):
    Pack(tmp_path / "pack", armour)
    for name in ("toe", "tall_boot"):
        bpy.data.objects[name].blockrig.armor_piece = "leggings"
    pack = Pack(tmp_path / "pack", armour)
    assert pack.warnings == {"left-over"} and pack.finding("piece-missing").args["slots"] == '"boots"'
    pack = Pack(tmp_path / "pack", armour, fix=True)
    assert not pack.checked.findings and not [path for path in tmp_path.rglob("*boots*") if ".bak" not in path.name]
    assert len(list(bedrock_game.faces(geometries(pack)["geometry.ruby_armor.leggings"]))) == 4 * 6
    assert "boots" not in (pack.folder / "textures/item_texture.json").read_text()


def test_one_piece_becomes_a_set_and_leaves_nothing_behind(armour, tmp_path):
    armour.data.blockrig.armor_slot = "helmet"
    Pack(tmp_path / "pack", armour)
    armour.data.blockrig.armor_slot = "set"
    pack = Pack(tmp_path / "pack", armour, fix=True)
    assert not pack.checked.findings and len(geometries(pack)) == len(list(pack.folder.glob("attachables/*.json"))) == 4


def test_the_games_own_armour_is_restyled_for_players_too(armour, tmp_path):
    pack = Pack(tmp_path, armour, game_id="minecraft:diamond")
    assert not pack.warnings and not pack.checked.findings
    for slot in CUBES:
        for_mobs, for_players = (
            description_of(tmp_path / f"attachables/ruby_{slot}{end}.json") for end in ("", ".player")
        )
        item = f"minecraft:diamond_{slot}"
        own = {"identifier": f"{item}.player", "item": {item: "query.owner_identifier == 'minecraft:player'"}}
        assert for_mobs["identifier"] == item and for_players == for_mobs | own


def test_the_players_copy_follows_a_hand_edit_and_needs_no_choice(armour, tmp_path):
    armour.data.blockrig.armor_slot = "helmet"
    Pack(tmp_path, armour, game_id="minecraft:iron_helmet")
    change = {"materials": {"default": "entity_emissive", "enchanted": "armor_enchanted"}}
    edit(
        tmp_path / "attachables/ruby_armor.json",
        lambda each: each["minecraft:attachable"]["description"].update(change),
    )
    Pack(tmp_path, armour, game_id="minecraft:iron_helmet")
    assert description_of(tmp_path / "attachables/ruby_armor.player.json")["materials"] == change["materials"]
    assert Run(tmp_path).at(0)["layers"][0]["geometry"] == "geometry.ruby_armor"
