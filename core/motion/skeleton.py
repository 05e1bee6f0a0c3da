"""The bones that a target keeps, and their poses relative to one another.

A target may leave bones out, and may animate a bone along other axes than Blender's. So each kept bone becomes a
`Joint` with a rest matrix of its own. A joint's pose in model space is its bone's deformation times that rest matrix.
Its local pose is the same pose relative to the parent joint, split into position, rotation and scale.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg import decompose, rotations, transform_stack
from ..linalg.arrays import Floats, floats, lengths, rigid_inverse, transposed
from ..linalg.transform_stack import NO_PARENT
from ..model.model import Model
from .samples import OwnChannels, Samples

ARMATURE_OBJECT = NO_PARENT
"""The bone index that stands for the armature object, which acts as the parent of every root bone."""
_LONGEST_PLAIN_BONE = 1.0


@dataclass(frozen=True, eq=False)
class Joint:
    """A bone as the target sees it."""

    name: str
    parent: int
    """The index of the parent in `Skeleton.joints`, or `NO_PARENT`."""
    rest_matrix: Floats
    """The rest matrix in model space, of shape (4, 4). It has the pivot and the axes that the target animates in."""
    bones: tuple[int, ...]
    """The index of the joint's own bone, followed by those of the left-out bones between it and the parent joint."""
    bone_axes: Floats
    """The axes of Blender's bone at rest, as the columns of a matrix of shape (3, 3) in model space."""
    points: Floats
    """The points that must stay within the tolerance, with shape (points, 3), in model space at rest."""


@dataclass(frozen=True, eq=False)
class LocalPoses:
    """The pose of each joint relative to its parent joint. The rest pose is included, not subtracted."""

    position: Floats
    """Blocks, with shape (samples, joints, 3)."""
    rotation: Floats
    """Unit quaternions that are continuous over the samples, with shape (samples, joints, 4)."""
    scale: Floats
    """Factors along the joint's own axes, with shape (samples, joints, 3)."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The hierarchy of joints that a target animates."""

    joints: tuple[Joint, ...]
    """The joints. Parents come before their children."""

    @cached_property
    def names(self) -> list[str]:
        """The name of each joint."""
        return [joint.name for joint in self.joints]

    @cached_property
    def parents(self) -> list[int]:
        """The index of each joint's parent, or `NO_PARENT`."""
        return [joint.parent for joint in self.joints]

    @cached_property
    def bones(self) -> list[int]:
        """The index in the model of each joint's own bone."""
        return [joint.bones[0] for joint in self.joints]

    @cached_property
    def rest_matrices(self) -> Floats:
        """The rest matrices in model space, with shape (joints, 4, 4)."""
        return floats([joint.rest_matrix for joint in self.joints])

    @cached_property
    def local_rest_matrices(self) -> Floats:
        """The rest matrices relative to each parent joint, with shape (joints, 4, 4)."""
        return np.asarray(rigid_inverse(self._parent_rest_matrices) @ self.rest_matrices)

    def poses(self, samples: Samples) -> Floats:
        """Return a stack of the joints' poses in model space."""
        return self._deformation_to_pose.apply(samples.deformations.take(self.bones, axis=2))

    def poses_float32(self, samples: Samples) -> Floats:
        """Return the same as `poses` in float32, which is faster to work on and precise enough to measure errors."""
        return samples.map_batches(lambda batch: self.poses(batch).astype(np.float32, copy=False))

    def poses_from_bases(self, bases: Floats) -> Floats:
        """Return a stack of the joints' poses in model space, given a stack of their basis matrices.

        Like Blender's `matrix_basis`, a basis matrix is a joint's own transform relative to its rest matrix.
        """
        return transform_stack.to_model_space(self._basis_to_local.apply(bases), self.parents)

    def has_exact_local_poses(self, samples: Samples) -> bool:
        """Return whether each joint is moved by its own bone's channels alone, so that `local_poses` loses no shear."""
        if samples.own_channels is None:
            return False
        return all(set(joint.bones[1:]) <= {ARMATURE_OBJECT} for joint in self.joints)

    def local_poses(self, samples: Samples) -> LocalPoses:
        """Return the position, rotation and scale of each joint relative to its parent. Any shear is lost."""
        if samples.own_channels and self.has_exact_local_poses(samples):
            return self._local_poses_from_channels(samples.own_channels)
        local = self._local_transforms(samples)
        rotation, scale = decompose.rotation_and_scale(transform_stack.linear_parts(local), self._scale_signs(samples))
        return LocalPoses(local[:, 3].T, rotation, scale)

    @cached_property
    def _parent_rest_matrices(self) -> Floats:
        # `NO_PARENT` is -1, so a root gets the identity at the end.
        return np.concatenate([self.rest_matrices, [np.eye(4)]])[self.parents]

    @cached_property
    def _deformation_to_pose(self) -> transform_stack.FixedPrePost:
        return transform_stack.FixedPrePost(None, self.rest_matrices)

    @cached_property
    def _basis_to_local(self) -> transform_stack.FixedPrePost:
        return transform_stack.FixedPrePost(self.local_rest_matrices, None)

    def _scale_signs(self, samples: Samples) -> Floats:
        """Return 1 or -1 with shape (samples, joints, 3). A joint's axis takes the sign of the bone's axes along it."""
        cosines = transposed(self.rest_matrices[:, :3, :3]) @ floats([joint.bone_axes for joint in self.joints])
        is_negative = cosines**2 @ samples.scale_signs[:, self.bones].swapaxes(0, 1) < 0
        return np.where(is_negative, -1.0, 1.0).transpose(2, 0, 1)

    def _local_poses_from_channels(self, channels: OwnChannels) -> LocalPoses:
        """Return the local poses without splitting any matrix.

        A joint's pivot is its bone's head, so the channels need only a change of axes.
        """
        parent_axes = self._parent_rest_matrices[:, :3, :3]
        position = self._times_joint_matrices(channels.offset, parent_axes)
        position += self.local_rest_matrices[:, :3, 3]

        # The local rotation is `inverse(parent's rest) * rotation * own rest`. That is linear in the rotation, so it is
        # a 4 by 4 matrix, whose rows are the results for the four unit quaternions.
        own_rest = rotations.from_matrix(self.rest_matrices[:, :3, :3])
        from_parent_rest = rotations.inverse(rotations.from_matrix(parent_axes))
        to_local = rotations.product(rotations.product(from_parent_rest[:, None], np.eye(4)), own_rest[:, None])
        rotation = rotations.continuous(self._times_joint_matrices(channels.rotation, to_local))

        return LocalPoses(position, rotation, channels.scale.take(self.bones, axis=1).T)

    def _times_joint_matrices(self, vectors: Floats, matrices: Floats) -> Floats:
        """Return `vector @ matrix` for the bone of each joint, with shape (samples, joints, n).

        `vectors` has shape (n, bones + 1, samples), and `matrices` has shape (joints, n, n).
        """
        result = vectors.take(self.bones, axis=1)
        np.matmul(np.ascontiguousarray(transposed(matrices)), result.swapaxes(0, 1), out=result.swapaxes(0, 1))
        return result.T

    def _local_transforms(self, samples: Samples) -> Floats:
        """Return a stack of the joints' poses relative to their parents.

        It starts from the bones' own channels rather than from the evaluated poses. The channels have no rounding
        noise from the bones above, and they still tell a child's pose while its parent is scaled to zero.
        """
        own = samples.own_deformations.take(self.bones, axis=2)
        for index, joint in enumerate(self.joints):
            for left_out in joint.bones[1:]:
                own[:, :, index] = transform_stack.product(samples.own_deformations[:, :, left_out], own[:, :, index])
        local = transform_stack.FixedPrePost(rigid_inverse(self._parent_rest_matrices), self.rest_matrices).apply(own)
        if samples.own_channels is None:
            self._correct_to_match(local, self.poses(samples))
        return local

    def _correct_to_match(self, local: Floats, poses: Floats) -> None:
        """Change the stack `local` in place wherever it does not give the evaluated `poses`, as under a constraint."""
        parent_poses = poses.take(self.parents, axis=2)
        parent_poses[:, :, np.equal(self.parents, NO_PARENT)] = transform_stack.identities(1, 1)
        residuals: Floats = poses - transform_stack.product(parent_poses, local)

        # Rounding noise grows with the size of the matrix's entries.
        noise = decompose.FLOAT32_NOISE * np.clip(np.abs(poses).max(axis=(0, 1)), 0.1, 4.0) / 2
        wrong = np.flatnonzero(np.abs(residuals).max(axis=(0, 1)) > noise)

        wrong_parents = parent_poses.reshape(3, 4, -1).take(wrong, axis=2)
        wrong_residuals = residuals.reshape(3, 4, -1).take(wrong, axis=2)
        inverses = decompose.inverse_where_visible(np.moveaxis(wrong_parents[:, :3], -1, 0))
        local.reshape(3, 4, -1)[..., wrong] += np.einsum("nik,kjn->ijn", inverses, wrong_residuals)


def skeleton_of(model: Model, kept: Collection[int], own_rest: dict[int, Floats] | None = None) -> Skeleton:
    """Return a skeleton with a joint for each of the bone indices `kept`, which may include `ARMATURE_OBJECT`.

    A joint's parent is the nearest kept bone above it. `own_rest` has a rest matrix, by bone index, for each joint
    that does not use its bone's.
    """
    own_rest = own_rest or {}
    points = _points_by_bone(model)
    joint_of_bone: dict[int, int] = {}
    joints: list[Joint] = []
    for index in sorted(kept):
        if index == ARMATURE_OBJECT:
            joint = Joint(model.armature, NO_PARENT, np.eye(4), (index,), np.eye(3), np.zeros((1, 3)))
        else:
            bone = model.bones[index]
            parent, left_out = _parent_joint(model, bone.parent, joint_of_bone)
            rest_matrix = own_rest.get(index, bone.rest_matrix)
            joint = Joint(bone.name, parent, rest_matrix, (index, *left_out), bone.rest_matrix[:3, :3], points[index])
        joint_of_bone[index] = len(joints)
        joints.append(joint)
    return Skeleton(tuple(joints))


def with_ancestors(model: Model, bones: Collection[int]) -> set[int]:
    """Return these bone indices together with those of all bones above them, and `ARMATURE_OBJECT`."""
    found = {ARMATURE_OBJECT, *bones}
    for index in reversed(range(len(model.bones))):
        if index in found:
            found.add(model.bones[index].parent)
    return found


def _parent_joint(model: Model, parent_bone: int, joint_of_bone: dict[int, int]) -> tuple[int, list[int]]:
    """Return the nearest joint at or above `parent_bone`, or `NO_PARENT`, and the left-out bones on the way to it."""
    left_out: list[int] = []
    bone = parent_bone
    while bone not in joint_of_bone:
        left_out.append(bone)
        if bone == ARMATURE_OBJECT:
            return NO_PARENT, left_out
        bone = model.bones[bone].parent
    return joint_of_bone[bone], left_out


def visible_tails(model: Model) -> Floats:
    """Return each bone's tail, with shape (bones, 3). One that is over a block long ends where the model does."""
    heads, tails = floats([bone.head for bone in model.bones]), floats([bone.tail for bone in model.bones])
    reaches = tails - heads
    bone_lengths = lengths(reaches)
    if bone_lengths.max() <= _LONGEST_PLAIN_BONE:
        return tails
    points = np.concatenate([heads, *(part.mesh.positions for part in model.parts)])
    room = np.where(reaches > 0, points.max(axis=0) - heads, heads - points.min(axis=0))
    shares_inside = np.where(reaches == 0, np.inf, room / np.maximum(np.abs(reaches), 1e-12)).min(axis=1)
    shares = np.minimum(np.maximum(shares_inside, _LONGEST_PLAIN_BONE / np.maximum(bone_lengths, 1e-12)), 1)
    return np.where(shares[:, None] < 1, heads + reaches * shares[:, None], tails)


def _points_by_bone(model: Model) -> list[Floats]:
    """Return each bone's head, tail, locators and the vertices that it moves, with shape (points, 3)."""
    heads_and_tails = np.stack([floats([bone.head for bone in model.bones]), visible_tails(model)], axis=1)
    points = [[head_and_tail] for head_and_tail in heads_and_tails]
    for locator in model.locators:
        points[locator.bone].append(locator.matrix[None, :3, 3])
    for part in model.parts:
        if part.bone is not None:
            points[part.bone].append(part.mesh.positions)
        elif part.weights is not None:
            for bone in np.flatnonzero(part.weights.any(axis=0)):
                points[bone].append(part.mesh.positions[part.weights[:, bone] > 0])
    return [np.concatenate(arrays) for arrays in points]
