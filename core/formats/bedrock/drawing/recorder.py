"""Runs an entity, or an attachable on its holder, and keeps the frames in the form that a preview draws."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from .... import names
from ....cubes import minecraft_space
from ....files.json_node import Node
from ....linalg.arrays import Floats
from ....render.lens import Lens
from ....render.rasterizer import TexturedTriangles
from ....render.recording import SECONDS_TO_LOOP, SECONDS_TO_SETTLE, Moment, Recording
from ....report import codes
from ....report.findings import BlockrigError, Report
from ...source import PreviewRequest
from ..entity import controllers, humanoid
from ..preview import HEADING
from ..simulation.definition import Definition
from ..simulation.diagnosis.unused import unset_input_findings, unset_property_findings
from ..simulation.diagnosis.user_inputs import read_user_inputs
from ..simulation.frames import Frame
from ..simulation.holder import plain_player
from ..simulation.stage import PLAYER, Simulation, Stage
from .figure import Figure, scale_of
from .wardrobe import Wardrobe, limited

FIRST_PERSON = Lens(minecraft_space.to_blender(humanoid.EYE), humanoid.EYE_DEGREES, aspect=16 / 9)
_PLAYERS_ROOT_CONTROLLER = "controller.animation.player.root"
_REACH = 12
"""The pixels from a pivot at which a turn or a change of scale is measured. Colours and UVs get the same factor."""


def record(stage: Stage, request: PreviewRequest, wardrobe: Wardrobe, report: Report) -> Recording:
    """Return the run that the request asks for. Raise `BlockrigError` if the simulation fails."""
    definition = stage.definition
    if request.is_first_person and not (definition.is_attachable or definition.identifier == PLAYER):
        template = 'Only the player and what it holds or wears are seen in first person, and "{entity}" is neither.'
        args = {"entity": definition.identifier}
        raise BlockrigError(codes.BAD_SIMULATION(template, args=args, remedy="Leave out --view first."))
    _require_geometry(definition)
    controllers_found = (
        stage.packs.controller("render_controllers", each.name) for _, each in definition.render_controllers
    )
    if not all(controllers_found) or not definition.render_controllers:
        _name_defaults(definition)
    if not definition.render_controllers:
        _add_plain_rendering(definition, report)
    if definition.is_attachable and not _has_whole_player(stage):
        stage.holder = plain_player()

    scenario = stage.scenario_named("stand" if request.scenario is None else request.scenario)
    simulation = stage.start(scenario, read_user_inputs(request.inputs, stage, report), request.is_first_person)
    seconds = SECONDS_TO_SETTLE if request.scenario is None else scenario.seconds
    frames = list(simulation.frames(max(seconds, SECONDS_TO_LOOP) if request.is_animated else seconds))
    report.add(*unset_property_findings(stage, simulation))
    if request.scenario is not None or request.inputs:
        report.add(*unset_input_findings(stage, simulation))

    cast = _Cast(stage, simulation, wardrobe, request.is_first_person)
    moments = [
        Moment(
            time=frame.time,
            part=scenario.part_at(frame.time),
            states=states,
            situation=_situation_of(frame),
            is_passing=_is_passing(frame),
            numbers=numbers,
            surfaces=partial(cast.surfaces, frame),
            holder_surfaces=partial(cast.holder_surfaces, frame),
        )
        for frame, states, numbers in zip(frames, _state_labels(frames), _numbers_of(frames), strict=True)
    ]
    if request.is_first_person:
        return Recording(definition.identifier, 0, moments, scenario.seconds, FIRST_PERSON)
    heading = -HEADING if definition.is_attachable else HEADING
    return Recording(definition.identifier, heading, moments, scenario.seconds)


class _Cast:
    """The entity of a run and its holder, if it has one."""

    def __init__(self, stage: Stage, simulation: Simulation, wardrobe: Wardrobe, is_first_person: bool) -> None:
        self._is_first_person = is_first_person
        self._figure = Figure(stage.definition, wardrobe)
        self._holder = Figure(stage.holder, wardrobe, is_holder=True) if stage.holder else None
        slot = str(simulation.entity.scope.values.get("context.item_slot"))
        self._is_worn = slot not in humanoid.HANDS
        if simulation.holder:
            self._figure.hang_on(simulation.holder.rows, "head" if self._is_worn else slot)

    def surfaces(self, frame: Frame) -> list[TexturedTriangles]:
        if not (self._holder and frame.holder):
            return self._figure.surfaces(frame, self._scale_of(frame), {})
        # An attachable's own scale acts about the bones that it hangs on, so that it stays in the hand.
        own_scale = np.diag([*scale_of(frame), 1])
        bones = {name: matrix @ own_scale for name, matrix in self._holder.bone_matrices(frame.holder).items()}
        shown_bones = None
        if self._is_first_person and self._is_worn:
            # A helmet would fill the view, so armour is drawn only on what is drawn of its wearer.
            shown_bones = {name for layer in frame.holder.layers for name in bones if name not in layer.hidden}
        return self._figure.surfaces(frame, self._scale_of(frame.holder), bones, shown_bones)

    def holder_surfaces(self, frame: Frame) -> list[TexturedTriangles]:
        if not (self._holder and frame.holder):
            return []
        return self._holder.surfaces(frame.holder, self._scale_of(frame.holder), {})

    def _scale_of(self, frame: Frame) -> Floats:
        return np.ones(3) if self._is_first_person else scale_of(frame)


def _require_geometry(definition: Definition) -> None:
    if definition.geometries:
        return
    table = definition.description["geometry"]
    if name := next((node.text() for _, node in table.members()), ""):
        template = 'The geometry "{name}" is not in this pack, so it cannot be drawn.'
        raise BlockrigError(table.finding(template, codes.MISSING_GEOMETRY, args={"name": name}))
    template = '"{entity}" names no geometry, so it cannot be drawn.'
    raise BlockrigError(table.finding(template, codes.MISSING_GEOMETRY, args={"entity": definition.identifier}))


def _name_defaults(definition: Definition) -> None:
    """Make the first geometry, texture and material the default ones, unless the entity has others.

    What stands in for a missing render controller draws those, and the game's parrot, for one, names no default.
    """
    for name, resource in list(definition.resources.items()):
        definition.resources.setdefault(f"{name.partition('.')[0]}.default", resource)


def _add_plain_rendering(definition: Definition, report: Report) -> None:
    """Have an entity without a render controller drawn with its default resources."""
    place = definition.description["render_controllers"]
    fields = {"geometry": "Geometry.default", "textures": ["Texture.default"], "materials": [{"*": "Material.default"}]}
    controller = controllers.read_render_controller("", Node(fields, place.file, place.path))
    definition.render_controllers.append((controller, controllers.Entry("", place, None)))
    template = (
        '"{entity}" has no render controller that the pack or the game defines, so the game does not show it. It is '
        "drawn with its default geometry and texture."
    )
    remedy = 'List one under "render_controllers", such as "controller.render.default".'
    report.add(place.finding(template, codes.NOT_DRAWN, args={"entity": definition.identifier}, remedy=remedy))


def _has_whole_player(stage: Stage) -> bool:
    """Return whether the packs' player can be posed. Many packs change its file, and leave the rest to the game."""
    player = stage.holder
    if player is None or not player.render_controllers or not player.geometries:
        return False
    if player.resources.get("geometry.default", next(iter(player.geometries))).lower() not in player.geometries:
        return False
    names_root = any(node.value == _PLAYERS_ROOT_CONTROLLER for _, node in player.description["animations"].members())
    return not names_root or stage.packs.controller("animation_controllers", _PLAYERS_ROOT_CONTROLLER) is not None


def _state_labels(frames: Sequence[Frame]) -> list[str]:
    """Return the states of each frame. A label has little room, so those of controllers that switch come first."""
    seen: dict[str, set[str]] = {}
    for frame in frames:
        for controller, state in frame.states.items():
            seen.setdefault(controller, set()).add(state)
    order = sorted(seen, key=lambda controller: len(seen[controller]) == 1)
    labels = []
    for frame in frames:
        states = list(dict.fromkeys(frame.states[controller] for controller in order if controller in frame.states))
        named = [state for state in states if state != "default"]
        # Where no state tells anything, the clips do.
        labels.append(",".join(named) or ",".join(map(names.last_part, frame.clips)) or ",".join(states))
    return labels


def _situation_of(frame: Frame) -> tuple[object, ...]:
    layers = [(layer.geometry, layer.textures, layer.hidden, layer.overlay[3] > 0) for layer in frame.layers]
    return *frame.states.items(), *layers


def _is_passing(frame: Frame) -> bool:
    return any(
        turn.weight and turn.clip.is_one_shot and turn.clock < turn.clip.file_clip.length for turn in frame.turns
    )


def _numbers_of(frames: Sequence[Frame]) -> Floats:
    """Return all that can be seen to change, with shape (frames, n). Angles and UV offsets come round again."""
    values = limited([frame.pose.values for frame in frames]).reshape(len(frames), -1, 3, 3)
    positions, angles, scales = (values[:, :, channel].reshape(len(frames), -1) for channel in range(3))
    # Each different layer has columns of its own, which are 0 while it is not drawn.
    kinds: dict[object, int] = {}
    places, looks = [], []
    for row, frame in enumerate(frames):
        for layer in frame.layers:
            kind = (layer.controller, layer.geometry, layer.textures, layer.hidden)
            places.append((row, kinds.setdefault(kind, len(kinds))))
            looks.append((*layer.uv_offset, *layer.uv_scale, *layer.tint, *layer.overlay, layer.light_multiplier))
    columns = [
        positions,
        _REACH * scales,
        _on_a_circle(angles / 360),
        _REACH * limited([each.scale for each in frames]),
    ]
    if looks:
        table = limited(looks)
        table = np.hstack([_on_a_circle(table[:, :2]), _REACH * table[:, 2:]])
        of_layers = np.zeros((len(frames), len(kinds), table.shape[1]))
        of_layers[tuple(np.transpose(places))] = table
        columns.append(of_layers.reshape(len(frames), -1))
    if holder_frames := [frame.holder for frame in frames if frame.holder]:
        columns.append(_numbers_of(holder_frames))
    return np.hstack(columns)


def _on_a_circle(turns: Floats) -> Floats:
    return np.asarray(_REACH * np.hstack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]))
