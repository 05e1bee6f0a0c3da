"""Times the export of a whole mob against that of the same pack with nothing wired.

Without wiring, every clip has the role None and the head does not look. So no stride is measured, and no controller,
mask or look is built, written or checked. Both write a behaviour pack.
"""

import importlib
import os
import statistics
import tempfile
import time

import bpy
import workloads

_ROUNDS = 21
_CLIPS = ("idle", "walk", "run", "sneak", "sit", "attack", "attack2", "hurt", "death", "fidget")


def fox():
    importlib.import_module("blockrig.scene.examples").build("bedrock")
    return bpy.data.objects["fox"]


def rig_of(bones, cubes):
    armature = workloads.painted(workloads.model(bones, cubes), 1)
    armature.data.bones[1].blockrig.is_head = True
    for seed, name in enumerate(_CLIPS):
        workloads.animate(armature, 30, seed).animation_data.action.name = name
    return armature


def seconds_of_export(armature, roles, head_look):
    for action, role in zip(bpy.data.actions, roles, strict=True):
        action.blockrig.role = role
    armature.data.blockrig.head_look = head_look
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        importlib.import_module("blockrig.api").export(
            armature, out=f"{folder}/pack", pack="entity", behavior_pack=True, cache=False
        )
        return time.perf_counter() - start


def measure(label, build):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = build()
    roles = [action.blockrig.role for action in bpy.data.actions]
    # A loop gets other keys than a clip that plays once, and a role can decide which of the two a clip is.
    for action in bpy.data.actions:
        action.blockrig.loop = "LOOP" if action.name in _CLIPS[:5] else "HOLD"
    contenders = ((roles, "AUTO"), (["NONE"] * len(roles), "OFF"))
    rounds = [[seconds_of_export(armature, *each) for each in contenders] for _ in range(_ROUNDS)]
    wired, plain = map(statistics.median, zip(*rounds, strict=True))
    added = statistics.median(ours / theirs for ours, theirs in rounds) - 1
    return f"| {label} | {wired * 1000:.0f} ms | {plain * 1000:.0f} ms | {added:.0%} |"


def main():
    workloads.register_add_on()
    rows = [
        measure("The example fox", fox),
        measure("20 bones, 20 cubes and ten clips", lambda: rig_of(20, 20)),
        measure("100 bones, 1,000 cubes and ten clips", lambda: rig_of(100, 1000)),
    ]
    print("\n| Mob | Wired | Not wired | Added |\n| --- | --- | --- | --- |", *rows, sep="\n", flush=True)
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
