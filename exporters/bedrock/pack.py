"""Writes the resource pack that makes a Bedrock model an entity, an item, armour or a block, and its behaviour pack."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ...core.files import json_read, json_write
from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import NOWHERE
from ...core.files.pack_writer import RECORD, PackWriter
from ...core.formats.bedrock.behavior.block import block
from ...core.formats.bedrock.behavior.definition import name_key
from ...core.formats.bedrock.behavior.item import item
from ...core.formats.bedrock.entity.definition import FLAGS, PLAYER_SUFFIX, root_of
from ...core.formats.bedrock.entity.humanoid import ARMOR_BONES
from ...core.formats.bedrock.entity.origin import users_of
from ...core.formats.bedrock.gear.armor_set import piece_id, piece_title
from ...core.formats.bedrock.gear.hold import icon_turn
from ...core.formats.bedrock.gear.item_shape import guessed_preset
from ...core.formats.bedrock.geometry import block_limits
from ...core.formats.bedrock.geometry.write import material_instances
from ...core.formats.bedrock.pack import blocks, game_names, manifests
from ...core.formats.bedrock.pack.vanilla_names import is_supplied
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.nearest import with_nearest
from ...core.report.templates import listed
from . import model_files, textures
from .converted import Converted, PackSettings, vertices_of
from .entity import imported_block, mob_behavior
from .entity.definition_file import DefinitionFile
from .entity.destination import PackOnDisk

_NAMES = "texts/en_US.lang"
_ITEM_ATLAS = "textures/item_texture.json"
_PACK_ICON_SIZE = 128
_ITEM_ICON_SIZE = 32


def write(converted: Converted, settings: PackSettings, files: FileSet, on_disk: PackOnDisk, report: Report) -> None:
    """Put the pack's files around the geometry and the clips, which are in `files` already."""
    if converted.imported.is_home and settings.kind != "block" and not converted.imported.origin.definition:
        converted, settings = _as_its_entity(converted, settings, files, on_disk)
    _PackFiles(converted, settings, files, on_disk, report).write()


class _Thing(NamedTuple):
    """One entity, item or block of the export. Only a set of armour has several."""

    converted: Converted
    settings: PackSettings
    stem: str
    """The name that its files get."""


def _things_of(converted: Converted, settings: PackSettings) -> list[_Thing]:
    main = converted.main
    things = []
    for piece in main.pieces:
        game_id, title = piece_id(settings.game_id, piece.slot), piece_title(settings.title, piece.slot)
        own = replace(converted, models=[main.as_piece(piece)])
        things.append(_Thing(own, replace(settings, game_id=game_id, title=title), piece_id(main.name, piece.slot)))
    return things or [_Thing(converted, settings, main.name)]


def _as_its_entity(
    converted: Converted, settings: PackSettings, files: FileSet, on_disk: PackOnDisk
) -> tuple[Converted, PackSettings]:
    """Return a geometry that was imported alone as if it had come with the entity or attachable that draws it here.

    That does not apply if the user has given it another Id.
    """
    main, root = converted.main, root_of(settings.kind)
    folder = "entity" if settings.kind == "entity" else "attachables"
    users = [user for user, _ in users_of(main.identifier, on_disk.definitions(folder, root).values())]
    with_id = [user for user in users if user["identifier"].value == settings.game_id]
    if not with_id and not (users and settings.game_id == f"{converted.namespace}:{main.name}"):
        return converted, settings
    description = (with_id or users)[0]
    origin = replace(main.imported.origin, definition=files.existing(description.file))
    main = replace(main, imported=replace(main.imported, origin=origin))
    # Enable Attachables is ticked unless the user has changed it.
    changed = {key: value for key, value in settings.entity_fields.items() if (key, value) != (FLAGS[0], True)}
    fields = {flag: description[flag].flag() for flag in FLAGS} | changed
    settings = replace(settings, game_id=description["identifier"].text(), entity_fields=fields)
    return replace(converted, models=[main, *converted.models[1:]]), settings


class _PackFiles:
    """The resource pack of one export, and the behaviour pack beside it."""

    def __init__(
        self, converted: Converted, settings: PackSettings, files: FileSet, on_disk: PackOnDisk, report: Report
    ) -> None:
        self._converted = converted
        self._things = _things_of(converted, settings)
        self._on_disk = on_disk
        self._main = converted.main
        self._settings = settings
        self._files = files
        self._report = report
        self._id = settings.game_id
        self._restyles_vanilla = self._id.startswith("minecraft:")
        self._resources = PackWriter(files.root, self._main.name, files, report)
        self._behavior: PackWriter | None = None
        behavior_folder = manifests.behavior_folder_of(files.root)
        if settings.behavior_pack and not self._restyles_vanilla:
            self._behavior = PackWriter(behavior_folder, self._main.name, files, report)
        elif (behavior_folder / RECORD).is_file():
            # An earlier behaviour pack is searched too, so that no icon is taken for a leftover which its items need.
            earlier = PackWriter(behavior_folder, self._main.name, files, report)
            if settings.behavior_pack:
                earlier.report_leftovers()

    def write(self) -> None:
        settings = self._settings
        imported = self._main.imported
        definitions = [self._definition_of(thing) for thing in self._things if settings.kind != "block"]
        definition = next(iter(definitions), None)
        home = None
        if definition:
            home = self._on_disk if definition.is_back_home else None
        elif imported.is_home and imported.origin.instances and imported.origin.block_id in ("", self._id):
            home = self._on_disk
        # A model that returns to its own pack has its manifest, its name and its icon there, or does without.
        is_noted = definition is not None and self._resources.noted(definition.path) is not None
        is_new_here = home is None or (is_noted and not imported.is_home)
        if is_new_here or self._behavior or settings.archive:
            manifests.ensure(self._resources, self._behavior, self._id, settings.title)
        if definition is None and home:
            texture_paths = imported_block.update(
                self._main, settings, self._resources, self._behavior, self._files, self._report
            )
        elif definition is None:
            texture_paths = self._write_block()
        else:
            texture_paths = list(dict.fromkeys(each.write() for each in definitions))
            if self._behavior:
                self._write_behavior(self._behavior, [self._stem_of(each.path) for each in definitions])
        if not self._restyles_vanilla:
            self._write_display_names(is_new_here)
            self._report_vanilla_names(texture_paths, home)
        if is_new_here:
            self._report_what_the_game_needs()

        self._report_commands()

        folders = [self._resources, self._behavior] if self._behavior else [self._resources]
        for folder in folders if is_new_here else folders[1:]:
            folder.put_if_absent("pack_icon.png", lambda: textures.icon(self._main, _PACK_ICON_SIZE))
        # The notes under the name of a model that has come home can be those of the model that it was exported from.
        for folder in folders if is_new_here or (definition and not is_noted) else ():
            folder.report_leftovers()
        if settings.archive:
            self._files.put_shared(*manifests.archive(self._resources, self._behavior, self._id, settings.title))

    def _report_commands(self) -> None:
        # Without a behaviour pack, the game knows only its own ids.
        if self._behavior or self._restyles_vanilla:
            verb = "/summon" if self._settings.kind == "entity" else "/give @s"
            self._report.commands += [f"{verb} {thing.settings.game_id}" for thing in self._things]

    def _definition_of(self, thing: _Thing) -> DefinitionFile:
        return DefinitionFile(*thing, self._resources, self._on_disk, self._files, self._report)

    def _stem_of(self, path: str) -> str:
        """Return the name of a definition's file up to its first dot, not counting the dot after a creator's prefix."""
        name, prefix = path.rpartition("/")[2], f"{self._main.creator}."
        stem = name.removeprefix(prefix).partition(".")[0]
        return prefix + stem if name.startswith(prefix) else stem

    def _write_behavior(self, folder: PackWriter, stems: list[str]) -> None:
        """Write the entity or the items that let the model be summoned or given. `stems` has their files' names."""
        if self._settings.kind == "entity":
            mob_behavior.write(self._converted, self._settings, stems[0], folder, self._report)
            return
        icons = {}
        for (converted, settings, _), stem in zip(self._things, stems, strict=True):
            model, path, icon_name = converted.main, f"items/{stem}.json", settings.game_id.replace(":", "_")
            preset = model.hold.preset if model.hold else guessed_preset(model.model.name, vertices_of(model.model))
            folder.adopt(path)
            folder.merge(path, item(settings.game_id, icon_name, model.armor_slot or preset, settings.item))
            turn = None if model.armor_slot else icon_turn(preset, vertices_of(model.model))
            icons[icon_name] = f"{model.texture_folder}/items/{icon_name}"
            self._resources.put_picture(f"{icons[icon_name]}.png", textures.icon(model, _ITEM_ICON_SIZE, turn))
        self._add_to_atlas(_ITEM_ATLAS, "atlas.items", self._icons_of_former_pieces() | icons)

    def _icons_of_former_pieces(self) -> dict[str, str]:
        """Return the icons that the model had for pieces of its set. They are needed until those items are removed."""
        ids = [self._id, *(piece_id(self._id, slot) for slot in ARMOR_BONES)]
        earlier = Node(self._resources.noted(_ITEM_ATLAS), NOWHERE)["texture_data"]
        paths = {name: earlier[name]["textures"].text("") for name in (each.replace(":", "_") for each in ids)}
        return {name: path for name, path in paths.items() if self._resources.noted(f"{path}.png")}

    def _write_block(self) -> list[str]:
        """Write the block's textures and its file in the behaviour pack, and return the paths of the textures."""
        main = self._main
        namespace = self._id.partition(":")[0]
        paths = {
            f"{namespace}_{texture.name}": f"{main.texture_folder}/blocks/{texture.name}" for texture in main.textures
        }
        for texture, path in zip(main.textures, paths.values(), strict=True):
            textures.put_texture(main, texture, path, self._resources, self._report)
        self._add_to_atlas(blocks.TERRAIN, "atlas.terrain", paths)
        if not self._behavior:
            return list(paths.values())
        instances = material_instances(main.model)
        texture_by_instance = {"*": f"{namespace}_{main.textures[0].name}"}
        for texture in main.textures:
            for material in texture.materials:
                if material in instances:
                    texture_by_instance[instances[material]] = f"{namespace}_{texture.name}"
        method = block_limits.render_method(main.survey.alpha)
        points, faces_player = vertices_of(main.model), self._settings.faces_player
        content = block(self._id, main.identifier, texture_by_instance, method, points, faces_player)
        self._behavior.merge(f"blocks/{main.name}.json", content)
        return list(paths.values())

    def _add_to_atlas(self, file: str, atlas: str, paths: dict[str, str]) -> None:
        """Add textures to one of the pack's lists of them. `paths` has each texture's path by its short name."""
        texture_data = {name: {"textures": path} for name, path in paths.items()}
        self._resources.merge(file, {"texture_name": atlas, "texture_data": texture_data})

    def _write_display_names(self, is_new_here: bool) -> None:
        """Write the names that players read. Those that the pack came with give way only to a Display Name."""
        kind, title = self._settings.kind, self._settings.title
        texts = {name_key(kind, thing.settings.game_id): thing.settings.title for thing in self._things}
        if kind == "entity":
            texts[f"item.spawn_egg.entity.{self._id}.name"] = f"Spawn {title}"
        if not is_new_here and self._settings.has_display_name:
            if self._resources.noted(_NAMES) is None:
                self._resources.note(_NAMES, self._names_in_pack(texts))
        elif not is_new_here and (not self._behavior or self._names_in_pack(texts)):
            return
        self._resources.translate(_NAMES, texts)
        self._resources.put_if_absent("texts/languages.json", lambda: json_write.encode(["en_US"]))

    def _names_in_pack(self, keys: Collection[str]) -> dict[str, str]:
        """Return the texts that the pack's language file has for these keys."""
        path = self._resources.root / _NAMES
        text = json_read.decoded(json_read.read_bytes(path), path) if path.is_file() else ""
        entries = (line.rstrip().partition("=") for line in text.splitlines())
        return {key: value for key, _, value in entries if key in keys}

    def _report_vanilla_names(self, texture_paths: list[str], home: PackOnDisk | None) -> None:
        """Warn of names that the game has too. Those that an imported entity's `home` had already do not count."""
        written = []
        for model in self._converted.models:
            written.append(model.identifier)
            if self._settings.kind != "block":
                written += model_files.clips_in_file(model, self._converted.namespace, self._files)
        if home:
            had = home.identifiers("models").keys() | home.identifiers("animations").keys()
            written = [name for name in written if name.lower() not in had and name not in self._main.imported.left_out]
        else:
            written += texture_paths
        if taken := [name for name in written if is_supplied(name)]:
            template = (
                "Minecraft already uses {names}, so this pack would change one of the game's own mobs or items too."
            )
            armature = self._main.model.armature
            self._report.add(codes.REPLACES_VANILLA(template, args={"names": listed(taken)}, object=armature))

    def _report_what_the_game_needs(self) -> None:
        args = {"id": self._id}
        if self._restyles_vanilla and self._settings.kind == "block":
            template = (
                'A pack cannot give the game\'s own block "{id}" another shape, so the game will not show this one.'
            )
            remedy = "In the Pack panel, give the block an Id in a namespace of your own."
            self._report.add(codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy))
        elif (
            self._restyles_vanilla
            and self._settings.kind != "entity"
            and self._id != self._main.imported.origin.game_id
        ):
            items = game_names.behavior_names("item")
            for game_id in (thing.settings.game_id.removesuffix(PLAYER_SUFFIX) for thing in self._things):
                if game_id not in items:
                    template = 'The game has no item "{name}", so this model restyles nothing.'
                    self._report.add(with_nearest(codes.UNKNOWN_NAME(template, args={"name": game_id}), game_id, items))
        if not self._restyles_vanilla and not self._behavior:
            template = '"{id}" cannot be summoned, given or placed until a behaviour pack defines it.'
            self._report.add(codes.NEEDS_BEHAVIOR_PACK(template, args=args))
