"""Where the files of an Epic Fight or TiedUp pack go: under assets for clients, under data for servers."""

from pathlib import Path

from ...core import names
from ...core.files.json_read import Json
from ...core.files.pack_writer import PackWriter
from ...core.report import codes
from ..job import Destination, Job

_RESERVED_FOLDERS = ("data", "pov")
"""The game never registers a clip from a folder with one of these names."""


class EpicPack:
    def __init__(self, job: Job, destination: Destination, kind: str | None) -> None:
        self.job, self.kind, self.namespace = job, kind, job.namespace()
        name = names.legal(job.model.name, "model", dots=False)
        self.name = name + "_model" * (name in _RESERVED_FOLDERS)
        # Every starter is named alike and a rig can be renamed, so the notes go by file, not by model.
        self.folder = PackWriter(destination.folder, "java", job.outputs, job.report)
        self._sides = {"data": ["data"], "both": ["assets", "data"]}.get(kind or "", ["assets"])

    def path_of(self, name: str) -> Path:
        return (self.folder.root or Path()) / name

    def existing(self, name: str) -> Json:
        """`name` starts at the namespace."""
        return self.folder.existing(f"data/{name}") | self.folder.existing(f"assets/{name}")

    def put_for_both_sides(self, name: str, content: Json) -> None:
        """A copy that is there is kept up to date, whatever the kind of pack."""
        for side in ("assets", "data") if self.folder.root else ():
            if self.job.outputs.existing(path := self.path_of(f"{side}/{name}")) or side in self._sides:
                self.job.outputs.put(path, content)

    def takes(self, name: str) -> bool:
        """Says so if this kind of pack has no place for the file."""
        side = name.partition("/")[0]
        if is_other_side := side == {"resources": "data", "data": "assets"}.get(self.kind or ""):
            self.job.report.add(codes.OTHER_HALF(f'A {self.kind} pack does not hold "{name}".'))
        return not is_other_side

    def put_fields(self, name: str, ours: Json) -> None:
        """Fields that were added by hand stay."""
        if ours and not self.takes(name):
            return
        old = self.folder.existing(name)
        if (content := self.folder.without_own(name, old, ours) | ours) or old:
            self.folder.replace(name, content)
