"""A rig as retargeting sees it: a tree of joints, and what each bone carries."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..linalg.arrays import Floats, floats, lengths, normalized
from ..linalg.transform_stack import NO_PARENT
from ..model.model import Model
from . import hints

_FEWEST_DEFORM_BONES = 5
_LONGEST_TAIL = 0.6
"""A bone that is longer than this share of its whole skeleton has a tail that means nothing."""
_MOST_BEYOND_JOINTS = 1.4
"""A weapon does not make a body larger than this many times its skeleton."""
_SAME_PLACE = 1e-3
_LEAST_WEIGHT = 0.5
_ELONGATED = 1.4
_ALONG_AN_AXIS = 0.9
_CORNERS = floats(list(itertools.product((0, 1), repeat=3)))


class Body:
    """The bones of a model at rest. Poses are deformations, with shape (poses, bones, 4, 4)."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.names = [bone.name for bone in model.bones]
        self.heads = floats([bone.head for bone in model.bones])
        self.members = [index for index, bone in enumerate(model.bones) if bone.deform]
        """The bones that can be parts of the body, which controls cannot."""
        if len(self.members) < _FEWEST_DEFORM_BONES:
            self.members = list(range(len(model.bones)))
        self._span = float(lengths(np.ptp(self.heads[self.members], axis=0)))
        self.boxes = dict(self._boxes())
        """The eight corners of a box around all that a bone carries, for each bone that carries anything."""
        self.tips = floats([self._tip_of(index) for index in range(len(model.bones))])
        """Where each bone ends."""
        ends = np.concatenate([self.heads[self.members], self.tips[self.members]])
        self.size = min(float(lengths(np.ptp(ends, axis=0))), _MOST_BEYOND_JOINTS * self._span or np.inf)
        self.parents = {index: self._parent_of(index) for index in self.members}
        """The tree of the members, in which a mechanism between two of them does not count."""
        self.children: dict[int, list[int]] = {index: [] for index in (NO_PARENT, *self.members)}
        for index, parent in self.parents.items():
            self.children[parent].append(index)

    def below(self, bone: int) -> list[int]:
        """Return a bone and all the members that hang from it."""
        found = [bone]
        for each in found:
            found += self.children.get(each, ())
        return found

    def path_to(self, bone: int) -> list[int]:
        """Return the members from the top of the tree down to a bone."""
        path = []
        while bone != NO_PARENT and bone not in path:
            path.append(bone)
            bone = self.parents.get(bone, NO_PARENT)
        return path[::-1]

    def heads_in(self, poses: Floats, bone: int) -> Floats:
        """Return where a bone's head is in each pose."""
        return carried(poses[:, bone], self.heads[bone])

    def tips_in(self, poses: Floats, bone: int) -> Floats:
        """Return where a bone's tip is in each pose."""
        return carried(poses[:, bone], self.tips[bone])

    def _boxes(self) -> Iterator[tuple[int, Floats]]:
        points: dict[int, list[Floats]] = {}
        for part in self.model.parts:
            if part.bone is not None:
                points.setdefault(part.bone, []).append(part.mesh.positions)
            elif part.weights is not None:
                strong = part.weights >= np.minimum(part.weights.max(axis=1, keepdims=True), _LEAST_WEIGHT)
                strong &= part.weights > 0
                for bone in np.flatnonzero(strong.any(axis=0)).tolist():
                    points.setdefault(bone, []).append(part.mesh.positions[strong[:, bone]])
        for bone, arrays in points.items():
            axes = self.model.bones[bone].rest_matrix[:3, :3]
            own = np.concatenate(arrays) @ axes
            if len(own) and not hints.suggests(self.names[bone], "holder"):
                yield bone, (own.min(axis=0) + _CORNERS * np.ptp(own, axis=0)) @ axes.T

    def _tip_of(self, index: int) -> Floats:
        bone, box = self.model.bones[index], self.boxes.get(index)
        if box is None:
            is_sane = lengths(bone.tail - bone.head) <= _LONGEST_TAIL * self._span
            return bone.tail if is_sane and not hints.suggests(bone.name, "holder") else bone.head
        # A limb of cubes runs along their axis, even if its pivot is not on that.
        axes = bone.rest_matrix[:3, :3]
        own = (box - bone.head) @ axes
        sizes, direction = np.ptp(own, axis=0), normalized(own.mean(axis=0))
        is_elongated = sizes.max() > _ELONGATED * np.median(sizes) and abs(direction[sizes.argmax()]) > 0.5
        axis = int(sizes.argmax() if is_elongated else np.abs(direction).argmax())
        if is_elongated or abs(direction[axis]) > _ALONG_AN_AXIS:
            direction = np.eye(3)[axis] * np.sign(direction[axis])
        return np.asarray(bone.head + axes @ direction * (own @ direction).max())

    def _parent_of(self, index: int) -> int:
        """Return the nearest member above a bone. Rigify hangs members from helpers that have a member's place."""
        bones, near = self.model.bones, _SAME_PLACE * self._span
        above = bones[index].parent
        while above != NO_PARENT and above not in self.members:
            for twin in np.flatnonzero(lengths(self.heads - self.heads[above]) <= near).tolist():
                # A limb's first half has the head and the direction of its helper, but not the tail.
                is_member = twin in self.members and not self._is_above(index, twin)
                if is_member and self._lie_alike(twin, above) and not (twin > index and self._lie_alike(twin, index)):
                    return int(twin)
            above = bones[above].parent
        return above

    def _lie_alike(self, first: int, second: int) -> bool:
        directions = [self.model.bones[bone].rest_matrix[:3, 1] for bone in (first, second)]
        is_parallel = directions[0] @ directions[1] > 0.99
        return bool(is_parallel and lengths(self.heads[first] - self.heads[second]) <= _SAME_PLACE * self._span)

    def _is_above(self, bone: int, other: int) -> bool:
        while other not in (NO_PARENT, bone):
            other = self.model.bones[other].parent
        return other == bone


def carried(deformations: Floats, points: Floats) -> Floats:
    """Return where deformations of shape (poses, 4, 4) take a point, or several of shape (points, 3)."""
    moved = points @ deformations[:, :3, :3].swapaxes(1, 2)
    return np.asarray(moved + (deformations[:, :3, 3] if points.ndim == 1 else deformations[:, None, :3, 3]))
