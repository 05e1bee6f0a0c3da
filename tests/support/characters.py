"""A round, skinned and painted character, as a glTF file has one."""

import bpy
import bmesh
import numpy as np
from mathutils import Matrix, Vector

from . import scenes
from .humanoids import Humanoid
from .painting import Nodes

_RADII = {"hips": 0.13, "spine": 0.13, "mid": 0.14, "chest": 0.15, "neck": 0.05, "head": 0.12}
_RADII |= {"thigh": 0.075, "shin": 0.055}
_PAINTS = {
    (0.05, 0.3, 0.12): ("spine", "mid", "chest", "collar", "arm"),
    (0.75, 0.42, 0.26): ("neck", "head", "forearm", "hand"),
    (0.04, 0.07, 0.25): ("hips", "thigh", "shin"),
    (0.06, 0.03, 0.015): ("foot", "toe", "hair"),
}


def fleshed(seed):
    """A `Humanoid` that faces -Y, and its one mesh of round limbs."""
    source, flesh = Humanoid("mixamo", seed), bmesh.new()
    rig, weights = source.armature, flesh.verts.layers.deform.verify()
    rig.scale, rig.rotation_euler.z = (1 / source.unit,) * 3, 0

    def ball(group, paint, centre, radius):
        place = Matrix.Translation(centre)
        for vertex in bmesh.ops.create_icosphere(flesh, subdivisions=2, radius=radius, matrix=place)["verts"]:
            vertex[weights][group] = 1
            for face in vertex.link_faces:
                face.material_index = next(index for index, parts in enumerate(_PAINTS.values()) if paint in parts)

    scenes.update()
    for group, (part, name) in enumerate(source.bones.items()):
        bone, kind = rig.data.bones[name], part.split()[0]
        following = {"chest": source.bones["neck"], "hips": source.bones["spine"]}.get(part)
        following = rig.data.bones[following] if following else bone.children[0] if len(bone.children) == 1 else bone
        head, tail = (rig.matrix_world @ each.head_local for each in (bone, following))
        if part == "head":
            head = tail = head + Vector((0, 0, 0.06))
            for offset, radius in (((0, 0.02, 0.035), 0.118), ((0.045, -0.1, 0), 0.02), ((-0.045, -0.1, 0), 0.02)):
                ball(group, "hair", head + Vector(offset), radius)
        for share in np.linspace(0, 0.9, 1 if head == tail else 10):
            ball(group, kind, head.lerp(tail, share), _RADII.get(kind, 0.042))

    obj = scenes.link("flesh", bpy.data.meshes.new("flesh"))
    for name in source.bones.values():
        obj.vertex_groups.new(name=name)
    for colour in _PAINTS:
        obj.data.materials.append(Nodes().showing((*colour, 1)))
    flesh.transform(rig.matrix_world.inverted())
    flesh.to_mesh(obj.data)
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = rig
    scenes.select(rig)
    return source, obj
