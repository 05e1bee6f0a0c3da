import atexit
import importlib
import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def load_package():
    """Imports the checkout as `blockrig`, and starts Blender with a profile of its own."""
    os.environ["BLENDER_USER_RESOURCES"] = profile = tempfile.mkdtemp(prefix="blockrig-profile-")
    atexit.register(shutil.rmtree, profile, ignore_errors=True)
    spec = importlib.util.spec_from_file_location("blockrig", ROOT / "__init__.py")
    sys.modules["blockrig"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module("blockrig.runtime").load_bpy()
    return package
