"""How Epic Fight and TiedUp spell the same things."""

from dataclasses import dataclass

from .settings import ClipClass

TICK = 0.05


@dataclass(frozen=True)
class Dialect:
    label: str
    class_package: str
    armature_class: str
    biped: str
    clip_path: str
    """Below `animmodels/animations/`, which makes it the path of the clip's id too."""
    tick: float | None
    loads_armatures: bool
    namespace: str
    mesh_folder: str
    classes: tuple[ClipClass, ...]


EPIC_FIGHT = Dialect(
    label="Epic Fight",
    class_package="yesman.epicfight.api.animation.types",
    armature_class="yesman.epicfight.api.model.Armature",
    biped="epicfight:entity/biped",
    clip_path="{model}/{clip}",
    tick=None,
    loads_armatures=True,
    namespace="epicfight",
    mesh_folder="animmodels",
    classes=tuple(ClipClass),
)
TIEDUP = Dialect(
    label="TiedUp",
    class_package="com.tiedup.remake.rig.anim.types",
    armature_class="com.tiedup.remake.rig.armature.Armature",
    biped="tiedup:biped",
    clip_path="{clip}",
    tick=TICK,
    loads_armatures=False,
    namespace="tiedup",
    mesh_folder="models",
    classes=(ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.ACTION, ClipClass.IMPORTED),
)
DIALECTS = {dialect.namespace: dialect for dialect in (EPIC_FIGHT, TIEDUP)}
