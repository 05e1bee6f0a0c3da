"""Cubify, judged by outlines, by bones and by colours."""

import bpy
import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.characters import fleshed
from support.drawing import sidebar
from support.exports import Export, refusal
from support.outlines import overlaps, triangles_of
from support.packs import Pack
from support.painting import Nodes


def cubes():
    scenes.update()
    return [obj for obj in bpy.data.objects if obj.type == "MESH" and not obj.hide_render]


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_a_hundred_cubes_cover_a_human_symmetrically_and_follow_its_bones(seed):
    source, flesh = fleshed(seed)
    original = triangles_of([flesh])
    assert bpy.ops.blockrig.cubify() == {"FINISHED"} and flesh.hide_render and 80 < len(cubes()) <= 100
    assert min(overlaps(original, triangles_of(cubes()))) >= 0.87
    points = np.unique(triangles_of(cubes()).reshape(-1, 3), axis=0)
    assert np.linalg.norm(points[:, None] * (-1, 1, 1) - points, axis=2).min(axis=1).max() < 1e-4

    source.walk_and_jump()
    scenes.go_to(5)
    flesh.hide_set(False)
    assert min(overlaps(triangles_of([flesh]), triangles_of(cubes()))) > 0.8
    assert not Export(source.armature).warnings


@pytest.mark.parametrize("most", [1, 2, 7])
def test_it_keeps_to_the_count_and_a_second_run_replaces_the_first(most):
    fleshed(0)
    bpy.ops.blockrig.cubify(max_cubes=30)
    bpy.ops.blockrig.cubify(max_cubes=most)
    assert 1 <= len(cubes()) <= most


def test_a_turned_box_becomes_one_turned_cube():
    original = triangles_of([scenes.box(size=(4, 10, 22), turn=(20, 30, 40))])
    bpy.ops.blockrig.cubify()
    assert len(cubes()) == 1 and min(overlaps(original, triangles_of(cubes()))) > 0.96


def test_a_refused_ball_is_offered_cubify_and_keeps_its_colours(tmp_path):
    armature = scenes.rig()
    ball = scenes.to_bone(scenes.primitive("uv_sphere", radius=0.5, location=(0, 0, 1)), armature)
    for colour in ((1, 0, 0, 1), (0, 0, 1, 1)):
        ball.data.materials.append(Nodes().showing(colour))
    for face in ball.data.polygons:
        face.material_index = face.center.z > 0
    assert "Cubify" in refusal(armature)[0].remedy
    scenes.select(armature)
    bpy.ops.blockrig.check()
    assert "blockrig.cubify" in sidebar()["check"]
    bpy.ops.blockrig.cubify(max_cubes=20)
    assert not Pack(tmp_path, armature, pack="entity").warnings and api.check(armature).ok
    image = cubes()[0].data.materials[0].node_tree.nodes.active.image
    picture, seen = np.array(image.pixels).reshape(image.size[1], image.size[0], 4), set()
    for cube in cubes():
        for face in cube.data.polygons:
            u, v = np.mean([cube.data.uv_layers[0].data[loop].uv for loop in face.loop_indices], axis=0) * image.size
            place = np.array(cube.matrix_world @ face.center) - (0, 0, 1)
            if abs(place[2]) > 0.1 and np.linalg.norm(place) > 0.42:
                seen.add((place[2] > 0, *picture[int(v), int(u)].round(1)))
    assert seen == {(False, 1, 0, 0, 1), (True, 0, 0, 1, 1)}


def test_a_second_run_takes_new_meshes_in_and_leaves_nothing_of_the_first():
    source, flesh = fleshed(0)
    bpy.ops.blockrig.cubify(max_cubes=10)
    hat = scenes.to_bone(scenes.primitive("uv_sphere", radius=0.2), source.armature, source.bones["head"])
    scenes.select(source.armature)
    bpy.ops.blockrig.cubify(max_cubes=10)
    flesh.hide_set(False)
    scenes.select(flesh)
    bpy.ops.blockrig.cubify(max_cubes=10)
    assert hat.hide_render and len(cubes()) <= 10 and len(bpy.data.images) == 1
