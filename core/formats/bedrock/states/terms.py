"""The condition of a transition as a list of terms that must all hold, each a plain choice or Molang."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ....molang.lint import all_of, condition_fault, first_fault
from ..mob import conditions
from ..pack import game_names

MOLANG = "MOLANG"
LASTED = "LASTED"
_CHOICES = {
    "MOVING": conditions.MOVING,
    "FINISHED": conditions.FINISHED,
    "SWING": conditions.STRIKE_DUE,
    "BLOW": conditions.FLINCH_DUE,
    "ALIVE": conditions.ALIVE,
    "RUNNING": conditions.RUNNING,
    "STILL_RUNNING": conditions.STILL_RUNNING,
    "SNEAKING": conditions.SNEAKING,
    "ON_GROUND": conditions.ON_GROUND,
    "RISING": conditions.RISING,
    "IN_WATER": conditions.IN_WATER,
    "SITTING": conditions.SITTING,
    "SLEEPING": conditions.SLEEPING,
    "HAS_TARGET": "query.has_target",
    "BABY": "query.is_baby",
    "TAMED": "query.is_tamed",
    "LEASHED": "query.is_leashed",
    "ON_FIRE": "query.is_on_fire",
    "FIRST_PERSON": "context.is_first_person",
}
"""The Molang of each of `choices.CONDITIONS` that has no value of its own."""
_KIND_OF = {molang: kind for kind, molang in _CHOICES.items()}
USED_UP = {"SWING": f"{conditions.STRIKE_DUE} = 0;", "BLOW": f"{conditions.FLINCH_DUE} = 0;"}
"""For each choice that holds until a state has answered it, the script with which that state says so."""
_LASTED = re.compile(r"query\.state_time >= (\d{1,3}(?:\.\d{1,3})?)")
_NAME = re.compile(r"[\w.]+")
_STRING_OR_BRACKET = re.compile(r"'[^']*'|[()\[\]{}]")
_BINDS_LESS_THAN_AND = re.compile(r"\|\||[?;,]|(?<![=!<>])=(?!=)")


@dataclass(frozen=True)
class Term:
    """One thing that a transition waits for."""

    kind: str
    """A key of `choices.CONDITIONS`."""
    is_negated: bool = False
    molang: str = ""
    seconds: float = 0.0

    @property
    def text(self) -> str:
        """The term as Molang."""
        own = conditions.has_lasted(self.seconds) if self.kind == LASTED else _CHOICES.get(self.kind, self.molang)
        return f"!({own})" if self.is_negated else own


def molang_of(terms: Sequence[Term]) -> str:
    """Return the condition that all these terms hold. Without any, it always holds."""
    return all_of([term.text for term in terms]) or "1"


def terms_of(molang: str) -> list[Term]:
    """Return a condition as terms. It stays whole, as it was typed, unless a part of it is a plain choice."""
    molang = molang.strip()
    if molang == "1":
        return []
    terms = [_term_of(part) for part in _parts_of(molang)]
    if first_fault(molang) or all(term.kind == MOLANG for term in terms):
        return [Term(MOLANG, molang=molang)]
    return terms


def fault_of(molang: str, is_alone: bool = True) -> str | None:
    """Return why typed Molang cannot be a term, or None. One that `is_alone` in its transition may have statements."""
    if not molang.strip():
        return "Type a condition, such as q.is_sitting."
    return first_fault(molang) if is_alone else condition_fault(molang)


def unknown_query_in(molang: str) -> str | None:
    """Return the first query in the text that the game lacks, or None."""
    return next(game_names.unknown_queries(molang, for_mod=False), None)


def _term_of(molang: str) -> Term:
    inner = _unwrapped(molang)
    rest = inner[1:].strip()
    is_negated = inner.startswith("!") and (bool(_NAME.fullmatch(rest)) or _unwrapped(rest) != rest)
    plain = re.sub(r"\bq\.", "query.", _unwrapped(rest) if is_negated else inner)
    if plain in _KIND_OF:
        return Term(_KIND_OF[plain], is_negated)
    if lasted := _LASTED.fullmatch(plain):
        return Term(LASTED, is_negated, seconds=float(lasted[1]))
    return Term(MOLANG, molang=inner)


def _parts_of(molang: str) -> list[str]:
    """Return the conditions that "&&" joins at the top of an expression, or else the whole of it."""
    top = _top_level(molang)
    if _BINDS_LESS_THAN_AND.search(top):
        return [molang]
    cuts = [match.start() for match in re.finditer("&&", top)]
    return [molang[start + 2 : end].strip() for start, end in zip([-2, *cuts], [*cuts, len(molang)], strict=True)]


def _unwrapped(molang: str) -> str:
    """Return an expression without the parentheses around the whole of it."""
    is_wrapped = molang.startswith("(") and _top_level(molang).replace("_", "") == "()"
    return _unwrapped(molang[1:-1].strip()) if is_wrapped else molang


def _top_level(molang: str) -> str:
    """Return the text with underscores in place of its strings, and of all that is inside its brackets."""
    characters, depth, start = list(molang), 0, 0
    for match in _STRING_OR_BRACKET.finditer(molang):
        if match[0] in "([{":
            start = match.end() if depth == 0 else start
            depth += 1
        elif match[0] in ")]}":
            depth -= 1
            if depth == 0:
                characters[start : match.start()] = "_" * (match.start() - start)
        else:
            characters[match.start() : match.end()] = "_" * len(match[0])
    return "".join(characters)
