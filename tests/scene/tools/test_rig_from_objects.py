"""Rig from Objects, against the vertices that Blender showed before."""

import bpy
import numpy as np
import pytest

from blockrig import api
from support import bedrock_game, scenes
from support.drawing import sidebar
from support.exports import Export, assert_draws_the_same, drawn_triangles, refusal

FRAMES = np.arange(0, 20.1, 1.25)


def hung(obj, parent):
    scenes.update()
    obj.parent, obj.matrix_parent_inverse = parent, parent.matrix_world.inverted()
    return obj


def group(name, at, parent=None):
    empty = scenes.link(name)
    empty.location, empty.parent = at, parent
    return empty


def robot():
    """As a beginner makes it: scaled and turned cubes, parented and keyed as objects."""
    body = scenes.box("body", at=(0, 0, 16))
    body.scale = (1, 2, 1.5)
    arm = hung(scenes.box("arm", at=(6, 0, 18), turn=(0, 30, 10)), body)
    hand, head = hung(scenes.box("hand", at=(12, 0, 18)), arm), hung(scenes.box("head", at=(0, 0, 26)), body)
    scenes.key(body, "location", {0: (0, 0, 1), 10: (0.5, 0, 1.3), 20: (0, 0, 1)})
    scenes.key(arm, "rotation_euler", {0: (0, 30, 10), 20: (100, 50, 10)})
    scenes.key(head, "rotation_euler", {0: (0, 0, -40), 12: (0, 20, 40), 20: (0, 0, 0)}, "BACK")
    return [body, arm, hand, head]


def corners(objects, frames):
    rows = []
    for frame in frames:
        scenes.go_to(frame)
        rows.append([obj.matrix_world @ each.co for obj in objects for each in obj.data.vertices])
    return 16 * np.array(rows)


def test_origins_become_pivots_and_the_objects_move_as_before():
    objects = robot()
    before = corners(objects, FRAMES)
    assert "blockrig.rig_from_objects" in sidebar()["top_bar"] and refusal()[0].fixable
    bpy.ops.blockrig.rig_from_objects()
    armature = bpy.context.active_object
    assert corners(objects, FRAMES) == pytest.approx(before, abs=0.02)
    assert armature.data.bones["hand"].parent.name == "arm" and armature.data.bones["arm"].head_local[
        :
    ] == pytest.approx((6 / 16, 0, 18 / 16))
    (action,) = bpy.data.actions
    assert {len(each.keyframe_points) for each in scenes.curves(action) if '"head"' in each.data_path} == {3}
    assert not Export(armature).warnings


def test_fix_exports_what_the_objects_show_and_leaves_them_as_they_are():
    objects = robot()
    scenes.go_to(7)
    state = scenes.state()
    export = Export(fix=True)
    assert scenes.state() == state and not bpy.data.armatures and not export.warnings
    for frame, wanted in zip(FRAMES, corners(objects, FRAMES), strict=True):
        shown = np.concatenate(
            [face[:, :3] for _, face in bedrock_game.faces(export.geometry, export.clip, frame / 24)]
        )
        assert np.linalg.norm(wanted[:, None] - shown, axis=2).min(axis=1).max() < 0.25


def test_a_single_still_mesh_is_a_model():
    cube = scenes.box(turn=(10, 20, 30))
    assert_draws_the_same(Export(fix=True).geometry, drawn_triangles([cube]))
    bpy.ops.blockrig.rig_from_objects()
    assert_draws_the_same(Export().geometry, drawn_triangles([cube]))


def test_the_groups_and_animations_of_a_gltf_become_bones_and_clips(tmp_path):
    top = group("mob", (0, 0, 0))
    legs = [group(name, (x, 0, 0.75), top) for name, x in (("left", 0.2), ("right", -0.2))]
    group("nose", (0, -0.3, 1), top)
    for leg, sign in zip(legs, (1, -1), strict=True):
        scenes.box(f"{leg.name}_cube", at=(0, 0, -6)).parent = leg
        for clip, degrees in (("walk", 30 * sign), ("kick", 70))[: 2 if sign > 0 else 1]:
            scenes.key(leg, "rotation_euler", {0: (degrees, 0, 0), 10: (-degrees, 0, 0), 20: (degrees, 0, 0)})
            track, action = leg.animation_data.nla_tracks.new(), leg.animation_data.action
            track.name, leg.animation_data.action = clip, None
            track.strips.new(clip, 0, action)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "mob.glb"), export_animation_mode="NLA_TRACKS")
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "mob.glb"))
    bpy.ops.blockrig.rig_from_objects()
    export = Export(fix=True)
    assert export.bones.keys() == {"mob", "left", "right"} and "nose" in export.bones["mob"]["locators"]
    assert {name: set(clip["bones"]) for name, clip in export.clips.items()} == {
        "walk": {"left", "right"},
        "kick": {"left"},
    }
    assert not any("rotation" in cube for cube in export.cubes) and not export.warnings
    starts = [export.clips["walk"]["bones"][leg]["rotation"]["0.0"][0] for leg in ("left", "right")]
    assert starts == pytest.approx([30, -30], abs=0.5)


def test_an_object_that_a_constraint_moves_is_baked():
    objects = robot()
    objects[2].constraints.new("DAMPED_TRACK").target = objects[3]
    before = corners(objects, FRAMES)
    bpy.ops.blockrig.rig_from_objects()
    assert corners(objects, FRAMES) == pytest.approx(before, abs=0.03)


def test_an_empty_scene_has_nothing_to_rig():
    assert [each.code for each in api.check(fix=True).errors] == ["no-armature"]
    with pytest.raises(RuntimeError, match="nothing to rig"):
        bpy.ops.blockrig.rig_from_objects()


@pytest.mark.parametrize("scale", [1, 2])
def test_the_fix_warns_of_nla_strips_only_if_their_timing_is_lost(scale):
    for obj in (each for each in robot() if each.animation_data):
        track = obj.animation_data.nla_tracks.new()
        track.name = "wave"
        track.strips.new("wave", 0, obj.animation_data.action).scale = scale
        obj.animation_data.action = None
    assert ["NLA" in each.message for each in api.check(fix=True).warnings] == [True] * (scale != 1)
