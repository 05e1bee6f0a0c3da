"""TiedUp: the item files that bind clips and cloth, and custom living motions."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...core import names
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.epicfight.dialects import TIEDUP, Dialect
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.model.cloth import MOST_STRANDS
from ...core.formats.epicfight.pack import tiedup_items
from ...core.formats.epicfight.settings import Binding, Item
from ...core.model.clip import Clip
from ...core.report import codes
from ...core.report.findings import BlockrigError, listed
from ...scene.epicfight import read_settings
from .meshes import Strand
from .pack import EpicPack

Moved = tuple[str, Clip, tuple[str, ...]]
"""A clip's id, its settings, and the joints that it moves."""


def put_items(pack: EpicPack, dialect: Dialect, clips: Sequence[Moved], strands: Sequence[Strand]) -> None:
    """Only the bindings of these `clips` are taken back, since other clips and other files share the pack."""
    report = pack.job.report
    if dialect is not TIEDUP:
        if bound_clips := [clip.source for _, clip, _ in clips if clip.epicfight.bindings]:
            message = f"Only TiedUp has item files, so the bindings of {listed(bound_clips)} are left out."
            report.add(codes.UNSUPPORTED_SETTING(message, clip=bound_clips[0]))
        return
    catalogue = Catalogue(pack)
    for name, fields in catalogue.motions.items():
        pack.put_fields(f"data/{pack.namespace}/tiedup/living_motions/{name.partition(':')[2]}.json", fields)
    bound = catalogue.bound(clips)
    report.add(*tiedup_items.findings(bound, BIPED, catalogue.motions))
    by_item = [(catalogue.item_named(name).name, strand) for name, strand in strands]
    exported, own = {identifier for identifier, _, _ in clips}, {*catalogue.own, *dict(by_item)}
    counts = [
        _put_item(
            pack,
            catalogue.item_named(name),
            {each.slot: each.value for each in bound if each.binding.item == name},
            [strand for item, strand in by_item if item == name] if name in own else None,
            exported,
        )
        for name in dict.fromkeys([*(each.binding.item for each in bound), *dict(by_item), *catalogue.known])
    ]
    if sum(counts) > MOST_STRANDS:
        message = (
            f"These items have {sum(counts)} strands of cloth, and on one player only {MOST_STRANDS} are simulated."
        )
        report.add(codes.TOO_MANY_STRANDS(message))


class Catalogue:
    """The model's items and motions, by the ids that the game knows them by."""

    def __init__(self, pack: EpicPack) -> None:
        self._pack, armature = pack, pack.job.armature
        self._items = {self._identifier(each.name): each for each in read_settings.items(armature)}
        self.motions = {
            self._identifier(name.rpartition(":")[2]): each for name, each in read_settings.motions(armature).items()
        }
        noted = (name.removesuffix(".json").split("/", 3) for name in pack.folder.noted_names())
        self.own = [*self._items] or [self.item_named("").name]
        self.known = [*self.own, *(f"{parts[1]}:{parts[3]}" for parts in noted if parts[2:3] == ["tiedup_items"])]

    def item_named(self, name: str) -> Item:
        """No name is the first item, or else one named after the model."""
        identifier = self._identifier(name) if name else next(iter(self._items), self._identifier(self._pack.name))
        return replace(self._items.get(identifier, Item("", {})), name=identifier)

    def bound(self, clips: Sequence[Moved]) -> list[tiedup_items.Bound]:
        return [
            tiedup_items.Bound(self._resolved(binding), clip, identifier, moved)
            for identifier, clip, moved in clips
            for binding in clip.epicfight.bindings
        ]

    def motion_named(self, name: str) -> str:
        if name.upper() in tiedup_items.MOTIONS:
            return name.upper()
        return own if ":" not in name and (own := self._identifier(name)) in self.motions else name

    def _resolved(self, binding: Binding) -> Binding:
        return replace(binding, item=self.item_named(binding.item).name, motion=self.motion_named(binding.motion))

    def _identifier(self, name: str) -> str:
        identifier = name if ":" in name else f"{self._pack.namespace}:{names.legal(name, 'item', dots=False)}"
        if not names.is_game_id(identifier):
            raise BlockrigError(codes.BAD_IDENTIFIER(f'"{name}" is not an id that Minecraft accepts.'))
        return identifier


def _put_item(pack: EpicPack, item: Item, bindings: Json, strands: list[Json] | None, exported: Collection[str]) -> int:
    """With `strands` None, its cloth is not this model's to say. Otherwise, returns how many strands it has."""
    namespace, _, short = item.name.partition(":")
    name, folder = f"data/{namespace}/tiedup_items/{short}.json", pack.folder
    old, last = folder.existing(name), Node(folder.noted(name), pack.path_of(name))
    earlier, earlier_header = last["bindings"].without(()), last["header"].without(())
    gone = {
        slot: each
        for slot, each in earlier.items()
        if tiedup_items.clip_named_by(each) in exported and slot not in bindings
    }
    if not (bindings or strands or (old and (gone or strands is not None))) or not pack.takes(name):
        return 0
    header = (
        {} if old else {"type": "tiedup:bondage_item", "display_name": short.replace("_", " ").title()}
    ) | item.header
    # An item that was there first keeps its own type, name, model and regions.
    header = {
        key: each
        for key, each in header.items()
        if not old or (earlier_header and old.get(key) == earlier_header.get(key))
    }
    node, earlier_strands = Node(old | header, pack.path_of(name)), [each.without(()) for each in last["cloth"].items()]
    for slot, clip in tiedup_items.bound_clips(node).items():
        if slot in bindings and clip not in map(tiedup_items.clip_named_by, (bindings[slot], earlier.get(slot))):
            pack.job.report.add(codes.BINDING_REPLACED(f'{slot} was bound to "{clip}".', file=str(node.file)))
    node = replace(node, value=tiedup_items.with_bindings(node, bindings, gone))
    if strands is not None:
        node = replace(node, value=tiedup_items.with_cloth(node, strands, earlier_strands))
    noted = {slot: each for slot, each in earlier.items() if slot not in gone} | bindings
    folder.note(
        name,
        {
            "header": earlier_header | header,
            "bindings": noted,
            "cloth": earlier_strands if strands is None else strands,
        },
    )
    folder.replace(name, node.value)
    if folder.root and (missing := [key for key in ("model", "regions") if not node[key].value]):
        message = f'The item "{item.name}" has no {" and no ".join(missing)}, and may not load without.'
        pack.job.report.add(codes.ITEM_INCOMPLETE(message, file=str(node.file)))
    return 0 if strands is None else len(tiedup_items.strands_of(node))
