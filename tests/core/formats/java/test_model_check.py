import pytest

from blockrig.core.formats.check import check_path
from support.entities import write
from support.resource_packs import crate, element, pack


def found(root):
    report = check_path(root)
    report.settle()
    assert all(finding.remedy for finding in report.findings)
    return [(finding.code, finding.path) for finding in report.findings]


def turned(**rotation):
    return crate(element(rotation={"origin": [8, 8, 8], **rotation}))


def with_face(**fields):
    own = element()
    own["faces"]["up"] |= fields
    return crate(own)


@pytest.mark.parametrize(
    ("model", "pack_format", "expected"),
    [
        (crate(parent="block/block"), 15, []),
        ({"parent": "minecraft:block/stairs", "textures": {"side": "block/stone"}}, 15, []),
        ({"parent": "shop:block/crates"}, 75, [("dangling-reference", "$.parent")]),
        ({"parent": "othermod:block/crate"}, 75, [("may-dangle", "$.parent")]),
        ({"parent": "shop:block/crate"}, 75, [("parent-cycle", "$.parent")]),
        (crate(textures={"wood": "shop:block/woood"}), 75, [("missing-texture", "$.textures.wood")]),
        (crate(textures={"wood": "block/wood"}), 75, [("may-dangle", "$.textures.wood")]),
        (crate(textures={"wood": "shop:block/Wood"}), 75, [("bad-identifier", "$.textures.wood")]),
        (crate(textures={"wood": "#oak", "oak": "#wood"}), 75, [("missing-texture", "$.textures")]),
        (crate(textures={"wood": "shop:custom/wood"}), 9, []),
        (crate(textures={"wood": "shop:custom/wood"}), 12, [("wrong-atlas", "$.textures.wood")]),
        (with_face(texture="#gem") | {"textures": {"wood": "shop:block/wood", "gem": "item/emerald"}}, 64, []),
        (
            with_face(texture="#gem") | {"textures": {"wood": "shop:block/wood", "gem": "item/emerald"}},
            75,
            [("wrong-atlas", "$.textures")],
        ),
        (crate(element(high=(33, 1, 1))), 75, [("illegal-element", "$.elements[0].to")]),
        (turned(axis="y", angle=30), 55, [("illegal-element", "$.elements[0].rotation")]),
        (turned(axis="y", angle=30), 63, []),
        (turned(axis="y", angle=67.5), 63, [("illegal-element", "$.elements[0].rotation")]),
        (turned(x=10, y=100), 69, [("illegal-element", "$.elements[0].rotation")]),
        (turned(x=10, y=100), 75, []),
        (turned(axis="w", angle=0), 75, [("invalid-file", "$.elements[0].rotation.axis")]),
        (with_face(rotation=45), 75, [("invalid-file", "$.elements[0].faces.up.rotation")]),
        (with_face(uv=[0, 0, 32, 32]), 75, [("uv-outside", "$.elements[0].faces.up.uv")]),
    ],
)
def test_a_model_is_checked_by_the_rules_of_its_packs_version(tmp_path, model, pack_format, expected):
    pack(tmp_path, {"block/crate": model}, ("block/wood", "custom/wood"), pack_format)
    assert found(tmp_path) == found(tmp_path / "assets/shop/models/block/crate.json") == expected


def test_a_template_may_leave_its_variables_to_its_children(tmp_path):
    child = {"parent": "shop:block/template", "textures": {"wood": "shop:block/wood"}}
    pack(tmp_path, {"block/template": {"elements": [element()]}, "block/crate": child})
    assert found(tmp_path) == []


@pytest.mark.parametrize(
    "source",
    [
        {"type": "directory", "source": "custom", "prefix": "custom/"},
        {"type": "single", "resource": "shop:custom/wood"},
    ],
)
def test_an_atlas_can_take_in_another_folder(tmp_path, source):
    pack(tmp_path, {"block/crate": crate(textures={"wood": "shop:custom/wood"})}, ["custom/wood"])
    write(tmp_path / "assets/minecraft/atlases/blocks.json", {"sources": [source]})
    assert found(tmp_path) == []


def test_block_states_and_item_definitions_must_lead_to_models_that_suit_them(tmp_path):
    folder = pack(tmp_path, {"block/crate": crate(textures={"wood": "shop:item/wood"})}, ["item/wood"])
    write(folder / "blockstates/crate.json", {"multipart": [{"apply": [{"model": "shop:block/crate"}]}]})
    write(folder / "items/crate.json", {"model": {"type": "condition", "on_true": {"model": "shop:block/crat"}}})
    assert found(tmp_path) == [("dangling-reference", "$.model.on_true.model"), ("wrong-atlas", "$.textures")]
    assert '"shop:block/crate"' in check_path(tmp_path).errors[0].message
