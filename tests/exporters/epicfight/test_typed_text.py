"""No text that a user types is written as a constructor or an id that the game cannot read."""

import pytest

from blockrig import api
from support.motions import swinging

COMMAND = (
    "(0.1#F,true#Z,a:b#java.lang.String,epicfight:entity/biped#yesman.epicfight.api.model.Armature)"
    "#yesman.epicfight.api.animation.types.StaticAnimation"
)


@pytest.fixture
def armature():
    return swinging()


def clip_of(armature):
    return armature.animation_data.action.blockrig


def error_codes(armature, to="bedrock"):
    return [each.code for each in api.check(armature, to, fix=True).errors]


@pytest.mark.parametrize("change", [("true#Z", "true #Z"), ("(", ""), (")", "))"), ("a:b#java.lang.String,", "")])
def test_an_edited_constructor_is_parsed_before_it_is_written(armature, change):
    clip = clip_of(armature)
    clip.clip_class, clip.imported_command = "IMPORTED", COMMAND
    assert error_codes(armature, "epicfight") == []
    clip.imported_command = COMMAND.replace(*change)
    assert error_codes(armature, "epicfight") == ["bad-constructor"]


def test_a_motion_with_a_colon_must_be_an_id(armature):
    clip_of(armature).bindings.add().motion = "a:../b"
    assert "unknown-motion" in [each.code for each in api.check(armature, "tiedup").findings]
