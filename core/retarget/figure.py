"""A humanoid standing: the reference pose against which its motion is measured."""

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import Floats, cross, dots, floats, lengths, normalized, transposed
from .body import Body, carried
from .limbs import chain_from
from .parts import ARM, LEG, SIDES, Parts

UP = floats([0, 0, 1])
_STANDING = 0.8
"""The cosine from which legs count as being in line with the trunk, and the trunk as upright."""
_NEARLY_ON_AN_AXIS = 0.93
_LEAST_BEND = 0.15

Point = tuple[int, Floats]
"""A bone, and a place that it carries, at rest."""


class Figure:
    """A rig with its parts. `poses` starts with the rest pose, and may go on with some of its motion."""

    def __init__(self, body: Body, parts: Parts, poses: Floats) -> None:
        self.body = body
        self.parts = parts
        self._poses = poses
        self.joints = {(side, limb): self._joints_of(side, limb) for side in SIDES for limb in (ARM, LEG)}
        """The two or three joints of each limb."""
        trunk = normalized(self.middle(poses, ARM) - self.middle(poses, LEG))
        standing = np.min([self._straightness(side, trunk) for side in SIDES], axis=0)
        self.is_upright = bool(standing.max() > _STANDING / 2)
        self.stands_at_rest = bool(standing[0] > _STANDING)
        # A motion capture may have a rest pose in which all bones point the same way.
        chosen = 0 if self.stands_at_rest else int(standing.argmax())
        self.reference = poses[chosen : chosen + 1]
        """The pose in which it stands, as a list of one."""
        self.axes = _axes_of(self._leftwards(self.reference)[0], self._up_in(self.reference, trunk[chosen]))
        """Its left, back and up in that pose, as columns. They are the identity for a model that faces -Y."""
        self.floor_axes = self._floor_axes(trunk)
        """The same for the floor that it moves on, which may not be the one that it rests on."""
        self.sole = min(self._lowest_of(side) for side in SIDES)
        """The level of its soles in the reference pose."""
        leg = [self.at(self.reference, joint)[0] for joint in self.joints[SIDES[0], LEG]]
        self.leg_length = float(lengths(np.diff(leg, axis=0)).sum() + leg[-1] @ self.axes[:, 2] - self.sole)

    def at(self, poses: Floats, point: Point) -> Floats:
        """Return where a point is in each pose."""
        return carried(poses[:, point[0]], point[1])

    def middle(self, poses: Floats, limb: tuple[str, ...]) -> Floats:
        """Return the point between the shoulders, or between the hips."""
        left, right = (self.at(poses, self.joints[side, limb][0]) for side in SIDES)
        return np.asarray((left + right) / 2)

    def turns(self, poses: Floats, bone: int) -> Floats:
        """Return how a bone has turned from the reference pose, with shape (poses, 3, 3)."""
        now, then = (rotations.nearest_rotation(each[:, bone, :3, :3]) for each in (poses, self.reference))
        return np.asarray(now @ transposed(then))

    def trunk_turns(self, poses: Floats, bone: int) -> Floats:
        """Return `turns` for a bone that is straight when the figure stands, such as its head."""
        if self.stands_at_rest:
            return self.turns(poses, bone)
        # No pose of a motion is quite straight, but on average the bone's axes lie near those of the body.
        ups = normalized(self.middle(self._poses, ARM) - self.middle(self._poses, LEG))
        axes = floats([_axes_of(left, up) for left, up in zip(self._leftwards(self._poses), ups, strict=True)])
        usual = (transposed(axes) @ rotations.nearest_rotation(self._poses[:, bone, :3, :3]))[1:].sum(axis=0)
        straight = max(rotations.CUBE_ROTATIONS, key=lambda each: float((each * usual).sum()))
        return np.asarray(rotations.nearest_rotation(poses[:, bone, :3, :3]) @ (self.axes @ straight).T)

    def directions(self, poses: Floats, side: str, limb: tuple[str, ...], pieces: int) -> list[Floats]:
        """Return the way that each of the one or two pieces of a limb points."""
        points = [self.at(poses, joint) for joint in self.joints[side, limb]]
        if pieces == 1 or len(points) == 2:
            return [normalized(points[-1] - points[0])] * pieces
        return [normalized(points[1] - points[0]), normalized(points[2] - points[1])]

    def hinge(self, side: str, limb: tuple[str, ...]) -> Floats | None:
        """Return the axis about which a knee or an elbow bends in the reference pose, if the motion shows one."""
        bends = cross(*self.directions(self._poses, side, limb, 2))
        turns = self.turns(self._poses, self.joints[side, limb][0][0])
        mean = np.einsum("nji,nj->ni", turns, bends).mean(axis=0)
        return normalized(mean) if lengths(mean) > _LEAST_BEND else None

    def foot_points(self, side: str) -> list[Point]:
        """Return the ankle and the toes, or the end of a leg that has no foot."""
        points = [self.joints[side, LEG][-1]]
        if (foot := self.parts.get(f"{side}_foot")) is not None:
            chain = chain_from(self.body, self._poses[:1], foot)
            points += [(bone, self.body.heads[bone]) for bone in chain.bones[1:]]
            points.append((chain.bones[-1], chain.points[0, -1]))
        return points

    def leg_boxes(self, side: str) -> list[Point]:
        """Return the corners of the boxes around what a leg carries."""
        body = self.body
        return [(bone, body.boxes[bone]) for bone in body.below(self.parts[f"{side}_thigh"]) if bone in body.boxes]

    def _joints_of(self, side: str, limb: tuple[str, ...]) -> list[Point]:
        upper, lower, end = (self.parts.get(f"{side}_{part}") for part in limb)
        assert upper is not None
        bones = [bone for bone in (upper, lower, end) if bone is not None]
        points = [(bone, self.body.heads[bone]) for bone in bones]
        if end is None:
            chain = chain_from(self.body, self._poses[:1], bones[-1])
            points.append((chain.bones[-1], chain.points[0, -1]))
        return points

    def _straightness(self, side: str, trunk: Floats) -> Floats:
        """Return, for each pose, how well a leg is in line with the trunk, unless the arm is in line with it too."""
        upper, lower = self.directions(self._poses, side, LEG, 2)
        is_arm_raised = dots(self.directions(self._poses, side, ARM, 1)[0], trunk) > _NEARLY_ON_AN_AXIS
        return np.asarray(np.minimum(-dots(upper, trunk), -dots(lower, trunk)) - 0.3 * is_arm_raised)

    def _leftwards(self, poses: Floats) -> Floats:
        left, right = (sum(self.at(poses, self.joints[side, limb][0]) for limb in (ARM, LEG)) for side in SIDES)
        return np.asarray(left - right)

    def _up_in(self, pose: Floats, trunk: Floats) -> Floats:
        feet = sum(self.at(pose, self.joints[side, LEG][-1])[0] for side in SIDES) / 2
        up = normalized(self.middle(pose, ARM)[0] - feet + trunk * 1e-6)
        return _nearest_axis(up) if np.abs(up).max() > _NEARLY_ON_AN_AXIS else up

    def _floor_axes(self, trunks: Floats) -> Floats:
        resting, moving = self.axes[:, 2], normalized(trunks[1:].sum(axis=0))
        if max(resting[2], moving[2]) > _STANDING:
            up = UP
        else:
            up = _nearest_axis(resting if self.stands_at_rest or not moving.any() else moving)
        if resting @ up > _STANDING and self.stands_at_rest:
            return _axes_of(self.axes[:, 0], up)
        if trunks[0] @ up > _STANDING and max(self._straightness(side, trunks)[0] for side in SIDES) > _STANDING:
            # An FBX file without a mesh rests in any frame of its motion, such as the middle of a step.
            return _axes_of(self._leftwards(self._poses)[0], up)
        # Without a rest pose on this floor, the front is the axis that the motion starts nearest to.
        leftwards = self._leftwards(self._poses)[min(1, len(trunks) - 1)]
        return _axes_of(_nearest_axis(leftwards - up * (leftwards @ up)), up)

    def _lowest_of(self, side: str) -> float:
        points = [*self.foot_points(side), *self.leg_boxes(side)]
        return min(float((self.at(self.reference, point) @ self.axes[:, 2]).min()) for point in points)


def _nearest_axis(direction: Floats) -> Floats:
    axis = int(np.abs(direction).argmax())
    return np.asarray(np.eye(3)[axis] * (1 if direction[axis] >= 0 else -1))


def _axes_of(leftwards: Floats, up: Floats) -> Floats:
    back = normalized(cross(up, leftwards))
    return np.column_stack([cross(back, up), back, up])
