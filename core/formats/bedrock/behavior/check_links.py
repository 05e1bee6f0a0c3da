"""Checks that the names in a behaviour pack lead somewhere, in that pack or in the resource pack that goes with it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from ....files.json_node import Node
from ....report import codes
from ....report.findings import BlockrigError, Code, Finding
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..entity.origin import properties_in
from ..entity.versions import parse_version
from ..pack import game_names
from ..pack.blocks import INSTANCES, TERRAIN
from ..pack.index import DESCRIBED, PackIndex
from .check_entity import check_entity, component_tables, objects_in
from .check_parts import check_parts

BEHAVIOR_FOLDERS = ("entities", "items", "blocks", "spawn_rules")
"""The folders of a behaviour pack that are checked, apart from its loot tables."""
_ITEM_ATLAS = "textures/item_texture.json"
_GAME = "minecraft:"
_BLOCK_LOW = (-8, 0, -8)
_BLOCK_HIGH = (8, 16, 8)
_HIGHEST_COLLISION = 24
_NOISE = 1e-3
_MOST_TYPOS = 4


class BehaviorCheck:
    """The check of one behaviour pack."""

    def __init__(self, pack: PackIndex) -> None:
        self._pack = pack
        self._checks: dict[str, Callable[[Node], Iterable[Finding]]] = {
            "entities": self._check_entity,
            "items": self._check_item,
            "blocks": self._check_block,
            "spawn_rules": self._check_spawn_rules,
        }

    def check_file(self, folder: str, document: Node) -> Iterator[Finding]:
        """Yield the findings of a file in one of the `BEHAVIOR_FOLDERS`."""
        content = document[DESCRIBED[folder]]
        try:
            if not content:
                template = 'A file in this folder must have "{root}" at its top, so the game ignores this one.'
                yield document.finding(template, args={"root": DESCRIBED[folder]}, remedy="Correct that name.")
                return
            identifier = content["description"]["identifier"]
            if not document["format_version"]:
                yield document["format_version"].finding("The game needs a version here, such as 1.21.0.")
            if ":" not in identifier.text().strip(":") or " " in identifier.text():
                template = '"{id}" is not an id, which has a namespace, a colon and a name.'
                yield identifier.finding(template, codes.BAD_IDENTIFIER, args={"id": identifier.text()})
            else:
                if folder in ("items", "blocks"):
                    yield from check_parts(content, folder[:-1], parse_version(document["format_version"].value))
                yield from self._checks[folder](content)
        except BlockrigError as error:
            yield from error.report.findings

    def check_loot_table(self, document: Node) -> Iterator[Finding]:
        """Yield a finding for each item or further table that a loot table names, and that nobody has."""
        for entry in objects_in(document):
            if entry["type"].value == "item" and isinstance(entry["name"].value, str):
                yield from self._check_item_name(entry["name"])
            elif entry["type"].value == "loot_table" and isinstance(entry["name"].value, str):
                yield from self._check_loot_path(entry["name"])

    def check_resources(self) -> Iterator[Finding]:
        """Yield a note if there is no resource pack to check against, and else what that needs and this pack lacks."""
        if not self._pack.partners and any(self._pack.files_in(folder) for folder in BEHAVIOR_FOLDERS[:3]):
            template = "No resource pack goes with this behaviour pack here, so the links to one are not checked."
            yield self._pack.manifest.finding(template, codes.LINKS_NOT_CHECKED)
        for resources in self._pack.partners:
            yield from _check_dependency_version(self._pack, resources)
            yield from _check_dependency_version(resources, self._pack)
            behaviors = resources.partners or [self._pack]
            for folder, defining in (("entity", ["entities"]), ("attachables", ["items", "blocks"])):
                for definition, *_ in resources.everything_in(folder).values():
                    # An attachable with the field "item" has an id of its own.
                    is_free = (
                        definition.name.startswith(_GAME) or definition.node["item"] or resources.lacks_a_dependency
                    )
                    if not (
                        is_free or any(each.holds(kind, definition.name) for each in behaviors for kind in defining)
                    ):
                        template = 'The behaviour pack does not define "{id}", so it cannot be summoned or given.'
                        finding = definition.place.finding(template, codes.MAY_DANGLE, args={"id": definition.name})
                        yield with_nearest(finding, definition.name, self._pack.everything_in(defining[0]))

    def _check_entity(self, entity: Node) -> Iterator[Finding]:
        yield from check_entity(entity)
        for table in component_tables(entity):
            for name in ("minecraft:loot", "minecraft:equipment"):
                if isinstance(table[name].value, dict) and table[name]["table"].text(""):
                    yield from self._check_loot_path(table[name]["table"])
        identifier = entity["description"]["identifier"]
        if identifier.text().startswith(_GAME) or not self._pack.partners:
            return
        clients = [each.node for pack in self._resources for each in pack.named("entity", identifier.text())]
        if not clients:
            template = 'The resource pack has no client entity "{id}", so the game will draw nothing for it.'
            finding = identifier.finding(template, codes.MAY_DANGLE, args={"id": identifier.text()})
            yield with_nearest(finding, identifier.text(), self._names_in_resources("entity"))
        defined = [name for name, _ in entity["description"]["properties"].members()]
        for client in clients:
            for name in sorted(set(properties_in(client)) - set(defined)):
                template = 'The client entity reads the property "{name}", which this entity does not have.'
                finding = entity["description"].finding(template, codes.MAY_DANGLE, args={"name": name})
                yield with_nearest(finding, name, defined)

    def _check_item(self, item: Node) -> Iterator[Finding]:
        for text in item["components"]["minecraft:icon"].texts():
            yield from self._check_atlas_name(text, _ITEM_ATLAS, "icon")

    def _check_block(self, block: Node) -> Iterator[Finding]:
        for state in (block, *block["permutations"].items()):
            components = state["components"]
            geometry = components["minecraft:geometry"]
            yield from self._check_geometry(geometry["identifier"] if isinstance(geometry.value, dict) else geometry)
            instances = [each for _, each in components[INSTANCES].members() if isinstance(each.value, dict)]
            for instance in instances:
                yield from self._check_atlas_name(instance["texture"], TERRAIN, "terrain")
            methods = sorted({instance["render_method"].text("opaque") for instance in instances})
            if len(methods) > 1:
                template = "A block can have only one render method, but these materials have {methods}."
                remedy = "Give them all the same one."
                yield components[INSTANCES].finding(
                    template, codes.ODD_FILE, args={"methods": listed(methods)}, remedy=remedy
                )
            yield from _check_box(components["minecraft:collision_box"], _HIGHEST_COLLISION)
            yield from _check_box(components["minecraft:selection_box"], _BLOCK_HIGH[1])
            if isinstance(components["minecraft:loot"].value, str):
                yield from self._check_loot_path(components["minecraft:loot"])

    def _check_spawn_rules(self, rules: Node) -> Iterator[Finding]:
        identifier = rules["description"]["identifier"]
        if not identifier.text().startswith(_GAME) and not self._has("entities", identifier.text()):
            template = 'The pack has no entity "{id}", so these rules spawn nothing.'
            finding = identifier.finding(template, self._dangling, args={"id": identifier.text()})
            yield with_nearest(finding, identifier.text(), self._pack.everything_in("entities"))

    def _check_geometry(self, name: Node) -> Iterator[Finding]:
        if not name or name.text().startswith(_GAME) or not self._pack.partners:
            return
        if not any(pack.resolves("models", name.text()) for pack in self._resources):
            template = 'The resource pack has no geometry "{name}", so the game cannot draw this block.'
            yield with_nearest(
                name.finding(template, self._dangling, args={"name": name.text()}),
                name.text(),
                self._names_in_resources("models"),
            )

    def _check_atlas_name(self, name: Node, atlas: str, kind: str) -> Iterator[Finding]:
        if not name or not self._pack.partners or name.text().lower() in game_names.behavior_names(kind):
            return
        known: set[str] = set()
        for pack in self._resources:
            for layer in pack.layers:
                if file := pack.view.file(layer + atlas):
                    known |= file.document()["texture_data"].without(()).keys()
        if name.text().lower() not in map(str.lower, known):
            template = 'Neither the game nor the resource pack\'s "{atlas}" has the texture "{name}".'
            yield with_nearest(
                name.finding(template, self._dangling, args={"atlas": atlas, "name": name.text()}), name.text(), known
            )

    def _check_loot_path(self, path: Node) -> Iterator[Finding]:
        name = path.text().lower().removesuffix(".json")
        packs = [self._pack, *self._pack.dependencies]
        is_there = any(pack.view.file(f"{layer}{name}.json") for pack in packs for layer in pack.layers)
        if not (is_there or name in game_names.behavior_names("loot")):
            template = 'Neither this pack nor the game has the loot table "{name}", so nothing comes of it.'
            finding = path.finding(template, codes.MAY_DANGLE, args={"name": path.text()})
            yield with_nearest(finding, path.text(), self._pack.view.files_in("loot_tables"))

    def _check_item_name(self, place: Node) -> Iterator[Finding]:
        # The game still accepts many old names of its own items, which no list has. Other packs may have any item.
        name = place.text().lower()
        namespace = name.partition(":")[0]
        own = [*self._pack.everything_in("items"), *self._pack.everything_in("blocks")]
        is_of_this_pack = any(each.startswith(f"{namespace}:") for each in own) and not name.startswith(_GAME)
        if (
            is_of_this_pack
            and not name.endswith("_spawn_egg")
            and not (self._has("items", name) or self._has("blocks", name))
        ):
            finding = place.finding('The pack has no item "{name}".', codes.MAY_DANGLE, args={"name": place.text()})
            yield with_nearest(finding, name, own)

    def _has(self, folder: str, name: str) -> bool:
        return any(pack.holds(folder, name) for pack in (self._pack, *self._pack.dependencies))

    @cached_property
    def _dangling(self) -> Code:
        """The code for a name that leads nowhere. It is a warning if a pack that is not at hand may have the name."""
        may_be_elsewhere = any(pack.lacks_a_dependency for pack in (self._pack, *self._pack.partners))
        return codes.MAY_DANGLE if may_be_elsewhere else codes.DANGLING_REFERENCE

    def _names_in_resources(self, folder: str) -> Collection[str]:
        return {name for pack in self._resources for name in pack.everything_in(folder)}

    @cached_property
    def _resources(self) -> list[PackIndex]:
        partners = self._pack.partners
        return [*partners, *(each for pack in partners for each in pack.dependencies if not each.is_behavior_pack)]


def _check_box(box: Node, highest: float) -> Iterator[Finding]:
    if not isinstance(box.value, dict):
        return
    low = np.array([each.number() for each in box["origin"].exactly(3)] if box["origin"] else _BLOCK_LOW)
    size = np.array([each.number() for each in box["size"].exactly(3)] if box["size"] else (16, 16, 16))
    limit = np.array([_BLOCK_HIGH[0], highest, _BLOCK_HIGH[2]])
    if (low < np.subtract(_BLOCK_LOW, _NOISE)).any() or (low + size > limit + _NOISE).any():
        template = "This box reaches outside the block, so the game does not accept it."
        yield box.finding(template, remedy="Keep it between [-8, 0, -8] and [8, 16, 8].")


def _check_dependency_version(pack: PackIndex, other: PackIndex) -> Iterator[Finding]:
    """Yield a finding if a manifest misspells the other pack's UUID, or asks for a later version than that has."""
    with suppress(BlockrigError):
        header = other.manifest["header"]
        for entry in pack.manifest["dependencies"].items():
            named, own = entry["uuid"].text("").lower(), header["uuid"].text().lower()
            if len(named) == len(own) and 0 < sum(map(str.__ne__, named, own)) <= _MOST_TYPOS:
                template = 'This is almost the UUID of the other pack, "{uuid}", so the game will call that missing.'
                remedy = "Copy the UUID from the header of the other manifest."
                yield entry["uuid"].finding(template, codes.MAY_DANGLE, args={"uuid": own}, remedy=remedy)
            is_link = entry["uuid"].text("").lower() == header["uuid"].text().lower()
            if is_link and parse_version(entry["version"].value) > parse_version(header["version"].value) > ():
                template = "This asks for a later version than the other pack has, so the game will call that missing."
                yield entry["version"].finding(
                    template, codes.MAY_DANGLE, remedy="Copy the version from the other manifest."
                )
