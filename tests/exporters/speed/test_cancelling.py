"""Work that is closed after any of its steps leaves the disk and the scene as they were."""

import gc
import itertools
import json

import bpy
import pytest

from blockrig import api
from blockrig.core.motion import windows
from blockrig.scene import examples
from support import motions, scenes
from support.fighters import starter


def cancel_after_each_step(start, look):
    """Return the shares of the first run that is not cancelled."""
    before, count = look(), 1
    while len(shares := list(itertools.islice(steps := start(), count))) == count:
        steps.close()
        assert look() == before and gc.isenabled()
        count += 1
    return shares


@pytest.mark.parametrize("to", ["bedrock", "epicfight", "bbmodel"])
def test_an_export_can_be_cancelled_inside_a_long_clip(tmp_path, monkeypatch, to):
    monkeypatch.setattr(windows, "_POSES_IN_A_WHOLE_CLIP", 1)
    monkeypatch.setattr(windows, "_POSES_IN_A_WINDOW", 1)
    armature = motions.ik_to_empty()
    scenes.turn(armature, "body", {40: (0, 0, 0)})
    scenes.go_to(7)
    armature.pose.bones["body"].location.x = 0.3
    shares = cancel_after_each_step(
        lambda: api.export_steps(armature, to, out=tmp_path / "pack"),
        lambda: (scenes.state(), list(tmp_path.iterdir())),
    )
    assert len(shares) > 8 and shares[0] == 0 and max(shares) <= 1 and (tmp_path / "pack").exists()


@pytest.mark.parametrize(("example", "to"), [("bedrock", "bedrock"), ("bedrock", "bbmodel"), ("tiedup", "tiedup")])
def test_an_import_can_be_cancelled(tmp_path, example, to):
    examples.build(example)
    files = api.export(None, to, out=tmp_path).files
    scenes.reset()
    motions.swinging()
    shares = cancel_after_each_step(
        lambda: api.import_steps(tmp_path if to == "tiedup" else files, None, None), scenes.state
    )
    assert len(shares) > 1 and shares == sorted(shares) and len(bpy.data.armatures) == 2


def test_a_retargeting_can_be_cancelled():
    examples.build("epicfight")
    source, target = bpy.context.active_object, starter("tiedup")
    shares = cancel_after_each_step(lambda: api.retarget_steps(source, target), scenes.state)
    assert len(shares) > 1 and target.animation_data.action


def test_an_import_refuses_a_long_clip_before_it_builds_another(tmp_path):
    clips = {f"animation.mob.{name}": {"animation_length": length} for name, length in (("a", 1), ("b", 1e6))}
    (tmp_path / "mob.animation.json").write_text(json.dumps({"format_version": "1.8.0", "animations": clips}))
    scenes.limb()
    with pytest.raises(api.BlockrigError, match="too long"):
        next(api.import_steps([tmp_path / "mob.animation.json"], None, None))
