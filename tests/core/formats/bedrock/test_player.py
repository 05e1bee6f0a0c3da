"""The game's rules for posing a Bedrock model, in numbers that can be worked out by hand."""

from pathlib import Path

import numpy as np
import pytest

from blockrig.core.files.json_node import Node
from blockrig.core.files.key_tables import TimedVectors
from blockrig.core.formats.bedrock.animation.curves import curves_of_written
from blockrig.core.formats.bedrock.animation.player import BoneTable, ChannelValues, ClipPlayer, evaluate, local_poses
from blockrig.core.formats.bedrock.animation.read import read_clip
from blockrig.core.formats.bedrock.entity import humanoid
from blockrig.core.formats.bedrock.geometry.read import geometry_entries, read_geometry
from blockrig.core.formats.bedrock.geometry.triangles import TriangleModel, shown_length
from blockrig.core.linalg import transform_stack
from blockrig.core.molang.preview import PreviewEntity
from blockrig.core.report.findings import BlockrigError, Report

OUTLINE = [
    {"name": "body", "pivot": [0, 10, 0]},
    {"name": "arm", "parent": "body", "pivot": [-5, 22, 0]},
    {"name": "hand", "parent": "arm", "pivot": [-5, 12, 0], "rotation": [30, 0, 0]},
]
BONES = BoneTable.from_json(OUTLINE)
BODY, ARM, HAND = range(3)
STEPS = {
    "2.0": {"pre": [10, 0, 0], "post": [170, 0, 0]},
    "3.0": [-170, 0, 0],
    "1.0": {"pre": [5, 0, 0], "post": [0, 0, 0]},
}


def clip_of(bones, **fields):
    return read_clip("animation.mob.a", Node({"bones": bones, **fields}, Path("mob.animation.json")))


def values_of(clip, *times, preview=None):
    return evaluate(clip.curves, BONES, np.array(times, float), (preview or PreviewEntity()).scope_at)


def carried(values, bone, point, bones=BONES):
    """Return where a bone takes a point that is measured from its pivot. Both are in the file's axes and pixels."""
    pose = transform_stack.to_model_space(local_poses(bones, values), bones.parents)[:, :, bone, 0]
    x, y, z = np.divide(point, 16)
    return (16 * pose @ [x, z, y, 1])[[0, 2, 1]]


def figure_of(*bones, hooks=None):
    document = {"minecraft:geometry": [{"description": {"identifier": "geometry.mob"}, "bones": list(bones)}]}
    (entry,) = geometry_entries(Node(document, Path("mob.geo.json")))
    return TriangleModel(read_geometry(entry, lambda _name: None, Report()), hooks)


@pytest.mark.parametrize("is_written", [False, True])
def test_keys_run_from_post_to_pre_and_hold_outside(is_written):
    bones = {"arm": {"rotation": STEPS}}
    curves = curves_of_written({"bones": bones}) if is_written else clip_of(bones).curves
    values = evaluate(curves, BONES, np.array([0, 1, 1.5, 2, 2.5, 9]), PreviewEntity().scope_at)
    assert values.rotation[0, ARM].tolist() == [5, 0, 5, 170, 0, -170]


def test_keys_with_molang_follow_the_same_rules():
    clip = clip_of({"arm": {"rotation": STEPS | {"3.0": ["-100 - 70", 0, 0]}}})
    assert values_of(clip, 0, 1, 1.5, 2, 2.5, 9).rotation[0, ARM].tolist() == [5, 0, 5, 170, 0, -170]


def test_fitted_keys_are_replayed_as_they_were_rounded():
    keys = TimedVectors.of(np.array([0.0, 2]), np.array([[0, 1.04, 0], [8, 3.04, -4]]), decimals=1)
    curves = curves_of_written({"bones": {"arm": {"position": keys, "scale": [1, 2, 3]}}})
    values = evaluate(curves, BONES, np.array([-1, 0.5, 5]), PreviewEntity().scope_at)
    assert values.position[:, ARM].T.tolist() == [[0, 1, 0], [2, 1.5, -1], [8, 3, -4]]
    assert values.scale[:, ARM].T.tolist() == [[1, 2, 3]] * 3


def test_a_spline_and_an_easing_are_not_straight_lines():
    spline = {str(time): {"post": [x, 0, 0], "lerp_mode": "catmullrom"} for time, x in enumerate((0, 10, 30, 0))}
    eased = {"0.0": {"vector": [0, 0, 0]}, "1.0": {"vector": [8, 0, 0], "easing": "easeInQuad"}}
    values = values_of(clip_of({"arm": {"rotation": spline, "position": eased}}), 0.5, 1.5, 2.5)
    assert values.rotation[0, ARM] == pytest.approx([3.75, 22.5, 16.25])
    assert values.position[0, ARM] == pytest.approx([2, 8, 8])


def test_names_match_in_any_case_and_other_bones_stay_at_rest():
    wing = {"scale": "math.nope(1)", "relative_to": {"rotation": "entity"}}
    values = values_of(clip_of({"ARM": {"scale": 2}, "wing": wing}), 0)
    assert values.scale[..., 0].T.tolist() == [[1, 1, 1], [2, 2, 2], [1, 1, 1]]
    assert not (values.position.any() or values.rotation.any() or values.relative_to_entity.any())


def test_this_is_the_rest_value_and_a_root_counts_from_24():
    this = {"rotation": "this", "position": "this", "scale": "this"}
    values = values_of(clip_of({"body": this, "hand": this}), 0)
    assert values.position[:, [BODY, HAND], 0].T.tolist() == [[0, -14, 0], [0, -10, 0]]
    assert values.rotation[:, HAND, 0].tolist() == [30, 0, 0]
    assert values.scale[:, HAND, 0].tolist() == [1, 1, 1]


def test_a_variable_reaches_the_later_tracks_but_not_the_next_time():
    clip = clip_of({"hand": {"scale": ["v.a = v.a + 3; return 1;", 1, 1]}, "body": {"scale": "v.a"}})
    assert values_of(clip, 0, 1).scale[0, BODY].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("fields", "anim_times"),
    [
        ({}, [0, 0.5, 2]),
        ({"anim_time_update": "q.modified_distance_moved"}, [0, 2, 8]),
        ({"anim_time_update": "q.anim_time + 3 * q.delta_time"}, [0, 1.5, 6]),
        ({"anim_time_update": "q.modified_distance_moved", "animation_length": 2}, [0, 0.5, 2]),
        ({"anim_time_update": 7}, [0, 0.5, 2]),
    ],
)
def test_the_clock_of_a_clip_without_an_end_gives_anim_time(fields, anim_times):
    clip = clip_of({"arm": {"position": ["q.anim_time", "q.life_time", 0]}}, **fields)
    values = values_of(clip, 0, 0.5, 2, preview=PreviewEntity({"query.modified_distance_moved": "q.life_time * 4"}))
    assert values.position[:2, ARM].tolist() == [anim_times, [0, 0.5, 2]]
    assert shown_length(clip) == 2


def test_a_clock_that_cannot_run_is_an_error_at_the_clip():
    clip = clip_of({"arm": {"scale": "q.anim_time"}}, anim_time_update="math.nope(1)")
    with pytest.raises(BlockrigError) as caught:
        values_of(clip, 0)
    assert [(error.code, error.path) for error in caught.value.report.errors] == [("bad-molang", "$")]


def test_huge_values_are_clamped_only_on_request():
    values = values_of(clip_of({"arm": {"rotation": [360_000, "-1000 * 1000", 5]}}), 0)
    assert values.rotation[:, ARM, 0].tolist() == [360_000, -1_000_000, 5]
    assert values.clamped().rotation[:, ARM, 0].tolist() == [100_000, -100_000, 5]


@pytest.mark.parametrize(
    ("rest", "track", "expected"),
    [
        ([0, 0, 0], {"rotation": [-90, 0, 0]}, (-6, 21, -10)),
        ([0, 0, 0], {"rotation": [0, 90, 0]}, (-4, 12, 1)),
        ([0, 0, 90], {}, (-15, 23, 1)),
        ([30, 0, 60], {"rotation": [0, 45, 0]}, (-10.3466, 14.9401, 4.8550)),
        ([30, 0, 60], {"rotation": [0, 45, 0], "position": [1, 2, 3], "scale": [1, 2, 1]}, (-15.0788, 9.5481, 11.3905)),
    ],
)
def test_angles_add_and_position_is_along_the_parents_axes(rest, track, expected):
    bones = BoneTable.from_json([{"name": "arm", "pivot": [-5, 22, 0], "rotation": rest}])
    values = evaluate(clip_of({"arm": track}).curves, bones, np.zeros(1), PreviewEntity().scope_at)
    assert carried(values, 0, (-1, -10, 1), bones) == pytest.approx(expected, abs=1e-4)


def test_a_child_inherits_its_parents_rotation_and_scale():
    values = values_of(clip_of({"body": {"rotation": [0, 0, 90], "scale": [1, 2, 1]}}), 0)
    assert carried(values, ARM, (0, 0, 0)) == pytest.approx([24, 15, 0])
    assert carried(values, ARM, (0, 1, 0)) == pytest.approx([26, 15, 0])


def test_a_bone_relative_to_the_entity_keeps_its_direction_while_its_pivot_follows():
    relative = {"relative_to": {"rotation": "entity"}, "rotation": [-30, 0, 0]}
    values = values_of(
        clip_of({"body": {"rotation": [0, 0, 90]}, "arm": {"rotation": [90, 0, 0]}, "hand": relative}), 0
    )
    assert carried(values, HAND, (0, 0, 0)) == pytest.approx([12, 15, 10])
    assert carried(values, HAND, (1, 2, 3)) == pytest.approx([13, 17, 13])


def test_replay_in_32_bits_keeps_the_fraction_of_an_angle_of_many_turns():
    def pose(angle):
        return ClipPlayer(OUTLINE, {"bones": {"arm": {"rotation": [angle, 0, 0]}}}).poses(np.zeros(1))

    assert pose(0).dtype == np.float32
    assert pose(360_000_010.25) == pytest.approx(pose(10.25), abs=1e-6)
    assert pose(10) != pytest.approx(pose(10.25), abs=1e-3)


def test_the_rest_pose_has_only_the_offsets_and_rest_rotations():
    assert carried(ChannelValues.at_rest(3, 1), HAND, (0, -2, 0)) == pytest.approx([-5, 12 - np.sqrt(3), 1])


def test_a_bone_that_hangs_from_the_holder_ignores_its_own_parent():
    cube = {"origin": [0, 0, 0], "size": [16, 16, 16]}
    hooks = {"item": humanoid.Hook("rightitem", np.zeros(3))}
    figure = figure_of({"name": "root"}, {"name": "item", "parent": "root", "cubes": [cube]}, hooks=hooks)
    clip = clip_of({"root": {"position": [9, 9, 9], "rotation": [10, 20, 30]}, "item": {"position": [1, 0, 0]}})
    assert 16 * figure.triangles(clip).min(axis=(0, 1)) == pytest.approx([-5, 1, 15])


def test_a_geometry_without_bones_has_no_triangles():
    assert figure_of().triangles(clip_of({"arm": {"scale": 2}})).shape == (0, 3, 3)
