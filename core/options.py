"""The options of an export or a check, as the caller gave them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .constants import TOLERANCE_RANGE
from .report import codes
from .report.findings import Finding
from .targets import TARGETS, Target, option_choices, pack_choices

WIDE_ROTATIONS = ("split", "error")
_LONGEST_TRANSITION = 60
_SHORTENED_FLAGS = {"game_id": "--id", "clip_format": "--format"}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `api.export`. An option that is None leaves the choice to the stored settings.

    Making one raises `ValueError` if an option is out of range.
    """

    namespace: str | None = None
    """The namespace of the pack. It also replaces the namespace of a clip that has an identifier of its own."""
    actions: Sequence[str] | None = None
    """The names of the actions and scene clips to export. By default, all that are switched on are exported."""
    scene_clip: str | None = None
    """Also export what plays over the scene's frame range, as a clip of this name."""
    nla_clip: str | None = None
    """Also export what plays from the first NLA strip to the last, as a clip of this name."""
    tolerance: float | None = None
    """The tolerance in degrees, for the clips that have none of their own."""
    wide_rotations: str | None = None
    """What to do about a turn of 180° or more between two keys: "split" or "error"."""
    clip_class: str | None = None
    """The animation class of every clip, such as "attack"."""
    transition: float | None = None
    """The seconds that every clip takes to blend in."""
    clip_format: str | None = None
    """The form of the keys: "attributes" or "matrix"."""
    project_format: str | None = None
    """The model format of a Blockbench project: "generic", "bedrock" or "geckolib"."""
    reader: str | None = None
    """The program whose rules a project is to follow: "any", "modelengine", "bettermodel" or "figura"."""
    game_version: str | None = None
    """The version of Java Edition whose rules apply, such as "1.21.11"."""
    replaces: str | None = None
    """The block or the item of Java Edition that gets the model, such as "stone"."""
    bends: bool | None = None
    """Whether the bent elbows and knees of an emote are written as bends."""
    pack: str | None = None
    """The kind of pack to write around the model, or "none"."""
    game_id: str | None = None
    """The id of the entity, item or block, such as "mypack:fox"."""
    creator: str | None = None
    """The short names of the creator and the project, such as "acme_farm", which go before every id."""
    behavior_pack: bool | None = None
    """Whether to write a behaviour pack beside the resource pack."""
    archive: bool | None = None
    """Whether to write the pack as one file too."""
    geometry: bool = True
    """Whether to export the model's shape."""
    animation: bool = True
    """Whether to export the clips."""
    fix: bool = False
    """Whether to export as if Fix All had run. The scene stays as it is."""
    remove_leftovers: bool = False
    """Whether to remove what a rename has left in the pack. `fix` does that too."""
    strict: bool = False
    """Whether warnings count as errors."""
    cache: bool = True
    """Whether to take unchanged clips and baked textures from the user's cache, and to keep new ones there."""
    progress: Callable[[float], object] | None = None
    """A function that is called before each clip, and during a long one, with the share that is done, from 0 to 1."""

    def __post_init__(self) -> None:
        low, high = TOLERANCE_RANGE
        if self.tolerance is not None and not low <= self.tolerance <= high:
            raise ValueError(f"The tolerance must be from {low} to {high:g} degrees, not {self.tolerance}.")
        if self.transition is not None and not 0 <= self.transition <= _LONGEST_TRANSITION:
            raise ValueError(f"The transition must be from 0 to {_LONGEST_TRANSITION} seconds, not {self.transition}.")
        if self.wide_rotations:
            require_choice("wide_rotations", self.wide_rotations, WIDE_ROTATIONS)
        if self.pack:
            require_choice("pack", self.pack, pack_choices())
        for name in _target_options():
            value, choices = getattr(self, name), option_choices(name)
            if value and choices:
                require_choice(name, value, choices)


def require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    """Raise `ValueError` unless `value`, which was given for the argument `name`, is one of the `choices`."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def flag_of(option: str) -> str:
    """Return the command line's flag for a field of `Options`."""
    return _SHORTENED_FLAGS.get(option, "--" + option.replace("_", "-"))


def ignored_options(target: Target, options: Options) -> list[str]:
    """Return the names of the options that were given although `target` does not use them."""
    unused = [name for name in _target_options() if name not in target.options]
    return [name for name in unused if _asks_for_something(getattr(options, name))]


def ignored_option_findings(target: Target, options: Options) -> Iterator[Finding]:
    """Yield one finding for each option that was given although `target` does not use it."""
    for name in ignored_options(target, options):
        yield codes.OPTION_IGNORED(
            "{target} does not use the option {option} ({flag} on the command line), so it has no effect.",
            args={"target": target.label, "option": name, "flag": flag_of(name)},
        )


def _asks_for_something(value: object) -> bool:
    """Return whether an option is set. Switching off what a target does not have, as --no-archive might, is no slip."""
    return value is not None and value is not False and value != ""


def _target_options() -> list[str]:
    """Return the names of the options that only some targets take."""
    return list(dict.fromkeys(name for target in TARGETS.values() for name in target.options))
