"""Checks that every name in a resource pack leads to something that the pack or the game has."""

from collections.abc import Iterable, Iterator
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
from ..geometry.read import FileGeometry, geometry_entries, read_geometry
from .read import PackStack
from .vanilla_names import UNLISTED_TEXTURES, is_supplied

_TABLES = {"geometry": "geometry", "texture": "textures", "material": "materials"}
"""The table of an entity's description that a Molang name such as `texture.default` is looked up in."""
_EFFECT_FIELDS = (EVENT_FIELDS[EventKind.SOUND], EVENT_FIELDS[EventKind.PARTICLE])
_DEFAULTS = ("geometry.default", "texture.default", "material.default")
_NAMES_USED_BY_VANILLA = {
    "controller.render.default": _DEFAULTS,
    "controller.render.item_default": (*_DEFAULTS, "texture.enchanted", "material.enchanted"),
    "controller.render.armor": (*_DEFAULTS, "texture.enchanted", "material.enchanted"),
}
"""The short names that an entity must define to use one of the game's render controllers."""


class ReferenceCheck:
    """The check of the names in one stack of packs."""

    def __init__(self, packs: PackStack) -> None:
        self._packs = packs
        self._animation_controllers = packs.definitions("animation_controllers")
        self._render_controllers = packs.definitions("render_controllers")
        self._geometry = cache(self._read_geometry)

    def findings(self) -> Iterator[Finding]:
        """Yield a finding for each name that leads nowhere or is defined twice, and for each wrong format version."""
        for entry in self._packs.geometries.values():
            if entry.ancestor:
                yield from self._check_geometry_name(entry.node, entry.ancestor)
                yield from check_ancestry(entry, self._packs.geometries)
        yield from self._check_versions()
        yield from self._check_repeated_identifiers()
        for folder, root in ROOTS.items():
            for document in self._packs.documents(folder):
                try:
                    yield from self._check_entity(document[root]["description"], str(document["format_version"].value))
                except BlockrigError as error:
                    yield from error.report.findings
        for atlas in self._packs.documents("textures", "_texture.json"):
            for text in atlas["texture_data"].texts():
                if text.value.startswith("textures/"):
                    yield from self._check_texture(text)

    def _check_versions(self) -> Iterator[Finding]:
        remedy = 'Set "format_version" in the file.'
        for folder in (*ROOTS, "animations", "animation_controllers", "render_controllers"):
            for document in self._packs.documents(folder):
                if not merge.version_of(document.value):
                    template = "The game needs a version here, such as 1.10.0."
                    yield document["format_version"].finding(template, remedy=remedy)
        for document in self._packs.documents("models"):
            for geometry in document[merge.GEOMETRY_FIELD].items():
                needed = merge.version_needed(geometry.value)
                if merge.version_of(document.value) < needed:
                    template = "A geometry in this file has fields that need the version {version} or later."
                    args = {"version": ".".join(map(str, needed))}
                    yield document["format_version"].finding(template, args=args, remedy=remedy)

    def _check_repeated_identifiers(self) -> Iterator[Finding]:
        identifiers: list[tuple[str, Node]] = []
        # A file that is too broken for this is reported by the check of that file.
        with suppress(BlockrigError):
            for folder, root in ROOTS.items():
                for document in self._packs.documents(folder):
                    description = document[root]["description"]
                    # Definitions for different versions of the game are meant to share an identifier.
                    key = f"{root} {description['identifier'].text()} {description['min_engine_version'].value}"
                    identifiers.append((key, description["identifier"]))
            for document in self._packs.documents("models"):
                entries = [entry for entry in geometry_entries(document) if not entry.is_legacy]
                identifiers += [(entry.identifier, entry.description["identifier"]) for entry in entries]
        for (_, first), (_, second), *_ in names.clashes(identifiers, lambda pair: pair[0].lower()):
            template = '"{identifier}" is also defined in {file}.'
            yield second.finding(
                template, codes.DEFINED_TWICE, args={"identifier": first.value, "file": first.file.name}
            )

    def _check_geometry_name(self, place: Node, name: str) -> Iterator[Finding]:
        if name.lower() not in self._packs.geometries and not _is_vanilla(name, "geometry."):
            template = 'Neither this pack nor the game has the geometry "{name}".'
            yield place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})

    def _check_texture(self, place: Node) -> Iterator[Finding]:
        name = place.text()
        file = self._packs.texture(name)
        if file:
            if file.path.suffix.lower() == ".png" and (fault := png_fault(file.read())):
                template = "The texture {file} cannot be loaded. {reason}"
                remedy = "Save the image again as a PNG."
                yield place.finding(template, args={"file": file.path.name, "reason": fault}, remedy=remedy)
        elif name.lower().startswith(UNLISTED_TEXTURES):
            yield place.finding('The texture "{name}" is not in this pack.', codes.MAY_DANGLE, args={"name": name})
        elif name and not _is_vanilla(name, "textures/"):
            template = 'Neither this pack nor the game has the texture "{name}".'
            yield place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})

    def _check_entity(self, description: Node, version: str) -> Iterator[Finding]:
        """Check the description of a client entity or an attachable, whose file has this "format_version"."""
        is_custom = not description["identifier"].text().startswith("minecraft:")
        if is_custom and description["geometry"] and not description["render_controllers"].value:
            template = "There is no render controller, so the game will draw nothing."
            remedy = 'Add one to "render_controllers", such as "controller.render.default".'
            yield description["render_controllers"].finding(template, remedy=remedy)
        if description["animate"] or (version == "1.8.0" and description["scripts"]["animate"]):
            place = description["animate"] or description["scripts"]["animate"]
            template = '"animate" works only inside "scripts", and from version 1.10.0, so these clips will not play.'
            remedy = 'Put it inside "scripts", and set "format_version" to 1.10.0 or later.'
            yield place.finding(template, codes.ODD_FILE, remedy=remedy)
        for _, place in description["geometry"].members():
            yield from self._check_geometry_name(place, place.text())
        for _, place in description["textures"].members():
            yield from self._check_texture(place)
        for key, script in description["scripts"].members():
            if key not in ("animate", "variables"):
                yield from check_script(script)
        yield from self._check_animations(description)
        yield from self._check_render_controllers(description, is_custom)

    def _check_render_controllers(self, description: Node, is_custom: bool) -> Iterator[Finding]:
        for name, place, condition in conditional_names(description["render_controllers"]):
            yield from check_molang(condition)
            if name.lower() not in self._render_controllers and not _is_vanilla(name, "controller.render."):
                template = 'Neither this pack nor the game has the render controller "{name}".'
                yield place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})
            for used in self._names_used_by(name.lower()):
                namespace, _, short_name = used.partition(".")
                table = _TABLES[namespace]
                if short_name in _short_names(description[table]):
                    continue
                # The game's own entities share controllers that name more than each of them has.
                code = codes.DANGLING_REFERENCE if is_custom or short_name == "default" else codes.MAY_DANGLE
                template = 'The render controller "{name}" uses {used}, but the table "{table}" has no "{short_name}".'
                args = {"name": name, "used": used, "table": table, "short_name": short_name}
                remedy = "Add that name to the table, or use another render controller."
                yield place.finding(template, code, args=args, remedy=remedy)

    def _names_used_by(self, render_controller: str) -> list[str]:
        """Return the names such as "texture.default" that a render controller looks up in an entity's tables."""
        if render_controller not in self._render_controllers:
            return list(_NAMES_USED_BY_VANILLA.get(render_controller, ()))
        used: set[str] = set()
        for text in self._render_controllers[render_controller].texts():
            with suppress(MolangError):
                used |= parse(text.value).names()
        return sorted(name for name in used if "." in name and name.partition(".")[0] in _TABLES)

    def _check_animations(self, description: Node) -> Iterator[Finding]:
        # Before version 1.10.0, controllers had a list of their own.
        old_entries = [entry for item in description["animation_controllers"].items() for entry in item.members()]
        entries = [*description["animations"].members(), *old_entries]
        short_names = {short_name.lower() for short_name, _ in entries}
        for name, place, condition in conditional_names(description["scripts"]["animate"]):
            yield from check_molang(condition)
            if name.lower() not in short_names:
                template = 'This entry plays "{name}", which is not in the entity\'s table "animations".'
                remedy = "Correct the name, or add it to that table."
                yield place.finding(template, codes.DANGLING_REFERENCE, args={"name": name}, remedy=remedy)

        for _, place in entries:
            name = place.text()
            is_in_pack = name.lower() in self._packs.clips or name.lower() in self._animation_controllers
            if not is_in_pack and not _is_vanilla(name, "animation.", "controller.animation."):
                template = 'Neither this pack nor the game has the animation or controller "{name}".'
                yield place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})
            if clip := self._packs.clips.get(name.lower()):
                yield from self._check_clip(description, place, clip)
            if controller := self._animation_controllers.get(name.lower()):
                yield from self._check_controller(description, place, controller, short_names)

    def _check_controller(
        self, description: Node, place: Node, controller: Node, short_names: set[str]
    ) -> Iterator[Finding]:
        """Check an animation controller against the entity that names it at `place`."""
        for _, state in controller["states"].members():
            missing = [name for name, *_ in conditional_names(state["animations"]) if name.lower() not in short_names]
            if missing:
                template = 'This controller plays {names}, which the entity\'s table "animations" lacks.'
                remedy = "Add them to the table, or take them out of the controller."
                yield place.finding(template, codes.MAY_DANGLE, args={"names": listed(missing)}, remedy=remedy)
            for field in _EFFECT_FIELDS:
                yield from self._check_effects(description, place, field, state[field].items())

    def _check_clip(self, description: Node, place: Node, clip: Node) -> Iterator[Finding]:
        """Check an animation against the entity that names it at `place`."""
        for field in _EFFECT_FIELDS:
            for _, at_one_time in clip[field].members():
                effects = at_one_time.items() if isinstance(at_one_time.value, list) else [at_one_time]
                yield from self._check_effects(description, place, field, effects)
        if geometries := self._geometries_of(description):
            bones = {bone.name.lower() for geometry in geometries for bone in geometry.bones}
            if missing := [name for name, _ in clip["bones"].members() if name.lower() not in bones]:
                template = '"{clip}" moves {bones}, which the model lacks, so that motion will not show.'
                yield place.finding(template, codes.UNUSED_TRACK, args={"clip": place.text(), "bones": listed(missing)})

    def _check_effects(self, description: Node, place: Node, field: str, effects: Iterable[Node]) -> Iterator[Finding]:
        """Check the sounds or particles that the clip or controller at `place` starts. `field` says which they are."""
        geometries = self._geometries_of(description)
        bones = [bone for geometry in geometries for bone in geometry.bones]
        for entry in effects:
            effect, locator = entry["effect"].text(""), entry["locator"].text("")
            args = {"name": place.text(), "effect": effect, "table": field, "locator": locator}
            if effect and effect.lower() not in _short_names(description[field]):
                template = (
                    '"{name}" starts the effect "{effect}", which the table "{table}" lacks, so nothing will play.'
                )
                remedy = "Add it to that table. In Blender, set the event's Game's Name and export again."
                yield place.finding(template, codes.EFFECT_NOT_MAPPED, args=args, remedy=remedy)
            if not (geometries and locator):
                continue
            if all(known.name.lower() != locator.lower() for bone in bones for known in bone.locators):
                template = '"{name}" starts an effect at the locator "{locator}", which the model lacks.'
                remedy = "Correct the locator's name, or add the locator to the model."
                yield place.finding(template, codes.UNKNOWN_LOCATOR, args=args, remedy=remedy)

    def _geometries_of(self, description: Node) -> list[FileGeometry]:
        """Return an entity's geometries. Return none if any is unknown, since that one might have any bone."""
        found = [self._geometry(name.text().lower()) for _, name in description["geometry"].members()]
        known = [geometry for geometry in found if geometry]
        return known if len(known) == len(found) else []

    def _read_geometry(self, name: str) -> FileGeometry | None:
        entries = self._packs.geometries
        if name not in entries:
            return None
        try:
            return read_geometry(entries[name], lambda ancestor: entries.get(ancestor.lower()), Report())
        except BlockrigError:
            return None


def _is_vanilla(name: str, *prefixes: str) -> bool:
    """Return whether the game has something of this name, of the kind whose names start with one of the `prefixes`."""
    return name.lower().startswith(prefixes) and is_supplied(name)


def _short_names(table: Node) -> set[str]:
    return {name.lower() for name, _ in table.members()}
