"""Has the clips of one of a mob's geometries play by their roles, with the look of its head on top."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ....files.json_read import Json
from ....model import clip_roles
from ....model.clip_roles import Role
from ....molang.lint import all_of
from ....report import codes
from ....report.findings import Finding
from ..animation.player import BoneTable
from ..animation.settings import BedrockClip
from ..entity.play_conditions import condition_findings, last_resort, unplayed_findings
from ..entity.wiring import Wiring
from . import conditions
from .clip_fields import CLOCK, spins
from .look import Look, guessed_head, look_clip, reads_target
from .masks import Masks
from .role_controllers import (
    ACTS,
    BY_PRIORITY,
    RoleClip,
    act_controller,
    move_controller,
    switch_controller,
    usual_condition,
)

CONTROLLER_NAMES = ("move", "act", "layers", "look")
"""The last parts of the identifiers of the controllers that the roles can get."""
LOOK_CLIP = "look_at_target"


@dataclass(frozen=True)
class MobModel:
    """One geometry of a mob, with its clips as the pack will hold them. Clips are given by their identifiers."""

    name: str
    armature: str
    bones: BoneTable
    clips: dict[str, BedrockClip]
    contents: Mapping[str, Any]
    """The JSON of each clip."""
    shown_when: str
    look: Look
    by_hand: Mapping[str, str]
    """The clips that a hand edit of the entity plays, each with its condition, which is empty if it is unknown."""


class RoleWiring:
    """Adds one geometry's clips to a mob's wiring. The methods are called in the order in which the clips add up."""

    def __init__(
        self, wiring: Wiring, model: MobModel, listed: dict[str, BedrockClip], in_graphs: Collection[str], masks: Masks
    ) -> None:
        """`listed` has the clips that are still to play by their short names. A graph plays those `in_graphs`."""
        self._wiring = wiring
        self._model = model
        self._masks = masks
        self._by_hand = {
            short_name: model.by_hand[wiring.animations[short_name]]
            for short_name, clip in listed.items()
            if wiring.animations[short_name] in model.by_hand and not clip.format_settings.condition
        }
        self._listed = listed
        self._unplayed = {
            short_name: clip
            for short_name, clip in listed.items()
            if clip.format_settings.condition or not (short_name in self._by_hand or short_name in in_graphs)
        }
        self._roles = {role for clip in model.clips.values() if (role := clip.format_settings.role)}
        own = {wiring.animations[short_name].lower() for short_name in listed}
        self._imported = {
            clip.format_settings.role: clip.source
            for identifier, clip in model.clips.items()
            if identifier.lower() not in own and clip.format_settings.role not in (None, Role.LAYER, Role.OCCASIONAL)
        }
        """For some roles, a clip that the imported entity plays in a way of its own."""

    def play_roles(self) -> list[Finding]:
        """Add the controllers for the clips that have a role and no Play When. Return what they cannot play."""
        wiring, model = self._wiring, self._model
        findings = self._leave_out_second_clips()
        role_clips = [each for name, clip in sorted(self._listed.items()) if (each := self._role_clip(name, clip))]
        own = [clip for clip in role_clips if not clip.own_condition]
        for clip in own:
            del self._unplayed[clip.short_name]
        role_clips += [
            RoleClip(role.lower(), role, own_condition=usual_condition(role, self._roles))
            for role in BY_PRIORITY
            if role in self._imported and role is not Role.IDLE
        ]

        moving = [clip for clip in role_clips if clip.role in BY_PRIORITY]
        if len(moving) == 1 and moving[0].role is Role.IDLE and not moving[0].own_condition:
            wiring.play(moving[0].short_name, model.name, model.shown_when)
        elif move := move_controller(role_clips):
            self._run("move", move)
        if act := act_controller(role_clips):
            self._run("act", act)
        self._play_on_top("layers", [clip.short_name for clip in own if clip.role is Role.LAYER], [Role.DEATH])
        return findings

    def _leave_out_second_clips(self) -> list[Finding]:
        """Keep a new clip from playing on top of the imported one of its role, and return a warning for each."""
        findings = []
        for short_name, clip in list(self._unplayed.items()):
            if clip.format_settings.role in self._imported and not clip.format_settings.condition:
                del self._unplayed[short_name]
                template = 'The imported entity has "{other}" in the role of "{clip}" already, so that will not play.'
                remedy = "Put it into a state of one of the entity's graphs, under Clips > Advanced > States."
                args = {"clip": clip.source, "other": self._imported[clip.format_settings.role]}
                findings.append(codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, clip=clip.source))
        return findings

    def play_the_rest(self, must_play_one: bool) -> Iterator[Finding]:
        """Have the clips with a Play When play, and yield the findings about those and about all that nothing plays."""
        wiring, model = self._wiring, self._model
        playing = {name: clip for name, clip in self._unplayed.items() if clip.format_settings.condition}
        if must_play_one and not playing and len(self._unplayed) == len(self._listed):
            playing = last_resort(self._unplayed)
        for short_name, clip in playing.items():
            wiring.play(short_name, model.name, all_of([model.shown_when, clip.format_settings.condition]), clip)
            yield from condition_findings(clip)
        yield from unplayed_findings([clip.source for name, clip in self._unplayed.items() if name not in playing])

    def turn_head(self) -> Iterator[Finding]:
        """Add the look, and yield a warning if the user has asked for one that cannot be."""
        model, look = self._model, self._model.look
        is_asked_for = look.mode == "ON" or bool(look.bone)
        if look.mode == "OFF" or not (is_asked_for or self._needs_look()):
            return
        name = look.bone or guessed_head(model.bones.names)
        head = model.bones.index_of(name) if name else None
        if head is not None:
            short_name = self._wiring.add_own_clip(LOOK_CLIP, model.name, look_clip(model.bones, head, look))
            self._play_on_top("look", [short_name], [Role.DEATH, Role.SLEEP])
        elif look.bone:
            template = 'The head "{bone}" is not among the exported bones, so the mob will not look at anything.'
            yield codes.NO_HEAD(template, args={"bone": look.bone}, object=model.armature, bone=look.bone)
        elif is_asked_for:
            template = 'No bone of "{armature}" is named like a head, so the mob will not look at anything.'
            yield codes.NO_HEAD(template, args={"armature": model.armature}, object=model.armature)

    def _role_clip(self, short_name: str, clip: BedrockClip) -> RoleClip | None:
        settings = clip.format_settings
        if own_condition := settings.condition or self._by_hand.get(short_name):
            # "walk_angry" with a Play When takes the place of the walk, although its name alone gives it no role.
            role = settings.role
            if role is None and not settings.has_no_role and clip_roles.is_lasting(clip.name):
                role = clip_roles.state_named_in(clip.name)
            return RoleClip(short_name, role, own_condition=own_condition) if role else None
        if settings.role is None or short_name not in self._unplayed:
            return None
        content = self._model.contents.get(self._wiring.animations[short_name])
        has_end = isinstance(content, dict) and bool(content.get("animation_length")) and CLOCK not in content
        # The clips of an imported entity go on playing beneath a new one.
        covers_imported = self._wiring.is_imported and settings.role not in (Role.IDLE, Role.LAYER)
        mask = self._masks.short_name_for(short_name) if settings.role in ACTS or covers_imported else ""
        return RoleClip(short_name, settings.role, has_end, mask, spins(content))

    def _needs_look(self) -> bool:
        model = self._model
        with_molang = [model.contents.get(key) for key, clip in model.clips.items() if clip.format_settings.expressions]
        return not self._wiring.is_imported and not any(map(reads_target, with_molang))

    def _play_on_top(self, name: str, short_names: list[str], off_during: list[Role]) -> None:
        """Have clips play all the time, but for those of the roles `off_during` that the mob has."""
        stops = {Role.DEATH: f"!({conditions.ALIVE})", Role.SLEEP: conditions.SLEEPING}
        off_when = [stops[role] for role in off_during if role in self._roles]
        if short_names and off_when:
            self._run(name, switch_controller(short_names, off_when))
            return
        for short_name in short_names:
            self._wiring.play(short_name, self._model.name, self._model.shown_when)

    def _run(self, name: str, controller: Json) -> None:
        model = self._model
        self._wiring.run(self._wiring.add_controller(name, model.name, controller), model.name, model.shown_when)
