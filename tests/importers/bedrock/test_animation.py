"""Importing Bedrock and GeckoLib clips, and Molang on its way there and back."""

import math

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockrig import api
from support import bedrock_game, scenes
from support.drawing import sidebar
from support.exports import Export, assert_plays_the_same, read_json
from support.files import MOB, animations, codes, imported
from support.round_trips import bedrock_error, playback_error

GEOMETRY = MOB["minecraft:geometry"][0]


def smooth(*value):
    return {"post": list(value), "lerp_mode": "catmullrom"}


def eased(name, *value, **more):
    return {"vector": list(value), "easing": name, **more}


CHANNELS = {
    "constant": [10, 20, 30],
    "shuffled": {"1.1": [0, 0, 5], "0.2": [40, -30, 20], "0.0": [0, 0, 0], "0.95": [-20, 50, 0]},
    "two turns": {"0.0": [0, 0, 0], "1.0": [0, 720, 0]},
    "steps": {
        "0.25": {"pre": [0, 0, 0], "post": [30, 0, 0]},
        "0.5": {"pre": [60, 9, 0], "post": [5, 5, 5]},
        "0.8": {"pre": [5, 5, 5], "post": [0, 0, 40]},
        "1": 3,
    },
    "spline": {
        "0.0": [10, 0, 0],
        "0.3": smooth(40, 10, 0) | {"pre": [40, 10, 0]},
        "0.4": smooth(20, -30, 9),
        "1.0": smooth(0, 0, 50),
        "1.2": [1, 1, 1],
    },
    "easings": {
        "0.0": {"vector": [0, 0, 0]},
        "0.4": eased("easeInOutSine", 50, 20, 0),
        "0.7": eased("easeOutCirc", 0, 9, 30),
        "1.0": eased("easeInQuint", 5, 5, 5),
    },
    "odd easings": {
        "0.0": {"vector": [0, 0, 0]},
        "0.5": eased("easeInBack", 50, 20, 0, easingArgs=[3]),
        "1.0": eased("easeOutElastic", 0, 9, 30),
    },
}


def scaled(value, factor, offset=0):
    if isinstance(value, dict):
        return {
            key: each if key in ("easing", "easingArgs", "lerp_mode") else scaled(each, factor, offset)
            for key, each in value.items()
        }
    return [scaled(each, factor, offset) for each in value] if isinstance(value, list) else value * factor + offset


def clip_of(channel, *bones):
    track = {"rotation": channel, "position": scaled(channel, 0.01), "scale": scaled(channel, 0.001, 1)}
    return {"bones": dict.fromkeys(bones, track)}


def curves_of(armature, bone, name):
    return [
        each
        for each in scenes.curves(armature.animation_data.action)
        if each.data_path == f'pose.bones["{bone}"].{name}'
    ]


@pytest.mark.parametrize("name", CHANNELS)
def test_blender_plays_the_clip_within_the_bound_and_exports_it_again(tmp_path, name):
    # Only Bedrock ignores case, and easings make a file GeckoLib's.
    clip = clip_of(CHANNELS[name], "arm" if "easings" in name else "ARM", "tail", "tip")
    armature, report = imported(tmp_path, MOB, animations(a=clip))
    angle, distance = bedrock_error(armature, GEOMETRY, clip)
    assert angle <= 0.5 and distance <= 0.25 and not report.findings
    export = Export(armature, strict=True)
    assert_plays_the_same(export)


@pytest.mark.parametrize(
    ("name", "keys"), [("constant", 1), ("shuffled", 4), ("two turns", 2), ("steps", 6), ("spline", 5), ("easings", 4)]
)
def test_the_files_own_keys_are_kept_for_editing(tmp_path, name, keys):
    armature, _ = imported(tmp_path, MOB, animations(a=clip_of(CHANNELS[name], "arm")))
    assert {len(curve.keyframe_points) for curve in scenes.curves(armature.animation_data.action)} == {keys}


def test_the_worked_spline_midpoints(tmp_path):
    keys = {str(time): smooth(value, 0, 0) for time, value in enumerate((0, 10, 30, 0))}
    armature, _ = imported(tmp_path, MOB, animations(a={"bones": {"body": {"rotation": keys}}}))
    curve = curves_of(armature, "body", "rotation_euler")[0]
    assert [math.degrees(curve.evaluate(frame)) for frame in (12, 36, 60)] == pytest.approx(
        [3.75, 22.5, 16.25], abs=1e-3
    )


def test_a_jump_and_a_ramp_both_survive(tmp_path):
    keys = {"0.0": [0, 0, 0], "0.5": {"pre": [0, 0, 0], "post": [30, 0, 0]}, "1.0": [60, 0, 0]}
    armature, _ = imported(tmp_path, MOB, animations(a={"bones": {"arm": {"rotation": keys}}}))
    assert Export(armature).tracks == {"arm": {"rotation": keys}}


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "ZXY", "YXZ"])
def test_a_clip_plays_on_a_rig_with_its_own_directions_and_scale(tmp_path, mode):
    armature = scenes.limb(mode)
    armature.scale = (2, 2, 2)
    armature.pose.bones["hand"].rotation_mode = "YZX"
    reference = Export(armature).geometry
    clip = {
        "bones": {
            name: {"rotation": CHANNELS["spline"], "position": scaled(CHANNELS["steps"], 0.1)}
            for name in ("body", "arm", "hand")
        }
    }
    imported(tmp_path, animations(a=clip))
    angle, distance = bedrock_error(armature, reference, clip)
    assert angle <= 0.5 and distance <= 0.25


def test_a_bone_relative_to_the_entity(tmp_path):
    clip = {
        "bones": {
            "body": {"rotation": CHANNELS["shuffled"]},
            "tip": {"relative_to": {"rotation": "entity"}, "rotation": [0, 20, 0]},
        }
    }
    armature, _ = imported(tmp_path, MOB, animations(a=clip))
    assert max(bedrock_error(armature, GEOMETRY, clip)) <= 0.5
    assert Export(armature).tracks["tip"]["relative_to"] == {"rotation": "entity"}


VECTORS = st.lists(st.integers(-200, 200), min_size=3, max_size=3)
KEYS = (
    VECTORS
    | st.fixed_dictionaries({"pre": VECTORS, "post": VECTORS})
    | st.fixed_dictionaries({"post": VECTORS, "lerp_mode": st.just("catmullrom")})
)


@given(
    st.dictionaries(st.sampled_from([f"{tenth / 10}" for tenth in range(12)]), KEYS, min_size=1, max_size=5),
    st.sampled_from((20, 24, 60)),
)
def test_random_channels(tmp_path, channel, fps):
    scenes.reset()
    bpy.context.scene.render.fps = fps
    clip = clip_of(channel, "arm", "tail")
    angle, distance = bedrock_error(imported(tmp_path, MOB, animations(a=clip))[0], GEOMETRY, clip)
    assert angle <= 0.5 and distance <= 0.25


def test_settings_events_and_unknown_fields_come_back(tmp_path):
    clip = {
        "loop": "hold_on_last_frame",
        "animation_length": 2,
        "override_previous_animation": True,
        "anim_time_update": "q.modified_distance_moved",
        "blend_weight": 0.5,
        "bones": {"arm": {"rotation": [0, 0, 0], "note": 1}, "wing": {"scale": "2 * q.is_baby"}},
        "sound_effects": {"0.13": [{"effect": "a"}, {"effect": "b", "locator": "end"}], "0.14": {"effect": "c"}},
        "particle_effects": {"2.0": {"effect": "p", "pre_effect_script": "v.a = 1;", "bind_to_actor": False}},
        "timeline": {"1.0": ["v.b = 2;", "/say hi"]},
        "author": "me",
    }
    document = {"format_version": "1.8.0", "animations": {"animation.Zoo." + "long" * 20: clip}}
    armature, report = imported(tmp_path, MOB, document)
    assert codes(report) == ["kept-unseen"]
    report = api.export_animation(armature, file=tmp_path / "out.json")
    assert [finding.code for finding in report.warnings] == ["command-ignored"]
    assert read_json(tmp_path / "out.json") == document


MOLANG = {
    "loop": True,
    "bones": {
        "arm": {
            "rotation": [
                0,
                "v.a = q.anim_time * 30; return v.a;",
                "q.is_baby ? 10 : Math.sin(query.life_time * 360) * 40",
            ],
            "position": [1, 2, 3],
        },
        "tail": {"rotation": ["-this", "-this", "90 - this"], "scale": "1 + v.puff"},
    },
}


def assert_previews(armature, baby=False, puff=0):
    def pose(time):
        arm = {"rotation": [0, 30 * time, 10 if baby else 40 * math.sin(math.tau * time)], "position": [1, 2, 3]}
        return bedrock_game.deformations(
            GEOMETRY, {"bones": {"arm": arm, "tail": {"rotation": [-30, -10, 30], "scale": 1 + puff}}}, 0
        )

    angle, distance = playback_error(armature, pose)
    assert angle <= 0.5 and distance <= 0.25


def test_molang_is_previewed_with_the_users_inputs_and_exported_as_the_same_text(tmp_path):
    armature, _ = imported(tmp_path, MOB, animations(a=MOLANG))
    assert_previews(armature)
    inputs = armature.data.blockrig.molang_inputs
    inputs["query.is_baby"].value, inputs["variable.puff"].value = "1", "0.5"
    bpy.ops.blockrig.preview_molang()
    assert_previews(armature, baby=True, puff=0.5)
    assert {"x", "value", "blockrig.preview_molang"} <= set(sidebar()["advanced_clips"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    export = Export(bpy.data.objects["mob"])
    assert (export.clip, export.codes) == (MOLANG, set())


def test_an_edited_channel_becomes_keys_with_a_notice_and_a_renamed_bone_keeps_its_text(tmp_path):
    armature, _ = imported(tmp_path, MOB, animations(a=MOLANG))
    curves_of(armature, "arm", "rotation_euler")[0].keyframe_points[2].co.y += 0.3
    armature.data.bones["tail"].name = "stub"
    export = Export(armature)
    assert export.finding("molang-replaced").bone == "arm"
    assert isinstance(export.tracks["arm"]["rotation"], dict) and export.tracks["stub"] == MOLANG["bones"]["tail"]
    assert export.clip["animation_length"] == 2


def test_a_target_without_molang_gets_the_preview(tmp_path):
    armature, _ = imported(tmp_path, MOB, animations(a=MOLANG))
    export = Export(armature, "epicfight")
    assert "molang-replaced" in export.codes
    assert_plays_the_same(export)


def test_geckolibs_wrappers_and_names_are_kept_for_it_and_removed_for_bedrock(tmp_path):
    keys = {"0.0": {"vector": ["q.is_baby", 0, 0]}, "1.0": {"vector": [9, 0, 0]}}
    timed = {"0.0": {"vector": ["q.anim_time", 0, 0]}, "1.0": eased("easeInQuad", 9, 0, 0)}
    bones = {"arm": {"rotation": keys}, "tip": {"rotation": timed}}
    armature, _ = imported(tmp_path, MOB, {"animations": {"misc.idle": {"bones": bones}}, "geckolib_format_version": 2})
    assert armature.data.blockrig.target == "geckolib"
    assert Export(armature, "geckolib").having("animations")[0]["animations"]["misc.idle"]["bones"] == bones
    export = Export(armature)
    assert export.tracks["arm"]["rotation"] == {"0.0": ["q.is_baby", 0, 0], "1.0": [9, 0, 0]}
    assert export.finding("molang-replaced").bone == "tip"


def test_typed_molang_is_previewed_and_written():
    armature = scenes.limb()
    scenes.select(armature)
    bpy.ops.blockrig.add_molang_clip()
    expression = armature.animation_data.action.blockrig.expressions[0]
    expression.bone, expression.y = "arm", "q.anim_time * 45"
    assert Export(armature).warnings == {"molang-not-previewed"}
    bpy.ops.blockrig.preview_molang()
    export = Export(armature, strict=True)
    assert export.clip == {"loop": True, "bones": {"arm": {"rotation": [0, "q.anim_time * 45", 0]}}}
    angle, _ = playback_error(
        armature, lambda time: export.deformations({"bones": {"arm": {"rotation": [0, 45 * time, 0]}}}, 0)
    )
    assert angle <= 0.5

    expression.y = "45 *"
    with pytest.raises(RuntimeError, match="character 5"):
        bpy.ops.blockrig.preview_molang()
    assert [error.code for error in api.check(armature).errors] == ["bad-molang"]


def test_a_turn_survives_while_its_molang_scale_previews_as_zero(tmp_path):
    clip = {"loop": True, "bones": {"tail": {"scale": "v.shown", "rotation": [0, 20, 0]}}}
    armature, _ = imported(tmp_path, MOB, animations(a=clip))
    assert Export(armature).clip == clip


@pytest.mark.parametrize(("parent", "child"), [("v.turn", 10), (40, "v.turn / 4")])
def test_a_new_preview_keeps_a_relative_bone_right(tmp_path, parent, child):
    def clip(parent, child):
        relative = {"relative_to": {"rotation": "entity"}, "rotation": [0, 0, child]}
        return {"loop": True, "bones": {"body": {"rotation": [parent, 0, 0]}, "arm": relative}}

    armature, _ = imported(tmp_path, MOB, animations(a=clip(parent, child)))
    armature.data.blockrig.molang_inputs["variable.turn"].value = "40"
    api.preview_molang(armature)
    assert max(bedrock_error(armature, GEOMETRY, clip(40, 10))) < 0.01
    assert Export(armature, strict=True).clip == clip(parent, child)


def test_unknown_fields_at_every_level_and_tracks_in_two_cases(tmp_path):
    locators = {"l": {"offset": [0, 0, 0], "rotation": [0, 0, 0], "note": 1}}
    model = {"debug": True, "minecraft:geometry": [GEOMETRY | {"bones": [{"name": "arm", "locators": locators}]}]}
    events = {"sound_effects": {"0.5": {"effect": "a", "volume": 2}}, "timeline": {"0.5": "attack"}}
    clips = animations(a={"bones": {"arm": {"rotation": [1, 2, 3]}, "ARM": {"position": [4, 5, 6]}}, **events})
    armature, _ = imported(tmp_path, model, clips | {"by": "me"})
    written_model, written_clips = map(read_json, api.export(armature, out=tmp_path).files)
    assert written_model["debug"] and written_model["minecraft:geometry"][0]["bones"][0]["locators"] == locators
    written = written_clips["animations"]["animation.mob.a"]
    assert written_clips["by"] == "me" and events.items() <= written.items()
    assert written["bones"] == {"arm": {"rotation": [1, 2, 3], "position": [4, 5, 6]}}


def test_of_two_like_models_the_clip_goes_to_the_one_that_it_names(tmp_path):
    other = {"minecraft:geometry": [GEOMETRY | {"description": {"identifier": "geometry.other"}}]}
    imported(
        tmp_path,
        MOB,
        other,
        animations(a={"bones": {"arm": {"scale": 2}}, "timeline": {"99999999": "v.a = 1;"}, "animation_length": 1}),
    )
    assert [obj.name for obj in bpy.data.objects if obj.animation_data] == ["mob"]


def test_a_preview_that_fails_on_one_clip_leaves_the_others_molang(tmp_path):
    armature, _ = imported(tmp_path, MOB, animations(a=MOLANG, b={"bones": {"arm": {"scale": "v.puff"}}}))
    armature.data.blockrig.molang_inputs["variable.puff"].value = "0.5"
    (broken,) = bpy.data.actions[-1].blockrig.expressions
    broken.x = "45 *"
    with pytest.raises(api.BlockrigError, match="bad-molang"):
        api.preview_molang(armature)
    export = Export(armature, actions=[bpy.data.actions[0].name])
    assert (export.clip, export.codes) == (MOLANG, set())
