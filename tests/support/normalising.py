"""Rewrites any Bedrock geometry in the plain form that `bedrock_game` draws. It shares no code with the importer."""

import json
import re

_NOISE = re.compile(r'"(?:[^"\\\n]|\\.)*"|(//[^\n]*|/\*.*?\*/|,(?=\s*[\]}]))', re.DOTALL)


def load(path):
    return json.loads(_NOISE.sub(lambda match: "" if match[1] else match[0], path.read_text(encoding="utf-8-sig")))


def geometries_in(document):
    """(identifier, parent's identifier, geometry)"""
    for geometry in document.get("minecraft:geometry", ()):
        yield geometry["description"]["identifier"], "", geometry
    for key, geometry in document.items():
        if key.startswith("geometry."):
            yield *key.partition(":")[::2], geometry


def _inherited(parent, geometry, library):
    bones = _inherited(*library[parent], library) if parent else {}
    own = set()
    for bone in geometry.get("bones", ()):
        key = bone["name"].lower()
        if key in own:
            key, bone = f"{key}_", bone | {"name": bone["name"] + "_"}
        own.add(key)
        old = bones.get(key, {})
        bones[key] = old | bone | {"cubes": ([] if bone.get("reset") else old.get("cubes", [])) + bone.get("cubes", [])}
    return bones


def _plain_cube(cube, bone):
    size, origin = cube.get("size", [0, 0, 0]), cube.get("origin", [0, 0, 0])
    plain = {
        "origin": origin,
        "size": size,
        "uv": [0, 0],
        "mirror": bone.get("mirror"),
        "inflate": bone.get("inflate", 0),
    }
    plain |= {"pivot": [low + extent / 2 for low, extent in zip(origin, size, strict=True)]} | cube
    if isinstance(plain["uv"], dict):
        spans = {"north": (0, 1), "south": (0, 1), "east": (2, 1), "west": (2, 1), "up": (0, 2), "down": (0, 2)}
        plain["uv"] = {
            side: {"uv_size": [size[axis] for axis in spans[side]]} | face for side, face in plain["uv"].items()
        }
    return plain


def plain(parent, geometry, library):
    """`library` maps an identifier to (parent, geometry)."""
    bones, done = _inherited(parent, geometry, library), {}

    def add(key):
        bone = bones[key]
        above = bone.get("parent", "").lower()
        entry = {
            "name": bone["name"],
            "pivot": bone.get("pivot", [0, 0, 0]),
            "rotation": bone.get("rotation", [0, 0, 0]),
        }
        if above in bones and above != key:
            entry["parent"] = (done.get(above) or add(above))["name"]
        done[key] = entry
        cubes = [] if bone.get("neverRender") else [_plain_cube(cube, bone) for cube in bone["cubes"]]
        # A helper bone turns the cubes alone.
        done[key, "cubes"] = {
            "name": f"{bone['name']}#",
            "parent": bone["name"],
            "pivot": entry["pivot"],
            "rotation": bone.get("bind_pose_rotation", [0, 0, 0]),
            "cubes": cubes,
        }
        return entry

    for key in bones:
        if key not in done:
            add(key)
    return {"bones": list(done.values())}
