"""Measures one case for one contender, in a process of its own, and prints the result as JSON."""

import cProfile
import gc
import json
import os
import pstats
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import bpy
import contenders
import workloads
from cases import Case

_MOST_RUNS = 9
_SECONDS = 5
"""No further run starts after this long, scene building included."""


def build(case, file):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if case.work == "skinned_mesh":
        return workloads.skinned(case.cubes)
    if case.work == "separate_cubes":
        return workloads.joined(case.bones, case.cubes)
    armature = workloads.model(case.bones, case.cubes)
    for seed in range(case.clips if case.frames else 0):
        workloads.animate(armature, case.frames, seed)
    if case.has_ik:
        workloads.with_ik(armature, case.frames)
    if case.work in ("import_geometry", "import_clips", "check_files"):
        api = sys.modules["blockrig"].api
        api.export_geometry(armature, file=file) if case.work == "import_geometry" else api.export(out=file.parent)
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        return None
    return armature


def run_once(case, contender, around):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.json")
        subject = build(case, file)
        contender.prepare(case.work, subject)
        bpy.context.view_layer.update()
        gc.collect()
        return around(lambda: getattr(contender, case.work)(subject, file))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def profiled(work):
    (profile := cProfile.Profile()).runcall(work)
    return pstats.Stats(profile, stream=sys.stderr)


def texels_in_use():
    """The texture's area."""
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    own = getattr(armature, "mcblend", None)
    size = (own.texture_width, own.texture_height) if own else bpy.data.images[0].size[:]
    return size[0] * size[1]


def main(request):
    case, name = Case(*request["case"]), request["contender"]
    contender = contenders.ALL[name](request["folder"])
    if name != "blockrig":
        contenders.load_blockrig()
    times, start = [], time.monotonic()
    while len(times) < _MOST_RUNS and (not times or time.monotonic() - start < _SECONDS):
        times.append(run_once(case, contender, seconds))
    result = {"times": times}
    if case.work == "unwrap" and name != "plain":
        result["texels"] = texels_in_use()
    if name == "blockrig" and request["with_counts"]:
        result["bytes"], profile = run_once(case, contender, peak_bytes), run_once(case, contender, profiled)
        result["calls"] = profile.total_calls
        if order := os.environ.get("PROFILE"):
            profile.sort_stats(order).print_stats(45)
    print(f"\n{json.dumps(result)}", flush=True)
    # A peer that is still registered would crash Blender 4 on the way out.
    os._exit(0)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
