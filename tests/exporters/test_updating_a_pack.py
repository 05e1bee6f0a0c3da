"""A pack over its life: hand edits, other models, renames, old records, archives, and a killed export."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import bpy
import pytest

from blockrig import api
from blockrig.core.report.findings import Report
from blockrig.scene import blend_files
from support import files, scenes
from support.exports import read_json
from support.packs import edit, paint

GEOMETRY, CLIPS, TEXTURE = "models/entity/mob.geo.json", "animations/mob.animation.json", "textures/entity/mob.png"
WALK = "animation.mob.walk"
JAVA = "assets/ns/animmodels/animations"
ITEM = "data/ns/tiedup_items/bell.json"
CLIP_FILES = {
    "bedrock": CLIPS,
    "geckolib": "assets/ns/animations/mob.animation.json",
    "epicfight": f"{JAVA}/mob/walk.json",
    "tiedup": f"{JAVA}/walk.json",
}
every_target = pytest.mark.parametrize("to", CLIP_FILES)


def add_clip(armature, name, degrees=40, bone="arm"):
    scenes.turn(armature, bone, {0: (0, 0, 0), 10: (degrees, 0, 0), 20: (0, 0, 0)}, "LINEAR")
    action = scenes.name_action(armature, name, keep_active=False)
    action.blockrig.loop = "LOOP"
    return action


def mob(name="mob"):
    armature = scenes.limb(name=name)
    add_clip(armature, "walk")
    return armature


def biped(to="tiedup"):
    bpy.ops.blockrig.add_model(kind="BIPED")
    armature = bpy.context.active_object
    armature.data.blockrig.name, armature.data.blockrig.target = "mob", to
    armature.animation_data.action = None
    add_clip(armature, "walk", bone="Arm_R")
    return armature


def model_for(to):
    return biped(to) if to in ("epicfight", "tiedup") else mob()


def bend_further(name="walk"):
    for curve in scenes.curves(bpy.data.actions[name]):
        if curve.array_index == (1 if "quaternion" in curve.data_path else 0):
            curve.keyframe_points[1].co.y += 0.2
            curve.update()


def export(out, to="bedrock", armature=None, **options):
    return api.export(armature, to, out=out, namespace="ns", **options)


def warnings(report):
    return [finding.code for finding in report.warnings]


def on_disk(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def backups(folder):
    return {name: content for name, content in on_disk(folder).items() if ".bak" in name}


def walk_in(document):
    return document["animations"][WALK]


def bones_in(document):
    return document["minecraft:geometry"][0]["bones"]


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))


# Where a definition lives


def test_a_geometry_and_a_clip_are_updated_in_the_files_that_hold_them(tmp_path):
    geometry = files.geometry(*bones_in(files.MOB), name="geometry.zoo.wolf")
    geometry["minecraft:geometry"].append({"description": {"identifier": "geometry.other"}, "bones": []})
    clips = files.animations(walk={"bones": {"arm": {"rotation": {"0.0": [0, 0, 0], "1.0": [9, 0, 0]}}}})
    paths = [
        files.write(tmp_path / "models/deep/wolf.json", geometry),
        files.write(tmp_path / "animations/all/pets.json", clips),
    ]
    api.import_files(paths, "geometry.zoo.wolf")
    next(obj for obj in bpy.data.objects if obj.parent_bone == "body").location.x += 1 / 16
    bend_further(bpy.data.actions[0].name)
    assert not export(tmp_path).warnings
    assert sorted(tmp_path.rglob("*.json")) == sorted(paths)
    assert bones_in(read_json(paths[0]))[0]["cubes"][0]["origin"] != [-2, 12, -1]
    assert read_json(paths[0])["minecraft:geometry"][1] == geometry["minecraft:geometry"][1]
    assert walk_in(read_json(paths[1]))["bones"] != walk_in(clips)["bones"]
    assert [json.loads(content) for _, content in sorted(backups(tmp_path).items())] == [clips, geometry]
    assert export(tmp_path).written == []


def test_a_clip_that_is_moved_by_hand_keeps_its_note_and_a_second_copy_is_named(tmp_path):
    mob()
    export(tmp_path)
    moved = (tmp_path / CLIPS).rename(tmp_path / "animations/moved.json")
    edit(moved, lambda each: walk_in(each).update(blend_weight=0.5))
    bend_further()
    assert not export(tmp_path).warnings and not backups(tmp_path) and not (tmp_path / CLIPS).exists()
    assert walk_in(read_json(moved))["blend_weight"] == 0.5
    shutil.copy(moved, tmp_path / "animations/copy.json")
    assert [(each.code, Path(each.file).name) for each in export(tmp_path).warnings] == [("defined-twice", "copy.json")]


def legacy_pack(folder, **others):
    wolf = {"texturewidth": 64, "textureheight": 32, "bones": [{"name": "body", "cubes": [files.cube()]}]}
    others = {f"geometry.{name}": geometry for name, geometry in others.items()}
    path = files.write(folder / "models/mobs.json", {"format_version": "1.8.0", "geometry.wolf": wolf, **others})
    api.import_files(path, "geometry.wolf")
    return path, next(obj for obj in bpy.data.objects if obj.type == "MESH")


def test_a_legacy_file_is_upgraded_with_all_its_geometries(tmp_path):
    bones = [{"name": "tail", "mirror": True, "cubes": [files.cube()]}]
    path, cube = legacy_pack(tmp_path, cat={"textureheight": 16, "visible_bounds_width": 2, "bones": bones})
    old = path.read_bytes()
    cube.location.x += 1 / 16
    assert not export(tmp_path).warnings and list(backups(tmp_path).values()) == [old]
    wolf, cat = read_json(path)["minecraft:geometry"]
    assert wolf["bones"][0]["cubes"][0]["origin"] == [0, 2, -3]
    description = {"identifier": "geometry.cat", "texture_width": 64, "texture_height": 16, "visible_bounds_width": 2}
    assert cat == {"description": description, "bones": bones}


@pytest.mark.parametrize("obstacle", ["an heir", "an heir elsewhere", "a hidden bone"])
def test_a_legacy_file_that_would_lose_something_stays_and_only_a_new_shape_is_refused(tmp_path, obstacle):
    others = {
        "an heir": {"pup:geometry.wolf": {}},
        "a hidden bone": {"cat": {"bones": [{"name": "a", "neverRender": True}]}},
    }
    path, cube = legacy_pack(tmp_path, **others.get(obstacle, {}))
    if obstacle == "an heir elsewhere":
        files.write(tmp_path / "models/pup.json", {"format_version": "1.8.0", "geometry.pup:geometry.wolf": {}})
    old = path.read_bytes()
    assert export(tmp_path).ok and path.read_bytes() == old
    cube.location.x += 1 / 16
    with pytest.raises(api.BlockrigError, match=r"geometry\.(pup|cat).*Identifier"):
        export(tmp_path)
    assert path.read_bytes() == old and not list(tmp_path.rglob("*.geo.json"))


def test_for_geckolib_ours_is_first_in_its_file_and_no_other_file_counts(tmp_path):
    unknown = files.geometry({"name": "old"}, name="geometry.unknown")
    own = files.write(tmp_path / "assets/ns/geo/mob.geo.json", unknown)
    other = files.write(tmp_path / "assets/ns/geo/cat.geo.json", files.geometry({"name": "cat"}))
    before = other.read_bytes()
    mob()
    export(tmp_path, "geckolib")
    first, second = read_json(own)["minecraft:geometry"]
    assert (first["description"]["identifier"], second) == ("geometry.mob", unknown["minecraft:geometry"][0])
    assert other.read_bytes() == before


# Hand edits


@pytest.mark.parametrize("alone", [False, True])
def test_hand_edits_of_a_clip_stay_while_blenders_changes_arrive(tmp_path, alone):
    armature = mob()

    def run():
        return api.export_animation(armature, file=tmp_path / CLIPS) if alone else export(tmp_path)

    run()
    before = walk_in(read_json(tmp_path / CLIPS))
    added = {"timeline": {"0.5": "v.a = 1;"}, "anim_time_update": "q.modified_distance_moved"}
    edit(tmp_path / CLIPS, lambda each: walk_in(each).update(added))
    edit(tmp_path / CLIPS, lambda each: walk_in(each)["bones"]["arm"].update(scale=2))
    bend_further()
    report = run()
    after = walk_in(read_json(tmp_path / CLIPS))
    assert added.items() <= after.items() and after["bones"]["arm"]["scale"] == 2
    assert after["bones"]["arm"]["rotation"] != before["bones"]["arm"]["rotation"]
    assert not report.warnings and "hand-edit-kept" in files.codes(report) and not backups(tmp_path)
    assert report.files[-1].name == Path(CLIPS).name and run().written == []


@every_target
def test_keys_that_changed_on_both_sides_are_blenders_and_the_edit_is_in_a_backup(tmp_path, to):
    def by_hand(document):
        if "animations" in document:
            walk_in(document)["bones"]["arm"]["rotation"]["0.1"] = [7, 7, 7]
        else:
            next(track for track in document["animation"] if track["name"] == "Arm_R")["time"][1] = 0.1

    model_for(to)
    path = tmp_path / "pack" / CLIP_FILES[to]
    export(tmp_path / "pack", to)
    edit(path, by_hand)
    edited = path.read_bytes()
    assert not export(tmp_path / "pack", to).warnings and path.read_bytes() == edited
    bend_further()
    assert warnings(export(tmp_path / "pack", to)) == ["hand-edit-replaced"]
    assert list(backups(tmp_path).values()) == [edited]
    export(tmp_path / "fresh", to)
    assert path.read_bytes() == (tmp_path / "fresh" / CLIP_FILES[to]).read_bytes()


@every_target
def test_a_file_that_another_program_has_only_respelled_is_no_hand_edit(tmp_path, to):
    model_for(to)
    for path in export(tmp_path, to).files[:-1]:
        path.write_text(json.dumps(json.loads(path.read_text(), parse_int=float), sort_keys=True, indent=3))
    bend_further()
    assert not [code for code in files.codes(export(tmp_path, to)) if "hand-edit" in code] and not backups(tmp_path)


def test_a_bone_added_by_hand_stays_until_its_parent_goes(tmp_path):
    armature, hat = mob(), {"name": "hat", "parent": "hand", "pivot": [0, 1, 0], "cubes": [files.cube()]}
    export(tmp_path)
    edit(tmp_path / GEOMETRY, lambda each: bones_in(each).append(hat))
    bpy.data.objects["arm_cube"].location.x += 1 / 16
    assert not export(tmp_path).warnings and bones_in(read_json(tmp_path / GEOMETRY))[-1] == hat
    armature.data.bones["hand"].name = "paw"
    assert warnings(export(tmp_path)) == ["hand-edit-replaced"]
    assert [bone["name"] for bone in bones_in(read_json(tmp_path / GEOMETRY))] == ["body", "arm", "paw"]
    assert hat in bones_in(read_json(tmp_path / f"{GEOMETRY}.bak"))


def test_an_edited_constructor_stays_and_reaches_the_servers_copy(tmp_path):
    biped("epicfight")
    export(tmp_path, "epicfight", pack="both")
    client, server = (tmp_path / CLIP_FILES["epicfight"].replace("assets", side) for side in ("assets", "data"))
    before = read_json(client)
    command = before["constructor"]["invocation_command"].replace("0.15#F", "0.4#F")
    edit(server, lambda each: each["constructor"].update(invocation_command=command))
    bend_further()
    assert not export(tmp_path, "epicfight", pack="both").warnings
    after = read_json(client)
    assert after["constructor"]["invocation_command"] == command and after["animation"] != before["animation"]
    assert after == read_json(server) and export(tmp_path, "epicfight", pack="both").written == []


def test_copies_that_differ_only_in_their_layout_pass_the_check(tmp_path):
    biped("epicfight")
    export(tmp_path, "epicfight", pack="both")
    edit(tmp_path / CLIP_FILES["epicfight"], lambda each: each.update(note="mine"))
    assert files.codes(api.check_files(tmp_path)) == ["copies-differ"]
    export(tmp_path, "epicfight", pack="both")
    assert files.codes(api.check_files(tmp_path)) == []


def test_a_track_edited_by_hand_is_not_mixed_with_keys_of_another_format(tmp_path):
    biped("epicfight")
    path = tmp_path / CLIP_FILES["epicfight"]
    export(tmp_path, "epicfight")
    edit(path, lambda each: each["animation"].append(each["animation"][0] | {"name": "Coord"}))
    assert "hand-edit-replaced" in warnings(export(tmp_path, "epicfight", clip_format="matrix"))
    assert all(isinstance(track["transform"][0], list) for track in read_json(path)["animation"])


def test_a_record_of_the_first_release_still_tells_what_was_blockrigs(tmp_path):
    layer, path = f"{JAVA}/data/walk.json", CLIP_FILES["tiedup"]
    biped()
    export(tmp_path, "tiedup")
    edit(tmp_path / path, lambda each: each.update(properties={"no_physics": True, "mine": 1}))
    files.write(tmp_path / layer, {"priority": "HIGH", "layer": "BASE_LAYER"})
    files.write(tmp_path / ".blockrig", {"java": {layer: ["priority"], f"{path} properties": {"no_physics": True}}})
    assert not export(tmp_path, "tiedup").warnings
    assert read_json(tmp_path / layer) == {"layer": "BASE_LAYER"}
    assert read_json(tmp_path / path)["properties"] == {"mine": 1}


def test_without_a_note_the_old_clip_is_replaced_and_backed_up_once(tmp_path):
    mob()
    export(tmp_path, pack="entity")
    edit(tmp_path / ".blockrig", lambda record: record.pop(".definitions"))
    edit(tmp_path / CLIPS, lambda each: walk_in(each).update(timeline={"0.0": "v.a = 1;"}))
    edited = (tmp_path / CLIPS).read_bytes()
    report = export(tmp_path, pack="entity")
    assert not report.warnings and "old-version-kept" in files.codes(report)
    bend_further()
    export(tmp_path, pack="entity")
    assert backups(tmp_path) == {f"{CLIPS}.bak": edited}


# Imported clips of Epic Fight and TiedUp


@pytest.mark.parametrize("to", ["epicfight", "tiedup"])
def test_an_imported_clip_clears_only_what_it_has_set_itself(tmp_path, to):
    def imported():
        scenes.reset()
        api.import_files(tmp_path / CLIP_FILES[to])
        return bpy.data.actions[0].blockrig

    def beside():
        return {name: content for name, content in on_disk(tmp_path).items() if name != ".blockrig"}

    armature = biped(to)
    clip = bpy.data.actions["walk"].blockrig
    clip.layer.layer = "COMPOSITE_LAYER"
    if to == "tiedup":
        item = armature.data.blockrig.tiedup_items.add()
        item.name, item.model, item.regions = "bell", "ns:bell.glb", "arms"
        clip.bindings.add()
    else:
        clip.first_person.visible_parts = "rightArm"
    export(tmp_path, to)
    before, layer = beside(), next(tmp_path.rglob("data/walk.json"))
    assert len(before) == 3

    clip = imported()
    assert not export(tmp_path, to).warnings and export(tmp_path, to).written == [] and beside() == before
    clip.layer.priority = "HIGH"
    export(tmp_path, to)
    assert read_json(layer) == {"layer": "COMPOSITE_LAYER", "priority": "HIGH"}
    clip.layer.property_unset("priority")
    export(tmp_path, to)
    assert beside() == before

    clip.layer.priority = "HIGH"
    export(tmp_path, to)
    imported()
    export(tmp_path, to)
    assert read_json(layer)["priority"] == "HIGH"


@pytest.mark.parametrize("change", ["a key", "the frame rate"])
def test_imported_tracks_stay_as_they_are_until_the_motion_changes(tmp_path, change):
    def tracks():
        return {track["name"]: track for track in read_json(path)["animation"]}

    biped("epicfight")
    path = tmp_path / CLIP_FILES["epicfight"]
    export(tmp_path, "epicfight")
    edit(path, lambda each: each["animation"].append(each["animation"][-1] | {"name": "Tail"}))
    before = tracks()
    scenes.reset()
    api.import_files(path)
    bpy.data.actions[0].blockrig.transition = 0.5
    export(tmp_path, "epicfight", clip_class="static")
    assert tracks() == before and "(0.5#F" in path.read_text()
    if change == "a key":
        curves = scenes.curves(bpy.data.actions[0])
        curve = next(each for each in curves if '"Arm_R"].rotation' in each.data_path and each.array_index == 1)
        curve.keyframe_points[1].co.y += 0.005
    else:
        bpy.context.scene.render.fps = 30
    export(tmp_path, "epicfight")
    assert tracks()["Arm_R"] != before["Arm_R"] and tracks()["Tail"] == before["Tail"]


def test_a_binding_edited_by_hand_stays(tmp_path):
    item = biped().data.blockrig.tiedup_items.add()
    item.name, item.model, item.regions = "bell", "ns:bell.glb", "arms"
    bpy.data.actions["walk"].blockrig.bindings.add()
    export(tmp_path, "tiedup")
    edit(tmp_path / ITEM, lambda each: each["animations"]["living_motions"].update(IDLE="other:idle"))
    export(tmp_path, "tiedup")
    assert read_json(tmp_path / ITEM)["animations"]["living_motions"] == {"IDLE": "other:idle"}


# Another model of the same name


@every_target
def test_a_second_file_is_named_and_a_moved_one_is_the_same_source(tmp_path, to):
    pack = tmp_path / "pack"
    model_for(to)
    save(tmp_path / "first.blend")
    export(pack, to)
    (tmp_path / "moved").mkdir()
    reopen((tmp_path / "first.blend").rename(tmp_path / "moved/renamed.blend"))
    bend_further()
    assert not export(pack, to).warnings and not backups(pack)
    assert tmp_path.name not in (pack / ".blockrig").read_text()

    first = (pack / CLIP_FILES[to]).read_bytes()
    scenes.reset()
    model_for(to)
    save(tmp_path / "second.blend")
    (warning,) = export(pack, to).warnings
    assert warning.code == "replaces-other-model" and "renamed.blend" in warning.message
    assert list(backups(pack).values()) == [first] and not export(pack, to).warnings


def test_the_other_models_paint_is_kept_too(tmp_path):
    for name, colour in (("red", (1, 0, 0, 1)), ("blue", (0, 0, 1, 1))):
        before = on_disk(tmp_path / "pack")
        scenes.reset()
        mob()
        for obj in [obj for obj in bpy.data.objects if obj.name.endswith("_cube") and obj.name != "arm_cube"]:
            bpy.data.objects.remove(obj)
        paint(scenes.textured(bpy.data.objects["arm_cube"], 64, 64), colour).pack()
        save(tmp_path / f"{name}.blend")
        report = export(tmp_path / "pack", pack="entity")
    # The entity has the colours of the spawn egg.
    replaced = (TEXTURE, "entity/mob.entity.json")
    assert warnings(report) == ["replaces-other-model"] * 2
    assert backups(tmp_path / "pack") == {f"{name}.bak": before[name] for name in replaced}


def test_an_unlike_model_is_noticed_although_the_other_file_is_gone(tmp_path):
    mob()
    save(tmp_path / "first.blend")
    export(tmp_path / "pack")
    (tmp_path / "first.blend").unlink()
    scenes.reset()
    armature, _ = files.imported(tmp_path, files.geometry({"name": "trunk", "cubes": [files.cube()]}))
    armature.data.blockrig.name = "mob"
    (warning,) = export(tmp_path / "pack").warnings
    assert warning.code == "replaces-other-model" and "first.blend" in warning.message


def test_two_armatures_of_one_file_with_one_name(tmp_path):
    first, second = mob(), scenes.limb(name="twin")
    second.data.blockrig.name = "mob"
    second.children[0].location.x += 1
    export(tmp_path, armature=first, animation=False)
    assert warnings(export(tmp_path, armature=second, animation=False)) == ["replaces-other-model"]


def test_a_script_that_rebuilds_its_scene_replaces_and_removes_nothing_else(tmp_path):
    for name, clip in (("mob", "walk"), ("cat", "walk"), ("mob", "run"), ("mob", "walk")):
        scenes.reset()
        add_clip(scenes.limb(name=name), clip, degrees=len(on_disk(tmp_path)) + 30)
        assert not export(tmp_path, fix=True).warnings
    assert len(read_json(tmp_path / CLIPS)["animations"]) == 2 and len(on_disk(tmp_path)) == 5


# Renames


@every_target
@pytest.mark.parametrize("is_saved", [False, True])
def test_a_renamed_action_is_reported_and_the_fix_leaves_a_fresh_pack(tmp_path, to, is_saved):
    armature = model_for(to)
    add_clip(armature, "wave", 70, bone="Arm_R" if "Arm_R" in armature.data.bones else "arm")
    bpy.data.actions["walk"].blockrig.layer.priority = "HIGH"
    if is_saved:
        save(tmp_path / "mob.blend")
    export(tmp_path / "pack", to)
    if is_saved:
        reopen(tmp_path / "mob.blend")
    bpy.data.actions["walk"].name = "stroll"
    assert not export(tmp_path / "pack", to, actions=["wave"], fix=True).warnings
    left = export(tmp_path / "pack", to).warnings
    assert left and all(each.code == "left-over" and each.fixable and "walk" in each.message for each in left)
    assert not export(tmp_path / "pack", to, fix=True).warnings
    export(tmp_path / "fresh", to)
    found, fresh = (
        {name: json.loads(raw) for name, raw in on_disk(tmp_path / top).items()} for top in ("pack", "fresh")
    )
    assert found == fresh


def test_a_clip_that_is_switched_off_or_comes_from_another_file_is_no_leftover(tmp_path):
    add_clip(mob(), "wave", 70)
    save(tmp_path / "a.blend")
    export(tmp_path / "pack", scene_clip="all")
    bpy.data.actions["wave"].blockrig.export = False
    assert not export(tmp_path / "pack", fix=True).warnings
    scenes.reset()
    add_clip(scenes.limb(), "jump")
    save(tmp_path / "b.blend")
    assert not export(tmp_path / "pack", fix=True).warnings
    assert len(read_json(tmp_path / "pack" / CLIPS)["animations"]) == 4


def test_the_fix_leaves_what_was_edited_or_is_in_use_and_backs_up_a_deleted_action(tmp_path):
    armature = mob()
    for degrees, name in enumerate(("used", "deleted"), 70):
        add_clip(armature, name, degrees)
    export(tmp_path)
    edit(tmp_path / CLIPS, lambda each: walk_in(each).update(blend_weight=0.5))
    files.write(tmp_path / "entity/mine.json", {"animations": {"a": "animation.mob.used"}})
    bpy.data.actions["walk"].name, bpy.data.actions["used"].name = "a", "b"
    bpy.data.actions.remove(bpy.data.actions["deleted"])
    report = export(tmp_path, fix=True)
    assert [(each.args["name"], each.fixable) for each in report.warnings] == [
        ("animation.mob.used", False),
        (WALK, False),
    ]
    assert {name.rpartition(".")[2] for name in read_json(tmp_path / CLIPS)["animations"]} == {"a", "b", "used", "walk"}
    assert "animation.mob.deleted" in read_json(tmp_path / f"{CLIPS}.bak")["animations"]


@pytest.mark.parametrize(
    ("to", "options"),
    [
        ("bedrock", {"pack": "entity", "behavior_pack": True}),
        ("bedrock", {"pack": "block", "behavior_pack": True}),
        ("geckolib", {"pack": "entity"}),
        ("epicfight", {"pack": "both"}),
    ],
)
def test_a_renamed_model_is_reported_and_the_fix_leaves_no_trace_of_it(tmp_path, to, options):
    armature = mob("goblin")
    skin = scenes.textured(bpy.data.objects["arm_cube"], 64, 64)
    paint(skin, (1, 0, 0, 1)).pack()
    for obj in armature.children:
        if obj != skin:
            obj.data.materials.append(skin.data.materials[0])
    armature.data.blockrig.display_name = "Beast"
    save(tmp_path / "a.blend")
    export(tmp_path / "out/pack", to, **options)
    reopen(tmp_path / "a.blend")
    bpy.data.objects["goblin"].name = "orc"
    left = [each for each in export(tmp_path / "out/pack", to, **options).warnings if each.code == "left-over"]
    assert len(left) >= 3 and all(each.fixable for each in left)
    assert "left-over" not in warnings(export(tmp_path / "out/pack", to, fix=True, **options))
    assert [name for name, raw in on_disk(tmp_path / "out").items() if "goblin" in name or b"goblin" in raw] == []


def test_a_new_namespace_leaves_nothing_behind_although_other_models_use_the_same_names(tmp_path):
    armature = mob()
    save(tmp_path / "a.blend")
    api.export(armature, "geckolib", out=tmp_path / "pack", pack="entity", namespace="old")
    files.write(tmp_path / "pack/assets/ns/geo/other.geo.json", files.geometry({"name": WALK}))
    assert "left-over" not in warnings(export(tmp_path / "pack", "geckolib", pack="entity", fix=True))
    assert [name for name in on_disk(tmp_path / "pack") if name.startswith("assets/old")] == []


@pytest.mark.parametrize("change", ["rename", "part", "import"])
def test_a_model_with_a_variant_is_settled_by_one_export(tmp_path, change):
    armature, baby = mob(), scenes.limb(name="baby")
    baby.data.blockrig.variant_of, baby.data.blockrig.variant_condition = armature, "q.is_baby"
    save(tmp_path / "a.blend")
    pack = tmp_path / "pack"
    export(pack, armature=armature, pack="entity")
    if change == "rename":
        armature.name = "orc"
    elif change == "part":
        baby.data.blockrig.variant_of = None
    else:
        scenes.reset()
        api.import_files(pack, entity="ns:mob")
        armature = bpy.data.objects["mob"]
    assert "left-over" not in warnings(export(pack, armature=armature, pack="entity", fix=True))
    assert export(pack, armature=armature, pack="entity", fix=True).written == []
    assert api.check_files(pack).findings == []


def test_a_deleted_clip_takes_its_binding_along(tmp_path):
    armature = biped()
    item = armature.data.blockrig.tiedup_items.add()
    item.name, item.model, item.regions = "bell", "ns:bell.glb", "arms"
    bpy.data.actions["walk"].blockrig.bindings.add()
    add_clip(armature, "hop", 70, "Arm_R").blockrig.bindings.add().motion = "JUMP"
    export(tmp_path, "tiedup")
    bpy.data.actions.remove(bpy.data.actions["hop"])
    assert not export(tmp_path, "tiedup", fix=True).warnings and not (tmp_path / JAVA / "hop.json").exists()
    assert read_json(tmp_path / ITEM)["animations"]["living_motions"] == {"IDLE": "ns:walk"}


def test_the_fix_button_removes_a_leftover(tmp_path):
    armature = mob()
    armature.data.blockrig.folder = str(tmp_path)
    scenes.select(armature)
    bpy.ops.blockrig.export()
    bpy.data.actions["walk"].name = "stroll"
    bpy.ops.blockrig.export()
    assert WALK in read_json(tmp_path / CLIPS)["animations"]
    bpy.ops.blockrig.fix(index=0)
    assert list(read_json(tmp_path / CLIPS)["animations"]) == ["animation.mob.stroll"]


# Outputs that exist


@pytest.mark.parametrize(("to", "name"), [("bedrock", "pack.mcpack"), ("geckolib", "pack.zip")])
def test_somebody_elses_archive_is_backed_up_and_our_own_is_not(tmp_path, to, name):
    mob()
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("sounds/mine.ogg", "only copy")
    theirs = (tmp_path / name).read_bytes()
    assert warnings(export(tmp_path / name, to, pack="entity")) == ["backup-kept"]
    bend_further()
    export(tmp_path / "pack", to, pack="entity")
    assert not export(tmp_path / name, to, pack="entity").warnings
    assert backups(tmp_path) == {f"{name}.bak": theirs}


def test_saving_over_a_blend_keeps_every_earlier_version(tmp_path):
    path, versions = tmp_path / "a.blend", []
    (tmp_path / "a.blend1").write_bytes(b"older")
    for name in ("a", "b", "c"):
        scenes.limb(name=name)
        versions.append(blend_files.save_blend(path, Report()).read_bytes())
    names = ("a.blend.bak", "a.blend.bak1", "a.blend")
    assert on_disk(tmp_path) == {"a.blend1": b"older", **dict(zip(names, versions, strict=True))}


def test_exports_that_run_side_by_side_keep_each_others_notes(tmp_path):
    models = [mob(), scenes.limb(name="cat")]
    for _ in range(2):
        prepared = [api.prepare_export(model, "bedrock", out=tmp_path, animation=False) for model in models]
        assert not [code for each in prepared for code in files.codes(each.commit()) if "kept" in code]
        for model in models:
            model.children[0].location.x += 1
    reports = [api.export(model, out=tmp_path, animation=False) for model in models]
    assert not any(report.warnings for report in reports) and not backups(tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_after_a_kill_between_any_two_files_the_next_export_repairs_the_pack(tmp_path, monkeypatch):
    def change(colour):
        bend_further()
        cube.location.x += 1 / 16
        paint(cube, colour)
        bpy.data.actions["walk"].blockrig.condition = f"q.health > {colour[0]}"
        return api.prepare_export(None, "bedrock", out=pack, pack="entity")

    def killed(prepared, step):
        if not (child := os.fork()):
            steps, real = iter(range(99)), Path.replace
            Path.replace = lambda *paths: os._exit(9) if next(steps) == step else real(*paths)
            try:
                prepared.commit()
            finally:
                os._exit(0)
        return bool(os.waitpid(child, 0)[1])

    monkeypatch.setattr(os, "fsync", lambda _descriptor: None)
    pack = tmp_path / "pack"
    mob()
    for obj in [obj for obj in bpy.data.objects if obj.name.endswith("_cube") and obj.name != "arm_cube"]:
        bpy.data.objects.remove(obj)
    cube = scenes.textured(bpy.data.objects["arm_cube"], 64, 64)
    change((0, 0, 0, 1)).commit()
    for step in range(5):
        assert killed(change((0.2, step / 5, 0, 1)), step)
        if step % 2:
            assert killed(change((0.4, step / 5, 0, 1)), 2)
        report = change((0.6, step / 5, 0, 1)).commit()
        assert not [code for code in files.codes(report) if "hand-edit" in code]
        assert not list(pack.rglob("*.tmp")) and not backups(pack)
    api.export(out=tmp_path / "fresh", pack="entity")
    found, fresh = on_disk(pack), on_disk(tmp_path / "fresh")
    assert all(found[name] == fresh[name] for name in (CLIPS, TEXTURE, "entity/mob.entity.json"))
