"""Suggests the name that was probably meant, for a finding about a name that leads nowhere."""

import heapq
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from .findings import Finding
from .templates import SUGGESTION

_LEAST_LIKENESS = 0.65
_MOST_COMPARED = 30
_LONGEST_NAME = 200
_LETTERS_PER_SLIP = 12
_SEPARATOR = re.compile(r"[._:/]")
_LAST_PART = re.compile(r"[^.:/]*$")


def with_nearest(finding: Finding, name: str, known: Iterable[str]) -> Finding:
    """Return the finding with one more sentence, which suggests the most similar of the `known` names, if any is."""
    suggestion = nearest(name, known)
    if suggestion is None:
        return finding
    return replace(
        finding,
        message=finding.message + SUGGESTION.format(nearest=suggestion),
        template=finding.template + SUGGESTION,
        args={**finding.args, "nearest": suggestion},
    )


def without_nearest(finding: Finding) -> tuple[str, dict[str, str]]:
    """Return the template and the arguments of a finding, as they were before `with_nearest`."""
    args = {key: value for key, value in finding.args.items() if key != "nearest"}
    return finding.template.removesuffix(SUGGESTION), args


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that is most like `name`, or None if none is like it. Letter case does not count."""
    if len(name) > _LONGEST_NAME:
        return None
    wanted = name.lower()
    pieces = {*wanted, *(first + second for first, second in pairwise(wanted))}

    def shared_pieces(candidate: str) -> float:
        return sum(map(candidate.lower().__contains__, pieces)) / (len(wanted) + len(candidate) + 1)

    # There can be thousands of names, and only a few are worth the slower comparison.
    likely = heapq.nlargest(_MOST_COMPARED, sorted(set(known) - {name}), key=shared_pieces)
    alike = [candidate for candidate in likely if _are_alike(wanted, candidate.lower())]
    return max(alike, key=lambda candidate: SequenceMatcher(a=candidate.lower(), b=wanted).ratio(), default=None)


def misspelling_of(name: str, known: Collection[str]) -> str | None:
    """Return the known name that `name` is one or two slips of the finger away from, or None if it is right or far."""
    if name in known or len(name) > _LONGEST_NAME:
        return None
    for candidate in sorted(known, key=lambda each: -SequenceMatcher(a=each.lower(), b=name.lower()).ratio()):
        first, second = Counter(name.lower()), Counter(candidate.lower())
        slips = max((first - second).total(), (second - first).total())
        if slips <= len(name) // _LETTERS_PER_SLIP + (len(name) > 3) and _are_alike(name.lower(), candidate.lower()):
            return candidate
    return None


def _are_alike(first: str, second: str) -> bool:
    """Return whether two names are alike in more than a prefix that they share, such as "animation.fox."."""
    prefix = _LAST_PART.sub("", os.path.commonprefix([first, second]))  # noqa: RUF071 - these are no paths
    shorter, longer = sorted((first.removeprefix(prefix), second.removeprefix(prefix)), key=len)
    lacks_words = _SEPARATOR.sub(" ", f" {shorter} ") in _SEPARATOR.sub(" ", f" {longer} ")
    if lacks_words or sorted(shorter) == sorted(longer):
        return True
    return SequenceMatcher(a=shorter, b=longer).ratio() >= _LEAST_LIKENESS
