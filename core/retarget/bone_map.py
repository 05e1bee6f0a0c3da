"""A bone map: which bone of a source moves which bone of a target. It is found, corrected, saved and read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..linalg.arrays import Floats
from ..report import codes
from ..report.findings import BlockrigError
from ..report.nearest import with_nearest
from ..report.templates import listed
from .body import Body
from .creature import CreatureTransfer
from .figure import Figure
from .humanoid import HumanoidTransfer
from .parts import NEEDED, PARTS, Parts, label_of


@dataclass(frozen=True)
class Row:
    """One line of a map. Each of the three is a name, and may be empty."""

    part: str
    source: str
    target: str


def rows_of(source: Body, source_parts: Parts, target: Body, target_parts: Parts) -> list[Row]:
    """Return a row for each part of a humanoid."""

    def name(body: Body, parts: Parts, part: str) -> str:
        return body.names[parts[part]] if part in parts else ""

    return [Row(part, name(source, source_parts, part), name(target, target_parts, part)) for part in PARTS]


def as_json(rows: Sequence[Row]) -> dict[str, Any]:
    """Return the map as `corrected` takes it."""
    of_parts = {row.part: [row.source, row.target] for row in rows if row.part}
    return of_parts | {row.target: row.source for row in rows if not row.part and row.source and row.target}


def corrected(rows: Sequence[Row], mapping: Mapping[str, Any], source: Body, target: Body) -> list[Row]:
    """Return the rows with a user's map laid over them.

    A key is a part or a bone of the target, and its value a bone of the source. For a part, the value may also be a
    list of the source's bone and the target's. An empty name stands for no bone.
    """
    result = list(rows)
    for key, value in mapping.items():
        if (
            key in PARTS
            and isinstance(value, list | tuple)
            and len(value) == 2
            and all(isinstance(each, str) for each in value)
        ):
            result[PARTS.index(key)] = Row(key, *value)
            continue
        if not isinstance(value, str | None):
            template = 'In the bone map, the value of "{key}" must be the name of a bone.'
            raise BlockrigError(codes.BAD_BONE_MAP(template, args={"key": key}))
        if key not in (*PARTS, *target.names) and key in source.names and value in target.names:
            key, value = value, key
        if key in target.names or key not in PARTS:
            index = next((index for index, row in enumerate(result) if row.target == key), None)
        else:
            index = PARTS.index(key)
        if index is None:
            result.append(Row("", value or "", key))
        else:
            result[index] = replace(result[index], source=value or "")
    for body, names in ((source, [row.source for row in result]), (target, [row.target for row in result])):
        for name in (each for each in names if each and each not in body.names):
            template = 'The bone map names the bone "{name}", which "{armature}" does not have.'
            finding = codes.BAD_BONE_MAP(template, args={"name": name, "armature": body.model.armature})
            raise BlockrigError(with_nearest(finding, name, body.names))
    return result


def transfer_for(
    rows: Sequence[Row], source: Body, source_poses: Floats, target: Body, target_poses: Floats, is_chosen: bool
) -> HumanoidTransfer | CreatureTransfer:
    """Return what carries the motion. Unless the user `is_chosen` the map, both rigs must be humanoids."""
    theirs, ours = source.model.bone_index, target.model.bone_index
    source_parts = {row.part: theirs[row.source] for row in rows if row.part and row.source}
    target_parts = {row.part: ours[row.target] for row in rows if row.part and row.target}
    paired = [row for row in rows if row.source and row.target]
    try:
        figures = figure_of(source, source_parts, source_poses), figure_of(target, target_parts, target_poses)
    except BlockrigError:
        if not (is_chosen and any(not row.part for row in paired)):
            raise
        return CreatureTransfer(source, target, {ours[row.target]: theirs[row.source] for row in paired})
    further = {ours[row.target]: theirs[row.source] for row in paired if not row.part}
    return HumanoidTransfer(
        *figures, {bone: each for bone, each in further.items() if bone not in target_parts.values()}
    )


def figure_of(body: Body, parts: Parts, poses: Floats) -> Figure:
    """Return a rig as a humanoid with these parts. Raise `BlockrigError` if it is none."""
    name = body.model.armature
    if missing := [label_of(part) for part in NEEDED if part not in parts]:
        template = 'No bone of "{armature}" was found for these parts of a humanoid: {parts}.'
        raise BlockrigError(
            codes.NOT_A_HUMANOID(template, args={"armature": name, "parts": listed(missing)}, object=name)
        )
    figure = Figure(body, parts, poses)
    if not (figure.is_upright and figure.leg_length > 0 and abs(figure.axes[:, 1] @ figure.axes[:, 1] - 1) < 1e-6):
        template = '"{armature}" has no upright trunk with two legs under it and two arms at its top.'
        raise BlockrigError(codes.NOT_A_HUMANOID(template, args={"armature": name}, object=name))
    return figure
