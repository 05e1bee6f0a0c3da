"""How Epic Fight and TiedUp spell the same things."""

from dataclasses import dataclass

from ...targets import TARGETS, Target
from .settings import ClipClass

TICK = 0.05


@dataclass(frozen=True)
class Dialect:
    target: Target
    class_package: str
    armature_class: str
    biped: str
    clip_path: str
    """Below `animmodels/animations/`, which makes it the path of the clip's id too."""
    tick: float | None
    namespace: str
    mesh_folder: str
    classes: tuple[ClipClass, ...]


EPIC_FIGHT = Dialect(
    target=TARGETS["epicfight"],
    class_package="yesman.epicfight.api.animation.types",
    armature_class="yesman.epicfight.api.model.Armature",
    biped="epicfight:entity/biped",
    clip_path="{model}/{clip}",
    tick=None,
    namespace="epicfight",
    mesh_folder="animmodels",
    classes=tuple(ClipClass),
)
TIEDUP = Dialect(
    target=TARGETS["tiedup"],
    class_package="com.tiedup.remake.rig.anim.types",
    armature_class="com.tiedup.remake.rig.armature.Armature",
    biped="tiedup:biped",
    clip_path="{clip}",
    tick=TICK,
    namespace="tiedup",
    mesh_folder="models",
    classes=(ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.ACTION, ClipClass.IMPORTED),
)
DIALECTS = {dialect.target.id: dialect for dialect in (EPIC_FIGHT, TIEDUP)}
