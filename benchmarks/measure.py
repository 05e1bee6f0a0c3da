"""Measures one case for one contender, in a process of its own. Each line of input names a figure to answer with."""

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

_ICON = Path(__file__).parent.parent / "docs/images/clips.png"
"""Any PNG will do."""
_RUNS_A_TURN = 3
_SECONDS_A_TURN = 2
"""No further run of a turn starts after this long, scene building included."""


def build(case, file):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if case.work == "skinned_mesh":
        return workloads.skinned(case.cubes)
    if case.work.endswith("java_pack"):
        return workloads.java_pack(file.parent, case.clips)
    if case.work == "separate_cubes":
        return workloads.joined(case.bones, case.cubes)
    armature = workloads.model(case.bones, case.cubes)
    if case.work in ("baked_pack", "textured_pack"):
        # Drawing the icon, which only a pack's first export does, would hide what the texture costs.
        file.with_name("pack_icon.png").write_bytes(_ICON.read_bytes())
        return workloads.painted(armature, 10 if case.work == "baked_pack" else 1)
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


def calls(work):
    (profile := cProfile.Profile()).runcall(work)
    stats = pstats.Stats(profile, stream=sys.stderr)
    if order := os.environ.get("PROFILE"):
        stats.sort_stats(order).print_stats(45)
    return stats.total_calls


def times_of_a_turn(case, contender):
    times, start = [], time.monotonic()
    while len(times) < _RUNS_A_TURN and time.monotonic() - start < _SECONDS_A_TURN:
        times.append(run_once(case, contender, seconds))
    return times


def texels_in_use():
    """The texture's area."""
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    own = getattr(armature, "mcblend", None)
    size = (own.texture_width, own.texture_height) if own else bpy.data.images[0].size[:]
    return size[0] * size[1]


def main(request):
    case, name = Case(*request["case"]), request["contender"]
    contender = contenders.ALL[name](request["folder"])
    if not isinstance(contender, contenders.Blockrig):
        contenders.load_blockrig()
    figures = {
        "times": lambda: times_of_a_turn(case, contender),
        "bytes": lambda: run_once(case, contender, peak_bytes),
        "calls": lambda: run_once(case, contender, calls),
        "texels": texels_in_use,
        "baked size": lambda: contender.size,
    }
    # Blender and the peers print what they like, so the answers have a pipe of their own.
    with os.fdopen(request["answers"], "w") as answers:
        print("ready", file=answers, flush=True)
        for line in sys.stdin:
            print(json.dumps(figures[line.strip()]()), file=answers, flush=True)
    # A peer that is still registered would crash Blender 4 on the way out.
    os._exit(0)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
