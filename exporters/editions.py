"""Keeps the packs of Bedrock Edition and of Java Edition out of each other's folders."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..core.report import codes
from ..core.report.findings import Finding
from ..core.targets import Feature, Target

_BEDROCK_SIGN = "manifest.json"
_JAVA_SIGN = "pack.mcmeta"


def is_other_editions(folder: Path, target: Target) -> bool:
    """Return whether the folder is a pack of only that edition of the game which cannot read the target's files."""
    # Unlike the method of Path, this function never raises.
    is_bedrock, is_java = (os.path.isfile(folder / name) for name in (_BEDROCK_SIGN, _JAVA_SIGN))  # noqa: PTH113
    if target.has(Feature.ENTITY_PACK):
        return is_java and not is_bedrock
    return target.has(Feature.NAMESPACE) and is_bedrock and not is_java


def own_folder(folder: Path, target: Target) -> Path:
    """Return `folder`, or if the other edition has that, one beside it whose name says which edition it is for."""
    if not is_other_editions(folder, target):
        return folder
    plain = folder.with_name(folder.name.removesuffix("_java").removesuffix("_bedrock") or "pack")
    if not is_other_editions(plain, target):
        return plain
    return plain.with_name(plain.name + ("_bedrock" if target.has(Feature.ENTITY_PACK) else "_java"))


def edition_findings(folder: Path | None, target: Target) -> Iterator[Finding]:
    """Yield a warning if an export would go into a pack of the other edition."""
    if folder and is_other_editions(folder, target):
        template = "This folder is a pack for the other edition of the game, which cannot read the files of {target}."
        yield codes.OTHER_EDITION(template, args={"target": target.label}, file=str(folder))
