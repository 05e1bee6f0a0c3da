"""Keeps a copy of a pack up to date in a folder of the game, without harming what else is there."""

from collections.abc import Mapping
from pathlib import Path

from ..core.files import json_read, json_write
from ..core.files.file_set import PreparedFiles, backup_path, claim_key, digest
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report

_LIST = ".blockrig-sent"
"""The file in a copy that has the digest of each file as it was sent."""


def copy_packs(copies: Mapping[Path, Path]) -> Report:
    """Make each copy equal to its pack, and return the report. `copies` has their folders by those of the packs.

    All the files are written, or none. A file that was edited in the copy is kept as a backup.
    """
    prepared = PreparedFiles(Report())
    for pack, copy in copies.items():
        if claim_key(pack) != claim_key(copy):
            _prepare(pack, copy, prepared)
    return prepared.commit()


def _prepare(pack: Path, copy: Path, prepared: PreparedFiles) -> None:
    if (copy / _LIST).is_file():
        sent = json_read.read(copy / _LIST).content
    elif copy.is_dir() and any(copy.iterdir()):
        template = "The game has a pack of this name that Blockrig did not send, so nothing was sent."
        remedy = (
            "Move that pack away, or give yours another name. To update it, choose it as the Export panel's Folder."
        )
        raise BlockrigError(codes.OUTPUT_CLASH(template, remedy=remedy, file=str(copy)))
    else:
        sent = {}

    contents = {name: json_read.read_bytes(pack / name) for name in _game_files(pack)}
    # The list is only compared with, so that no name in it can lead to a file outside the copy.
    for name in _game_files(copy):
        path = copy / name
        old = json_read.read_bytes(path)
        if name not in contents and sent.get(name) == digest(old):
            prepared.removed.add(path)
        elif name in contents and old != contents[name] and sent.get(name) != digest(old):
            backup = backup_path(path, old)
            prepared.contents[backup] = old
            template = 'This file was edited in the game\'s folder. It has been replaced, and kept as "{backup}".'
            remedy = "Make such edits in the Export panel's Folder, where they stay."
            prepared.report.add(
                codes.HAND_EDIT_REPLACED(template, args={"backup": backup.name}, remedy=remedy, file=str(path))
            )
    prepared.contents |= {copy / name: content for name, content in contents.items()}
    prepared.contents[copy / _LIST] = json_write.encode({name: digest(content) for name, content in contents.items()})
    prepared.unlisted.add(copy / _LIST)


def _game_files(folder: Path) -> list[str]:
    """Return the paths of a pack's files within it, without hidden files, backups and Blender's files."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(
        path.as_posix()
        for path in paths
        if not (any(part.startswith(".") for part in path.parts) or path.suffix.startswith((".bak", ".blend")))
    )
