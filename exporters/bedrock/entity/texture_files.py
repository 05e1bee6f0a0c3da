"""Puts each texture of an entity or an attachable into the file that its definition names, in that file's format."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ....core import names
from ....core.files.definitions import report_rival, report_unnoted
from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE
from ....core.files.pack_writer import PackWriter, digest
from ....core.formats.bedrock.entity.definition import default_first
from ....core.formats.bedrock.entity.imported import ImportedEntity, ImportedTexture
from ....core.formats.bedrock.entity.renaming import NewIds
from ....core.formats.bedrock.pack.vanilla_names import is_supplied
from ....core.model.texture_image import TextureImage
from ....core.render import png, tga
from ....core.report import codes
from ....core.report.findings import Report
from ... import pictures
from .. import textures
from ..converted import ConvertedModel
from .destination import IMAGE_SUFFIXES, PackOnDisk, writer_of_adopted


def own_path(model: ConvertedModel) -> str:
    """Return the path of a model's texture, without a suffix, if no definition names another."""
    return f"{model.texture_folder}/entity/{model.textures[0].name}"


def put_back(
    model: ConvertedModel,
    imported: Iterable[ImportedTexture],
    resources: PackWriter,
    files: FileSet,
    report: Report,
) -> None:
    """Put imported textures that no definition names into their own files. One that is not there yet must be in use."""
    on_disk, is_home = PackOnDisk(files.root), model.imported.is_home
    imported = [each for each in imported if is_writable(each.path)]
    there = [each.path for each in imported if on_disk.texture(each.path)]
    writers = resources, writer_of_adopted(model.name, files, report)
    found = Node({"textures": there}, NOWHERE)
    textures = TextureFiles(model, ImportedEntity(is_home=is_home), False, found, writers, on_disk, files, report)
    for texture in imported:
        is_shown = texture.path == model.imported.shown_texture
        if texture.path in there or texture.is_repainted or (is_shown and not is_home):
            textures.put_imported(texture, texture.path)


class TextureFiles:
    """The textures of one entity. `found` is the description that the pack has for it already, if it has one.

    `writers` has the model's own writer, and that for the files which the pack had before the entity was imported.
    """

    def __init__(
        self,
        main: ConvertedModel,
        imported: ImportedEntity,
        has_new_id: bool,
        found: Node,
        writers: tuple[PackWriter, PackWriter],
        on_disk: PackOnDisk,
        files: FileSet,
        report: Report,
    ) -> None:
        self._main = main
        self._imported = imported
        self._has_new_id = has_new_id
        self._resources, self._adopted = writers
        self._files = files
        self._on_disk = on_disk
        self._report = report
        self._named_in_pack = {text.value.lower() for text in found["textures"].texts()}
        self._short_names = {
            path.lower(): short_name
            for short_name, path in reversed(default_first(imported.origin.description["textures"]).items())
        }
        self._by_path = {texture.path.lower(): texture for texture in imported.textures}
        self._first = self._first_path()
        self._shown = (imported.shown_texture or self._first).lower()
        self.new_paths: NewIds = self._new_paths()
        """The path that each imported texture gets if it cannot keep its own, by the old one in lower case."""

    @property
    def shown_path(self) -> str:
        """The path of the texture that the main model has in Blender. It is empty if it needs none."""
        if self._imported.origin.definition and not self._first and self._main.textures[0].image is None:
            return ""
        return self.new_paths.get(self._shown) or self._imported.shown_texture or self._first or own_path(self._main)

    def write(self, variants: list[ConvertedModel], ours: Node, merged: Node) -> None:
        """Write every texture. `ours` is the table of textures from Blender, and `merged` has the hand edits too."""
        for texture in self._imported.textures:
            path = self.new_paths.get(texture.path.lower(), texture.path)
            self.put_imported(texture, self._followed(path, ours, merged))
        if self.shown_path and self._shown not in self._by_path:
            self._put_own(self._main, self._followed(self.shown_path, ours, merged))
        for model in variants:
            self._put_own(model, self._followed(own_path(model), ours, merged))

    def _first_path(self) -> str:
        """Return the path of the texture that the model was imported with, even if its file was missing."""
        if self._imported.textures:
            return self._imported.textures[0].path
        return next(iter(default_first(self._imported.origin.description["textures"]).values()), "")

    def _new_paths(self) -> NewIds:
        new_paths = {}
        taken = set()
        for path in filter(None, dict.fromkeys([self._first.lower(), *self._by_path])):
            if not self._must_move(path):
                continue
            new = own_path(self._main)
            if path != self._first.lower():
                new += "/" + names.legal(self._short_names.get(path, ""), "texture", dots=False)
            while new in taken:
                new += "_"
            taken.add(new)
            new_paths[path] = new
        return new_paths

    def _must_move(self, path: str) -> bool:
        """Return whether an imported texture needs a path of the model's own."""
        texture = self._by_path.get(path)
        image = self._main.textures[0].image
        has_new_paint = texture.is_repainted if texture else image is not None
        if self._imported.is_new_entity or not is_writable(path):
            return bool(texture or has_new_paint or not is_supplied(path))
        if self._on_disk.texture(path):
            # The file still belongs to the entity that has the old id.
            return self._has_new_id and has_new_paint and path not in self._named_in_pack
        if path == self._first.lower() and path not in self._named_in_pack:
            return True
        # The game shares its textures among mobs, which are not all meant to change.
        return is_supplied(path) and bool(texture.is_repainted if texture else has_new_paint)

    def _followed(self, path: str, ours: Node, merged: Node) -> str:
        """Return the path that the entity names in place of `path`, if the user has moved the texture there."""
        for short_name, entry in ours.members():
            named = merged[short_name].value
            if entry.value != path or named == path or not isinstance(named, str):
                continue
            if moved := self._on_disk.texture(named):
                name, file = moved
                if (
                    self._resources.noted(name)
                    or self._adopted.noted(name)
                    or digest(file.read()) in self._digests_noted_for(path)
                ):
                    return self._taken_over(path, named)
                if not self._on_disk.texture(path):
                    return named
        return path

    def _digests_noted_for(self, path: str) -> list[object]:
        return [self._resources.noted(path + suffix) for suffix in IMAGE_SUFFIXES]

    def _taken_over(self, old_path: str, new_path: str) -> str:
        """Note a texture that was moved or copied to `new_path` as one that this model wrote, and return that."""
        found = self._on_disk.texture(new_path)
        if found and digest(found[1].read()) in self._digests_noted_for(old_path):
            self._resources.note(found[0], digest(found[1].read()))
        return new_path

    def _put_own(self, model: ConvertedModel, path: str) -> None:
        """Write the texture of a model that has no imported image."""
        texture = model.textures[0]
        found = self._on_disk.texture(path)
        image = texture.image
        is_imported_path = path.lower() in self._short_names
        if image is None and is_imported_path and (found or path.lower() in self._named_in_pack or is_supplied(path)):
            # The texture could not be imported, and a template must not take its place.
            return
        if found is None or found[0] == f"{path}.png":
            textures.put_texture(model, texture, path, self._resources, self._report)
        elif image and image.pixels is not None:
            self._put(self._resources, found[0], image, None)

    def put_imported(self, texture: ImportedTexture, path: str) -> None:
        """Write an imported texture at `path`, unless the file there is as good or has paint that Blender lacks."""
        found = self._on_disk.texture(path)
        if found is None:
            is_elsewhere = path == texture.path and (is_supplied(path) or path.lower() in self._named_in_pack)
            # An unchanged texture that the game or a lower pack supplies needs no copy.
            if is_elsewhere and not texture.is_repainted and (is_supplied(path) or not self._has_written(path)):
                return
            suffix = texture.suffix if texture.original or texture.suffix == ".tga" else ".png"
            name = self._on_disk.spelled_as_on_disk(_without_suffix(path) + suffix)
            self._put(self._resources, name, texture.image, texture.original)
            return

        name, file = found
        content = file.read()
        is_as_imported = digest(content) == texture.file_digest
        # In a pack that Blockrig has made, the model's name also has the notes of the .blend that made it.
        came_with_pack = self._imported.is_home and (is_as_imported or self._adopted.noted(name) is not None)
        is_adopted = not self._imported.is_new_entity and (came_with_pack or self._resources.noted(name) is None)
        writer = self._adopted if is_adopted else self._resources
        pictures.keep(self._resources, name)
        if not texture.is_repainted:
            if not is_as_imported and content != _encoded(name, texture.image):
                self._report_kept(name, was_exported=writer.noted(name) == digest(content))
            return
        if not texture.file_digest and writer.noted(name) is None and content != _encoded(name, texture.image):
            # Nothing tells whether this is still the picture that was imported.
            report_unnoted(file.path, self._files, self._report)
            writer.note(name, digest(content))
        if is_as_imported:
            writer.note(name, texture.file_digest)
        if is_as_imported and texture.was_deleted:
            report_unnoted(file.path, self._files, self._report)
        if is_adopted:
            self._claim(name, file.path, content, is_as_imported or content == _encoded(name, texture.image))
        image = texture.image
        if is_adopted and not image.layout:
            # New paint on an atlas that another .blend has baked still fits that atlas.
            image = replace(image, layout=pictures.noted_layout(self._resources, name))
        self._put(writer, name, image, texture.original if name.lower().endswith(texture.suffix) else None)

    def _claim(self, name: str, path: Path, content: bytes, is_known: bool) -> None:
        """Note which .blend repaints an adopted file, and keep a backup if it has the paint of another one."""
        root, origin, key = self._adopted.root, self._files.origin, f"{name} from"
        if not is_known and self._adopted.noted(name) == digest(content):
            earlier = origin.locate(str(self._adopted.noted(key) or ""), root)
            if earlier and not origin.is_own_file(earlier):
                report_rival(path, str(earlier), self._files, self._report)
        self._adopted.note(key, origin.blend_from(root))

    def _has_written(self, path: str) -> bool:
        return any(self._digests_noted_for(path))

    def _report_kept(self, name: str, was_exported: bool) -> None:
        """Report a file that has other paint than Blender's image, which is still as it was imported."""
        file = str(self._resources.root / name)
        if was_exported or not self._named_in_pack:
            finding = codes.HAND_EDIT_WINS(
                "This picture has paint that Blender's image lacks. The file is kept, so the game will not show what "
                "Blender shows.",
                remedy="Open the file in Blender to go on painting it. To use Blender's image, delete the file.",
                file=file,
            )
        else:
            template = (
                "This picture was changed outside Blender, so it is kept, and the game shows it in place of Blender's."
            )
            finding = codes.HAND_EDIT_KEPT(template, file=file)
        self._report.add(finding)

    def _put(self, writer: PackWriter, name: str, image: TextureImage, original: bytes | None) -> None:
        if original is None and not name.lower().endswith((".png", ".tga")):
            # JPEG would blur the texels. The game takes a PNG before it.
            name = f"{_without_suffix(name)}.png"
        pictures.put_picture(writer, name, image, original or _encoded(name, image), self._report)


def _encoded(name: str, image: TextureImage) -> bytes:
    """Return the image as a TGA file if `name` is that of one, and else as a PNG file."""
    assert image.pixels is not None
    if name.lower().endswith(".tga"):
        return tga.encode_tga(image.pixels)
    return image.saved_png or png.encode_png(image.pixels)


def _without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if path.lower().endswith(IMAGE_SUFFIXES) else path


def is_writable(path: str) -> bool:
    """Return whether a path from an imported definition stays inside the pack's textures on every system."""
    parts = PurePosixPath(path).parts
    return (
        len(parts) > 1
        and parts[0] in ("textures", "assets")
        and ".." not in parts
        and not set(path) & set('\\:*?"<>|\0')
    )
