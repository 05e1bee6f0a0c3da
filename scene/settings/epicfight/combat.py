"""The settings of Epic Fight's move sets, mob patches and armour."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Object, PropertyGroup

from ....core.formats.epicfight.choices import FACTIONS, STYLES, WEAPON_CATEGORIES
from ..common import enum_items

_HUMANOID = (
    ("AUTO", "Auto", "Humanoid if the armature is the biped", 0),
    ("YES", "Humanoid", "Its attacks can depend on what it holds", 1),
    ("NO", "Creature", "It always has the same attacks", 2),
)


def imported_files() -> Any:
    """Return the property that remembers the files from which a setting was imported."""
    return StringProperty(description="What it was imported from, as JSON", options={"HIDDEN"})


def worn_as() -> Any:
    """Return the property that makes meshes the armour of an item."""
    return StringProperty(
        name="Worn As", description="The id of the item whose armour this is, such as minecraft:iron_helmet"
    )


def _place(name: str, default: tuple[float, ...], description: str) -> Any:
    return FloatVectorProperty(name=name, description=description, default=default, subtype="XYZ")


class BlockrigClipUse(PropertyGroup):
    """One of the model's clips, or else a clip of the game or of another pack."""

    action: PointerProperty(name="Clip", description="One of the model's clips", type=Action)
    identifier: StringProperty(
        name="Id", description="The id of a clip from elsewhere, such as one of Epic Fight's own"
    )


class _Numbers:
    impact: FloatProperty(name="Impact", description="How long a hit stuns. It adds to a base of 0.5", default=1)
    max_strikes: IntProperty(name="Targets", description="How many more targets one swing can hit", default=1)
    armor_negation: FloatProperty(name="Armour Negation", description="The per cent of armour that a hit ignores")


class BlockrigWeapon(PropertyGroup, _Numbers):
    """An item that uses a move set. Its `name` is the item's id."""

    damage_bonus: FloatProperty(name="Damage Bonus", description="What the item adds to the damage of an attack")
    speed_bonus: FloatProperty(name="Speed Bonus", description="What the item adds to the speed of an attack")
    color: FloatVectorProperty(
        name="Trail",
        description="The colour of the item's trail",
        subtype="COLOR_GAMMA",
        default=(1, 1, 1),
        min=0,
        max=1,
    )
    imported: imported_files()


class BlockrigMoveSet(PropertyGroup):
    """A weapon type. Its `name` is the type's id, with or without a namespace."""

    category: EnumProperty(
        name="Category",
        description="The kind of weapon, which decides the skills that work with it",
        items=enum_items(*WEAPON_CATEGORIES),
    )
    style: EnumProperty(
        name="Style", description="Whether the weapon takes one hand or both", items=enum_items(*STYLES)
    )
    combo: CollectionProperty(type=BlockrigClipUse)
    dash: PointerProperty(name="Dash", type=BlockrigClipUse)
    air: PointerProperty(name="Air", type=BlockrigClipUse)
    idle: PointerProperty(name="Hold", type=BlockrigClipUse)
    walk: PointerProperty(name="Walk", type=BlockrigClipUse)
    run: PointerProperty(name="Run", type=BlockrigClipUse)
    block: PointerProperty(name="Block", type=BlockrigClipUse)
    swing_sound: StringProperty(
        name="Swing Sound", description="The id of the sound of a swing", default="epicfight:entity.weapon.whoosh_sharp"
    )
    hit_sound: StringProperty(
        name="Hit Sound", description="The id of the sound of a hit", default="epicfight:entity.hit.blade"
    )
    hit_particle: StringProperty(
        name="Hit Particle", description="The id of the particle that a hit shows", default="epicfight:hit_blade"
    )
    weapons: CollectionProperty(type=BlockrigWeapon)

    box_center: _place("Box Centre", (0, 0, -0.8), "In blocks from the hand, where the blade points along -Z")
    box_size: _place("Half Size", (0.4, 0.4, 0.8), "Half of the length of the hit box along each axis, in blocks")
    box_count: IntProperty(name="Boxes", description="How many boxes follow the swing within a tick", default=3, min=1)
    trail_start: _place("Inner End", (0, 0, -0.2), "Where the trail starts, in blocks from the hand")
    trail_end: _place("Outer End", (0, 0, -1.4), "Where the trail ends, in blocks from the hand")
    trail_lifetime: IntProperty(name="Trail Lifetime", description="In ticks", default=4, min=1)
    # While these Empties exist, their places count instead of the numbers above.
    box_handle: PointerProperty(description="The Empty that stands for the hit box", type=Object)
    trail_start_handle: PointerProperty(description="The Empty at the start of the trail", type=Object)
    trail_end_handle: PointerProperty(description="The Empty at the end of the trail", type=Object)

    is_elsewhere: BoolProperty(
        name="Defined Elsewhere", description="A mod or another pack has this weapon type, so write only the items"
    )
    imported: imported_files()


class BlockrigMobAttack(PropertyGroup):
    """A series of strikes that a mob may start while its target is within some distance."""

    clips: CollectionProperty(type=BlockrigClipUse)
    nearest: FloatProperty(name="From", description="The least distance of the target, in blocks", min=0)
    farthest: FloatProperty(name="To", description="The greatest distance of the target", default=2.2, min=0)
    weight: FloatProperty(name="Weight", description="How often it is chosen, against the others", default=100, min=0)
    cooldown: IntProperty(name="Cooldown", description="In ticks", min=0)
    weapons: StringProperty(name="Weapons", description="Categories, such as sword, fist. If empty, it suits all")
    style: StringProperty(name="Style", description="common, one_hand or two_hand", default="common")
    imported: imported_files()


class BlockrigMobPatch(PropertyGroup, _Numbers):
    """What Epic Fight makes of one mob. Its `name` is the mob's id."""

    humanoid: EnumProperty(name="Kind", description="Whether the mob can hold weapons", items=_HUMANOID)
    renderer: StringProperty(
        name="Drawn Like", description="A mob that Epic Fight draws already", default="minecraft:zombie"
    )
    faction: EnumProperty(name="Faction", description="Its members spare each other", items=enum_items(*FACTIONS))
    chasing_speed: FloatProperty(name="Chasing Speed", description="How fast the mob runs after its target", default=1)
    scale: FloatProperty(name="Scale", description="How large the mob is drawn", default=1)
    model: StringProperty(name="Mesh", description="The id of its mesh. If empty, that is this model's")
    armature: StringProperty(name="Armature", description="The id of its armature. If empty, that is this model's")
    goes_by_roles: BoolProperty(
        name="Clips by Role", description="Let the roles of the clips fill in whatever is empty below", default=True
    )
    idle: PointerProperty(name="Idle", type=BlockrigClipUse)
    walk: PointerProperty(name="Walk", type=BlockrigClipUse)
    chase: PointerProperty(name="Chase", type=BlockrigClipUse)
    fall: PointerProperty(name="Fall", type=BlockrigClipUse)
    death: PointerProperty(name="Death", type=BlockrigClipUse)
    mount: PointerProperty(name="Ride", type=BlockrigClipUse)
    stun_short: PointerProperty(name="Short Stun", type=BlockrigClipUse)
    stun_long: PointerProperty(name="Long Stun", type=BlockrigClipUse)
    stun_knockdown: PointerProperty(name="Knockdown", type=BlockrigClipUse)
    stun_fall: PointerProperty(name="Landing", type=BlockrigClipUse)
    attacks: CollectionProperty(type=BlockrigMobAttack)
    imported: imported_files()


class CombatProperties:
    """The part of `BlockrigModel` for move sets, mobs and armour."""

    move_sets: CollectionProperty(type=BlockrigMoveSet)
    active_move_set: IntProperty(name="Move Set", description="Select a move set to see its settings")
    mob_patches: CollectionProperty(type=BlockrigMobPatch)
    active_mob_patch: IntProperty(name="Mob", description="Select a mob to see its settings")
    dummy_distance: FloatProperty(
        name="Distance", description="How far ahead the dummy stands, in blocks", default=2, min=0, max=64, soft_max=6
    )
    worn_as: worn_as()
    is_armor_set: BoolProperty(
        name="Whole Set",
        description="Split the meshes into the four pieces. Worn As is then the start of their ids, as minecraft:iron",
    )


CLASSES = (BlockrigClipUse, BlockrigWeapon, BlockrigMoveSet, BlockrigMobAttack, BlockrigMobPatch)
