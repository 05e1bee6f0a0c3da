"""A clip's settings for Epic Fight and TiedUp, in the Clips panel.

A setting that the target cannot use is hidden. It still shows while it holds something, so that it can be cleared.
"""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...core.formats.epicfight.choices import EVENT_FIELDS, NUMBERS_OF_ATTACKS
from ...core.formats.epicfight.settings import PHASE_TIMES, ClipClass
from ...core.targets import Feature
from ...operators.clips import SelectedClip
from ...scene import settings
from ...scene.settings.clip import ROLES
from ..base import target_of
from ..widgets import button, checkboxes, clip_section, fields, marker_fields, paragraph
from .lists import add_button, entry_boxes, owner_row, remove_button

_LABEL_COLUMN_SHARE = 0.4
"""The share of the width that Blender gives to the column of labels."""


def draw_clip(layout: UILayout, context: Context, clip: SelectedClip) -> None:
    """Draw the clip's class and the sections that its target uses."""
    stored = clip.stored
    target = target_of(clip.armature)
    clip_class = _class_of(clip)
    _draw_class_menu(layout, stored, clip_class)
    if settings.of_model(clip.armature).mob_patches:
        layout.prop(stored, "role")
    # An imported constructor has its transition in its text.
    layout.prop(stored, "imported_command" if clip_class is ClipClass.IMPORTED else "transition")
    if target.has(Feature.ATTACKS) and clip_class is ClipClass.ACTION:
        layout.prop(stored, "input_lock", text="Lock (auto)" if stored.input_lock < 0 else "Input Lock")
    if target.has(Feature.ITEM_BINDINGS) or stored.bindings:
        _draw_bindings_section(layout, context, clip)
    if (target.has(Feature.ATTACKS) and clip_class.is_attack) or stored.phases:
        _draw_phases_section(layout, clip)


def draw_advanced_clip(layout: UILayout, _context: Context, clip: SelectedClip) -> None:
    """Draw the clip's properties, events, layer and first-person view."""
    stored, target = clip.stored, target_of(clip.armature)
    checkboxes(layout, stored, "overlay")
    _draw_properties_section(layout, clip)
    if target.has(Feature.CLIP_ACTIONS) or stored.triggers:
        _draw_events_section(layout, clip)
    _draw_layer_section(layout, clip)
    if target.has(Feature.FIRST_PERSON):
        _draw_first_person_section(layout, clip)


def role_labels(armature: Object) -> dict[str, str]:
    """Return the name of the role of each clip that has one, if a mob goes by them."""
    from ...scene.playback.roles import listed_roles

    if not any(mob.goes_by_roles for mob in settings.of_model(armature).mob_patches):
        return {}
    labels = {identifier: label for identifier, label, *_ in ROLES}
    return {name: labels[role] for name, role in listed_roles(armature).items()}


def _class_of(clip: SelectedClip) -> ClipClass:
    """Return the class that the user has chosen, or else the one that the clip's use calls for."""
    from ...scene.epicfight.read_combat import class_by_use

    by_use, _ = class_by_use(clip.armature, clip.stored, target_of(clip.armature))
    return by_use if by_use and not clip.stored.is_property_set("clip_class") else ClipClass(clip.stored.clip_class)


def _draw_class_menu(layout: UILayout, stored: settings.BlockrigClip, clip_class: ClipClass) -> None:
    """Draw Class as a menu that looks like the property, because the property would offer every target's classes."""
    split = layout.split(factor=_LABEL_COLUMN_SHARE)
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text="Class")
    text = UILayout.enum_item_name(stored, "clip_class", clip_class)
    owner_row(split, stored).menu("BLOCKRIG_MT_clip_classes", text=text)


def _draw_bindings_section(layout: UILayout, context: Context, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Bindings", "bindings", len(clip.stored.bindings))
    if body is None:
        return
    for binding, box in entry_boxes(body, clip.stored, "bindings", heading="role"):
        _draw_binding(box, context, settings.of_model(clip.armature), binding)
    add_button(body, clip.stored, "bindings", "Bind to a Motion")


def _draw_binding(layout: UILayout, context: Context, model: settings.BlockrigModel, binding: Any) -> None:
    from ...core.formats.epicfight.pack import tiedup_items

    layout.prop_search(binding, "item", model, "tiedup_items", results_are_suggestions=True)
    if binding.role in tiedup_items.ONE_SHOTS:
        return
    row = owner_row(layout, binding)
    row.prop(binding, "motion")
    row.menu("BLOCKRIG_MT_motions", text="", icon="DOWNARROW_HLT")
    if binding.role == "OVERLAY":
        paragraph(layout, context, ", ".join(binding.joints.keys()) or "It overlays the joints that the clip moves.")
        owner_row(layout, binding).operator("blockrig.use_selected_bones")
    button(layout, "blockrig.preview_overlays", {"motion": binding.motion, "base": ""}, icon="PLAY")


def _draw_phases_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Phases", "phases", len(clip.stored.phases))
    if body is None:
        return
    for phase, box in entry_boxes(body, clip.stored, "phases", heading="hand"):
        marker_fields(box, clip, phase, *PHASE_TIMES)
        _draw_joint_field(box, clip, phase)
        box.prop(phase, "box_size")
        if any(phase.box_size):
            fields(box, phase, "box_center", "box_count")
        else:
            box.prop(phase, "collider")
    row = body.row(align=True)
    button(row, "blockrig.add_phase", {"of_scene": clip.of_scene}, icon="ADD")
    name = (clip.stored.name or "scene") if clip.of_scene else ""
    button(row, "blockrig.suggest_phases", {"clip": name})


def _draw_properties_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Properties", "properties")
    if body is None:
        return
    stored = clip.stored
    for index, value in enumerate(stored.property_values):
        row = owner_row(body, stored)
        row.use_property_split = False
        row.prop(value, "number" if value.key in NUMBERS_OF_ATTACKS else "flag", text=value.key)
        remove_button(row, "property_values", index)
    owner_row(body, stored).menu("BLOCKRIG_MT_properties", icon="ADD")

    has_clip_actions = target_of(clip.armature).has(Feature.CLIP_ACTIONS)
    for nudge, box in entry_boxes(body, stored, "nudges", heading="kind"):
        _draw_joint_field(box, clip, nudge)
        box.prop(nudge, "amount")
    if has_clip_actions:
        add_button(body, stored, "nudges", "Nudge a Joint")
    if has_clip_actions or stored.play_speed != 1 or stored.loop_start or stored.loop_end:
        body.prop(stored, "play_speed")
        marker_fields(body, clip, stored, "loop_start", "loop_end")
    if has_clip_actions or stored.properties_json:
        body.prop(stored, "properties_json", placeholder="JSON")


def _draw_events_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Events", "triggers", len(clip.stored.triggers))
    if body is None:
        return
    for trigger, box in entry_boxes(body, clip.stored, "triggers", heading="action"):
        box.prop(trigger, "when")
        if trigger.when == "MARKER":
            marker_fields(box, clip, trigger, "marker")
        elif trigger.when == "WINDOW":
            marker_fields(box, clip, trigger, "marker", "end_marker")
        fields(box, trigger, *EVENT_FIELDS[trigger.action], "side")
    button(body, "blockrig.add_trigger", {"of_scene": clip.of_scene}, icon="ADD")


def _draw_layer_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Layer", "layer")
    if body is None:
        return
    layer = clip.stored.layer
    model = settings.of_model(clip.armature)
    checkboxes(body, layer, "is_multilayer")
    for label, half in (("Base", layer), ("Composite", layer.composite))[: 1 + layer.is_multilayer]:
        if layer.is_multilayer:
            body.label(text=label)
        fields(body, half, "layer", "priority")
        for mask_use, box in entry_boxes(body, half, "masks", heading="motion"):
            box.prop_search(mask_use, "mask", model, "joint_masks", results_are_suggestions=True)
        add_button(body, half, "masks", "Limit to a Mask")

    for trail, box in entry_boxes(body, layer, "trails", heading="hand"):
        marker_fields(box, clip, trail, "marker", "end_marker")
        _draw_joint_field(box, clip, trail)
        box.prop(trail, "own_look")
        if trail.own_look:
            fields(box, trail, "color", "begin_pos", "end_pos", "lifetime", "interpolations")
        fields(box, trail, "fade_time", "texture_path", "particle_type")
    add_button(body, layer, "trails", "Add Trail")


def _draw_first_person_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "First Person", "first_person")
    if body is None:
        return
    first_person = clip.stored.first_person
    fields(body, first_person, "action", "camera", "root", "visible_parts", "sync_frame", "limit_view")
    if first_person.limit_view:
        fields(body, first_person, "pitch_range", "yaw_range")


def _draw_joint_field(layout: UILayout, clip: SelectedClip, owner: Any) -> None:
    layout.prop_search(owner, "joint", clip.armature.data, "bones")
