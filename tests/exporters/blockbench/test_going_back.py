import base64
import copy

import bpy
import pytest

from blockrig import api
from blockrig.scene import focus
from support import scenes
from support.files import codes
from support.project_scenes import clip_gap, exported, imported, rest_gap
from support.projects import (
    clip,
    controller,
    crab,
    cube,
    element,
    group,
    key,
    loaded,
    named,
    project,
    saved,
    tentacle,
    texture,
    uuid,
    worm,
)

EVERY_CLIP = ("idle", "walk", "attack")


def lived_in(version, model_format="free"):
    """The crab with all that Blender has no place for."""
    content = crab(version, model_format, editor_state={"mode": "paint"}, physics={"mass": 2})
    camera = element("camera", "view", position=[0, 20, 0])
    content["elements"].append(camera)
    content["outliner"][0]["children"].append(camera["uuid"])
    for each in content["elements"]:
        each |= {"color": 3, "glow": 1}
    named(content["elements"], "forearm")["faces"]["up"]["tint"] = 2
    skin = content["textures"][0]
    skin |= {"layers_enabled": True, "layers": [{"name": "base", "uuid": uuid("base"), "data_url": skin["source"]}]}
    named(content["animations"], "walk")["markers"] = [{"time": 0.5, "color": 1}]
    return content


class Trip:
    """A project on disk, and the model that was imported from it."""

    def __init__(self, content, path):
        self.before, self.path = content, path
        self.armature, _ = imported(content, path)

    def export(self, **options):
        self.after, self.report = exported(self.armature, self.path, **options)
        assert api.export(self.armature, "bbmodel", out=self.path, **options).written == []
        return self.after

    def changed(self, key):
        """Returns the names of the items of a list that were changed, added or removed."""
        before, after = ({each["uuid"]: each for each in content[key]} for content in (self.before, self.after))
        return {(after | before)[uuid]["name"] for uuid in before | after if before.get(uuid) != after.get(uuid)}

    def assert_plays_as_blender(self, names=EVERY_CLIP):
        assert rest_gap(self.armature, self.after) < 0.01
        assert max(clip_gap(self.armature, self.after, name) for name in names) < 0.25

    def edit_in_blockbench(self, change):
        content = loaded(self.path)
        change(content)
        saved(content, self.path)


@pytest.fixture(params=["4.0", "4.10", "5.0"])
def trip(request, tmp_path):
    return Trip(lived_in(request.param), tmp_path / "crab.bbmodel")


def keys_of(content, clip, bone, channel):
    keys = named(content["animations"], clip)["animators"][uuid(bone)]["keyframes"]
    return [key for key in keys if key["channel"] == channel]


@pytest.mark.parametrize(
    "content",
    [lived_in("5.0"), tentacle(), worm(), lived_in("4.9", "bedrock") | {"animation_controllers": [controller()]}],
)
def test_an_unedited_model_leaves_its_project_untouched_even_after_reopening(tmp_path, content):
    path = tmp_path / "Crab (old).bbmodel"
    name = imported(content, path)[0].name
    before = path.read_bytes()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))
    report = api.export(bpy.data.objects[name], "bbmodel", out=tmp_path)
    assert (path.read_bytes(), report.written, report.warnings) == (before, [], [])


def test_a_moved_cube_changes_alone_and_keeps_what_blender_lacks(trip):
    bpy.data.objects["forearm"].location.z += 0.125
    after = trip.export()
    assert trip.changed("elements") == {"forearm"}
    forearm = named(after["elements"], "forearm")
    assert forearm["origin"] == [0, 0, 0]
    assert (forearm["color"], forearm["glow"], forearm["faces"]["up"]["tint"]) == (3, 1, 2)
    assert {key: value for key, value in after.items() if key != "elements"} == {
        key: value for key, value in trip.before.items() if key != "elements"
    }
    trip.assert_plays_as_blender()
    assert not trip.report.warnings


def test_an_edit_that_is_taken_back_restores_the_imported_cube(trip):
    bpy.data.objects["pincer"].scale.x = 2
    trip.export()
    bpy.data.objects["pincer"].scale.x = 1
    trip.export()
    trip.assert_plays_as_blender()
    assert named(trip.after["elements"], "pincer") == named(trip.before["elements"], "pincer")


def test_only_the_edited_channel_gets_new_keys(trip):
    focus.play_action(trip.armature, "attack")
    scenes.key(trip.armature.pose.bones["claw"], "location", {6: (0.2, 0.1, 0)})
    after = trip.export()
    assert trip.changed("animations") == {"attack"}
    assert keys_of(after, "attack", "claw", "position") != keys_of(trip.before, "attack", "claw", "position")
    for bone, channel in (("claw", "scale"), ("arm", "rotation")):
        assert keys_of(after, "attack", bone, channel) == keys_of(trip.before, "attack", bone, channel)
    effects = [named(each["animations"], "attack")["animators"]["effects"] for each in (trip.before, after)]
    assert effects[0] == effects[1]
    trip.assert_plays_as_blender()


def test_a_constraint_counts_as_an_edit_of_the_clips_that_it_changes(trip):
    limit = trip.armature.pose.bones["right_leg"].constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_x, limit.min_x, limit.max_x = "LOCAL", True, -0.2, 0.2
    trip.export()
    assert trip.changed("animations") == {"walk"}
    assert named(trip.after["animations"], "walk")["markers"] == [{"time": 0.5, "color": 1}]
    trip.assert_plays_as_blender()


def test_renamed_things_keep_their_uuids_and_their_keys(trip):
    trip.armature.data.bones["arm"].name = "right_arm"
    bpy.data.objects["pincer"].name = "nipper"
    bpy.data.actions["walk"].name = "scuttle"
    after = trip.export()
    assert named(after["elements"], "nipper") == named(trip.before["elements"], "pincer") | {"name": "nipper"}
    assert named(after["animations"], "scuttle") == named(trip.before["animations"], "walk") | {"name": "scuttle"}
    assert named(after["animations"], "attack")["animators"][uuid("arm")]["name"] == "right_arm"
    assert named(after["animations"], "scuttle")["animators"][uuid("left_leg")]["keyframes"]
    trip.assert_plays_as_blender(["scuttle", "attack"])


def test_copies_get_new_uuids_and_deleted_things_go(trip):
    twin = bpy.data.objects["forearm"].copy()
    bpy.context.scene.collection.objects.link(twin)
    twin.name, twin.location.x = "a_twin", 1
    bpy.data.objects.remove(bpy.data.objects["left_leg_cube"])
    bpy.data.actions["walk"].copy().name = "run"
    bpy.data.actions["run"].use_fake_user = True
    bpy.data.actions.remove(bpy.data.actions["idle"])
    trip.export()
    assert trip.changed("elements") == {"a_twin", "left_leg_cube"}
    assert trip.changed("animations") == {"run", "idle"}
    trip.assert_plays_as_blender(["run", "walk"])
    assert api.check_files(trip.path).errors == []
    (warning,) = trip.report.warnings
    assert ('"left_leg_cube"' in warning.message, '"idle"' in warning.message) == (True, True)
    assert loaded(trip.path.with_name("crab.bbmodel.bak")) == trip.before


def test_bones_can_be_added_moved_and_given_other_parents(trip):
    scenes.select(trip.armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = trip.armature.data.edit_bones
    eye = bones.new("eye")
    eye.head, eye.tail, eye.parent = (0, -0.2, 0.6), (0, -0.3, 0.8), bones["body"]
    bones["left_leg"].head.z += 0.125
    bones["claw"].parent = bones["body"]
    bpy.ops.object.mode_set(mode="OBJECT")
    scenes.to_bone(scenes.box("eyeball"), trip.armature, "eye")
    focus.play_action(trip.armature, "idle")
    scenes.turn(trip.armature, "eye", {0: (0, 0, 0), 24: (0, 40, 0), 48: (0, 0, 0)})
    trip.export()
    trip.assert_plays_as_blender()
    assert named(trip.after["elements"], "view") == named(trip.before["elements"], "view")


def test_new_paint_is_a_layer_above_the_old_ones(trip):
    image = bpy.data.images["skin"]
    image.pixels[:4] = (1, 0, 1, 1)
    (skin,) = trip.export()["textures"]
    assert [(layer["name"], layer["visible"]) for layer in skin["layers"]] == [("base", False), ("Blender", True)]
    (trip.path.parent / "new.png").write_bytes(base64.b64decode(skin["source"].partition(",")[2]))
    assert bpy.data.images.load(str(trip.path.parent / "new.png")).pixels[:] == image.pixels[:]
    assert trip.changed("elements") == set()


def test_what_was_edited_only_in_blockbench_stays(trip):
    def edit(content):
        named(content["elements"], "shell")["to"][1] = 12
        content["elements"].append(cube("hat"))
        content["outliner"].append(uuid("hat"))
        content["animations"].remove(named(content["animations"], "idle"))

    trip.edit_in_blockbench(edit)
    trip.before = loaded(trip.path)
    bpy.data.objects["forearm"].location.z += 0.125
    trip.export()
    assert (trip.changed("elements"), trip.changed("animations")) == ({"forearm"}, set())
    assert all(f'"{name}"' in trip.report.findings[0].message for name in ("shell", "hat", "idle"))


def test_what_was_edited_on_both_sides_is_blenders_with_a_backup(trip):
    trip.edit_in_blockbench(lambda content: named(content["elements"], "forearm").update(inflate=2))
    theirs = loaded(trip.path)
    bpy.data.objects["forearm"].location.z += 0.125
    trip.export()
    trip.assert_plays_as_blender()
    assert "hand-edit-replaced" in codes(trip.report)
    assert [loaded(each) for each in trip.path.parent.glob("crab.bbmodel*") if each != trip.path] == [theirs]


def test_a_project_that_blockbench_5_has_saved_since_keeps_its_new_version(tmp_path):
    trip = Trip(crab("4.10"), tmp_path / "crab.bbmodel")
    newer = crab("5.0")
    for each in (
        each
        for animation in newer["animations"]
        for own in animation["animators"].values()
        for each in own["keyframes"]
    ):
        for axis in {"position": "x", "rotation": "xy"}.get(each["channel"], ""):
            each["data_points"] = [point | {axis: str(-point[axis])} for point in each["data_points"]]
            for name in each.keys() & {"bezier_left_value", "bezier_right_value"}:
                each[name] = [-value if own == axis else value for own, value in zip("xyz", each[name], strict=True)]
    trip.before = copy.deepcopy(newer)
    saved(newer, trip.path)
    focus.play_action(trip.armature, "walk")
    scenes.turn(trip.armature, "arm", {0: (0, 0, 0), 12: (20, 30, 0), 24: (0, 0, 0)})
    assert trip.export()["meta"]["format_version"] == "5.0"
    assert (trip.changed("animations"), trip.report.warnings) == ({"walk"}, [])
    trip.assert_plays_as_blender()


def test_exporting_some_clips_leaves_the_others(trip):
    bpy.data.objects["forearm"].hide_render = True
    trip.export(actions=["walk"])
    assert trip.changed("animations") == set()
    assert named(trip.after["elements"], "forearm") == named(trip.before["elements"], "forearm") | {"export": False}


def test_a_java_model_goes_back_into_its_block(tmp_path):
    content = project(
        group("folder", (8, 8, 8), cube("a"), cube("b", (8, 8, 8), (9, 9, 9))),
        model_format="java_block",
        display={"gui": {"scale": [0.5] * 3}},
    )
    trip = Trip(content, tmp_path / "lamp.bbmodel")
    bpy.data.objects["b"].matrix_world.translation.z += 0.25
    trip.armature.data.blockrig.displays[0].rotation = (30, 0, 0)
    after = trip.export()
    assert (after["meta"], named(after["elements"], "b")["from"]) == (content["meta"], [8, 12, 8])
    assert after["display"]["gui"]["rotation"] == [30, 0, 0]
    bpy.data.objects["b"].rotation_euler.x += 0.5
    scenes.turn(trip.armature, "folder", {0: (0, 0, 0), 10: (20, 0, 0)})
    trip.export()
    assert "unsupported-setting" in codes(trip.report)


def test_a_moved_ik_handle_goes_back_as_its_keys(tmp_path):
    trip = Trip(tentacle(), tmp_path / "tentacle.bbmodel")
    scenes.key(trip.armature.pose.bones["reach"], "location", {12: (0.1, 0.1, 0.1)})
    after = trip.export()
    assert named(after["animations"], "curl")["animators"][uuid("reach")]["type"] == "null_object"
    assert keys_of(after, "curl", "reach", "position") != keys_of(trip.before, "curl", "reach", "position")
    assert (after["outliner"], after["elements"]) == (trip.before["outliner"], trip.before["elements"])


def test_an_edited_graph_keeps_its_controllers_uuids(tmp_path):
    trip = Trip(crab(model_format="bedrock", animation_controllers=[controller()]), tmp_path / "crab.bbmodel")
    (tree,) = bpy.data.node_groups
    next(node for node in tree.nodes if node.label == "going").fade = 0.5
    (written,) = trip.export()["animation_controllers"]
    going = named(written["states"], "going")
    assert (written["uuid"], going["uuid"], going["fold"]) == (uuid("moves"), uuid("going"), {"sounds": True})
    assert going["blend_transition"] == 0.5


def test_a_pack_and_a_project_share_a_folder(trip):
    api.export(trip.armature, "bedrock", out=trip.path.parent, pack="entity")
    bpy.data.objects["forearm"].location.z += 0.125
    trip.export()
    report = api.export(trip.armature, "bedrock", out=trip.path.parent, pack="entity")
    assert not [code for code in codes(report) if code.startswith("hand-edit")]
    bpy.data.objects["forearm"].location.z += 0.125
    trip.export()
    assert not trip.report.warnings


def test_an_appended_model_has_all_its_clips_and_they_follow_a_renamed_bone(trip, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "work.blend")) as (offered, taken):
        taken.objects = offered.objects
    for obj in taken.objects:
        bpy.context.scene.collection.objects.link(obj)
    trip.armature = bpy.data.objects["crab"]
    trip.armature.data.bones["left_leg"].name = "leg"
    after = trip.export()
    assert keys_of(after, "walk", "left_leg", "rotation") == keys_of(trip.before, "walk", "left_leg", "rotation")
    assert (len(after["animations"]), trip.report.warnings) == (3, [])


def test_turn_around_takes_the_molang_back_too(tmp_path):
    sway = clip("sway", 1, {"arm": [key("rotation", 0, ("q.anim_time * 20", 0, 0))]})
    trip = Trip(project(group("arm", (0, 0, 0), cube("box")), clips=[sway]), tmp_path / "a.bbmodel")
    bpy.ops.blockrig.turn_around()
    (written,) = keys_of(trip.export(), "sway", "arm", "rotation")
    assert eval(written["data_points"][0]["x"].replace("q.anim_time", "1")) == -20


def test_another_frame_rate_retimes_even_the_smallest_motion(trip):
    bpy.context.scene.render.fps = 25
    trip.export()
    assert max(key["time"] for key in keys_of(trip.after, "idle", "body", "rotation")) == pytest.approx(48 / 25)


def test_switching_to_another_skin_and_back_shows_in_the_project(tmp_path):
    content = crab(model_format="bedrock", textures=[texture(), texture("shiny", seed=1)])
    trip = Trip(content, tmp_path / "crab.bbmodel")
    (node,) = (node for node in bpy.data.materials["skin"].node_tree.nodes if node.type == "TEX_IMAGE")
    for name in ("shiny", "skin"):
        node.image = bpy.data.images[name]
        assert trip.export()["textures"][0]["name"] == f"{name}.png"


def test_a_repainted_layout_goes_on_glowing(tmp_path):
    trip = Trip(crab(model_format="bedrock", textures=[texture(render_mode="emissive")]), tmp_path / "crab.bbmodel")
    scenes.select(*(obj for obj in trip.armature.children if obj.type == "MESH"))
    bpy.ops.blockrig.unwrap()
    assert [each["render_mode"] for each in trip.export()["textures"]] == ["emissive"] * 2


def test_a_group_that_was_deleted_in_blockbench_comes_back_for_a_new_cube(tmp_path):
    def delete_the_leg(content):
        content["outliner"][0]["children"].remove(named(content["outliner"][0]["children"][1:], "left_leg"))
        content["elements"].remove(named(content["elements"], "left_leg_cube"))

    trip = Trip(crab(), tmp_path / "crab.bbmodel")
    trip.edit_in_blockbench(delete_the_leg)
    scenes.to_bone(scenes.box("shoe"), trip.armature, "left_leg")
    leg = named([each for each in trip.export()["outliner"][0]["children"] if isinstance(each, dict)], "left_leg")
    assert leg["children"] == [named(trip.after["elements"], "shoe")["uuid"]]
