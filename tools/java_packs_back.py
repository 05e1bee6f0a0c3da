"""Checks and imports each Epic Fight or TiedUp pack, exports it back unedited, and counts the files that change.

    python tools/java_packs_back.py FOLDER...

It works on copies. The status is 1 if a pack was refused, or if any file changed.
"""

import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.loading import load_package

load_package().register()

import bpy  # noqa: E402

from blockrig import api  # noqa: E402
from support import java_packs, scenes  # noqa: E402


def told(step, work):
    """Print the time and the findings of one step, with an example of each kind. Return whether it had no error."""
    start = time.perf_counter()
    try:
        report = work()
    except api.BlockrigError as error:
        report = error.report
    print(f"  {step}: {report.summary()}, {time.perf_counter() - start:.1f} s")
    examples = {(each.severity, each.code): each for each in reversed(report.findings)}
    for kind, count in Counter((each.severity, each.code) for each in report.findings).items():
        print(f"    {count} x {examples[kind]}")
    return report.ok


def goes_back_unchanged(source):
    """Return whether all the models of a pack are imported and exported without a change to any file."""
    print(source)
    scenes.reset()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(source, Path(temporary, "pack")))
        before = java_packs.contents(folder)
        told("check", lambda: api.check_files(folder))
        is_ok = told("import", lambda: api.import_files(folder))
        rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE"]
        for rig in rigs:
            is_ok &= told(
                f"export of {rig.name}", lambda rig=rig: api.export(rig, rig.data.blockrig.target, out=folder)
            )
        changed = java_packs.changed(before, java_packs.contents(folder))
    models = [rig.data.blockrig for rig in rigs]
    counts = {
        "rigs": len(rigs),
        "clips": sum(bool(action.blockrig.identifier) for action in bpy.data.actions),
        "move sets": sum(not moves.is_elsewhere for model in models for moves in model.move_sets),
        "items": sum(len(moves.weapons) for model in models for moves in model.move_sets),
        "mobs": sum(len(model.mob_patches) for model in models),
        "changed files": len(changed),
    }
    print("  " + ", ".join(f"{count} {name}" for name, count in counts.items()), *sorted(changed), sep="\n    ")
    return is_ok and not changed


if __name__ == "__main__":
    results = [goes_back_unchanged(Path(folder)) for folder in sys.argv[1:]]
    sys.exit(not all(results))
