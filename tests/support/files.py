"""Small files of our own to import."""

import json

import bpy

from blockrig import api


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def geometry(*bones, name="geometry.mob", **description):
    return {
        "format_version": "1.21.0",
        "minecraft:geometry": [{"description": {"identifier": name, **description}, "bones": list(bones)}],
    }


def cube(**fields):
    return {"origin": [-1, 2, -3], "size": [4, 6, 2], "uv": [5, 7]} | fields


def animations(**clips):
    return {"format_version": "1.8.0", "animations": {f"animation.mob.{name}": clip for name, clip in clips.items()}}


def imported(folder, *documents, **options):
    """The armature and the report."""
    report = api.import_files([write(folder / f"file{n}.json", each) for n, each in enumerate(documents)], **options)
    return bpy.context.active_object, report


def codes(report):
    return [finding.code for finding in report.findings]


MOB = geometry(
    {"name": "body", "pivot": [0, 12, 0], "cubes": [cube(origin=[-2, 12, -1])]},
    {"name": "arm", "parent": "body", "pivot": [-3, 18, 0], "cubes": [cube(origin=[-13, 17, -1], size=[10, 2, 2])]},
    {
        "name": "tail",
        "parent": "body",
        "pivot": [0, 13, 1],
        "rotation": [30, 10, 60],
        "cubes": [cube(origin=[-1, 12, 1], size=[2, 2, 9])],
    },
    {
        "name": "tip",
        "parent": "tail",
        "pivot": [0, 13, 10],
        "cubes": [cube(origin=[-1, 6, 9])],
        "locators": {"end": [0, 6, 10]},
    },
)
