"""Finds which bone of a rig is which part of a humanoid."""

import itertools

import numpy as np

from ..linalg.arrays import Floats, cross, dots, floats, lengths, normalized
from ..linalg.transform_stack import NO_PARENT
from . import hints
from .body import Body
from .limbs import Limb, as_limbs, chain_from, pairs_of_chains
from .parts import ARM, LEG, NEEDED, SIDES, Parts

_Pair = tuple[Limb, Limb]
_SHORTEST_TRUNK = 0.08
"""As a share of the rig's size."""
_LEAST_UPRIGHTNESS = 0.6
"""The cosine between the trunk and the legs. That of an animal on four legs is about 0."""
_LEAST_SYMMETRY = 0.85
"""The cosine between the line through the hips and that through the shoulders, in the pose where it is largest."""


def find_parts(body: Body, poses: Floats, usual_front: Floats) -> Parts:
    """Return the parts that a rig has. `poses` starts with the rest pose, and may go on with some of its motion.

    If nothing tells its front from its back, that is the side nearer to `usual_front`.
    """
    pairs = pairs_of_chains(body, poses)
    all_legs, all_arms = ([each for pair in pairs if (each := as_limbs(body, pair, kind))] for kind in ("leg", "arm"))
    score, legs, arms = max(
        ((_score(body, legs, arms), legs, arms) for legs, arms in itertools.product(all_legs, all_arms)),
        key=lambda each: each[0],
        default=(-np.inf, None, None),
    )
    if legs is None or arms is None or score == -np.inf:
        return _limbs_by_name(body, poses)
    if dots(_across(legs), _across(arms)).mean() < 0:
        arms = arms[1], arms[0]
    if _sureness_that_first_is_left(body, legs, arms, usual_front) < 0:
        legs, arms = (legs[1], legs[0]), (arms[1], arms[0])

    parts: Parts = {}
    for side, leg, arm in zip(SIDES, legs, arms, strict=True):
        parts |= {f"{side}_{part}": bone for part, bone in zip(LEG, leg.bones, strict=False)}
        parts |= {f"{side}_{part}": bone for part, bone in zip(ARM, _with_holder(body, arm), strict=False)}
        if arm.joints[0]:
            parts[f"{side}_shoulder"] = arm.chain.bones[0]
    return parts | _trunk(body, poses, legs, arms)


def _starts(pair: _Pair) -> Floats:
    return np.asarray((pair[0].points[:, 0] + pair[1].points[:, 0]) / 2)


def _across(pair: _Pair) -> Floats:
    return normalized(pair[0].points[:, 0] - pair[1].points[:, 0])


def _score(body: Body, legs: _Pair, arms: _Pair) -> float:
    """Return how much these limbs look like those of one upright body."""
    leg_bones, arm_bones = (
        [each for limb in pair for each in body.below(limb.chain.bones[0])] for pair in (legs, arms)
    )
    trunk = _starts(arms) - _starts(legs)
    if set(leg_bones) & set(arm_bones) or lengths(trunk).max() < _SHORTEST_TRUNK * body.size:
        return -np.inf
    up = normalized(trunk)
    standing = np.mean([dots(normalized(leg.points[:, 0] - leg.points[:, -1]), up) for leg in legs], axis=0)
    uprightness = max(standing[0], np.percentile(standing, 75))
    symmetry = np.abs(dots(_across(legs), _across(arms))).max()
    if uprightness < _LEAST_UPRIGHTNESS or symmetry < _LEAST_SYMMETRY:
        return -np.inf
    score = uprightness + standing.mean() + symmetry
    for kind, pair, bones in (("leg", legs, leg_bones), ("arm", arms, arm_bones)):
        names = [body.names[bone] for limb in pair for bone in limb.bones]
        score += 1.5 * pair[1].chain.reach / body.size - np.abs(dots(_across(pair), up)).min()
        score -= 0.2 * min(pair[0].cost + pair[1].cost, 4)
        score += np.mean([hints.suggests(name, kind) - 1.5 * hints.suggests(name, "no limb") for name in names])
        if body.boxes and body.boxes.keys().isdisjoint(bones):
            score -= 2
    return float(score)


def _sureness_that_first_is_left(body: Body, legs: _Pair, arms: _Pair, usual_front: Floats) -> float:
    """Return a number that is negative if the first limbs are the right ones. Knees and toes together beat names."""
    front = normalized(cross(_across(legs), _starts(arms) - _starts(legs)))
    by_names = [
        hints.side_of(body.names[pair[0].bones[0]]) - hints.side_of(body.names[pair[1].bones[0]])
        for pair in (legs, arms)
    ]
    sureness = np.sign(sum(by_names)) + 0.05 * front[0] @ usual_front
    for limb, weight in ((legs[0], 0.35), (legs[1], 0.35), (arms[0], -0.1), (arms[1], -0.1)):
        if len(limb.joints) == 3:
            start, middle, end = limb.points.swapaxes(0, 1)
            line = normalized(end - start)
            bulge = middle - start - line * dots(middle - start, line)[:, None]
            sureness += weight * np.clip(20 * dots(bulge, front).mean() / limb.chain.reach, -1, 1)
    for leg in legs:
        toes = leg.chain.points[:, -1] - leg.points[:, -1]
        sureness += 0.35 * np.clip(10 * dots(toes, front).mean() / leg.chain.reach, -1, 1)
    return float(sureness)


def _with_holder(body: Body, arm: Limb) -> list[int]:
    """Return an arm's bones. If it ends with its forearm, a bone near that end stands for the hand."""
    bones = arm.bones
    if len(bones) == 2:
        tip, head = body.tips[bones[1]], body.heads[bones[1]]
        bones += [each for each in body.children[bones[1]] if lengths(body.heads[each] - tip) < lengths(head - tip) / 2]
    return bones[:3]


def _trunk(body: Body, poses: Floats, legs: _Pair, arms: _Pair) -> Parts:
    low, rise = _starts(legs), _starts(arms) - _starts(legs)

    def height_of(points: Floats) -> float:
        return float(np.median(dots(points - low, rise) / dots(rise, rise)))

    to_legs, to_arms = (body.path_to(pair[0].chain.bones[0])[:-1] for pair in (legs, arms))
    limbs = {each for limb in (*legs, *arms) for each in body.below(limb.chain.bones[0])}
    parts = {"hips": to_legs[-1]} if to_legs else {}
    spine = [bone for bone in to_arms if bone not in to_legs]
    # A bone that pivots above the shoulders, as the player's "body" does, cannot bend the trunk.
    spine = [bone for bone in spine if height_of(body.heads_in(poses, bone)) < 1] or spine[:1]
    others = [bone for bone in body.members if bone not in limbs and bone not in to_legs and bone not in to_arms]
    if not spine and not body.boxes.keys() & set(to_legs):
        # The trunk hangs beside the limbs, and not above them.
        beside = (bone for bone in others if bone in body.boxes)
        spine = [bone for bone in beside if 0.1 < height_of(body.boxes[bone].mean(axis=0)[None]) < 0.9][:1]
    if spine:
        parts["chest"] = spine[-1]
    if lower := [bone for bone in spine[:-1] if height_of(body.heads_in(poses, bone)) < 0.35]:
        parts["spine"] = lower[-1]

    above = [bone for bone in others if bone not in spine and height_of(body.tips_in(poses, bone)) > 0.9]
    above = [bone for bone in above if not hints.suggests(body.names[bone], "no limb")]
    named = [bone for bone in others if hints.suggests(body.names[bone], "head")]
    carrying = sorted(set(above) & body.boxes.keys(), key=lambda bone: -lengths(np.ptp(body.boxes[bone], axis=0)))
    carrying = [bone for bone in carrying if height_of(body.boxes[bone].mean(axis=0)[None]) > 1]
    necks = [bone for bone in above if body.parents[bone] in (NO_PARENT, *to_arms)]
    middle, width = _starts(arms)[0], lengths(arms[0].points[0, 0] - arms[1].points[0, 0])
    # A wing leaves the trunk at the shoulders too, but it does not stay between them.
    carrying, necks = (
        [bone for bone in bones if abs((body.tips[bone] - middle) @ _across(arms)[0]) < width / 2]
        for bones in (carrying, necks)
    )
    if named or carrying:
        parts["head"] = _topmost_at(body, (named or carrying)[0], others)
    elif necks:
        parts["head"] = _head_of(
            body, max((chain_from(body, poses, bone) for bone in necks), key=lambda each: each.reach).bones
        )
    return parts


def _topmost_at(body: Body, bone: int, among: list[int]) -> int:
    """Return the bone, or the one that it is only an outer layer of."""
    parent = body.parents[bone]
    is_layer = parent in among and parent in body.boxes and np.allclose(body.heads[parent], body.heads[bone], atol=1e-4)
    return parent if is_layer else bone


def _head_of(body: Body, neck: list[int]) -> int:
    """Return the first bone from which a face branches out, or else the last."""
    return next((bone for bone in neck if len(body.children[bone]) > 1), neck[-1])


def _limbs_by_name(body: Body, poses: Floats) -> Parts:
    """Return the first bone of each limb that the names tell, so that a message can say which limbs are missing."""
    parts: Parts = {}
    for bone in reversed(body.members):
        name = body.names[bone]
        for kind, limb in (("arm", ARM), ("leg", LEG)):
            if hints.side_of(name) and hints.suggests(name, kind):
                parts[f"{SIDES[hints.side_of(name) < 0]}_{limb[0]}"] = bone
    if len(parts) == len(NEEDED) and not _stands_on_its_legs(body, poses, parts):
        # The front legs of an animal are often named like arms.
        return {part: bone for part, bone in parts.items() if part.endswith(LEG[0])}
    return parts


def _stands_on_its_legs(body: Body, poses: Floats, parts: Parts) -> bool:
    shoulders, hips = (sum(body.heads_in(poses, parts[f"{side}_{limb[0]}"]) for side in SIDES) for limb in (ARM, LEG))
    feet = sum(chain_from(body, poses, parts[f"{side}_{LEG[0]}"]).points[:, -1] for side in SIDES)
    standing = dots(normalized(floats(hips - feet)), normalized(floats(shoulders - hips)))
    return bool(max(standing[0], np.percentile(standing, 75)) >= _LEAST_UPRIGHTNESS)
