"""Keeps an imported file as it came, apart from what has been changed in its settings.

An import remembers each small file as "file", and as "base" what an export would have made of the new settings.
"""

from typing import Any

from ....files.json_read import Json
from ....files.three_way_merge import with_changes


def remembered(file: Any, base: Any) -> Json:
    """Return what to store of an import."""
    return {"file": file, "base": base}


def as_edited(ours: Any, imported: Json | None) -> Any:
    """Return what to write for settings that give `ours`. Without an import, that is `ours` itself."""
    if not imported or not imported.keys() >= {"file", "base"}:
        return ours
    return with_changes(imported["file"], imported["base"], ours)
