"""A second reading of Bedrock's files. It works in the file's own coordinates, with plain matrices."""

import math

import numpy as np

TO_BLENDER = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 16]]) / 16
CORNERS = {
    "north": "010 110 100 000",
    "east": "011 010 000 001",
    "south": "111 011 001 101",
    "west": "110 111 101 100",
    "up": "011 111 110 010",
    "down": "000 100 101 001",
}


def moved(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turned(angles):
    def about(axis, degrees):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        matrix = np.eye(4)
        matrix[first, first] = matrix[second, second] = math.cos(math.radians(degrees))
        matrix[second, first] = math.sin(math.radians(degrees))
        matrix[first, second] = -matrix[second, first]
        return matrix

    a, b, c = angles
    return about(2, -c) @ about(1, b) @ about(0, -a)


def value_at(channel, time):
    if not isinstance(channel, dict):
        return np.array(channel, float) * np.ones(3)
    keys = sorted(
        (float(stamp), key if isinstance(key, dict) else {"pre": key, "post": key}) for stamp, key in channel.items()
    )
    if time < keys[0][0]:
        return np.array(keys[0][1]["pre"], float)
    for (start, first), (end, second) in zip(keys, keys[1:], strict=False):  # noqa: RUF007
        if start <= time < end:
            share = (time - start) / (end - start)
            return np.array(first["post"]) * (1 - share) + np.array(second["pre"]) * share
    return np.array(keys[-1][1]["post"], float)


def bone_matrices(geometry, clip=None, time=0.0):
    tracks = (clip or {}).get("bones", {})
    matrices, orientations = {None: np.eye(4)}, {None: np.eye(4)}
    for bone in geometry["bones"]:
        track, parent, pivot = (tracks.get(bone["name"], {}), bone.get("parent"), np.array(bone["pivot"], float))
        rotation = turned(bone.get("rotation", 0) + value_at(track.get("rotation", 0), time))
        if "relative_to" in track:
            rotation = orientations[parent].T @ rotation
        orientations[bone["name"]] = orientations[parent] @ rotation
        scale = np.diag([*value_at(track.get("scale", 1), time), 1])
        position = value_at(track.get("position", 0), time)
        matrices[bone["name"]] = matrices[parent] @ moved(position + pivot) @ rotation @ scale @ moved(-pivot)
    del matrices[None]
    return matrices


def deformations(geometry, clip, time):
    """What takes each bone's points from rest to their pose, in Blender's space."""
    rest, posed = bone_matrices(geometry), bone_matrices(geometry, clip, time)
    return {name: TO_BLENDER @ posed[name] @ np.linalg.inv(TO_BLENDER @ rest[name]) for name in rest}


def rectangles(cube):
    if isinstance(cube["uv"], dict):
        return {side: (*face["uv"], *face["uv_size"], face.get("uv_rotation", 0)) for side, face in cube["uv"].items()}
    (u, v), (w, h, d) = cube["uv"], (math.floor(each + 1e-7) for each in cube["size"])
    net = {
        "north": (d, d, w, h),
        "east": (0, d, d, h),
        "south": (2 * d + w, d, w, h),
        "west": (d + w, d, d, h),
        "up": (d, 0, w, d),
        "down": (d + w, d, w, -d),
    }
    if cube.get("mirror"):
        net["east"], net["west"] = net["west"], net["east"]
        net = {side: (x + s, y, -s, t) for side, (x, y, s, t) in net.items()}
    return {side: (u + x, v + y, s, t, 0) for side, (x, y, s, t) in net.items()}


def faces(geometry, clip=None, time=0.0):
    """(bone, corners) for each face with an area. A corner is Blender's x, y, z in pixels, then u and v in texels."""
    matrices = bone_matrices(geometry, clip, time)
    for bone in geometry["bones"]:
        for cube in bone.get("cubes", ()):
            pivot, inflate = np.array(cube.get("pivot", (0, 0, 0))), cube.get("inflate", 0)
            matrix = matrices[bone["name"]] @ moved(pivot) @ turned(cube.get("rotation", (0, 0, 0))) @ moved(-pivot)
            origin, size = np.array(cube["origin"]) - inflate, np.array(cube["size"]) + 2 * inflate
            for side, (u, v, s, t, rotation) in rectangles(cube).items():
                points = [origin + size * [int(digit) for digit in code] for code in CORNERS[side].split()]
                if not np.cross(points[1] - points[0], points[3] - points[0]).any():
                    continue
                texels = [(u, v), (u + s, v), (u + s, v + t), (u, v + t)]
                for _ in range(rotation // 90):
                    texels = texels[-1:] + texels[:-1]
                placed = [(16 * TO_BLENDER @ matrix @ [*point, 1])[:3] for point in points]
                yield bone["name"], np.hstack([placed, texels])[::-1]
