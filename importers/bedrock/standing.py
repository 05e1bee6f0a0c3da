"""Asks the simulator how an entity stands in the game, and tells its model from its layers. No scene is changed."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...core.formats.bedrock.geometry.read import FileGeometry
from ...core.formats.bedrock.simulation.frames import Frame, Layer
from ...core.formats.bedrock.simulation.packs import Packs
from ...core.formats.bedrock.simulation.stage import Stage
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report

SECONDS = 1.0
"""How long the entity stands before its pose is taken. By then its controllers have left their first states."""


@dataclass(frozen=True)
class Coat:
    """One texture on one geometry, which is drawn along with the model."""

    geometry: FileGeometry
    texture: str
    layer: Layer
    is_skin: bool
    """Whether it is the layer's first texture, and not one that lies over that if the material stacks them."""
    height: int
    """How many coats after the model it is drawn. It is negative for one that is drawn before."""


@dataclass(frozen=True)
class Standing:
    """An entity as it stands in the game."""

    frame: Frame
    texture: str
    """The path of the texture that the game draws on the model. It is empty if that is not known."""
    hidden: frozenset[str]
    """The lower-case names of the model's bones whose own cubes are not drawn."""
    coats: list[Coat]
    is_animated: bool
    """Whether the definition ever plays a clip or a controller."""


def simulate_standing(
    packs: Packs, name: str, model: FileGeometry, is_chosen: bool, where: Path, report: Report
) -> Standing | None:
    """Return how the entity `name` stands with the geometry `model`, or else note why not and return None.

    `is_chosen` tells that the user asked for this geometry, so that no other may take its place.
    """
    try:
        # What the simulator faults is for `simulate` to say. Here it matters only that something was missing.
        faults = Report()
        stage = Stage(packs, name, where, faults)
        standing = _chosen_standing(stage, model) if is_chosen else _usual_standing(stage, model, report)
    except BlockrigError as error:
        cause = error.report.errors[0]
        template = "The entity cannot be simulated, so it opens with its last clip and without its layers. {reason}"
        finding = codes.NOT_APPLIED(template, args={"reason": cause.message}, remedy=cause.remedy)
        report.add(replace(finding, file=cause.file, path=cause.path))
        return None
    if faults.findings:
        template = "The entity may not open quite as it stands in the game. {reason}"
        cause = faults.findings[0]
        finding = codes.NOT_APPLIED(template, args={"reason": cause.message}, remedy=cause.remedy)
        report.add(replace(finding, file=cause.file, path=cause.path))
    return standing


def _usual_standing(stage: Stage, model: FileGeometry, report: Report) -> Standing:
    standing = _divided(stage, _frame_of(stage, "stand"), model)
    if not _layers_of(standing.frame, model) and standing.coats:
        template = (
            'The standing entity does not draw "{model}", so all its cubes are hidden. It draws "{drawn}", which is '
            "only for show."
        )
        args = {"model": model.identifier, "drawn": standing.coats[0].geometry.identifier}
        remedy = "To edit that geometry, name it under Geometry in the import dialog, or with --geometry."
        report.add(codes.KEPT_UNSEEN(template, args=args, remedy=remedy))
    return standing


def _chosen_standing(stage: Stage, model: FileGeometry) -> Standing:
    """Return the entity as an adult or a baby if one of these draws `model`, and else with `model` as its body."""
    definition = stage.definition
    definition.geometries.setdefault(model.identifier.lower(), model)
    adult = _frame_of(stage, "stand")
    if _layers_of(adult, model):
        return _divided(stage, adult, model)
    baby = _frame_of(stage, "baby")
    if _layers_of(baby, model):
        return _divided(stage, baby, model)

    drawn = [layer.geometry.lower() for layer in adult.layers]
    default = definition.resources.get("geometry.default", "").lower()
    body = default if default in drawn else next(iter(drawn), "")
    for short_name, identifier in definition.resources.items():
        if short_name.startswith("geometry.") and identifier.lower() == body:
            definition.resources[short_name] = model.identifier
    # The textures and the layers were chosen for another body.
    standing = _divided(stage, _frame_of(stage, "stand"), model)
    return replace(
        standing, texture="", coats=[], hidden=standing.hidden if _layers_of(standing.frame, model) else frozenset()
    )


def _frame_of(stage: Stage, scenario: str) -> Frame:
    *_, last = stage.start(stage.scenario_named(scenario), {}).frames(SECONDS)
    return last


def _layers_of(frame: Frame, model: FileGeometry) -> list[Layer]:
    return [layer for layer in frame.layers if layer.geometry.lower() == model.identifier.lower()]


def _divided(stage: Stage, frame: Frame, model: FileGeometry) -> Standing:
    """Return a frame with its layers divided into the model itself and the coats."""
    definition = stage.definition
    default_texture = definition.resources.get("texture.default")
    # A saddle can be the body's own geometry with most bones hidden, and can be drawn first.
    body = min(
        _layers_of(frame, model),
        key=lambda layer: (default_texture not in layer.textures[:1], len(layer.hidden)),
        default=None,
    )
    drawn: list[Coat] = []
    body_index = 0
    for layer in frame.layers:
        geometry = definition.geometries.get(layer.geometry.lower())
        if layer is body:
            body_index = len(drawn)
        for index, texture in enumerate(layer.textures or ("",)):
            if geometry:
                drawn.append(Coat(geometry, texture, layer, is_skin=not index, height=len(drawn)))
    coats = [
        replace(coat, height=coat.height - body_index) for coat in drawn if not (coat.layer is body and coat.is_skin)
    ]
    is_animated = bool(definition.roots)
    if body is None:
        return Standing(frame, "", frozenset(bone.name.lower() for bone in model.bones), coats, is_animated)
    return Standing(frame, next(iter(body.textures), ""), frozenset(body.hidden), coats, is_animated)
