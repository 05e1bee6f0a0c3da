"""The exporter for Blockbench projects."""

from ...core.files.file_set import FileSet
from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import Target
from ...scene.rig import Rig
from ..pipeline import Exporter
from ..settings import ExportSettings
from . import convert, project_file
from .converted import Converted


class BlockbenchExporter:
    """Writes one project, or merges the model into the one that is there."""

    def convert(self, target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted | None]:
        """Return the model and its fitted clips as the items of a project."""
        return convert.convert(target, rig, settings, report)

    def write(self, converted: Converted, files: FileSet, report: Report) -> None:
        """Put the project into `files`."""
        project_file.write(converted, files, report)


EXPORTER: Exporter[Converted] = BlockbenchExporter()
