"""No text that a user types is written as Molang that the game cannot read."""

import pytest

from blockrig import api
from support.motions import swinging


@pytest.fixture
def armature():
    return swinging()


def clip_of(armature):
    return armature.animation_data.action.blockrig


def error_codes(armature, to="bedrock"):
    return [each.code for each in api.check(armature, to, fix=True).errors]


@pytest.mark.parametrize("text", ["a' || 'b", "it's", "a\\", "a\nb", "a#b"])
def test_a_binding_cannot_leave_its_quotes(armature, text):
    armature.data.bones["body"].blockrig.binding = text
    assert error_codes(armature) == ["bad-molang"]


@pytest.mark.parametrize("field", ["anim_time_update", "blend_weight", "start_delay", "loop_delay"])
def test_broken_molang_in_a_setting_is_refused(armature, field):
    setattr(clip_of(armature), field, "q.a == 'it's'")
    assert error_codes(armature) == ["bad-molang"]


@pytest.mark.parametrize(
    ("kind", "scripts", "errors"),
    [
        ("PARTICLE", ["v.a = 'it's'"], ["bad-molang"]),
        ("TIMELINE", ["v.a = 'it's'"], ["bad-molang"]),
        ("TIMELINE", ["/say it's", "q.a ? {", "v.a = 1;", "};"], []),
    ],
)
def test_the_scripts_of_a_moment_are_checked_together(armature, kind, scripts, errors):
    armature.animation_data.action.pose_markers.new("now").frame = 2
    for script in scripts:
        event = clip_of(armature).events.add()
        event.kind, event.marker, event.effect, event.script = kind, "now", "a:b", script
    assert error_codes(armature) == errors
