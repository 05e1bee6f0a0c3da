"""The files around an entity, and how they are updated."""

import json
import shutil
import uuid
import zipfile

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from support import bedrock_game, files, scenes
from support.exports import read_json, refusal
from support.mobs import Run
from support.packs import Pack, edit, paint, pixels

ENTITY = "entity/mob.entity.json"


def add_clip(armature, name, loop="LOOP", **settings):
    scenes.turn(armature, "arm", {0: (0, 0, 0), 5: (40, 0, 0), 10: (0, 0, 0)})
    action = scenes.name_action(armature, name, keep_active=False)
    for key, value in {"loop": loop, **settings}.items():
        setattr(action.blockrig, key, value)
    return action


def description_in(document):
    return document["minecraft:client_entity"]["description"]


@pytest.fixture
def mob():
    armature = scenes.limb()
    add_clip(armature, "idle")
    return armature


def test_the_smallest_pack_has_every_file_and_every_name_leads_somewhere(mob, tmp_path):
    pack = Pack(tmp_path, mob, pack="entity", namespace="ns")
    assert pack.description == {
        "identifier": "ns:mob",
        "materials": {"default": "entity_alphatest"},
        "textures": {"default": "textures/entity/mob"},
        "geometry": {"default": pack.geometry["description"]["identifier"]},
        "animations": {"idle": "animation.mob.idle"},
        "scripts": {"animate": ["idle"]},
        "render_controllers": ["controller.render.default"],
        "enable_attachables": True,
        "spawn_egg": {"base_color": "#999999", "overlay_color": "#4c4c4c"},
    }
    manifest = pack["manifest.json"]
    assert manifest["modules"][0]["type"] == "resources"
    assert uuid.UUID(manifest["header"]["uuid"]) != uuid.UUID(manifest["modules"][0]["uuid"])
    assert pack.checked.findings == [] and pack.codes == {"template-texture", "needs-behavior-pack"}


def test_the_template_covers_just_the_texels_that_the_cubes_show(mob, tmp_path):
    Pack(tmp_path, mob, pack="entity")
    shown = np.zeros((64, 64), bool)
    for u, v, s, t in scenes.box_net((6, 4, 8)).values():
        shown[min(v, v + t) : max(v, v + t), u : u + s] = True
    assert np.array_equal(pixels(tmp_path / "textures/entity/mob.png")[..., 3] == 255, shown)


def test_the_texture_has_blenders_pixels_also_unsaved_ones(mob, tmp_path):
    image = paint(scenes.textured(bpy.data.objects["arm_cube"], 32, 16), (0.2, 0.4, 0.6, 0.8))
    image.pixels[:4] = (1, 0, 0, 0)
    Pack(tmp_path, mob, pack="entity")
    written = pixels(tmp_path / "textures/entity/mob.png")
    assert written.shape == (16, 32, 4)
    assert (written[0, 0].tolist(), written[-1, 0].tolist()) == ([51, 102, 153, 204], [255, 0, 0, 0])


def test_exports_agree_byte_for_byte_and_a_manifest_that_is_there_stays(mob, tmp_path):
    def contents(report):
        return [path.read_bytes() for path in report.files if path.name not in ("pack_icon.png", "languages.json")]

    options = {"pack": "entity", "behavior_pack": True, "archive": True}
    first = contents(api.export(mob, out=tmp_path / "a", **options))
    assert first == contents(api.export(mob, out=tmp_path / "a", **options))
    assert first == contents(api.export(mob, out=tmp_path / "b", **options))
    edit(tmp_path / "a/manifest.json", lambda each: each["header"].update(uuid=str(uuid.UUID(int=7)), name="Mine"))
    header = Pack(tmp_path / "a", mob, pack="entity", behavior_pack=True, namespace="other")["manifest.json"]["header"]
    assert (header["uuid"], header["name"]) == (str(uuid.UUID(int=7)), "Mine")
    assert read_json(tmp_path / "a_behavior/manifest.json")["dependencies"][0]["uuid"] == header["uuid"]


def test_hand_edits_survive_while_blenders_changes_arrive(mob, tmp_path):
    add_clip(mob, "swim")
    add_clip(mob, "walk")
    Pack(tmp_path, mob, pack="entity")

    def by_hand(document):
        description = description_in(document)
        description["materials"]["default"] = "entity_emissive"
        description["scripts"] |= {"scale": "2"}
        description["scripts"]["animate"].append({"walk": "q.is_angry"})
        description["scripts"]["animate"].append("look")
        description["animations"]["look"] = "animation.common.look_at_target"
        del description["enable_attachables"]

    edit(tmp_path / ENTITY, by_hand)
    (tmp_path / "texts/en_US.lang").write_bytes("﻿entity.mob:mob.name=Bête\r\nmine=1".encode())
    bpy.data.actions["swim"].name = "sleep"
    pack = Pack(tmp_path, mob, pack="entity")
    found = pack.description
    assert found["materials"] == {"default": "entity_emissive"} and "enable_attachables" not in found
    assert set(found["animations"]) == {"idle", "sleep", "walk", "move_states", "look"}
    assert found["scripts"] == {"animate": ["move_states", {"walk": "q.is_angry"}, "look"], "scale": "2"}
    states = pack.only("animation_controllers/*")["animation_controllers"]["controller.animation.mob.move"]["states"]
    assert [state["animations"] for state in states.values() if "animations" in state] == [["idle"], ["sleep"]]
    assert pack.warnings == {"left-over"}
    assert (tmp_path / "texts/en_US.lang").read_bytes().startswith("﻿entity.mob:mob.name=Bête\r\nmine=1\r\n".encode())


def test_an_entity_that_blockrig_never_wrote_keeps_its_values_and_says_so(mob, tmp_path):
    Pack(tmp_path, mob, pack="entity")
    (tmp_path / ".blockrig").unlink()
    edit(tmp_path / ENTITY, lambda each: description_in(each)["geometry"].update(default="geometry.pig"))
    pack = Pack(tmp_path, mob, pack="entity")
    assert pack.description["geometry"] == {"default": "geometry.pig"} and pack.warnings == {"hand-edit-wins"}


def test_a_texture_painted_outside_blender_is_never_overwritten(mob, tmp_path):
    texture = tmp_path / "textures/entity/mob.png"
    Pack(tmp_path, mob, pack="entity")
    shutil.copy(tmp_path / "pack_icon.png", texture)
    assert "hand-edit-kept" in Pack(tmp_path, mob, pack="entity").codes
    scenes.textured(bpy.data.objects["arm_cube"], 64, 64)
    assert "hand-edit-wins" in Pack(tmp_path, mob, pack="entity").warnings
    assert texture.read_bytes() == (tmp_path / "pack_icon.png").read_bytes()
    texture.unlink()
    Pack(tmp_path, mob, pack="entity")
    paint(bpy.data.objects["arm_cube"], (0, 1, 0, 1))
    # The other cubes have no material.
    assert Pack(tmp_path, mob, pack="entity").warnings == {"colours-not-baked"}
    assert pixels(texture)[5, 5].tolist() == [0, 255, 0, 255]


def test_exporting_one_clip_keeps_the_others_wired(mob, tmp_path):
    add_clip(mob, "walk")
    whole = Pack(tmp_path / "a", mob, pack="entity").description
    assert Pack(tmp_path / "a", mob, pack="entity", actions=["walk"]).description == whole
    assert list(Pack(tmp_path / "b", mob, pack="entity", actions=["walk"]).description["animations"]) == [
        "walk",
        "move_states",
    ]


def test_conditions_come_from_the_setting_or_the_name_and_one_shots_restart(mob, tmp_path):
    add_clip(mob, "Walk Cycle")
    add_clip(mob, "glow", condition="q.is_powered")
    add_clip(mob, "bite", "ONCE", condition="v.attack_time > 0")
    add_clip(mob, "dance")
    pack = Pack(tmp_path, mob, pack="entity")
    assert pack.description["scripts"]["animate"] == ["move_states", "bite_controller", {"glow": "q.is_powered"}]
    states = pack.only("animation_controllers/*")["animation_controllers"]["controller.animation.mob.bite"]["states"]
    assert states["default"] == {"transitions": [{"playing": "v.attack_time > 0"}]}
    assert states["playing"] == {"animations": ["bite"], "transitions": [{"default": "!(v.attack_time > 0)"}]}
    assert "dance" in pack.description["animations"]
    assert [each.clip for each in pack.report.findings if each.code == "no-condition"] == ["dance"]


@pytest.mark.parametrize("condition", ["q.a &&", "is_sitting", "v.a = 1;", "math.nope(1)", "math.sin(1, 2)"])
def test_a_condition_that_is_no_molang_is_refused(mob, condition):
    bpy.data.actions["idle"].blockrig.condition = condition
    assert [(each.code, each.clip) for each in refusal(mob, pack="entity")] == [("bad-molang", "idle")]


def test_effects_get_their_short_names_or_a_warning(mob, tmp_path):
    action = bpy.data.actions["idle"]
    action.pose_markers.new("now").frame = 2
    for kind, effect, target in (("SOUND", "call", "mob.cat.meow"), ("PARTICLE", "ns:puff", ""), ("SOUND", "hum", "")):
        event = action.blockrig.events.add()
        event.kind, event.marker, event.effect, event.effect_id = kind, "now", effect, target
    files.write(tmp_path / "particles/puff.json", {"particle_effect": {"description": {"identifier": "ns:puff"}}})
    pack = Pack(tmp_path, mob, pack="entity")
    assert pack.description["sound_effects"] == {"call": "mob.cat.meow"}
    assert pack.description["particle_effects"] == {"ns:puff": "ns:puff"}
    assert pack.warnings == {"effect-not-mapped"} == {each.code for each in pack.checked.findings}
    edit(tmp_path / ENTITY, lambda each: description_in(each)["sound_effects"].update(hum="mob.bee.loop"))
    assert not Pack(tmp_path, mob, pack="entity").warnings
    assert Pack(tmp_path / "item", mob, pack="item").description["sound_effects"] == {"call": "mob.cat.meow"}


def test_bones_get_materials_from_their_setting_or_from_blenders_material(mob, tmp_path):
    mob.data.bones["arm"].blockrig.material = "entity_emissive"
    bpy.data.objects["hand_cube"].data.materials.append(bpy.data.materials.new("entity_alphablend.001"))
    pack = Pack(tmp_path, mob, pack="entity")
    (name,) = pack.description["render_controllers"]
    listed = pack.only("render_controllers/*")["render_controllers"][name]["materials"]
    materials = pack.description["materials"]
    assert [(bone, materials[each[bone].removeprefix("Material.")]) for each in listed for bone in each] == [
        ("*", "entity_alphatest"),
        ("arm", "entity_emissive"),
        ("hand", "entity_alphablend"),
    ]


@pytest.mark.parametrize("by_molang", [False, True])
def test_the_bounds_hold_every_pose_of_every_clip_and_little_more(mob, tmp_path, by_molang):
    if by_molang:
        expression = bpy.data.actions["idle"].blockrig.expressions.add()
        expression.bone, expression.channel, expression.x, expression.y = (
            "body",
            "position",
            "80",
            "math.sin(q.anim_time * 432) * 64",
        )
        api.preview_molang(mob, "idle")
    else:
        scenes.key(mob.pose.bones["body"], "location", {0: (0, 0, 0), 5: (5, 4, 0), 10: (0, 0, 0)})
    description = Pack(tmp_path, mob, pack="entity").geometry["description"]
    scenes.play(mob, bpy.data.actions["idle"] if by_molang else mob.animation_data.action)
    points = []
    for frame in range(11):
        scenes.go_to(frame)
        points += [obj.matrix_world @ vertex.co for obj in mob.children for vertex in obj.data.vertices]
    top = description["visible_bounds_offset"][1] + description["visible_bounds_height"] / 2
    assert 0 < top - np.max(points, axis=0)[2] <= 1.2 and top > 5
    assert 0 < description["visible_bounds_width"] / 2 - np.abs(points)[:, :2].max() <= 1.2


def test_the_behaviour_pack_and_the_archive(mob, tmp_path):
    api.export(mob, out=tmp_path / "p.mcaddon", pack="entity", game_id="ns:beast")
    (tmp_path / "p/work.blend").write_text("mine")
    behaviour = read_json(tmp_path / "p_behavior/entities/mob.json")["minecraft:entity"]["description"]
    assert behaviour == {"identifier": "ns:beast", "is_spawnable": True, "is_summonable": True}
    add_clip(mob, "walk")
    (tmp_path / "p.mcaddon").unlink()
    api.export(mob, out=tmp_path / "p.mcaddon", pack="entity", game_id="ns:beast")
    with zipfile.ZipFile(tmp_path / "p.mcaddon") as archive:
        assert not any(name.endswith((".blend", ".blockrig")) for name in archive.namelist())
        assert archive.read(f"resource_pack/{ENTITY}") == (tmp_path / "p" / ENTITY).read_bytes()
        resources, data = (json.loads(archive.read(f"{each}_pack/manifest.json")) for each in ("resource", "behavior"))
    assert resources["header"]["version"] == data["header"]["version"] == [1, 0, 1]
    assert data["dependencies"] == [{"uuid": resources["header"]["uuid"], "version": [1, 0, 1]}]
    assert api.check_files(tmp_path / "p.mcaddon").findings == []
    api.export(mob, out=tmp_path / "q", pack="entity", archive=True)
    assert "manifest.json" in zipfile.ZipFile(tmp_path / "q.mcpack").namelist()


def test_restyling_needs_no_behaviour_pack_and_taking_a_vanilla_name_by_accident_warns(mob, tmp_path):
    mob.name = "zombie"
    assert "replaces-vanilla" in Pack(tmp_path / "a", mob, pack="entity").warnings
    pack = Pack(tmp_path / "b", mob, pack="entity", game_id="minecraft:zombie", behavior_pack=True)
    assert not pack.warnings and not (tmp_path / "b_behavior").exists()


@pytest.mark.parametrize(
    ("to", "options", "code"),
    [
        ("bedrock", {"pack": "data"}, "wrong-pack-kind"),
        ("bedrock", {"archive": True}, "wrong-pack-kind"),
        ("bedrock", {"pack": "entity", "game_id": "My Mob"}, "bad-identifier"),
        ("bedrock", {"pack": "entity", "game_id": "a:../b"}, "bad-identifier"),
    ],
)
def test_wrong_choices_are_refused(mob, to, options, code):
    assert [each.code for each in refusal(mob, to, **options)] == [code]


def test_two_files_share_one_pack(mob, tmp_path):
    for name in ("one", "two"):
        mob.name = name
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))
    blends = [str(tmp_path / f"{name}.blend") for name in ("one", "two")]
    assert (
        cli.main(["export", *blends, "--to", "bedrock", "--pack", "entity", "--strict", "--out", str(tmp_path / "p")])
        == 0
    )
    assert len((tmp_path / "p/texts/en_US.lang").read_text().splitlines()) == 4
    assert api.check_files(tmp_path / "p").findings == []


def test_a_pack_that_is_imported_and_exported_in_place_keeps_its_wiring(mob, tmp_path):
    add_clip(mob, "bite", "ONCE", condition="q.is_angry")
    Pack(tmp_path, mob, pack="entity", game_id="ns:beast")
    edit(tmp_path / ENTITY, lambda each: description_in(each)["scripts"].update(pre_animation=["v.a = 1;"]))
    before = {path: read_json(path) for path in (tmp_path / ENTITY, *tmp_path.glob("animation_controllers/*"))}
    scenes.reset()
    api.import_files(tmp_path)
    assert not Pack(tmp_path, pack="entity").warnings
    assert {path: read_json(path) for path in before} == before


def test_a_renamed_model_updates_the_file_that_has_its_id(mob, tmp_path):
    Pack(tmp_path / "p", mob, pack="entity", game_id="ns:beast", behavior_pack=True)
    mob.name = "goblin"
    pack = Pack(tmp_path / "p", mob, pack="entity", game_id="ns:beast", behavior_pack=True)
    assert pack.description["geometry"] == {"default": "geometry.goblin"}
    assert len(list(tmp_path.glob("p_behavior/entities/*"))) == 1
    assert [(each.code, each.file) for each in pack.report.warnings] == [
        ("left-over", str(tmp_path / "p" / name))
        for name in ("animations/mob.animation.json", "models/entity/mob.geo.json", "textures/entity/mob.png")
    ]


def test_another_id_or_kind_under_the_same_name_is_reported(mob, tmp_path):
    Pack(tmp_path, mob, pack="entity", game_id="ns:cat")
    assert Pack(tmp_path, mob, pack="entity", game_id="ns:dog").warnings == {"id-changed"}
    pack = Pack(tmp_path, mob, pack="block", game_id="ns:dog")
    assert "left-over" in pack.warnings and "defined-twice" not in [each.code for each in pack.checked.findings]
    assert [path.parent.name for path in tmp_path.rglob("*.geo.json")] == ["blocks"]


def test_a_render_controller_chosen_by_hand_is_not_doubled_and_none_of_the_games_is_replaced(mob, tmp_path):
    mob.name = "armor"
    Pack(tmp_path, mob, pack="entity")
    edit(
        tmp_path / "entity/armor.entity.json",
        lambda each: description_in(each).update(render_controllers=["controller.render.cow"]),
    )
    mob.data.bones["arm"].blockrig.material = "entity_emissive"
    pack = Pack(tmp_path, mob, pack="entity")
    assert pack.description["render_controllers"] == ["controller.render.cow"] and "hand-edit-wins" in pack.warnings
    assert list(pack.only("render_controllers/*")["render_controllers"]) == ["controller.render.armor.own"]


def test_blenders_own_names_are_understood_and_idle_gives_way_to_a_typed_walk(mob, tmp_path):
    bpy.data.actions["idle"].name = "Idle.001"
    add_clip(mob, "Walk.001", condition="q.is_moving")
    animate = Pack(tmp_path, mob, pack="entity").description["scripts"]["animate"]
    assert animate == ["move_states", {"walk_001": "q.is_moving"}]
    assert [list(frame["clips"]) for frame in (Run(tmp_path, each).at(1) for each in ("stand", "walk"))] == [
        ["animation.mob.idle.001"],
        ["animation.mob.walk.001"],
    ]


def variant(name, main, condition):
    armature = scenes.limb(name=name)
    armature.data.blockrig.variant_of, armature.data.blockrig.variant_condition = main, condition
    return armature


def test_variants_switch_by_molang_behind_the_locator_tracker(mob, tmp_path):
    mob.animation_data.action = bpy.data.actions["idle"]
    baby = variant("baby", mob, "q.is_baby")
    variant("angry", mob, "q.is_angry")
    scenes.turn(baby, "arm", {0: (0, 0, 0), 9: (20, 0, 0)})
    scenes.name_action(baby, "crawl")
    pack = Pack(tmp_path, None, pack="entity")
    assert pack.description["geometry"] == {
        "default": "geometry.mob",
        "angry": "geometry.angry",
        "baby": "geometry.baby",
    }
    assert pack.description["render_controllers"] == [
        "controller.render.entity.track_locators",
        {"controller.render.mob": "(!(q.is_angry)) && (!(q.is_baby))"},
        {"controller.render.angry": "q.is_angry"},
        {"controller.render.baby": "(q.is_baby) && (!(q.is_angry))"},
    ]
    tracker = pack["render_controllers/track_locators.render_controllers.json"]["render_controllers"]
    assert tracker["controller.render.entity.track_locators"]["part_visibility"] == [{"*": False}]
    assert pack.description["scripts"]["animate"][1] == {"crawl": "(q.is_baby) && (!(q.is_angry))"}
    assert pack.checked.findings == []
    assert Pack(tmp_path, baby, pack="entity", actions=["crawl"]).description == pack.description


def test_a_variant_needs_a_condition(mob):
    variant("baby", mob, "")
    assert [(each.code, each.object) for each in refusal(mob, pack="entity")] == [("bad-variant", "baby")]


def block(size=(16, 16, 16), at=(0, 0, 8)):
    armature = scenes.rig(name="lamp")
    return scenes.to_bone(scenes.box(size=size, at=at, uv=scenes.scattered()), armature)


@pytest.mark.parametrize(
    ("size", "at", "fault"),
    [
        ((30, 30, 30), (0, 0, 15), None),
        ((16, 16, 0), (0, 0, 0), None),
        ((31, 4, 4), (0, 0, 8), "measures 31 px along the X axis"),
        ((4, 4, 20), (0, 0, 21), "reaches 31 px"),
        ((4, 4, 4), (0, 9.5, 8), "share 1 px"),
    ],
)
def test_block_sizes(size, at, fault):
    block(size, at)
    errors = api.check(pack="block").errors
    assert [fault in each.message for each in errors] == [True] * bool(fault)


def test_a_block_gets_an_instance_and_a_texture_for_each_material_and_its_displays(tmp_path):
    cube = block()
    paint(scenes.textured(cube, 64, 64, "Oak Wood"), (1, 0, 0, 1))
    paint(scenes.textured(cube, 16, 16, "up"), (0, 0, 1, 0.5))
    tree = bpy.data.materials["up"].node_tree
    tree.links.new(tree.nodes["Image Texture"].outputs["Alpha"], tree.nodes["Principled BSDF"].inputs["Alpha"])
    cube.data.polygons[list(scenes.SIDES).index("up")].material_index = 1
    scenes.select(cube)
    bpy.ops.blockrig.toggle_display(where="gui")
    display = cube.parent.data.blockrig.displays[0]
    display.rotation, display.fit_to_frame = (30, 225, 0), False
    scenes.turn(cube.parent, "body", {0: (0, 0, 0), 9: (20, 0, 0)})
    pack = Pack(tmp_path / "p", pack="block", behavior_pack=True, namespace="ns")
    faces = pack.bones["body"]["cubes"][0]["uv"]
    definition = read_json(tmp_path / "p_behavior/blocks/lamp.json")["minecraft:block"]["components"]
    assert definition["minecraft:geometry"] == "geometry.lamp"

    def colour_of(side):
        instance = definition["minecraft:material_instances"][faces[side]["material_instance"]]
        assert instance["render_method"] == "blend"
        path = pack["textures/terrain_texture.json"]["texture_data"][instance["texture"]]["textures"]
        return pixels(tmp_path / f"p/{path}.png")[0, 0].tolist()

    assert (colour_of("north"), colour_of("up")) == ([255, 0, 0, 255], [0, 0, 255, 128])
    assert pack.geometry["item_display_transforms"] == {
        "gui": {"translation": [0, 0, 0], "rotation": [30, 225, 0], "scale": [1, 1, 1], "fit_to_frame": False}
    }
    assert pack["models/blocks/lamp.geo.json"]["format_version"] == "1.21.0"
    assert pack.warnings == {"unsupported-setting"} and not (tmp_path / "p/animations").exists()
    assert len(list(bedrock_game.faces(pack.geometry))) == 6


def test_a_geckolib_pack_has_its_folders_and_names_what_it_lacks(mob, tmp_path):
    bpy.data.actions["idle"].blockrig.condition = "q.is_baby"
    mob.data.bones["arm"].blockrig.foreign = '{"texture_meshes": [{"texture": "default"}]}'
    pack = Pack(tmp_path / "a", mob, "geckolib", pack="item", namespace="ns", archive=True)
    assert sorted(zipfile.ZipFile(tmp_path / "a.zip").namelist()) == [
        "assets/ns/animations/mob.animation.json",
        "assets/ns/geo/mob.geo.json",
        "assets/ns/textures/item/mob.png",
        "pack.mcmeta",
    ]
    assert [each.code for each in pack.report.warnings] == ["unsupported-setting"] * 2 and not pack.checked.findings
    assert not {"binding", "texture_meshes"} & set((tmp_path / "a/assets/ns/geo/mob.geo.json").read_text().split('"'))
    mob.data.blockrig.geckolib_5 = True
    assert Pack(tmp_path / "b", mob, "geckolib", namespace="ns")["assets/ns/geckolib/models/mob.geo.json"]
