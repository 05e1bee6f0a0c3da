"""The operators and the starter model for Epic Fight and TiedUp."""

from bpy.types import Object

from ..families import FamilyOperators, Starter
from . import clips, combat, export, lists


def _build_biped() -> Object:
    from ...scene.epicfight import biped

    return biped.add_starter()


OPERATORS = FamilyOperators(
    classes=(*export.CLASSES, *lists.CLASSES, *clips.CLASSES, *combat.CLASSES),
    finished_pack_dialogs={"epicfight": "export_epicfight_pack"},
    starters=(
        Starter(
            id="BIPED",
            label="Epic Fight Biped",
            description="The 20 joints of the biped of Epic Fight and TiedUp, with IK controls",
            icon="POSE_HLT",
            build=_build_biped,
        ),
    ),
)
