"""How each file of an Epic Fight or TiedUp pack is split into the parts that are merged with hand edits."""

from ....files.definitions import Kind
from ....files.json_read import Json
from ....files.key_tables import Transforms
from ....files.part_merge import Shape

_TRACKS = Shape(is_list=True)
"""A track is one part, since its times and its transforms only make sense together."""


def _entity_texture(identifier: str) -> list[str]:
    return [f"assets/{identifier.replace(':', '/textures/', 1)}.png"]


def _cloth_texture(identifier: str) -> list[str]:
    return [f"assets/{identifier.replace(':layer/', '/textures/cloth/', 1)}.png"]


def _armor_texture(identifier: str) -> list[str]:
    return [f"assets/{identifier.replace(':armor/', '/textures/epicfight_armor/', 1)}.png"]


CLIP = Kind("clip", Shape({"animation": _TRACKS}), "animation", is_clip=True)
LAYER = Kind("layer", Shape(), is_clip=True)
FIRST_PERSON = Kind("first person", Shape({"animation": _TRACKS}), is_clip=True)
ENTITY = Kind("entity", Shape(), "armature", pictures=_entity_texture)
CLOTH = Kind("cloth", Shape(), pictures=_cloth_texture)
MASK = Kind("mask", Shape())
MOTION = Kind("motion", Shape())
WEAPON_TYPE = Kind("weapon type", Shape({"combos": Shape(), "livingmotion_modifier": Shape()}))
WEAPON = Kind("weapon", Shape({"attributes": Shape()}), can_be_named=False)
SKIN = Kind("skin", Shape({"trail": Shape()}), can_be_named=False)
MOB_PATCH = Kind(
    "mob patch",
    Shape(dict.fromkeys(("attributes", "default_livingmotions", "stun_animations"), Shape())),
    can_be_named=False,
)
ARMOR = Kind("armor", Shape(), "vertices", pictures=_armor_texture)
ALL = (CLIP, LAYER, FIRST_PERSON, ENTITY, CLOTH, MASK, MOTION, WEAPON_TYPE, WEAPON, SKIN, MOB_PATCH, ARMOR)


def mended_keys(ours: Json, merged: Json) -> Json:
    """Return a merged file whose tracks are all in its `format`. If they are not, the tracks are those of `ours`."""
    tracks = merged.get("animation")
    if "animation" not in ours:
        return merged
    forms = set()
    for track in tracks if isinstance(tracks, list) else ():
        keys = track.get("transform") if isinstance(track, dict) else None
        if isinstance(keys, Transforms):
            forms.add("ATTRIBUTES")
        elif isinstance(keys, list) and keys:
            forms.add("MATRIX" if isinstance(keys[0], list) else "ATTRIBUTES")
    if forms == {str(merged.get("format", "MATRIX")).upper()}:
        return merged
    return merged | {"format": ours.get("format", "MATRIX"), "animation": ours["animation"]}


def mended_entity(ours: Json, merged: Json) -> Json:
    """Return a merged file whose mesh is weighted to its joints. If it is not, both are those of `ours`."""
    armature = merged.get("armature")
    joints = armature.get("joints") if isinstance(armature, dict) else None
    our_joints = ours["armature"]["joints"]
    # A mesh names its joints by their numbers, so joints that were added by hand can only follow ours.
    if isinstance(joints, list) and joints[: len(our_joints)] == our_joints:
        return merged
    return merged | {key: ours[key] for key in ("armature", "vertices") if key in ours}
