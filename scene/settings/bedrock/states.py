"""The node tree of a state graph. A node is a state, and each of its outputs is a transition.

Blender asks a node and a socket themselves how they look, so these two draw. The rest is in the editor's sidebar.
"""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Action, Context, Node, NodeSocket, NodeTree, PropertyGroup, UILayout

from ....core.formats.bedrock.choices import CONDITIONS
from .events import BlockrigEvent

TREE = "BlockrigStateGraph"
STATE = "BlockrigStateNode"
SOCKET = "BlockrigTransitionSocket"
_KINDS = [
    (kind, labels[0][0].upper() + labels[0][1:], "", number) for number, (kind, labels) in enumerate(CONDITIONS.items())
]
_WHEN = (
    ("ENTRY", "On Entry", "Run it when the state is entered", 0),
    ("EXIT", "On Exit", "Run it when the state is left", 1),
)
_MOST_LINKS = 4095
_NODE_WIDTH = 260
_USUAL_FADE = 0.2
_SOCKET_COLOUR = (0.39, 0.78, 0.39, 1.0)


def _molang(name: str, description: str) -> Any:
    """Return a text that is stored at each key press, so that its panel can check it as it is typed."""
    return StringProperty(name=name, description=description, options={"TEXTEDIT_UPDATE"})


class BlockrigTerm(PropertyGroup):
    """One of the things that a transition waits for."""

    kind: EnumProperty(
        name="Condition", description="What must be true for the state to change", items=_KINDS, default="MOVING"
    )
    is_negated: BoolProperty(name="Not", description="Wait for the opposite")
    molang: _molang("Molang", "A condition, such as q.health < 5")
    seconds: FloatProperty(name="Seconds", description="The time since the state began", default=1, min=0, max=999)


class BlockrigPlayed(PropertyGroup):
    """A clip or another graph that a state plays."""

    action: PointerProperty(name="Clip", description="The clip that the state plays", type=Action)
    is_graph: BoolProperty(description="Whether it plays `graph`, and not a clip", options={"HIDDEN"})
    graph: PointerProperty(name="Graph", description="Another of the model's graphs", type=NodeTree)
    short_name: StringProperty(name="Name", description="The name of a scene clip, or any other that the entity lists")
    weight: _molang("Weight", "A number or Molang for how strongly it applies. If empty, that is 1")
    takes_over: BoolProperty(
        name="Takes Over",
        description="Take the earlier clips off the bones that this one moves, and do not add to them",
    )


class BlockrigScriptLine(PropertyGroup):
    """A line of Molang that a state runs."""

    when: EnumProperty(name="When", description="When the script runs", items=_WHEN)
    molang: _molang("Molang", "Statements, such as v.is_angry = 1;")


class BlockrigGraphUse(PropertyGroup):
    """One of a model's graphs. `name` is the last part of the identifier of its controller."""

    tree: PointerProperty(name="Graph", description="The node tree that has the states", type=NodeTree)
    runs_by_itself: BoolProperty(
        name="Runs by Itself", description="Run it all the time, and not only when a state plays it", default=True
    )
    identifier: StringProperty(description="The controller that it was imported from", options={"HIDDEN"})


def words_for(socket: Any) -> str:
    """Return what a transition waits for, with the time that its state must have lasted at the end."""
    words = []
    for term in sorted(socket.terms, key=lambda term: term.kind == "LASTED"):
        # A choice that only a newer release has reads as "".
        label = CONDITIONS.get(term.kind, ("?", "?"))[term.is_negated]
        if term.kind == "MOLANG":
            label = label.replace("Molang", term.molang)
        elif term.kind == "LASTED":
            label = f"{'before' if term.is_negated else 'after'} {round(term.seconds, 3):g} s"
        words.append(label)
    return ", ".join(words) or "at once"


def is_spare(socket: Any) -> bool:
    """Return whether an output is no transition yet, and only waits for a link."""
    return not (socket.is_linked or socket.terms or socket.missing_target)


class BlockrigTransitionSocket(NodeSocket):
    """An output holds the condition of the link that leaves it. The input takes any number of links."""

    bl_idname = SOCKET
    bl_label = "Transition"

    terms: CollectionProperty(type=BlockrigTerm)
    missing_target: StringProperty(
        description="The imported state that it leads to, which is missing", options={"HIDDEN"}
    )

    def draw(self, _context: Context | None, layout: UILayout | None, _node: Node | None, _text: str | None) -> None:
        assert layout
        if not self.is_output:
            layout.label(text="Enter")
        elif is_spare(self):
            layout.active = False
            layout.label(text="Drag to the next state")
        else:
            layout.label(text=words_for(self), translate=False)

    @classmethod
    def draw_color_simple(cls) -> Any:
        return _SOCKET_COLOUR


class BlockrigStateNode(Node):
    """A state, which plays some clips until one of its transitions is taken"""

    bl_idname = STATE
    bl_label = "State"
    bl_width_default = _NODE_WIDTH

    is_initial: BoolProperty(name="First State", description="The graph starts in this state")
    played: CollectionProperty(type=BlockrigPlayed)
    fade: FloatProperty(
        name="Fade Out", description="The seconds over which it gives way to the next state", default=_USUAL_FADE, min=0
    )
    fades_the_short_way: BoolProperty(name="The Short Way", description="Do not wind back whole turns while fading")
    scripts: CollectionProperty(type=BlockrigScriptLine)
    effects: CollectionProperty(type=BlockrigEvent)
    imported: StringProperty(description="The state in the imported file, as JSON", options={"HIDDEN"})

    @classmethod
    def poll(cls, node_tree: NodeTree | None) -> bool:
        return node_tree is not None and node_tree.bl_idname == TREE

    def init(self, _context: Context | None) -> None:
        self.inputs.new(SOCKET, "Enter").link_limit = _MOST_LINKS
        self.add_output()
        self.played.add()

    def copy(self, _node: Node | None) -> None:
        self.is_initial = False

    def add_output(self) -> NodeSocket:
        """Return a new output, which takes one link."""
        socket = self.outputs.new(SOCKET, "Transition")
        socket.link_limit = 1
        return socket

    def update(self) -> None:
        """Keep one output free for the next link. Blender calls this when the links change."""
        if self.outputs and self.outputs[-1].is_linked:
            self.add_output()

    def draw_label(self) -> str:
        return self.name

    def draw_buttons(self, _context: Context | None, layout: UILayout | None) -> None:
        assert layout
        if self.is_initial:
            layout.label(text="First state", icon="PLAY")
        for played in self.played:
            draw_played(layout, played)


def draw_played(layout: UILayout, played: Any) -> None:
    """Draw the field that says what an entry of a state plays."""
    if played.is_graph or played.graph:
        layout.prop(played, "graph", text="")
    elif played.short_name and not played.action:
        layout.prop(played, "short_name", text="")
    else:
        layout.prop(played, "action", text="")


class BlockrigStateGraph(NodeTree):
    """The states of a Minecraft mob or item, and when it goes from one to another"""

    bl_idname = TREE
    bl_label = "Blockrig States"
    bl_icon = "NODETREE"
    bl_use_group_interface = False


CLASSES = (
    *(BlockrigTerm, BlockrigPlayed, BlockrigScriptLine, BlockrigGraphUse),
    *(BlockrigTransitionSocket, BlockrigStateNode, BlockrigStateGraph),
)
