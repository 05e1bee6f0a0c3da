"""The panel of the toy format."""

from bpy.types import Context, Object, UILayout

from ..base import ModelPanel
from ..families import FamilyUI


class BLOCKRIG_PT_toy(ModelPanel):
    """Says what the format holds."""

    bl_label = "Toy"
    family = "toy"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        layout.label(text="Only the first bone moves.")


UI = FamilyUI(classes=(BLOCKRIG_PT_toy,))
