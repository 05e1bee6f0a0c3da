"""Times a frame of the Simulate panel against a frame of a keyed clip, on a model of 30 bones with ten clips.

Neither side draws, since there is no window. Blender evaluates the action, the pose and each cube's matrix. The live
view takes a step of the simulation, and works out each bone's matrix and each layer's material.
"""

import importlib
import math
import os
import statistics
import time

import bpy
import workloads

_BONES = 30
_FRAMES = 100
_FRAMES_A_TURN = 50
_FEWEST_ROUNDS = 41
_CLIPS = {
    **dict.fromkeys(("idle", "walk", "run", "sneak", "swim", "sit"), ""),
    "breathe": "1",
    "strike": "variable.attack_time > 0",
    "flinch": "query.hurt_time > 0",
    "fall": "!query.is_alive",
}
"""The Play When of each clip. The last three play once, so the export gives each an animation controller."""
_SCENARIOS = ("walk", "tour")


def build():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = workloads.painted(workloads.model(_BONES, _BONES), 1)
    for seed, (name, condition) in enumerate(_CLIPS.items()):
        action = workloads.animate(armature, _FRAMES, seed).animation_data.action
        action.name, action.blockrig.condition = name, condition
        action.blockrig.loop = "LOOP" if condition in ("", "1") else "ONCE"


def milliseconds_a_frame(play_frame):
    start = time.perf_counter()
    for frame in range(_FRAMES_A_TURN):
        play_frame(frame)
    return (time.perf_counter() - start) * 1000 / _FRAMES_A_TURN


def measure(scenario, state):
    """The two take turns. The rounds cover at least the whole scenario."""
    scene = bpy.context.scene
    bpy.ops.blockrig.simulate(scenario=scenario)
    view = state.shown()
    seconds = view.run.model.stage.scenario_named(scenario).seconds
    count = max(_FEWEST_ROUNDS, math.ceil(seconds * 60 / _FRAMES_A_TURN))

    def live_frame(_frame):
        view.advance(1)
        view.coats()

    def keyed_frame(frame):
        scene.frame_set(1 + frame)

    rounds = [[milliseconds_a_frame(each) for each in (live_frame, keyed_frame)] for _ in range(count)]
    live, keyed = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(ours / theirs for ours, theirs in rounds)
    return f"| {scenario} | {live:.2f} ms | {keyed:.2f} ms | {ratio:.2f} |"


def main():
    workloads.register_add_on()
    build()
    state = importlib.import_module("blockrig.operators.bedrock.simulation_state")
    rows = [measure(scenario, state) for scenario in _SCENARIOS]
    print(
        "\n| Scenario | A live frame | A keyed frame | Ratio |\n| --- | --- | --- | --- |", *rows, sep="\n", flush=True
    )
    # Or Blender's own buffered lines would come last.
    os._exit(0)


if __name__ == "__main__":
    main()
