"""Unwrap: a layout on the texel grid without overlap, whose faces keep their paint."""

import tracemalloc

import bpy
import numpy as np
import pytest

from support import bedrock_game, scenes
from support.exports import Export, assert_draws_the_same, drawn_triangles, meshes_of
from support.scenes import applied, box, box_net, joined, primitive, rig, scattered, select, to_bone, triangulated
from support.shapes import TILT, changed, without

unwrap = bpy.ops.blockrig.unwrap


def model(*objects):
    armature = rig()
    for obj in objects:
        to_bone(obj, armature)
    select(armature)
    return armature


def texture_size(export):
    return tuple(export.geometry["description"][f"texture_{side}"] for side in ("width", "height"))


def coverage(export):
    """How many faces use each texel."""
    counts = np.zeros(texture_size(export)[::-1], int)
    for _, corners in bedrock_game.faces(export.geometry):
        texels = corners[:, 3:]
        assert (texels == texels.round()).all() and (texels >= 0).all() and (texels <= texture_size(export)).all()
        (left, top), (right, bottom) = texels.min(axis=0).astype(int), texels.max(axis=0).astype(int)
        assert right > left and bottom > top
        counts[top:bottom, left:right] += 1
    return counts


def image_node(obj, polygon):
    tree = obj.material_slots[polygon.material_index].material.node_tree
    return next(node for node in tree.nodes if node.type == "TEX_IMAGE")


def painted(obj, width=64, height=64, name="skin", seed=0):
    image = image_node(scenes.textured(obj, width, height, name), obj.data.polygons[0]).image
    image.pixels = (np.random.default_rng(seed).integers(0, 256, width * height * 4) / 255).tolist()
    return obj


def colours(armature):
    """What Blender shows at fixed points of every triangle."""
    weights = np.random.default_rng(1).dirichlet((1, 1, 1), 25)
    seen = []
    for obj in sorted(meshes_of(armature), key=lambda obj: obj.name):
        for triangle in (each for each in obj.data.loop_triangles if each.area > 0):
            image = image_node(obj, obj.data.polygons[triangle.polygon_index]).image
            pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
            uvs = weights @ np.array([obj.data.uv_layers[0].data[loop].uv for loop in triangle.loops])
            columns, rows = (uvs * image.size[:]).astype(int).T
            seen.append(np.rint(pixels[rows, columns] * 255))
    return np.array(seen)


def assorted():
    bare = box("bare", (5, 2, 3))
    bare.data.uv_layers.remove(bare.data.uv_layers[0])
    return [
        primitive("cube"),
        bare,
        triangulated(applied(box("turned", turn=TILT))),
        changed(box("mirrored", (3, 3, 9)), scale=(-1, 1, 1)),
        joined(box("pair", (2.5, 3.5, 1.5)), box(size=(7, 7, 1), at=(20, 0, 0))),
        box("flat", (6, 0, 4)),
        box("thin", (6, 0.3, 4)),
        box("open", uv=without("up")),
    ]


@pytest.mark.parametrize("mode", ["BOX", "PER_FACE"])
def test_the_layout_is_on_the_grid_without_overlap_and_the_texture_grows(mode):
    armature = model(*assorted())
    unwrap(mode=mode)
    export = Export(armature, strict=True)
    assert (texture_size(export), export.version, coverage(export).max()) == ((128, 64), "1.12.0", 1)
    assert sum(isinstance(cube["uv"], list) for cube in export.cubes) == 7 or mode == "PER_FACE"
    assert_draws_the_same(export.geometry, drawn_triangles(meshes_of(armature), texture=texture_size(export)))


def test_the_template_tells_the_sides_apart_and_is_pixel_sharp():
    armature = model(obj := box())
    unwrap()
    node = image_node(obj, obj.data.polygons[0])
    assert (node.interpolation, node.image.size[:], bool(node.image.packed_file)) == ("Closest", (64, 64), True)
    by_side = [{tuple(colour) for colour in side} for side in colours(armature).reshape(6, -1, 4)]
    assert sum(map(len, by_side)) == len(set().union(*by_side))
    assert all(colour[3] == 255 for side in by_side for colour in side)


@pytest.mark.parametrize(
    ("options", "deepest", "mirrors"),
    [
        ({}, 1, 0),
        ({"share_identical": True}, 3, 0),
        ({"share_mirrored": True}, 2, 1),
        ({"share_identical": True, "share_mirrored": True}, 3, 1),
    ],
)
@pytest.mark.parametrize("mode", ["BOX", "PER_FACE"])
def test_sharing(mode, options, deepest, mirrors):
    armature = model(
        box("left", at=(5, 0, 4)),
        box("right", at=(-5, 0, 4)),
        box("top", at=(0, 0, 20), turn=(0, 0, 70)),
        box("odd", (4, 6, 9)),
    )
    unwrap()
    unwrap(mode=mode, **options)
    export = Export(armature, strict=True)
    assert coverage(export).max() == deepest
    if mirrors:
        left, right = (np.concatenate(drawn_triangles([bpy.data.objects[name]])).round(3) for name in ("left", "right"))
        assert {tuple(corner) for corner in left * (-1, 1, 1, 1, 1)} == {tuple(corner) for corner in right}
    assert sum("mirror" in cube for cube in export.cubes) == (mirrors if mode == "BOX" else 0)


@pytest.mark.parametrize("mode", ["BOX", "PER_FACE"])
@pytest.mark.parametrize("pixels", [64, 128])
def test_paint_moves_with_the_faces(mode, pixels):
    first = painted(box("a", uv=box_net((4, 6, 8), 30, 40)), pixels, pixels)
    twin = box("b", at=(-1, 2, 12), uv=box_net((4, 6, 8), 3, 7))
    turned = triangulated(scenes.turn_uv(changed(box("c", (4, 4, 4), turn=TILT), scale=(1, -1, 1)), 1))
    for obj in (twin, turned):
        obj.data.materials.append(first.data.materials[0])
    armature = model(first, twin, turned, painted(box("d", (2, 3, 4), texture=(16, 16)), 16, 16, "other", seed=5))
    before = colours(armature)
    unwrap(mode=mode, share_identical=True, share_mirrored=True)
    assert (colours(armature) == before).all()
    assert coverage(Export(armature, strict=True)).max() == 1
    assert bpy.data.images["skin"].use_fake_user


def test_the_other_cubes_keep_their_texels_and_paint_while_the_texture_grows():
    old = painted(box("a", uv=scattered()))
    ball = changed(primitive("ico_sphere"), name="b")
    ball.data.materials.append(old.data.materials[0])
    ball.blockrig.poly_mesh = True
    armature = model(old, ball)
    before, (cube,) = colours(armature), Export(armature).cubes
    select(to_bone(box("c", (20, 20, 20)), armature))
    unwrap()
    export = Export(armature)
    assert (export.cubes[0], coverage(export).max(), export.warnings) == (cube, 1, {"poly-mesh-deprecated"})
    assert texture_size(export) > (64, 64)
    assert (colours(armature)[: len(before)] == before).all()


@pytest.mark.parametrize("fault", ["would need a texture", "cannot be loaded"])
def test_an_unwrap_that_cannot_work_changes_nothing(fault):
    armature = model(obj := painted(box()))
    if fault == "cannot be loaded":
        image = bpy.data.images["skin"]
        image.source, image.filepath = "FILE", "missing.png"
    else:
        armature.scale = (1000, 1000, 1000)
    before = [loop.uv[:] for loop in obj.data.uv_layers[0].data]
    tracemalloc.start()
    with pytest.raises(RuntimeError, match=fault):
        unwrap()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 2**20
    assert [loop.uv[:] for loop in obj.data.uv_layers[0].data] == before and len(bpy.data.images) == 1


@pytest.mark.parametrize(("power_of_two", "size"), [(False, (64, 80)), (True, (128, 64))])
def test_a_texture_grows_by_what_it_lacks_or_doubles(power_of_two, size):
    # Each net is 64 by 26 texels.
    armature = model(*(box(f"slab{index}", (31, 1, 25), (0, 4 * index, 0)) for index in range(3)))
    unwrap(power_of_two=power_of_two)
    export = Export(armature, strict=True)
    assert (texture_size(export), coverage(export).max()) == (size, 1)
