"""Where the files of an Epic Fight or TiedUp pack go: under `assets` for clients, and under `data` for servers."""

from pathlib import Path

from ...core.files.file_set import FileSet
from ...core.files.json_read import Json
from ...core.files.pack_writer import PackWriter
from ...core.report import codes
from ...core.report.findings import Report

_SIDES = {None: ("assets",), "resources": ("assets",), "data": ("data",), "both": ("assets", "data")}
"""The top folders that get a copy of each clip and armature, by the kind of pack."""


class PackFolder:
    """The folder of one export. `kind` is "resources", "data" or "both", or None for the files alone."""

    def __init__(self, kind: str | None, files: FileSet, report: Report) -> None:
        self.kind = kind
        self._files = files
        self._report = report
        # All models share one set of notes, because every starter is named alike and a rig can be renamed.
        self.writer = PackWriter(files.folder, "java", files, report)

    def path_of(self, name: str) -> Path:
        """Return the path of a file of the pack, for a finding. In a check, that is the name alone."""
        return (self.writer.root or Path()) / name

    def existing_on_either_side(self, name: str) -> Json:
        """Return the fields of a file that clients and servers both read. `name` starts at the namespace's folder."""
        return self.writer.existing(f"data/{name}") | self.writer.existing(f"assets/{name}")

    def put_for_both_sides(self, name: str, content: Json) -> None:
        """Write a file that clients and servers both read. A copy that exists is updated in any kind of pack."""
        if not self.writer.root:
            return
        for side in ("assets", "data"):
            path = self.path_of(f"{side}/{name}")
            if self._files.existing(path) or side in _SIDES[self.kind]:
                self._files.put(path, content)

    def has_place_for(self, name: str) -> bool:
        """Return whether this kind of pack holds the file `name`, and tell the user if it does not."""
        side = name.partition("/")[0]
        if self.kind is None or side in _SIDES[self.kind]:
            return True
        if side == "data":
            template = 'A resource pack does not hold "{file}", so it is not written. It belongs in a data pack.'
        else:
            template = 'A data pack does not hold "{file}", so it is not written. It belongs in a resource pack.'
        self._report.add(codes.OTHER_HALF(template, args={"file": name}))
        return False

    def put_fields(self, name: str, ours: Json) -> None:
        """Replace the fields that the last export wrote into a file with `ours`. Fields added by hand stay."""
        if ours and not self.has_place_for(name):
            return
        old = self.writer.existing(name)
        content = self.writer.without_own(name, old, ours) | ours
        if content or old:
            self.writer.replace(name, content)
