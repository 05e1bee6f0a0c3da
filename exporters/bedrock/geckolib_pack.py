"""GeckoLib: a model in a mod's or resource pack's assets."""

from ...core.files.pack_writer import PackWriter
from ...core.formats import java_pack
from ...core.formats.bedrock.dialects import GECKOLIB, GECKOLIB_5
from ...core.options import BEDROCK_PACKS
from ...core.report import codes
from ...core.report.findings import listed
from ...scene import armatures
from ..job import Destination, Job
from .convert import ModelWriter
from .textures import skins_of


def export(job: Job, destination: Destination) -> None:
    kind, namespace = job.pack_kind("pack", BEDROCK_PACKS), job.namespace()
    if not (writer := ModelWriter.of(GECKOLIB_5 if job.settings.geckolib_5 else GECKOLIB, job, kind)):
        return
    writer.write(destination, namespace)
    if not kind or destination.file:
        return
    stored = job.settings
    lacking = {
        "a behaviour pack": job.setting("behavior_pack"),
        "variants": armatures.variants_of(job.armature),
        "materials": stored.material or any(bone.material for bone in writer.model.bones),
        "Play When": any(clip.bedrock.condition for clip in writer.clips.values()),
        "display transforms": len(stored.displays),
    }
    if used := [name for name, is_used in lacking.items() if is_used]:
        message = f"With GeckoLib, the mod's code takes the place of {listed(used)}, so that is not written."
        job.report.add(codes.UNSUPPORTED_SETTING(message, object=writer.model.armature))
    folder = PackWriter(destination.folder, writer.name, job.outputs, job.report)
    skins_of(writer, f"assets/{namespace}/textures/{kind}/", by_material=False)[0].put(folder)
    java_pack.finish(folder, stored.display_name.strip() or writer.name, job.setting("archive"), job.outputs)
