"""The table of targets, and the steps that every export takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bpy.types import Object

from ..core import garbage
from ..core.epicfight.dialects import EPIC_FIGHT, TIEDUP
from ..core.findings import BlockrigError, Report
from ..core.options import Options
from ..core.outputs import Outputs
from ..scene import armatures, settings, state
from . import bedrock_pack, epicfight, geckolib
from .job import Destination, Job


@dataclass(frozen=True)
class Target:
    export: Callable[[Job, Destination], None]
    has_cubes: bool
    front: str
    has_namespace: bool = True


TARGETS = {
    "bedrock": Target(bedrock_pack.export, has_cubes=True, front="-Y", has_namespace=False),
    "geckolib": Target(geckolib.export, has_cubes=True, front="-Y"),
    "epicfight": Target(partial(epicfight.export, EPIC_FIGHT), has_cubes=False, front="+Y"),
    "tiedup": Target(partial(epicfight.export, TIEDUP), has_cubes=False, front="+Y"),
}


def prepare(
    wanted: Object | str | None, to: str | None, destination: Destination, options: Options
) -> tuple[Report, Outputs]:
    """Everything short of writing: the report, and what each file would hold."""
    report = Report()
    outputs = Outputs(report)
    try:
        with settings.in_use(), garbage.uncollected():
            armature = armatures.choose(wanted)
            main = armatures.main_of(armature)
            is_pack = (options.pack or settings.of_model(main).pack) != "none" and not destination.file
            if is_pack and (to or settings.of_model(main).target) == "bedrock":
                armature = main
            target = TARGETS[to or settings.of_model(armature).target]
            with state.scene_preserved(armature):
                target.export(Job(armature, options, report, outputs, target.has_cubes), destination)
    except BlockrigError as error:
        report.merge(error.report)
    report.settle(options.strict)
    return report, outputs
