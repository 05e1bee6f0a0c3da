"""Worked numbers of the Bedrock format, held against our player, our writer and the tests' own player."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Euler

from blockrig.core.cubes import minecraft_space, uv
from blockrig.core.formats.bedrock.animation.player import ClipPlayer
from blockrig.core.linalg import rotations, transform_stack
from support import bedrock_game, scenes, schemas
from support.exports import Export

PIVOT, POINT = [-5, 22, 0], [-6, 12, 1]
ANIMATED = {"rotation": [0, 45, 0], "position": [1, 2, 3], "scale": [1, 2, 1]}
WORKED = [
    ([0, 0, 0], {}, (-6, 12, 1), (-0.375, 0.0625, 0.75)),
    ([-90, 0, 0], {}, (-6, 21, -10), (-0.375, -0.625, 1.3125)),
    ([0, 90, 0], {}, (-4, 12, 1), (-0.25, 0.0625, 0.75)),
    ([0, 0, 90], {}, (-15, 23, 1), (-0.9375, 0.0625, 1.4375)),
    ([30, 45, 60], {}, (-10.3466, 14.9401, 4.8550), (-0.6467, 0.3034, 0.9338)),
    ([30, 0, 60], ANIMATED, (-15.0788, 9.5481, 11.3905), (-0.9424, 0.7119, 0.5968)),
]


@pytest.mark.parametrize(("rest", "track", "in_file", "in_blender"), WORKED)
def test_both_players_carry_the_point(rest, track, in_file, in_blender):
    bones, clip = [{"name": "arm", "pivot": PIVOT, "rotation": rest}], {"bones": {"arm": track}}
    assert (bedrock_game.bone_matrices({"bones": bones}, clip)["arm"] @ [*POINT, 1])[:3] == pytest.approx(
        in_file, abs=1e-4
    )
    pose = transform_stack.as_matrices(ClipPlayer(bones, clip).poses(np.zeros(1)))[0, 0]
    assert (pose @ [*minecraft_space.to_blender(np.subtract(POINT, PIVOT)), 1])[:3] == pytest.approx(
        in_blender, abs=1e-4
    )


@pytest.mark.parametrize(("angles", "in_blender"), [(row[0], row[3]) for row in WORKED[1:5]])
def test_a_pose_that_puts_the_point_there_is_written_as_those_angles(angles, in_blender):
    armature = scenes.rig({"arm": (None, (-5 / 16, 0, 22 / 16), (-5 / 16, 1, 22 / 16))}, mode="XZY")
    marker = scenes.link("point")
    marker.location = -6 / 16, 1 / 16, 12 / 16
    scenes.to_bone(marker, armature, "arm")
    scenes.turn(armature, "arm", {1: (angles[0], angles[2], -angles[1])})
    scenes.go_to(1)
    assert marker.matrix_world.translation[:] == pytest.approx(in_blender, abs=1e-4)
    export = Export(armature)
    assert export.tracks == {"arm": {"rotation": angles}}
    assert export.bones["arm"] == {"name": "arm", "pivot": PIVOT, "locators": {"point": POINT}}


def test_the_worked_matrix_and_quaternion():
    quaternion = minecraft_space.to_quaternions(np.array([30.0, 45, 60]))
    rows = [(0.3536, 0.7392, 0.5732), (-0.7071, 0.6124, -0.3536), (-0.6124, -0.2803, 0.7392)]
    assert quaternion == pytest.approx([0.8224, 0.0223, 0.3604, -0.4397], abs=1e-4)
    assert rotations.to_matrix(quaternion) == pytest.approx(np.array(rows), abs=1e-4)


@given(st.tuples(*[st.sampled_from((0, 90, -90, 180)) | st.floats(-400, 400)] * 3))
def test_angles_agree_with_blenders_euler(angles):
    def in_blender(a, b, c):
        return np.array(Euler([math.radians(each) for each in (a, c, -b)], "XZY").to_matrix(), float)

    assert in_blender(*minecraft_space.to_angles(in_blender(*angles))) == pytest.approx(in_blender(*angles), abs=2e-4)


def test_the_worked_box_uv():
    layout = uv.box_layout(np.array([4.0, 12, 4]))
    rectangles = {side: (*(face.start + (40, 16)), *face.size) for side, face in layout.items()}
    assert (rectangles["north"], rectangles["down"]) == ((44, 20, 4, 12), (48, 20, 4, -4))


def test_a_quarter_turn_moves_the_corners_clockwise():
    face = uv.FaceUV(np.array([1.0, 2]), np.array([3.0, 4]), 90)
    assert face.corners.tolist() == [[1, 6], [1, 2], [4, 2], [4, 6]]


@pytest.mark.skipif(not schemas.FOLDER.is_dir(), reason=schemas.ABSENT)
def test_the_schemas_that_exports_must_pass_can_reject():
    with pytest.raises(Exception, match="minProperties"):
        schemas.validate({"format_version": "1.8.0", "animations": {"animation.a.b": {"bones": {}}}})
