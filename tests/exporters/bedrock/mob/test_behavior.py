"""A mob's behaviour pack: the presets, the box, the egg, drops and spawn rules."""

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.operators.bedrock import box_overlay
from support import scenes
from support.exports import read_json, refusal
from support.mobs import add_clip, biped
from support.packs import Pack, edit, paint

ENTITY = "pack_behavior/entities/mob.json"


def exported(mob, tmp_path, **settings):
    """The pack, and the entity's components without their namespace."""
    for name, value in settings.items():
        setattr(mob.data.blockrig, name, value)
    pack = Pack(tmp_path / "pack", mob, pack="entity", behavior_pack=True, namespace="zoo")
    components = read_json(tmp_path / ENTITY)["minecraft:entity"]["components"]
    return pack, {name.removeprefix("minecraft:"): each for name, each in components.items()}


@pytest.mark.parametrize("moves_by", ["WALK", "SWIM", "FLY"])
@pytest.mark.parametrize(
    ("preset", "goals"),
    [
        ("PROP", set()),
        ("PASSIVE", {"panic"}),
        ("NEUTRAL", {"hurt_by_target", "melee_box_attack"}),
        ("HOSTILE", {"hurt_by_target", "melee_box_attack", "nearest_attackable_target"}),
        ("PET", {"hurt_by_target", "melee_box_attack"}),
    ],
)
def test_each_preset_has_its_goals_and_what_they_need(tmp_path, preset, goals, moves_by):
    mob = biped("idle", "attack")
    pack, components = exported(
        mob, tmp_path, preset=preset, moves_by=moves_by, health=33, damage=7, speed=0.4, spawns=True
    )
    assert not pack.warnings and not pack.checked.findings and components["health"] == {"value": 33, "max": 33}
    found = {name.removeprefix("behavior.") for name in components if name.startswith("behavior.")}
    if preset == "PROP":
        assert not found and "movement" not in components
        return
    roaming = {"WALK": "random_stroll", "SWIM": "random_swim", "FLY": "random_hover"}[moves_by]
    assert found - {"float"} == goals | {roaming, "look_at_player", "random_look_around"}
    assert components["movement"] == {"value": 0.4}
    assert components.get("attack") == ({"damage": 7} if "melee_box_attack" in goals else None)


@pytest.mark.parametrize(
    ("clips", "fights", "navigation"),
    [
        (["idle", "walk"], False, "walk"),
        (["walk", "Attack_A", "swim", "fly"], True, "walk"),
        (["swim", "bite"], True, "generic"),
        (["idle", "fly"], False, "hover"),
    ],
)
def test_the_clips_decide_by_default(tmp_path, clips, fights, navigation):
    mob = biped()
    for name in clips:
        add_clip(mob, name)
    pack, components = exported(mob, tmp_path)
    assert ("behavior.nearest_attackable_target" in components) == fights and f"navigation.{navigation}" in components
    assert ("Hostile" in pack.finding("preset-guessed").message) == fights
    assert not api.export(
        mob, out=pack.folder, pack="entity", behavior_pack=True, namespace="zoo", actions=clips[:1]
    ).written


def test_the_next_swing_waits_for_a_long_strike(tmp_path):
    mob = biped()
    add_clip(mob, "attack", {"arm": {0: 0, 20: 90, 50: 0}})
    assert exported(mob, tmp_path)[1]["behavior.melee_box_attack"]["cooldown_time"] == 2.5


def test_a_pet_is_tamed_with_its_item_and_then_follows_and_sits(tmp_path):
    exported(biped("walk"), tmp_path, preset="PET", tamed_with="Sweet Berries")
    entity = read_json(tmp_path / ENTITY)["minecraft:entity"]
    (wild,) = entity["events"]["minecraft:entity_spawned"]["add"]["component_groups"]
    tameable = entity["component_groups"][wild]["minecraft:tameable"]
    assert tameable["tame_items"] == ["minecraft:sweet_berries"]
    (tame,) = entity["events"][tameable["tame_event"]["event"]]["add"]["component_groups"]
    assert {"minecraft:sittable", "minecraft:behavior.follow_owner"} <= entity["component_groups"][tame].keys()


@pytest.mark.parametrize(("stated", "expected"), [((0, 0), (0.5, 1.95)), ((0.9, 0), (0.9, 1.95)), ((0, 3), (0.5, 3))])
def test_the_box_comes_from_the_model_and_the_viewport_shows_the_same(tmp_path, stated, expected):
    mob = biped("death")
    mob.location = (3, 4, 5)
    scenes.play(mob, bpy.data.actions["death"])
    scenes.go_to(10)
    _, components = exported(mob, tmp_path, collision_size=stated)
    assert components["collision_box"] == dict(zip(("width", "height"), expected, strict=True))
    assert box_overlay.boxed_model(bpy.context) is None
    mob.data.blockrig.pack, mob.data.blockrig.behavior_pack = "entity", True
    scenes.update()
    ends = np.array(box_overlay.edge_ends(box_overlay.boxed_model(bpy.context))) - (3, 4, 5)
    width, height = expected
    assert [*ends.min(axis=0), *ends.max(axis=0)] == pytest.approx(
        [-width / 2, -width / 2, 0, width / 2, width / 2, height]
    )


def test_the_egg_has_the_colours_that_the_model_shows_and_not_the_background(tmp_path):
    mob = scenes.rig()
    cube = scenes.textured(scenes.to_bone(scenes.box(size=(8, 8, 8)), mob), 64, 64)
    image = paint(cube, (0, 0, 0, 1))
    picture = np.array(image.pixels).reshape(64, 64, 4)[::-1]
    picture[:16, :32], picture[8:16, :8] = (0, 0.6, 0, 1), (1, 0.2, 0.2, 1)
    image.pixels = picture[::-1].ravel()
    assert exported(mob, tmp_path)[0].description["spawn_egg"] == {"base_color": "#009900", "overlay_color": "#ff3333"}


def test_drops_and_spawn_rules_come_and_go(tmp_path):
    mob = biped("attack")
    drop = mob.data.blockrig.drops.add()
    drop.item, drop.fewest, drop.most = " Rotten Flesh", 0, 2
    pack, components = exported(mob, tmp_path, spawns=True, biome="Desert", spawn_weight=40)
    table, rules = (
        tmp_path / "pack_behavior" / components["loot"]["table"],
        tmp_path / "pack_behavior/spawn_rules/mob.json",
    )
    (entry,) = read_json(table)["pools"][0]["entries"]
    assert (entry["name"], entry["functions"][0]["count"]) == ("minecraft:rotten_flesh", {"min": 0, "max": 2})
    spawning = read_json(rules)["minecraft:spawn_rules"]
    (condition,) = spawning["conditions"]
    assert spawning["description"] == {"identifier": "zoo:mob", "population_control": "monster"}
    assert (condition["minecraft:biome_filter"]["value"], condition["minecraft:weight"]) == ("desert", {"default": 40})
    assert "despawn" in components and not pack.warnings

    mob.data.blockrig.drops.clear()
    pack, components = exported(mob, tmp_path, spawns=False)
    assert {each.file for each in pack.report.warnings} == {str(table), str(rules)} and "loot" not in components
    api.export(mob, out=pack.folder, pack="entity", behavior_pack=True, namespace="zoo", fix=True)
    assert not table.exists() and not rules.exists()


def test_a_slip_in_an_item_or_a_biome_is_named(tmp_path):
    mob = biped("walk")
    drop = mob.data.blockrig.drops.add()
    drop.item = "lether"
    pack, _ = exported(mob, tmp_path, spawns=True, biome="forrest")
    assert [each.args["nearest"] for each in pack.report.warnings] == ["minecraft:leather", "forest"]
    drop.item = 'a"b'
    assert [each.code for each in refusal(mob, pack="entity", behavior_pack=True)] == ["bad-identifier"]


def test_hand_edits_of_the_behaviour_outlast_another_preset(tmp_path):
    mob = biped("walk")
    exported(mob, tmp_path)

    def by_hand(document):
        components = document["minecraft:entity"]["components"]
        components["minecraft:fire_immune"] = {}
        components["minecraft:movement"]["value"] = 0.5
        del components["minecraft:leashable"]

    edit(tmp_path / ENTITY, by_hand)
    pack, components = exported(mob, tmp_path, preset="HOSTILE", health=5)
    assert (components["fire_immune"], components["movement"], components["health"]["max"]) == ({}, {"value": 0.5}, 5)
    assert not {"leashable", "behavior.panic"} & components.keys() and "attack" in components and not pack.warnings
