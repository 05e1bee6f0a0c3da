"""The steps of every import: identify and read all files, build all models, and then build all clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, TypeVar

from bpy.types import Object

from ..core.files.journal import RECORD
from ..core.formats.identify import identify
from ..core.formats.source import Input, Match
from ..core.report import codes
from ..core.report.findings import Report
from ..core.steps import Steps, as_part
from .import_scene import ImportScene
from .mcblend.convert import convert
from .rollback import all_or_nothing

_Contents = TypeVar("_Contents")


@dataclass(frozen=True)
class ImportChoice:
    """What the user asked to take from files and packs that offer several things."""

    geometry: str | None
    """The name of a geometry, or "all"."""
    entity: str | None
    has_several_files: bool
    """Whether more than one file was named, not counting packs. The choice need not apply to each of them then."""


class Importer(Protocol[_Contents]):
    """The importer of one family of formats. `importers/<family>/__init__.py` defines one as `IMPORTER`.

    Each step may raise `BlockrigError` or add an error to the report. The whole import is taken back then.
    """

    def read(self, matches: Sequence[Match], choice: ImportChoice, report: Report) -> _Contents:
        """Return what the family's files and packs hold, in a type of its own. Never change the scene."""

    def build_models(self, contents: _Contents, scene: ImportScene) -> None:
        """Build each model, and pass it to `scene.add_model`."""

    def build_clips(self, contents: _Contents, scene: ImportScene) -> Steps[None] | None:
        """Build each clip on the model that `scene.model_for` gives, and pass it to `scene.add_clip`.

        With a step for each clip, the window can show progress.
        """

    def humanoid_for(self, match: Match) -> Object | None:
        """Add and return the game's own humanoid if a file has only clips, which are to be retargeted."""


def importer_for(family: str) -> Importer[Any]:
    """Return the importer of a family, which is imported on first use."""
    importer: Importer[Any] = import_module(f".{family}", __package__).IMPORTER
    return importer


def import_files(
    paths: Sequence[Path],
    geometry: str | None,
    entity: str | None,
    wanted: Object | str | None,
) -> Steps[Report]:
    """Add the models and clips of these files and packs to the scene, and return the report.

    `wanted` is the model that gets the clips, if the user named one. On errors, raise `BlockrigError` and leave the
    scene as it was.
    """
    with all_or_nothing() as (report, undo):
        # The files of an export's report end with the record, which holds no model.
        inputs = [Input.at(path, report) for path in paths if path.name != RECORD or len(paths) == 1]
        file_count = sum(not candidate.is_tree for candidate in inputs)
        choice = ImportChoice(geometry, entity, has_several_files=file_count > 1)
        importers = []
        for family, matches in _matches_by_family(inputs).items():
            importer = importer_for(family)
            importers.append((importer, importer.read(matches, choice, report)))

        scene = ImportScene(wanted, report, undo)
        for importer, contents in importers:
            importer.build_models(contents, scene)
        for number, (importer, contents) in enumerate(importers):
            if steps := importer.build_clips(contents, scene):
                yield from as_part(steps, number, len(importers))
        _report_unused(inputs, scene)
        if report.ok:
            scene.play_last_clips()
    return report


def convert_mcblend() -> Report:
    """Convert the Mcblend models of the open file, and return the report. On errors, take everything back and raise."""
    with all_or_nothing() as (report, undo):
        convert(report, undo)
    return report


def _matches_by_family(inputs: Sequence[Input]) -> dict[str, list[Match]]:
    matches: dict[str, list[Match]] = {}
    for candidate in inputs:
        for match in identify(candidate):
            matches.setdefault(match.family, []).append(match)
    return matches


def _report_unused(inputs: Sequence[Input], scene: ImportScene) -> None:
    """Add a finding for each input that nothing was taken from. It is an error if nothing was imported at all."""
    if not inputs:
        scene.report.add(codes.NOTHING_TO_IMPORT("No file was chosen, so there is nothing to import."))
    code = codes.NOT_IMPORTED if scene.has_additions() else codes.NOTHING_TO_IMPORT
    for candidate in inputs:
        if scene.was_used(candidate.path):
            continue
        if candidate.is_tree:
            template = "This kind of pack cannot be imported as a whole."
            remedy = "Choose the model files and animation files inside it instead."
            scene.report.add(code(template, remedy=remedy, file=str(candidate.path)))
        else:
            template = "This file has no model and no clip, so nothing was imported from it."
            remedy = "Choose a model file or an animation file. To import an entity, choose its whole pack."
            scene.report.add(code(template, remedy=remedy, file=str(candidate.path), path="$"))
