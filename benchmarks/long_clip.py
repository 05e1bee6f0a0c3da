"""Prints by how much one export of a long clip of 60 bones raises the memory of its process. This needs Linux.

The arguments are the target, the number of frames, the frames from one key to the next, and perhaps "IK".
"""

import os
import re
import sys
import tempfile
from pathlib import Path

import bpy
import workloads
from measure import seconds
from run import row


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def main(to, frames, spacing, *has_ik):
    workloads.register_add_on()
    api = sys.modules["blockrig"].api
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = workloads.animate(workloads.model(60, 60), int(frames), spacing=int(spacing))
    if has_ik:
        workloads.with_ik(armature, int(frames))
    # This sets the peak back to what is in use now.
    Path("/proc/self/clear_refs").write_text("5")
    before, reports = megabytes("VmRSS"), []
    with tempfile.TemporaryDirectory() as folder:
        time = seconds(lambda: reports.append(api.export(armature, to, out=folder, cache=False)))
    (clip,) = reports[0].clips
    label = f"{to}, {int(frames):,} frames, a key every {spacing} {' '.join(has_ik)}"
    row(label, f"{time:.0f} s", f"{megabytes('VmHWM') - before:.0f} MB", f"{clip.bytes / 2**20:.0f} MB")
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
