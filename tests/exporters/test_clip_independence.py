"""A clip exports the same whichever others exist, whichever was played last, and whichever model stands beside it."""

import random

import bpy
import numpy as np
import pytest

from support import scenes
from support.clips import HAS_SLOTS, clip, needs_slots, stash
from support.exports import Export, Truth, assert_plays_the_same
from support.scenes import key, limb
from support.shapes import changed

AIM = (2, 0, 1)


def aiming():
    """A rig whose hand tracks an Empty, and whose arm a custom property turns."""
    armature, aim = limb(), changed(scenes.link("aim"), location=AIM)
    constraint = armature.pose.bones["hand"].constraints.new("DAMPED_TRACK")
    constraint.target = aim
    armature["bend"] = 0.0
    driver = armature.pose.bones["arm"].driver_add("rotation_euler", 2).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = armature, '["bend"]'
    return armature, aim, constraint


def add_kind(kind, name, armature, aim, constraint):
    """Adds a clip of this kind, and returns its action and the one that the Empty plays along with it."""
    chance = random.Random(name)
    amount, last = chance.uniform(0.4, 0.9), chance.randint(4, 7)
    action = clip(armature, name, keys={0: (0, 0, 0), last: (50 * amount, 0, 10)})
    along = None
    if kind == "scale":
        key(armature.pose.bones["hand"], "scale", {0: (1, 1, 1), last: (1, 1 + amount, 1)})
    elif kind == "fall":
        key(armature, "rotation_euler", {0: 0, last: 90 * amount}, index=0)
    elif kind == "spin":
        key(armature, "rotation_euler", {0: 0, last: 90 * amount}, index=2)
    elif kind == "hop":
        key(armature, "location", {0: (0, 0, 0), last: (0, 0, amount)})
    elif kind == "influence":
        key(constraint, "influence", {0: amount, last: 0.0})
    elif kind == "property":
        for frame, value in ((0, amount), (last, -amount)):
            armature["bend"] = value
            armature.keyframe_insert('["bend"]', frame=frame)
        armature["bend"] = 0.0
    elif kind in ("stash", "slot"):
        aim.animation_data_create().action = None
        if kind == "slot" and HAS_SLOTS:
            aim.animation_data.action = action
            aim.animation_data.action_slot = action.slots.new("OBJECT", "aim")
        key(aim, "location", {0: AIM, last: (amount, -2, 2 * amount)})
        along = aim.animation_data.action
        if along != action:
            stash(aim, name)
    return action, along


def show(armature, aim, action, along):
    scenes.play(armature, action)
    if along:
        aim.animation_data.action = along
        if HAS_SLOTS:
            aim.animation_data.action_slot = along.slots[-1]


@pytest.mark.parametrize("seed", range(6))
def test_a_clip_moves_among_others_and_in_any_state_as_blender_shows_it_alone(seed):
    chance = random.Random(seed)
    kinds = ["plain", "scale", "fall", "spin", "hop", "influence", "property", "stash", "stash", "slot"]
    kinds = {f"{kind}_{seed}_{number}": kind for number, kind in enumerate(chance.sample(kinds, 5))}
    to = ("bedrock", "epicfight")[seed % 2]
    truths = {}
    for name, kind in kinds.items():
        scenes.reset()
        armature, aim, constraint = aiming()
        action, along = add_kind(kind, name, armature, aim, constraint)
        show(armature, aim, action, along)
        truths[name] = Truth(armature, np.arange(0, action.frame_range[1] + 0.1, 0.5).tolist(), np.eye(4))

    scenes.reset()
    armature, aim, constraint = aiming()
    clips = [add_kind(kind, name, armature, aim, constraint) for name, kind in kinds.items()]
    first = Export(armature, to)
    assert set(first.clips) == set(kinds)
    for name, truth in truths.items():
        for frame in truth.poses:
            angle, distance = truth.errors(frame, first.deformations(first.clips[name], frame / 24))
            assert angle <= 0.5 and distance <= 0.25, (name, frame)

    clip(limb(name="neighbour"), "theirs")
    for action, along in chance.sample(clips, 3):
        show(armature, aim, action, along)
        scenes.go_to(chance.uniform(1, 8))
        if chance.random() < 0.5:
            stash(armature, action.name)
        for obj in (armature, aim):
            for track in obj.animation_data.nla_tracks if obj.animation_data else ():
                track.mute = chance.random() < 0.5
        # Until its relations are rebuilt, Blender may place an object before a newly unmuted track has moved it.
        bpy.data.objects.remove(scenes.link("rebuilds the relations"))
        scenes.go_to(bpy.context.scene.frame_float)
        before = scenes.state()
        assert Export(armature, to).files == first.files
        assert scenes.state() == before


def warnings_about(export, name):
    return [finding.message for finding in export.report.warnings if finding.clip == name]


@pytest.mark.parametrize("frame", [0, 7, 20])
def test_a_clip_that_gets_up_from_the_ground_leaves_the_others_upright(frame):
    armature = limb()
    clip(armature, "wave")
    alone = Export(armature)
    clip(armature, "get_up")
    key(armature, "rotation_euler", {0: (90, 0, 0), 20: (0, 0, 0)})
    key(armature, "location", {0: (0, 0, 0.3), 20: (0, 0, 0)})
    scenes.go_to(frame)
    export = Export(armature)
    assert export.clips["wave"] == alone.clip and export.bones == alone.bones
    assert_plays_the_same(export, clip=export.clips["get_up"], count=5, rest_world=np.eye(4))


def test_a_clip_that_stays_tipped_is_named_once_it_has_overwritten_the_upright_pose():
    armature = limb()
    wave = clip(armature, "wave")
    alone = Export(armature)
    lie = clip(armature, "lie")
    key(armature, "rotation_euler", {0: (90, 0, 0)})
    scenes.play(armature, wave)
    export = Export(armature)
    assert export.clips["wave"] == alone.clip and export.bones == alone.bones and not export.warnings
    scenes.play(armature, lie)
    scenes.go_to(3)
    (message,) = warnings_about(Export(armature), "wave")
    assert '"lie"' in message and "90°, 0°, 0°" in message


def test_an_influence_stays_as_the_clip_was_made_or_the_clip_that_overwrote_it_is_named():
    armature, _, constraint = aiming()
    constraint.influence = 0
    walk = clip(armature, "walk")
    alone = Export(armature)
    reach = clip(armature, "reach")
    key(constraint, "influence", {0: 1.0})
    scenes.play(armature, walk)
    assert Export(armature).clips["walk"] == alone.clip
    scenes.play(armature, reach)
    scenes.go_to(3)
    export = Export(armature)
    (message,) = warnings_about(export, "walk")
    assert '"reach"' in message and "influence" in message and not warnings_about(export, "reach")


def test_an_influence_that_one_clip_raises_and_lowers_again_stays_low_in_the_others():
    armature, _, constraint = aiming()
    constraint.influence = 0
    clip(armature, "walk")
    alone = Export(armature)
    clip(armature, "reach")
    key(constraint, "influence", {0: 0.0, 10: 1.0, 20: 0.0})
    for frame in (0, 5, 10):
        scenes.go_to(frame)
        assert Export(armature).clips["walk"] == alone.clip


def test_each_clip_plays_in_its_own_rotation_mode_if_one_keys_the_mode():
    armature = limb()
    clip(armature, "nod")
    alone = Export(armature)
    body = armature.pose.bones["body"]
    body.rotation_mode = "QUATERNION"
    clip(armature, "bow")
    body.keyframe_insert("rotation_mode", frame=0)
    scenes.go_to(3)
    export = Export(armature)
    assert export.clips["nod"] == alone.clip and "body" in export.clips["bow"]["bones"] and not export.warnings


def test_a_parent_that_one_clip_turns_leaves_the_shape_and_the_other_clips_alone():
    armature = changed(limb(), parent=scenes.link("carrier"))
    clip(armature, "nod")
    alone = Export(armature)
    clip(armature, "fall")
    key(armature.parent, "rotation_euler", {-5: (0, 0, 0), 20: (80, 0, 0)})
    armature.parent.animation_data.action = stash(armature.parent, "fall")
    scenes.go_to(15)
    export = Export(armature)
    assert export.clips["nod"] == alone.clip and export.bones == alone.bones and not export.warnings
    assert_plays_the_same(export, frame_range=(-5, 20), clip=export.clips["fall"], count=5, rest_world=np.eye(4))


def test_a_rig_that_follows_another_with_the_same_bones_still_follows_it():
    armature, control = limb(), limb(name="control")
    clip(control, "lead", "arm")
    constraint = armature.pose.bones["arm"].constraints.new("COPY_ROTATION")
    constraint.target, constraint.subtarget = control, "arm"
    clip(armature, "nod")
    assert_plays_the_same(Export(armature), count=5)


def test_an_action_of_the_target_that_is_for_no_clip_plays_only_where_it_has_no_other():
    armature, aim, constraint = aiming()
    add_kind("stash", "look", armature, aim, constraint)
    clip(armature, "nod")
    key(aim, "location", {0: AIM, 20: (0, 2, 0)})
    key(aim, "delta_location", {0: (0, 0, 0), 20: (0, 0, 2)})
    first = Export(armature)
    assert_plays_the_same(first, clip=first.clips["nod"], count=5)
    scenes.select(armature)
    bpy.ops.blockrig.play_clip(action="look")
    assert Export(armature).files == first.files


def test_a_track_with_several_strips_plays_as_it_is_laid_out():
    armature, aim, _ = aiming()
    clip(armature, "nod")
    key(aim, "location", {0: AIM, 8: (0, 2, 0)})
    action = stash(aim, "nod")
    track = aim.animation_data.nla_tracks[0]
    track.strips.new("again", 16, action).use_reverse = True
    export = Export(armature)
    assert export.clip["animation_length"] == 1 and track.mute
    track.mute = False
    # Blender notices a track that a script unmutes only when the scene's objects change.
    scenes.link("nudge")
    assert_plays_the_same(export, frame_range=(0, 24), count=5)


def test_a_collider_pushes_a_simulation_with_the_action_of_each_clip():
    def build(pushes):
        scenes.reset()
        armature, bat, ball = (
            limb(),
            scenes.box("bat", (32, 32, 4), (0, 0, 60)),
            scenes.box("ball", (4, 4, 4), (0, 0, 64)),
        )
        for obj in (bat, ball):
            scenes.select(obj)
            bpy.ops.rigidbody.object_add()
        bat.rigid_body.kinematic = True
        armature.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = ball
        for name, angle in pushes.items():
            clip(armature, name, keys={1: (0, 0, 0), 12: (10, 0, 0)})
            # If a collider moves in the first step, the result depends on the order in which Blender's threads run.
            key(bat, "rotation_euler", {3: (0, 0, 0), 12: (angle, 0, 0)})
            action = stash(bat, name)
        bat.animation_data.action = action
        return Export(armature).clips

    both = build({"left": 60, "right": -60})
    assert both["left"] == build({"left": 60})["left"] != both["right"]


def test_stashed_actions_that_no_clip_is_named_for_are_reported():
    armature, aim, _ = aiming()
    clip(armature, "nod")
    key(aim, "location", {0: AIM, 20: (0, 2, 0)})
    stash(aim, "take 1")
    assert Export(armature).finding("track-not-paired").object == "aim"
    aim.animation_data.nla_tracks[0].name = "nod"
    assert not Export(armature).warnings


def test_showing_a_clip_switches_its_target_and_puts_the_rest_back():
    armature, aim, constraint = aiming()
    add_kind("plain", "plain", armature, aim, constraint)
    _, along = add_kind("stash", "look", armature, aim, constraint)
    add_kind("influence", "fade", armature, aim, constraint)
    scenes.select(armature)
    export = Export(armature)
    for name in ("look", "fade", "plain"):
        scenes.go_to(3)
        bpy.ops.blockrig.play_clip(action=name)
        assert aim.animation_data.action == (along if name == "look" else None)
        assert_plays_the_same(export, clip=export.clips[name], count=5)


@needs_slots
def test_a_second_slot_is_reported_and_does_not_stretch_the_clip():
    armature, prop = limb(), scenes.link("prop")
    action = clip(armature, "nod")
    alone = Export(armature)
    prop.animation_data_create().action = action
    prop.animation_data.action_slot = action.slots.new("OBJECT", "prop")
    key(prop, "location", {-10: (0, 0, 0), 90: (1, 0, 0)})
    export = Export(armature)
    assert export.clip == alone.clip and '"prop"' in export.finding("slot-left-out").message


def test_a_curve_for_an_axis_that_does_not_exist_is_ignored():
    armature = limb()
    odd = clip(armature, "odd")
    expected = Export(armature).clip
    (curve,) = key(armature.pose.bones["arm"], "location", {0: 0.0, 5: 1.0}, index=0)
    curve.array_index = 7
    (curve,) = key(armature, "location", {0: 0.0, 5: 1.0}, index=0)
    curve.array_index = 7
    clip(armature, "nod")
    scenes.select(armature)
    for name in ("odd", "nod"):
        assert bpy.ops.blockrig.play_clip(action=name) == {"FINISHED"}
    armature.data.blockrig.rest_action = odd
    assert Export(armature).clips["odd"] == expected
