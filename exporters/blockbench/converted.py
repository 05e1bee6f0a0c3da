"""The data that the first step of a project's export collects, and hands to the second."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ...core.files.json_read import Json
from ...core.formats.blockbench.choices import ProjectFormat, Reader
from ...core.formats.blockbench.identity import uuid_for
from ...core.formats.blockbench.read.header import Header
from ...core.formats.blockbench.read.project import Project
from ...core.formats.blockbench.write.items import Item, converted
from ...core.report.findings import Finding


@dataclass
class Converted:
    """One model as a project. Its fields from `header` to `shown_texture` are those of `merge.Ours`."""

    name: str
    format: ProjectFormat
    reader: Reader
    header: Header
    original: Project | None
    items: dict[str, Item] = field(default_factory=dict)
    changes: dict[str, Item] = field(default_factory=dict)
    passed_over: set[str] = field(default_factory=set)
    shown_texture: str = ""
    origin_digest: str = ""
    """A checksum of `original`, which tells this model from one that is later imported from its export."""
    file_name: str = ""
    identifier: str = ""
    placeholders: str = ""
    """The model's Preview Inputs, as the lines with which a new project previews its Molang."""
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    """What is true only if the item with that UUID is written anew, and does not keep its imported fields."""
    clip_uuids: dict[str, str] = field(default_factory=dict)
    """The UUID of each clip, by the name of its action."""

    def uuids_for(self, kind: str, names_and_imported: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Return a UUID for each name. Of several copies of one imported thing, the first keeps its UUID."""
        uuids, taken = {}, set[str]()
        for name, imported in names_and_imported:
            uuids[name] = imported if imported and imported not in taken else uuid_for(self.name, kind, name)
            taken.add(imported)
        return uuids

    def change(self, uuid: str, item: Item, fields: Json) -> None:
        """Note that an imported item differs in these fields, which are spelled as in a new project."""
        assert self.original
        self.changes[uuid] = converted(replace(item, fields=fields), self.header, self.original.header)

    def if_written(self, uuid: str, findings: Iterable[Finding]) -> None:
        """Keep findings that hold only if this item is written anew."""
        self.findings += [(uuid, finding) for finding in findings]
