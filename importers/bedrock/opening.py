"""Opens an imported entity as it stands in the game: posed, in its layers, and with its hidden parts hidden."""

from collections.abc import Mapping

import numpy as np
from bpy.types import Image, Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.geometry.read import FileGeometry
from ...core.formats.bedrock.pack.read import PackStack
from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import by_count, listed
from ...scene import opening, settings
from ...scene.armatures import data_of
from ...scene.build.objects import as_matrix, new_collection_beside
from .geometry import blender_names
from .layers import LayerBuilder
from .stance import ModelStance, Stance
from .standing import Standing

_MOST_COATS = 32


def open_standing(
    armature: Object, geometry: FileGeometry, standing: Standing, packs: PackStack, report: Report
) -> None:
    """Pose and dress the rig that was built from `geometry`. Nothing of this changes what is exported."""
    stance = Stance(geometry, standing.frame.pose)
    scale = minecraft_space.swap_yz(floats(standing.frame.scale))
    if not stance.can_take(scale):
        template = "The standing entity has the scale {scale}, which its bones cannot show. It opens without that."
        args = {"scale": ", ".join(f"{factor:.3g}" for factor in standing.frame.scale)}
        report.add(codes.NOT_APPLIED(template, args=args, object=armature.name))
        scale = np.ones(3)
    names = list(blender_names(geometry.bones, Report()).values())
    bones = [data_of(armature).bones[name] for name in names]
    model = ModelStance(stance, names, floats([bone.matrix_local for bone in bones]), scale)
    for index, bone in enumerate(bones):
        location, rotation, factors = model.channels(index, scale)
        opening.store_pose(settings.of_bone(bone), location, as_matrix(rotation).to_quaternion(), factors)

    builder = LayerBuilder(armature, model, _images_of(armature), packs)
    for coat in standing.coats[:_MOST_COATS]:
        builder.add(coat, standing.frame.pose)
    if len(standing.coats) > _MOST_COATS:
        template = "The entity draws {count} further textures, of which only the first {most} are shown."
        report.add(codes.NOT_APPLIED(template, args={"count": len(standing.coats), "most": _MOST_COATS}))
    hidden = {name for name, bone in zip(names, geometry.bones, strict=True) if bone.name.lower() in standing.hidden}
    _hide_parts(armature, hidden, builder.has_built, report)
    opening.show_pose(armature)


def _images_of(armature: Object) -> Mapping[str, Image]:
    return {entry.name.lower(): entry.image for entry in settings.of_model(armature).imported_textures}


def _hide_parts(armature: Object, bones: set[str], has_layers: bool, report: Report) -> None:
    """Move the meshes on these bones into the model's collection of hidden parts, and hide them."""
    if not bones:
        return
    # What is hidden from render already is not exported, and must stay so.
    parts = [obj for obj in armature.children if obj.type == "MESH" and not obj.hide_render]
    hidden = [obj for obj in parts if obj.parent_bone in bones]
    if not hidden:
        return
    if len(hidden) == len(parts) and not has_layers:
        # An empty viewport would look like a failed import.
        template = "The render controllers draw nothing of the standing entity. It opens with all its parts shown."
        report.add(codes.NOT_APPLIED(template, object=armature.name))
        return
    collection = new_collection_beside(armature, f"{armature.name} hidden parts")
    for obj in hidden:
        collection.objects.link(obj)
        for other in armature.users_collection:
            other.objects.unlink(obj)
    settings.of_model(armature).hidden_parts = collection
    opening.show_hidden_parts(armature, False)

    names = sorted({obj.parent_bone for obj in hidden})
    template = by_count(
        len(names),
        "The standing entity does not draw the bone {bones}, so its cubes are hidden. They are still exported.",
        "The standing entity does not draw the bones {bones}, so their cubes are hidden. They are still exported.",
    )
    remedy = "To see them, click Hidden Parts under Clips > As in the Game."
    report.add(codes.KEPT_UNSEEN(template, args={"bones": listed(names)}, remedy=remedy, object=armature.name))
