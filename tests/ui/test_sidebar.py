"""The panels, their buttons, and File > Export."""

import bpy
import pytest

from blockrig import operators
from blockrig.operators import results
from blockrig.scene import examples
from blockrig.ui import menus
from support import drawing, scenes
from support.drawing import Layout, sidebar, stand_in
from support.exports import TARGETS, Export, read_json
from support.motions import SWING, spinning, swinging
from support.scenes import box, limb, name_action, select, turn

ops = bpy.ops.blockrig


def fox():
    examples.build("bedrock")
    return bpy.data.objects["fox"]


def index_of(code):
    return [finding.code for finding in results.latest().report.findings].index(code)


def test_an_empty_scene_offers_the_starters_alone():
    assert list(drawn := sidebar()) == ["top_bar"] and "blockrig.add_model" in drawn["top_bar"]


@pytest.mark.parametrize("to", TARGETS)
def test_every_panel_draws_and_shows_only_what_the_target_has(to, tmp_path):
    armature = fox()
    model = armature.data.blockrig
    model.target, model.folder = to, str(tmp_path)
    model.active_action = bpy.data.actions.find("chase_tail")
    bpy.data.actions["chase_tail"].blockrig.events[0].kind = "PARTICLE"
    bpy.data.actions["chase_tail"].blockrig.clip_class = "ACTION"
    ops.add_relative_bone()
    ops.add_scene_clip()
    ops.add_event(of_scene=True)
    ops.export()
    seen = [sidebar()]
    for name in ("lead", "snout"):
        select(bpy.data.objects[name])
        seen.append(sidebar())
    select(armature)
    bpy.ops.object.mode_set(mode="POSE")
    armature.data.bones.active = armature.data.bones["head"]
    seen.append(sidebar())

    assert {"model", "tools", "clips", "scene_clips", "check", "export"} <= seen[0].keys()
    drawn = {item for panels in seen for items in panels.values() for item in items}
    only_for = {
        "binding": ["bedrock"],
        "blend_weight": ["bedrock"],
        "blockrig.mark_poly_mesh": ["bedrock"],
        "namespace": ["geckolib", "epicfight", "tiedup"],
        "input_lock": ["epicfight"],
        **dict.fromkeys(
            ("texture_size", "inflate", "locator_name", "blockrig.unwrap", "bind_to_actor", "lead"), TARGETS[:2]
        ),
        **dict.fromkeys(("clip_class", "transition", "overlay"), TARGETS[2:]),
    }
    assert {name for name in only_for if name in drawn} == {name for name, targets in only_for.items() if to in targets}


def test_menus_and_dialogs_draw():
    fox()
    layout = Layout()
    menu = type("Menu", (), {"layout": layout})()
    menus.draw_export_entries(menu, bpy.context)
    menus.draw_import_entries(menu, bpy.context)
    stand_in(bpy.types.BLOCKRIG_OT_import_choice, layout, bl_rna=drawing.operator_type("blockrig.import_choice")).draw(
        bpy.context
    )
    menus.draw_add_entry(menu, bpy.context)
    assert {"blockrig.export_epicfight", "blockrig.add_model", "blockrig.add_locator"} <= set(layout.drawn)
    dialogs = [cls for cls in operators.classes() if hasattr(cls, "shown")]
    assert len(dialogs) == 18
    for cls in dialogs:
        stand_in(cls, Layout(), bl_rna=drawing.operator_type(cls.bl_idname), to="TYPED").draw(bpy.context)


def test_a_wrong_name_in_a_draw_would_fail():
    model = fox().data.blockrig
    for mistake in (
        lambda row: row.prop(model, "folderr"),
        lambda row: row.label(icon="NOPE"),
        lambda row: row.operator("blockrig.nope"),
    ):
        with pytest.raises((AssertionError, KeyError)):
            mistake(Layout())


def test_the_clip_list_has_the_armatures_own_actions():
    armature = swinging()
    name_action(armature, "mine")
    turn(limb(name="other"), "arm", SWING)
    select(armature)
    assert [item for item in sidebar()["clips"] if isinstance(item, tuple)] == [("row", "mine")]


def test_showing_a_clip_rests_what_the_last_one_keyed():
    armature = fox()
    scenes.go_to(3)
    ops.play_clip(action="chase_tail")
    scenes.go_to(8)
    bones = armature.pose.bones
    assert bones["head"].rotation_euler.y == pytest.approx(0.96, abs=0.01)
    assert bones["frontLeftLeg"].rotation_euler[:] == (0, 0, 0)


def test_events_are_added_at_the_current_frame_and_removed():
    armature = fox()
    ops.play_clip(action="sit")
    scenes.go_to(6)
    events = bpy.data.actions["sit"].blockrig.events
    for effect in ("a", "b", "c"):
        ops.add_event()
        events[-1].effect = effect
    with bpy.context.temp_override(blockrig_event=events[0]):
        ops.pick_locator(name="lead")
    ops.remove_clip_item(owner="events", index=1)
    assert Export(armature).clips["sit"]["sound_effects"] == {
        "0.25": [{"effect": "a", "locator": "lead"}, {"effect": "c"}]
    }
    ops.add_scene_clip()
    assert "scene" in Export(armature).clips
    ops.remove_scene_clip()
    assert "scene" not in Export(armature).clips


def test_a_click_on_a_finding_selects_the_culprit_or_jumps_to_its_frame():
    armature = spinning({1: (0, 0, 0), 7: (0, 0, 0), 20: (360, 0, 0)})
    action = name_action(armature, "spin", keep_active=False)
    box("loose").parent = armature
    select(armature)
    ops.check()
    assert {"blockrig.fix", "blockrig.fix_all", "loose"} <= set(sidebar()["check"])
    ops.show_finding(index=index_of("not-bone-parented"))
    assert [obj.name for obj in bpy.context.selected_objects] == ["loose"]
    ops.show_finding(index=index_of("wide-rotation-split"))
    assert (bpy.context.scene.frame_current, armature.animation_data.action) == (7, action)
    assert [bone.name for bone in bpy.context.selected_pose_bones] == ["arm"]


def test_fix_mends_one_finding_and_checks_again():
    armature = limb()
    for name in ("a", "b"):
        box(name).parent = armature
    ops.check()
    ops.fix(index=0)
    assert [finding.object for finding in results.latest().report.errors] == ["b"]


@pytest.mark.parametrize("active", ["mob", "arm_cube", None])
def test_file_export_gives_the_same_files_whatever_is_selected(tmp_path, active):
    armature = swinging()
    expected = Export(armature).files
    select(*([bpy.data.objects[active]] if active else []))
    for operator, name in zip((ops.export_bedrock_animation, ops.export_bedrock_geometry), expected, strict=True):
        assert operator(filepath=str(tmp_path / name)) == {"FINISHED"}
        assert read_json(tmp_path / name) == expected[name]


def test_with_two_models_the_selection_chooses(tmp_path):
    limb(name="left")
    right = limb(name="right")
    path = tmp_path / "a.geo.json"
    select()
    with pytest.raises(RuntimeError, match=r'"left", "right".*Select a part'):
        ops.export_bedrock_geometry(filepath=str(path))
    select(right.children[0])
    ops.export_bedrock_geometry(filepath=str(path))
    assert read_json(path)["minecraft:geometry"][0]["description"]["identifier"] == "geometry.right"


def test_the_epic_fight_dialog_passes_its_options_on(tmp_path):
    examples.build("epicfight")
    ops.export_epicfight(
        directory=str(tmp_path), target="tiedup", namespace="zoo", clips="ACTIVE", clip_class="MOVEMENT"
    )
    (path,) = tmp_path.rglob("*.json")
    assert path == tmp_path / "assets/zoo/animmodels/animations/wave.json"
    assert read_json(path)["constructor"]["invocation_command"].endswith("rig.anim.types.MovementAnimation")


@pytest.mark.parametrize(
    ("typed", "saved"),
    [("a", "a.geo.json"), ("a.geo", "a.geo.json"), ("a.geo.json", "a.geo.json"), ("a.json", "a.json")],
)
def test_the_double_suffix_is_added_once(typed, saved):
    dialog = stand_in(bpy.types.BLOCKRIG_OT_export_bedrock_geometry, None, filepath=typed, suffix=".geo.json")
    dialog.check(bpy.context)
    assert dialog.filepath == saved


def test_the_export_button_remembers_a_relative_folder_and_can_run_on_save(tmp_path):
    model = swinging().data.blockrig
    with pytest.raises(RuntimeError, match="Choose a folder"):
        ops.export()
    model.folder, model.target = "//pack", "geckolib"
    with pytest.raises(RuntimeError, match="Save this file first"):
        ops.export()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    assert not (tmp_path / "pack").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    ops.export()
    geometry = tmp_path / "pack/assets/mob/geo/mob.geo.json"
    assert "mob.geo.json" in sidebar()["export"]
    geometry.unlink()
    bpy.data.armatures["mob"].blockrig.export_on_save = True
    bpy.ops.wm.save_mainfile()
    assert geometry.is_file()


@pytest.mark.parametrize(
    ("handler", "written"),
    [("pack", "animations/right.animation.json"), ("geometry", "a.json"), ("animation", "a.json")],
)
def test_collection_exporters(tmp_path, handler, written):
    limb(name="left")
    right = limb(name="right")
    turn(right, "arm", SWING)
    collection = bpy.data.collections.new("right")
    bpy.context.scene.collection.children.link(collection)
    for obj in (right, *right.children):
        collection.objects.link(obj)
    select(bpy.data.objects["left"])
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["right"]
    bpy.ops.collection.exporter_add(name=f"BLOCKRIG_FH_{handler}")
    collection.exporters[0].export_properties.filepath = str(tmp_path / "a.json")
    bpy.ops.collection.export_all()
    assert ".right" in (tmp_path / written).read_text()
