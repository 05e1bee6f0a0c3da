"""Starts Blender as a Python module, and keeps what it logs out of the command line's output.

Run as a script, it checks that Blender can be started.
"""

import atexit
import contextlib
import ctypes
import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

SYSTEM_LIBRARIES = (
    "libgl1 libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxkbcommon0 libsm6 libice6 libxxf86vm1 libgomp1"
)
"""The Debian packages that Blender's module needs, even without a window."""


class BlenderUnavailableError(Exception):
    """Blender cannot be started. The text says why, and what to install."""


def load_bpy() -> None:
    """Start Blender in this process, unless it runs already."""
    try:
        bpy = importlib.import_module("bpy")
    except ImportError as error:
        if "shared object" in str(error):
            remedy = f"A system library is missing. On Debian or Ubuntu, run: sudo apt-get install {SYSTEM_LIBRARIES}"
        else:
            remedy = "Use Python 3.11 or 3.13, and run: pip install bpy"
        raise BlenderUnavailableError(f"Blender's Python module cannot be loaded ({error}). {remedy}") from error
    if not bpy.app.binary_path:
        # After a Python driver has run, Blender 4 as a module hangs or crashes at exit unless this is emptied.
        atexit.register(lambda: bpy.app.driver_namespace.clear())


def own_command(*arguments: str) -> list[str]:
    """Return the command that runs this copy of Blockrig with these arguments in a new process of the same Blender."""
    script = str(Path(__file__).resolve().with_name("batch.py"))
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        # The Python that comes with Blender cannot import bpy.
        settings = ["--factory-startup"] if bpy.app.factory_startup else []
        return [bpy.app.binary_path, "--background", *settings, "--python", script, "--", *arguments]
    # Without -P, our folders would hide any installed package of the same name.
    return [sys.executable, "-P", script, *arguments]


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Send all output to standard error. Blender logs to standard output from C, where it would corrupt `--json`."""
    _flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        os.dup2(saved, 1)
        os.close(saved)


def _flush() -> None:
    """Empty the buffers of standard output, both Python's and that of the C library."""
    sys.stdout.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)


if __name__ == "__main__":
    try:
        load_bpy()
    except BlenderUnavailableError as problem:
        sys.exit(str(problem))
