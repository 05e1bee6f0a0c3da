"""Each short way is taken only where it gives what the general way does. Every case says which one it takes."""

import random
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import bpy
import bmesh
import numpy as np
import pytest
from mathutils import Matrix

from blockrig import api
from blockrig.core.cubes import cuboids
from blockrig.core.formats.bedrock.geometry import write
from blockrig.core.motion import samples
from blockrig.scene import compat
from blockrig.scene.read import model, model_fast, poses, poses_fast
from support import scenes
from support.exports import Export, assert_plays_the_same, refusal
from support.motions import MOTIONS, SWING
from support.scenes import applied, box, joined, key, limb, scattered, to_bone, turn
from support.shapes import TILT, changed, with_modifier

CUBES = {"body_cube", "arm_cube", "hand_cube"}
# From the clip's first frame: beyond both ends, between frames, and on either side of where Blender snaps to a key.
PROBES = np.array([-7.5, 0, 0.3, 5.77, 11.999, 11.99995, 12, 12.00005, 12.001, 17.25, 23.9, 24, 40])


def watch(patch, owner, name, note):
    function = getattr(owner, name)

    def watched(*arguments):
        result = function(*arguments)
        note(result, *arguments)
        return result

    patch.setattr(owner, name, watched)


def run(armature, fast, **options):
    """An export, the ways that it took, and the poses that it got."""
    seen = SimpleNamespace(read=set(), rests=True, players=set(), poses=[], whole=0, written=0)
    playing = poses.playing

    @contextmanager
    def probed(armature, rest_pose, source, clip, *more):
        with playing(armature, rest_pose, source, clip, *more) as evaluate:
            seen.poses.append(evaluate(clip.first_frame + PROBES))
            yield evaluate

    def count(name, items):
        vars(seen)[name] += sum(1 if isinstance(each, dict) else len(each) for each in items if each)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_fast, "ENABLED", fast)
        if not fast:
            patch.setattr(cuboids, "find_whole_boxes", lambda meshes: (None, [None] * len(meshes)))
        patch.setattr(poses, "playing", probed)
        watch(patch, model_fast, "object_matrices", lambda _, members, *more: seen.read.update(m.name for m in members))
        watch(patch, model, "at_rest", lambda *_: setattr(seen, "rests", False))
        watch(patch, poses_fast.CurvePlayer, "samples", lambda samples, *_: samples and seen.players.add("curves"))
        watch(patch, poses, "_evaluating", lambda *_: seen.players.add("Blender"))
        watch(patch, cuboids, "find_whole_boxes", lambda found, _: count("whole", found[1]))
        watch(patch, write, "whole_cubes_json", lambda cubes, *_: count("written", cubes))
        seen.export = Export(armature, cache=False, **options)
    return seen


def assert_alike(ours, theirs, where="geometry"):
    """Within the file's last decimal."""
    if isinstance(theirs, dict):
        assert isinstance(ours, dict) and list(ours) == list(theirs), f"{where}: {ours} != {theirs}"
        for name in theirs:
            assert_alike(ours[name], theirs[name], f"{where}.{name}")
    elif isinstance(theirs, list):
        assert isinstance(ours, list) and len(ours) == len(theirs), f"{where}: {ours} != {theirs}"
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(*pair, f"{where}[{index}]")
    else:
        assert ours == pytest.approx(theirs, abs=1.01e-3 if ".uv" in where else 1.01e-4), where


def both_ways(armature, **options):
    """Returns what the short ways did."""
    fast, general = (run(armature, each, **options) for each in (True, False))
    assert not (general.read or general.rests or general.whole or general.written or "curves" in general.players)
    assert_alike(fast.export.geometry, general.export.geometry)
    for ours, theirs in zip(fast.poses, general.poses, strict=True):
        for name in ("deformations", "own_deformations", "scale_signs"):
            np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=2e-5, rtol=1e-5, err_msg=name)
    assert fast.export.codes == general.export.codes
    return fast


@pytest.fixture(autouse=True)
def no_handler_stays():
    yield
    bpy.app.handlers.frame_change_pre.clear()


def drive(owner, path, index=-1, expression="0.2 + frame / 50", mute=False):
    curve = owner.driver_add(path, index)
    curve.driver.expression, curve.mute = expression, mute


def constrain(owner, mute=False):
    changed(owner.constraints.new("LIMIT_ROTATION"), use_limit_x=True, min_x=0.3, max_x=0.5, mute=mute)


def connect(armature):
    scenes.select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["hand"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")


def editing(obj):
    """With a change that has not reached the data yet."""
    scenes.select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    if obj.type == "ARMATURE":
        obj.data.edit_bones["arm"].tail.z += 0.2
    else:
        for vertex in bmesh.from_edit_mesh(obj.data).verts:
            vertex.co.x *= 2


def shape_key(obj):
    obj.shape_key_add()
    for point in changed(obj.shape_key_add(), value=0.5).data:
        point.co.x *= 3


def handled(owner):
    def move(scene, *_):
        owner.location.x = scene.frame_current / 16

    bpy.app.handlers.frame_change_pre.append(move)
    scenes.go_to(7)


def push_down(armature, **settings):
    animation = armature.animation_data
    strip = animation.nla_tracks.new().strips.new("strip", 1, animation.action)
    animation.action = None
    return changed(strip, **settings)


def posed(armature):
    for bone in armature.pose.bones:
        changed(bone, location=(0.1, 0.2, 0.3), rotation_euler=(0.4, 0.5, 0.6), scale=(1, 2, 3))


DELTAS = {"delta_location": (0.1, 0.2, 0.3), "delta_rotation_euler": (0.3, 0.2, 1), "delta_scale": (2, 2, 2)}
TWIST = Matrix.Translation((0.2, 0.1, 0)) @ Matrix.Rotation(0.7, 4, (1, 2, 3))

# By name: a change to the rig or to the cube on its arm, and what Blender then has to evaluate.
RESTS = {
    "plain": (lambda rig, cube: None, None),
    "unkeyed pose": (lambda rig, cube: posed(rig), None),
    "rest position": (lambda rig, cube: (posed(rig), changed(rig.data, pose_position="REST")), None),
    "bone constraint": (lambda rig, cube: constrain(rig.pose.bones["arm"]), None),
    "connected bone": (lambda rig, cube: connect(rig), None),
    "relative parent": (lambda rig, cube: (posed(rig), changed(rig.data.bones["arm"], use_relative_parent=True)), None),
    "cube's deltas": (lambda rig, cube: changed(cube, **DELTAS), None),
    "rig's deltas": (lambda rig, cube: changed(rig, **DELTAS), None),
    "parent inverse": (lambda rig, cube: changed(cube, matrix_parent_inverse=TWIST), None),
    "rig's stale parent inverse": (lambda rig, cube: changed(rig, matrix_parent_inverse=TWIST), None),
    "long quaternion": (lambda rig, cube: changed(cube, rotation_mode="QUATERNION", rotation_quaternion=[2] * 4), None),
    "axis angle": (lambda rig, cube: changed(cube, rotation_mode="AXIS_ANGLE", rotation_axis_angle=(1, 2, 3, 4)), None),
    "mirrored cube": (lambda rig, cube: changed(cube, scale=(-1, 2, 1)), None),
    "mirrored rig": (lambda rig, cube: changed(rig, scale=(1, -1, 1)), None),
    "both mirrored": (lambda rig, cube: [changed(each, scale=(-1, 1, 1)) for each in (rig, cube)], None),
    "world origin": (
        lambda rig, cube: changed(changed(rig, matrix_basis=TWIST).data.blockrig, world_origin=True),
        None,
    ),
    "ignored transform": (lambda rig, cube: changed(changed(rig, **DELTAS).data.blockrig, ignore_transform=True), None),
    "moved while hidden": (lambda rig, cube: changed(cube, hide_viewport=True, location=(1, 0, 0)), None),
    "editing the cube": (lambda rig, cube: editing(cube), None),
    "editing the rig": (lambda rig, cube: editing(rig), None),
    "rig's muted driver": (lambda rig, cube: drive(rig, "rotation_euler", 0, mute=True), None),
    "cube's constraint": (lambda rig, cube: constrain(cube), "cube"),
    "cube's muted constraint": (lambda rig, cube: constrain(cube, mute=True), "cube"),
    "cube's driver": (lambda rig, cube: drive(cube, "location", 0), "cube"),
    "cube's keys": (lambda rig, cube: key(cube, "location", {1: (1, 0, 0), 9: (0, 1, 0)}), "cube"),
    "shape key": (lambda rig, cube: shape_key(cube), "cube"),
    "modifier": (lambda rig, cube: with_modifier(cube, "ARRAY"), "cube"),
    "cube below a cube": (lambda rig, cube: changed(cube, parent=bpy.data.objects["body_cube"]), "cube"),
    "rig's constraint": (lambda rig, cube: constrain(rig), "rig"),
    "rig's driver": (lambda rig, cube: drive(rig, "rotation_euler", 0), "rig"),
    "rig's keys": (lambda rig, cube: key(rig, "rotation_euler", {1: (0, 0, 30), 9: (0, 0, 60)}), "rig"),
    "rig's keys in a strip": (lambda rig, cube: (key(rig, "scale", {1: (2, 2, 2)}), push_down(rig)), "rig"),
    "rig's parent": (lambda rig, cube: changed(rig, parent=changed(scenes.link("cart"), matrix_basis=TWIST)), "rig"),
    "driver on the rig's data": (
        lambda rig, cube: drive(rig.data.bones["arm"], "use_relative_parent", -1, "frame < 3"),
        "all",
    ),
    "handler": (lambda rig, cube: handled(cube), "all"),
}


@pytest.mark.parametrize("case", RESTS)
def test_rest_pose(case):
    change, evaluated = RESTS[case]
    armature = limb()
    to_bone(changed(scenes.link("locator"), matrix_basis=TWIST), armature, "hand")
    change(armature, bpy.data.objects["arm_cube"])
    scenes.go_to(7)
    seen = both_ways(armature, animation=False)
    assert seen.rests == (evaluated is None)
    assert {*CUBES, "locator"} - seen.read == {"cube": {"arm_cube"}, "all": {*CUBES, "locator"}}.get(evaluated, set())


def swinging(mode="XYZ", interpolation="BEZIER", start=0):
    """Returns the rig, and the curves of its arm's rotation."""
    armature, swing = limb(mode), {frame + start: angles for frame, angles in SWING.items()}
    turn(armature, "body", {1 + start: (5, 0, 0), 25 + start: (10, -30, 20)}, interpolation)
    key(armature.pose.bones["hand"], "location", {1 + start: (0, 0, 0), 25 + start: (0.1, 0.2, -0.1)}, interpolation)
    return armature, turn(armature, "arm", swing, interpolation)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_rotation_modes(mode):
    seen = both_ways(swinging(mode)[0])
    assert seen.players == {"curves"}
    assert_plays_the_same(seen.export, count=20)


@pytest.mark.parametrize("start", [0, -41, 5000])
@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR", "BEZIER", "BOUNCE"])
def test_interpolations(interpolation, start):
    assert both_ways(swinging("XYZ", interpolation, start)[0], tolerance=20).players == {"curves"}


def arm(armature):
    return armature.pose.bones["arm"]


def handles(curve, across, up):
    point = changed(curve.keyframe_points[1], handle_left_type="FREE", handle_right_type="FREE")
    point.handle_left, point.handle_right = (13 - across, point.co.y + up), (13 + across, point.co.y + 2 * up)


def mute_in_a_group(armature, curve):
    animation = armature.animation_data
    curve.group = changed(
        compat.fcurve_container(animation.action, compat.slot_of(animation)).groups.new("off"), mute=True
    )


def scale(armature, last):
    key(arm(armature), "scale", {1: (1, 1, 1), 25: last})


def over_a_strip(armature, **settings):
    """The strip moves a channel that the active action leaves alone."""
    action, armature.animation_data.action = armature.animation_data.action, None
    turn(armature, "hand", SWING)
    push_down(armature, blend_type="ADD", use_animated_influence=True, influence=0.5)
    scenes.play(armature, action)
    changed(armature.animation_data, **settings)


def tweaking(armature):
    strip = push_down(armature, scale=2, select=True)
    armature.animation_data.nla_tracks.active = armature.animation_data.nla_tracks[0]
    armature.animation_data.use_tweak_mode = True
    assert armature.animation_data.action == strip.action


def rest_action(armature, owner, channel, value):
    action, armature.animation_data.action = armature.animation_data.action, None
    key(owner, channel, {0: value})
    armature.data.blockrig.rest_action = armature.animation_data.action
    scenes.play(armature, action)


def flags(armature, **settings):
    scale(armature, (1.5, 1.5, 1.5))
    changed(armature.data.bones["hand"], **settings)


# By name: a change to the swinging rig or to its arm's curves.
FROM_CURVES = {
    "noise": lambda rig, curves: changed(curves[0].modifiers.new("NOISE"), scale=8),
    "cycles": lambda rig, curves: curves[0].modifiers.new("CYCLES"),
    "muted modifier": lambda rig, curves: changed(curves[0].modifiers.new("NOISE"), mute=True),
    "generator without keys": lambda rig, curves: (
        curves[0].keyframe_points.clear(),
        changed(curves[0].modifiers.new("GENERATOR"), coefficients=(0.1, 0.02)),
    ),
    "no keys": lambda rig, curves: curves[0].keyframe_points.clear(),
    "baked": lambda rig, curves: curves[0].convert_to_samples(1, 25),
    "muted curve": lambda rig, curves: changed(curves[0], mute=True),
    "extrapolation": lambda rig, curves: [changed(each, extrapolation="LINEAR").update() for each in curves],
    "free handles on thirds": lambda rig, curves: handles(curves[0], 4, 0.5),
    "overlapping handles": lambda rig, curves: handles(curves[0], 20, 0.5),
    "steep stretch": lambda rig, curves: turn(rig, "hand", {13: (0, 0, 0), 14: (170, 0, 0)}, "LINEAR"),
    "one key": lambda rig, curves: turn(rig, "hand", {9: (10, 20, 30)}),
    "keys of another mode": lambda rig, curves: key(arm(rig), "rotation_quaternion", {1: (0, 1, 1, 0)}),
    "part of a quaternion": lambda rig, curves: key(
        changed(arm(rig), rotation_mode="QUATERNION"), "rotation_quaternion", {1: 0, 25: 2}, index=2
    ),
    "quaternion of nothing": lambda rig, curves: key(
        changed(arm(rig), rotation_mode="QUATERNION"), "rotation_quaternion", {1: (0, 0, 0, 0)}
    ),
    "axis of nothing": lambda rig, curves: key(
        changed(arm(rig), rotation_mode="AXIS_ANGLE"), "rotation_axis_angle", {1: (1, 0, 0, 0)}
    ),
    "index out of range": lambda rig, curves: changed(curves[0], array_index=3),
    "missing bone": lambda rig, curves: changed(curves[0], data_path='pose.bones["gone"].location'),
    "quotes in a name": lambda rig, curves: changed(rig.data.bones["arm"], name='a"]\\.rm'),
    "connected bone": lambda rig, curves: connect(rig),
    "relative parent": lambda rig, curves: changed(rig.data.bones["arm"], use_relative_parent=True),
    "even scale": lambda rig, curves: scale(rig, (2, 2, 2)),
    "uneven scale": lambda rig, curves: key(rig.pose.bones["hand"], "scale", {1: (1, 1, 1), 25: (2, 1, 0.5)}),
    "negative scale": lambda rig, curves: scale(rig, (-2, -2, -2)),
    "unkeyed pose": lambda rig, curves: posed(rig),
    "rest position": lambda rig, curves: changed(rig.data, pose_position="REST"),
    "editing the rig": lambda rig, curves: editing(rig),
    "rig's deltas": lambda rig, curves: changed(rig, **DELTAS),
    "world origin": lambda rig, curves: changed(changed(rig, matrix_basis=TWIST).data.blockrig, world_origin=True),
    "ignored transform": lambda rig, curves: changed(
        changed(rig, scale=(1, -2, 3)).data.blockrig, ignore_transform=True
    ),
    "time stretching": lambda rig, curves: changed(bpy.context.scene.render, frame_map_new=250),
    "muted driver": lambda rig, curves: drive(arm(rig), "location", 0, mute=True),
    "only in a strip": lambda rig, curves: push_down(rig, scale=2, use_reverse=True),
    "over a strip": lambda rig, curves: over_a_strip(rig, action_influence=0.4, action_blend_type="COMBINE"),
    "tweak mode": lambda rig, curves: tweaking(rig),
}
BY_BLENDER = {
    "bone's constraint": lambda rig, curves: constrain(arm(rig)),
    "bone's muted constraint": lambda rig, curves: constrain(arm(rig), mute=True),
    "rig's constraint": lambda rig, curves: constrain(rig),
    "bone's driver": lambda rig, curves: drive(arm(rig), "location", 0),
    "rig's driver": lambda rig, curves: drive(rig, "location", 0),
    "driver on the rig's data": lambda rig, curves: drive(rig.data.bones["arm"], "use_inherit_rotation", -1, "0"),
    "rig's keys": lambda rig, curves: key(rig, "location", {1: (0, 0, 0), 25: (0, 1, 0)}),
    "keyed rotation mode": lambda rig, curves: changed(arm(rig), rotation_mode="ZXY").keyframe_insert("rotation_mode"),
    "bone by its number": lambda rig, curves: changed(curves[0], data_path="pose.bones[1].rotation_euler"),
    "muted group": lambda rig, curves: mute_in_a_group(rig, curves[0]),
    "disabled curve": lambda rig, curves: changed(curves[0], is_valid=False),
    "no inherited rotation": lambda rig, curves: flags(rig, use_inherit_rotation=False),
    "no inherited scale": lambda rig, curves: flags(rig, inherit_scale="NONE"),
    "no local location": lambda rig, curves: flags(rig, use_local_location=False),
    "mirrored rig": lambda rig, curves: changed(rig, scale=(-1, 1, 1)),
    "rest action": lambda rig, curves: rest_action(rig, arm(rig), "location", (0, 0.2, 0)),
    "rest action for the object": lambda rig, curves: rest_action(rig, rig, "delta_location", (0, 0.2, 0)),
    "handler": lambda rig, curves: handled(arm(rig)),
}


@pytest.mark.parametrize("case", FROM_CURVES)
def test_played_from_curves(case):
    armature, curves = swinging()
    FROM_CURVES[case](armature, curves)
    assert both_ways(armature, tolerance=20).players == {"curves"}


@pytest.mark.parametrize("case", BY_BLENDER)
def test_played_by_blender(case):
    armature, curves = swinging()
    BY_BLENDER[case](armature, curves)
    assert both_ways(armature, tolerance=20).players == {"Blender"}


@pytest.mark.parametrize("clip", ["nla_clip", "scene_clip"])
def test_strips_are_mixed_by_blender(clip):
    armature, _ = swinging()
    over_a_strip(armature, action_influence=0.4)
    seen = both_ways(armature, actions=[], **{clip: "mixed"})
    assert seen.players == {"Blender"}
    assert_plays_the_same(seen.export, frame_range=(1, 25), count=20)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")
def test_only_the_rigs_own_slot_plays():
    other = limb(name="other")
    turn(other, "hand", SWING)
    armature = limb()
    action = armature.animation_data_create().action = other.animation_data.action
    armature.animation_data.action_slot = action.slots.new("OBJECT", "second")
    turn(armature, "arm", SWING)
    seen = both_ways(armature)
    assert seen.players == {"curves"}
    assert list(seen.export.tracks) == ["arm"]


def test_a_pose_that_overflows_in_blender_is_refused(monkeypatch):
    armature, _ = swinging()
    for bone in armature.pose.bones:
        key(bone, "scale", {1: (1e20, 1e20, 1e20)})
    for enabled in (True, False):
        monkeypatch.setattr(model_fast, "ENABLED", enabled)
        assert [error.code for error in refusal(armature)] == ["non-finite-transform"]


def shuffled(obj, chance):
    """The same box, with its vertices, its faces and their corners in another order."""

    def change(mesh):
        layer = mesh.loops.layers.uv[0]
        rings = [[(loop.vert, loop[layer].uv.copy()) for loop in face.loops] for face in mesh.faces]
        bmesh.ops.delete(mesh, geom=mesh.faces[:], context="FACES_ONLY")
        for ring in chance.sample(rings, 6):
            first = chance.randrange(4)
            vertices, uvs = zip(*ring[first:], *ring[:first], strict=True)
            for loop, uv in zip(mesh.faces.new(vertices).loops, uvs, strict=True):
                loop[layer].uv = uv
        mesh.verts.sort(key=lambda _: chance.random())

    return scenes.edit(obj, change)


def random_box(chance):
    number = chance.choice([partial(chance.randint, 1, 4), partial(chance.uniform, 1, 9)])
    angle = chance.choice([lambda: 0, partial(chance.randrange, 0, 360, 45), partial(chance.uniform, -180, 180)])
    size = [number() for _ in range(3)]
    net = scenes.box_net(size, chance.randrange(20), chance.randrange(20))
    mirrored = {
        side: (u + s, v, -s, t) for side, (u, v, s, t) in (net | {"east": net["west"], "west": net["east"]}).items()
    }
    uv = chance.choice([net, mirrored, scattered(chance.randrange(9))])
    obj = shuffled(box("random", size, [number() for _ in range(3)], [angle() for _ in range(3)], uv), chance)
    if chance.random() < 0.15:
        scenes.turn_uv(obj, chance.randrange(6), chance.randint(1, 3))
    obj.scale = chance.choice([(1, 1, 1)] * 4 + [(-1, 1, 1), (2, 0.5, 1)])
    obj.blockrig.inflate = chance.choice([0, 0, 0, 0.25, -0.5, 1])
    return applied(obj) if chance.random() < 0.4 and obj.scale.x > 0 else obj


@pytest.mark.parametrize("seed", range(2))
def test_random_boxes(seed):
    chance, armature = random.Random(seed), limb()
    for count in [1] * 24 + [2, 4]:
        pieces = [random_box(chance) for _ in range(count)]
        if count > 1:
            joined(*(changed(piece, scale=(1, 1, 1)) for piece in pieces))
        to_bone(pieces[0], armature, chance.choice(["body", "arm", "hand"]))
    seen = both_ways(armature, to=("bedrock", "geckolib")[seed % 2], animation=False)
    assert seen.whole == len(seen.export.cubes) == 33
    assert seen.written > 25
    assert any(cube.get("mirror") for cube in seen.export.cubes)


def dented(obj, pixels):
    obj.data.vertices[0].co.x += pixels / 16
    return obj


def crossed_face():
    """Two corners of a face are swapped, and a dent gives that face a normal."""
    obj = box(uv=scattered())
    first, second = obj.data.loops[0], obj.data.loops[1]
    first.vertex_index, second.vertex_index = second.vertex_index, first.vertex_index
    obj.data.update(calc_edges=True)
    return obj


NEAR_BOXES = {
    "inside out": lambda: scenes.edit(box(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces)),
    "one face flipped": lambda: scenes.edit(box(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces[:1])),
    "flat": lambda: box(size=(4, 0, 8), turn=TILT),
    "thin": lambda: box(size=(4, 0.01, 8), uv=scattered()),
    "dented": lambda: dented(box(), 0.003),
    "crossed face, dented in": lambda: dented(crossed_face(), 0.001),
    "crossed face, dented out": lambda: dented(crossed_face(), -0.001),
}


@pytest.mark.parametrize("case", NEAR_BOXES)
def test_what_is_nearly_a_plain_box_is_searched(case):
    armature = limb()
    to_bone(NEAR_BOXES[case](), armature)
    assert both_ways(armature, animation=False, fix=True).whole == len(CUBES)


def test_an_action_of_muted_groups_is_a_clip_if_blender_plays_it():
    armature = scenes.limb()
    scenes.key(armature.pose.bones["arm"], "location", {1: (0, 0, 0), 9: (0, 1, 0)})
    for curve in compat.all_curves_of(armature.animation_data.action):
        mute_in_a_group(armature, curve)
    armature.pose.bones["arm"].location = 0, 0, 0
    bpy.context.scene.frame_set(9)
    assert bool(api.check(armature).clips) == (armature.pose.bones["arm"].location.y == 1)


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_a_clip_is_the_same_when_worked_through_in_stretches(to, monkeypatch):
    armature = MOTIONS["Walk cycle, one second"]()
    whole = Export(armature, to)
    monkeypatch.setattr(samples, "_POSES_AT_ONCE", 1)
    monkeypatch.setattr(samples, "_FEWEST_SAMPLES_AT_ONCE", 7)
    assert len(samples.batch_slices(50, 8)) == 8
    assert Export(armature, to).report.clips == whole.report.clips
