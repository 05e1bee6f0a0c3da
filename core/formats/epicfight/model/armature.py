"""Chooses the bones that become joints, compares them with the built-in biped, and writes them as an armature."""

from collections.abc import Collection, Iterator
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
"""The game's limit on the joints of one armature."""
_LONGEST_CHAIN = 150
"""Blockrig's limit on the joints from the root to a tip. Each one nests the file's JSON two levels deeper."""
_REST_ANGLE_TOLERANCE = np.radians(0.25)
_REST_DISTANCE_TOLERANCE = 0.1 / PIXELS_PER_BLOCK
_DECIMALS = 6


def kept_bones(model: Model) -> list[int]:
    """Return the indices of the bones that are exported: Coord, and those that deform or carry an object."""
    return [
        index
        for index, bone in enumerate(model.bones)
        if bone.deform or index in model.bones_with_objects or bone.name == COORD
    ]


def joint_parents(skeleton: Skeleton) -> dict[str, str | None]:
    """Return the name of each joint's parent, or None for a root. Coord is left out, as it is in the game."""
    parents: dict[str, str | None] = {}
    for joint in skeleton.joints:
        parent = None if joint.parent == NO_PARENT else skeleton.names[joint.parent]
        parents[joint.name] = parents[COORD] if parent == COORD else parent
    parents.pop(COORD, None)
    return parents


def root_joints(skeleton: Skeleton) -> list[str]:
    """Return the names of the joints that have no parent apart from Coord."""
    return [name for name, parent in joint_parents(skeleton).items() if parent is None]


def joint_skeleton(model: Model, fix: bool, report: Report) -> Skeleton:
    """Return the model's exported bones as a skeleton, and report what the game could not load.

    With `fix`, several roots get a new joint as their common parent.
    """
    rest_matrices = {}
    coord = model.bone_index.get(COORD)
    if coord is not None:
        # The game reads Coord's movement along the game's axes, however the bone points.
        rest_matrices[coord] = affine(GAME_AXES[:3, :3], model.bones[coord].head)
    kept = kept_bones(model)
    skeleton = skeleton_of(model, kept, rest_matrices)

    roots = root_joints(skeleton)
    if not roots:
        template = 'No bone of "{armature}" can be exported as a joint, because none deforms or carries an object.'
        remedy = "Switch Deform on for a bone, or parent an object to one."
        report.add(codes.NO_BONES(template, args={"armature": model.armature}, remedy=remedy, object=model.armature))
    elif len(roots) > 1 and fix:
        skeleton = _with_single_root(model, kept, rest_matrices)
        template = 'The root bones {roots} are exported below a new root joint, "{root}".'
        args = {"roots": listed(roots), "root": skeleton.names[0]}
        report.add(codes.FIXED(template, args=args, object=model.armature))
    elif len(roots) > 1:
        template = '"{armature}" has the root bones {roots}, but the game would load only the first.'
        args = {"armature": model.armature, "roots": listed(roots)}
        report.add(codes.SEVERAL_ROOTS(template, args=args, object=model.armature, bone=roots[1]))
    report.add(*_size_findings(skeleton, model.armature))
    return skeleton


def _with_single_root(model: Model, kept: list[int], rest_matrices: dict[int, Floats]) -> Skeleton:
    """Return the skeleton of the `kept` bones, with the armature object as a joint above them all."""
    root, *others = skeleton_of(model, [ARMATURE_OBJECT, *kept], rest_matrices).joints
    name = new_root_name([bone.name for bone in model.bones])
    return Skeleton((replace(root, name=name, rest_matrix=GAME_AXES), *others))


def _size_findings(skeleton: Skeleton, armature: str) -> Iterator[Finding]:
    depths: list[int] = []
    for parent in skeleton.parents:
        depths.append(1 if parent == NO_PARENT else depths[parent] + 1)
    if len(depths) > MOST_JOINTS:
        template = '"{armature}" has {count} joints, but the game loads at most {limit}.'
        args = {"armature": armature, "count": len(depths), "limit": MOST_JOINTS}
        yield codes.TOO_MANY_JOINTS(template, args=args, object=armature)
    elif max(depths, default=0) > _LONGEST_CHAIN:
        template = '"{armature}" has a chain of {count} joints, but Blockrig exports at most {limit} in one chain.'
        args = {"armature": armature, "count": max(depths), "limit": _LONGEST_CHAIN}
        yield codes.TOO_MANY_JOINTS(template, args=args, object=armature)


def is_biped(skeleton: Skeleton) -> bool:
    """Return whether the joints have exactly the names of the built-in biped's."""
    return joint_parents(skeleton).keys() == BIPED.keys()


def is_for_another_rig(tracks: Collection[str], skeleton: Skeleton) -> bool:
    """Return whether the skeleton lacks most of the joints that a clip has `tracks` for."""
    moved = set(tracks) - {COORD}
    # A clip for the biped may have any number of tracks for its author's control bones as well.
    if len(moved & BIPED.keys()) >= len(BIPED) / 2:
        moved &= BIPED.keys()
    return len(moved.intersection(skeleton.names)) < len(moved) / 2


def biped_findings(model: Model, skeleton: Skeleton, dialect: Dialect) -> Iterator[Finding]:
    """Yield how the skeleton differs from the built-in biped, unless it is clearly meant to be another creature."""
    parents = joint_parents(skeleton)
    unknown = [name for name in parents if name not in BIPED]
    missing = [name for name in BIPED if name not in parents]
    has_other_joints = bool(unknown or missing)
    gets_own_armature = has_other_joints and dialect.target.has(Feature.OWN_ARMATURE)
    if gets_own_armature:
        if len(missing) >= len(BIPED) / 2:
            return
        yield _own_armature_finding(model.armature, unknown, missing)
    elif _is_another_creature(parents):
        template = (
            '{target} plays clips only on its biped, and "{armature}" has {count} of its {total} joints, so most of '
            "the motion will be lost."
        )
        shared_count = len(BIPED) - len(missing)
        args = {"target": dialect.target.label, "armature": model.armature, "count": shared_count, "total": len(BIPED)}
        remedy = "Animate on the rig from Add > Blockrig > Epic Fight Biped."
        yield codes.NOT_THE_BIPED(template, args=args, remedy=remedy, object=model.armature)
        return
    elif has_other_joints:
        yield _biped_only_finding(model.armature, unknown, missing, dialect)

    missing_by_lower_case = {name.lower(): name for name in missing}
    for name in unknown:
        if name.lower() in missing_by_lower_case:
            template = (
                'The game does not take the bone "{bone}" for the biped\'s "{joint}", because letter case matters.'
            )
            args = {"bone": name, "joint": missing_by_lower_case[name.lower()]}
            yield codes.JOINT_MISCASED(template, args=args, bone=name)

    shared = [joint for joint in skeleton.joints if joint.name in BIPED]
    for joint in shared:
        biped_parent = BIPED[joint.name].parent
        if parents[joint.name] != biped_parent and biped_parent not in missing:
            yield _wrong_parent_finding(model.armature, joint.name, parents[joint.name], biped_parent)

    moved = [joint.name for joint in shared if _rest_differs(joint.rest_matrix, BIPED[joint.name].rest_matrix)]
    if moved and not gets_own_armature:
        template = "These bones do not rest as in the game's biped, so clips will look different in the game: {bones}."
        yield codes.BIPED_REST_DIFFERS(template, args={"bones": listed(moved)}, object=model.armature, bone=moved[0])


def _is_another_creature(joints: Collection[str]) -> bool:
    """Return whether most of these joints are not the biped's, and most of the biped's are not among them."""
    biped_names = {name.lower() for name in BIPED}
    shared = sum(name.lower() in biped_names for name in joints)
    return shared < min(len(joints), len(BIPED)) / 2


def _own_armature_finding(armature: str, unknown: list[str], missing: list[str]) -> Finding:
    """Return the warning for a rig that is nearly the biped, and is exported with an armature of its own."""
    if unknown and missing:
        template = (
            '"{armature}" is exported as a new armature and not as the biped. '
            "It lacks {missing}, and the biped lacks {unknown}."
        )
    elif unknown:
        template = '"{armature}" is exported as a new armature and not as the biped, because the biped lacks {unknown}.'
    else:
        template = (
            '"{armature}" is exported as a new armature and not as the biped, because it lacks the biped\'s {missing}.'
        )
    args = {"armature": armature, "unknown": listed(unknown), "missing": listed(missing)}
    remedy = "If it is meant to be the biped, give its bones exactly the names of the biped's 20 joints."
    return codes.NOT_THE_BIPED(template, args=args, remedy=remedy, object=armature)


def _biped_only_finding(armature: str, unknown: list[str], missing: list[str], dialect: Dialect) -> Finding:
    """Return the warning for a rig that is not the biped, although the mod has no other armature."""
    if unknown and missing:
        template = (
            '{target} plays clips only on its biped, and will move only the joints that "{armature}" shares with it. '
            "It lacks {missing}, and the biped lacks {unknown}."
        )
    elif unknown:
        template = '{target} plays clips only on its biped, so it will ignore these bones of "{armature}": {unknown}.'
    else:
        template = '{target} plays clips only on its biped, but "{armature}" lacks the biped\'s {missing}.'
    args = {
        "target": dialect.target.label,
        "armature": armature,
        "unknown": listed(unknown),
        "missing": listed(missing),
    }
    return codes.NOT_THE_BIPED(template, args=args, object=armature)


def _wrong_parent_finding(armature: str, bone: str, parent: str | None, biped_parent: str | None) -> Finding:
    remedy = None
    if parent is None:
        template = 'The bone "{bone}" has no parent, but in the game\'s biped its parent is "{biped_parent}".'
    elif biped_parent is None:
        template = 'The bone "{bone}" has the parent "{parent}", but in the game\'s biped it is the root.'
        remedy = "Clear the bone's parent, or parent it to Coord."
    else:
        template = 'The bone "{bone}" has the parent "{parent}", but in the game\'s biped that is "{biped_parent}".'
    args = {"bone": bone, "parent": parent, "biped_parent": biped_parent}
    return codes.JOINT_MISPARENTED(template, args=args, remedy=remedy, object=armature, bone=bone)


def _rest_differs(rest_matrix: Floats, biped_rest_matrix: Floats) -> bool:
    """Return whether two rest matrices, of shape (4, 4), differ by more than the tolerances."""
    # The first three columns are unit axes, so the distance between two of them is about their angle in radians.
    distances = lengths((rest_matrix - biped_rest_matrix).T)
    return bool(distances[:3].max() > _REST_ANGLE_TOLERANCE or distances[3] > _REST_DISTANCE_TOLERANCE)


def armature_json(skeleton: Skeleton, old_order: object = None) -> Json:
    """Return the `armature` of a file: the list of joints, and their hierarchy with the rest matrices.

    A mesh refers to joints by their place in that list, so `old_order` is kept if it lists exactly these joints.
    """
    parents = joint_parents(skeleton)
    rest_matrices = dict(zip(skeleton.names, skeleton.rest_matrices, strict=True))
    roots: list[Json] = []
    nodes: dict[str, Json] = {}
    for name, parent in parents.items():
        if parent is None:
            rest = rest_matrices[name]
            siblings = roots
        else:
            rest = np.linalg.inv(rest_matrices[parent]) @ rest_matrices[name]
            siblings = nodes[parent]["children"]
        nodes[name] = {"name": name, "transform": rounded(rest.ravel(), _DECIMALS), "children": []}
        siblings.append(nodes[name])
    still_fits = isinstance(old_order, list) and sorted(map(str, old_order)) == sorted(parents)
    return {"joints": old_order if still_fits else list(parents), "hierarchy": roots}
