"""Reads the stored Epic Fight and TiedUp settings, and a mesh's skinning settings, into core types and JSON.

A parameter named `stored` is one of the property groups in `scene/settings/`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core import names
from ...core.files.json_read import Json
from ...core.formats.epicfight.animation.layers import KEEP_CHILDREN
from ...core.formats.epicfight.choices import NUMBERS_OF_ATTACKS
from ...core.formats.epicfight.settings import (
    PHASE_TIMES,
    Binding,
    ClipClass,
    Cloth,
    EpicFightClipSettings,
    FirstPerson,
    Item,
    Layer,
    Phase,
    Trail,
    Trigger,
)
from ...core.linalg.arrays import floats, rounded
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import listed
from .. import settings
from ..armatures import data_of
from ..read.clips import ClipEntry, markers_of

_DECIMALS = 4
_PIN_GROUP_NAMES = ("pin", "pins", "pinned")
"""A vertex group with one of these names, in any case, makes its mesh cloth."""
_HARMLESS_MODIFIERS = {"TRIANGULATE", "EDGE_SPLIT", "WEIGHTED_NORMAL", "UV_WARP", "CLOTH", "COLLISION", "MASK"}
"""The types of modifier that may come after the Armature modifier without a warning."""


def clip_settings(armature: Object, entry: ClipEntry) -> EpicFightClipSettings:
    """Return the settings and the markers of a clip, or the defaults if it has no stored settings."""
    stored = entry.settings
    if stored is None:
        return EpicFightClipSettings()
    return EpicFightClipSettings(
        clip_class=ClipClass(stored.clip_class),
        transition=stored.transition,
        input_lock=stored.input_lock if stored.input_lock >= 0 else None,
        overlay=stored.overlay,
        imported_command=stored.imported_command,
        properties=settings.parse_stored_json(stored.properties_json, f"The properties of {entry.name}"),
        values=_panel_properties(stored),
        loop_section=(stored.loop_start, stored.loop_end),
        triggers=tuple(map(_trigger, stored.triggers)),
        phases=tuple(map(_phase, stored.phases)),
        layer=_layer(stored.layer),
        bindings=tuple(map(_binding, stored.bindings)),
        first_person=_first_person(stored.first_person),
        markers=_marker_frames(armature, entry),
        imported_late=frozenset(each.frame + each.offset for each in stored.marker_times if each.is_late),
        is_class_chosen=stored.is_property_set("clip_class"),
        has_bedrock_events=bool(stored.events),
    )


def joint_masks(armature: Object) -> list[tuple[str, Json, Json]]:
    """Return the name of each of the model's joint masks, with the content of its file and what `imported` gives."""
    return [(each.name, mask_json(each), imported(each)) for each in settings.of_model(armature).joint_masks]


def imported(stored: Any) -> Json:
    """Return what a list's entry remembers of its import, which is empty if it was made in Blender."""
    return settings.parse_stored_json(stored.imported, stored.name)


def items(armature: Object) -> list[Item]:
    """Return the TiedUp items that the model lists."""
    return [_item(stored) for stored in settings.of_model(armature).tiedup_items]


def living_motions(armature: Object) -> dict[str, Json]:
    """Return the content of the file of each of the model's own living motions, by the motion's name."""
    contents = {}
    for stored in settings.of_model(armature).living_motions:
        fields = {"description": stored.description or stored.name} | _changed_fields(stored, "category")
        contents[stored.name] = {key: value for key, value in imported(stored).items() if key != "category"} | fields
    return contents


def render_properties(stored: Any) -> Json:
    """Return the `render_properties` of a model or a mesh, without those that have their default."""
    return _changed_fields(stored, "transparent", "texture_path", "color")


def cloth(obj: Object) -> Cloth | None:
    """Return the cloth settings of a mesh, or None if it has no pin group and so is not cloth."""
    pin_group = _pin_group(obj)
    if not pin_group:
        return None
    stored = settings.of_object(obj).cloth
    return Cloth(
        pin_group=pin_group,
        item=stored.item.strip(),
        joint=stored.joint,
        collider=stored.collider,
        gravity=_json_value(stored.gravity),
        softness=_json_value(stored.softness),
        fields=_changed_fields(stored, "particle_mass", "self_collision"),
    )


def skinning_findings(obj: Object, armature: Object) -> Iterator[Finding]:
    """Yield a warning if Blender bends the mesh in a way that the game cannot, which only blends joints by weight."""
    modifiers: list[Any] = [modifier for modifier in obj.modifiers if modifier.show_viewport]
    skinning = [modifier for modifier in modifiers if modifier.type == "ARMATURE" and modifier.object == armature]
    if not skinning and obj.parent_type != "ARMATURE":
        template = 'The Armature modifier of "{object}" is off in the viewport, but the game will bend the mesh.'
        remedy = "Switch the modifier on for the viewport, to see what the game will show."
        yield codes.SKIN_DIFFERS(template, args={"object": obj.name}, remedy=remedy, object=obj.name)
        return

    causes = _unsupported_modifier_settings(modifiers, skinning) + _bendy_bones(obj, armature)
    if causes:
        yield codes.SKIN_DIFFERS(
            '"{object}" will bend differently in the game, because of these settings of its Armature modifier, later '
            "modifiers or bendy bones: {causes}.",
            args={"object": obj.name, "causes": listed(causes)},
            remedy="Use one Armature modifier with its default settings, last in the stack, and bones of one segment.",
            object=obj.name,
        )


def _unsupported_modifier_settings(modifiers: list[Any], skinning: list[Any]) -> list[str]:
    """Return the labels of the first Armature modifier's settings, and the later modifiers, that the game lacks."""
    if not skinning:
        return []
    first = skinning[0]
    causes = []
    if first.use_deform_preserve_volume:
        causes.append("Preserve Volume")
    if first.use_bone_envelopes:
        causes.append("Bind To Bone Envelopes")
    if not first.use_vertex_groups:
        causes.append("Bind To Vertex Groups")
    if first.vertex_group:
        causes.append("Vertex Group")
    for later in modifiers[modifiers.index(first) + 1 :]:
        is_other_armature = later.type == "ARMATURE" and later not in skinning
        if later.type not in _HARMLESS_MODIFIERS and not is_other_armature:
            causes.append(later.name)
    return causes


def _bendy_bones(obj: Object, armature: Object) -> list[str]:
    """Return the names of the deform bones that have several segments and a vertex group in the mesh."""
    bones: list[Any] = [data_of(armature).bones.get(group.name) for group in obj.vertex_groups]
    return [bone.name for bone in bones if bone and bone.use_deform and bone.bbone_segments > 1]


def _pin_group(obj: Any) -> str:
    """Return the mesh's Pin Group, or that of a Cloth modifier, or a group that is named like one, or ""."""
    chosen: str = settings.of_object(obj).cloth.pin_group
    if chosen:
        return chosen
    for modifier in obj.modifiers:
        if modifier.type == "CLOTH" and modifier.settings and modifier.settings.vertex_group_mass:
            return str(modifier.settings.vertex_group_mass)
    for group in obj.vertex_groups:
        if group.name.lower() in _PIN_GROUP_NAMES:
            return str(group.name)
    return ""


def words_in(text: str) -> list[str]:
    """Return the entries of a typed list, which spaces, commas or semicolons separate."""
    return re.findall(r"[^\s,;]+", text)


def _json_value(value: Any) -> Any:
    """Return the value of a setting as it is written: text is stripped, and numbers and vectors are rounded."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return value
    return rounded(floats(value), _DECIMALS)


def _changed_fields(stored: Any, *setting_names: str) -> Json:
    """Return those of the named settings that differ from their defaults. A setting has the name of its field."""
    fields = {}
    for name in setting_names:
        definition = stored.bl_rna.properties[name]
        default = definition.default_array if getattr(definition, "is_array", False) else definition.default
        value = _json_value(getattr(stored, name))
        if value != _json_value(default):
            fields[name] = value
    return fields


def _marker_frames(armature: Object, entry: ClipEntry) -> dict[str, tuple[float, ...]]:
    frames_by_name = defaultdict(list)
    offsets = {(each.name, each.frame): each.offset for each in entry.settings.marker_times} if entry.settings else {}
    for marker in markers_of(armature, entry):
        frames_by_name[marker.name].append(marker.frame + offsets.get((marker.name, marker.frame), 0.0))
    return {name: tuple(sorted(frames)) for name, frames in frames_by_name.items()}


def mask_json(stored: Any) -> Json:
    """Return the content of a joint mask's file."""
    content: Json = {"joints": [joint.name for joint in stored.joints]}
    modifiers = {joint.name: KEEP_CHILDREN for joint in stored.joints if joint.keep_child_locrot}
    if modifiers:
        content["bind_modifiers"] = modifiers
    return content


def _item(stored: Any) -> Item:
    fields = {
        "type": stored.type.strip(),
        "display_name": stored.display_name.strip(),
        "model": stored.model.strip(),
        "regions": words_in(stored.regions.upper()),
    }
    header = {key: value for key, value in fields.items() if value}
    return Item(stored.name.strip(), header, stored.pose_priority, imported(stored))


def _panel_properties(stored: settings.BlockrigClip) -> Json:
    """Return the properties that the controls of a clip's panel set, apart from those that need a marker."""
    properties = {}
    for entry in stored.property_values:
        if entry.key == "extra_colliders":
            properties[entry.key] = rounded(entry.number, 0)
        elif entry.key in NUMBERS_OF_ATTACKS:
            properties[entry.key] = _json_value(entry.number)
        else:
            properties[entry.key] = entry.flag

    nudges = [_nudge_json(nudge) for nudge in stored.nudges]
    if len(nudges) == 1:
        properties["pose_modifier"] = nudges[0]
    elif nudges:
        properties["pose_modifier"] = {"type": "tiedup:chain", "modifiers": nudges}
    if stored.play_speed != 1:
        properties["play_speed_modifier"] = {"type": "tiedup:constant_factor", "factor": _json_value(stored.play_speed)}
    return properties


def _nudge_json(stored: Any) -> Json:
    axes = ("pitch", "yaw", "roll") if stored.kind == "rotation" else ("x", "y", "z")
    amounts = dict(zip(axes, _json_value(stored.amount), strict=True))
    return {"type": f"tiedup:joint_{stored.kind}_offset", "joint": stored.joint} | amounts


def _trigger(stored: Any) -> Trigger:
    return Trigger(stored.when, (stored.marker, stored.end_marker), stored.side, _action_json(stored))


def _action_json(stored: Any) -> Json:
    """Return what an event does, with the fields that its action requires and the optional ones that are changed."""
    action: Json = {"type": f"tiedup:{stored.action}"}
    game_id = names.qualified(stored.game_id.strip(), "minecraft")
    match stored.action:
        case "play_sound":
            action["sound"] = game_id
            action |= _changed_fields(stored, "volume", "pitch", "category")
        case "spawn_particle":
            action["particle"] = game_id
            action |= _changed_fields(stored, "at", "count", "speed")
            for axis, offset in zip("xyz", _json_value(stored.offset), strict=True):
                if offset:
                    action[f"offset_{axis}"] = offset
        case "apply_effect":
            action["effect"] = game_id
            action["duration_ticks"] = stored.duration_ticks
            action |= _changed_fields(stored, "amplifier", "ambient", "show_particles", "show_icon")
        case "damage_entity":
            action["amount"] = _json_value(stored.amount)
            action |= _changed_fields(stored, "source")
    return action


def _phase(stored: Any) -> Phase:
    return Phase(
        markers=tuple(getattr(stored, mark) for mark in PHASE_TIMES),
        hand=stored.hand,
        joint=stored.joint,
        collider=stored.collider.strip(),
        box=(*stored.box_size, *stored.box_center) if any(stored.box_size) else (),
        box_count=stored.box_count,
    )


def _binding(stored: Any) -> Binding:
    joints = tuple(joint.name for joint in stored.joints)
    return Binding(stored.role, stored.motion.strip(), stored.item.strip(), joints)


def _layer(stored: Any) -> Layer:
    composite = _layer_half(stored.composite) if stored.is_multilayer else None
    return replace(_layer_half(stored), trails=tuple(map(_trail, stored.trails)), composite=composite)


def _layer_half(stored: Any) -> Layer:
    masks = tuple((entry.motion.strip() or "ALL", entry.mask.strip()) for entry in stored.masks)
    return Layer(_changed_fields(stored, "layer", "priority"), masks)


def _trail(stored: Any) -> Trail:
    fields = {"joint": stored.joint} | _changed_fields(stored, "fade_time", "texture_path", "particle_type")
    if stored.own_look:
        for name in ("begin_pos", "end_pos", "lifetime", "interpolations"):
            fields[name] = _json_value(getattr(stored, name))
        fields["color"] = rounded(floats(stored.color) * 255, 0)
    else:
        fields["item_skin_hand"] = stored.hand.lower()
    return Trail((stored.marker, stored.end_marker), fields)


def _first_person(stored: Any) -> FirstPerson:
    fields = _changed_fields(stored, "root", "sync_frame")
    visible_parts = words_in(stored.visible_parts)
    if visible_parts:
        fields["visibilities"] = {"others": False} | dict.fromkeys(visible_parts, True)
    if stored.limit_view:
        fields["limited_view_degrees"] = {
            "xRot": _json_value(stored.pitch_range),
            "yRot": _json_value(stored.yaw_range),
        }
    return FirstPerson(
        action=stored.action.name if stored.action else "",
        camera=stored.camera.name if stored.camera else "",
        fields=fields,
    )
