"""Writes a set of files whole or not at all."""

import os
import shutil
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

from ..report import codes
from ..report.findings import BlockrigError


def write_all(contents: dict[Path, bytes]) -> list[Path]:
    """Stage every file beside its target, then swap them all in. Any fault puts the old ones back.

    Returns the files that had their content already, which are not touched. Each undo is noted before its step,
    since Ctrl-C can come between any two lines.
    """
    path, unchanged = Path(), []
    try:
        with ExitStack() as undo, ExitStack() as scratch:
            staged: dict[Path, Path] = {}
            previous: dict[Path, Path] = {}
            for path, content in contents.items():
                # Write through a link rather than replace it.
                target = Path(os.path.realpath(path))
                old = target.read_bytes() if target.exists() else None
                if old == content:
                    unchanged.append(path)
                    continue
                _make_folders(target.parent, undo)
                staged[target] = _stage(target, content, scratch)
                if old is not None:
                    previous[target] = _stage(target, old, scratch)
                    shutil.copystat(target, previous[target])
            with ExitStack() as swap_back:
                for path, temporary in staged.items():
                    swap_back.callback(_swap_back, temporary, path, previous.get(path))
                    _swap_in(temporary, path)
                swap_back.pop_all()
    except OSError as error:
        message = f"The file cannot be written ({error.strerror or error}), so nothing was changed."
        raise BlockrigError(codes.WRITE_FAILED(message, file=str(path))) from error
    return unchanged


def would_replace_other_kind(path: Path, signatures: tuple[bytes, ...]) -> bool:
    """Return whether `path` is a file that starts with none of the `signatures`.

    A slip in naming the output must not cost the user a file of another kind.
    """
    start = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(max(map(len, signatures)))
    return bool(start) and not start.startswith(signatures)


def _swap_in(temporary: Path, target: Path) -> None:
    # Windows refuses while another process, such as a worker, is reading the target.
    for _ in range(20 if os.name == "nt" else 0):
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(0.05)
    temporary.replace(target)


def _swap_back(temporary: Path, target: Path, previous: Path | None) -> None:
    if temporary.exists():
        return
    if previous:
        _swap_in(previous, target)
    else:
        target.unlink()


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([part for part in (folder, *folder.parents) if not part.exists()]):
        undo.callback(_remove_if_empty, missing)
        missing.mkdir()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _stage(target: Path, content: bytes, scratch: ExitStack) -> Path:
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    scratch.callback(_discard, temporary)
    with temporary.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if target.is_file():
        shutil.copymode(target, temporary)
    return temporary


def _discard(temporary: Path) -> None:
    # A hidden leftover is no reason to say that the export failed.
    with suppress(OSError):
        temporary.unlink()
