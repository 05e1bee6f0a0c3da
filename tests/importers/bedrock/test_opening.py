"""An imported entity opens as it stands in the game, judged by the tests' own player and by Blender's vertices."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene.read.actions import own_actions
from support import bedrock_game, pack_judge, scenes
from support.drawing import sidebar
from support.dressed_mob import (
    BODY,
    CALF,
    CLIPS,
    NOD,
    SETUP,
    SKIN,
    WOOL,
    edit_description,
    make_pack,
    opened,
    seen,
)
from support.exports import Export
from support.files import animations, codes, cube, write


def in_the_game(document, tracks, bones, time=0.0):
    (model,) = document["minecraft:geometry"]
    by_lower_name = {name.lower(): track for name, track in tracks.items()}
    clip = {"bones": {bone["name"]: by_lower_name.get(bone["name"].lower(), {}) for bone in model["bones"]}}
    return np.vstack([np.array(face)[:, :3] for bone, face in bedrock_game.faces(model, clip, time) if bone in bones])


def assert_same_points(first, second, within=0.001):
    distances = np.linalg.norm(first[:, None] - second[None], axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < within


def assert_stands(tracks, time=0.0, scale=1):
    assert_same_points(seen("default"), in_the_game(BODY, tracks, ("body", "Head", "strap"), time) * scale)
    layers = [in_the_game(WOOL, tracks, ("body", "head", "tuft"), time), in_the_game(BODY, tracks, ("Head",), time)]
    # The coats lie 0.01 and 0.02 pixels further out along each axis, and the head is stretched.
    assert_same_points(seen("wool"), np.vstack(layers) * scale, within=0.06 * np.max(scale))


@pytest.mark.parametrize(
    ("scripts", "scale"), [({}, 1), ({"scale": "1.5"}, 1.5), ({"scaleX": "2", "scaleY": "0.5"}, (2, 1, 0.5))]
)
def test_it_opens_posed_dressed_and_scaled_and_a_clip_leaves_nothing_of_that_pose(tmp_path, scripts, scale):
    armature, report = opened(make_pack(tmp_path / "pack", **scripts))
    assert set(codes(report)) == {"kept-unseen"} and armature.animation_data.action is None
    assert_stands(SETUP, scale=scale)
    assert not len(seen("none"))

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    assert_stands(SETUP, scale=scale)
    bpy.ops.blockrig.play_clip(action="animation.mob.nod")
    scenes.go_to(24)
    assert_stands(NOD, time=1)
    bpy.ops.blockrig.show_opening_pose()
    assert_stands(SETUP, scale=scale)
    bpy.ops.blockrig.show_opening_pose(show=False)
    assert_stands({})


def test_choosing_the_clip_that_is_active_already_clears_the_pose(tmp_path):
    armature, _ = opened(make_pack(tmp_path / "pack"))
    action = armature.animation_data.action = bpy.data.actions["animation.mob.nod"]
    if hasattr(action, "slots"):
        armature.animation_data.action_slot = action.slots[0]
    scenes.go_to(24)
    bpy.ops.blockrig.play_clip(action=action.name)
    assert_stands(NOD, time=1)


def test_the_layers_follow_a_moved_armature_and_a_renamed_bone(tmp_path):
    armature, _ = opened(make_pack(tmp_path / "pack"))
    before = seen()
    armature.location.x = 2
    armature.data.bones["Head"].name = "skull"
    assert_same_points(seen(), before + (32, 0, 0))
    bpy.ops.blockrig.show_opening_pose(show=False)
    armature.location.x = 0
    assert_stands({})
    assert all("skull" in clip["bones"] for clip in Export(armature).clips.values())
    bpy.data.actions.remove(bpy.data.actions["animation.mob.nod"])
    assert Export(armature).clips.keys() == {"setup", "baby"}


def test_a_variant_that_is_added_later_gets_the_clips(tmp_path):
    armature, _ = opened(make_pack(tmp_path / "pack"))
    api.import_files(write(tmp_path / "calf.json", CALF))
    calf = bpy.context.active_object
    calf.data.blockrig.variant_of = armature
    assert {each.action.name for each in own_actions(calf)} == {"animation.mob.setup", "animation.mob.nod"}


def test_the_panel_offers_only_what_the_entity_has(tmp_path):
    opened(make_pack(tmp_path / "pack", layers=["skin"]))
    offered = {item for item in sidebar()["opening"] if str(item).startswith("blockrig.")}
    assert offered == {"blockrig.show_opening_pose", "blockrig.show_hidden_parts"}
    opened(make_pack(tmp_path / "plain", layers=[], animate=[]))
    assert "opening" not in sidebar()


def test_it_exports_what_its_lone_files_do_and_changes_nothing_in_its_pack(tmp_path):
    pack = make_pack(tmp_path / "pack", scale="2")
    files = [write(tmp_path / "mob.geo.json", BODY), write(tmp_path / "mob.json", CLIPS)]
    api.import_files(files)
    plain = Export(bpy.context.active_object)
    cubes = {obj.name: obj.parent_bone for obj in bpy.context.active_object.children}
    scenes.reset()

    armature, _ = opened(pack)
    assert {obj.name: obj.parent_bone for obj in armature.children if obj.type == "MESH"} == cubes
    assert (len(bpy.data.armatures), len(bpy.data.actions)) == (1, 3)
    state = scenes.state()
    export = Export(armature)
    assert (export.geometry, export.clips, export.warnings) == (plain.geometry, plain.clips, plain.warnings)
    assert len(export.cubes) == 4 and scenes.state() == state
    before = pack_judge.files_in(pack)
    assert not api.export(armature, out=pack, pack="entity").warnings
    assert pack_judge.files_in(pack) == before


def test_only_a_pose_of_the_users_own_is_warned_of(tmp_path):
    armature, _ = opened(make_pack(tmp_path / "pack", scale="2"))
    armature.pose.bones["body"].rotation_mode = "QUATERNION"
    assert "unkeyed-pose" not in Export(armature).codes
    armature.pose.bones["body"].scale = (3, 3, 3)
    assert Export(armature).finding("unkeyed-pose").bone == "body"


def test_a_hidden_part_can_be_found_shown_and_left_out(tmp_path):
    armature, report = opened(make_pack(tmp_path / "pack", layers=["skin"]))
    saddle = bpy.data.objects["saddle"]
    assert any('"saddle"' in finding.message for finding in report.findings)
    (collection,) = saddle.users_collection
    assert collection.name == "mob hidden parts" and collection.hide_render and not saddle.visible_get()
    bpy.ops.blockrig.show_hidden_parts()
    assert saddle.visible_get() and not collection.hide_render
    bpy.ops.blockrig.show_hidden_parts(show=False)
    assert not saddle.visible_get()
    saddle.hide_render = True
    assert len(Export(armature).cubes) == 3


def test_a_layer_is_tinted_and_can_be_switched_off(tmp_path):
    opened(make_pack(tmp_path / "pack"))
    nodes = bpy.data.objects["tuft (wool)"].active_material.node_tree.nodes
    (multiply,) = (node for node in nodes if node.type == "VECT_MATH")
    assert multiply.inputs[1].default_value[:] == pytest.approx((1, 0.214, 0), abs=0.001)
    bpy.ops.blockrig.show_layers(show=False)
    assert len(seen("default")) and not len(seen("wool"))


@pytest.mark.parametrize(("material", "is_drawn"), [("stacking", True), ("default", False)])
def test_a_second_texture_shows_only_if_the_material_stacks_it(tmp_path, material, is_drawn):
    skin = SKIN | {"textures": ["Texture.default", "Texture.red"], "materials": [{"*": f"Material.{material}"}]}
    opened(make_pack(tmp_path / "pack", ["skin"], {"skin": skin}))
    assert len(seen("red")) == is_drawn * 3 * 36


def test_the_behaviour_pack_chooses_the_texture(tmp_path):
    pack = make_pack(tmp_path / "RP", layers=["skin"])
    properties = {"zoo:coat": {"type": "enum", "values": ["plain", "red"], "default": "red"}}
    description = {"identifier": "zoo:mob", "properties": properties}
    write(tmp_path / "BP/entities/mob.json", {"minecraft:entity": {"description": description}})
    armature, _ = opened(pack)
    assert len(seen("red")) and not len(seen("default"))
    before = pack_judge.files_in(pack)
    api.export(armature, out=pack, pack="entity")
    assert pack_judge.files_in(pack) == before


def test_a_chosen_geometry_stands_as_the_body(tmp_path):
    pack = make_pack(tmp_path / "pack", layers=["skin"])
    opened(pack, geometry="calf")
    assert_same_points(seen(), in_the_game(CALF, SETUP, ["body"]))
    scenes.reset()
    opened(pack, geometry="wool")
    assert_same_points(seen("wool"), in_the_game(WOOL, SETUP, ["body", "head", "tuft"]))


def test_a_geometry_that_is_drawn_in_place_of_the_default_is_shown_and_named(tmp_path):
    armature, report = opened(make_pack(tmp_path / "pack", layers=["wool"]))
    assert_same_points(seen(), in_the_game(WOOL, SETUP, ["body", "head", "tuft"]), within=0.05)
    assert any('It draws "geometry.wool"' in finding.message for finding in report.findings)
    assert len(Export(armature).cubes) == 4


def test_an_entity_that_would_be_invisible_is_shown(tmp_path):
    render = {"skin": SKIN | {"part_visibility": [{"*": False}]}}
    _, report = opened(make_pack(tmp_path / "pack", ["skin"], render, scale="0"))
    assert_same_points(seen(), in_the_game(BODY, SETUP, ("body", "Head", "saddle", "strap")))
    assert codes(report).count("not-applied") == 2


@pytest.mark.parametrize("scale", ["1 +", "loop(1024, {loop(1024, {loop(1024, {v.x = 1;});});}); return 1;"])
def test_an_entity_that_cannot_be_simulated_opens_with_its_last_clip(tmp_path, scale):
    armature, report = opened(make_pack(tmp_path / "pack", scale=scale))
    (note,) = (finding for finding in report.findings if finding.code == "not-applied")
    assert "cannot be simulated" in note.message and note.file.endswith("mob.json") and not report.warnings
    assert armature.animation_data.action.name == "animation.mob.baby"
    assert len(bpy.data.objects) == 5 and not bpy.data.collections


def test_a_failed_import_leaves_no_layer_behind(tmp_path):
    endless = write(tmp_path / "long.json", animations(long={"animation_length": 1e9}))
    with pytest.raises(api.BlockrigError):
        opened([make_pack(tmp_path / "pack"), endless])
    assert not (bpy.data.objects or bpy.data.collections or bpy.data.materials)


def test_the_newest_definition_that_the_manifest_allows_is_imported_and_updated(tmp_path):
    pack = make_pack(tmp_path / "pack", layers=["skin"])
    edit_description(pack, "allowed", min_engine_version="1.20.0", geometry={"default": "geometry.calf"})
    edit_description(pack, "future", min_engine_version="1.21.0", geometry={"default": "geometry.wool"})
    armature, report = opened(pack)
    assert armature.name == "calf" and not report.warnings
    before = pack_judge.files_in(pack)
    armature.data.blockrig.hide_armor = True
    api.export(armature, out=pack, pack="entity")
    after = pack_judge.files_in(pack)
    assert [name for name in after if after[name] != before.get(name)] == ["entity/allowed.json"]


def test_a_definition_that_loses_to_a_lower_pack_is_named_and_left_alone(tmp_path):
    base, top = make_pack(tmp_path / "base", layers=["skin"]), tmp_path / "top"
    content = json.loads((base / "entity/mob.json").read_text())
    content["minecraft:client_entity"]["description"]["geometry"] = {"default": "geometry.calf"}
    write(top / "entity/restyled.json", content)
    write(top / "manifest.json", json.loads((base / "manifest.json").read_text()))
    edit_description(base, min_engine_version="1.8.0")
    armature, report = opened([base, top])
    (warning,) = report.warnings
    assert armature.name == "mob" and warning.code == "outranked" and warning.file.endswith("restyled.json")
    before = pack_judge.files_in(top)
    api.export(armature, out=top, pack="entity")
    assert pack_judge.files_in(top) == before


def test_of_a_geometry_that_is_defined_twice_the_file_is_imported_that_an_export_updates(tmp_path):
    pack = make_pack(tmp_path / "pack", layers=["skin"], animate=[])
    old = {"texturewidth": 64, "textureheight": 64, "bones": [{"name": "old", "cubes": [cube()]}]}
    write(pack / "models/mobs.json", {"format_version": "1.8.0", "geometry.mob": old})
    armature, _ = opened(pack)
    assert set(armature.data.bones.keys()) == {"body", "Head", "saddle", "strap"}
    before = pack_judge.files_in(pack)
    api.export(armature, out=pack, pack="entity")
    assert pack_judge.files_in(pack) == before


def layers_drawn(pack, scenario, tmp_path):
    api.simulate([pack], entity="zoo:mob", scenario=scenario, seconds=0.1, out=tmp_path / "trace.json")
    layers = json.loads((tmp_path / "trace.json").read_text())["frames"][-1]["layers"]
    return [(layer["geometry"], layer["textures"][0].rpartition("/")[2], len(layer["hidden"])) for layer in layers]


def test_the_layers_stay_when_it_gets_a_variant(tmp_path):
    pack = make_pack(tmp_path / "pack")
    edit_description(pack, render_controllers=["controller.render.skin", {"controller.render.wool": "!q.is_in_water"}])
    armature, _ = opened(pack)
    cub = scenes.rig(name="cub")
    scenes.to_bone(scenes.box(), cub)
    cub.data.blockrig.variant_of, cub.data.blockrig.variant_condition = armature, "q.is_baby"
    assert api.export(armature, out=pack, pack="entity").ok
    tracker, skin = ("geometry.mob", "default", 4), ("geometry.mob", "default", 1)
    assert layers_drawn(pack, "stand", tmp_path) == [tracker, skin, ("geometry.wool", "wool", 0)]
    assert layers_drawn(pack, "swim", tmp_path) == [tracker, skin]
    assert layers_drawn(pack, "baby", tmp_path) == [tracker, ("geometry.cub", "cub", 0)]
    before = pack_judge.files_in(pack)
    api.export(armature, out=pack, pack="entity")
    assert pack_judge.files_in(pack) == before


def test_a_bones_own_material_replaces_the_render_controllers_and_that_is_said(tmp_path):
    pack = make_pack(tmp_path / "pack")
    armature, _ = opened(pack)
    armature.data.bones["Head"].blockrig.material = "entity_emissive"
    (warning,) = [each for each in api.export(armature, out=pack, pack="entity").warnings if "layers" in each.message]
    assert "controller.render.wool" in warning.message
    assert layers_drawn(pack, "stand", tmp_path) == [("geometry.mob", "default", 0)]
