"""Prints the tables of docs/speed.md. `make bench` runs it.

With PROFILE=tottime or PROFILE=cumtime in the environment, each of Blockrig's cases also prints a profile.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from cases import COMPARED, SCALED


def last_line_of(script, *arguments):
    command = [sys.executable, Path(__file__).with_name(script), *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1]


def measured(case, contender, folder=None, with_counts=True):
    request = json.dumps({"case": case, "contender": contender, "folder": folder, "with_counts": with_counts})
    result = json.loads(last_line_of("measure.py", request))
    return result | {"seconds": statistics.median(result["times"])}


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(cases, folders):
    row("Work", "Time", "Peak memory", "Against a plain loop", "Faster than the peer", "Goal")
    row(*["---"] * 6)
    for case in cases:
        ours, plain = measured(case, "blockrig"), measured(case, "plain")
        against = ""
        if folders.get(case.peer):
            theirs = measured(case, case.peer, folders[case.peer])
            # A machine's speed drifts, so Blockrig runs both before and after the peer.
            ours["seconds"] = statistics.median(ours["times"] + measured(case, "blockrig", with_counts=False)["times"])
            against = f"{theirs['seconds'] / ours['seconds']:.1f} times"
            against += f"; {ours['texels']} texels to its {theirs['texels']}" if "texels" in ours else ""
        time, memory = f"{ours['seconds'] * 1000:.0f} ms", f"{ours['bytes'] / 2**20:.1f} MB"
        row(
            case.label,
            time,
            memory,
            f"{ours['seconds'] / plain['seconds']:.2f} of its time",
            against,
            f"{case.goal or ''}",
        )


def scale(cases):
    row("Ten times the", "Work", "Time at that size", "Growth in time", "Growth in memory", "Growth in calls")
    row(*["---"] * 6)
    for name, case in cases:
        larger = case._replace(**{name: 10 * getattr(case, name)})
        # Each bone gets a cube, or the geometry would not grow with it.
        larger = larger._replace(cubes=larger.bones) if name == "bones" else larger
        small, large = measured(case, "blockrig"), measured(larger, "blockrig")
        small["seconds"] = statistics.median(small["times"] + measured(case, "blockrig", with_counts=False)["times"])
        growth = (f"{large[key] / small[key]:.1f}" for key in ("seconds", "bytes", "calls"))
        row(f"{name}, to {getattr(larger, name):,}", case.work.replace("_", " "), f"{large['seconds']:.1f} s", *growth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mcblend", help="the folder that holds a copy of the package mcblend")
    parser.add_argument("--epic", help="the folder of a copy of Epic Fight's add-on")
    parser.add_argument("--scaling", action="store_true", help="measure growth instead")
    parser.add_argument("--jobs", action="store_true", help="measure a batch's gain from more workers instead")
    parser.add_argument("--only", default="", help="the rows that have this text")
    request = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    if request.jobs:
        print(last_line_of("jobs.py"))
    elif request.scaling:
        scale([(name, case) for name, case in SCALED if request.only in f"{name} {case.work}"])
    else:
        compare([case for case in COMPARED if request.only in case.label], vars(request))


if __name__ == "__main__":
    main()
