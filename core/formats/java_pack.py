"""What makes a folder a pack for Java Edition."""

from ..files import file_tree
from ..files.file_set import FileSet
from ..files.pack_writer import PackWriter

MCMETA = "pack.mcmeta"
_FORMATS = (15, 48)
"""Of Minecraft 1.20.1, and of the data packs of 1.21.1."""


def finish(folder: PackWriter, title: str, archive: bool, outputs: FileSet) -> None:
    """Call this last, as the archive takes in everything else."""
    described = {"pack_format": _FORMATS[0], "supported_formats": list(_FORMATS), "description": title}
    folder.replace(MCMETA, folder.existing(MCMETA) or {"pack": described})
    if archive and folder.root:
        outputs.put_shared(folder.root.with_name(f"{folder.root.name}.zip"), file_tree.zipped(folder.shipped()))
