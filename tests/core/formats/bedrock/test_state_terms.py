"""A transition's Molang as plain choices, and back."""

import itertools

import pytest

from blockrig.core.formats.bedrock.choices import CONDITIONS
from blockrig.core.formats.bedrock.states.terms import Term, molang_of, terms_of, unknown_query_in
from blockrig.core.molang.evaluator import Scope
from blockrig.core.molang.parser import parse


@pytest.mark.parametrize("kind", [kind for kind in CONDITIONS if kind != "MOLANG"])
@pytest.mark.parametrize("is_negated", [False, True])
def test_each_choice_is_known_again_beside_molang(kind, is_negated):
    terms = [Term(kind, is_negated, seconds=1.5 if kind == "LASTED" else 0), Term("MOLANG", molang="v.a || v.b")]
    assert terms_of(molang_of(terms)) == terms and unknown_query_in(molang_of(terms)) is None


@pytest.mark.parametrize(
    ("molang", "kinds"),
    [
        ("1", []),
        ("!q.is_sitting", ["SITTING"]),
        ("q.is_baby&&!query.is_sitting && v.a > 0", ["BABY", "SITTING", "MOLANG"]),
        ("q.is_baby && q.is_sitting || v.a", ["MOLANG"]),
        ("q.is_baby && v.a ? q.is_sitting : 1", ["MOLANG"]),
        ("q.is_baby && v.a ?? 1", ["MOLANG"]),
        ("!(q.is_baby) == (v.a)", ["MOLANG"]),
        ("(q.is_baby) && (v.a || q.is_sitting)", ["BABY", "MOLANG"]),
        ("!(q.is_baby && q.is_sitting)", ["MOLANG"]),
        ("!q.is_baby + v.a && q.is_sitting", ["MOLANG", "SITTING"]),
        ("v.t == 'a && (b' && q.is_baby", ["MOLANG", "BABY"]),
    ],
)
def test_a_condition_keeps_its_meaning(molang, kinds):
    terms = terms_of(molang)
    assert [term.kind for term in terms] == kinds
    for values in itertools.product((0.0, 1.0), (0.0, 1.0), (0.0, 1.0), ("", "a && (b")):
        scope = Scope(dict(zip(("query.is_baby", "query.is_sitting", "variable.a", "variable.t"), values, strict=True)))
        assert bool(scope.number(parse(molang_of(terms)))) == bool(scope.number(parse(molang)))


@pytest.mark.parametrize("molang", ["q.is_baby &&", "(q.is_baby", ")(", "q.is_baby && && v.a"])
def test_broken_molang_stays_as_it_was_typed(molang):
    assert molang_of(terms_of(molang)) == molang
