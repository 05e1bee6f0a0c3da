"""Draws a block or item model by the rules of Java Edition. It shares no code with Blockrig, and follows no parent."""

import math

import bpy
import numpy as np

from . import scenes
from .blockbench_player import FACE_CORNERS, about, turn
from .exports import meshes_of, read_json


def corner(element, digits):
    point = np.array([element["to" if digit == "1" else "from"][axis] for axis, digit in enumerate(digits)], float)
    rotation = element.get("rotation")
    if not rotation:
        return point
    angles = [rotation.get(axis, 0) for axis in "xyz"]
    if "axis" in rotation:
        angles = [rotation["angle"] * (axis == rotation["axis"]) for axis in "xyz"]
    stretch = [
        1 if angle or not rotation.get("rescale") else 1 / math.cos(math.radians(sum(angles))) for angle in angles
    ]
    return rotation["origin"] + turn(angles)[:3, :3] @ ((point - rotation["origin"]) * stretch)


def faces(model):
    """Returns for each face its corners, clockwise from outside, as rows of x, y, z, u and v. UVs are from 0 to 1."""
    found = []
    for element in model["elements"]:
        for side, face in element["faces"].items():
            left, top, right, bottom = np.divide(face["uv"], 16)
            uvs = np.roll(
                [[left, top], [right, top], [right, bottom], [left, bottom]], face.get("rotation", 0) // 90, 0
            )
            found.append(np.hstack([[corner(element, digits) for digits in FACE_CORNERS[side]], uvs]))
    return found


def in_game(points):
    """Returns Blender's points in a model's space."""
    return np.array(points)[:, [0, 2, 1]] * (-16, 16, 16) + (8, 0, 8)


def blender_faces(armature):
    """Returns the same for the quads that Blender shows now."""
    scenes.update()
    found = []
    for obj in meshes_of(armature):
        evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        mesh, matrix = evaluated.data, evaluated.matrix_world
        for polygon in mesh.polygons:
            points = in_game([matrix @ mesh.vertices[index].co for index in polygon.vertices])
            uvs = np.array([mesh.uv_layers[0].data[index].uv for index in polygon.loop_indices]) * (1, -1) + (0, 1)
            found.append(np.hstack([points, uvs])[:: 1 if matrix.determinant() < 0 else -1])
    return found


def mismatch(first, second, texels=64):
    """Returns the worst difference in pixels or texels between two lists of faces, which must also face alike."""
    assert len(first) == len(second) > 0
    units = (1, 1, 1, texels, texels)
    turned = np.array([np.roll(face, quarters, axis=0) for face in second for quarters in range(4)])
    return max(np.abs((turned - face) * units).max(axis=(1, 2)).min() for face in first)


def displayed(points, slot, is_left=False):
    """Returns where a display slot puts a model's points, in the frame of that slot."""
    x, y, z = np.multiply(slot["rotation"], (1, -1, -1) if is_left else 1)
    linear = (about(0, x) @ about(1, y) @ about(2, z))[:3, :3] * slot["scale"]
    return (np.array(points) - 8) @ linear.T + np.multiply(slot["translation"], (-1, 1, 1) if is_left else 1)


def model_in(folder, name="mob"):
    (path,) = folder.glob(f"assets/*/models/*/{name}.json")
    return read_json(path)


def lamp(*boxes, name="mob", texture=(64, 64)):
    """A rig whose cubes share one image. Each box has the arguments of `scenes.box`."""
    armature = scenes.rig(name=name)
    for number, box in enumerate(boxes or [{}]):
        obj = scenes.box(**{"name": f"cube{number}", "at": (1, 2, 6), "texture": texture} | box)
        scenes.to_bone(obj, armature)
        if number:
            obj.data.materials.append(bpy.data.objects["cube0"].data.materials[0])
        else:
            scenes.textured(obj, *texture)
    return armature
