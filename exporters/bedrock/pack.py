"""Writes the resource pack that makes a Bedrock model an entity, an item, armour or a block, and its behaviour pack."""

import numpy as np

from ...core.files import file_tree, json_read, json_write
from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.files.pack_writer import PackWriter
from ...core.formats.bedrock import merge
from ...core.formats.bedrock.check import conditional_names
from ...core.formats.bedrock.dialects import BEDROCK, BLOCK
from ...core.formats.bedrock.entity.definition import (
    DefinitionBuilder,
    EntityGeometry,
    default_first,
    locator_tracker,
    materials_of,
    root_of,
    shown_when,
)
from ...core.formats.bedrock.entity.play_conditions import Wiring
from ...core.formats.bedrock.geometry import block_limits
from ...core.formats.bedrock.geometry.write import material_instances
from ...core.formats.bedrock.pack import behavior, manifests
from ...core.formats.bedrock.pack.read import PackStack
from ...core.formats.bedrock.pack.vanilla_names import is_supplied
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from . import model_files, textures
from .converted import Converted, ConvertedModel, PackSettings, PackTexture, vertices_of

_PACK_ICON_SIZE = 128
_ITEM_ICON_SIZE = 32


def write(converted: Converted, settings: PackSettings, files: FileSet, report: Report) -> None:
    """Put the pack's files around the geometry and the clips, which are in `files` already."""
    _PackFiles(converted, settings, files, report).write()


class _PackFiles:
    """The resource pack of one export, and the behaviour pack beside it."""

    def __init__(self, converted: Converted, settings: PackSettings, files: FileSet, report: Report) -> None:
        self._converted = converted
        self._main = converted.main
        self._settings = settings
        self._files = files
        self._report = report
        self._id = settings.game_id
        self._restyles_vanilla = self._id.startswith("minecraft:")
        self._resources = PackWriter(files.folder, self._main.name, files, report)
        self._behavior: PackWriter | None = None
        if settings.behavior_pack and not self._restyles_vanilla:
            beside = files.folder.with_name(f"{files.folder.name}_behavior") if files.folder else None
            self._behavior = PackWriter(beside, self._main.name, files, report)

    def write(self) -> None:
        settings = self._settings
        self._report_second_geometry()
        manifests.ensure(self._resources, self._behavior, self._id, settings.title)
        if settings.kind == "block":
            self._write_block()
        else:
            self._write_entity_or_attachable()
        if not self._restyles_vanilla:
            self._write_display_names()
            self._report_vanilla_names()
        self._report_what_the_game_needs()

        folders = [self._resources, self._behavior] if self._behavior else [self._resources]
        for folder in folders:
            folder.put_if_absent("pack_icon.png", lambda: textures.icon(self._main, _PACK_ICON_SIZE))
        for folder in folders:
            folder.report_leftovers()
        if settings.archive and self._files.folder:
            self._files.put_shared(*manifests.archive(self._resources, self._behavior, self._id, settings.title))

    def _texture_path(self, texture: PackTexture) -> str:
        """Return the path by which the pack names a texture, without an extension."""
        if self._settings.kind == "block":
            return f"textures/blocks/{texture.name}"
        return f"textures/entity/{texture.name}"

    def _put_textures(self, model: ConvertedModel) -> None:
        for texture in model.textures:
            textures.put_texture(model, texture, self._texture_path(texture), self._resources, self._report)

    def _write_entity_or_attachable(self) -> None:
        """Write the definition, its controllers and its textures, and the entity or item of the behaviour pack."""
        kind, name, models = self._settings.kind, self._main.name, self._converted.models
        root = root_of(kind)
        geometries = [self._geometry_of(model) for model in models]
        imported = Node(self._settings.imported_definition, json_read.NOWHERE)
        wiring = Wiring.of(imported[root]["description"])
        path = self._definition_path(root)
        conditions = shown_when([geometry.condition for geometry in geometries[1:]])
        for model, condition in zip(models, conditions, strict=True):
            clips = model_files.clips_in_file(model, self._converted.namespace, self._files)
            wiring.add(model.name, clips, condition, kind != "entity", self._report)
        for model in models:
            self._put_textures(model)

        builder = DefinitionBuilder(kind, geometries)
        ours = builder.definition(self._id, wiring, self._settings.entity_fields, self._main.armor_slot, imported)
        merged = self._resources.merge(path, ours)
        description = Node(merged, (self._resources.root or json_read.NOWHERE) / path)[root]["description"]
        self._report.add(*wiring.findings(description))

        in_use = set(default_first(description["animations"]).values())
        in_use.update(controller for controller, *_ in conditional_names(description["render_controllers"]))
        self._put_controllers("render_controllers", name, builder.render_controllers(), in_use)
        self._put_controllers("animation_controllers", name, wiring.controllers, in_use)
        if len(geometries) > 1:
            self._put_controllers("render_controllers", "track_locators", locator_tracker(), in_use)
        if self._behavior:
            self._write_behavior(self._behavior, stem=path.rpartition("/")[2].partition(".")[0])

    def _write_behavior(self, folder: PackWriter, stem: str) -> None:
        """Write the entity or item that lets the model be summoned or given. `stem` is the name of its file."""
        if self._settings.kind == "entity":
            path = f"entities/{stem}.json"
            folder.adopt(path)
            size = np.ptp(np.concatenate([vertices_of(self._main.model), np.zeros((1, 3))]), axis=0)
            folder.merge(path, behavior.entity(self._id, size))
            return
        path = f"items/{stem}.json"
        icon_name = self._id.replace(":", "_")
        folder.adopt(path)
        folder.merge(path, behavior.item(self._id, icon_name, self._main.armor_slot))
        self._resources.put_picture(f"textures/items/{icon_name}.png", textures.icon(self._main, _ITEM_ICON_SIZE))
        self._add_to_atlas("textures/item_texture.json", "atlas.items", {icon_name: f"textures/items/{icon_name}"})

    def _write_block(self) -> None:
        main = self._main
        self._put_textures(main)
        namespace = self._id.partition(":")[0]
        paths = {f"{namespace}_{texture.name}": self._texture_path(texture) for texture in main.textures}
        self._add_to_atlas("textures/terrain_texture.json", "atlas.terrain", paths)
        if not self._behavior:
            return
        instances = material_instances(main.model)
        texture_by_instance = {"*": f"{namespace}_{main.textures[0].name}"}
        for texture in main.textures:
            for material in texture.materials:
                if material in instances:
                    texture_by_instance[instances[material]] = f"{namespace}_{texture.name}"
        method = block_limits.render_method(textures.alphas_in_use(main))
        block = behavior.block(self._id, main.identifier, texture_by_instance, method)
        self._behavior.merge(f"blocks/{main.name}.json", block)

    def _geometry_of(self, model: ConvertedModel) -> EntityGeometry:
        stated_material = model.material or self._main.material
        material, bone_materials = materials_of(model.model, stated_material, self._settings.kind)
        texture_path = self._texture_path(model.textures[0])
        return EntityGeometry(model.name, model.identifier, texture_path, material, bone_materials, model.show_when)

    def _put_controllers(self, kind: str, name: str, controllers: Json, in_use: set[str]) -> None:
        """Write a file of controllers. One from an earlier export stays as long as the definition has it `in_use`."""
        path = f"{kind}/{name}.{kind}.json"
        earlier = Node(self._resources.noted(path), json_read.NOWHERE)[kind].without(())
        still_used = {identifier: controller for identifier, controller in earlier.items() if identifier in in_use}
        if controllers or earlier:
            self._resources.merge(path, {"format_version": "1.10.0", kind: still_used | controllers})

    def _add_to_atlas(self, file: str, atlas: str, paths: dict[str, str]) -> None:
        """Add textures to one of the pack's lists of them. `paths` has each texture's path by its short name."""
        texture_data = {name: {"textures": path} for name, path in paths.items()}
        self._resources.merge(file, {"texture_name": atlas, "texture_data": texture_data})

    def _write_display_names(self) -> None:
        kind, title = self._settings.kind, self._settings.title
        texts = {behavior.name_key(kind, self._id): title}
        if kind == "entity":
            texts[f"item.spawn_egg.entity.{self._id}.name"] = f"Spawn {title}"
        self._resources.translate("texts/en_US.lang", texts)
        self._resources.put_if_absent("texts/languages.json", lambda: json_write.encode(["en_US"]))

    def _definition_path(self, root: str) -> str:
        """Return the file for the client entity or attachable: the one that has its id already, or else a new one."""
        resources = self._resources
        if self._settings.kind == "entity":
            folder, usual_path = "entity", f"entity/{self._main.name}.entity.json"
        else:
            folder, usual_path = "attachables", f"attachables/{self._main.name}.json"
        if not (resources.root and resources.root.is_dir()):
            return usual_path

        id_by_path = {
            document.file.relative_to(resources.root).as_posix(): document[root]["description"]["identifier"].value
            for document in PackStack([file_tree.files_of(resources.root, [folder])], Report()).documents(folder)
        }
        with_this_id = [path for path in (usual_path, *id_by_path) if id_by_path.get(path) == self._id]
        path = with_this_id[0] if with_this_id else usual_path
        if path in id_by_path and not with_this_id:
            template = (
                'This file defined "{old}" and now defines "{new}", so the pack no longer has a model for "{old}".'
            )
            args = {"old": id_by_path[path], "new": self._id}
            self._report.add(codes.ID_CHANGED(template, args=args, file=str(resources.root / path)))
        resources.adopt(path)
        return path

    def _report_second_geometry(self) -> None:
        """Warn if the model was exported earlier as a block and now as something else, or the other way round."""
        other_dialect = BEDROCK if self._settings.kind == "block" else BLOCK
        other_path = other_dialect.geometry_path.format(model=self._main.name)
        if merge.find_geometry(self._resources.existing(other_path), self._main.identifier):
            template = 'This file also defines "{geometry}", so the game may show its old shape.'
            self._report.add(codes.DEFINED_TWICE(template, args={"geometry": self._main.identifier}, file=other_path))

    def _report_vanilla_names(self) -> None:
        written = []
        for model in self._converted.models:
            written.append(model.identifier)
            if self._settings.kind != "block":
                written += model_files.clips_in_file(model, self._converted.namespace, self._files)
        written += map(self._texture_path, self._main.textures)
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
        if not self._restyles_vanilla and not self._behavior:
            template = '"{id}" cannot be summoned, given or placed until a behaviour pack defines it.'
            self._report.add(codes.NEEDS_BEHAVIOR_PACK(template, args=args))
