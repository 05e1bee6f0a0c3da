"""A block's behaviour, the links between the two packs, and the creator's prefix."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.exports import read_json, refusal
from support.mobs import Run, biped
from support.packs import Pack, edit


def block(tmp_path, size, at, **settings):
    armature = scenes.rig(name="lamp")
    scenes.to_bone(scenes.box(size=size, at=at), armature)
    for name, value in settings.items():
        setattr(armature.data.blockrig, name, value)
    pack = Pack(tmp_path / "pack", armature, pack="block", behavior_pack=True)
    assert not pack.checked.findings
    return pack, read_json(tmp_path / "pack_behavior/blocks/lamp.json")["minecraft:block"]


@pytest.mark.parametrize(
    ("size", "at", "box"),
    [
        ((4, 6, 8), (3, -2, 5), {"origin": [1, 1, -5], "size": [4, 8, 6]}),
        ((24, 4, 20), (0, 0, 10), {"origin": [-8, 0, -2], "size": [16, 16, 4]}),
        ((16, 16, 0), (0, 0, 0), {"origin": [-8, 0, -8], "size": [16, 1, 16]}),
    ],
)
def test_a_blocks_boxes_are_its_model_within_its_own_cube(tmp_path, size, at, box):
    pack, content = block(tmp_path, size, at)
    assert content["components"]["minecraft:collision_box"] == content["components"]["minecraft:selection_box"] == box
    assert "permutations" not in content
    if size == (4, 6, 8):
        (cube,) = pack.bones["body"]["cubes"]
        assert {key: cube[key] for key in box} == box


def test_a_block_turns_its_front_to_the_player(tmp_path):
    _, content = block(tmp_path, (8, 8, 8), (0, 0, 4), faces_player=True)
    assert content["description"]["traits"]["minecraft:placement_direction"]["y_rotation_offset"] == 180
    # In the world, north is -Z and east is +X, and a turn about Y goes counter-clockwise as seen from above.
    fronts = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
    for permutation in content["permutations"]:
        angle = np.radians(permutation["components"]["minecraft:transformation"]["rotation"][1])
        assert fronts.pop(permutation["condition"].split("'")[3]) == pytest.approx((-np.sin(angle), -np.cos(angle)))
    assert not fronts


def manifests_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return [json.loads(opened.read(name)) for name in sorted(opened.namelist()) if name.endswith("manifest.json")]


def test_the_two_packs_name_each_other_in_each_new_version(tmp_path):
    mob = biped("walk")
    for version in ([1, 0, 0], [1, 0, 1]):
        api.export(mob, out=tmp_path / "mob.mcaddon", pack="entity")
        behavior, resources = manifests_in(tmp_path / "mob.mcaddon")
        assert resources["header"]["pack_scope"] == "world"
        for manifest, other in ((behavior, resources), (resources, behavior)):
            assert manifest["dependencies"] == [{"uuid": other["header"]["uuid"], "version": version}]
        mob.data.blockrig.health += 1
    api.export(mob, out=tmp_path / "mob.mcpack", pack="entity")
    assert "dependencies" not in manifests_in(tmp_path / "mob.mcpack")[0]
    shutil.rmtree(tmp_path / "mob_behavior")
    assert "dependencies" not in Pack(tmp_path / "mob", mob, pack="entity")["manifest.json"]


def test_a_resource_pack_alone_can_be_used_anywhere_and_a_deleted_link_stays_away(tmp_path):
    mob = biped("walk")
    assert "pack_scope" not in Pack(tmp_path / "mob", mob, pack="entity")["manifest.json"]["header"]
    assert Pack(tmp_path / "mob", mob, pack="entity", behavior_pack=True)["manifest.json"]["dependencies"]
    edit(tmp_path / "mob/manifest.json", lambda manifest: manifest.pop("dependencies"))
    assert "dependencies" not in Pack(tmp_path / "mob", mob, pack="entity", behavior_pack=True)["manifest.json"]


def test_a_fault_stays_an_error_when_the_behaviour_pack_is_not_at_hand(tmp_path):
    api.export(biped("walk"), out=tmp_path / "mob", pack="entity", behavior_pack=True)
    shutil.rmtree(tmp_path / "mob_behavior")
    (tmp_path / "mob/textures/entity/mob.png").unlink()
    assert [each.code for each in api.check_files(tmp_path / "mob").errors] == ["dangling-reference"]


@pytest.mark.parametrize("kind", ["entity", "item", "armor", "block"])
def test_a_creator_prefix_is_in_every_id_and_folder_and_the_old_ones_can_go(tmp_path, kind):
    mob = biped() if kind == "block" else biped("idle", "walk", "attack")
    mob.scale = (0.5, 0.5, 0.5)
    mob.data.bones["arm"].blockrig.material = "entity_emissive"
    mob.data.blockrig.drops.add().item = "bone"
    api.export(mob, out=tmp_path / "mob", pack=kind, behavior_pack=True)
    mob.data.blockrig.creator = "Acme Farm"
    api.export(mob, out=tmp_path / "mob", pack=kind, behavior_pack=True, fix=True)
    assert (
        not api.check_files(tmp_path).errors
        and not api.export(mob, out=tmp_path / "mob", pack=kind, behavior_pack=True).written
    )
    for path in (path for path in tmp_path.rglob("*") if path.suffix in (".json", ".png")):
        name = path.relative_to(tmp_path).as_posix().partition("/")[2]
        if name.startswith(("textures/", "loot_tables/")) and not name.endswith("_texture.json"):
            assert name.split("/")[1:3] == ["acme", "farm"]
        if path.suffix == ".json":
            text = path.read_text()
            assert not any(old in text for old in ("geometry.mob", "animation.mob", "render.mob", '"mob:'))
    assert "acme_farm:mob" in (tmp_path / "mob/texts/en_US.lang").read_text()
    if kind == "entity":
        assert "animation.acme_farm.mob.walk" in Run(tmp_path / "mob", "walk").at(1)["clips"]


@pytest.mark.parametrize("creator", ["acme", "a_b", "9lives_farm", "ферма"])
def test_a_prefix_without_two_names_is_refused(creator):
    assert [each.code for each in refusal(biped(), pack="entity", creator=creator)] == ["bad-identifier"]


def test_the_icon_of_an_item_stays_while_its_behaviour_file_does(tmp_path):
    sword = scenes.rig(name="sword")
    scenes.to_bone(scenes.box(size=(1, 2, 16)), sword)
    for has_behavior in (True, False, True):
        api.export(sword, out=tmp_path / "pack", pack="item", behavior_pack=has_behavior, fix=True)
        assert not api.check_files(tmp_path).findings


def test_a_misspelt_item_of_the_game_is_reported(tmp_path):
    helmet = scenes.rig(name="helmet")
    scenes.to_bone(scenes.box(at=(0, 0, 28)), helmet)
    report = api.export(helmet, out=tmp_path, pack="armor", game_id="minecraft:gold_helmet")
    (warning,) = (each for each in report.warnings if each.code == "unknown-name")
    assert "minecraft:golden_helmet" in warning.message


@pytest.mark.parametrize(
    ("pack", "file", "old", "new", "told"),
    [
        ("item", "items/thing.json", "minecraft:max_stack_size", "minecraft:max_stak_size", "minecraft:max_stack_size"),
        ("item", "items/thing.json", '"components"', '"component"', "components"),
        ("item", "items/thing.json", '"minecraft:item"', '"minecraft:items"', '"minecraft:item" at its top'),
        ("armor", "items/thing.json", "slot.armor.", "slot.armour.", "slot.armor."),
        ("block", "blocks/thing.json", "minecraft:collision_box", "minecraft:colision_box", "minecraft:collision_box"),
        ("block", "blocks/thing.json", "('minecraft:cardinal", "('minecraft:cardinl", "minecraft:cardinal_direction"),
        ("item", "../pack/textures/item_texture.json", '"texture_data":', '"texture_data"', "The JSON breaks"),
    ],
)
def test_check_finds_a_slip_in_an_item_or_a_block(tmp_path, pack, file, old, new, told):
    thing = scenes.rig(name="thing")
    scenes.to_bone(scenes.box(size=(8, 8, 8), at=(0, 0, 4)), thing)
    thing.data.blockrig.faces_player = True
    api.export(thing, out=tmp_path / "pack", pack=pack, behavior_pack=True)
    assert not api.check_files(tmp_path / "pack_behavior").findings
    path = tmp_path / "pack_behavior" / file
    path.write_text(path.read_text().replace(old, new, 1))
    assert told in api.check_files(tmp_path / "pack_behavior").findings[0].message
