"""Follows the links between shader nodes as a renderer does: through reroutes, muted nodes and node groups."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..read import fcurves


class Socket(NamedTuple):
    """A socket in one use of its node tree."""

    socket: Any
    groups: tuple[Any, ...] = ()
    """The group nodes that lead to the socket's tree, the outermost first."""

    @property
    def node(self) -> Any:
        """The node that has the socket."""
        return self.socket.node

    def input(self, key: str | int) -> "Socket":
        """Return an input of the same node, by its name or its index."""
        return Socket(self.socket.node.inputs[key], self.groups)


class Feed(NamedTuple):
    """What gives an input its value."""

    source: Socket
    """The output of a node that computes the value, or else the input whose own value it is."""
    types: frozenset[str]
    """The types of the sockets on the way. Blender converts the value wherever two of them differ."""

    @property
    def node_type(self) -> str:
        """The type of the node that computes the value, or an empty string if the value is constant."""
        return self.source.node.type if self.source.socket.is_output else ""


class Graph:
    """Reads node trees as they are on one frame. It does not notice links that change after it has read a tree."""

    def __init__(self, frame: float) -> None:
        self._frame = frame
        self._links: dict[Any, dict[Any, Any]] = {}

    def linked_output(self, socket: Any) -> Any:
        """Return the output in the same tree that an input is linked to, or None if it has no working link."""
        if not socket.is_linked:
            return None
        tree = socket.id_data
        if tree not in self._links:
            self._links[tree] = {
                link.to_socket: link.from_socket
                for link in tree.links
                if link.is_valid and not link.is_muted and link.from_socket.enabled
            }
        return self._links[tree].get(socket)

    def feed_of(self, start: Socket) -> Feed:
        """Return what gives an input its value."""
        current = holder = start
        types = {start.socket.type}
        while (output := self.linked_output(current.socket)) is not None:
            types.add(output.type)
            node = output.node
            if not node.mute and node.type not in ("REROUTE", "GROUP", "GROUP_INPUT"):
                return Feed(Socket(output, current.groups), frozenset(types))
            earlier = _passed_through(output, current.groups)
            if earlier is None:
                break
            current = earlier
            types.add(current.socket.type)
            if node.type != "REROUTE":
                holder = current
        return Feed(holder, frozenset(types))

    def value_of(self, socket: Any) -> tuple[float, float, float]:
        """Return the socket's own value as three numbers. If it is keyed, that is its value on the graph's frame."""
        value: Any = getattr(socket, "default_value", 0.0)
        values = [*value, 0.0] if hasattr(value, "__len__") else [float(value)]
        if socket.id_data.animation_data:
            path = socket.path_from_id() + ".default_value"
            for curve in fcurves.evaluated_curves(fcurves.keyed_curves(socket.id_data)):
                if curve.data_path == path and curve.array_index < len(values):
                    values[curve.array_index] = curve.evaluate(self._frame)
        if len(values) == 1:
            values *= 3
        return values[0], values[1], values[2]

    def outputs_behind(self, inputs: Iterable[Socket]) -> Iterator[Socket]:
        """Yield each output that the values of these inputs depend on, once: depth first, in the order of inputs."""
        pending = list(inputs)[::-1]
        seen = set()
        while pending:
            source = self.feed_of(pending.pop()).source
            if source.socket.is_output and source not in seen:
                seen.add(source)
                yield source
                linked = [socket for socket in source.node.inputs if socket.is_linked and socket.enabled]
                pending += [Socket(socket, source.groups) for socket in reversed(linked)]


def group_output_of(tree: Any) -> Any:
    """Return the Group Output node that counts in a node group, or None if it has none."""
    outputs = [node for node in tree.nodes if node.type == "GROUP_OUTPUT"]
    return next((node for node in outputs if node.is_active_output), outputs[0] if outputs else None)


def with_identifier(sockets: Any, identifier: str) -> Any:
    """Return the socket with this identifier, or None. Several sockets of a group can have one name."""
    return next((socket for socket in sockets if socket.identifier == identifier), None)


def _passed_through(output: Any, groups: tuple[Any, ...]) -> Socket | None:
    """Return the input that an output of a reroute, a muted node, a group or a Group Input merely hands on, if any."""
    node = output.node
    socket = None
    if node.type == "REROUTE":
        socket = node.inputs[0]
    elif node.mute:
        socket = next((link.from_socket for link in node.internal_links if link.to_socket == output), None)
    elif node.type == "GROUP_INPUT":
        if groups:
            socket = with_identifier(groups[-1].inputs, output.identifier)
            groups = groups[:-1]
    elif node.node_tree and (inner := group_output_of(node.node_tree)):
        socket = with_identifier(inner.inputs, output.identifier)
        groups = (*groups, node)
    return None if socket is None else Socket(socket, groups)
