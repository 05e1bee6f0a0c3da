"""Previews of whole entities and attachables, on small packs whose colours and places are worked out by hand."""

import json

import numpy as np
import pytest

from blockrig.core.formats.bedrock.drawing.choice import record_chosen
from blockrig.core.formats.preview import write_preview
from blockrig.core.formats.source import Input, PreviewRequest
from blockrig.core.render import contact_sheet, font, png, rasterizer
from blockrig.core.render.lens import Lens
from blockrig.core.report.findings import BlockrigError, Report
from support.png_frames import frames_of

RED, GREEN, BLUE, WHITE, GREY = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1), (0.4, 0.4, 0.4, 1)
BACKGROUND = (0.2, 0.22, 0.25)
FRONT_LIGHT = 0.55 + 0.5 * 0.6 / np.linalg.norm([-0.25, 0.75, 0.6])
"""The light on a face that is seen straight on."""
BODY = {"name": "body", "pivot": [0, 0, 0], "cubes": [{"origin": [-8, 0, -8], "size": [16, 16, 16], "uv": [0, 0]}]}
HAT = {"name": "hat", "pivot": [0, 16, 0], "cubes": [{"origin": [-2, 16, -2], "size": [4, 4, 4], "uv": [0, 0]}]}
GRIP = {
    "name": "grip",
    "binding": "q.item_slot_to_bone_name(c.item_slot)",
    "pivot": [0, 24, 0],
    "cubes": [{"origin": [-0.5, 23.5, -0.5], "size": [1, 1, 1], "uv": [0, 0]}],
}
SWING = {"loop": True, "bones": {"body": {"rotation": ["math.sin(q.life_time * 240) * 40", 0, 0]}}}


def pack(
    folder, layers=({},), textures=(RED,), bones=(BODY,), clips=None, states=None, root="client_entity", **description
):
    """Write an entity. Each layer is the fields of a render controller, and each texture a colour or a row of them."""
    clips = clips or {}
    name = description.setdefault("identifier", "ns:mob").partition(":")[2]
    plain = {"geometry": "Geometry.default", "textures": ["Texture.t0"], "materials": [{"*": "Material.default"}]}
    controllers = {f"controller.render.{name}{index}": plain | layer for index, layer in enumerate(layers)}
    animations = {key: f"animation.{name}.{key}" for key in clips}
    if states:
        animations["main"] = "controller.animation.main"
    description = {
        "geometry": {"default": f"geometry.{name}"},
        "textures": {f"t{index}": f"textures/{name}{index}" for index in range(len(textures))},
        "materials": {"default": "entity_alphatest"},
        "animations": animations,
        "scripts": {"animate": ["main"] if states else list(clips)},
        "render_controllers": list(controllers),
    } | description
    geometry = {"description": {"identifier": f"geometry.{name}", "texture_width": 4, "texture_height": 4}}
    documents = {
        "entity" if root == "client_entity" else "attachables": {f"minecraft:{root}": {"description": description}},
        "models": {"format_version": "1.16.0", "minecraft:geometry": [geometry | {"bones": list(bones)}]},
        "animations": {"animations": {f"animation.{name}.{key}": clip for key, clip in clips.items()}},
        "animation_controllers": {"animation_controllers": {"controller.animation.main": {"states": states or {}}}},
        "render_controllers": {"render_controllers": controllers},
    }
    for kind, document in documents.items():
        write(folder / kind / f"{name}.json", json.dumps({"format_version": "1.10.0"} | document).encode())
    for index, texels in enumerate(textures):
        picture = np.array(texels, dtype=float)
        write(folder / f"textures/{name}{index}.png", png.encode_png(picture.reshape(-1, *(1, *picture.shape)[-2:])))
    return folder


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def request(clip=None, entity=None, geometry=None, texture=None, **flags):
    return PreviewRequest(clip, entity, geometry, texture, lambda file: png.decode_own_png(file.read()), **flags)


def settled(folder, report=None, **flags):
    report = report or Report()
    return record_chosen(Input.at(folder, report), request(**flags), report).settled()


def front_colour(folder, **flags):
    view = rasterizer.View(settled(folder, **flags).surfaces(), 0, pitch=0)
    return rasterizer.draw_view(view, 9, np.array([0, 0.5, 0]), 8, np.array([*BACKGROUND, 1]))[4, 4, :3]


def box_of(surfaces):
    """The lowest and the highest corner, in a file's axes and pixels."""
    points = np.concatenate([surface.triangles.reshape(-1, 3) for surface in surfaces])[:, [0, 2, 1]] * 16
    return np.array([points.min(axis=0), points.max(axis=0)])


def preview(path, out, **flags):
    """The pictures, their seconds and the codes of the findings."""
    report = write_preview(path, out, request(**flags))
    return *frames_of(out.read_bytes()), [finding.code for finding in report.findings]


def where(picture, channel):
    return picture[..., channel] > 2 * np.delete(picture[..., :3], channel, axis=-1).max(axis=-1)


def has_label(cell, text):
    mask = font.text_mask(text, 2)
    return np.array_equal(cell[6 : 6 + mask.shape[0], 6 : 6 + mask.shape[1], 0] > 200, mask)


def colour(*values):
    return dict(zip("rgba", values, strict=True))


UNLIT = {"ignore_lighting": True}
OWN_MATERIALS = {
    "adding:entity_alphablend": {"blendSrc": "SourceAlpha", "blendDst": "One"},
    "blending:entity": {"+states": ["Blending"]},
    "scrolling:entity_alphatest": {"+defines": ["USE_UV_ANIM"]},
    "child:scrolling": {"-defines": ["ALPHA_TEST"]},
}


@pytest.mark.parametrize(
    ("material", "layer", "texel", "seen"),
    [
        ("entity_alphatest", {}, RED, (FRONT_LIGHT, 0, 0)),
        ("entity_alphatest", UNLIT, (1, 0, 0, 0.6), (1, 0, 0)),
        ("entity_alphatest", UNLIT, (1, 0, 0, 0.4), (0.4, 0.4, 0.4)),
        ("entity", UNLIT, (1, 0, 0, 0), (1, 0, 0)),
        ("entity_alphablend", UNLIT, (1, 0, 0, 0.2), (0.52, 0.32, 0.32)),
        ("entity_alphablend", UNLIT | {"color": colour(1, 1, 1, 0.5)}, RED, (0.7, 0.2, 0.2)),
        ("blending", UNLIT, (1, 0, 0, 0.2), (0.52, 0.32, 0.32)),
        ("adding", UNLIT, (0.2, 0, 0, 1), (0.6, 0.4, 0.4)),
        ("child", UNLIT, (1, 0, 0, 0), (1, 0, 0)),
        ("sheep", UNLIT | {"color": colour(0, 0, 1, 1)}, (1, 1, 1, 0.2), (0.8, 0.8, 1)),
        ("entity_emissive_alpha", {}, (1, 0, 0, 0), (1, 0, 0)),
        ("entity_emissive_alpha", {}, (0, 0, 0, 0), (0.4, 0.4, 0.4)),
        ("entity_emissive", {"light_color_multiplier": 0}, (1, 0, 0, 0.4), (0.6, 0, 0)),
        ("entity_alphatest", UNLIT | {"color": colour(0.5, 1, 0, 1)}, WHITE, (0.5, 1, 0)),
        ("entity_alphatest", UNLIT | {"overlay_color": colour(0, 0, 1, 0.25)}, RED, (0.75, 0, 0.25)),
    ],
)
def test_a_second_layer_lies_over_a_grey_one_as_its_material_says(tmp_path, material, layer, texel, seen):
    second = layer | {"textures": ["Texture.t1"], "materials": [{"*": "Material.default"}, {"bo*": "Material.other"}]}
    pack(tmp_path, [UNLIT, second], [GREY, texel], materials={"default": "entity", "other": material})
    write(tmp_path / "materials/entity.material", json.dumps({"materials": OWN_MATERIALS}).encode())
    assert front_colour(tmp_path) == pytest.approx(seen, abs=0.005)


@pytest.mark.parametrize(("material", "seen"), [("entity", BACKGROUND), ("entity_nocull", (1, 0, 0))])
def test_the_back_of_a_face_is_drawn_only_without_culling(tmp_path, material, seen):
    only_far_side = BODY | {"cubes": [BODY["cubes"][0] | {"uv": {"south": {"uv": [0, 0], "uv_size": [1, 1]}}}]}
    pack(tmp_path, [UNLIT], bones=[only_far_side], materials={"default": material})
    assert front_colour(tmp_path) == pytest.approx(seen)


@pytest.mark.parametrize(("material", "seen"), [("scrolling", BLUE), ("entity_alphatest", GREEN)])
def test_uv_anim_moves_the_texture_or_a_warning_says_why_not(tmp_path, material, seen):
    # The middle of the face has u = 0.375, which becomes 0.375 * 0.5 + 1.5, and so lies in the third texel.
    front = BODY | {"cubes": [BODY["cubes"][0] | {"uv": {"north": {"uv": [1, 0], "uv_size": [1, 1]}}}]}
    layer = UNLIT | {"uv_anim": {"offset": [1.5, 0], "scale": [0.5, 1]}}
    pack(tmp_path, [layer], [[RED, GREEN, BLUE, WHITE]], [front], materials={"default": material})
    write(tmp_path / "materials/entity.material", json.dumps({"materials": OWN_MATERIALS}).encode())
    report = Report()
    assert front_colour(tmp_path, report=report) == pytest.approx(seen[:3])
    assert ["uv_anim" in finding.message for finding in report.findings] == [True] * (seen is GREEN)


@pytest.mark.parametrize(("material", "seen"), [("entity_multitexture", GREEN), ("entity_alphatest_glint", RED)])
def test_a_further_texture_counts_only_for_a_material_that_takes_several(tmp_path, material, seen):
    pack(tmp_path, [UNLIT | {"textures": ["Texture.t0", "Texture.t1"]}], [RED, GREEN], materials={"default": material})
    assert front_colour(tmp_path) == pytest.approx(seen[:3])


def test_hidden_parts_and_the_scale_follow_the_inputs(tmp_path):
    layer = {"part_visibility": [{"hat": "q.is_saddled"}]}
    pack(tmp_path, [layer], bones=[BODY, HAT], scripts={"scale": "0.5", "scaleY": "3"})
    assert box_of(settled(tmp_path).surfaces()).tolist() == [[-4, 0, -4], [4, 24, 4]]
    assert box_of(settled(tmp_path, inputs={"q.is_saddled": 1}).surfaces())[1, 1] == 30


def test_an_entity_is_drawn_after_its_spawn_and_between_its_blinks(tmp_path):
    clips = {
        "rise": {"animation_length": 6, "bones": {"body": {"scale": {"0": [0, 0, 0], "6": [1, 1, 1]}}}},
        "stand": {"loop": True, "bones": {"body": {"position": [0, 5, 0]}}},
    }
    states = {
        "default": {"animations": ["rise"], "transitions": [{"up": "q.all_animations_finished"}]},
        "up": {"animations": ["stand"]},
    }
    blink = {"part_visibility": [{"hat": "q.life_time > 9.9"}]}
    pack(tmp_path, [blink], bones=[BODY, HAT], clips=clips, states=states)
    assert box_of(settled(tmp_path).surfaces())[:, 1].tolist() == [5, 21]
    (picture,), _, codes = preview(tmp_path, tmp_path / "a.png")
    assert has_label(picture, "ns:mob stand 9.75 s up") and not codes


ENDLESS = {"default": {"animations": ["main"]}}


@pytest.mark.parametrize(
    "fields",
    [{"render_controllers": []}, {"layers": [{"part_visibility": [{"*": False}]}]}, {"states": ENDLESS}],
    ids=["no render controller", "never seen", "cannot run"],
)
def test_an_entity_that_the_game_would_not_show_is_still_drawn_with_a_warning(tmp_path, fields):
    (picture,), _, codes = preview(pack(tmp_path, **fields), tmp_path / "a.png")
    assert codes == ["not-drawn"] and where(picture, 0).mean() > 0.3


def test_a_sheet_catches_a_short_state_and_names_it(tmp_path):
    states = {
        "default": {"transitions": [{"flash": "v.attack_time > 0.5 && q.life_time < 1"}]},
        "flash": {"transitions": [{"default": "v.attack_time > 0.6"}]},
    }
    layer = {"textures": ["v.attack_time > 0.5 && v.attack_time <= 0.6 && q.life_time < 1 ? Texture.t1 : Texture.t0"]}
    pack(tmp_path, [layer], [RED, BLUE], states=states)
    (sheet,), _, _ = preview(tmp_path, tmp_path / "a.png", scenario="attack")
    cells = [cell for row in np.split(sheet, 2) for cell in np.split(row, 6, axis=1)]
    blue = next(cell for cell in cells if where(cell, 2).any())
    assert has_label(cells[0], "attack 0.00 s default") and has_label(blue, "0.67 s flash")
    assert has_label(cells[-1], "4.00 s default")


def test_a_tour_has_a_row_for_each_thing_that_the_entity_reacts_to(tmp_path):
    pack(tmp_path, [{"textures": ["q.is_in_water ? Texture.t1 : Texture.t0"]}], [RED, BLUE])
    (sheet,), _, _ = preview(tmp_path, tmp_path / "a.png", scenario="tour")
    standing, swimming = np.split(sheet, 2)
    assert not where(standing, 2).any() and not where(swimming, 0).any() and has_label(swimming, "swim 1.50 s")


def test_an_animation_is_one_round_of_the_motion_without_a_seam(tmp_path):
    frames, seconds, codes = preview(pack(tmp_path, clips={"swing": SWING}), tmp_path / "a.png", is_animated=True)
    assert sum(seconds) == pytest.approx(360 / 240) and len(frames) == 30 and not codes
    outlines = where(frames, 0)
    changes = (outlines != np.roll(outlines, 1, axis=0)).sum(axis=(1, 2))
    assert changes.min() > 0 and changes[0] <= 1.05 * changes[1:].max()


def test_what_happens_only_once_is_not_lost_to_a_loop(tmp_path):
    pack(tmp_path, [{"textures": ["q.is_alive ? Texture.t0 : Texture.t1"]}], [GREEN, BLUE], clips={"swing": SWING})
    report = Report()
    run = record_chosen(Input.at(tmp_path, report), request(scenario="die", is_animated=True), report)
    assert [moment.time for moment in run.loop(keeps_the_start=True)][::240] == [0, 4]


def test_a_clip_is_animated_without_its_last_frame(tmp_path):
    rise = {"animation_length": 0.6, "bones": {"body": {"position": {"0": [0, 0, 0], "0.6": [0, 16, 0]}}}}
    frames, seconds, _ = preview(
        pack(tmp_path, clips={"rise": rise}), tmp_path / "a.png", clip="rise", is_animated=True
    )
    assert seconds == pytest.approx([0.05] * 12) and has_label(frames[-1], "0.55 s rise")
    assert (np.diff([np.nonzero(where(frame, 0))[0].mean() for frame in frames]) < -5).all()


def test_only_the_start_of_an_endless_clip_is_drawn(tmp_path):
    pack(tmp_path, clips={"swing": SWING | {"animation_length": 9e8}})
    _, seconds, codes = preview(tmp_path, tmp_path / "a.png", clip="swing", is_animated=True)
    assert seconds == pytest.approx([0.05] * 100) and codes == ["not-drawn"]


def test_short_clips_beside_a_long_one_do_not_take_an_animation_past_its_limit():
    # The short clips keep 12 frames each and the pose 1, which leaves 475 of the 500.
    assert contact_sheet._frame_counts([100, 0.5, 0.5, 0]) == [475, 12, 12, 1]


def test_a_label_leaves_out_default_if_it_can_name_a_clip(tmp_path):
    pack(tmp_path, clips={"swing": SWING}, states={"default": {"animations": ["swing"]}})
    assert settled(tmp_path).states == "swing"


def test_a_preview_tells_of_unset_properties_and_reads_inputs_as_a_simulation_does(tmp_path):
    pack(tmp_path, [UNLIT | {"textures": ["q.property('ns:coat') == 'blue' ? Texture.t1 : Texture.t0"]}], [RED, BLUE])
    assert preview(tmp_path, tmp_path / "a.png")[2] == ["unset-inputs"]
    assert front_colour(tmp_path, inputs={"q.property('ns:coat')": "blue"}) == pytest.approx([0, 0, 1])
    assert "unused-input" in preview(tmp_path, tmp_path / "a.png", inputs={"q.property('ns:caot')": "blue"})[2]


def test_an_item_hangs_from_the_raised_hand_of_the_plain_humanoid(tmp_path):
    # The hand lies (-1, -7, 1) from the shoulder at (-5, 22, 0), and the arm swings forwards by 15 degrees.
    sin, cos = np.sin(np.radians(15)), np.cos(np.radians(15))
    moment = settled(pack(tmp_path, bones=[GRIP], root="attachable"))
    assert box_of(moment.surfaces()).mean(axis=0) == pytest.approx([-6, 22 - 7 * cos - sin, cos - 7 * sin])
    assert box_of(moment.holder_surfaces())[:, 1] == pytest.approx([0, 32])


def test_in_first_person_an_item_lands_where_the_hand_is_on_the_screen(tmp_path):
    pack(tmp_path, bones=[GRIP], root="attachable")
    moment = settled(tmp_path, is_first_person=True)
    assert box_of(moment.surfaces()).mean(axis=0) == pytest.approx([11.44, 16.85, 16.22], abs=0.01)
    assert not moment.holder_surfaces()
    (picture,), _, _ = preview(tmp_path, tmp_path / "a.png", is_first_person=True)
    rows, columns = np.nonzero(where(picture[18:], 0))
    pixels_a_unit = 256 / np.tan(np.radians(70.25 / 2)) / 16.22
    expected = (455 + 11.44 * pixels_a_unit, 256 + (27.41 - 16.85) * pixels_a_unit)
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=3)


@pytest.mark.parametrize(("needs_the_game", "hand"), [(False, [-10, 46, 0]), (True, [-6, 14.98, -0.85])])
def test_the_player_of_the_pack_holds_the_item_unless_it_needs_the_files_of_the_game(tmp_path, needs_the_game, hand):
    bones = [BODY, {"name": "rightItem", "parent": "body", "pivot": [-5, 20, 0]}]
    lift = {"loop": True, "bones": {"body": {"position": [0, 3, 0]}}}
    animations = {"lift": "animation.player.lift"} | (
        {"root": "controller.animation.player.root"} if needs_the_game else {}
    )
    scripts = {"animate": list(animations), "scale": "2"}
    pack(
        tmp_path,
        bones=bones,
        clips={"lift": lift},
        identifier="minecraft:player",
        animations=animations,
        scripts=scripts,
    )
    pack(tmp_path, bones=[GRIP], root="attachable")
    assert box_of(settled(tmp_path, entity="mob").surfaces()).mean(axis=0) == pytest.approx(hand, abs=0.01)


def test_in_first_person_armour_is_drawn_only_on_the_arm(tmp_path):
    sleeve = {
        "name": "rightArm",
        "pivot": [-5, 22, 0],
        "cubes": [{"origin": [-9, 11, -3], "size": [6, 6, 6], "uv": [0, 0]}],
    }
    helmet = BODY | {"name": "head", "pivot": [0, 8, 0]}
    pack(tmp_path, bones=[helmet, sleeve], root="attachable", scripts={"parent_setup": "v.helmet_layer_visible = 0;"})
    assert [len(surface.triangles) for surface in settled(tmp_path).surfaces()] == [24]
    moment = settled(tmp_path, is_first_person=True)
    assert [len(surface.triangles) for surface in (*moment.surfaces(), *moment.holder_surfaces())] == [12, 12]
    assert box_of(moment.surfaces())[0, 2] > 10


WORN = {"root": "attachable", "scripts": {"parent_setup": "v.helmet_layer_visible = 0;"}}


def test_armour_that_is_bound_to_its_slot_sits_on_the_head(tmp_path):
    assert box_of(settled(pack(tmp_path, bones=[GRIP], **WORN)).surfaces()).mean(axis=0) == pytest.approx([0, 24, 0])


def test_armour_with_a_geometry_of_the_game_is_drawn_without_the_game(tmp_path):
    pack(tmp_path, geometry={"default": "geometry.player.armor.chestplate"}, **WORN)
    assert box_of(settled(tmp_path).surfaces()) == pytest.approx(np.array([[-9, 10.99, -3.01], [9, 25.01, 3.01]]))


def test_without_a_render_controller_of_the_game_the_first_texture_is_drawn(tmp_path):
    pack(tmp_path, textures=[BLUE, RED], render_controllers=["controller.render.parrot"])
    assert front_colour(tmp_path) == pytest.approx([0, 0, FRONT_LIGHT])


def test_a_texture_mesh_is_as_thick_as_a_pixel_where_it_is_painted(tmp_path):
    texture = np.zeros((4, 4, 4))
    texture[1:3, 2] = RED
    pack(tmp_path, textures=[texture], bones=[{"name": "a", "pivot": [0, 0, 0], "texture_meshes": [{"texture": "t0"}]}])
    surfaces = settled(tmp_path).surfaces()
    views = [rasterizer.View(surfaces, heading, pitch=pitch) for heading, pitch in ((0, 0), (90, 0), (0, 90))]
    # A pixel of the model covers 4 by 4 of the picture's.
    assert [rasterizer.draw_view(view, 64, np.zeros(3), 64)[..., 3].sum() / 16 for view in views] == [1, 2, 2]


def test_a_floor_that_reaches_behind_the_eye_is_drawn_in_perspective():
    corners = np.array([(-9, -2, -1), (9, -2, -1), (9, 6, -1), (-9, 6, -1)], dtype=float)[[[0, 1, 2], [0, 2, 3]]]
    uvs = (corners[..., [1, 1]] + 2) / 8
    floor = rasterizer.TexturedTriangles(corners, uvs, np.array([[RED, BLUE]], dtype=float))
    view = rasterizer.View([floor], 0, pitch=0, is_lit=False, lens=Lens(np.zeros(3), 90, 1))
    column = rasterizer.draw_view(view, 48, np.zeros(3), 1)[:, 24]
    # What is d ahead lies 24 / d rows below the middle. The floor ends at 6, and changes its colour at 2.
    assert np.flatnonzero(column[:, 2]).tolist() == list(range(28, 36))
    assert np.flatnonzero(column[:, 0]).tolist() == list(range(36, 48))


@pytest.mark.parametrize(
    ("path", "flags", "message"),
    [
        ("pack", {"scenario": "dance"}, "no scenario"),
        ("pack", {"inputs": {"q.a": "1 +"}}, "cannot be set"),
        ("pack", {"is_first_person": True}, "first person"),
        ("pack", {"scenario": "walk", "clip": "all"}, "cannot go with --clip"),
        ("pack", {"inputs": {"q.a": 1}, "geometry": "mob"}, "cannot go with --geometry"),
        ("lone.json", {"scenario": "walk"}, "needs a Bedrock client entity"),
        ("lone.json", {"is_animated": True}, "no clip"),
        ("endless", {"scenario": "stand"}, "plays itself"),
    ],
)
def test_a_flag_that_cannot_apply_is_an_error_and_nothing_is_written(tmp_path, path, flags, message):
    pack(tmp_path / "endless", states=ENDLESS)
    write(tmp_path / "lone.json", (pack(tmp_path / "pack") / "models/mob.json").read_bytes())
    with pytest.raises(BlockrigError, match=message):
        write_preview(tmp_path / path, tmp_path / "a.png", request(**flags))
    assert not (tmp_path / "a.png").exists()


@pytest.mark.parametrize("path", ["entity/mob.json", "models/mob.json", "animations/mob.json"])
def test_any_file_of_an_entity_runs_it(tmp_path, path):
    pack(tmp_path, [{"textures": ["q.is_baby ? Texture.t1 : Texture.t0"]}], [RED, BLUE], clips={"swing": SWING})
    pack(tmp_path, identifier="ns:another")
    (picture,), _, _ = preview(tmp_path / path, tmp_path / "a.png", inputs={"q.is_baby": 1})
    assert where(picture, 2).any() and not where(picture, 0).any()


def test_the_users_texture_takes_the_place_of_the_skin_alone(tmp_path):
    hat = {"textures": ["Texture.t1"], "part_visibility": [{"body": False}]}
    pack(tmp_path, [{}, hat], [RED, BLUE, GREEN], [BODY, HAT])
    (picture,), _, _ = preview(tmp_path, tmp_path / "a.png", texture=tmp_path / "textures/mob2.png")
    assert [where(picture, channel).any() for channel in range(3)] == [False, True, True]


def test_numbers_too_large_to_draw_do_no_harm(tmp_path):
    huge = "math.pow(10, 300)"
    layer = {"color": colour(huge, 0, 0, huge), "uv_anim": {"offset": [huge, 0], "scale": [huge, 1]}}
    pack(tmp_path, [layer], materials={"default": "own"}, scripts={"scale": huge, "scaleX": huge})
    (sheet,), _, _ = preview(tmp_path, tmp_path / "a.png", scenario="stand")
    assert where(sheet, 0).any()


def test_a_picture_that_is_no_preview_is_kept(tmp_path):
    out = pack(tmp_path, textures=[RED, BLUE]) / "textures/mob1.png"
    blue, green = out.read_bytes(), png.encode_png(np.array([[GREEN]], dtype=float))
    assert preview(tmp_path, out)[2] == ["backup-kept"]
    assert preview(tmp_path, out, scenario="stand")[2] == []
    out.write_bytes(green)
    assert preview(tmp_path, out)[2] == ["backup-kept"]
    assert {path.suffix: path.read_bytes() for path in out.parent.glob("*.bak*")} == {".bak": blue, ".bak1": green}
    assert write_preview(tmp_path, out, request()).unchanged == [out]
