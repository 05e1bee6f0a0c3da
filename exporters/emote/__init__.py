"""The exporter for emotes."""

from ...core.files.file_set import FileSet
from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import Target
from ...scene.rig import Rig
from ..pipeline import Exporter
from ..settings import ExportSettings
from . import convert, emote_files
from .convert import GameEmote


class EmoteExporter:
    """Writes a file for each clip."""

    def convert(self, _target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[list[GameEmote]]:
        """Return the fitted clips."""
        return convert.convert(rig, settings, report)

    def write(self, converted: list[GameEmote], files: FileSet, report: Report) -> None:
        """Put them into `files`."""
        emote_files.write(converted, files, report)


EXPORTER: Exporter[list[GameEmote]] = EmoteExporter()
