"""Writes TiedUp's item files, which bind clips and cloth to an item, and the files of custom living motions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.model.cloth import MOST_STRANDS
from ...core.formats.epicfight.pack import tiedup_items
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


def put_items(
    catalogue: ItemCatalogue, clips: Sequence[FittedClip], strands: Sequence[Strand], pack: PackFolder, report: Report
) -> None:
    """Update the item files to the bindings of these clips. The bindings of all other clips stay."""
    for motion, fields in catalogue.motions.items():
        pack.put_fields(f"data/{catalogue.namespace}/tiedup/living_motions/{motion.partition(':')[2]}.json", fields)
    bound = []
    for fitted in clips:
        bound += catalogue.bindings_of(fitted.clip, fitted.identifier, fitted.moved_joints)
    report.add(*tiedup_items.binding_findings(bound, BIPED, catalogue.motions))

    strands_by_item: dict[str, list[Json]] = {}
    for strand in strands:
        strands_by_item.setdefault(catalogue.item_named(strand.item).name, []).append(strand.entry)
    for item_id in catalogue.own_ids:
        strands_by_item.setdefault(item_id, [])

    exported = {fitted.identifier for fitted in clips}
    strand_count = 0
    # An item from an earlier export is visited too, because a clip may have been taken off it.
    for item_id in dict.fromkeys([*(entry.binding.item for entry in bound), *strands_by_item, *_noted_items(pack)]):
        bindings = {entry.slot: entry.value for entry in bound if entry.binding.item == item_id}
        update = _ItemUpdate(catalogue.item_named(item_id), bindings, strands_by_item.get(item_id))
        strand_count += _put_item(update, exported, pack, report)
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


def _put_item(update: _ItemUpdate, exported: Collection[str], pack: PackFolder, report: Report) -> int:
    """Update one item's file. Return how many strands it has, or 0 if they are not this model's.

    `exported` has the ids of the clips of this export. Only their earlier bindings can be removed.
    """
    item, bindings, strands = update.item, update.bindings, update.strands
    namespace, _, path = item.name.partition(":")
    name = f"data/{namespace}/tiedup_items/{path}.json"
    old = pack.writer.existing(name)
    last = Node(pack.writer.noted(name), pack.path_of(name))
    last_bindings, last_header = last["bindings"].without(()), last["header"].without(())
    removed = {
        slot: value
        for slot, value in last_bindings.items()
        if tiedup_items.clip_named_by(value) in exported and slot not in bindings
    }
    may_lose_something = old and (removed or strands is not None)
    if not (bindings or strands or may_lose_something) or not pack.has_place_for(name):
        return 0

    header = _header_to_write(item, old, last_header)
    content = Node(old | header, pack.path_of(name))
    _report_replaced_bindings(content, bindings, last_bindings, report)
    content = replace(content, value=tiedup_items.with_bindings(content, bindings, removed))
    noted_strands = [strand.without(()) for strand in last["cloth"].items()]
    if strands is not None:
        content = replace(content, value=tiedup_items.with_cloth(content, strands, noted_strands))
        noted_strands = strands

    noted_bindings = {slot: value for slot, value in last_bindings.items() if slot not in removed} | bindings
    pack.writer.note(name, {"header": last_header | header, "bindings": noted_bindings, "cloth": noted_strands})
    pack.writer.replace(name, content.value)
    if pack.writer.root:
        _report_missing_fields(item, content, report)
    return 0 if strands is None else len(tiedup_items.strands_of(content))


def _header_to_write(item: Item, old: Json, last_header: Json) -> Json:
    """Return those of the item's type, display name, model and regions that this export may set."""
    if not old:
        display_name = item.name.partition(":")[2].replace("_", " ").title()
        return {"type": "tiedup:bondage_item", "display_name": display_name} | item.header
    if not last_header:
        # The file was there before Blockrig's first export, so its header is not ours.
        return {}
    return {key: value for key, value in item.header.items() if old.get(key) == last_header.get(key)}


def _report_replaced_bindings(content: Node, bindings: Json, last_bindings: Json, report: Report) -> None:
    """Warn of each binding that takes the place of one that Blockrig did not write."""
    for slot, clip in tiedup_items.bound_clips(content).items():
        if slot not in bindings:
            continue
        if clip not in map(tiedup_items.clip_named_by, (bindings[slot], last_bindings.get(slot))):
            template = 'This item played "{clip}" for {motion}. The export replaces that binding.'
            report.add(codes.BINDING_REPLACED(template, args={"clip": clip, "motion": slot}, file=str(content.file)))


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
