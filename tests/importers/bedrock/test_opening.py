"""An imported entity opens as it stands in the game, judged by the tests' own player and by Blender's vertices."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene.read.actions import own_actions
from support import bedrock_game, pack_judge, scenes
from support.drawing import sidebar
from support.exports import Export
from support.files import animations, codes, cube, geometry, write

BODY = geometry(
    {"name": "body", "pivot": [1, 12, 2], "cubes": [cube(origin=[-2, 12, -1])]},
    {
        "name": "Head",
        "parent": "body",
        "pivot": [0, 18, 0],
        "rotation": [20, 0, 10],
        "cubes": [cube(origin=[-2, 18, 0])],
    },
    {"name": "saddle", "parent": "body", "pivot": [0, 14, 0], "cubes": [cube(origin=[5, 14, 3])]},
    {"name": "strap", "parent": "saddle", "pivot": [0, 14, 0], "cubes": [cube(origin=[-9, 4, 3])]},
)
# Its root and its head turn about other pivots than the body's, and the body has no tuft.
WOOL = geometry(
    {"name": "body", "pivot": [0, 8, 0], "cubes": [cube(origin=[-2, 12, -1], inflate=1)]},
    {
        "name": "head",
        "parent": "body",
        "pivot": [0, 21, 3],
        "rotation": [20, 0, 10],
        "cubes": [cube(origin=[0, 25, 0])],
    },
    {"name": "tuft", "parent": "head", "pivot": [0, 30, 0], "cubes": [cube(origin=[0, 33, 0])]},
    name="geometry.wool",
)
CALF = geometry({"name": "body", "pivot": [0, 3, 0], "cubes": [cube()]}, name="geometry.calf")
SETUP = {
    "body": {"rotation": [90, 0, 0], "position": [0, -3, 1]},
    "Head": {"rotation": [-40, 30, 0], "scale": [1, 2, 1.5]},
}
NOD = {"Head": {"rotation": {"0.0": [0, 0, 0], "1.0": [50, 20, 0]}}, "body": {"position": [0, 0, 4]}}
CLIPS = animations(
    setup={"loop": True, "bones": SETUP},
    nod={"animation_length": 1, "bones": NOD},
    baby={"loop": True, "bones": {"Head": {"scale": 3}}},
)
SKIN = {
    "geometry": "q.is_baby ? Geometry.calf : Geometry.default",
    "textures": ["q.property('zoo:coat') == 'red' ? Texture.red : Texture.default"],
    "materials": [{"*": "Material.default"}],
    "part_visibility": [{"sad*": "q.is_saddled"}],
}
RENDER = {
    "skin": SKIN,
    "wool": {"geometry": "Geometry.wool", "textures": ["Texture.wool"], "color": {"r": 1, "g": 0.5, "b": 0, "a": 1}},
    "shirt": {
        "geometry": "Geometry.default",
        "textures": ["Texture.wool", "Texture.none"],
        "materials": [{"*": "Material.stacking"}],
        "part_visibility": [{"*": False}, {"head": True}],
    },
}


def make_pack(folder, layers=("skin", "wool", "shirt"), render=RENDER, **scripts):
    names = ("setup", "nod", "baby")
    description = {
        "identifier": "zoo:mob",
        "materials": {"default": "entity_alphatest", "stacking": "entity_multitexture"},
        "textures": {name: f"textures/entity/{name}" for name in ("default", "red", "wool", "none")},
        "geometry": {"default": "geometry.mob", "wool": "geometry.wool", "calf": "geometry.calf"},
        "animations": {name: f"animation.mob.{name}" for name in names},
        "scripts": {"animate": ["setup", {"baby": "q.is_baby"}], **scripts},
        "render_controllers": [f"controller.render.{name}" for name in layers],
    }
    write(
        folder / "entity/mob.json",
        {"format_version": "1.10.0", "minecraft:client_entity": {"description": description}},
    )
    for name, document in (("mob", BODY), ("wool", WOOL), ("calf", CALF)):
        write(folder / f"models/entity/{name}.geo.json", document)
    write(folder / "animations/mob.json", CLIPS)
    controllers = {f"controller.render.{name}": each for name, each in render.items()}
    write(folder / "render_controllers/mob.json", {"format_version": "1.8.0", "render_controllers": controllers})
    header = {"name": "zoo", "uuid": "00000000-0000-4000-8000-000000000001", "version": [1, 0, 0]}
    module = {"type": "resources", "uuid": "00000000-0000-4000-8000-000000000002", "version": [1, 0, 0]}
    header["min_engine_version"] = [1, 20, 0]
    write(folder / "manifest.json", {"format_version": 2, "header": header, "modules": [module]})
    (folder / "textures/entity").mkdir(parents=True)
    for name in description["textures"]:
        image = bpy.data.images.new("paint", 64, 64, alpha=True)
        image.pixels = [1, 1, 1, name != "none"] * 64 * 64
        image.save(filepath=str(folder / f"textures/entity/{name}.png"))
        bpy.data.images.remove(image)
    return folder


def edit_description(pack, name="mob", **fields):
    content = json.loads((pack / "entity/mob.json").read_text())
    content["minecraft:client_entity"]["description"] |= fields
    write(pack / f"entity/{name}.json", content)


def opened(pack, **options):
    report = api.import_files(pack, entity="mob", **options)
    return bpy.context.active_object, report


def seen(texture=None):
    """The vertices that the viewport shows, in pixels, of all meshes or of those with this texture."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.visible_get()]
    meshes = [obj for obj in meshes if texture in (None, obj.active_material.node_tree.nodes.active.image.name)]
    points = [obj.evaluated_get(depsgraph).matrix_world @ vertex.co for obj in meshes for vertex in obj.data.vertices]
    return np.array(points, float).reshape(-1, 3) * 16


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
