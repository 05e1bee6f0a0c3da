"""`check` on Epic Fight and TiedUp packs that were written by hand."""

import json

import pytest

from blockrig.core.formats.check import check_path
from support.java_packs import (
    CLIPS,
    CUT,
    CUT_LAYER,
    HOLD_LAYER,
    ITEM,
    MOB,
    RING,
    SKIN,
    TYPE,
    WEAPON,
    attack,
    bell_pack,
    clip,
    sword_pack,
    written,
)


def checked(folder, pack):
    return check_path(written(folder, pack))


def respelt(pack, name, old, new):
    text = json.dumps(pack[name])
    assert old in text
    return pack | {name: text.replace(old, new, 1)}


@pytest.mark.parametrize("pack", [sword_pack, bell_pack])
def test_a_sound_pack_has_no_finding(tmp_path, pack):
    assert checked(tmp_path, pack()).findings == []


@pytest.mark.parametrize(
    ("name", "old", "new", "severity", "nearest"),
    [
        (TYPE, "sword/cut", "sword/cutt", "error", "demo:biped/sword/cut"),
        (TYPE, "sword/idle", "sword/idel", "error", "demo:biped/sword/idle"),
        (TYPE, "demo:biped/sword/cut", "other:biped/cut", "warning", ""),
        (TYPE, "sword/cut", "sword/idle", "warning", ""),
        (TYPE, '"combos"', '"comboes"', "warning", "combos"),
        (TYPE, '"idle"', '"idel"', "warning", "idle"),
        (TYPE, "AXE", "SWROD", "warning", "sword"),
        (WEAPON, "demo:cleaver", "demo:clever", "error", "demo:cleaver"),
        (WEAPON, "demo:cleaver", "epicfight:swrod", "warning", "epicfight:sword"),
        (WEAPON, "demo:cleaver", "addon:sabre", "warning", ""),
        (WEAPON, "impact", "imapct", "warning", "impact"),
        (SKIN, "lifetime", "liftime", "warning", "lifetime"),
        (MOB, "sword/cut", "sword/cutt", "error", "demo:biped/sword/cut"),
        (MOB, "epicfight:entity/biped_old_texture", "demo:entity/husk", "error", ""),
        (MOB, "undead", "undaed", "warning", "undead"),
        (MOB, "within_distance", "within_distnace", "warning", "within_distance"),
        (MOB, '"isHumanoid": true', '"isHumanoid": false', "error", ""),
        (CUT, "epicfight:sword", "epicfight:swrod", "warning", "epicfight:sword"),
        (CUT, "MAIN_HAND", "MAINHAND", "error", "MAIN_HAND"),
        (CUT, "0.31#F,0.52#F", "0.52#F,0.31#F", "error", ""),
        (CUT, "0.31#F,0.52#F", "1.31#F,1.52#F", "warning", ""),
        (CUT_LAYER, "priority", "priorty", "warning", "priority"),
        (CUT_LAYER, "Tool_R", "Tool_r", "error", "Tool_R"),
        (CUT_LAYER, '0.27, "end_time": 0.6', '1.27, "end_time": 1.6', "warning", ""),
        (HOLD_LAYER, '"ALL"', '"WLAK"', "warning", "WALK"),
        (HOLD_LAYER, "demo:grip", "demo:grpi", "warning", "demo:grip"),
        (HOLD_LAYER, '{"multilayer"', '{"priority": "HIGH", "multilayer"', "warning", ""),
        (RING, "chain.place", "chain.plase", "warning", "minecraft:block.chain.place"),
        (RING, "volume", "volum", "warning", "volume"),
        (RING, '"volume"', '"ptich"', "warning", "pitch"),
        (RING, '"frame": 0.52', '"frame": 0.52, "side": "CLIENT"', "warning", ""),
        (RING, '"frame": 0.52', '"frame": 1.52', "warning", ""),
        (ITEM, "living_motions", "living_motion", "warning", "living_motions"),
        (ITEM, "bells:models", "demo:models", "warning", ""),
    ],
)
def test_each_slip_is_reported_in_its_file_with_the_nearest_name(tmp_path, name, old, new, severity, nearest):
    pack = bell_pack() if name in bell_pack() else sword_pack()
    (finding,) = checked(tmp_path, respelt(pack, name, old, new)).findings
    assert (finding.severity, finding.file) == (severity, str(tmp_path / name))
    assert finding.remedy and (not nearest or f'"{nearest}"' in finding.message)


def test_a_trail_is_checked_against_the_biped_even_without_a_constructor(tmp_path):
    pack = respelt(sword_pack(), CUT_LAYER, "Tool_R", "Tool_r") | {CUT: clip()}
    assert {each.code for each in checked(tmp_path, pack).errors} == {"no-constructor", "unknown-joint"}


def test_a_mods_clips_share_one_line_and_the_rigs_in_them_are_ignored(tmp_path):
    rig = {"joints": ["Root", "Root"], "hierarchy": [{"name": "IK"}, {"name": "Root", "transform": [1]}]}
    pack = {f"{CLIPS}/biped/cut{number}.json": clip(armature=rig, vertices={"positions": 1}) for number in range(30)}
    report = checked(tmp_path, pack | {"META-INF/mods.toml": 'modId = "demo"'})
    assert {(each.severity, each.code) for each in report.findings} == {("info", "no-constructor")}
    assert len(report.findings) == 30


def test_one_clip_passes_outside_any_pack(tmp_path):
    written(tmp_path, {"cut.json": clip(attack("biped/cut"))})
    assert check_path(tmp_path / "cut.json").findings == []


def test_fields_and_names_that_a_mod_may_add_are_left_alone(tmp_path):
    pack = sword_pack()
    pack[TYPE] |= {"category": "scythe", "passive_skill": "addon:reap"}
    pack[TYPE]["livingmotion_modifier"]["one_hand"]["levitate"] = "epicfight:biped/living/float"
    pack[MOB]["attributes"]["stun_armor"] = 2
    pack["data/minecraft/epicfight_mobpatch/pig.json"] = {"preset": "minecraft:creeper"}
    assert checked(tmp_path, pack).findings == []
