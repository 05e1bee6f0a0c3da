"""Takes projects into Blender and out again, and measures them against the second player."""

import bpy
import numpy as np

from blockrig import api
from blockrig.scene import focus

from . import blockbench_player, projects, scenes
from .exports import meshes_of

SHARES = (0.037, 0.21, 0.43, 0.59, 0.77, 0.962)


def imported(content, path):
    """Returns the armature and the report."""
    before = set(bpy.data.objects)
    report = api.import_files(projects.saved(content, path) if content else path)
    return next(obj for obj in set(bpy.data.objects) - before if obj.type == "ARMATURE"), report


def points_of(obj):
    """Returns an object's evaluated vertices in a project's axes and units."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([(evaluated.matrix_world @ vertex.co).xzy for vertex in evaluated.data.vertices]) * (-16, 16, 16)


def gap(first, second):
    """Returns how far the worst row of either array is from the nearest of the other."""
    distances = np.linalg.norm(np.array(first)[:, None] - np.array(second), axis=2)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


def _gap_now(armature, content, clip_name, time):
    ours = np.vstack([points_of(obj) for obj in meshes_of(armature) if not obj.hide_render])
    played = blockbench_player.points(content, clip_name, time)
    shown = [each["uuid"] for each in content["elements"] if each.get("export", True) and each["uuid"] in played]
    return gap(ours, np.vstack([played[uuid] for uuid in shown]))


def rest_gap(armature, content):
    armature.data.pose_position = "REST"
    scenes.update()
    found = _gap_now(armature, content, None, 0)
    armature.data.pose_position = "POSE"
    return found


def clip_gap(armature, content, name, action=None, first_frame=0):
    """Returns the worst distance in pixels between Blender playing an action and Blockbench playing its clip."""
    focus.play_action(armature, action or name)
    gaps = []
    for time in np.multiply(SHARES, projects.named(content["animations"], name)["length"]):
        scenes.go_to(first_frame + time * bpy.context.scene.render.fps)
        gaps.append(_gap_now(armature, content, name, time))
    return max(gaps)


def face_corners(armature):
    """Returns what `blockbench_player.face_corners` does, for the objects of a model at rest."""
    armature.data.pose_position = "REST"
    scenes.update()
    rows = []
    for obj in meshes_of(armature):
        points, uvs = points_of(obj), obj.data.uv_layers[0].data
        rows += [
            [*points[loop.vertex_index], uv.uv.x, 1 - uv.uv.y] for loop, uv in zip(obj.data.loops, uvs, strict=True)
        ]
    armature.data.pose_position = "POSE"
    return np.array(rows)


def exported(armature, path, **options):
    """Returns the project's JSON and the report."""
    report = api.export(armature, "bbmodel", out=path, **options)
    return projects.loaded(path), report
