import json
import zipfile

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.render import png
from support import scenes
from support.exports import read_json
from support.files import codes, write
from support.java_game import blender_faces, faces, mismatch
from support.projects import pixels
from support.resource_packs import crate, element, pack

TURNS = [{"axis": "y", "angle": 45, "rescale": True}, {"axis": "x", "angle": -22.5}, {"x": 30, "y": 45, "z": 60}]


def imported(*paths, **options):
    report = api.import_files(list(paths), **options)
    return next(obj for obj in bpy.data.objects if obj.type == "ARMATURE"), report


def chair():
    turned = [element(name=f"leg{n}", rotation=turn | {"origin": [8, 8, 8]}) for n, turn in enumerate(TURNS)]
    seat = element((0, 9, 0), (16, 11, 16), name="seat", shade=False, light_emission=4, color=3)
    seat["faces"]["up"] |= {"rotation": 90, "tintindex": 0, "texture": "#top"}
    seat["faces"]["north"] |= {"uv": [9, 7, 1, 1], "cullface": "down", "rotation": 180}
    outline = element((9, 15, 9), (7, 13, 7), name="outline")
    groups = [{"name": "legs", "origin": [8, 4, 8], "children": [0, {"name": "back", "children": [1, 2]}]}, 3, 4]
    textures = {"wood": "shop:block/wood", "top": "#cloth", "cloth": "shop:block/cloth"}
    return crate(*turned, seat, outline, groups=groups, textures=textures, render_type="cutout", parent="block/block")


@pytest.fixture
def shop(tmp_path):
    child = {"parent": "shop:block/chair", "textures": {"cloth": "shop:block/wood"}}
    return pack(tmp_path / "pack", {"block/chair": chair(), "block/stool": child}, ("block/wood", "block/cloth"))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".blockrig"}


def test_a_model_stands_as_in_the_game_with_its_groups_as_bones(shop):
    armature, report = imported(shop / "models/block/chair.json")
    assert mismatch(blender_faces(armature), faces(chair()), texels=16) < 0.01
    assert {obj.name: obj.parent_bone for obj in armature.children} == {
        "leg0": "legs",
        "leg1": "back",
        "leg2": "back",
        "seat": "root",
        "outline": "root",
    }
    seat = bpy.data.objects["seat"]
    assert (seat.blockrig.shade, seat.blockrig.light_emission, seat.blockrig.tinted_sides) == (False, 4, {"up"})
    assert ([each.name for each in seat.data.materials], report.findings) == (["wood", "cloth"], [])


def test_a_face_without_uvs_shows_its_part_of_the_texture(tmp_path):
    plain, spelled = element(), element()
    rectangles = [(11, 8, 15, 14), (6, 8, 13, 14), (1, 8, 5, 14), (3, 8, 10, 14), (1, 3, 5, 10), (1, 6, 5, 13)]
    for side, rectangle in zip(plain["faces"], rectangles, strict=True):
        del plain["faces"][side]["uv"]
        spelled["faces"][side]["uv"] = rectangle
    armature, _ = imported(pack(tmp_path, {"block/crate": crate(plain)}) / "models/block/crate.json")
    assert mismatch(blender_faces(armature), faces(crate(spelled))) < 0.01


@pytest.mark.parametrize("name", ["chair", "stool"])
def test_an_unedited_model_leaves_its_pack_untouched(shop, name):
    root = shop.parent.parent
    before = files_in(root)
    armature, _ = imported(root, geometry=name)
    for _ in range(2):
        assert api.export(armature, "java", out=root).warnings == []
    assert files_in(root) == before


def test_only_an_edited_element_is_written_anew(shop):
    armature, _ = imported(shop / "models/block/chair.json")
    bpy.data.objects["leg1"].location.z += 1 / 16
    api.export(armature, "java", out=shop.parent.parent)
    model, old = read_json(shop / "models/block/chair.json"), chair()
    assert [each for each in model["elements"] if each["name"] != "leg1"] == [
        each for each in old["elements"] if each["name"] != "leg1"
    ]
    assert [model[key] == old[key] for key in ("parent", "render_type")] == [True, True]
    assert mismatch(faces(model), blender_faces(armature), texels=16) < 0.01


def test_a_child_gets_only_its_own_adjusted_slot(shop):
    armature, _ = imported(shop / "models/block/stool.json")
    armature.data.blockrig.in_inventory.scale = 0.8
    api.export(armature, "java", out=shop.parent.parent)
    model = read_json(shop / "models/block/stool.json")
    assert (model.keys(), model["display"].keys()) == ({"parent", "textures", "display"}, {"gui"})
    assert model["display"]["gui"]["scale"] == [0.5] * 3


def test_in_a_new_pack_a_child_needs_no_parent(shop, tmp_path):
    armature, _ = imported(shop / "models/block/stool.json")
    for _ in range(2):
        api.export(armature, "java", out=tmp_path / "new")
    model = read_json(tmp_path / "new/assets/shop/models/block/stool.json")
    assert ("parent" in model, model["elements"], model["display"]["gui"]["scale"]) == (
        False,
        chair()["elements"],
        [0.625] * 3,
    )
    assert api.check_files(tmp_path / "new").findings == []


def test_new_paint_replaces_the_imported_picture_with_a_backup(shop):
    armature, _ = imported(shop / "models/block/chair.json")
    picture = shop / "textures/block/wood.png"
    old = picture.read_bytes()
    bpy.data.images["wood"].pixels[:4] = (1, 0, 1, 1)
    api.export(armature, "java", out=shop.parent.parent)
    assert (picture.read_bytes() != old, picture.with_name("wood.png.bak").read_bytes()) == (True, old)


@pytest.mark.parametrize(
    ("model", "count"),
    [
        ({"parent": "block/cube_all", "textures": {"all": "shop:block/wood"}}, 6),
        ({"parent": "minecraft:block/cross", "textures": {"cross": "shop:block/wood"}}, 4),
        ({"parent": "block/crop", "textures": {"crop": "shop:block/wood"}}, 8),
        ({"parent": "item/handheld", "textures": {"layer0": "shop:block/wood"}}, 2),
    ],
)
def test_the_plain_parents_need_no_game_and_stay_the_parents(tmp_path, model, count):
    folder = pack(tmp_path, {"item/thing": model})
    armature, _ = imported(tmp_path)
    assert len(blender_faces(armature)) == count
    api.export(armature, "java", out=tmp_path)
    assert read_json(folder / "models/item/thing.json") == model


def test_the_games_jar_supplies_parents_and_textures_which_are_never_copied(tmp_path):
    with zipfile.ZipFile(tmp_path / "game.jar", "w") as jar:
        jar.writestr("assets/minecraft/models/block/post.json", json.dumps({"elements": [element(texture="#side")]}))
        jar.writestr("assets/minecraft/textures/block/bark.png", png.encode_png(pixels(16, 16)))
    pack(tmp_path / "pack", {"block/pole": {"parent": "block/post", "textures": {"side": "block/bark"}}}, ())
    with pytest.raises(api.BlockrigError) as caught:
        api.import_files(tmp_path / "pack")
    assert ".jar" in caught.value.report.errors[0].remedy
    armature, report = imported(tmp_path / "game.jar", tmp_path / "pack")
    assert (report.findings, bpy.data.images["bark"].size[:]) == ([], (16, 16))
    api.export(armature, "java", out=tmp_path / "new")
    assert read_json(tmp_path / "new/assets/shop/models/block/pole.json")["textures"]["side"] == "minecraft:block/bark"
    assert not list((tmp_path / "new").rglob("*.png"))


def test_a_strip_shows_its_first_frame_and_goes_back_as_it_came(tmp_path):
    folder = pack(tmp_path / "pack", {"block/crate": crate()})
    (folder / "textures/block/wood.png").write_bytes(png.encode_png(pixels(16, 48)))
    animation = {"animation": {"frames": [0, {"index": 2, "time": 9}]}}
    write(folder / "textures/block/wood.png.mcmeta", animation)
    armature, _ = imported(tmp_path / "pack")
    assert max(face[:, 4].max() for face in blender_faces(armature)) == pytest.approx(7 / 48)
    api.export(armature, "java", out=tmp_path / "new")
    assert read_json(tmp_path / "new/assets/shop/textures/block/wood.png.mcmeta") == animation
    assert read_json(tmp_path / "new/assets/shop/models/block/crate.json")["elements"] == crate()["elements"]


def test_a_pack_with_several_models_offers_the_choice(shop):
    with pytest.raises(api.BlockrigError) as caught:
        api.import_files(shop.parent.parent)
    assert caught.value.report.choices == ["shop:block/chair", "shop:block/stool"]


def test_a_loose_file_as_people_save_it_finds_the_picture_beside_it(tmp_path):
    (tmp_path / "wood.png").write_bytes(png.encode_png(pixels(16, 16)))
    text = "// by Kim\n" + json.dumps(crate(), indent=1).replace("\n", "\r\n")
    (tmp_path / "Crate.JSON").write_bytes(text.encode("utf-8-sig"))
    armature, report = imported(tmp_path / "Crate.JSON")
    assert (mismatch(blender_faces(armature), faces(crate())) < 0.01, codes(report)) == (True, [])


def test_a_broken_model_names_its_place_and_leaves_the_scene_alone(tmp_path):
    broken = element()
    broken["faces"]["up"]["uv"] = [1, 2]
    pack(tmp_path, {"block/crate": crate(element(), broken)})
    before = scenes.state()
    with pytest.raises(api.BlockrigError) as caught:
        api.import_files(tmp_path)
    assert (caught.value.report.errors[0].path, scenes.state()) == ("$.elements[1].faces.up.uv", before)


def test_preview_draws_one_model_or_a_cell_for_each(shop, tmp_path):
    api.preview(shop.parent.parent, out=tmp_path / "all.png")
    api.preview(shop.parent.parent, out=tmp_path / "one.png", geometry="stool")
    sheet, one = (bpy.data.images.load(str(tmp_path / name)) for name in ("all.png", "one.png"))
    halves = np.split(np.reshape(sheet.pixels[:], (sheet.size[1], sheet.size[0], 4)), 2, axis=1)
    assert sheet.size[0] < one.size[0]
    assert all(len(np.unique(half.reshape(-1, 4), axis=0)) > 20 for half in halves)
