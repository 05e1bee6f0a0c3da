"""The modelling tools, judged by what Blender draws before and after."""

import bpy
import bmesh
import numpy as np
import pytest
from mathutils import Matrix

from blockrig import api
from support import bedrock_game, scenes
from support.exports import Export, assert_draws_the_same, assert_plays_the_same, drawn_triangles, meshes_of
from support.motions import SWING
from support.scenes import (
    applied,
    box,
    joined,
    limb,
    primitive,
    rig,
    scattered,
    select,
    skin,
    split,
    to_bone,
    triangulated,
    turn,
)
from support.shapes import SHAPES, TILT, changed, dented, sheared, with_modifier

ops = bpy.ops.blockrig


def all_meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]


def corners_at(*frames, objects=None):
    """Every distinct drawn corner, with its texel, at each frame."""
    clouds = []
    for frame in frames:
        scenes.go_to(frame)
        clouds.append(np.concatenate(drawn_triangles(objects or all_meshes())))
    return clouds


def assert_nothing_moved(before, after):
    for old, new in zip(before, after, strict=True):
        apart = np.abs(old[:, None] - new[None]).max(axis=-1)
        assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 0.005


def assert_is_one_aligned_cuboid(obj):
    local = np.array([vertex.co for vertex in obj.data.vertices])
    assert np.minimum(np.abs(local - local.min(axis=0)), np.abs(local - local.max(axis=0))).max() < 1e-4
    assert len(obj.data.polygons) <= 6 and not obj.modifiers


def skinned_mob():
    armature = limb()
    for obj in meshes_of(armature):
        bpy.data.objects.remove(obj)
    parts = [
        box("mob_mesh", at=(0, 0, 12)),
        box(at=(4, 0, 12), uv=scattered()),
        box(size=(2, 3, 5), at=(12, -2, 12), turn=TILT),
    ]
    mesh = scenes.textured(joined(*parts), 64, 64)
    skin(mesh, armature, {bone: (1, range(8 * n, 8 * n + 8)) for n, bone in enumerate(("body", "arm", "hand"))})
    for bone in ("arm", "hand"):
        turn(armature, bone, SWING)
    return armature, mesh


@pytest.mark.parametrize("name", [name for name in SHAPES if name not in ("subdivided", "poked", "far out")])
def test_separate_cubes_gives_one_aligned_object_for_each_and_moves_nothing(name):
    make, count = SHAPES[name]
    armature = changed(rig(), rotation_euler=(0.3, 0, 1), scale=(2, 2, 2))
    obj = to_bone(make(), armature)
    turn(armature, "body", SWING)
    before = corners_at(1, 13)
    select(obj)
    assert ops.separate_cubes() == {"FINISHED"}
    assert len(all_meshes()) == len(bpy.context.selected_objects) == count
    assert_nothing_moved(before, corners_at(1, 13))
    for piece in all_meshes():
        assert_is_one_aligned_cuboid(piece)
        assert piece.parent_bone == "body"
    assert len(Export(armature).cubes) == count


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_pieces_of_a_skinned_mesh_go_to_their_bones_with_materials_and_colours(mode):
    armature, mesh = skinned_mob()
    scenes.textured(mesh, 64, 64, "second")
    colours = mesh.data.color_attributes.new("tint", "FLOAT_COLOR", "CORNER")
    for polygon in mesh.data.polygons[12:]:
        polygon.material_index = 1
        for loop in polygon.loop_indices:
            colours.data[loop].color = (1, 0, 0, 1)
    triangulated(split(mesh))
    before = corners_at(1, 25, 13)
    select(mesh)
    bpy.ops.object.mode_set(mode=mode)
    ops.separate_cubes()
    assert mesh.mode == mode
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_nothing_moved(before, corners_at(1, 25, 13))
    found = {
        obj.parent_bone: (
            obj.material_slots[obj.data.polygons[0].material_index].name,
            obj.data.color_attributes[0].data[0].color[1],
        )
        for obj in all_meshes()
    }
    assert found == {"body": ("skin", 1), "arm": ("skin", 1), "hand": ("second", 0)}
    assert api.check(armature).ok


def test_what_is_no_cuboid_stays_together_and_blended_weights_are_named(capfd):
    armature, mesh = skinned_mob()
    joined(mesh, primitive("cylinder", location=(0, 0, 3), vertices=6))
    mesh.vertex_groups["arm"].add(range(24, 36), 0.6, "REPLACE")
    mesh.vertex_groups["hand"].add(range(30, 36), 0.4, "REPLACE")
    before = corners_at(1, 13)
    select(armature)
    ops.separate_cubes()
    assert_nothing_moved(before, corners_at(1, 13))
    assert len(all_meshes()) == 4 and len(mesh.data.polygons) == 8
    assert '"mob_mesh" keeps the 8 faces' in capfd.readouterr().out

    select(skin(joined(box("soft"), box(at=(9, 9, 9))), armature, {"arm": 0.3, "hand": 0.7}))
    ops.separate_cubes()
    assert {obj.parent_bone for obj in bpy.context.selected_objects} == {"hand"}
    assert 'not wholly weighted to "hand"' in capfd.readouterr().out


def test_separating_keeps_children_and_linked_copies_in_place_even_without_an_armature():
    parent = changed(joined(box("parent", turn=TILT), box(at=(20, 0, 0))), scale=(2, 2, 2))
    child = changed(joined(box("child"), box(at=(0, 9, 0), turn=TILT)), parent=parent)
    changed(scenes.link("copy", parent.data), location=(3, 0, 0))
    before = corners_at(1)
    select(parent, child)
    ops.separate_cubes()
    assert len(all_meshes()) == 5
    assert_nothing_moved(before, corners_at(1))


@pytest.mark.parametrize("mirror", [1, -1])
def test_separating_keeps_seams_and_sharp_edges(mirror):
    def marked():
        bpy.context.view_layer.update()
        return {
            (flag, frozenset((obj.matrix_world @ obj.data.vertices[at].co).to_tuple(3) for at in edge.vertices))
            for obj in bpy.context.scene.objects
            for edge in obj.data.edges
            for flag in ("use_seam", "use_edge_sharp")
            if getattr(edge, flag)
        }

    obj = joined(*(changed(box(f"cube{x}"), location=(x, 0, 0)) for x in (1, 3, 5)))
    edges, obj.scale.x = obj.data.edges, mirror
    edges[2].use_seam = edges[15].use_seam = edges[33].use_seam = edges[7].use_edge_sharp = True
    before = marked()
    select(obj)
    bpy.ops.blockrig.separate_cubes()
    assert len(bpy.context.scene.objects) == 3 and len(before) == 4 and marked() == before


def test_separating_refuses_what_it_would_lose(capfd):
    obj = joined(box(), box(at=(9, 0, 0)))
    obj.shape_key_add(name="Basis")
    ops.separate_cubes()
    assert all_meshes() == [obj] and "has shape keys" in capfd.readouterr().out


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_skinned_mob_from_another_format_needs_fix_all_alone(tmp_path, suffix):
    path = str(tmp_path / f"mob.{suffix}")
    triangulated(skinned_mob()[1])
    if suffix == "glb":
        bpy.ops.export_scene.gltf(filepath=path)
        scenes.reset()
        bpy.ops.import_scene.gltf(filepath=path)
    else:
        bpy.ops.export_scene.fbx(
            filepath=path, add_leaf_bones=False, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
        )
        scenes.reset()
        bpy.ops.import_scene.fbx(filepath=path)
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    armature.data.blockrig.texture_size = 64, 64
    scenes.go_to(armature.animation_data.action.frame_range[0] + 12)
    shown = drawn_triangles(meshes_of(armature))
    assert [error.code for error in api.check(armature).errors] == ["not-bone-parented"]
    headless = Export(armature, fix=True, tolerance=0.01)

    select(armature)
    ops.fix_all()
    export = Export(armature, tolerance=0.01)
    assert not export.warnings and len(export.cubes) == 3
    for each in (export, headless):
        assert_draws_the_same(each.geometry, shown, clip=each.clip, time=0.5)


def test_fix_all_does_to_the_scene_what_fix_does_to_the_export():
    armature = limb()
    changed(box("child", at=(12, -2, 12)), parent=armature)
    changed(
        box("hanging", turn=TILT), parent=to_bone(changed(scenes.link("hook"), location=(1, 0, 0)), armature, "arm")
    )
    changed(with_modifier(applied(box("pair", at=(10, 0, 16))), "MIRROR"), parent=armature)
    bpy.data.objects["arm_cube"].data.uv_layers[0].data[0].uv.x += 0.03
    expected = Export(armature, fix=True)
    select(armature)
    ops.fix_all()
    export = Export(armature)
    assert not export.warnings

    def faces(each):
        return sorted(
            (bone, *np.sort(corners, axis=0).round(2).ravel()) for bone, corners in bedrock_game.faces(each.geometry)
        )

    assert faces(export) == faces(expected)


def test_fix_all_adds_one_root_for_epic_fight_without_changing_the_motion():
    armature = scenes.rig(
        {"a": (None, (1, 0, 0), (1, 0, 1)), "b": ("a", (1, 0, 1), (1, 0.3, 2)), "c": (None, (0, 0, 0), (0, 1, 0))}
    )
    armature.pose.bones["b"].constraints.new("IK").target = changed(scenes.link("target"), location=(1.5, 1, 1))
    turn(armature, "c", SWING)
    armature.data.blockrig.target = "epicfight"
    scenes.go_to(5)
    before = np.array([bone.matrix for bone in armature.pose.bones])
    select()
    ops.fix_all()
    scenes.go_to(5)
    assert np.array([armature.pose.bones[name].matrix for name in "abc"]) == pytest.approx(before, abs=1e-4)
    export = Export(armature, "epicfight")
    assert export.having("armature")[0]["armature"]["joints"] == ["Root", "a", "b", "c"]
    assert_plays_the_same(export)


def uvs_of(obj):
    return np.array([loop.uv for loop in obj.data.uv_layers[0].data])


@pytest.mark.parametrize("scale", [1, -1])
def test_fix_uv_makes_the_nearest_rectangle_and_leaves_valid_faces(scale):
    armature = rig()
    obj = to_bone(changed(scenes.turn_uv(box(uv=scattered()), face=2), scale=(scale, 1, 1)), armature)
    obj.data.uv_layers[0].data[0].uv.x -= 2 / 64
    before = uvs_of(obj)
    select(obj)
    ops.fix_uv()
    assert (uvs_of(obj)[4:] == before[4:]).all()
    assert (uvs_of(obj)[:4, 0] * 64).tolist() == [2, 10, 10, 2]
    assert (Export(armature).version, Export(armature).warnings) == ("1.21.0", set())

    armature.data.blockrig.target = "geckolib"
    ops.fix_uv()
    assert (Export(armature).version, Export(armature, "geckolib").warnings) == ("1.12.0", set())
    assert sorted(map(tuple, uvs_of(obj)[8:12])) == sorted(map(tuple, before[8:12]))


def test_fix_uv_mends_a_torn_pair_of_triangles():
    armature = rig()
    obj = to_bone(triangulated(box(turn=TILT)), armature)
    for index in obj.data.polygons[0].loop_indices:
        obj.data.uv_layers[0].data[index].uv.y -= 0.1
    select(armature)
    ops.fix_uv()
    assert_draws_the_same(Export(armature).geometry, drawn_triangles([obj]))


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
def test_add_locator_lands_on_the_cursor_in_every_mode(mode):
    armature = changed(limb(), location=(1, 2, 0), rotation_euler=(0, 0, 0.5))
    turn(armature, "arm", SWING)
    scenes.go_to(13)
    scenes.link("lead")
    bpy.context.scene.cursor.location = (1.5, 2, 1)
    select(armature)
    armature.data.bones.active = armature.data.bones["hand"]
    bpy.ops.object.mode_set(mode=mode)
    ops.add_locator(name="lead")
    assert armature.mode == mode
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.data.pose_position = "REST" if mode == "EDIT" else "POSE"
    scenes.update()
    locator = bpy.data.objects["lead.001"]
    assert locator.matrix_world.translation[:] == pytest.approx((1.5, 2, 1), abs=1e-5)
    assert isinstance(Export(armature).bones["hand"]["locators"]["lead"], list)


def test_add_cube_is_sized_in_pixels_on_the_grid_and_shares_the_texture():
    armature = changed(rig(), scale=(0.5, 0.5, 0.5))
    select(to_bone(scenes.textured(box(texture=(32, 32)), 32, 32), armature))
    ops.add_cube(size=(3, 4, 5))
    added = bpy.context.active_object
    assert (added.parent_bone, added.material_slots[0].name) == ("body", "skin")
    assert Export(armature).cubes[0] == {"origin": [-2, 4, -2], "size": [3, 5, 4], "uv": [32, 0]}


def test_parent_to_bone_keeps_each_object_where_it_is():
    armature = changed(limb(), location=(1, 0, 0), scale=(2, 2, 2))
    turn(armature, "arm", SWING)
    objects = [
        changed(box(turn=TILT), scale=(1, 2, 0)),
        changed(box(), parent=bpy.data.objects["body_cube"]),
        bpy.data.objects["arm_cube"],
    ]
    before = corners_at(13, objects=objects)
    select(armature, *objects)
    armature.data.bones.active = armature.data.bones["hand"]
    ops.parent_to_bone()
    assert {(obj.parent, obj.parent_bone) for obj in objects} == {(armature, "hand")}
    assert_nothing_moved(before, corners_at(13, objects=objects))


@pytest.mark.parametrize("size", [(4, 6, 8), (4, 0, 8)])
def test_inflate_grows_the_mesh_and_keeps_size_and_box_uv(size):
    armature = rig()
    obj = to_bone(
        changed(box(size=[each / 2 for each in size], turn=TILT, uv=scenes.box_net(size)), scale=(2, 2, 2)), armature
    )
    (plain,) = Export(armature).cubes
    select(obj)
    ops.inflate(amount=0.25)
    ops.inflate(amount=0.25)
    export = Export(armature)
    assert export.cubes == [plain | {"inflate": 0.5}]
    assert_draws_the_same(export.geometry, drawn_triangles([obj]))
    ops.inflate(amount=-9)
    ops.inflate(amount=0, relative=False)
    assert Export(armature).cubes == [plain]


def test_snap_to_pixels():
    armature = rig()
    to_bone(box("a", (3.8, 0.2, 6.4), (2.2, 0.4, 3.1)), armature)
    to_bone(box("b", (3.8, 2.2, 6.4), (2.2, 0.4, 3.1), (30, 0, 0)), armature)
    select(armature)
    ops.snap_to_pixels()
    straight, turned = Export(armature).cubes
    assert (straight["origin"], straight["size"]) == ([0, 0, 0], [4, 6, 1])
    assert (turned["size"], turned["pivot"], turned["rotation"]) == ([4, 6, 2], [2.2, 3.1, 0.4], [30, 0, 0])


def beveled():
    obj = applied(box(turn=TILT))
    return scenes.edit(obj, lambda mesh: bmesh.ops.bevel(mesh, geom=mesh.edges, offset=0.02, affect="EDGES"))


@pytest.mark.parametrize(
    ("make", "sizes"),
    [
        (dented, [[4, 6, 8]]),
        (beveled, [[4, 6, 8]]),
        (lambda: changed(primitive("uv_sphere", radius=0.25), scale=(-1, 1, 2)), [[8, 8, 16]]),
        (
            lambda: joined(box(), primitive("cylinder", radius=0.125, depth=1, location=(2, 0, 0))),
            [[4, 6, 8], [4, 4, 16]],
        ),
    ],
)
def test_make_cuboid_fits_a_box(make, sizes):
    armature = rig()
    select(obj := to_bone(make(), armature))
    ops.make_cuboid()
    export = Export(armature)
    assert not export.codes - {"not-animated"}
    assert np.sort([cube["size"] for cube in export.cubes]) == pytest.approx(np.array(sizes), abs=0.02)
    assert_draws_the_same(export.geometry, drawn_triangles([obj]))


def test_make_cuboid_keeps_the_uvs_of_a_sheared_box():
    select(obj := to_bone(sheared(), armature := rig()))
    before = uvs_of(obj)
    ops.make_cuboid()
    assert (uvs_of(obj) == before).all() and api.check(armature).ok


def test_mark_as_poly_mesh():
    select(to_bone(primitive("ico_sphere"), armature := rig()))
    ops.mark_poly_mesh()
    assert "poly_mesh" in Export(armature).bones["body"]


@pytest.mark.parametrize(
    ("kind", "arm"),
    [("WIDE", {"origin": [-8, 12, -2], "size": [4, 12, 4]}), ("SLIM", {"origin": [-7, 11.5, -2], "size": [3, 12, 4]})],
)
def test_the_humanoid_has_the_standard_bones_and_the_skin_layout(kind, arm):
    ops.add_model(kind=kind)
    export = Export(bpy.context.active_object, strict=True)
    assert {name: bone.get("parent") for name, bone in export.bones.items()} == {
        "waist": None,
        **dict.fromkeys(("body", "head", "rightArm", "leftArm", "rightLeg", "leftLeg"), "waist"),
        "belt": "body",
        "rightItem": "rightArm",
        "leftItem": "leftArm",
    }
    assert export.bones["rightArm"]["cubes"] == [arm | {"uv": [40, 16]}, arm | {"inflate": 0.25, "uv": [40, 32]}]
    starts = {
        (0, 0),
        (32, 0),
        (16, 16),
        (16, 32),
        (40, 16),
        (40, 32),
        (32, 48),
        (48, 48),
        (0, 16),
        (0, 32),
        (16, 48),
        (0, 48),
    }
    assert {tuple(cube["uv"]) for cube in export.cubes} == starts


def test_a_newcomer_goes_from_the_empty_model_to_an_export():
    ops.add_model(kind="EMPTY")
    armature = bpy.context.active_object
    ops.add_cube()
    ops.unwrap()
    ops.add_locator(name="lead")
    assert set(Export(armature, strict=True).bones["root"]) == {"name", "pivot", "cubes", "locators"}


MESH_TOOLS = ("separate_cubes", "fix_uv", "unwrap", "inflate", "snap_to_pixels", "make_cuboid", "mark_poly_mesh")
BONE_TOOLS = ("add_cube", "add_locator", "parent_to_bone")


@pytest.mark.parametrize("name", [*MESH_TOOLS, *BONE_TOOLS, "check", "fix_all", "export"])
def test_a_disabled_tool_says_why(name):
    with pytest.raises(RuntimeError, match="Select "):
        getattr(ops, name)()


@pytest.mark.parametrize("name", [*MESH_TOOLS, *BONE_TOOLS, "fix_all", "add_model"])
def test_each_tool_is_one_undo_step(name):
    def snapshot():
        scenes.update()
        meshes = {
            obj.name: ([vertex.co[:] for vertex in obj.data.vertices], uvs_of(obj).tolist(), obj.blockrig.poly_mesh)
            for obj in all_meshes()
        }
        return meshes, {obj.name: obj.parent_bone for obj in bpy.data.objects}, len(bpy.data.images)

    armature, mesh = skinned_mob()
    mesh.data.uv_layers[0].data[0].uv.x += 0.1
    mesh.data.transform(Matrix.Translation((0.01, 0, 0)))
    select(armature, mesh, to_bone(dented(), armature))
    armature.data.bones.active = armature.data.bones["hand"]
    bpy.ops.ed.undo_push()
    before = snapshot()
    assert getattr(ops, name)("EXEC_DEFAULT", True) == {"FINISHED"}
    assert snapshot() != before
    bpy.ops.ed.undo()
    assert snapshot() == before
