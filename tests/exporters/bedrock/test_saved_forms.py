"""An export merges into files as people save them."""

import json

import pytest

from blockrig import api
from support import files
from support.exports import read_json
from support.motions import swinging
from support.packs import edit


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
