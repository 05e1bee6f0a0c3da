"""Looks at a cube as Blender shows it."""

import bpy
import numpy as np

from . import scenes


def quadruped():
    bpy.ops.blockrig.add_model(kind="QUADRUPED")
    return bpy.context.object


def corners(obj):
    """In pixels, in the world."""
    scenes.update()
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]) * 16


def image_of(obj):
    return next(node.image for node in obj.active_material.node_tree.nodes if node.type == "TEX_IMAGE")


def shown_texels(obj, polygons=None):
    """The column and the row, from the bottom, of each pixel of the image that a face shows."""
    size, uvs = np.array(image_of(obj).size), obj.data.uv_layers[0].data
    texels = []
    for polygon in obj.data.polygons if polygons is None else polygons:
        points = (np.array([uvs[index].uv for index in polygon.loop_indices]) * size).round().astype(int)
        (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
        texels += [(column, row) for row in range(bottom, top) for column in range(left, right)]
    return texels


def paint_of(obj, polygons=None):
    image = image_of(obj)
    columns, rows = np.array(shown_texels(obj, polygons)).T
    return np.array(image.pixels[:]).reshape(*image.size[:][::-1], 4)[rows, columns].round(2)
