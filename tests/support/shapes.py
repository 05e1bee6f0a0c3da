"""Cubes as people make them, each with the number of cuboids that it holds, and some near misses."""

import bmesh

from . import scenes
from .scenes import applied, box, edit, joined, primitive, scattered, split, triangulated

TILT = (25, -40, 65)


def changed(obj, **values):
    for name, value in values.items():
        setattr(obj, name, value)
    return obj


def with_modifier(obj, kind, **values):
    changed(obj.modifiers.new(kind, kind), **values)
    return obj


def without(*sides):
    return {side: rectangle for side, rectangle in scattered().items() if side not in sides}


def row(count=3, uv=None):
    return joined(*(box(at=(4 * n, 0, 0), uv=uv or scattered(n)) for n in range(count)))


def welded(obj):
    return edit(obj, lambda mesh: bmesh.ops.remove_doubles(mesh, verts=mesh.verts, dist=1e-5))


SHAPES = {
    "plain": (box, 1),
    "turned": (lambda: box(turn=TILT), 1),
    "rotation applied": (lambda: applied(box(turn=TILT)), 1),
    "barely turned": (lambda: applied(box(size=(60, 2, 2), turn=(0, 0, 0.03), uv=scattered())), 1),
    "at gimbal lock": (lambda: box(turn=(20, 0, 90)), 1),
    "uneven scale": (lambda: changed(box(turn=TILT), scale=(2, 0.5, 1.3)), 1),
    "negative scale": (lambda: changed(box(turn=TILT), scale=(-1, 1, 1)), 1),
    "negative scale on all axes": (lambda: changed(box(uv=scattered()), scale=(-1, -2, -1)), 1),
    "triangulated": (lambda: triangulated(applied(box(turn=TILT))), 1),
    "faces split": (lambda: split(box(turn=TILT)), 1),
    "split, then triangulated": (lambda: triangulated(split(applied(box(turn=TILT)))), 1),
    "triangle soup": (lambda: split(triangulated(applied(box(turn=TILT)))), 1),
    "several": (lambda: joined(box(), box(at=(20, 0, 0), turn=(0, 0, 30)), box(size=(1, 1, 1), turn=TILT)), 3),
    "touching": (row, 3),
    "touching and split": (lambda: triangulated(split(row())), 3),
    "touching soup": (lambda: split(triangulated(row())), 3),
    "touching and welded": (lambda: welded(row()), 3),
    "touching and open": (lambda: split(row(uv=without("west"))), 3),
    "two in one place": (lambda: split(joined(box(), box(uv=scattered()))), 2),
    "mirror": (lambda: with_modifier(applied(box(at=(9, 0, 5), turn=TILT)), "MIRROR"), 2),
    "mirror, touching": (lambda: with_modifier(applied(box(at=(2, 0, 5))), "MIRROR"), 2),
    "mirror of an open half": (lambda: with_modifier(applied(box(at=(2, 0, 5), uv=without("east"))), "MIRROR"), 2),
    "array, touching": (lambda: with_modifier(box(turn=TILT), "ARRAY", count=4), 4),
    "array, merged": (lambda: with_modifier(box(), "ARRAY", count=3, use_merge_vertices=True), 3),
    "flat": (lambda: box(size=(6, 0, 8), turn=TILT), 1),
    "flat and triangulated": (lambda: triangulated(box(size=(0, 5, 8), uv=scattered())), 1),
    "scaled flat": (lambda: changed(box(uv=scattered()), scale=(1, 1, 0)), 1),
    "thin": (lambda: triangulated(applied(box(size=(16, 0.01, 9), turn=TILT, uv=scattered()))), 1),
    "plane": (lambda: primitive("plane", rotation=(0.3, 0.2, 1)), 1),
    "one face deleted": (lambda: box(uv=without("down"), turn=TILT), 1),
    "a tube": (lambda: split(box(uv=without("down", "up"))), 1),
    "two faces left": (lambda: box(uv=without("down", "up", "east", "south")), 1),
    "stock cube": (lambda: primitive("cube"), 1),
    "subdivided": (lambda: with_modifier(box(turn=TILT), "SUBSURF", subdivision_type="SIMPLE", levels=2), 1),
    "poked": (lambda: edit(box(), lambda mesh: bmesh.ops.poke(mesh, faces=mesh.faces)), 1),
    "solidified plane": (lambda: with_modifier(primitive("plane"), "SOLIDIFY", thickness=0.125), 1),
    "far out": (lambda: applied(box(at=(900, -700, 400), turn=TILT)), 1),
}


def dented():
    obj = box()
    obj.data.vertices[0].co.x += 0.03 / 16
    return obj


def sheared():
    obj = box()
    obj.data.transform(scenes.Matrix.Shear("XY", 4, (0.2, 0)))
    return obj
