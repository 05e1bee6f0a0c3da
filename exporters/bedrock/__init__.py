"""The exporter for Bedrock and GeckoLib."""

from ...core.files.file_set import FileSet
from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import Feature, Target
from ...scene.rig import Rig
from ..pipeline import Exporter
from ..settings import ExportSettings
from . import atlas_uvs, convert, geckolib_pack, model_files, pack, typed_names
from .converted import Converted
from .entity import role_fields
from .entity.destination import PackOnDisk


class BedrockExporter:
    """Writes a geometry file and an animation file for each model, and the pack around them if one is wanted."""

    def convert(self, target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted | None]:
        """Return the geometry and the fitted clips of the model and of its variants."""
        return convert.convert(target, rig, settings, report)

    def write(self, converted: Converted, files: FileSet, report: Report) -> None:
        """Merge the geometry and the clips into their files, and write the rest of the pack."""
        files.expect([model.clips.content for model in converted.models])
        converted = atlas_uvs.with_uvs_that_fit(converted, files, report)
        on_disk = PackOnDisk(files.folder if converted.pack else None)
        converted = role_fields.with_role_fields_added(converted, files, on_disk, report)
        converted = model_files.write(converted, files, report)
        if converted.pack and converted.main.dialect.target.has(Feature.ENTITY_PACK):
            pack.write(converted, converted.pack, files, on_disk, report)
        elif converted.pack:
            geckolib_pack.write(converted, converted.pack, files, report)
        report.add(*typed_names.findings(converted, files), *atlas_uvs.findings(converted, files))


EXPORTER: Exporter[Converted] = BedrockExporter()
