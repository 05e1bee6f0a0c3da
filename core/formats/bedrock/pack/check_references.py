"""Checks that every name in a resource pack leads somewhere."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache

from .... import names
from ....files.json_node import Node
from ....molang.parser import MolangError, parse
from ....render.png import png_fault
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from ....report.templates import listed
from .. import merge
from ..animation.events import EVENT_FIELDS
from ..animation.settings import EventKind
from ..check import check_ancestry, check_molang, check_script, conditional_names
from ..entity.definition import ROOTS
from ..geometry.read import FileGeometry, entries_of, read_geometry
from .read import PackStack
from .vanilla_names import UNLISTED_TEXTURES, is_supplied

_PREFIXES = {
    "geometry": ("geometry.",),
    "texture": ("textures/",),
    "render controller": ("controller.render.",),
    "animation or controller": ("animation.", "controller.animation."),
}
_TABLES = {"geometry": "geometry", "texture": "textures", "material": "materials"}
"""By Molang's namespace."""
_EFFECTS = (EVENT_FIELDS[EventKind.SOUND], EVENT_FIELDS[EventKind.PARTICLE])
_DEFAULTS = ("geometry.default", "texture.default", "material.default")
_NEEDS_OF_VANILLA = {
    "controller.render.default": _DEFAULTS,
    "controller.render.item_default": (*_DEFAULTS, "texture.enchanted", "material.enchanted"),
    "controller.render.armor": (*_DEFAULTS, "texture.enchanted", "material.enchanted"),
}


class References:
    def __init__(self, packs: PackStack) -> None:
        self._packs = packs
        self._controllers = packs.definitions("animation_controllers")
        self._renderers = packs.definitions("render_controllers")
        self._geometry = cache(self._read_geometry)

    def findings(self) -> Iterator[Finding]:
        for entry in self._packs.geometries.values():
            if entry.ancestor:
                yield from self._require(entry.node, entry.ancestor, "geometry", self._packs.geometries)
                yield from check_ancestry(entry, self._packs.geometries)
        yield from self._check_versions()
        yield from self._check_doubles()
        documents = [(root, each) for folder, root in ROOTS.items() for each in self._packs.documents(folder)]
        for root, document in documents:
            try:
                yield from self._check_entity(document[root]["description"], str(document["format_version"].value))
            except BlockrigError as error:
                yield from error.report.findings
        for atlas in self._packs.documents("textures", "_texture.json"):
            for path in (text for text in atlas["texture_data"].texts() if text.value.startswith("textures/")):
                yield from self._require_texture(path)

    def _check_versions(self) -> Iterator[Finding]:
        for folder in (*ROOTS, "models", "animations", "animation_controllers", "render_controllers"):
            for document in self._packs.documents(folder):
                version = merge.version_of(document.value)
                if not version and folder != "models":
                    yield document["format_version"].finding("The game needs a version here, such as 1.10.0.")
                for geometry in document[merge.GEOMETRIES].items() if folder == "models" else ():
                    if version < (needed := merge.version_needed(geometry.value)):
                        message = f"What this geometry holds needs the version {'.'.join(map(str, needed))} or later."
                        yield document["format_version"].finding(message)

    def _check_doubles(self) -> Iterator[Finding]:
        """Definitions for different versions of the game are meant to share an id."""
        places: list[tuple[object, Node]] = []
        with suppress(BlockrigError):
            for folder, root in ROOTS.items():
                for description in (each[root]["description"] for each in self._packs.documents(folder)):
                    key = (root, description["identifier"].text(), str(description["min_engine_version"].value))
                    places.append((key, description["identifier"]))
            for document in self._packs.documents("models"):
                places += [
                    (each.identifier, each.description["identifier"])
                    for each in entries_of(document)
                    if not each.is_legacy
                ]
        for clash in names.clashes(places, lambda each: str(each[0]).lower()):
            message = f'"{clash[0][1].value}" is also defined in {clash[0][1].file.name}.'
            yield clash[1][1].finding(message, codes.DEFINED_TWICE)

    def _require(self, place: Node, name: str, kind: str, *known: Container[str]) -> Iterator[Finding]:
        if not (is_supplied(name) and name.lower().startswith(_PREFIXES[kind])) and not any(
            name.lower() in each for each in known
        ):
            yield place.finding(f'Neither this pack nor the game has the {kind} "{name}".', codes.DANGLING_REFERENCE)

    def _require_texture(self, place: Node) -> Iterator[Finding]:
        name = place.text()
        file = self._packs.texture(name)
        if file and file.path.suffix.lower() == ".png" and (fault := png_fault(file.read())):
            yield place.finding(f"{file.path.name} {fault}.")
        if file or not name:
            return
        if name.lower().startswith(UNLISTED_TEXTURES):
            yield place.finding(f'The texture "{name}" is not in this pack.', codes.MAY_DANGLE)
        else:
            yield from self._require(place, name, "texture")

    def _check_entity(self, description: Node, version: str) -> Iterator[Finding]:
        # The game's own entities share controllers that name more than each of them has.
        is_own = not description["identifier"].text().startswith("minecraft:")
        if is_own and description["geometry"] and not description["render_controllers"].value:
            yield description["render_controllers"].finding("With no render controller, nothing is drawn.")
        if description["animate"] or (version == "1.8.0" and description["scripts"]["animate"]):
            place = description["animate"] or description["scripts"]["animate"]
            yield place.finding('"animate" works only inside "scripts", and from version 1.10.0.', codes.ODD_FILE)
        for _, place in description["geometry"].members():
            yield from self._require(place, place.text(), "geometry", self._packs.geometries)
        for _, path in description["textures"].members():
            yield from self._require_texture(path)
        for key, script in description["scripts"].members():
            if key not in ("animate", "variables"):
                yield from check_script(script)
        yield from self._check_animations(description)
        for name, place, condition in conditional_names(description["render_controllers"]):
            yield from check_molang(condition)
            yield from self._require(place, name, "render controller", self._renderers)
            for wanted in self._names_used_by(name.lower()):
                table, _, short = wanted.partition(".")
                if short not in _short_names(description[_TABLES[table]]):
                    message = f'"{name}" uses {wanted}, and "{_TABLES[table]}" has no "{short}".'
                    yield place.finding(
                        message, codes.DANGLING_REFERENCE if is_own or short == "default" else codes.MAY_DANGLE
                    )

    def _names_used_by(self, renderer: str) -> list[str]:
        if renderer not in self._renderers:
            return list(_NEEDS_OF_VANILLA.get(renderer, ()))
        used: set[str] = set()
        for text in self._renderers[renderer].texts():
            with suppress(MolangError):
                used |= parse(text.value).names()
        return sorted(name for name in used if "." in name and name.partition(".")[0] in _TABLES)

    def _check_animations(self, description: Node) -> Iterator[Finding]:
        legacy = [each for item in description["animation_controllers"].items() for each in item.members()]
        table = dict([*description["animations"].members(), *legacy])
        short_names = set(map(str.lower, table))
        for name, place, condition in conditional_names(description["scripts"]["animate"]):
            yield from check_molang(condition)
            if name.lower() not in short_names:
                yield place.finding(f'"{name}" is not among the "animations".', codes.DANGLING_REFERENCE)
        for _, place in (*description["animations"].members(), *legacy):
            name = place.text()
            yield from self._require(place, name, "animation or controller", self._packs.clips, self._controllers)
            if clip := self._packs.clips.get(name.lower()):
                yield from self._check_clip(description, place, clip)
            for _, state in (
                self._controllers[name.lower()]["states"].members() if name.lower() in self._controllers else ()
            ):
                if missing := [
                    each for each, *_ in conditional_names(state["animations"]) if each.lower() not in short_names
                ]:
                    yield place.finding(f'It plays {listed(missing)}, which "animations" lacks.', codes.MAY_DANGLE)
                yield from self._check_effects(description, place, {key: state[key].items() for key in _EFFECTS})

    def _check_clip(self, description: Node, place: Node, clip: Node) -> Iterator[Finding]:
        timed = {key: [each for _, each in clip[key].members()] for key in _EFFECTS}
        effects = {
            key: [each for at in times for each in (at.items() if isinstance(at.value, list) else [at])]
            for key, times in timed.items()
        }
        yield from self._check_effects(description, place, effects)
        if geometries := self._geometries_of(description):
            bones = {bone.name.lower() for geometry in geometries for bone in geometry.bones}
            if missing := [name for name, _ in clip["bones"].members() if name.lower() not in bones]:
                message = f'"{place.text()}" moves {listed(missing)}, which the model lacks.'
                yield place.finding(message, codes.UNUSED_TRACK)

    def _check_effects(self, description: Node, place: Node, effects: dict[str, list[Node]]) -> Iterator[Finding]:
        geometries = self._geometries_of(description)
        locators = {each.name.lower() for geometry in geometries for bone in geometry.bones for each in bone.locators}
        for key, entries in effects.items():
            for entry in entries:
                effect, locator = entry["effect"].text(""), entry["locator"].text("")
                if effect and effect.lower() not in _short_names(description[key]):
                    message = f'"{place.text()}" starts the effect "{effect}", which "{key}" lacks.'
                    yield place.finding(message, codes.EFFECT_NOT_MAPPED)
                if geometries and locator and locator.lower() not in locators:
                    message = f'"{place.text()}" names the locator "{locator}", which the model lacks.'
                    yield place.finding(message, codes.UNKNOWN_LOCATOR)

    def _geometries_of(self, description: Node) -> list[FileGeometry]:
        """Empty unless all can be read, as nothing is known of the others."""
        found = [self._geometry(name.text().lower()) for _, name in description["geometry"].members()]
        return [each for each in found if each] if all(found) else []

    def _read_geometry(self, name: str) -> FileGeometry | None:
        known = self._packs.geometries
        with suppress(BlockrigError):
            return read_geometry(known[name], lambda each: known.get(each.lower()), Report()) if name in known else None
        return None


def _short_names(table: Node) -> set[str]:
    return {name.lower() for name, _ in table.members()}
