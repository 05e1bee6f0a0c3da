"""Checks the rules of the design that `docs/architecture.md` gives for imports and folders.

With paths as arguments, it prints only the faults in those.
"""

import ast
import runpy
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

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
"""A layer may import itself and the layers with a lower number."""
CORE_FOLDERS = {
    "report": 0,
    "linalg": 2,
    "files": 3,
    "cache": 4,
    "model": 4,
    "cubes": 5,
    "atlas": 6,
    "motion": 6,
    "clip_edit": 5,
    "cubify": 6,
    "retarget": 6,
    "render": 6,
    "molang": 6,
    "formats": 7,
}
"""The same, for the folders inside `core`."""
CORE_LOOSE_MODULES = 1
"""The number of the modules that lie directly in `core`."""
MAY_IMPORT_ANY_FAMILY = (
    ("scene", "examples"),
    ("importers", "mcblend"),
    # The stored settings of all families hang on the same armature, action and object, and are registered together.
    ("scene", "settings"),
)
FUNCTIONS_OF_ONE_FAMILY = {
    ("api",): {"preview_overlays", "preview_molang", "simulate"},
    ("cli", "commands"): {"simulate"},
}
"""The public functions that exist for one family alone, by their module."""
MOST_MODULES = 15
DEVELOPMENT = {"tests", "tools", "benchmarks", "demo", "dist"}
BLENDER = {"bpy", "bpy_extras", "bmesh", "mathutils", "gpu", "gpu_extras", "blf"}


def add_on_modules(root: Path) -> Iterator[tuple[Module, Path]]:
    """Yield each module of the add-on in `root`, as the parts of its name and as its file."""
    for entry in sorted(root.iterdir()):
        if entry.name in DEVELOPMENT or entry.name.startswith("."):
            continue
        for path in sorted(entry.rglob("*.py")) if entry.is_dir() else [entry]:
            if path.suffix == ".py":
                yield path.relative_to(root).with_suffix("").parts, path


def violations(root: Path) -> Iterator[str]:
    """Yield one line for each import and each folder that breaks a rule."""
    families = _families(root)
    modules = dict(add_on_modules(root))
    for module, path in modules.items():
        where = path.relative_to(root).as_posix()
        if module[0] not in LAYERS or (module[0] == "core" and len(module) > 2 and module[1] not in CORE_FOLDERS):
            yield f"{where}: belongs to no layer"
            continue
        for statement in ast.parse(path.read_text(encoding="utf-8")).body:
            is_exempt = getattr(statement, "name", None) in FUNCTIONS_OF_ONE_FAMILY.get(module, ())
            for node in ast.walk(statement):
                for fault in dict.fromkeys(_faults(node, module, {} if is_exempt else families)):
                    yield f"{where}:{node.lineno}: {fault}"

    for folder, count in Counter(module[:-1] for module in modules).items():
        if count > MOST_MODULES:
            yield f"{'/'.join(folder)}: has {count} modules, and the limit is {MOST_MODULES}"


def _families(root: Path) -> dict[str, str]:
    """Return each family with the one that it builds on, if any."""
    targets = runpy.run_path(str(root / "core/targets.py"))["TARGETS"].values()
    sources = runpy.run_path(str(root / "core/sources.py"))["SOURCES"]
    return {row.family: "" for row in targets} | {row.family: row.builds_on for row in sources}


def _faults(node: ast.AST, module: Module, families: dict[str, str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield from _library_faults(module, alias.name)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield from _library_faults(module, node.module)
    elif isinstance(node, ast.ImportFrom):
        package = (*module[: -node.level], *(node.module.split(".") if node.module else ()))
        for alias in node.names:
            yield from _layer_faults(module, (*package, alias.name))
            yield from _family_faults(module, (*package, alias.name), families)


def _library_faults(module: Module, library: str) -> Iterator[str]:
    name = library.partition(".")[0]
    is_bundled = name in sys.stdlib_module_names or name == "numpy"
    if not (is_bundled or (name in BLENDER and module[0] != "core")):
        yield f"{module[0]} may not import {name}"


def _layer_faults(module: Module, imported: Module) -> Iterator[str]:
    if imported[0] != module[0]:
        if LAYERS.get(imported[0], len(LAYERS)) >= LAYERS[module[0]]:
            yield f"{module[0]} may not import {imported[0]}"
    elif module[0] == "core" and imported[1] != module[1]:
        own, other = (CORE_FOLDERS.get(name, CORE_LOOSE_MODULES) for name in (module[1], imported[1]))
        if other >= own and not own == other == CORE_LOOSE_MODULES:
            yield f"core/{module[1]} may not import core/{imported[1]}"


def _family_faults(module: Module, imported: Module, families: dict[str, str]) -> Iterator[str]:
    if module[:2] in MAY_IMPORT_ANY_FAMILY:
        return
    for family in families.keys() & set(imported) - {*module, *map(families.get, module)}:
        yield f"only the code of the family {family} may import its modules"


if __name__ == "__main__":
    faults = violations(Path(__file__).resolve().parent.parent)
    sys.exit("\n".join(fault for fault in faults if fault.startswith(tuple(sys.argv[1:] or [""]))) or None)
