"""Times `blockrig export` on a folder of eight bipeds with ten clips each, with one worker and with one a core."""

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


def save_sources(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = workloads.model(20, 20)
    for seed in range(10):
        workloads.animate(armature, 100, seed)
    for number in range(8):
        armature.name = f"model{number}"
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/{armature.name}.blend", copy=True)


def export_time(sources, jobs):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, _BLOCKRIG, "export", sources, "--to=bedrock", f"--out={out}", f"--jobs={jobs}"]
        return seconds(lambda: subprocess.run(command, capture_output=True, check=True))


def main():
    with tempfile.TemporaryDirectory() as sources:
        save_sources(sources)
        runs = [(export_time(sources, 1), export_time(sources, 0)) for _ in range(3)]
    alone, together = map(statistics.median, zip(*runs, strict=True))
    gain = f"{together:.1f} s, {alone / together:.2f} times as fast"
    print(f"\n--jobs 1: {alone:.1f} s; --jobs {os.cpu_count()}: {gain}", flush=True)
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
