import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.render import png
from support import bedrock_game, blockbench_player, scenes
from support.exports import Export, read_json
from support.files import codes
from support.project_scenes import clip_gap, face_corners, gap, imported, points_of, rest_gap
from support.projects import crab, cube, element, group, mesh, pixels, project, saved, texture, worm

TEXELS = (1, 1, 1, 64, 64)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "models/crab.bbmodel"


def image_of(obj, slot=0):
    return next(node.image for node in obj.data.materials[slot].node_tree.nodes if node.type == "TEX_IMAGE")


@pytest.mark.parametrize("version", ["3.6", "4.5", "4.10", "5.0"])
def test_every_version_stands_as_in_blockbench(path, version):
    armature, report = imported(crab(version), path)
    assert rest_gap(armature, crab(version)) < 0.01
    assert not report.findings
    assert armature.data.bones["claw"].parent.name == "arm"
    assert bpy.data.objects["tip"].parent_bone == "claw"


def test_a_mesh_turns_in_the_opposite_order_to_a_cube(path):
    placed = {"origin": [1, 2, 3], "rotation": [30, 45, 60]}
    triangle = mesh("fin", [(4, 0, 0), (0, 0, 0), (0, 1, 0)], [[0, 1, 2]], **placed)
    imported(project(triangle, cube("box", (1, 2, 3), (5, 3, 4), **placed)), path)
    assert points_of(bpy.data.objects["fin"])[0] == pytest.approx((2.4142, 5.7071, 3.5073), abs=1e-3)
    assert np.linalg.norm(points_of(bpy.data.objects["box"]) - (2.4142, 4.4495, 0.1716), axis=1).min() < 1e-3


def test_a_quad_that_is_listed_out_of_order_is_not_twisted(path):
    imported(project(mesh("fin", [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)], [[0, 1, 3, 2], [0, 1]])), path)
    (polygon,) = bpy.data.objects["fin"].data.polygons
    assert polygon.area * 256 == pytest.approx(16)


def test_an_armature_bone_starts_from_its_parent(path):
    child = element("armature_bone", "child", origin=[0, 8, 0])
    parent = element("armature_bone", "parent", child, origin=[0, 4, 0], rotation=[0, 0, 90])
    armature, _ = imported(project(element("armature", "rig", parent), version="5.0"), path)
    assert np.multiply(armature.data.bones["child"].head_local.xzy, (-16, 16, 16)) == pytest.approx(
        (-8, 4, 0), abs=1e-3
    )


def test_a_weighted_mesh_bends_as_in_blockbench(path):
    armature, _ = imported(worm(), path)
    assert clip_gap(armature, worm(), "bend") < 0.05


def test_groups_before_version_3_2_turn_the_other_way_about_z(path):
    def turned(z, version):
        return project(group("arm", (1, 2, 3), cube("box"), rotation=[20, 30, z]), version=version)

    armature, _ = imported(turned(40, "3.0"), path)
    assert rest_gap(armature, turned(-40, "4.10")) < 0.01


def test_faces_keep_their_texels_with_rotations_and_several_uv_sizes(path):
    turned = cube("turned", (10, 0, 0), (13, 5, 7), texture=1, rotation=[0, 30, 0])
    for quarters, face in enumerate(turned["faces"].values()):
        face["rotation"] = quarters % 4 * 90
    mixed = cube("mixed", stretch=[1, 2, 0.5], inflate=1)
    mixed["faces"]["up"]["texture"], mixed["faces"]["down"]["texture"] = 1, None
    content = project(turned, mixed, textures=[texture(), texture("fur", (32, 64), (16, 32), seed=1)])
    armature, _ = imported(content, path)
    assert gap(face_corners(armature) * TEXELS, blockbench_player.face_corners(content) * TEXELS) < 0.01
    assert [image_of(bpy.data.objects["mixed"], slot).name for slot in (0, 1)] == ["skin", "fur"]
    assert len(bpy.data.objects["mixed"].data.polygons) == 5


@pytest.mark.parametrize(
    ("fields", "version", "rectangles"),
    [
        (
            {},
            "4.10",
            [
                (44, 20, 48, 32),
                (40, 20, 44, 32),
                (52, 20, 56, 32),
                (48, 20, 52, 32),
                (48, 20, 44, 16),
                (52, 16, 48, 20),
            ],
        ),
        *(
            (
                fields,
                version,
                [
                    (48, 20, 44, 32),
                    (52, 20, 48, 32),
                    (56, 20, 52, 32),
                    (44, 20, 40, 32),
                    (44, 20, 48, 16),
                    (48, 16, 52, 20),
                ],
            )
            for fields, version in (({"mirror_uv": True}, "4.10"), ({"shade": False}, "4.0"))
        ),
    ],
)
def test_a_box_uv_has_the_rectangles_that_blockbench_gives_it(path, fields, version, rectangles):
    arm = cube("arm", (0, 0, 0), (4, 12, 4), box_uv=True, uv_offset=[40, 16], **fields)
    armature, _ = imported(project(arm, version=version, box_uv=True), path)
    for face, rectangle in zip(arm["faces"].values(), rectangles, strict=True):
        face["uv"] = rectangle
    assert gap(face_corners(armature) * TEXELS, blockbench_player.face_corners(project(arm)) * TEXELS) < 0.01


def test_a_strip_shows_its_first_frame(path):
    armature, report = imported(project(cube("box"), textures=[texture("lava", (16, 64), (16, 16))]), path)
    assert face_corners(armature)[:, 4].max() == pytest.approx(11 / 64)
    assert "4 frames" in report.findings[0].message


@pytest.mark.parametrize(
    ("version", "fields"),
    [
        ("4.10", {"relative_path": "../art/skin.png"}),
        ("4.10", {"relative_path": "..\\art\\skin.png", "path": "C:\\Users\\kim\\skin.png"}),
        ("4.9", {"relative_path": "../../art/skin.png"}),
    ],
)
def test_a_texture_file_comes_before_the_embedded_image(path, version, fields):
    (path.parent.parent / "art").mkdir()
    (path.parent.parent / "art/skin.png").write_bytes(png.encode_png(pixels(32, 32)))
    imported(project(cube("box"), version=version, textures=[texture(**fields)]), path)
    assert tuple(image_of(bpy.data.objects["box"]).size) == (32, 32)


@pytest.mark.parametrize("name", ["notes.txt", "notes.png"])
def test_a_texture_path_is_followed_only_to_an_image(path, name):
    saved(project(cube("box"), textures=[texture(source="", relative_path=name)]), path)
    (path.parent / name).write_text("private")
    _, report = imported(None, path)
    assert codes(report) == ["missing-texture"]
    assert not any(image.packed_file or name in image.filepath for image in bpy.data.images)


def test_what_is_hidden_is_exported_and_what_is_switched_off_is_not(path):
    off = group("helpers", (0, 0, 0), cube("ruler"), export=False)
    armature, report = imported(project(group("body", (0, 0, 0), cube("hidden", visibility=False)), off), path)
    assert bpy.data.objects["hidden"].hide_get()
    assert bpy.data.objects["ruler"].hide_render
    assert codes(report) == ["kept-unseen"]
    assert [name for name, bone in Export(armature).bones.items() if "cubes" in bone] == ["body"]


def test_a_pack_lacks_a_hidden_hit_box_until_it_is_shown(path, tmp_path):
    armature, _ = imported(project(group("body", (0, 0, 0), cube("shell"), cube("hitbox", visibility=False))), path)
    for count in (1, 2):
        api.export(armature, "bedrock", out=tmp_path / "pack", pack="entity")
        (geometry,) = read_json(next(tmp_path.rglob("*.geo.json")))["minecraft:geometry"]
        assert len(geometry["bones"][0]["cubes"]) == count
        assert not bpy.data.objects["hitbox"].hide_render
        bpy.data.objects["hitbox"].hide_set(False)


@pytest.mark.parametrize(
    ("model_format", "target", "is_block"),
    [
        *[(name, "bbmodel", False) for name in ("free", "modded_entity", "optifine_entity", "skin")],
        *[(name, "bedrock", False) for name in ("bedrock", "bedrock_old")],
        ("bedrock_block", "bedrock", True),
        ("java_block", "java", True),
        ("animated_entity_model", "geckolib", False),
    ],
)
def test_the_target_follows_the_format(path, model_format, target, is_block):
    armature, _ = imported(project(cube("box"), model_format=model_format), path)
    assert (armature.data.blockrig.target, armature.data.blockrig.pack == "block") == (target, is_block)


def test_a_java_model_becomes_a_block_with_its_display_settings(path, tmp_path):
    post = cube("post", (6, 0, 6), (10, 16, 10), rotation=[0, 45, 0], origin=[8, 8, 8], rescale=True)
    display = {"gui": {"rotation": [30, 225, 0], "scale": [0.6, 0.6, 0.6]}}
    content = project(group("folder", (0, 0, 0), post, rotation=[0, 30, 0]), model_format="java_block", display=display)
    armature, _ = imported(content, path)
    corners = [(x, y, z) for x, z in ((4, 0), (-4, 0), (0, 4), (0, -4)) for y in (0, 16)]
    assert gap(points_of(bpy.data.objects["post"]), corners) < 0.01
    api.export(armature, "java", out=tmp_path / "java")
    assert read_json(tmp_path / "java/assets/crab/models/block/crab.json")["display"]["gui"]["scale"] == [0.6] * 3
    api.export(armature, "bedrock", out=tmp_path / "pack")
    (geometry,) = read_json(next(tmp_path.rglob("*.geo.json")))["minecraft:geometry"]
    assert geometry["item_display_transforms"]["gui"]["rotation"] == [30, 225, 0]


@pytest.mark.parametrize(("name", "width"), [("steve", 16.5), ("alex", 14.5)])
def test_a_skin_gets_the_player_that_it_names(path, name, width):
    armature, _ = imported(project(model_format="skin", skin_model=name, box_uv=True), path)
    assert np.ptp(face_corners(armature)[:, 0]) == pytest.approx(width)


def test_groups_of_one_name_become_bones_of_their_own(path):
    first, second = group("leg", (0, 0, 0), cube("a")), group("Leg", (4, 0, 0), cube("b"))
    armature, report = imported(project(first, second), path)
    assert [bone.name for bone in armature.data.bones] == ["leg", "Leg2"]
    assert '"Leg2"' in report.findings[0].message


def test_a_plugins_elements_and_fields_are_reported_and_stop_nothing(path):
    content = project(cube("box", glow=3), element("camera", "view"), model_format="hytale", physics={"mass": 2})
    _, report = imported(content, path)
    messages = " ".join(finding.message for finding in report.findings)
    assert all(f'"{name}"' in messages for name in ("camera", "glow", "physics", "hytale"))
    assert "box" in bpy.data.objects


def test_a_bedrock_export_has_the_corners_and_the_texels_of_the_project(path):
    content = crab(model_format="bedrock")
    content["elements"][0]["box_uv"] = False
    armature, _ = imported(content, path)
    drawn = np.vstack([corners for _, corners in bedrock_game.faces(Export(armature).geometry)])
    assert gap(drawn[:, [0, 2, 1, 3, 4]] * (-1, 1, 1, 1, 1), blockbench_player.face_corners(content) * TEXELS) < 0.01


def test_the_import_operator_takes_a_project(path):
    assert bpy.ops.blockrig.import_files(filepath=str(saved(crab(), path))) == {"FINISHED"}
    scenes.update()
    assert rest_gap(bpy.data.objects["crab"], crab()) < 0.01
