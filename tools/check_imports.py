"""Fails if a module imports from a layer above its own, or `core` from anything but numpy and Python."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = {
    "core": 0,
    "runtime": 0,
    "scene": 1,
    "exporters": 2,
    "importers": 2,
    "api": 3,
    "cli": 4,
    "operators": 4,
    "ui": 5,
    "registration": 6,
    "__init__": 7,
    "__main__": 7,
    "batch": 7,
}
DEVELOPMENT = {"tests", "tools", "benchmarks", "demo", "dist"}
BLENDER = {"bpy", "bpy_extras", "bmesh", "mathutils"}


def violations(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        if parts[0] in DEVELOPMENT or parts[0].startswith("."):
            continue
        if parts[0] not in LAYERS:
            yield f"{path}: belongs to no layer"
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for name, is_ours in _imports(node, parts):
                if not _is_allowed(parts[0], name, is_ours):
                    yield f"{path}:{node.lineno}: {parts[0]} may not import {name}"


def _imports(node: ast.AST, parts: tuple[str, ...]) -> list[tuple[str, bool]]:
    """The top-level name of each import, and whether it is one of our layers."""
    if isinstance(node, ast.Import):
        return [(alias.name.partition(".")[0], False) for alias in node.names]
    if not isinstance(node, ast.ImportFrom):
        return []
    module = node.module.split(".") if node.module else []
    if not node.level:
        return [(module[0], False)]
    return [([*parts[: -node.level], *module, alias.name][0], True) for alias in node.names]


def _is_allowed(layer: str, name: str, is_ours: bool) -> bool:
    if is_ours:
        return name == layer or LAYERS.get(name, 99) < LAYERS[layer]
    return name in sys.stdlib_module_names or name == "numpy" or (name in BLENDER and layer != "core")


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parent.parent)) or None)
