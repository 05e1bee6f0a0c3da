"""The properties that the Simulate panel draws, and the live view that they stand for.

They are the window manager's, which Blender neither saves nor puts into Undo. An input's row stores only its name: its
value is read from the run, and written to it. Enabling the add-on loads this module, but not `live_view`.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup, WindowManager

from ...core.targets import TARGETS, Feature
from ...scene import armatures, settings

if TYPE_CHECKING:
    from .live_view import LiveView

SCENARIOS = (
    ("stand", "Stand", "Stand still on the ground"),
    ("walk", "Walk", "Walk at an easy pace"),
    ("run", "Run", "Sprint"),
    ("attack", "Attack", "Have a target, and strike every two seconds"),
    ("hurt", "Hurt", "Take a blow every two seconds"),
    ("swim", "Swim", "Move through water"),
    ("fly", "Fly", "Move through the air"),
    ("baby", "Baby", "Stand as a baby"),
    ("die", "Die", "Die after half a second"),
    ("tour", "Tour", "Go through all the scenarios that the entity reacts to"),
)
_LARGEST_WHOLE = 2**31 - 1

_latest: "LiveView | None" = None


def can_simulate(armature: Object) -> bool:
    """Return whether the model is exported as something that the game animates by controllers."""
    stored = settings.of_model(armatures.main_of(armature))
    # A newer release may have stored a target that this one does not know.
    target = TARGETS.get(stored.target)
    return target is not None and target.has(Feature.ENTITY_PACK) and stored.pack != "block"


def latest(armature: Object | None = None) -> "LiveView | None":
    """Return the latest view, whether or not it is still shown. With `armature`, it must be of that model."""
    if _latest and armature and _latest.armature_uid != armatures.main_of(armature).session_uid:
        return None
    return _latest


def shown() -> "LiveView | None":
    """Return the view that is playing or paused, if there is one."""
    return _latest if _latest and _latest.is_shown else None


def remember(context: Context, view: "LiveView") -> None:
    """Keep a new view in place of the previous one, and make a row for each of its inputs."""
    global _latest
    forget()
    _latest = view
    rows = window_state(context).inputs
    rows.clear()
    for name in view.controls:
        rows.add().name = name


@persistent  # type: ignore[untyped-decorator]
def forget(*_arguments: object) -> None:
    """Stop the latest view, and drop it. Blender calls this before it loads a file."""
    global _latest
    if _latest:
        _latest.stop()
    _latest = None


def _number_of(row: Any) -> float:
    value = _latest.run.value_of(row.name) if _latest else 0.0
    return 0.0 if isinstance(value, str) else value


def _text_of(row: Any) -> str:
    value = _latest.run.value_of(row.name) if _latest else ""
    return value if isinstance(value, str) else ""


def _texts_for(row: Any, _context: Any, _typed: str) -> list[str]:
    control = _latest.controls.get(row.name) if _latest else None
    return list(control.texts) if control else []


def _setter(as_molang: Callable[[Any], str]) -> Callable[[Any, Any], None]:
    def set_value(row: Any, value: Any) -> None:
        if _latest:
            _latest.set_input(row.name, as_molang(value))

    return set_value


def _input_property(kind: Any, get: Callable[[Any], object], **options: Any) -> Any:
    """Return a property that shows an input of the run, and that overrides the scenario's value once it is set."""
    # A string of Molang has no way to hold a quote.
    as_molang = (lambda text: "'" + text.replace("'", "") + "'") if kind is StringProperty else "{:g}".format
    description = "What the game tells the entity. It follows the scenario until you change it"
    return kind(name="Value", description=description, get=get, set=_setter(as_molang), options=set(), **options)


class BlockrigSimulationInput(PropertyGroup):
    """One input of the entity, named in full. Each property shows the same value as another kind of widget."""

    if not TYPE_CHECKING:
        switch: _input_property(BoolProperty, lambda row: bool(_number_of(row)))
        share: _input_property(FloatProperty, _number_of, soft_min=0, soft_max=1)
        angle: _input_property(FloatProperty, _number_of, soft_min=-90, soft_max=90, precision=0)
        number: _input_property(FloatProperty, _number_of)
        whole: _input_property(IntProperty, lambda row: int(max(-_LARGEST_WHOLE, min(_number_of(row), _LARGEST_WHOLE))))
        text: _input_property(StringProperty, _text_of, search=_texts_for)


def _change_scenario(state: Any, _context: Context) -> None:
    if view := shown():
        view.run.set_scenario(state.scenario)


def _redraw(_state: Any, _context: Context) -> None:
    if view := shown():
        view.redraw("WINDOW")


def _trace(_state: Any) -> str:
    return _latest.trace() if _latest else ""


class BlockrigSimulation(PropertyGroup):
    """What the Simulate panel shows. Scripts reach it as `window_manager.blockrig_simulation`."""

    if TYPE_CHECKING:
        scenario: str
        beside: bool
        inputs: Any
    else:
        scenario: EnumProperty(
            name="Scenario", description="What the entity is doing", items=SCENARIOS, update=_change_scenario
        )
        beside: BoolProperty(
            name="Beside the Model",
            description="Keep the scene in view, and play the exported model beside it",
            update=_redraw,
        )
        inputs: CollectionProperty(type=BlockrigSimulationInput)
        trace: StringProperty(description="The latest frame, as the JSON of a trace", get=_trace)

    @classmethod
    def register(cls) -> None:
        """Give the window manager its property. Blender calls this along with registering the class."""
        WindowManager.blockrig_simulation = PointerProperty(type=cls)  # type: ignore[attr-defined]
        bpy.app.handlers.load_pre.append(forget)

    @classmethod
    def unregister(cls) -> None:
        """Stop any run, and take back what `register` did."""
        forget()
        bpy.app.handlers.load_pre.remove(forget)
        del WindowManager.blockrig_simulation  # type: ignore[attr-defined]


def window_state(context: Context) -> BlockrigSimulation:
    """Return the properties of the Simulate panel."""
    return context.window_manager.blockrig_simulation  # type: ignore[union-attr, no-any-return]


CLASSES = (BlockrigSimulationInput, BlockrigSimulation)
