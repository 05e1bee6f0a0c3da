"""Builds Blockbench projects by hand. Numbers are as the project's own version spells them."""

import base64
import copy
import json
import uuid as uuids

import numpy as np

from blockrig.core.render import png

SIDES = ("north", "east", "south", "west", "up", "down")


def uuid(name):
    return str(uuids.uuid5(uuids.NAMESPACE_OID, name))


def pixels(width=64, height=64, seed=0):
    """Every texel has a colour of its own."""
    rows, columns = np.mgrid[:height, :width]
    blue = np.full_like(rows, 40 + 60 * seed % 200)
    return np.stack([columns * 255 // width, rows * 255 // height, blue, np.full_like(rows, 255)], axis=-1) / 255


def data_url(content):
    return "data:image/png;base64," + base64.b64encode(content).decode()


def texture(name="skin", size=(64, 64), uv_size=None, seed=0, **fields):
    uv_width, uv_height = uv_size or size
    own = {"width": size[0], "height": size[1], "uv_width": uv_width, "uv_height": uv_height, "id": str(seed)}
    source = data_url(png.encode_png(pixels(*size, seed)))
    return {"name": f"{name}.png", "uuid": uuid(f"{name}.png"), "source": source, **own, **fields}


def cube(name, low=(0, 0, 0), high=(4, 6, 8), texture=0, **fields):
    faces = {side: {"uv": [n * 2, n, n * 2 + 4, n + 6], "texture": texture} for n, side in enumerate(SIDES)}
    own = {"from": list(low), "to": list(high), "origin": [0, 0, 0], "box_uv": False, "faces": faces}
    return {"name": name, "uuid": uuid(name), "type": "cube", **own, **fields}


def mesh(name, vertices, faces, texture=0, **fields):
    """`vertices` is a list of points, and each face is a list of their indices."""
    by_key = {f"v{n}": list(point) for n, point in enumerate(vertices)}
    own = {
        f"f{n}": {
            "vertices": [f"v{v}" for v in face],
            "uv": {f"v{v}": [v * 2, n + v] for v in face},
            "texture": texture,
        }
        for n, face in enumerate(faces)
    }
    start = {"name": name, "uuid": uuid(name), "type": "mesh", "origin": [0, 0, 0], "rotation": [0, 0, 0]}
    return start | {"vertices": by_key, "faces": own, **fields}


def element(kind, name, *children, **fields):
    return {"name": name, "uuid": uuid(name), "type": kind, **fields} | ({"children": children} if children else {})


def group(name, origin=(0, 0, 0), *children, **fields):
    return {"name": name, "uuid": uuid(name), "origin": list(origin), "children": children, **fields}


def key(channel, time, *points, interpolation="linear", **fields):
    data = [point if isinstance(point, dict) else dict(zip("xyz", point, strict=True)) for point in points]
    return {"channel": channel, "time": time, "interpolation": interpolation, "data_points": data, **fields}


def keys(channel, by_time, interpolation="linear"):
    return [key(channel, time, point, interpolation=interpolation) for time, point in by_time.items()]


def clip(name, length, animators, loop="once", **fields):
    """`animators` maps a name to its keys, or to all the fields of its animator."""
    own = {}
    for target, animator in animators.items():
        animator = animator if isinstance(animator, dict) else {"keyframes": animator}
        if target == "effects":
            own[target] = {"name": "Effects", "type": "effect"} | animator
        else:
            own[uuid(target)] = {"name": target, "type": "bone"} | animator
    start = {"uuid": uuid(f"clip {name}"), "name": name, "loop": loop, "length": length, "snapping": 24}
    return start | {"animators": own, **fields}


def project(*nodes, version="4.10", model_format="free", textures=None, clips=(), box_uv=False, **fields):
    elements, groups = [], []

    def place(node):
        own = {name: value for name, value in node.items() if name != "children"}
        children = [place(child) for child in node.get("children", ())]
        if "type" in node:
            elements.append(own)
            return {"uuid": own["uuid"], "children": children} if node["type"].startswith("armature") else own["uuid"]
        if version.startswith("5"):
            groups.insert(0, own)
            return {"uuid": own["uuid"], "isOpen": True, "children": children}
        return own | {"children": children}

    outliner = [place(node) for node in nodes]
    content = {
        "meta": {"format_version": version, "model_format": model_format, "box_uv": box_uv},
        "name": "project",
        "resolution": {"width": 64, "height": 64},
        "elements": elements,
        "outliner": outliner,
        "textures": [texture()] if textures is None else textures,
        "animations": list(clips),
    }
    return copy.deepcopy(content | ({"groups": groups} if groups else {}) | fields)


def saved(content, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def loaded(path):
    return json.loads(path.read_text(encoding="utf-8"))


def named(items, name):
    return next(item for item in items if item["name"] == name)


def compressed(content):
    """Packs bytes as a desktop backup does. `content` may already have back-references."""
    end = "\u8001" if len(content) % 2 else "\u8000"
    bits = "".join(f"{byte:08b}" for byte in content + b"\0" * (len(content) % 2))
    words = [int(bits[start : start + 15].ljust(15, "0"), 2) for start in range(0, len(bits), 15)]
    return "<lz>" + "".join(chr(word or 0x8002) for word in words) + end


def crab(version="4.10", model_format="free", **fields):
    """A small mob with a turned bone, a turned cube, a box UV, a locator, and keys of every kind."""
    handles = {"bezier_right_time": [0.4] * 3, "bezier_right_value": [12, -9, 4], "bezier_left_time": [-0.2] * 3}
    handles["bezier_left_value"] = [0, 3, 0]
    claw = group(
        "claw",
        (7, 6, -4),
        cube("pincer", (6, 5, -9), (9, 8, -4), rotation=[10, 20, 30], origin=[7, 6, -5], inflate=0.25),
        element("locator", "tip", position=[7, 6, -9], rotation=[0, 15, 0]),
    )
    arm = group("arm", (4, 6, -2), cube("forearm", (4, 5, -4), (8, 7, -2)), claw, rotation=[-30, 10, 20])
    legs = [
        group(name, (x, 4, 0), cube(f"{name}_cube", (x - 1, 0, -1), (x + 1, 4, 1)))
        for name, x in (("left_leg", -3), ("right_leg", 3))
    ]
    body = group("body", (0, 4, 0), cube("shell", (-4, 4, -3), (4, 9, 3), box_uv=True, uv_offset=[20, 30]), arm, *legs)
    walk = {
        "left_leg": keys("rotation", {0: (30, 0, 0), 0.5: (-30, 0, 0), 1: (30, 0, 0)}, "catmullrom"),
        "right_leg": keys("rotation", {0: (-30, 0, 0), 0.5: (30, 0, 0), 1: (-30, 0, 0)}),
        "body": keys("position", {0: (0, 0, 0), 0.25: (1, 1, 0), 1: (0, 0, 0)}),
    }
    attack = {
        "arm": [
            key("rotation", 0, (0, 0, 0), interpolation="bezier", **handles),
            key("rotation", 1, (50, -40, 10), interpolation="bezier", **handles),
        ],
        "claw": [
            *keys("scale", {0: (1, 1, 1), 0.5: (1.5, 1.5, 1.5), 0.75: (1, 1, 1)}, "step"),
            key("position", 0, (0, 0, 0)),
            key("position", 0.5, (1, 0, -2), (0, 2, 0)),
            key("position", 1, (0, 0, 0)),
        ],
        "effects": [
            key("sound", 0.5, {"effect": "snip", "locator": "tip", "file": "snip.ogg"}),
            key("particle", 0.25, {"effect": "bubbles", "locator": "tip", "script": "v.size = 2;"}),
            key("timeline", 0.75, {"script": "v.done = 1;"}),
        ],
    }
    idle = {"body": keys("rotation", {0: (0, 0, 0), 1: (0, 8, 3), 2: (0, 0, 0)})}
    clips = [clip("idle", 2, idle, "loop"), clip("walk", 1, walk, "loop"), clip("attack", 1, attack)]
    return project(body, version=version, model_format=model_format, clips=clips, **fields)


def tentacle(**handle_fields):
    """Three groups in a bent row, which a keyed IK handle pulls by a locator at their end."""
    end = element("locator", "end", position=[0, 0, 0])
    lower = group("lower", (0, 5, -2), cube("c3", (-1, 0, -2), (1, 5, 0)), end)
    middle = group("middle", (0, 10, -2), cube("c2", (-1, 5, -3), (1, 10, -1)), lower)
    upper = group("upper", (0, 15, 0), cube("c1", (-1, 10, -2), (1, 15, 0)), middle)
    handle = element("null_object", "reach", position=[0, 0, 0], ik_target=uuid("end"), **handle_fields)
    moves = {"type": "null_object", "keyframes": keys("position", {0: (0, 0, 0), 0.5: (3, 4, -3), 1: (-2, 3, 4)})}
    return project(group("root", (0, 15, 0), upper, handle), clips=[clip("curl", 1, {"reach": moves})])


def worm():
    """A mesh whose vertices follow two bones of an armature."""
    ring = [(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]
    vertices = [(x, y, z) for y in (4, 12, 18) for x, _, z in ring]
    faces = [
        [level + n, level + n + 4, level + (n + 1) % 4 + 4, level + (n + 1) % 4] for level in (0, 4) for n in range(4)
    ]

    def weights(by_ring):
        return {f"{uuid('hide')[:6]}:v{n}": by_ring[n // 4] for n in range(12) if by_ring[n // 4]}

    head = element("armature_bone", "head", origin=[0, 8, 0], length=6, vertex_weights=weights((0, 0.5, 1)))
    tail = element(
        "armature_bone", "tail", head, origin=[0, 4, 0], rotation=[0, 0, 20], vertex_weights=weights((1, 0.5, 0))
    )
    bends = {
        name: {"type": "armature_bone", "keyframes": keys("rotation", {0: (0, 0, 0), 1: angles})}
        for name, angles in (("tail", (10, 0, 30)), ("head", (50, 20, 0)))
    }
    armature = element("armature", "skeleton", mesh("hide", vertices, faces), tail)
    return project(armature, version="5.0", clips=[clip("bend", 1, bends)])


def controller():
    """Switches the crab between standing and going."""

    def state(name, clip_name, weight, target, condition):
        played = {"uuid": uuid(f"plays {name}"), "key": clip_name, "animation": uuid(f"clip {clip_name}")}
        link = {"uuid": uuid(f"leaves {name}"), "target": uuid(target), "condition": condition}
        own = {"animations": [played | {"blend_value": weight}], "transitions": [link], "blend_transition": 0.2}
        return {"uuid": uuid(name), "name": name, "fold": {"sounds": True}, **own}

    states = [
        state("going", "walk", "q.ground_speed", "standing", "!q.is_moving"),
        state("standing", "idle", "", "going", "q.is_moving"),
    ]
    start = {"uuid": uuid("moves"), "type": "animation_controller", "name": "controller.animation.crab.moves"}
    return start | {"initial_state": uuid("standing"), "states": states}
