"""Prints how much faster than real time an entity of 30 bones, ten clips and three controllers is simulated."""

import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests/support"))
import loading

loading.import_package()
from blockrig.core.formats.bedrock.simulation.command import simulate  # noqa: E402

BONES = [f"bone{number}" for number in range(30)]
STATES_OF_CONTROLLERS = (range(4), range(4, 7), range(7, 10))
"""Each state plays one clip for a second, and fades out for a quarter of one. So three to six clips play at once."""


def keys(numbers, key=lambda value: value):
    return {str(step / 10): key([numbers.uniform(-30, 30) for _ in range(3)]) for step in range(11)}


def track(kind, numbers):
    if kind == "linear keys":
        return {"rotation": keys(numbers), "position": keys(numbers)}
    if kind == "smooth keys":
        return {"rotation": keys(numbers, lambda value: {"post": value, "lerp_mode": "catmullrom"})}
    return {"rotation": [f"math.sin(q.anim_time * 360 + {numbers.randrange(360)}) * v.swing", 0, 0]}


def write_pack(folder, kind):
    numbers = random.Random(0)
    clips = {
        f"animation.mob.c{number}": {"loop": True, "bones": {bone: track(kind, numbers) for bone in BONES}}
        for number in range(10)
    }
    controllers = {}
    for index, states in enumerate(STATES_OF_CONTROLLERS):
        controllers[f"controller.animation.mob.m{index}"] = {
            "initial_state": f"s{states[0]}",
            "states": {
                f"s{number}": {
                    "animations": [f"c{number}"],
                    "transitions": [{f"s{following}": "q.state_time >= 1"}],
                    "blend_transition": 0.25,
                }
                for number, following in zip(states, [*states[1:], states[0]], strict=True)
            },
        }
    description = {
        "identifier": "zoo:mob",
        "geometry": {"default": "geometry.mob"},
        "animations": {name.rpartition(".")[2]: name for name in clips | controllers},
        "scripts": {"pre_animation": ["v.swing = 30 * q.modified_move_speed;"], "animate": ["m0", "m1", "m2"]},
        "render_controllers": ["controller.render.default"],
    }
    geometry = {"description": {"identifier": "geometry.mob"}, "bones": [{"name": bone} for bone in BONES]}
    for name, content in {
        "entity": {"format_version": "1.10.0", "minecraft:client_entity": {"description": description}},
        "models": {"minecraft:geometry": [geometry]},
        "animations": {"animations": clips},
        "animation_controllers": {"animation_controllers": controllers},
    }.items():
        (folder / name).mkdir()
        (folder / name / "mob.json").write_text(json.dumps(content), encoding="utf-8")


def time_of(folder, seconds):
    start = time.perf_counter()
    simulate([folder], folder / "trace.json", None, "walk", seconds, {})
    return time.perf_counter() - start


def main():
    print(
        "| Every bone of every clip has | Times real time, over 10 s | Over 100 s | Growth for ten times the seconds |"
    )
    print("| --- | --- | --- | --- |")
    for kind in ("linear keys", "smooth keys", "Molang"):
        with tempfile.TemporaryDirectory() as name:
            write_pack(Path(name), kind)
            runs = [(time_of(Path(name), 10), time_of(Path(name), 100)) for _ in range(3)]
        short, long = map(statistics.median, zip(*runs, strict=True))
        print(f"| {kind} | {10 / short:.0f} | {100 / long:.0f} | {long / short:.1f} |", flush=True)


if __name__ == "__main__":
    main()
