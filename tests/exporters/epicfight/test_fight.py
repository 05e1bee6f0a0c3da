"""A fight as it is worked out from the files, drawn, and played in Blender."""

import bpy
import numpy as np
import pytest
from mathutils import Euler

from blockrig import api
from blockrig.core.files import file_tree
from blockrig.core.formats.epicfight.fight.fight import Fight, boxes_overlap
from blockrig.core.formats.epicfight.fight.fighter import find_fighter
from blockrig.core.formats.epicfight.pack.read import JavaPack
from blockrig.core.report.findings import Report
from blockrig.scene import examples
from support import java_packs, scenes
from support.exports import Export
from support.fighters import swordsman
from support.packs import pixels


def fight_in(folder, name="ns:sword", scenario="combo", distance=2):
    pack = JavaPack(file_tree.files_of(folder, ("assets", "data")))
    return Fight(find_fighter(pack, name, scenario, Report()), distance)


def outcomes(report):
    return [each.code.removeprefix("hit-") for each in report.findings if each.code.startswith("hit-")]


def test_a_combo_chains_at_each_recovery_with_the_poses_that_blender_has(tmp_path):
    armature, _ = swordsman()
    api.export(armature, "epicfight", out=tmp_path)
    fight = fight_in(tmp_path)
    # At 60 frames a second: 0.4 s of stance, 0.15 s of transition, 0.8 s to the recovery, and the whole second cut.
    assert [(start, frames.start, len(frames)) for _, start, frames in fight.attacks] == [(24, 33, 49), (82, 91, 67)]
    assert [hit.frames for hit in fight.hits] == [range(57, 70), range(115, 128)]
    scenes.play(armature, bpy.data.actions["Sword_Auto2"])
    for frame in (3, 9, 16):
        scenes.go_to(frame)
        assert fight.path_of("Tool_R")[91 + 3 * frame] == pytest.approx(
            np.array(armature.pose.bones["Tool_R"].matrix), abs=0.01
        )
    assert np.abs(np.diff(fight.path_of("Tool_R")[78:95, :3, 3], axis=0)).max() < 0.05


@pytest.mark.parametrize(("distance", "ends_at", "lands"), [(5, 1.5, False), (3, 1.5, True), (1.5, 0.9, True)])
def test_a_dash_carries_the_fighter_as_far_as_the_dummy(tmp_path, distance, ends_at, lands):
    api.export(swordsman()[0], "epicfight", out=tmp_path)
    fight = fight_in(tmp_path, scenario="dash", distance=distance)
    assert fight.path_of("Root")[-1, 1, 3] == pytest.approx(ends_at, abs=0.005)
    assert (fight.hits[0].landing is not None) == lands


def test_a_masked_hold_of_a_higher_priority_keeps_its_joints(tmp_path):
    pack, hold = java_packs.sword_pack(), {"layer": "COMPOSITE_LAYER", "priority": "HIGHEST"}
    pack[java_packs.CUT_LAYER]["priority"] = "LOW"

    def widest_turn(mask):
        pack[java_packs.HOLD_LAYER] = hold | {"masks": [{"livingmotion": "ALL", "type": mask}]}
        fight = fight_in(java_packs.written(tmp_path, pack), "demo:cleaver")
        return np.degrees(2 * np.arccos(fight.rows[:, fight.fighter.skeleton.names.index("Arm_R"), 3].min()))

    assert widest_turn("demo:grip") == pytest.approx(20, abs=0.1)
    assert widest_turn("left_arms") == pytest.approx(120, abs=0.1)


def test_turned_boxes_overlap_where_points_of_one_lie_in_the_other():
    chance, answers = np.random.default_rng(3), []
    points = np.insert(chance.uniform(-1, 1, (20000, 3)), 3, 1, axis=1)
    for _ in range(200):
        box = np.eye(4)
        box[:3, :3] = np.array(Euler(chance.uniform(0, 6, 3)).to_matrix()) * chance.uniform(0.2, 1, 3)
        box[:3, 3] = chance.uniform(-2, 2, 3)
        nearest = np.abs(points @ box.T)[:, :3].max(axis=1).min()
        if abs(nearest - 1.05) > 0.06:
            answers.append(boxes_overlap(box, np.eye(4)))
            assert answers[-1] == (nearest < 1)
    assert 30 < sum(answers) < len(answers) - 30


def test_preview_draws_the_collider_the_trail_and_the_hits_that_land(tmp_path):
    examples.build("moveset")
    api.export(None, "epicfight", out=tmp_path / "pack", archive=True)

    def drawn(distance):
        report = api.preview(tmp_path / "pack.zip", out=tmp_path / "a.png", inputs={"distance": distance})
        red, green, blue, _ = pixels(tmp_path / "a.png").reshape(-1, 4).T
        return outcomes(report), ((red > 200) & (green < 70)).sum(), ((blue > red + 50) & (green > red + 50)).sum()

    (near, hurt, trail), (far, unhurt, _) = drawn(2), drawn(6)
    assert near == ["lands"] * 3 and far == ["misses"] * 3 and hurt > 500 > 5 > unhurt and trail > 2000
    api.preview(tmp_path / "pack", out=tmp_path / "b.png", scenario="air", animated=True)
    assert b"acTL" in (tmp_path / "b.png").read_bytes()
    with pytest.raises(api.BlockrigError, match=r'nearest.*"dash"'):
        api.preview(tmp_path / "pack", out=tmp_path / "a.png", scenario="dahs")


def test_watch_the_fight_plays_it_on_a_copy_and_leaves_the_export_alone():
    armature, blade = swordsman()
    before, data = Export(armature, "epicfight").files, scenes.state()["data"]
    armature.data.blockrig.dummy_distance = 3
    for _ in range(2):
        assert bpy.ops.blockrig.watch_fight(scenario="dash") == {"FINISHED"}
    (copy,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != armature)
    held = next(obj for obj in copy.children_recursive if obj.name.startswith(blade.name))

    def shown(frame):
        scenes.go_to(frame)
        return {obj.name.partition(".")[0] for obj in copy.children if obj.visible_get()} & {
            "Collider",
            "Trail",
            "Dummy",
            "Dummy Hit",
        }

    # At 20 frames a second, the dash starts at 11 and hits from 19 to 23.
    assert shown(15) == shown(35) == {"Dummy"} and shown(22) == {"Dummy", "Collider", "Trail", "Dummy Hit"}
    collider = bpy.data.objects["Collider"]
    middles = [np.mean([obj.matrix_world @ each.co for each in obj.data.vertices], axis=0) for obj in (collider, held)]
    assert middles[0] == pytest.approx(middles[1], abs=1e-3)
    assert copy.pose.bones["Root"].head.y == pytest.approx(1.5, abs=0.01)
    assert Export(armature, "epicfight").files == before
    bpy.ops.blockrig.remove_preview()
    assert scenes.state()["data"] == data
