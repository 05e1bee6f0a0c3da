"""Suggests the name that was probably meant, for a finding about a name that leads nowhere."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher

from .findings import Finding

_SUGGESTION = ' The nearest name is "{nearest}".'
_LEAST_LIKENESS = 0.65
_LONGEST_NAME = 200
_LAST_PART = re.compile(r"[^.:/]*$")


def with_nearest(finding: Finding, name: str, known: Iterable[str]) -> Finding:
    """Return the finding with one more sentence, which suggests the most similar of the `known` names, if any is."""
    suggestion = nearest(name, known)
    if suggestion is None:
        return finding
    return replace(
        finding,
        message=finding.message + _SUGGESTION.format(nearest=suggestion),
        template=finding.template + _SUGGESTION,
        args={**finding.args, "nearest": suggestion},
    )


def without_nearest(finding: Finding) -> tuple[str, dict[str, str]]:
    """Return the template and the arguments of a finding, as they were before `with_nearest`."""
    args = {key: value for key, value in finding.args.items() if key != "nearest"}
    return finding.template.removesuffix(_SUGGESTION), args


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that is most like `name`, or None if none is like it. Letter case does not count."""
    if len(name) > _LONGEST_NAME:
        return None
    matcher = SequenceMatcher(b=name.lower(), autojunk=False)
    best, best_ratio = None, 0.0
    for candidate in sorted(known):
        matcher.set_seq1(candidate.lower())
        # The first two are quick upper bounds of the ratio.
        if matcher.real_quick_ratio() <= best_ratio or matcher.quick_ratio() <= best_ratio:
            continue
        if matcher.ratio() > best_ratio and candidate != name and _are_alike(name.lower(), candidate.lower()):
            best, best_ratio = candidate, matcher.ratio()
    return best


def _are_alike(first: str, second: str) -> bool:
    """Return whether two names are alike in more than a prefix that they share, such as "animation.fox."."""
    prefix = _LAST_PART.sub("", os.path.commonprefix([first, second]))  # noqa: RUF071 - these are no paths
    shorter, longer = sorted((first.removeprefix(prefix), second.removeprefix(prefix)), key=len)
    lacks_words = re.search(rf"(^|[._:/]){re.escape(shorter)}($|[._:/])", longer) is not None
    if lacks_words or sorted(shorter) == sorted(longer):
        return True
    return SequenceMatcher(a=shorter, b=longer).ratio() >= _LEAST_LIKENESS
