"""Local poses of the joints that a target keeps."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose

from blockrig.core.motion.samples import OwnChannels
from blockrig.core.motion.skeleton import ARMATURE_OBJECT, skeleton_of, with_ancestors
from support.array_rigs import (
    REST,
    X,
    Z,
    as_stack,
    limb,
    moved,
    pose_of,
    quaternion,
    quaternion_matrix,
    samples_of,
    scaled,
    turned,
    whole_skeleton,
)

BASES = [moved(x=0.5) @ turned(X, 30), turned((1, 1, 0), -50) @ scaled(2, 2, 2), moved(z=1) @ turned(Z, 70)]


def local_matrix(local, joint):
    rotation = quaternion_matrix(local.rotation[0, joint])
    return moved(*local.position[0, joint]) @ rotation @ scaled(*local.scale[0, joint])


def test_a_joint_hangs_from_the_nearest_kept_bone():
    skeleton = skeleton_of(limb(4), [3, 1])
    assert (skeleton.names, skeleton.parents) == (["b", "d"], [-1, 0])
    assert [joint.bones for joint in skeleton.joints] == [(1, 0, ARMATURE_OBJECT), (3, 2)]


def test_the_armature_object_can_be_the_root_joint():
    model = limb(3)
    skeleton = skeleton_of(model, with_ancestors(model, [1]))
    assert (skeleton.names, skeleton.parents) == (["Armature", "a", "b"], [-1, 0, 1])


def test_poses_follow_from_deformations_and_from_bases():
    model = limb(3, tilt=25)
    expected = as_stack([pose_of(model, BASES)])
    assert_allclose(whole_skeleton(model).poses(samples_of(model, [BASES])), expected, atol=1e-12)
    assert_allclose(whole_skeleton(model).poses_from_bases(as_stack([BASES])), expected, atol=1e-12)


def test_the_motion_of_a_left_out_bone_passes_to_its_child():
    model = limb(3, tilt=25)
    first, _, last = pose_of(model, BASES)
    local = skeleton_of(model, [0, 2]).local_poses(samples_of(model, [BASES]))
    assert_allclose(local_matrix(local, 1), np.linalg.inv(first) @ last, atol=1e-9)


def test_a_constraint_counts_although_the_bones_own_channels_lack_it():
    model = limb(3, tilt=25)
    at_rest = samples_of(model, [[REST] * 3])
    constrained = replace(at_rest, deformations=samples_of(model, [BASES]).deformations)
    _, middle, last = pose_of(model, BASES)
    local = whole_skeleton(model).local_poses(constrained)
    assert_allclose(local_matrix(local, 2), np.linalg.inv(middle) @ last, atol=1e-9)


def test_a_child_keeps_its_pose_while_its_parent_is_scaled_to_zero():
    model = limb(2)
    local = whole_skeleton(model).local_poses(samples_of(model, [[scaled(0, 0, 0), turned(X, 40)]]))
    assert_allclose(local_matrix(local, 1), moved(y=1) @ turned(X, 40), atol=1e-12)


def test_the_bones_channels_give_the_same_local_pose_as_their_matrices():
    model = limb(2, tilt=25)
    basis = moved(x=0.5) @ turned(Z, 70) @ scaled(2, 2, 2)
    axes = model.bones[1].rest_matrix[:3, :3]
    still = quaternion(X, 0)
    channels = OwnChannels(
        np.transpose([[still, quaternion(axes @ Z, 70), still]]),
        np.transpose([[np.zeros(3), axes @ X / 2, np.zeros(3)]]),
        np.transpose([[np.ones(3), np.full(3, 2), np.ones(3)]]),
    )
    samples = replace(samples_of(model, [[REST, basis]]), own_channels=channels)
    skeleton = whole_skeleton(model)
    assert skeleton.has_exact_local_poses(samples)
    assert not skeleton_of(model, [1]).has_exact_local_poses(samples)
    parent, child = pose_of(model, [REST, basis])
    assert_allclose(local_matrix(skeleton.local_poses(samples), 1), np.linalg.inv(parent) @ child, atol=1e-12)
