"""Reads the stored Bedrock settings of a model and of its clips into the types of `core`."""

from bpy.types import Object

from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.settings import BedrockClipSettings, Event, EventKind
from ...core.formats.bedrock.entity import attachable
from ...core.formats.bedrock.entity.equipment import Wearer
from ...core.formats.bedrock.merge import MOLANG_FIELDS
from ...core.linalg.arrays import rounded
from ...core.model.model import Model
from ...core.molang.language import Language
from .. import settings
from ..armatures import data_of
from ..read.clips import ClipEntry, markers_of
from ..read.members import locator_name

_DISPLAY_DECIMALS = 4
_EVENT_OFFSET_DECIMALS = 5


def attachment(armature: Object, model: Model, outline: list[Json], kind: str) -> attachable.Attachment:
    """Return the bindings and shifts that put the model on its holder.

    `outline` has the model's bones as a geometry file lists them. `kind` is "item" or "armor".
    """
    stored = settings.of_model(armature)
    if stored.as_modelled:
        return attachable.as_modelled(model, outline, kind, stored.armor_slot)
    return attachable.attach(model, outline, kind, stored.armor_slot)


def display_transforms(armature: Object) -> Json:
    """Return the JSON that says how a block is shown as an item, for each place where the model sets that."""
    return {display.context: _display_fields(display) for display in settings.of_model(armature).displays}


def _display_fields(display: settings.BlockrigDisplay) -> Json:
    fields: Json = {}
    # These are written even when they change nothing, because the game has its own defaults for each place.
    for name in ("translation", "rotation", "scale"):
        fields[name] = rounded(getattr(display, name), _DISPLAY_DECIMALS)
    for name in ("rotation_pivot", "scale_pivot"):
        pivot = rounded(getattr(display, name), _DISPLAY_DECIMALS)
        if any(pivot):
            fields[name] = pivot
    if display.context == "gui" and not display.fit_to_frame:
        fields["fit_to_frame"] = False
    return fields


def entity_fields(armature: Object) -> Json:
    """Return the fields of the client entity that the model's equipment settings decide."""
    stored = settings.of_model(armature)
    fields: Json = {"enable_attachables": stored.enable_attachables}
    if stored.hide_armor:
        fields["hide_armor"] = True
    if stored.held_item_ignores_lighting:
        fields["held_item_ignores_lighting"] = True
    return fields


def wearer(armature: Object) -> Wearer:
    """Return the bones and locators that an export would write, with the model's equipment settings.

    This reads no mesh, so a panel can call it each time that it is drawn.
    """
    stored = settings.of_model(armature)
    objects = [obj for obj in armature.children if obj.parent_type == "BONE" and not obj.hide_render]
    bones = data_of(armature).bones
    # An export keeps a bone that has an object, a parent or a child.
    used_names = {obj.parent_bone for obj in objects}
    for bone in bones:
        if bone.parent:
            used_names.update((bone.name, bone.parent.name))
    exported = [bone.name for bone in bones if bone.name in used_names or settings.of_bone(bone).always_export]
    locators = [locator_name(obj) for obj in objects if obj.type == "EMPTY"]
    return Wearer(exported, locators, stored.enable_attachables, stored.hide_armor)


def clip_settings(armature: Object, entry: ClipEntry) -> BedrockClipSettings:
    """Return a clip's playback settings and its events. An event happens at every marker that has its marker's name."""
    stored = entry.settings
    if stored is None:
        return BedrockClipSettings()
    molang = {}
    for field in MOLANG_FIELDS:
        if text := getattr(stored, field).strip():
            molang[field] = text
    markers = markers_of(armature, entry)
    events = []
    for event in stored.events:
        offset = round(event.offset, _EVENT_OFFSET_DECIMALS)
        frames = sorted(marker.frame + offset for marker in markers if marker.name == event.marker)
        events.append(
            Event(
                EventKind(event.kind),
                event.marker,
                tuple(frames),
                event.effect.strip(),
                event.locator.strip(),
                event.script.strip(),
                event.bind_to_actor,
                settings.parse_stored_json(event.foreign, event.marker),
                event.effect_id.strip(),
            )
        )
    return BedrockClipSettings(
        stored.override_previous_animation,
        molang,
        tuple(bone.name for bone in stored.relative_to_entity),
        tuple(events),
        is_endless=stored.endless,
        condition=stored.condition.strip(),
        view=stored.view,
        language=Language(stored.written_for),
    )
