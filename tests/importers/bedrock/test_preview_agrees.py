"""An imported clip, as Blender evaluates it, has the poses that a preview of the same file draws."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from blockrig.core.files.json_node import Node
from blockrig.core.formats.bedrock.animation.read import read_clip
from blockrig.core.formats.bedrock.geometry.read import geometry_entries, read_geometry
from blockrig.core.formats.bedrock.geometry.triangles import TriangleModel, shown_length
from blockrig.core.report.findings import Report
from support import scenes
from support.files import MOB, animations, imported

SWING = {"arm": {"rotation": [0, 0, "math.cos(q.anim_time * 38.17) * 80"]}}
CLIPS = {
    "a walk that follows the distance": {"anim_time_update": "q.modified_distance_moved", "bones": SWING},
    "a clock that adds to itself": {"anim_time_update": "q.anim_time + 3 * q.delta_time", "bones": SWING},
    "a length, which the clock does not stretch": {
        "anim_time_update": "q.modified_distance_moved",
        "animation_length": 1.5,
        "bones": SWING,
    },
    "a variable that passes from one bone to another": {
        "bones": {
            "tail": {"rotation": [0, "v.turn = q.life_time * 30; return v.turn;", 0]},
            "body": {"rotation": ["v.turn", 0, 0]},
        }
    },
    "keys, this and a bone relative to the entity": {
        "bones": {
            "body": {"rotation": {"0.0": [0, 0, 0], "1.0": [40, 20, 0]}, "position": ["2 - this", "-10 - this", 0]},
            "tail": {"scale": {"0.0": [1, 1, 1], "1.0": [2, 2, 2]}},
            "tip": {"relative_to": {"rotation": "entity"}, "rotation": [0, 20, 0]},
        }
    },
}


def vertices_in_blender(frame):
    scenes.go_to(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(depsgraph) for obj in bpy.context.scene.objects if obj.type == "MESH"]
    return np.array([obj.matrix_world @ vertex.co for obj in meshes for vertex in obj.data.vertices])


def pixels_apart(first, second):
    """Return how far the worst point of either set is from its nearest point in the other."""
    distances = 16 * np.linalg.norm(first[:, None] - second[None], axis=-1)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


@pytest.mark.parametrize("name", CLIPS)
def test_import_and_preview_show_the_same_poses(tmp_path, name):
    armature, _ = imported(tmp_path, MOB, animations(a=CLIPS[name]))
    (entry,) = geometry_entries(Node(MOB, Path("mob.geo.json")))
    figure = TriangleModel(read_geometry(entry, lambda _name: None, Report()))
    clip = read_clip("animation.mob.a", Node(CLIPS[name], Path("mob.animation.json")))

    fps = bpy.context.scene.render.fps
    assert tuple(armature.animation_data.action.frame_range) == (0, shown_length(clip) * fps)
    for time in np.linspace(0, shown_length(clip), 14).tolist():
        drawn = figure.triangles(clip, time).reshape(-1, 3)
        assert pixels_apart(vertices_in_blender(time * fps), drawn) <= 0.25
