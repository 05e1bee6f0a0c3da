"""Writes TiedUp's item files, which bind clips and cloth to an item, and the files of custom living motions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...core.files.json_node import Node
from ...core.files.json_read import NOWHERE, Json
from ...core.files.pack_writer import reported_result
from ...core.files.three_way_merge import Merge
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.model.cloth import MOST_STRANDS
from ...core.formats.epicfight.pack import definition_kinds, tiedup_items
from ...core.formats.epicfight.pack.tiedup_items import meaning_of
from ...core.formats.epicfight.settings import Item
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import by_count, listed
from .converted import FittedClip
from .item_catalogue import ItemCatalogue
from .mesh_files import Strand
from .pack import PackFolder


@dataclass(frozen=True)
class _ItemUpdate:
    """What one export says about one item."""

    item: Item
    bindings: Json
    """The value of each binding, by its living motion or its one-shot event."""
    strands: list[Json] | None
    """The item's cloth, or None if the item belongs to another model, whose cloth must stay."""
    has_model: bool


def put_items(
    catalogue: ItemCatalogue, clips: Sequence[FittedClip], strands: Sequence[Strand], pack: PackFolder, report: Report
) -> None:
    """Update the item files to the bindings of these clips. The bindings of all other clips stay."""
    for motion, fields in catalogue.motions.items():
        pack.put_fields(
            f"data/{catalogue.namespace}/tiedup/living_motions/{motion.partition(':')[2]}.json",
            definition_kinds.MOTION,
            motion,
            fields,
        )
    bound = []
    for fitted in clips:
        bound += catalogue.bindings_of(fitted.clip, fitted.identifier, fitted.moved_joints)
    report.add(*tiedup_items.binding_findings(bound, BIPED, catalogue.motions))

    strands_by_item: dict[str, list[Json]] = {}
    for strand in strands:
        strands_by_item.setdefault(catalogue.item_named(strand.item).name, []).append(strand.entry)
    exported = {fitted.identifier: pack.author_of(fitted.clip).imported for fitted in clips}
    # Clips can be imported without the cloth, so the lack of any is no reason to take an item's cloth away.
    if pack.origin.has_geometry and (strands or not any(exported.values())):
        for item_id in catalogue.own_ids:
            strands_by_item.setdefault(item_id, [])

    strand_count = 0
    imported_ids = [item_id for item_id in catalogue.own_ids if catalogue.item_named(item_id).imported]
    # An item from an earlier export is visited too, because a clip may have been taken off it, or be gone.
    for item_id in dict.fromkeys(
        [
            *(entry.binding.item for entry in bound),
            *strands_by_item,
            *catalogue.with_models,
            *imported_ids,
            *_noted_items(pack),
        ]
    ):
        bindings = {entry.slot: entry.value for entry in bound if entry.binding.item == item_id}
        update = _ItemUpdate(
            catalogue.item_named(item_id), bindings, strands_by_item.get(item_id), item_id in catalogue.with_models
        )
        strand_count += _put_item(update, exported, pack, report, is_listed=item_id in catalogue.own_ids)
    if strand_count > MOST_STRANDS:
        template = "These items have {count} strands of cloth, but the game simulates only {limit} on one player."
        report.add(codes.TOO_MANY_STRANDS(template, args={"count": strand_count, "limit": MOST_STRANDS}))


def _noted_items(pack: PackFolder) -> list[str]:
    """Return the ids of the items that earlier exports wrote into the pack."""
    item_ids = []
    for name in pack.writer.noted_names():
        match name.removesuffix(".json").split("/", 3):
            case [_, namespace, "tiedup_items", path]:
                item_ids.append(f"{namespace}:{path}")
    return item_ids


def _put_item(
    update: _ItemUpdate, exported: Mapping[str, str], pack: PackFolder, report: Report, is_listed: bool
) -> int:
    """Update one item's file. Return how many strands it has, or 0 if they are not this model's.

    `exported` says for the id of each clip of this export from which import it is, if any. A clip can be imported
    without its bindings. So only one that the very same clip has made earlier, or has been imported with, is removed.
    """
    item, bindings, strands = update.item, update.bindings, update.strands
    namespace, _, path = item.name.partition(":")
    name = f"data/{namespace}/tiedup_items/{path}.json"
    old = pack.writer.existing(name)
    last = Node(_last_note(item, pack.writer.noted(name), exported), pack.path_of(name))
    is_new_file, old = not old, old or item.imported.get("file", {})
    last_bindings, last_header = last["bindings"].without(()), last["header"].without(())
    imports = last["imports"].without(())
    removed = {
        slot: value
        for slot, value in last_bindings.items()
        if exported.get(str(tiedup_items.clip_named_by(value))) == imports.get(slot, "") and slot not in bindings
    }
    if not is_new_file:
        for slot, value in last_bindings.items():
            without = partial(_without_binding, slot, value, pack.path_of(name))
            pack.leftovers.add_reference(pack.path_of(name), str(tiedup_items.clip_named_by(value)), without)
    may_change = old and (removed or strands is not None or item.imported)
    if not (bindings or strands or may_change or update.has_model) or not pack.has_place_for(name):
        return 0

    header = _header_to_write(item, old, last_header)
    content = Node(old | header, pack.path_of(name))
    changed = _bindings_to_write(name, content, bindings, last_bindings, pack, report)
    content = replace(content, value=tiedup_items.with_bindings(content, changed, removed))
    noted_strands = [strand.without(()) for strand in last["cloth"].items()]
    if strands is not None:
        merged = [_merged_strand(strand, content, noted_strands, report) for strand in strands]
        content = replace(content, value=tiedup_items.with_cloth(content, merged, noted_strands))
        noted_strands = strands

    noted_bindings = {slot: value for slot, value in last_bindings.items() if slot not in removed} | bindings
    note = {"header": last_header | header, "bindings": noted_bindings, "cloth": noted_strands}
    imports |= {slot: exported[tiedup_items.clip_named_by(value)] for slot, value in bindings.items()}
    if imports := {slot: imported for slot, imported in imports.items() if imported and slot in noted_bindings}:
        note["imports"] = imports
    pack.writer.note(name, note | ({"mark": item.imported["mark"]} if item.imported else {}))
    pack.writer.replace(name, content.value)
    if removed and not (is_listed or tiedup_items.slots_of(content)):
        template = 'The model no longer has the item "{item}", but its file stays in the pack, without any clip.'
        remedy = "Delete that file and the item's .glb, unless you still use them."
        finding = codes.LEFT_OVER(template, args={"item": item.name}, remedy=remedy, file=str(content.file))
        report.add(replace(finding, fixable=False))
    if content.value != item.imported.get("file"):
        _report_missing_fields(item, content, report)
    return 0 if strands is None else len(tiedup_items.strands_of(content))


def _last_note(item: Item, noted: object, exported: Mapping[str, str]) -> object:
    """Return the note of an item's file. Before the first export of an imported item, that is what it came with."""
    if not item.imported or (isinstance(noted, dict) and noted.get("mark") == item.imported["mark"]):
        return noted
    file = Node(item.imported["file"], NOWHERE)
    bindings = {slot: value for slot, value in tiedup_items.slots_of(file).items() if slot in item.imported["slots"]}
    imports = {slot: exported.get(tiedup_items.clip_named_by(value), "") for slot, value in bindings.items()}
    strands = [each.value for each in tiedup_items.strands_of(file) if each["mesh"].value in item.imported["cloth"]]
    return {"header": item.imported["header"], "bindings": bindings, "imports": imports, "cloth": strands}


def _header_to_write(item: Item, old: Json, last_header: Json) -> Json:
    """Return those of the item's type, display name, model and regions that this export may set."""
    if not old:
        display_name = item.name.partition(":")[2].replace("_", " ").title()
        return {"type": "tiedup:bondage_item", "display_name": display_name} | item.header
    if not last_header:
        # The file was there before Blockrig's first export, so its header is not ours.
        return {}
    changed = {key: value for key, value in item.header.items() if value != last_header.get(key)}
    return {key: value for key, value in changed.items() if old.get(key) == last_header.get(key) or item.imported}


def _without_binding(slot: str, value: str | Json, path: Path, item: Json) -> Json:
    return tiedup_items.with_bindings(Node(item, path), {}, {slot: value})


def _bindings_to_write(name: str, item: Node, ours: Json, last: Json, pack: PackFolder, report: Report) -> Json:
    """Return `ours` without the bindings that were edited by hand and have not changed in Blender.

    Any other binding that Blockrig did not write is replaced, with a warning and a backup.
    """
    to_write = {}
    for slot, value in ours.items():
        slots = item["animations"] if slot in tiedup_items.ONE_SHOTS else item["animations"]["living_motions"]
        found = slots[slot].value
        if found is None or meaning_of(found) in (meaning_of(value), meaning_of(last.get(slot))):
            to_write[slot] = value
        elif value == last.get(slot):
            template = "The binding for {motion} was edited by hand, and is kept in place of Blender's."
            report.add(codes.HAND_EDIT_KEPT(template, args={"motion": slot}, file=str(item.file)))
        else:
            to_write[slot] = value
            template = (
                'This item played "{clip}" for {motion}, by a binding that Blockrig did not write. The export '
                'replaces it, and keeps the old file as "{backup}".'
            )
            args = {"clip": tiedup_items.clip_named_by(found), "motion": slot, "backup": pack.back_up(name)}
            report.add(codes.BINDING_REPLACED(template, args=args, file=str(item.file)))
    return to_write


def _merged_strand(ours: Json, item: Node, earlier: Sequence[Json], report: Report) -> Json:
    """Return a strand with the hand edits that its entry in the item file has."""
    last = next((strand for strand in earlier if strand.get("mesh") == ours["mesh"]), None)
    found = next((node for node in tiedup_items.strands_of(item) if node["mesh"].value == ours["mesh"]), None)
    if last is None or found is None:
        return ours
    return reported_result(Merge(last, found.value, ours, found.path), item.file, report)


def _report_missing_fields(item: Item, content: Node, report: Report) -> None:
    missing = [key for key in ("model", "regions") if not content[key].value]
    if missing:
        template = by_count(
            len(missing),
            'The item "{item}" lacks the field {fields}, so the game may not load it.',
            'The item "{item}" lacks the fields {fields}, so the game may not load it.',
        )
        args = {"item": item.name, "fields": listed(missing)}
        report.add(codes.ITEM_INCOMPLETE(template, args=args, file=str(content.file)))
