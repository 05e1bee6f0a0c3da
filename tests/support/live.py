"""Drives the Simulate panel's operators, and compares what it draws with Blender's evaluated vertices."""

import json

import bpy
import numpy as np

from blockrig.operators.bedrock import simulation_state

from . import scenes

ops = bpy.ops.blockrig


def state():
    return bpy.context.window_manager.blockrig_simulation


def play(armature, scenario="stand", **inputs):
    """`inputs` has queries by their short names. They hold from the first frame on."""
    scenes.select(armature)
    assert ops.simulate(scenario=scenario) == {"FINISHED"}
    for name, value in inputs.items():
        ops.set_simulation_input(name=f"q.{name}", value=str(value))
    if inputs:
        ops.simulate()
    return simulation_state.shown()


def after(seconds):
    """The frame of the trace that is on show that much later."""
    ops.step_simulation(seconds=seconds)
    return json.loads(state().trace)["frames"][0]


def drawn():
    """The corners of the live view's triangles, in the model's space."""
    return np.concatenate([coat.triangles().reshape(-1, 3) for coat in simulation_state.shown().coats()])


def evaluated(armature, frame=None):
    """The vertices of the armature's meshes in the world, without those that are scaled to a point."""
    if frame is not None:
        scenes.go_to(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(depsgraph) for obj in armature.children_recursive if obj.type == "MESH"]
    points = [np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices]) for obj in meshes]
    return np.concatenate([np.empty((0, 3)), *(each for each in points if np.ptp(each, axis=0).max() > 1e-5)])


def pixels_apart(points, others):
    """The farthest that a point of either set lies from the other set."""
    distances = np.linalg.norm(points[:, None] - others, axis=-1)
    return 16 * max(distances.min(axis=0).max(), distances.min(axis=1).max())
