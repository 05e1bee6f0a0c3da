"""Simulates every entity and attachable of some packs in every scenario, and prints each distinct error and warning.

    python tools/simulate_pack.py PACK...

It needs no Blender, and exits with 1 if any run has an error.
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests/support"))
import loading

loading.import_package()
from blockrig.core.formats.bedrock.simulation import scenarios  # noqa: E402
from blockrig.core.formats.bedrock.simulation.diagnosis import Diagnosis  # noqa: E402
from blockrig.core.formats.bedrock.simulation.packs import Packs, open_packs  # noqa: E402
from blockrig.core.formats.bedrock.simulation.stage import Stage  # noqa: E402
from blockrig.core.report.findings import BlockrigError, Finding, Report  # noqa: E402


def faults_of(packs: Packs, entity: str, where: Path) -> list[Finding]:
    """Return one error or warning for each place in the entity's files that any scenario finds fault with."""
    report = Report()
    try:
        stage = Stage(packs, entity, where, report)
        for name in scenarios.NAMES:
            simulation = stage.start(stage.scenario_named(name), {})
            diagnosis = Diagnosis(stage, simulation)
            for frame in simulation.frames():
                diagnosis.watch(frame)
            report.add(*diagnosis.findings())
    except BlockrigError as error:
        report.merge(error.report)
    by_place = {(each.code, each.file, each.path): each for each in [*report.errors, *report.warnings]}
    return list(by_place.values())


def main() -> int:
    """Print the faults and their counts, and return the exit status."""
    paths = [Path(argument).absolute() for argument in sys.argv[1:]]
    packs = open_packs(paths, Report())
    counts: Counter[str] = Counter()
    for entity in packs.definitions:
        for finding in faults_of(packs, entity, paths[-1]):
            print(f"{entity}: [{finding.code}] {finding.message}", flush=True)
            counts[f"{finding.severity} {finding.code}"] += 1
    print(f"{len(packs.definitions)} definitions in {len(scenarios.NAMES)} scenarios: {dict(counts)}")
    return int(any(key.startswith("error") for key in counts))


if __name__ == "__main__":
    sys.exit(main())
