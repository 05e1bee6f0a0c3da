"""The Molang of one running entity: its variables, its arrays and resources, its holder, and its random numbers."""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from ....files.json_node import Node
from ....molang.channels import bad_molang_error
from ....molang.evaluator import Scope, Value
from ....molang.evaluator_fast import Formula, compiled, is_formula
from ....molang.functions import COMPUTED_QUERIES, RANDOM_FUNCTIONS
from ....molang.parser import MolangError, Tree
from ..entity.controllers import Expression, Script

Query = Callable[..., Value]
"""Computes a query from its arguments."""

_OWNER = "context.owning_entity"
_RESOURCES = ("geometry.", "texture.", "material.")
_VARIABLES = ("variable.", "temp.")
_SPEED_OF_A_FORMULA = 4
"""The fast path takes this many steps in the time of one of the evaluator's."""
_MOST_DICE = 1000
_LONGEST_ARRAY = 100_000


def input_name(name: str, arguments: list[Value]) -> str:
    """Return the name under which a query has a value for these arguments alone, such as "query.property('a:b')"."""
    texts = [f"'{argument}'" if isinstance(argument, str) else f"{argument:g}" for argument in arguments]
    return f"{name}({', '.join(texts)})"


class EntityScope(Scope):
    """A scope that lasts as long as its entity. `queries` computes those queries that `values` lacks."""

    def __init__(self, queries: Mapping[str, Query], public_variables: frozenset[str], seed: str) -> None:
        super().__init__({})
        self._queries = queries
        self._public_variables = public_variables
        self._random = random.Random(seed)
        self._guards = 0
        """How many `??` stand around the name that is read."""
        self.place: Node | None = None
        """Where the Molang that is running stands."""
        self._spliced: dict[tuple[int, str], list[Tree]] = {}
        self._formulas: dict[int, tuple[Tree, Formula | None, int]] = {}
        """The function and the steps of each tree by its id. The tree is kept, so that its id stays its own."""
        self.owner: EntityScope | None = None
        """The scope of an attachable's holder."""
        self.arrays: Mapping[str, tuple[Expression, ...]] = {}
        """The arrays of the render controller that is running."""
        self.work = 0
        """How many steps all evaluations have taken so far."""
        self.unset_reads: dict[str, Node | None] = {}
        """Each variable that was read before it had a value, and the place that read it first."""

    def number(self, tree: Tree, this: float = 0.0) -> float:
        """Return what `Scope.number` does. A plain formula takes the fast path."""
        known = self._formulas.get(id(tree))
        if known is None:
            formula = compiled(tree, self.values, self._look_up) if is_formula(tree) else None
            known = self._formulas[id(tree)] = tree, formula, len(list(tree.parts())) // _SPEED_OF_A_FORMULA
        _, formula, steps = known
        if formula is None:
            return super().number(tree, this)
        self.values["this"] = this
        self.work += steps
        return formula()

    def value_of(self, expression: Expression, this: float = 0.0) -> Value:
        """Return the result of an expression. Raise `BlockrigError` if it cannot be evaluated."""
        if expression.tree.kind == "value":
            return expression.tree.value
        self.place = expression.node
        try:
            return self._run(expression.tree, this)
        except MolangError as error:
            raise bad_molang_error(expression.node, error) from error

    def number_of(self, expression: Expression | None, default: float = 1.0) -> float:
        """Return the result of an expression as a number, or `default` if there is none. That is its `this` too."""
        if expression is None:
            return default
        self.place = expression.node
        try:
            return self.number(expression.tree, default)
        except MolangError as error:
            raise bad_molang_error(expression.node, error) from error

    def run(self, script: Script) -> None:
        """Run a script for its assignments."""
        for expression in script:
            self.value_of(expression)

    def would_hold(self, condition: Expression | None) -> bool:
        """Return whether a condition holds now, without any effect on the run."""
        values, state = dict(self.values), self._random.getstate()
        with self.overlooking_unset_variables():
            holds = bool(self.number_of(condition))
        self.values.clear()
        self.values.update(values)
        self._random.setstate(state)
        return holds

    @contextmanager
    def overlooking_unset_variables(self) -> Iterator[None]:
        """Keep no note of unset variables in the `with` block, which runs Molang earlier than the game would."""
        before = dict(self.unset_reads)
        yield
        self.unset_reads = before

    def _run(self, tree: Tree, this: float) -> Value:
        self._guards = 0
        result = super()._run(tree, this)
        self.work += self._steps
        return result

    def _look_up(self, tree: Tree) -> Value:
        name = str(tree.value)
        value = self.values.get(name)
        if value is not None:
            return value
        if name.startswith("variable."):
            self._note_unset(name)
            return 0.0
        if name == _OWNER or name.startswith(_RESOURCES):
            return name
        if name in self._queries:
            return self._computed(name, [])
        return super()._look_up(tree)

    def _note_unset(self, name: str) -> None:
        # A query can give a struct, which is one number here, so its members are not missing.
        parts = name.split(".")
        is_member = any(".".join(parts[:length]) in self.values for length in range(2, len(parts)))
        if not self._guards and not is_member:
            self.unset_reads.setdefault(name, self.place)

    def _members(self, name: str) -> dict[str, Value]:
        holder = self._holder_of(name)
        return {"": holder[name]} if name in holder else super()._members(name)

    def _whole_value(self, tree: Tree) -> dict[str, Value]:
        if tree.kind == "??":
            self._guards += 1
            for operand in tree.children[:-1]:
                if members := self._whole_value(operand):
                    break
            self._guards -= 1
            return members or self._whole_value(tree.children[-1])
        if tree.kind == "->":
            return self._of_other_entity(*tree.children)
        if tree.kind != "name":
            return super()._whole_value(tree)
        name = str(tree.value)
        if not name.startswith(_VARIABLES):
            is_unset = name.startswith("context.") and name != _OWNER and name not in self.values
            return {} if is_unset else {"": self._look_up(tree)}
        members = super()._whole_value(tree)
        if not members and name.startswith("variable."):
            self._note_unset(name)
        return members

    def _of_other_entity(self, entity: Tree, member: Tree) -> dict[str, Value]:
        """Return a query or a public variable of the holder, which is the only other entity here."""
        owner = self.owner
        if self._value(entity) != _OWNER or owner is None:
            return {}
        name = str(member.value)
        if member.kind == "call":
            return {"": owner._query(name, [self._value(argument) for argument in member.children])}
        if name.startswith("variable."):
            is_public = ".".join(name.split(".")[:2]) in owner._public_variables
            return owner._members(name) if is_public else {}
        return {"": owner._look_up(member)} if member.kind == "name" else {}

    def _arrow(self, _tree: Tree, entity: Tree, member: Tree) -> Value:
        return self._of_other_entity(entity, member).get("", 0.0)

    def _index(self, _tree: Tree, array: Tree, index: Tree) -> Value:
        key = (id(self.arrays), str(array.value))
        if key not in self._spliced:
            self._spliced[key] = self._items_of(str(array.value), ())
        items = self._spliced[key]
        number = max(int(self._number(index)), 0)
        return self._value(items[number % len(items)]) if items else 0.0

    def _items_of(self, name: str, outer: tuple[str, ...]) -> list[Tree]:
        """Return the items of an array, with those of each array that it names in that one's place."""
        if name in outer:
            raise MolangError(f"The array {name} holds itself.")
        items = []
        for item in self.arrays.get(name, ()):
            inner = str(item.tree.value)
            is_array = item.tree.kind == "name" and inner in self.arrays
            items += self._items_of(inner, (*outer, name)) if is_array else [item.tree]
            if len(items) > _LONGEST_ARRAY:
                raise MolangError(f"The array {name} has more than {_LONGEST_ARRAY} items.")
        return items

    def _call(self, tree: Tree, *arguments: Tree) -> Value:
        name = str(tree.value)
        if name in RANDOM_FUNCTIONS and len(arguments) == (3 if "die_roll" in name else 2):
            return self._rolled(name.endswith("_integer"), *map(self._number, arguments))
        if name.startswith("query.") and name not in COMPUTED_QUERIES:
            return self._query(name, [self._value(argument) for argument in arguments])
        return super()._call(tree, *arguments)

    def _query(self, name: str, arguments: list[Value]) -> Value:
        for key in (input_name(name, arguments), name):
            if key in self.values:
                return self.values[key]
        return self._computed(name, arguments) if name in self._queries else 0.0

    def _computed(self, name: str, arguments: list[Value]) -> Value:
        try:
            return self._queries[name](*arguments)
        except TypeError:
            # As in the game, a query with the wrong arguments gives 0.
            return 0.0

    def _rolled(self, is_whole: bool, *numbers: float) -> float:
        """Return the sum of some random numbers. `numbers` has their count, unless that is 1, and then their range."""
        count, low, high = (1.0, *numbers)[-3:]
        low, high = sorted((low, high))
        rolls = range(min(int(count), _MOST_DICE))
        self._steps += len(rolls)
        if is_whole:
            return float(sum(self._random.randint(round(low), round(high)) for _ in rolls))
        return sum((self._random.uniform(low, high) for _ in rolls), 0.0)
