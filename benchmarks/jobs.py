"""Times `blockrig export` on a folder of 16 bipeds with 40 clips each, with one worker and with one a core."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import workloads
from measure import seconds

_BLOCKRIG = Path(__file__).resolve().parent.parent / "batch.py"
_ROUNDS = 2


def save_sources(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = workloads.model(20, 20)
    for seed in range(40):
        workloads.animate(armature, 100, seed)
    for number in range(16):
        armature.name = f"model{number}"
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/{armature.name}.blend", copy=True)


def export_time(sources, out, *flags):
    command = [sys.executable, _BLOCKRIG, "export", sources, "--to=bedrock", f"--out={out}", *flags]
    return seconds(lambda: subprocess.run(command, capture_output=True, check=True))


def main():
    with tempfile.TemporaryDirectory() as sources, tempfile.TemporaryDirectory() as folder:
        os.environ["BLOCKRIG_CACHE"] = f"{folder}/cache"
        save_sources(sources)
        runs = [
            [export_time(sources, f"{folder}/{run} {jobs}", f"--jobs={jobs}", "--no-cache") for jobs in (1, 0)]
            for run in range(_ROUNDS)
        ]
        _, again = (export_time(sources, f"{folder}/pack", "--jobs=0") for _ in range(2))
    alone, together = map(statistics.median, zip(*runs, strict=True))
    gain = f"{together:.1f} s, {alone / together:.2f} times as fast; with nothing changed: {again:.2f} s"
    print(f"\n--jobs 1: {alone:.1f} s; --jobs {os.cpu_count()}: {gain}", flush=True)
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
