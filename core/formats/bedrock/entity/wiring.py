"""The parts of an entity or an attachable that list its clips and effects, and say when the clips play."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .... import names
from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....model import clip_roles
from ....model.clip import Loop
from ....report import codes
from ....report.findings import Finding
from ..animation.events import EVENT_FIELDS
from ..animation.settings import BedrockClip, Event, EventKind
from ..check import conditional_names

GENERATED_CLIPS = ".generated.animation.json"
"""The end of the name of the file with those of a model's clips that no action stands for."""


class _UnlinkedEffect(NamedTuple):
    """An event whose effect stands for no sound or particle of the game."""

    kind: EventKind
    effect: str
    clip: str


@dataclass
class Wiring:
    """The wiring of one definition, to which the clips of each of its geometries are added."""

    is_taken: Callable[[str], bool]
    """Tells whether somebody else has a clip or a controller of some identifier."""
    animations: dict[str, str] = field(default_factory=dict)
    """The identifier of each clip and animation controller, by its short name."""
    animate: list[str | Json] = field(default_factory=list)
    """The script "animate". Each entry is a short name that always plays, or an object of one with its condition."""
    root_controllers: list[str | Json] = field(default_factory=list)
    """The field "animation_controllers" of format 1.8.0. Each entry has a controller's identifier by a short name."""
    is_legacy: bool = False
    """Whether the definition's format has no script "animate", so that each clip needs a controller."""
    controllers: Json = field(default_factory=dict)
    """The animation controllers to write, by their identifiers."""
    own_clips: Json = field(default_factory=dict)
    """The clips to write that no action stands for, such as the look of a head, by their identifiers."""
    pre_animation: list[str] = field(default_factory=list)
    """The lines to add to the script "pre_animation"."""
    effects: dict[str, dict[str, str]] = field(default_factory=dict)
    """The fields "sound_effects" and "particle_effects", each with the game's ids by their short names."""
    is_imported: bool = False
    _unlinked: list[_UnlinkedEffect] = field(default_factory=list)

    @classmethod
    def of(cls, description: Node, is_legacy: bool, is_taken: Callable[[str], bool]) -> "Wiring":
        """Return the wiring of an imported description, or an empty one if the node is missing."""
        return cls(
            is_taken,
            animations={short_name: name.text() for short_name, name in description["animations"].members()},
            animate=[entry.value for entry in description["scripts"]["animate"].items()],
            root_controllers=[entry.value for entry in description["animation_controllers"].items()],
            is_legacy=is_legacy,
            effects={key: description[key].without(()) for key in ("sound_effects", "particle_effects")},
            is_imported=bool(description),
        )

    @staticmethod
    def played_by(controller: Node) -> list[str]:
        """Return the short names, in lower case, of all that an animation controller plays in any state."""
        states = [state for _, state in controller["states"].members()]
        return sorted({name.lower() for state in states for name, *_ in conditional_names(state["animations"])})

    def drop(self, identifiers: Collection[str]) -> list[str]:
        """Remove the clips and controllers that have these identifiers in lower case, and return their short names."""
        dropped = [short_name for short_name, name in self.animations.items() if name.lower() in identifiers]
        for short_name in dropped:
            del self.animations[short_name]
        self.animate = without_entries(self.animate, dropped)
        roots = [entry for entry in self.root_controllers if isinstance(entry, dict)]
        gone = [name for entry in roots for name, each in entry.items() if str(each).lower() in identifiers]
        self.root_controllers = without_entries(self.root_controllers, gone)
        return dropped

    def list_clips(self, model: str, clips: dict[str, BedrockClip]) -> dict[str, BedrockClip]:
        """List the clips of one geometry, given by their identifiers. Return those still to play, by their short names.

        A clip that an imported definition lists already keeps its wiring, unless it has a Play When.
        """
        listed_as = {identifier.lower(): short_name for short_name, identifier in self.animations.items()}
        to_play = {}
        for identifier, clip in clips.items():
            self.add_effects(clip.format_settings.events, clip.source)
            short_name = listed_as.get(identifier.lower())
            if short_name is None or clip.format_settings.condition:
                short_name = short_name or self._free_short_name(clip_roles.own_name(clip.name), model)
                self.animations.setdefault(short_name, identifier)
                self._stop_playing(short_name)
                to_play[short_name] = clip
        return to_play

    def play(self, short_name: str, model: str, condition: str, clip: BedrockClip | None = None) -> None:
        """Have a listed clip play while a condition holds. An empty one always does."""
        entry: str | Json = {short_name: condition} if condition else short_name
        if clip and clip.format_settings.condition not in ("", "1") and clip.loop is not Loop.LOOP:
            # A condition in "animate" only fades a clip in and out, so the clip would play once and never again.
            controller = _restarting_controller(short_name, condition)
        elif self.is_legacy:
            controller = {"initial_state": "default", "states": {"default": {"animations": [entry]}}}
        else:
            self.animate.append(entry)
            return
        identifier = self._free_identifier(f"controller.animation.{model}.{names.legal(short_name, 'clip')}")
        self.controllers[identifier] = controller
        if self.is_legacy:
            self.root_controllers.append({f"{short_name}_controller": identifier})
        else:
            self.animations[f"{short_name}_controller"] = identifier
            self.animate.append(f"{short_name}_controller")

    def add_controller(self, name: str, model: str, controller: Json) -> str:
        """List a controller that is written along with the definition, and return its short name."""
        identifier = self._free_identifier(f"controller.animation.{model}.{name}", self.identifiers)
        self.controllers[identifier] = controller
        short_name = self._free_short_name(f"{name}_states", model)
        self.animations[short_name] = identifier
        return short_name

    def replace_controller(self, old: str, model: str, controller: Json) -> str:
        """List a controller of the model's own wherever the one with the identifier `old` is. Return its identifier."""
        name = names.legal(names.last_part(old), "states")
        new = self._free_identifier(f"controller.animation.{model}.{name}", self.identifiers)
        self.controllers[new] = controller

        def replaced(table: Json) -> Json:
            return {short_name: new if str(each).lower() == old.lower() else each for short_name, each in table.items()}

        self.animations = replaced(self.animations)
        self.root_controllers = [replaced(each) if isinstance(each, dict) else each for each in self.root_controllers]
        return new

    def short_name_of(self, identifier: str, usual: str = "") -> str:
        """Return the name by which a clip or a controller is listed, or an empty string. Of several, `usual` wins."""
        found = [short_name for short_name, each in self.animations.items() if each.lower() == identifier.lower()]
        return usual if usual.lower() in map(str.lower, found) else next(iter(found), "")

    def run(self, short_name: str, model: str, condition: str) -> None:
        """Have a listed controller run while a condition holds. An empty one always does."""
        if self.is_legacy and not condition:
            self.root_controllers.append({short_name: self.animations.pop(short_name)})
        else:
            self.play(short_name, model, condition)

    def add_own_clip(self, name: str, model: str, clip: Json) -> str:
        """List a clip that no action stands for, and return its short name."""
        identifier = self._free_identifier(f"animation.{model}.{name}", self.identifiers)
        self.own_clips[identifier] = clip
        short_name = self._free_short_name(name, model)
        self.animations[short_name] = identifier
        return short_name

    @property
    def identifiers(self) -> set[str]:
        """The lower-case identifiers of all the clips and controllers that are listed."""
        of_roots = [text.value for text in Node(self.root_controllers, NOWHERE).texts()]
        return {identifier.lower() for identifier in (*self.animations.values(), *of_roots)}

    def findings(self, description: Node) -> Iterator[Finding]:
        """Yield warnings about the description as it will be written, with its hand edits."""
        for kind, effect, clip in self._unlinked:
            if description[EVENT_FIELDS[kind]][effect]:
                continue
            if kind is EventKind.SOUND:
                template = (
                    'The sound event "{effect}" of "{clip}" is not linked to a Minecraft sound, so nothing will play.'
                )
                remedy = "In the clip's Events, set Game's Name to a sound id, such as mob.cat.meow."
            else:
                template = (
                    'The particle event "{effect}" of "{clip}" is not linked to a particle, so nothing will show.'
                )
                remedy = "In the clip's Events, set Game's Name to a particle id, such as minecraft:heart_particle."
            yield codes.EFFECT_NOT_MAPPED(template, args={"effect": effect, "clip": clip}, remedy=remedy, clip=clip)

        known = {short_name.lower() for short_name, _ in description["animations"].members()}
        for name, entry, _ in conditional_names(description["scripts"]["animate"]):
            if name.lower() not in known:
                template = 'This entry plays "{name}", but the entity no longer has a clip of that name.'
                remedy = "Correct or delete the entry in the file, or export a clip of that name."
                yield entry.finding(template, codes.MAY_DANGLE, args={"name": name}, remedy=remedy)

    def _free_identifier(self, identifier: str, listed: Collection[str] = ()) -> str:
        while identifier in listed or identifier in self.controllers or self.is_taken(identifier):
            identifier += ".own"
        return identifier

    def _free_short_name(self, name: str, model: str) -> str:
        short_name = names.legal(name, "clip", dots=False)
        while short_name in map(str.lower, self.animations):
            short_name = f"{names.legal(model, 'model', dots=False)}_{short_name}"
        return short_name

    def _stop_playing(self, short_name: str) -> None:
        """Remove the entries of "animate" that play a clip, or the controller that restarts it."""
        self.animate = without_entries(self.animate, [short_name, f"{short_name}_controller"])
        self.root_controllers = without_entries(self.root_controllers, [f"{short_name}_controller"])

    def add_effects(self, events: Iterable[Event], source: str) -> None:
        """Link the effects of some events to the game's. `source` is the name of their clip or state."""
        for event in events:
            if event.kind is EventKind.TIMELINE or not event.effect:
                continue
            table = self.effects.get(EVENT_FIELDS[event.kind], {})
            if self.is_imported and not event.effect_id and event.effect.lower() in map(str.lower, table):
                continue
            # An effect that is named like an id of the game, such as "mob.cat.meow", stands for itself.
            if event.effect_id or re.search("[.:]", event.effect):
                self.effects.setdefault(EVENT_FIELDS[event.kind], {})[event.effect] = event.effect_id or event.effect
            else:
                self._unlinked.append(_UnlinkedEffect(event.kind, event.effect, source))


def without_entries(entries: list[str | Json], short_names: Collection[str]) -> list[str | Json]:
    """Return a list such as `["idle", {"walk": "q.is_moving"}]` without the entries for these short names."""
    unwanted = {short_name.lower() for short_name in short_names}
    kept: list[str | Json] = []
    for entry in entries:
        if not isinstance(entry, dict):
            kept += [] if str(entry).lower() in unwanted else [entry]
        elif rest := {name: value for name, value in entry.items() if name.lower() not in unwanted}:
            kept.append(rest)
    return kept


def _restarting_controller(short_name: str, condition: str) -> Json:
    """Return an animation controller that starts a clip anew each time that the condition comes true."""
    states = {
        "default": {"transitions": [{"playing": condition}]},
        "playing": {"animations": [short_name], "transitions": [{"default": f"!({condition})"}]},
    }
    return {"initial_state": "default", "states": states}
