"""Finds the ids of the TiedUp items and living motions that a model's settings name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core import names
from ...core.files.json_read import Json
from ...core.formats.epicfight.pack import tiedup_items
from ...core.formats.epicfight.settings import EpicFightClip, Item
from ...core.report import codes
from ...core.report.findings import BlockrigError


class ItemCatalogue:
    """A model's items and custom living motions. Making one raises if a name cannot become an id."""

    def __init__(self, namespace: str, model_name: str, items: Sequence[Item], motions: Mapping[str, Json]) -> None:
        self.namespace = namespace
        self._items = {self._id_of(item.name): item for item in items}
        self.motions = {self._id_of(name.rpartition(":")[2]): fields for name, fields in motions.items()}
        """The content of each custom living motion's file, by the motion's id."""
        self.own_ids = list(self._items) or [self._id_of(model_name)]
        """The ids of the model's items. A model that lists none has one that is named after it."""
        self.with_models: list[str] = []
        """The ids of the items that have meshes."""

    def item_named(self, name: str) -> Item:
        """Return the item of this name, with its whole id as its name. An empty name stands for the first item."""
        identifier = self._id_of(name) if name else self.own_ids[0]
        return replace(self._items.get(identifier, Item("", {})), name=identifier)

    def model_of(self, item: str) -> str:
        """Return the id of the .glb of the item with this whole id. If the item names none, it now does."""
        own, (namespace, _, path) = self.item_named(item), item.partition(":")
        self._items[item] = replace(own, header={"model": f"{namespace}:models/gltf/{path}.glb"} | own.header)
        self.with_models.append(item)
        return str(self._items[item].header["model"])

    def motion_named(self, name: str) -> str:
        """Return a living motion's name as the mod spells it. An unknown name comes back as it is."""
        if name.upper() in tiedup_items.MOTIONS:
            return name.upper()
        if ":" not in name and self._id_of(name) in self.motions:
            return self._id_of(name)
        return name

    def bindings_of(self, clip: EpicFightClip, identifier: str, moved: tuple[str, ...]) -> list[tiedup_items.BoundClip]:
        """Return a clip's bindings with the ids of their items and motions. `moved` has the joints that it moves."""
        bound = []
        for binding in clip.format_settings.bindings:
            item, motion = self.item_named(binding.item).name, self.motion_named(binding.motion)
            bound.append(tiedup_items.BoundClip(replace(binding, item=item, motion=motion), clip, identifier, moved))
        return bound

    def _id_of(self, name: str) -> str:
        identifier = name if ":" in name else f"{self.namespace}:{names.legal(name, 'item', dots=False)}"
        if not names.is_game_id(identifier):
            template = 'Minecraft does not accept "{name}" as the id of an item.'
            raise BlockrigError(codes.BAD_IDENTIFIER(template, args={"name": name}))
        return identifier
