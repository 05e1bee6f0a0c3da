"""Small packs of our own to simulate. Nothing here needs Blender."""

import json

from blockrig.core.formats.bedrock.simulation import command

BONES = [
    {"name": "Body", "pivot": [0, 12, 0]},
    {"name": "head", "parent": "Body", "pivot": [0, 20, -2], "rotation": [10, 0, 0]},
    {"name": "leftLeg", "parent": "Body", "pivot": [2, 8, 0]},
    {"name": "rightLeg", "parent": "Body", "pivot": [-2, 8, 0]},
    {"name": "saddle", "parent": "Body", "pivot": [0, 16, 0]},
]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def manifest(kind="resources", engine=(1, 21, 0)):
    return {"format_version": 2, "header": {"min_engine_version": list(engine)}, "modules": [{"type": kind}]}


def turning(value, bone="head", loop=True, **fields):
    """A clip that turns one bone about X: by a value, or by a dictionary of values by time."""
    keys = {str(time): [x, 0, 0] for time, x in value.items()} if isinstance(value, dict) else [value, 0, 0]
    return {"loop": loop, "bones": {bone: {"rotation": keys}}, **fields}


def ramp(length=1.0, **fields):
    """The head turns by 60° a second, so its angle is the clip's clock in frames."""
    return turning({0.0: 0, length: 60 * length}, **fields)


def make_pack(
    folder,
    clips=None,
    controllers=None,
    render=None,
    *,
    name="mob",
    root="minecraft:client_entity",
    version="1.10.0",
    controller_version="1.19.0",
    geometries=None,
    description=None,
    **scripts,
):
    """Each clip and controller gets its key as a short name. A controller is given by its states."""
    clips, controllers, geometries = clips or {}, controllers or {}, geometries or {"default": BONES}
    short = name.rpartition(":")[2]
    clip_ids = {key: f"animation.{short}.{key}" for key in clips}
    controller_ids = {key: f"controller.animation.{short}.{key}" for key in controllers}
    render = {f"controller.render.{short}.{key}": each for key, each in (render or {}).items()}
    fields = {
        "identifier": name if ":" in name else f"zoo:{name}",
        "geometry": {key: f"geometry.{short}.{key}" for key in geometries},
        "textures": {key: f"textures/{key}" for key in ("default", "red", "blue")},
        "materials": {"default": "entity_alphatest", "glass": "entity_alphablend"},
        "animations": clip_ids | controller_ids,
        "scripts": scripts,
        "render_controllers": list(render) or ["controller.render.default"],
    }
    top = "entity" if root == "minecraft:client_entity" else "attachables"
    write(folder / "manifest.json", manifest())
    write(
        folder / top / f"{short}.json", {"format_version": version, root: {"description": fields | (description or {})}}
    )
    models = [{"description": {"identifier": fields["geometry"][key]}, "bones": geometries[key]} for key in geometries]
    write(folder / f"models/{short}.json", {"format_version": "1.12.0", "minecraft:geometry": models})
    write(folder / f"animations/{short}.json", {"animations": {clip_ids[key]: clips[key] for key in clips}})
    machines = {
        controller_ids[key]: each if "states" in each else {"states": each} for key, each in controllers.items()
    }
    content = {"format_version": controller_version, "animation_controllers": machines}
    write(folder / f"animation_controllers/{short}.json", content)
    write(folder / f"render_controllers/{short}.json", {"format_version": "1.10.0", "render_controllers": render})
    return folder


class Run:
    """The trace and the report of one simulation."""

    def __init__(self, *packs, entity=None, scenario="stand", seconds=None, inputs=None):
        self.out = packs[0].parent / "trace.json"
        self.report = command.simulate(packs, self.out, entity, scenario, seconds, inputs or {})
        self.frames = json.loads(self.out.read_text(encoding="utf-8"))["frames"]
        self.warnings = [finding.code for finding in self.report.warnings]

    def channel(self, frame, bone="head", channel="rotation"):
        at_rest = [1, 1, 1] if channel == "scale" else [0, 0, 0]
        return self.frames[frame]["bones"].get(bone, {}).get(channel, at_rest)

    def angles(self, *frames, bone="head"):
        return [self.channel(frame, bone)[0] for frame in frames]

    def states(self, *frames, controller="main"):
        return [self.frames[frame]["states"].get(f"controller.animation.mob.{controller}") for frame in frames]

    def message(self, code):
        return " ".join(finding.full_message for finding in self.report.findings if finding.code == code)
