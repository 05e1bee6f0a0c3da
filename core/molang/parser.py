"""Parses Molang text into a tree."""

import re
import string
from dataclasses import dataclass
from functools import lru_cache

LONGEST_TEXT = 100_000
DEEPEST_NESTING = 64
_TALLEST_TREE = 200

_TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?|(?P<name>[a-z_]\w*(?:\.\w+)*)|(?P<string>'[^']*')"
    r"|(?P<sign>->|\?\?|&&|\|\||[<>=!]=|[-+*/<>=!?:;,(){}\[\]])|(?P<end>\Z))",
    re.IGNORECASE | re.ASCII,
)
_SHORT_NAMES = {"q": "query", "v": "variable", "t": "temp", "c": "context"}
_BINDING = {
    "??": 1,
    "?": 2,
    "||": 3,
    "&&": 4,
    "==": 5,
    "!=": 5,
    "<": 6,
    "<=": 6,
    ">": 6,
    ">=": 6,
    "+": 7,
    "-": 7,
    "*": 8,
    "/": 8,
}
_UNARY = 9


class MolangError(Exception):
    pass


@dataclass(frozen=True)
class Tree:
    """`kind` is an operator, or: value, name, call, index, block, script, negate, return, break, continue."""

    kind: str
    value: float | str = 0.0
    children: tuple["Tree", ...] = ()
    height: int = 1

    def names(self) -> set[str]:
        own = {str(self.value)} if self.kind in ("name", "call") else set()
        return own.union(*(child.names() for child in self.children))


def full_name(name: str) -> str:
    head, dot, rest = name.lower().partition(".")
    return _SHORT_NAMES.get(head, head) + dot + rest if dot else head


@lru_cache(maxsize=4096)
def parse(text: str) -> Tree:
    if len(text) > LONGEST_TEXT:
        raise MolangError(f"it is over {LONGEST_TEXT} characters long")
    return _Parser(text).script()


def _node(kind: str, *children: Tree, value: float | str = 0.0) -> Tree:
    height = 1 + max((child.height for child in children), default=0)
    if height > _TALLEST_TREE:
        raise MolangError(f"it chains over {_TALLEST_TREE} operations")
    return Tree(kind, value, children, height)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._depth = text, 0
        self._start = self._end = 0
        self._kind = self._token = ""
        self._advance()

    def script(self) -> Tree:
        statements, has_semicolon = self._statements("")
        # A single expression is its own value; statements are worth 0 unless one returns.
        return statements[0] if len(statements) == 1 and not has_semicolon else _node("script", *statements)

    def _advance(self) -> str:
        taken = self._token
        if not (match := _TOKEN.match(self._text, self._end)):
            rest = self._text[self._end :].lstrip(string.whitespace)
            shown = f'"{rest[0]}"' if rest[0].isascii() and rest[0].isprintable() else f"U+{ord(rest[0]):04X}"
            raise MolangError(f"{shown} at character {len(self._text) - len(rest) + 1} is not Molang")
        self._kind = match.lastgroup or "end"
        self._token, self._start, self._end = match[self._kind], match.start(self._kind), match.end()
        return taken

    def _take(self, sign: str) -> bool:
        if found := self._token == sign:
            self._advance()
        return found

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(f'"{sign}"' if sign else "an operator")

    def _unexpected(self, wanted: str) -> MolangError:
        found = f'"{self._token}"' if self._token else "the end"
        return MolangError(f"{wanted} should come at character {self._start + 1}, not {found}")

    def _statements(self, closing: str) -> tuple[list[Tree], bool]:
        statements, has_semicolon = [], False
        while self._token != closing:
            if self._take(";"):
                has_semicolon = True
                continue
            statements.append(self._expression())
            if self._token != ";":
                break
        self._expect(closing)
        return statements, has_semicolon

    def _expression(self, tighter_than: int = 0) -> Tree:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise MolangError(f"it nests deeper than {DEEPEST_NESTING} levels")
        tree = self._operand()
        while (binding := _BINDING.get(self._token, 0)) > tighter_than:
            sign = self._advance()
            if sign != "?":
                tree = _node(sign, tree, self._expression(binding))
                continue
            chosen = self._expression(binding - 1)
            tree = _node("?", tree, chosen, self._expression(binding - 1) if self._take(":") else Tree("value"))
        self._depth -= 1
        return tree

    def _operand(self) -> Tree:
        if self._token in ("-", "+", "!"):
            sign, operand = self._advance(), self._expression(_UNARY)
            return operand if sign == "+" else _node("negate" if sign == "-" else "!", operand)
        tree = self._primary()
        while self._token in ("[", "->"):
            if self._advance() == "[":
                tree = _node("index", tree, self._expression())
                self._expect("]")
            else:
                tree = _node("->", tree, self._primary())
        if tree.kind in ("name", "->") and self._take("="):
            return _node("=", tree, self._expression())
        return tree

    def _primary(self) -> Tree:
        if self._kind == "number":
            return Tree("value", float(self._advance()))
        if self._kind == "string":
            return Tree("value", self._advance()[1:-1])
        if self._kind == "name":
            return self._named(full_name(self._advance()))
        if self._take("{"):
            return _node("block", *self._statements("}")[0])
        if not self._take("("):
            raise self._unexpected("a value")
        tree = self._expression()
        self._expect(")")
        return tree

    def _named(self, name: str) -> Tree:
        if name in ("true", "false"):
            return Tree("value", float(name == "true"))
        if name in ("break", "continue"):
            return Tree(name)
        if name == "return":
            return _node(name, self._expression())
        if not self._take("("):
            return Tree("name", name)
        arguments: list[Tree] = []
        while not self._take(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._expression())
        return _node("call", *arguments, value=name)
