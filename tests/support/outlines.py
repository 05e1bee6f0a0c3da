"""The outlines of meshes as Blender has them, seen along each axis."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

_PIXELS = 200


def triangles_of(objects):
    """In the world, with shape (triangles, 3, 3). Hidden objects count too."""
    found = []
    for obj in objects:
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = np.array([shown.matrix_world @ each.co for each in shown.data.vertices])
        found.append(points[[each.vertices[:] for each in shown.data.loop_triangles]])
    return np.concatenate(found)


def _outlines(triangles):
    """Blender casts a ray through each pixel, along each axis."""
    tree = BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(3 * len(triangles)).reshape(-1, 3).tolist()
    )
    pixels = np.argwhere(np.ones((_PIXELS, _PIXELS))) + 0.487
    for axis, way in enumerate(np.eye(3).tolist()):
        yield np.array([tree.ray_cast(start, way)[0] is not None for start in np.insert(pixels, axis, -1, 1).tolist()])


def overlaps(first, second):
    """The intersection over the union of the outlines of two sets of triangles, from the side, the front and above."""
    both = np.concatenate([first, second]).reshape(-1, 3)
    low, scale = both.min(axis=0), _PIXELS / np.ptp(both, axis=0).max()
    pairs = zip(_outlines((first - low) * scale), _outlines((second - low) * scale), strict=True)
    return [(ours & theirs).sum() / (ours | theirs).sum() for ours, theirs in pairs]
