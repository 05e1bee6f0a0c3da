"""The Check panel shows one box for each kind of finding, and the others behind a click."""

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
    return [text for text in sidebar()["check"] if text in ("a", "b", "c", "3 of this kind")]


def test_findings_of_one_kind_share_a_box_that_has_the_whole_text_of_the_highlighted_one():
    with_three_loose_cubes()
    assert titles() == ["a", "3 of this kind"]
    ops.toggle_findings(index=0)
    ops.show_finding(index=2)
    assert titles() == ["c", "3 of this kind", "a", "b", "c"]
    finding = results.latest().report.findings[2]
    assert f"{finding.message} {finding.remedy}" in " ".join(
        each for each in sidebar()["check"] if isinstance(each, str)
    )
    ops.toggle_findings(index=0)
    assert titles() == ["a", "3 of this kind"]


def test_fix_mends_what_its_row_stands_for():
    with_three_loose_cubes()
    ops.fix(index=1)
    assert [finding.object for finding in results.latest().report.errors] == ["a", "c"]
    ops.fix(index=0, whole_kind=True)
    assert results.latest().report.ok
