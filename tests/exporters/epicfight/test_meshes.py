"""Skinned meshes, cloth, MATRIX clips, the camera and the biped starter, against Blender's own result."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from blockrig import api
from blockrig.core.formats.epicfight.model.biped import BIPED
from support import epic_game, scenes
from support.exports import Export, assert_plays_the_same, read_json, refusal
from support.motions import SWING, swinging
from support.packs import Pack, edit, paint, pixels


def rows(block):
    table = np.array(block["array"]).reshape(-1, block["stride"])
    assert len(table) == block["count"]
    return table


def skinned(document, deformations):
    """Each position as the game moves it."""
    vertices, joints = document["vertices"], document["armature"]["joints"]
    influences, pool = iter(rows(vertices["vindices"])), vertices["weights"]["array"]
    moved = []
    for position, count in zip(rows(vertices["positions"]), vertices["vcounts"]["array"], strict=True):
        own = [next(influences) for _ in range(count)]
        weights = [pool[index] for _, index in own]
        assert count <= 3 and weights == sorted(weights, reverse=True) and sum(weights) == pytest.approx(1, abs=1e-9)
        moved.append(sum(pool[index] * deformations[joints[joint]] @ (*position, 1) for joint, index in own)[:3])
    return np.array(moved)


def evaluated(objects):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = [obj.evaluated_get(depsgraph) for obj in sorted(objects, key=lambda obj: obj.name)]
    return np.array([obj.matrix_world @ vertex.co for obj in shown for vertex in obj.data.vertices])


def sphere_on(armature, influences=3):
    sphere = scenes.skin(scenes.primitive("uv_sphere", segments=8, ring_count=5, radius=0.4), armature, {})
    chance = np.random.default_rng(1)
    for name in list(armature.data.bones.keys())[:influences]:
        group = sphere.vertex_groups.new(name=name)
        for vertex in sphere.data.vertices:
            group.add([vertex.index], chance.uniform(0.05, 0.6), "REPLACE")
    return sphere


def test_skinning_the_file_gives_blenders_vertices():
    armature = swinging()
    sphere = sphere_on(armature)
    sphere.location, sphere.scale = (0.3, 0.1, 1), (-1, 2, 1)
    sphere.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False
    sphere.modifiers.move(1, 0)
    bpy.data.objects["arm_cube"].scale.y = -1
    armature.scale, armature.rotation_euler = (0.5, 0.5, 0.5), (0, 0.2, 1)
    export = Export(armature, "epicfight", tolerance=0.005)
    (document,) = export.having("vertices")
    assert not export.warnings and document["mesh_loader"] == "skinned_mesh"
    for frame in (1, 8, 19):
        scenes.go_to(frame)
        played = skinned(document, export.deformations(export.clip, (frame - 1) / 24))
        assert np.abs(played - evaluated(armature.children)).max() * 16 < 0.01


def test_triangles_face_outwards_and_keep_their_uvs_also_when_mirrored():
    armature = scenes.rig()
    cube = scenes.to_bone(scenes.box(at=(0, 0, 0), uv=scenes.scattered()), armature)
    cube.scale.x = -1
    vertices = Export(armature, "epicfight").having("vertices")[0]["vertices"]
    corners = rows(vertices["parts"]["noGroups"])
    points, uvs, normals = (
        rows(vertices[key])[corners[:, at]] for at, key in enumerate(("positions", "uvs", "normals"))
    )
    first, second, third = np.moveaxis(points.reshape(-1, 3, 3), 1, 0)
    facing = np.cross(second - first, third - first)
    assert (
        len(facing) == 12
        and ((facing * first).sum(axis=1) > 0).all()
        and ((facing * normals[::3]).sum(axis=1) > 0).all()
    )
    mesh = cube.data
    expected = {
        (loop.vertex_index, *(np.array(uv.uv) * (64, -64) + (0, 64)).round())
        for loop, uv in zip(mesh.loops, mesh.uv_layers[0].data, strict=True)
    }
    assert {(index, *(uv * 64).round()) for index, uv in zip(corners[:, 0], uvs, strict=True)} == expected


def test_odd_weights_total_one_and_each_fallback_is_reported():
    bones = {name: ("a" if name != "a" else None, (0, 0, at), (0, 1, at)) for at, name in enumerate("abcd")}
    armature = scenes.rig(bones)
    weights = {"b": (0.2, [0, 1]), "c": (0.2, [0, 1]), "d": (0.4, [1]), "a": (0.1, [1]), "other": (1, [2])}
    cube = scenes.skin(scenes.box(), armature, weights)
    cube.vertex_groups["d"].add([3], 0, "REPLACE")
    export = Export(armature, "epicfight")
    assert export.finding("unweighted-vertices").message.startswith('6 vertices of "cube"')
    assert "11.1%" in export.finding("weights-cut").message
    lifts = {name: np.array(Matrix.Translation((0, 0, 10 * at))) for at, name in enumerate("abcd")}
    rise = skinned(export.having("vertices")[0], lifts)[:, 2] - evaluated([cube])[:, 2]
    assert rise == pytest.approx([15, 22.5, 0, 0, 0, 0, 0, 0], abs=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        lambda obj: setattr(obj.modifiers[0], "use_deform_preserve_volume", True),
        lambda obj: obj.modifiers.new("Subdivision", "SUBSURF"),
        lambda obj: setattr(obj.parent.data.bones["arm"], "bbone_segments", 4),
    ],
)
def test_skinning_that_the_game_lacks_is_reported(change):
    change(sphere := sphere_on(swinging()))
    assert Export(sphere, "epicfight").warnings == {"skin-differs"}


def test_each_face_is_in_one_part_and_render_properties_go_with_it(tmp_path):
    armature = scenes.rig()
    grid = scenes.to_bone(scenes.primitive("grid", x_subdivisions=3, y_subdivisions=1), armature)
    for name, side in (("left_mesh", -1), ("right_mesh", 1), ("twin_mesh", 1)):
        grid.vertex_groups.new(name=name).add(
            [each.index for each in grid.data.vertices if each.co.x * side > 0], 0, "ADD"
        )
    paint(scenes.textured(grid, 8, 8), (0, 1, 0, 1))
    glass = scenes.to_bone(scenes.box("Glass Pane"), armature)
    glass.blockrig.look.transparent, armature.data.blockrig.look.color = True, (1, 0.5, 0)
    document = Pack(tmp_path, armature, "epicfight", pack="resources")["assets/mob/animmodels/entity/mob.json"]
    parts = document["vertices"]["parts"]
    assert {name: part["count"] for name, part in parts.items()} == {
        "glass_pane": 36,
        "left": 6,
        "right": 6,
        "noGroups": 6,
    }
    assert parts["glass_pane"]["render_properties"] == {"transparent": True}
    assert document["render_properties"] == {"color": [1, 0.5, 0], "texture_path": "mob:textures/entity/mob.png"}
    assert pixels(tmp_path / "assets/mob/textures/entity/mob.png")[0, 0].tolist() == [0, 255, 0, 255]
    api.preview(tmp_path, out=tmp_path / "a.png")
    assert (pixels(tmp_path / "a.png")[..., :3] @ (-1, 1, -1) > 100).mean() > 0.1


def starter():
    bpy.ops.blockrig.add_model(kind="BIPED")
    return bpy.context.active_object


def test_a_mesh_on_the_biped_counts_joints_as_the_game_does():
    armature = starter()
    scenes.skin(scenes.box(), armature, {"Chest": 0.75, "Arm_L": 0.25})
    document = Export(armature, "epicfight").having("vertices")[0]
    assert (
        set(rows(document["vertices"]["vindices"])[:, 0]) == {8, 16} and document["vertices"]["positions"]["count"] == 8
    )


def test_the_starter_rests_as_the_biped_and_each_control_leads_its_limb():
    armature = starter()
    assert bpy.context.scene.render.fps == 20
    bones, moves = (
        armature.pose.bones,
        {"Foot_IK_R": (0, 0.1, 0.25), "Foot_IK_L": (0, 0, 0.3), "Hand_IK_R": (0, 0.3, 0.25)},
    )
    scenes.key(bones["Hand_IK_L"], "location", {0: (0, 0, 0), 10: (0, 0.2, 0.4)})
    for name, offset in moves.items():
        scenes.key(bones[name], "location", {0: (0, 0, 0), 10: offset})
    scenes.go_to(0)
    assert all(np.abs(np.array(bones[name].matrix) - joint.rest_matrix).max() < 1e-4 for name, joint in BIPED.items())
    scenes.go_to(10)
    for side in "RL":
        assert (bones[f"Leg_{side}"].tail - bones[f"Foot_IK_{side}"].head).length < 2e-3
        assert (bones[f"Hand_{side}"].tail - bones[f"Hand_IK_{side}"].head).length < 2e-3
        assert bones[f"Leg_{side}"].head.y > 0.2 and bones[f"Hand_{side}"].head.y < 0.01, "knees forwards, elbows back"
        assert bones[f"Thigh_{side}"].x_axis.x > 0.99 and bones[f"Arm_{side}"].x_axis.x > 0.99, "with no twist"
    export = Export(armature, "epicfight")
    assert not export.warnings and len(export.files) == 1
    assert_plays_the_same(export)


def test_a_pinned_foot_stays_while_the_body_sinks():
    bones = starter().pose.bones
    bones["Foot_IK_R"]["pin"], bones["Root"].location.y = 1.0, -0.2
    bpy.context.active_object.update_tag()
    scenes.update()
    assert (bones["Leg_R"].tail.z, bones["Leg_L"].tail.z) == pytest.approx((0.0064, -0.1936), abs=2e-3)


def test_miscased_and_misparented_joints_are_named():
    armature = starter()
    armature.data.bones["Head"].name = "head"
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["Knee_L"].parent = armature.data.edit_bones["Leg_L"]
    bpy.ops.object.mode_set(mode="OBJECT")
    found = {each.code: each.bone for each in api.check(armature, "tiedup").warnings}
    assert found == {"not-the-biped": None, "joint-miscased": "head", "joint-misparented": "Knee_L"}


@pytest.mark.parametrize("with_coord", [False, True])
def test_a_matrix_clip_gives_the_same_pose_by_the_loaders_arithmetic(with_coord):
    armature = starter()
    scenes.turn(armature, "Arm_R", SWING)
    scenes.key(armature.pose.bones["Head"], "scale", {1: (1, 1, 1), 25: (2, 2, 2)})
    if with_coord:
        scenes.key(armature.pose.bones["Coord"], "location", {1: (0, 0, 0), 25: (0, 2, -1)})
    else:
        bpy.ops.object.mode_set(mode="EDIT")
        armature.data.edit_bones.remove(armature.data.edit_bones["Coord"])
        bpy.ops.object.mode_set(mode="OBJECT")
    export = Export(armature, "epicfight", clip_format="matrix", clip_class="action")
    assert export.clip["format"] == "MATRIX" and list(export.tracks)[:2] == (
        ["Coord", "Root"] if with_coord else ["Root", "Head"]
    )
    assert_plays_the_same(export, clip=epic_game.as_attributes(epic_game.joints_in_blender(armature), export.clip))


@pytest.mark.parametrize("scale", [(1, 1.2, 1), (-1, -1, -1), (0, 0, 0)])
def test_a_matrix_clip_is_refused_where_it_would_bend_the_pose(scale):
    armature = swinging()
    scenes.key(armature.pose.bones["hand"], "scale", {1: (1, 1, 1), 25: scale}, "CONSTANT")
    (error,) = refusal(armature, "epicfight", clip_format="matrix")
    assert (error.code, error.bone, error.frame) == ("matrix-bends-pose", "hand", 25)


def test_first_person_has_its_own_clip_and_a_camera_in_the_games_axes(tmp_path):
    armature = starter()
    scenes.turn(armature, "Arm_L", {0: (0, 0, 0), 20: (80, 0, 0)})
    view = scenes.name_action(armature, "close_up", keep_active=False)
    scenes.turn(armature, "Arm_R", {0: (0, 0, 0), 10: (40, 0, 0)})
    stored = scenes.name_action(armature, "cut").blockrig.first_person
    stored.action, stored.camera, stored.visible_parts = (
        view,
        scenes.link("eye", bpy.data.cameras.new("eye")),
        "leftArm",
    )
    scenes.key(stored.camera, "location", {0: (0, 0, 1.62), 20: (0.5, 1, 1.87)})
    scenes.key(stored.camera, "rotation_euler", {0: (90, 0, 0), 20: (90, 0, 30)})
    pack = Pack(tmp_path, armature, "epicfight")
    assert [path.name for path in (tmp_path / "assets/biped/animmodels/animations/biped").glob("*.json")] == [
        "cut.json"
    ]
    written = pack["assets/biped/animmodels/animations/biped/pov/cut.json"]
    assert [track["name"] for track in written["animation"]] == ["Arm_L"] and "constructor" not in written
    assert written["visibilities"] == {"others": False, "leftArm": True} and not pack.checked.findings
    first, *_, last = written["camera"]["transform"]
    assert first == {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}
    assert last["loc"] + last["rot"] == pytest.approx(
        [0.5, 0.25, -1, math.cos(math.pi / 12), 0, math.sin(math.pi / 12), 0], abs=1e-4
    )
    scenes.go_to(7)
    expected = Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Translation((0, 0, -1.62)) @ stored.camera.matrix_world
    assert np.abs(epic_game.track_at(written["camera"], 0.35) - expected).max() < 0.016
    assert "unsupported-setting" in Export(armature, "tiedup").warnings


def cape(armature, name="cape"):
    """Three vertices across and four down, the top row pinned."""
    grid = scenes.primitive(
        "grid", x_subdivisions=2, y_subdivisions=3, size=0.6, location=(0, -0.2, 1.2), rotation=(math.pi / 2, 0, 0)
    )
    grid.name = name
    scenes.skin(grid, armature, {"Chest": 1, "Pin": (1, [9, 10, 11])})
    grid.vertex_groups["Pin"].add([7], 0.25, "REPLACE")
    return scenes.textured(grid, 8, 8, name)


@pytest.mark.parametrize("is_split", [False, True])
def test_cloth_hangs_from_its_pins(tmp_path, is_split):
    armature = starter()
    obj = cape(armature)
    if is_split:
        scenes.split(obj)
    pack = Pack(tmp_path, armature, "tiedup", pack="both", namespace="ns")
    vertices = pack["assets/ns/models/layer/cape.json"]["vertices"]
    info, heights = vertices["cloth_info"]["cape"], rows(vertices["positions"])[:, 2]
    freedom = np.array(info["weights"]["array"])[rows(info["particles"])[:, 1]]
    assert sorted(freedom) == [0, 0, 0, 0.75] + [1] * 8 and heights[freedom == 0] == pytest.approx(1.5)
    shaping, stretching, bending = (rows(each) for each in info["constraints"])
    assert [each["type"] for each in info["constraints"]] == ["shaping", "stretching", "bending"]
    assert sorted(shaping[:, 1]) == np.flatnonzero(freedom).tolist()
    assert np.diff(heights[shaping]) == pytest.approx(-0.2) and (np.diff(heights[shaping[:, 1]]) < 1e-6).all()
    assert (len(stretching), len(bending)) == (6 + 6, 13)
    triangles = {frozenset(each) for each in rows(vertices["parts"]["cape"])[:, 0].reshape(-1, 3)}
    assert all({frozenset(each[:3]), frozenset(each[1:])} <= triangles for each in bending)
    assert set(rows(vertices["vindices"])[:, 0]) == {8}
    assert pack["data/ns/tiedup_items/biped.json"]["cloth"] == {
        "mesh": "ns:layer/cape",
        "parent_joint": "Chest",
        "texture": "ns:textures/cloth/cape.png",
        "collider_preset": "BIPED",
    }
    assert not pack.checked.findings


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda obj: obj.vertex_groups["Pin"].add([9, 10, 11], 0.9, "REPLACE"), "cloth-not-pinned"),
        (lambda obj: obj.data.materials.clear(), "cloth-has-no-texture"),
        (lambda obj: setattr(obj.blockrig.cloth, "joint", "chest"), "unknown-joint"),
        (lambda obj: setattr(obj.blockrig.look, "texture_path", "cape.png"), "bad-identifier"),
    ],
)
def test_cloth_that_the_game_would_drop_is_refused(change, code):
    change(obj := cape(starter()))
    assert [(each.code, each.object) for each in refusal(obj, "tiedup")] == [(code, "cape")]


def test_a_fifth_strand_warns_and_a_removed_one_leaves_the_item(tmp_path):
    armature = starter()
    capes = [cape(armature, f"cape{number}") for number in range(5)]
    assert "too-many-strands" in Pack(tmp_path, armature, "tiedup").warnings
    bpy.data.objects.remove(capes[0])
    assert "too-many-strands" not in Pack(tmp_path, armature, "tiedup").warnings
    assert len(read_json(tmp_path / "data/biped/tiedup_items/biped.json")["cloth"]) == 4


def test_cloth_counts_joints_as_the_armature_file_does_and_comes_back_as_cloth(tmp_path):
    armature = scenes.rig({name: ("r" if name != "r" else None, (0, 0, 0), (0, 1, 0)) for name in ("r", "Chest", "b")})
    cape(armature)
    Pack(tmp_path, armature, "epicfight")
    edit(tmp_path / "assets/mob/animmodels/entity/mob.json", lambda each: each["armature"]["joints"].reverse())
    pack, path = Pack(tmp_path, armature, "epicfight"), "assets/mob/animmodels/layer/cape.json"
    joints, written = pack["assets/mob/animmodels/entity/mob.json"]["armature"]["joints"], pack[path]["vertices"]
    assert {joints[index] for index in rows(written["vindices"])[:, 0]} == {"Chest"}
    scenes.reset()
    api.import_files(tmp_path / path)
    again = Export(None, "epicfight", namespace="mob").files[path]["vertices"]
    assert again["cloth_info"]["cape"]["particles"] == written["cloth_info"]["cape"]["particles"]


def test_a_render_property_that_is_reset_leaves_the_file(tmp_path):
    armature = scenes.limb()
    armature.data.blockrig.look.transparent = True
    Pack(tmp_path, armature, "epicfight")
    armature.data.blockrig.look.transparent = False
    assert "render_properties" not in Pack(tmp_path, armature, "epicfight")["assets/mob/animmodels/entity/mob.json"]
