import zipfile

import bpy
import pytest

from blockrig import api
from support import scenes
from support.exports import read_json, refusal
from support.files import codes, write
from support.java_game import lamp, model_in


def export(folder, armature=None, **options):
    return api.export(armature, "java", out=folder, **options)


def command_in(report):
    return next(each.args["command"] for each in report.findings if each.code == "how-to-see")


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} - {".blockrig"}


def test_without_a_pack_only_the_model_is_written(tmp_path):
    lamp()
    assert export(tmp_path).files == [tmp_path / "assets/mob/models/item/mob.json"]


def test_an_item_pack_is_whole_also_as_a_zip(tmp_path):
    lamp()
    report = export(tmp_path / "pack.zip", pack="item", namespace="shop")
    own = {
        "pack.mcmeta",
        "assets/shop/items/mob.json",
        "assets/shop/models/item/mob.json",
        "assets/shop/textures/item/mob.png",
    }
    assert names_in(tmp_path / "pack") == set(zipfile.ZipFile(tmp_path / "pack.zip").namelist()) == own
    assert read_json(tmp_path / "pack/pack.mcmeta") == {
        "pack": {"description": "mob", "min_format": 75, "max_format": 75}
    }
    assert read_json(tmp_path / "pack/assets/shop/items/mob.json") == {
        "model": {"type": "minecraft:model", "model": "shop:item/mob"}
    }
    assert command_in(report) == '/give @s minecraft:stick[item_model="shop:mob"]'
    assert api.check_files(tmp_path / "pack.zip").findings == []


@pytest.mark.parametrize(
    ("version", "pack_format", "command"),
    [
        ("1.20.1", 15, "/give @s minecraft:iron_sword{CustomModelData:8}"),
        ("1.21.1", 34, "/give @s minecraft:iron_sword[custom_model_data=8]"),
    ],
)
def test_an_older_version_gets_an_override_beside_those_that_the_pack_has(tmp_path, version, pack_format, command):
    theirs = {"predicate": {"custom_model_data": 7}, "model": "minecraft:item/bone"}
    sword = tmp_path / "assets/minecraft/models/item/iron_sword.json"
    write(sword, {"parent": "item/handheld", "textures": {"layer0": "item/iron_sword"}, "overrides": [theirs]})
    lamp()
    for _ in range(2):
        report = export(tmp_path, pack="item", game_version=version, replaces="Iron Sword")
        assert read_json(sword)["overrides"] == [
            theirs,
            {"predicate": {"custom_model_data": 8}, "model": "mob:item/mob"},
        ]
        assert (command_in(report), report.warnings) == (command, [])
    assert read_json(tmp_path / "pack.mcmeta")["pack"]["pack_format"] == pack_format


@pytest.mark.parametrize(
    ("replaces", "block", "states"),
    [("stone", "stone", 1), ("minecraft:furnace", "furnace", 4), ("barrel", "barrel", 6), (None, "stonecutter", 4)],
)
def test_a_block_replaces_one_of_the_games_and_turns_with_it(tmp_path, replaces, block, states):
    lamp()
    report = export(tmp_path, pack="block", replaces=replaces)
    variants = read_json(tmp_path / f"assets/minecraft/blockstates/{block}.json")["variants"]
    assert (len(variants), command_in(report)) == (states, f"/give @s minecraft:{block}")
    assert variants.get("facing=east", {"y": 90})["y"] == 90
    assert read_json(tmp_path / f"assets/minecraft/items/{block}.json")["model"]["model"] == "mob:block/mob"
    assert api.check_files(tmp_path).findings == []


@pytest.mark.parametrize("text", ["../../outside", "a:b:c", "stöne"])
def test_replaces_must_be_an_id(text):
    assert [error.code for error in refusal(lamp(), "java", pack="block", replaces=text)] == ["bad-identifier"]


def test_the_pack_follows_the_version_unless_somebody_else_has_chosen_its_format(tmp_path):
    lamp()
    export(tmp_path / "ours", pack="block")
    export(tmp_path / "ours", pack="block", game_version="1.21.4")
    assert read_json(tmp_path / "ours/pack.mcmeta")["pack"] == {"description": "mob", "pack_format": 46}
    theirs = {"pack": {"description": "Theirs", "pack_format": 46, "supported_formats": [46, 55]}}
    write(tmp_path / "theirs/pack.mcmeta", theirs)
    assert not export(tmp_path / "theirs", pack="block", game_version="1.21.5").warnings
    assert [each.code for each in export(tmp_path / "theirs", pack="block").warnings] == ["needs-newer-game"]
    assert read_json(tmp_path / "theirs/pack.mcmeta") == theirs


def test_hand_edits_survive_an_edit_in_blender(tmp_path):
    lamp()
    export(tmp_path, pack="item")
    edited = model_in(tmp_path) | {"credit": "Kim"}
    edited["display"]["gui"]["scale"] = [2, 2, 2]
    write(tmp_path / "assets/mob/models/item/mob.json", edited)
    bpy.data.objects["cube0"].rotation_euler.z += 0.2
    assert not export(tmp_path, pack="item").warnings
    model = model_in(tmp_path)
    assert (model["credit"], model["display"]["gui"]["scale"], "rotation" in model["elements"][0]) == (
        "Kim",
        [2, 2, 2],
        True,
    )


@pytest.mark.parametrize(("pack", "version"), [("item", "1.21.11"), ("item", "1.20.1"), ("block", "1.21.11")])
def test_what_a_rename_leaves_is_reported_and_the_fix_removes_it(tmp_path, pack, version):
    stored = lamp().data.blockrig
    stored.target, stored.resource_pack, stored.game_version, stored.namespace = "java", pack, version, "shop"
    export(tmp_path / "pack")
    stored.name, stored.replaces = "lantern", "stone" if pack == "block" else ""
    assert "left-over" in codes(export(tmp_path / "pack"))
    export(tmp_path / "pack", fix=True)
    export(tmp_path / "fresh")
    assert {name for name in names_in(tmp_path / "pack") if not name.endswith(".bak")} == names_in(tmp_path / "fresh")
    assert api.check_files(tmp_path / "pack").findings == []


def test_a_second_model_for_one_block_is_a_warning(tmp_path):
    first = lamp()
    second = scenes.rig(name="other")
    scenes.to_bone(scenes.box("crate", at=(0, 0, 4)), second)
    export(tmp_path, first, pack="block", replaces="stone")
    warnings = export(tmp_path, second, pack="block", replaces="stone").warnings
    assert {(each.code, "Replaces" in each.remedy) for each in warnings} == {("replaces-other-model", True)}


def test_a_model_that_moves_the_pack_to_another_version_names_those_that_it_leaves_behind(tmp_path):
    first = lamp()
    second = scenes.rig(name="other")
    scenes.to_bone(scenes.box("crate", at=(0, 0, 4)), second)
    export(tmp_path, first, pack="item", game_version="1.20.1")
    warnings = [each for each in export(tmp_path, second, pack="item").warnings if each.code == "needs-newer-game"]
    assert ["mob:item/mob" in each.message for each in warnings] == [True]
    assert [each.path for each in api.check_files(tmp_path).warnings] == ["$.overrides"]
    assert [each.code for each in export(tmp_path, first, pack="item").warnings] == ["left-over"]
    assert not export(tmp_path, first, pack="item", fix=True).warnings
    assert not (tmp_path / "assets/minecraft/models/item/stick.json").exists()
    assert api.check_files(tmp_path).findings == []


def test_a_pack_for_old_and_new_versions_keeps_its_overrides(tmp_path):
    write(tmp_path / "pack.mcmeta", {"pack": {"description": "", "pack_format": 34, "supported_formats": [34, 46]}})
    lamp()
    export(tmp_path, pack="item", game_version="1.21.1")
    export(tmp_path, pack="item", game_version="1.21.4", fix=True)
    assert len(read_json(tmp_path / "assets/minecraft/models/item/stick.json")["overrides"]) == 1


@pytest.mark.parametrize(("item", "warns"), [("bow", True), ("fishing_rod", True), ("stone", True), ("paper", False)])
def test_an_override_warns_unless_the_item_is_known_to_be_flat(tmp_path, item, warns):
    lamp()
    for _ in range(2):
        assert (
            "replaces-vanilla" in codes(export(tmp_path, pack="item", game_version="1.20.1", replaces=item))
        ) == warns


def test_a_refused_export_gives_no_command(tmp_path):
    lamp({"size": (2, 2, 60), "at": (0, 0, 26)})
    assert "how-to-see" not in codes(api.check(None, "java", pack="block"))


def test_the_export_operator_takes_its_own_options(tmp_path):
    scenes.select(lamp())
    bpy.ops.blockrig.export_java(directory=str(tmp_path), pack="block", replaces="loom", game_version="1.20.1")
    assert read_json(tmp_path / "assets/minecraft/models/item/loom.json") == {"parent": "mob:block/mob"}
