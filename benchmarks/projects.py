"""Times a Blockbench project against the same model as Bedrock files, in each direction.

The Bedrock side is a pack with the same texture, since a project always holds its image.
"""

import importlib
import os
import statistics
import tempfile
import time
from pathlib import Path

import bpy
import workloads

_ROUNDS = 5


def empty_scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def seconds_of(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def row(label, rounds):
    project, bedrock = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(ours / theirs for ours, theirs in rounds)
    return f"| {label} | {project:.2f} s | {bedrock:.2f} s | {ratio:.2f} |"


def measure(api, folder):
    empty_scene()
    armature = workloads.painted(workloads.model(100, 1000), 1)
    for seed in range(20):
        action = workloads.animate(armature, 30, seed).animation_data.action
        action.name, action.use_fake_user = f"clip_{seed}", True

    def exports(number):
        return (
            seconds_of(api.export, armature, "bbmodel", out=folder / f"{number}/mob.bbmodel", cache=False),
            seconds_of(api.export, armature, "bedrock", out=folder / f"{number}/pack", pack="entity", cache=False),
        )

    def seconds_of_import(paths):
        empty_scene()
        return seconds_of(api.import_files, paths)

    yield row("Export", [exports(number) for number in range(_ROUNDS)])
    files = [*folder.glob("0/pack/**/*.geo.json"), *folder.glob("0/pack/**/*.animation.json")]
    yield row(
        "Import",
        [(seconds_of_import(folder / "0/mob.bbmodel", cache=False), seconds_of_import(files)) for _ in range(_ROUNDS)],
    )


def main():
    workloads.register_add_on()
    with tempfile.TemporaryDirectory() as folder:
        rows = list(measure(importlib.import_module("blockrig.api"), Path(folder)))
    print("\n| Work | Project | Bedrock | Ratio |\n| --- | --- | --- | --- |", *rows, sep="\n", flush=True)
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
