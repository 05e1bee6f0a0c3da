"""The files that make a folder a pack for Java Edition: `pack.mcmeta`, and the zip."""

from ..files import file_tree
from ..files.file_set import FileSet
from ..files.pack_writer import PackWriter

MCMETA = "pack.mcmeta"
_PACK_FORMATS = (15, 48)
"""The pack format of Minecraft 1.20.1, and that of the data packs of 1.21.1."""


def finish(folder: PackWriter, title: str, archive: bool, files: FileSet) -> None:
    """Add `pack.mcmeta` unless it exists, and the zip if `archive`. Call this last, as the zip holds the rest."""
    pack = {"pack_format": _PACK_FORMATS[0], "supported_formats": list(_PACK_FORMATS), "description": title}
    folder.replace(MCMETA, folder.existing(MCMETA) or {"pack": pack})
    if archive and folder.root:
        files.put_shared(folder.root.with_name(f"{folder.root.name}.zip"), file_tree.zipped(folder.shipped()))
