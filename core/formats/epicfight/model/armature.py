"""Which bones become joints, whether they are the biped's, and the armature file if not."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....files.json_read import Json
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, lengths, rounded
from ....linalg.transform_stack import NO_PARENT
from ....model.model import Model
from ....motion.skeleton import ARMATURE_OBJECT, Skeleton, skeleton_of
from ....names import new_root_name
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ....targets import Feature
from ..dialects import Dialect
from .biped import BIPED, COORD, GAME_AXES

MOST_JOINTS = 1000
_DEEPEST_CHAIN = 150


def kept_bones(model: Model) -> list[int]:
    """All but the controls: those with Deform off that carry no object."""
    return [
        index for index, bone in enumerate(model.bones) if bone.deform or index in model.carriers or bone.name == COORD
    ]


def joint_parents(skeleton: Skeleton) -> dict[str, str | None]:
    """The hierarchy as the game sees it, which is without Coord."""
    parents: dict[str, str | None] = {}
    for joint in skeleton.joints:
        parent = None if joint.parent == NO_PARENT else skeleton.names[joint.parent]
        parents[joint.name] = parents[COORD] if parent == COORD else parent
    parents.pop(COORD, None)
    return parents


def epic_skeleton(model: Model, fix: bool, report: Report) -> Skeleton:
    coord = model.bone_index.get(COORD)
    # The game reads Coord's movement along its own axes, however the bone points.
    frames = {} if coord is None else {coord: affine(GAME_AXES[:3, :3], model.bones[coord].head)}
    kept = kept_bones(model)
    skeleton = skeleton_of(model, kept, frames)
    roots = [name for name, parent in joint_parents(skeleton).items() if parent is None]
    if len(roots) > 1 and fix:
        skeleton = _with_single_root(model, kept, frames, roots, report)
    elif len(roots) > 1:
        message = f'"{model.armature}" has several root bones, {listed(roots)}, and the game reads only the first.'
        report.add(codes.SEVERAL_ROOTS(message, object=model.armature, bone=roots[1]))
    elif not roots:
        report.add(codes.NO_BONES(f'"{model.armature}" has only control bones.', object=model.armature))

    depths: list[int] = []
    for parent in skeleton.parents:
        depths.append(1 if parent == NO_PARENT else depths[parent] + 1)
    if len(depths) > MOST_JOINTS or max(depths, default=0) > _DEEPEST_CHAIN:
        message = (
            f'"{model.armature}" has {len(depths)} joints, {max(depths)} in one chain; '
            f"the limits are {MOST_JOINTS} and {_DEEPEST_CHAIN}."
        )
        report.add(codes.TOO_MANY_JOINTS(message, object=model.armature))
    return skeleton


def _with_single_root(
    model: Model, kept: list[int], frames: dict[int, Floats], roots: list[str], report: Report
) -> Skeleton:
    """The armature object stands in as the root."""
    name = new_root_name([bone.name for bone in model.bones])
    report.add(codes.FIXED(f'{listed(roots)} are exported under a new root joint, "{name}".', object=model.armature))
    root, *others = skeleton_of(model, [ARMATURE_OBJECT, *kept], frames).joints
    return Skeleton((replace(root, name=name, frame=GAME_AXES), *others))


def is_biped(skeleton: Skeleton) -> bool:
    return joint_parents(skeleton).keys() == BIPED.keys()


def biped_findings(model: Model, skeleton: Skeleton, dialect: Dialect) -> Iterator[Finding]:
    parents = joint_parents(skeleton)
    unknown = [name for name in parents if name not in BIPED]
    missing = [name for name in BIPED if name not in parents]
    faults = [
        f"{label} {listed(names)}"
        for label, names in (("has the unknown joints", unknown), ("lacks", missing))
        if names
    ]
    if faults and not dialect.target.has(Feature.OWN_ARMATURE):
        message = (
            f'{dialect.target.label} plays only its biped\'s joints, and "{model.armature}" {", and ".join(faults)}.'
        )
        yield codes.NOT_THE_BIPED(message, object=model.armature)
    elif faults and len(missing) < len(BIPED) / 2:
        message = f'"{model.armature}" {", and ".join(faults)}, so it gets its own armature instead of the biped.'
        yield codes.NOT_THE_BIPED(message, object=model.armature)
    if faults and dialect.target.has(Feature.OWN_ARMATURE) and len(missing) >= len(BIPED) / 2:
        return
    for name in unknown:
        if meant := next((each for each in missing if each.lower() == name.lower()), None):
            yield codes.JOINT_MISCASED(f'The game calls "{name}" "{meant}", and case matters.', bone=name)
    shared = [joint for joint in skeleton.joints if joint.name in BIPED]
    for name in (joint.name for joint in shared):
        if (usual := BIPED[name].parent) != parents[name] and usual not in missing:
            actual, usual = (f'"{each}"' if each else "nothing" for each in (parents[name], usual))
            message = f'"{name}" hangs from {actual}, and in the game\'s biped from {usual}.'
            yield codes.JOINT_MISPARENTED(message, object=model.armature, bone=name)
    differing = [joint.name for joint in shared if _rests_elsewhere(joint.frame, BIPED[joint.name].frame)]
    if differing and not (faults and dialect.target.has(Feature.OWN_ARMATURE)):
        message = f"{listed(differing)} do not rest as in the game's biped, which will play them differently."
        yield codes.BIPED_REST_DIFFERS(message, object=model.armature, bone=differing[0])


def _rests_elsewhere(frame: Floats, standard: Floats) -> bool:
    apart = lengths((frame - standard).T)
    return bool(apart[:3].max() > np.radians(0.25) or apart[3] > 0.1 / PIXELS_PER_BLOCK)


def armature_json(skeleton: Skeleton, old_order: object = None) -> Json:
    """A mesh in the same file refers to joints by position, so an order that still fits is kept."""
    parents = joint_parents(skeleton)
    frames = dict(zip(skeleton.names, skeleton.frames, strict=True))
    nodes: dict[str | None, Json] = {None: {"children": []}}
    for name, parent in parents.items():
        rest = frames[name] if parent is None else np.linalg.inv(frames[parent]) @ frames[name]
        nodes[name] = {"name": name, "transform": rounded(rest.ravel(), 6), "children": []}
        nodes[parent]["children"].append(nodes[name])
    still_fits = isinstance(old_order, list) and sorted(map(str, old_order)) == sorted(parents)
    return {"joints": old_order if still_fits else list(parents), "hierarchy": nodes[None]["children"]}
