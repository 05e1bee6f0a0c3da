"""A whole TiedUp item: its model, how its clips play, and its events."""

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.formats.epicfight.model.biped import BIPED
from blockrig.scene import examples
from support import scenes
from support.exports import Export
from support.fighters import chop, starter, sway
from support.packs import Pack, pixels

MODEL = "assets/mypack/models/gltf/bell.glb"


def bind(action, motion, role="FULL_BODY"):
    binding = action.blockrig.bindings.add()
    binding.motion, binding.role = motion, role
    return action.blockrig


def corners(objects):
    scenes.update()
    shown = [obj.evaluated_get(bpy.context.evaluated_depsgraph_get()) for obj in objects]
    return {tuple(np.round(obj.matrix_world @ each.co * 16, 1).tolist()) for obj in shown for each in obj.data.vertices}


def test_an_items_meshes_become_a_glb_that_blender_reads_back_skinned_and_painted(tmp_path):
    examples.build("tiedup")
    armature, before = bpy.context.active_object, scenes.state()
    blocks = [len(each) for each in (bpy.data.images, bpy.data.materials, bpy.data.armatures)]
    pack = Pack(tmp_path, armature, "tiedup")
    assert not pack.warnings and not pack.checked.findings and scenes.state() == before
    assert blocks == [len(each) for each in (bpy.data.images, bpy.data.materials, bpy.data.armatures)]
    assert tmp_path / MODEL in api.export(armature, "tiedup", out=tmp_path).unchanged

    armature.data.pose_position = "REST"
    expected = corners(obj for obj in bpy.data.objects if obj.blockrig.cloth.item == "bell")
    scenes.reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / MODEL))
    meshes = [obj for obj in bpy.data.objects if obj.vertex_groups]
    assert corners(meshes) == expected and set(bpy.data.armatures[0].bones.keys()) == BIPED.keys()
    weighted = {obj.vertex_groups[each.groups[0].group].name for obj in meshes for each in obj.data.vertices}
    assert weighted == {"Hand_R"} and bpy.data.images[0].size[:] == (64, 32)


def test_the_rest_of_the_scene_stays_out_of_the_glb_and_as_it_is(tmp_path):
    examples.build("tiedup")
    armature = bpy.context.active_object
    Pack(tmp_path / "alone", armature, "tiedup")
    scenes.box("scenery", at=(40, 0, 0))
    scenes.link("camera", bpy.data.cameras.new("camera"))
    scenes.go_to(7)
    armature.pose.bones["Root"].location.x = 0.5
    before = scenes.state()
    Pack(tmp_path / "among", armature, "tiedup")
    assert (tmp_path / "among" / MODEL).read_bytes() == (tmp_path / "alone" / MODEL).read_bytes()
    assert scenes.state() == before and not bpy.data.collections


def test_a_model_that_somebody_else_made_stays_and_a_missing_one_is_reported(tmp_path):
    examples.build("tiedup")
    Pack(tmp_path, None, "tiedup")
    (tmp_path / MODEL).write_bytes(b"their own")
    assert Pack(tmp_path, None, "tiedup").warnings and (tmp_path / MODEL).read_bytes() == b"their own"
    (tmp_path / MODEL).unlink()
    assert [(each.code, each.path) for each in api.check_files(tmp_path).findings] == [("may-dangle", "$.model")]


def test_a_renamed_item_is_reported_as_left_in_the_pack(tmp_path):
    armature = starter("tiedup")
    item = armature.data.blockrig.tiedup_items.add()
    item.name, item.model, item.regions = "cuffs", "other:cuffs.glb", "ARMS"
    bind(sway(armature, "idle"), "IDLE")
    Pack(tmp_path, armature, "tiedup")
    item.name = "irons"
    assert Pack(tmp_path, armature, "tiedup").finding("left-over").file.endswith("cuffs.json")


def test_bound_clips_loop_and_a_gait_is_a_movement_unless_the_user_says_otherwise():
    armature = starter("tiedup")
    for name, motion in (("a", "IDLE"), ("b", "STRUGGLE"), ("c", "WALK"), ("d", "JUMP")):
        bind(chop(armature, name), motion)
    own = bind(chop(armature, "e"), "RUN")
    own.loop, own.clip_class = "ONCE", "STATIC"
    files = Export(armature, "tiedup").files
    commands = {
        name: files[f"assets/ns/animmodels/animations/{name}.json"]["constructor"]["invocation_command"]
        for name in "abcde"
    }
    assert [name for name, each in commands.items() if "true#Z" in each] == ["a", "b", "c"]
    assert [name for name, each in commands.items() if each.endswith("MovementAnimation")] == ["c"]


@pytest.mark.parametrize(
    ("action", "game_id", "side", "code"),
    [
        ("damage_entity", "", "CLIENT", "wrong-side"),
        ("apply_effect", "minecraft:slowness", "CLIENT", "wrong-side"),
        ("spawn_particle", "minecraft:smoke", "SERVER", "wrong-side"),
        ("play_sound", "minecraft:block.chain.plase", "BOTH", "unknown-name"),
        ("spawn_particle", "minecraft:smok", "CLIENT", "unknown-name"),
        ("play_sound", "minecraft:block.chain.place", "SERVER", None),
        ("play_sound", "bells:ding", "BOTH", None),
    ],
)
def test_events_are_checked_for_names_and_sides(action, game_id, side, code):
    armature = starter("tiedup")
    event = sway(armature, "ring").blockrig.triggers.add()
    event.when, event.action, event.game_id, event.side = "BEGIN", action, game_id, side
    assert [(each.code, each.clip) for each in api.check(armature, "tiedup").warnings] == [(code, "ring")] * bool(code)


def test_a_nudge_and_the_speed_show_in_both_previews(tmp_path):
    armature = starter("tiedup")
    stored = bind(sway(armature, "ring", "Arm_R", 10), "IDLE")

    def picture():
        api.export(armature, "tiedup", out=tmp_path / "pack")
        api.preview(tmp_path / "pack", out=tmp_path / "a.png", clip="ring")
        return pixels(tmp_path / "a.png")

    plain, nudge = picture(), stored.nudges.add()
    nudge.joint, nudge.amount, stored.play_speed = "Arm_R", (90, 0, 0), 0.5
    nudged = picture()
    assert plain.shape != nudged.shape or (plain != nudged).mean() > 0.005
    api.preview_overlays(armature)
    (copy,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != armature)
    for frame, degrees in ((0, 100), (20, 110), (40, 100)):
        scenes.go_to(frame)
        assert np.degrees(copy.pose.bones["Arm_R"].matrix_basis.to_euler().x) == pytest.approx(degrees, abs=0.5)
