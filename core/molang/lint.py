"""Finds mistakes in Molang without running it, and combines Molang conditions.

A fault is described in a whole sentence, fit to be the `{reason}` of a finding.
"""

from collections.abc import Callable
from functools import lru_cache

from .evaluator import READ_ONLY_NAMESPACES
from .functions import COMPUTED_QUERIES, MATH, parameter_counts
from .language import Language
from .parser import MolangError, Tree, parse

_NAMESPACES = ("query", "variable", "temp", "context", "math", "geometry", "texture", "material", "array")
_NAMES_WITHOUT_NAMESPACE = ("this", "loop", "for_each")


@lru_cache(maxsize=4096)
def first_fault(text: str) -> str | None:
    """Return the first fault in the syntax, the names, the calls or the assignments of `text`, or None."""
    return syntax_fault(text) or _first_name_fault(parse(text))


def syntax_fault(text: str) -> str | None:
    """Return why `text` cannot be parsed, or None if it can."""
    try:
        parse(text)
    except MolangError as error:
        return str(error)
    return None


def condition_fault(text: str) -> str | None:
    """Return why `text` cannot be a condition, or None if it can. A condition has to fit inside parentheses."""
    if fault := first_fault(text):
        return fault
    if ";" in text:
        return "A condition must be one expression, without a semicolon."
    return None


def geckolib_surprise(text: str) -> str | None:
    """Return how GeckoLib reads `text` otherwise than its author can have meant, or None if it does not."""
    try:
        tree = parse(text, Language.GECKOLIB)
    except MolangError as error:
        return str(error)
    for part in tree.parts():
        if part.kind == "value" and part.spelling.startswith("return"):
            return 'GeckoLib takes a "return" after a space for a part of the next name, which it then reads as 0.'
        if part.kind == "value" and part.spelling not in ("", "false") and not _is_zero(part.spelling):
            return f'GeckoLib reads "{part.spelling}" as 0.'
        if part.kind == "?" and part.value:
            return 'GeckoLib passes over a "?" that follows a ":", unless it is in parentheses.'
    return None


def _is_zero(word: str) -> bool:
    """Return whether a word such as "0." was meant to be 0, and so loses nothing by being misread."""
    return not word.removesuffix("f").strip("0.")


def _first_name_fault(tree: Tree) -> str | None:
    for part in tree.parts():
        if part.kind in ("name", "call") and (fault := _name_fault(str(part.value), len(part.children))):
            return fault
        if part.kind == "=" and str(part.children[0].value).startswith(READ_ONLY_NAMESPACES):
            return f'The name "{part.children[0].value}" is read-only. Only a variable can be assigned to.'
    return None


def _name_fault(name: str, argument_count: int) -> str | None:
    if name in _NAMES_WITHOUT_NAMESPACE:
        return None
    namespace, _, member = name.partition(".")
    if not member or namespace not in _NAMESPACES:
        return (
            f"The name \"{name}\" is not a query, a variable or a function. If it is text, put it in 'single quotes'."
        )
    if name in COMPUTED_QUERIES:
        return _count_fault(name, COMPUTED_QUERIES[name], argument_count)
    if namespace != "math":
        return None
    if member not in MATH:
        return f"Molang has no function {name}."
    return _count_fault(name, MATH[member], argument_count)


def _count_fault(name: str, function: Callable[..., float], argument_count: int) -> str | None:
    fewest, most = parameter_counts(function)
    if most is None and argument_count < fewest:
        return f"The function {name} takes at least {fewest} arguments, not {argument_count}."
    if most is not None and argument_count != most:
        noun = "argument" if most == 1 else "arguments"
        return f"The function {name} takes {most} {noun}, not {argument_count}."
    return None


def negated(conditions: list[str]) -> list[str]:
    """Return the opposite of each condition."""
    return [f"!({condition})" for condition in conditions]


def all_of(conditions: list[str]) -> str:
    """Return a condition that holds when all of `conditions` do. An empty condition always holds."""
    needed = [condition for condition in conditions if condition not in ("", "1")]
    if len(needed) == 1:
        return needed[0]
    # Older versions of the game rank the operators differently, so each condition gets parentheses.
    return " && ".join(f"({condition})" for condition in needed)
