"""Leaves the geometry and the clips of an imported entity as the pack has them, if they have not changed in Blender.

An export would spell them in its own way, and fit the keys anew. The pack's own version is the exact one, other
entities may share it, and it may have been edited since the import.
"""

from contextlib import suppress
from dataclasses import replace

from ....core.files.definitions import Definitions
from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE
from ....core.formats.bedrock.animation.read import read_clip
from ....core.formats.bedrock.entity import sameness
from ....core.formats.bedrock.entity.definition import ROOTS
from ....core.formats.bedrock.entity.imported import ImportedEntity
from ....core.formats.bedrock.entity.origin import Origin
from ....core.formats.bedrock.geometry import bounds
from ....core.formats.bedrock.geometry.read import geometry_entries
from ....core.report import codes
from ....core.report.findings import BlockrigError, Report
from ..converted import ConvertedModel, read_back
from .destination import PackOnDisk


def without_untouched(
    model: ConvertedModel, imported: ImportedEntity, files: FileSet, report: Report
) -> ConvertedModel:
    """Return the model without the geometry and the clips that need not be written."""
    origin = imported.origin
    if not (files.folder and files.folder.is_dir() and origin.parts and origin.root) or imported.is_new_entity:
        return model
    on_disk = PackOnDisk(files.folder)
    # What an earlier export wrote is merged as usual, since Blender may have gone back from that to the import.
    written = {note.identifier.lower() for note in Definitions(files.folder, files, report).notes()}
    originals = {identifier.lower(): clip for identifier, clip in origin.clips.items()}

    # The entity's own pack goes on taking from the game, or from a base pack, what it took from there.
    borrowed = origin.borrowed if origin.borrowed and _has_definition(origin, on_disk) else ()

    def is_available(folder: str, identifier: str) -> bool:
        if identifier.lower() in written:
            return False
        return identifier.lower() in borrowed or on_disk.entry(folder, identifier) is not None

    def report_if_edited(folder: str, identifier: str, original: object) -> None:
        if on_disk.entry(folder, identifier) not in (None, original):
            assert files.folder
            finding = codes.HAND_EDIT_KEPT(
                '"{name}" differs here from the one that was imported. It is kept, so there the game differs from '
                "Blender.",
                args={"name": identifier},
                remedy="To use Blender's version, delete that definition from the file, and export again.",
                file=str(files.folder / on_disk.identifiers(folder)[identifier.lower()]),
            )
            report.add(finding)

    to_write = dict(model.clips.content)
    for identifier in sorted(imported.untouched_clips):
        original = originals.get(identifier.lower())
        if (
            original is not None
            and is_available("animations", identifier)
            and _is_same_clip(model, identifier, original)
        ):
            del to_write[identifier]
            report_if_edited("animations", identifier, original)
    model = replace(model, clips=replace(model.clips, content=to_write))

    if not (model.geometry and model.identifier == origin.geometry and is_available("models", model.identifier)):
        return model
    geometry = origin.read_geometry()
    if geometry is None or not sameness.is_same_geometry(read_back(model.geometry, model.identifier), geometry):
        return model
    (entry,) = geometry_entries(Node(origin.parts["models"][origin.geometry], NOWHERE))
    if to_write and not entry.is_legacy and on_disk.entry("models", model.identifier) in (None, entry.node.value):
        stated = entry.description.without(())
        # A new or changed clip may leave the visible bounds.
        if stated | bounds.enclosing_fields(model.geometry["description"], stated) != stated:
            return model
    report_if_edited("models", model.identifier, entry.node.value)
    return replace(model, geometry=None)


def _has_definition(origin: Origin, on_disk: PackOnDisk) -> bool:
    folder = next(folder for folder, root in ROOTS.items() if root == origin.root)
    descriptions = on_disk.definitions(folder, origin.root).values()
    return any(description["identifier"].value == origin.game_id for description in descriptions)


def _is_same_clip(model: ConvertedModel, identifier: str, original: object) -> bool:
    # A clip that cannot be read back is written, so that the check of the export finds its fault.
    with suppress(BlockrigError):
        ours = read_clip(identifier, Node(model.clips.content[identifier], NOWHERE))
        return sameness.is_same_clip(ours, read_clip(identifier, Node(original, NOWHERE)), model.outline)
    return False
