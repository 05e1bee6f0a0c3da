"""Loads the checkout as the package `blockrig`, whatever its folder is called."""

import atexit
import importlib
import importlib.util
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@cache
def import_package():
    """Return the package, without starting Blender."""
    spec = importlib.util.spec_from_file_location("blockrig", ROOT / "__init__.py")
    sys.modules["blockrig"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package


@cache
def load_package():
    """Return the package, after starting Blender with a profile of its own."""
    package = import_package()
    os.environ["BLENDER_USER_RESOURCES"] = profile = tempfile.mkdtemp(prefix="blockrig-profile-")
    atexit.register(shutil.rmtree, profile, ignore_errors=True)
    importlib.import_module("blockrig.runtime").load_bpy()
    return package
