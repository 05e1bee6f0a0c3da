"""Evaluates a parsed Molang tree by the rules of its dialect. As in the game, an error or an unset name gives 0."""

import math
import operator
from collections.abc import Callable
from functools import cache

from .functions import COMPUTED_QUERIES, GECKOLIB_MATH, MATH
from .language import GECKOLIB_QUERIES, Language
from .tree import MolangError, Tree

Value = float | str

_LONGEST_LOOP = 1024
"""The game stops a `loop` after this many rounds."""
_MOST_STEPS = 100_000
"""Nested loops could run for hours, so one evaluation may visit only this many nodes."""
READ_ONLY_NAMESPACES = ("query.", "context.", "math.", "geometry.", "texture.", "material.", "array.")
"""Bedrock's Molang cannot assign to a name that starts with one of these."""
_GECKOLIB_EQUAL_WITHIN = 1e-5


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (ArithmeticError, ValueError):
        return 0.0


ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else 0.0,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_GECKOLIB_ARITHMETIC: dict[str, Callable[[float, float], float]] = ARITHMETIC | {
    "/": lambda a, b: a / b if b else a,
    "%": lambda a, b: math.fmod(a, b) if b else a,
    "^": _power,
    "==": lambda a, b: abs(a - b) < _GECKOLIB_EQUAL_WITHIN,
    "!=": lambda a, b: abs(a - b) >= _GECKOLIB_EQUAL_WITHIN,
    "&&": lambda a, b: a != 0 and b != 0,
    "||": lambda a, b: a != 0 or b != 0,
}


class _Jump(Exception):
    """Carries a `return`, `break` or `continue` up to the loop or the script that it ends."""

    def __init__(self, kind: str, value: Value = 0.0) -> None:
        self.kind = kind
        self.value = value


class Scope:
    """The queries and variables that Molang is evaluated with.

    `values` holds them by full name, and each member of a struct has its own. An assignment by Bedrock's rules changes
    `values`, unless the name is in `fixed`.
    """

    def __init__(self, values: dict[str, Value], fixed: frozenset[str] = frozenset()) -> None:
        self.values = values
        self._fixed = fixed
        self._temporaries: dict[str, Value] = {}
        """The `temp.` variables of the expression that is running."""
        self._geckolib_variables: dict[str, Value] = {}
        """What GeckoLib's Molang has assigned, by spelling. There, any name can be set, and keeps its value."""
        self._steps = 0
        self._rules = self._class_rules()

    @classmethod
    @cache
    def _class_rules(cls) -> dict[str, Callable[..., Value]]:
        """Return how this class evaluates each kind of tree. A rule gets the scope, the tree and its children."""
        return {
            "value": lambda _scope, tree: tree.value,
            "name": cls._look_up,
            "call": cls._call,
            "=": cls._assign,
            "chain": cls._chain,
            "??": lambda scope, tree, *_: scope._whole_value(tree).get("", 0.0),
            "?": lambda scope, tree, *_: scope._value(scope._chosen_branch(tree)),
            "!": lambda scope, _tree, a: float(scope._number(a) == 0),
            "negate": lambda scope, _tree, a: -scope._number(a),
            "block": cls._sequence,
            "script": cls._sequence,
            "return": cls._jump,
            "break": cls._jump,
            "continue": cls._jump,
            "->": cls._arrow,
            "index": cls._index,
        }

    def number(self, tree: Tree, this: float = 0.0) -> float:
        """Return the result of `tree`, or 0 if that is a string or not finite. `this` is the value of Molang's `this`.

        Raise `MolangError` for a wrong call of a `math.` function, and for a script that runs too long.
        """
        return as_number(self._run(tree, this))

    def text(self, tree: Tree) -> str:
        """Return the result of `tree` if it is a string, and an empty string otherwise."""
        result = self._run(tree, 0.0)
        return result if isinstance(result, str) else ""

    def _run(self, tree: Tree, this: float) -> Value:
        self.values["this"] = this
        self._temporaries.clear()
        self._steps = 0
        try:
            return self._value(tree)
        except _Jump as jump:
            return jump.value

    def _number(self, tree: Tree) -> float:
        return as_number(self._value(tree))

    def _value(self, tree: Tree) -> Value:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise MolangError(f"The expression takes more than {_MOST_STEPS} steps to evaluate.")
        return self._rules[tree.kind](self, tree, *tree.children)

    def _chain(self, tree: Tree, first: Tree, *others: Tree) -> Value:
        arithmetic = _GECKOLIB_ARITHMETIC if tree.language is Language.GECKOLIB else ARITHMETIC
        result = self._value(first)
        for symbol, operand in zip(tree.operators, others, strict=True):
            if symbol in arithmetic:
                result = float(arithmetic[symbol](as_number(result), self._number(operand)))
            elif symbol == "&&":
                result = float(as_number(result) != 0 and self._number(operand) != 0)
            elif symbol == "||":
                result = float(as_number(result) != 0 or self._number(operand) != 0)
            else:
                result = float((result == self._value(operand)) == (symbol == "=="))
        return result

    def _holder_of(self, name: str) -> dict[str, Value]:
        return self._temporaries if name.startswith("temp.") else self.values

    def _look_up(self, tree: Tree) -> Value:
        name = str(tree.value)
        if name == "math.pi":
            return math.pi
        if tree.language is Language.GECKOLIB and name not in self._fixed:
            if tree.spelling in self._geckolib_variables:
                return self._geckolib_variables[tree.spelling]
            if name.startswith("query.") and name not in GECKOLIB_QUERIES:
                return 0.0
        return self._holder_of(name).get(name, 0.0)

    def _members(self, name: str) -> dict[str, Value]:
        """Return what a variable holds: its own value under "", or a struct's members under endings such as ".x"."""
        held = self._holder_of(name).items()
        return {key.removeprefix(name): value for key, value in held if key == name or key.startswith(f"{name}.")}

    def _whole_value(self, tree: Tree) -> dict[str, Value]:
        """Return the result of `tree` in the form of `_members`, so that it can be a struct. It is empty if unset."""
        if tree.kind == "??":
            for operand in tree.children:
                if members := self._whole_value(operand):
                    return members
            return {}
        if tree.kind == "?":
            return self._whole_value(self._chosen_branch(tree))
        if tree.kind == "name" and tree.value != "math.pi":
            members = self._members(str(tree.value))
            # Copies of structs inside structs could fill the memory, so each member counts as a step.
            self._steps += len(members)
            return members
        # A variable of another entity is never set.
        return {} if tree.kind == "->" else {"": self._value(tree)}

    def _assign(self, tree: Tree, target: Tree, source: Tree) -> Value:
        if tree.language is Language.GECKOLIB:
            self._geckolib_variables[target.spelling] = self._value(source)
            return 0.0
        members = self._whole_value(source) or {"": 0.0}
        name = str(target.value)
        if target.kind == "name" and name not in self._fixed and not name.startswith(READ_ONLY_NAMESPACES):
            holder = self._holder_of(name)
            if name not in holder or "" not in members:
                for ending in self._members(name):
                    if name + ending not in self._fixed:
                        del holder[name + ending]
            for ending, value in members.items():
                if name + ending not in self._fixed:
                    holder[name + ending] = value
        return members.get("", 0.0)

    def _chosen_branch(self, conditional: Tree) -> Tree:
        children = conditional.children
        for index in range(0, len(children) - 1, 2):
            if self._number(children[index]):
                return children[index + 1]
        return children[-1]

    def _arrow(self, _tree: Tree, _entity: Tree, _member: Tree) -> Value:
        """Return 0, because this scope has no other entities."""
        return 0.0

    def _index(self, _tree: Tree, _array: Tree, _index: Tree) -> Value:
        """Return 0, because this scope has no arrays."""
        return 0.0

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
        if name in COMPUTED_QUERIES:
            values = [self._value(argument) for argument in arguments]
            try:
                return float(COMPUTED_QUERIES[name](*values))
            except TypeError:
                # The count of the arguments is wrong, or a string stands where a number must.
                return 0.0
        if not name.startswith("math."):
            # A query has one value here, whatever its arguments are.
            return self._look_up(tree)
        functions = GECKOLIB_MATH if tree.language is Language.GECKOLIB else MATH
        function = functions.get(name.removeprefix("math."))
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


def as_number(value: Value) -> float:
    """Return the value, or 0 if it is a string or not finite."""
    if isinstance(value, str) or not math.isfinite(value):
        return 0.0
    return value
