"""Parses Molang text into a tree."""

import re
import string
from dataclasses import dataclass
from functools import lru_cache

# Packs come from anywhere. These limits keep the parser and the evaluator within Python's limit on recursion.
_LONGEST_TEXT = 100_000
_DEEPEST_NESTING = 64
_TALLEST_TREE = 200

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?
        | (?P<name>[a-z_]\w*(?:\.\w+)*)
        | (?P<string>'[^']*')
        | (?P<symbol>->|\?\?|&&|\|\||[<>=!]=|[-+*/<>=!?:;,(){}\[\]])
        | (?P<end>\Z)
    )""",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
_END = ""
"""The token at the end of the text."""
_SHORT_NAMESPACES = {"q": "query", "v": "variable", "t": "temp", "c": "context"}
_PRECEDENCE = {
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
_UNARY_PRECEDENCE = 9


class MolangError(Exception):
    """Molang cannot be parsed or evaluated. The text is a whole sentence, fit to be the `{reason}` of a finding."""


@dataclass(frozen=True)
class Tree:
    """A parsed Molang expression, or a part of one."""

    kind: str
    """An operator such as "+", or one of: value, name, call, index, block, script, negate, return, break, continue."""
    value: float | str = 0.0
    """The number or string of a "value", or the full name of a "name" or a "call"."""
    children: tuple["Tree", ...] = ()
    """The operands, arguments or statements."""
    height: int = 1
    """The number of levels in this tree, counting itself."""

    def names(self) -> set[str]:
        """Return the full names of all the queries, variables and functions that this tree uses."""
        names = set()
        if self.kind in ("name", "call"):
            names.add(str(self.value))
        for child in self.children:
            names |= child.names()
        return names


def full_name(name: str) -> str:
    """Return a name in lower case with its namespace written out, such as "query.life_time" for "Q.Life_Time"."""
    namespace, dot, member = name.lower().partition(".")
    if not dot:
        return namespace
    return f"{_SHORT_NAMESPACES.get(namespace, namespace)}.{member}"


@lru_cache(maxsize=4096)
def parse(text: str) -> Tree:
    """Return the tree of an expression or a script. Raise `MolangError` if the text is not Molang."""
    if len(text) > _LONGEST_TEXT:
        raise MolangError(f"The expression is longer than {_LONGEST_TEXT} characters.")
    return _Parser(text).script()


def _branch(kind: str, *children: Tree, value: float | str = 0.0) -> Tree:
    """Return a tree with these children. Raise `MolangError` if it is too tall to evaluate."""
    height = 1 + max((child.height for child in children), default=0)
    if height > _TALLEST_TREE:
        raise MolangError(f"The expression chains more than {_TALLEST_TREE} operations.")
    return Tree(kind, value, children, height)


class _Parser:
    """A recursive-descent parser with one token of lookahead. Operators are parsed by precedence climbing."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._depth = 0
        # The current token, the group of `_TOKEN` that matched it, and its place in the text.
        self._token = ""
        self._token_kind = ""
        self._token_start = 0
        self._token_end = 0
        self._advance()

    def script(self) -> Tree:
        """Return the tree of the whole text."""
        statements, has_semicolon = self._statements(closing=_END)
        # A single expression gives its own value. Statements give 0 unless one of them returns.
        if len(statements) == 1 and not has_semicolon:
            return statements[0]
        return _branch("script", *statements)

    def _advance(self) -> str:
        """Move on to the next token, and return the one that was current."""
        passed = self._token
        match = _TOKEN.match(self._text, self._token_end)
        if not match:
            raise self._unknown_symbol()
        self._token_kind = match.lastgroup or "end"
        self._token = match[self._token_kind]
        self._token_start = match.start(self._token_kind)
        self._token_end = match.end()
        return passed

    def _accept(self, token: str) -> bool:
        """Move on if `token` is the current token, and return whether it was."""
        if self._token != token:
            return False
        self._advance()
        return True

    def _expect(self, token: str) -> None:
        if self._accept(token):
            return
        if token == _END:
            raise self._missing("An operator")
        raise self._missing(f'A "{token}"')

    def _unknown_symbol(self) -> MolangError:
        rest = self._text[self._token_end :].lstrip(string.whitespace)
        symbol = rest[0]
        position = len(self._text) - len(rest) + 1
        # A no-break space or a curly quote looks like a valid symbol, so its code point is shown.
        shown = f'"{symbol}"' if symbol.isascii() and symbol.isprintable() else f"U+{ord(symbol):04X}"
        return MolangError(f"The symbol {shown} at character {position} is not Molang.")

    def _missing(self, wanted: str) -> MolangError:
        """Return the error for a token that does not belong here. `wanted` starts the sentence."""
        position = self._token_start + 1
        if self._token == _END:
            return MolangError(f"{wanted} should come at character {position}, but the expression ends there.")
        return MolangError(f'{wanted} should come at character {position}, but "{self._token}" is there.')

    def _statements(self, closing: str) -> tuple[list[Tree], bool]:
        """Return the statements up to the token `closing`, and whether there was a semicolon among them."""
        statements = []
        has_semicolon = False
        while self._token != closing:
            if self._accept(";"):
                has_semicolon = True
                continue
            statements.append(self._expression())
            if self._token != ";":
                break
        self._expect(closing)
        return statements, has_semicolon

    def _expression(self, above_precedence: int = 0) -> Tree:
        """Parse operands, and the operators between them whose precedence is higher than `above_precedence`."""
        self._depth += 1
        if self._depth > _DEEPEST_NESTING:
            raise MolangError(f"The expression nests deeper than {_DEEPEST_NESTING} levels.")
        tree = self._operand()
        while _PRECEDENCE.get(self._token, 0) > above_precedence:
            operator = self._advance()
            if operator == "?":
                tree = self._conditional(tree)
            else:
                tree = _branch(operator, tree, self._expression(_PRECEDENCE[operator]))
        self._depth -= 1
        return tree

    def _conditional(self, condition: Tree) -> Tree:
        """Parse what follows a "?". Without a ":", the value is 0 when the condition fails."""
        # Conditionals group from the right, so each branch may hold another one.
        precedence = _PRECEDENCE["?"] - 1
        if_true = self._expression(precedence)
        if_false = Tree("value", 0.0)
        if self._accept(":"):
            if_false = self._expression(precedence)
        return _branch("?", condition, if_true, if_false)

    def _operand(self) -> Tree:
        """Parse a value with any unary operator before it, and any index, arrow or assignment after it."""
        if self._accept("+"):
            return self._expression(_UNARY_PRECEDENCE)
        if self._accept("-"):
            return _branch("negate", self._expression(_UNARY_PRECEDENCE))
        if self._accept("!"):
            return _branch("!", self._expression(_UNARY_PRECEDENCE))
        tree = self._primary()
        while self._token in ("[", "->"):
            if self._advance() == "[":
                tree = _branch("index", tree, self._expression())
                self._expect("]")
            else:
                tree = _branch("->", tree, self._primary())
        if tree.kind in ("name", "->") and self._accept("="):
            return _branch("=", tree, self._expression())
        return tree

    def _primary(self) -> Tree:
        """Parse a number, a string, a name, a block in braces, or an expression in parentheses."""
        if self._token_kind == "number":
            return Tree("value", float(self._advance()))
        if self._token_kind == "string":
            return Tree("value", self._advance()[1:-1])
        if self._token_kind == "name":
            return self._after_name(full_name(self._advance()))
        if self._accept("{"):
            statements, _ = self._statements(closing="}")
            return _branch("block", *statements)
        if not self._accept("("):
            raise self._missing("A value")
        tree = self._expression()
        self._expect(")")
        return tree

    def _after_name(self, name: str) -> Tree:
        """Parse the rest of a keyword, a variable or a call, whose name has just been read."""
        if name in ("true", "false"):
            return Tree("value", float(name == "true"))
        if name in ("break", "continue"):
            return Tree(name)
        if name == "return":
            return _branch(name, self._expression())
        if not self._accept("("):
            return Tree("name", name)
        arguments: list[Tree] = []
        while not self._accept(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._expression())
        return _branch("call", *arguments, value=name)
