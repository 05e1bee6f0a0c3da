"""Measures exports at the size of real projects. The arguments are glTF files with many clips, to measure as well."""

import itertools
import os
import random
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpy
import workloads
from measure import seconds
from run import row

_ROUNDS = 5


def start_empty():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def compare(label, work, other):
    """The two take turns."""
    ours, theirs = map(statistics.median, zip(*((seconds(work), seconds(other)) for _ in range(_ROUNDS)), strict=True))
    row(label, f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms", f"{ours / theirs:.3f}")


def after_an_edit(api, label, armature, to, folder, **options):
    export = partial(api.export, armature, to, out=folder / label, **options)
    export()
    curves_of = sys.modules["blockrig.scene.compat"].all_curves_of
    actions = itertools.cycle(bpy.data.actions)

    def edit_and_export():
        curve = next(each for each in curves_of(next(actions)) if "rotation" in each.data_path)
        curve.keyframe_points[0].co.y -= 0.05
        curve.update()
        export()

    compare(f"{label} after an edit to one, against all anew", edit_and_export, partial(export, cache=False))


def many_clips(count):
    start_empty()
    armature = workloads.model(20, 20)
    for seed in range(count):
        workloads.animate(armature, 100, seed)
    return armature


def joined_cubes(api, folder):
    start_empty()
    apart, joined = workloads.model(100, 1000), workloads.model(100, 1000)
    chance = random.Random(1)
    for cubes in zip(apart.children, joined.children, strict=True):
        angles = [chance.uniform(-3, 3) for _ in range(3)]
        for cube in cubes:
            cube.rotation_euler = angles
    for cube in joined.children:
        cube.vertex_groups.new(name=cube.parent_bone).add(range(8), 1, "REPLACE")
    workloads.select(*joined.children)
    bpy.ops.object.join()
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    mesh = bpy.context.object
    mesh.parent = mesh.modifiers.new("Armature", "ARMATURE").object = joined
    names = itertools.count()

    def export(armature):
        api.export(armature, out=folder / str(next(names)), fix=True, cache=False)

    compare("1,000 turned cubes in one skinned mesh, against apart", partial(export, joined), partial(export, apart))


def sphere(api):
    start_empty()
    armature = workloads.rig(3)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=256, ring_count=125)
    ball = bpy.context.object
    ball.parent, ball.parent_type, ball.parent_bone = armature, "BONE", "bone0"
    assert not api.check(armature, cache=False).ok
    compare(
        "Refusing a sphere of 32,000 faces, against reading its vertices one by one",
        partial(api.check, armature, cache=False),
        lambda: [vertex.co[:] for vertex in ball.data.vertices],
    )


def main():
    workloads.register_add_on()
    api = sys.modules["blockrig"].api
    row("Work", "Time", "The other", "Ratio")
    row(*["---"] * 4)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["BLOCKRIG_CACHE"] = str(folder / "cache")
        after_an_edit(api, "A mob with 40 clips", many_clips(40), "bedrock", folder, pack="entity")
        after_an_edit(api, "40 clips for Epic Fight", many_clips(40), "epicfight", folder)
        after_an_edit(api, "40 clips with IK", workloads.with_ik(many_clips(40), 100), "bedrock", folder)
        for path in map(Path, sys.argv[1:]):
            start_empty()
            bpy.ops.import_scene.gltf(filepath=str(path))
            after_an_edit(api, f"{path.stem}, {len(bpy.data.actions)} clips", None, "epicfight", folder)
        joined_cubes(api, folder)
        sphere(api)
    os._exit(0)


if __name__ == "__main__":
    main()
