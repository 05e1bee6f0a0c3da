"""Works out which transitions out of a state can never be taken, because nothing can change what they read."""

from collections.abc import Iterator
from dataclasses import replace

from .....molang.evaluator import Scope, Value
from .....molang.functions import COMPUTED_QUERIES, RANDOM_FUNCTIONS
from .....molang.tree import MolangError, Tree
from ...entity.controllers import AnimationController, Entry, Expression, State
from ..definition import Animation, Clip, Definition
from ..entity import RunningEntity
from ..inputs import is_set_by_the_game, is_unknown_query


class Outlook:
    """What stays as it is now, for as long as a controller remains in its current state."""

    def __init__(self, entity: RunningEntity, controller: AnimationController, state: State) -> None:
        definition = self._definition = entity.definition
        self._values = dict(entity.scope.values)
        self._changing = {name.partition("(")[0] for name in entity.inputs.user}
        """The queries and variables that may get another value, apart from those that the game supplies."""
        # The timeline of a clip that the packs lack may set any variable.
        self._knows_all_scripts = not definition.missing_in(state)

        assignments: list[Tree] = []
        for expression in _expressions_during(definition, controller, state):
            for part in expression.tree.parts():
                if part.kind == "=":
                    assignments.append(part)
                elif part.value == "for_each" and part.children:
                    self._changing.add(str(part.children[0].value))
        for animation in _animations_during(definition, controller, state):
            if isinstance(animation, AnimationController):
                states = [state] if animation is controller else animation.states.values()
                self._changing.update(variable.name for each in states for variable in each.variables)
        self._follow(assignments)

    def is_fixed(self, name: str) -> bool:
        """Return whether a query or a variable, by its name without arguments, can no longer change."""
        if name in self._changing:
            return False
        if not name.startswith("variable."):
            return is_unknown_query(name)
        if is_set_by_the_game(name, self._definition) or not self._knows_all_scripts:
            return False
        # A struct changes along with its members.
        return not any(name.startswith(f"{other}.") or other.startswith(f"{name}.") for other in self._changing)

    def never_holds(self, transition: Entry) -> bool:
        """Return whether a transition's condition is false, and will stay so whatever the game supplies."""
        return transition.expression is not None and self._lasting_value(transition.expression.tree) == 0

    def _follow(self, assignments: list[Tree]) -> None:
        """Note each variable that is given another value than it has, and then each that is made from such a one."""
        count = None
        while count != len(self._changing):
            count = len(self._changing)
            for assignment in assignments:
                target, source = assignment.children
                name = str(target.value)
                if name not in self._changing:
                    value = self._lasting_value(source)
                    if value is None or value != self._values.get(name):
                        self._changing.add(name)

    def _lasting_value(self, tree: Tree) -> Value | None:
        """Return the value that a tree has from now on, or None if that may change."""
        last_operator = tree.operators[-1] if tree.operators else ""
        if last_operator in ("&&", "||"):
            are_false = [self._lasting_value(operand) == 0 for operand in _last_operands(tree)]
            if all(are_false) or (last_operator == "&&" and any(are_false)):
                return 0.0
        if not all(map(self._is_lasting, tree.parts())):
            return None
        scope = Scope(dict(self._values))
        try:
            return scope.text(tree) or scope.number(tree)
        except MolangError:
            return None

    def _is_lasting(self, part: Tree) -> bool:
        name = str(part.value)
        if part.kind not in ("name", "call"):
            return part.kind not in ("=", "->", "index")
        if name.startswith("math.") or name in COMPUTED_QUERIES:
            return name not in RANDOM_FUNCTIONS
        return self.is_fixed(name)


def late_script_for(names: set[str], definition: Definition) -> tuple[Clip, float] | None:
    """Return a clip whose timeline sets one of the variables after the clip's end, and that time, if there is one."""
    for clip in definition.reachable:
        if not isinstance(clip, Clip):
            continue
        for time, script in clip.timeline.items():
            parts = [part for expression in script for part in expression.tree.parts()]
            assigned = {part.children[0].value for part in parts if part.kind == "="}
            if time > clip.file_clip.length and assigned & names:
                return clip, time
    return None


def _last_operands(chain: Tree) -> list[Tree]:
    """Return what the last operator of a chain joins, such as "a == 1", "b" and "c" for "a == 1 && b && c"."""
    count = len(chain.operators)
    while count and chain.operators[count - 1] == chain.operators[-1]:
        count -= 1
    first = chain.children[0]
    if count:
        first = replace(chain, children=chain.children[: count + 1], operators=chain.operators[:count])
    return [first, *chain.children[count + 1 :]]


def _animations_during(definition: Definition, controller: AnimationController, state: State) -> list[Animation]:
    """Return the clips and the controllers that can play while `controller` stays in `state`."""
    found = list(dict.fromkeys(animation for animation, _ in definition.roots))
    for animation in found:
        if animation is controller:
            names = [entry.name.lower() for entry in state.animations]
            children = [definition.animations[name] for name in names if name in definition.animations]
        else:
            children = definition.children_of(animation)
        found += [child for child in dict.fromkeys(children) if child not in found]
    return found


def _expressions_during(definition: Definition, controller: AnimationController, state: State) -> Iterator[Expression]:
    """Yield the Molang that can run while `controller` stays in `state`."""
    yield from definition.expressions_of_each_frame()
    yield from (entry.expression for entry in state.animations + state.transitions if entry.expression)
    yield from (variable.input for variable in state.variables)
    if any(entry.name.lower() == state.name.lower() for entry in state.transitions):
        yield from state.on_entry + state.on_exit
    for animation in _animations_during(definition, controller, state):
        if isinstance(animation, Clip):
            length = animation.file_clip.length
            late = {each for time, script in animation.timeline.items() if time > length for each in script}
            yield from (expression for expression in animation.expressions() if expression not in late)
        elif animation is not controller:
            yield from animation.expressions()
