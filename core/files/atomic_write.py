"""Writes a set of files whole or not at all."""

import os
import shutil
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

from ..report import codes
from ..report.findings import BlockrigError

_ATTEMPTS_ON_WINDOWS = 20
_SECONDS_BETWEEN_ATTEMPTS = 0.05


def write_all(contents: dict[Path, bytes]) -> list[Path]:
    """Write all the files, or raise and leave every one as it was. Return those that had their content already.

    Each file is first written under a temporary name beside its target. Only then are they all renamed. The way to undo
    a step is registered before the step, because Ctrl-C can come between any two lines.
    """
    path = Path()
    unchanged = []
    try:
        with ExitStack() as remove_empty_folders, ExitStack() as remove_temporary_files:
            new_files: dict[Path, Path] = {}
            old_copies: dict[Path, Path] = {}
            for path, content in contents.items():
                # A link is written through, not replaced.
                target = Path(os.path.realpath(path))
                old = target.read_bytes() if target.exists() else None
                if old == content:
                    unchanged.append(path)
                    continue
                _make_folders(target.parent, remove_empty_folders)
                new_files[target] = _write_temporary(target, content, remove_temporary_files)
                if old is not None:
                    old_copies[target] = _write_temporary(target, old, remove_temporary_files)
                    shutil.copystat(target, old_copies[target])
            with ExitStack() as restore:
                for path, temporary in new_files.items():
                    restore.callback(_restore, temporary, path, old_copies.get(path))
                    _replace(temporary, path)
                restore.pop_all()
    except OSError as error:
        template = "The file cannot be written ({cause}), so nothing was changed."
        finding = codes.WRITE_FAILED(template, args={"cause": error.strerror or error}, file=str(path))
        raise BlockrigError(finding) from error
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


def _replace(temporary: Path, target: Path) -> None:
    if os.name == "nt":
        # Windows refuses while another process, such as a virus scanner, is reading the target.
        for _ in range(_ATTEMPTS_ON_WINDOWS):
            with suppress(PermissionError):
                temporary.replace(target)
                return
            time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
    temporary.replace(target)


def _restore(temporary: Path, target: Path, old_copy: Path | None) -> None:
    """Undo the replacement of `target` with `temporary`, if it has happened."""
    if temporary.exists():
        return
    if old_copy:
        _replace(old_copy, target)
    else:
        target.unlink()


def _make_folders(folder: Path, clean_up: ExitStack) -> None:
    for missing in reversed([part for part in (folder, *folder.parents) if not part.exists()]):
        clean_up.callback(_remove_if_empty, missing)
        missing.mkdir()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _write_temporary(target: Path, content: bytes, clean_up: ExitStack) -> Path:
    """Return a new hidden file beside `target` that holds `content` and has the permissions of `target`."""
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    clean_up.callback(_discard, temporary)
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
