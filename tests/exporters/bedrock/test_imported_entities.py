"""An imported entity that is exported again: into its own pack, into another, and as a new entity."""

import json
import shutil
import struct

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene import compat
from support import pack_judge, scenes
from support.exports import read_json
from support.packs import Pack, edit, pixels

ENTITY = "entity/zoo/old_wolf.json"
SKIN, ANGRY = "textures/entity/Zoo/wolf", "textures/entity/Zoo/moods/wolf"
RED, GREEN, BLUE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]
CUBE = {"origin": [-2, 0, -2], "size": [4, 4, 4], "uv": [0, 0]}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def save(path, colour):
    """A picture of one colour. Its top left texel is a mask, which has a colour and no alpha."""
    image = bpy.data.images.new("paint", 32, 16, alpha=True)
    texels = np.tile(np.array(colour) / 255, (16, 32, 1))
    texels[-1, 0] = (0.2, 0.4, 0.6, 0)
    image.pixels = texels.ravel().tolist()
    image.file_format = {".png": "PNG", ".tga": "TARGA", ".jpg": "JPEG"}[path.suffix]
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


def geometry(identifier):
    bones = [{"name": "body", "pivot": [0, 0, 0], "cubes": [CUBE]}]
    described = {"identifier": identifier, "texture_width": 32, "texture_height": 16}
    return {"format_version": "1.12.0", "minecraft:geometry": [{"description": described, "bones": bones}]}


def zoo(folder, suffix=".png", version="1.10.0", **fields):
    """A pack as somebody would write it by hand, in which no file has the name that Blockrig would give it."""
    description = {
        "identifier": "zoo:wolf",
        "materials": {"default": "fur"},
        "textures": {"default": SKIN, "angry": ANGRY},
        "geometry": {"default": "geometry.zoo.wolf", "pup": "geometry.zoo.wolf.pup"},
        "animations": {"walk": "animation.zoo.wolf.walk", "nod": "animation.beast.nod"},
        "render_controllers": ["controller.render.zoo.wolf"],
    }
    if version == "1.8.0":
        description["animation_controllers"] = [{"walk": "controller.animation.zoo.wolf.move"}]
    else:
        description["animations"]["move"] = "controller.animation.zoo.wolf.move"
        description["scripts"] = {"animate": ["move", "nod"]}
    write(
        folder / ENTITY, {"format_version": version, "minecraft:client_entity": {"description": description | fields}}
    )
    write(folder / "models/entity/zoo.wolf.geo.json", geometry("geometry.zoo.wolf"))
    write(folder / "models/entity/pup.json", geometry("geometry.zoo.wolf.pup"))
    clip = {
        "loop": True,
        "animation_length": 1,
        "bones": {"body": {"rotation": {"0.0": [0, 0, 0], "0.5": [30, 0, 0], "1.0": [0, 0, 0]}}},
    }
    clips = {"animation.zoo.wolf.walk": clip, "animation.beast.nod": clip}
    write(folder / "animations/zoo.wolf.animation.json", {"format_version": "1.8.0", "animations": clips})
    move = {"controller.animation.zoo.wolf.move": {"states": {"default": {"animations": ["walk"]}}}}
    write(folder / "animation_controllers/all.json", {"format_version": "1.10.0", "animation_controllers": move})
    look = {
        "geometry": "q.is_baby ? Geometry.pup : Geometry.default",
        "materials": [{"*": "Material.default"}],
        "textures": ["q.is_angry ? Texture.angry : Texture.default"],
    }
    looks = {"format_version": "1.8.0", "render_controllers": {"controller.render.zoo.wolf": look}}
    write(folder / "render_controllers/zoo.wolf.render_controllers.json", looks)
    write(folder / "materials/entity.material", {"materials": {"version": "1.0.0", "fur:entity_alphatest": {}}})
    header = {"name": "Zoo", "uuid": "0" * 8 + "-0000" * 3 + "-" + "0" * 12, "version": [1, 0, 0]}
    module = {"type": "resources", "uuid": header["uuid"].replace("0", "1"), "version": [1, 0, 0]}
    manifest = {"format_version": 2, "header": header | {"min_engine_version": [1, 16, 0]}, "modules": [module]}
    write(folder / "manifest.json", manifest)
    save(folder / (SKIN + suffix), RED)
    save(folder / (ANGRY + ".png"), BLUE)
    return folder


def imported(*folders):
    api.import_files(folders)
    return bpy.context.active_object


def image_of(armature, path):
    return armature.data.blockrig.imported_textures[path].image


def repaint(image, colour=GREEN):
    texels = np.array(image.pixels).reshape(16, 32, 4)
    texels[:-1] = np.array(colour) / 255
    image.pixels = texels.ravel().tolist()


def image_node(armature):
    return next(node for node in armature.children[0].active_material.node_tree.nodes if node.type == "TEX_IMAGE")


def description(folder, name=ENTITY):
    return read_json(folder / name)["minecraft:client_entity"]["description"]


def add_clip(armature, name, **settings):
    armature.animation_data.action = None
    scenes.turn(armature, "body", {0: (0, 0, 0), 5: (40, 0, 0), 10: (0, 0, 0)})
    action = scenes.name_action(armature, name)
    for key, value in {"loop": "LOOP", **settings}.items():
        setattr(action.blockrig, key, value)
    return action


def changes(before, folder):
    return list(pack_judge.differences(before, pack_judge.files_in(folder), "geometry.zoo.wolf"))


@pytest.mark.parametrize("version", ["1.8.0", "1.10.0"])
def test_an_untouched_entity_changes_nothing_in_its_pack(tmp_path, version):
    before = pack_judge.files_in(zoo(tmp_path, ".tga", version))
    assert not Pack(tmp_path, imported(tmp_path), pack="entity").warnings
    assert pack_judge.files_in(tmp_path) == before and not list(tmp_path.rglob("*.bak*"))


@pytest.mark.parametrize("change", ["key", "loop", "speed", "cube", "uv", "name"])
def test_a_small_change_arrives_and_the_rest_stays(tmp_path, change):
    wolf = imported(zoo(tmp_path))
    before = pack_judge.files_in(tmp_path)
    walk, cube = bpy.data.actions["animation.zoo.wolf.walk"], wolf.children[0]
    if change == "key":
        max(compat.all_curves_of(walk), key=lambda curve: abs(curve.evaluate(12))).keyframe_points[1].co.y += 0.005
    elif change == "loop":
        walk.blockrig.loop = "HOLD"
    elif change == "speed":
        bpy.context.scene.render.fps *= 2
    elif change == "cube":
        cube.location.z += 0.001
    elif change == "uv":
        for corner in cube.data.uv_layers[0].uv:
            corner.vector.x += 1 / 32
    else:
        wolf.data.bones["body"].name = "trunk"
    assert ("several-textures" in Pack(tmp_path, wolf, pack="entity").warnings) == (change == "uv")
    changed = {
        name.partition("/")[0] for name, content in pack_judge.files_in(tmp_path).items() if before[name] != content
    }
    assert changed == {"cube": {"models"}, "uv": {"models"}, "name": {"models", "animations"}}.get(
        change, {"animations"}
    )


def test_a_clip_that_was_edited_by_hand_since_the_import_stays(tmp_path):
    wolf = imported(zoo(tmp_path))
    clips = tmp_path / "animations/zoo.wolf.animation.json"
    clips.write_text(clips.read_text().replace("[30,", "[60,", 1))
    before = pack_judge.files_in(tmp_path)
    assert "hand-edit-kept" in Pack(tmp_path, wolf, pack="entity").codes and pack_judge.files_in(tmp_path) == before


def test_what_came_from_a_base_pack_is_copied_only_once_it_is_changed(tmp_path):
    zoo(tmp_path / "base")
    write(tmp_path / "top" / ENTITY, read_json(tmp_path / "base" / ENTITY))
    before = pack_judge.files_in(tmp_path / "top")
    wolf = imported(tmp_path / "base", tmp_path / "top")
    assert not api.export(wolf, out=tmp_path / "top", pack="entity").warnings
    assert pack_judge.files_in(tmp_path / "top") == before
    repaint(image_of(wolf, ANGRY))
    bpy.data.actions["animation.beast.nod"].blockrig.loop = "HOLD"
    api.export(wolf, out=tmp_path / "top", pack="entity")
    added = pack_judge.files_in(tmp_path / "top").keys() - before.keys()
    assert added == {f"{ANGRY}.png", "animations/zoo.wolf.animation.json"}


def test_the_old_entity_is_no_leftover_of_the_new_one(tmp_path):
    wolf = imported(zoo(tmp_path / "pack"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wolf.blend"))
    repaint(image_of(wolf, SKIN))
    wolf.children[0].location.z += 1
    wolf.data.blockrig.hide_armor = True
    Pack(tmp_path / "pack", wolf, pack="entity")
    before = pack_judge.files_in(tmp_path / "pack")
    wolf.data.blockrig.name, wolf.data.blockrig.game_id = "yak", "farm:yak"
    assert not Pack(tmp_path / "pack", wolf, pack="entity", fix=True).warnings
    after = pack_judge.files_in(tmp_path / "pack")
    assert {name: after.get(name) for name in before} == before


def test_the_paint_of_another_file_or_of_a_deleted_image_gets_a_backup(tmp_path):
    skin = zoo(tmp_path / "pack") / f"{SKIN}.png"
    original = skin.read_bytes()
    wolf = imported(tmp_path / "pack")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "b.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    save(tmp_path / "new.png", GREEN)
    bpy.data.images.remove(image_of(wolf, SKIN))
    image_node(wolf).image = bpy.data.images.load(str(tmp_path / "new.png"))
    Pack(tmp_path / "pack", wolf, pack="entity")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "b.blend"))
    repaint(image_of(bpy.data.objects["zoo.wolf"], SKIN), BLUE)
    assert Pack(tmp_path / "pack", pack="entity").warnings == {"replaces-other-model"}
    backups = {path.read_bytes() for path in skin.parent.glob("*.bak*")}
    assert backups == {original, (tmp_path / "new.png").read_bytes()} and pixels(skin)[5, 5].tolist() == BLUE


def test_the_judge_sees_each_kind_of_change(tmp_path):
    before = pack_judge.files_in(zoo(tmp_path))
    save(tmp_path / f"{SKIN}.png", GREEN)
    shutil.copy(tmp_path / "models/entity/pup.json", tmp_path / "models/twin.json")
    for name, old, new in (
        ("models/entity/zoo.wolf.geo.json", "[-2, 0,", "[-2, 1,"),
        ("animations/zoo.wolf.animation.json", "[30,", "[33,"),
        (ENTITY, '"nod"]', '"walk"]'),
    ):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new, 1))
    assert [line.partition(":")[0] for line in changes(before, tmp_path)] == [
        "clip animation.zoo.wolf.walk",
        f"file {ENTITY}",
        "geometry geometry.zoo.wolf",
        "geometry geometry.zoo.wolf.pup",
        f"texture {SKIN.lower()}",
    ]


@pytest.mark.parametrize("suffix", [".png", ".tga"])
def test_new_paint_goes_into_the_file_that_the_entity_names(tmp_path, suffix):
    before = pack_judge.files_in(zoo(tmp_path, suffix))
    wolf = imported(tmp_path)
    for colour in (GREEN, BLUE):
        repaint(image_of(wolf, SKIN), colour)
        assert not Pack(tmp_path, wolf, pack="entity").warnings
        written = pixels(tmp_path / (SKIN + suffix))
        assert (written[0, 0].tolist(), written[5, 5].tolist()) == ([51, 102, 153, 0], colour)
        assert changes(before, tmp_path) == [f"texture {SKIN.lower()}: changed"]
    assert (tmp_path / f"{ANGRY}.png").read_bytes() == before[f"{ANGRY}.png"]
    if suffix == ".tga":
        assert struct.unpack_from("<2xB9xHHB", (tmp_path / f"{SKIN}.tga").read_bytes()) == (2, 32, 16, 32)


@pytest.mark.parametrize("is_shown", [False, True])
def test_each_texture_keeps_to_its_own_file(tmp_path, is_shown):
    before = pack_judge.files_in(zoo(tmp_path / "pack"))
    wolf = imported(tmp_path / "pack")
    repaint(image_of(wolf, ANGRY))
    image_of(wolf, ANGRY).name = "renamed"
    image_of(wolf, ANGRY).pack()
    if is_shown:
        image_node(wolf).image = image_of(wolf, ANGRY)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wolf.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wolf.blend"))
    assert not Pack(tmp_path / "pack", pack="entity").warnings
    assert changes(before, tmp_path / "pack") == [f"texture {ANGRY.lower()}: changed"]


def test_new_paint_that_is_not_exported_is_a_warning(tmp_path):
    wolf = imported(zoo(tmp_path))
    assert not api.export(wolf, out=tmp_path).warnings
    repaint(image_of(wolf, ANGRY))
    assert [each.code for each in api.export(wolf, out=tmp_path).warnings] == ["unsupported-setting"]


def test_a_new_image_takes_the_place_of_the_first_texture(tmp_path):
    before = pack_judge.files_in(zoo(tmp_path / "pack"))
    wolf = imported(tmp_path / "pack")
    save(tmp_path / "new.png", GREEN)
    image_node(wolf).image = bpy.data.images.load(str(tmp_path / "new.png"))
    assert not Pack(tmp_path / "pack", wolf, pack="entity").warnings
    assert changes(before, tmp_path / "pack") == [f"texture {SKIN.lower()}: changed"]
    assert pixels(tmp_path / f"pack/{SKIN}.png")[5, 5].tolist() == GREEN


def test_paint_that_only_the_pack_has_is_kept(tmp_path):
    skin = zoo(tmp_path / "pack") / f"{SKIN}.png"
    wolf = imported(tmp_path / "pack")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wolf.blend"))
    repaint(image_of(wolf, SKIN))
    Pack(tmp_path / "pack", wolf, pack="entity")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wolf.blend"))
    assert Pack(tmp_path / "pack", pack="entity").warnings == {"hand-edit-wins"}
    assert pixels(skin)[5, 5].tolist() == GREEN

    save(skin, BLUE)
    assert not Pack(tmp_path / "pack", pack="entity").warnings
    repaint(image_of(bpy.data.objects["zoo.wolf"], SKIN), [9, 9, 9, 255])
    assert Pack(tmp_path / "pack", pack="entity").warnings == {"hand-edit-wins"}
    assert pixels(skin)[5, 5].tolist() == BLUE


def test_a_texture_that_could_not_be_imported_gets_no_template(tmp_path):
    zoo(tmp_path, textures={"default": "textures/entity/wolf/wolf", "angry": "textures/entity/wolf/wolf_angry"})
    before = pack_judge.files_in(tmp_path)
    Pack(tmp_path, imported(tmp_path), pack="entity")
    assert changes(before, tmp_path) == []


def test_a_path_that_leaves_the_textures_is_never_written(tmp_path):
    wolf = imported(zoo(tmp_path / "a/pack", textures={"default": "../../out", "angry": ANGRY}))
    wolf.data.blockrig.imported_textures[0].name = "../../out"
    repaint(wolf.data.blockrig.imported_textures[0].image)
    api.export(wolf, out=tmp_path / "a/pack", pack="entity")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert description(tmp_path / "a/pack")["textures"]["default"] == "textures/entity/zoo.wolf"


def test_a_model_from_the_first_release_finds_its_textures_by_name(tmp_path):
    wolf = imported(zoo(tmp_path, textures={"default": SKIN, "angry": SKIN}))
    image = image_of(wolf, SKIN)
    wolf.data.blockrig.imported_textures.clear()
    wolf.data.blockrig.state_graphs.clear()
    wolf.data.blockrig.imported_parts = ""
    before = pack_judge.files_in(tmp_path)
    assert not Pack(tmp_path, wolf, pack="entity").warnings and changes(before, tmp_path) == []
    repaint(image)
    assert not Pack(tmp_path, wolf, pack="entity").warnings
    assert pixels(tmp_path / f"{SKIN}.png")[5, 5].tolist() == GREEN


def test_a_texture_that_was_moved_by_hand_is_followed(tmp_path):
    mob = scenes.limb()
    material = scenes.textured(bpy.data.objects["arm_cube"], 32, 16).data.materials[-1]
    Pack(tmp_path, mob, pack="entity")
    (tmp_path / "textures/entity/mob.png").rename(tmp_path / "textures/skin.png")
    entity = tmp_path / "entity/mob.entity.json"
    entity.write_text(entity.read_text().replace("textures/entity/mob", "textures/skin"))
    for colour in (GREEN, BLUE):
        repaint(next(node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"), colour)
        Pack(tmp_path, mob, pack="entity")
        assert pixels(tmp_path / "textures/skin.png")[5, 5].tolist() == colour
    assert not (tmp_path / "textures/entity/mob.png").exists()


def test_settings_arrive_beside_what_was_edited_since_the_import(tmp_path):
    wolf = imported(zoo(tmp_path))
    edit(tmp_path / ENTITY, lambda each: each["minecraft:client_entity"]["description"]["scripts"].update(scale="2"))
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/en_US.lang").write_text("entity.zoo:wolf.name=Wolf\n")
    stored = wolf.data.blockrig
    stored.enable_attachables, stored.material, stored.display_name = True, "entity_alphablend", "Grey Wolf"
    assert not Pack(tmp_path, wolf, pack="entity").warnings
    found = description(tmp_path)
    assert found["enable_attachables"] and found["materials"] == {"default": "entity_alphablend"}
    assert found["scripts"]["scale"] == "2"
    assert (tmp_path / "texts/en_US.lang").read_text().startswith("entity.zoo:wolf.name=Grey Wolf\n")


def test_of_two_files_with_one_id_the_one_that_the_game_reads_is_updated(tmp_path):
    zoo(tmp_path)
    shutil.copy(tmp_path / ENTITY, tmp_path / "entity/zoo.wolf.entity.json")
    zoo(tmp_path, min_engine_version="1.16.0")
    wolf = imported(tmp_path)
    wolf.data.blockrig.hide_armor = True
    Pack(tmp_path, wolf, pack="entity")
    assert description(tmp_path)["hide_armor"] and "hide_armor" not in description(
        tmp_path, "entity/zoo.wolf.entity.json"
    )


def test_another_pack_gets_all_that_the_entity_needs(tmp_path):
    wolf = imported(zoo(tmp_path / "zoo", ".tga"))
    pack = Pack(tmp_path / "new", wolf, pack="entity")
    assert not pack.warnings and not pack.checked.findings
    textures = description(tmp_path / "new", "entity/zoo.wolf.entity.json")["textures"]
    assert (tmp_path / f"new/{textures['default']}.tga").read_bytes() == (tmp_path / f"zoo/{SKIN}.tga").read_bytes()
    assert "fur:entity_alphatest" in pack["materials/entity.material"]["materials"]
    first = pack_judge.files_in(tmp_path / "new")
    assert not Pack(tmp_path / "new", wolf, pack="entity").warnings and pack_judge.files_in(tmp_path / "new") == first


@pytest.mark.parametrize("version", ["1.8.0", "1.10.0"])
def test_a_renamed_entity_shares_nothing_with_the_old_one(tmp_path, version):
    before = pack_judge.files_in(zoo(tmp_path / "zoo", version=version))
    yak = imported(tmp_path / "zoo")
    yak.data.blockrig.name, yak.data.blockrig.game_id = "yak", "farm:yak"
    repaint(image_of(yak, SKIN))
    add_clip(yak, "nod")
    pack = Pack(tmp_path / "farm", yak, pack="entity")
    assert not pack.warnings and not pack.checked.findings
    files = pack_judge.files_in(tmp_path / "farm")
    assert not [name for name in files if "wolf" in name or b"wolf" in files[name] or b"beast." in files[name]]
    assert pack.description["geometry"] == {"default": "geometry.yak", "pup": "geometry.yak.pup"}
    clips = ["animation.yak.beast_nod", "animation.yak.nod", "animation.yak.walk"]
    assert sorted(result.identifier for result in pack.report.clips) == clips
    assert sorted(pack.only("animations/*")["animations"]) == clips
    colours = [pixels(tmp_path / f"farm/{path}.png")[5, 5].tolist() for path in pack.description["textures"].values()]
    assert colours == [GREEN, BLUE]

    assert not Pack(tmp_path / "zoo", yak, pack="entity").warnings
    after = pack_judge.files_in(tmp_path / "zoo")
    assert {name: after[name] for name in before} == before


def test_a_new_entity_loses_a_deleted_clip_and_the_looks_that_need_the_old_ones_properties(tmp_path):
    scripts = {"animate": ["move", "nod"], "pre_animation": ["v.cold = q.property('zoo:climate') != 'warm';"]}
    yak = imported(zoo(tmp_path / "zoo", scripts=scripts))
    yak.data.blockrig.name = "yak"
    bpy.data.actions["animation.beast.nod"].blockrig.export = False
    pack = Pack(tmp_path / "farm", yak, pack="entity", game_id="farm:yak")
    assert pack.description["render_controllers"] == ["controller.render.default"] and "left-behind" in pack.codes
    assert pack.description["geometry"] == {"default": "geometry.yak"}
    assert pack.description["scripts"]["animate"] == ["move"] and not pack.checked.findings


def test_loose_files_get_the_new_ids_too_but_a_new_name_alone_keeps_the_clips(tmp_path):
    zoo(tmp_path)
    yak = imported(tmp_path / "models/entity/zoo.wolf.geo.json", tmp_path / "animations/zoo.wolf.animation.json")
    yak.data.blockrig.name = "yak"
    assert "animation.zoo.wolf.walk" in [clip.identifier for clip in api.check(yak, pack="entity").clips]
    clips = api.check(yak, pack="entity", game_id="farm:yak").clips
    assert sorted(clip.identifier for clip in clips) == ["animation.yak.nod", "animation.yak.walk"]


def test_a_new_clip_of_an_old_format_is_played_by_a_controller(tmp_path):
    wolf = imported(zoo(tmp_path, version="1.8.0"))
    add_clip(wolf, "move", condition="q.is_sitting")
    pack = Pack(tmp_path, wolf, pack="entity")
    assert not pack.warnings and not pack.checked.findings
    found = description(tmp_path)
    assert pack[ENTITY]["format_version"] == "1.8.0" and "scripts" not in found
    old, new = found["animation_controllers"]
    assert old == {"walk": "controller.animation.zoo.wolf.move"}
    controller = pack.only("animation_controllers/zoo.wolf.*")["animation_controllers"][new["move_controller"]]
    assert controller["states"]["default"]["animations"] == [{"move": "q.is_sitting"}]
    assert new["move_controller"] != old["walk"] and found["animations"]["move"] == "animation.zoo.wolf.move"


def test_a_play_when_on_a_clip_that_a_controller_plays_or_under_old_rules_is_a_warning(tmp_path):
    wolf = imported(zoo(tmp_path))
    bpy.data.actions["animation.zoo.wolf.walk"].blockrig.condition = "q.is_moving"
    bpy.data.actions["animation.beast.nod"].blockrig.condition = "(q.is_baby && q.is_angry) || q.is_tamed"
    add_clip(wolf, "beg", condition="q.is_baby && q.is_angry || q.is_tamed")
    messages = sorted(each.message for each in Pack(tmp_path, wolf, pack="entity").report.warnings)
    assert len(messages) == 2 and '"animation.zoo.wolf.walk"' in messages[0] and '"beg"' in messages[1]


def test_a_restyle_states_a_version_that_beats_the_games(tmp_path):
    mob = scenes.limb()
    stated = Pack(tmp_path / "a", mob, pack="entity", game_id="minecraft:pig").description["min_engine_version"]
    assert stated == ".".join(map(str, read_json(tmp_path / "a/manifest.json")["header"]["min_engine_version"]))
    assert "min_engine_version" not in Pack(tmp_path / "b", mob, pack="entity", game_id="minecraft:player").description
    Pack(zoo(tmp_path / "c"), mob, pack="entity", game_id="minecraft:pig")
    assert description(tmp_path / "c", "entity/mob.entity.json")["min_engine_version"] == "1.16.0"
    assert "outranked" in Pack(zoo(tmp_path / "d"), mob, pack="entity", game_id="minecraft:horse").warnings


@pytest.mark.parametrize(("name", "version"), [("Rex", "1.17.30"), ("rex", "1.10.0")])
def test_a_controller_has_a_version_that_keeps_its_capitals(tmp_path, name, version):
    mob = scenes.limb()
    mob.animation_data_create()
    add_clip(mob, "bow", loop="ONCE", condition=f"q.is_name_any('{name}')")
    assert Pack(tmp_path, mob, pack="entity").only("animation_controllers/*")["format_version"] == version


@pytest.mark.parametrize(
    ("script", "to", "warns"),
    [
        ("/say hi", "bedrock", True),
        ("@s zoo:howl", "bedrock", True),
        ("v.a = 1;", "bedrock", False),
        ("/say hi", "geckolib", False),
    ],
)
def test_a_command_in_a_timeline_is_a_warning(script, to, warns):
    mob = scenes.limb()
    mob.animation_data_create()
    action = add_clip(mob, "idle")
    action.pose_markers.new("now").frame = 2
    event = action.blockrig.events.add()
    event.kind, event.marker, event.script = "TIMELINE", "now", script
    assert ("command-ignored" in [each.code for each in api.check(mob, to).warnings]) == warns


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Лиса", "Лиса"),
        ("狐狸", "狐狸"),
        ("Bête_noire", "Bête noire"),
        ("Tom's T-Rex", "Tom's T-Rex"),
        ("red_fox", "Red Fox"),
    ],
)
def test_players_read_the_name_as_it_was_typed(tmp_path, name, shown):
    pack = Pack(tmp_path, scenes.limb(name=name), pack="entity", game_id="zoo:fox")
    assert f"entity.zoo:fox.name={shown}\n" in (tmp_path / "texts/en_US.lang").read_text(encoding="utf-8")
    assert pack["manifest.json"]["header"]["name"] == shown
