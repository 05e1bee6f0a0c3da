"""The tests of the toy format itself. `test_toy_format.py` runs them in a copy of the add-on that has the format."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from support import scenes
from support.drawing import operator_type, sidebar
from support.motions import swinging
from support.packs import pixels


def head_of_body(frame):
    scenes.go_to(frame)
    return np.array(bpy.data.objects["mob"].pose.bones["body"].head)


def test_it_exports_checks_previews_and_imports_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    swinging()
    expected = [head_of_body(frame) for frame in (1, 9, 25)]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))

    assert cli.main(["export", "mob.blend", "--to", "toy", "--out", "pack", "--strict"]) == 0
    assert cli.main(["check", "pack", "--strict"]) == 0
    assert cli.main(["preview", "pack/mob.toy", "--clip", "all", "--out", "mob.png"]) == 0
    red, green, _, _ = pixels(tmp_path / "mob.png").reshape(-1, 4).T
    assert ((red > 0.3) & (green < 0.05)).sum() > 100
    assert cli.main(["import", "pack/mob.toy", "--out", "back.blend"]) == 0
    assert bpy.data.objects["mob"].data.blockrig.target == "toy"
    assert np.array([head_of_body(frame) for frame in (0, 8, 24)]) == pytest.approx(np.array(expected), abs=1e-3)


def test_its_own_check_runs_on_a_folder(tmp_path):
    (tmp_path / "empty.toy").write_text(json.dumps({"toy_version": 1, "heads": {}}))
    assert [error.message for error in api.check_files(tmp_path).errors] == ["A toy needs at least one bone."]


def test_the_target_menu_offers_it_and_the_export_button_writes_it(tmp_path):
    stored = swinging().data.blockrig
    assert stored.bl_rna.properties["target"].enum_items["toy"].name == "Toy"
    stored.target, stored.folder = "toy", str(tmp_path)
    assert bpy.ops.blockrig.export() == {"FINISHED"}
    assert [path.name for path in tmp_path.iterdir()] == ["mob.toy"]


def test_it_shows_its_own_panel_and_none_of_another_family():
    stored = swinging().data.blockrig
    assert "toy" not in sidebar()
    stored.target = "toy"
    modules = {getattr(bpy.types, f"BLOCKRIG_PT_{name}").__module__ for name in sidebar()}
    assert "blockrig.ui.toy" in modules
    assert not [module for module in modules if "bedrock" in module or "epicfight" in module]


@pytest.mark.parametrize("dialog", ["export_bedrock_geometry", "export_bedrock_animation", "export_epicfight"])
def test_no_dialog_of_another_family_offers_it(dialog):
    assert "toy" not in operator_type(f"blockrig.{dialog}").properties["target"].enum_items
