"""Checks that a game can tell the bones of a model apart."""

from collections.abc import Collection

from .. import names
from ..report import codes
from ..report.findings import Finding
from ..report.templates import listed
from .model import Model


def name_clashes(model: Model, kept: Collection[int]) -> list[Finding]:
    """Return an error for each group of bones, among the indices `kept`, whose names differ only in letter case."""
    return [
        codes.BONE_NAME_CLASH(
            "The names of the bones {bones} differ only in letter case, so the game cannot tell them apart.",
            args={"bones": listed(clash)},
            bone=clash[1],
        )
        for clash in names.clashes((model.bones[index].name for index in kept), str.lower)
    ]


def names_left_out(model: Model, kept: Collection[int]) -> list[str]:
    """Return the names of the bones whose indices are not in `kept`."""
    kept = set(kept)
    return [bone.name for index, bone in enumerate(model.bones) if index not in kept]
