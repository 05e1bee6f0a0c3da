"""Each family's panels and dialogs are for its own targets, and a target needs no interface code at all."""

import json
import sys
from pathlib import Path

import bpy
import pytest

from blockrig import ui
from blockrig.core.targets import TARGETS
from blockrig.operators import families, results
from support.drawing import sidebar
from support.loading import ROOT
from support.motions import swinging
from support.processes import run
from support.scenes import select

SHARED_PANELS = {"model", "tools", "clips", "clip_tools", "retarget", "scene_clips", "check", "export"}
SHARED_PANELS |= {"top_bar", "selection", "advanced_model", "paint", "advanced_clips"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The folder in which the add-on has run with a new target. The enums are fixed on import, so it ran apart."""
    folder = tmp_path_factory.mktemp("new_target")
    program = Path(__file__).with_name("with_new_target.py")
    assert run(sys.executable, program, cwd=folder, PYTHONPATH=str(ROOT / "tests")).returncode == 0
    return folder


@pytest.fixture(scope="module")
def seen(folder):
    return json.loads((folder / "seen.json").read_text(encoding="utf-8"))


def test_a_new_target_is_in_the_target_menu_with_its_own_number(seen):
    assert seen["stored_targets"] == {target.id: target.number for target in TARGETS.values()} | {"bone_list": 77}


def test_a_new_target_gets_the_shared_panels_and_nothing_of_another_family(seen):
    assert set(seen["sidebar"]) == SHARED_PANELS
    clip_settings = seen["sidebar"]["clips"] + seen["sidebar"]["advanced_clips"]
    from_loop_on = [item for item in clip_settings[clip_settings.index("loop") :] if item]
    assert from_loop_on == ["loop", "name", "tolerance", "single_pose"]
    assert "Export to Bone List" in seen["sidebar"]["top_bar"]
    assert not {"namespace", "texture_size"} & set(seen["sidebar"]["model"])


def test_only_the_collection_exporter_offers_a_new_target(seen):
    assert seen["targets"] == {
        "export_bedrock_geometry": ["bedrock", "geckolib"],
        "export_bedrock_animation": ["bedrock", "geckolib"],
        "export_epicfight": ["epicfight", "tiedup"],
        "export_bbmodel": ["bbmodel"],
        "export_java": ["java"],
        "export_emote": ["emote"],
        "export_collection": [*TARGETS, "bone_list"],
    }


@pytest.mark.parametrize("way", ["button", "collection"])
def test_a_new_target_exports_without_a_finding(folder, seen, way):
    assert "arm" in json.loads((folder / way / "bones.json").read_text(encoding="utf-8"))["bones"]
    assert seen["codes"][way] == seen["codes"]["check"] == []


def test_the_files_of_a_new_source_are_listed_and_can_be_dropped(seen):
    assert seen["import_filter"] == "*.json;*.mcpack;*.zip;*.jar;*.bbmodel;*.bones"
    assert seen["dropped"] == ".json;.mcpack;.jar;.bbmodel;.bones"


@pytest.mark.parametrize(
    ("to", "own_panels"),
    [
        ("bedrock", {"pack", "equipment", "states", "simulate"}),
        ("geckolib", {"pack"}),
        ("epicfight", {"mesh", "java_pack", "move_set", "mob_patch"}),
        ("tiedup", {"mesh", "java_pack"}),
    ],
)
def test_a_target_shows_the_panels_of_its_own_family(to, own_panels):
    armature = swinging()
    armature.data.blockrig.target = to
    select(armature.children[0])
    assert set(sidebar()) == SHARED_PANELS | own_panels


def test_the_panels_of_the_families_come_between_clips_and_check():
    panels = [cls for cls in ui.classes() if issubclass(cls, bpy.types.Panel) and cls.bl_space_type == "VIEW_3D"]
    top_level = [cls.bl_label for cls in panels if not getattr(cls, "bl_parent_id", "")]
    assert top_level == [
        *("Blockrig", "Model", "Paint", "Clips", "Pack", "Simulate", "Move Set", "Mob", "Pack"),
        *("Project", "Pack", "Display", "Emotes", "Check", "Export"),
    ]


@pytest.mark.parametrize(
    ("operator", "path_property", "to"),
    [
        *[("export_collection", "filepath", to) for to in TARGETS],
        ("export_bedrock_geometry", "filepath", "geckolib"),
        ("export_bedrock_animation", "filepath", "geckolib"),
        ("export_epicfight", "directory", "epicfight"),
    ],
)
def test_an_untouched_dialog_passes_no_option_that_the_target_ignores(tmp_path, operator, path_property, to):
    bpy.ops.blockrig.add_model(kind="BIPED" if TARGETS[to].family == "epicfight" else "WIDE")
    armature = bpy.context.active_object
    armature.pose.bones[1].keyframe_insert("location", frame=1)
    outcome = getattr(bpy.ops.blockrig, operator)(target=to, **{path_property: str(tmp_path / "a.json")})
    assert outcome == {"FINISHED"}
    assert "option-ignored" not in [finding.code for finding in results.latest().report.findings]


def test_a_family_module_that_fails_to_import_is_not_taken_for_a_missing_one(tmp_path, monkeypatch):
    package = tmp_path / "broken_layer"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "epicfight.py").write_text("import no_such_library\n", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ModuleNotFoundError, match="no_such_library"):
        families.family_modules("broken_layer")
