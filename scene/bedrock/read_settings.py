"""Reads what an armature's settings say about its Bedrock pack."""

from bpy.types import Object

from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.settings import BedrockClipSettings, Event, EventKind
from ...core.formats.bedrock.entity import attachable
from ...core.formats.bedrock.entity.equipment import Wearer
from ...core.formats.bedrock.merge import MOLANG_FIELDS
from ...core.linalg.arrays import rounded
from ...core.model.model import Model
from .. import settings
from ..armatures import data_of
from ..read.clips import ClipEntry, markers_of
from ..read.members import locator_name

_DISPLAY_DEFAULTS = {"translation": 0, "rotation": 0, "scale": 1, "rotation_pivot": 0, "scale_pivot": 0}


def attachment(armature: Object, model: Model, outline: list[Json], kind: str) -> attachable.Attachment:
    stored = settings.of_model(armature)
    return (attachable.as_modelled if stored.as_modelled else attachable.attach)(
        model, outline, kind, stored.armor_slot
    )


def display_transforms(armature: Object) -> Json:
    def fields(display: settings.BlockrigDisplay) -> Json:
        vectors = {name: rounded(getattr(display, name), 4) for name in _DISPLAY_DEFAULTS}
        # Left out, the first three would not be neutral but the game's own for that place.
        written = {name: each for name, each in vectors.items() if any(each) or not name.endswith("pivot")}
        return written | ({"fit_to_frame": False} if display.context == "gui" and not display.fit_to_frame else {})

    return {display.context: fields(display) for display in settings.of_model(armature).displays}


def entity_fields(armature: Object) -> Json:
    stored = settings.of_model(armature)
    switched_on = {name: True for name in ("hide_armor", "held_item_ignores_lighting") if getattr(stored, name)}
    return {"enable_attachables": stored.enable_attachables, **switched_on}


def wearer(armature: Object) -> Wearer:
    """The bones and locators that an export would write, found without reading any mesh."""
    stored = settings.of_model(armature)
    parts = [obj for obj in armature.children if obj.parent_type == "BONE" and not obj.hide_render]
    bones = data_of(armature).bones
    linked = {name for bone in bones if bone.parent for name in (bone.name, bone.parent.name)}
    linked |= {obj.parent_bone for obj in parts}
    kept = [bone.name for bone in bones if bone.name in linked or settings.of_bone(bone).always_export]
    locators = [locator_name(obj) for obj in parts if obj.type == "EMPTY"]
    return Wearer(kept, locators, stored.enable_attachables, stored.hide_armor)


def clip_settings(armature: Object, entry: ClipEntry) -> BedrockClipSettings:
    stored, markers = entry.settings, markers_of(armature, entry)
    if stored is None:
        return BedrockClipSettings()
    events = (
        Event(
            EventKind(event.kind),
            event.marker,
            tuple(sorted(marker.frame + round(event.offset, 5) for marker in markers if marker.name == event.marker)),
            event.effect.strip(),
            event.locator.strip(),
            event.script.strip(),
            event.bind_to_actor,
            settings.stored_json(event.foreign, event.marker),
            event.effect_id.strip(),
        )
        for event in stored.events
    )
    return BedrockClipSettings(
        stored.override_previous_animation,
        {field: text for field in MOLANG_FIELDS if (text := getattr(stored, field).strip())},
        tuple(item.name for item in stored.relative_to_entity),
        tuple(events),
        is_endless=stored.endless,
        condition=stored.condition.strip(),
        view=stored.view,
    )
