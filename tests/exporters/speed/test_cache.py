"""The cache saves work, and an export with it is always the same as one without."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import bpy
import pytest

from blockrig import api
from blockrig.core.cache import store
from blockrig.exporters.clip_runner import ClipRunner
from blockrig.scene.bake import cycles
from support import motions, scenes
from support.random_edits import EDITS

ROUNDS = int(os.environ.get("FRESH_EXAMPLES", 1))


@pytest.fixture
def computed(monkeypatch):
    """The names of the clips that are sampled, and "bake" for each bake."""
    names, sample, run = [], ClipRunner._sample, cycles._run
    monkeypatch.setattr(ClipRunner, "_sample", lambda *given: names.append(given[1].name) or sample(*given))
    monkeypatch.setattr(cycles, "_run", lambda *given: names.append("bake") or run(*given))
    return names


def project(build=motions.swinging):
    """A model with the clips "wave" and "walk", and a material that needs baking."""
    armature = build()
    scenes.name_action(armature, "wave", keep_active=False)
    scenes.turn(armature, "body", {1: (0, 0, 0), 9: (20, 10, 0), 17: (0, 0, 0)})
    scenes.name_action(armature, "walk")
    material = scenes.textured(bpy.data.objects["arm_cube"], 8, 8).data.materials[0]
    material.name, nodes = "ramped", material.node_tree.nodes
    (image,) = (node for node in nodes if node.type == "TEX_IMAGE")
    ramp, colour = nodes.new("ShaderNodeValToRGB"), image.outputs["Color"].links[0].to_socket
    material.node_tree.links.new(image.outputs["Color"], ramp.inputs[0])
    material.node_tree.links.new(ramp.outputs["Color"], colour)
    return armature


def exported(armature, folder, to="bedrock", **options):
    """The bytes of all files, and all that the report says."""
    try:
        report = api.export(armature, to, out=folder / "pack", **options)
    except api.BlockrigError as error:
        report = error.report
    files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return files, json.dumps(report.to_json()).replace(json.dumps(str(folder))[1:-1], "")


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    ("build", "to", "pack"),
    [
        (motions.swinging, "bedrock", "entity"),
        (motions.ik_to_empty, "epicfight", "both"),
        (motions.ik_to_rig, "bbmodel", None),
    ],
)
def test_after_any_edit_the_cache_gives_what_a_fresh_export_does(tmp_path, computed, build, to, pack, seed):
    chance, armature = random.Random(f"{to} {seed}"), project(build)
    changes, saved, before = 0, 0, None
    for edit in [lambda *_: None, *chance.sample(EDITS, len(EDITS))]:
        edit(chance, armature)
        computed.clear()
        fresh = exported(armature, tmp_path / "afresh", to, pack=pack, cache=False)
        fresh_work = len(computed)
        computed.clear()
        assert exported(armature, tmp_path / "cached", to, pack=pack) == fresh, edit.__name__
        changes, saved, before = changes + (fresh[0] != before), saved + fresh_work - len(computed), fresh[0]
    # Otherwise the edits, or the cache, would have had no part in this.
    assert ROUNDS > 1 or (changes > len(EDITS) / 2 and saved > len(EDITS) / 2)


@pytest.mark.parametrize("build", [motions.swinging, motions.ik_to_empty, motions.ik_to_rig, motions.carried])
def test_only_the_edited_clip_is_fitted_again_also_after_reopening_the_file(tmp_path, computed, build):
    armature = project(build)
    exported(armature, tmp_path, pack="entity")
    assert sorted(computed) == ["bake", "walk", "wave"]
    computed.clear()
    scenes.curves(bpy.data.actions["walk"])[0].keyframe_points[1].co.y += 0.1
    scenes.play(armature, bpy.data.actions["wave"])
    scenes.go_to(7)
    bpy.data.images["skin"].pack()
    exported(armature, tmp_path, pack="entity")
    assert set(computed) - {"bake"} == {"walk"}

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    computed.clear()
    exported("mob", tmp_path, pack="entity")
    assert computed == []


@pytest.mark.parametrize(("to", "build"), [("tiedup", motions.swinging), ("emote", motions.waving_player)])
def test_a_clip_on_ticks_comes_from_the_cache_unchanged(tmp_path, computed, to, build):
    armature = build()
    assert exported(armature, tmp_path / "first", to) == exported(armature, tmp_path / "second", to)
    assert len(computed) == 1


def with_handler():
    bpy.app.handlers.frame_change_post.append(lambda *_: None)
    return motions.swinging()


def on_a_mesh():
    armature = motions.swinging()
    armature.pose.bones["hand"].constraints.new("SHRINKWRAP").target = scenes.box("ground", at=(40, 0, 0))
    return armature


@pytest.mark.parametrize("build", [lambda: motions.driven("frame / 50"), motions.tumbling, with_handler, on_a_mesh])
def test_what_depends_on_the_unknown_is_worked_out_every_time(tmp_path, computed, build):
    armature = build()
    exported(armature, tmp_path)
    exported(armature, tmp_path)
    assert len(computed) == 2


def test_a_keyed_material_is_baked_every_time(tmp_path, computed):
    armature = project()
    bpy.data.materials["ramped"].node_tree.nodes["Principled BSDF"].inputs["Alpha"].driver_add("default_value")
    exported(armature, tmp_path, pack="entity")
    exported(armature, tmp_path, pack="entity")
    assert computed.count("bake") == 2


def test_without_the_cache_nothing_is_kept(tmp_path, cache_folder):
    exported(project(), tmp_path, pack="entity", cache=False)
    assert not cache_folder.exists()


@pytest.mark.parametrize("damage", ["cut", "changed", "swapped", "folders", "unwritable"])
def test_a_damaged_cache_costs_only_time(tmp_path, cache_folder, monkeypatch, computed, damage):
    armature = project()
    expected = exported(armature, tmp_path / "first", pack="entity")
    contents = {path: path.read_bytes() for path in cache_folder.glob("*/*")}
    for (path, content), other in zip(contents.items(), [*contents.values()][1:] * 2, strict=False):
        path.write_bytes({"cut": content[:40], "swapped": other}.get(damage, content[:-9] + b"1" + content[-8:] + b" "))
        if damage == "folders":
            path.unlink()
            path.mkdir()
    if damage == "unwritable":
        monkeypatch.setenv(store.FOLDER_VARIABLE, str(path))
    computed.clear()
    assert exported(armature, tmp_path / "second", pack="entity") == expected
    assert len(computed) >= 2


def test_the_oldest_entries_make_room_and_other_files_stay(cache_folder, monkeypatch):
    monkeypatch.setattr(store, "LARGEST_ENTRY", 350_000)
    keys = [f"a{number:063x}" for number in range(5)]
    for age, key in enumerate(keys[:3]):
        store.write(key, bytes(100_000))
        os.utime(cache_folder / "a" / key, (age, age))
    (cache_folder / "a/notes.txt").write_text("mine")
    store.read(keys[0])
    store.write(keys[3], bytes(100_000))
    store.write(keys[4], bytes(400_000))
    assert {path.name for path in cache_folder.glob("a/*")} == {keys[0], keys[2], keys[3], "notes.txt"}


def test_writers_at_once_never_show_a_reader_half_an_entry(cache_folder):
    key, contents = "b" * 64, [bytes([number]) * 300_000 for number in range(4)]
    store.write(key, contents[0])

    def work(content):
        return [store.write(key, content) or store.read(key) for _ in range(30)]

    with ThreadPoolExecutor(4) as pool:
        seen = {each for reads in pool.map(work, contents) for each in reads}
    # Windows can refuse to open a file while it is being replaced.
    assert seen - {None} <= set(contents) and len(seen) > 1
    assert [path.name for path in cache_folder.glob("b/*")] == [key]


def test_export_on_save_uses_the_cache_and_survives_a_crash(tmp_path, computed, monkeypatch, capfd):
    stored = project().data.blockrig
    stored.folder, stored.export_on_save = "//pack", True
    for _ in range(2):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    assert sorted(computed) == ["walk", "wave"]
    monkeypatch.setattr(ClipRunner, "run", lambda *_: 1 / 0)
    assert bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend")) == {"FINISHED"}
    assert "export-crashed" in capfd.readouterr().out
