"""The exporter of the toy format."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core import names
from ...core.files.file_set import FileSet
from ...core.files.json_read import Json
from ...core.linalg.arrays import Floats, rounded
from ...core.motion.sampling import Motion
from ...core.report.findings import Report
from ...core.steps import Steps, as_part
from ...core.targets import Target
from ...scene.rig import MeshDetail, Rig
from ..clip_runner import ClipRunner, Sample
from ..pipeline import Exporter
from ..sampling import PlannedClip, name_clash_findings, sampling_skeleton, select_clips
from ..settings import ExportSettings


@dataclass(frozen=True)
class Converted:
    """The name and the content of the one file."""

    name: str
    content: Json


def path_of(head: Floats, sample: Sample, _report: Report) -> Steps[Json]:
    """Return the time and the offset of the first bone's head at each sample."""
    offsets = []

    def take_window(motion: Motion) -> None:
        posed_heads = np.einsum("ijs,j->si", motion.samples.deformations[:, :, 0], np.append(head, 1))
        offsets.extend(rounded(np.column_stack([motion.times, posed_heads - head]), 4))

    yield from sample(take_window)
    return {"offsets": offsets}


class ToyExporter:
    """Writes `<model>.toy`."""

    def convert(self, target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted]:
        """Return the heads of the bones, and the first bone's offset at each sample of each clip."""
        model = rig.read_model(MeshDetail.SHAPE_ONLY, report)
        selection = select_clips(rig, settings.clips, rig.clip_entries())
        report.add(*selection.findings)
        planned = [
            PlannedClip(entry, rig.read_clip(entry, settings.tolerance), names.legal(entry.name, "clip"))
            for entry in selection.chosen
        ]
        head = model.bones[0].head
        clips = {}
        skeleton = sampling_skeleton(model, [0])
        runner = ClipRunner(rig, skeleton, settings, report)
        report.add(*name_clash_findings(planned))
        for number, plan in enumerate(planned):
            running = runner.run(plan.entry, plan.clip, partial(path_of, head))
            if outcome := (yield from as_part(running, number, len(planned))):
                clips[plan.identifier] = outcome.content["offsets"]
        heads = {bone.name: rounded(bone.head, 4) for bone in model.bones}
        return Converted(names.legal(model.name, "model"), {"toy_version": 1, "heads": heads, "clips": clips})

    def write(self, converted: Converted, files: FileSet, report: Report) -> None:
        """Replace the file's own fields, and keep any others."""
        path = files.path_for(f"{converted.name}.toy")
        files.put(path, files.existing(path) | converted.content)


EXPORTER: Exporter[Converted] = ToyExporter()
