"""The checks of `make lint` that hold the design: each rule catches a breach, and lets the right form pass."""

import shutil
import sys

import pytest

from support.loading import ROOT
from support.processes import run


def faults(tool, root, modules):
    """Return what a check prints for an add-on that has these modules, and our own tables of formats."""
    shutil.copytree(ROOT / "tools", root / "tools")
    tables = {name: (ROOT / name).read_text(encoding="utf-8") for name in ("core/targets.py", "core/sources.py")}
    for name, text in (tables | modules).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    done = run(sys.executable, root / "tools" / tool, cwd=root)
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr.splitlines()


@pytest.mark.parametrize(
    ("module", "text", "fault"),
    [
        ("core/model/a.py", "from ...scene import x", "core may not import scene"),
        ("core/model/a.py", "import mathutils", "core may not import mathutils"),
        ("scene/a.py", "import scipy", "scene may not import scipy"),
        ("scene/a.py", "def f():\n    from .. import api", "scene may not import api"),
        ("importers/a.py", "from ..exporters import x", "importers may not import exporters"),
        ("core/model/a.py", "from ..cubes import x", "core/model may not import core/cubes"),
        ("core/motion/a.py", "from ..molang.parser import x", "core/motion may not import core/molang"),
        ("core/a.py", "from .files import x", "core/a may not import core/files"),
        ("core/new/a.py", "", "belongs to no layer"),
        ("exporters/a.py", "from .bedrock import x", "only the code of the family bedrock may import its modules"),
        ("ui/bedrock/a.py", "from ...scene import epicfight", "only the code of the family epicfight"),
        ("api.py", "def export():\n    from .exporters.epicfight import x", "only the code of the family epicfight"),
    ],
)
def test_the_import_check_catches(tmp_path, module, text, fault):
    (line,) = faults("check_imports.py", tmp_path, {module: text})
    assert line.startswith(module) and fault in line


def test_the_import_check_lets_the_design_pass(tmp_path):
    modules = {
        "core/formats/bedrock/a.py": "import json, numpy\nfrom ...motion import x\nfrom ... import names",
        "ui/bedrock/a.py": "import bpy\nfrom ...core.formats.bedrock import x",
        "scene/examples/a.py": "from ..epicfight import x",
        "api.py": "def preview_overlays():\n    from .exporters.epicfight import x",
    }
    assert faults("check_imports.py", tmp_path, modules) == []


@pytest.mark.parametrize(("count", "expected"), [(15, []), (16, ["ui: has 16 modules, and the limit is 15"])])
def test_a_folder_has_at_most_15_modules(tmp_path, count, expected):
    assert faults("check_imports.py", tmp_path, {f"ui/m{number}.py": "" for number in range(count)}) == expected


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        ('codes.NO_CLIPS(f"{name} has no clip.")', "not one string literal"),
        ('codes.NO_CLIPS("It has " + why)', "not one string literal"),
        ('node.finding("has no clip")', "not made of whole sentences"),
        ('codes.NO_CLIPS("{name} has no clip.", args={"other": name})', "{name} is not a key"),
        ('codes.NO_CLIPS(by_count(n, "One is left.", f"{n} are left."))', "not one string literal"),
    ],
)
def test_the_check_of_findings_catches(tmp_path, call, fault):
    (line,) = faults("check_findings.py", tmp_path, {"scene/a.py": f"def f(name, why, node, n):\n    return {call}"})
    assert line.startswith("scene/a.py:2") and fault in line


def test_the_check_of_findings_lets_a_template_pass(tmp_path):
    text = """
def f(name, count):
    template = by_count(count, '"{name}" has one clip.', '"{name}" has {count} clips.')
    return codes.NO_CLIPS(template, args={"name": name, "count": count})
"""
    assert faults("check_findings.py", tmp_path, {"scene/a.py": text}) == []
