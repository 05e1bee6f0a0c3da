"""The Model panel with its subpanels, and the Paint panel."""

from .model import BLOCKRIG_PT_advanced_model, BLOCKRIG_PT_model
from .selection import BLOCKRIG_MT_parent_bone, BLOCKRIG_PT_selection
from .tools import BLOCKRIG_PT_paint, BLOCKRIG_PT_tools

CLASSES = (
    BLOCKRIG_MT_parent_bone,
    BLOCKRIG_PT_model,
    BLOCKRIG_PT_selection,
    BLOCKRIG_PT_tools,
    BLOCKRIG_PT_advanced_model,
    BLOCKRIG_PT_paint,
)
