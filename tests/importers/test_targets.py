"""Blockrig's own exports are identified as their target, and come back with it."""

import bpy
import pytest

from blockrig import api
from blockrig.core.formats.identify import identify
from blockrig.core.formats.source import Input
from blockrig.core.targets import TARGETS
from blockrig.scene import examples
from support import files, scenes
from support.motions import swinging, waving_player

TRACKS = {"animation": [{"name": "Root", "time": [0], "transform": [[int(at % 5 == 0) for at in range(16)]]}]}


def identified(path):
    return [(match.family, match.target) for match in identify(Input.at(path, api.Report(), may_be_list=True))]


def imported_target(paths):
    scenes.reset()
    api.import_files(paths)
    return bpy.context.active_object.data.blockrig.target


@pytest.mark.parametrize(
    ("example", "to", "pack"),
    [
        ("bedrock", "bedrock", "none"),
        ("bedrock", "bedrock", "entity"),
        ("bedrock", "geckolib", "none"),
        ("bedrock", "geckolib", "entity"),
        ("epicfight", "epicfight", "both"),
        ("tiedup", "tiedup", "resources"),
        ("tiedup", "tiedup", "both"),
    ],
)
def test_an_export_is_identified_as_its_target(tmp_path, example, to, pack):
    examples.build(example)
    written = api.export(None, to, out=tmp_path / "pack", pack=pack, archive=pack != "none").files
    family = TARGETS[to].family
    archives = [path for path in written if path.suffix in (".zip", ".mcpack", ".mcaddon")]
    assert bool(archives) == (pack != "none")
    for path in (tmp_path / "pack", *archives):
        assert identified(path) == [(family, to)], path

    models_and_clips = 0
    for path in (tmp_path / "pack").rglob("*.json"):
        if any(key in path.read_bytes() for key in (b'"bones"', b'"transform"', b'"vertices"')):
            models_and_clips += 1
            assert identified(path) == [(family, to)], path
        else:
            assert identified(path) in ([], [(family, None)], [(family, to)]), path
    assert models_and_clips >= 2


@pytest.mark.parametrize("to", TARGETS)
def test_the_files_of_an_export_import_with_its_target(tmp_path, to):
    assert imported_target(api.export(waving_player() if to == "emote" else swinging(), to, out=tmp_path).files) == to


@pytest.mark.parametrize("version_5", [False, True])
def test_a_geckolib_geometry_pack_or_archive_imports_as_geckolib(tmp_path, version_5):
    armature = swinging()
    armature.data.blockrig.geckolib_5 = version_5
    api.export(armature, "geckolib", out=tmp_path / "pack.zip", pack="entity")
    for path in (next(tmp_path.rglob("*.geo.json")), tmp_path / "pack", tmp_path / "pack.zip"):
        assert imported_target(path) == "geckolib", path


def test_geckolib_clips_set_the_target_of_a_new_model_but_not_of_the_users(tmp_path):
    model = files.write(tmp_path / "a.json", files.MOB)
    clips = files.write(tmp_path / "b.json", files.animations(a={"bones": {"arm": {"scale": {"vector": [1, 2, 3]}}}}))
    assert imported_target([model, clips]) == "geckolib"
    assert imported_target(model) == "bedrock"
    api.import_files(clips)
    assert bpy.context.active_object.data.blockrig.target == "bedrock" and len(bpy.data.actions) == 1


def test_each_clip_of_a_mixed_import_finds_a_model_of_its_own_family(tmp_path):
    files.imported(tmp_path, TRACKS, files.animations(a={"bones": {"arm": {"scale": 2}}}), files.MOB)
    actions = {obj.name: obj.animation_data.action.name for obj in bpy.data.objects if obj.animation_data}
    assert actions == {"biped": "file0", "mob": "animation.mob.a"}


def test_two_files_of_one_name_and_one_armature_are_two_clips_on_one_rig(tmp_path):
    root = {"name": "Root", "transform": TRACKS["animation"][0]["transform"][0]}
    content = TRACKS | {"armature": {"joints": ["Root"], "hierarchy": [root]}}
    api.import_files([files.write(tmp_path / folder / "a.json", content) for folder in ("first", "second")])
    assert bpy.data.objects.keys() == ["a"] and bpy.data.actions.keys() == ["first/a", "second/a"]


def test_a_tiedup_item_is_not_taken_for_bedrock_clips(tmp_path):
    item = files.write(tmp_path / "data/ns/tiedup_items/a.json", {"animations": {"living_motions": {"IDLE": "ns:a"}}})
    report = api.import_files([files.write(tmp_path / "mob.json", files.MOB), item])
    assert not report.findings and not bpy.data.actions
    assert bpy.data.objects["biped"].data.blockrig.tiedup_items.keys() == ["a"]
    with pytest.raises(api.BlockrigError, match="nothing to draw"):
        api.preview(item, out=tmp_path / "a.png")
