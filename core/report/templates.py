"""Helps to write the template of a finding, and the arguments that fill it.

A template is one or more whole sentences in a single string literal, with `{name}` where an argument goes. An argument
is a name, a number or a list of names, and never a piece of a sentence. That way, a template can be translated as a
whole. `tools/check_findings.py` holds this rule.
"""

from collections.abc import Iterable, Mapping

Args = Mapping[str, object]
"""The values for the placeholders of a template. Each is turned into text with `str`."""
SUGGESTION = ' The nearest name is "{nearest}".'
"""The one sentence that may be added to the end of any template."""
_MOST_SHOWN = 8


def by_count(count: int, singular: str, plural: str) -> str:
    """Return the template `singular` if `count` is 1, and the template `plural` otherwise."""
    if count == 1:
        return singular
    return plural


class ListText(str):
    """A list as text, with commas between its items. A finding keeps all of it in `args`, but shows it `shortened`."""

    shortened: str
    """The first few items, followed by the number of the others."""


def joined(items: Iterable[str], most: int = _MOST_SHOWN) -> ListText:
    """Return the items with commas between them. A finding's message shows only the first `most`."""
    texts = list(items)
    whole = ListText(", ".join(texts))
    whole.shortened = str(whole)
    # Saying that there is one more would take as much room as naming it.
    if len(texts) > most + 1:
        whole.shortened = f"{', '.join(texts[:most])}, ... (+{len(texts) - most})"
    return whole


def listed(names: Iterable[str], most: int = _MOST_SHOWN) -> ListText:
    """Return the names in quotes, with commas between them. A finding's message shows only the first `most`."""
    return joined((f'"{name}"' for name in names), most)


def frame_text(frame: float) -> str:
    """Return a frame number with at most two decimals, such as "12" or "12.5"."""
    return f"{frame:.2f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "2 errors", for a summary or a label. A finding uses `by_count`."""
    return f"{count} {by_count(count, noun, plural or noun + 's')}"
