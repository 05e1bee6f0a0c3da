"""GeckoLib's Molang against values from its own parser, Mojang's documented rules, and the translation between them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockrig.core.molang.evaluator import Scope
from blockrig.core.molang.language import Language
from blockrig.core.molang.lint import first_fault, geckolib_surprise
from blockrig.core.molang.parser import MolangError, parse
from blockrig.core.molang.preview import PreviewEntity
from blockrig.core.molang.translation import Untranslatable, inputs_of, translated
from support import geckolib_game

BEDROCK, GECKOLIB = Language.BEDROCK, Language.GECKOLIB
QUERIES = {"query.anim_time": 0.75, "query.health": 3.0, "query.modified_move_speed": 9.0}


def value(text, language=BEDROCK):
    return Scope(dict(QUERIES)).number(parse(text, language))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7 % 4 + 2 ^ 3", 11),
        ("-2 ^ 2 + 2 ^ 3 ^ 2", 68),
        ("math.to_deg(math.pi) + math.to_rad(0)", 180),
        ("v.t = 1;v.t * 2", 2),
        ("v.t = 1;variable.t * 2", 0),
        ("v.t = 5", 0),
        ("return 4;", 4),
        ("v.a = 2;return v.a + 1;", 3),
        ("v.a = 2; return v.a + 1;", 1),
        ("2 * 3 > 4", 0),
        ("1 + 2 > 2", 1),
        ("1 || 0 && 0", 0),
        ("0 ? 1 : 1 ? 2 : 3", 3),
        ("0 ? 1 : (1 ? 2 : 3)", 2),
        ("6 / 0 + 6 % 0", 12),
        ("this + .5 + 1.5f + 2. + true + -math.pi + q.modified_move_speed + speed", 0),
        ("1.5f", 1.5),
        ("math.atan(45)", 0.665774),
        ("math.round(-1.5) + math.abs(2, 9) + math.random(4)", 3),
        ("Q.Health * 1 0", 30),
    ],
)
def test_geckolibs_values(text, expected):
    assert value(text, GECKOLIB) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        *("-", "+q.health", "1 ? 2", "v.a ?? 1", "'a' == 'a'", "q.in_range(1, 0, 2)", "{1}", "v.a = 1; "),
        *("math.sign(1)", "math.ease_in_sine(0, 1, 1)", "math.min_angle(1)", "math.max(1)", "1 ? -(2) * 3 : 4"),
    ],
)
def test_what_geckolib_cannot_parse(text):
    with pytest.raises(MolangError):
        parse(text, GECKOLIB)


def test_a_misreading_is_named_unless_it_changes_nothing():
    assert '".3"' in geckolib_surprise("q.health * -.3") and '"this"' in geckolib_surprise("1 - this")
    assert '"return"' in geckolib_surprise("v.a = 1; return v.a;") and '"?"' in geckolib_surprise("1 ? 2 : 3 ? 4 : 5")
    assert geckolib_surprise("q.health - 0. + speed") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v.a ?? v.b ?? 5", 5),
        ("v.b = 0; return (v.a ?? v.b) ?? 5;", 0),
        ("v.p.x = 1; v.p.y.z = 2; t.q = v.p; v.p.x = 9; v.r = t.q.y; return t.q.x + v.r.z;", 3),
        ("v.p.x = 1; v.q.y = 2; v.q = v.p; return v.q.y ?? 7;", 7),
        ("v.p.x = 4; v.q = v.unset ?? v.p; return v.q.x;", 4),
        ("q.health = 9; c.a = 1; return q.health + c.a;", 3),
        ("q.in_range(2, 1, 2) + q.in_range(3, 1, 2)", 1),
        ("q.any('b', 'a', 'b') + q.any(1, 2, 3) + q.all(1, 1, 1) + q.all(1, 1, 2)", 2),
        ("q.approx_eq(0.1 + 0.2, 0.3) + q.approx_eq(1, 1, 1.001) + q.count(7, 8)", 3),
        ("math.sign(0)", -1),
        ("v.x = 0; loop(10, {loop(10, {v.x = v.x + 1; (v.x > 5) ? break;});}); return v.x;", 15),
        (" + ".join(["q.health"] * 5000), 15000),
        ("".join(f"q.health == {n} ? {n * 2} : " for n in range(500, 0, -1)) + "0", 6),
    ],
    ids=lambda each: str(each)[:30],
)
def test_mojangs_documented_values(text, expected):
    assert value(text) == expected


def test_a_temporary_ends_with_its_expression_in_bedrock_only():
    for language, expected in ((BEDROCK, 0), (GECKOLIB, 2)):
        scope = Scope({})
        scope.number(parse("t.x = 2;", language))
        assert scope.number(parse("t.x", language)) == expected


def test_an_adult_of_the_usual_size_is_not_resized_by_its_model_scale():
    assert PreviewEntity().scope_at(0).number(parse("1 + (0.0625 - q.model_scale) * 16")) == 1


def test_faults_that_parse():
    assert "read-only" in first_fault("q.health = 1;") and "at least 3" in first_fault("q.any(1, 2)")


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("Math.sin(Q.anim_time*90 - 5)/2+v.a", BEDROCK, None),
        ("q.health > 1 ? 2 : -3", BEDROCK, None),
        ("q.my_mods_own * 2", BEDROCK, None),
        ("q.health * 2 > 5", BEDROCK, "(query.health * 2) > 5"),
        ("v.a = .5; return variable.a * 2f;", BEDROCK, "v.a = 0.5;v.a * 2"),
        ("q.health ? 4", BEDROCK, "query.health ? 4 : 0"),
        ("q.health * 2 > 5", GECKOLIB, "query.health * (2 > 5)"),
        ("q.health % 2 ^ 3", GECKOLIB, "math.mod(query.health, (math.pow(2, 3)))"),
        ("v.t = speed;v.t * 2", GECKOLIB, "variable.t = variable.speed; return variable.t * 2;"),
    ],
)
def test_text_changes_only_if_it_must(text, source, expected):
    target = GECKOLIB if source is BEDROCK else BEDROCK
    assert translated(text, source, target) == (expected or text)


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("math.sign(q.anim_time) - this", set()),
        ("t.a = q.life_time; v.b = 1; loop(2, {v.b = v.b * t.a;}); return v.b;", set()),
        ("'a' == 'b' || q.in_range(q.anim_time, 0, 1)", set()),
        ("v.n = (v.n ?? 0) + 1; return v.n;", {"variable.n"}),
        ("q.anim_time ? {v.a = 1;}; return v.a;", {"variable.a"}),
        ("math.sign(math.random(-1, 1))", {"math.random"}),
        ("q.key_frame_lerp_time", set()),
        ("c.item_slot", {"context.item_slot"}),
    ],
)
def test_what_geckolib_lacks_and_what_it_depends_on(text, inputs):
    with pytest.raises(Untranslatable):
        translated(text, BEDROCK, GECKOLIB)
    assert inputs_of(parse(text)) == inputs


def expressions(*operators):
    symbols = st.sampled_from(["+", "-", "*", "/", "<", ">=", "==", "&&", "||", *operators])
    return st.recursive(
        st.sampled_from(["0", "2", "-7", ".5", "q.anim_time", "q.health", "v.unset", "!q.health"]),
        lambda inner: (
            st.builds("{} {} {}".format, inner, symbols, inner)
            | st.builds("({})".format, inner)
            | st.builds("math.max({}, {})".format, inner, inner)
            | st.builds("{} ? {} : {}".format, inner, inner, inner)
        ),
        max_leaves=12,
    )


@given(st.lists(expressions(), min_size=8, max_size=8))
def test_bedrocks_value_survives_in_geckolib(texts):
    for text in texts:
        written = translated(text, BEDROCK, GECKOLIB)
        assert geckolib_game.molang(written, dict(QUERIES)) == pytest.approx(value(text)), written


@given(st.lists(expressions("%"), min_size=8, max_size=8))
def test_geckolibs_value_is_read_and_survives_in_bedrock(texts):
    for text in texts:
        expected = pytest.approx(geckolib_game.molang(text, dict(QUERIES)))
        assert value(text, GECKOLIB) == expected
        assert value(translated(text, GECKOLIB, BEDROCK)) == expected
