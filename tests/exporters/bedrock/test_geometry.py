"""Bedrock geometry, corner for corner against what Blender draws."""

from math import radians

import bpy
import bmesh
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import bedrock_game, scenes
from support.exports import Export, assert_draws_the_same, drawn_triangles, meshes_of, refusal
from support.scenes import applied, box, box_net, edit, joined, primitive, rig, scattered, split, to_bone, triangulated
from support.shapes import SHAPES, TILT, changed, dented, sheared, with_modifier


def exported(obj, to="bedrock", **options):
    armature = rig()
    to_bone(obj, armature)
    return Export(armature, to, **options)


def assert_exact(export, **arguments):
    assert_draws_the_same(export.geometry, drawn_triangles(meshes_of(export.armature)), **arguments)


@pytest.mark.parametrize("name", SHAPES)
def test_cubes_as_people_make_them(name):
    make, count = SHAPES[name]
    export = exported(make())
    assert export.warnings == ({"odd-size"} if name == "far out" else set())
    assert len(export.cubes) == count
    assert_exact(export)


@pytest.mark.parametrize("prepare", [lambda obj: obj, split])
def test_a_cube_that_is_inside_out_is_drawn_outwards(prepare):
    export = exported(prepare(edit(box(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces))))
    assert export.cubes == [{"origin": [-1, 8, -1], "size": [4, 8, 6], "uv": [0, 0]}]
    assert export.finding("inward-faces").object == "cube"


@given(
    size=st.tuples(*[st.sampled_from((0.25, 1, 2.5, 7, 24))] * 3),
    turn=st.tuples(*[st.sampled_from((0, 90, 180, 45)) | st.floats(-180, 180)] * 3),
    scale=st.tuples(*[st.sampled_from((1, -1, 2))] * 3),
    quarters=st.lists(st.integers(0, 3), min_size=6, max_size=6),
    steps=st.lists(st.sampled_from((split, triangulated)), max_size=2),
    roll=st.integers(0, 359),
    keep_rotation=st.booleans(),
)
def test_random_cubes_on_random_bones(size, turn, scale, quarters, steps, roll, keep_rotation):
    scenes.reset()
    armature = rig({"root": (None, (0, 0, 0), (0.2, 0.1, 1), roll), "body": ("root", (0.3, 0, 1), (0, 1, 1), roll)})
    armature.data.bones["root"].blockrig.keep_rotation = keep_rotation
    obj = changed(box(size=size, turn=turn, uv=scattered()), scale=scale)
    for face, count in enumerate(quarters):
        scenes.turn_uv(obj, face, count)
    for step in steps:
        step(obj)
    to_bone(obj, armature)
    export = Export(armature)
    assert len(export.cubes) == 1
    assert ("rotation" in export.bones["root"]) == keep_rotation
    assert_exact(export)


def test_the_players_right_arm_has_vanillas_numbers():
    armature = rig({"rightArm": (None, (-5 / 16, 0, 22 / 16), (-5 / 16, 0, 12 / 16), 33)})
    to_bone(box(size=(4, 4, 12), at=(-6, 0, 18), uv=box_net((4, 4, 12), 40, 16)), armature, "rightArm")
    export = Export(armature)
    cube = {"origin": [-8, 12, -2], "size": [4, 12, 4], "uv": [40, 16]}
    assert export.geometry["bones"] == [{"name": "rightArm", "pivot": [-5, 22, 0], "cubes": [cube]}]
    assert export.version == "1.12.0"
    assert list(export.files) == ["models/entity/mob.geo.json"]


def test_a_turned_cube_keeps_its_own_pivot_and_its_box_uv():
    obj = box(at=(3, 1, 10), turn=(60, 0, 0))
    obj.data.transform(scenes.Matrix.Translation((0, 0, 0.25)))
    cube = {"origin": [1, 10, -2], "size": [4, 8, 6], "pivot": [3, 10, 1], "rotation": [60, 0, 0], "uv": [0, 0]}
    assert exported(obj).cubes == [cube]


def test_a_mirror_image_is_a_mirrored_box_uv():
    export = exported(with_modifier(applied(box(at=(9, 0, 5), uv=box_net((4, 6, 8), 10, 20))), "MIRROR"))
    assert [(cube["uv"], cube.get("mirror"), "rotation" in cube) for cube in export.cubes] == [
        ([10, 20], None, False),
        ([10, 20], True, False),
    ]


@pytest.mark.parametrize("inflate", [0, 0.25, -0.5])
def test_box_uv_rounds_sizes_down_and_ignores_inflate(inflate):
    obj = box(size=[each + 2 * inflate for each in (2.5, 1.5, 3.5)], uv=box_net((2, 1, 3), 7, 9))
    obj.blockrig.inflate = inflate
    export = exported(obj)
    (cube,) = export.cubes
    assert (cube["size"], cube["uv"], cube.get("inflate", 0)) == ([2.5, 3.5, 1.5], [7, 9], inflate)
    assert_exact(export)


def test_an_inflate_that_is_too_large_is_reported_and_the_shape_kept():
    obj = box()
    obj.blockrig.inflate = 3
    export = exported(obj)
    assert export.warnings == {"inflate-too-large"}
    assert_exact(export)


@pytest.mark.parametrize(("quarters", "rotation"), [(1, 90), (2, None), (3, 270)])
def test_a_quarter_turned_face_needs_uv_rotation(quarters, rotation):
    export = exported(scenes.turn_uv(box(), 0, quarters))
    assert export.cubes[0]["uv"]["north"].get("uv_rotation") == rotation
    assert export.version == ("1.21.0" if rotation else "1.12.0")
    assert_exact(export)


def test_a_turned_cube_with_upright_faces_needs_no_uv_rotation():
    export = exported(applied(box(turn=(70, 0, 50), uv=scattered())))
    assert export.version == "1.12.0"
    assert_exact(export)


def test_geckolib_names_a_turned_face_and_stays_on_its_version():
    export = exported(scenes.turn_uv(box()), "geckolib", namespace="mypack")
    assert '"north"' in export.finding("turned-uv").message
    assert (export.version, list(export.files)) == ("1.12.0", ["assets/mypack/geo/mob.geo.json"])
    assert "north" not in export.cubes[0]["uv"]


def test_a_face_with_no_width_or_no_size_is_still_a_rectangle():
    export = exported(box(uv=scattered() | {"up": (5, 6, 0, 4), "east": (9, 9, 0, 0)}))
    assert not export.warnings
    assert export.cubes[0]["uv"]["up"] == {"uv": [5, 6], "uv_size": [0, 4]}
    assert_exact(export)


@pytest.mark.parametrize("prepare", [lambda obj: obj, triangulated])
def test_a_face_that_is_no_rectangle_is_named_and_left_out(prepare):
    obj = prepare(box())
    obj.data.uv_layers[0].data[0].uv.x += 0.02
    export = exported(obj)
    finding = export.finding("invalid-uv")
    assert (finding.severity, finding.object, finding.fixable) == ("warning", "cube", True)
    assert '"north"' in finding.message
    assert set(export.cubes[0]["uv"]) == set(scenes.SIDES) - {"north"}
    assert [error.code for error in refusal(export.armature, strict=True)] == ["invalid-uv"]


def test_the_texture_size_comes_from_the_image_or_the_setting():
    layout = {side: (4000 + index, 2047, 1, 1) for index, side in enumerate(scenes.SIDES)}
    export = exported(scenes.textured(box(uv=layout, texture=(4096, 2048)), 4096, 2048))
    assert_draws_the_same(export.geometry, drawn_triangles(meshes_of(export.armature), texture=(4096, 2048)))
    export.armature.data.blockrig.texture_size = (32, 16)
    description = Export(export.armature).geometry["description"]
    assert (description["texture_width"], description["texture_height"]) == (32, 16)


def test_two_images_and_a_missing_uv_map_are_reported():
    armature = rig()
    to_bone(scenes.textured(box(), 16, 16), armature)
    bare = to_bone(scenes.textured(box("bare"), 32, 32, "other"), armature)
    bare.data.uv_layers.remove(bare.data.uv_layers[0])
    assert Export(armature).warnings == {"several-textures", "no-uv-map"}


def test_objects_below_objects_under_a_turned_and_scaled_parent():
    armature = rig()
    parent = to_bone(changed(box("parent", turn=TILT), scale=(1.5, 1.5, 1.5)), armature)
    child = joined(box("child"), applied(box(at=(9, 0, 0), turn=(0, 0, 30))), box(at=(0, 12, 0)))
    child.parent = parent
    export = Export(armature)
    assert len(export.bones["body"]["cubes"]) == 4
    assert_exact(export)


def test_the_origin_is_the_armatures_and_its_turn_and_scale_are_baked_in_or_ignored():
    armature = scenes.limb()
    upright = Export(armature).geometry
    changed(armature, location=(5, -3, 2), rotation_euler=(radians(90), 0, 0.3), scale=(0.5, 0.5, 0.5))
    export = Export(armature)
    assert_draws_the_same(export.geometry, drawn_triangles(meshes_of(armature), origin=(5, -3, 2)))
    assert not any("rotation" in bone for bone in export.bones.values())
    armature.data.blockrig.ignore_transform = True
    assert Export(armature).geometry == upright


def test_empties_become_locators():
    armature = rig()
    to_bone(changed(scenes.link("lead"), location=(0.25, -0.5, 1)), armature)
    turned = to_bone(
        changed(scenes.link("muzzle"), rotation_mode="XZY", rotation_euler=[radians(each) for each in (30, 60, -45)]),
        armature,
    )
    plain = to_bone(scenes.link("Empty"), armature)
    plain.blockrig.locator_name, plain.blockrig.ignore_inherited_scale = "smoke", True
    assert Export(armature).bones["body"]["locators"] == {
        "lead": [4, 16, -8],
        "muzzle": {"offset": [0, 0, 0], "rotation": [30, 45, 60]},
        "smoke": {"offset": [0, 0, 0], "rotation": [0, 0, 0], "ignore_inherited_scale": True},
    }
    turned.blockrig.locator_name = "lead"
    assert [error.code for error in refusal(armature)] == ["locator-name-clash"]


@pytest.mark.parametrize(("typed", "written"), [("head", "'head'"), ("q.item_slot_to_bone_name(c.item_slot)",) * 2])
def test_a_binding_needs_version_1_16(typed, written):
    armature = scenes.limb()
    armature.data.bones["body"].blockrig.binding = typed
    export = Export(armature)
    assert (export.version, export.bones["body"]["binding"]) == ("1.16.0", written)
    export = Export(armature, "geckolib")
    assert (export.version, export.warnings) == ("1.12.0", {"unsupported-setting"})


def test_only_a_bone_with_no_parent_child_or_object_is_left_out():
    up = (0, 0, 0), (0, 0, 1)
    armature = rig({"body": (None, *up), "tail.001": ("body", *up), "ik": (None, *up), "rightItem": (None, *up)})
    to_bone(box(), armature, "rightItem")
    export = Export(armature)
    assert set(export.bones) == {"body", "tail.001", "rightItem"}
    assert export.finding("bones-left-out").bone == "ik"


def test_what_is_hidden_from_render_is_left_out_and_what_is_hidden_from_view_is_not():
    armature = rig()
    cubes = [to_bone(box(size=(n + 1, 1, 1)), armature) for n in range(5)]
    cubes[0].hide_render, cubes[1].hide_viewport = True, True
    cubes[1].location.x += 1
    cubes[2].hide_set(True)
    for cube, flag in ((cubes[3], "hide_render"), (cubes[4], "hide_viewport")):
        collection = changed(bpy.data.collections.new(flag), **{flag: True})
        bpy.context.scene.collection.children.link(collection)
        bpy.context.scene.collection.objects.unlink(cube)
        collection.objects.link(cube)
    assert [(cube["size"][0], cube["origin"][0]) for cube in Export(armature).cubes] == [(2, 16), (3, -0.5), (5, -1.5)]


@pytest.mark.parametrize("hidden", ["nothing", "object", "collection"])
def test_instances_are_exported_where_they_are_rendered(hidden):
    armature = rig()
    collection, inner, unrendered = map(bpy.data.collections.new, ("spike", "inner", "unrendered"))
    for child, source in ((unrendered, box()), (inner, box(at=(0, 0, 4)))):
        bpy.context.scene.collection.objects.unlink(source)
        child.objects.link(source)
        collection.children.link(child)
    unrendered.hide_render, source.hide_viewport, inner.hide_viewport = True, hidden == "object", hidden == "collection"
    to_bone(
        changed(scenes.link("spike"), instance_type="COLLECTION", instance_collection=collection, location=(1, 0, 0)),
        armature,
    )
    bpy.context.scene.collection.children.link(unrendered)
    scenes.select(*unrendered.objects)
    assert Export(armature).bones["body"]["cubes"] == [{"origin": [14, 0, -3], "size": [4, 8, 6], "uv": [0, 0]}]
    assert bpy.context.selected_objects == unrendered.objects[:]
    assert (source.hide_viewport, inner.hide_viewport) == (hidden == "object", hidden == "collection")


@pytest.mark.parametrize(
    "make",
    [
        lambda: primitive("uv_sphere"),
        lambda: primitive("cylinder"),
        lambda: primitive("cone", vertices=4),
        lambda: with_modifier(box(), "BEVEL", width=0.02),
        lambda: joined(box(), primitive("ico_sphere")),
        lambda: triangulated(sheared()),
        sheared,
        dented,
    ],
)
def test_what_is_no_cuboid_is_an_error(make):
    armature = rig()
    to_bone(triangulated(box("good")), armature)
    to_bone(changed(make(), name="odd"), armature)
    assert [(error.code, error.object) for error in refusal(armature)] == [("not-a-cuboid", "odd")]


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 1)])
@pytest.mark.parametrize("kind", ["uv_sphere", "cylinder"])
def test_a_poly_mesh_has_blenders_surface_and_outward_normals(kind, scale):
    armature = rig({"body": (None, (0, 0, 0), (1, 1, 1), 30)})
    armature.data.bones["body"].blockrig.keep_rotation = True
    obj = to_bone(changed(primitive(kind, location=(0.5, 0, 1)), scale=scale), armature)
    obj.blockrig.poly_mesh = True
    export = Export(armature)
    assert export.warnings == {"poly-mesh-deprecated"}

    mesh = export.bones["body"]["poly_mesh"]
    polys, positions = np.array(mesh["polys"]), np.array(mesh["positions"])
    outwards = positions[polys[..., 0]] - positions.mean(axis=0)
    assert ((np.array(mesh["normals"])[polys[..., 1]] * outwards).sum(axis=-1) > 0).all()

    matrix = 16 * bedrock_game.TO_BLENDER @ bedrock_game.bone_matrices(export.geometry)["body"]
    points = (positions @ matrix[:3, :3].T + matrix[:3, 3])[polys[..., 0]]
    written = np.dstack([points, (np.array(mesh["uvs"])[polys[..., 2]] * (1, -1) + (0, 1)) * 64])
    triangles = np.array(drawn_triangles([obj]))
    for corner in triangles.reshape(-1, 5)[::7]:
        assert np.abs(written - corner).max(axis=-1).min() < 0.01
    volume = sum(np.linalg.det(points[:, half]).sum() for half in ([0, 1, 2], [0, 2, 3]))
    assert volume == pytest.approx(np.linalg.det(triangles[..., :3]).sum(), rel=1e-4)
    assert [error.code for error in refusal(armature, "geckolib")] == ["poly-mesh-unsupported"]
