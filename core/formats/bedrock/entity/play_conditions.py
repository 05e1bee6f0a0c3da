"""Decides when each clip of an entity or an attachable plays, and links its effects to the game's."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model import clip_roles
from ....model.clip import Loop
from ....model.clip_roles import Role
from ....molang.lint import all_of, condition_fault, negated
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ..animation.events import EVENT_FIELDS
from ..animation.settings import BedrockClip, EventKind
from ..check import conditional_names

_CONDITIONS = {
    Role.IDLE: "",
    Role.WALK: "query.modified_move_speed > 0.01",
    Role.RUN: "query.is_sprinting",
    Role.SNEAK: "query.is_sneaking",
    Role.SWIM: "query.is_in_water",
    Role.FLY: "!query.is_on_ground",
    Role.SIT: "query.is_sitting",
    Role.SLEEP: "query.is_sleeping",
}
"""The condition of each state that a clip's name can suggest."""
_VIEW_CONDITIONS = {"FIRST": "context.is_first_person", "THIRD": "!context.is_first_person"}


class _UnlinkedEffect(NamedTuple):
    """An event whose effect stands for no sound or particle of the game."""

    kind: EventKind
    effect: str
    clip: str


@dataclass
class Wiring:
    """The parts of a definition that list its clips and effects, and say when the clips play."""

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
    effects: dict[str, dict[str, str]] = field(default_factory=dict)
    """The fields "sound_effects" and "particle_effects", each with the game's ids by their short names."""
    is_imported: bool = False
    _unlinked: list[_UnlinkedEffect] = field(default_factory=list)

    @classmethod
    def of(cls, description: Node, is_legacy: bool) -> "Wiring":
        """Return the wiring of an imported description, or an empty one if the node is missing."""
        return cls(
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
        """Remove the clips that have these identifiers in lower case, and return their short names."""
        dropped = [short_name for short_name, name in self.animations.items() if name.lower() in identifiers]
        for short_name in dropped:
            del self.animations[short_name]
        self.animate = without_entries(self.animate, dropped)
        return dropped

    def add(
        self,
        model: str,
        clips: dict[str, BedrockClip],
        shown_when: str,
        is_attachable: bool,
        is_taken: Callable[[str], bool],
        report: Report,
    ) -> None:
        """Add the clips of one geometry, given by their identifiers. They play only while `shown_when` holds.

        A clip that an imported definition lists already keeps its wiring, unless it has a Play When. `is_taken`
        tells whether somebody else has a controller of some identifier.
        """
        for clip in clips.values():
            self._add_effects(clip)
        listed_as = {identifier.lower(): short_name for short_name, identifier in self.animations.items()}
        to_wire = {
            identifier: clip
            for identifier, clip in clips.items()
            if identifier.lower() not in listed_as or clip.format_settings.condition
        }
        conditions = _conditions(list(to_wire.values()), is_attachable, must_play_one=not self.is_imported)
        report.add(*_condition_findings(list(to_wire.values()), conditions))

        for identifier, clip in to_wire.items():
            short_name = listed_as.get(identifier.lower()) or self._free_short_name(clip, model)
            self.animations.setdefault(short_name, identifier)
            self._stop_playing(short_name)
            condition = conditions[clip.source]
            if condition is not None:
                view_condition = _VIEW_CONDITIONS.get(view_of(clip), "") if is_attachable else ""
                self._play(short_name, clip, model, all_of([shown_when, view_condition, condition]), is_taken)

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

    def _free_short_name(self, clip: BedrockClip, model: str) -> str:
        short_name = names.legal(clip_roles.own_name(clip.name), "clip", dots=False)
        while short_name in map(str.lower, self.animations):
            short_name = f"{names.legal(model, 'model', dots=False)}_{short_name}"
        return short_name

    def _stop_playing(self, short_name: str) -> None:
        """Remove the entries of "animate" that play a clip, or the controller that restarts it."""
        self.animate = without_entries(self.animate, [short_name, f"{short_name}_controller"])
        self.root_controllers = without_entries(self.root_controllers, [f"{short_name}_controller"])

    def _play(
        self, short_name: str, clip: BedrockClip, model: str, condition: str, is_taken: Callable[[str], bool]
    ) -> None:
        entry: str | Json = {short_name: condition} if condition else short_name
        if clip.format_settings.condition not in ("", "1") and clip.loop is not Loop.LOOP:
            # A condition in "animate" only fades a clip in and out, so the clip would play once and never again.
            controller = _restarting_controller(short_name, condition)
        elif self.is_legacy:
            controller = {"initial_state": "default", "states": {"default": {"animations": [entry]}}}
        else:
            self.animate.append(entry)
            return
        identifier = f"controller.animation.{model}.{names.legal(short_name, 'clip')}"
        while is_taken(identifier):
            identifier += ".own"
        self.controllers[identifier] = controller
        if self.is_legacy:
            self.root_controllers.append({f"{short_name}_controller": identifier})
        else:
            self.animations[f"{short_name}_controller"] = identifier
            self.animate.append(f"{short_name}_controller")

    def _add_effects(self, clip: BedrockClip) -> None:
        for event in clip.format_settings.events:
            if event.kind is EventKind.TIMELINE or not event.effect:
                continue
            table = self.effects.get(EVENT_FIELDS[event.kind], {})
            if self.is_imported and not event.effect_id and event.effect.lower() in map(str.lower, table):
                continue
            # An effect that is named like an id of the game, such as "mob.cat.meow", stands for itself.
            if event.effect_id or re.search("[.:]", event.effect):
                self.effects.setdefault(EVENT_FIELDS[event.kind], {})[event.effect] = event.effect_id or event.effect
            else:
                self._unlinked.append(_UnlinkedEffect(event.kind, event.effect, clip.source))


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


def view_of(clip: BedrockClip) -> str:
    """Return "FIRST", "THIRD" or "BOTH": the view in which an attachable's clip plays, as set or as its name says."""
    if clip.format_settings.view != "AUTO":
        return clip.format_settings.view
    words = set(clip_roles.words_of(clip.name))
    if words & {"first", "firstperson", "1st", "fp"}:
        return "FIRST"
    if words & {"third", "thirdperson", "3rd", "tp"}:
        return "THIRD"
    return "BOTH"


def _state_of(clip: BedrockClip) -> Role | None:
    """Return the state that the clip's name suggests, if any."""
    # Auto loops the clip of a state, so one that it leaves to play once is something else, such as "run_attack".
    if clip.loop is Loop.ONCE and clip.loop_is_guessed and not clip_roles.is_lasting(clip.name):
        return None
    return clip_roles.role_of(clip.name)


def _precedence(clip: BedrockClip) -> tuple[bool, bool]:
    """Return a key by which the winner of a state sorts first: one with a Play When, then "walk" before "walking"."""
    is_other_form = clip_roles.role_of(clip.name) is not None and not clip_roles.names_role_plainly(clip.name)
    return not clip.format_settings.condition, is_other_form


def _conditions(clips: Sequence[BedrockClip], is_attachable: bool, must_play_one: bool) -> dict[str, str | None]:
    """Return the Molang condition of each clip, by its action. "" means always, and None means that nothing plays it.

    The game adds up the clips that play, but Blender shows each one alone. So in each view, a state has only one clip,
    and that clip stops while the clip of a later state plays.
    """
    clip_of_state: dict[tuple[str, Role], BedrockClip] = {}
    for clip in sorted(clips, key=_precedence):
        view = view_of(clip) if is_attachable else "BOTH"
        state = _state_of(clip)
        if state is None and view != "BOTH" and not clip.format_settings.condition:
            # A clip that is only named after a view is the pose in which the item is held there.
            state = Role.IDLE
        if state is not None:
            clip_of_state.setdefault((view, state), clip)

    conditions = {clip.source: clip.format_settings.condition or None for clip in clips}
    states = list(Role)
    for (view, state), clip in clip_of_state.items():
        if clip.format_settings.condition:
            continue
        later_conditions = [
            clip_of_state[view, later].format_settings.condition or _CONDITIONS[later]
            for later in states[states.index(state) + 1 :]
            if (view, later) in clip_of_state
        ]
        conditions[clip.source] = all_of([_CONDITIONS[state], *negated(later_conditions)])

    if clips and must_play_one and all(condition is None for condition in conditions.values()):
        looping = [clip for clip in clips if clip.loop is Loop.LOOP]
        conditions[(looping or clips)[0].source] = ""
    return conditions


def _condition_findings(clips: Sequence[BedrockClip], conditions: dict[str, str | None]) -> Iterator[Finding]:
    for clip in clips:
        play_when = clip.format_settings.condition
        if play_when and (fault := condition_fault(play_when)):
            template = 'Play When of "{clip}" is not a Molang condition. {reason}'
            yield codes.BAD_MOLANG(template, args={"clip": clip.source, "reason": fault}, clip=clip.source)
        elif not play_when and conditions[clip.source] is not None and clip.loop is Loop.ONCE:
            template = 'The clip "{clip}" does not loop, so the game will play it only the first time.'
            yield codes.PLAYS_ONCE(template, args={"clip": clip.source}, clip=clip.source)
    if never_played := [name for name, condition in conditions.items() if condition is None]:
        template = "These clips will play only through /playanimation or a controller of your own: {clips}."
        yield codes.NO_CONDITION(template, args={"clips": listed(never_played)}, clip=never_played[0])


def _restarting_controller(short_name: str, condition: str) -> Json:
    """Return an animation controller that starts a clip anew each time that the condition comes true."""
    states = {
        "default": {"transitions": [{"playing": condition}]},
        "playing": {"animations": [short_name], "transitions": [{"default": f"!({condition})"}]},
    }
    return {"initial_state": "default", "states": states}
