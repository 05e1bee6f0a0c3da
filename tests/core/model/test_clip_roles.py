"""What a clip's name says about how long it lasts."""

import pytest

from blockrig.core.model.clip_roles import Role, is_lasting, is_one_shot, role_of


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("idle", Role.IDLE),
        ("Idle2", Role.IDLE),
        ("Jump_Idle", Role.IDLE),
        ("Armature|WalkFast", Role.WALK),
        ("animation.fly.walk", Role.WALK),
        ("Running_Strafe_Left", Role.RUN),
        ("fly_up", Role.FLY),
        ("Sit_Chair_Idle", Role.SIT),
        ("first_person", None),
    ],
)
def test_a_state_lasts(name, role):
    assert (role_of(name), is_lasting(name), is_one_shot(name)) == (role, True, False)


@pytest.mark.parametrize(
    "name", ["attack2", "run_attack", "walk_to_run", "sleep_end", "Sit_Chair_Down", "Death_A", "animation.fly.bite"]
)
def test_a_one_shot_does_not_last(name):
    assert is_one_shot(name) and not is_lasting(name)


@pytest.mark.parametrize("name", ["wag", "first", "runner", "Spellcasting", "attack_loop", ""])
def test_other_names_decide_nothing(name):
    assert not is_one_shot(name) and not is_lasting(name)
