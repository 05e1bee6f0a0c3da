"""The fast path of `evaluator` for Bedrock's Molang that is evaluated in every frame of a simulation.

It turns a formula of numbers, names, arithmetic, conditions and `math.` functions into nested Python functions. Any
other tree is left to the evaluator. Each function gives a finite number, as `Scope.number` does.
"""

import math
from collections.abc import Callable, Mapping

from .evaluator import ARITHMETIC, Value, as_number
from .functions import MATH, RANDOM_FUNCTIONS, parameter_counts
from .language import Language
from .tree import Tree

Formula = Callable[[], float]


def is_formula(tree: Tree) -> bool:
    """Return whether `compiled` can take this tree."""
    return all(part.language is Language.BEDROCK and _is_simple(part) for part in tree.parts())


def _is_simple(tree: Tree) -> bool:
    name = str(tree.value)
    if tree.kind == "chain":
        return all(symbol in ARITHMETIC for symbol in tree.operators)
    if tree.kind == "name":
        return not name.startswith("temp.")
    if tree.kind == "call":
        function = MATH.get(name.removeprefix("math.")) if name.startswith("math.") else None
        if function is None or name in RANDOM_FUNCTIONS:
            return False
        return parameter_counts(function) == (len(tree.children), len(tree.children))
    return tree.kind in ("value", "?", "!", "negate")


def compiled(tree: Tree, values: Mapping[str, Value], look_up: Callable[[Tree], Value]) -> Formula:
    """Return a function that evaluates a formula with `values`. `look_up` is asked for a name that those lack."""
    if tree.kind == "value":
        constant = as_number(tree.value)
        return lambda: constant
    if tree.kind == "name":
        return _reading(tree, values, look_up)
    operands = [compiled(child, values, look_up) for child in tree.children]
    if tree.kind == "negate":
        return lambda: -operands[0]()
    if tree.kind == "!":
        return lambda: float(operands[0]() == 0)
    if tree.kind == "?":
        return _choosing(operands)
    if tree.kind == "call":
        return _calling(MATH[str(tree.value).removeprefix("math.")], operands)
    return _chaining(operands[0], [ARITHMETIC[symbol] for symbol in tree.operators], operands[1:])


def _reading(tree: Tree, values: Mapping[str, Value], look_up: Callable[[Tree], Value]) -> Formula:
    name = str(tree.value)

    def read() -> float:
        value = values.get(name)
        if type(value) is float and math.isfinite(value):
            return value
        return as_number(look_up(tree))

    return read


def _choosing(operands: list[Formula]) -> Formula:
    branches = list(zip(operands[:-1:2], operands[1::2], strict=True))

    def choose() -> float:
        for condition, branch in branches:
            if condition():
                return branch()
        return operands[-1]()

    return choose


def _calling(function: Callable[..., float], operands: list[Formula]) -> Formula:
    def call() -> float:
        try:
            result = float(function(*[operand() for operand in operands]))
        except (ArithmeticError, ValueError):
            return 0.0
        return result if math.isfinite(result) else 0.0

    return call


def _chaining(first: Formula, operators: list[Callable[[float, float], float]], others: list[Formula]) -> Formula:
    steps = list(zip(operators, others, strict=True))

    def chain() -> float:
        result = first()
        for operator, operand in steps:
            result = operator(result, operand())
            if not math.isfinite(result):
                result = 0.0
        return float(result)

    return chain
