"""Enabling the add-on loads nothing heavy, and disabling it leaves nothing behind."""

import json
import sys

import pytest

from support.loading import ROOT
from support.processes import run

LIGHT_PACKAGES = ("blockrig.operators", "blockrig.ui", "blockrig.scene.settings")
LIGHT_MODULES = {
    f"blockrig.{name}"
    for name in (
        *(
            "runtime",
            "registration",
            "scene",
            "scene.armatures",
            "scene.compat",
            "scene.paint",
            "scene.paint.safekeeping",
        ),
        *("core", "core.constants", "core.gc_pause", "core.steps", "core.targets", "core.sources"),
        *(
            "core.report",
            "core.report.codes",
            "core.report.findings",
            "core.report.templates",
            "core.report.groups",
        ),
        *("core.files", "core.files.json_read", "core.formats"),
        *(
            "core.formats.epicfight",
            "core.formats.epicfight.settings",
            "core.formats.epicfight.dialects",
            "core.formats.epicfight.choices",
            "core.formats.bedrock",
            "core.formats.bedrock.choices",
            "core.formats.blockbench",
            "core.formats.blockbench.choices",
            "core.formats.java",
            "core.formats.java.versions",
            "core.model",
            "core.model.clip",
        ),
    )
}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("enabling")
    assert run(sys.executable, "-m", "support.enabling", cwd=folder, PYTHONPATH=str(ROOT / "tests")).returncode == 0
    return json.loads((folder / "seen.json").read_text(encoding="utf-8"))


def heavy(names):
    light = {"bpy", "blf", "mathutils", *sys.stdlib_module_names, *LIGHT_MODULES}
    return {name for name in names if name not in light and not name.startswith(LIGHT_PACKAGES)}


def test_enabling_loads_nothing_heavy(seen):
    assert heavy(seen["enabled"]) == set()


def test_menus_polls_saving_and_loading_load_nothing_more(seen):
    assert seen["idle"] == seen["enabled"]


def test_an_operator_loads_what_it_needs(seen):
    assert seen["outcome"] == ["FINISHED", "FINISHED"]
    assert {"numpy", "blockrig.exporters.pipeline"} <= heavy(seen["used"])


def test_disabling_leaves_nothing_behind(seen):
    before, enabled, disabled, enabled_again, disabled_again = seen["traces"]
    assert before == disabled == disabled_again == []
    assert enabled == enabled_again
    assert {
        *("save_post: export_on_save", "load_post: forget", "TOPBAR_MT_file_export: draw_export_entries"),
        *("BLOCKRIG_OT_check", "BLOCKRIG_PT_model", "BLOCKRIG_FH_import", "BlockrigClip"),
        *("Object.blockrig", "EditBone.blockrig", "WindowManager.blockrig"),
    } <= set(enabled)
