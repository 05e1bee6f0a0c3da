"""Checks that every name in a client entity or an attachable leads to something that the pack or the game has."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ....files.file_tree import PackFile
from ....files.json_node import Node
from ....molang.parser import MolangError, parse
from ....render.png import png_fault
from ....report import codes
from ....report.findings import BlockrigError, Finding, Severity
from ....report.nearest import with_nearest
from ....report.templates import listed
from ..animation.events import EVENT_FIELDS
from ..animation.settings import EventKind
from ..check import check_ancestry, check_molang, check_script, conditional_names
from ..geometry.read import GeometryEntry, ancestry
from .index import PackIndex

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
_INCOMPLETE_TEXTURES = tuple(
    f"textures/{name}/" for name in ("blocks", "items", "particle", "environment", "ui", "gui", "trims")
)
"""The game's folders of textures that hold more than Blockrig knows of."""
_GAME_NAMES = {"materials": "materials", "sound_effects": "sounds", "particle_effects": "particles"}
"""The folder of a pack that can define the names in each of these tables of a description."""
_PLAYABLE = ("animations", "animation_controllers")


@dataclass(frozen=True)
class _Parts:
    """The names of the bones and of the locators in some geometries, in lower case."""

    bones: set[str]
    locators: set[str]


class ReferenceCheck:
    """The check of the names in one pack."""

    def __init__(self, pack: PackIndex) -> None:
        self._pack = pack
        self._parts_of_geometry = cache(self._read_parts)
        self._names_used_by = cache(self._read_names_used_by)
        self._png_faults: dict[Path, str | None] = {}

    def check_ancestor(self, entry: GeometryEntry) -> Iterator[Finding]:
        """Check the geometry that another inherits from."""
        yield from self._check_geometry_name(entry.node, entry.ancestor)
        yield from check_ancestry(entry, self._geometry_named)

    def check_entity(self, description: Node, version: str) -> Iterator[Finding]:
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
        for short_name, place in description["geometry"].members():
            for finding in self._check_geometry_name(place, place.text()):
                yield finding if self._may_draw(description, f"geometry.{short_name}") else _as_warning(finding)
        for short_name, place in description["textures"].members():
            for finding in self.check_texture(place):
                yield finding if self._may_draw(description, f"texture.{short_name}") else _as_warning(finding)
        for key, script in description["scripts"].members():
            if key not in ("animate", "variables"):
                yield from check_script(script)
        yield from self._check_game_names(description)
        yield from self._check_animations(description)
        yield from self._check_render_controllers(description, is_custom)

    def check_texture(self, place: Node) -> Iterator[Finding]:
        """Check that the texture which `place` names exists, and can be loaded."""
        name = place.text()
        for layer in self._pack.layers:
            for file in self._pack.images(name, layer)[:1]:
                if fault := self._png_fault(file):
                    template = "The texture {file} cannot be loaded. {reason}"
                    remedy = "Save the image again as a PNG."
                    yield place.finding(template, args={"file": file.path.name, "reason": fault}, remedy=remedy)
        if not name or self._pack.resolves("textures", name):
            return
        if name.lower().startswith(_INCOMPLETE_TEXTURES):
            finding = place.finding('The texture "{name}" is not in this pack.', codes.MAY_DANGLE, args={"name": name})
        else:
            template = 'Neither this pack nor the game has the texture "{name}".'
            finding = place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})
        yield self._dangling(finding, ["textures"], name)

    def _png_fault(self, file: PackFile) -> str | None:
        if file.path not in self._png_faults:
            self._png_faults[file.path] = png_fault(file.read()) if file.path.suffix.lower() == ".png" else None
        return self._png_faults[file.path]

    def _dangling(self, finding: Finding, folders: Collection[str], name: str) -> Finding:
        """Return a finding for a name that leads nowhere with the nearest name, and as a warning if it well may."""
        pack = self._pack
        is_next_door = any(other.holds(folder, name) for other in pack.checked_with for folder in folders)
        if is_next_door or pack.lacks_a_dependency:
            remedy = "Correct the name, unless a pack that is used along with this one has it."
            finding = replace(finding, severity=codes.MAY_DANGLE.severity, code=codes.MAY_DANGLE.name, remedy=remedy)
        return with_nearest(finding, name, pack.names_like(folders, name))

    def _check_geometry_name(self, place: Node, name: str) -> Iterator[Finding]:
        if not self._pack.resolves("models", name):
            template = 'Neither this pack nor the game has the geometry "{name}".'
            finding = place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})
            yield self._dangling(finding, ["models"], name)

    def _check_game_names(self, description: Node) -> Iterator[Finding]:
        """Check the tables of materials, sounds and particles."""
        for table, folder in _GAME_NAMES.items():
            for _, entry in description[table].members():
                place = entry["effect"] if isinstance(entry.value, dict) else entry
                name = place.text("")
                if not name or self._pack.resolves(folder, name):
                    continue
                if folder == "materials":
                    template = 'Neither this pack nor the game has the material "{name}", so nothing is drawn with it.'
                elif folder == "sounds":
                    template = 'Neither this pack nor the game has the sound "{name}", so nothing will play.'
                else:
                    template = 'Neither this pack nor the game has the particle "{name}", so nothing will show.'
                finding = place.finding(template, codes.UNKNOWN_NAME, args={"name": name})
                yield with_nearest(finding, name, self._pack.names_like([folder], name))

    def _check_render_controllers(self, description: Node, is_custom: bool) -> Iterator[Finding]:
        entries = list(conditional_names(description["render_controllers"]))
        found = {name for name, *_ in entries if self._pack.resolves("render_controllers", name)}
        for name, place, condition in entries:
            yield from check_molang(condition)
            if name not in found:
                template = 'Neither this pack nor the game has the render controller "{name}".'
                finding = place.finding(template, codes.DANGLING_REFERENCE, args={"name": name})
                finding = self._dangling(finding, ["render_controllers"], name)
                # The others still draw the entity.
                yield _as_warning(finding) if found else finding
            for used in self._names_used_by(name.lower()) or ():
                namespace, _, short_name = used.partition(".")
                table = _TABLES[namespace]
                if short_name in _short_names(description[table]):
                    continue
                # The game's own entities share controllers that name more than each of them has.
                code = codes.DANGLING_REFERENCE if is_custom or short_name == "default" else codes.MAY_DANGLE
                template = 'The render controller "{name}" uses {used}, but the table "{table}" has no "{short_name}".'
                args = {"name": name, "used": used, "table": table, "short_name": short_name}
                remedy = "Add that name to the table, or use another render controller."
                finding = place.finding(template, code, args=args, remedy=remedy)
                yield with_nearest(finding, short_name, _short_names(description[table]))

    def _may_draw(self, description: Node, used: str) -> bool:
        """Return False if it is certain that no render controller of an entity uses a name such as "texture.angry"."""
        uses = [self._names_used_by(name.lower()) for name, *_ in conditional_names(description["render_controllers"])]
        return not uses or any(names is None or used.lower() in names for names in uses)

    def _read_names_used_by(self, render_controller: str) -> Collection[str] | None:
        """Return the names such as "texture.default" that a render controller looks up, or None if it is unknown."""
        definition = self._pack.find("render_controllers", render_controller)
        if definition is None:
            return _NAMES_USED_BY_VANILLA.get(render_controller)
        used: set[str] = set()
        for text in definition.node.texts():
            with suppress(MolangError):
                used |= parse(text.value).names()
        return sorted(name for name in used if "." in name and name.partition(".")[0] in _TABLES)

    def _check_animations(self, description: Node) -> Iterator[Finding]:
        # Before version 1.10.0, controllers had a list of their own.
        old_entries = [entry for item in description["animation_controllers"].items() for entry in item.members()]
        entries = [*description["animations"].members(), *old_entries]
        short_names = {short_name.lower() for short_name, _ in entries}
        played = {short_name.lower() for short_name, _ in old_entries}
        for name, place, condition in conditional_names(description["scripts"]["animate"]):
            played.add(name.lower())
            yield from check_molang(condition)
            if name.lower() not in short_names:
                template = 'This entry plays "{name}", which is not in the entity\'s table "animations".'
                remedy = "Correct the name, or add it to that table."
                finding = place.finding(template, codes.DANGLING_REFERENCE, args={"name": name}, remedy=remedy)
                yield with_nearest(finding, name, short_names)

        parts = self._parts_of(description)
        dangling = []
        for short_name, place in entries:
            name = place.text()
            # The name says which of the two it is, unless it is malformed.
            if clip := not name.startswith("controller.") and self._pack.find("animations", name):
                yield from self._check_clip(description, place, clip.node, parts)
            elif controller := self._pack.find("animation_controllers", name):
                played.update(name.lower() for name in _played_by(controller.node))
                yield from self._check_controller(description, place, controller.node, short_names, parts)
            elif not any(self._pack.resolves(folder, name) for folder in _PLAYABLE):
                dangling.append((short_name, place))
        for short_name, place in dangling:
            template = 'Neither this pack nor the game has the animation or controller "{name}".'
            finding = place.finding(template, codes.DANGLING_REFERENCE, args={"name": place.text()})
            finding = self._dangling(finding, _PLAYABLE, place.text())
            yield finding if short_name.lower() in played else _as_warning(finding)

    def _check_controller(
        self, description: Node, place: Node, controller: Node, short_names: set[str], parts: _Parts | None
    ) -> Iterator[Finding]:
        """Check an animation controller against the entity that names it at `place`."""
        for _, state in controller["states"].members():
            missing = [name for name, *_ in conditional_names(state["animations"]) if name.lower() not in short_names]
            if missing:
                template = 'This controller plays {names}, which the entity\'s table "animations" lacks.'
                remedy = "Add them to the table, or take them out of the controller."
                finding = place.finding(template, codes.MAY_DANGLE, args={"names": listed(missing)}, remedy=remedy)
                yield with_nearest(finding, missing[0], short_names)
            for field in _EFFECT_FIELDS:
                yield from _check_effects(description, place, field, state[field].items(), parts)

    def _check_clip(self, description: Node, place: Node, clip: Node, parts: _Parts | None) -> Iterator[Finding]:
        """Check an animation against the entity that names it at `place`."""
        for field in _EFFECT_FIELDS:
            for _, at_one_time in clip[field].members():
                effects = at_one_time.items() if isinstance(at_one_time.value, list) else [at_one_time]
                yield from _check_effects(description, place, field, effects, parts)
        if parts and (missing := [name for name in clip["bones"].without(()) if name.lower() not in parts.bones]):
            template = '"{clip}" moves {bones}, which the model lacks, so that motion will not show.'
            finding = place.finding(template, codes.UNUSED_TRACK, args={"clip": place.text(), "bones": listed(missing)})
            yield with_nearest(finding, missing[0], parts.bones)

    def _parts_of(self, description: Node) -> _Parts | None:
        """Return what an entity's geometries have. Return None if any is unknown, as that might have anything."""
        found = [self._parts_of_geometry(name.text().lower()) for _, name in description["geometry"].members()]
        known = [parts for parts in found if parts]
        if not known or len(known) < len(found):
            return None
        return _Parts(
            {name for parts in known for name in parts.bones}, {name for parts in known for name in parts.locators}
        )

    def _read_parts(self, name: str) -> _Parts | None:
        entry = self._geometry_named(name)
        if entry is None:
            return None
        try:
            bones = [bone for member in ancestry(entry, self._geometry_named) for bone in member.node["bones"].items()]
            locators = {name.lower() for bone in bones for name in bone["locators"].without(())}
            return _Parts({bone["name"].text().lower() for bone in bones}, locators)
        except BlockrigError:
            return None

    def _geometry_named(self, name: str) -> GeometryEntry | None:
        definition = self._pack.find("models", name)
        return definition.geometry if definition else None


def _check_effects(
    description: Node, place: Node, field: str, effects: Iterable[Node], parts: _Parts | None
) -> Iterator[Finding]:
    """Check the sounds or particles that the clip or controller at `place` starts. `field` says which they are."""
    for entry in effects:
        effect, locator = entry["effect"].text(""), entry["locator"].text("")
        if effect and effect.lower() not in _short_names(description[field]):
            template = '"{name}" starts the effect "{effect}", which the table "{table}" lacks, so nothing will play.'
            args = {"name": place.text(), "effect": effect, "table": field}
            remedy = "Add it to that table. In Blender, set the event's Game's Name and export again."
            finding = place.finding(template, codes.EFFECT_NOT_MAPPED, args=args, remedy=remedy)
            yield with_nearest(finding, effect, _short_names(description[field]))
        if parts and locator and locator.lower() not in parts.locators:
            template = '"{name}" starts an effect at the locator "{locator}", which the model lacks.'
            args = {"name": place.text(), "locator": locator}
            remedy = "Correct the locator's name, or add the locator to the model."
            finding = place.finding(template, codes.UNKNOWN_LOCATOR, args=args, remedy=remedy)
            yield with_nearest(finding, locator, parts.locators)


def _played_by(controller: Node) -> list[str]:
    """Return the short names of what the states of an animation controller play."""
    return [name for _, state in controller["states"].members() for name, *_ in conditional_names(state["animations"])]


def _as_warning(finding: Finding) -> Finding:
    """Return a finding for a fault that the entity works in spite of."""
    return replace(finding, severity=Severity.WARNING)


def _short_names(table: Node) -> set[str]:
    return {name.lower() for name in table.without(())}
