"""Paints single texels with the mouse across several cubes, and takes strokes and a grown texture back with Undo."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
import robot
from common import (
    OUT,
    install_into_a_new_file,
    picture,
    pixels_of,
    set_numbers,
)


def undo(**modifiers):
    yield from robot.move(500, 400)
    yield from robot.press("Z", 500, 400, ctrl=True, **modifiers)


def changed_since(before):
    return (pixels_of("critter") != before).any(axis=1).sum()


def walk():
    yield from install_into_a_new_file()
    yield from robot.click_button("add_model(kind='QUADRUPED')")
    yield from robot.click_button("blockrig.paint_texture(")
    chance = np.random.default_rng(1)
    on_head = [(x, -13, z) + chance.uniform(0.3, 0.7, 3) * (1, 0, 1) for x, z in ((-3, 14), (0, 10), (-4, 16))]
    on_body = [(5, y, z) + chance.uniform(0.3, 0.7, 3) * (0, 1, 1) for y, z in ((0, 8), (-3, 12), (5, 7))]
    for point in (*on_head, *on_body):
        before = pixels_of("critter")
        yield from robot.click(*robot.on_screen(point))
        assert changed_since(before) == 1, point
    painted = pixels_of("critter")
    yield from robot.drag(robot.on_screen((5, -4.5, 9.5)), robot.on_screen((5, 4.5, 9.5)))
    assert changed_since(painted) == 10
    yield from undo()
    assert changed_since(painted) == 0

    yield from robot.click_button("blockrig.start_modelling(")
    yield from set_numbers("size", 40)
    grown = pixels_of("critter")
    assert len(grown) > len(painted)
    yield from undo()
    assert bpy.data.objects["body"].blockrig.size.x == 10 and changed_since(painted) == 0
    yield from undo(shift=True)
    assert changed_since(grown) == 0

    yield from set_numbers("size", 10)
    yield from robot.click_button("blockrig.toggle_pixel_grid(")
    start = np.array(bpy.data.objects["body"].blockrig.position)
    pivot = robot.on_screen(bpy.data.objects["body"].blockrig.pivot)
    yield from robot.drag(pivot + (0, 80), pivot + (0, 117))
    moved = np.array(bpy.data.objects["body"].blockrig.position) - start
    assert moved[2] >= 2 and np.allclose(moved, moved.round(), atol=1e-3), moved
    yield from picture("pixel-grid")


robot.run(walk(), OUT / "painting.passed")
