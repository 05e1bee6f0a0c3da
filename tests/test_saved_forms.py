"""Input as people save it gives the result of a clean file, and nothing in it is dropped silently."""

import json
from pathlib import Path

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockrig import api
from blockrig.core import jsontext
from support import files
from support.exports import read_json
from support.motions import swinging
from support.packs import edit

TEXTS = st.text('a"\\/*,]} \né', max_size=6)
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8
)
IDENTITY = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}


@given(
    VALUES,
    st.sampled_from(["\n", "\r\n", "\r", ' // ", ]\r', '/* "\n// */']),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_comments_commas_line_ends_and_marks_change_no_value(value, between, encoding, mark):
    text = json.dumps({"a": value}, indent=0, ensure_ascii=False)[:-1] + ",\n}"
    raw = (mark + text.replace("\n", between)).encode(encoding)
    assert jsontext.parse(raw, Path("a.json")).content == {"a": value}


def test_a_legacy_cape_and_debug_go_where_the_new_format_has_them(tmp_path):
    bones = [{"name": "a", "cubes": [files.cube()]}]
    armature, _ = files.imported(tmp_path, {"geometry.mob": {"cape": "c", "debug": True, "bones": bones}})
    (path,) = api.export(armature, out=tmp_path / "pack").files
    assert (read_json(path)["debug"], read_json(path)["minecraft:geometry"][0]["cape"]) == (True, "c")


def with_track(**track):
    return files.MOB | files.animations(a={"bones": {"arm": track}})


def with_joint(**fields):
    return {"armature": {"joints": ["Root"], "hierarchy": [{"name": "Root", "transform": IDENTITY, **fields}]}}


@pytest.mark.parametrize(
    "document",
    [
        with_track(rotation={"0": {"post": [0, 0, 0], "odd": 1}, "1": {"pre": [9, 0, 0], "odd": 2}}),
        with_track(rotation={"vector": [9, 0, 0], "odd": 1}),
        with_track(rotation={"0": {"post": {"vector": [9, 0, 0], "odd": 1}}}),
        with_track(rotation=[9, 0, 0], relative_to={"odd": "entity"}),
        files.geometry({"name": "a", "cubes": [files.cube(uv={"up": {"uv": [0, 0]}, "odd": {}})]}),
        files.geometry({"name": "a", "poly_mesh": {"odd": 1}}),
        with_joint(odd=1),
        with_joint() | {"odd": 1},
        {"animation": [{"name": "Root", "time": [0], "transform": [IDENTITY | {"odd": 1}]}]},
    ],
)
def test_an_unknown_field_that_cannot_be_kept_is_named_once(tmp_path, document):
    (warning,) = files.imported(tmp_path, document)[1].warnings
    assert (warning.code, warning.path.rpartition(".")[2]) == ("fields-dropped", "odd")


def test_a_key_with_molang_keeps_its_unknown_fields(tmp_path):
    channel = {"0.0": {"post": ["q.life_time", 0, 0], "odd": 1}}
    armature, report = files.imported(tmp_path, with_track(rotation=channel))
    written = read_json(api.export(armature, out=tmp_path / "pack").files[-1])
    assert (report.warnings, written["animations"]["animation.mob.a"]["bones"]["arm"]["rotation"]) == ([], channel)


def test_relative_to_is_read_in_any_case(tmp_path):
    files.imported(tmp_path, with_track(rotation=[9, 0, 0], relative_to={"rotation": "Entity"}))
    assert bpy.data.actions[0].blockrig.relative_to_entity.keys() == ["arm"]


def test_files_beside_a_model_are_found_whatever_their_names(tmp_path):
    files.write(tmp_path / "é [2].GEO.JSON", {"geometry.mob": {"bones": [{"name": "arm", "cubes": [files.cube()]}]}})
    clip = files.write(tmp_path / "é [2].animation.json", files.animations(a={"bones": {"arm": {"scale": 2}}}))
    assert api.preview(clip, out=tmp_path / "a.png").ok
    api.import_files(files.write(tmp_path / "heir.json", {"geometry.heir:geometry.mob": {}}))
    assert bpy.context.active_object.data.bones.keys() == ["arm"]


def test_a_merge_ignores_letter_case_and_takes_numbers_as_text(tmp_path):
    armature, pack = swinging(), tmp_path / "pack"
    options = {"out": pack, "pack": "entity", "archive": True}
    api.export(armature, **options)

    def rewrite(name, *pairs):
        text = json.dumps(read_json(path := next(pack.glob(name))))
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        path.write_text(text)
        return path

    manifest = rewrite("manifest.json", ('"resources"', '"Resources"'), ("[1, 0, 0]", '["1", "0", "0"]'))
    clips = rewrite("animations/*", ('"arm": {', '"ARM": {"note": 1, '))
    rewrite("entity/*", ('["mobaction"]', '["MobAction"]'))
    model = rewrite("models/entity/*", ("geometry.mob", "geometry.Mob"))
    edit(model, lambda content: content["minecraft:geometry"][0]["description"].update(visible_bounds_width="30"))
    assert "may-dangle" not in files.codes(api.export(armature, **options))
    (geometry,) = read_json(model)["minecraft:geometry"]
    assert float(geometry["description"]["visible_bounds_width"]) == 30
    assert read_json(clips)["animations"]["animation.mob.mobaction"]["bones"]["arm"]["note"] == 1
    assert read_json(manifest)["header"]["version"][2] == 1


@pytest.mark.parametrize("endings", [("\r", "\r"), ("\r\n", "\n"), (" \n", " \n")])
def test_a_name_is_updated_in_a_language_file_with_any_line_ends(tmp_path, endings):
    armature, path = swinging(), tmp_path / "texts/en_US.lang"
    api.export(armature, out=tmp_path, pack="entity")
    lines = ["a=b", *path.read_text().splitlines()]
    path.write_bytes((lines[0] + endings[0] + endings[1].join(lines[1:])).encode())
    armature.data.blockrig.display_name = "Tête\nx=y\t## z"
    api.export(armature, out=tmp_path, pack="entity")
    texts = [line.partition("=")[2].strip() for line in path.read_text(encoding="utf-8").splitlines()]
    assert texts == ["b", "Tête x=y ## z", "Spawn Tête x=y ## z"]


@pytest.mark.parametrize("whole_pack", [False, True])
def test_a_key_written_twice_is_reported_for_the_files_in_use(tmp_path, whole_pack):
    api.export(swinging(), out=tmp_path, pack="entity")
    model, unused = next(tmp_path.glob("models/entity/*")), tmp_path / "animations/unused.json"
    model.write_text(model.read_text().replace('"pivot":', '"pivot": [9, 9, 9], "pivot":'))
    unused.write_text('{"animations": {"animation.a.b": {"loop": true, "loop": false}}}')
    bpy.ops.wm.read_homefile(use_empty=True)

    def repeats(report):
        return {Path(each.file): each.message for each in report.warnings if "more than once" in each.message}

    source = tmp_path if whole_pack else model
    assert list(imported := repeats(api.import_files(source))) == [model]
    assert '"pivot"' in imported[model]
    assert set(repeats(api.check_files(source))) == ({model, unused} if whole_pack else {model})
