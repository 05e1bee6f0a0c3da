"""Molang, against worked values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockrig.core.molang.evaluator import Scope
from blockrig.core.molang.parser import MolangError, parse
from blockrig.core.molang.preview import PreviewEntity


def value(text, this=0.0):
    return Scope({"query.speed": 3.0, "context.slot": "main_hand"}).number(parse(text), this)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 8 / 4 / 2", 6),
        ("-2 * -Q.Speed + 1.5f + .5 + 1e1", 18),
        ("10 - 3 - 2", 5),
        ("!0 + !5", 1),
        ("1 < 2 == 1", 1),
        ("1 || 0 && 0", 1),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("1 ? 0 ? 7 : 8 : 9", 8),
        ("(0 ? 5) + (1 ? 6)", 6),
        ("v.unset ?? 1 ? 4 : 5", 4),
        ("q.speed ?? 9", 3),
        ("1 / 0 + v.unset + math.sqrt(-1) + math.pow(10, 999)", 0),
        ("c.slot == 'main_hand' && c.slot != 'MAIN_HAND'", 1),
        ("v.a = 2; t.b = variable.A * 3; return t.b + 1;", 7),
        ("v.a = 2;", 0),
        ("v.n = 0; loop(10, { v.n = v.n + 1; v.n > 3 ? break; }); return v.n;", 4),
        ("v.n = 0; loop(4, { v.n = v.n + 1; v.n < 3 ? continue; v.m = v.m + 1; }); return v.m;", 2),
        ("v.n = 0; loop(5000, { v.n = v.n + 1; }); return v.n;", 1024),
        ("q.speed > 1 ? { v.a.b = 5; } : { v.a.b = 6; }; return v.a.b;", 5),
        ("c.owning_entity->v.x + array.a[1] + q.position(0)", 0),
        ("Math.Sin(30) + math.cos(180)", -0.5),
        ("math.atan2(1, 1) + math.asin(1)", 135),
        ("math.mod(-7, 3)", -1),
        ("math.round(2.5) + math.trunc(-1.7) + math.ceil(0.1)", 3),
        ("math.clamp(9, 0, 2) * math.pi", 6.283185),
        ("math.lerprotate(350, 10, 0.5)", 360),
        ("math.min_angle(190)", -170),
        ("math.hermite_blend(0.25)", 0.15625),
        ("math.inverse_lerp(2, 6, 3) + math.random(2, 4)", 3.25),
        ("math.ease_in_out_quad(0, 8, 0.25) + math.ease_out_bounce(0, 1, 0.5)", 1.765625),
    ],
)
def test_worked_values(text, expected):
    assert value(text) == pytest.approx(expected)


def test_this_is_the_value_so_far():
    assert value("90 - this", this=30) == 60


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 +", "character 4"),
        ("(1", '")"'),
        ("5 % 2", '"%" at character 3'),
        ("1 2", "operator"),
        ("'open", "character 1"),
        ("math.nope(1)", "no function"),
        ("math.sin(1, 2)", "2 arguments"),
        ('__import__("os")', "not Molang"),
        ("(" * 5000 + "1" + ")" * 5000, "nests"),
        ("v.a" + "[1]" * 5000, "inside one another"),
        ("loop(1024, { loop(1024, { loop(1024, { v.a = 1; }); }); });", "steps"),
    ],
    ids=lambda each: each[:20],
)
def test_bad_molang_is_refused_with_its_cause(text, cause):
    with pytest.raises(MolangError) as caught:
        value(text)
    assert cause in str(caught.value)


@given(
    st.lists(
        st.sampled_from([*"()[]{}?:;,=+-*/!<1", "->", "??", "v.a", "loop", "math.pow", "return", "break", "'a'", " "]),
        max_size=25,
    )
)
def test_any_text_gives_a_number_or_a_molang_error(tokens):
    try:
        result = value("".join(tokens))
    except MolangError as error:
        result = len(str(error))
    assert abs(result) < float("inf")


def test_an_input_wins_over_the_script_and_the_clock_follows_its_update():
    preview = PreviewEntity({"variable.b": "q.life_time * 2"}, "v.a = v.b + 1; v.b = 99;")
    scope = preview.scope_at(3.0, clock=parse("q.anim_time + q.delta_time * 4"))
    assert [scope.number(parse(name)) for name in ("v.a", "v.b", "q.anim_time")] == [7, 6, 12]
