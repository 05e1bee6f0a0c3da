"""Reads animation controllers and render controllers, and the Molang that they and an entity's scripts hold."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....files.json_node import Node, as_number
from ....molang.channels import read_molang
from ....molang.parser import MolangError, Tree, parse
from ....report.findings import BlockrigError

Curve = tuple[tuple[float, ...], tuple[float, ...]]
"""The rising inputs of some points and their outputs. Straight lines join the points, and the ends hold."""

_NOT_MOLANG = ("/", "@")
_COLOURS = ("color", "overlay_color", "is_hurt_color", "on_fire_color")


@dataclass(frozen=True, eq=False)
class Expression:
    """Parsed Molang, and its place in a file."""

    tree: Tree
    node: Node


Script = tuple[Expression, ...]
"""Molang that is run for its assignments."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A name in a list, such as a clip in "animate" or the state that a transition leads to, and its Molang."""

    name: str
    node: Node
    expression: Expression | None
    """The weight or the condition. None stands for 1."""


@dataclass(frozen=True, eq=False)
class StateVariable:
    """A variable that a state sets in each frame."""

    name: str
    """Its full name, such as "variable.speed"."""
    input: Expression
    curve: Curve | None


@dataclass(frozen=True, eq=False)
class StateEffect:
    """A sound or a particle effect that starts when a state is entered."""

    kind: str
    """Either "sound" or "particle"."""
    effect: str
    locator: str


@dataclass(frozen=True, eq=False)
class State:
    """One state of an animation controller."""

    name: str
    node: Node
    animations: tuple[Entry, ...]
    transitions: tuple[Entry, ...]
    on_entry: Script
    on_exit: Script
    variables: tuple[StateVariable, ...]
    effects: tuple[StateEffect, ...]
    fade: Curve | None
    """This state's weight by the seconds since it was left, or None if it ends at once."""
    fades_by_shortest_path: bool


@dataclass(frozen=True, eq=False)
class AnimationController:
    """A machine of states, each of which plays clips or other controllers."""

    identifier: str
    node: Node
    states: dict[str, State]
    """The states by their names in lower case."""
    initial_state: State | None
    always_enters_initial_state: bool
    """Whether the initial state runs `on_entry` even if it is left in the first frame."""

    def expressions(self) -> Iterator[Expression]:
        """Yield all the Molang of the controller."""
        for state in self.states.values():
            yield from (entry.expression for entry in state.animations + state.transitions if entry.expression)
            yield from state.on_entry + state.on_exit
            yield from (variable.input for variable in state.variables)


@dataclass(frozen=True, eq=False)
class RenderController:
    """The rules by which one geometry is drawn."""

    identifier: str
    node: Node
    arrays: dict[str, tuple[Expression, ...]]
    """The items of each array, by a name such as "array.skins"."""
    geometry: Expression
    textures: tuple[Expression, ...]
    materials: tuple[Entry, ...]
    """Each name is a pattern of bones. A later entry wins."""
    part_visibility: tuple[Entry, ...]
    colours: dict[str, tuple[Expression | None, ...]]
    """The red, green, blue and alpha of those of the four colour fields that the controller has."""
    uv_offset: tuple[Expression, ...]
    uv_scale: tuple[Expression, ...]
    ignores_lighting: bool
    light_multiplier: Expression | None

    def expressions(self) -> Iterator[Expression]:
        """Yield all the Molang of the controller."""
        yield from (item for items in self.arrays.values() for item in items)
        yield from (self.geometry, *self.textures, *self.uv_offset, *self.uv_scale)
        yield from (entry.expression for entry in self.materials + self.part_visibility if entry.expression)
        yield from (component for colour in self.colours.values() for component in colour if component)
        if self.light_multiplier:
            yield self.light_multiplier


def read_expression(node: Node) -> Expression:
    """Return the Molang, the number or the flag at `node`. Raise `BlockrigError` if it is none of them."""
    value = float(node.value) if isinstance(node.value, bool) else read_molang(node)
    return Expression(value if isinstance(value, Tree) else Tree("value", value), node)


def read_optional(node: Node) -> Expression | None:
    """Return the expression at `node`, or None if there is none."""
    return read_expression(node) if node else None


def read_script(node: Node) -> Script:
    """Return the Molang of one line or of a list of lines, without the commands that a resource pack never runs."""
    lines = node.items() if isinstance(node.value, list) else [node] if node else []
    return script_of_lines([line.text() for line in lines], node)


def script_of_lines(lines: list[str], node: Node) -> Script:
    """Return the Molang of some lines, which stand at `node`."""
    lines = [line for line in lines if line.strip() and not line.lstrip().startswith(_NOT_MOLANG)]
    if not lines:
        return ()
    try:
        # One block can be spread over several lines.
        return (Expression(parse(" ".join(lines)), node),)
    except MolangError:
        # People often leave out the semicolon at the end of a line.
        return tuple(read_expression(Node(line, node.file, node.path)) for line in lines)


def read_entries(node: Node) -> tuple[Entry, ...]:
    """Return the entries of a list whose items are names, or objects with Molang for each name."""
    entries = []
    for item in node.items() if isinstance(node.value, list) else [node] if node else []:
        if isinstance(item.value, str):
            entries.append(Entry(item.value, item, None))
        else:
            entries += [Entry(name, member, read_optional(member)) for name, member in item.members()]
    return tuple(entries)


def read_animation_controller(identifier: str, node: Node, version: tuple[int, ...]) -> AnimationController:
    """Return the controller at `node`. `version` is the "format_version" of its file."""
    keeps_case = version >= (1, 17, 30)
    states = {name.lower(): _read_state(name, state, keeps_case) for name, state in node["states"].members()}
    initial_state = states.get(node["initial_state"].text("default").lower())
    return AnimationController(identifier, node, states, initial_state, version >= (1, 18, 10))


def _read_state(name: str, node: Node, keeps_case: bool) -> State:
    transitions = read_entries(node["transitions"])
    effects = [
        StateEffect(kind, entry["effect"].text(""), entry["locator"].text(""))
        for kind in ("sound", "particle")
        for entry in node[f"{kind}_effects"].items()
    ]
    variables = [
        StateVariable(f"variable.{key.lower()}", read_expression(member["input"]), _read_curve(member["remap_curve"]))
        for key, member in node["variables"].members()
    ]
    return State(
        name=name,
        node=node,
        animations=read_entries(node["animations"]),
        transitions=transitions if keeps_case else tuple(map(_in_lower_case, transitions)),
        on_entry=read_script(node["on_entry"]),
        on_exit=read_script(node["on_exit"]),
        variables=tuple(variables),
        effects=tuple(effects),
        fade=_read_fade(node["blend_transition"]),
        fades_by_shortest_path=node["blend_via_shortest_path"].flag(),
    )


def _in_lower_case(entry: Entry) -> Entry:
    if entry.expression is None or not isinstance(entry.node.value, str):
        return entry
    return Entry(entry.name, entry.node, Expression(parse(entry.node.value.lower()), entry.node))


def _read_fade(node: Node) -> Curve | None:
    if isinstance(node.value, dict):
        return _read_curve(node)
    seconds = node.number(0)
    return ((0.0, seconds), (1.0, 0.0)) if seconds > 0 else None


def _read_curve(node: Node) -> Curve | None:
    points = {}
    for key, member in node.members():
        place = as_number(key)
        if place is None:
            template = 'The key of a point on a curve must be a number, but it is "{key}".'
            raise BlockrigError(member.finding(template, args={"key": key}))
        points[place] = member.number()
    if not points:
        return None
    return tuple(sorted(points)), tuple(points[place] for place in sorted(points))


def read_render_controller(identifier: str, node: Node) -> RenderController:
    """Return the controller at `node`."""
    arrays = {
        name.lower(): tuple(map(read_expression, items.items()))
        for _, group in node["arrays"].members()
        for name, items in group.members()
    }
    colours = {key: tuple(read_optional(node[key][component]) for component in "rgba") for key in _COLOURS if node[key]}
    offset, scale = (node["uv_anim"][key] for key in ("offset", "scale"))
    return RenderController(
        identifier=identifier,
        node=node,
        arrays=arrays,
        geometry=read_expression(node["geometry"]),
        textures=tuple(map(read_expression, node["textures"].items())),
        materials=read_entries(node["materials"]),
        part_visibility=read_entries(node["part_visibility"]),
        colours=colours,
        uv_offset=tuple(map(read_expression, offset.exactly(2))) if offset else (),
        uv_scale=tuple(map(read_expression, scale.exactly(2))) if scale else (),
        ignores_lighting=node["ignore_lighting"].flag(),
        light_multiplier=read_optional(node["light_color_multiplier"]),
    )
