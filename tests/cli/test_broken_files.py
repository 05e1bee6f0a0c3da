"""Each kind of broken file gets its cause, from each command, and stays as it is."""

import json
import os
import struct
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from blockrig.core.molang.lint import first_fault
from blockrig.core.render import png
from blockrig.scene import examples
from support import files
from support.exports import read_json
from support.motions import swinging
from support.packs import edit

PNG = png.encode_png(np.ones((4, 4, 4)))


def findings_of(capsys, *arguments):
    capsys.readouterr()
    assert cli.main([*map(str, arguments), "--json"]) == 1
    return json.loads(capsys.readouterr().out)["findings"]


def reading(command, path):
    out = {"import": ["--out", "out.blend"], "preview": ["--out", "out.png"], "export": ["--out", "o", "--to=bedrock"]}
    return command, path, *out.get(command, ())


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chain(length):
    return {f"geometry.g{index}:geometry.g{index + 1}": {} for index in range(length)} | {f"geometry.g{length}": {}}


BROKEN = {
    "is empty": b"\xef\xbb\xbf \r\n",
    "only comments": b"// later",
    "line 3, column 6 (NaN": b'{\r"a": "NaN",\r"b": NaN}',
    # These two must not take time by the square of their size.
    "Unterminated string": b'{"a": //\n"' + b'\\"' * 300_000,
    "10000 bones": files.geometry(*[{"name": "a"}] * 10_001),
    "circle": {"geometry.a:geometry.a": {}},
    "list of 16 numbers": {"armature": {"joints": ["a"], "hierarchy": [{"name": "a", "transform": [1]}]}},
}


@pytest.mark.parametrize("command", ["check", "import", "preview"])
@pytest.mark.parametrize("cause", BROKEN)
def test_one_message_names_the_file_and_the_cause(capsys, command, cause):
    content = BROKEN[cause]
    Path("a.json").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    (finding,) = findings_of(capsys, *reading(command, "a.json"))
    assert (Path(finding["file"]).name, cause in finding["message"]) == ("a.json", True), finding


@pytest.mark.parametrize("command", ["check", "import", "preview", "export"])
@pytest.mark.parametrize("kind", ["text", "empty", "cut", "folder"])
def test_a_file_that_is_no_blend(capsys, command, kind):
    path = Path("a.blend").absolute()
    if kind == "folder":
        path.mkdir()
    else:
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
        path.write_bytes({"text": b"hello", "empty": b"", "cut": path.read_bytes()[:2000]}[kind])
    (finding,) = findings_of(capsys, *reading(command, path))
    assert (finding["file"], list(Path().iterdir())) == (str(path), [Path("a.blend")])


@pytest.mark.parametrize("command", ["import", "preview"])
def test_an_output_never_replaces_a_file_of_another_kind(capsys, command):
    path = files.write(Path("a.json"), files.MOB)
    assert "not replaced" in findings_of(capsys, command, path, "--out", path)[0]["message"]
    assert read_json(path) == files.MOB
    assert [cli.main([command, "a.json", "--out", "out"]) for _ in range(2)] == [0, 0]


def test_an_import_says_that_it_saves_a_blend_under_any_name(capsys):
    assert cli.main(["import", str(files.write(Path("a.json"), files.MOB)), "--out", "a.bbmodel"]) == 0
    assert "This is a .blend file" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["import", "preview"])
def test_a_pack_that_fails_names_the_file_that_was_passed_over(capsys, command):
    files.write(Path("pack/models/a.json"), {}).write_text('{"a": ')
    assert any("line 1" in each["message"] for each in findings_of(capsys, *reading(command, "pack")))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_in_a_pack_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.json")
    assert [each.code for each in api.check_files(tmp_path).errors] == ["unreadable-file"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_file_in_an_archive_is_named(method):
    with zipfile.ZipFile(path := Path("a.zip"), "w", method) as archive:
        archive.writestr("b.json", json.dumps(files.MOB))
    path.write_bytes((whole := path.read_bytes())[:40] + b"\xff" * 8 + whole[48:])
    assert ['"b.json"' in each.message for each in api.check_files(path).errors] == [True]


def test_inheritance_is_followed_through_a_pack_and_its_limit_is_told_from_a_circle():
    for name, ancestor in ("ab", "ba"):
        files.write(Path(f"pack/models/{name}.json"), {f"geometry.{name}:geometry.{ancestor}": {}})
    assert "in a circle" in api.check_files("pack/models/a.json").errors[0].message
    assert api.check_files(files.write(Path("a.json"), chain(32))).ok
    assert "over 32" in api.check_files(files.write(Path("a.json"), chain(33))).errors[0].message


def test_bones_of_one_name_are_numbered(tmp_path):
    armature, _ = files.imported(tmp_path, files.geometry(*({"name": name} for name in ("a", "a_2", "A", "a"))))
    assert set(armature.data.bones.keys()) == {"a", "a_2", "A_", "a_3"}


def test_a_long_constructor_is_refused_without_backtracking(tmp_path):
    clip = {"animation": [], "constructor": {"invocation_command": "(" + "a" * 300_000}}
    with pytest.raises(api.BlockrigError, match="character 300002"):
        files.imported(tmp_path, clip)


def test_an_invisible_character_in_molang_is_named():
    assert first_fault("1\u00a0+ 1") == "The symbol U+00A0 at character 2 is not Molang."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PNG[:-20], "cut short"),
        (PNG[:45] + b"\xff" + PNG[46:], "damaged at byte 33"),
        (PNG[:16] + struct.pack(">II", 16385, 1) + PNG[24:], "16385 by 1"),
    ],
    ids=["cut", "damaged", "large"],
)
def test_a_broken_texture_is_found(tmp_path, content, cause):
    api.export(swinging(), out=tmp_path, pack="entity")
    (path := tmp_path / "textures/entity/mob.png").unlink()
    path.with_suffix(".PNG").write_bytes(content)
    assert [cause in each.message for each in api.check_files(tmp_path).errors] == [True]


def test_a_texture_past_the_limit_is_not_unpacked():
    Path("a.png").write_bytes(png.encode_png(np.ones((1, 16385, 4))))
    with pytest.raises(api.BlockrigError, match=r"a\.png.*over 16384"):
        api.preview(files.write(Path("a.json"), files.MOB), out="out.png")


@pytest.mark.parametrize("number", [10**400, 1e300, "9" * 5000], ids=["whole", "float", "text"])
def test_huge_numbers_in_an_old_file_are_replaced(tmp_path, number):
    armature = swinging()
    path = api.export(armature, out=tmp_path).files[0]
    clean = read_json(path)

    def spoil(content):
        (geometry,) = content["minecraft:geometry"]
        content["format_version"] = geometry["description"]["visible_bounds_width"] = number
        geometry["bones"][0]["rotation"] = [number, 0, 0]

    edit(path, spoil)
    assert not api.check_files(path).ok
    api.export(armature, out=tmp_path)
    assert read_json(path) == clean


def test_a_name_in_the_record_does_not_lead_out_of_the_pack(tmp_path):
    armature, outside = swinging(), files.write(tmp_path / "outside.json", {})
    api.export(armature, out="pack", pack="entity")
    edit(tmp_path / "pack/.blockrig", lambda record: record["mob"].update({"../outside.json": 1, str(outside): 1}))
    assert "left-over" not in files.codes(api.export(armature, out="pack", pack="entity"))


def test_a_preview_of_a_java_pack_names_the_clip_that_it_cannot_read(tmp_path):
    examples.build("epicfight")
    api.export(None, "epicfight", out=tmp_path / "pack")
    broken = next((tmp_path / "pack").glob("assets/*/animmodels/animations/**/wave.json"))
    broken.write_text(broken.read_text()[:100])
    report = api.preview(tmp_path / "pack", out=tmp_path / "a.png", clip="all")
    assert [each.file for each in report.warnings if "of the pack is skipped" in each.message] == [str(broken)]
