"""Rewrites Molang of one dialect so that the other computes the same value."""

import math
from dataclasses import replace

import numpy as np

from .evaluator import READ_ONLY_NAMESPACES, Scope
from .functions import COMPUTED_QUERIES, GECKOLIB_MATH, RANDOM_FUNCTIONS
from .language import GECKOLIB_ONLY_QUERIES, GECKOLIB_QUERIES, Language
from .parser import LONGEST_TEXT, MolangError, Tree, parse

_TIME_NAMES = ("query.anim_time", "query.life_time", "query.key_frame_lerp_time")
_RADIANS_PER_DEGREE = math.pi / 180
_SUM_OPERATORS = ("+", "-")
_PRODUCT_OPERATORS = ("*", "/")
_LACKED = {
    "??": '"??"',
    "index": "arrays",
    "->": '"->"',
    "block": "blocks in braces",
    "script": "statements inside an expression",
    "return": '"return" inside an expression',
    "break": '"break"',
    "continue": '"continue"',
}
"""What to call each kind of tree that only Bedrock has."""


class Untranslatable(Exception):
    """The target has no way to say something. The text is a whole sentence, fit to be the `{reason}` of a finding."""


def translated(text: str, source: Language, target: Language) -> str:
    """Return Molang that means to `target` what `text` means to `source`. That is `text` itself wherever it can be.

    A query that GeckoLib lacks is kept, because a mod can supply it, unless it is a time that keys can stand in for.
    Raise `Untranslatable` if there is no such Molang, and `MolangError` if `source` cannot parse the text.
    """
    tree = parse(text, source)
    if source is target:
        return text
    rewritten = written(tree, source, target)
    try:
        as_target_reads_it = written(parse(text, target), target, target)
    except (MolangError, Untranslatable):
        return rewritten
    return text if as_target_reads_it == rewritten else rewritten


def written(tree: Tree, source: Language, target: Language) -> str:
    """Return the text of a tree of the dialect `source` for `target`. Raise `Untranslatable` if there is none."""
    text = _Writer(tree, source, target).script()
    try:
        parse(text, target)
    except MolangError as error:
        raise Untranslatable(f"Its translation is past one of Blockrig's limits. {error}") from error
    return text


def inputs_of(tree: Tree) -> set[str]:
    """Return the full names of all that the value of a tree depends on, apart from time."""
    inputs: set[str] = set()
    _collect_inputs(tree, set(), inputs)
    return inputs


def outputs_of(tree: Tree) -> set[str]:
    """Return the full names of the variables that a tree sets for later expressions to read."""
    targets = (part.children[0] for part in tree.parts() if part.kind == "=")
    return {str(target.value) for target in targets if not _is_local(target)}


def _collect_inputs(tree: Tree, assigned: set[str], inputs: set[str]) -> None:
    name = str(tree.value)
    if tree.kind == "=":
        _collect_inputs(tree.children[1], assigned, inputs)
        assigned.add(str(tree.children[0].value))
        return
    if tree.kind in ("name", "call") and not _is_local(tree) and not any(_overlap(name, other) for other in assigned):
        is_computed = name.startswith("math.") or name in COMPUTED_QUERIES or name in ("this", "loop")
        if name in RANDOM_FUNCTIONS or not (is_computed or name in _TIME_NAMES):
            inputs.add(name)
    for child in tree.children:
        # An assignment in one branch may not have run by the time of the next statement.
        _collect_inputs(child, set(assigned) if tree.kind == "?" else assigned, inputs)


def _is_local(name: Tree) -> bool:
    """Return whether a name has no value before its expression starts, and none after it ends."""
    return name.language is Language.BEDROCK and str(name.value).startswith("temp.")


def _overlap(first: str, second: str) -> bool:
    """Return whether two names are the same, or one is a member of the other."""
    return f"{first}.".startswith(f"{second}.") or f"{second}.".startswith(f"{first}.")


def _number_text(number: float) -> str:
    """Return a number in plain decimals, which is the only form that GeckoLib reads inside an expression."""
    if not math.isfinite(number):
        raise Untranslatable("It has a number that is too large.")
    return np.format_float_positional(number, trim="-")


def _is_safe_divisor(tree: Tree) -> bool:
    return tree.names() <= {"math.pi"} and Scope({}).number(tree) != 0


class _Writer:
    """Writes one tree as text, with parentheses wherever the dialects rank operators differently."""

    def __init__(self, tree: Tree, source: Language, target: Language) -> None:
        self._tree = tree
        self._target = target
        self._to_geckolib = source is Language.BEDROCK and target is Language.GECKOLIB
        self._to_bedrock = source is Language.GECKOLIB and target is Language.BEDROCK
        self._spellings: dict[str, str] = {}
        """The first spelling of each variable, by its full name."""
        self._assigned: set[str] = set()

    def script(self) -> str:
        """Return the text of the whole tree."""
        if self._tree.kind not in ("script", "=", "return"):
            return self._text(self._tree)
        statements = []
        result = None
        for statement in self._tree.children if self._tree.kind == "script" else [self._tree]:
            if statement.kind == "return":
                result = self._text(statement.children[0])
                break
            statements.append(self._assignment(statement) if statement.kind == "=" else self._text(statement))
            if statement is self._tree:
                result = self._text(statement.children[0])
        if not statements:
            return result or "0"
        if self._target is Language.GECKOLIB:
            return ";".join([*statements, result or "0"])
        if result:
            statements.append(f"return {result}")
        return "; ".join(statements) + ";"

    def _assignment(self, tree: Tree) -> str:
        variable, value = tree.children
        name = str(variable.value)
        if variable.kind != "name" or name.startswith(READ_ONLY_NAMESPACES):
            raise Untranslatable("It assigns to something that is not a variable, which only GeckoLib does.")
        is_struct = any(other.startswith(f"{name}.") for other in self._tree.names())
        if self._to_geckolib and is_struct:
            raise Untranslatable("GeckoLib has no structs.")
        value_text = f"({self._text(value)})" if value.kind == "?" else self._text(value)
        self._assigned.add(name)
        return f"{self._name(variable)} = {value_text}"

    def _text(self, tree: Tree) -> str:
        if tree.kind == "value":
            if isinstance(tree.value, str):
                raise Untranslatable("GeckoLib has no strings.")
            return _number_text(tree.value)
        if tree.kind == "name":
            return self._name(tree)
        if tree.kind == "call":
            return self._call(tree)
        if tree.kind == "chain":
            return self._chain(tree)
        if tree.kind == "?":
            *pairs, last = map(self._operand, tree.children)
            for index in range(len(pairs) - 2, 0, -2):
                last = f"({pairs[index]} ? {pairs[index + 1]} : {last})"
            return f"{pairs[0]} ? {pairs[1]} : {last}"
        if tree.kind in ("negate", "!"):
            operand = self._text(tree.children[0])
            if tree.children[0].kind not in ("value", "name") or operand == "math.pi":
                operand = f"({operand})"
            return f"-{operand}" if tree.kind == "negate" else f"!{operand}"
        if tree.kind == "=":
            raise Untranslatable("Bedrock and GeckoLib give different values to an assignment inside an expression.")
        raise Untranslatable(f"GeckoLib has no {_LACKED[tree.kind]}.")

    def _operand(self, tree: Tree) -> str:
        text = self._text(tree)
        return f"({text})" if tree.kind in ("chain", "?") else text

    def _name(self, tree: Tree) -> str:
        name = str(tree.value)
        if not (self._to_geckolib or self._to_bedrock):
            return name if self._target is Language.BEDROCK else tree.spelling
        if name == "this":
            raise Untranslatable('GeckoLib has no "this".')
        if name.startswith("query."):
            return self._query(name)
        if name.startswith("temp.") and name not in self._assigned:
            raise Untranslatable(f'Only GeckoLib keeps the value of "{name}" from one expression to the next.')
        if name.startswith(READ_ONLY_NAMESPACES) and name != "math.pi":
            raise Untranslatable(f'Only Bedrock gives "{name}" a value.')
        spelling = self._spellings.setdefault(name, tree.spelling)
        if self._to_geckolib:
            return spelling
        if spelling != tree.spelling:
            raise Untranslatable(f'Bedrock takes "{spelling}" and "{tree.spelling}" for the same variable.')
        return name

    def _query(self, name: str) -> str:
        if self._to_bedrock and name in GECKOLIB_ONLY_QUERIES:
            raise Untranslatable(f"Bedrock has no {name}.")
        if name in _TIME_NAMES and name not in GECKOLIB_QUERIES:
            raise Untranslatable(f"GeckoLib has no {name}.")
        return name

    def _chain(self, tree: Tree) -> str:
        text = self._operand(tree.children[0])
        previous = ""
        for symbol, operand in zip(tree.operators, tree.children[1:], strict=True):
            right = self._operand(operand)
            if symbol in _SUM_OPERATORS and operand.kind == "chain" and set(operand.operators) <= {"*", "/"}:
                right = right[1:-1]
            follows_in_both = (previous in _SUM_OPERATORS and symbol in _SUM_OPERATORS) or (
                previous in _PRODUCT_OPERATORS and symbol in (*_SUM_OPERATORS, *_PRODUCT_OPERATORS)
            )
            if previous and not follows_in_both:
                text = f"({text})"
            special = self._special_operation(text, symbol, right, operand)
            text = special or f"{text} {symbol} {right}"
            previous = "" if special else symbol
            if len(text) > LONGEST_TEXT:
                raise Untranslatable(f"Its translation is longer than {LONGEST_TEXT} characters.")
        return text

    def _special_operation(self, left: str, symbol: str, right: str, operand: Tree) -> str | None:
        """Return an operation that the target lacks or does differently, as one operand. Return None for any other."""
        if self._to_bedrock and symbol == "^":
            return f"math.pow({left}, {right})"
        if self._to_bedrock and symbol == "%":
            remainder = f"math.mod({left}, {right})"
            return remainder if _is_safe_divisor(operand) else f"({right} == 0 ? {left} : {remainder})"
        if symbol != "/" or _is_safe_divisor(operand):
            return None
        # A division by zero gives 0 in Bedrock, and leaves the dividend as it is in GeckoLib.
        if self._to_bedrock:
            return f"({left} / ({right} ? {right} : 1))"
        if self._to_geckolib:
            return f"({right} ? ({left} / {right}) : 0)"
        return None

    def _call(self, tree: Tree) -> str:
        name = str(tree.value)
        if self._to_geckolib:
            if name.startswith("query."):
                raise Untranslatable(f"GeckoLib has no queries with arguments, such as {name}.")
            if not name.startswith("math.") or name.removeprefix("math.") not in GECKOLIB_MATH:
                raise Untranslatable(f"GeckoLib has no function {name}.")
        special = None
        if self._to_geckolib:
            special = self._call_for_geckolib(name, tree.children)
        elif self._to_bedrock:
            special = self._call_for_bedrock(name, tree.children)
        if special:
            return special
        if name == "math.pi":
            return self._name(replace(tree, spelling=name))
        return f"{name}({', '.join(map(self._text, tree.children))})"

    def _call_for_geckolib(self, name: str, arguments: tuple[Tree, ...]) -> str | None:
        """Return the call as one operand if GeckoLib's function of that name differs, and None otherwise."""
        if name in ("math.acos", "math.asin", "math.atan") and len(arguments) == 1:
            return f"math.to_deg({name}(math.to_deg({self._text(arguments[0])})))"
        if name == "math.lerprotate" and len(arguments) == 3:
            start, end, fraction = map(self._operand, arguments)
            return f"({start} + math.lerprotate(0, {end} - {start}, {fraction}))"
        return None

    def _call_for_bedrock(self, name: str, arguments: tuple[Tree, ...]) -> str | None:
        """Return the call as one operand if Bedrock's function of that name is missing or differs, or else None."""
        radians = _number_text(_RADIANS_PER_DEGREE)
        if name == "math.to_deg":
            return f"({self._operand(arguments[0])} / {radians})"
        if name == "math.to_rad":
            return f"({self._operand(arguments[0])} * {radians})"
        if name in ("math.acos", "math.asin", "math.atan"):
            return f"({name}({self._operand(arguments[0])} * {radians}) * {radians})"
        if name == "math.lerprotate":
            start, end, fraction = map(self._text, arguments)
            return f"math.lerprotate(math.min_angle({start}), {end}, {fraction})"
        if name in RANDOM_FUNCTIONS and len(arguments) == 1:
            return f"{name}(0, {self._text(arguments[0])})"
        return None
