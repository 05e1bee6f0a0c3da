"""A second reading of Epic Fight's files, with mathutils."""

import numpy as np
from mathutils import Matrix, Quaternion, Vector


def track_at(track, time):
    times, keys = track["time"], track["transform"]
    after = next((index for index, each in enumerate(times) if each > time), len(times))
    first, second = keys[max(after - 1, 0)], keys[min(after, len(keys) - 1)]
    share = (time - times[after - 1]) / (times[after] - times[after - 1]) if 0 < after < len(times) else 0.0
    start, end = Quaternion(first["rot"]), Quaternion(second["rot"])
    if start.dot(end) < 0:
        end.negate()
    rotation = (start * (1 - share) + end * share).normalized()
    location, scale = (Vector(first[field]).lerp(Vector(second[field]), share) for field in ("loc", "sca"))
    return np.array(Matrix.LocRotScale(location, rotation, scale), float)


def joints_in_file(armature_file):
    """(name, parent, rest matrix relative to the parent), parents first."""

    def walk(node, parent):
        yield node["name"], parent, np.array(node["transform"], float).reshape(4, 4)
        for child in node.get("children", ()):
            yield from walk(child, node["name"])

    return list(walk(armature_file["armature"]["hierarchy"][0], None))


def joints_in_blender(armature):
    """The same from a rig, for a clip that names the game's own armature."""

    def walk(bone, parent):
        if bone.use_deform or bone.name == "Coord":
            relative = parent.matrix_local.inverted() @ bone.matrix_local if parent else bone.matrix_local
            yield bone.name, parent and parent.name, np.array(relative, float)
            parent = bone
        for child in bone.children:
            yield from walk(child, parent)

    return [joint for bone in armature.data.bones if not bone.parent for joint in walk(bone, None)]


def deformations(joints, clip, time):
    tracks = {track["name"]: track for track in clip["animation"]}
    rest, posed = {None: np.eye(4)}, {None: np.eye(4)}
    for name, parent, matrix in joints:
        rest[name] = rest[parent] @ matrix
        posed[name] = posed[parent] @ matrix @ (track_at(tracks[name], time) if name in tracks else np.eye(4))
    return {name: posed[name] @ np.linalg.inv(rest[name]) for name, _, _ in joints}


def as_attributes(joints, clip):
    """A MATRIX clip as the loader turns it into keys relative to rest, with its times sorted."""
    rests = {name: Matrix(matrix.tolist()) for name, _, matrix in joints}
    to_game = Matrix.Rotation(-np.pi / 2, 4, "X")
    tracks = [track for track in clip["animation"] if track["name"] in rests]
    converted = []
    for track in tracks:
        rest, keys = rests[track["name"]], []
        for key in track["transform"]:
            if not isinstance(key, dict):
                matrix = Matrix(np.reshape(key, (4, 4)).tolist())
                # Under a Coord bone, the root's rest is in the game's axes already.
                if track is tracks[0] and track["name"] != "Coord" and "Coord" in rests:
                    matrix = to_game @ matrix
                key = dict(zip(("loc", "rot", "sca"), (rest.inverted() @ matrix).decompose(), strict=True))
            keys.append(key)
        converted.append({"name": track["name"], "time": sorted(track["time"]), "transform": keys})
    return {"animation": converted}
