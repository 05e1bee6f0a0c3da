"""The dialogs for finished packs, what the sidebar offers afterwards, and Send to Minecraft."""

import json
import sys
import zipfile

import bpy
import pytest

from blockrig import api
from blockrig.core.targets import TARGETS
from blockrig.exporters.editions import own_folder
from blockrig.operators import results
from blockrig.operators.finishing import game_folders
from blockrig.operators.finishing.dialog import has_folder_for_target
from blockrig.scene import examples
from support.drawing import sidebar
from support.modelling import quadruped

ops = bpy.ops.blockrig


@pytest.mark.parametrize(
    ("kind", "path", "command"),
    [
        ("entity", "entities", "/summon moss_pig:moss_pig"),
        ("item", "items", "/give @s moss_pig:moss_pig"),
        ("armor", "items", "/give @s moss_pig:moss_pig"),
        ("block", "blocks", "/give @s moss_pig:moss_pig"),
    ],
)
def test_an_unsaved_file_becomes_an_add_on_and_the_export_button_writes_it_again(tmp_path, kind, path, command):
    quadruped()
    ops.export_addon(filepath=str(tmp_path / "pig"), kind=kind, name="Moss Pig")
    with zipfile.ZipFile(tmp_path / "pig.mcaddon") as archive:
        assert any(name.endswith(f"{path}/moss_pig.json") for name in archive.namelist())
    assert api.check_files(tmp_path / "pig.mcaddon").ok
    assert {command, "blockrig.open_folder", "blockrig.send_to_minecraft"} <= set(sidebar()["top_bar"])
    before = (tmp_path / "pig.mcaddon").read_bytes()
    ops.quick_paint()
    ops.export()
    assert (tmp_path / "pig.mcaddon").read_bytes() != before
    ops.hide_next_steps()
    assert command not in sidebar()["top_bar"]


def test_without_answers_the_model_is_what_it_was_set_to_be(tmp_path):
    examples.build("item")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mallet.blend"))
    bpy.data.armatures[0].blockrig.pack = "item"
    ops.export_addon(filepath="//out/mallet.mcaddon")
    assert results.latest().report.commands == ["/give @s mypack:mallet"]
    assert bpy.data.armatures[0].blockrig.folder == "//out/mallet"


def test_a_folder_of_other_things_is_not_taken_for_the_pack(tmp_path):
    armature = quadruped()
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/me.jpg").touch()
    with pytest.raises(RuntimeError, match="other things"):
        ops.export_addon(filepath=str(tmp_path / "photos.mcaddon"))
    assert len(list(tmp_path.rglob("*"))) == 2 and not armature.data.blockrig.folder


def test_java_and_epic_fight_packs_are_finished_too(tmp_path):
    quadruped()
    ops.export_resource_pack(filepath=str(tmp_path / "toy.zip"), name="toy")
    assert "assets/toy/items/toy.json" in zipfile.ZipFile(tmp_path / "toy.zip").namelist()
    assert results.latest().report.commands[0].startswith("/give")
    ops.add_model(kind="BIPED")
    ops.new_clip(role="ATTACK", simple_motion=True)
    ops.export_epicfight_pack(filepath=str(tmp_path / "moves.zip"), name="cutter")
    names = zipfile.ZipFile(tmp_path / "moves.zip").namelist()
    assert "pack.mcmeta" in names and any("capabilities/weapons/types/" in name for name in names)
    assert results.latest().report.commands == ["/give @s minecraft:iron_sword"]
    assert api.check_files(tmp_path / "moves.zip").ok


def test_sending_keeps_the_games_copy_up_to_date_and_loses_nothing(tmp_path):
    armature = quadruped()
    ops.new_clip(role="WALK", simple_motion=True)
    ops.send_to_minecraft(directory=str(tmp_path))
    pack = tmp_path / "development_resource_packs/critter"
    behavior = tmp_path / "development_behavior_packs/critter_behavior"
    header = json.loads((pack / "manifest.json").read_text())["header"]
    assert json.loads((behavior / "manifest.json").read_text())["dependencies"][0]["uuid"] == header["uuid"]
    assert "/summon critter:critter" in sidebar()["top_bar"] and not armature.data.blockrig.folder

    (pack / "notes.txt").write_text("mine")
    (pack / "texts/en_US.lang").write_text("edited")
    ops.delete_clip()
    ops.send_to_minecraft(directory=str(tmp_path / "development_resource_packs"))
    assert not list(pack.glob("animation_controllers/*")) and (pack / "notes.txt").exists()
    assert (pack / "texts/en_US.lang.bak").read_text() == "edited" != (pack / "texts/en_US.lang").read_text()


def test_sending_takes_the_edits_in_the_models_own_folder_along(tmp_path):
    quadruped()
    ops.export_addon(filepath=str(tmp_path / "pig.mcaddon"))
    (tmp_path / "pig/sounds.json").write_text("{}")
    ops.send_to_minecraft(directory=str(tmp_path))
    assert (tmp_path / "development_resource_packs/pig/sounds.json").is_file()


def test_sending_refuses_a_missing_game_and_somebody_elses_pack(tmp_path):
    quadruped()
    with pytest.raises(RuntimeError, match="Preferences"):
        ops.send_to_minecraft(directory=str(tmp_path / "nowhere"))
    theirs = tmp_path / "development_behavior_packs/critter_behavior/manifest.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    with pytest.raises(RuntimeError, match="did not send"):
        ops.send_to_minecraft(directory=str(tmp_path))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [theirs]


def test_the_suggested_folder_is_the_one_that_exists(tmp_path, monkeypatch):
    folders = (str(tmp_path / "new"), str(tmp_path / "old"))
    monkeypatch.setitem(game_folders._BEDROCK_FOLDERS, sys.platform, folders)
    assert game_folders.game_folder("bedrock_folder") == tmp_path / "new"
    (tmp_path / "old").mkdir()
    assert game_folders.game_folder("bedrock_folder") == tmp_path / "old"


def test_each_edition_gets_a_folder_of_its_own_and_mixing_them_is_reported(tmp_path):
    armature = quadruped()
    bedrock, java = TARGETS["bedrock"], TARGETS["java"]
    ops.export_addon(filepath=str(tmp_path / "rock"), kind="item", name="Rock")
    assert has_folder_for_target(armature) and own_folder(tmp_path / "rock", bedrock) == tmp_path / "rock"
    armature.data.blockrig.target = "java"
    assert not has_folder_for_target(armature) and "blockrig.open_folder" not in sidebar()["top_bar"]
    assert own_folder(tmp_path / "rock", java) == tmp_path / "rock_java"

    ops.export_resource_pack(filepath=str(tmp_path / "rock_java.zip"))
    assert not results.latest().report.warnings
    assert own_folder(tmp_path / "rock_java", bedrock) == tmp_path / "rock"
    for to, folder in (("java", "rock"), ("bedrock", "rock_java")):
        assert "other-edition" in {each.code for each in api.export(armature, to, out=tmp_path / folder).warnings}


def test_a_dialog_does_not_write_into_the_other_editions_pack_of_the_same_name(tmp_path):
    quadruped()
    ops.export_addon(filepath=str(tmp_path / "spear"), kind="item", name="Spear")
    before = sorted(tmp_path.rglob("*"))
    ops.add_model(kind="BIPED")
    for export in (ops.export_epicfight_pack, ops.export_resource_pack):
        with pytest.raises(RuntimeError, match=r'"spear_java[.]zip" is free'):
            export(filepath=str(tmp_path / "spear.zip"), name="Spear")
    assert sorted(tmp_path.rglob("*")) == before
