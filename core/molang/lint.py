"""Finds mistakes in Molang without running it, and combines Molang conditions.

A fault is described in a whole sentence, fit to be the `{reason}` of a finding.
"""

import inspect
from functools import lru_cache

from .functions import MATH
from .parser import MolangError, Tree, parse

_NAMESPACES = ("query", "variable", "temp", "context", "math", "geometry", "texture", "material", "array")
_NAMES_WITHOUT_NAMESPACE = ("this", "loop", "for_each")


@lru_cache(maxsize=4096)
def first_fault(text: str) -> str | None:
    """Return the first fault in the syntax, the names or the `math.` calls of `text`, or None if it has none."""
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


def _first_name_fault(tree: Tree) -> str | None:
    if tree.kind in ("name", "call"):
        fault = _name_fault(str(tree.value), len(tree.children))
        if fault:
            return fault
    for child in tree.children:
        if fault := _first_name_fault(child):
            return fault
    return None


def _name_fault(name: str, argument_count: int) -> str | None:
    if name in _NAMES_WITHOUT_NAMESPACE:
        return None
    namespace, _, member = name.partition(".")
    if not member or namespace not in _NAMESPACES:
        return (
            f"The name \"{name}\" is not a query, a variable or a function. If it is text, put it in 'single quotes'."
        )
    if namespace != "math":
        return None
    if member not in MATH:
        return f"Molang has no function {name}."
    parameter_count = len(inspect.signature(MATH[member]).parameters)
    if argument_count != parameter_count:
        noun = "argument" if parameter_count == 1 else "arguments"
        return f"The function {name} takes {parameter_count} {noun}, not {argument_count}."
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
