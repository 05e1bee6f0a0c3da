"""Files as people save them import as clean files do, and nothing in them is dropped silently."""

from pathlib import Path

import bpy
import pytest

from blockrig import api
from support import files
from support.exports import read_json
from support.motions import swinging

IDENTITY = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}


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
