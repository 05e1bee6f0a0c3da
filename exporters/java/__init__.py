"""The exporter for the block and item models of Java Edition."""

from ...core.files.file_set import FileSet
from ...core.report.findings import Report
from ...core.targets import Target
from ...scene.rig import Rig
from ..pipeline import Exporter
from ..settings import ExportSettings
from . import convert, pack
from .converted import Converted


class JavaExporter:
    """Writes a model, each of its single poses, and the resource pack around them."""

    def convert(self, target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Converted:
        """Return the models and their textures."""
        return convert.convert(target, rig, settings, report)

    def write(self, converted: Converted, files: FileSet, report: Report) -> None:
        """Put them into `files`."""
        pack.write(converted, files, report)


EXPORTER: Exporter[Converted] = JavaExporter()
