"""The Simulate panel: what it plays, what it leaves alone, and what it bakes."""

import json

import bpy
import numpy as np
import pytest

import blockrig
from blockrig import api
from blockrig.core.formats.bedrock.geometry.triangles import TriangleModel
from blockrig.core.formats.bedrock.simulation import scenarios, stage
from blockrig.core.formats.bedrock.simulation.pose import Pose
from blockrig.exporters.bedrock.converted import read_back
from blockrig.operators import results
from blockrig.operators.bedrock import simulate, simulation_state
from blockrig.scene import examples
from blockrig.scene.bedrock.live.matrices_fast import Poser
from support import files, scenes
from support.drawing import sidebar
from support.exports import Export
from support.live import after, drawn, evaluated, ops, pixels_apart, play, state
from support.motions import MOTIONS, swinging
from support.packs import edit

ON_THE_RIG = ("Uneven scale on a tilted bone", "One axis through zero", "Keys on the armature object")
ON_A_COPY = ("IK to a keyed Empty", "Driver", "Inherit Rotation off")
BOUND = 0.25
"""The pixels by which an exported clip may differ from Blender."""


@pytest.fixture
def fox():
    examples.add("bedrock")
    armature = bpy.data.objects["fox"]
    scenes.select(armature)
    return armature


def reported():
    return files.codes(results.latest().report)


def own_clips(frame):
    """The weights of the fox's clips, without the one that turns its head."""
    weights = {name.removeprefix("animation.red_fox."): weight for name, weight in frame["clips"].items()}
    return {name: weight for name, weight in weights.items() if name in bpy.data.actions}


def holding(armature):
    armature.animation_data.action.blockrig.loop = "HOLD"
    return armature


@pytest.mark.parametrize("name", ON_THE_RIG + ON_A_COPY)
def test_the_view_and_the_baked_action_show_what_blender_shows_for_the_clip(name):
    armature = holding(MOTIONS[name]())
    expected = {frame: evaluated(armature, frame) for frame in (7, 13, 19)}
    scenes.go_to(1)
    play(armature)
    for points in expected.values():
        after(0.25)
        assert pixels_apart(drawn(), points) < BOUND

    before = Export(armature)
    ops.bake_simulation()
    assert simulation_state.shown() is None
    copy = bpy.data.objects.get("mob simulated_stand")
    assert (copy is not None) == (name in ON_A_COPY)
    baked = copy or armature
    assert baked.animation_data.action.name == "simulated_stand"
    assert tuple(baked.animation_data.action.frame_range) == (1, 19)
    for frame, points in expected.items():
        assert pixels_apart(evaluated(baked, frame) - (copy.location if copy else 0), points) < BOUND
    assert not any(obj.hide_render for obj in baked.children)
    later = Export()
    assert (later.files, later.warnings) == (before.files, before.warnings)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "ZXY"])
def test_a_turned_and_scaled_armature_is_baked_in_its_own_rotation_mode(mode):
    armature = holding(swinging(mode=mode))
    armature.location, armature.rotation_euler, armature.scale = (3, 2, 1), (0, 0, np.pi / 2), (2, 2, 2)
    expected = evaluated(armature, 12)
    scenes.select(armature)
    ops.bake_simulation(seconds=1)
    assert armature.animation_data.action.name == "simulated_stand"
    assert pixels_apart(evaluated(armature, 12), expected) < BOUND


def test_the_fast_matrices_are_those_of_the_player():
    chance = np.random.default_rng(1)
    bones = [
        {
            "name": f"b{n}",
            "parent": f"b{n - 1 - n % 2}",
            "pivot": chance.uniform(-9, 9, 3).tolist(),
            "rotation": [n, 20, 5],
        }
        for n in range(21)
    ]
    for root in bones[:2]:
        del root["parent"]
    model = TriangleModel(read_back(files.geometry(*bones)["minecraft:geometry"][0], "geometry.mob"))
    rows = {f"b{20 - row}": row for row in range(21)}
    pose = Pose.at_rest(rows)
    pose.values[:] = chance.uniform(-1, 1, pose.values.shape) * np.array([[9], [400], [2]])
    poser = Poser(model.bones, rows)
    assert poser.matrices(pose) == pytest.approx(model.bone_matrices(pose.channels_for(model.bones)))
    pose.relative_to_entity[3] = True
    assert poser.matrices(pose) is None


def test_scenarios_and_inputs_choose_the_clips(fox):
    play(fox)
    assert own_clips(after(0.5)) == {"idle": 1}
    state().scenario = "walk"
    assert own_clips(after(0.5)) == {"walk": 1}
    rows = state().inputs
    assert rows["query.modified_move_speed"].share == pytest.approx(0.4)

    rows["query.is_sitting"].switch = True
    frame = after(0.5)
    assert own_clips(frame) == {"sit": 1} and frame["states"]["controller.animation.red_fox.move"] == "sit"
    assert {"Move Speed", "Is Sitting", "move", "sit", "1.00", "1.5 s"} <= set(sidebar()["simulate"])

    ops.set_simulation_input(name="query.is_sitting")
    assert own_clips(after(0.5)) == {"walk": 1} and not rows["query.is_sitting"].switch


def test_the_panel_offers_the_simulators_scenarios_and_lengths():
    assert tuple(name for name, *_ in simulation_state.SCENARIOS) == scenarios.NAMES
    assert simulate._LONGEST_SECONDS == stage.LONGEST_SECONDS


def test_attack_swings_once_for_each_click():
    armature = swinging()
    play(armature)
    assert not ops.simulate_attack.poll()
    armature.animation_data.action.blockrig.condition = "v.attack_time > 0"
    play(armature)
    for _ in range(2):
        assert not after(0.5)["clips"]
        ops.simulate_attack()
        assert after(0.3)["clips"]


def test_an_edit_to_a_clip_shows_on_the_next_run():
    armature = holding(swinging())
    play(armature)
    scenes.turn(armature, "body", {1: (0, 0, 0), 13: (0, 80, 0)})
    expected = evaluated(armature, 13)
    after(0.5)
    assert pixels_apart(drawn(), expected) > 4
    play(armature)
    after(0.5)
    assert pixels_apart(drawn(), expected) < BOUND


def test_a_bake_keeps_the_changes_that_were_made_during_the_run(fox):
    play(fox, "walk")
    after(0.5)
    walking = drawn()
    state().inputs["query.is_sitting"].switch = True
    after(1)
    sitting = drawn()
    ops.stop_simulation()
    ops.bake_simulation()
    assert pixels_apart(walking, sitting) > 2
    assert pixels_apart(evaluated(fox, 12), walking) < 0.01 and pixels_apart(evaluated(fox, 36), sitting) < 0.01
    assert set(Export(fox).clips) == {"idle", "walk", "run", "attack", "hurt", "death", "sit", "chase_tail"}
    fox.animation_data.action.blockrig.export = True
    assert "simulated_walk" in Export(fox).clips


def test_a_bake_does_not_change_a_scene_clip(fox):
    ops.add_scene_clip()
    before = Export(fox).clips
    play(fox, is_sitting=1)
    after(1)
    ops.bake_simulation()
    assert Export(fox).clips == before


def edited_by_hand(fox, folder):
    """The fox's pack, in which it is twice as tall, and has no tail while it is sheared."""
    fox.data.blockrig.pack, fox.data.blockrig.folder = "entity", str(folder)
    bpy.data.actions["idle"].blockrig.role = "NONE"
    ops.export()

    def change(document):
        description = document["minecraft:client_entity"]["description"]
        description["scripts"]["scaleY"] = "2"
        description["render_controllers"] = ["controller.render.shorn"]

    edit(folder / "entity/red_fox.entity.json", change)
    controller = {
        "geometry": "Geometry.default",
        "textures": ["Texture.default"],
        "materials": [{"*": "Material.default"}],
        "part_visibility": [{"tail*": "!q.is_sheared"}, {"body": "q.property('mypack:coat') != 'none'"}],
    }
    document = {"format_version": "1.10.0", "render_controllers": {"controller.render.shorn": controller}}
    files.write(folder / "render_controllers/shorn.json", document)


@pytest.mark.parametrize("pack", ["entity", "none"])
def test_hand_edits_in_the_models_folder_count_and_nothing_is_written(fox, tmp_path, pack):
    edited_by_hand(fox, tmp_path)
    fox.data.blockrig.pack = pack
    on_disk = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    bpy.data.objects["snout"].location.y -= 1
    fox.data.pose_position = "REST"
    whole = evaluated(fox) * (1, 1, 2)
    fox.data.pose_position = "POSE"
    play(fox)
    assert pixels_apart(drawn(), whole) < 0.01

    state().inputs["query.is_sheared"].switch = True
    after(0.5)
    shorn = drawn()
    assert (whole[:, 1].max() * 16, shorn[:, 1].max() * 16) == pytest.approx((15, 6))
    ops.bake_simulation()
    assert pixels_apart(evaluated(fox, 0), whole) < 0.01 and pixels_apart(evaluated(fox, 12), shorn) < 0.01
    assert on_disk == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_a_text_input_hides_a_part_that_no_action_can_hide(fox, tmp_path, capfd):
    edited_by_hand(fox, tmp_path)
    view = play(fox)
    name = "query.property('mypack:coat')"
    assert (view.controls[name].label, view.controls[name].texts) == ("Coat", ("none",))
    state().inputs[name].text = "none"
    assert after(0.1)["layers"][0]["hidden"] == ["body"]
    ops.bake_simulation()
    assert 'The run hides "body" but not the bones below' in capfd.readouterr().out


def test_a_variant_shows_in_its_turn_and_is_baked_on_its_own_armature(fox):
    cub = scenes.rig(name="cub")
    scenes.to_bone(scenes.box(), cub)
    cub.data.blockrig.variant_of, cub.data.blockrig.variant_condition = fox, "q.is_baby"
    small = evaluated(cub)
    play(cub)
    after(0.5)
    grown = drawn()
    state().scenario = "baby"
    after(0.5)
    assert pixels_apart(drawn(), small) < 0.01
    ops.bake_simulation()
    assert pixels_apart(evaluated(fox, 12), grown) < 0.01 and not len(evaluated(cub))
    assert pixels_apart(evaluated(cub, 24), small) < 0.01 and not len(evaluated(fox))


def test_an_imported_entity_runs_the_controllers_that_an_export_leaves_to_the_game(tmp_path):
    """The names are the game's, and the contents are ours."""
    description = {
        "identifier": "minecraft:wolf",
        "materials": {"default": "entity"},
        "textures": {"default": "textures/entity/wolf/wolf"},
        "geometry": {"default": "geometry.mob"},
        "animations": {"rest": "animation.mob.rest", "moves": "controller.animation.wolf.move"},
        "scripts": {"animate": ["moves"]},
        "render_controllers": ["controller.render.default"],
    }
    states = {"default": {"transitions": [{"down": "q.is_sitting"}]}, "down": {"animations": ["rest"]}}
    documents = {
        "entity": {"minecraft:client_entity": {"description": description}},
        "models": files.MOB,
        "animations": files.animations(rest={"loop": True, "bones": {"body": {"position": [0, -8, 0]}}}),
        "animation_controllers": {"animation_controllers": {"controller.animation.wolf.move": {"states": states}}},
    }
    for folder, document in documents.items():
        files.write(tmp_path / folder / "mob.json", {"format_version": "1.10.0"} | document)
    api.import_files(tmp_path)
    play(bpy.context.active_object)
    standing = drawn()
    state().inputs["query.is_sitting"].switch = True
    assert after(0.1)["states"] == {"controller.animation.wolf.move": "down"}
    assert drawn() == pytest.approx(standing - (0, 0, 0.5))


def test_an_item_is_swung_by_a_holder():
    armature = scenes.rig()
    scenes.to_bone(scenes.box(), armature)
    armature.data.blockrig.pack = "item"
    view = play(armature)
    _, item = view.coats()
    ops.simulate_attack()
    after(0.15)
    assert pixels_apart(item.triangles().reshape(-1, 3), view.coats()[1].triangles().reshape(-1, 3)) > 4


def test_a_run_changes_nothing_and_leaves_nothing_in_the_saved_file(fox, tmp_path):
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    fox.pose.bones["head"].location.x = 0.25
    fox.animation_data.nla_tracks.new().strips.new("sit", 0, bpy.data.actions["sit"])
    before, exported = scenes.state(), Export(fox).files
    images = bpy.data.images.keys()
    play(fox, "walk", is_on_fire=1)
    after(0.3)
    assert scenes.state() == before and bpy.data.images.keys() == images
    assert Export(fox).files == exported

    path = tmp_path / "fox.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    assert after(0.1)["clips"]
    assert not any(word in path.read_bytes() for word in (b"blockrig_simulation", b"query.is_sitting", b"is_on_fire"))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert simulation_state.latest() is None and not ops.step_simulation.poll()


def test_undo_takes_back_the_users_own_last_step_and_the_run_goes_on(fox):
    for x in (1, 2):
        fox.location.x = x
        bpy.ops.ed.undo_push()
    ops.simulate("EXEC_DEFAULT", True, scenario="walk")
    ops.set_simulation_input("EXEC_DEFAULT", True, name="q.is_sitting", value="1")
    bpy.ops.ed.undo()
    assert bpy.data.objects["fox"].location.x == 1
    assert simulation_state.shown().tick() is not None
    assert own_clips(after(0.5)) == {"sit": 1}


def test_a_run_outlasts_renaming_and_edit_mode_and_ends_with_its_model(fox):
    view = play(fox, "walk")
    fox.name = "vixen"
    bpy.ops.object.mode_set(mode="EDIT")
    assert view.tick() is not None and "blockrig.pause_simulation" in sidebar()["simulate"]
    ops.simulate()
    assert bpy.context.mode == "EDIT_ARMATURE" and not view.is_shown
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(fox)
    assert simulation_state.shown().tick() is None and simulation_state.shown() is None


def test_disabling_the_add_on_ends_the_run(fox):
    view = play(fox)
    assert bpy.app.timers.is_registered(view.timer)
    blockrig.unregister()
    try:
        assert not view.is_shown and not bpy.app.timers.is_registered(view.timer)
    finally:
        blockrig.register()


def test_errors_of_the_export_are_listed_under_check(fox):
    bpy.data.objects["snout"].parent_type = "OBJECT"
    for operator in (ops.simulate, ops.bake_simulation):
        with pytest.raises(RuntimeError, match="snout"):
            operator()
        assert reported() == ["not-bone-parented"] and simulation_state.shown() is None
    assert len(bpy.data.actions) == 8


def test_molang_that_fails_during_a_run_stops_it_and_is_listed(fox):
    view = play(fox)
    with pytest.raises(RuntimeError, match="cannot be set"):
        ops.set_simulation_input(name="q.is_sitting", value="1 +")
    assert view.is_shown
    ops.set_simulation_input(name="q.is_sitting", value="q.life_time > 1 ? {loop(1024, {loop(1024, {t.a = 1;});});}")
    with pytest.raises(RuntimeError):
        after(2)
    assert not view.is_shown and reported() == ["bad-molang"]
    assert json.loads(state().trace)["frames"][0]["time"] == 1
    assert play(fox) and after(2)["time"] == 2
