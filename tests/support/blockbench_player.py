"""Plays a project by Blockbench's rules. It shares no code with Blockrig, and knows neither IK nor Molang."""

import math

import numpy as np

FACE_CORNERS = {
    "north": ("110", "010", "000", "100"),
    "east": ("111", "110", "100", "101"),
    "south": ("011", "111", "101", "001"),
    "west": ("010", "011", "001", "000"),
    "up": ("010", "110", "111", "011"),
    "down": ("001", "101", "100", "000"),
}
_FLIPS = {"position": (-1, 1, 1), "rotation": (-1, -1, 1), "scale": (1, 1, 1)}
_ZERO = (0, 0, 0)


def about(axis, degrees):
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(4)
    matrix[[first, first, second, second], [first, second, first, second]] = cosine, -sine, sine, cosine
    return matrix


def turn(angles):
    return about(2, angles[2]) @ about(1, angles[1]) @ about(0, angles[0])


def _move(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def _moved(matrix, points):
    return np.array(points, float).reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def _point(key, index):
    return np.array([float(key["data_points"][index][axis]) for axis in "xyz"])


def _bezier(start, end, time):
    gap, steps, values = end["time"] - start["time"], np.linspace(0, 1, 2001), []
    weights = np.array([(1 - steps) ** 3, 3 * steps * (1 - steps) ** 2, 3 * steps**2 * (1 - steps), steps**3]).T
    for axis in range(3):
        reach = min(max(start.get("bezier_right_time", [0.1] * 3)[axis], 0), gap)
        back = max(min(end.get("bezier_left_time", [-0.1] * 3)[axis], 0), -gap)
        first, last = _point(start, -1)[axis], _point(end, 0)[axis]
        rises = start.get("bezier_right_value", _ZERO)[axis], end.get("bezier_left_value", _ZERO)[axis]
        curve = weights @ [first, first + rises[0], last + rises[1], last]
        values.append(np.interp(time - start["time"], weights @ [0, reach, gap + back, gap], curve))
    return np.array(values)


def value_at(keys, time, loops=False):
    keys = sorted(keys, key=lambda key: key["time"])
    if near := [key for key in keys if abs(key["time"] - time) < 1 / 1200]:
        return _point(near[0], 0)
    index = sum(key["time"] < time for key in keys) - 1
    if index < 0:
        return _point(keys[0], 0)
    if index == len(keys) - 1 or keys[index].get("interpolation") == "step":
        return _point(keys[index], -1)
    start, end = keys[index : index + 2]
    share, kinds = (
        (time - start["time"]) / (end["time"] - start["time"]),
        {start.get("interpolation"), end.get("interpolation")},
    )
    first, last = _point(start, -1), _point(end, 0)
    if "catmullrom" in kinds:
        wraps = loops and len(keys) >= 3
        before = _point(keys[index - 1] if index else keys[-2] if wraps else start, -1)
        after = _point(keys[index + 2] if index + 2 < len(keys) else keys[1] if wraps else end, 0)
        leaving, arriving = (last - before) / 2, (after - first) / 2
        cubic, square = 2 * (first - last) + leaving + arriving, 3 * (last - first) - 2 * leaving - arriving
        return cubic * share**3 + square * share**2 + leaving * share + first
    return _bezier(start, end, time) if "bezier" in kinds else first + (last - first) * share


def _animated(project, clip, uuid, time):
    keys = clip["animators"].get(uuid, {}).get("keyframes", []) if clip else []
    values = {"position": np.zeros(3), "rotation": np.zeros(3), "scale": np.ones(3)}
    for channel in values:
        if own := [key for key in keys if key["channel"] == channel]:
            is_old = int(project["meta"]["format_version"].split(".")[0]) < 5
            values[channel] = value_at(own, time, clip["loop"] == "loop") * (_FLIPS[channel] if is_old else 1)
    return values


def matrices(project, clip_name=None, time=0):
    """Returns the matrix of what carries each element, and the own matrix of each group and armature bone."""
    clip = next(each for each in project["animations"] if each["name"] == clip_name) if clip_name else None
    listed = {each["uuid"]: each for each in (*project["elements"], *project.get("groups", ()))}
    found = {}

    def visit(node, above):
        if isinstance(node, str):
            found[node] = above
            return
        fields, values = listed.get(node["uuid"], node), _animated(project, clip, node["uuid"], time)
        origin = np.array(fields.get("origin", _ZERO))
        own = _move(values["position"] + origin) @ turn(values["rotation"] + fields.get("rotation", _ZERO))
        own = own @ np.diag([*values["scale"], 1])
        found[node["uuid"]] = above @ own @ (np.eye(4) if fields.get("type") == "armature_bone" else _move(-origin))
        for child in node["children"]:
            visit(child, found[node["uuid"]])

    for node in project["outliner"]:
        visit(node, np.eye(4))
    return found


def _cube_points(cube, corners):
    low, high, origin = (np.array(cube.get(name, _ZERO), float) for name in ("from", "to", "origin"))
    half = ((high - low) / 2 + cube.get("inflate", 0)) * cube.get("stretch", (1, 1, 1))
    signs = np.array([[int(digit) * 2 - 1 for digit in corner] for corner in corners])
    return _moved(_move(origin) @ turn(cube.get("rotation", _ZERO)), (low + high) / 2 + signs * half - origin)


def _mesh_points(project, mesh, now):
    x, y, z = mesh.get("rotation", _ZERO)
    points = _moved(_move(mesh["origin"]) @ about(0, x) @ about(1, y) @ about(2, z), list(mesh["vertices"].values()))
    bones = [each for each in project["elements"] if each.get("vertex_weights")]
    if not bones:
        return _moved(now[mesh["uuid"]], points)
    rest, result = matrices(project), np.zeros_like(points)
    for bone in bones:
        weights = [[bone["vertex_weights"].get(f"{mesh['uuid'][:6]}:{key}", 0)] for key in mesh["vertices"]]
        result += weights * _moved(now[bone["uuid"]] @ np.linalg.inv(rest[bone["uuid"]]), points)
    return result


def points(project, clip_name=None, time=0):
    """Returns the corners of each cube and the vertices of each mesh, by their UUIDs."""
    now, found = matrices(project, clip_name, time), {}
    for each in project["elements"]:
        if each.get("type", "cube") == "cube":
            found[each["uuid"]] = _moved(now[each["uuid"]], _cube_points(each, [f"{n:03b}" for n in range(8)]))
        elif each["type"] == "mesh":
            found[each["uuid"]] = _mesh_points(project, each, now)
    return found


def face_corners(project):
    """Returns a row of x, y, z, u and v for each corner of a cube's face, as `faces` has it. UVs are from 0 to 1."""
    rest, rows = matrices(project), []
    for cube in (each for each in project["elements"] if each.get("type", "cube") == "cube"):
        for side, face in cube["faces"].items():
            if face["texture"] is None:
                continue
            texture = project["textures"][face["texture"]]
            size = [texture.get(f"uv_{name}", project["resolution"][name]) for name in ("width", "height")]
            left, top, right, bottom = face["uv"]
            uvs = np.roll(
                [[left, top], [right, top], [right, bottom], [left, bottom]], face.get("rotation", 0) // 90, 0
            )
            rows += np.hstack([_moved(rest[cube["uuid"]], _cube_points(cube, FACE_CORNERS[side])), uvs / size]).tolist()
    return np.array(rows)
