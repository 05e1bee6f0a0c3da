"""What an export can be asked to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .constants import TOLERANCE_RANGE
from .formats.epicfight.settings import ClipClass, EpicFightClipSettings

TARGETS = ("bedrock", "geckolib", "epicfight", "tiedup")
BEDROCK_PACKS = ("entity", "item", "armor", "block")
JAVA_PACKS = ("resources", "data", "both")
PACKS = ("none", *BEDROCK_PACKS, *JAVA_PACKS)
WIDE_ROTATIONS = ("split", "error")
CLIP_FORMATS = ("attributes", "matrix")
CLIP_CLASSES = tuple(each.value.lower() for each in ClipClass if each is not ClipClass.IMPORTED)


@dataclass(frozen=True, kw_only=True)
class Options:
    namespace: str | None = None
    actions: Sequence[str] | None = None
    """The actions and scene clips to export, by name. By default, all that are switched on."""
    scene_clip: str | None = None
    """Also export what plays over the scene's frame range, under this name."""
    nla_clip: str | None = None
    """Also export what plays from the first NLA strip to the last, under this name."""
    tolerance: float | None = None
    """Degrees, for the clips that set none of their own."""
    wide_rotations: str | None = None
    clip_class: str | None = None
    transition: float | None = None
    clip_format: str | None = None
    pack: str | None = None
    """The kind of pack to write around the model. Like the next three, the model's own setting by default."""
    game_id: str | None = None
    behavior_pack: bool | None = None
    archive: bool | None = None
    geometry: bool = True
    animation: bool = True
    fix: bool = False
    strict: bool = False
    progress: Callable[[float], object] | None = None
    """Called with the share of the clips that is done."""

    def __post_init__(self) -> None:
        low, high = TOLERANCE_RANGE
        if self.tolerance is not None and not low <= self.tolerance <= high:
            raise ValueError(f"The tolerance must be from {low} to {high:g} degrees, not {self.tolerance}.")
        if self.transition is not None and not 0 <= self.transition <= 60:
            raise ValueError(f"The transition must be from 0 to 60 seconds, not {self.transition}.")
        require_choice("wide_rotations", self.wide_rotations or "split", WIDE_ROTATIONS)
        require_choice("clip_format", self.clip_format or "matrix", CLIP_FORMATS)
        require_choice("pack", self.pack or "none", PACKS)
        require_choice("clip_class", self.clip_class or "static", CLIP_CLASSES)

    def applied_to(self, settings: EpicFightClipSettings) -> EpicFightClipSettings:
        if self.clip_class:
            settings = replace(settings, clip_class=ClipClass(self.clip_class.upper()))
        return settings if self.transition is None else replace(settings, transition=self.transition)


def require_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
