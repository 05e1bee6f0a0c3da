"""From meshes to cubes and their UVs, on plain arrays."""

import itertools

import numpy as np
import pytest

from blockrig.core.cubes import minecraft_space, orientation, uv
from blockrig.core.cubes.classify import find_shapes
from blockrig.core.cubes.cuboids import WholeCuboid, find_all_cuboids, find_cuboids
from blockrig.core.cubes.unwrapping import unwrap
from blockrig.core.cubes.unwrapping.unwrap_input import UnwrapInput
from blockrig.core.formats.bedrock.geometry import write_cubes
from blockrig.core.model.model import Bone, Mesh, Model, Part
from blockrig.core.report.findings import Report
from blockrig.core.targets import TARGETS

TEXTURE = (32, 32)
CORNERS = list(itertools.product((0, 1), repeat=3))
QUAD = [[3, 2, 1, 0]]
TRIANGLES = [[2, 1, 0], [3, 2, 0]]


def box(origin=(0, 0, 0), size=(2, 4, 6), angles=(0, 0, 0), mirror=False, without=(), cut=QUAD):
    """Return a part with one box, given as in a file, that rotates about (0, 0, 0) and has a box UV at (3, 5)."""
    size = np.array(size, dtype=float)
    matrix = minecraft_space.rotation_about(np.zeros(3), np.array(angles, dtype=float))
    positions = minecraft_space.to_blender(np.array(CORNERS) * size + origin) @ matrix[:3, :3].T
    vertices = []
    uvs = []
    for side, face in uv.box_layout(size, mirror, (3, 5)).items():
        if side in without:
            continue
        for corner in itertools.chain(*cut):
            vertices.append(CORNERS.index(uv.FACE_CORNERS[side][corner]))
            uvs.append(uv.to_blender(face.corners[corner], TEXTURE))
    starts = np.arange(0, len(vertices) + 1, len(cut[0]))
    return Part("box", Mesh(positions, np.array(vertices), starts, np.array(uvs)), matrix, bone=0)


def written(part):
    (cuboid,), other_polygons = find_cuboids(part.mesh)
    assert other_polygons == []
    cube = orientation.orient(cuboid, part, np.eye(3), TEXTURE, may_turn=True)
    faces = {side: cube.nearest_valid_uv(side, may_turn=True) for side in cube.sides}
    return write_cubes.cube_json(cube, orientation.pivot_of(cuboid, part, is_alone=True), np.eye(4), faces)


@pytest.mark.parametrize(
    ("arguments", "more_fields"),
    [
        ({}, {}),
        ({"mirror": True}, {"mirror": True}),
        ({"angles": (10, 20, 30)}, {"pivot": [0, 0, 0], "rotation": [10, 20, 30]}),
    ],
    ids=["plain", "mirrored", "rotated"],
)
def test_a_box_is_written_as_it_was_given_by_the_search_and_by_the_fast_path(arguments, more_fields):
    expected = {"origin": [1, 2, 3], "size": [2, 4, 6], "uv": [3, 5], **more_fields}
    assert written(box((1, 2, 3), cut=TRIANGLES, **arguments)) == expected
    part = box((1, 2, 3), **arguments)
    cuboids, _ = find_cuboids(part.mesh)
    assert isinstance(cuboids[0], WholeCuboid)
    assert write_cubes.whole_cubes_json(cuboids, [part], np.eye(4)[None], np.eye(4)[None], TEXTURE, True) == [expected]


def test_an_open_box_keeps_its_size_and_gets_uvs_per_face():
    cube = written(box(without=("up",)))
    assert cube["size"] == [2, 4, 6]
    assert list(cube["uv"]) == ["north", "east", "south", "west", "down"]
    assert cube["uv"]["north"] == {"uv": [9, 11], "uv_size": [2, 4]}


def test_a_flat_box_is_one_cuboid_with_two_faces():
    (cuboid,), other_polygons = find_cuboids(box(size=(2, 0, 6)).mesh)
    assert (len(cuboid.faces), other_polygons) == (2, [])
    np.testing.assert_allclose(cuboid.size * 16, [6, 2, 0])


@pytest.mark.parametrize(("count", "words"), [(1, "has a face that belongs"), (2, "has 2 faces that belong")])
def test_faces_beside_a_cuboid_are_counted(count, words):
    mesh = box(cut=TRIANGLES).mesh
    loose = np.random.default_rng(0).uniform(5, 6, (3 * count, 3))
    vertices = np.concatenate([mesh.corners, 8 + np.arange(len(loose))])
    joined = Mesh(np.concatenate([mesh.positions, loose]), vertices, np.arange(0, len(vertices) + 1, 3), None)
    model = Model("mob", "mob", (Bone("root", -1, np.eye(4), np.ones(3)),), (Part("box", joined, np.eye(4), 0),))
    report = Report()
    assert len(find_shapes(model, TARGETS["bedrock"], False, report).cuboids[0]) == 1
    (finding,) = report.findings
    assert finding.code == "not-a-cuboid"
    assert words in finding.message


@pytest.mark.parametrize("share_mirrored", [False, True])
def test_a_mirror_image_shares_texels_only_if_asked_to(share_mirrored):
    parts = [box(origin=(4, 0, 0)), box(origin=(-6, 0, 0))]
    cuboids = [found[0] for found, _ in find_all_cuboids([part.mesh for part in parts])]
    style = unwrap.UnwrapOptions(share_mirrored=share_mirrored)
    layout = unwrap.unwrap(UnwrapInput(cuboids, parts, TEXTURE), [{}, {}], style, TEXTURE, [], None)
    texels_of_one_box = 2 * (2 * 4 + 4 * 6 + 2 * 6)
    assert layout.picture[..., 3].sum() == texels_of_one_box * (1 if share_mirrored else 2)
    north_widths = layout.rectangles[:, 0, 2].tolist()
    assert north_widths == ([-2, 2] if share_mirrored else [2, 2])


def test_angles_stay_continuous_through_gimbal_lock_and_past_a_whole_turn():
    angles = np.stack([np.full(81, 20.0), np.linspace(0, 400, 81), np.full(81, -30.0)], axis=1)[:, None]
    found = minecraft_space.continuous_angles(minecraft_space.to_quaternions(angles), angles[0])
    np.testing.assert_allclose(found, angles, atol=1e-6)


def grid(place, rows=14, columns=14):
    """Return a mesh of quads, whose corner in each row and column is where `place` says. Both run from 0 to 1."""
    positions = [place(row / rows, column / columns) for row in range(rows + 1) for column in range(columns + 1)]
    firsts = [row * (columns + 1) + column for row in range(rows) for column in range(columns)]
    vertices = np.add.outer(firsts, [0, 1, columns + 2, columns + 1]).ravel()
    return Mesh(np.array(positions), vertices, np.arange(0, len(vertices) + 1, 4), np.zeros((len(vertices), 2)))


def on_a_ball(down, around):
    tilt, turn = 0.3 + 2.5 * down, 2 * np.pi * around
    return np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)


def test_a_ball_has_no_cuboid_and_a_box_that_touches_it_is_still_found():
    ball, crate = grid(on_a_ball), box().mesh
    both = Mesh(
        np.concatenate([ball.positions, crate.positions - crate.positions[0] + ball.positions[40]]),
        np.concatenate([ball.corners, crate.corners + len(ball.positions)]),
        np.concatenate([ball.starts, crate.starts[1:] + len(ball.corners)]),
        np.concatenate([ball.uvs, crate.uvs]),
    )
    cuboids, other_polygons = find_cuboids(both)
    assert len(cuboids) == 1 and sorted(other_polygons) == list(range(14 * 14))


def test_the_rectangles_of_a_bent_ribbon_are_not_taken_for_a_curved_surface():
    ribbon = grid(lambda along, across: (np.cos(5 * along), np.sin(5 * along), across), rows=120, columns=1)
    cuboids, other_polygons = find_cuboids(ribbon)
    assert (len(cuboids), other_polygons) == (120, [])
