"""Decides when each clip of an attachable plays, and reports on the conditions of any definition's clips."""

from collections.abc import Collection, Iterator, Sequence

from ....model import clip_roles
from ....model.clip import Loop
from ....model.clip_roles import STATES, Role
from ....molang.lint import all_of, condition_fault, negated
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ..animation.settings import BedrockClip
from .wiring import Wiring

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
"""The condition of each state of the holder that a clip's name can suggest. A later state beats an earlier one."""
VIEW_CONDITIONS = {"FIRST": "context.is_first_person", "THIRD": "!context.is_first_person"}
_MOST_LISTED = 12


def play_on_attachable(
    wiring: Wiring, model: str, clips: dict[str, BedrockClip], shown_when: str, must_play_one: bool, report: Report
) -> dict[str, BedrockClip]:
    """Have the listed clips of an attachable, given by their short names, play while `shown_when` holds.

    Return those that something plays.
    """
    conditions = _conditions(list(clips.values()))
    if must_play_one and all(condition is None for condition in conditions.values()):
        conditions |= {clip.source: "" for clip in last_resort(clips).values()}
    for short_name, clip in clips.items():
        condition = conditions[clip.source]
        if condition is not None:
            view_condition = VIEW_CONDITIONS.get(view_of(clip), "")
            wiring.play(short_name, model, all_of([shown_when, view_condition, condition]), clip)
            report.add(*condition_findings(clip))
    report.add(*unplayed_findings([name for name, condition in conditions.items() if condition is None]))
    return {short_name: clip for short_name, clip in clips.items() if conditions[clip.source] is not None}


def last_resort(clips: dict[str, BedrockClip]) -> dict[str, BedrockClip]:
    """Return the one of the clips that plays all the time if nothing else would play, or none."""
    allowed = [name for name, clip in clips.items() if not clip.format_settings.has_no_role]
    looping = [name for name in allowed if clips[name].loop is Loop.LOOP]
    return {name: clips[name] for name in (looping or allowed)[:1]}


def condition_findings(clip: BedrockClip) -> Iterator[Finding]:
    """Yield a finding if a clip that the script "animate" plays has a wrong Play When, or would play only once."""
    play_when = clip.format_settings.condition
    if play_when and (fault := condition_fault(play_when)):
        template = 'Play When of "{clip}" is not a Molang condition. {reason}'
        yield codes.BAD_MOLANG(template, args={"clip": clip.source, "reason": fault}, clip=clip.source)
    elif not play_when and clip.loop is Loop.ONCE:
        template = 'The clip "{clip}" does not loop, so the game will play it only the first time.'
        yield codes.PLAYS_ONCE(template, args={"clip": clip.source}, clip=clip.source)


def unplayed_findings(names: Collection[str]) -> Iterator[Finding]:
    """Yield a note that nothing plays the clips of these names, if there are any."""
    if names:
        template = "These clips will play only through /playanimation or a controller of your own: {clips}."
        yield codes.NO_CONDITION(template, args={"clips": listed(names, _MOST_LISTED)}, clip=next(iter(names)))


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
    settings = clip.format_settings
    if settings.has_no_role:
        return None
    if settings.role in STATES:
        return settings.role
    # Auto loops the clip of a state, so one that it leaves to play once is something else, such as "run_attack".
    if clip.loop is Loop.ONCE and clip.loop_is_guessed and not clip_roles.is_lasting(clip.name):
        return None
    return clip_roles.state_named_in(clip.name)


def _precedence(clip: BedrockClip) -> tuple[bool, bool]:
    """Return a key by which the winner of a state sorts first: one with a Play When, then "walk" before "walking"."""
    is_other_form = clip_roles.state_named_in(clip.name) is not None and not clip_roles.names_state_plainly(clip.name)
    return not clip.format_settings.condition, is_other_form


def _conditions(clips: Sequence[BedrockClip]) -> dict[str, str | None]:
    """Return the Molang condition of each clip, by its action. "" means always, and None means that nothing plays it.

    The game adds up the clips that play, but Blender shows each one alone. So in each view, a state has only one clip,
    and that clip stops while the clip of a later state plays.
    """
    clip_of_state: dict[tuple[str, Role], BedrockClip] = {}
    for clip in sorted(clips, key=_precedence):
        view = view_of(clip)
        state = _state_of(clip)
        if state is None and view != "BOTH" and not clip.format_settings.condition:
            # A clip that is only named after a view is the pose in which the item is held there.
            state = Role.IDLE
        if state is not None:
            clip_of_state.setdefault((view, state), clip)

    conditions = {clip.source: clip.format_settings.condition or None for clip in clips}
    for (view, state), clip in clip_of_state.items():
        if clip.format_settings.condition:
            continue
        later_conditions = [
            clip_of_state[view, later].format_settings.condition or _CONDITIONS[later]
            for later in STATES[STATES.index(state) + 1 :]
            if (view, later) in clip_of_state
        ]
        conditions[clip.source] = all_of([_CONDITIONS[state], *negated(later_conditions)])

    return conditions
