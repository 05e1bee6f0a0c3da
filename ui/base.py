"""What the sidebar's panels share."""

import textwrap
from typing import Any

from bpy.types import Context, Object, Panel, UILayout

from ..core.targets import TARGETS, Feature
from ..scene import armatures, settings

_CHARACTER_WIDTH = 6.0
_MARGINS = 62


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Blockrig"


class ModelPanel(Sidebar):
    """Shown only where there is a model."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        armature = armatures.shown(context) if context else None
        return bool(context and armature and cls.applies(context, armature))

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return True

    def draw(self, context: Context) -> None:
        armature = armatures.shown(context)
        assert armature and self.layout
        self.draw_model(with_labels_aside(self.layout), context, armature)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        raise NotImplementedError


def with_labels_aside(layout: UILayout) -> UILayout:
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def checkboxes(layout: UILayout, owner: Any, *names: str) -> None:
    """Across the whole width: beside a label column, their own long labels would be cut off."""
    column = layout.column(align=True)
    column.use_property_split = False
    for name in names:
        column.prop(owner, name)


def button(layout: UILayout, operator: str, properties: dict[str, Any], **looks: Any) -> None:
    call = layout.operator(operator, **looks)
    for name, value in properties.items():
        setattr(call, name, value)


def has_cubes(armature: Object) -> bool:
    return TARGETS[settings.of_model(armature).target].has(Feature.CUBES)


def paragraph(layout: UILayout, context: Context, text: str) -> None:
    """Labels do not wrap by themselves."""
    scale = (context.preferences.system.ui_scale if context.preferences else 0) or 1.0
    width = context.region.width / scale if context.region else 280
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int((width - _MARGINS) / _CHARACTER_WIDTH), 12)):
        column.label(text=line)


def section(layout: UILayout, label: str, name: str) -> UILayout | None:
    """None while it is closed."""
    header, body = layout.panel(f"blockrig_{name}", default_closed=True)
    header.label(text=label)
    return body
