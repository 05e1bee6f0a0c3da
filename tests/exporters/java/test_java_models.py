import json
import os
import subprocess

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.render import png
from support import java_game, scenes
from support.exports import read_json, refusal
from support.files import codes
from support.java_game import blender_faces, displayed, faces, in_game, lamp, mismatch, model_in
from support.loading import ROOT
from support.projects import pixels


def export(folder, **options):
    report = api.export(None, "java", out=folder, **options)
    return model_in(folder), report


@pytest.mark.parametrize(
    ("version", "turn", "angle"),
    [
        *[
            ("1.20.1", (0, 0, degrees), angle)
            for degrees, angle in ((67.5, -22.5), (45, 45), (180, None), (-157.5, 22.5))
        ],
        ("1.20.1", (90, 0, 112.5), 22.5),
        ("1.21.6", (100, 0, 0), -10),
        ("1.21.11", (0, 30, 90), -30),
    ],
)
def test_a_turned_cube_gets_the_exact_form_that_its_version_accepts(tmp_path, version, turn, angle):
    armature = lamp({"turn": turn})
    model, report = export(tmp_path, game_version=version, pack="block")
    assert mismatch(faces(model), blender_faces(armature)) < 0.01
    assert abs(model["elements"][0].get("rotation", {}).get("angle", 0)) == abs(angle or 0)
    assert not report.warnings
    assert api.check_files(tmp_path).findings == []


@pytest.mark.parametrize("seed", range(6))
def test_any_cube_is_drawn_as_in_blender(tmp_path, seed):
    random = np.random.default_rng(seed)
    boxes = [
        {"size": random.integers(1, 9, 3), "at": random.uniform(-6, 6, 3), "turn": random.uniform(-180, 180, 3)}
        for _ in range(4)
    ]
    armature = lamp(*boxes)
    first, second, third, _ = (bpy.data.objects[f"cube{number}"] for number in range(4))
    scenes.turn_uv(first, seed, quarters=seed % 3 + 1)
    second.scale.x *= -1
    third.blockrig.inflate = 0.25
    scenes.edit(third, lambda mesh: mesh.faces.remove(list(mesh.faces)[seed]))
    model, _ = export(tmp_path)
    assert mismatch(faces(model), blender_faces(armature)) < 0.01


@pytest.mark.parametrize(
    ("version", "turn", "nearest", "first"),
    [("1.21.4", (0, 0, 30), "22.5° about y", "1.21.6"), ("1.21.8", (5, 0, 30), "30° about y", "1.21.11")],
)
def test_an_illegal_angle_names_the_cube_the_nearest_angle_and_the_version(tmp_path, version, turn, nearest, first):
    armature = lamp({"turn": turn})
    (error,) = refusal(armature, "java", game_version=version)
    assert (error.object, error.args["nearest"], error.args["first"], error.fixable) == ("cube0", nearest, first, True)
    fixed, report = export(tmp_path, game_version=version, fix=True)
    assert "fixed" in codes(report)
    armature.data.blockrig.target, armature.data.blockrig.game_version = "java", version
    scenes.select(armature)
    bpy.ops.blockrig.fix_all()
    assert mismatch(faces(fixed), blender_faces(armature)) < 0.01
    assert api.check(armature, "java").ok


@pytest.mark.skipif("DEEPSLATE" not in os.environ, reason="set DEEPSLATE to a folder with that npm package installed")
def test_deepslate_draws_what_blender_shows(tmp_path):
    random = np.random.default_rng(0)
    turns = [(*(90 * random.integers(0, 4, 2)), random.uniform(-180, 180)) for _ in range(24)]
    armature = lamp(*({"size": random.integers(1, 9, 3), "turn": turn} for turn in turns))
    for number in range(24):
        scenes.turn_uv(bpy.data.objects[f"cube{number}"], number % 6, quarters=number % 4)
    (path,) = api.export(armature, "java", out=tmp_path, game_version="1.21.6").files
    command = ["node", ROOT / "tests/support/deepslate.mjs", os.environ["DEEPSLATE"], path]
    (quads,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert mismatch(np.array(quads), blender_faces(armature)) < 0.01


def test_a_long_item_is_shrunk_and_its_display_enlarges_it_again(tmp_path):
    armature = lamp({"size": (2, 2, 60), "at": (0, 0, 26), "uv": scenes.scattered()}, name="mob")
    armature.data.blockrig.held_as = "NONE"
    model, report = export(tmp_path, pack="item")
    assert "shrunk" in codes(report)
    assert max(model["elements"][0]["to"]) <= 32
    for slot in model["display"].values():
        shown = [np.hstack([displayed(face[:, :3], slot) + 8, face[:, 3:]]) for face in faces(model)]
        assert mismatch(shown, blender_faces(armature)) < 0.01
    assert [error.code for error in refusal(armature, "java", pack="block")] == ["block-too-large"]
    armature.scale = (3, 3, 3)
    assert [error.code for error in refusal(armature, "java", pack="item")] == ["display-limit"]


def test_a_spear_that_the_head_cannot_show_at_its_size_is_smaller_there(tmp_path):
    lamp({"size": (2, 2, 80), "at": (0, 0, 40)}, name="mob")
    model, _ = export(tmp_path, pack="item")
    assert 3 < max(model["display"]["head"]["scale"]) <= 4


def test_only_a_blocks_faces_on_its_boundary_are_culled(tmp_path):
    lamp({"size": (16, 16, 8), "at": (0, 0, 4)}, {"size": (4, 4, 20), "at": (0, 0, 10)})
    slab, post = export(tmp_path / "block", pack="block")[0]["elements"]
    assert {side: face.get("cullface") for side, face in slab["faces"].items()} == {
        side: side for side in slab["faces"]
    } | {"up": None}
    assert "cullface" not in json.dumps(post) + json.dumps(export(tmp_path / "item", pack="item")[0])


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("1.21.1", {"shade": False}),
        ("1.21.11", {"shade": False, "light_emission": 9}),
        ("26.3", {"shade_direction_override": "up", "light_emission": 9}),
    ],
)
def test_shade_glow_and_tint_follow_the_version(tmp_path, version, expected):
    lamp({"turn": (90, 0, 0)})
    stored = bpy.data.objects["cube0"].blockrig
    stored.shade, stored.light_emission, stored.tint_index, stored.tinted_sides = False, 9, 0, {"up"}
    model, report = export(tmp_path, game_version=version)
    (element,) = model["elements"]
    assert {key: element[key] for key in element.keys() - {"name", "from", "to", "faces"}} == expected
    assert [side for side, face in element["faces"].items() if "tintindex" in face] == ["north"]
    assert ("needs-newer-game" in codes(report)) == ("light_emission" not in expected)


def test_a_plane_is_seen_from_both_sides_as_in_blender(tmp_path):
    armature = lamp()
    scenes.edit(bpy.data.objects["cube0"], lambda mesh: [mesh.faces.remove(each) for each in list(mesh.faces)[1:]])
    (front,) = blender_faces(armature)
    assert mismatch(faces(export(tmp_path)[0]), [front, front[::-1]]) < 0.01


def test_uvs_in_a_repeat_move_onto_the_image_and_those_across_its_edge_are_reported(tmp_path):
    armature = lamp()
    expected, uvs = blender_faces(armature), bpy.data.objects["cube0"].data.uv_layers[0].data
    for corner in uvs:
        corner.uv.x += 2
    model, report = export(tmp_path)
    assert (mismatch(faces(model), expected) < 0.01, report.warnings) == (True, [])
    for corner in uvs:
        corner.uv.x -= 0.05
    assert "uv-outside" in codes(export(tmp_path)[1])


def test_each_image_and_each_plain_colour_gets_a_texture(tmp_path):
    armature = lamp({}, {"at": (8, 0, 0)}, {"at": (-8, 0, 0)})
    for name in ("cube1", "cube2"):
        bpy.data.objects[name].data.materials.clear()
    scenes.textured(bpy.data.objects["cube1"], 32, 32, "glass")
    bpy.data.objects["cube2"].data.materials.append(bpy.data.materials.new("Red Paint"))
    armature.data.blockrig.particle_image = bpy.data.images["glass"]
    model, _ = export(tmp_path, pack="block")
    shown = [model["textures"][each["faces"]["up"]["texture"][1:]] for each in model["elements"]]
    assert shown == ["mob:block/mob_skin", "mob:block/mob_glass", "mob:block/mob_red_paint"]
    assert model["textures"]["particle"] == "mob:block/mob_glass"
    assert api.check_files(tmp_path).findings == []


def strip(tmp_path):
    armature = lamp({"size": (2, 2, 2)}, texture=(16, 64))
    (tmp_path / "lava.png").write_bytes(png.encode_png(pixels(16, 64)))
    nodes = bpy.data.objects["cube0"].data.materials[0].node_tree.nodes
    next(node for node in nodes if node.type == "TEX_IMAGE").image = bpy.data.images.load(str(tmp_path / "lava.png"))
    return armature


def test_a_strip_is_animated_until_the_user_says_otherwise(tmp_path):
    armature, mcmeta = strip(tmp_path), tmp_path / "pack/assets/mob/textures/block/mob.png.mcmeta"
    model, report = export(tmp_path / "pack", pack="block")
    assert (read_json(mcmeta), "animated-texture" in codes(report)) == ({"animation": {"frametime": 2}}, True)
    assert mismatch([face * (1, 1, 1, 1, 0.25) for face in faces(model)], blender_faces(armature)) < 0.01
    entry = armature.data.blockrig.java_textures.add()
    entry.image, entry.frame_time, entry.interpolate = bpy.data.images["lava.png"], 5, True
    export(tmp_path / "pack", pack="block")
    assert read_json(mcmeta) == {"animation": {"frametime": 5, "interpolate": True}}
    entry.frame_time = 0
    model, report = export(tmp_path / "pack", pack="block")
    assert (mcmeta.exists(), report.warnings, list(tmp_path.rglob("*.bak"))) == (False, [], [])
    assert mismatch(faces(model), blender_faces(armature)) < 0.01


def test_the_animation_beside_an_image_comes_along(tmp_path):
    strip(tmp_path)
    animation = {"animation": {"frametime": 7, "frames": [0, 2, 1]}}
    (tmp_path / "lava.png.mcmeta").write_text(json.dumps(animation))
    export(tmp_path / "pack", pack="item")
    assert read_json(tmp_path / "pack/assets/mob/textures/item/mob.png.mcmeta") == animation


def test_clips_are_reported_once_and_a_single_pose_is_a_model_of_its_own(tmp_path):
    armature = lamp({}, {"at": (5, 0, 3), "turn": (0, 0, 20)})
    for name in ("swing", "sway", "Open"):
        scenes.turn(armature, "body", {1: (30, 10, 0), 9: (0, 0, 0)})
        scenes.key(armature.pose.bones["body"], "scale", {1: (1.5, 1.5, 1.5)})
        scenes.name_action(armature, name, keep_active=name == "Open")
    bpy.data.actions["Open"].blockrig.single_pose = True
    _, report = export(tmp_path, pack="item")
    assert codes(report).count("clips-cannot-play") == 1
    scenes.go_to(1)
    assert mismatch(faces(model_in(tmp_path, "mob_open")), blender_faces(armature)) < 0.01
    assert read_json(tmp_path / "assets/mob/items/mob_open.json")["model"]["model"] == "mob:item/mob_open"


def test_a_block_has_the_usual_display(tmp_path):
    lamp()
    display = export(tmp_path, pack="block")[0]["display"]
    assert len(display) == 9
    assert display["gui"] == {"rotation": [30, 225, 0], "translation": [0, 0, 0], "scale": [0.625] * 3}
    assert display["thirdperson_righthand"] == {
        "rotation": [75, 45, 0],
        "translation": [0, 2.5, 0],
        "scale": [0.375] * 3,
    }


def previewed_points(armature, origin):
    scenes.update()
    (copy,) = (obj for obj in bpy.data.objects if obj.blockrig.previewed and "cube0" in obj.name)
    return np.array([origin.matrix_world.inverted() @ copy.matrix_world @ each.co for each in copy.data.vertices]) * 16


@pytest.mark.parametrize("preset", ["BLOCK", "PLAIN", "SWORD", "TOOL"])
@pytest.mark.parametrize(
    ("view", "setting", "slot", "origin", "to_blender"),
    [
        ("THIRD", "third_person", "thirdperson_righthand", "Holder", lambda x, y, z: (-6 - x, -2 - y, 12 + z)),
        (
            "FIRST",
            "first_person",
            "firstperson_righthand",
            "First Person",
            lambda x, y, z: (x + 8.96, y - 8.32, z - 11.52),
        ),
        ("HEAD", "on_head", "head", "Holder", lambda x, y, z: (-x * 0.625, z * 0.625, 28 + y * 0.625)),
        ("GUI", "in_inventory", "gui", "Gui", lambda x, y, z: (x, -z, y)),
        ("FIXED", "in_frame", "fixed", "Fixed", lambda x, y, z: (-x / 2, z / 2, y / 2)),
    ],
)
def test_the_game_displays_a_model_where_its_adjusted_preview_is(
    tmp_path, preset, view, setting, slot, origin, to_blender
):
    armature = lamp({"size": (1, 3, 18), "at": (0, -1, 6)})
    stored = armature.data.blockrig
    stored.target, stored.held_as = "java", preset
    own = in_game(
        [bpy.data.objects["cube0"].matrix_world @ each.co for each in bpy.data.objects["cube0"].data.vertices]
    )
    scenes.select(armature)
    bpy.ops.blockrig.preview_display(view=view)
    adjustment = getattr(stored, setting)
    adjustment.location, adjustment.rotation, adjustment.scale = (0.1, 0.05, -0.1), (0.3, -0.5, 1), 1.2
    armature.data.update_tag()
    model, _ = export(tmp_path, pack="item")
    in_the_game = [to_blender(*point) for point in displayed(own, model["display"][slot])]
    assert previewed_points(armature, bpy.data.objects[origin]) == pytest.approx(np.array(in_the_game), abs=0.01)
    assert len(model["elements"]) == 1


def test_a_sword_is_held_as_in_bedrock(tmp_path):
    armature = lamp({"size": (1, 3, 18), "at": (0, -1, 6)})
    armature.data.blockrig.pack, armature.data.blockrig.third_person.location = "item", (0, 0.1, 0)
    scenes.select(armature)
    bpy.ops.blockrig.preview_on_holder()
    in_bedrock = previewed_points(armature, bpy.data.objects["Holder"])
    bpy.ops.blockrig.preview_display(view="THIRD")
    assert previewed_points(armature, bpy.data.objects["Holder"]) == pytest.approx(in_bedrock, abs=0.01)


def test_the_second_player_has_the_numbers_that_blockbench_gives():
    def corner(**rotation):
        return java_game.corner(
            {"from": [0, 0, 0], "to": [16, 16, 8], "rotation": {"origin": [8, 8, 8], **rotation}}, "111"
        )

    assert corner(axis="y", angle=45) == pytest.approx((13.6569, 16, 2.3431), abs=1e-3)
    assert corner(axis="x", angle=22.5, rescale=True) == pytest.approx((16, 16, 11.3137), abs=1e-3)
    assert corner(x=30, y=45, z=60) == pytest.approx((6.2426, 18.8126, 5.1716), abs=1e-3)
    slot = {"rotation": [30, 45, 60], "translation": [1, 2, 3], "scale": [0.5] * 3}
    assert displayed([(16, 16, 8)], slot)[0] == pytest.approx((-0.0353, 6.2144, 6.6286), abs=1e-3)
    assert displayed([(16, 16, 8)], slot, is_left=True)[0] == pytest.approx((2.8637, -1.1998, 5.6140), abs=1e-3)
