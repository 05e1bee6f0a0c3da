"""Times a model for Java Edition against the same cubes for Bedrock, and the check of packs of two sizes."""

import importlib
import json
import os
import statistics
import tempfile
from pathlib import Path

import bpy
import workloads
from projects import empty_scene, seconds_of

_ROUNDS = 15
_SIDES = ("north", "east", "south", "west", "up", "down")


def ratio_row(label, rounds):
    first, second = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(ours / theirs for ours, theirs in rounds)
    return f"| {label} | {first * 1000:.0f} ms | {second * 1000:.0f} ms | {ratio:.2f} |"


def exports(api, folder):
    empty_scene()
    armature = workloads.painted(workloads.model(100, 1000), 1)
    # The cubes are drawn together, so that they are within a model's range.
    bpy.context.view_layer.update()
    for obj in armature.children:
        obj.matrix_world.translation *= 0.2
    rounds = [
        [seconds_of(api.export, armature, to, out=folder / f"{number}{to}", cache=False) for to in ("java", "bedrock")]
        for number in range(_ROUNDS)
    ]
    return ratio_row("Exporting 1,000 cubes, against Bedrock", rounds)


def pack_of(folder, count):
    """Every other model is the child of the one before it, and has a block state."""
    own = folder / "assets/shop"
    for name in ("models/block", "blockstates", "textures/block"):
        (own / name).mkdir(parents=True)
    element = {
        "from": [0, 0, 0],
        "to": [8, 8, 8],
        "faces": {side: {"uv": [0, 0, 8, 8], "texture": "#all"} for side in _SIDES},
    }
    for number in range(0, count, 2):
        child = {"parent": f"shop:block/shape{number}", "textures": {"all": f"shop:block/wood{number}"}}
        (own / f"models/block/shape{number}.json").write_text(json.dumps({"elements": [element] * 8}))
        (own / f"models/block/crate{number}.json").write_text(json.dumps(child))
        (own / f"blockstates/crate{number}.json").write_text(
            json.dumps({"variants": {"": {"model": f"shop:block/crate{number}"}}})
        )
        (own / f"textures/block/wood{number}.png").touch()
    return folder


def main():
    workloads.register_add_on()
    api = importlib.import_module("blockrig.api")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        packs = [pack_of(folder / str(count), count) for count in (2000, 200)]
        assert not api.check_files(packs[1]).findings
        rows = [
            exports(api, folder),
            ratio_row(
                "Checking 2,000 models, against 200",
                [[seconds_of(api.check_files, each) for each in packs] for _ in range(5)],
            ),
        ]
    print("\n| Work | Time | The other | Ratio |\n| --- | --- | --- | --- |", *rows, sep="\n", flush=True)
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
