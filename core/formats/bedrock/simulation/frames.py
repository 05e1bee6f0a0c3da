"""What one step of a simulation gives."""

from dataclasses import dataclass, field

from ....linalg.arrays import Floats
from ..entity.controllers import AnimationController, Entry, State
from .definition import Clip
from .pose import Pose

Colour = tuple[float, float, float, float]
"""Red, green, blue and alpha, each usually from 0 to 1."""


@dataclass(frozen=True)
class Layer:
    """One geometry, as a render controller draws it."""

    geometry: str
    """Its identifier, as the entity spells it."""
    textures: tuple[str, ...]
    """The paths of its textures. The first is the skin."""
    hidden: tuple[str, ...]
    """The names of the bones whose own cubes are not drawn, in lower case."""
    materials: tuple[str, ...]
    """The name of the material of each bone, in the geometry's order."""
    controller: str
    tint: Colour
    overlay: Colour
    """A colour that is mixed in by its alpha, such as the red of a mob that is hurt."""
    uv_offset: tuple[float, float]
    uv_scale: tuple[float, float]
    ignores_lighting: bool
    light_multiplier: float


@dataclass(frozen=True)
class Effect:
    """A sound or a particle effect that starts in a frame."""

    kind: str
    """Either "sound" or "particle"."""
    effect: str
    """The short name by which the entity lists it."""
    locator: str


@dataclass(frozen=True, eq=False)
class Switch:
    """A controller's change of state."""

    controller: AnimationController
    left: State
    entered: State
    transition: Entry


@dataclass(frozen=True, eq=False)
class ClipTurn:
    """How one playing instance of a clip stood in a frame."""

    clip: Clip
    instance: int
    """A number that is new each time that a clip starts afresh."""
    weight: float
    """The weight that reached the clip, with any fade. It is not 0 for a clip that is asked for but has ended."""
    clock: float
    """The clip's time in seconds."""
    contributes: bool
    """Whether the clip added to the pose. It does not before its delay has passed, or after its only round."""
    values: Floats | None
    """What it added, with its weight, in the form of `Pose.values`. It is None if it added nothing."""


@dataclass(eq=False)
class Frame:
    """One entity at one time."""

    time: float
    pose: Pose
    states: dict[str, str] = field(default_factory=dict)
    """The state of each controller that ran, by the controller's identifier."""
    turns: list[ClipTurn] = field(default_factory=list)
    """The clips whose clocks ran, in the order in which they were applied."""
    switches: list[Switch] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)
    scale: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """The scale of the whole model about its origin, along the file's axes."""
    holder: "Frame | None" = None
    """The same frame of the entity that holds or wears an attachable, if the packs have one."""

    @property
    def clips(self) -> dict[str, float]:
        """The weight of each clip that adds to the pose, by its identifier. Instances of one clip are summed."""
        weights: dict[str, float] = {}
        for turn in self.turns:
            if turn.contributes and turn.weight:
                weights[turn.clip.identifier] = weights.get(turn.clip.identifier, 0.0) + turn.weight
        return weights
