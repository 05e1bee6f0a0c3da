"""The base classes of the sidebar's panels."""

from typing import ClassVar

from bpy.types import Context, Object, Panel, UILayout

from ..core.targets import TARGETS, Target
from ..scene import armatures, settings
from .widgets import with_label_column


def target_of(armature: Object) -> Target:
    """Return the target that is chosen in the armature's Model panel, or the first if only a newer release has it."""
    return TARGETS.get(settings.of_model(armature).target) or next(iter(TARGETS.values()))


def folder_name(armature: Object) -> str:
    """Return the last part of the path in the armature's Folder setting."""
    return str(settings.of_model(armature).folder.replace("\\", "/").rstrip("/").rpartition("/")[2])


class SidebarPanel(Panel):
    """A panel in the Blockrig tab of the 3D Viewport's sidebar."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Blockrig"


class ModelPanel(SidebarPanel):
    """A panel about the model that the sidebar shows. It is hidden while there is no such model."""

    family: ClassVar[str | None] = None
    """The family whose targets have this panel, or None if every target has it."""

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        """Return whether the panel has anything to show for this model."""
        return True

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        """Draw the panel for this model."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if context is None:
            return False
        armature = armatures.model_in_panels(context)
        if armature is None:
            return False
        if cls.family and cls.family != target_of(armature).family:
            return False
        return cls.applies(context, armature)

    def draw(self, context: Context) -> None:
        armature = armatures.model_in_panels(context)
        assert armature and self.layout
        self.draw_model(with_label_column(self.layout), context, armature)
