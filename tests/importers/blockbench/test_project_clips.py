import bpy
import numpy as np
import pytest
from mathutils import Matrix

from blockrig import api
from blockrig.scene import focus
from support import scenes
from support.exports import Export, read_json
from support.files import codes
from support.project_scenes import clip_gap, gap, imported, points_of
from support.projects import clip, controller, crab, cube, group, key, keys, project, tentacle, uuid


@pytest.fixture
def path(tmp_path):
    return tmp_path / "crab.bbmodel"


def one_group(animator, length=3, loop="once", rest=(0, 0, 0), **fields):
    arm = group("arm", (0, 0, 0), cube("box"), rotation=list(rest))
    return project(arm, clips=[clip("move", length, {"arm": animator}, loop)], **fields)


def heights(times):
    found = []
    for time in times:
        scenes.go_to(time * 24)
        found.append(points_of(bpy.data.objects["box"])[:, 1].min())
    return found


@pytest.mark.parametrize("version", ["3.6", "4.10", "5.0"])
@pytest.mark.parametrize("name", ["idle", "walk", "attack"])
def test_clips_play_as_in_blockbench(path, version, name):
    armature, _ = imported(crab(version), path)
    assert clip_gap(armature, crab(version), name) < 0.1


@pytest.mark.parametrize(
    ("version", "rotation", "position"), [("5.0", (0, -45, 0), (-1, 2, 3)), ("4.10", (0, 45, 0), (1, 2, 3))]
)
def test_keys_carry_a_corner_to_where_blockbench_does(path, version, rotation, position):
    own = [key("rotation", 0, rotation), key("position", 0, position), key("scale", 0, (1, 2, 1))]
    arm = group("arm", (5, 22, 0), cube("box", (6, 12, 1), (8, 14, 3)), rotation=[-30, 0, 60])
    imported(project(arm, version=version, clips=[clip("move", 1, {"arm": own})]), path)
    scenes.go_to(0)
    assert np.linalg.norm(points_of(bpy.data.objects["box"]) - (15.0788, 9.5481, 11.3905), axis=1).min() < 2e-3


@pytest.mark.parametrize(
    ("interpolation", "loop", "expected"),
    [
        ("linear", "once", (2.5, 5, 7, 2)),
        ("step", "once", (0, 0, 10, 4)),
        ("catmullrom", "once", (2.1719, 5.375, 7.875, 1.625)),
        ("catmullrom", "loop", (1.8906, 5.125, 7.875, 1)),
        ("bezier", "once", (2.254, 5, 7, 2)),
    ],
)
def test_curves_have_the_values_that_blockbench_plays(path, interpolation, loop, expected):
    own = keys("position", {time: (0, value, 0) for time, value in enumerate((0, 10, 4, 0))}, interpolation)
    imported(one_group(own[::-1], loop=loop), path)
    assert heights((0.25, 0.5, 1.5, 2.5)) == pytest.approx(expected, abs=0.01)
    assert max(len(curve.keyframe_points) for curve in scenes.curves(bpy.data.actions["move"])) == 4


def test_bezier_handles_shape_the_curve(path):
    start = key(
        "position", 0, (0, 0, 0), interpolation="bezier", bezier_right_time=[0.4] * 3, bezier_right_value=[0, 6, 0]
    )
    imported(one_group([start, key("position", 1, (0, 10, 0), bezier_left_time=[-0.2] * 3)], 1), path)
    assert heights((0.25, 0.5, 0.75)) == pytest.approx((3.495, 6.4705, 8.8128), abs=0.01)


def test_quaternion_interpolation_takes_the_short_way(path):
    animator = {"quaternion_interpolation": True, "keyframes": keys("rotation", {0: (0, 0, 0), 1: (0, 0, 300)})}
    armature, _ = imported(one_group(animator, 1, version="5.0"), path)
    assert (
        clip_gap(armature, one_group(keys("rotation", {0: (0, 0, 0), 1: (0, 0, -60)}), 1, version="5.0"), "move") < 0.05
    )


def test_a_global_rotation_ignores_the_parent(path):
    hand = group("hand", (0, 0, 0), cube("box"))
    animators = {"arm": keys("rotation", {0: (0, 0, 0), 1: (40, 50, 60)}), "hand": {"rotation_global": True}}
    imported(project(group("arm", (0, 0, 0), hand), clips=[clip("move", 1, animators)]), path)
    scenes.go_to(15)
    assert gap(points_of(bpy.data.objects["box"]), [(x, y, z) for x in (0, 4) for y in (0, 6) for z in (0, 8)]) < 0.05


def test_molang_plays_with_the_placeholders_and_reaches_the_game_with_its_signs(path):
    own = [key("position", 0, ("q.anim_time + 1", "math.sin(q.anim_time * half)\n * v.size", None))]
    placeholders = "half=180\nvariable.size = 4"
    armature, report = imported(one_group(own, 1, version="5.0", animation_variable_placeholders=placeholders), path)
    scenes.go_to(12)
    assert points_of(bpy.data.objects["box"]).min(axis=0) == pytest.approx((1.5, 4, 0), abs=0.1)
    assert not report.warnings
    x, y, _ = Export(armature).tracks["arm"]["position"]
    assert eval(x.replace("q.anim_time", "2")) == -3
    assert y == "math.sin(q.anim_time * (180)) * v.size"


def test_geckolibs_easings_play(path):
    own = [key("position", 0, (0, 0, 0)), key("position", 1, (0, 8, 0), easing="easeInQuad")]
    imported(one_group(own, 1, model_format="animated_entity_model"), path)
    assert heights((0.25, 0.5)) == pytest.approx((0.5, 2), abs=0.05)


def test_effects_reach_the_game(path):
    armature, _ = imported(crab(model_format="bedrock"), path)
    attack = Export(armature).clips["attack"]
    assert attack["sound_effects"] == {"0.5": {"effect": "snip", "locator": "tip"}}
    assert attack["particle_effects"] == {
        "0.25": {"effect": "bubbles", "locator": "tip", "pre_effect_script": "v.size = 2;"}
    }
    assert attack["timeline"] == {"0.75": "v.done = 1;"}


def test_old_animators_are_lists_of_bare_keys_under_a_name(path):
    content = one_group([], 1, version="3.4")
    content["animations"][0] |= {"animators": None, "bones": {"ARM": [{"channel": "position", "time": 0, "y": "3"}]}}
    imported(content, path)
    assert heights([0.5]) == pytest.approx([3], abs=1e-3)


@pytest.mark.parametrize(
    ("change", "code", "word"),
    [
        ({"blend_weight": "0"}, "kept-unseen", "Blend Weight"),
        (
            {"animators": {uuid("gone"): {"name": "gone", "keyframes": [key("scale", 0, (2, 2, 2))]}}},
            "unused-track",
            "gone",
        ),
        ({"animators": {uuid("arm"): {"keyframes": [key("position", 0, ("1 +", 0, 0))]}}}, "odd-file", "not Molang"),
    ],
)
def test_what_plays_otherwise_is_reported(path, change, code, word):
    content = one_group(keys("position", {0: (0, 0, 0), 1: (1, 0, 0)}))
    content["animations"][0] |= change
    _, report = imported(content, path)
    assert codes(report) == [code]
    assert word in report.findings[0].message


def test_an_ik_handle_pulls_its_chain_in_blender(path):
    armature, report = imported(tentacle(), path)
    assert codes(report) == ["ik-differs"]
    focus.play_action(armature, "curl")
    scenes.go_to(12)
    assert np.multiply(bpy.data.objects["end"].matrix_world.translation.xzy, (-16, 16, 16)) == pytest.approx(
        (-3, 4, -3), abs=0.05
    )
    armature.animation_data.action = None
    armature.pose.bones["reach"].location = (0, 0, 0)
    armature.pose.bones["reach"].matrix = Matrix.Translation((0, 0.1, 0.3))
    scenes.update()
    assert bpy.data.objects["end"].matrix_world.translation[:] == pytest.approx((0, 0.1, 0.3), abs=0.004)


def test_a_controller_becomes_a_graph_that_plays_its_clips(path, tmp_path):
    armature, _ = imported(crab(model_format="bedrock", animation_controllers=[controller()]), path)
    api.export(armature, out=tmp_path / "pack", pack="entity")
    controllers = read_json(next(tmp_path.rglob("animation_controllers/*")))["animation_controllers"]
    written = controllers["controller.animation.crab.moves"]
    assert written["initial_state"] == "standing"
    assert written["states"]["standing"]["transitions"] == [{"going": "q.is_moving"}]
    assert written["states"]["going"]["animations"] == [{"walk": "q.ground_speed"}]
    assert written["states"]["going"]["blend_transition"] == 0.2
