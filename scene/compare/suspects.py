"""Proves that an object can only follow its bones, and finds what else can change one for which there is no proof.

The lists in this module only save time or name a cause. Whatever they do not know is compared in full.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.types import ID, Action, Material, NodeTree, Object, Scene

from ...core.report.templates import by_count, listed
from .. import settings
from ..armatures import ancestors, data_of
from ..read import evaluation_scene, fcurves
from ..read.members import Member

_TIMELESS_MODIFIERS = frozenset(
    {"ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MIRROR", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WELD"}
    | {"WEIGHTED_NORMAL"}
)
"""Unless they point at another object, these modifiers read nothing but the mesh and their own settings."""
_SIMULATING_MODIFIERS = frozenset({"CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID"})


def only_follows_bones(member: Member, armature: Object) -> bool:
    """Return True if the member is sure to move exactly as its parent bone or its weights say, and not to change."""
    if evaluation_scene.has_frame_handlers() or data_of(armature).animation_data:
        return False
    chain = [member.obj, *ancestors(member.obj)]
    if armature not in chain:
        return False
    for obj in chain[: chain.index(armature)]:
        if obj.animation_data or obj.constraints or obj.rigid_body or obj.parent_type not in ("OBJECT", "BONE"):
            return False
        # A child of a curve can follow its path.
        if obj.type not in ("MESH", "EMPTY"):
            return False

    data: Any = member.obj.data
    if member.obj.instance_type != "NONE" or (member.obj.type == "MESH" and (data.shape_keys or data.animation_data)):
        return False
    modifiers = [modifier for modifier in member.obj.modifiers if modifier.show_viewport]
    if member.is_deformed and (member.bone or not modifiers or not _is_plain_skin(modifiers.pop(), armature)):
        return False
    return all(map(_is_timeless, modifiers))


def _is_timeless(modifier: Any) -> bool:
    if modifier.type not in _TIMELESS_MODIFIERS:
        return False
    pointers = (each.identifier for each in modifier.bl_rna.properties if each.type == "POINTER")
    return not any(isinstance(getattr(modifier, name), ID) for name in pointers)


def _is_plain_skin(modifier: Any, armature: Object) -> bool:
    """Return whether the modifier blends the armature's bones by their weights alone, as the games do."""
    if modifier.type != "ARMATURE" or modifier.object != armature or settings.of_model(armature).rest_action:
        return False
    if modifier.use_deform_preserve_volume or modifier.use_bone_envelopes or modifier.vertex_group:
        return False
    bones = data_of(armature).bones
    is_special = any(bone.use_deform and (bone.bbone_segments > 1 or bone.use_envelope_multiply) for bone in bones)
    return bool(modifier.use_vertex_groups) and not is_special


class Inputs:
    """Knows which data-blocks each one uses, in any way at all. Making one reads the whole file."""

    def __init__(self, armature: Object) -> None:
        self._armature = armature
        self._used: dict[ID, list[ID]] = defaultdict(list)
        user_map: Any = bpy.data.user_map()
        for block, users in user_map.items():
            for user in users:
                self._used[user].append(block)

    def of(self, blocks: Iterable[ID]) -> list[ID]:
        """Return these data-blocks and all that they use, directly or not. It stops at the armature and at scenes."""
        found: dict[ID, None] = {}
        pending = list(blocks)
        while pending:
            block = pending.pop()
            if block in found or block == self._armature or isinstance(block, Action):
                continue
            found[block] = None
            if isinstance(block, Scene):
                continue
            pending += self._used[block]
            # The node tree of a material is animated by itself, but is not listed as a data-block of the file.
            if tree := getattr(block, "node_tree", None):
                pending.append(tree)
        return list(found)


def is_simulated(blocks: Sequence[ID]) -> bool:
    """Return whether the state of any of these data-blocks on one frame depends on the frame before."""
    for block in blocks:
        if isinstance(block, Object):
            if block.rigid_body or any(modifier.type in _SIMULATING_MODIFIERS for modifier in block.modifiers):
                return True
        elif isinstance(block, NodeTree) and any(node.type == "SIMULATION_OUTPUT" for node in block.nodes):
            return True
    return False


def likely_cause(obj: Object, armature: Object, inputs: Inputs) -> str:
    """Return a sentence that says what probably changes the object, or that the cause is not known."""
    modifiers = [
        modifier.name
        for modifier in obj.modifiers
        if modifier.show_viewport and not _is_timeless(modifier) and not _is_plain_skin(modifier, armature)
    ]
    skins = [modifier.name for modifier in obj.modifiers if modifier.type == "ARMATURE"]
    if modifiers and modifiers == skins and settings.of_model(armature).rest_action:
        return "The likely cause is the model's Rest Pose, since the game bends the mesh from that pose."
    if modifiers:
        return by_count(
            len(modifiers),
            f"The likely cause is its modifier {listed(modifiers)}.",
            f"The likely cause is one of its modifiers {listed(modifiers)}.",
        )
    for link in (obj, *ancestors(obj)):
        if link == armature:
            break
        if link.rigid_body:
            return f'The likely cause is the rigid body of "{link.name}".'
        if constraints := [constraint.name for constraint in link.constraints if constraint.enabled]:
            return f'The likely cause is the constraint "{constraints[0]}" of "{link.name}".'
        if link.parent and link.parent_type not in ("OBJECT", "BONE", "ARMATURE"):
            return f'The likely cause is that "{link.name}" follows the shape of its parent "{link.parent.name}".'
    animated = [block.name for block in inputs.of([obj]) if _is_animated(block) and not _is_shading(block)]
    if animated:
        return f"The likely cause is the keys or drivers of {listed(sorted(animated))}."
    if obj.instance_collection:
        return f'The likely cause is in the collection "{obj.instance_collection.name}", which it instances.'
    if evaluation_scene.has_frame_handlers():
        return "The likely cause is a script that runs on every frame."
    if armature not in ancestors(obj):
        return "The likely cause is that the armature object moves, and is not its parent."
    return "The cause is not known."


def _is_animated(block: ID) -> bool:
    return bool(fcurves.keyed_curves(block) or fcurves.drivers_of(block))


def _is_shading(block: ID) -> bool:
    return isinstance(block, Material | bpy.types.ShaderNodeTree)
