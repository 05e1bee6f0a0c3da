"""Prints the tables of docs/speed.md. `make bench` runs it.

With PROFILE=tottime or PROFILE=cumtime in the environment, each of Blockrig's cases also prints a profile.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from cases import BAKED, COMPARED, LONG_CLIPS, SCALED, TEXTURED
from turns import started, take_turns


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(cases, folders):
    row("Work", "Time", "Peak memory", "Against a plain loop", "Faster than the peer")
    row(*["---"] * 5)
    for case in cases:
        with ExitStack() as running:
            ours, plain = (running.enter_context(started(case, name)) for name in ("blockrig", "plain"))
            if folder := folders.get(case.peer):
                peer = running.enter_context(started(case, case.peer, folder))
                take_turns(ours, plain, peer)
                against = f"{peer.seconds / ours.seconds:.1f} times"
                if case.work == "unwrap":
                    against += f"; {ours.ask('texels')} texels to its {peer.ask('texels')}"
            else:
                take_turns(ours, plain)
                against = ""
            time, memory = f"{ours.seconds * 1000:.0f} ms", f"{ours.ask('bytes') / 2**20:.1f} MB"
            row(case.label, time, memory, f"{ours.seconds / plain.seconds:.2f} of its time", against)
            if "PROFILE" in os.environ:
                ours.ask("calls")


def scale(cases):
    row("Ten times the", "Work", "Time at that size", "Growth in time", "Growth in memory", "Growth in calls")
    row(*["---"] * 6)
    for name, case in cases:
        larger = case._replace(**{name: 10 * getattr(case, name)})
        # Each bone gets a cube, or the geometry would not grow with it.
        larger = larger._replace(cubes=larger.bones) if name == "bones" else larger
        with started(case, "blockrig") as small, started(larger, "blockrig") as large:
            take_turns(small, large)
            ratios = large.seconds / small.seconds, *(large.ask(what) / small.ask(what) for what in ("bytes", "calls"))
        growth = (f"{ratio:.1f}" for ratio in ratios)
        row(f"{name}, to {getattr(larger, name):,}", case.work.replace("_", " "), f"{large.seconds:.1f} s", *growth)


def bake(earlier):
    """Baking costs what an export takes beyond that of the same cubes with one image."""
    row("Work", "Time", "Against a bare bake of one quad", "Against a bare bake of the model")
    row(*["---"] * 4)
    with ExitStack() as running:
        turns = ((BAKED, "blockrig"), (TEXTURED[0], "blockrig"), (BAKED, "quad"), (BAKED, "joined"))
        baked, unbaked, quad, joined = (running.enter_context(started(*each)) for each in turns)
        take_turns(baked, unbaked, quad, joined)
        width, height = quad.ask("baked size")
    for label, seconds in (
        (f"A bare bake of one quad, {width} by {height}", quad.seconds),
        ("A bare bake of the model", joined.seconds),
        (f"Baking {BAKED.label}", baked.seconds - unbaked.seconds),
        ("The whole export of their pack", baked.seconds),
    ):
        row(label, f"{seconds * 1000:.0f} ms", *(f"{seconds / bare.seconds:.2f}" for bare in (quad, joined)))

    print()
    row("A pack that needs no baking", "Time", "Against the other checkout")
    row(*["---"] * 3)
    for case in TEXTURED:
        with ExitStack() as running:
            ours = running.enter_context(started(case, "blockrig"))
            others = [running.enter_context(started(case, "blockrig", earlier))] if earlier else []
            take_turns(ours, *others)
        against = "".join(f"{ours.seconds / other.seconds:.2f} of its time" for other in others)
        row(case.label, f"{ours.seconds * 1000:.0f} ms", against)


def output_of(script, *arguments):
    command = [sys.executable, Path(__file__).with_name(script), *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def print_rows(script, *arguments):
    print(*(line for line in output_of(script, *arguments) if line.startswith("|")), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mcblend", help="the folder that holds a copy of the package mcblend")
    parser.add_argument("--epic", help="the folder of a copy of Epic Fight's add-on")
    parser.add_argument("--scaling", action="store_true", help="measure growth instead")
    parser.add_argument("--jobs", action="store_true", help="measure a batch's gain from more workers instead")
    parser.add_argument("--simulating", action="store_true", help="measure the simulator and its panel instead")
    parser.add_argument("--wiring", action="store_true", help="measure what a mob's roles add to an export instead")
    parser.add_argument("--projects", action="store_true", help="measure Blockbench projects instead")
    parser.add_argument("--java", action="store_true", help="measure the models of Java Edition instead")
    parser.add_argument("--retargeting", nargs="*", metavar="FILE", help="measure retargeting, of these files too")
    parser.add_argument("--real-size", nargs="*", metavar="FILE", help="measure large projects, these glTF files too")
    parser.add_argument("--long", action="store_true", help="measure the memory of long clips instead")
    parser.add_argument("--baking", action="store_true", help="measure what textures cost instead")
    parser.add_argument("--earlier", help="with --baking, the folder of another checkout of Blockrig to compare with")
    parser.add_argument("--only", default="", help="the rows that have this text")
    request = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    if request.jobs:
        print(output_of("jobs.py")[-1])
    elif request.simulating:
        print_rows("simulating.py")
        print()
        print_rows("live.py")
    elif request.wiring or request.projects or request.java:
        print_rows("wiring.py" if request.wiring else "java.py" if request.java else "projects.py")
    elif request.retargeting is not None:
        print_rows("retargeting.py", *request.retargeting)
    elif request.real_size is not None:
        print_rows("real_size.py", *request.real_size)
    elif request.long:
        row("Clip", "Time", "More memory", "Its file")
        row(*["---"] * 4)
        for arguments in (each for each in LONG_CLIPS if request.only in each):
            print_rows("long_clip.py", *arguments.split())
    elif request.baking:
        bake(request.earlier)
    elif request.scaling:
        scale([(name, case) for name, case in SCALED if request.only in f"{name} {case.work}"])
    else:
        compare([case for case in COMPARED if request.only in case.label], vars(request))


if __name__ == "__main__":
    main()
