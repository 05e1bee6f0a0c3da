"""Chooses which of a model's clips an export writes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

from ..report import codes
from ..report.findings import Finding
from ..report.templates import listed


class Candidate(Protocol):
    """An action or a frame range that could be exported as a clip."""

    @property
    def name(self) -> str:
        """The name by which the user asks for it."""

    @property
    def is_switched_on(self) -> bool:
        """Whether it is exported when the user names no clips."""

    @property
    def why_skipped(self) -> Finding | None:
        """The reason why it does not count as the model's own, or None if it does."""


_Candidate = TypeVar("_Candidate", bound=Candidate)


@dataclass(frozen=True)
class ClipChoice:
    """The clips that the user asked for."""

    names: Sequence[str] | None = None
    """The actions and scene clips to export, or None for all that are switched on."""
    scene_clip: str | None = None
    """The name of one more clip, which covers the scene's frame range."""
    nla_clip: str | None = None
    """The name of one more clip, which covers the NLA strips."""


@dataclass(frozen=True)
class ClipSelection(Generic[_Candidate]):
    """A model's clips, sorted by the part that they have in one export."""

    chosen: list[_Candidate]
    """The clips that are exported now."""
    switched_on: list[_Candidate]
    """The clips that an export without names would write."""
    not_chosen: list[_Candidate]
    """The clips that are switched on, but that the user did not name this time."""
    every_clip: list[_Candidate]
    """All the model's own clips, whether switched on or not, and the other clips that are chosen."""
    findings: list[Finding]
    """What to tell the user about the choice, if any clips are exported."""


def select(
    candidates: Sequence[_Candidate], extra: Sequence[_Candidate], names: Sequence[str] | None, armature: str
) -> ClipSelection[_Candidate]:
    """Return which of the `candidates` are exported if the user asks for `names`. The `extra` clips always are."""
    own = [candidate for candidate in candidates if not candidate.why_skipped]
    switched_on = [candidate for candidate in own if candidate.is_switched_on]
    if names is None:
        skipped = [candidate.why_skipped for candidate in candidates if candidate.why_skipped]
        return ClipSelection([*switched_on, *extra], switched_on, [], [*own, *extra], skipped)

    borrowed = [candidate for candidate in candidates if candidate.why_skipped and candidate.name in names]
    every_clip = [*own, *borrowed, *extra]
    known = [candidate.name for candidate in every_clip]
    return ClipSelection(
        chosen=[*(candidate for candidate in own if candidate.name in names), *borrowed, *extra],
        switched_on=switched_on,
        not_chosen=[candidate for candidate in switched_on if candidate.name not in names],
        every_clip=every_clip,
        findings=[unknown_action(name, armature, known) for name in names if name not in known],
    )


def unknown_action(name: str, armature: str, known: Sequence[str]) -> Finding:
    """Return the error for a clip that was asked for by `name`, when the armature has only the `known` clips."""
    if known:
        template = 'No action named "{name}" moves "{armature}". Its clips are {known}.'
    else:
        template = 'No action named "{name}" moves "{armature}", which has no clips.'
    return codes.UNKNOWN_ACTION(template, args={"name": name, "armature": armature, "known": listed(known)}, clip=name)


def share_among_variants(choice: ClipChoice, clip_names: Sequence[Collection[str]]) -> list[ClipChoice]:
    """Return one choice for the main model and one for each variant, so that each exports only its own clips.

    `clip_names` has the names of each model's own clips, the main model first. A name that no model has stays with the
    main model, which reports it.
    """
    main_clips, *variant_clips = clip_names
    for_variants = replace(choice, nla_clip=None)
    if not choice.names:
        return [choice, *(for_variants for _ in variant_clips)]

    only_of_variants = {name for own in variant_clips for name in own if name not in main_clips}
    choices = [replace(choice, names=[name for name in choice.names if name not in only_of_variants])]
    for own in variant_clips:
        choices.append(replace(for_variants, names=[name for name in choice.names if name in own]))
    return choices
