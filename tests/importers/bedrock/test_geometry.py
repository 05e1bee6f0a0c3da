"""Importing Bedrock geometry, judged by a second reading of the file, and packs."""

import shutil

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from support import bedrock_game, normalising, scenes
from support.exports import Export, assert_draws_the_same, drawn_triangles, meshes_of
from support.files import MOB, animations, codes, cube, geometry, imported, write
from support.round_trips import face_mismatch

FACE = {"uv": [3, 4], "uv_size": [5, -6]}
CUBES = {
    "box": cube(),
    "no uv": {"origin": [0, 0, 0], "size": [1, 2, 3]},
    "mirrored": cube(mirror=True),
    "fractional": cube(size=[2.5, 3.5, 1.5], inflate=0.25),
    "shrunk": cube(inflate=-0.5),
    "turned about its centre": cube(rotation=[20, 70, -100]),
    "turned about a pivot": cube(rotation=[0, 80, 45], pivot=[3, 1, 2]),
    "flat": cube(size=[4, 0, 5]),
    "flat and inflated": cube(size=[0, 4, 5], inflate=0.01),
    "flat and deflated": cube(size=[3, 4, 0], inflate=-0.01),
    "negative": cube(size=[-4, -4, -4]),
    "negative on one axis": cube(size=[4, -3, 2], inflate=0.5, rotation=[10, 0, 0]),
    "negative and flat": cube(size=[-4, 3, 0]),
    "faces omitted": cube(uv={"north": FACE, "up": {"uv": [9, 9]}, "west": {"uv": [1, 1]}}),
    "one face": cube(uv={"down": FACE}, inflate=1),
    "opposite faces": cube(uv={"east": FACE, "west": FACE}),
    "turned faces": cube(uv={side: FACE | {"uv_rotation": 90 * n % 360} for n, side in enumerate(scenes.SIDES)}),
}


def expected(document, name=None):
    library = {identifier: rest for identifier, *rest in normalising.geometries_in(document)}
    return normalising.plain(*library[name or next(iter(library))], library)


def assert_round_trips(armature, reference):
    shown = [obj for obj in meshes_of(armature) if not obj.hide_render]
    assert_draws_the_same(reference, drawn_triangles(shown, texture=armature.data.blockrig.texture_size[:]))
    export = Export(armature, strict=True)
    assert face_mismatch(reference, export.geometry) <= 0.01
    return export


@pytest.mark.parametrize("name", CUBES)
def test_a_cube_is_drawn_as_in_the_game_and_survives_a_round_trip(tmp_path, name):
    document = geometry(
        {"name": "root", "pivot": [1, 2, 3], "rotation": [30, 45, 60]},
        {"name": "body", "parent": "root", "pivot": [0, 5, 0], "rotation": [0, 180, 20], "cubes": [CUBES[name]]},
        texture_width=32.0,
        texture_height=128,
    )
    armature, report = imported(tmp_path, document)
    assert not report.findings and [obj.parent_bone for obj in armature.children] == ["body"]
    export = assert_round_trips(armature, expected(document))
    assert [bone["rotation"] for bone in export.bones.values()] == [[30, 45, 60], [0, 180, 20]]
    if isinstance(CUBES[name].get("uv"), list):
        assert {key: export.cubes[0][key] for key in CUBES[name]} == CUBES[name]


def test_a_file_comes_back_as_it_was_with_the_fields_that_we_do_not_model(tmp_path):
    faces = {side: FACE | {"material_instance": side} for side in scenes.SIDES}
    locators = {"a": [1, 2, 3], "b": {"offset": [0, 1, 0], "rotation": [0, 0, 0], "ignore_inherited_scale": True}}
    bounds = {"visible_bounds_width": 1, "visible_bounds_height": 9, "visible_bounds_offset": [0, 4, 0]}
    document = geometry(
        {"name": "rightItem", "pivot": [0, 24, 0], "binding": "'head'", "texture_meshes": [{"texture": "default"}]},
        {
            "name": "tail.001",
            "pivot": [1, 0, 0],
            "cubes": [cube(uv=faces, reset=True), cube()],
            "locators": locators,
            "render_group_id": 1,
        },
        name="geometry.My:Hat",
        texture_width=64,
        texture_height=64,
        **bounds,
    )
    document["minecraft:geometry"][0]["item_display_transforms"] = {"gui": {"scale": [2, 2, 2]}}
    armature, report = imported(tmp_path, document)
    assert codes(report) == ["kept-unseen"]
    assert [obj.parent_bone for obj in meshes_of(armature) if obj.hide_render] == ["rightItem"]
    assert list(Export(armature).files.values()) == [document]


def test_each_bone_points_at_its_cubes(tmp_path):
    armature, _ = imported(tmp_path, MOB)
    assert [tuple(np.round(armature.data.bones[name].tail_local * 16, 3)) for name in ("body", "arm")] == [
        (0, 0, 18),
        (-13, 0, 18),
    ]


BASE = {
    "texturewidth": 64,
    "textureheight": 32,
    "bones": [
        {"name": "leg", "parent": "BODY", "pivot": [0, 4, 0], "mirror": True, "cubes": [cube()]},
        {"name": "body", "pivot": [0, 9, 2], "bind_pose_rotation": [90, 0, 0], "cubes": [cube()]},
        {"name": "hat", "parent": "body", "neverRender": True, "cubes": [cube()]},
        {"name": "veil", "parent": "hat", "neverRender": True, "cubes": [cube()]},
        {"name": "nose", "parent": "hat", "cubes": [cube(size=[1, 1, 1])]},
    ],
}
HEIR = {
    "bones": [
        {"name": "leg", "inflate": 0.5, "cubes": [cube(uv=[0, 0])]},
        {"name": "nose", "reset": True},
        {"name": "Hat", "neverRender": False},
    ]
}


def test_legacy_inheritance_finds_its_parent_anywhere_in_the_pack(tmp_path):
    write(tmp_path / "models/mobs.json", {"format_version": "1.8.0", "geometry.base": BASE})
    path = write(tmp_path / "models/entity/deep/heir.json", {"geometry.heir:geometry.base": HEIR})
    api.import_files([path])
    armature = bpy.context.active_object
    export = assert_round_trips(armature, expected({"geometry.heir:geometry.base": HEIR, "geometry.base": BASE}))
    assert {name: len(bone.get("cubes", ())) for name, bone in export.bones.items()} == {
        "body": 1,
        "leg": 2,
        "Hat": 1,
        "veil": 0,
        "nose": 0,
    }
    assert [obj.parent_bone for obj in meshes_of(armature) if obj.hide_render] == ["veil"]
    assert export.bones["body"]["cubes"][0]["rotation"] == [90, 0, 0]
    assert not any("rotation" in bone for bone in export.bones.values())
    assert export.geometry["description"]["texture_height"] == 32


def test_odd_bones_are_imported_with_a_warning(tmp_path):
    document = geometry(
        {"name": "a", "parent": "A", "cubes": [cube()]},
        {"name": "b", "parent": "gone"},
        {"name": "B", "cubes": [cube(size=[1, 1, 1])]},
    )
    armature, report = imported(tmp_path, document)
    assert [found.code for found in report.warnings] == ["odd-file"] * 3
    assert list(assert_round_trips(armature, expected(document)).bones) == ["a", "b", "B_"]


@pytest.mark.parametrize("polys", ["tri_list", [[[0, 0, 0], [1, 1, 1], [2, 2, 2], [2, 2, 2]]]])
def test_a_poly_mesh(tmp_path, polys):
    mesh = {
        "positions": [[0, 0, 0], [16, 0, 0], [0, 8, 0]],
        "normals": [[0, 0, -1]] * 3,
        "uvs": [[0, 0], [32, 0], [0, 16]],
        "polys": polys,
    }
    armature, _ = imported(tmp_path, geometry({"name": "a", "pivot": [1, 2, 3], "poly_mesh": mesh}))
    (triangle,) = drawn_triangles(meshes_of(armature))
    assert triangle == pytest.approx(np.array([[0, 0, 0, 0, 64], [16, 0, 0, 32, 64], [0, 0, 8, 0, 48]]), abs=1e-4)
    written = Export(armature).bones["a"]["poly_mesh"]
    assert (sorted(written["positions"]), written["normals"]) == (sorted(mesh["positions"]), [[0, 0, -1]])


def test_several_geometries_need_a_choice(tmp_path):
    document = {"geometry.base": BASE, "geometry.heir:geometry.base": HEIR}
    with pytest.raises(api.BlockrigError, match="several-choices") as caught:
        imported(tmp_path, document)
    assert caught.value.report.choices == ["geometry.base", "geometry.heir"]
    assert imported(tmp_path, document, geometry="HEIR")[0].name == "heir"
    imported(tmp_path, document, geometry="all")
    assert len(bpy.data.armatures) == 3


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (geometry({"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}), "circle"),
        ({"geometry.a:geometry.a": {}}, "inherits in a circle"),
        ({"geometry.a:geometry.gone": {}}, '"geometry.gone"'),
        (geometry({"name": "a", "cubes": [cube(size=[1, 2])]}), "bones[0].cubes[0].size"),
        (geometry({"name": "a", "cubes": [cube(uv={"up": {"uv_rotation": 45}})]}), "uv.up.uv_rotation"),
        (
            geometry({"name": "a", "poly_mesh": {"positions": [[0, 0, 0]], "polys": [[[0, 0, 0], [4, 0, 0]]]}}),
            "polys[0][1][0]",
        ),
        (geometry({"pivot": [0, 0, 0]}), "bones[0].name"),
        (animations(a={"bones": {"body": {"rotation": {"0": {"value": 1}}}}}), "unknown shape"),
        (animations(a={"bones": {"body": {"rotation": ["1 +", 0, 0]}}}), "bones.body.rotation[0]"),
        (animations(a={}, b={"bones": {"body": {"scale": "math.nope(1)"}}}), "no function"),
        (animations(a={"animation_length": 1e8}), "clip-too-long"),
        ({"animations": {"\ud800": {}}}, "surrogate"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_is_named_and_leaves_nothing_behind(tmp_path, document, message):
    scenes.select(scenes.limb())
    bpy.ops.object.mode_set(mode="POSE")
    before = scenes.state()
    with pytest.raises(api.BlockrigError) as caught:
        imported(tmp_path, MOB, document)
    assert message in str(caught.value) and "file1.json" in str(caught.value)
    assert scenes.state() == before and len(bpy.data.armatures) == 1


def test_numbers_and_flags_saved_as_text(tmp_path):
    armature, _ = imported(tmp_path, geometry({"name": "a", "cubes": [cube(size=["4", " 6", "2.0"], mirror="true")]}))
    assert Export(armature).cubes == [cube(mirror=True)]


def make_pack(folder, material="entity_alphatest", red=1.0):
    description = {
        "identifier": "zoo:mob",
        "materials": {"default": material},
        "textures": {"sad": "../outside", "default": "textures/entity/Mob"},
        "geometry": {"default": "geometry.mob"},
        "animations": {"c": "controller.animation.mob", "gone": "animation.gone", "walk": "animation.mob.walk"},
        "scripts": {"pre_animation": ["v.swing = q.is_alive ? ", "40 : 0;"]},
    }
    write(folder / "entity/mob.json", {"minecraft:client_entity": {"description": description}})
    write(
        folder / "attachables/hat.json",
        {"minecraft:attachable": {"description": description | {"identifier": "zoo:hat"}}},
    )
    write(folder / "models/entity/mob.geo.json", MOB)
    write(
        folder / "animations/mob.json",
        animations(walk={"loop": True, "bones": {"arm": {"rotation": [0, 0, "v.swing"]}}}),
    )
    write(folder / "materials/entity.material", {"materials": {"mine:entity_alphablend": {}}})
    paint(folder / "textures/entity/mob.png", red)
    return folder


def paint(path, red):
    image = bpy.data.images.new("paint", 2, 2, alpha=True)
    image.pixels = [red, 0, 0, 1] * 4
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


def shader_of(armature):
    nodes = armature.children[0].material_slots[0].material.node_tree.nodes
    return next(node for node in nodes if node.type == "BSDF_PRINCIPLED"), nodes.active.image


@pytest.mark.parametrize("archived", [False, True])
def test_an_entity_comes_from_stacked_packs_with_texture_script_and_clips(tmp_path, archived):
    base = make_pack(tmp_path / "packs/base")
    paint(tmp_path / "packs/outside.png", 1)
    paint(tmp_path / "top/textures/entity/mob.png", 0.2)
    if archived:
        base = shutil.move(
            shutil.make_archive(tmp_path / "base", "zip", tmp_path / "packs", "base"), tmp_path / "base.mcpack"
        )
    with pytest.raises(api.BlockrigError) as caught:
        api.import_files([base, tmp_path / "top"])
    assert caught.value.report.choices == ["zoo:hat", "zoo:mob"]

    report = api.import_files([base, tmp_path / "top"], entity="mob")
    assert sorted(found.path.rpartition(".")[2] for found in report.warnings) == ["animations", "textures"]
    armature = bpy.context.active_object
    image = shader_of(armature)[1]
    assert image.packed_file and image.pixels[0] == pytest.approx(0.2, abs=0.01) and len(bpy.data.images) == 1
    scenes.go_to(5)
    shown = {"bones": {"arm": {"rotation": [0, 0, 40]}}}
    assert_draws_the_same(expected(MOB), drawn_triangles(meshes_of(armature)), clip=shown)
    assert len(list(bedrock_game.faces(Export(armature).geometry))) == 24


@pytest.mark.parametrize(
    ("material", "alpha_from", "glows"),
    [
        ("entity", None, False),
        ("wolf", "MATH", False),
        ("mine", "TEX_IMAGE", False),
        ("entity_emissive", None, True),
        ("entity_emissive_alpha", "MATH", True),
    ],
)
def test_the_material_treats_alpha_as_the_game_does(tmp_path, material, alpha_from, glows):
    api.import_files([make_pack(tmp_path / "pack", material)], entity="zoo:hat")
    inputs = shader_of(bpy.context.active_object)[0].inputs
    assert [link.from_node.type for link in inputs["Alpha"].links] == [alpha_from] * bool(alpha_from)
    assert inputs["Emission Strength"].is_linked == glows


def test_the_command_and_the_operator_take_several_files(tmp_path):
    clips = write(tmp_path / "a.json", animations(first={}, last={"bones": {"arm": {"scale": 2}}}))
    model = write(tmp_path / "b.txt", MOB)
    assert cli.main(["import", str(clips), str(model), "--out", str(tmp_path / "mob.blend")]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    assert bpy.data.objects["mob"].animation_data.action.name == "animation.mob.last"
    assert cli.main(["import", str(clips), "--out", str(tmp_path / "no.blend")]) == 1
    assert not (tmp_path / "no.blend").exists()
    bpy.ops.blockrig.import_files(directory=str(tmp_path), files=[{"name": "a.json"}, {"name": "b.txt"}])
    assert len(bpy.data.actions) == 2


def test_a_later_pack_wins_over_a_version_that_it_does_not_allow_and_a_loose_clip_finds_its_model(tmp_path):
    base, top = make_pack(tmp_path / "base"), tmp_path / "top"
    for pack, fields in ((base, {"min_engine_version": "1.20.0"}), (top, {"geometry": {"default": "geometry.mob"}})):
        write(
            pack / "entity/mob.json", {"minecraft:client_entity": {"description": {"identifier": "zoo:mob", **fields}}}
        )
    write(top / "manifest.json", {"header": {"min_engine_version": [1, 19, 0]}})
    assert api.import_files([base, top], entity="mob").ok
    api.import_files([base, write(tmp_path / "a.json", animations(loose={}))], geometry="mob")
    assert bpy.data.objects["mob.001"].animation_data.action.name == "animation.mob.loose"
