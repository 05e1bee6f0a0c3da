"""The queries and variables that the game would supply to an entity: from the scenario, the packs and the user."""

from collections.abc import Mapping

from ....files.json_node import Node
from ....files.json_read import NOWHERE
from ....molang.evaluator import Value, as_number
from ....molang.functions import COMPUTED_QUERIES
from ....molang.parser import MolangError, Tree, parse
from ....report import codes
from ....report.findings import BlockrigError
from ..entity import humanoid
from ..entity.controllers import Expression
from ..pack import game_names
from .definition import Definition
from .playback import ANIM_TIME, DELTA_TIME, STATE_QUERIES
from .scenarios import TICKS_PER_SECOND, Scenario
from .scope import EntityScope, Query, input_name

UserInputs = Mapping[str, Expression]
"""The user's Molang for some inputs, by their full names."""

_NAMESPACES = ("query.", "variable.", "context.")
CLOCKS = ("query.life_time", DELTA_TIME, "query.time_stamp", "query.frame_alpha")
_SET_BY_PLAYBACK = {ANIM_TIME, *STATE_QUERIES, "query.key_frame_lerp_time", "context.owning_entity"}
_DISTANCES = {
    "query.modified_distance_moved": ("query.modified_move_speed", TICKS_PER_SECOND),
    "query.walk_distance": ("query.ground_speed", 1),
}
"""For each distance, the speed that it grows by, and how many times a second it does."""
_TEXTS = ("query.get_name", "query.owner_identifier", "context.item_slot")
_ITEM_NAME = "query.get_equipped_item_name"
_OFF_HAND = ("off_hand", "slot.weapon.offhand", 1.0)
_GAME_VARIABLE_NAMES = """
    animationamount animationamountprev attack_animation_tick attack_state attack_time charge_amount damage_nearby_mobs
    gliding_speed_value has_target has_trim is_brandishing_spear is_enchanted is_first_person is_holding_left
    is_holding_right is_holding_spyglass is_paperdoll jump_rotation open_mouth player_arm_height player_x_rotation
    shake_tail stand_anim swim_amount use_item_interval_progress use_item_startup_progress wing_flap
"""
_GAME_VARIABLES = frozenset(f"variable.{name}" for name in _GAME_VARIABLE_NAMES.split())
"""The variables that the game may set on an entity of any pack."""
WORKED_OUT_FROM = {
    **{distance: speed for distance, (speed, _) in _DISTANCES.items()},
    _ITEM_NAME: _ITEM_NAME,
    "query.is_item_equipped": _ITEM_NAME,
    "query.is_item_name_any": _ITEM_NAME,
    "query.is_name_any": "query.get_name",
    "query.is_owner_identifier_any": "query.owner_identifier",
}
"""For each query that follows from an input, that input, whichever arguments either has."""
TEXT_INPUTS = (*_TEXTS, _ITEM_NAME)
"""The inputs whose values are always strings."""


def is_set_by_the_game(name: str, definition: Definition) -> bool:
    """Return whether the game may supply a query or a variable to this entity."""
    # Each of the game's own mobs has further variables, which no document lists.
    is_vanilla = definition.behavior.runs_as_vanilla or definition.identifier.startswith("minecraft:")
    return is_vanilla or not name.startswith("variable.") or name in _GAME_VARIABLES


def is_unknown_query(name: str) -> bool:
    """Return whether the full name of an input is that of a query which the game does not have."""
    # A query may have arguments, or be followed by a member of the struct that it gives.
    query = ".".join(name.partition("(")[0].split(".")[:2])
    return query.startswith("query.") and query not in game_names.queries(for_mod=False)


def parse_inputs(texts: Mapping[str, object]) -> dict[str, Expression]:
    """Return the user's Molang by the full name of each input. Raise `BlockrigError` for a wrong name or value."""
    inputs = {}
    for name, value in texts.items():
        text = str(float(value)) if isinstance(value, bool | int | float) else str(value)
        try:
            full_name = name_of(parse(name))
            tree = parse(text)
        except MolangError as error:
            template = 'The input "{name}" cannot be set to "{value}". {reason}'
            args = {"name": name, "value": text, "reason": str(error)}
            raise BlockrigError(codes.BAD_SIMULATION(template, args=args)) from error
        if full_name is None:
            template = '"{name}" is no input. An input is a query or a variable, such as "query.is_sitting".'
            raise BlockrigError(codes.BAD_SIMULATION(template, args={"name": name}))
        inputs[full_name] = Expression(tree, Node(text, NOWHERE, full_name))
    return inputs


def name_of(tree: Tree) -> str | None:
    """Return the name of the input that a tree reads, or None. Arguments count only if all are constant."""
    name = str(tree.value)
    if tree.kind not in ("name", "call") or not name.startswith(_NAMESPACES):
        return None
    if tree.children and all(child.kind == "value" for child in tree.children):
        return input_name(name, [child.value for child in tree.children])
    return name


def names_in(definition: Definition) -> tuple[set[str], set[str]]:
    """Return the full names of the inputs that an entity's Molang reads, and those of the variables that it sets.

    A variable that the entity sets itself is no input. A query with constant arguments has those in its name.
    """
    read, assigned = set(), set()
    for expression in definition.expressions():
        passed_over = set()
        for part in expression.tree.parts():
            if part.kind == "=":
                assigned.add(str(part.children[0].value))
                passed_over.add(id(part.children[0]))
            elif part.kind == "->" and str(part.children[1].value).startswith("variable."):
                passed_over.add(id(part.children[1]))
            elif id(part) not in passed_over and part.value not in COMPUTED_QUERIES and (name := name_of(part)):
                read.add(name)
    for animation in definition.reachable:
        for state in getattr(animation, "states", {}).values():
            assigned.update(variable.name for variable in state.variables)
    structs = tuple(f"{name}." for name in assigned)
    own = {name for name in read if name in assigned or name.startswith(structs)}
    own |= {name for name in read if any(other.startswith(f"{name}.") for other in assigned)}
    return read - own - _SET_BY_PLAYBACK, assigned


class Inputs:
    """Sets the inputs of one entity in each frame. `user` and `fixed` may be changed between frames."""

    def __init__(self, definition: Definition, scenario: Scenario, user: UserInputs) -> None:
        self._definition = definition
        self.scenario = scenario
        self.user = dict(user)
        self.fixed: dict[str, Value] = dict.fromkeys(_TEXTS, "")
        """The values that do not change with the time, such as the defaults of properties."""
        for name, value in definition.behavior.properties.items():
            self.fixed[input_name("query.property", [name])] = value
        self.fixed |= definition.behavior.queries
        self._distances = dict.fromkeys(_DISTANCES, 0.0)
        self._last_names: set[str] = set()
        self.names_set: set[str] = set()
        """The inputs that had a value in any frame so far."""
        self.scope = EntityScope(self._queries(), definition.public_variables, definition.identifier)
        self.main_geometry = next(iter(definition.geometries), "")
        """The lower-case identifier of the geometry that queries about bones go by."""

    def set_for(self, time: float, seconds: float) -> None:
        """Give the scope the inputs at `time`. `seconds` is the length of a frame."""
        ticks = round(time * TICKS_PER_SECOND, 9)
        values: dict[str, Value] = dict(zip(CLOCKS, (time, seconds, ticks // 1, ticks % 1), strict=True))
        values |= self.fixed | self.scenario.values_at(time) | self._distances
        if health := self._definition.behavior.health:
            share = as_number(values["query.health"]) / as_number(values["query.max_health"])
            values |= {"query.health": health * share, "query.max_health": health}
        scope = self.scope
        names = values.keys() | self.user.keys()
        if names != self._last_names:
            for name in self._last_names - names:
                # A query may be computed, or have a value for any arguments. A variable must not become unset.
                scope.values.pop(name, None)
                if name.startswith("variable."):
                    scope.values[name] = 0.0
            self._last_names = names
            self.names_set |= names
        scope.values.update(values)
        scope.values[ANIM_TIME] = 0.0
        for name, expression in self.user.items():
            scope.values[name] = scope.value_of(expression)
            # A value for any arguments takes the place of the defaults for certain ones.
            for default in self.fixed:
                if default.startswith(f"{name}(") and default not in self.user:
                    scope.values[default] = scope.values[name]
        for name, (speed, rate) in _DISTANCES.items():
            if time and name not in self.user:
                self._distances[name] += as_number(scope.values[speed]) * rate * seconds
                scope.values[name] = self._distances[name]

    def is_supplied(self, name: str) -> bool:
        """Return whether an input has had a value, or is worked out from the packs."""
        bare_name = name.partition("(")[0]
        is_from_packs = bare_name in ("query.get_default_bone_pivot", "query.item_slot_to_bone_name")
        is_blank = name in _TEXTS and not self.fixed[name] and name not in self.user
        return not is_blank and (is_from_packs or name in self.names_set or bare_name in self.names_set)

    def _queries(self) -> dict[str, Query]:
        queries: dict[str, Query] = {
            _ITEM_NAME: self._item_in,
            "query.is_item_equipped": lambda *hand: float(bool(self._item_in(*hand))),
            "query.is_item_name_any": self._has_any_item,
            "query.is_name_any": lambda *names: float(self.scope.values["query.get_name"] in names),
            "query.is_owner_identifier_any": lambda *ids: float(self.scope.values["query.owner_identifier"] in ids),
            "query.has_property": lambda name: float(input_name("query.property", [name]) in self.scope.values),
            "query.get_default_bone_pivot": self._pivot_of,
            "query.item_slot_to_bone_name": lambda slot: humanoid.HANDS.get(slot, "").lower(),
        }
        return queries

    def _item_in(self, hand: Value = "main_hand", *_others: Value) -> Value:
        """Return the name of the item in a hand, without its namespace, or an empty string."""
        values, name = self.scope.values, "off_hand" if hand in _OFF_HAND else "main_hand"
        if isinstance(hand, str) and hand.startswith("slot.") and not hand.startswith("slot.weapon."):
            return ""
        return values.get(input_name(_ITEM_NAME, [name]), values.get(_ITEM_NAME, "") if name == "main_hand" else "")

    def _has_any_item(self, slot: Value, *names: Value) -> float:
        item = self._item_in(slot)
        return float(any(isinstance(name, str) and item == name.rpartition(":")[2] != "" for name in names))

    def _pivot_of(self, bone: Value, axis: float) -> float:
        geometry = self._definition.geometries.get(self.main_geometry)
        pivots = [each.pivot for each in (geometry.bones if geometry else ()) if each.name.lower() == str(bone).lower()]
        return float(pivots[0][int(axis)]) if pivots and axis in (0, 1, 2) else 0.0
