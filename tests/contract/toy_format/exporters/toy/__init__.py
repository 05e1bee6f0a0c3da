"""The exporter of the toy format."""

from dataclasses import dataclass

import numpy as np

from ...core import names
from ...core.files.file_set import FileSet
from ...core.files.json_read import Json
from ...core.linalg.arrays import rounded
from ...core.report.findings import Report
from ...core.targets import Target
from ...scene.rig import MeshDetail, Rig
from ..pipeline import Exporter
from ..sampling import PlannedClip, sample_clips, sampling_skeleton, select_clips
from ..settings import ExportSettings


@dataclass(frozen=True)
class Converted:
    """The name and the content of the one file."""

    name: str
    content: Json


class ToyExporter:
    """Writes `<model>.toy`."""

    def convert(self, target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Converted:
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
        for plan, motion in sample_clips(rig, planned, sampling_skeleton(model, [0]), settings, report):
            posed_heads = np.einsum("ijs,j->si", motion.samples.deformations[:, :, 0], np.append(head, 1))
            clips[plan.identifier] = rounded(np.column_stack([motion.times, posed_heads - head]), 4)
        heads = {bone.name: rounded(bone.head, 4) for bone in model.bones}
        return Converted(names.legal(model.name, "model"), {"toy_version": 1, "heads": heads, "clips": clips})

    def write(self, converted: Converted, files: FileSet, report: Report) -> None:
        """Replace the file's own fields, and keep any others."""
        path = files.path_for(f"{converted.name}.toy")
        files.put(path, files.existing(path) | converted.content)


EXPORTER: Exporter[Converted] = ToyExporter()
