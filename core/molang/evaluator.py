"""Evaluates a parsed Molang tree. As in the game, a division by zero or a name that is not set gives 0."""

import math
import operator
from collections.abc import Callable

from .functions import MATH
from .parser import MolangError, Tree

Value = float | str

_LONGEST_LOOP = 1024
"""The game stops a `loop` after this many rounds."""
_MOST_STEPS = 100_000
"""Nested loops could run for hours, so one evaluation may visit only this many nodes."""
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else 0.0,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _Jump(Exception):
    """Carries a `return`, `break` or `continue` up to the loop or the script that it ends."""

    def __init__(self, kind: str, value: Value = 0.0) -> None:
        self.kind = kind
        self.value = value


class Scope:
    """The queries and variables that Molang is evaluated with.

    `values` holds them by full name. An assignment changes `values`, unless the name is in `fixed`.
    """

    def __init__(self, values: dict[str, Value], fixed: frozenset[str] = frozenset()) -> None:
        self.values = values
        self._fixed = fixed
        self._steps = 0

    def number(self, tree: Tree, this: float = 0.0) -> float:
        """Return the result of `tree`, or 0 if that is a string or not finite. `this` is the value of Molang's `this`.

        Raise `MolangError` for a wrong call of a `math.` function, and for a script that runs too long.
        """
        return _as_number(self._run(tree, this))

    def text(self, tree: Tree) -> str:
        """Return the result of `tree` if it is a string, and an empty string otherwise."""
        result = self._run(tree, 0.0)
        return result if isinstance(result, str) else ""

    def _run(self, tree: Tree, this: float) -> Value:
        self.values["this"] = this
        self._steps = 0
        try:
            return self._value(tree)
        except _Jump as jump:
            return jump.value

    def _number(self, tree: Tree) -> float:
        return _as_number(self._value(tree))

    def _value(self, tree: Tree) -> Value:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise MolangError(f"The expression takes more than {_MOST_STEPS} steps to evaluate.")
        if tree.kind in _ARITHMETIC:
            left, right = tree.children
            return float(_ARITHMETIC[tree.kind](self._number(left), self._number(right)))
        return _RULES[tree.kind](self, tree, *tree.children)

    def _look_up(self, tree: Tree) -> Value:
        if tree.value == "math.pi":
            return math.pi
        return self.values.get(str(tree.value), 0.0)

    def _assign(self, _tree: Tree, target: Tree, source: Tree) -> Value:
        value = self._value(source)
        if target.kind == "name" and target.value not in self._fixed:
            self.values[str(target.value)] = value
        return value

    def _coalesce(self, _tree: Tree, first: Tree, fallback: Tree) -> Value:
        """Evaluate `first ?? fallback`. A variable of another entity is never set."""
        is_unset = first.kind == "->" or (first.kind == "name" and first.value not in self.values)
        return self._value(fallback if is_unset else first)

    def _conditional(self, _tree: Tree, condition: Tree, if_true: Tree, if_false: Tree) -> Value:
        return self._value(if_true if self._number(condition) else if_false)

    def _sequence(self, _tree: Tree, *statements: Tree) -> Value:
        for statement in statements:
            self._value(statement)
        return 0.0

    def _jump(self, tree: Tree, result: Tree | None = None) -> Value:
        if result is None:
            raise _Jump(tree.kind)
        raise _Jump(tree.kind, self._value(result))

    def _call(self, tree: Tree, *arguments: Tree) -> Value:
        name = str(tree.value)
        if name == "loop" and len(arguments) == 2:
            return self._loop(*arguments)
        if not name.startswith("math."):
            # A query has one value here, whatever its arguments are.
            return self._look_up(tree)
        function = MATH.get(name.removeprefix("math."))
        if function is None:
            raise MolangError(f"Molang has no function {name}.")
        numbers = [self._number(argument) for argument in arguments]
        try:
            return float(function(*numbers))
        except TypeError as error:
            noun = "argument" if len(numbers) == 1 else "arguments"
            raise MolangError(f"The function {name} does not take {len(numbers)} {noun}.") from error
        except (ArithmeticError, ValueError):
            return 0.0

    def _loop(self, count: Tree, body: Tree) -> Value:
        rounds = int(min(max(self._number(count), 0), _LONGEST_LOOP))
        for _ in range(rounds):
            try:
                self._value(body)
            except _Jump as jump:
                if jump.kind == "return":
                    raise
                if jump.kind == "break":
                    break
        return 0.0


def _as_number(value: Value) -> float:
    if isinstance(value, str) or not math.isfinite(value):
        return 0.0
    return value


_RULES: dict[str, Callable[..., Value]] = {
    "value": lambda _scope, tree: tree.value,
    "name": Scope._look_up,
    "call": Scope._call,
    "=": Scope._assign,
    "??": Scope._coalesce,
    "?": Scope._conditional,
    "&&": lambda scope, _tree, a, b: float(scope._number(a) != 0 and scope._number(b) != 0),
    "||": lambda scope, _tree, a, b: float(scope._number(a) != 0 or scope._number(b) != 0),
    "==": lambda scope, _tree, a, b: float(scope._value(a) == scope._value(b)),
    "!=": lambda scope, _tree, a, b: float(scope._value(a) != scope._value(b)),
    "!": lambda scope, _tree, a: float(scope._number(a) == 0),
    "negate": lambda scope, _tree, a: -scope._number(a),
    "block": Scope._sequence,
    "script": Scope._sequence,
    "return": Scope._jump,
    "break": Scope._jump,
    "continue": Scope._jump,
    # A scope has no other entities and no arrays.
    "->": lambda *_: 0.0,
    "index": lambda *_: 0.0,
}
"""How to evaluate each kind of tree that is not in `_ARITHMETIC`. A rule gets the scope, the tree and its children."""
