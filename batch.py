"""Runs the command line with nothing installed.

blender -b model.blend --python batch.py -- export --to bedrock --out pack
python batch.py export model.blend --to bedrock --out pack
"""

import importlib
import importlib.util
import sys
import traceback
from pathlib import Path

_PACKAGE = "blockrig_batch"


def main() -> int:
    """Run the command in `sys.argv`, and return its exit status."""
    # The folder can have any name, so the package is loaded by its path.
    spec = importlib.util.spec_from_file_location(_PACKAGE, Path(__file__).resolve().with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules[_PACKAGE] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)

    inside_blender = "bpy" in sys.modules
    if "--" in sys.argv:
        arguments = sys.argv[sys.argv.index("--") + 1 :]
    elif inside_blender:
        # Everything before "--" is for Blender itself.
        arguments = []
    else:
        arguments = sys.argv[1:]
    try:
        return int(importlib.import_module(f"{_PACKAGE}.cli").main(arguments, use_open_file=inside_blender))
    except Exception:
        # Blender would print this and then exit with 0.
        traceback.print_exc()
        return 1


if __name__ == "__main__":
    sys.exit(main())
