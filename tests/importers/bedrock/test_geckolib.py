"""GeckoLib's own rules, from import through check and preview to export."""

import math

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.render import png
from support import bedrock_game, geckolib_game, scenes
from support.drawing import sidebar
from support.exports import Export, assert_plays_the_same, read_json, refusal
from support.files import MOB, animations, codes, cube, geometry, imported, write
from support.round_trips import face_mismatch, playback_error, steps_of

GEOMETRY = MOB["minecraft:geometry"][0]


def for_geckolib(**clips):
    return animations(**clips) | {"geckolib_format_version": 2}


def turning(rotation, **fields):
    return {"bones": {"arm": {"rotation": rotation}}, **fields}


def smooth(*value):
    return {"post": list(value), "lerp_mode": "catmullrom"}


def assert_blender_shows(armature, clip, player=geckolib_game, avoid=()):
    angle, distance = playback_error(armature, lambda time: player.deformations(GEOMETRY, clip, time), avoid=avoid)
    assert angle <= 0.5 and distance <= 0.25


CLIPS = {
    "one smooth key": turning({"0.0": [0, 0, 0], "0.3": [60, 9, 0], "0.6": smooth(0, 50, 20), "1.0": [80, 0, 0]}),
    "late smooth start": turning({"0.5": smooth(0, 0, 40), "0.8": smooth(0, 0, -60), "1.0": smooth(0, 20, 0)}),
    "pre": turning({"0.0": [0, 0, 0], "0.5": smooth(0, 0, 70) | {"pre": [0, 40, 0]}, "1.0": {"pre": [0, 9, 0]}}),
    "file order": turning({"0.0": [0, 0, 0], "0.7": [0, 0, 50], "0.3": [0, 40, 0], "1.0": [0, -40, 0]}),
    "quint": turning({"0.0": [0, 0, 0], "1.0": {"vector": [0, 0, 90], "easing": "easeInQuint"}}),
    "molang": turning(
        [0, "v.t = q.anim_time;v.t ^ 2 * 40 % 50", "math.to_deg(q.anim_time) * 1 > 0"], animation_length=1
    ),
    "ignored": {
        "blend_weight": 0.5,
        "anim_time_update": "q.life_time % 3",
        "bones": {
            "body": {"rotation": {"0.0": [0, 0, 0], "1.0": [50, 0, 0]}},
            "arm": {"relative_to": {"rotation": "entity"}, "rotation": [0, 20, 0]},
            "TAIL": {"rotation": [0, 70, 0]},
        },
    },
}


@pytest.mark.parametrize("name", CLIPS)
def test_a_clip_plays_as_in_geckolib_and_so_do_its_exports(tmp_path, name):
    clip = CLIPS[name]
    armature, _ = imported(tmp_path, MOB, for_geckolib(a=clip))
    assert_blender_shows(armature, clip, avoid=steps_of(clip))
    assert_blender_shows(armature, Export(armature, "geckolib").clip, avoid=steps_of(clip))
    export = Export(armature)
    assert not {"blend_weight", "anim_time_update"} & export.clip.keys() and "TAIL" not in export.tracks
    if name == "molang":
        scenes.reset()
        assert_blender_shows(imported(tmp_path, MOB, animations(a=export.clip))[0], clip)
    else:
        assert_plays_the_same(export)


def test_the_worked_spline_midpoints(tmp_path):
    keys = {"0": [0, 0, 0], "1": [10, 0, 0], "2": smooth(30, 0, 0), "3": [0, 0, 0]}
    armature, _ = imported(tmp_path, MOB, for_geckolib(a={"bones": {"body": {"rotation": keys}}}))
    curve = scenes.curves(armature.animation_data.action)[0]
    # The spline goes through 10, 10, 30 and 0.
    assert [math.degrees(curve.evaluate(frame)) for frame in (12, 36, 60)] == pytest.approx([5, 21.875, 15], abs=1e-3)


def test_geckolibs_text_is_kept_through_a_new_preview(tmp_path):
    armature, report = imported(tmp_path, MOB, for_geckolib(a=CLIPS["molang"]))
    assert "written_for" in sidebar()["advanced_clips"]
    api.preview_molang(armature)
    assert not report.findings and Export(armature, "geckolib", strict=True).tracks == CLIPS["molang"]["bones"]
    assert_blender_shows(armature, CLIPS["molang"])
    armature.animation_data.action.blockrig.expressions[0].y = "1 + 2 > 2"
    armature.animation_data.action.blockrig.expressions[0].z = "0"
    api.preview_molang(armature)
    armature.animation_data.action.blockrig.written_for = "BEDROCK"
    assert Export(armature).warnings == {"molang-not-previewed"}


@pytest.mark.parametrize(
    "rotation",
    [
        ["-", 0, 0],
        ["math.sign(1)", 0, 0],
        {"1.0": [0, 0, 0], "0.0": [1, 1, 1]},
        {"0.0": [5]},
        {"0.0": [0, 0, 0], "1.0": {"vector": [9, 0, 0], "easing": "step", "easingArgs": [1]}},
    ],
)
def test_a_bad_clip_is_skipped_and_an_unknown_easing_is_linear(tmp_path, rotation):
    odd = turning({"0.0": [0, 0, 0], "1.0": {"vector": [0, 0, 90], "easing": "wobble"}})
    armature, report = imported(tmp_path, MOB, for_geckolib(bad=turning(rotation), odd=odd))
    assert sorted(codes(report)) == ["clip-skipped", "plays-differently"] and len(bpy.data.actions) == 1
    assert_blender_shows(armature, odd)
    (error,) = api.check_files(tmp_path / "file1.json").errors
    assert ".bad." in error.path


@pytest.mark.parametrize(
    "text",
    [
        "math.sign(q.anim_time - 0.5) * 30",
        "math.ease_in_sine(0, 80, q.anim_time)",
        "'a' == 'a' ? q.anim_time * 50",
        "q.in_range(q.life_time, 0.25, 2) * 20 - this",
    ],
)
def test_molang_that_geckolib_lacks_becomes_keys_if_it_depends_on_time_alone(tmp_path, text):
    armature, _ = imported(tmp_path, MOB, animations(a=turning([0, 0, text], animation_length=1)))
    export = Export(armature, "geckolib", strict=True)
    assert export.finding("molang-replaced").bone == "arm"
    assert_blender_shows(armature, export.clip)
    assert Export(armature).tracks["arm"]["rotation"][2] == text


@pytest.mark.parametrize(
    ("document", "to", "culprit"),
    [
        (animations(a=turning(["math.sign(q.is_baby)", 0, 0])), "geckolib", "query.is_baby"),
        (
            animations(a={"bones": {"arm": {"rotation": "v.a = math.sign(q.anim_time);", "position": "v.a"}}}),
            "geckolib",
            "variable.a",
        ),
        (for_geckolib(a=turning(["q.limb_swing", 0, 0])), "bedrock", "query.limb_swing"),
        (for_geckolib(a=turning({"0.0": ["q.health", 0, 0], "1.0": smooth(9, 0, 0)})), "bedrock", "query.health"),
    ],
)
def test_any_other_molang_that_the_target_lacks_is_an_error(tmp_path, document, to, culprit):
    (error,) = refusal(imported(tmp_path, MOB, document)[0], to)
    assert (error.code, error.bone) == ("molang-unsupported", "arm") and culprit in error.message


def test_a_query_that_a_mod_can_supply_is_written_with_a_warning(tmp_path):
    armature, _ = imported(tmp_path, MOB, animations(a=turning(["q.target_x_rotation", 0, 0], loop=True)))
    export = Export(armature, "geckolib")
    assert export.tracks["arm"]["rotation"][0] == "q.target_x_rotation" and export.warnings == {"unknown-name"}
    assert "query.target_x_rotation" in export.finding("unknown-name").message


def test_molang_with_other_inputs_is_translated(tmp_path):
    clip = turning([{"y": "q.health * 2 > 5 ? 30"}, {"y": ".5 * q.anim_time"}], animation_length=1)
    clip["bones"]["wing"] = {"scale": {"0.0": "q.health * .5"}}
    clip["bones"]["fin"] = {"scale": "math.sign(q.health)"}
    export = Export(imported(tmp_path, MOB, animations(a=clip))[0], "geckolib")
    for health, expected in ((2, 0.5), (3, 30.5)):
        names = {"query.health": health, "query.anim_time": 1}
        assert list(geckolib_game.value_at(export.tracks["arm"]["rotation"], 1, names)) == [0, expected, 0]
        assert list(geckolib_game.value_at(export.tracks["wing"]["scale"], 1, names)) == [health / 2] * 3
    assert "fin" not in export.tracks and '"fin"' in export.finding("fields-dropped").message


@pytest.mark.parametrize("written_for", ["BEDROCK", "GECKOLIB"])
def test_the_track_of_a_missing_bone_goes_to_bedrock_in_its_form(tmp_path, written_for):
    clip = {"bones": {"arm": {"scale": 2}, "tip": {"scale": 2}, "wing": {"rotation": {"0.0": {"vector": [1, 2, 3]}}}}}
    armature, _ = imported(tmp_path, MOB, for_geckolib(a=clip))
    armature.animation_data.action.blockrig.written_for = written_for
    assert Export(armature).tracks["wing"] == {"rotation": {"0.0": [1, 2, 3]}}


def test_a_loose_geometry_follows_the_clips_beside_it(tmp_path):
    model = write(tmp_path / "yak.geo.json", geometry(*GEOMETRY["bones"], name="geometry.unknown"))
    clips = write(tmp_path / "yak.animation.json", for_geckolib(a=CLIPS["molang"]))
    assert codes(api.preview(model, out=tmp_path / "out.png", clip="a")) == ["not-drawn"]
    api.import_files([model, clips])
    assert bpy.context.active_object.name == "yak"


def test_a_clip_without_a_length_never_ends(tmp_path):
    armature, _ = imported(tmp_path, MOB, for_geckolib(a=turning([0, 0, 30])))
    assert (Export(armature, "geckolib", strict=True).clip["loop"], Export(armature).clip["loop"]) == (False, True)
    armature.animation_data.action.blockrig.written_for = "BEDROCK"
    assert Export(armature, "geckolib").warnings == {"plays-differently"}


def test_keys_that_give_an_endless_clip_an_end_are_reported(tmp_path):
    clip = {
        "loop": True,
        "bones": {
            "arm": {"rotation": "math.sign(math.cos(q.anim_time * 180))"},
            "tip": {"rotation": "q.anim_time * 10"},
        },
    }
    assert Export(imported(tmp_path, MOB, animations(a=clip))[0], "geckolib").warnings == {"plays-differently"}


def test_bedrock_molang_that_parses_but_is_wrong_is_reported_on_import(tmp_path):
    assert codes(imported(tmp_path, MOB, animations(a=turning(["N/A", 0, 0])))[1]) == ["odd-file"]


def test_scripts_on_one_frame_get_their_own_times(tmp_path):
    clip = turning([0, 0, 9], animation_length=1, timeline={"0.5": ["roar", "shake"]})
    armature, _ = imported(tmp_path, MOB, for_geckolib(a=clip))
    assert codes(api.check_files(tmp_path / "file1.json")) == ["plays-differently"]
    assert Export(armature, "geckolib", strict=True).clip["timeline"] == {"0.499999": "roar", "0.5": "shake"}


def test_a_geometry_is_imported_as_geckolib_draws_it(tmp_path):
    sides = {"east": {"uv": [0, 0], "uv_size": [2, 6]}}
    cubes = [cube(), cube(rotation=[0, 30, 0]), cube(origin=[9, 9, 9], mirror=True, uv=sides)]
    bone = {"name": "a", "pivot": [0, 0, 0], "mirror": True, "texture_meshes": [{"texture": "a"}], "cubes": cubes}
    document = geometry(bone, name="geometry.unknown")
    document["minecraft:geometry"].append(GEOMETRY)
    report = api.import_files([write(tmp_path / "assets/zoo/geo/yak.geo.json", document)])
    assert sorted(codes(report)) == ["not-applied", "odd-file"]
    export = Export(None, "geckolib", namespace="zoo")
    mirrored = cube(origin=[9, 9, 9], uv={"west": {"uv": [2, 0], "uv_size": [-2, 6]}})
    drawn = {"bones": [bone | {"cubes": [cube(), cube(rotation=[0, 30, 0], pivot=[0, 0, 0]), mirrored]}]}
    assert face_mismatch(drawn, export.geometry) < 1e-3 and list(export.files) == ["assets/zoo/geo/yak.geo.json"]


@pytest.fixture
def mod(tmp_path):
    """A red ant and a blue bee, which differ only in the names of their files."""
    for name, colour in (("ant", (1, 0, 0, 1)), ("bee", (0, 0, 1, 1))):
        write(tmp_path / f"assets/zoo/geo/{name}.geo.json", geometry(*GEOMETRY["bones"], name="geometry.unknown"))
        clips = {"animations": {f"{name}_idle": turning({"0.0": [0, 0, 0], "1.0": [0, 0, 40]})}}
        write(tmp_path / f"assets/zoo/animations/{name}_animations.json", clips)
        for folder, size, pixel in (("entity", 64, colour), ("item", 16, (0, 1, 0, 1))):
            (tmp_path / f"assets/zoo/textures/{folder}").mkdir(parents=True, exist_ok=True)
            picture = png.encode_png(np.full((size, size, 4), pixel, float))
            (tmp_path / f"assets/zoo/textures/{folder}/{name}.png").write_bytes(picture)
    return tmp_path


@pytest.mark.parametrize(("name", "channel"), [("ant", 0), ("bee", 2)])
def test_a_preview_pairs_a_mods_files_by_name(mod, name, channel):
    for path, options in (
        (f"assets/zoo/animations/{name}_animations.json", {}),
        (f"assets/zoo/geo/{name}.geo.json", {"clip": f"{name}_idle"}),
        ("", {"geometry": name}),
    ):
        assert not api.preview(mod / path, out=mod / "out.png", **options).findings
        pixels = np.array(bpy.data.images.load(str(mod / "out.png")).pixels).reshape(-1, 4)[:, :3]
        assert set(pixels[np.ptp(pixels, axis=1) > 0.3].argmax(axis=1)) == {channel}


def test_a_model_of_a_mod_is_chosen_by_its_file_and_goes_back_there(mod):
    with pytest.raises(api.BlockrigError) as caught:
        api.import_files([mod])
    assert caught.value.report.choices == ["ant", "bee"]
    api.import_files([mod], geometry="bee")
    assert [action.name for action in bpy.data.actions] == ["bee_idle"]
    report = api.export(None, "geckolib", out=mod, namespace="zoo")
    assert {path.name for path in report.files if path.suffix} == {"bee.geo.json", "bee_animations.json"}


def test_an_export_gives_the_file_a_version_that_geckolib_knows(tmp_path):
    file = write(tmp_path / "assets/zoo/geo/mob.geo.json", geometry(name="geometry.old") | {"format_version": "1.16.0"})
    api.export(scenes.limb(), "geckolib", out=tmp_path, namespace="zoo")
    assert read_json(file)["format_version"] == "1.21.0" and api.check_files(tmp_path).ok


def test_check_finds_a_track_in_another_case(mod):
    assert not api.check_files(mod).findings
    write(mod / "assets/zoo/animations/bee_animations.json", animations(a={"bones": {"Arm": {"scale": 2}}}))
    assert codes(api.check_files(mod)) == ["unused-track"]


def wearable(tmp_path, *bones):
    document = geometry(*({"pivot": [0, 12, 0], "cubes": [cube()]} | bone for bone in bones))
    return imported(tmp_path, document)[0]


@pytest.mark.parametrize(
    ("slot", "bones", "expected"),
    [
        ("helmet", [{"name": "hat"}], {"hat": "armorHead", "armorHead": None}),
        ("boots", [{"name": "leftLeg"}], {"leftLeg": "armorLeftBoot", "armorLeftBoot": None}),
        (
            "auto",
            [{"name": "body"}, {"name": "rightArm", "parent": "body"}],
            {"body": "armorBody", "armorBody": None, "rightArm": "armorRightArm", "armorRightArm": None},
        ),
        ("auto", [{"name": "armorHead"}], {"armorHead": None}),
    ],
)
def test_armour_hangs_from_geckolibs_bones_where_it_was_modelled(tmp_path, slot, bones, expected):
    armature = wearable(tmp_path, *bones)
    plain = [corners for _, corners in bedrock_game.faces(Export(armature).geometry)]
    armature.data.blockrig.armor_slot = slot
    report = api.export(armature, "geckolib", out=tmp_path / "out", pack="armor", namespace="ns")
    (written,) = read_json(tmp_path / "out/assets/ns/geo/mob.geo.json")["minecraft:geometry"]
    assert {bone["name"]: bone.get("parent") for bone in written["bones"]} == expected
    assert np.allclose([corners for _, corners in bedrock_game.faces(written)], plain) and not report.warnings


@pytest.mark.parametrize("to", ["geckolib", "bedrock"])
@pytest.mark.parametrize(("moved", "left_behind"), [("body", ["rightArm"]), ("rightArm", []), ("cape", [])])
def test_armour_that_follows_the_wearer_and_not_its_moving_parent_is_reported(tmp_path, to, moved, left_behind):
    children = [{"name": name, "parent": "body"} for name in ("rightArm", "cape")]
    children.append({"name": "head", "parent": "body", "cubes": []})
    armature = wearable(tmp_path, {"name": "body"}, *children)
    scenes.turn(armature, moved, {0: (0, 0, 0), 10: (40, 0, 0)})
    report = api.check(armature, to, pack="armor", namespace="ns")
    assert [each.bone for each in report.warnings if each.code == "follows-holder"] == left_behind


def test_cubes_beside_the_armour_bones_are_reported(tmp_path):
    armature = wearable(tmp_path, {"name": "armorBody"}, {"name": "cape"})
    report = api.export(armature, "geckolib", out=tmp_path / "out", pack="armor", namespace="ns")
    assert [(each.code, each.bone) for each in report.warnings] == [("not-worn", "cape")]
    assert codes(api.check_files(tmp_path / "out")) == ["not-worn"]


def test_geckolib_5_gets_its_pack_formats_and_its_default_folders(tmp_path):
    armature, _ = imported(tmp_path, MOB, for_geckolib(a=CLIPS["quint"]))
    assert "default_folders" in sidebar()["pack"]
    out = tmp_path / "out"
    api.export(armature, "geckolib", out=out, pack="armor", namespace="ns")
    assert read_json(out / "pack.mcmeta")["pack"]["pack_format"] == 15
    armature.data.blockrig.geckolib_5 = armature.data.blockrig.default_folders = True
    report = api.export(armature, "geckolib", out=out, pack="armor", namespace="ns")
    assert sorted(path.relative_to(out).as_posix() for path in report.files if path.suffix) == [
        "assets/ns/geckolib/animations/item/armor/mob.animation.json",
        "assets/ns/geckolib/models/item/armor/mob.geo.json",
        "assets/ns/textures/item/armor/mob.png",
        "pack.mcmeta",
    ]
    formats = {"pack_format": 55, "supported_formats": [55, 88], "min_format": 55, "max_format": 88}
    assert formats.items() <= read_json(out / "pack.mcmeta")["pack"].items()


def test_a_loop_type_of_a_mods_own_is_named(tmp_path):
    _, report = imported(tmp_path, MOB, for_geckolib(a=turning({"0.0": [0, 0, 0], "1.0": [9, 0, 0]}, loop="bounce")))
    assert ['"bounce"' in finding.message for finding in report.warnings] == [True]
