"""Builds the player that emotes are imported onto, and stores and reads the settings of their clips."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ..core.files.json_read import Json
from ..core.files.json_write import canonical_text
from ..core.formats.bedrock.animation.to_keyframes import rotation_order
from ..core.formats.emote import rig
from ..core.formats.emote.drawing import plain_skin
from ..core.formats.emote.emote import About, Emote
from ..core.formats.emote.source import TARGET
from . import settings
from .armatures import data_of, pose_bones
from .build import materials
from .build.meshes import cube_mesh
from .build.objects import BonePlan, new_armature, new_part, upright_rest_matrix
from .read import clips
from .read.actions import RigAction
from .read.fcurves import fingerprint_of

_UPWARD_BONES = (rig.WHOLE, "chest", "head")
_CARRYING_BONES = ("rightItem", "leftItem", "cape", "elytra")
_LENGTH, _SHORT_LENGTH = 0.25, 0.1


@dataclass(frozen=True)
class Origin:
    """The file that a clip was imported from."""

    file_name: str
    clip_name: str
    """Its key in a file with "animations", or an empty text for an emote file."""
    digest: str
    """The `digest_of` its JSON."""
    state: str
    """What `state_of` gave after the import."""
    keyed: list[str]
    fields: Json


def new_player() -> Object:
    """Return a new armature with the game's parts, each in two halves if it can bend."""
    plans = []
    for name, (parent, _) in rig.BONES.items():
        rest_matrix = upright_rest_matrix(rig.PIVOTS[name])
        if name not in _UPWARD_BONES:
            rest_matrix[:3, 1:3] *= -1
        is_limb = name not in _CARRYING_BONES
        plans.append(BonePlan(name, parent, rest_matrix, _LENGTH if is_limb else _SHORT_LENGTH, deform=is_limb))
    armature = new_armature("emotes", plans)
    mode: Any = rotation_order(plans[0].rest_matrix[:3, :3])
    for bone in pose_bones(armature):
        bone.rotation_mode = mode
        settings.of_bone(bone.bone).always_export = True
    material = materials.pixel_material("skin", materials.new_image("skin", plain_skin()))
    for piece in rig.pieces():
        mesh = cube_mesh(piece.bone, piece.low, piece.high, piece.uvs)
        mesh.materials.append(material)
        new_part(piece.bone, mesh, armature, piece.bone, np.eye(4))
    settings.of_model(armature).target = TARGET
    return armature


def is_the_player(armature: Object) -> bool:
    """Return whether a model has the bones of `new_player`."""
    own = {bone.name: bone.parent.name if bone.parent else None for bone in data_of(armature).bones}
    return all(own.get(name, "") == parent for name, (parent, _) in rig.BONES.items())


def about_of(armature: Object, stored: Any) -> About:
    """Return the settings of a clip as an emote. `stored` may be None."""
    author = settings.of_model(armature).emote_author.strip()
    if stored is None:
        return About(author=author)
    title, description = stored.emote_title.strip(), stored.emote_description.strip()
    author = stored.emote_author.strip() or author
    return About(title, author, description, stored.blend_in, stored.blend_out, stored.loop_from)


def store_emote(armature: Object, action: RigAction, emote: Emote) -> None:
    """Give an action the settings of the emote that it was just made from."""
    stored, about, clip = settings.of_action(action.action), emote.about, emote.clip
    stored.identifier, stored.name = "", clip.identifier if action.action.name != clip.identifier else ""
    stored.emote_title, stored.emote_author, stored.emote_description = about.title, about.author, about.description
    stored.blend_in, stored.blend_out, stored.loop_from = about.blend_in, about.blend_out, about.loop_from
    document = emote.document
    clip_name = clip.identifier if "animations" in document else ""
    origin = Origin(
        clip.node.file.name,
        clip_name,
        digest_of(document, clip_name),
        state_of(armature, action, clip_name),
        emote.keyed,
        emote.fields,
    )
    stored.emote_file = json.dumps(asdict(origin))


def origin_of(stored: Any) -> Origin | None:
    """Return what the clip with these settings was imported from, if it was an emote."""
    return Origin(**json.loads(stored.emote_file)) if stored and stored.emote_file else None


def digest_of(document: Json, clip_name: str) -> str:
    """Return the checksum of the motion of an emote file, or of one clip of a file with "animations"."""
    clips_in_it = document.get("animations")
    content = clips_in_it.get(clip_name) if clip_name and isinstance(clips_in_it, dict) else document.get("emote")
    return hashlib.sha256(canonical_text(content).encode()).hexdigest()


def state_of(armature: Object, action: RigAction, clip_name: str) -> str:
    """Return a text that changes with any edit after which a clip must be written anew."""
    stored, about = settings.of_action(action.action), about_of(armature, settings.of_action(action.action))
    if not clip_name:
        # The texts of an emote file can be changed without touching its keys.
        about = replace(about, title="", author="", description="")
    has_constraints = any(bone.constraints for bone in pose_bones(armature))
    own = [stored.name or action.action.name, action.action.frame_range[:], clips.frame_rate(armature), has_constraints]
    return json.dumps([fingerprint_of(action.curves), *own, stored.loop, stored.single_pose, asdict(about)])
