import base64

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.formats.blockbench.identity import is_uuid
from support import blockbench_player, scenes
from support.exports import refusal
from support.files import codes
from support.project_scenes import clip_gap, exported, face_corners, gap, imported, rest_gap
from support.projects import (
    SIDES,
    clip,
    controller,
    crab,
    cube,
    group,
    key,
    loaded,
    named,
    project,
    saved,
    texture,
    worm,
)

TEXELS = (1, 1, 1, 64, 64)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out/mob.bbmodel"


def waving(name="wave"):
    """Three rolled bones with Bézier keys, on cubes with one image."""
    armature = scenes.limb()
    first, second = armature.pose.bones[1:]
    scenes.turn(armature, first.name, {1: (0, 0, 0), 13: (40, 70, -20), 25: (0, 0, 90)})
    scenes.key(second, "location", {1: (0, 0, 0), 25: (0.1, 0.2, 0)})
    scenes.name_action(armature, name)
    for obj in armature.children:
        obj.data.materials.append(bpy.data.materials.get("skin") or painted(obj))
    return armature


def painted(obj):
    scenes.textured(obj, 64, 64)
    material = obj.data.materials.pop()
    material.name = "skin"
    return material


def all_keys(content):
    return [
        (each, key) for each in content["animations"] for own in each["animators"].values() for key in own["keyframes"]
    ]


def group_names(nodes):
    return [name for node in nodes if isinstance(node, dict) for name in (node["name"], *group_names(node["children"]))]


@pytest.mark.parametrize(
    ("project_format", "model_format", "clip_name"),
    [
        (None, "free", "wave"),
        ("bedrock", "bedrock", "animation.mob.wave"),
        ("geckolib", "animated_entity_model", "animation.mob.wave"),
    ],
)
def test_blockbench_shows_what_blender_shows(path, project_format, model_format, clip_name):
    armature = waving()
    content, report = exported(armature, path, project_format=project_format)
    assert content["meta"] == {"format_version": "4.10", "model_format": model_format, "box_uv": False}
    assert rest_gap(armature, content) < 0.01
    assert gap(face_corners(armature) * TEXELS, blockbench_player.face_corners(content) * TEXELS) < 0.01
    assert clip_gap(armature, content, clip_name, "wave", first_frame=1) < 0.25
    assert not report.warnings
    assert [each.name for each in report.clips] == ["wave"]


def test_a_generic_model_stays_within_what_all_readers_share(tmp_path, path):
    armature, _ = imported(crab("5.0"), tmp_path / "crab.bbmodel")
    content, _ = exported(armature, path)
    assert "groups" not in content
    assert all(tuple(each["faces"]) == SIDES for each in content["elements"] if each["type"] == "cube")
    assert all(is_uuid(each["uuid"]) for name in ("elements", "textures", "animations") for each in content[name])
    assert content["textures"][0]["source"] == crab()["textures"][0]["source"]
    for each, own in all_keys(content):
        assert own["time"] <= each["length"]
        if own["channel"] in ("rotation", "position", "scale"):
            (point,) = own["data_points"]
            assert own["interpolation"] == "linear"
            assert np.isfinite([float(point[axis]) for axis in "xyz"]).all()
    assert max(clip_gap(armature, content, name) for name in ("idle", "walk", "attack")) < 0.25


def test_a_box_uv_is_written_with_its_faces_for_readers_that_know_only_those(tmp_path, path):
    armature, _ = imported(crab(), tmp_path / "crab.bbmodel")
    content, _ = exported(armature, path)
    assert named(content["elements"], "shell")["uv_offset"] == [20, 30]
    assert gap(face_corners(armature) * TEXELS, blockbench_player.face_corners(content) * TEXELS) < 0.01


def test_keys_lie_on_the_grid_of_snapping(path):
    content, report = exported(waving(), path)
    steps = np.array([own["time"] * each["snapping"] for each, own in all_keys(content)])
    assert steps == pytest.approx(steps.round(), abs=0.01)
    assert ("finer-keys" in codes(report)) == (content["animations"][0]["snapping"] > 24)


@pytest.mark.parametrize(("degrees", "interpolation", "is_finer"), [(40, "LINEAR", False), (170, "BEZIER", True)])
def test_only_a_clip_that_needs_keys_between_its_frames_says_so(path, degrees, interpolation, is_finer):
    armature = scenes.limb()
    scenes.turn(armature, armature.pose.bones[0].name, {1: (0, 0, 0), 4: (degrees, 0, 0)}, interpolation)
    content, report = exported(armature, path)
    assert (content["animations"][0]["snapping"] > 24, "finer-keys" in codes(report)) == (is_finer, is_finer)


def test_a_second_export_changes_only_what_was_edited(path):
    armature = waving()
    first, _ = exported(armature, path)
    assert api.export(armature, "bbmodel", out=path).written == []
    armature.children[0].location.x += 1 / 16
    second, report = exported(armature, path)
    assert [a == b for a, b in zip(first["elements"], second["elements"], strict=True)].count(False) == 1
    assert (first["outliner"], first["textures"]) == (second["outliner"], second["textures"])
    assert rest_gap(armature, second) < 0.01
    assert not report.warnings
    path.unlink()
    assert exported(armature, path)[0] == second


def test_each_texture_keeps_its_image_and_its_uv_size(tmp_path, path):
    textures = [texture(), texture("fur", (32, 64), (16, 32), seed=1, render_mode="emissive")]
    armature, _ = imported(
        project(cube("a"), cube("b", (8, 0, 0), (9, 4, 4), texture=1), textures=textures), tmp_path / "a.bbmodel"
    )
    content, _ = exported(armature, path)
    fur = content["textures"][named(content["elements"], "b")["faces"]["up"]["texture"]]
    assert (
        fur.items() >= {name: textures[1][name] for name in ("source", "uv_width", "uv_height", "render_mode")}.items()
    )
    content, _ = exported(armature, tmp_path / "one.bbmodel", project_format="bedrock")
    assert {face["texture"] for each in content["elements"] for face in each["faces"].values()} == {0}


def test_a_model_without_an_image_gets_a_template(path):
    content, report = exported(scenes.limb(), path)
    assert base64.b64decode(content["textures"][0]["source"].partition(",")[2]).startswith(b"\x89PNG")
    assert "template-texture" in codes(report)


def with_a_poly_mesh():
    armature = waving()
    cone = scenes.primitive("cone", vertices=7, radius1=0.3, depth=0.5, rotation=(0.3, 0.2, 0))
    scenes.to_bone(cone, armature, armature.pose.bones[1].name)
    cone.blockrig.poly_mesh = True
    cone.data.materials.append(bpy.data.materials["skin"])
    return armature


def test_a_poly_mesh_becomes_a_mesh_with_a_warning(path):
    armature = with_a_poly_mesh()
    content, report = exported(armature, path)
    assert max(len(face["vertices"]) for face in named(content["elements"], "Cone")["faces"].values()) <= 4
    assert clip_gap(armature, content, "wave", first_frame=1) < 0.25
    (warning,) = report.warnings
    assert "ModelEngine and BetterModel" in warning.message


@pytest.mark.parametrize("project_format", ["bedrock", "geckolib"])
def test_only_a_generic_model_takes_a_poly_mesh(project_format):
    (error,) = refusal(with_a_poly_mesh(), "bbmodel", project_format=project_format)
    assert error.object == "Cone"


def test_a_weighted_mesh_is_refused_for_a_new_project(tmp_path):
    armature, _ = imported(worm(), tmp_path / "worm.bbmodel")
    assert [error.code for error in refusal(armature, "bbmodel")] == ["not-bone-parented"]


def test_for_model_engine_a_turned_cube_gets_a_group_of_its_own(tmp_path, path):
    armature, _ = imported(crab(), tmp_path / "crab.bbmodel")
    content, report = exported(armature, path, reader="modelengine")
    assert not any(any(each["rotation"]) for each in content["elements"] if each["type"] == "cube")
    assert "turned_1" in group_names(content["outliner"])
    assert clip_gap(armature, content, "attack") < 0.25
    assert [
        ("pincer" in each.message, "hitbox" in each.message) for each in report.findings if each.code == "reader-note"
    ] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("reader", "is_kept"), [("any", True), ("bettermodel", True), ("modelengine", False), ("figura", False)]
)
def test_imported_molang_is_baked_only_for_readers_without_it(tmp_path, path, reader, is_kept):
    own = [key("rotation", 0, ("math.sin(q.anim_time * 360) * v.size", 0, 0))]
    content = project(
        group("arm", (0, 0, 0), cube("box")),
        clips=[clip("sway", 1, {"arm": own}, "loop")],
        animation_variable_placeholders="v.size = 30",
    )
    armature, _ = imported(content, tmp_path / "a.bbmodel")
    content, _ = exported(armature, path, reader=reader)
    assert ("math.sin" in str(content["animations"])) == is_kept
    assert content["animation_variable_placeholders"] == "variable.size = 30"
    if not is_kept:
        assert blockbench_player.value_at([own for _, own in all_keys(content)], 0.25)[0] == pytest.approx(30, abs=0.5)


def test_graphs_become_controllers_only_in_a_bedrock_project(tmp_path, path):
    armature, _ = imported(
        crab(model_format="bedrock", animation_controllers=[controller()]), tmp_path / "crab.bbmodel"
    )
    content, _ = exported(armature, path)
    (written,) = content["animation_controllers"]
    going, standing = named(written["states"], "going"), named(written["states"], "standing")
    assert (written["initial_state"], standing["transitions"][0]["target"]) == (standing["uuid"], going["uuid"])
    assert going["animations"][0]["animation"] == named(content["animations"], "walk")["uuid"]
    content, report = exported(armature, tmp_path / "generic.bbmodel", project_format="generic")
    assert not content["animation_controllers"]
    assert "unsupported-setting" in codes(report)


def test_another_models_project_is_replaced_only_with_a_backup(path):
    saved(crab(), path)
    _, report = exported(waving(), path)
    assert "backup-kept" in codes(report)
    assert [loaded(each) for each in path.parent.glob("mob.bbmodel*") if each != path] == [crab()]


def test_the_export_operator_writes_the_chosen_file(path):
    scenes.select(waving())
    assert bpy.ops.blockrig.export_bbmodel(filepath=str(path)) == {"FINISHED"}
    assert api.check_files(path).findings == []


def test_a_hit_box_without_faces_reaches_a_new_project(tmp_path, path):
    box = cube("size", (-8, 0, -8), (8, 32, 8), texture=None)
    armature, _ = imported(project(group("hitbox", (0, 28, 0), box), cube("shell")), tmp_path / "a.bbmodel")
    content, report = exported(armature, path, reader="modelengine")
    assert (named(content["elements"], "size")["to"], report.warnings) == ([8, 32, 8], [])
