"""A clip's settings for Epic Fight or TiedUp. Each is offered only what it accepts."""

from typing import Any

from bpy.types import Context, Menu, Object, UILayout

from ...core.formats.epicfight.choices import NUMBERS_OF_ATTACKS, SIMPLE_KEYS
from ...core.formats.epicfight.dialects import DIALECTS, TIEDUP, Dialect
from ...core.formats.epicfight.settings import PHASE_MARKS, ClipClass
from ...operators.epicfight import OWNER
from ...scene import armatures, settings
from ..base import button, checkboxes, paragraph, section
from .lists import add_button, entries, owned_by, props, remove_button

_ACTION_SETTINGS = {
    "play_sound": ("game_id", "volume", "pitch", "category"),
    "spawn_particle": ("game_id", "count", "speed", "offset", "at"),
    "apply_effect": ("game_id", "duration_ticks", "amplifier", "ambient", "show_particles", "show_icon"),
    "damage_entity": ("amount", "source"),
}


class _OwnedMenu(Menu):
    def draw(self, context: Context | None) -> None:
        armature = armatures.shown(context) if context else None
        if self.layout and armature and (owner := getattr(context, OWNER, None)):
            model = settings.of_model(armature)
            self.draw_entries(self.layout, owner, model, DIALECTS[model.target])

    def draw_entries(self, layout: UILayout, owner: Any, model: settings.BlockrigModel, dialect: Dialect) -> None:
        raise NotImplementedError


class BLOCKRIG_MT_clip_classes(_OwnedMenu):
    bl_label = "Class"

    def draw_entries(self, layout: UILayout, owner: Any, model: settings.BlockrigModel, dialect: Dialect) -> None:
        for kind in dialect.classes:
            if kind is not ClipClass.IMPORTED or owner.imported_command:
                layout.prop_enum(owner, "clip_class", str(kind))


class BLOCKRIG_MT_properties(_OwnedMenu):
    bl_label = "Add Property"

    def draw_entries(self, layout: UILayout, owner: Any, model: settings.BlockrigModel, dialect: Dialect) -> None:
        from ...core.formats.epicfight.animation import properties

        for key in properties.accepted_keys(dialect, ClipClass(owner.clip_class)):
            if key in SIMPLE_KEYS:
                button(layout, "blockrig.add_property", {"key": key}, text=key)


class BLOCKRIG_MT_motions(_OwnedMenu):
    bl_label = "Living Motions"

    def draw_entries(self, layout: UILayout, owner: Any, model: settings.BlockrigModel, dialect: Dialect) -> None:
        from ...core.formats.epicfight.pack import tiedup_items

        for motion in (*tiedup_items.SELECTED_MOTIONS, *(each.name for each in model.living_motions)):
            button(layout, "blockrig.set_motion", {"motion": motion}, text=motion)


class ClipSettings:
    def __init__(self, context: Context, armature: Object, clip: Any, markers: Any, of_scene: bool) -> None:
        self._context, self._armature, self._clip, self._markers = context, armature, clip, markers
        self._of_scene, self._model = of_scene, settings.of_model(armature)

    def draw(self, layout: UILayout) -> None:
        clip, kind, is_tiedup = self._clip, ClipClass(self._clip.clip_class), self._model.target == TIEDUP.namespace
        split = layout.split(factor=0.4)
        label = split.row()
        label.alignment = "RIGHT"
        label.label(text="Class")
        owned_by(split, clip).menu("BLOCKRIG_MT_clip_classes", text=UILayout.enum_item_name(clip, "clip_class", kind))
        layout.prop(clip, "imported_command" if kind is ClipClass.IMPORTED else "transition")
        if not is_tiedup and kind is ClipClass.ACTION:
            layout.prop(clip, "input_lock", text="Lock (auto)" if clip.input_lock < 0 else "Input Lock")
        checkboxes(layout, clip, "single_pose", "overlay")
        # A list that the target lacks is still shown while it has entries, so that they can be removed.
        sections = (
            (f"Bindings ({len(clip.bindings)})", self._bindings, is_tiedup or clip.bindings),
            (f"Phases ({len(clip.phases)})", self._phases, (kind.is_attack and not is_tiedup) or clip.phases),
            ("Properties", self._properties, True),
            (f"Events ({len(clip.triggers)})", self._triggers, is_tiedup or clip.triggers),
            ("Layer", self._layer, True),
            ("First Person", self._first_person, not is_tiedup),
        )
        for title, draw, applies in sections:
            if applies and (body := section(layout, title, f"{draw.__name__}_{self._of_scene}")):
                draw(body)

    def _marker(self, layout: UILayout, owner: Any, *names: str) -> None:
        for name in names:
            layout.prop_search(
                owner, name, self._markers.id_data, "timeline_markers" if self._of_scene else "pose_markers"
            )

    def _joint(self, layout: UILayout, owner: Any) -> None:
        layout.prop_search(owner, "joint", self._armature.data, "bones")

    def _bindings(self, layout: UILayout) -> None:
        from ...core.formats.epicfight.pack import tiedup_items

        for binding, box in entries(layout, self._clip, "bindings", "role"):
            box.prop_search(binding, "item", self._model, "tiedup_items", results_are_suggestions=True)
            if binding.role in tiedup_items.ONE_SHOTS:
                continue
            row = owned_by(box, binding)
            row.prop(binding, "motion")
            row.menu("BLOCKRIG_MT_motions", text="", icon="DOWNARROW_HLT")
            if binding.role == "OVERLAY":
                paragraph(box, self._context, ", ".join(binding.joints.keys()) or "On the joints that it moves.")
                owned_by(box, binding).operator("blockrig.use_selected_bones")
            button(box, "blockrig.preview_overlays", {"motion": binding.motion, "base": ""}, icon="PLAY")
        add_button(layout, self._clip, "bindings", "Bind to a Motion")

    def _phases(self, layout: UILayout) -> None:
        for phase, box in entries(layout, self._clip, "phases", "hand"):
            self._marker(box, phase, *PHASE_MARKS)
            self._joint(box, phase)
            props(box, phase, "box_size", *(("box_center", "box_count") if any(phase.box_size) else ("collider",)))
        button(layout, "blockrig.add_phase", {"of_scene": self._of_scene}, icon="ADD")

    def _properties(self, layout: UILayout) -> None:

        clip, is_tiedup = self._clip, self._model.target == TIEDUP.namespace
        for index, value in enumerate(clip.property_values):
            row = owned_by(layout, clip)
            row.use_property_split = False
            row.prop(value, "number" if value.key in NUMBERS_OF_ATTACKS else "flag", text=value.key)
            remove_button(row, "property_values", index)
        owned_by(layout, clip).menu("BLOCKRIG_MT_properties", icon="ADD")
        for nudge, box in entries(layout, clip, "nudges", "kind"):
            self._joint(box, nudge)
            box.prop(nudge, "amount")
        if is_tiedup:
            add_button(layout, clip, "nudges", "Nudge a Joint")
        if is_tiedup or clip.play_speed != 1 or clip.loop_start or clip.loop_end:
            layout.prop(clip, "play_speed")
            self._marker(layout, clip, "loop_start", "loop_end")
        if is_tiedup or clip.properties_json:
            layout.prop(clip, "properties_json", placeholder="JSON")

    def _triggers(self, layout: UILayout) -> None:
        for trigger, box in entries(layout, self._clip, "triggers", "action"):
            box.prop(trigger, "when")
            self._marker(
                box, trigger, *{"MARKER": ["marker"], "WINDOW": ["marker", "end_marker"]}.get(trigger.when, [])
            )
            props(box, trigger, *_ACTION_SETTINGS[trigger.action], "side")
        button(layout, "blockrig.add_trigger", {"of_scene": self._of_scene}, icon="ADD")

    def _layer(self, layout: UILayout) -> None:
        layer = self._clip.layer
        props(layout, layer, "layer", "priority")
        for use, box in entries(layout, layer, "masks", "motion"):
            box.prop_search(use, "mask", self._model, "joint_masks", results_are_suggestions=True)
        add_button(layout, layer, "masks", "Limit to a Mask")
        for trail, box in entries(layout, layer, "trails", "hand"):
            self._marker(box, trail, "marker", "end_marker")
            self._joint(box, trail)
            own = ("color", "begin_pos", "end_pos", "lifetime", "interpolations") * trail.own_look
            props(box, trail, "own_look", *own, "fade_time", "texture_path", "particle_type")
        add_button(layout, layer, "trails", "Add Trail")

    def _first_person(self, layout: UILayout) -> None:
        view = self._clip.first_person
        ranges = ("pitch_range", "yaw_range") * view.limit_view
        props(layout, view, "action", "camera", "root", "visible_parts", "sync_frame", "limit_view", *ranges)


CLASSES = (BLOCKRIG_MT_clip_classes, BLOCKRIG_MT_properties, BLOCKRIG_MT_motions)
