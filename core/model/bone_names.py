"""Reads the names of bones, and checks that a game can tell them apart."""

import re
from collections.abc import Collection

from .. import names
from ..report import codes
from ..report.findings import Finding
from ..report.templates import listed
from .model import Model

_CONTROL_WORDS = {"ik", "fk", "pole", "ctrl", "control", "mch", "org", "tweak", "target", "wgt"}


def words_of(name: str) -> list[str]:
    """Return the lower-case words of a bone's name. "mixamorig:LeftUpLeg" has left, up and leg."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition(":")[2])]


def is_control_name(name: str) -> bool:
    """Return whether a bone is named like a control or a part of a mechanism, as "heelIK.l" is."""
    return not _CONTROL_WORDS.isdisjoint(words_of(name))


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
