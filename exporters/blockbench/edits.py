"""Finds what has been edited about the groups and elements that a model was imported with."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.files.json_node import Node
from ...core.formats.blockbench.identity import TOP, piece_uuid
from ...core.formats.blockbench.read.bones import ARMATURE, ARMATURE_BONE, HANDLE, LOCATOR, bone_above, read_locator
from ...core.formats.blockbench.read.shapes import Shape, has_box_uv
from ...core.formats.blockbench.write import elements
from ...core.formats.blockbench.write.items import Item, Kind
from ...core.linalg.arrays import PIXELS_PER_BLOCK, Floats, floats, transformed
from ...core.model.model import Part
from .converted import Converted
from .textures import PaintedModel

_SAME_PIXELS = 2e-3
_SAME_DEGREES = 5e-3
_CUT_NAME = 55
_SAME_UV = 1e-5
_SAME_WEIGHT = 1e-4
_RESET = dict.fromkeys(("stretch", "rescale", "uv_offset", "mirror_uv", "vertices", "from", "to"))
"""The fields that an edited shape has only if it is given them anew."""
_BOX_FIELDS = ("uv_offset", "mirror_uv")
_FACE_FIELDS = ("uv", "texture", "rotation")


class Edits:
    """Compares one model with its original project. `unrotated` has that matrix of each exported bone's index."""

    def __init__(
        self, result: Converted, painted: PaintedModel, unrotated: Mapping[int, Floats], bone_uuids: Mapping[str, str]
    ) -> None:
        assert result.original
        self._result, self._painted, self._unrotated = result, painted, unrotated
        self._project = result.original
        self._bone_uuids = [bone_uuids[bone.name] for bone in painted.model.bones]
        self._shapes = {shape.entry.uuid: shape for shape in self._project.shapes}
        self._unedited: set[str] = set()
        # A bone that is not exported stays as it is.
        for uuid in self._project.entries.keys() & set(self._bone_uuids):
            self._note_unchanged(uuid)

    def unedited_objects(self, imported_uuids: Mapping[str, str]) -> set[str]:
        """Return the names of the objects that still draw what their elements do."""
        for part in self._painted.model.parts:
            shape = self._shapes.get(imported_uuids.get(part.name, ""))
            if shape and self._draws_the_same(part, shape):
                self._unedited.add(part.name)
        return self._unedited

    def stays_hidden(self, uuid: str, obj: Object) -> bool:
        """Return whether an element was hidden, and its object still is. Hiding any other is only for working."""
        entry = self._project.entries.get(uuid)
        return entry is not None and not entry.node["visibility"].flag(True) and obj.hide_get()

    def note_group(self, uuid: str, group: Item) -> None:
        """Note how the group of an exported bone differs from the imported one, if there is one."""
        entry, bone = self._project.entries.get(uuid), self._project.bones.get(uuid)
        if entry is None or bone is None:
            return
        now, fields = group.fields, {}
        if now["name"] != bone.name:
            fields["name"] = now["name"]
        origin, old_origin = floats(now["origin"]), floats(elements.point(bone.pivot.tolist()))
        if entry.type == ARMATURE_BONE and bone.parent and group.parent in self._result.items:
            origin -= self._result.items[group.parent].fields["origin"]
            old_origin -= elements.point(self._project.bones[bone.parent].pivot.tolist())
        if entry.type != ARMATURE and not np.allclose(origin, old_origin, 0, _SAME_PIXELS):
            fields["position" if entry.type == HANDLE else "origin"] = origin.round(4).tolist()
        if not np.allclose(now["rotation"], elements.angles(bone.rotation.tolist()), 0, _SAME_DEGREES):
            fields["rotation"] = now["rotation"]
        if (
            now.get("bedrock_binding", "").strip() != bone.binding.strip()
            and self._project.header.format.has_controllers
        ):
            fields["bedrock_binding"] = now.get("bedrock_binding", "")
        parent_uuid = entry.parent if group.parent == bone.parent else group.parent
        self._result.change(uuid, Item(Kind.NODE, {}, entry.type, parent_uuid), fields)

    def note_objects(
        self, objects: Mapping[str, Object], uuids: Mapping[str, str], counts: Mapping[str, int], is_exported: bool
    ) -> None:
        """Note how each imported element differs now. `counts` has the number of elements that each object became."""
        result, entries = self._result, self._project.entries
        imported = {name: uuid for name, uuid in uuids.items() if uuid in entries and name in objects}
        shown = {uuid for name, uuid in imported.items() if not objects[name].hide_render}
        woken = self._wake_groups(shown)
        for name, uuid in imported.items():
            entry, obj = entries[uuid], objects[name]
            if not is_exported:
                result.passed_over.add(uuid)
            elif uuid not in result.items or name in self._unedited or self._is_the_same_locator(uuid):
                self._note_unchanged(uuid)
                # The further pieces of an unedited shape are in its imported element already.
                result.passed_over.update(piece_uuid(uuid, number) for number in range(1, counts.get(name, 0)))
            else:
                self.note_new_fields(uuid)
            if uuid not in result.changes:
                continue
            fields = dict(result.changes[uuid].fields)
            if uuid in result.items and not _is_the_same_name(
                result.items[uuid].name, entry.node["name"].text("") or entry.type
            ):
                fields["name"] = result.items[uuid].name
            if (uuid in shown) != entry.is_exported or (woken and uuid not in shown):
                fields["export"] = uuid in shown
            fields.pop("visibility", None)
            if not entry.node["visibility"].flag(True) and not obj.hide_get():
                fields["visibility"] = True
            result.changes[uuid] = replace(result.changes[uuid], fields=fields)

    def note_new_fields(self, uuid: str) -> None:
        """Note that an imported element gets the fields of a new one. Its faces keep those that Blender lacks."""
        item, entry = self._result.items[uuid], self._project.entries[uuid]
        fields = {key: value for key, value in (_RESET | item.fields).items() if key != "name"}
        if item.type == entry.type == "cube":
            # An edit leaves alone whatever does not change the cube's look.
            fields = {
                key: value for key, value in fields.items() if value is not None or not _is_unused(key, entry.node)
            }
            if not any(item.fields["rotation"]):
                del fields["origin"]
            if not has_box_uv(entry.node, self._project.header):
                fields = {key: value for key, value in fields.items() if key not in _BOX_FIELDS} | {"box_uv": False}
            old = entry.node["faces"]
            fields["faces"] = {
                side: old[side].without(_FACE_FIELDS) | face for side, face in item.fields["faces"].items()
            }
        is_in_place = item.parent == bone_above(entry, self._project.entries) != TOP
        earlier = self._result.changes.get(uuid)
        fields |= {key: value for key, value in earlier.fields.items() if key in ("name", "export")} if earlier else {}
        self._result.change(uuid, replace(item, parent=entry.parent if is_in_place else item.parent), fields)

    def _note_unchanged(self, uuid: str) -> None:
        entry = self._project.entries[uuid]
        is_at_the_top = not entry.parent and uuid not in self._project.bones
        self._result.changes[uuid] = Item(Kind.NODE, {}, entry.type, TOP if is_at_the_top else entry.parent)

    def _wake_groups(self, shown: set[str]) -> bool:
        """Switch Export on for the groups above the elements that are now rendered. Return whether there were any."""
        changes, entries, woken = self._result.changes, self._project.entries, False
        for entry in (entries[uuid] for uuid in shown):
            while not entry.is_exported and entry.parent:
                entry = entries[entry.parent]
                if not entry.node["export"].flag(True) and entry.uuid in changes:
                    changes[entry.uuid] = replace(
                        changes[entry.uuid], fields=changes[entry.uuid].fields | {"export": True}
                    )
                    woken = True
        return woken

    def _is_the_same_locator(self, uuid: str) -> bool:
        item, entry = self._result.items[uuid], self._project.entries[uuid]
        if not (item.type == entry.type == LOCATOR and item.parent == bone_above(entry, self._project.entries)):
            return False
        old, now = read_locator(entry, self._project.header), item.fields
        turns = minecraft_space.to_matrix(floats([old.rotation, elements.angles(now["rotation"])]))
        is_in_place = np.allclose(elements.point(now["position"]), old.offset, 0, _SAME_PIXELS) and np.allclose(
            turns[0], turns[1], 0, 1e-4
        )
        return is_in_place and now["ignore_inherited_scale"] == old.ignore_inherited_scale

    def _draws_the_same(self, part: Part, shape: Shape) -> bool:
        mesh = self._painted.unscaled[part].mesh
        bone = self._bone_uuids.index(shape.bone) if part.bone is None and shape.bone in self._bone_uuids else part.bone
        if bone is None or bone not in self._unrotated or self._bone_uuids[bone] != shape.bone:
            return False
        if mesh.uvs is None or mesh.uvs.shape != shape.uvs.shape or mesh.positions.shape != shape.positions.shape:
            return False
        textures = [None if index is None else self._project.textures[index].uuid for index in shape.textures]
        if textures != [self._painted.texture_of(part, polygon) for polygon in range(len(mesh.starts) - 1)]:
            return False
        moves = transformed(self._unrotated[bone], mesh.positions) - transformed(shape.matrix, shape.positions)
        if np.abs(moves).max() * PIXELS_PER_BLOCK > _SAME_PIXELS or np.abs(mesh.uvs - shape.uvs).max() > _SAME_UV:
            return False
        if mesh.corners.tolist() != [vertex for polygon in shape.polygons for vertex in polygon]:
            return False
        if part.weights is None or not shape.weights:
            return part.weights is None and not shape.weights
        old = floats([shape.weights.get(uuid, np.zeros(len(mesh.positions))) for uuid in self._bone_uuids]).T
        return bool(np.allclose(part.weights, old, 0, _SAME_WEIGHT))


def _is_unused(field: str, cube: Node) -> bool:
    return field in _BOX_FIELDS or cube[field].value in (False, [1, 1, 1])


def _is_the_same_name(now: str, imported: str) -> bool:
    """Return whether an object's name is still what Blender made of its element's, by cutting or numbering that."""
    stem = elements.without_number(imported)
    return now in (imported, stem) or (len(now.encode()) >= _CUT_NAME and stem.startswith(now))
