"""Reads the stored Bedrock settings of a model and of its clips into the types of `core`."""

from bpy.types import Object

from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.settings import BedrockClipSettings, Event, EventKind
from ...core.formats.bedrock.behavior.item import ItemSettings
from ...core.formats.bedrock.behavior.mob import Drop, MobSettings, Spawning
from ...core.formats.bedrock.entity import attachable
from ...core.formats.bedrock.entity.equipment import Wearer
from ...core.formats.bedrock.gear.hold import Adjustment, Hold
from ...core.formats.bedrock.gear.item_shape import guessed_preset
from ...core.formats.bedrock.merge import MOLANG_FIELDS
from ...core.formats.bedrock.mob.look import Look
from ...core.linalg.arrays import Floats, rounded
from ...core.model.model import Model
from ...core.molang.language import Language
from .. import settings
from ..armatures import data_of, main_of
from ..read.clips import ClipEntry, markers_of
from ..read.members import locator_name
from ..settings.bedrock.gear import ADJUSTMENTS
from ..settings.versions import has_settings

_DISPLAY_DECIMALS = 4
_EVENT_OFFSET_DECIMALS = 5
_SETTING_DECIMALS = 4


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


def hold(armature: Object, model: Model, points: Floats) -> Hold | None:
    """Return how an item with these vertices is held, or None if no preset is to pose it."""
    stored = settings.of_model(armature)
    # A choice that only a newer release has reads as "".
    is_guessed = stored.held_as in ("AUTO", "")
    is_bound_by_hand = any(bone.binding and "item" not in bone.binding.lower() for bone in model.bones)
    if stored.held_as == "NONE" or stored.as_modelled or not len(points) or (is_guessed and is_bound_by_hand):
        return None
    groups = {view: getattr(stored, name) for view, name in ADJUSTMENTS.items()}
    adjustments = {view: Adjustment(own.location[:], own.rotation[:], own.scale) for view, own in groups.items()}
    return Hold(guessed_preset(model.name, points) if is_guessed else stored.held_as, is_guessed, adjustments)


def item_settings(armature: Object) -> ItemSettings:
    """Return the numbers of a weapon or of armour."""
    stored = settings.of_model(armature)
    return ItemSettings(stored.weapon_damage, stored.durability, stored.protection)


def armor_piece(obj: Object) -> str:
    """Return the slot that the user has chosen for an object of a set of armour, or an empty string."""
    slot = settings.of_object(obj).armor_piece if has_settings(obj) else ""
    return "" if slot == "auto" else str(slot)


def look(armature: Object) -> Look:
    """Return how the model turns its head. A variant has a head of its own, and its main model's other settings."""
    stored = settings.of_model(main_of(armature))
    bones = [bone for bone in data_of(armature).bones if has_settings(bone) and settings.of_bone(bone).is_head]
    limits = rounded([stored.look_sideways, stored.look_up_down], _SETTING_DECIMALS)
    return Look(stored.head_look, bones[0].name if bones else "", *limits)


def mob_settings(armature: Object) -> MobSettings:
    """Return the settings from which a mob's behaviour is written."""
    stored = settings.of_model(armature)
    width, height = rounded(stored.collision_size[:], _SETTING_DECIMALS)
    return MobSettings(
        preset=stored.preset,
        moves_by=stored.moves_by,
        health=stored.health,
        speed=round(stored.speed, _SETTING_DECIMALS),
        damage=stored.damage,
        tamed_with=stored.tamed_with,
        drops=tuple(Drop(drop.item, drop.fewest, drop.most) for drop in stored.drops),
        collision_size=(width, height),
        spawning=Spawning(stored.biome.strip(), stored.spawn_weight, stored.herd_size) if stored.spawns else None,
    )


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
    rests = {(each.name, each.frame): each.offset for each in stored.marker_times}
    markers = [(each.name, each.frame + rests.get((each.name, each.frame), 0)) for each in markers_of(armature, entry)]
    events = []
    for event in stored.events:
        frames = sorted(
            round(frame + event.offset, _EVENT_OFFSET_DECIMALS) for name, frame in markers if name == event.marker
        )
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
        has_no_role=stored.role == "NONE",
        stride=round(stored.stride, _SETTING_DECIMALS),
    )
