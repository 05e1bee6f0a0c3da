"""A baked texture and the UVs stay in step with what a pack has from outside Blender."""

import shutil

import pytest

from blockrig import api
from support import scenes
from support.baked import Pack, assert_looks_as_rendered
from support.packs import edit
from support.painting import Nodes, dressed, filled, read_picture, write_png

KINDS = {"bedrock": "entity", "geckolib": "entity", "epicfight": "resources"}
GEOMETRY, ENTITY, TEXTURE = "models/entity/mob.geo.json", "entity/mob.entity.json", "textures/entity/mob.png"


def add_cube(armature, colour, size=(4, 6, 8)):
    """All these cubes lie on the same UVs, so their colours need an atlas."""
    index = len(armature.children)
    cube = scenes.box(f"cube{index}", size=size, at=(12 * index, 2, 12))
    scenes.to_bone(dressed(cube, Nodes(f"plain{index}").showing(colour)), armature)


@pytest.fixture
def mob():
    armature = scenes.rig()
    add_cube(armature, (1, 0, 0, 1))
    add_cube(armature, (0, 0, 1, 1))
    return armature


def paint_on(path):
    pixels = read_picture(path)
    pixels[:2, :2] = (1, 0, 1, 1)
    return write_png(path, pixels).read_bytes()


def texture_of(folder):
    (path,) = folder.rglob("textures/entity/mob.png")
    return path


def uvs_of(pack):
    return sorted(map(tuple, pack.triangles[..., 3:].reshape(-1, 2).round(5).tolist()))


def warnings_of(report):
    return [each.code for each in report.warnings if each.code != "equipment-hidden"]


@pytest.mark.parametrize("to", KINDS)
def test_paint_on_an_atlas_stays_until_the_layout_changes_and_then_is_backed_up(mob, tmp_path, to):
    Pack(mob, tmp_path, to, KINDS[to])
    painted = paint_on(texture_of(tmp_path))
    assert not Pack(mob, tmp_path, to, KINDS[to]).warnings
    assert texture_of(tmp_path).read_bytes() == painted
    add_cube(mob, (0, 1, 0, 1), size=(9, 9, 9))
    pack = Pack(mob, tmp_path, to, KINDS[to])
    assert pack.warnings == {"hand-edit-replaced"}
    assert texture_of(tmp_path).with_suffix(".png.bak").read_bytes() == painted
    assert not Pack(mob, tmp_path, to, KINDS[to]).report.written
    assert_looks_as_rendered(pack)


@pytest.mark.parametrize("is_noted", [True, False])
@pytest.mark.parametrize("to", KINDS)
def test_a_picture_that_was_painted_for_the_models_own_uvs_keeps_them(mob, tmp_path, to, is_noted):
    materials = [cube.data.materials.pop() for cube in mob.children]
    unpainted = Pack(mob, tmp_path, to, KINDS[to])
    path = tmp_path / (TEXTURE if to == "bedrock" else f"assets/mob/{TEXTURE}")
    path.parent.mkdir(parents=True, exist_ok=True)
    painted = write_png(path, filled((0, 1, 1, 1))).read_bytes()
    if not is_noted:
        (tmp_path / ".blockrig").unlink()
    for cube, material in zip(mob.children, materials, strict=True):
        dressed(cube, material)

    pack = Pack(mob, tmp_path, to, KINDS[to])
    assert pack.warnings == {"hand-edit-wins"}
    assert path.read_bytes() == painted and uvs_of(pack) == uvs_of(unpainted)
    assert not Pack(mob, tmp_path, to, KINDS[to]).report.written
    path.unlink()
    assert_looks_as_rendered(Pack(mob, tmp_path, to, KINDS[to]))


@pytest.mark.parametrize("path", ["textures/entity/by_hand", "textures/entity/zombie/zombie"])
def test_so_does_another_texture_that_the_entity_names(mob, tmp_path, path):
    materials = [cube.data.materials.pop() for cube in mob.children]
    unpainted = Pack(mob, tmp_path)
    write_png(tmp_path / "textures/entity/by_hand.png", filled((0, 1, 1, 1)))
    edit(
        tmp_path / ENTITY, lambda each: each["minecraft:client_entity"]["description"]["textures"].update(default=path)
    )
    for cube, material in zip(mob.children, materials, strict=True):
        dressed(cube, material)
    assert uvs_of(Pack(mob, tmp_path)) == uvs_of(unpainted)
    assert not Pack(mob, tmp_path).report.written


def test_a_new_layout_names_the_cubes_and_the_skins_that_were_made_by_hand(mob, tmp_path):
    first = Pack(mob, tmp_path)
    hat = {"name": "hat", "parent": "body", "pivot": [0, 0, 0], "cubes": first.cubes[:1]}
    edit(tmp_path / GEOMETRY, lambda each: each["minecraft:geometry"][0]["bones"].append(hat))
    shutil.copy(tmp_path / TEXTURE, tmp_path / "textures/entity/red.png")
    red = {"red": "textures/entity/red"}
    edit(tmp_path / ENTITY, lambda each: each["minecraft:client_entity"]["description"]["textures"].update(red))
    mob.children[0].location.x += 1
    assert not Pack(mob, tmp_path).warnings

    add_cube(mob, (0, 1, 0, 1), size=(9, 9, 9))
    messages = {each.code: each.message for each in Pack(mob, tmp_path).report.warnings}
    assert messages.keys() == {"texture-mapping", "several-textures"}
    assert '"hat"' in messages["texture-mapping"] and "red.png" in messages["several-textures"]


def test_an_export_of_the_model_alone_says_that_it_leaves_the_packs_atlas(mob, tmp_path):
    assert "texture-mapping" not in warnings_of(api.export(mob, out=tmp_path))
    Pack(mob, tmp_path)
    assert "texture-mapping" not in warnings_of(
        api.export(mob, out=tmp_path, geometry=False, animation=False, pack="entity")
    )
    for report in (api.export(mob, out=tmp_path), api.export_geometry(mob, file=tmp_path / GEOMETRY)):
        (finding,) = (each for each in report.warnings if each.code == "texture-mapping")
        assert TEXTURE in finding.message
    assert_looks_as_rendered(Pack(mob, tmp_path))


def test_two_targets_that_bake_into_one_file_are_told_so(mob, tmp_path):
    add_cube(mob, (0, 1, 0, 1), size=(9, 3, 5))
    api.export(mob, "geckolib", out=tmp_path, pack="entity")
    first = texture_of(tmp_path).read_bytes()
    assert warnings_of(api.export(mob, "epicfight", out=tmp_path, pack="resources")) == ["replaces-other-model"]
    assert texture_of(tmp_path).with_suffix(".png.bak").read_bytes() == first


def test_a_template_replaces_a_picture_only_with_a_backup(mob, tmp_path):
    Pack(mob, tmp_path)
    atlas = (tmp_path / TEXTURE).read_bytes()
    for cube in mob.children:
        cube.data.materials.clear()
    Pack(mob, tmp_path)
    assert (tmp_path / f"{TEXTURE}.bak").read_bytes() == atlas
