"""The Clip Tools and Retarget panels."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..operators.clips import selected_action
from ..scene import armatures, settings
from .base import ModelPanel
from .widgets import button, checkboxes


class BLOCKRIG_PT_clip_tools(ModelPanel):
    """The tools that change the highlighted clip, and the sway of all."""

    bl_label = "Clip Tools"
    bl_parent_id = "BLOCKRIG_PT_clips"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return selected_action(armature) is not None

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        column = layout.column(align=True)
        for names in (
            ("mirror_clip", "find_loop"),
            ("retime_clip", "trim_clip"),
            ("remove_root_motion",),
            ("extract_root_motion",),
            ("add_sway", "remove_sway"),
        ):
            row = column.row(align=True)
            for name in names:
                row.operator(f"blockrig.{name}")


class BLOCKRIG_UL_bone_pairs(UIList):
    """The bone map, with a row for each part of a humanoid and for each further pair."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, stored: Any, pair: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        part = pair.name.replace("_", " ").replace("left", "L").replace("right", "R")
        split = layout.split(factor=0.42)
        split.label(text=part[:1].upper() + part[1:] or pair.target)
        # The start of a name is often the same for all bones, as with "mixamorig:".
        split.label(text=pair.source.rpartition(":")[2], translate=False)


class BLOCKRIG_PT_retarget(ModelPanel):
    """The ways to take clips from another rig."""

    bl_label = "Retarget"
    bl_parent_id = "BLOCKRIG_PT_clips"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature).retargeting
        button(layout, "blockrig.retarget_file", {"in_place": stored.in_place}, icon="FILEBROWSER")
        layout.prop(stored, "source")
        checkboxes(layout, stored, "in_place")
        if stored.source is None:
            return
        layout.operator("blockrig.retarget", icon="ARMATURE_DATA")
        row = layout.row(align=True)
        row.operator("blockrig.find_bones")
        row.operator("blockrig.load_bone_map")
        if stored.pairs:
            layout.template_list("BLOCKRIG_UL_bone_pairs", "", stored, "pairs", stored, "active_pair", rows=8)
            if 0 <= stored.active_pair < len(stored.pairs):
                _draw_pair(layout, stored.pairs[stored.active_pair], armatures.armature_of(stored.source), armature)
            row = layout.row(align=True)
            row.operator("blockrig.add_bone_pair")
            row.operator("blockrig.save_bone_map")


def _draw_pair(layout: UILayout, pair: Any, source: Object | None, target: Object) -> None:
    for name, text, armature in (("source", "From", source), ("target", "To", target)):
        if armature:
            layout.prop_search(pair, name, armature.data, "bones", text=text)


CLASSES = (BLOCKRIG_PT_clip_tools, BLOCKRIG_UL_bone_pairs, BLOCKRIG_PT_retarget)
