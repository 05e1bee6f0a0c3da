"""Settings in a .blend survive whatever is done to it, and every later version of Blockrig."""

import bpy
import pytest

from blockrig import api
from blockrig.scene.settings import snapshots, versions
from support import interface, scenes, settings_file
from support.drawing import sidebar
from support.motions import swinging
from support.settings_file import DATA, expected, stored_values

NEWEST = DATA / f"settings-{versions.current_version()}.blend"


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)


def saved(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def loaded(path, link):
    with bpy.data.libraries.load(str(path), link=link) as (offered, taken):
        taken.objects = offered.objects
    for obj in taken.objects:
        bpy.context.scene.collection.objects.link(obj)


@pytest.mark.parametrize("blend", sorted(DATA.glob("settings-*.blend")), ids=lambda path: path.name)
def test_a_file_of_each_data_version_exports_as_it_did(blend):
    opened(blend)
    assert bpy.data.version[:2] == (4, 2)
    assert settings_file.exported() == expected(blend, "exports")


def test_the_newest_file_has_every_setting_in_use():
    def in_use(group):
        for described in filter(lambda each: each.is_runtime or each.identifier == "name", group.bl_rna.properties):
            value = getattr(group, described.identifier)
            if described.type == "COLLECTION" or isinstance(value, bpy.types.PropertyGroup):
                inner = [
                    name for each in (value if described.type == "COLLECTION" else [value]) for name in in_use(each)
                ]
                yield from inner + [f"{group.bl_rna.identifier}.{described.identifier}"] * bool(inner)
            elif described.is_hidden and described.identifier == "data_version":
                yield f"{group.bl_rna.identifier}.data_version"
            elif getattr(described, "is_array", False):
                yield from [f"{group.bl_rna.identifier}.{described.identifier}"] * (
                    value[:] != described.default_array[:]
                )
            elif described.is_enum_flag:
                yield from [f"{group.bl_rna.identifier}.{described.identifier}"] * (value != described.default_flag)
            elif value != getattr(described, "default", None):
                yield f"{group.bl_rna.identifier}.{described.identifier}"

    opened(NEWEST)
    owners = [*versions.data_blocks(), *(bone for each in bpy.data.armatures for bone in each.bones)]
    declared = {
        f"{name}.{each.identifier}"
        for name, group in interface.setting_groups().items()
        for each in group.properties
        if each.is_runtime and each.identifier != "name" and not each.is_skip_save
    }
    groups = [*(owner.blockrig for owner in owners), *settings_file.graph_parts().values()]
    assert sorted(declared - {name for group in groups for name in in_use(group)}) == []


@pytest.mark.parametrize("way", ["open", "save again", "append", "link"])
def test_every_setting_arrives(tmp_path, way):
    if way in ("append", "link"):
        loaded(NEWEST, link=way == "link")
    else:
        opened(NEWEST)
    if way == "save again":
        opened(saved(tmp_path / "again.blend"))
    assert stored_values() == expected(NEWEST, "values")


def test_a_duplicate_has_the_settings_and_a_rename_keeps_them():
    opened(NEWEST)
    for block in list(versions.data_blocks()):
        before = snapshots.values_of(block.blockrig)
        block.name += " renamed"
        assert snapshots.values_of(block.blockrig) == snapshots.values_of(block.copy().blockrig) == before
    bone = bpy.data.objects["hat renamed"].data.bones["body"]
    bone.name = "brim"
    assert (bone.blockrig.binding, bone.id_data.copy().bones["brim"].blockrig.binding) == ("head", "head")
    assert bpy.data.objects["baby renamed"].data.blockrig.variant_of.name == "mob renamed"


@pytest.mark.parametrize("way", ["open", "append", "link"])
def test_older_settings_go_through_each_migration_once(tmp_path, monkeypatch, way):
    monkeypatch.setattr(versions, "MIGRATIONS", [])
    swinging().data.blockrig.name = "old"
    path = saved(tmp_path / "old.blend")

    def step(suffix):
        return lambda owner: setattr(owner.blockrig, "name", owner.blockrig.name + suffix)

    monkeypatch.setattr(versions, "MIGRATIONS", [step("_2"), step("_3")])
    scenes.reset()
    opened(path) if way == "open" else loaded(path, link=way == "link")
    fresh = scenes.limb(name="fresh")
    fresh.data.blockrig.name = "new"
    for _ in range(2):
        assert api.check("mob").clips[0].identifier.startswith("animation.old_2_3.")
        saved(tmp_path / "new.blend")
    assert (fresh.data.blockrig.name, fresh.data.blockrig.data_version) == ("new", 3)


@pytest.mark.parametrize("owner", [lambda rig: rig.data, lambda rig: rig.animation_data.action], ids=["model", "clip"])
def test_newer_settings_are_a_warning_and_keep_their_version(tmp_path, owner):
    armature = swinging()
    assert "newer-data" not in [each.code for each in api.check(armature).warnings]
    owner(armature).blockrig.data_version = versions.current_version() + 1
    opened(saved(tmp_path / "newer.blend"))
    assert "newer-data" in [each.code for each in api.check().warnings]
    assert owner(bpy.data.objects["mob"]).blockrig.data_version == versions.current_version() + 1


def test_a_choice_that_only_a_newer_release_has_breaks_no_panel_and_no_button(tmp_path):
    armature = swinging()
    bpy.context.view_layer.objects.active = armature
    stored = armature.data.blockrig
    stored.folder = str(tmp_path / "pack")
    stored["target"] = armature.animation_data.action.blockrig["loop"] = 77
    assert "target" in sidebar()["model"]
    assert "newer version" in api.check(armature, None).errors[0].message and api.check(armature, "bedrock").ok
    assert bpy.ops.blockrig.check() == {"FINISHED"}
    with pytest.raises(RuntimeError, match="newer version"):
        bpy.ops.blockrig.export()
    assert stored["target"] == 77 and not (tmp_path / "pack").exists()
    stored.target = "epicfight"
    armature.animation_data.action.blockrig["clip_class"] = 77
    assert "transition" in sidebar()["clips"] and api.check(armature, None).clips
