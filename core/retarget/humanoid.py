"""Poses one humanoid like another."""

import numpy as np

from ..clip_edit.travel import sway_of
from ..linalg.arrays import Floats, cross, floats, lengths, normalized
from . import footing
from .figure import Figure
from .parts import ARM, LEG, PARTS, SIDES, TRUNK, attached_to
from .posing import Posing, Turn
from .turning import aimed, swing, twisted

_WIDEST_SWAY = 0.1
_FARTHEST_START = 0.5
"""In leg lengths. A clip that starts farther from the rest pose is moved onto it."""


class HumanoidTransfer:
    """Carries any number of clips from a source to a target. `pairs` has a source bone for further target bones."""

    def __init__(self, source: Figure, target: Figure, pairs: dict[int, int]) -> None:
        self._source, self._target, self._pairs = source, target, pairs
        self._to_target = target.axes @ source.floor_axes.T
        """Takes a direction of the source's motion into the target's space."""
        self._to_reference = source.axes @ target.axes.T
        """Takes a direction of the target at rest into the source's reference pose."""
        self._alignments = {(side, limb): self._alignment(side, limb) for side in SIDES for limb in (ARM, LEG)}

    def posed(self, poses: Floats, times: Floats, in_place: bool) -> tuple[Floats, list[int]]:
        """Return the target's poses for those of the source, and the bones that they key."""
        source, target = self._source, self._target
        turns = self._trunk_turns(poses)
        for side, limb in self._alignments:
            turns |= self._limb_turns(poses, side, limb)
        posing = self._posing(poses, turns)

        up = target.axes[:, 2]
        rise, slides = footing.standing_heights(target, posing.poses(), *footing.clearances(source, poses, times))
        posing.shift("hips", self._travel(poses, times, in_place) + rise[:, None] * up)
        for index, side in enumerate(SIDES):
            posing.shift(f"{side}_thigh", slides[:, [index]] * up)
        return posing.poses(), posing.bones

    def _turn_of(self, poses: Floats, bone: int) -> Floats:
        return np.asarray(self._to_target @ self._source.turns(poses, bone) @ self._to_reference)

    def _trunk_turns(self, poses: Floats) -> dict[str, Floats]:
        source, target = self._source, self._target
        turns: dict[str, Floats] = {"hips": np.tile(self._to_target @ self._to_reference, (len(poses), 1, 1))}
        for part in (each for each in PARTS if each in TRUNK or "shoulder" in each):
            if part in source.parts:
                own = source.trunk_turns if part in TRUNK else source.turns
                turns[part] = self._to_target @ own(poses, source.parts[part]) @ self._to_reference
            else:
                turns[part] = turns[attached_to(part) or part]
        if "spine" not in source.parts and "chest" in source.parts:
            turns["spine"] = turns["chest"]
        if "spine" not in target.parts:
            # A trunk in one piece leans as the whole of the source's does.
            then, now = (
                normalized(source.middle(each, ARM) - source.middle(each, LEG)) for each in (source.reference, poses)
            )
            turns["chest"] = aimed(turns["chest"], then[0] @ self._to_reference, now @ self._to_target.T)
            turns["spine"] = turns["hips"]
        if "chest" not in target.parts:
            turns["hips"] = turns["chest"]
        return turns

    def _alignment(self, side: str, limb: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Return the turns that put the two pieces of a target's limb into the source's reference pose."""
        source, target = self._source, self._target
        own = [each[0] for each in target.directions(target.reference, side, limb, 2)]
        wanted = [each[0] @ self._to_reference for each in source.directions(source.reference, side, limb, 2)]
        upper = swing(own[0], wanted[0])
        if (hinge := source.hinge(side, limb)) is not None:
            # A hanging arm bends to the front, and a leg to the back.
            left, _, up = target.axes.T
            own_hinge = swing(-up, own[0]) @ (left if limb is LEG else -left)
            upper = twisted(upper, wanted[0], own_hinge, hinge @ self._to_reference)
        return upper, aimed(upper, own[1], wanted[1])

    def _limb_turns(self, poses: Floats, side: str, limb: tuple[str, ...]) -> dict[str, Floats]:
        source, target = self._source, self._target
        upper, lower, end = (f"{side}_{part}" for part in limb)
        pieces = 2 if lower in target.parts else 1
        own = [each[0] for each in target.directions(target.reference, side, limb, pieces)]
        wanted = [each @ self._to_target.T for each in source.directions(poses, side, limb, pieces)]
        upper_alignment, lower_alignment = self._alignments[side, limb]
        turns = {upper: aimed(self._turn_of(poses, source.parts[upper]) @ upper_alignment, own[0], wanted[0])}
        # The twist of a forearm would only wring its cubes, so the hand alone has it.
        turns[lower] = aimed(turns[upper], own[-1], wanted[-1])
        turns[end] = turns[lower]
        if end in source.parts:
            # The feet of both rigs are flat in their reference poses.
            turns[end] = self._turn_of(poses, source.parts[end]) @ (lower_alignment if limb is ARM else np.eye(3))
        return turns

    def _posing(self, poses: Floats, turns: dict[str, Floats]) -> Posing:
        target = self._target
        hips, shoulders = (target.middle(target.reference, limb)[0] for limb in (LEG, ARM))
        posing = Posing(target.body.model, len(poses))
        for part in PARTS:
            bone = target.parts.get(part)
            if bone is None and part != "hips":
                continue
            pivot = hips if bone is None or part == "hips" else target.body.heads[bone]
            if part == "chest" and (pivot - hips) @ (shoulders - hips) > lengths(shoulders - hips) ** 2:
                pivot = hips
            carrier = attached_to(part)
            while carrier not in ("", "hips") and carrier not in target.parts:
                carrier = attached_to(carrier)
            posing.add(part, Turn(bone, turns[part], pivot, carrier))
        for bone, source_bone in self._pairs.items():
            posing.add(str(bone), Turn(bone, self._turn_of(poses, source_bone), target.body.heads[bone], None))
        return posing

    def _travel(self, poses: Floats, times: Floats, in_place: bool) -> Floats:
        """Return how far the target's hips are from their place at rest, along the floor."""
        source, target = self._source, self._target
        path: Floats = (source.middle(poses, LEG) - source.middle(source.reference, LEG)) @ self._to_target.T
        path = cross(target.axes[:, 2], cross(path, target.axes[:, 2])) / source.leg_length
        if in_place:
            path = sway_of(path, times, _WIDEST_SWAY)
        elif lengths(path[0]) > _FARTHEST_START or not source.stands_at_rest:
            path = path - path[0]
        return floats(path * target.leg_length)
