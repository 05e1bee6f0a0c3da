"""The bones that a target keeps, and their poses relative to one another."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..linalg import rotations, transform_stack
from ..linalg.arrays import Flags, Floats, dots, floats, interpolated, lengths, normalized, rigid_inverse, transposed
from ..linalg.transform_stack import NO_PARENT
from ..model.model import Model
from .samples import Samples, Turns

ARMATURE_OBJECT = NO_PARENT
"""Stands for a bone index: the armature object is the parent of every root."""

_COLLAPSED = 1e-6
_NOISE = 1e-5


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    parent: int
    frame: Floats
    """The pivot and axes that the target animates in, which need not be the bone's."""
    bones: tuple[int, ...]
    """Its own bone, then the bones above it that were left out."""
    bone_axes: Floats
    points: Floats
    """What has to stay within the tolerance, in model space at rest."""


@dataclass(frozen=True, eq=False)
class LocalPoses:
    """By sample and joint, in the frame of the joint's parent."""

    position: Floats
    rotation: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints: tuple[Joint, ...]
    """Parents come before their children."""

    @cached_property
    def names(self) -> list[str]:
        return [joint.name for joint in self.joints]

    @cached_property
    def parents(self) -> list[int]:
        return [joint.parent for joint in self.joints]

    @cached_property
    def bones(self) -> list[int]:
        return [joint.bones[0] for joint in self.joints]

    @cached_property
    def frames(self) -> Floats:
        return floats([joint.frame for joint in self.joints])

    @cached_property
    def rest(self) -> Floats:
        """Each joint's frame in its parent's."""
        return np.asarray(rigid_inverse(self._parent_frames) @ self.frames)

    def poses(self, samples: Samples) -> Floats:
        """As planes, in model space."""
        return self._into_frames.around(samples.deformations.take(self.bones, axis=2))

    def short_poses(self, samples: Samples) -> Floats:
        """In 32 bits, which is enough to measure errors."""
        return samples.mapped(lambda batch: self.poses(batch).astype(np.float32, copy=False))

    def is_exact_for(self, samples: Samples) -> bool:
        """Whether each joint's local pose is its bone's own, with no shear to lose."""
        return bool(samples.turns) and all(set(joint.bones[1:]) <= {ARMATURE_OBJECT} for joint in self.joints)

    def posed(self, own: Floats) -> Floats:
        """Model-space planes, from those of each joint's own transform in its rest frame."""
        return transform_stack.chain(self._from_rest.around(own), self.parents)

    def local_poses(self, samples: Samples) -> LocalPoses:
        if samples.turns and self.is_exact_for(samples):
            return self._local_turns(samples.turns)
        local = self._local_planes(samples)
        axes = transposed(self.frames[:, :3, :3]) @ floats([joint.bone_axes for joint in self.joints])
        is_negative = axes**2 @ samples.scale_signs[:, self.bones].swapaxes(0, 1) < 0
        signs = np.where(is_negative, -1.0, 1.0).transpose(2, 0, 1)
        return LocalPoses(local[:, 3].T, *_rotation_and_scale(transform_stack.linear_parts(local), signs))

    @cached_property
    def _parent_frames(self) -> Floats:
        return np.concatenate([self.frames, [np.eye(4)]])[self.parents]

    @cached_property
    def _into_frames(self) -> transform_stack.FixedPrePost:
        return transform_stack.FixedPrePost(None, self.frames)

    @cached_property
    def _from_rest(self) -> transform_stack.FixedPrePost:
        return transform_stack.FixedPrePost(self.rest, None)

    def _local_turns(self, turns: Turns) -> LocalPoses:
        """A joint's pivot is its bone's head, so only the axes change; for a quaternion too, that is linear."""

        def mapped(maps: Floats, vectors: Floats) -> Floats:
            result = vectors.take(self.bones, axis=1)
            np.matmul(np.ascontiguousarray(transposed(maps)), result.swapaxes(0, 1), out=result.swapaxes(0, 1))
            return result.T

        above = self._parent_frames[:, :3, :3]
        own, parents = rotations.from_matrix(self.frames[:, :3, :3]), rotations.inverse(rotations.from_matrix(above))
        maps = rotations.product(rotations.product(parents[:, None], np.eye(4)), own[:, None])
        position = mapped(above, turns.offset)
        position += self.rest[:, :3, 3]
        scale = turns.scale.take(self.bones, axis=1).T
        return LocalPoses(position, rotations.continuous(mapped(maps, turns.rotation)), scale)

    def _local_planes(self, samples: Samples) -> Floats:
        """Starts from what the bones' own channels say, and corrects that by what Blender evaluated.

        The channels are free of rounding noise, and still tell a child's pose when its parent has no size.
        """
        own = samples.own_deformations.take(self.bones, axis=2)
        for index, joint in enumerate(self.joints):
            for bone in joint.bones[1:]:
                own[:, :, index] = transform_stack.product(samples.own_deformations[:, :, bone], own[:, :, index])
        local = transform_stack.FixedPrePost(rigid_inverse(self._parent_frames), self.frames).around(own)
        if samples.turns:
            return local
        poses = self.poses(samples)
        parents = poses.take(self.parents, axis=2)
        parents[:, :, np.equal(self.parents, NO_PARENT)] = transform_stack.identities(1, 1)
        residual: Floats = poses - transform_stack.product(parents, local)
        size, miss = (np.abs(each).max(axis=(0, 1)) for each in (poses, residual))
        wrong = np.flatnonzero(miss > _NOISE * np.clip(size, 0.1, 4.0) / 2)
        parents, residual = (each.reshape(3, 4, -1).take(wrong, axis=2) for each in (parents, residual))
        inverses = _inverse_where_visible(np.moveaxis(parents[:, :3], -1, 0))
        local.reshape(3, 4, -1)[..., wrong] += np.einsum("nik,kjn->ijn", inverses, residual)
        return local


def skeleton_of(model: Model, kept: Collection[int], frames: dict[int, Floats] | None = None) -> Skeleton:
    """The `kept` bones as joints. A joint whose parent is left out hangs from the next bone up."""
    points = _points_by_bone(model)
    joint_of: dict[int, int] = {}
    joints: list[Joint] = []
    for index in sorted(kept):
        if index == ARMATURE_OBJECT:
            joint = Joint(model.armature, NO_PARENT, np.eye(4), (index,), np.eye(3), np.zeros((1, 3)))
        else:
            bone, path = model.bones[index], [index]
            while path[-1] != ARMATURE_OBJECT and model.bones[path[-1]].parent not in joint_of:
                path.append(model.bones[path[-1]].parent)
            parent = NO_PARENT if path[-1] == ARMATURE_OBJECT else joint_of[model.bones[path[-1]].parent]
            frame = (frames or {}).get(index, bone.frame)
            joint = Joint(bone.name, parent, frame, tuple(path), bone.frame[:3, :3], points[index])
        joint_of[index] = len(joints)
        joints.append(joint)
    return Skeleton(tuple(joints))


def with_ancestors(model: Model, bones: Collection[int]) -> set[int]:
    lineage = {ARMATURE_OBJECT, *bones}
    for index in reversed(range(len(model.bones))):
        if index in lineage:
            lineage.add(model.bones[index].parent)
    return lineage


def _points_by_bone(model: Model) -> list[Floats]:
    points = [[each] for each in floats([(bone.head, bone.tail) for bone in model.bones])]
    for locator in model.locators:
        points[locator.bone].append(locator.matrix[None, :3, 3])
    for part in model.parts:
        if part.bone is not None:
            points[part.bone].append(part.mesh.positions)
        elif part.weights is not None:
            for bone in np.flatnonzero(part.weights.any(axis=0)):
                points[bone].append(part.mesh.positions[part.weights[:, bone] > 0])
    return [np.concatenate(clouds) for clouds in points]


def _skew(linear: Floats) -> Floats:
    return np.asarray(np.einsum("...ki,...kj->...ij", linear, linear) - np.eye(3))


def _inverse_where_visible(linear: Floats) -> Floats:
    """The inverse, except along axes that have collapsed."""
    if np.abs(skew := _skew(linear)).max(initial=0) < 1e-4:
        return np.asarray(transposed(linear) - np.einsum("nik,njk->nij", skew, linear))
    left, sizes, right = np.linalg.svd(linear)
    inverse_sizes = np.where(sizes > _NOISE, 1 / np.maximum(sizes, _NOISE), 0.0)
    return np.asarray(transposed(right) * inverse_sizes[..., None, :] @ transposed(left))


def _rotation_and_scale(linear: Floats, signs: Floats) -> tuple[Floats, Floats]:
    if np.abs(_skew(linear)).max() < _NOISE and signs.min() > 0 and rotations.determinants(linear).min() > 0:
        return rotations.continuous(rotations.from_matrix(linear)), np.ones(signs.shape, order="F")
    axes = transposed(linear) * signs[..., None]
    sizes = lengths(axes)
    # Rounding noise grows with the longest axis, and soon outweighs a much shorter one.
    has_size = sizes > np.maximum(_COLLAPSED, 1e-3 * sizes.max(axis=-1, keepdims=True))
    axes = normalized(axes) * has_size[..., None]
    crossed = normalized(np.cross(np.roll(axes, -1, axis=-2), np.roll(axes, -2, axis=-2)))
    matrices = transposed(np.where(has_size[..., None], axes, crossed))

    known = has_size.sum(axis=-1) >= 2
    skewed = np.abs(_skew(matrices)).max(axis=(-1, -2)) > _NOISE
    improper = known & (skewed | (rotations.determinants(matrices) < 0))
    matrices[improper] = rotations.nearest_rotation(matrices[improper])
    quaternions = _bridged(rotations.from_matrix(matrices), known)
    needles = has_size.sum(axis=-1) == 1
    quaternions[needles] = _aimed(quaternions[needles], axes[needles], has_size[needles])
    quaternions = rotations.continuous(quaternions)
    return quaternions, np.einsum("...ik,...ik->...k", rotations.to_matrix(quaternions), linear)


def _bridged(quaternions: Floats, known: Flags) -> Floats:
    """A joint without size has no rotation; it turns evenly from its last visible one to its next."""
    steps = np.arange(len(quaternions), dtype=np.float64)
    for joint in np.flatnonzero(~known.all(axis=0)):
        visible = known[:, joint]
        if visible.any():
            shown = rotations.continuous(quaternions[visible, joint])
            quaternions[:, joint] = normalized(interpolated(steps, steps[visible], shown))
        else:
            quaternions[:, joint] = rotations.IDENTITY
    return quaternions


def _aimed(quaternions: Floats, axes: Floats, has_size: Flags) -> Floats:
    """Turned the least that puts the one axis with a size where it belongs."""
    now, wanted = transposed(rotations.to_matrix(quaternions))[has_size], axes[has_size]
    swing = np.column_stack([1 + dots(now, wanted), np.cross(now, wanted)])
    opposite = lengths(swing) < 1e-6
    swing[opposite, 1:] = transposed(rotations.to_matrix(quaternions))[np.roll(has_size, 1, axis=-1)][opposite]
    return rotations.product(normalized(swing), quaternions)
