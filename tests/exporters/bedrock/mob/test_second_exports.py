"""A mob that is exported again after an import, a rename or a hand edit."""

import bpy
import numpy as np
import pytest

from blockrig import api
from support import files, scenes
from support.exports import read_json
from support.mobs import TURNS, Run, add_clip, biped
from support.packs import edit


def export(folder, **options):
    return api.export(out=folder / "pack", pack="entity", behavior_pack=True, **options)


def warnings(report):
    return [finding.code for finding in report.warnings]


def imported_again(folder):
    scenes.reset()
    bpy.context.scene.render.fps = 20
    api.import_files(folder / "pack")
    return bpy.context.active_object


def test_an_imported_mob_has_its_behaviour_as_settings_and_changes_only_what_is_set(tmp_path):
    stored = biped("idle", "walk", "attack").data.blockrig
    stored.preset, stored.health, stored.spawns = "PET", 44, True
    stored.drops.add().item = "minecraft:leather"
    export(tmp_path)
    file = tmp_path / "pack_behavior/entities/mob.json"
    original = read_json(file)

    stored = imported_again(tmp_path).data.blockrig
    assert (stored.preset, stored.health) == ("PET", 44)
    report = export(tmp_path)
    assert not report.warnings and {path.name for path in report.written} <= {".blockrig"}
    for health in (30, 44):
        stored.health = health
        assert not export(tmp_path).warnings
        original["minecraft:entity"]["components"]["minecraft:health"] = {"value": health, "max": health}
        assert read_json(file) == original


def test_a_new_clip_of_an_imported_mob_takes_the_place_of_the_old_ones(tmp_path):
    biped("idle", "walk", "attack")
    export(tmp_path)
    mob = imported_again(tmp_path)
    add_clip(mob, "run", TURNS["run"])
    add_clip(mob, "attack2")
    (warning,) = export(tmp_path).warnings
    assert warning.clip == "attack2" and "animation.mob.attack" in warning.message
    walking, running = (Run(tmp_path / "pack", scenario) for scenario in ("walk", "run"))
    assert walking.clips_at(2) == {"walk"}
    assert np.abs(running.angles("legL")[90:180]).max() == pytest.approx(50, abs=4)


def test_a_transition_that_was_added_by_hand_does_not_hold_up_a_new_role(tmp_path):
    mob = biped("idle", "walk")
    export(tmp_path)

    def sneak_off(document):
        states = document["animation_controllers"]["controller.animation.mob.move"]["states"]
        states["idle"]["transitions"].append({"walk": "q.is_sneaking"})

    edit(tmp_path / "pack/animation_controllers/mob.animation_controllers.json", sneak_off)
    add_clip(mob, "sit")
    assert not export(tmp_path).warnings
    assert Run(tmp_path / "pack", is_sitting="q.life_time > 1").clips_at(2) == {"sit"}
    assert "walk" in Run(tmp_path / "pack", is_sneaking="q.life_time > 1").clips_at(1.1)


def test_the_fix_keeps_the_generated_clips_of_an_edited_mob_that_is_left_behind(tmp_path):
    biped("idle", "walk", "attack")
    export(tmp_path)
    edit(tmp_path / "pack_behavior/entities/mob.json", lambda file: file.update(note="mine"))
    assert set(warnings(export(tmp_path, creator="acme_farm", fix=True))) == {"left-over"}
    assert api.check_files(tmp_path).ok and (tmp_path / "pack/animations/mob.generated.animation.json").is_file()


def test_an_export_of_one_clip_says_that_it_drops_a_renamed_one(tmp_path):
    biped("idle", "walk", "attack")
    export(tmp_path)
    assert not export(tmp_path, actions=["walk"]).warnings
    bpy.data.actions["attack"].name = "bite"
    (warning,) = export(tmp_path, actions=["walk"]).warnings
    assert "animation.mob.attack" in warning.message


def test_a_clip_of_a_graph_keeps_its_stride_under_a_new_name_and_is_missed_when_deleted(tmp_path):
    scenes.select(biped("idle", "walk"))
    bpy.ops.blockrig.graphs_from_roles()
    bpy.data.actions["walk"].name = "crawl"
    export(tmp_path)
    crawl = read_json(tmp_path / "pack/animations/mob.animation.json")["animations"]["animation.mob.crawl"]
    assert crawl["loop"] is True and "distance" in crawl["anim_time_update"]
    bpy.data.actions.remove(bpy.data.actions["crawl"])
    assert "odd-graph" in files.codes(export(tmp_path, fix=True))
