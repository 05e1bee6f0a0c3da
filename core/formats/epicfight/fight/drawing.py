"""Records a fight for `blockrig preview`: the fighter, its weapon, the collider, the trails and the dummy."""

import itertools
from collections.abc import Mapping
from functools import partial

import numpy as np

from .... import names
from ....files.json_node import as_number
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, floats, lengths, normalized, transformed
from ....render.rasterizer import TexturedTriangles
from ....render.recording import Moment, Recording
from ....report import codes
from ....report.findings import BlockrigError, Report
from ...source import Input, PreviewRequest
from ..choices import SCENARIOS
from ..combat.move_set import TrailLine
from ..model.figure import Figure
from ..pack.read import JavaPack, location_of
from .fight import FRAMES_PER_SECOND, USUAL_DISTANCE, Fight, Ribbon
from .fighter import fighters_in, find_fighter

DUMMY_COLOUR = (0.72, 0.62, 0.4, 1.0)
HURT_COLOUR = (0.95, 0.2, 0.15, 1.0)
COLLIDER_COLOUR = (1.0, 0.75, 0.1, 0.3)
HURT_FRAMES = 12
"""For how long the dummy shows that it was hit."""
CUBE_CORNERS = floats(list(itertools.product((-1, 1), repeat=3)))
CUBE_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_CUBE = CUBE_CORNERS[np.array(CUBE_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]
_STEEL = (0.8, 0.84, 0.9, 1.0)
_FLOOR = (0.27, 0.3, 0.34, 1.0)
_TRAIL_ALPHA = 0.55
_HEADING = 110
_FARTHEST = 64


def record_fight(source: Input, request: PreviewRequest, report: Report) -> Recording | None:
    """Return the fight of the weapon type or the mob that is asked for, or None if the input has none."""
    location = None if source.is_tree else location_of(source.path)
    if not source.is_tree and not (location and location.kind in ("weapon type", "mob patch")):
        return None
    pack = JavaPack(source.tree) if source.is_tree else JavaPack.around(source.path)
    known = fighters_in(pack)
    wanted = location.identifier if location else request.entity
    meshes = pack.identifiers("mesh")
    names_a_mesh = any(wanted in (mesh, names.last_part(mesh), mesh.rpartition("/")[2]) for mesh in meshes)
    if not known or (names_a_mesh and wanted not in known and not request.simulation_flags):
        return None
    if request.is_first_person:
        remedy = "Leave out --view first."
        raise BlockrigError(codes.BAD_SIMULATION("A fight is drawn only in third person.", remedy=remedy))
    name = names.pick("move set or mob", wanted, known, source.path) if wanted else known[0]
    fighter = find_fighter(pack, name, request.scenario or SCENARIOS[0], report)
    fight = Fight(fighter, _distance_in(request.inputs))
    report.add(*pack.read_warnings, *(hit.finding for hit in fight.hits))
    figure = Figure(fighter.model, fighter.skeleton, request, pack)
    moments = [_moment(fight, figure, frame) for frame in range(len(fight.rows))]
    return Recording(name, _HEADING, moments, moments[-1].time, plays_once=True)


def _distance_in(inputs: Mapping[str, object]) -> float:
    distance = as_number(inputs.get("distance", USUAL_DISTANCE))
    if inputs.keys() - {"distance"} or distance is None or not 0 <= distance <= _FARTHEST:
        template = "The only input of a fight is the dummy's distance, from 0 to {most} blocks."
        raise BlockrigError(
            codes.BAD_SIMULATION(template, args={"most": _FARTHEST}, remedy="Write --set distance=2.5.")
        )
    return distance


def _moment(fight: Fight, figure: Figure, frame: int) -> Moment:
    move, start, _ = next((each for each in reversed(fight.attacks) if each[1] <= frame), fight.attacks[0])
    boxes = [hit.boxes[frame - hit.frames.start] for hit in fight.hits if frame in hit.frames]
    is_hurt = any(hit.landing is not None and 0 <= frame - hit.landing < HURT_FRAMES for hit in fight.hits)
    label = "lands" if is_hurt and boxes else "hits" if boxes else ""
    return Moment(
        time=frame / FRAMES_PER_SECOND,
        part=(start / FRAMES_PER_SECOND, move.clip.name.rpartition("/")[2].rpartition(":")[2]),
        states=label,
        situation=label,
        is_passing=True,
        numbers=fight.poses[frame, :, :3, 3].ravel() * PIXELS_PER_BLOCK,
        surfaces=partial(_surfaces, fight, figure, frame, boxes, is_hurt),
        holder_surfaces=list,
    )


def _surfaces(fight: Fight, figure: Figure, frame: int, boxes: list[Floats], is_hurt: bool) -> list[TexturedTriangles]:
    reach = max(fight.dummy[1, 3], fight.places[:, 1].max())
    floor = affine(np.diag([0.7, reach / 2 + 0.6, 0.01]), floats([0, reach / 2, -0.02]))
    surfaces = [figure.posed(fight.poses[frame]), _box(floor, _FLOOR)]
    surfaces.append(_box(fight.dummy, HURT_COLOUR if is_hurt else DUMMY_COLOUR))
    if fight.fighter.blade:
        surfaces += [_box(fight.path_of("Tool_R")[frame] @ part, _STEEL) for part in _sword(fight.fighter.blade)]
    surfaces += [surface for ribbon in fight.ribbons if (surface := _ribbon_surface(ribbon, frame))]
    return surfaces + [_box(box, COLLIDER_COLOUR) for box in boxes]


def _sword(blade: TrailLine) -> list[Floats]:
    """Return the boxes of a stand-in for the weapon, whose model is Minecraft's business: a blade and a guard."""
    start, end = floats(blade.start), floats(blade.end)
    along = normalized(end - start) if lengths(end - start) else floats([0, 0, -1])
    edge = normalized(np.cross(along, [1, 0.01, 0.01]))
    axes = np.column_stack([np.cross(edge, along), edge, along])
    blade_size = (0.02, 0.05, float(lengths(end - start)) / 2)
    return [affine(axes * blade_size, (start + end) / 2), affine(axes * (0.035, 0.16, 0.03), start)]


def _ribbon_surface(ribbon: Ribbon, frame: int) -> TexturedTriangles | None:
    age = frame - ribbon.frames.start
    lines = ribbon.lines[max(age - ribbon.lifetime, 0) : max(age + 1, 0)]
    if len(lines) < 2:
        return None
    quads = np.concatenate([lines[:-1], lines[1:, ::-1]], axis=1)
    fronts = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    return _plain(np.concatenate([fronts, fronts[:, ::-1]]), (*floats(ribbon.color) / 255, _TRAIL_ALPHA))


def _box(matrix: Floats, colour: tuple[float, ...]) -> TexturedTriangles:
    return _plain(transformed(matrix, _CUBE.reshape(-1, 3)).reshape(-1, 3, 3), colour)


def _plain(triangles: Floats, colour: tuple[float, ...]) -> TexturedTriangles:
    return TexturedTriangles(triangles, np.full((len(triangles), 3, 2), 0.5), floats([[colour]]), blends=colour[3] < 1)
