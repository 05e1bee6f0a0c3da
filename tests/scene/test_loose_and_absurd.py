"""Meshes that touch the model without a parent, and results that are mostly lost or of an absurd size."""

import json

import bpy
import pytest

from blockrig import api
from blockrig.scene.epicfight import biped
from support import scenes
from support.exports import Export, Reported
from support.scenes import box, to_bone, turn
from support.shapes import changed, with_modifier


@pytest.fixture
def figure():
    """Two blocks tall, standing on the origin. The arm has a bone, but no cube."""
    armature = scenes.rig(
        {
            "body": (None, (0, 0, 0), (0, 0, 1.5)),
            "head": ("body", (0, 0, 1.5), (0, 0, 2)),
            "arm": ("body", (0.375, 0, 1.5), (0.375, 0, 0.75)),
        }
    )
    to_bone(box("torso", (8, 4, 24), (0, 0, 12)), armature, "body")
    to_bone(box("skull", (8, 8, 8), (0, 0, 28)), armature, "head")
    turn(armature, "head", {1: (0, 0, 0), 9: (60, 0, 0)})
    return armature


def loose(armature, to="bedrock"):
    return {each.object: each.bone for each in api.check(armature, to).warnings if each.code == "loose-mesh"}


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_each_mesh_that_touches_is_named_with_its_bone(figure, to):
    box("brim", (20, 20, 1), (0, 0, 32.5))
    box("crown", (6, 6, 6), (0, 0, 36))
    box("helmet", (9, 9, 9), (0, 0, 28.6))
    box("sleeve", (4, 4, 12), (6, 0, 18))
    box("cape", (10, 1, 20), (0, 2.5, 13))
    box("spear", (1, 1, 50), (-4.5, 0, 25))
    box("bird", (2, 2, 2), (0, -8, 12))
    scenes.go_to(9)
    found = loose(figure, to)
    assert found.pop("spear") in ("body", "head")
    assert found == {"brim": "head", "crown": "head", "helmet": "head", "sleeve": "arm", "cape": "body"}


@pytest.mark.parametrize(
    ("size", "at"),
    [
        ((32, 32, 0), (0, 0, 0)),
        ((320, 320, 0), (40, 0, 0)),
        ((16, 16, 16), (0, 0, -8)),
        ((16, 16, 16), (8, 8, -8)),
        ((24, 24, 2), (0, 0, 0)),
        ((32, 0, 32), (0, 4, 16)),
        ((48, 2, 48), (0, 5, 24)),
        ((32, 32, 64), (0, 0, 16)),
        ((900, 900, 900), (0, 0, 0)),
    ],
)
def test_floors_backdrops_and_rooms_are_not_named(figure, size, at):
    expected = Export(figure).files
    box("scenery", size, at)
    assert not loose(figure)
    assert Export(figure, fix=True).files == expected


def test_meshes_that_are_hidden_or_serve_a_purpose_are_not_named(figure):
    changed(box("hidden", (4, 4, 4), (0, 0, 33)), hide_render=True)
    figure.pose.bones["head"].custom_shape = box("widget", (4, 4, 4), (0, 0, 33))
    with_modifier(bpy.data.objects["torso"], "BOOLEAN", object=box("cutter", (12, 12, 4), (0, 0, 0)))
    to_bone(box("of_another", (4, 4, 4), (0, 0, 33)), scenes.rig(name="other"))
    assert not loose(figure)


def test_the_fix_button_and_the_fix_flag_give_the_same_model(figure):
    hat = box("hat", (6, 6, 4), (32, 16, 34))
    changed(box("feather", (1, 1, 4), (0, 0, 4)), parent=hat)
    changed(figure, location=(2, 1, 0), rotation_euler=(0, 0, 1.5707963))
    scenes.go_to(9)
    before = scenes.state()
    assert Export(figure).finding("loose-mesh").fixable
    fixed = Export(figure, fix=True)
    assert scenes.state() == before
    assert not fixed.warnings and len(fixed.bones["head"]["cubes"]) == 3

    scenes.select(figure)
    bpy.ops.blockrig.fix_all()
    assert (hat.parent, hat.parent_bone) == (figure, "head")
    clicked = Export(figure)
    assert not clicked.warnings and clicked.files == fixed.files


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
@pytest.mark.parametrize(("scale", "words"), [(13, "26 blocks tall"), (0.005, "0.01 blocks"), (5, ""), (0.1, "")])
def test_an_absurd_size_is_one_warning(figure, to, scale, words):
    figure.scale = (scale,) * 3
    found = [each.message for each in api.check(figure, to).warnings if each.code == "odd-size"]
    assert len(found) == bool(words) and all(words in message for message in found)


def test_a_model_far_from_its_origin(figure):
    figure.location.x = 100
    assert not Export(figure).warnings
    figure.data.blockrig.world_origin = True
    assert "100 blocks from its origin" in Export(figure).finding("odd-size").message


def test_a_giant_that_was_imported_is_meant_to_be_one(figure, tmp_path):
    figure.scale = (13, 13, 13)
    files = api.export(figure, "bedrock", out=tmp_path, animation=False).files
    scenes.reset()
    api.import_files(files)
    assert "odd-size" not in Export().codes


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_a_clip_that_moves_only_a_control_which_moves_nothing(to):
    armature = scenes.rig({"body": (None, (0, 0, 0), (0, 0, 1)), "control": (None, (1, 0, 0), (1, 0, 1))})
    armature.data.bones["control"].use_deform = False
    to_bone(box(), armature)
    turn(armature, "control", {1: (0, 0, 0), 9: (40, 0, 0)})
    turn(armature, "body", {1: (0, 0, 0), 9: (0, 0, 0)})
    assert Export(armature, to).finding("mostly-lost").bone == "control"
    changed(armature.pose.bones["body"].constraints.new("COPY_ROTATION"), target=armature, subtarget="control")
    assert not Export(armature, to).warnings


def test_another_creature_for_tiedup_is_one_short_warning(figure):
    (warning,) = Export(figure, "tiedup").report.warnings
    assert warning.code == "not-the-biped" and "0 of its 20 joints" in warning.message


class Import(Reported):
    def __init__(self, path, content):
        path.write_text(json.dumps(content))
        self.report = api.import_files([path])


def test_a_bedrock_clip_on_the_biped(figure, tmp_path):
    bones = {name: {"rotation": [10, 0, 0]} for name in ("head", "body", "arm", "tail")}
    clips = {f"animation.mob.{name}": {"bones": bones} for name in ("a", "b")}
    content = {"format_version": "1.8.0", "animations": clips}
    assert not Import(tmp_path / "mob.animation.json", content).warnings
    scenes.reset()
    biped.add_armature(with_coord=False)
    (warning,) = Import(tmp_path / "mob.animation.json", content).report.warnings
    assert warning.code == "mostly-lost" and "1 of the 4 bones" in warning.message


def test_an_epic_fight_clip_on_a_cube_model(figure, tmp_path):
    figure.data.bones["head"].name = "Head"
    identity = [float(row == column) for row in range(4) for column in range(4)]
    tracks = [{"name": name, "time": [0], "transform": [identity]} for name in ("Root", "Torso", "Chest", "Head")]
    assert "1 of the 4 joints" in Import(tmp_path / "a.json", {"animation": tracks}).finding("mostly-lost").message
    scenes.reset()
    assert "mostly-lost" not in Import(tmp_path / "a.json", {"animation": tracks}).codes
