"""Free texels for new cubes, Quick Paint, the brush, and paint that survives saving."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.exports import Export, meshes_of
from support.modelling import image_of, paint_of, quadruped, shown_texels

ops = bpy.ops.blockrig
RED, BLUE = (1, 0, 0), (0, 0, 1)


def test_the_first_cube_brings_a_texture_that_the_views_show():
    ops.add_model(kind="EMPTY")
    ops.add_cube()
    assert (paint_of(bpy.context.object)[:, 3] == 1).all() and image_of(bpy.context.object).packed_file
    area = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
    assert (area.spaces[0].shading.color_type, area.spaces[0].shading.light) == ("TEXTURE", "FLAT")
    assert bpy.context.scene.view_settings.view_transform == "Standard"


@pytest.mark.parametrize("resolution", [1, 2])
def test_new_cubes_take_neither_used_nor_painted_texels_and_the_texture_grows(resolution):
    armature = scenes.rig()
    armature.data.blockrig.texture_size = (32, 32)
    old = scenes.to_bone(scenes.box(texture=(32, 32)), armature)
    scenes.textured(old, 32 * resolution, 32 * resolution)
    image = image_of(old)
    picture = np.random.default_rng(0).random((32 * resolution, 32 * resolution, 4)).round(1) * 0.8 + 0.2
    image.pixels[:] = picture.ravel()
    bystander = scenes.link("bystander", old.data.copy())
    before = paint_of(old)
    scenes.select(armature)
    for size in ((8, 8, 8), (20, 3, 5), (0.5, 4, 4), (16, 16, 0)):
        ops.add_cube(size=size)
    texels = [texel for obj in meshes_of(armature) for texel in shown_texels(obj)]
    assert len(set(texels)) == len(texels)
    assert (paint_of(old) == before).all() and (paint_of(bystander) == before).all()
    grown = np.array(image.pixels[:]).reshape(*image.size[:][::-1], 4)
    assert grown[-len(picture) :, : len(picture)] == pytest.approx(picture, abs=0.003)
    assert not api.check(armature, pack="entity").warnings


def front_of(obj):
    return [face for face in obj.data.polygons if face.normal.y < -0.5]


def test_each_pattern_goes_by_the_place_in_the_model():
    quadruped()
    head, body = bpy.data.objects["head"], bpy.data.objects["body"]
    untouched = paint_of(body)
    scenes.select(head)
    ops.quick_paint(style="GRADIENT", colour=RED, second_colour=BLUE, noise=0)
    assert paint_of(head, front_of(head))[::8, 0] == pytest.approx((np.arange(8) + 0.5) / 8, abs=0.011)
    ops.quick_paint(style="STRIPES", colour=RED, second_colour=BLUE, noise=0, width=2)
    assert paint_of(head, front_of(head))[::8, 0].tolist() == [0, 0, 1, 1, 0, 0, 1, 1]
    ops.quick_paint(style="NOISE", colour=RED, noise=0.5)
    reds = paint_of(head)[:, 0]
    assert 0.5 <= reds.min() < 0.55 < 0.95 < reds.max() and not paint_of(head)[:, 1:3].any()
    ops.quick_paint(style="PALETTE", colour=RED, second_colour=BLUE, third_colour=RED, fourth_colour=(0, 1, 0), noise=0)
    assert set(map(tuple, paint_of(head)[:, :3])) == {RED, BLUE, (0, 1, 0)}
    assert (paint_of(body) == untouched).all()


def test_a_cube_without_a_texture_is_unwrapped_first():
    cube = scenes.to_bone(scenes.primitive("cube"), scenes.rig())
    scenes.select(cube)
    ops.quick_paint(colour=BLUE, noise=0)
    assert (paint_of(cube) == (*BLUE, 1)).all()


def test_a_geometry_that_came_without_its_texture_keeps_its_uvs(tmp_path):
    cubes = [{"origin": [x, 0, 0], "size": [2, 2, 2], "uv": [x + 3, 9]} for x in (0, 10)]
    geometry = {"description": {"identifier": "geometry.a", "texture_width": 32, "texture_height": 16}}
    geometry["bones"] = [{"name": "body", "cubes": cubes}]
    (tmp_path / "a.json").write_text(json.dumps({"format_version": "1.12.0", "minecraft:geometry": [geometry]}))
    ops.import_files(filepath=str(tmp_path / "a.json"))
    armature = bpy.context.object
    scenes.select(armature.children[0])
    ops.quick_paint(colour=RED, noise=0)
    assert Export(armature).cubes == cubes and not api.check(armature, pack="entity").warnings
    assert (paint_of(armature.children[0]) == (*RED, 1)).all()


def test_one_button_enters_texture_paint_with_a_hard_brush_of_one_texel():
    armature = quadruped()
    ops.new_clip()
    ops.paint_texture()
    tools = bpy.context.scene.tool_settings
    shared = getattr(tools.image_paint, "unified_paint_settings", None) or tools.unified_paint_settings
    assert (bpy.context.mode, bpy.context.object.parent) == ("PAINT_TEXTURE", armature)
    assert (shared.size, tools.image_paint.seam_bleed, tools.use_keyframe_insert_auto) == (1, 0, False)
    assert tools.image_paint.brush.size == 1 and not tools.image_paint.brush.use_paint_antialiasing
    ops.start_modelling()
    assert bpy.context.mode == "OBJECT" and armature.animation_data.action is None
    assert len(Export(armature).clips) == 1


@pytest.mark.parametrize("storage", ["packed", "generated", "file"])
def test_saving_the_blend_keeps_the_paint_and_leaves_the_images_file_alone(tmp_path, storage):
    cube = scenes.to_bone(scenes.box(), scenes.rig())
    scenes.textured(cube, 8, 8)
    image = image_of(cube)
    if storage == "packed":
        image.pixels[0] = 0.5
        image.pack()
    elif storage == "file":
        image.filepath_raw = str(tmp_path / "skin.png")
        image.save()
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    image.pixels[:4] = (1, 0, 1, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    assert image_of(bpy.data.objects["cube"]).pixels[:4] == (1, 0, 1, 1)
    assert all(path.read_bytes() == content for path, content in files.items())
