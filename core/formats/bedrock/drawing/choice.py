"""Finds the entity or the attachable that a preview is about, and decides what to do if it cannot be run."""

from dataclasses import replace

from ....files.json_node import Node
from ....render.recording import Recording
from ....report import codes
from ....report.findings import BlockrigError, Report
from ...pack_view import sub_folders
from ...source import Input, PreviewRequest
from ..entity.definition import ROOTS
from ..geometry.read import geometry_entries
from ..pack.read import pack_around
from ..preview import files_around
from ..simulation.packs import Packs, open_packs
from ..simulation.stage import Stage
from .recorder import record
from .stand_in import supply_armor
from .wardrobe import Wardrobe

_REMEDIES = {
    "needs-game-pack": "To see it, preview a copy of the game's own pack into which this one is copied.",
    "not-simulated": "Correct the name, or add what it names to the pack.",
}
"""A preview takes one pack, so the usual advice to name another does not fit."""


def record_chosen(source: Input, request: PreviewRequest, report: Report) -> Recording | None:
    """Return a run of the entity that the request picks from a pack or a file, or None to have it drawn at rest."""
    is_asked_for = bool(request.simulation_flags) or request.is_animated
    document = source.document
    stands_for_itself = bool(document["animations"]) or any(geometry_entries(document))
    if stands_for_itself and not request.simulation_flags:
        return None

    found = Report()
    try:
        # The files around a single one were not asked for, so their faults are not reported.
        packs = _open(source, found if source.is_tree else Report())
        entity = request.entity or (None if source.is_tree else _entity_of_file(document, packs))
        if not (packs.definitions and (entity or source.is_tree)):
            return None
        supply_armor(packs)
        stage = Stage(packs, entity, source.path, found)
        run = record(stage, request, Wardrobe(packs.resources, request.load_picture, request.texture, report), found)
    except BlockrigError as error:
        if is_asked_for:
            raise
        cause = error.report.errors[0]
        template = "The entity cannot be run, so it is drawn at rest. {reason}"
        args = {"reason": cause.message}
        report.add(codes.NOT_DRAWN(template, args=args, remedy=cause.remedy, file=cause.file, path=cause.path))
        return None

    report.add(*(replace(each, remedy=_REMEDIES.get(each.code, each.remedy)) for each in found.findings))
    if run.is_ever_seen():
        return run
    remedy = "Look at its render controllers, its scale and its place, or set the inputs that they read with --set."
    if request.is_first_person:
        template = 'Nothing of "{entity}" is in the player\'s sight at any time.'
        remedy = "Move a held item into sight with a first-person clip. Of armour, only what is on the arm is drawn."
    elif is_asked_for:
        template = 'Nothing of "{entity}" can be seen at any time of this run.'
    else:
        template = 'Nothing of "{entity}" can be seen while it stands, so its geometry is drawn at rest.'
    file = str(stage.definition.description.file)
    report.add(codes.NOT_DRAWN(template, args={"entity": run.name}, remedy=remedy, file=file))
    return run if is_asked_for else None


def _open(source: Input, report: Report) -> Packs:
    folder = source.path if source.is_tree else pack_around(source.path)
    if folder is None:
        return Packs([files_around(source.path)], [], (), report)
    # What only a subpack has is drawn too, but the pack's own files come first.
    return open_packs([*sub_folders(folder / "subpacks"), folder], report)


def _entity_of_file(document: Node, packs: Packs) -> str | None:
    """Return the name of the entity in a file, or else of the first one that uses the file's geometries or clips."""
    for root in ROOTS.values():
        if document[root]:
            # The file that was named is run, even if the game would prefer another of that identifier.
            packs.definitions[str(document.file)] = document
            return str(document.file)
    names = {name.lower() for name, _ in document["animations"].members()}
    names |= {entry.identifier.lower() for entry in geometry_entries(document)}
    for entity, definition in packs.definitions.items():
        tables = [definition[root]["description"][key] for root in ROOTS.values() for key in ("geometry", "animations")]
        if any(str(node.value).lower() in names for table in tables for _, node in table.members()):
            return entity
    return None
