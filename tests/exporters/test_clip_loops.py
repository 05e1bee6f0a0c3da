"""Which clips loop, and over which frames."""

import pytest

from blockrig import api
from blockrig.core.model.clip_roles import STATES
from support.clips import clip
from support.exports import Export, assert_plays_the_same, read_json
from support.scenes import key, limb, turn


def cycling(armature, bone, keys, mode="REPEAT", interpolation="BEZIER"):
    for curve in turn(armature, bone, keys, interpolation):
        modifier = curve.modifiers.new("CYCLES")
        modifier.mode_before = modifier.mode_after = mode


def swing(first, last):
    return {first: (0, 0, 0), (first + last) / 2: (40, 0, 0), last: (0, 0, 0)}


@pytest.mark.parametrize(
    ("body", "mode", "arm", "frames"),
    [
        (swing(0, 20), "REPEAT", swing(4, 24), 20),
        (swing(0, 8), "REPEAT", swing(0, 12), 24),
        (swing(0, 10), "REPEAT", swing(0, 20), 20),
        ({0: (0, 0, 0), 10: (40, 0, 0)}, "MIRROR", None, 20),
        (swing(0, 10), "MIRROR", None, 10),
        ({0: (0, 0, 0), 6: (0, 90, 0)}, "REPEAT_OFFSET", None, 24),
        ({0: (0, 0, 0), 6: (0, 120, 0)}, "REPEAT_OFFSET", swing(1, 13), 36),
    ],
)
def test_cycles_loop_after_their_true_period(body, mode, arm, frames):
    armature = limb()
    cycling(armature, "body", body, mode)
    if arm:
        cycling(armature, "arm", arm)
    export = Export(armature, wide_rotations="error")
    assert export.clip["loop"] is True and not export.warnings
    assert export.clip["animation_length"] == pytest.approx(frames / 24, abs=1e-4)
    # The game's second round is what Blender goes on to show.
    assert_plays_the_same(export, frame_range=(frames, 2 * frames), count=10)


def test_a_loop_covers_keys_that_do_not_cycle_and_other_ranges_stay():
    armature = limb()
    cycling(armature, "body", swing(0, 12))
    turn(armature, "arm", swing(0, 18))
    action = armature.animation_data.action
    assert Export(armature).clip["animation_length"] == 1
    action.blockrig.loop = "ONCE"
    assert Export(armature).clip["animation_length"] == 0.75
    action.blockrig.loop, action.use_frame_range, action.frame_end = "AUTO", True, 6
    assert Export(armature).clip["animation_length"] == 0.25


def test_an_offset_that_never_comes_back_is_one_cycle_with_a_seam():
    armature = limb()
    for curve in key(armature.pose.bones["body"], "location", {0: (0, 0, 0), 12: (1, 0, 0)}):
        curve.modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET"
    export = Export(armature)
    assert export.clip["animation_length"] == 0.5 and export.warnings == {"loop-seam"}


@pytest.mark.parametrize("name", [*(role.lower() for role in STATES), "Walking_A", "run_attack", "sit_down", "wag"])
def test_on_auto_a_clip_is_wired_by_its_name_exactly_if_it_loops(name, tmp_path):
    armature = limb()
    clip(armature, "always").blockrig.condition = "1"
    clip(armature, name)
    report = api.export(armature, out=tmp_path, pack="entity")
    (clips,) = (read_json(path) for path in report.files if path.name.endswith(".animation.json"))
    is_wired = not any(found.code == "no-condition" for found in report.findings)
    loops = clips["animations"][f"animation.mob.{name.lower()}"]["loop"]
    assert is_wired == loops == (name not in ("run_attack", "sit_down", "wag"))
    assert any(found.code == "could-loop" and found.clip == name for found in report.findings) == (name == "wag")


def test_a_name_does_not_loop_an_epic_fight_action_or_overrule_the_user():
    armature = limb()
    stored = clip(armature, "run").blockrig
    assert "true#Z" in Export(armature, "epicfight").clip["constructor"]["invocation_command"]
    stored.clip_class = "ACTION"
    assert not Export(armature, "epicfight").codes & {"action-never-loops", "could-loop"}
    stored.loop = "ONCE"
    assert Export(armature).clip["loop"] is False
