"""Merging into existing files, and writing whole or not at all."""

import json
import os
from pathlib import Path

import pytest

from blockrig import api
from support import scenes
from support.exports import read_json
from support.motions import swinging

GEOMETRY, ANIMATION = "models/entity/mob.geo.json", "animations/mob.animation.json"
OTHER = {"loop": True, "bones": {"tête": {"rotation": ["math.sin(q.anim_time) // 2", 1e-7, 0]}}}


@pytest.fixture
def armature():
    armature = swinging()
    scenes.name_action(armature, "swing")
    return armature


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_clips_and_unknown_fields_survive(armature, tmp_path, encoding):
    old = {
        "format_version": "1.10.0",
        "note": "mine",
        "animations": {
            "animation.mob.swing": {"loop": True, "start_delay": 3, "author": "me", "bones": {"gone": {"scale": 2}}},
            "animation.mob.other": OTHER,
        },
    }
    text = json.dumps(old, indent=1, ensure_ascii=False).replace("\n", "\r\n").replace('"mine"', '"mine"')
    path = put(tmp_path / ANIMATION, (text[:-1] + ",}").encode(encoding))
    assert not api.export(armature, out=tmp_path).warnings
    new = read_json(path)
    assert (new["format_version"], new["note"], new["animations"]["animation.mob.other"]) == ("1.10.0", "mine", OTHER)
    ours = new["animations"]["animation.mob.swing"]
    assert (ours["loop"], ours["author"], set(ours["bones"])) == (False, "me", {"body", "arm"})
    assert "start_delay" not in ours


def test_other_geometries_and_unknown_fields_survive(armature, tmp_path):
    other = {"description": {"identifier": "geometry.other"}, "bones": []}
    bounds = {"visible_bounds_width": 30, "visible_bounds_height": 30, "visible_bounds_offset": [0, 1, 0]}
    bones = [{"name": "ARM", "render_group_id": 2, "mirror": True}, {"name": "gone"}]
    old = {"description": {"identifier": "geometry.mob", **bounds}, "bones": bones, "cape": "c"}
    path = put(tmp_path / GEOMETRY, {"format_version": "1.21.0", "minecraft:geometry": [old, other]})
    api.export(armature, out=tmp_path)
    document = read_json(path)
    ours, theirs = document["minecraft:geometry"]
    assert (document["format_version"], theirs, ours["cape"]) == ("1.21.0", other, "c")
    assert bounds.items() <= ours["description"].items()
    assert [(bone["name"], bone.get("render_group_id"), bone.get("mirror")) for bone in ours["bones"]] == [
        ("body", None, None),
        ("arm", 2, None),
        ("hand", None, None),
    ]


@pytest.mark.parametrize(
    "text", [b'{"animations": {} // keep me\n}', b'{"animations": {"a": {}, "a": {"loop": true}}}']
)
def test_what_a_merge_would_drop_is_kept_in_a_backup(armature, tmp_path, text):
    path = put(tmp_path / ANIMATION, text)
    earlier = put(path.with_name(path.name + ".bak"), b"earlier")
    assert [found.code for found in api.export(armature, out=tmp_path).warnings] == ["backup-kept"]
    assert (earlier.read_bytes(), path.with_name(path.name + ".bak1").read_bytes()) == (b"earlier", text)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (ANIMATION, b'{\n"animations": {"a": ', "line 2"),
        (ANIMATION, b"\x89PNG\r\n\x1a\n\xff", "not UTF-8"),
        (ANIMATION, b"[1]", "a list"),
        (ANIMATION, b'{"animations": [1]}', "$.animations"),
        (ANIMATION, b'{"a": NaN}', "NaN"),
        (ANIMATION, b'{"a": 1e999}', "1e999"),
        (ANIMATION, b'{"a":' + b"[" * 100_000, "nests"),
        (ANIMATION, b'{"minecraft:geometry": []}', "another kind"),
        (GEOMETRY, b'{"format_version": "1.8.0", "geometry.old": {}}', "1.8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_merged_is_an_error_and_stays(armature, tmp_path, name, text, cause):
    put(tmp_path / name, text)
    before = contents(tmp_path)
    with pytest.raises(api.BlockrigError) as caught:
        api.export(armature, out=tmp_path)
    assert str(tmp_path / name) in str(caught.value) and cause in str(caught.value)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [(os, "fsync", 0), (os, "fsync", 1), (os, "fsync", 2), (Path, "replace", 0), (Path, "replace", 1)],
)
def test_a_fault_at_any_step_leaves_the_old_files(armature, tmp_path, monkeypatch, owner, name, call, fault):
    put(tmp_path / GEOMETRY, {"minecraft:geometry": []})
    before = contents(tmp_path)
    real, calls = getattr(owner, name), iter(range(99))

    def failing(*arguments):
        if next(calls) == call:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)
    with pytest.raises(api.BlockrigError if isinstance(fault, OSError) else KeyboardInterrupt):
        api.export(armature, out=tmp_path, cache=False)
    assert contents(tmp_path) == before


def test_a_file_where_the_folder_should_be(armature, tmp_path):
    with pytest.raises(api.BlockrigError, match="write-failed"):
        api.export(armature, out=put(tmp_path / "pack", b"a file"))


def test_a_second_export_changes_nothing_and_rewrites_nothing(armature, tmp_path):
    files = api.export(armature, out=tmp_path / "é 1").files
    before = [(path.stat().st_ino, path.read_bytes()) for path in files]
    assert api.export(armature, out=tmp_path / "é 1").files == files
    assert [(path.stat().st_ino, path.read_bytes()) for path in files] == before


def test_a_clip_that_disagrees_with_the_geometry_in_the_folder_is_an_error(armature, tmp_path):
    api.export(armature, out=tmp_path)
    assert api.export_animation(armature, file=tmp_path / ANIMATION).ok
    armature.data.bones["arm"].blockrig.keep_rotation = True
    with pytest.raises(api.BlockrigError) as caught:
        api.export_animation(armature, file=tmp_path / ANIMATION)
    assert [(error.code, error.bone) for error in caught.value.report.errors] == [("geometry-mismatch", "arm")]
    assert [found.code for found in api.export_geometry(armature, file=tmp_path / GEOMETRY).warnings] == ["stale-clips"]
    assert api.export_animation(armature, file=tmp_path / ANIMATION).ok


def test_check_touches_no_file_and_returns_errors(armature):
    scenes.box("loose").parent = armature
    report = api.check(armature)
    assert (report.ok, report.files, len(report.clips)) == (False, [], 1)
