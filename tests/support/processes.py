import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .loading import ROOT

BLENDER = os.environ.get("BLENDER") or shutil.which("blender")
needs_blender = pytest.mark.skipif(not BLENDER, reason="put blender on the PATH, or set BLENDER")


def run(*arguments, cwd, **environment):
    done = subprocess.run(
        [str(each) for each in arguments], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done


def build_zip(folder):
    """With Blender's own builder and validator, as `make build` does."""
    builder = Path(importlib.util.find_spec("bl_pkg").origin).parent / "cli/blender_ext.py"
    assert (
        run(sys.executable, builder, "build", "--source-dir", ROOT, "--output-dir", folder, cwd=folder).returncode == 0
    )
    (archive,) = folder.glob("*.zip")
    assert run(sys.executable, builder, "validate", archive, cwd=folder).returncode == 0
    return archive
