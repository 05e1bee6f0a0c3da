"""The properties that the Simulate panel draws, and the live view that they stand for.

They are the window manager's, which Blender neither saves nor puts into Undo. An input's row stores only its name: its
value is read from the run, and written to it. Enabling the add-on loads this module, but not `live_view`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
from . import simulation_callbacks as callbacks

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


def can_simulate(armature: Object) -> bool:
    """Return whether the model is exported as something that the game animates by controllers."""
    stored = settings.of_model(armatures.main_of(armature))
    # A newer release may have stored a target that this one does not know.
    target = TARGETS.get(stored.target)
    return target is not None and target.has(Feature.ENTITY_PACK) and stored.pack != "block"


def latest(armature: Object | None = None) -> "LiveView | None":
    """Return the latest view, whether or not it is still shown. With `armature`, it must be of that model."""
    if callbacks.view and armature and callbacks.view.armature_uid != armatures.main_of(armature).session_uid:
        return None
    return callbacks.view


def shown() -> "LiveView | None":
    """Return the view that is playing or paused, if there is one."""
    return callbacks.view if callbacks.view and callbacks.view.is_shown else None


def remember(context: Context, view: "LiveView") -> None:
    """Keep a new view in place of the previous one, and make a row for each of its inputs."""
    forget()
    callbacks.view = view
    rows = window_state(context).inputs
    rows.clear()
    for name in view.controls:
        rows.add().name = name


@persistent  # type: ignore[untyped-decorator]
def forget(*_arguments: object) -> None:
    """Stop the latest view, and drop it. Blender calls this before it loads a file."""
    if callbacks.view:
        callbacks.view.stop()
    callbacks.view = None


def _input_property(kind: Any, get: Callable[[Any], object], **options: Any) -> Any:
    """Return a property that shows an input of the run, and that overrides the scenario's value once it is set."""
    description = "What the game tells the entity. It follows the scenario until you change it"
    return kind(name="Value", description=description, get=get, set=callbacks.set_input, options=set(), **options)


class BlockrigSimulationInput(PropertyGroup):
    """One input of the entity, named in full. Each property shows the same value as another kind of widget."""

    if not TYPE_CHECKING:
        switch: _input_property(BoolProperty, callbacks.switch_of)
        share: _input_property(FloatProperty, callbacks.number_of, soft_min=0, soft_max=1)
        angle: _input_property(FloatProperty, callbacks.number_of, soft_min=-90, soft_max=90, precision=0)
        number: _input_property(FloatProperty, callbacks.number_of)
        whole: _input_property(IntProperty, callbacks.whole_number_of)
        text: _input_property(StringProperty, callbacks.text_of, search=callbacks.texts_for)


class BlockrigSimulation(PropertyGroup):
    """What the Simulate panel shows. Scripts reach it as `window_manager.blockrig_simulation`."""

    if TYPE_CHECKING:
        scenario: str
        beside: bool
        inputs: Any
    else:
        scenario: EnumProperty(
            name="Scenario", description="What the entity is doing", items=SCENARIOS, update=callbacks.change_scenario
        )
        beside: BoolProperty(
            name="Beside the Model",
            description="Keep the scene in view, and play the exported model beside it",
            update=callbacks.redraw,
        )
        inputs: CollectionProperty(type=BlockrigSimulationInput)
        trace: StringProperty(description="The latest frame, as the JSON of a trace", get=callbacks.trace)


@contextmanager
def registered() -> Iterator[None]:
    """Give the window manager the panel's properties while the context lasts, and then stop any run."""
    # Blender 4 never releases a class with a `register` method, and as a Python module it then crashes at exit.
    bpy.utils.register_class(BlockrigSimulationInput)
    bpy.utils.register_class(BlockrigSimulation)
    WindowManager.blockrig_simulation = PointerProperty(type=BlockrigSimulation)  # type: ignore[attr-defined]
    bpy.app.handlers.load_pre.append(forget)
    try:
        yield
    finally:
        forget()
        bpy.app.handlers.load_pre.remove(forget)
        del WindowManager.blockrig_simulation  # type: ignore[attr-defined]
        bpy.utils.unregister_class(BlockrigSimulation)
        bpy.utils.unregister_class(BlockrigSimulationInput)


def window_state(context: Context) -> BlockrigSimulation:
    """Return the properties of the Simulate panel."""
    return context.window_manager.blockrig_simulation  # type: ignore[union-attr, no-any-return]
