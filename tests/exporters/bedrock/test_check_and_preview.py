"""`check` and `preview` on packs that Blockrig did not write."""

import copy
import shutil

import numpy as np
import pytest

from blockrig import api
from support import files, scenes
from support.packs import Pack, paint, pixels

DESCRIPTION = "$.minecraft:client_entity.description"
FILES = {
    "manifest.json": {
        "header": {"name": "A", "version": [1, 0, 0], "uuid": "00000000-0000-0000-0000-000000000001"},
        "modules": [{"type": "resources", "uuid": "00000000-0000-0000-0000-000000000002"}],
    },
    "models/entity/a.json": files.MOB,
    "animations/a.json": files.animations(
        go={
            "bones": {"ARM": {"rotation": {"0.0": [0, 0, 0], "1.0": [0, 0, 90]}}},
            "particle_effects": {"0.0": {"effect": "puff", "locator": "end"}},
            "timeline": {"0.0": ["/say hi", "v.a = 1;"]},
        }
    ),
    "animation_controllers/a.json": {
        "animation_controllers": {
            "controller.animation.a": {"states": {"default": {"animations": ["go"], "transitions": [{"default": "0"}]}}}
        }
    },
    "render_controllers/a.json": {
        "render_controllers": {"controller.render.a": {"geometry": "Geometry.default", "textures": ["Texture.default"]}}
    },
    "entity/a.json": {
        "minecraft:client_entity": {
            "description": {
                "identifier": "ns:a",
                "geometry": {"default": "geometry.mob"},
                "textures": {"default": "textures/entity/pig/pig"},
                "animations": {"go": "animation.mob.go", "c": "controller.animation.a"},
                "particle_effects": {"puff": "minecraft:heart_particle"},
                "scripts": {
                    "animate": ["c", {"go": "q.is_baby"}],
                    "pre_animation": ["q.is_baby ? {", "v.b = 1;", "};"],
                },
                "render_controllers": ["controller.render.a"],
            }
        }
    },
}


def pack_with(folder, name=None, keys=(), value=None):
    documents = copy.deepcopy(FILES)
    if name:
        owner = documents[name]
        for key in keys[:-1]:
            owner = owner[key]
        owner[keys[-1]] = value
    for each, document in documents.items():
        files.write(folder / each, {"format_version": "1.10.0"} | document)
    return folder


def entity(*keys):
    return "entity/a.json", ("minecraft:client_entity", "description", *keys)


def renderer(key):
    return "render_controllers/a.json", ("render_controllers", "controller.render.a", key)


def clip(*keys):
    return "animations/a.json", ("animations", "animation.mob.go", *keys)


def test_a_sound_pack_has_no_findings_as_a_folder_or_an_archive(tmp_path):
    pack_with(tmp_path / "outer/pack")
    archive = shutil.make_archive(tmp_path / "a", "zip", tmp_path / "outer")
    assert [api.check_files(each).findings for each in (tmp_path / "outer/pack", tmp_path / "outer", archive)] == [
        []
    ] * 3


@pytest.mark.parametrize(
    ("place", "value", "code", "ending"),
    [
        (entity("geometry", "default"), "geometry.mbo", "dangling-reference", ".geometry.default"),
        (entity("textures", "default"), "textures/entity/a", "dangling-reference", ".textures.default"),
        (entity("textures", "default"), "textures/items/stik", "may-dangle", ".textures.default"),
        (entity("textures"), {"other": "textures/entity/pig/pig"}, "dangling-reference", ".render_controllers[0]"),
        (entity("animations", "x"), "animation.humanoid.mvoe", "dangling-reference", ".animations.x"),
        (entity("animations", "c"), "controller.animation.b", "dangling-reference", ".animations.c"),
        (entity("render_controllers"), ["controller.render.b"], "dangling-reference", ".render_controllers[0]"),
        (entity("scripts", "animate"), ["og"], "dangling-reference", ".animate[0]"),
        (entity("scripts", "animate"), [{"go": "q.a +"}], "bad-molang", ".animate[0].go"),
        (entity("scripts", "pre_animation"), ["v.a = (1;"], "bad-molang", ".pre_animation"),
        (entity("render_controllers"), [], "invalid-file", ".render_controllers"),
        (entity("animate"), ["go"], "odd-file", "description.animate"),
        (entity("geometry", "default"), "controller.render.default", "dangling-reference", ".geometry.default"),
        (renderer("geometry"), "Geometry.defualt", "dangling-reference", ".render_controllers[0]"),
        (renderer("textures"), ["Array.skins[0]"], "dangling-reference", ".textures[0]"),
        (renderer("overlay_color"), {"r": "1 +"}, "bad-molang", ".overlay_color.r"),
        (("animations/a.json", ("format_version",)), None, "invalid-file", ".format_version"),
        (("models/entity/a.json", ("format_version",)), "1.8.0", "invalid-file", ".format_version"),
        (entity("particle_effects"), {}, "effect-not-mapped", ".animations.go"),
        (entity("geometry"), ["geometry.mob"], "invalid-file", f"{DESCRIPTION}.geometry"),
        (clip("particle_effects", "0.0", "locator"), "nose", "unknown-locator", ".animations.go"),
        (clip("bones", "wing"), {"scale": 2}, "unused-track", ".animations.go"),
        (clip("bones"), {}, "invalid-file", ".bones"),
        (clip("bones", "ARM", "scale"), ["math.sine(1)", 1, 1], "bad-molang", ".scale[0]"),
        (clip("bones", "ARM", "rotation", "1.0"), {"post": [1, 2, 3]}, "plays-differently", ".1.0"),
        (clip("bones", "ARM", "rotation", "1.0"), {"vector": [1, 2, 3]}, "invalid-file", ".rotation"),
        (
            clip("bones", "ARM", "rotation", "0.0"),
            {"post": "v.a", "lerp_mode": "catmullrom"},
            "plays-differently",
            "ion",
        ),
        (("models/entity/a.json", ("minecraft:geometry", 0, "bones", 0, "binding")), "head", "bad-molang", ".binding"),
        (("models/entity/a.json", ("geometry.b:geometry.c",)), {}, "dangling-reference", "geometry.c"),
        (("manifest.json", ("header", "uuid")), "00000000-0000-0000-0000-000000000002", "invalid-file", "[0].uuid"),
        (("manifest.json", ("header", "uuid")), "mine", "invalid-file", ".header.uuid"),
        (
            ("animation_controllers/a.json", ("animation_controllers", "controller.animation.a", "initial_state")),
            "start",
            "dangling-reference",
            ".initial_state",
        ),
    ],
)
def test_each_fault_is_found_with_its_file_and_path(tmp_path, place, value, code, ending):
    (finding,) = api.check_files(pack_with(tmp_path, *place, value)).findings
    assert finding.code == code and finding.path.endswith(ending) and finding.file.startswith(str(tmp_path))


def test_one_entity_file_is_checked_against_its_pack_and_a_pack_needs_a_manifest(tmp_path):
    pack_with(tmp_path, *entity("geometry", "default"), "geometry.nope")
    assert files.codes(api.check_files(tmp_path / "entity/a.json")) == ["dangling-reference"]
    (pack_with(tmp_path) / "manifest.json").unlink()
    assert [each.file for each in api.check_files(tmp_path).errors] == [str(tmp_path / "manifest.json")]


@pytest.mark.parametrize(
    ("document", "code"),
    [
        (files.MOB | {"format_version": "1.16.0"}, "invalid-file"),
        (files.geometry({"name": "a", "cubes": [files.cube(uv={"up": {"uv_rotation": 90}})]}), "unsupported-setting"),
        (files.geometry({"name": "a", "mirror": True, "cubes": [files.cube()]}), "plays-differently"),
        (files.animations(a={"bones": {"a": {"scale": {"1.0": [1, 1, 1], "0.0": [2, 2, 2]}}}}), "invalid-file"),
        (files.animations(a={"bones": {"a": {"scale": {"0.0": 2}}}}), "invalid-file"),
    ],
)
def test_what_geckolib_lacks_is_found_only_for_geckolib(tmp_path, document, code):
    assert files.codes(api.check_files(files.write(tmp_path / "assets/ns/geo/a.json", document))) == [code]
    assert api.check_files(files.write(tmp_path / "a.json", document)).findings == []


def centre_of(picture, channel):
    """Column and row of the pixels in which one channel outweighs the others."""
    rows, columns = np.nonzero(picture[..., channel] > 2 * np.delete(picture[..., :3], channel, axis=2).max(axis=2))
    return columns.mean(), rows.mean()


def test_a_preview_shows_the_file_with_its_texture_the_right_way_round(tmp_path):
    """A red cube low on the model's right, and a blue one that rises on its left."""
    armature = scenes.rig({"body": (None, (0, 0, 0), (0, 0, 1)), "arm": ("body", (1, 0, 1), (1, 0, 2))})
    red = scenes.to_bone(scenes.box("red", at=(-16, 0, 0)), armature)
    blue = scenes.to_bone(scenes.box("blue", at=(16, 0, 16), uv=scenes.box_net((4, 6, 8), 0, 32)), armature, "arm")
    image = paint(scenes.textured(red, 64, 64), (1, 0, 0, 1))
    image.pixels[: 64 * 32 * 4] = (0, 0, 1, 1) * 64 * 32
    blue.data.materials.append(red.data.materials[0])
    scenes.key(armature.pose.bones["arm"], "location", {0: (0, 0, 0), 24: (0, 2, 0)}, "LINEAR")
    Pack(tmp_path / "p", armature, pack="entity")
    scenes.reset()

    for path in ("p", "p/models/entity/mob.geo.json", "p/entity/mob.entity.json"):
        assert api.preview(tmp_path / path, out=tmp_path / "a.png").findings == []
        front, back = np.split(pixels(tmp_path / "a.png"), 2, axis=1)
        assert centre_of(front, 0)[0] < centre_of(front, 2)[0] and centre_of(back, 0)[0] > centre_of(back, 2)[0]
        assert centre_of(front, 0)[1] > centre_of(front, 2)[1]
    api.preview(tmp_path / "p/animations/mob.animation.json", out=tmp_path / "b.png")
    cells = [cell for row in np.split(pixels(tmp_path / "b.png"), 2) for cell in np.split(row, 6, axis=1)]
    rises = np.diff([centre_of(cell, 2)[1] for cell in cells])
    assert rises.max() < -5 and np.ptp(rises) < 1.5 and np.ptp([centre_of(cell, 0)[1] for cell in cells]) == 0


def test_a_preview_says_what_it_cannot_find(tmp_path):
    pack_with(tmp_path)
    assert files.codes(api.preview(tmp_path, out=tmp_path / "a.png", clip="go")) == ["not-drawn"]
    with pytest.raises(api.BlockrigError, match=r"animation\.mob\.go"):
        api.preview(tmp_path, out=tmp_path / "b.png", clip="fly")
    assert not (tmp_path / "b.png").exists()


def test_a_preview_draws_a_texture_that_only_a_subpack_has(tmp_path):
    armature = scenes.rig({"body": (None, (0, 0, 0), (0, 0, 1))})
    paint(scenes.textured(scenes.to_bone(scenes.box("red"), armature), 64, 64), (1, 0, 0, 1))
    Pack(tmp_path / "p", armature, pack="entity")
    api.preview(tmp_path / "p", out=tmp_path / "a.png")
    shutil.move(tmp_path / "p/textures", tmp_path / "p/subpacks/fine/textures")
    assert api.preview(tmp_path / "p", out=tmp_path / "b.png").findings == []
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_a_preview_draws_the_clip_of_a_variant_on_that_variant(tmp_path):
    mob, cub = scenes.limb(), scenes.rig({"body": (None, (0, 0, 0), (0, 0, 1))}, "cub")
    scenes.to_bone(scenes.box("small"), cub)
    cub.data.blockrig.variant_of, cub.data.blockrig.variant_condition = mob, "q.is_baby"
    scenes.turn(cub, "body", {0: (0, 0, 0), 10: (40, 0, 0)})
    scenes.name_action(cub, "hop")
    Pack(tmp_path / "p", mob, pack="entity")
    drawn = {}
    for geometry in (None, "cub", "geometry.mob"):
        api.preview(tmp_path / "p", out=tmp_path / "a.png", clip="hop", geometry=geometry)
        drawn[geometry] = (tmp_path / "a.png").read_bytes()
    assert drawn[None] == drawn["cub"] != drawn["geometry.mob"]


@pytest.mark.parametrize("folder", ["p", "p.mcpack"])
def test_the_check_of_a_model_knows_the_names_in_its_own_pack(tmp_path, folder):
    armature = scenes.limb()
    armature.data.blockrig.material = "fur"
    armature.data.bones["arm"].blockrig.material = "scales"

    def unknown():
        return [
            each.args["name"] for each in api.check(armature, pack="entity").findings if each.code == "unknown-name"
        ]

    armature.data.blockrig.folder = str(tmp_path / folder)
    assert unknown() == ["fur", "scales"]
    file = files.write(tmp_path / "p/materials/entity.material", {"materials": {"version": "1.0.0", "fur:entity": {}}})
    assert unknown() == ["scales"]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [file]
