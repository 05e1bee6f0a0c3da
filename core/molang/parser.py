"""Parses Molang text into a tree, by Bedrock's rules or by GeckoLib's."""

import re
import string
from functools import lru_cache

from .functions import GECKOLIB_MATH, parameter_counts
from .language import Language
from .tree import MolangError as MolangError
from .tree import Tree as Tree
from .tree import full_name as full_name

# Packs come from anywhere. These limits keep the parser and the evaluator within Python's limit on recursion.
LONGEST_TEXT = 100_000
_DEEPEST_NESTING = 64
_TALLEST_TREE = 200

_TOKENS = {
    Language.BEDROCK: re.compile(
        r"""\s*(?:
            (?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?
            | (?P<name>[a-z_]\w*(?:\.\w+)*)
            | (?P<string>'[^']*')
            | (?P<symbol>->|\?\?|&&|\|\||[<>=!]=|[-+*/<>=!?:;,(){}\[\]])
            | (?P<end>\Z)
        )""",
        re.IGNORECASE | re.ASCII | re.VERBOSE,
    ),
    # GeckoLib removes all spaces, and takes whatever stands between two operators as one word. It finds a "return"
    # only at the very start of a statement.
    Language.GECKOLIB: re.compile(
        r"""(?P<keyword>(?:^|(?<=;))return\ )
        | \s*(?:
            (?P<word>[\w.]+(?:[\s!]+[\w.]+)*)
            | (?P<symbol>\?\?|&&|\|\||[<>=!]=|[-+*/%^<>=!?:;,()])
            | (?P<end>\Z)
        )""",
        re.ASCII | re.VERBOSE,
    ),
}
_END = ""
"""The token at the end of the text."""
_GECKOLIB_RETURN = "return "
_GECKOLIB_NUMBER = re.compile(r"\d+(\.\d+)?")
_JAVA_NUMBER = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFdD]?\s*", re.ASCII)
_OPENING = re.compile(r"\s*\(")
_NAMESPACES_OF_VALUES = ("query.", "variable.", "temp.", "context.")


def _ranked(*groups: str) -> dict[str, int]:
    """Return the precedence of each operator. `groups` has those of equal rank, from the loosest to the tightest."""
    return {operator: rank for rank, group in enumerate(groups, start=1) for operator in group.split()}


_PRECEDENCES = {
    Language.BEDROCK: _ranked("??", "?", "||", "&&", "== !=", "< <= > >=", "+ -", "* /"),
    Language.GECKOLIB: _ranked("?", "+ -", "* / %", "^", "|| && == != < <= > >="),
}
_UNARY_PRECEDENCE = 9


@lru_cache(maxsize=4096)
def parse(text: str, language: Language = Language.BEDROCK) -> Tree:
    """Return the tree of an expression or a script. Raise `MolangError` if the text is not Molang of this dialect."""
    if len(text) > LONGEST_TEXT:
        raise MolangError(f"The expression is longer than {LONGEST_TEXT} characters.")
    if language is Language.BEDROCK:
        return _Parser(text, language).script()
    # A number that stands alone is read by Java, which knows more forms than GeckoLib's parser.
    if number := _JAVA_NUMBER.fullmatch(text):
        return Tree("value", float(number[1]))
    return _Parser(text, language).geckolib_script()


class _Parser:
    """A recursive-descent parser with one token of lookahead. Operators are parsed by precedence climbing."""

    def __init__(self, text: str, language: Language) -> None:
        self._text = text
        self._language = language
        self._is_geckolib = language is Language.GECKOLIB
        self._precedence = _PRECEDENCES[language]
        self._depth = 0
        # The current token, the group of `_TOKENS` that matched it, and its place in the text.
        self._token = ""
        self._previous_token = ""
        self._token_kind = ""
        self._token_start = 0
        self._token_end = 0
        self._advance()

    def script(self) -> Tree:
        """Return the tree of the whole text, by Bedrock's rules."""
        statements, has_semicolon = self._statements(closing=_END)
        # A single expression gives its own value. Statements give 0 unless one of them returns.
        if len(statements) == 1 and not has_semicolon:
            return statements[0]
        return self._branch("script", *statements)

    def geckolib_script(self) -> Tree:
        """Return the tree of the whole text, by GeckoLib's rules: the last statement gives the value."""
        statements = [Tree("value", 0.0)] if not self._text else []
        while self._token != _END or not statements:
            if statements and self._accept(";"):
                continue
            is_return = self._accept(_GECKOLIB_RETURN)
            statements.append(self._expression())
            if self._token != ";":
                self._expect(_END)
            elif is_return:
                break
        if self._text.rstrip().endswith(";") and not self._text.endswith(";") and self._token == _END:
            raise MolangError("A space follows the last semicolon, and GeckoLib takes it for a statement.")
        *earlier, last = statements
        if last.kind == "=":
            return self._branch("script", *statements)
        if not earlier:
            return last
        return self._branch("script", *earlier, self._branch("return", last))

    def _branch(self, kind: str, *children: Tree, value: float | str = 0.0, operators: tuple[str, ...] = ()) -> Tree:
        """Return a tree with these children. Raise `MolangError` if it is too tall to evaluate."""
        height = 1 + max((child.height for child in children), default=0)
        if height > _TALLEST_TREE:
            raise MolangError(f"The expression has more than {_TALLEST_TREE} operations inside one another.")
        return Tree(kind, value, children, operators, self._language, height=height)

    def _advance(self) -> str:
        """Move on to the next token, and return the one that was current."""
        passed = self._previous_token = self._token
        match = _TOKENS[self._language].match(self._text, self._token_end)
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
        if self._is_geckolib:
            return MolangError(f"The symbol {shown} at character {position} is not in GeckoLib's Molang.")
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
        while self._precedence.get(self._token, 0) > above_precedence:
            if self._token == "?":
                tree = self._conditional(tree)
            elif self._token == "??":
                tree = self._fallbacks(tree)
            else:
                tree = self._chain(tree, max(above_precedence, self._precedence["?"]))
        self._depth -= 1
        return tree

    def _chain(self, first: Tree, above_precedence: int) -> Tree:
        """Parse the operators after `first` whose precedence is higher than `above_precedence`, and their operands."""
        operands = [first]
        operators = []
        while self._precedence.get(self._token, 0) > above_precedence:
            operators.append(self._advance())
            operands.append(self._expression(self._precedence[operators[-1]]))
        return self._branch("chain", *operands, operators=tuple(operators))

    def _fallbacks(self, first: Tree) -> Tree:
        operands = [first]
        while self._accept("??"):
            operands.append(self._expression(self._precedence["??"]))
        return self._branch("??", *operands)

    def _conditional(self, condition: Tree) -> Tree:
        """Parse a "?" and any more that follow its ":". Without a ":", the value is 0 when the condition fails."""
        precedence = self._precedence["?"]
        children = [condition]
        while self._accept("?"):
            # Conditionals group from the right, so the first value may hold another one.
            children.append(self._expression(precedence - 1))
            if self._is_geckolib:
                self._expect(":")
            elif not self._accept(":"):
                children.append(Tree("value", 0.0))
                break
            children.append(self._expression(precedence))
        if self._is_geckolib:
            # GeckoLib goes from the first condition straight to what follows the last colon.
            return self._branch("?", *children[:2], children[-1], value=len(children) // 2 - 1)
        return self._branch("?", *children)

    def _operand(self) -> Tree:
        """Parse a value with any unary operator before it, and any index, arrow or assignment after it."""
        if not self._is_geckolib and self._accept("+"):
            return self._expression(_UNARY_PRECEDENCE)
        if self._token in ("-", "!"):
            return self._unary()
        tree = self._primary()
        while self._token in ("[", "->"):
            if self._advance() == "[":
                tree = self._branch("index", tree, self._expression())
                self._expect("]")
            else:
                tree = self._branch("->", tree, self._primary())
        if tree.kind in ("name", "->") and self._accept("="):
            # In GeckoLib, a whole assignment is the condition of a "?" that follows it.
            return self._branch("=", tree, self._expression(self._precedence["?"] if self._is_geckolib else 0))
        return tree

    def _unary(self) -> Tree:
        position = self._token_start + 1
        starts_branch = self._is_geckolib and self._previous_token in ("?", ":")
        operator = self._advance()
        is_group = self._token == "("
        if self._is_geckolib and (self._token == "-" or operator + self._token == "-!"):
            raise self._missing("A value or a parenthesis")
        is_bare_pi = self._token.lower() == "math.pi" and not _OPENING.match(self._text, self._token_end)
        operand = self._expression(_UNARY_PRECEDENCE)
        if starts_branch and operator == "-" and is_group and self._token not in ("?", ":", ")", ",", ";", _END):
            raise MolangError(f'GeckoLib takes the "-" at character {position} for a subtraction from nothing.')
        if self._is_geckolib and operator == "-" and is_bare_pi:
            # GeckoLib looks for a variable after a minus sign.
            return Tree("value", 0.0, spelling="-math.pi")
        return self._branch("negate" if operator == "-" else "!", operand)

    def _primary(self) -> Tree:
        """Parse a number, a string, a name, a block in braces, or an expression in parentheses."""
        if self._token_kind == "number":
            return Tree("value", float(self._advance()))
        if self._token_kind == "string":
            return Tree("value", self._advance()[1:-1])
        if self._token_kind == "name":
            return self._after_name(self._advance().lower())
        if self._token_kind == "word":
            return self._after_word("".join(self._advance().lower().split()))
        if self._accept("{"):
            statements, _ = self._statements(closing="}")
            return self._branch("block", *statements)
        if not self._accept("("):
            raise self._missing("A value")
        tree = self._expression()
        self._expect(")")
        return tree

    def _after_name(self, spelling: str) -> Tree:
        """Parse the rest of a keyword, a variable or a call, whose name has just been read."""
        name = full_name(spelling)
        if name in ("true", "false"):
            return Tree("value", float(name == "true"))
        if name in ("break", "continue"):
            return Tree(name)
        if name == "return":
            return self._branch(name, self._expression())
        if not self._accept("("):
            return Tree("name", name, spelling=spelling)
        return self._branch("call", *self._arguments(), value=name)

    def _after_word(self, word: str) -> Tree:
        """Parse the rest of one of GeckoLib's words. One that is no plain number and no function is a variable."""
        if self._accept("("):
            return self._geckolib_call(word, self._arguments())
        if _GECKOLIB_NUMBER.fullmatch(word):
            return Tree("value", float(word))
        if word == "math.pi":
            return Tree("name", word, spelling=word)
        if word.startswith("math.") and word.removeprefix("math.") in GECKOLIB_MATH:
            return self._geckolib_call(word, [])
        # No mod would set a variable with one of these names.
        if word in ("this", "true", "false") or word.startswith(("return", "math.", ".", *string.digits)):
            return Tree("value", 0.0, spelling=word)
        name = full_name(word)
        if not name.startswith(_NAMESPACES_OF_VALUES):
            name = f"variable.{name}"
        # Only a query has a short form here. "v.a" and "variable.a" are two variables.
        return Tree("name", name, language=self._language, spelling=name if name.startswith("query.") else word)

    def _geckolib_call(self, name: str, arguments: list[Tree]) -> Tree:
        """Return a call without the arguments that GeckoLib ignores. It refuses any other fault as it parses."""
        if full_name(name).startswith("query."):
            raise MolangError(f"A query such as {name} takes no arguments in GeckoLib.")
        function = GECKOLIB_MATH.get(name.removeprefix("math.")) if name.startswith("math.") else None
        if function is None:
            raise MolangError(f"GeckoLib has no function {name}.")
        fewest, most = parameter_counts(function)
        if len(arguments) < fewest:
            noun = "argument" if fewest == 1 else "arguments"
            raise MolangError(f"The function {name} takes {fewest} {noun}, not {len(arguments)}.")
        return self._branch("call", *arguments[:most], value=name)

    def _arguments(self) -> list[Tree]:
        """Parse the arguments of a call, up to its closing parenthesis."""
        arguments: list[Tree] = []
        while not self._accept(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._expression())
        return arguments
