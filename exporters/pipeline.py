"""The table of targets, and the steps that every export takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bpy.types import Object

from ..core import gc_pause
from ..core.files.file_set import FileSet
from ..core.formats.epicfight.dialects import EPIC_FIGHT, TIEDUP
from ..core.options import Options
from ..core.report.findings import BlockrigError, Report
from ..scene import armatures, settings, temporary
from .bedrock import geckolib_pack, pack
from .epicfight import clips
from .job import Destination, Job


@dataclass(frozen=True)
class Target:
    export: Callable[[Job, Destination], None]
    has_cubes: bool
    front: str
    has_namespace: bool = True


TARGETS = {
    "bedrock": Target(pack.export, has_cubes=True, front="-Y", has_namespace=False),
    "geckolib": Target(geckolib_pack.export, has_cubes=True, front="-Y"),
    "epicfight": Target(partial(clips.export, EPIC_FIGHT), has_cubes=False, front="+Y"),
    "tiedup": Target(partial(clips.export, TIEDUP), has_cubes=False, front="+Y"),
}


def prepare(
    wanted: Object | str | None, to: str | None, destination: Destination, options: Options
) -> tuple[Report, FileSet]:
    """Everything short of writing: the report, and what each file would hold."""
    report = Report()
    outputs = FileSet(report)
    try:
        with settings.in_use(), gc_pause.paused():
            armature = armatures.choose(wanted)
            main = armatures.main_of(armature)
            is_pack = (options.pack or settings.of_model(main).pack) != "none" and not destination.file
            if is_pack and (to or settings.of_model(main).target) == "bedrock":
                armature = main
            target = TARGETS[to or settings.of_model(armature).target]
            with temporary.scene_preserved(armature):
                target.export(Job(armature, options, report, outputs, target.has_cubes), destination)
    except BlockrigError as error:
        report.merge(error.report)
    report.settle(options.strict)
    return report, outputs
