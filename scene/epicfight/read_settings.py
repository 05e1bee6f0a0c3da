"""Reads the Epic Fight and TiedUp settings into core types."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ...core import names
from ...core.files.json_read import Json
from ...core.formats.epicfight.animation.layers import KEEP_CHILDREN
from ...core.formats.epicfight.choices import NUMBERS_OF_ATTACKS
from ...core.formats.epicfight.settings import (
    PHASE_MARKS,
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
from .. import settings
from ..armatures import data_of
from ..read.clips import ClipEntry, markers_of

_ACTION_FIELDS = {
    "play_sound": ("sound", "volume", "pitch", "category"),
    "spawn_particle": ("particle", "at", "count", "speed"),
    "apply_effect": ("effect", "amplifier", "ambient", "show_particles", "show_icon"),
    "damage_entity": ("", "source"),
}
"""The field that takes the id, then those that are written unless they have their default."""
_AFTER_SKINNING = {"ARMATURE", "TRIANGULATE", "EDGE_SPLIT", "WEIGHTED_NORMAL", "UV_WARP", "CLOTH", "COLLISION", "MASK"}


def clip_settings(armature: Object, entry: ClipEntry) -> EpicFightClipSettings:
    stored, name, markers = entry.settings, entry.name, markers_of(armature, entry)
    if stored is None:
        return EpicFightClipSettings()
    frames = defaultdict(list)
    for marker in markers:
        frames[marker.name].append(float(marker.frame))
    return EpicFightClipSettings(
        ClipClass(stored.clip_class),
        stored.transition,
        stored.input_lock if stored.input_lock >= 0 else None,
        stored.overlay,
        stored.imported_command,
        settings.stored_json(stored.properties_json, f"The properties of {name}"),
        values=_values(stored),
        loop_section=(stored.loop_start, stored.loop_end),
        triggers=tuple(
            Trigger(each.when, (each.marker, each.end_marker), each.side, _action(each)) for each in stored.triggers
        ),
        phases=tuple(map(_phase, stored.phases)),
        layer=_layer(stored.layer),
        bindings=tuple(
            Binding(each.role, each.motion.strip(), each.item.strip(), tuple(joint.name for joint in each.joints))
            for each in stored.bindings
        ),
        first_person=_first_person(stored.first_person),
        markers={marker: tuple(sorted(each)) for marker, each in frames.items()},
        has_bedrock_events=bool(stored.events),
    )


def masks(armature: Object) -> list[tuple[str, Json]]:
    def written(mask: Any) -> Json:
        modifiers = {joint.name: KEEP_CHILDREN for joint in mask.joints if joint.keep_child_locrot}
        return {"joints": [joint.name for joint in mask.joints]} | ({"bind_modifiers": modifiers} if modifiers else {})

    return [(mask.name, written(mask)) for mask in settings.of_model(armature).joint_masks]


def items(armature: Object) -> list[Item]:
    def header(item: Any) -> Json:
        fields = {name: getattr(item, name).strip() for name in ("type", "display_name", "model")}
        return {name: each for name, each in (fields | {"regions": _words(item.regions.upper())}).items() if each}

    stored = settings.of_model(armature).tiedup_items
    return [Item(item.name.strip(), header(item), item.pose_priority) for item in stored]


def motions(armature: Object) -> dict[str, Json]:
    stored = settings.of_model(armature).living_motions
    return {each.name: {"description": each.description or each.name} | _changed(each, "category") for each in stored}


def look(stored: Any) -> Json:
    return _changed(stored, "transparent", "texture_path", "color")


def cloth(obj: Object) -> Cloth | None:
    stored = settings.of_object(obj).cloth
    groups: Any = obj.vertex_groups
    simulated = (getattr(each, "settings", None) for each in obj.modifiers if each.type == "CLOTH")
    candidates = [
        stored.pin_group,
        *(each.vertex_group_mass for each in simulated if each),
        *(group.name for group in groups if group.name.lower() in ("pin", "pins", "pinned")),
    ]
    if not (group := next(filter(None, candidates), None)):
        return None
    numbers = rounded([stored.gravity, stored.softness], 4)
    fields = _changed(stored, "particle_mass", "self_collision")
    return Cloth(group, stored.item.strip(), stored.joint, stored.collider, numbers[0], numbers[1], fields)


def skinning_findings(obj: Object, armature: Object) -> Iterator[Finding]:
    """The game only blends matrices by weight."""
    modifiers: list[Any] = [each for each in obj.modifiers if each.show_viewport]
    skinning = [each for each in modifiers if each.type == "ARMATURE" and each.object == armature]
    faults = ["an Armature modifier that is switched off"] * (not skinning and obj.parent_type != "ARMATURE")
    for each in skinning[:1]:
        faults += ["Preserve Volume"] * each.use_deform_preserve_volume
        faults += ["envelopes"] * (each.use_bone_envelopes or not each.use_vertex_groups)
        faults += ["a vertex group on its Armature modifier"] * bool(each.vertex_group)
        later = modifiers[modifiers.index(each) + 1 :]
        faults += [f'"{other.name}" after the armature' for other in later if other.type not in _AFTER_SKINNING]
    faults += ["two Armature modifiers"] * (len(skinning) > 1)
    bones: list[Any] = [data_of(armature).bones.get(group.name) for group in obj.vertex_groups]
    faults += [
        f'the bendy bone "{bone.name}"' for bone in bones if bone and bone.use_deform and bone.bbone_segments > 1
    ]
    if faults:
        message = f'"{obj.name}" has {" and ".join(faults)}, so the game bends it differently from Blender.'
        yield codes.SKIN_DIFFERS(message, object=obj.name)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _plain(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value if isinstance(value, bool) else rounded(floats(value), 4)


def _changed(group: Any, *fields: str) -> Json:
    def default(name: str) -> Any:
        described = group.bl_rna.properties[name]
        return described.default_array if getattr(described, "is_array", False) else described.default

    return {name: value for name in fields if (value := _plain(getattr(group, name))) != _plain(default(name))}


def _values(stored: settings.BlockrigClip) -> Json:
    values = {
        each.key: rounded(each.number, 4 * (each.key != "extra_colliders"))
        if each.key in NUMBERS_OF_ATTACKS
        else each.flag
        for each in stored.property_values
    }
    nudges = [
        {"type": f"tiedup:joint_{each.kind}_offset", "joint": each.joint}
        | dict(zip(("pitch", "yaw", "roll") if each.kind == "rotation" else "xyz", _plain(each.amount), strict=True))
        for each in stored.nudges
    ]
    if nudges:
        values["pose_modifier"] = nudges[0] if len(nudges) == 1 else {"type": "tiedup:chain", "modifiers": nudges}
    if stored.play_speed != 1:
        values["play_speed_modifier"] = {"type": "tiedup:constant_factor", "factor": _plain(stored.play_speed)}
    return values


def _action(trigger: Any) -> Json:
    id_field, *optional = _ACTION_FIELDS[trigger.action]
    action: Json = {"type": f"tiedup:{trigger.action}"}
    if id_field:
        action[id_field] = names.qualified(trigger.game_id.strip(), "minecraft")
    if required := {"apply_effect": "duration_ticks", "damage_entity": "amount"}.get(trigger.action):
        action[required] = _plain(getattr(trigger, required))
    offsets = zip("xyz", _plain(trigger.offset), strict=True) if trigger.action == "spawn_particle" else ()
    return action | _changed(trigger, *optional) | {f"offset_{axis}": each for axis, each in offsets if each}


def _phase(stored: Any) -> Phase:
    box = (*stored.box_size, *stored.box_center) if any(stored.box_size) else ()
    markers = tuple(getattr(stored, mark) for mark in PHASE_MARKS)
    return Phase(markers, stored.hand, stored.joint, stored.collider.strip(), box, stored.box_count)


def _layer(stored: Any) -> Layer:
    def trail(each: Any) -> Trail:
        fields = {"joint": each.joint} | _changed(each, "fade_time", "texture_path", "particle_type")
        if each.own_look:
            fields |= {
                name: _plain(getattr(each, name)) for name in ("begin_pos", "end_pos", "lifetime", "interpolations")
            }
            fields["color"] = rounded(floats(each.color) * 255, 0)
        else:
            fields["item_skin_hand"] = each.hand.lower()
        return Trail((each.marker, each.end_marker), fields)

    masks = tuple((each.motion.strip() or "ALL", each.mask.strip()) for each in stored.masks)
    return Layer(_changed(stored, "layer", "priority"), masks, tuple(map(trail, stored.trails)))


def _first_person(stored: Any) -> FirstPerson:
    fields = _changed(stored, "root", "sync_frame")
    if parts := _words(stored.visible_parts):
        fields["visibilities"] = {"others": False} | dict.fromkeys(parts, True)
    if stored.limit_view:
        fields["limited_view_degrees"] = {"xRot": _plain(stored.pitch_range), "yRot": _plain(stored.yaw_range)}
    return FirstPerson(stored.action.name if stored.action else "", stored.camera.name if stored.camera else "", fields)
