"""How Epic Fight and TiedUp spell the same things, and how strictly they read them.

What each mod can do is a `Feature` of its target. Enabling the add-on loads this module, so it must stay light.
"""

from dataclasses import dataclass

from ...targets import TARGETS, Target
from .choices import FLAGS_OF_ACTIONS
from .settings import ClipClass

TICK = 0.05
"""The length of one game tick, in seconds."""


@dataclass(frozen=True)
class Dialect:
    """The ids, paths and Java class names that one mod uses."""

    target: Target
    namespace: str
    """The mod's own namespace, which holds its built-in armatures and joint masks."""
    biped: str
    """The id of the built-in biped armature."""
    clip_path: str
    """The pattern of a clip's path below `animmodels/animations/`. It is also the path in the clip's id."""
    mesh_folder: str
    """The folder of a namespace that cloth meshes are read from."""
    tick: float | None
    """The seconds between the times at which keys may sit, or None if a key may sit at any time."""

    class_package: str
    """The Java package of the clip classes."""
    armature_class: str
    """The Java class of a constructor's armature argument."""
    classes: tuple[ClipClass, ...]
    """The values that a clip's Class may have."""
    has_one_signature: bool
    """Whether every class is written with the arguments of a Static clip: transition, loop flag, id and armature."""
    allows_other_classes: bool
    """Whether a constructor may name a class that Blockrig does not know, such as one that another mod adds."""

    clip_flags: tuple[str, ...]
    """The true-or-false properties that any clip may have."""
    action_flags: tuple[str, ...]
    """The further true-or-false properties of a clip that can move the entity."""
    allows_other_properties: bool
    """Whether the mod still loads a clip that has a property which it does not know."""


EPIC_FIGHT = Dialect(
    target=TARGETS["epicfight"],
    namespace="epicfight",
    biped="epicfight:entity/biped",
    clip_path="{model}/{clip}",
    mesh_folder="animmodels",
    tick=None,
    class_package="yesman.epicfight.api.animation.types",
    armature_class="yesman.epicfight.api.model.Armature",
    classes=tuple(ClipClass),
    has_one_signature=False,
    allows_other_classes=True,
    clip_flags=("no_physics",),
    action_flags=FLAGS_OF_ACTIONS,
    allows_other_properties=False,
)
TIEDUP = Dialect(
    target=TARGETS["tiedup"],
    namespace="tiedup",
    biped="tiedup:biped",
    clip_path="{clip}",
    mesh_folder="models",
    tick=TICK,
    class_package="com.tiedup.remake.rig.anim.types",
    armature_class="com.tiedup.remake.rig.armature.Armature",
    classes=(ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.ACTION, ClipClass.IMPORTED),
    has_one_signature=True,
    allows_other_classes=False,
    clip_flags=("no_physics", "fixed_head_rotation"),
    action_flags=(),
    allows_other_properties=True,
)
DIALECTS = {dialect.target.id: dialect for dialect in (EPIC_FIGHT, TIEDUP)}
"""The dialects by the id of their target."""
