"""How Epic Fight and TiedUp spell the same things."""

from dataclasses import dataclass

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


EPIC_FIGHT = Dialect(
    label="Epic Fight",
    class_package="yesman.epicfight.api.animation.types",
    armature_class="yesman.epicfight.api.model.Armature",
    biped="epicfight:entity/biped",
    clip_path="{model}/{clip}",
    tick=None,
    loads_armatures=True,
)
TIEDUP = Dialect(
    label="TiedUp",
    class_package="com.tiedup.remake.rig.anim.types",
    armature_class="com.tiedup.remake.rig.armature.Armature",
    biped="tiedup:biped",
    clip_path="{clip}",
    tick=TICK,
    loads_armatures=False,
)
