"""The check of a behaviour pack, and of its links with the resource pack."""

import copy
import json
import shutil
from pathlib import Path

import pytest

from blockrig.core.formats.check import check_path

UUIDS = [f"00000000-0000-4000-8000-00000000000{digit}" for digit in range(4)]


def described(kind, identifier, **fields):
    description = {"identifier": identifier, **fields.pop("description", {})}
    return {"format_version": "1.21.0", f"minecraft:{kind}": {"description": description, **fields}}


def manifest(kind, own, other):
    header = {"name": kind, "uuid": UUIDS[own], "version": [1, 0, 0]}
    links = [{"uuid": UUIDS[other], "version": [1, 0, 0]}]
    return {
        "format_version": 2,
        "header": header,
        "modules": [{"type": kind, "uuid": UUIDS[own + 2]}],
        "dependencies": links,
    }


COMPONENTS = {
    "minecraft:attack": {"damage": 1},
    "minecraft:navigation.walk": {},
    "minecraft:behavior.melee_box_attack": {},
    "minecraft:loot": {"table": "loot_tables/yak.json"},
    "minecraft:timer": {"time_down_event": {"event": "zoo:calm", "target": "self"}},
}
BLOCK = {
    "minecraft:geometry": "geometry.lamp",
    "minecraft:material_instances": {
        "*": {"texture": "zoo_lamp", "render_method": "blend"},
        "up": {"texture": "stone", "render_method": "blend"},
    },
    "minecraft:selection_box": {"origin": [-4, 0, -4], "size": [8, 8, 8]},
}
FILES = {
    "zoo/manifest.json": manifest("resources", 0, 1),
    "zoo/entity/yak.json": described(
        "client_entity", "zoo:yak", description={"scripts": {"scale": "q.property('zoo:size')"}}
    ),
    "zoo/attachables/horn.json": described("attachable", "zoo:horn"),
    "zoo/models/blocks/lamp.json": {
        "format_version": "1.12.0",
        "minecraft:geometry": [{"description": {"identifier": "geometry.lamp"}}],
    },
    "zoo/textures/item_texture.json": {"texture_data": {"zoo_horn": {"textures": "textures/items/apple"}}},
    "zoo/textures/terrain_texture.json": {"texture_data": {"zoo_lamp": {"textures": "textures/blocks/stone"}}},
    "zoo_behavior/manifest.json": manifest("data", 1, 0),
    "zoo_behavior/entities/yak.json": described(
        "entity",
        "zoo:yak",
        description={"properties": {"zoo:size": {"type": "int"}}},
        components=COMPONENTS,
        component_groups={"zoo:angry": {}},
        events={"zoo:calm": {"remove": {"component_groups": ["zoo:angry"]}}},
    ),
    "zoo_behavior/items/horn.json": described("item", "zoo:horn", components={"minecraft:icon": "zoo_horn"}),
    "zoo_behavior/blocks/lamp.json": described("block", "zoo:lamp", components=BLOCK),
    "zoo_behavior/spawn_rules/yak.json": described("spawn_rules", "zoo:yak"),
    "zoo_behavior/loot_tables/yak.json": {"pools": [{"entries": [{"type": "item", "name": "zoo:horn"}]}]},
}


def written(folder, file="", old="", new=""):
    for name, content in copy.deepcopy(FILES).items():
        text = json.dumps(content)
        if name == file:
            assert text.count(old) == 1
            text = text.replace(old, new)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def checked(folder, way):
    path = shutil.make_archive(folder.parent / "zoo", "zip", folder) if way == "archive" else folder / way
    return check_path(Path(path)).findings


WAYS = ["", "zoo", "zoo_behavior", "archive"]


@pytest.mark.parametrize("way", WAYS)
def test_a_sound_pair_has_no_finding(tmp_path, way):
    assert checked(written(tmp_path / "packs"), way) == []


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("file", "old", "new", "code", "culprit"),
    [
        ("zoo/entity/yak.json", "zoo:yak", "zoo:yack", "may-dangle", '"zoo:yak"'),
        ("zoo/entity/yak.json", "zoo:size", "zoo:sise", "may-dangle", "zoo:sise"),
        ("zoo/attachables/horn.json", "zoo:horn", "zoo:hron", "may-dangle", "zoo:hron"),
        (
            "zoo/manifest.json",
            f'{UUIDS[1]}", "version": [1, 0, 0]',
            f'{UUIDS[1]}", "version": [2, 0, 0]',
            "may-dangle",
            "later",
        ),
        ("zoo_behavior/entities/yak.json", "minecraft:timer", "minecraft:timre", "unknown-name", "minecraft:timer"),
        ("zoo_behavior/entities/yak.json", "minecraft:attack", "minecraft:health", "cannot-act", "minecraft:attack"),
        ("zoo_behavior/entities/yak.json", "yak.json", "yaks.json", "may-dangle", "yaks.json"),
        ("zoo_behavior/entities/yak.json", '["zoo:angry"]', '["zoo:angri"]', "may-dangle", "zoo:angri"),
        ("zoo_behavior/entities/yak.json", '"event": "zoo:calm"', '"event": "calm"', "may-dangle", '"calm"'),
        ("zoo_behavior/entities/yak.json", '"components": {', '"components": {{', "unreadable-file", ""),
        ("zoo_behavior/items/horn.json", "zoo_horn", "zoo_hrn", "dangling-reference", "zoo_hrn"),
        ("zoo_behavior/items/horn.json", "zoo:horn", "horn", "bad-identifier", '"horn"'),
        ("zoo_behavior/blocks/lamp.json", "geometry.lamp", "geometry.lump", "dangling-reference", "geometry.lump"),
        ("zoo_behavior/blocks/lamp.json", "zoo_lamp", "zoo_lump", "dangling-reference", "zoo_lump"),
        ("zoo_behavior/blocks/lamp.json", '"stone", "render_method": "blend"', '"stone"', "odd-file", "opaque"),
        ("zoo_behavior/blocks/lamp.json", "[8, 8, 8]", "[13, 8, 8]", "invalid-file", "outside the block"),
        ("zoo_behavior/spawn_rules/yak.json", "zoo:yak", "zoo:yaks", "dangling-reference", "zoo:yaks"),
        ("zoo_behavior/loot_tables/yak.json", "zoo:horn", "zoo:horns", "may-dangle", "zoo:horns"),
    ],
)
def test_each_broken_link_is_named_however_the_packs_are_given(tmp_path, way, file, old, new, code, culprit):
    found = checked(written(tmp_path / "packs", file, old, new), way)
    assert any(each.code == code and culprit in each.message for each in found), found


def test_a_behaviour_pack_alone_says_that_its_links_are_not_checked(tmp_path):
    shutil.rmtree(written(tmp_path) / "zoo")
    assert [each.code for each in checked(tmp_path, "zoo_behavior")] == ["links-not-checked"]
