"""What a clip's name says about its role, and about how long it lasts."""

import pytest

from blockrig.core.model.clip_roles import Role, guessed_roles, is_lasting, is_one_shot, state_named_in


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
    assert (state_named_in(name), is_lasting(name), is_one_shot(name)) == (role, True, False)


@pytest.mark.parametrize(
    "name", ["attack2", "run_attack", "walk_to_run", "sleep_end", "Sit_Chair_Down", "Death_A", "animation.fly.bite"]
)
def test_a_one_shot_does_not_last(name):
    assert is_one_shot(name) and not is_lasting(name)


@pytest.mark.parametrize("name", ["wag", "first", "runner", "Spellcasting", "attack_loop", ""])
def test_other_names_decide_nothing(name):
    assert not is_one_shot(name) and not is_lasting(name)


def guessed(*names, model="zombie", taken=()):
    roles = guessed_roles({name: name for name in names}, model, frozenset(taken))
    return {name: role.lower() for name, role in roles.items()}


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *((role.lower(), role.lower()) for role in Role if role not in (Role.LAYER, Role.OCCASIONAL)),
        *(("Walking_A", "walk"), ("zombie.attack2", "attack"), ("mob.attack2", "attack"), ("Death_B", "death")),
        *(("Armature|Run", "run"), ("Armature|Idle|BaseLayer", "idle"), ("walk.001", "walk"), ("Hit_A", "hurt")),
        *(("animation.fly.bite", "attack"), ("zombie_walk_cycle", "walk"), ("WalkAction", "walk"), ("die", "death")),
        *(("attack_left", "attack"), ("ears_fidget", "occasional"), ("tail_layered", "layer")),
    ],
)
def test_a_plain_name_has_its_role_beside_any_other(name, role):
    assert guessed(name, role.replace("layer", "additive"))[name] == role


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Lie_Idle",
            "lie.idle",
            "Walking_Backwards",
            "Running_Strafe_Left",
            "Jump_Idle",
            "Jump_Start",
            "Death_A_Pose",
        ),
        *("Sit_Chair_Down", "run_attack", "walk_to_run", "Block_Hit", "fall_over", "wag", "Armature|mixamo.com|Layer0"),
    ],
)
def test_a_name_that_says_something_else_has_no_role_even_alone(name):
    assert guessed(name) == {}


def test_a_name_with_other_words_stands_in_only_for_a_missing_plain_one():
    assert guessed("walk_slow", "walk_very_fast") == {"walk_slow": "walk"}
    assert guessed("walk_slow", "Walking_B") == {"Walking_B": "walk"}
    assert guessed("walk_slow", taken=[Role.WALK]) == {}
    assert guessed("1H_Melee_Attack_Stab", "2H_Melee_Attack_Stab") == {"1H_Melee_Attack_Stab": "attack"}


def test_a_model_may_be_named_like_a_role():
    assert guessed("fly_walk", "fly.idle", "fly", model="Fly") == {"fly_walk": "walk", "fly.idle": "idle", "fly": "fly"}
