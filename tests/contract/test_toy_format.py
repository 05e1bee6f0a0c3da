"""Adding a format takes one row in each table and one folder in each layer, and no other edit."""

import re
import shutil
import sys

import pytest

from support.loading import ROOT
from support.processes import run

TOY = ROOT / "tests/contract/toy_format"
TARGET_ROW = """
    Target(
        id="toy", number=99, label="Toy", description="A toy", family="toy", front="-Y", features=Feature(0)
    ),
"""
SOURCE_ROW = """
    SourceRow(family="toy", suffixes=(".toy",)),
"""


def add_row(file, table, row):
    text, count = re.subn(rf"(?ms)(^{table} = \($.*?)\n\)", rf"\1{row})", file.read_text(encoding="utf-8"), count=1)
    assert count == 1
    file.write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def with_toy(tmp_path_factory):
    """Return a copy of the project that has the toy format."""
    root = tmp_path_factory.mktemp("toy") / "project"
    shutil.copytree(ROOT, root, ignore=shutil.ignore_patterns(".*", "demo", "dist", "docs", "__pycache__"))
    add_row(root / "core/targets.py", "_ROWS", TARGET_ROW)
    add_row(root / "core/sources.py", "SOURCES", SOURCE_ROW)
    for layer in ("core/formats", "exporters", "importers", "ui"):
        shutil.copytree(TOY / layer / "toy", root / layer / "toy")
    return root


@pytest.mark.parametrize("check", ["check_imports.py", "check_findings.py"])
def test_it_keeps_the_rules_of_the_design(with_toy, check):
    done = run(sys.executable, with_toy / "tools" / check, cwd=with_toy)
    assert done.returncode == 0, done.stderr


def test_it_works_and_meets_the_contract_of_every_format(with_toy):
    tests = ("tests/contract/toy_format/checks.py", "tests/contract/test_every_format.py")
    done = run(sys.executable, "-m", "pytest", "-v", "-k", "toy", *tests, cwd=with_toy)
    assert done.returncode == 0, done.stdout
    assert "test_every_format.py::test_identify_names_the_target_of_our_own_export[toy-none] PASSED" in done.stdout
