"""Carries the motion of any humanoid rig over to the game's player, which has no spine."""

from dataclasses import dataclass, replace

import numpy as np

from ...cubes import minecraft_space
from ...linalg import rotations
from ...linalg.arrays import (
    PIXELS_PER_BLOCK,
    Floats,
    affine,
    dots,
    floats,
    lengths,
    normalized,
)
from ...linalg.transform_stack import NO_PARENT
from ...model.model import Model
from ...motion.skeleton import with_ancestors
from ...report.findings import BlockrigError
from ...retarget.body import Body, carried
from ...retarget.bone_map import figure_of
from ...retarget.finding_parts import find_parts
from ...retarget.parts import ARM, LEG, SIDES
from ...retarget.turning import aimed, swing
from .rig import BENT_HALVES, BONES, LIMBS, PIVOTS, WHOLE, plain_name

_SIX_PARTS = ("torso", "head", *LIMBS)
_DOWN = floats([0, 0, -1])
_IN_PLACE = 2 / PIXELS_PER_BLOCK
_HANGING = np.cos(np.radians(20))
"""A limb that rests nearer to straight down than this is taken to hang as the player's does."""


@dataclass(frozen=True, eq=False)
class Flattened:
    """The player's poses."""

    deformations: Floats
    """With shape (poses, bones, 4, 4), in the order of `BONES`."""
    lost_bends: dict[str, float]
    """The largest angle in degrees between each bent half of the rig and the player's."""


class Flattener:
    """Knows which bone of a model plays each bone of the player. Raise `BlockrigError` if it is no humanoid."""

    def __init__(self, model: Model, usual_front: Floats) -> None:
        self._model = model
        self.bones = _bones_by_name(model)
        """The model's bone for each of the player's that has one. `NO_PARENT` stands for the armature itself."""
        self.is_the_player = bool(self.bones)
        """Whether the rig has the player's own parts in their places, so that their poses carry over exactly."""
        self._to_game: Floats = np.eye(4)
        if not self.is_the_player:
            self._find_figure(usual_front)

    def flatten(self, deformations: Floats, bends: bool) -> Flattened:
        """Return the player's poses for the model's, which have shape (poses, bones + 1, 4, 4)."""
        in_game = self._to_game @ deformations @ np.linalg.inv(self._to_game)
        poses: dict[str, Floats] = {name: in_game[:, bone] for name, bone in self.bones.items()}
        if not self.is_the_player:
            poses = self._on_the_players_joints(poses, deformations)
        lost, result = {}, dict[str, Floats]()
        for part, half in BENT_HALVES.items():
            result[part], result[half], lost[part] = _with_bend(part, poses[part], poses.get(half), bends)
        for name, (parent, _) in BONES.items():
            if name in poses and name not in result and parent not in (None, WHOLE):
                # An item or a cape keeps its pose relative to what it hangs on.
                holder = next(each for each in (parent, BONES[parent or WHOLE][0]) if each in poses)
                result[name] = result[parent or WHOLE] @ np.linalg.pinv(poses[holder or WHOLE]) @ poses[name]
            elif name not in result:
                result[name] = poses[name] if name in poses else result[parent or WHOLE]
        return Flattened(np.stack([result[name] for name in BONES], axis=1), lost)

    def _find_figure(self, usual_front: Floats) -> None:
        body = Body(self._model)
        at_rest = np.tile(np.eye(4), (1, len(body.names), 1, 1))
        parts = find_parts(body, at_rest, usual_front)
        try:
            figure = self._figure = figure_of(body, parts, at_rest)
        except BlockrigError as error:
            remedy = "An emote needs a humanoid. Add a Player with Add > Blockrig, or retarget your clips onto one."
            raise BlockrigError(replace(error.report.errors[0], remedy=remedy)) from error
        hips = figure.middle(at_rest, LEG)[0]
        scale = PIVOTS[WHOLE][2] / max(hips @ figure.axes[:, 2] - figure.sole, 1e-6)
        self._to_game = affine(figure.axes.T * scale, PIVOTS[WHOLE] - scale * figure.axes.T @ hips)
        trunk = [parts[part] for part in ("hips", "spine", "chest") if part in parts] or [NO_PARENT]
        self.bones = {WHOLE: parts.get("hips", NO_PARENT), "torso": trunk[-1], "head": parts.get("head", trunk[-1])}
        for side in SIDES:
            for name, limb in ((f"{side}Arm", ARM), (f"{side}Leg", LEG)):
                self.bones[name] = parts[f"{side}_{limb[0]}"]
                if f"{side}_{limb[1]}" in parts:
                    self.bones[BENT_HALVES[name]] = parts[f"{side}_{limb[1]}"]

    def _on_the_players_joints(self, poses: dict[str, Floats], deformations: Floats) -> dict[str, Floats]:
        """Return poses that turn as the rig's bones do, and that stay joined as the player's parts are."""
        figure, at_rest = self._figure, np.tile(np.eye(4), (1, deformations.shape[1], 1, 1))
        turns = {name: rotations.nearest_rotation(pose[:, :3, :3]) for name, pose in poses.items()}
        resting, now = (
            normalized((figure.middle(each, ARM) - figure.middle(each, LEG)) @ figure.axes)
            for each in (at_rest, deformations)
        )
        result = {WHOLE: _hung(turns[WHOLE], PIVOTS[WHOLE], poses[WHOLE])}
        result["torso"] = _hung(aimed(turns["torso"], resting[0], now), PIVOTS[WHOLE], result[WHOLE])
        result["head"] = _hung(turns["head"], PIVOTS["head"], result["torso"])
        for side in SIDES:
            for name, limb, holder in ((f"{side}Arm", ARM, "torso"), (f"{side}Leg", LEG, WHOLE)):
                along = figure.directions(at_rest, side, limb, 1)[0][0] @ figure.axes
                from_hanging = np.eye(3) if along @ _DOWN > _HANGING else swing(_DOWN, along)
                result[name] = _hung(turns[name] @ from_hanging, PIVOTS[name], result[holder])
                if (half := BENT_HALVES[name]) in turns:
                    result[half] = _hung(turns[half] @ from_hanging, PIVOTS[half], result[name])
        return result


def _bones_by_name(model: Model) -> dict[str, int]:
    """Return the bones of a rig that has the player's six parts in their places, and otherwise nothing."""
    by_name = {plain_name(bone.name): index for index, bone in enumerate(model.bones)}
    # Bedrock calls the torso "body".
    by_name.setdefault("torso", by_name.get(WHOLE, NO_PARENT))
    bones = {name: by_name[plain_name(name)] for name in BONES if by_name.get(plain_name(name), NO_PARENT) != NO_PARENT}
    if not all(
        name in bones and lengths(model.bones[bones[name]].head - PIVOTS[name]) < _IN_PLACE for name in _SIX_PARTS
    ):
        return {}
    return bones | {WHOLE: max(set.intersection(*(with_ancestors(model, [bones[name]]) for name in _SIX_PARTS)))}


def _hung(turns: Floats, pivot: Floats, holder: Floats) -> Floats:
    """Return the deformations that turn so about a pivot, which `holder` carries."""
    return affine(turns, carried(holder, pivot) - turns @ pivot)


def _with_bend(part: str, whole: Floats, half: Floats | None, bends: bool) -> tuple[Floats, Floats, float]:
    """Return the poses of a part and of its half, and by how many degrees that half is off."""
    if half is None:
        return whole, whole, 0
    outwards = -_DOWN if part == "torso" else _DOWN
    upper, lower = (normalized(pose[:, :3, :3] @ outwards) for pose in (whole, half))
    if bends:
        _, y, z = np.einsum("nji,nj->in", rotations.nearest_rotation(whole[:, :3, :3]), lower) * outwards[2]
        angles = np.degrees(np.arctan2(-y, z))[:, None] * floats([1, 0, 0])
        result = whole, _hung(whole[:, :3, :3] @ minecraft_space.to_matrix(angles), PIVOTS[BENT_HALVES[part]], whole)
    else:
        # A limb in one piece points to where its hand or its foot is.
        turn = np.eye(3) if part == "torso" else swing(upper, normalized(upper + lower))
        result = (_hung(turn @ whole[:, :3, :3], PIVOTS[part], whole),) * 2
    shown = normalized(result[1][:, :3, :3] @ outwards)
    return *result, float(np.degrees(np.arccos(np.clip(dots(shown, lower), -1, 1))).max())
