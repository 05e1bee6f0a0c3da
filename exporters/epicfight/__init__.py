"""The exporter for Epic Fight and TiedUp."""

from ...core.files.file_set import FileSet
from ...core.formats import java_pack
from ...core.formats.epicfight.model.biped import BIPED
from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import Target
from ...scene.rig import Rig
from ..pipeline import Exporter
from ..settings import ExportSettings
from . import clip_files, convert, imported_textures, item_files, item_models, mesh_files
from .combat import armor_files, sets_and_mobs
from .converted import Converted
from .pack import PackFolder


class EpicFightExporter:
    """Writes a file for each clip, the armature with its mesh, cloth, TiedUp's items, and the pack around them."""

    def convert(self, target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted | None]:
        """Return the model's meshes, fitted clips and items."""
        return convert.convert(target, rig, settings, report)

    def write(self, converted: Converted, files: FileSet, report: Report) -> None:
        """Merge everything into the files of the pack."""
        files.expect([clip.content for clip in converted.clips])
        pack = PackFolder(converted.pack_kind, converted.game_model, files, report)
        joint_order = mesh_files.put_entity(converted, pack, report)
        strands = mesh_files.put_cloth(converted, joint_order or list(BIPED), pack, report)
        clip_files.put_masks(converted, pack, report)
        clip_files.put_clips(converted, pack, report)
        imported_textures.put(converted, pack, report)
        armor_files.put(converted, pack, report)
        sets_and_mobs.put(converted, pack)
        item_models.put(converted, pack, report)
        if converted.items:
            item_files.put_items(converted.items, converted.clips, strands, pack, report)
        if converted.pack_kind:
            java_pack.finish(pack.writer, converted.title, converted.archive, files)
            report.commands += [f"/give @s {item.identifier}" for moves in converted.move_sets for item in moves.items]
            report.commands += [f"/summon {mob.identifier}" for mob in converted.mobs]


EXPORTER: Exporter[Converted] = EpicFightExporter()
