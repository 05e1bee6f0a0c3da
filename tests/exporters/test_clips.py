"""Which clips there are, their settings, and how few keys they take."""

import itertools

import bpy
import pytest

from blockrig import api
from support import scenes
from support.exports import Export, assert_plays_the_same, refusal
from support.motions import SWING, swinging, walking
from support.scenes import box, key, limb, name_action, rig, to_bone, turn

needs_slots = pytest.mark.skipif(bpy.app.version < (4, 4), reason="action slots came with Blender 4.4")


def nodding(name="nod", interpolation="LINEAR"):
    armature = limb()
    turn(armature, "body", {1: (0, 0, 0), 25: (40, 0, 0)}, interpolation)
    return armature, name_action(armature, name)


@pytest.mark.parametrize(
    ("channel", "value", "written"),
    [
        ("location", (1, 0, 0), {"position": [16, 0, 0]}),
        ("location", (0, 1, 0), {"position": [0, 16, 0]}),
        ("location", (0, 0, 1), {"position": [0, 0, -16]}),
        ("rotation_euler", (30, 0, 0), {"rotation": [30, 0, 0]}),
        ("rotation_euler", (0, 120, 0), {"rotation": [0, -120, 0]}),
        ("rotation_euler", (0, 0, 30), {"rotation": [0, 0, -30]}),
        ("scale", (1, 2, 3), {"scale": [1, 2, 3]}),
    ],
)
def test_a_linear_move_on_one_axis_is_two_keys_on_one_channel(channel, value, written):
    armature = limb()
    rest = [int(channel == "scale")] * 3
    key(armature.pose.bones["body"], channel, {1: rest, 25: value}, "LINEAR")
    bones = {"body": {name: {"0.0": rest, "1.0": end} for name, end in written.items()}}
    assert Export(armature).clip == {"loop": False, "animation_length": 1, "bones": bones}


@pytest.mark.parametrize("to", ["epicfight", "tiedup"])
def test_a_linear_quaternion_turn_is_two_keys(to):
    armature = limb("QUATERNION")
    turn(armature, "arm", {1: (0, 0, 0), 25: (150, 0, 0)}, "LINEAR")
    assert {name: track["time"] for name, track in Export(armature, to).tracks.items()} == {"arm": [0, 1]}


def test_linear_keys_keep_their_own_corners():
    armature = limb()
    turn(armature, "body", {0: (0, 0, 0), 48: (9, 0, 0), 228: (2, 0, 0), 264: (30, 0, 0)}, "LINEAR")
    rotation = Export(armature).tracks["body"]["rotation"]
    assert list(rotation.items()) == [("0.0", [0, 0, 0]), ("2.0", [9, 0, 0]), ("9.5", [2, 0, 0]), ("11.0", [30, 0, 0])]


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_a_walk_cycle_takes_under_three_quarters_of_a_bake_and_closes(to):
    export = Export(walking(), to)
    if to == "bedrock":
        tracks = [list(channel.values()) for bone in export.tracks.values() for channel in bone.values()]
        assert export.clip["loop"] is True
    else:
        tracks = [track["transform"] for track in export.tracks.values()]
    assert sum(map(len, tracks)) == export.report.clips[0].keys <= 0.75 * 25 * len(tracks)
    assert all(track[0] == track[-1] for track in tracks)


def test_a_loop_that_nearly_closes_is_closed_and_one_that_does_not_is_reported():
    armature = limb()
    curves = turn(armature, "body", {1: (0, 0, 0), 12: (40, 0, 0), 25: (0.2, 0, 0)})
    armature.animation_data.action.use_cyclic = True
    export = Export(armature)
    assert export.tracks["body"]["rotation"]["1.0"] == [0, 0, 0]
    assert_plays_the_same(export)
    curves[0].keyframe_points[-1].co.y = 0.3
    assert Export(armature).finding("loop-seam").bone == "body"


def test_a_held_pose_is_a_constant_with_its_length_and_loop_mode():
    armature = limb()
    turn(armature, "body", {1: (15, 0, 0), 49: (15, 0, 0)})
    turn(armature, "arm", {1: (0, 0, 0), 49: (0, 0, 0)})
    settings = armature.animation_data.action.blockrig
    settings.loop = "HOLD"
    held = {"body": {"rotation": [15, 0, 0]}}
    assert Export(armature).clip == {"loop": "hold_on_last_frame", "animation_length": 2, "bones": held}
    assert {name: track["time"] for name, track in Export(armature, "epicfight").tracks.items()} == {"body": [0, 2]}

    settings.override_previous_animation = settings.overlay = True
    assert Export(armature).tracks == held | {"arm": {"rotation": [0, 0, 0]}}
    assert set(Export(armature, "tiedup").tracks) == {"body", "arm"}


def test_a_clip_at_rest_has_no_empty_bones_and_keeps_its_length():
    armature = limb()
    turn(armature, "arm", {1: (0, 0, 0), 49: (0, 0, 0)})
    assert Export(armature).clip == {"loop": False, "animation_length": 2}
    assert [track["time"] for track in Export(armature, "epicfight").tracks.values()] == [[0, 2]]


def test_a_single_pose_loops_and_never_has_length_zero_in_epic_fight():
    armature = limb()
    turn(armature, "body", {3: (15, 0, 0), 20: (60, 0, 0)})
    armature.animation_data.action.blockrig.single_pose = True
    assert Export(armature).clip == {"loop": True, "bones": {"body": {"rotation": [15, 0, 0]}}}
    for to in ("epicfight", "tiedup"):
        assert Export(armature, to).tracks["body"]["time"] == [0, 0.05]


def test_steps_stay_steps():
    armature = limb()
    curves = turn(armature, "body", {0: (0, 0, 0), 12: (30, 0, 0), 24: (60, 0, 0)}, "LINEAR")
    curves[0].keyframe_points[0].interpolation = "CONSTANT"
    assert Export(armature).tracks["body"]["rotation"] == {
        "0.0": [0, 0, 0],
        "0.5": {"pre": [0, 0, 0], "post": [30, 0, 0]},
        "1.0": [60, 0, 0],
    }
    times = Export(armature, "epicfight").tracks["body"]["time"]
    assert times[2] == 0.5 and 0 < times[2] - times[1] <= 0.002


def test_a_hidden_bone_stays_at_exactly_zero():
    armature = limb()
    key(armature.pose.bones["arm"], "scale", {0: (1, 1, 1), 6: (0, 0, 0), 18: (0, 0, 0), 24: (1, 1, 1)})
    scale = Export(armature).tracks["arm"]["scale"]
    assert [value for time, value in scale.items() if 0.25 <= float(time) <= 0.75] == [[0, 0, 0]] * 2


@pytest.mark.parametrize("fps", [20, 24, 30, 60])
def test_tiedup_keys_sit_on_ticks(fps):
    bpy.context.scene.render.fps = fps
    armature = swinging()
    for track in Export(armature, "tiedup").tracks.values():
        ticks = [time * 20 for time in track["time"]]
        assert ticks == pytest.approx([round(tick) for tick in ticks], abs=1e-9)
        assert ticks[0] == 0 and all(a < b for a, b in itertools.pairwise(ticks))


def test_a_length_between_ticks_is_reported():
    armature = limb()
    turn(armature, "body", {1: (0, 0, 0), 24: (40, 0, 0)})
    export = Export(armature, "tiedup")
    assert export.tracks["body"]["time"][-1] == 1 and "length-on-tick" in export.codes


def test_only_a_manual_range_is_written():
    armature = limb()
    turn(armature, "body", {-10: (0, 0, 0), 50: (60, 0, 0)}, "LINEAR")
    action = armature.animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, 0, 20
    assert Export(armature).tracks["body"]["rotation"] == {"0.0": [10, 0, 0], "0.8333": [30, 0, 0]}


def test_time_stretching_slows_the_clip_as_it_does_the_preview():
    armature, _ = nodding()
    bpy.context.scene.render.frame_map_new = 200
    assert Export(armature).clip["animation_length"] == 2


def test_looping_follows_the_action_unless_the_user_says_otherwise():
    armature = limb()
    curves = turn(armature, "body", {1: (0, 0, 0), 12: (40, 0, 0), 25: (0, 0, 0)})
    export = Export(armature)
    assert export.clip["loop"] is False and export.finding("could-loop").severity == "info"
    curves[0].modifiers.new("CYCLES")
    assert Export(armature).clip["loop"] is True
    armature.animation_data.action.blockrig.loop = "ONCE"
    export = Export(armature)
    assert export.clip["loop"] is False and not export.codes


def test_every_action_is_a_clip_and_starts_from_rest():
    armature, first = nodding("A Nod")
    armature.animation_data.action = None
    turn(armature, "arm", SWING)
    second = name_action(armature, "Wave.R")
    scenes.play(armature, first)
    scenes.go_to(20)
    export = Export(armature)
    clips = export.having("animations")[0]["animations"]
    assert {name: set(clip["bones"]) for name, clip in clips.items()} == {
        "animation.mob.a_nod": {"body"},
        "animation.mob.wave.r": {"arm"},
    }
    assert not export.warnings

    second.blockrig.export, first.blockrig.name = False, "animation.zoo.nod"
    assert [clip.identifier for clip in Export(armature).report.clips] == ["animation.zoo.nod"]
    assert [clip.name for clip in Export(armature, actions=[second]).report.clips] == ["Wave.R"]
    assert refusal(armature, actions=["typo"])[0].code == "unknown-action"


def test_two_actions_may_not_become_one_name():
    armature, _ = nodding("Walk")
    armature.animation_data.action = None
    turn(armature, "arm", SWING)
    name_action(armature, "walk")
    assert refusal(armature)[0].code == "clip-name-clash"


def test_another_rigs_action_is_left_to_it_unless_named():
    armature, _ = nodding()
    other = limb(name="other")
    turn(other, "arm", SWING)
    name_action(other, "theirs")
    key(box("scenery"), "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    export = Export(armature)
    assert list(export.clips) == ["nod"] and export.finding("action-skipped").clip == "theirs"
    assert set(Export(armature, actions=["theirs"]).tracks) == {"arm"}


@needs_slots
def test_an_action_with_a_slot_for_the_rig_and_one_for_its_target():
    armature, action = nodding()
    target = scenes.link("target")
    target.animation_data_create().action = action
    target.animation_data.action_slot = action.slots.new("OBJECT", "target")
    key(target, "location", {1: (2, 0, 1), 25: (0, -2, 2)})
    armature.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = target
    shown = Export(armature)
    assert_plays_the_same(shown)
    armature.animation_data.action = target.animation_data.action = None
    armature.name = "renamed"
    armature.data.blockrig.name = "mob"
    assert Export(armature).clip == shown.clip


def layered():
    armature, nod = nodding(interpolation="BEZIER")
    animation = armature.animation_data
    animation.action = None
    turn(armature, "arm", SWING, "CONSTANT")
    wave = name_action(armature, "wave", keep_active=False)
    animation.nla_tracks.new().strips.new("nod", 5, nod).repeat = 1.5
    strip = animation.nla_tracks.new().strips.new("wave", 11, wave)
    strip.scale, strip.blend_type, strip.blend_in = 0.7, "COMBINE", 4
    animation.nla_tracks.new().strips.new("empty", 8, bpy.data.actions.new("empty"))
    return armature


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_the_nla_result_and_the_scene_range_are_named_clips(to):
    armature = layered()
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 2, 30
    export = Export(armature, to, nla_clip="mix", scene_clip="shot")
    assert set(export.clips) == {"nod", "wave", "mix", "shot"}
    assert_plays_the_same(export, frame_range=(5, 41), clip=export.clips["mix"])
    assert_plays_the_same(export, frame_range=(2, 30), clip=export.clips["shot"])

    stored = armature.data.blockrig.scene_clips.add()
    stored.name, stored.frame_range = "mix", "NLA"
    assert Export(armature, to, actions=["mix"]).clip == export.clips["mix"]


def test_an_action_is_sampled_without_the_nla_below_it():
    assert set(Export(layered(), actions=["wave"]).tracks) == {"arm"}


def test_a_rig_without_clips_gets_a_plain_message(tmp_path):
    armature = limb()
    assert Export(armature).codes == {"not-animated"}
    assert refusal(armature, "tiedup")[0].code == "no-clips"
    assert refusal(armature, nla_clip="mix")[0].code == "no-clips"
    with pytest.raises(api.BlockrigError, match="no-clips"):
        api.export_animation(armature, file=tmp_path / "a.json")


def test_what_the_games_cannot_play_gets_a_warning():
    armature, _ = nodding()
    key(bpy.data.objects["arm_cube"], "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    for name in ("Basis", "Smile"):
        bpy.data.objects["hand_cube"].shape_key_add(name=name)
    armature.pose.bones["hand"].rotation_euler.x = 0.5
    key(armature.pose.bones["arm"], "rotation_quaternion", {1: (1, 0, 0, 0), 9: (0, 1, 0, 0)})
    export = Export(armature)
    assert {(found.code, found.object or found.bone) for found in export.report.warnings} == {
        ("object-animated", "arm_cube"),
        ("shape-keys", "hand_cube"),
        ("unkeyed-pose", "hand"),
        ("dead-keys", "arm"),
    }
    assert set(export.tracks) == {"body"}


def test_a_rest_rotation_is_chosen_over_all_clips():
    armature, _ = nodding()
    assert not any("rotation" in bone for bone in Export(armature).bones.values())
    armature.animation_data.action = None
    for bone in ("body", "arm"):
        key(armature.pose.bones[bone], "scale", {1: (1, 1, 1), 9: (1, 2, 1)})
    name_action(armature, "stretch").blockrig.export = False
    export = Export(armature)
    assert [name for name, bone in export.bones.items() if "rotation" in bone] == ["arm"]
    assert Export(armature, actions=["stretch"]).geometry == export.geometry


def test_playback_settings_are_written_for_bedrock_and_reported_for_geckolib():
    armature, action = nodding()
    settings = action.blockrig
    settings.anim_time_update, settings.blend_weight = "q.modified_distance_moved", "0.5"
    settings.start_delay, settings.loop_delay = "1", "math.random(1, 2)"
    settings.relative_to_entity.add().name = "gone"
    export = Export(armature)
    written = {name: export.clip[name] for name in ("anim_time_update", "blend_weight", "start_delay", "loop_delay")}
    assert list(written.values()) == ["q.modified_distance_moved", 0.5, 1, "math.random(1, 2)"]
    assert export.warnings == {"unknown-bone"}
    export = Export(armature, "geckolib")
    assert set(export.clip) == {"loop", "animation_length", "bones"} and "unsupported-setting" in export.warnings


def add_event(action, marker, frames=(), **fields):
    for frame in frames:
        action.pose_markers.new(marker).frame = frame
    event = action.blockrig.events.add()
    for name, value in {"marker": marker, **fields}.items():
        setattr(event, name, value)


def test_events_fire_at_markers_several_to_a_frame():
    armature = rig()
    to_bone(box(), armature)
    to_bone(scenes.link("mouth"), armature)
    turn(armature, "body", {0: (0, 0, 0), 264: (30, 0, 0)})
    action = armature.animation_data.action
    add_event(action, "step", (264, 48, 228, 0), effect="thud")
    add_event(action, "roar", (48,), effect="roar", locator="mouth")
    add_event(action, "roar", kind="PARTICLE", effect="fire", locator="mouth", script="v.size = 2", bind_to_actor=False)
    add_event(action, "roar", kind="TIMELINE", script="v.angry = 1")
    export = Export(armature)
    thud = {"effect": "thud"}
    assert list(export.clip["sound_effects"].items()) == [
        ("0.0", thud),
        ("2.0", [thud, {"effect": "roar", "locator": "mouth"}]),
        ("9.5", thud),
        ("11.0", thud),
    ]
    fire = {"effect": "fire", "locator": "mouth", "pre_effect_script": "v.size = 2;", "bind_to_actor": False}
    assert export.clip["particle_effects"] == {"2.0": fire}
    assert export.clip["timeline"] == {"2.0": "v.angry = 1;"}
    assert not export.warnings
    sounds = Export(armature, "geckolib").clip["sound_effects"]
    assert [sound["effect"] for sound in sounds.values()] == ["thud", "thud", "roar", "thud", "thud"]


@pytest.mark.parametrize(
    ("frames", "fields", "code"),
    [
        ((), {"effect": "a"}, "event-left-out"),
        ((99,), {"effect": "a"}, "event-left-out"),
        ((5,), {}, "event-left-out"),
        ((5,), {"effect": "a", "locator": "nose"}, "unknown-locator"),
    ],
)
def test_an_event_that_cannot_fire_is_reported(frames, fields, code):
    armature, action = nodding()
    add_event(action, "cue", frames, **fields)
    assert Export(armature).warnings == {code}
