"""Simulates an entity of some packs, writes the trace, and reports what the run has shown."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .... import gc_pause
from ....files.atomic_write import would_replace_other_kind, write_all
from ....report import codes
from ....report.findings import BlockrigError, Report
from .diagnosis import Diagnosis
from .inputs import parse_inputs
from .packs import open_packs
from .stage import Stage
from .trace import trace_bytes

_START_OF_A_TRACE = b'{"entity": '


@gc_pause.paused()
def simulate(
    paths: Sequence[Path],
    out: Path,
    entity: str | None,
    scenario: str,
    seconds: float | None,
    inputs: Mapping[str, object],
) -> Report:
    """Write the trace of one run to `out`, and return the report. On errors, raise `BlockrigError`."""
    if would_replace_other_kind(out, (_START_OF_A_TRACE,)):
        template = "This file exists and is not a trace, so it is not replaced."
        raise BlockrigError(codes.UNREADABLE_FILE(template, remedy="Give the trace another name.", file=str(out)))
    if not paths:
        raise BlockrigError(codes.BAD_SIMULATION("No pack is named.", remedy="Name a resource pack."))
    report = Report()
    user = parse_inputs(inputs)
    stage = Stage(open_packs(paths, report), entity, paths[-1], report)
    simulation = stage.start(stage.scenario_named(scenario), user)
    diagnosis = Diagnosis(stage, simulation)
    header = {"entity": stage.definition.identifier, "scenario": scenario}
    content = trace_bytes(header, map(diagnosis.watch, simulation.frames(seconds)))
    report.add(*diagnosis.findings())
    report.unchanged += write_all({out: content})
    report.files.append(out)
    report.settle()
    return report
