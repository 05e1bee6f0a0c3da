"""Simulates an entity of some packs, writes the trace, and reports what the run has shown."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .... import gc_pause
from ....files.atomic_write import would_replace_other_kind, write_all
from ....report import codes
from ....report.findings import BlockrigError, Report
from .diagnosis import Diagnosis
from .diagnosis.user_inputs import read_user_inputs
from .holder import plain_player
from .packs import Packs, open_packs, pick_entity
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
    packs = open_packs(paths, report)
    stage = Stage(packs, entity or _only_entity(packs, paths), paths[-1], report)
    # A player that lacks the game's files still runs its own scripts, which is all that a trace needs of it.
    if stage.definition.is_attachable and stage.holder is None:
        stage.holder = plain_player()
    user = read_user_inputs(inputs, stage, report)
    simulation = stage.start(stage.scenario_named(scenario), user)
    diagnosis = Diagnosis(stage, simulation)
    header = {"entity": stage.definition.identifier, "scenario": scenario}
    content = trace_bytes(header, map(diagnosis.watch, simulation.frames(seconds)))
    report.add(*diagnosis.findings())
    report.unchanged += write_all({out: content})
    report.files.append(out)
    report.settle()
    return report


def _only_entity(packs: Packs, paths: Sequence[Path]) -> str | None:
    """Return the entity of the last path that has any, or None if none has. Raise `BlockrigError` if it has several."""
    files = {}
    for name, description in packs.resources.entities.items():
        # A pack that has an entity is about that entity, even if the game prefers the file of a lower pack.
        files[name] = (packs.resources.outranked_from_below(description) or description).file
    for path in reversed(paths):
        if own := [name for name, file in files.items() if file.is_relative_to(path)]:
            return pick_entity(None, own, path)
    return None
