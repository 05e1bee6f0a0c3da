"""Runs an export, reads it back, and compares it with what Blender itself evaluates."""

import json
import math
import random
import tempfile
from pathlib import Path

import bpy
import numpy as np
import pytest

from blockrig import api

from . import bedrock_game, epic_game, scenes
from .schemas import validate

TARGETS = ("bedrock", "geckolib", "epicfight", "tiedup")


def read_json(path):
    def without_repeats(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    return json.loads(
        Path(path).read_text(encoding="utf-8"), object_pairs_hook=without_repeats, parse_constant=pytest.fail
    )


class Reported:
    """For what has a `report`."""

    @property
    def codes(self):
        return {finding.code for finding in self.report.findings}

    @property
    def warnings(self):
        return {finding.code for finding in self.report.warnings}

    def finding(self, code):
        (only,) = (finding for finding in self.report.findings if finding.code == code)
        return only


class Export(Reported):
    def __init__(self, armature=None, to="bedrock", **options):
        self.armature, self.to = armature, to
        with tempfile.TemporaryDirectory() as folder:
            self.report = api.export(armature, to, out=folder, **options)
            paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
            listed = [path for path in paths if path.name != ".blockrig" or path in self.report.files]
            assert listed == sorted(self.report.files)
            self.files = {
                path.relative_to(folder).as_posix(): {} if path.suffix == ".glb" else read_json(path) for path in paths
            }
            self.files.pop(".blockrig", None)
        if to == "bedrock":
            for document in self.files.values():
                validate(document)

    def having(self, key):
        return [document for document in self.files.values() if key in document]

    @property
    def version(self):
        return self.having("minecraft:geometry")[0]["format_version"]

    @property
    def geometry(self):
        return self.having("minecraft:geometry")[0]["minecraft:geometry"][0]

    @property
    def bones(self):
        return {bone["name"]: bone for bone in self.geometry["bones"]}

    @property
    def cubes(self):
        return [cube for bone in self.geometry["bones"] for cube in bone.get("cubes", ())]

    @property
    def clips(self):
        """By their short names."""
        if self.having("animations"):
            return {name.rpartition(".")[2]: clip for name, clip in self.having("animations")[0]["animations"].items()}
        return {Path(path).stem: document for path, document in self.files.items() if "animation" in document}

    @property
    def clip(self):
        (only,) = self.clips.values()
        return only

    @property
    def tracks(self):
        clip = self.clip
        return {track["name"]: track for track in clip["animation"]} if "animation" in clip else clip.get("bones", {})

    def deformations(self, clip, time):
        if self.having("minecraft:geometry"):
            return bedrock_game.deformations(self.geometry, clip, time)
        own = self.having("armature")
        joints = epic_game.joints_in_file(own[0]) if own else epic_game.joints_in_blender(self.armature)
        return epic_game.deformations(joints, clip, time)


def refusal(armature=None, to="bedrock", **options):
    """The errors of an export that must fail and write nothing."""
    with tempfile.TemporaryDirectory() as folder:
        with pytest.raises(api.BlockrigError) as caught:
            api.export(armature, to, out=Path(folder) / "pack", **options)
        assert not any(Path(folder).iterdir())
    assert all(error.remedy for error in caught.value.report.errors)
    return caught.value.report.errors


def drawn_triangles(objects, origin=(0, 0, 0), texture=(64, 64)):
    """As Blender draws them now, counter-clockwise: x, y, z in pixels, then u and v in texels."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    triangles = []
    for obj in objects:
        evaluated = obj.evaluated_get(depsgraph)
        mesh, matrix = evaluated.data, np.array(evaluated.matrix_world, float)
        for triangle in mesh.loop_triangles:
            points = (
                np.array([(matrix @ [*mesh.vertices[index].co, 1])[:3] - origin for index in triangle.vertices]) * 16
            )
            uvs = np.array([mesh.uv_layers[0].data[loop].uv if mesh.uv_layers else (0, 0) for loop in triangle.loops])
            corners = np.hstack([points, (uvs * (1, -1) + (0, 1)) * texture])
            if area(corners) > 1e-6:
                triangles.append(corners[::-1] if np.linalg.det(matrix) < 0 else corners)
    return triangles


def normal(corners):
    return np.cross(corners[1, :3] - corners[0, :3], corners[2, :3] - corners[0, :3])


def area(triangle):
    return np.linalg.norm(normal(triangle)) / 2


def lies_on(triangle, face, either_way):
    """Whether each corner of the triangle is on the face within 0.01 px, with its texel within 0.01."""
    spans = np.array([face[1] - face[0], face[3] - face[0]])
    shares = np.clip((triangle[:, :3] - face[0, :3]) @ np.linalg.pinv(spans[:, :3]), 0, 1)
    misses = np.abs(face[0] + shares @ spans - triangle)
    return misses.max() <= 0.01 and (either_way or normal(triangle) @ normal(face) > 0)


def assert_draws_the_same(geometry, triangles, either_way=False, clip=None, time=0.0):
    faces = [corners for _, corners in bedrock_game.faces(geometry, clip, time)]
    assert triangles
    for triangle in triangles:
        assert any(lies_on(triangle, face, either_way) for face in faces), f"not drawn:\n{triangle}"
    assert sum(2 * area(face) for face in faces) == pytest.approx(sum(map(area, triangles)), rel=1e-3)


def meshes_of(armature):
    return [obj for obj in armature.children_recursive if obj.type == "MESH"]


class Truth:
    """Blender's own poses at the given frames, taken from the user's scene in order."""

    def __init__(self, armature, frames, rest_world=None):
        armature.data.pose_position = "REST"
        scenes.update()
        now = np.array(armature.matrix_world, float)
        world = now if rest_world is None else np.array(rest_world, float)
        to_model = bedrock_game.moved(-world[:3, 3])
        self.rest = {bone.name: to_model @ world @ np.array(bone.matrix_local) for bone in armature.data.bones}
        self.points = {
            bone.name: [self.rest[bone.name] @ (0, y, 0, 1) for y in (0, bone.length)] for bone in armature.data.bones
        }
        for obj in meshes_of(armature):
            matrix = to_model @ world @ np.linalg.inv(now) @ np.array(obj.matrix_world)
            self.points.get(obj.parent_bone, []).extend(matrix @ (*vertex.co, 1) for vertex in obj.data.vertices)
        armature.data.pose_position = "POSE"
        if scene_world := bpy.context.scene.rigidbody_world:
            for frame in range(scene_world.point_cache.frame_start - 1, math.ceil(max(frames)) + 1):
                scenes.go_to(frame)
        self.poses = {}
        for frame in frames:
            scenes.go_to(frame)
            world_now = to_model @ np.array(armature.matrix_world)
            self.poses[frame] = {bone.name: world_now @ np.array(bone.matrix) for bone in armature.pose.bones}

    def errors(self, frame, deformations):
        """The worst angle in degrees and distance in pixels."""
        angle = distance = 0.0
        for name, played in deformations.items():
            if name not in self.rest:
                continue
            pose = self.poses[frame][name]
            moved = (played - pose @ np.linalg.inv(self.rest[name])) @ np.array(self.points[name]).T
            distance = max(distance, 16 * np.linalg.norm(moved, axis=0).max())
            ours, theirs = (played @ self.rest[name])[:3, :3], pose[:3, :3]
            # A bone that is squashed flat has no rotation to compare, but its corners still count.
            if np.linalg.svd(theirs)[1].min() > 0.02 * np.linalg.norm(self.rest[name][:3, 0]):
                left, _, right = np.linalg.svd([ours, theirs])
                first, second = left @ right
                angle = max(angle, math.degrees(math.acos(np.clip((np.trace(first.T @ second) - 1) / 2, -1, 1))))
        return angle, distance


def measured_error(export, frame_range=None, clip=None, count=150, rest_world=None):
    """The worst degrees and pixels at whole frames and at random times, or on every tick for TiedUp."""
    armature, render = export.armature, bpy.context.scene.render
    first, last = frame_range or armature.animation_data.action.frame_range
    fps, clip = render.fps / render.fps_base, clip or export.clip
    if export.to == "tiedup":
        times = [tick / 20 for tick in range(math.floor((last - first) / fps * 20 + 1e-6) + 1)]
    else:
        chance = random.Random(7)
        frames = [*range(math.ceil(first), math.floor(last) + 1), *(chance.uniform(first, last) for _ in range(count))]
        times = sorted((frame - first) / fps for frame in frames)
    times = [time for time in times if not _is_inside_a_step(clip, time)]
    truth = Truth(armature, [first + time * fps for time in times], rest_world)
    errors = [truth.errors(first + time * fps, export.deformations(clip, time + 1e-9)) for time in times]
    return max(angle for angle, _ in errors), max(distance for _, distance in errors)


def _is_inside_a_step(clip, time):
    """A step takes under 0.1 ms."""
    if "animation" in clip:
        lists = [track["time"] for track in clip["animation"]]
    else:
        channels = [
            each for bone in clip.get("bones", {}).values() for name, each in bone.items() if name != "relative_to"
        ]
        keyed = [each for each in channels if isinstance(each, dict)]
        if any(0 < float(stamp) - time - 1e-6 < 1e-4 for each in keyed for stamp, key in each.items() if "pre" in key):
            return True
        lists = [[float(stamp) for stamp in each] for each in keyed]
    pairs = ((times[index], times[index + 1]) for times in lists for index in range(len(times) - 1))
    return any(start + 1e-6 < time < end - 1e-6 and end - start < 1e-4 for start, end in pairs)


def assert_plays_the_same(export, degrees=0.5, **arguments):
    angle, distance = measured_error(export, **arguments)
    assert angle <= degrees
    assert distance <= degrees / 2
