"""Where an export comes from, and whether an earlier export that the record names came from the same place."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath


@dataclass(frozen=True)
class Origin:
    """What the step that writes a pack may know about the scene."""

    blend: Path | None = None
    """The .blend file, or None if the scene was never saved."""
    target: str = ""
    models: Mapping[str, str] = field(default_factory=dict)
    """The model's name of each armature that is exported, by the armature's name."""
    other_models: Mapping[str, str] = field(default_factory=dict)
    """The same for the other armatures of the scene."""
    clips: frozenset[str] = frozenset()
    """The names of all actions and scene clips, whether they are exported or not."""
    earlier_models: frozenset[tuple[str, str]] = frozenset()
    """The armature's and the model's name in each export of these very objects since they were made or loaded."""
    earlier_clips: frozenset[str] = frozenset()
    """The `clips` of those exports."""
    writes_pack: bool = False
    has_geometry: bool = False
    has_all_clips: bool = False
    removes_leftovers: bool = False

    def blend_from(self, root: Path) -> str:
        """Return the path by which the record in the folder `root` names the .blend. It is empty if there is none."""
        if self.blend is None:
            return ""
        try:
            return Path(os.path.relpath(os.path.realpath(self.blend), os.path.realpath(root))).as_posix()
        except ValueError:
            # On Windows, no relative path leads to another drive.
            return self.blend.name

    def locate(self, noted: str, root: Path) -> Path | None:
        """Return the .blend that the record in the folder `root` names, or None if it is not there any more."""
        if not noted or PurePosixPath(noted).is_absolute() or ":" in noted or "\\" in noted:
            return None
        candidates = [Path(os.path.normpath(Path(os.path.realpath(root), noted)))]
        if self.blend:
            # The pack may have moved, or be on another drive.
            candidates.append(self.blend.with_name(PurePosixPath(noted).name or self.blend.name))
        return next((path for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113 - it never raises

    def is_own_file(self, path: Path | None) -> bool:
        """Return whether `path` is the .blend that is exported."""
        try:
            return bool(path and self.blend and path.samefile(self.blend))
        except OSError:
            return False
