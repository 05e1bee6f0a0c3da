"""Tells whether the keys of an imported clip are still as the import made them."""

import hashlib
from dataclasses import replace

import numpy as np

from ...core.formats.epicfight.settings import EpicFightClip
from ..read.actions import RigAction

_FINGERPRINT_DIGITS = 16


def fingerprint_of(action: RigAction) -> str:
    """Return a text that changes when any key of the action does."""
    digest = hashlib.sha256()
    for curve in sorted(action.curves, key=lambda curve: (curve.data_path, curve.array_index)):
        keys = curve.keyframe_points
        points, interpolations = np.empty(2 * len(keys), np.float32), np.empty(len(keys), np.int32)
        keys.foreach_get("co", points)
        keys.foreach_get("interpolation", interpolations)
        digest.update(f"{curve.data_path} {curve.array_index} {len(curve.modifiers)}".encode())
        digest.update(points.tobytes() + interpolations.tobytes())
    return digest.hexdigest()[:_FINGERPRINT_DIGITS]


def checked(clip: EpicFightClip, action: RigAction | None) -> EpicFightClip:
    """Return the clip without the digest of its imported tracks, unless its action still has the imported keys."""
    imported = clip.foreign.get("import", {})
    if "tracks" not in imported or (action and fingerprint_of(action) == imported.get("keys")):
        return clip
    return replace(clip, foreign={**clip.foreign, "import": imported | {"tracks": None}})
