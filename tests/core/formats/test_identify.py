"""`identify` gives each file one family, and checking a path follows it."""

import json
import shutil
from collections import Counter

import pytest

from blockrig.core.files import json_read
from blockrig.core.formats.check import check_path
from blockrig.core.formats.identify import identify
from blockrig.core.formats.source import Input
from blockrig.core.options import Options
from blockrig.core.report.findings import BlockrigError, Report

GEOMETRY = {
    "format_version": "1.12.0",
    "minecraft:geometry": [{"description": {"identifier": "geometry.a"}, "bones": [{"name": "a"}]}],
}
CLIPS = {"format_version": "1.8.0", "animations": {"animation.a.b": {"bones": {"a": {"scale": [1, 2, 3]}}}}}
VECTOR_CLIPS = {"animations": {"animation.a.b": {"bones": {"a": {"scale": {"0.0": {"vector": [1, 2, 3]}}}}}}}
MARKED_CLIPS = CLIPS | {"geckolib_format_version": 2}
KEY = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}
TRACKS = {"format": "ATTRIBUTES", "animation": [{"name": "Root", "time": [0, 1], "transform": [KEY, KEY]}]}
ARMATURE = {"armature": {"joints": ["Root"], "hierarchy": [{"name": "Root", "transform": KEY}]}}
ITEM = {"animations": {"living_motions": {"IDLE": "ns:biped/a"}}}
EPIC_CLIP_PATH = "assets/ns/animmodels/animations/biped/a.json"


def clip_with(armature, java_class):
    command = f"(0.1#F,true#Z,ns:biped/a#java.lang.String,{armature})#{java_class}"
    return TRACKS | {"constructor": {"invocation_command": command}}


EPIC_CLIP = clip_with(
    "epicfight:entity/biped#yesman.epicfight.api.model.Armature", "yesman.epicfight.api.animation.types.StaticAnimation"
)
TIEDUP_CLIP = clip_with(
    "tiedup:biped#com.tiedup.remake.rig.armature.Armature", "com.tiedup.remake.rig.anim.types.StaticAnimation"
)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def identified(path):
    return [(match.family, match.target) for match in identify(Input.at(path, Report()))]


def codes_of(report):
    return [finding.code for finding in report.findings]


@pytest.mark.parametrize(
    ("name", "content", "family", "target"),
    [
        ("a.geo.json", GEOMETRY, "bedrock", None),
        ("a.txt", {"geometry.a": {}}, "bedrock", None),
        ("a.json", CLIPS, "bedrock", None),
        ("models/entity/a.json", GEOMETRY, "bedrock", "bedrock"),
        ("a.json", {"minecraft:client_entity": {}}, "bedrock", "bedrock"),
        ("manifest.json", {}, "bedrock", "bedrock"),
        ("assets/ns/geo/a.json", GEOMETRY, "bedrock", "geckolib"),
        ("assets/ns/geckolib/animations/a.json", CLIPS, "bedrock", "geckolib"),
        ("a.json", MARKED_CLIPS, "bedrock", "geckolib"),
        ("a.json", VECTOR_CLIPS, "bedrock", "geckolib"),
        ("a.json", {"animations": {"misc.idle": {}}}, "bedrock", "geckolib"),
        ("animations/a.json", VECTOR_CLIPS, "bedrock", "bedrock"),
        ("a.json", TRACKS, "epicfight", None),
        ("a.json", ARMATURE, "epicfight", None),
        ("a.json", EPIC_CLIP, "epicfight", "epicfight"),
        ("a.json", TIEDUP_CLIP, "epicfight", "tiedup"),
        ("assets/ns/animmodels/entity/a.json", ARMATURE, "epicfight", "epicfight"),
        ("assets/ns/models/a.json", {"vertices": {}}, "epicfight", "tiedup"),
        ("assets/ns/animmodels/animations/data/a.json", {}, "epicfight", None),
        ("data/ns/tiedup_items/a.json", ITEM, "epicfight", "tiedup"),
        ("assets/ns/models/a.json", {"elements": []}, "java", "java"),
        # A wrong value is for the reader to report.
        ("a.json", {"minecraft:geometry": 1, "animations": "x"}, "bedrock", None),
        ("a.json", {"animation": [1], "constructor": []}, "epicfight", None),
    ],
)
def test_a_file_has_one_family_and_the_target_that_it_tells(tmp_path, name, content, family, target):
    assert identified(write(tmp_path / name, content)) == [(family, target)]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", {}), ("a.png.mcmeta", {"animation": {"frametime": 2}}), ("assets/ns/lang/a.json", {"item.a": "A"})],
)
def test_other_json_has_no_family_and_is_not_checked(tmp_path, name, content):
    path = write(tmp_path / name, content)
    assert identified(path) == []
    assert codes_of(check_path(path)) == ["not-checked"]


def test_a_file_that_no_family_can_read_is_an_error(tmp_path):
    (tmp_path / "a.json").write_text("{")
    with pytest.raises(BlockrigError, match="unreadable-file"):
        identified(tmp_path / "a.json")


def test_geckolibs_marker_counts_except_in_a_pack_with_a_manifest(tmp_path):
    path = write(tmp_path / "animations/a.json", MARKED_CLIPS)
    assert identified(path) == [("bedrock", "geckolib")]
    write(tmp_path / "manifest.json", {})
    assert identified(path) == [("bedrock", "bedrock")]


@pytest.mark.parametrize("archived", [False, True])
def test_a_folder_has_a_match_for_each_family_in_it(tmp_path, archived):
    def pack():
        if archived:
            return shutil.move(shutil.make_archive(tmp_path / "new", "zip", tmp_path / "mod"), tmp_path / "mod.zip")
        return tmp_path / "mod"

    write(tmp_path / "mod" / EPIC_CLIP_PATH, TRACKS)
    assert identified(pack()) == [("epicfight", "epicfight")]
    write(tmp_path / "mod/assets/ns/geo/a.geo.json", GEOMETRY | {"format_version": "1.16.0"})
    assert identified(pack()) == [("epicfight", "epicfight"), ("bedrock", "geckolib")]
    assert sorted(codes_of(check_path(pack()))) == ["invalid-file", "no-constructor"]


def test_checking_a_folder_leaves_the_archives_in_it_closed(tmp_path):
    write(tmp_path / "a.json", GEOMETRY)
    (tmp_path / "a.zip").write_bytes(b"PK\x03\x04")
    assert check_path(tmp_path).findings == []


@pytest.mark.parametrize(
    ("name", "content"), [(EPIC_CLIP_PATH, EPIC_CLIP), ("assets/ns/animmodels/entity/a.json", ARMATURE)]
)
def test_bedrocks_rules_do_not_apply_to_an_epic_fight_file_in_a_folder_of_the_same_name(tmp_path, name, content):
    assert check_path(write(tmp_path / name, content)).findings == []
    assert check_path(tmp_path / "assets/ns/animmodels").findings == []


def test_an_entity_file_with_a_misspelt_key_is_still_checked_with_its_pack(tmp_path):
    write(tmp_path / "manifest.json", {})
    path = write(tmp_path / "entity/a.json", {"format_version": "1.10.0", "minecraft:cleint_entity": {}})
    assert codes_of(check_path(path)) == ["invalid-file"]


def test_a_file_with_a_model_and_clips_has_both_checked(tmp_path):
    path = write(tmp_path / "a.json", {"geometry.a:geometry.a": {}, "animations": {"animation.a": {"bones": {}}}})
    paths = [finding.path for finding in check_path(path).errors]
    assert paths == ["$.geometry.a:geometry.a", "$.animations.animation.a.bones"]


def test_identifying_and_checking_parse_a_file_once(tmp_path, monkeypatch):
    write(tmp_path / "a.json", GEOMETRY | CLIPS)
    write(tmp_path / EPIC_CLIP_PATH, EPIC_CLIP)
    (tmp_path / "broken.json").write_text("{")
    counts = Counter()
    parse = json_read.parse

    def counting_parse(raw, path, *arguments, **keywords):
        counts[path] += 1
        return parse(raw, path, *arguments, **keywords)

    monkeypatch.setattr(json_read, "parse", counting_parse)
    assert codes_of(check_path(tmp_path)) == ["unreadable-file"]
    assert list(counts.values()) == [1, 1, 1]


def test_an_option_that_the_target_does_not_use_is_reported(tmp_path):
    path = write(tmp_path / "a.json", GEOMETRY)
    options = Options(clip_class="attack")
    report = check_path(path, "bedrock", options)
    report.settle(strict=True)
    assert codes_of(report) == ["option-ignored"] and "--clip-class" in report.findings[0].message and report.ok
    assert check_path(path, "epicfight", options).findings == []
    assert check_path(path, None, options).findings == []


def test_an_unused_option_is_reported_once_after_a_fix(tmp_path):
    write(tmp_path / EPIC_CLIP_PATH, TRACKS)
    report = check_path(tmp_path, "epicfight", Options(fix=True, game_id="ns:a"))
    assert codes_of(report) == ["fixed", "option-ignored"]
