"""The Check panel shows one row for each kind of finding, and the others behind a click."""

import bpy

from blockrig.operators import results
from support import scenes
from support.drawing import sidebar

ops = bpy.ops.blockrig


def with_three_loose_cubes():
    armature = scenes.limb()
    for name in ("a", "b", "c"):
        scenes.skin(scenes.box(name), armature, {"body": 1})
    scenes.select(armature)
    ops.check()


def titles():
    return [text for text in sidebar()["check"] if isinstance(text, str) and "not bone parented" in text]


def test_findings_of_one_kind_share_a_row_until_it_is_opened():
    with_three_loose_cubes()
    assert titles() == ["not bone parented (3)"]
    ops.toggle_findings(index=0)
    assert titles() == [f"{name}: not bone parented" for name in "abc"]
    ops.toggle_findings(index=0)
    assert titles() == ["not bone parented (3)"]


def test_fix_mends_what_its_row_stands_for():
    with_three_loose_cubes()
    ops.fix(index=1)
    assert [finding.object for finding in results.latest().report.errors] == ["a", "c"]
    ops.fix(index=0, whole_kind=True)
    assert results.latest().report.ok
