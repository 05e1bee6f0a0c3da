import json

import bpy
import pytest

from blockrig import api
from support import scenes
from support.project_scenes import clip_gap, imported
from support.projects import compressed, crab, data_url, uuid


def changed(change):
    content = crab()
    change(content)
    return json.dumps(content)


def add_cycle(content):
    body = content["outliner"][0]
    body["children"][1]["children"].append({"uuid": body["uuid"], "children": []})


BROKEN = {
    "cut short": (json.dumps(crab())[:3000], "crab.bbmodel"),
    "empty": ("", "crab.bbmodel"),
    "no project": ("{}", '"meta"'),
    "bad base64": (changed(lambda each: each["textures"][0].update(source="data:image/png;base64,@@@")), "base64"),
    "no image": (changed(lambda each: each["textures"][0].update(source=data_url(b"text"))), "skin.png"),
    "cycle": (changed(add_cycle), "cycle"),
    "dangling UUID": (changed(lambda each: each["outliner"].append(uuid("gone"))), uuid("gone")),
    "dangling texture": (changed(lambda each: each["elements"][1]["faces"]["up"].update(texture=7)), "forearm"),
    "text for a point": (changed(lambda each: each["elements"][0].update(to="far")), "elements[0].to"),
    "compressed and cut short": (compressed(json.dumps(crab()).encode())[:900], "cut short"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_project_is_refused_by_import_and_check_and_leaves_the_scene_alone(tmp_path, name):
    text, culprit = BROKEN[name]
    path = tmp_path / "crab.bbmodel"
    path.write_text(text, encoding="utf-8")
    scenes.limb()
    before = scenes.state(), len(bpy.data.images), len(bpy.data.materials)
    with pytest.raises(api.BlockrigError) as caught:
        api.import_files(path)
    (error,) = caught.value.report.errors
    assert culprit in str(error.message) + str(error.file) + str(error.path)
    assert error.remedy
    assert (scenes.state(), len(bpy.data.images), len(bpy.data.materials)) == before
    assert [each.message for each in api.check_files(path).errors] == [error.message]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("crab.bbmodel", b"\xef\xbb\xbf" + json.dumps(crab()).encode()),
        ("crab.bbmodel", json.dumps(crab(), indent=1).replace("\n", "\r\n").encode()),
        ("crab.bbmodel", b"// by Kim\r" + json.dumps(crab(), indent=1).replace("\n", "\r").encode()),
        ("crab.BBModel", json.dumps(crab()).encode()),
        ("crab.json", json.dumps(crab()).encode()),
        ("crab.bbmodel", compressed(json.dumps(crab()).encode()).encode()),
    ],
    ids=["mark", "windows", "comment", "suffix", "renamed", "compressed"],
)
def test_a_project_as_people_save_it_gives_the_same_model_and_goes_back_untouched(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    armature, report = imported(None, tmp_path / name)
    assert (armature.name, report.findings) == ("crab", [])
    assert clip_gap(armature, crab(), "attack") < 0.1
    api.export(armature, out=tmp_path)
    assert (tmp_path / name).read_bytes() == content
