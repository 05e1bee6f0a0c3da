"""Writes what a GeckoLib model needs to be a resource pack: its texture and `pack.mcmeta`."""

from ...core.files.file_set import FileSet
from ...core.files.pack_writer import PackWriter
from ...core.formats import java_pack
from ...core.report.findings import Report
from .converted import Converted, PackSettings
from .entity.texture_files import put_back
from .textures import put_texture


def write(converted: Converted, pack: PackSettings, files: FileSet, report: Report) -> None:
    """Put the pack's files around the geometry and the clips, which are in `files` already."""
    model = converted.main
    folder = PackWriter(files.root, model.name, files, report)
    texture, imported = model.textures[0], model.imported
    if imported.mod_files:
        put_back(model, imported.textures, folder, files, report)
    # Without an image, the mod goes on using the texture that its code names.
    if not (imported.mod_files and imported.shown_texture) and (texture.image or not imported.is_home):
        path = model.dialect.texture_path.format(namespace=converted.namespace, kind=pack.kind, texture=texture.name)
        put_texture(model, texture, path, folder, report)
    # A mod's build may add the pack.mcmeta from elsewhere.
    if pack.archive or not imported.is_home:
        java_pack.finish(folder, pack.title, pack.archive, files, model.dialect.pack_formats)
