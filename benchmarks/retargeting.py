"""Times retargeting against exporting the same clips, and against playing them once.

Each argument is an FBX, glTF or BVH file to measure besides the rigs that are built here.
"""

import importlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import bpy
import workloads

_ROUNDS = 5
_IMPORTERS = {".bvh": "import_anim.bvh", ".fbx": "import_scene.fbx", ".glb": "import_scene.gltf"}


def walker(frames):
    importlib.import_module("support.humanoids").Humanoid("mixamo", 1).walk_and_jump(frames=frames)


def imported(path):
    group, name = _IMPORTERS[path.suffix].split(".")
    options = {"update_scene_fps": True} if path.suffix == ".bvh" else {}
    getattr(getattr(bpy.ops, group), name)(filepath=str(path), **options)


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def saved(build, path):
    """Keying a long walk takes far longer than what is measured, so each source is built only once."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    build()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def one_round(path):
    """Return the seconds of playing the source's clips, of retargeting them, and of exporting the result."""
    api = importlib.import_module("blockrig.api")
    bpy.ops.wm.open_mainfile(filepath=str(path))
    source = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")

    def play():
        for action in bpy.data.actions:
            importlib.import_module("blockrig.scene.focus").play_action(source, action.name)
            for frame in range(*map(round, action.frame_range)):
                bpy.context.scene.frame_set(frame)

    played = seconds_of(play)
    bpy.ops.blockrig.add_model(kind="BIPED")
    biped = bpy.context.active_object
    retargeted = seconds_of(lambda: api.retarget(source, biped))
    with tempfile.TemporaryDirectory() as folder:
        return played, retargeted, seconds_of(lambda: api.export(biped, "epicfight", out=folder, cache=False))


def main():
    workloads.register_add_on()
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    builds = {f"A walk of {frames:,} frames": lambda frames=frames: walker(frames) for frames in (150, 1500)}
    builds |= {path.name: lambda path=path: imported(path) for path in map(Path, sys.argv[1:])}
    with tempfile.TemporaryDirectory() as folder:
        files = [saved(build, Path(folder, f"{index}.blend")) for index, build in enumerate(builds.values())]
        rounds = [[one_round(file) for file in files] for _ in range(_ROUNDS)]
    rows = ["\n| Source | Time | Against playing it | Against exporting the result |", "| --- | --- | --- | --- |"]
    for label, own in zip(builds, zip(*rounds, strict=True), strict=True):
        seconds, *ratios = map(statistics.median, zip(*((b, b / a, b / c) for a, b, c in own), strict=True))
        rows.append(f"| {label} | {seconds:.2f} s | {ratios[0]:.2f} | {ratios[1]:.2f} |")
    growth = statistics.median(each[1][1] / each[0][1] for each in rounds)
    print(*rows, f"| Ten times the frames | {growth:.1f} times | | |", sep="\n", flush=True)
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
