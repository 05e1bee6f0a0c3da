"""The table of sources: every family of formats that Blockrig can import, check and preview.

`core.formats.identify` asks each family in this table whether a file is its own. Enabling the add-on loads this
module, so it imports only the standard library.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceRow:
    """One row of the table of sources."""

    family: str
    """The name of the family's folder in `core/formats/` and in `importers/`."""
    suffixes: tuple[str, ...]
    """The endings of the family's files and archives, which the import dialog lists."""
    archive_suffixes: tuple[str, ...] = ()
    """Those of the `suffixes` that name an archive. Checking a folder does not open the archives in it."""
    builds_on: str = ""
    """The one other family whose code this one may import."""


SOURCES = (
    SourceRow(family="bedrock", suffixes=(".json", ".mcpack", ".zip"), archive_suffixes=(".mcpack", ".zip")),
    SourceRow(family="epicfight", suffixes=(".json", ".zip", ".jar"), archive_suffixes=(".zip", ".jar")),
    SourceRow(family="blockbench", suffixes=(".bbmodel",), builds_on="bedrock"),
    SourceRow(
        family="emote", suffixes=(".json", ".zip", ".jar"), archive_suffixes=(".zip", ".jar"), builds_on="bedrock"
    ),
    SourceRow(
        family="java", suffixes=(".json", ".zip", ".jar"), archive_suffixes=(".zip", ".jar"), builds_on="bedrock"
    ),
)
