"""Writes the paint of an imported mesh back into the texture that its file names."""

from collections.abc import Sequence

from ...core import names
from ...core.files.file_set import digest
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import Report
from ...scene.bake.paint import Painter
from ...scene.epicfight import read_settings
from ...scene.rig import Rig
from ...scene.settings import of_object
from .converted import Converted, ImportedTexture
from .mesh_files import picture_file, put_texture
from .pack import PackFolder


def has_imported_texture(part: Part) -> bool:
    """Return whether a mesh came from a file that names its texture."""
    return "texture" in part.foreign.get("import", {})


def read(rig: Rig, parts: Sequence[Part], report: Report) -> list[ImportedTexture]:
    """Return the image of each texture that some of the parts were imported with, and still use."""
    users: dict[str, list[Part]] = {}
    for part in filter(has_imported_texture, parts):
        identifier = part.foreign["import"]["texture"]["id"]
        look = read_settings.render_properties(of_object(rig.object_of(part.name)).look)
        if part.materials and names.is_game_id(identifier) and look.get("texture_path", identifier) == identifier:
            users.setdefault(identifier, []).append(part)
    textures = []
    for identifier, own in users.items():
        image = Painter(rig, own, report, with_cubes=False).one_texture().textures[0].image
        if image and image.layout:
            template = (
                'The texture "{texture}" was imported and has to keep its UVs, so the new materials are left out.'
            )
            remedy = "Give all the meshes that use it one material with one image."
            args = {"texture": identifier}
            report.add(codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, object=own[0].name))
        elif image:
            textures.append(ImportedTexture(identifier, own[0].foreign["import"]["texture"]["digest"], image))
    return textures


def put(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put the textures into the pack. The file that an image came from is backed up when new paint replaces it."""
    for texture in converted.imported_textures:
        name = picture_file(texture.identifier)
        path = pack.path_of(name)
        if path.is_file() and digest(path.read_bytes()) == texture.digest:
            if digest(texture.image.saved_png or b"") == texture.digest:
                continue
            pack.back_up(name)
            pack.writer.note(name, texture.digest)
        put_texture(texture.image, texture.identifier, pack, report)
