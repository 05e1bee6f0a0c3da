"""The second step of an export for Java Edition: merges the models and the pack around them into the folder."""

import os
from functools import partial, reduce
from pathlib import Path

from ...core.files import file_tree, json_write
from ...core.files.definitions import KEY_SEPARATOR, Author, Definitions, Kind, Update
from ...core.files.file_set import FileSet, digest
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.files.leftovers import Leftovers
from ...core.files.pack_writer import PackWriter
from ...core.files.part_merge import Shape
from ...core.formats.java import pack_files, write_elements
from ...core.formats.java.assets import file_name, formats_of
from ...core.formats.java.versions import version_with
from ...core.formats.java_pack import MCMETA
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from .. import pictures
from .converted import Converted, GameModel, JavaTexture


def _report_shared_place(path: Path, rival: str, files: FileSet, report: Report) -> None:
    template = (
        'The model of "{other}" replaced the same block or item, and the game will no longer show it there. '
        'The old file is kept as "{backup}".'
    )
    remedy = "To keep both, name another block or item in Replaces, or with --replaces, and export both again."
    args = {"other": rival, "backup": files.back_up(path)}
    report.add(codes.REPLACES_OTHER_MODEL(template, args=args, remedy=remedy, file=str(path)))


_MODEL_SHAPE = Shape({"textures": Shape(), "display": Shape()})
_MODEL, _POSE = Kind("model", _MODEL_SHAPE), Kind("pose", _MODEL_SHAPE, is_clip=True)
_CHOOSER = Kind("chooser", Shape({"variants": Shape()}), can_be_named=False, report_rival=_report_shared_place)
_POSE_CHOOSER = Kind("pose chooser", Shape(), is_clip=True, can_be_named=False)
_MOST_LISTED = 5
_FORMAT_FIELDS = ("pack_format", "min_format", "max_format")


def write(converted: Converted, files: FileSet, report: Report) -> None:
    """Put the models into `files`, and with a kind of pack, all else that the game needs."""
    _Writer(converted, files, report).write()


class _Writer:
    def __init__(self, converted: Converted, files: FileSet, report: Report) -> None:
        self._converted, self._files, self._report = converted, files, report
        self._main = converted.models[0]
        self._folder = PackWriter(files.root, self._main.author.owner, files, report)
        self._definitions = Definitions(files.root, files, report)
        self._leftovers = Leftovers(self._definitions, (_MODEL, _POSE, _CHOOSER, _POSE_CHOOSER), files, report)

    def write(self) -> None:
        converted, main = self._converted, self._main
        path = self._files.root / file_name(main.identifier, "models")
        note = self._definitions.note_of(path, main.identifier)
        is_at_home = main.at_home is not None and os.path.lexists(path) and (note is None or note.is_adopted)
        for model in converted.models:
            document = model.at_home if is_at_home and model.at_home is not None else model.document
            kind = _POSE if model.author.action else _MODEL
            self._put(file_name(model.identifier, "models"), kind, model.identifier, document, model.author)
        if not converted.pack:
            self._report_unwritten_textures()
            return
        for texture in converted.textures:
            self._put_texture(texture)
        # The pack that a model came from already says where it shows.
        if converted.pack == "block" and (converted.replaces or not is_at_home):
            self._put_block()
        elif converted.replaces or not is_at_home:
            self._put_item(main, converted.replaces)
        for model in converted.models[1:]:
            self._put_item(model, "")
        if version_with(self._put_mcmeta()).has_item_definitions and converted.version.has_item_definitions:
            for item in dict.fromkeys(filter(None, (pack_files.PLAIN_ITEM, converted.replaces))):
                self._settle_old_overrides(item)
        self._folder.report_leftovers()
        if converted.archive:
            root = self._files.root
            self._files.put_shared(root.with_name(f"{root.name}.zip"), file_tree.zipped(self._folder.shipped()))

    def _put(self, name: str, kind: Kind, key: str, content: Json, author: Author) -> None:
        path = self._files.root / name
        update = Update(kind, key, content, author, replacing=lambda _found: content)
        merged = self._definitions.updated(path, update, self._files.existing(path) or None)
        self._files.put(path, merged, write_elements.encode)

    def _put_chooser(self, name: str, content: Json, model: GameModel) -> None:
        kind = _POSE_CHOOSER if model.author.action else _CHOOSER
        self._put(name, kind, f"{name.removeprefix('assets/')}{KEY_SEPARATOR}chooser", content, model.author)

    def _report_unwritten_textures(self) -> None:
        edited = [each for each in self._converted.textures if not each.is_as_imported]
        if edited:
            template = "Without a Pack, no texture is written. The model needs these: {names}."
            args = {"names": listed(each.identifier for each in edited)}
            self._report.add(codes.OTHER_HALF(template, args=args, remedy="To have them, set Pack to Item or Block."))

    def _put_texture(self, texture: JavaTexture) -> None:
        folder, name = self._folder, file_name(texture.identifier, "textures", ".png")
        if texture.content is None or texture.identifier.startswith("#"):
            pictures.keep(folder, name)
            return
        found = self._files.existing_bytes(folder.root / name)
        is_imported_file = found is not None and folder.noted(name) is None and texture.imported_file == digest(found)
        if is_imported_file and not texture.is_as_imported:
            folder.note(name, texture.imported_file)
            template = 'The imported picture is replaced by the repainted one, and is kept as "{backup}".'
            args = {"backup": folder.back_up(name)}
            self._report.add(codes.OLD_VERSION_KEPT(template, args=args, file=str(folder.root / name)))
        if found is None or folder.noted(name) is not None or not texture.is_as_imported:
            pictures.put_picture(folder, name, texture.image, texture.content, self._report)
        self._put_animation(f"{name}.mcmeta", texture.animation)

    def _put_animation(self, name: str, animation: Json | None) -> None:
        """The UVs depend on whether a texture is animated, so an old animation never stays."""
        path, old = self._files.root / name, self._folder.existing(name)
        new = {key: value for key, value in old.items() if key != "animation"}
        new |= {} if animation is None else {"animation": animation}
        is_ours = bool(old) and self._folder.noted(name) == digest(self._files.existing_bytes(path) or b"")
        if old and new != old and not is_ours:
            template = 'Blender\'s animation of the texture replaces this one, which is kept as "{backup}".'
            self._report.add(
                codes.OLD_VERSION_KEPT(template, args={"backup": self._folder.back_up(name)}, file=str(path))
            )
        if new:
            self._files.put(path, new)
            self._files.must_agree.add(path)
            if new != old or is_ours:
                self._folder.note(name, digest(json_write.encode(new)))
        elif old:
            self._files.remove(path)
            self._folder.forget(name)

    def _put_block(self) -> None:
        converted, model = self._converted, self._main
        block = converted.replaces or (pack_files.SOLID_BLOCK if converted.fills_the_block else pack_files.OPEN_BLOCK)
        self._put_chooser(
            file_name(block, "blockstates"), pack_files.block_states(block, model.identifier, converted.facing), model
        )
        if converted.version.has_item_definitions:
            self._put_chooser(file_name(block, "items"), pack_files.item_definition(model.identifier, 0), model)
        else:
            self._put_chooser(file_name(_model_of_item(block), "models"), {"parent": model.identifier}, model)
        template = 'Every "{block}" in the world now has this model. The command {command} gives you one.'
        args = {"block": block, "command": pack_files.give_command(block, converted.version)}
        remedy = "To give it to another block, name that in Replaces, or with --replaces."
        if converted.replaces:
            remedy = "Blockrig has no list of the game's blocks, so check the spelling if nothing changes."
            if not converted.fills_the_block:
                remedy += " If that block is solid, you will see holes in its neighbours."
        self._report.add(codes.HOW_TO_SEE(template, args=args, remedy=remedy))
        self._report.commands.append(args["command"])

    def _put_item(self, model: GameModel, replaces: str) -> None:
        version = self._converted.version
        if version.has_item_definitions:
            namespace, _, path = model.identifier.partition(":")
            own = f"{namespace}:{path.removeprefix('item/').removeprefix('block/')}"
            for identifier in dict.fromkeys(filter(None, (own, replaces))):
                self._put_chooser(
                    file_name(identifier, "items"),
                    pack_files.item_definition(model.identifier, model.tint_count),
                    model,
                )
            command = pack_files.give_command(replaces or pack_files.PLAIN_ITEM, version, definition=own)
        else:
            item = self._converted.replaces if self._converted.pack == "item" else ""
            command = self._put_override(item or pack_files.PLAIN_ITEM, model)
        template = 'The command {command} gives you "{model}".'
        self._report.add(codes.HOW_TO_SEE(template, args={"model": model.identifier, "command": command}))
        self._report.commands.append(command)

    def _put_override(self, item: str, model: GameModel) -> str:
        """Add the model to the overrides of a game's item, and return the command that gives it."""
        name = file_name(_model_of_item(item), "models")
        if _model_of_item(item) == model.identifier:
            return pack_files.give_command(item, self._converted.version)
        document, number = pack_files.with_override(self._folder.existing(name), item, model.identifier)
        self._folder.replace(name, document)
        if not pack_files.is_known_as_flat(item) and pack_files.flat_model(item).items() <= document.items():
            template = (
                'This file also gives every plain "{item}" a model, which is one flat picture of that name. That is '
                "wrong for a block, and for an item with several looks, such as a bow or a compass."
            )
            remedy = "Name a plain item in Replaces, such as paper, or put the game's own file here and export again."
            path = self._files.root / name
            self._report.add(codes.REPLACES_VANILLA(template, args={"item": item}, remedy=remedy, file=str(path)))
        for override in document["overrides"]:
            without = partial(pack_files.without_override, model=override["model"])
            self._leftovers.add_reference(self._files.root / name, override["model"], without)
        return pack_files.give_command(item, self._converted.version, number=number)

    def _settle_old_overrides(self, item: str) -> None:
        """Report the overrides that an export for an older version has left in an item's model, or remove them."""
        name = file_name(_model_of_item(item), "models")
        path, old = self._files.root / name, self._folder.existing(name)
        new = reduce(pack_files.without_override, (each.identifier for each in self._converted.models), old)
        if new["overrides"] == old.get("overrides", []):
            return
        args = {"model": self._main.identifier}
        if not self._files.origin.removes_leftovers:
            template = 'The override for "{model}" is left from an export for an older version, and has no effect.'
            self._report.add(codes.LEFT_OVER(template, args=args, file=str(path)))
            return
        if new == pack_files.flat_model(item) | {"overrides": []}:
            self._files.remove(path)
        else:
            self._folder.replace(name, new)
        template = 'The override for "{model}" was left from an export for an older version, and is removed.'
        self._report.add(codes.FIXED(template, args=args, file=str(path)))

    def _put_mcmeta(self) -> float:
        """Start `pack.mcmeta`, or move it to another version unless somebody else has chosen its formats.

        Returns the first format that the pack is for.
        """
        folder, version = self._folder, self._converted.version
        wanted, old = pack_files.format_fields(version), folder.existing(MCMETA)
        pack = Node(old, Path(MCMETA))["pack"]
        stated = {key: value for key, value in pack.without(()).items() if key in _FORMAT_FIELDS}
        record = self._files.record(folder.root)
        if not old or record.get(MCMETA) == stated:
            if old and stated != wanted:
                self._report_models_of_the_old_version()
            own = pack.without(_FORMAT_FIELDS) or {"description": self._converted.title}
            old, record[MCMETA] = old | {"pack": own | wanted}, wanted
        folder.replace(MCMETA, old)
        first, last = formats_of(Node(old, Path(MCMETA))) or (0, 0)
        if not first <= version.pack_format <= last:
            template = "This pack does not say that it is for version {version}, whose format is {number}."
            remedy = "Choose the pack's version as the Game Version, or change the formats in this file."
            args = {"version": version.name, "number": version.pack_format}
            self._report.add(codes.NEEDS_NEWER_GAME(template, args=args, remedy=remedy, file=str(folder.root / MCMETA)))
        return first

    def _report_models_of_the_old_version(self) -> None:
        notes = [note for note in self._definitions.notes() if note.kind == _MODEL.name]
        if others := [note.identifier for note in notes if note.identifier != self._main.identifier]:
            template = (
                "The pack is now for version {version}. These of its models were exported for another, so the game "
                "may not show them: {names}."
            )
            args = {"version": self._converted.version.name, "names": listed(others, _MOST_LISTED)}
            remedy = "Give all models of the pack one Game Version, and export them again."
            path = self._files.root / MCMETA
            self._report.add(codes.NEEDS_NEWER_GAME(template, args=args, remedy=remedy, file=str(path)))


def _model_of_item(item: str) -> str:
    return item.replace(":", ":item/", 1)
