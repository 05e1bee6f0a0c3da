"""What is wrong with a piece of Molang, short of running it."""

import inspect
from functools import lru_cache

from .functions import MATH
from .parser import MolangError, Tree, parse

_NAMESPACES = ("query", "variable", "temp", "context", "math", "geometry", "texture", "material", "array")
_BARE_WORDS = ("this", "loop", "for_each")


@lru_cache(maxsize=4096)
def fault_of(text: str) -> str | None:
    return syntax_fault(text) or _fault_in(parse(text))


def syntax_fault(text: str) -> str | None:
    try:
        parse(text)
    except MolangError as error:
        return str(error)
    return None


def condition_fault(text: str) -> str | None:
    return fault_of(text) or ("a condition is one expression, without a semicolon" if ";" in text else None)


def _fault_in(tree: Tree) -> str | None:
    if tree.kind in ("name", "call"):
        name = str(tree.value)
        namespace, _, member = name.partition(".")
        if name not in _BARE_WORDS and not (member and namespace in _NAMESPACES):
            return f"\"{name}\" is no query, variable or function, and text needs 'single quotes'"
        if namespace == "math" and member not in MATH:
            return f"there is no function {name}"
        if namespace == "math" and len(tree.children) != (count := _argument_count(member)):
            return f"{name} takes {count} arguments, not {len(tree.children)}"
    return next(filter(None, map(_fault_in, tree.children)), None)


def _argument_count(member: str) -> int:
    return len(inspect.signature(MATH[member]).parameters)


def negated(conditions: list[str]) -> list[str]:
    return [f"!({condition})" for condition in conditions]


def all_of(conditions: list[str]) -> str:
    """Empty conditions always hold. Parentheses keep older games' order of operations out of it."""
    stated = [condition for condition in conditions if condition not in ("", "1")]
    return stated[0] if len(stated) == 1 else " && ".join(f"({condition})" for condition in stated)
