"""The command and the function that simulate, on a pack that an export has made."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from support import bedrock_game, scenes
from support.exports import read_json


@pytest.fixture
def pack(tmp_path):
    armature = scenes.limb()
    for name, degrees in (("idle", 10), ("walk", 50)):
        scenes.turn(armature, "arm", {0: (0, 0, 0), 12: (degrees, 0, 0), 24: (0, 0, 0)}, "LINEAR")
        scenes.name_action(armature, name, keep_active=False)
    bpy.context.scene.render.fps = 24
    # In the scenario, the mob covers this in a second.
    bpy.data.actions["walk"].blockrig.stride = 2
    api.export(armature, out=tmp_path / "pack", pack="entity", behavior_pack=True, namespace="zoo")
    return tmp_path / "pack"


@pytest.mark.parametrize(("scenario", "degrees"), [("stand", 10), ("walk", 50)])
def test_an_exported_mob_plays_the_clip_that_suits_the_scenario(pack, tmp_path, scenario, degrees):
    report = api.simulate(pack, out=tmp_path / "trace.json", scenario=scenario, seconds=2)
    assert report.files == [tmp_path / "trace.json"] and report.warnings == []
    frames = read_json(tmp_path / "trace.json")["frames"]
    matrices = [bedrock_game.turned(frames[index]["bones"]["arm"]["rotation"]) for index in (15, 30, 60, 90)]
    turns = [np.degrees(np.arccos(min((np.trace(matrix[:3, :3]) - 1) / 2, 1))) for matrix in matrices]
    assert turns == pytest.approx([degrees / 2, degrees, 0, degrees], abs=0.5)


def test_the_command_takes_inputs_and_refuses_a_malformed_one(pack, tmp_path, capsys):
    command = ["simulate", str(pack), "--out", str(tmp_path / "trace.json"), "--seconds", "2", "--json"]
    moving = ["--set", "q.modified_move_speed=q.life_time >= 1", "--set", "q.ground_speed = q.life_time >= 1"]
    assert cli.main([*command, *moving]) == 0
    assert json.loads(capsys.readouterr().out)["ok"]
    frames = read_json(tmp_path / "trace.json")["frames"]
    assert [list(frames[index]["clips"]) for index in (59, 72)] == [["animation.mob.idle"], ["animation.mob.walk"]]
    assert cli.main([*command, "--set", "q.is_baby"]) == 2
    assert cli.main([*command, "--scenario", "dance"]) == 1
