"""Chooses the models that an import or a preview takes from a pack."""

from collections.abc import Sequence
from pathlib import Path

from ... import names
from ...files.json_node import Node
from ...report import codes
from ...report.findings import BlockrigError
from ..source import Input
from .assets import GAME, Assets, Resolved, file_name, location_of

EVERY_MODEL = "all"


def models_in(pack: Input, assets: Assets) -> list[str]:
    """Return the ids of a pack's own models. A file that only hands a game's item on to one of those is left out."""
    own_files = {file.path.absolute() for file in pack.tree.values()}
    own = [
        identifier
        for identifier in assets.ids_in("models")
        if assets.files[file_name(identifier, "models")].path.absolute() in own_files
    ]
    return [each for each in own if not _only_hands_on(each, assets)] or own


def _only_hands_on(identifier: str, assets: Assets) -> bool:
    try:
        document = assets.document(identifier) if identifier.startswith(f"{GAME}:item/") else None
    except BlockrigError:
        return False
    return document is not None and (bool(document["overrides"]) or document.value.keys() == {"parent"})


def chosen_models(packs: Sequence[Input], assets: Assets, wanted: str | None) -> list[Node]:
    """Return the `wanted` model of the packs, or the only one of the top pack, or for "all", each of that."""
    own = models_in(packs[-1], assets)
    if wanted != EVERY_MODEL:
        try:
            own = [names.pick("model", wanted, own, packs[-1].path)]
        except BlockrigError as error:
            if not wanted or error.report.errors[0].code == codes.SEVERAL_CHOICES.name:
                raise
            own = [names.pick("model", wanted, assets.ids_in("models"), packs[-1].path)]
    return [document for document in map(assets.document, own) if document]


def id_of(path: Path) -> str:
    """Return the id of a model's file, or an empty text if it lies in no pack."""
    location = location_of(path)
    return location[2] if location and location[1] == "models" else ""


def nothing_to_show(document: Node, resolved: Resolved) -> BlockrigError:
    """Return the error to raise for a model without elements."""
    if parent := resolved.unknown_parent:
        template = 'The shape of this model is in its parent "{parent}", which is not at hand.'
        remedy = "Import it with the pack or the game's .jar that has the parent, as the Base Pack or the first path."
        return BlockrigError(
            parent.finding(template, codes.MISSING_GEOMETRY, args={"parent": parent.value}, remedy=remedy)
        )
    template = "This model has no elements. It may be only a parent, or be drawn by the game's or a mod's code."
    return BlockrigError(document.finding(template, codes.MISSING_GEOMETRY, remedy="Choose another model."))
