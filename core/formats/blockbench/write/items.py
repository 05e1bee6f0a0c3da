"""A project as a flat set of items with UUIDs, which can be compared however Blockbench has spelled them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from ....files.json_node import Node, as_number
from ....files.json_read import Json
from ...bedrock.merge import MOLANG_FIELDS
from ..model_formats import Texturing
from ..read.bones import ZERO
from ..read.clips import animators_of, clip_uuid
from ..read.header import Header
from ..read.outliner import GROUP
from ..read.project import Project
from ..read.shapes import has_box_uv, is_mirrored
from ..read.textures import texture_uuid
from ..signs import FLIPPED_AXES, with_other_signs

SOURCE_DIGEST = "source_digest"
"""The field that stands for an image in the copy of a project that a .blend keeps."""
ROOT_FIELDS = ("resolution", "display")
"""The fields at the top of a project that are items. Each one's name is its UUID."""
_DECIMALS = 3
_DIGEST_LENGTH = 12
_POINT_FIELDS = ("from", "to", "origin", "position")


class Kind(Enum):
    """The list of the project that an item is in."""

    NODE = auto()
    """A group or an element."""
    TEXTURE = auto()
    CLIP = auto()
    CONTROLLER = auto()
    ROOT_FIELD = auto()


@dataclass(frozen=True)
class Item:
    """One thing in a project. A face names its texture by its UUID here, and a group has no "children"."""

    kind: Kind
    fields: Json
    type: str = ""
    """For a node, "group" or the type of the element."""
    parent: str = ""

    @property
    def name(self) -> str:
        """What a message calls it."""
        return str(self.fields.get("name") or self.type or self.kind.name.lower().replace("_", " "))


def items_of(project: Project) -> dict[str, Item]:
    """Return all that a project has, by UUID."""
    document = project.document
    textures = {texture_uuid(node): Item(Kind.TEXTURE, node.without(())) for node in document["textures"].items()}
    uuids = dict(enumerate(textures))
    items = {}
    for uuid, entry in project.entries.items():
        fields = entry.node.without(("children",) if entry.type == GROUP and entry.branch is None else ())
        fields = with_textures(fields, lambda index: uuids.get(index, index) if type(index) is int else index)
        items[uuid] = Item(Kind.NODE, fields, entry.type, entry.parent)
    for kind, key in ((Kind.CLIP, "animations"), (Kind.CONTROLLER, "animation_controllers")):
        items |= {clip_uuid(node): Item(kind, node.without(())) for node in document[key].items()}
    names = [name for name in ROOT_FIELDS if document[name] or (name == "display" and project.header.format.is_block)]
    return items | textures | {name: Item(Kind.ROOT_FIELD, document[name].without(())) for name in names}


def with_textures(fields: Json, renamed: Callable[[Any], Any]) -> Json:
    """Return the fields of an element whose faces name their textures in another way."""
    if not isinstance(fields.get("faces"), dict):
        return fields
    faces = {
        key: face | {"texture": renamed(face["texture"])} if isinstance(face, dict) and "texture" in face else face
        for key, face in fields["faces"].items()
    }
    return fields | {"faces": faces}


def converted(item: Item, old: Header, new: Header) -> Item:
    """Return an item, or some of its fields, as a project with the `new` header has them."""
    fields = dict(item.fields)
    if (
        item.kind is Kind.CLIP
        and old.has_bedrocks_signs != new.has_bedrocks_signs
        and fields.keys() & {"animators", "bones"}
    ):
        fields["animators"] = {
            key: animator.without(())
            | {"keyframes": [with_other_signs(each.without(())) for each in animator["keyframes"].items()]}
            for key, animator in animators_of(Node(item.fields, Path()))
        }
        fields.pop("bones", None)
    if item.kind is Kind.NODE and old.format.centre != new.format.centre:
        for name in fields.keys() & set(_POINT_FIELDS):
            moves = zip(fields[name], old.format.centre, new.format.centre, strict=True)
            fields[name] = [round(value - before + after, 6) for value, before, after in moves]
    if item.type == GROUP and (old.version < (3, 2)) != (new.version < (3, 2)) and "rotation" in fields:
        x, y, z = fields["rotation"]
        fields["rotation"] = [x, y, -z]
    return replace(item, fields=fields)


def digest_of(item: Item | None, header: Header) -> str:
    """Return a checksum of all that Blender decides about an item. It is empty for None."""
    if item is None:
        return ""
    node = Node(item.fields, Path(item.name))
    if item.kind is Kind.NODE:
        essence = [item.type, item.parent, item.name, *_node_essence(item.type, node, header)]
    elif item.kind is Kind.TEXTURE:
        essence = [item.fields.get(SOURCE_DIGEST) or source_digest(node)]
    elif item.kind is Kind.CLIP:
        essence = _clip_essence(node, header)
    else:
        essence = [_plain(item.fields.get("states", item.fields))]
    return hashlib.sha256(ascii(essence).encode()).hexdigest()[:_DIGEST_LENGTH]


def source_digest(texture: Node) -> str:
    """Return the checksum of a texture's embedded image."""
    return hashlib.sha256(texture["source"].text("").encode()).hexdigest()


def _numbers(node: Node, count: int = 3, default: tuple[float, ...] = ZERO) -> list[float]:
    return [round(value, _DECIMALS) + 0.0 for value in node.numbers(count, default)]


def _plain(value: Any) -> Any:
    """Return any JSON with its numbers rounded, and without the members that are empty."""
    if isinstance(value, dict):
        return sorted((key, _plain(each)) for key, each in value.items() if each and key != "uuid")
    if isinstance(value, list):
        return list(map(_plain, value))
    number = as_number(value)
    return " ".join(str(value or "").split()) if number is None else round(number, _DECIMALS) + 0.0


def _node_essence(kind: str, node: Node, header: Header) -> list[Any]:
    rotation = _numbers(node["rotation"])
    essence: list[Any] = [node["export"].flag(True), rotation]
    if kind == "cube":
        essence += [_numbers(node["from"]), _numbers(node["to"]), any(rotation) and _numbers(node["origin"])]
        essence += [round(node["inflate"].number(0), _DECIMALS), node["visibility"].flag(True)]
        is_box = has_box_uv(node, header)
        if is_box:
            essence += [_numbers(node["uv_offset"], 2, (0, 0)), is_mirrored(node, header)]
        for side, face in sorted(node["faces"].members()):
            if face.without(()).get("texture", False) is not None:
                essence += [side, (header.format.texturing is Texturing.OWN and face["texture"].value) or ""]
                essence += [] if is_box else [_numbers(face["uv"], 4, (0, 0, 0, 0)), face["rotation"].number(0)]
        return essence
    names = ("vertices", "faces", "bedrock_binding", "ignore_inherited_scale")
    return [*essence, _numbers(node["position"] or node["origin"]), _plain({name: node[name].value for name in names})]


def _clip_essence(clip: Node, header: Header) -> list[Any]:
    essence = [_plain({name: clip[name].value for name in ("name", "loop", "length", "override", *MOLANG_FIELDS)})]
    for uuid, animator in sorted(animators_of(clip), key=lambda each: each[0]):
        keys = sorted((_key_essence(key, header) for key in animator["keyframes"].items()), key=lambda key: key[:2])
        if keys:
            essence.append([uuid, animator["rotation_global"].flag(), keys])
    return essence


def _key_essence(node: Node, header: Header) -> list[Any]:
    key = node.without(())
    channel, interpolation = str(key.get("channel")), key.get("interpolation", "linear")
    essence = [channel, round(node["time"].number(0), _DECIMALS + 1), interpolation]
    if channel in FLIPPED_AXES and not header.has_bedrocks_signs:
        key = with_other_signs(key)
    for point in key.get("data_points") or ():
        if isinstance(point, dict) and "x" in point:
            essence += [_plain(point.get(axis) or 0) for axis in "xyz"]
        else:
            essence.append(_plain(point))
    if interpolation == "bezier":
        essence.append(_plain({name: value for name, value in key.items() if name.startswith("bezier_")}))
    return essence
