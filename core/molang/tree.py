"""The tree that Molang of either dialect is parsed into."""

from collections.abc import Iterator
from dataclasses import dataclass

from .language import Language

_SHORT_NAMESPACES = {"q": "query", "v": "variable", "t": "temp", "c": "context"}


class MolangError(Exception):
    """Molang cannot be parsed or evaluated. The text is a whole sentence, fit to be the `{reason}` of a finding."""


@dataclass(frozen=True)
class Tree:
    """A parsed Molang expression, or a part of one."""

    kind: str
    """One of: value, name, call, chain, ?, ??, =, !, negate, index, ->, block, script, return, break, continue.

    A "chain" applies its `operators` from left to right, so a sum of any length is only one level deep. The children
    of a "?" are pairs of a condition and its value, followed by the value for when no condition holds.
    """
    value: float | str = 0.0
    """The number or string of a "value", or the full name of a "name" or a "call".

    On a "?", it is the number of conditions in the text that GeckoLib passes over.
    """
    children: tuple["Tree", ...] = ()
    """The operands, arguments or statements."""
    operators: tuple[str, ...] = ()
    """The operator before each child of a "chain" but the first."""
    language: Language = Language.BEDROCK
    """Whose rules this is evaluated by."""
    spelling: str = ""
    """A "name" as it was written, in lower case. On a "value", it is a word that GeckoLib misreads as 0."""
    height: int = 1
    """The number of levels in this tree, counting itself."""

    def parts(self) -> Iterator["Tree"]:
        """Yield this tree and every tree below it, in the order of the text."""
        pending = [self]
        while pending:
            part = pending.pop()
            yield part
            pending += reversed(part.children)

    def names(self) -> set[str]:
        """Return the full names of all the queries, variables and functions that this tree uses."""
        return {str(part.value) for part in self.parts() if part.kind in ("name", "call")}


def full_name(name: str) -> str:
    """Return a name in lower case with its namespace written out, such as "query.life_time" for "Q.Life_Time"."""
    namespace, dot, member = name.lower().partition(".")
    if not dot:
        return namespace
    return f"{_SHORT_NAMESPACES.get(namespace, namespace)}.{member}"
