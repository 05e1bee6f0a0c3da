"""When each clip of an entity or attachable plays, and what its effects stand for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model.clip import Loop
from ....molang.lint import all_of, condition_fault, negated
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ..animation.events import EVENT_FIELDS
from ..animation.settings import BedrockClip, EventKind
from ..check import conditional_names

_MOVING = "query.modified_move_speed > 0.01"
_GUESSES = {
    "idle": "",
    "walk": _MOVING,
    "move": _MOVING,
    "run": "query.is_sprinting",
    "sprint": "query.is_sprinting",
    "sneak": "query.is_sneaking",
    "swim": "query.is_in_water",
    "fly": "!query.is_on_ground",
    "sit": "query.is_sitting",
    "sleep": "query.is_sleeping",
}
_VIEWS = {"FIRST": "context.is_first_person", "THIRD": "!context.is_first_person"}


@dataclass
class Wiring:
    animations: dict[str, str] = field(default_factory=dict)
    animate: list[str | Json] = field(default_factory=list)
    controllers: Json = field(default_factory=dict)
    effects: dict[str, dict[str, str]] = field(default_factory=dict)
    """By the description's field, then by short name."""
    unmapped: list[tuple[str, str, str]] = field(default_factory=list)
    """The field, short name and clip of each effect that stands for nothing."""
    is_imported: bool = False

    @classmethod
    def of(cls, description: Node) -> "Wiring":
        """That of an imported entity. Its clips stay as they were wired, unless they get a Play When."""
        animations = {short: name.text() for short, name in description["animations"].members()}
        effects = {key: description[key].without(()) for key in ("sound_effects", "particle_effects")}
        return cls(
            animations,
            [each.value for each in description["scripts"]["animate"].items()],
            {},
            effects,
            is_imported=bool(description),
        )

    def add(
        self, model: str, clips: dict[str, BedrockClip], shown_when: str, is_attachable: bool, report: Report
    ) -> None:
        """`clips` are one geometry's, by identifier, and play only while `shown_when` holds."""
        for clip in clips.values():
            self._add_effects(clip)
        known = {identifier: short for short, identifier in self.animations.items()}
        clips = {name: clip for name, clip in clips.items() if name not in known or clip.format_settings.condition}
        conditions = _conditions(list(clips.values()), is_attachable, not self.is_imported, report)
        for (identifier, clip), condition in zip(clips.items(), conditions, strict=True):
            short = known.get(identifier) or self._free_name(names.legal(_own_name(clip), "clip", dots=False), model)
            self.animations[short] = identifier
            restarter = f"{short}_controller"
            self.animate = [
                each
                for each in self.animate
                if not {short, restarter} & {*(each if isinstance(each, dict) else [each])}
            ]
            if condition is None:
                continue
            view = _VIEWS.get(view_of(clip), "") if is_attachable else ""
            whole = all_of([shown_when, view, condition])
            if clip.format_settings.condition not in ("", "1") and clip.loop is not Loop.LOOP:
                controller = f"controller.animation.{model}.{short}"
                self.controllers[controller] = _restarting(short, whole)
                self.animations[restarter] = controller
                self.animate.append(restarter)
            else:
                self.animate.append({short: whole} if whole else short)

    def findings(self, description: Node) -> Iterator[Finding]:
        """On the definition as it will be, hand edits included."""
        for key, effect, clip in self.unmapped:
            if not description[key][effect]:
                message = f'The effect "{effect}" of "{clip}" stands for no {key.partition("_")[0]} of the game\'s.'
                yield codes.EFFECT_NOT_MAPPED(message, clip=clip)
        known = {short.lower() for short, _ in description["animations"].members()}
        for name, place, _ in conditional_names(description["scripts"]["animate"]):
            if name.lower() not in known:
                yield place.finding(f'This plays "{name}", which is no longer a clip.', codes.MAY_DANGLE)

    def _free_name(self, name: str, model: str) -> str:
        while name in self.animations:
            name = f"{names.legal(model, 'model', dots=False)}_{name}"
        return name

    def _add_effects(self, clip: BedrockClip) -> None:
        for event in clip.format_settings.events:
            if event.kind is EventKind.TIMELINE or not event.effect:
                continue
            key, is_whole_name = EVENT_FIELDS[event.kind], re.search("[.:]", event.effect)
            if target := event.effect_id or (event.effect if is_whole_name else ""):
                self.effects.setdefault(key, {})[event.effect] = target
            else:
                self.unmapped.append((key, event.effect, clip.source))


def view_of(clip: BedrockClip) -> str:
    if clip.format_settings.view != "AUTO":
        return clip.format_settings.view
    words = set(_words(clip.name))
    first, third = {"first", "firstperson", "1st", "fp"}, {"third", "thirdperson", "3rd", "tp"}
    return "FIRST" if words & first else "THIRD" if words & third else "BOTH"


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _own_name(clip: BedrockClip) -> str:
    return clip.name.split(".", 2)[-1] if clip.name.startswith("animation.") else clip.name


def _state_of(clip: BedrockClip) -> str | None:
    """The condition that its name suggests."""
    return next((_GUESSES[word] for word in _words(_own_name(clip)) if word in _GUESSES), None)


def _conditions(
    clips: Sequence[BedrockClip], is_attachable: bool, may_fall_back: bool, report: Report
) -> list[str | None]:
    """None for a clip that is only listed.

    The game adds clips up, and Blender shows each alone. So a state goes to one clip, and gives way to later states.
    """
    order = list(dict.fromkeys(_GUESSES.values()))
    owners: dict[tuple[str, int], BedrockClip] = {}
    for clip in sorted(clips, key=lambda clip: not clip.format_settings.condition):
        view, state = view_of(clip) if is_attachable else "BOTH", _state_of(clip)
        if state is not None or (view != "BOTH" and not clip.format_settings.condition):
            owners.setdefault((view, order.index(state or "")), clip)
    found = {clip.source: clip.format_settings.condition or None for clip in clips}
    for (view, rank), clip in owners.items():
        rivals = [
            owners[key].format_settings.condition or order[key[1]]
            for key in sorted(owners)
            if key[0] == view and key[1] > rank
        ]
        found[clip.source] = clip.format_settings.condition or all_of([order[rank], *negated(rivals)])
    if clips and may_fall_back and all(condition is None for condition in found.values()):
        found[next((clip for clip in clips if clip.loop is Loop.LOOP), clips[0]).source] = ""
    report.add(*_findings(clips, found))
    return list(found.values())


def _findings(clips: Sequence[BedrockClip], conditions: dict[str, str | None]) -> Iterator[Finding]:
    for clip in clips:
        if clip.format_settings.condition and (fault := condition_fault(clip.format_settings.condition)):
            yield codes.BAD_MOLANG(f'Play When of "{clip.source}" cannot be used: {fault}.', clip=clip.source)
        elif conditions[clip.source] is not None and not clip.format_settings.condition and clip.loop is Loop.ONCE:
            yield codes.PLAYS_ONCE(f'"{clip.source}" does not loop, so it plays only the first time.', clip=clip.source)
    if silent := [name for name, condition in conditions.items() if condition is None]:
        yield codes.NO_CONDITION(
            f"Only /playanimation or a controller of yours plays {listed(silent)}.", clip=silent[0]
        )


def _restarting(short: str, condition: str) -> Json:
    """A condition in `animate` only fades a clip, which would then play once and never again."""
    states = {
        "default": {"transitions": [{"playing": condition}]},
        "playing": {"animations": [short], "transitions": [{"default": f"!({condition})"}]},
    }
    return {"initial_state": "default", "states": states}
