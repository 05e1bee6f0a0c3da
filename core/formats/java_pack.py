"""The files that make a folder a pack for Java Edition: `pack.mcmeta`, and the zip."""

from ..files import file_tree
from ..files.file_set import FileSet
from ..files.json_read import Json
from ..files.pack_writer import PackWriter

MCMETA = "pack.mcmeta"
_PACK_FORMATS = (15, 48)
"""The pack format of Minecraft 1.20.1, and that of the data packs of 1.21.1."""
_FIRST_WITH_RANGE_FIELDS = 65
"""From this format on, a resource pack needs "min_format" and "max_format"."""


def finish(
    folder: PackWriter, title: str, archive: bool, files: FileSet, formats: tuple[int, int] | None = None
) -> None:
    """Add `pack.mcmeta` unless it exists, and the zip if `archive`. Call this last, as the zip holds the rest.

    `formats` are the first and the last pack format, if the files need another game than usual. They also replace the
    usual ones in an existing `pack.mcmeta`, but not any that the user chose.
    """
    mcmeta = folder.existing(MCMETA) or {"pack": _format_fields(formats or _PACK_FORMATS) | {"description": title}}
    pack = mcmeta.get("pack")
    usual = _format_fields(_PACK_FORMATS)
    if formats and isinstance(pack, dict) and all(pack.get(key) == usual[key] for key in usual):
        mcmeta = mcmeta | {"pack": pack | _format_fields(formats)}
    folder.replace(MCMETA, mcmeta)
    if archive:
        files.put_shared(folder.root.with_name(f"{folder.root.name}.zip"), file_tree.zipped(folder.shipped()))


def _format_fields(formats: tuple[int, int]) -> Json:
    first, last = formats
    fields: Json = {"pack_format": first, "supported_formats": [first, last]}
    if last >= _FIRST_WITH_RANGE_FIELDS:
        fields |= {"min_format": first, "max_format": last}
    return fields
