"""A second reading of Bedrock's files. It works in the file's own coordinates, with plain matrices."""

import math
import re

import numpy as np

TO_BLENDER = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 16]]) / 16
CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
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


def eased(key, t):
    """GeckoLib's easings, as far as the tests' files use them."""
    match = re.fullmatch("ease(InOut|In|Out)(.*)", key.get("easing", "linear"))
    amount = (key.get("easingArgs") or [1])[0]
    if not match:
        return t
    if match[0] == "easeInQuint":
        return t**4
    curve = {
        "Sine": lambda x: 1 - math.cos(x * math.pi / 2),
        "Circ": lambda x: 1 - math.sqrt(1 - x * x),
        "Expo": lambda x: 1024 ** (x - 1),
        "Back": lambda x: x**3 + amount * 1.70158 * (x**3 - x**2),
        "Elastic": lambda x: 1 - math.cos(x * math.pi / 2) ** 3 * math.cos(amount * x * math.pi),
    }.get(match[2], lambda x: x ** {"Quad": 2, "Cubic": 3, "Quart": 4, "Quint": 5}[match[2]])
    if match[1] == "InOut":
        return curve(2 * t) / 2 if t < 0.5 else 1 - curve(2 * (1 - t)) / 2
    return curve(t) if match[1] == "In" else 1 - curve(1 - t)


def value_of(key, name):
    if isinstance(key, dict):
        key = key.get(name, key.get("post", key.get("pre", key.get("vector"))))
    return np.array(key, float) * np.ones(3)


def value_at(channel, time):
    if not isinstance(channel, dict) or "vector" in channel:
        return value_of(channel, "post")
    stamps = sorted(channel, key=float)
    times, keys = [float(stamp) for stamp in stamps], [channel[stamp] for stamp in stamps]
    if not times[0] <= time < times[-1]:
        return value_of(keys[0], "pre") if time < times[0] else value_of(keys[-1], "post")
    at = max(index for index, start in enumerate(times) if start <= time)
    s = (time - times[at]) / (times[at + 1] - times[at])
    if isinstance(keys[at], dict) and keys[at].get("lerp_mode") == "catmullrom":
        points = [value_of(keys[min(max(index, 0), len(keys) - 1)], "post") for index in range(at - 1, at + 3)]
        return np.array([1, s, s * s, s**3]) @ CATMULL_ROM @ points
    s = eased(keys[at + 1], s) if isinstance(keys[at + 1], dict) else s
    return value_of(keys[at], "post") * (1 - s) + value_of(keys[at + 1], "pre") * s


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
                if np.abs(np.cross(points[1] - points[0], points[3] - points[0])).max() < 1e-9:
                    continue
                texels = [(u, v), (u + s, v), (u + s, v + t), (u, v + t)]
                for _ in range(rotation // 90):
                    texels = texels[-1:] + texels[:-1]
                placed = [(16 * TO_BLENDER @ matrix @ [*point, 1])[:3] for point in points]
                yield bone["name"], np.hstack([placed, texels])[::-1]
