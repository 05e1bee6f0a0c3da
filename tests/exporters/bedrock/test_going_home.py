"""Blocks, models of mods and lone files that are imported from a pack, and exported back into it."""

import json
import shutil

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene.settings import versions
from support import scenes
from support.exports import read_json
from support.packs import edit, pixels

RED, GREEN, BLUE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]
SIDES = ("north", "south", "east", "west", "up", "down")
# The key at 0.25 lies on the line between its neighbours, so an export would leave it out.
KEYS = {"0.0": [0, 0, 0], "0.25": [15, 0, 0], "0.5": [30, 0, 0], "1.0": [0, 0, 0]}
CLIP = {"loop": True, "animation_length": 1, "bones": {"body": {"rotation": KEYS}}}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def new_image(colour, width=16):
    image = bpy.data.images.new("paint", width, 16, alpha=True)
    repaint(image, colour)
    return image


def repaint(image, colour=GREEN):
    image.pixels = [channel / 255 for channel in colour] * (image.size[0] * image.size[1])
    image.pack()


def save(path, colour, width=16):
    image = new_image(colour, width)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(image.packed_file.data)[: image.packed_file.size])
    bpy.data.images.remove(image)


def geometry(identifier, uv=(0, 0), pivot=(0, 0, 0)):
    bones = [{"name": "body", "pivot": pivot, "cubes": [{"origin": [-2, 0, -2], "size": [4, 4, 4], "uv": uv}]}]
    described = {"identifier": identifier, "texture_width": 16, "texture_height": 16}
    described |= {"visible_bounds_width": 4, "visible_bounds_height": 4, "visible_bounds_offset": [0, 0, 0]}
    return {"format_version": "1.12.0", "minecraft:geometry": [{"description": described, "bones": bones}]}


def clips(*names):
    return {"format_version": "1.8.0", "animations": dict.fromkeys(names, CLIP)}


def manifest(folder, digit, kind):
    uuid = digit * 8 + f"-{digit * 4}" * 3 + "-" + digit * 12
    header = {"name": "Zoo", "uuid": uuid, "version": [1, 0, 0], "min_engine_version": [1, 21, 0]}
    module = {"type": kind, "uuid": "f" + uuid[1:], "version": [1, 0, 0]}
    write(folder / "manifest.json", {"format_version": 2, "header": header, "modules": [module]})


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if ".blend" not in path.name}


def imported(*paths, **choice):
    scenes.reset()
    api.import_files(paths, **choice)
    return next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")


def exported(watched, out, warnings=(), **options):
    """The files below `watched` that an export changes, without backups. A second export must change none."""
    before = files_in(watched)
    report = api.export(None, None, out=out, **options)
    assert [finding.code for finding in report.warnings] == list(warnings)
    after = files_in(watched)
    api.export(None, None, out=out, **options)
    assert files_in(watched) == after
    return sorted(name for name in before | after if before.get(name) != after.get(name) and ".bak" not in name)


def shown_image(material):
    return next(node for node in material.node_tree.nodes if node.type == "TEX_IMAGE")


def raise_cube(armature):
    armature.children[0].data.transform(np.diag([1, 1, 1.5, 1]).tolist())


def change_clip(name):
    curve = next(curve for curve in scenes.curves(bpy.data.actions[name]) if len(curve.keyframe_points) > 2)
    curve.keyframe_points[1].co.y += 0.3
    curve.update()


def first_cube(path):
    return read_json(path)["minecraft:geometry"][0]["bones"][0]["cubes"][0]


def mod(folder, models="geo/mobs", animations="animations/mobs", identifier="geometry.unknown"):
    """A mod, and the names of its bear's files. None of them is where Blockrig would put it."""
    top = "assets/wild"
    names = (
        f"{top}/{models}/bear.geo.json",
        f"{top}/{animations}/bear_animations.json",
        f"{top}/textures/mob/bear/bear.png",
    )
    write(folder / names[0], geometry(identifier))
    write(folder / f"{top}/{models}/owl.geo.json", geometry(identifier, pivot=(0, 9, 0)))
    write(folder / names[1], clips("walk", "animation.bear.nod"))
    save(folder / names[2], RED)
    save(folder / f"{top}/textures/mob/bear/bear_angry.png", BLUE)
    return names


@pytest.mark.parametrize(
    ("folders", "identifier", "source"),
    [
        (("geo/mobs", "animations/mobs"), "geometry.unknown", "folder"),
        (("geo", "animations"), "geometry.teddy v2 - Converted", "files"),
        (("geckolib/models/entity", "geckolib/animations/entity"), "geometry.custom_model", "archive"),
    ],
)
def test_each_change_to_a_mods_model_reaches_its_own_file(tmp_path, folders, identifier, source):
    root = tmp_path / "resources"
    model, animations, texture = mod(root, *folders, identifier)
    if source == "files":
        bear = imported(root / model, root / animations)
    else:
        bear = imported(
            root if source == "folder" else shutil.make_archive(tmp_path / "mod", "zip", root), geometry="bear"
        )
    assert exported(root, root) == exported(root, root, pack="entity", namespace="wild") == []

    change_clip("walk")
    assert exported(root, root) == exported(root, root, geometry=False) + [animations]
    written = read_json(root / animations)["animations"]
    assert written["animation.bear.nod"] == CLIP != written["walk"]
    raise_cube(bear)
    assert exported(root, root) == [model]
    assert len(read_json(root / model)["minecraft:geometry"]) == 1 and first_cube(root / model)["size"] == [4, 6, 4]
    repaint(shown_image(bear.children[0].active_material).image)
    assert exported(root, root, ["unsupported-setting"]) == []
    assert exported(root, root, pack="entity") == [texture]
    assert pixels(root / texture)[5, 5].tolist() == GREEN


def test_a_mods_model_keeps_its_paths_in_another_pack_until_its_settings_say_otherwise(tmp_path):
    names = mod(tmp_path / "mod")
    stored = imported(tmp_path / "mod", geometry="bear").data.blockrig
    assert exported(tmp_path / "a", tmp_path / "a", pack="entity") == sorted([*names, "pack.mcmeta"])
    moved = sorted(name.replace("wild", "tame") for name in names)
    assert exported(tmp_path / "b", tmp_path / "b", pack="entity", namespace="tame") == [*moved, "pack.mcmeta"]
    stored.geckolib_5 = True
    in_5 = ["assets/wild/geckolib/animations/bear.animation.json", "assets/wild/geckolib/models/bear.geo.json"]
    assert exported(tmp_path / "c", tmp_path / "c", pack="entity") == [*in_5, names[2], "pack.mcmeta"]
    stored.geckolib_5, stored.name = False, "panda"
    assert exported(tmp_path / "mod", tmp_path / "mod", pack="entity") == [
        "assets/wild/animations/mobs/panda.animation.json",
        "assets/wild/geo/mobs/panda.geo.json",
        "assets/wild/textures/entity/panda.png",
        "pack.mcmeta",
    ]


def test_clips_return_to_the_files_of_a_mod_that_they_came_from(tmp_path):
    model, animations, _ = mod(tmp_path)
    shared = "assets/wild/animations/beasts.json"
    write(tmp_path / shared, clips("roar"))
    bear = imported(tmp_path / model)
    scenes.turn(bear, "body", {0: (0, 0, 0), 5: (40, 0, 0), 10: (0, 0, 0)})
    scenes.name_action(bear, "sniff")
    assert exported(tmp_path, tmp_path) == [animations]
    api.import_files(tmp_path / shared)
    assert exported(tmp_path, tmp_path) == []
    change_clip("roar")
    assert exported(tmp_path, tmp_path) == [shared]


def test_an_edit_that_is_taken_back_arrives_too_and_a_hand_edit_stays(tmp_path):
    _, animations, _ = mod(tmp_path)
    imported(tmp_path, geometry="bear")
    edit(tmp_path / animations, lambda file: file["animations"]["animation.bear.nod"].update(animation_length=2))
    bpy.data.actions["walk"].blockrig.loop = "ONCE"
    assert exported(tmp_path, tmp_path) == [animations]
    bpy.data.actions["walk"].blockrig.loop = "LOOP"
    assert exported(tmp_path, tmp_path) == [animations]
    written = read_json(tmp_path / animations)["animations"]
    assert written["walk"]["loop"] is True and written["animation.bear.nod"]["animation_length"] == 2


def shop(folder):
    """A block whose faces get their textures by an instance, by their side, by another's name, and from the game."""
    faces = {side: {"uv": [0, 0], "uv_size": [4, 4]} for side in SIDES}
    faces["north"]["material_instance"] = "label"
    faces["east"]["material_instance"] = "pot"
    write(folder / "rp/models/blocks/box.json", geometry("geometry.shop.crate", faces))
    instances = {"*": {"texture": "wood"}, "label": {"texture": "label"}, "up": "label", "pot": {"texture": "clay"}}
    components = {
        "minecraft:geometry": {"identifier": "geometry.shop.crate"},
        "minecraft:material_instances": instances,
    }
    block = {"description": {"identifier": "shop:crate"}, "components": components}
    write(folder / "bp/blocks/crate.json", {"format_version": "1.21.0", "minecraft:block": block})
    data = {"wood": {"textures": "textures/shop/wood"}, "label": {"textures": [{"path": "textures/shop/label"}]}}
    write(folder / "rp/textures/terrain_texture.json", {"texture_data": data})
    save(folder / "rp/textures/shop/wood.png", RED)
    save(folder / "rp/textures/shop/label.png", BLUE)
    manifest(folder / "rp", "1", "resources")
    manifest(folder / "bp", "2", "data")
    return folder / "rp"


def faces_by_normal(armature):
    mesh = armature.children[0].data
    world = armature.children[0].matrix_world.to_3x3()
    return {tuple(round(value) for value in world @ face.normal): face for face in mesh.polygons}


@pytest.mark.parametrize("source", ["file", "archive"])
def test_a_block_comes_with_its_textures_and_each_change_reaches_its_own_file(tmp_path, source):
    root = tmp_path / "shop"
    pack = shop(root)
    file = pack / "models/blocks/box.json"
    crate = imported(file if source == "file" else shutil.make_archive(tmp_path / "shop", "zip", root))
    mesh, faces = crate.children[0].data, faces_by_normal(crate)
    images = {normal: shown_image(mesh.materials[face.material_index]).image for normal, face in faces.items()}
    assert [images[normal].name for normal in ((0, 0, 1), (0, 0, -1))] == ["label", "wood"]
    assert sorted(image.name for image in images.values()) == ["label", "label", "not found", "wood", "wood", "wood"]
    assert exported(root, pack, fix=True) == []

    repaint(images[0, 0, 1])
    assert exported(root, pack) == ["rp/textures/shop/label.png"]
    assert pixels(pack / "textures/shop/label.png")[5, 5].tolist() == GREEN
    faces[0, 0, -1].material_index = list(mesh.materials).index(bpy.data.materials["label"])
    assert exported(root, pack) == ["rp/models/blocks/box.json"]
    named = {side: face.get("material_instance") for side, face in first_cube(file)["uv"].items()}
    assert named == dict.fromkeys(SIDES) | {"north": "label", "east": "pot", "down": "label"}


def test_a_new_material_of_a_block_gets_a_texture_and_a_warning_about_the_behaviour_pack(tmp_path):
    pack = shop(tmp_path)
    crate = imported(pack / "models/blocks/box.json")
    material = bpy.data.materials["*"].copy()
    material.name, shown_image(material).image = "moss", new_image(GREEN)
    crate.children[0].data.materials.append(material)
    faces_by_normal(crate)[0, 0, -1].material_index = len(crate.children[0].data.materials) - 1
    texture = "rp/textures/blocks/shop.crate_moss.png"
    changed = exported(tmp_path, pack, ["unsupported-setting"])
    assert changed == ["rp/models/blocks/box.json", texture, "rp/textures/terrain_texture.json"]
    assert pixels(tmp_path / texture)[5, 5].tolist() == GREEN
    assert len(read_json(pack / "textures/terrain_texture.json")["texture_data"]) == 3


def test_a_block_becomes_a_new_one_only_with_both_another_name_and_another_id(tmp_path):
    pack = shop(tmp_path)
    stored = imported(pack / "models/blocks/box.json").data.blockrig
    stored.name = "sack"
    assert exported(tmp_path, pack) == []
    stored.game_id = "shop:sack"
    changed = exported(tmp_path, pack)
    assert "rp/models/blocks/sack.geo.json" in changed and not any("box" in name or "shop/" in name for name in changed)


def test_a_block_that_goes_into_another_pack_shows_the_same_there(tmp_path):
    imported(shop(tmp_path) / "models/blocks/box.json")
    exported(tmp_path, tmp_path / "new", behavior_pack=True)
    (file,) = tmp_path.glob("new_behavior/blocks/*")
    instances = read_json(file)["minecraft:block"]["components"]["minecraft:material_instances"]
    atlas = read_json(tmp_path / "new/textures/terrain_texture.json")["texture_data"]
    paths = {name: tmp_path / f"new/{atlas[each['texture']]['textures']}.png" for name, each in instances.items()}
    assert [pixels(paths[name])[5, 5].tolist() for name in ("*", "label", "up")] == [RED, BLUE, BLUE]


def own_pack(folder, to, **options):
    """A pack that Blockrig has made from a .blend that is still there."""
    mob = scenes.rig()
    for index, colour in enumerate((RED, BLUE)):
        cube = scenes.to_bone(scenes.box(at=(index * 5, 0, 4), size=(2, 2, 2), uv=scenes.box_net((2, 2, 2))), mob)
        scenes.textured(cube, 64, 64, name=f"skin{index}")
        repaint(shown_image(cube.data.materials[-1]).image, colour)
    if options["pack"] != "block":
        scenes.turn(mob, "body", {0: (0, 0, 0), 12: (50, 0, 0), 24: (0, 0, 0)})
        scenes.name_action(mob, "walk")
    mob.data.blockrig.namespace, mob.data.blockrig.display_name = "zoo", "The Beast"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "mob.blend"))
    api.export(mob, to, out=folder / "pack", **options)
    return folder / "pack"


@pytest.mark.parametrize(
    ("to", "kind", "behavior", "source"),
    [
        ("bedrock", "entity", True, "pack"),
        ("bedrock", "entity", False, "file"),
        ("bedrock", "item", True, "pack"),
        ("bedrock", "armor", False, "file"),
        ("bedrock", "block", True, "file"),
        ("bedrock", "block", False, "pack"),
        ("geckolib", "armor", None, "pack"),
    ],
)
def test_a_pack_that_blockrig_made_changes_only_by_new_paint(tmp_path, to, kind, behavior, source):
    options = {"pack": kind, "behavior_pack": behavior}
    pack = own_pack(tmp_path, to, **options)
    model = imported(pack if source == "pack" else next(pack.rglob("*.geo.json")))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "back.blend"))
    options["fix"] = True
    # The model's pivot is not that of the wearer's body.
    warnings = ["moved-on-holder"] if (to, kind) == ("bedrock", "armor") else []
    assert exported(tmp_path, pack, warnings, **options) == []
    repaint(shown_image(model.children[0].active_material).image)
    (texture,) = [name for name in exported(tmp_path, pack, warnings, **options) if "/items/" not in name]
    assert pixels(tmp_path / texture)[0, 0].tolist() == GREEN
    # To the first .blend, that paint is a hand edit.
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    assert api.export(None, to, out=pack, **options).ok and pixels(tmp_path / texture)[0, 0].tolist() == GREEN


def den(folder):
    description = {
        "identifier": "zoo:wolf",
        "materials": {"default": "entity_alphatest"},
        "textures": {"default": "textures/entity/zoo/grey"},
        "geometry": {"default": "geometry.dog"},
        "animations": {"walk": "animation.dog.walk"},
        "scripts": {"animate": ["walk"]},
        "render_controllers": ["controller.render.default"],
    }
    write(
        folder / "entity/wolf.json",
        {"format_version": "1.10.0", "minecraft:client_entity": {"description": description}},
    )
    save(folder / "textures/entity/zoo/grey.png", RED)
    manifest(folder, "1", "resources")
    model = write(folder / "models/entity/all.json", geometry("geometry.dog"))
    return model, write(folder / "animations/all.json", clips("animation.dog.walk"))


def test_lone_files_return_to_the_entity_that_uses_them(tmp_path):
    dog = imported(*den(tmp_path))
    assert exported(tmp_path, tmp_path) == exported(tmp_path, tmp_path, pack="entity") == []
    repaint(shown_image(dog.children[0].active_material).image)
    assert exported(tmp_path, tmp_path, pack="entity") == ["textures/entity/zoo/grey.png"]
    dog.animation_data.action = None
    scenes.turn(dog, "body", {0: (0, 0, 0), 5: (40, 0, 0), 10: (0, 0, 0)})
    scenes.name_action(dog, "sit")
    written = ["animation_controllers/dog.animation_controllers.json", "animations/dog.animation.json"]
    assert exported(tmp_path, tmp_path, pack="entity") == [
        *written,
        "animations/dog.generated.animation.json",
        "entity/wolf.json",
    ]
    description = read_json(tmp_path / "entity/wolf.json")["minecraft:client_entity"]["description"]
    assert (
        list(description["animations"]) == ["walk", "sit", "sit_mask", "move_states"]
        and "enable_attachables" not in description
    )


def test_a_texture_that_gets_a_path_of_its_own_at_home_can_be_painted_again(tmp_path):
    den(tmp_path)
    image = shown_image(imported(tmp_path).children[0].active_material).image
    for colour in (GREEN, BLUE):
        repaint(image, colour)
        assert "textures/entity/dog.png" in exported(tmp_path, tmp_path, pack="entity", game_id="zoo:hound")
        assert pixels(tmp_path / "textures/entity/dog.png")[5, 5].tolist() == colour
    assert pixels(tmp_path / "textures/entity/zoo/grey.png")[5, 5].tolist() == RED


def test_a_file_that_is_exported_onto_itself_keeps_its_bytes(tmp_path):
    model, animations = den(tmp_path)
    before = files_in(tmp_path)
    imported(model, animations)
    assert api.export_geometry(file=model).files == [model] and api.export_animation(file=animations).ok
    assert files_in(tmp_path) == before


def test_a_file_from_elsewhere_replaces_the_packs_own(tmp_path):
    model, _ = den(tmp_path / "pack")
    imported(write(tmp_path / "dog_v2.json", geometry("geometry.dog", pivot=(0, 3, 0))))
    assert exported(tmp_path, tmp_path / "pack") == ["pack/models/entity/all.json"]
    assert read_json(model)["minecraft:geometry"][0]["bones"][0]["pivot"] == [0, 3, 0]


@pytest.mark.parametrize("is_repainted", [False, True])
def test_an_entity_that_the_first_release_imported_returns_with_its_paint_and_nothing_else(tmp_path, is_repainted):
    den(tmp_path)
    wolf = imported(tmp_path)
    stored = wolf.data.blockrig
    image = stored.imported_textures[0].image
    stored.imported_textures.clear()
    stored.imported_parts, stored.enable_attachables, stored.data_version = "", True, 1
    versions.upgrade()
    if is_repainted:
        repaint(image)
    else:
        save(tmp_path / "textures/entity/zoo/grey.png", GREEN)
    old = (tmp_path / "textures/entity/zoo/grey.png").read_bytes()
    assert (
        exported(tmp_path, tmp_path, pack="entity", animation=False) == ["textures/entity/zoo/grey.png"] * is_repainted
    )
    assert pixels(tmp_path / "textures/entity/zoo/grey.png")[5, 5].tolist() == GREEN
    assert [path.read_bytes() for path in tmp_path.rglob("*.bak")] == [old] * is_repainted


def test_new_paint_on_a_texture_that_was_not_found_reaches_the_behaviour_pack_beside_the_block(tmp_path):
    pack = shop(tmp_path)
    file = tmp_path / "rp_behavior/blocks/shop.crate.json"
    (tmp_path / "bp").rename(tmp_path / "rp_behavior")
    file.with_name("crate.json").rename(file)
    imported(pack / "models/blocks/box.json")
    for colour in (GREEN, BLUE):
        repaint(bpy.data.images["not found"], colour)
        exported(tmp_path, pack, behavior_pack=True)
        instances = read_json(file)["minecraft:block"]["components"]["minecraft:material_instances"]
        path = read_json(pack / "textures/terrain_texture.json")["texture_data"][instances.pop("pot")["texture"]]
        assert pixels(pack / f"{path['textures']}.png")[5, 5].tolist() == colour
        assert instances == {"*": {"texture": "wood"}, "label": {"texture": "label"}, "up": "label"}
