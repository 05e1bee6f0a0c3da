"""A move set as plain data, and its files: the weapon type, and each item's attributes and skin.

Places are in blocks along the axes of the hand's Tool joint, on which a blade points along -Z.
"""

from dataclasses import dataclass, field

from ....files.json_node import Node
from ....files.json_read import Json
from ....linalg.arrays import rounded
from ..choices import STYLES, WEAPON_CATEGORIES, WEAPON_MOTIONS, WEAPON_NUMBERS

SOUND_FIELDS = ("swing_sound", "hit_sound", "hit_particle")
TRAIL_TEXTURE = "epicfight:textures/particle/swing_trail.png"
TRAIL_PARTICLE = "epicfight:swing_trail"
_DECIMALS = 4

Vector = tuple[float, ...]


@dataclass(frozen=True)
class Collider:
    """A weapon's hit box."""

    center: Vector = (0, 0, -0.8)
    size: Vector = (0.4, 0.4, 0.8)
    """Half of its length along each axis."""
    count: int = 3
    """How many boxes the game places between the poses of two ticks."""


@dataclass(frozen=True)
class TrailLine:
    """The line that sweeps a weapon's trail."""

    start: Vector = (0, 0, -0.2)
    end: Vector = (0, 0, -1.4)
    lifetime: int = 4
    """In ticks."""


@dataclass(frozen=True)
class Weapon:
    """An item that uses a move set."""

    identifier: str
    numbers: dict[str, float]
    """A value for each of `WEAPON_NUMBERS`."""
    color: Vector = (255, 255, 255)
    imported: Json = field(default_factory=dict)
    """What is remembered of its "item" file and its "skin", if it was imported."""


@dataclass(frozen=True)
class MoveSet:
    """A weapon type. Each clip is given by its id, which is empty for none."""

    identifier: str
    category: str = WEAPON_CATEGORIES[0]
    style: str = STYLES[0]
    combo: tuple[str, ...] = ()
    dash: str = ""
    air: str = ""
    motions: dict[str, str] = field(default_factory=dict)
    """The clip for each of `WEAPON_MOTIONS`."""
    sounds: dict[str, str] = field(default_factory=dict)
    """The id for each of `SOUND_FIELDS`."""
    collider: Collider = Collider()
    trail: TrailLine = TrailLine()
    items: tuple[Weapon, ...] = ()
    is_elsewhere: bool = False
    """Whether a mod or another pack has the type, so that only the items are written."""
    imported: Json = field(default_factory=dict)


def weapon_type_json(moves: MoveSet) -> Json:
    """Return the file of the weapon type. The game takes the last two of its attacks for the dash and the air slash."""
    motions = {motion: clip for motion, clip in moves.motions.items() if clip}
    if "run" in motions:
        # A mob that holds the weapon has no motion "run".
        motions["chase"] = motions["run"]
    last = moves.combo[-1:]
    attacks = [*moves.combo, *((moves.dash,) if moves.dash else last), *((moves.air,) if moves.air else last)]
    box = moves.collider
    content = {
        "category": moves.category,
        "styles": {"default": moves.style},
        "collider": {"number": box.count, "center": list(box.center), "size": list(box.size)},
        "combos": {moves.style: attacks},
        "livingmotion_modifier": {moves.style: motions} if motions else {},
    }
    return {key: value for key, value in (content | moves.sounds).items() if value}


def item_json(moves: MoveSet, weapon: Weapon) -> Json:
    """Return the file that gives an item its move set and its numbers."""
    numbers = {name: value for name, value in weapon.numbers.items() if value or not name.endswith("_bonus")}
    original = weapon.imported.get("item", {}).get("file", {})
    return {"type": moves.identifier, "attributes": {_attribute_key(original, moves.style): numbers}}


def skin_json(moves: MoveSet, weapon: Weapon) -> Json:
    """Return the file that gives an item its trail."""
    line = moves.trail
    trail = {"color": list(weapon.color), "begin_pos": list(line.start), "end_pos": list(line.end)}
    trail_fields = {"lifetime": line.lifetime, "interpolations": 4}
    return {"trail": trail | trail_fields | {"texture_path": TRAIL_TEXTURE, "particle_type": TRAIL_PARTICLE}}


def read_move_set(identifier: str, file: Node) -> MoveSet:
    """Return the default style of a weapon type, without items. Raise `BlockrigError` for a value of the wrong type."""
    style = file["styles"]["default"].text(STYLES[0]).lower()
    attacks = [clip.text() for clip in _of_style(file["combos"], style).items()]
    dash, air = attacks[-2:] if len(attacks) > 2 else ("", "")
    motions = {name.lower(): clip.text() for name, clip in _of_style(file["livingmotion_modifier"], style).members()}
    return MoveSet(
        identifier,
        category=file["category"].text(WEAPON_CATEGORIES[0]).lower(),
        style=style,
        combo=tuple(attacks[:-2] if air else attacks),
        dash=dash,
        air=air,
        motions={motion: motions.get(motion, "") for motion in WEAPON_MOTIONS},
        sounds={name: file[name].text("") for name in SOUND_FIELDS},
        collider=read_collider(file["collider"], Collider()),
    )


def read_collider(node: Node, usual: Collider) -> Collider:
    """Return the `collider` of a weapon type or an item, with the `usual` values for what it lacks."""
    center, size = _vector(node["center"], usual.center), _vector(node["size"], usual.size)
    return Collider(center, size, round(node["number"].number(usual.count)))


def read_trail_line(trail: Node, usual: TrailLine) -> TrailLine:
    """Return the line of the `trail` of an item skin, or of a clip's own trail."""
    start, end = _vector(trail["begin_pos"], usual.start), _vector(trail["end_pos"], usual.end)
    return TrailLine(start, end, round(trail["lifetime"].number(usual.lifetime)))


def read_weapon(identifier: str, item: Node, skin: Node, style: str) -> Weapon:
    """Return an item from its two files, either of which may be missing."""
    stated = item["attributes"][_attribute_key(item.without(()), style)]
    numbers = {name: rounded(stated[name].number(usual), _DECIMALS) for name, usual in WEAPON_NUMBERS.items()}
    return Weapon(identifier, numbers, _vector(skin["trail"]["color"], Weapon.color))


def _attribute_key(item: Json, style: str) -> str:
    """Return the key under which an item's file has the attributes that apply to a style."""
    attributes = item.get("attributes")
    keys = list(attributes) if isinstance(attributes, dict) else []
    return next((key for key in ("common", style, *STYLES) if key in keys), "common")


def _of_style(table: Node, style: str) -> Node:
    return next((node for name, node in table.members() if name.lower() == style), table[style])


def _vector(node: Node, usual: Vector) -> Vector:
    return tuple(rounded(node.numbers(3, usual), _DECIMALS))
