"""Builds a geometry that is imported without an entity, with the textures that the pack around it has for it.

The model remembers its files, so that an export can return it to them.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Image, Material, Object

from ...core.cubes.uv import FACE_CORNERS
from ...core.files.file_tree import PackFile, Tree
from ...core.formats.bedrock.entity.definition import ROOTS, default_first
from ...core.formats.bedrock.entity.materials import look_of
from ...core.formats.bedrock.entity.origin import lone_origin, name_in_pack, namespace_of, users_of
from ...core.formats.bedrock.geckolib_files import ModFiles
from ...core.formats.bedrock.geometry.texels import template_texture
from ...core.formats.bedrock.geometry.triangles import TriangleModel
from ...core.formats.bedrock.pack.blocks import ANY_FACE, Block, block_of
from ...core.formats.bedrock.pack.read import PackStack, layer_of, pack_around
from ...core.model.look import Look
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...scene import settings
from ...scene.bedrock.origin import store_origin, store_texture
from ...scene.build import materials
from ...scene.paint.images import size_of
from . import geometry
from .read import ChosenGeometry

_MOST_NAMESAKES = 16
_LOOKS = {"opaque": Look.OPAQUE, "double_sided": Look.OPAQUE, "blend": Look.BLEND}
"""The look of each of a block's render methods that is no cut-out."""


class Surroundings:
    """The packs around the geometries of one import. `layers` has those that the user named, by their paths.

    Their other files were not asked for, so a fault in one of them is not reported.
    """

    def __init__(self, layers: dict[Path, Tree]) -> None:
        self._named = layers
        self._found: dict[Path | None, tuple[list[Tree], PackStack]] = {}

    def build(self, chosen: ChosenGeometry, report: Report) -> Object:
        """Build the geometry's rig with its materials and its origin, and return the armature."""
        pack = pack_around(chosen.entry.node.file)
        is_named = any(chosen.entry.node.file.is_relative_to(path) for path in self._named)
        around = None if is_named else pack
        if around not in self._found:
            layers = list(self._named.values())
            with suppress(OSError):
                layers += [layer_of(around)] if around else []
            self._found[around] = layers, PackStack(layers, Report())
        return _LoneGeometry(chosen, *self._found[around], report).build(pack)


class _LoneGeometry:
    """One geometry, and what is found out about it. `layers` has the files of the packs in `packs`."""

    def __init__(self, chosen: ChosenGeometry, layers: Sequence[Tree], packs: PackStack, report: Report) -> None:
        self._chosen = chosen
        self._layers = layers
        self._packs = packs
        self._report = report
        self._origin = lone_origin(chosen.entry, chosen.ancestors)
        self._images: dict[str, tuple[PackFile | None, Image]] = {}
        self._is_attachable = False

    def build(self, pack: Path | None) -> Object:
        chosen = self._chosen
        material, by_instance, block = None, {}, None
        with suppress(BlockrigError):
            if namespace_of(self._origin.home):
                material = self._from_mod()
            elif pack and (block := block_of(chosen.entry, pack, self._layers)):
                by_instance = self._from_block(block)
            else:
                material = self._from_entity()
        armature = geometry.build(chosen.geometry, self._report, material, chosen.name, by_instance)
        stored = settings.of_model(armature)
        if namespace := namespace_of(self._origin.home):
            stored.namespace = namespace
            stored.geckolib_5 = self._origin.has_geckolib_5_folders
        stored.as_modelled |= self._is_attachable
        if block:
            stored.pack = "block"
            stored.game_id = block.game_id
        if block and block.game_id:
            # The block goes on naming this geometry if the model only gets another name.
            stored.identifier = chosen.geometry.identifier
        for path, (file, image) in self._images.items():
            store_texture(armature, path, file, image)
        store_origin(armature, replace(self._origin, name=stored.name or armature.name))
        return armature

    def _from_mod(self) -> Material | None:
        """Load the namesakes of the model's file that suit its texture size, and return a material with the first."""
        entry, (width, height) = self._chosen.entry, self._chosen.geometry.texture_size
        files = ModFiles({name: file for layer in self._layers for name, file in layer.items()}, Report())
        if clips := files.clips_for(entry):
            self._origin = replace(self._origin, clip_file=name_in_pack(clips.file))
        for file in files.textures_for(entry)[:_MOST_NAMESAKES]:
            path = name_in_pack(file.path)
            if namespace_of(path) and (image := self._load(path, file)):
                image_width, image_height = size_of(image)
                if image_width % width or image_width * height != image_height * width:
                    bpy.data.images.remove(self._images.pop(path)[1])
        shown = next((image for _, image in self._images.values()), None)
        return materials.game_material(shown.name, shown, Look.ALPHA_TEST) if shown else None

    def _from_entity(self) -> Material | None:
        """Return a material with the texture that an entity or an attachable of the pack gives to the geometry."""
        for description, short_name in users_of(self._origin.geometry, self._packs.entities.values())[:1]:
            self._is_attachable = ROOTS["attachables"] in description.path
            paths = default_first(description["textures"])
            path = paths.get(short_name) or next(iter(paths.values()), "")
            name = next(iter(default_first(description["materials"]).values()), "entity_alphatest")
            if image := self._load(path, self._packs.texture(path)):
                look = look_of(name, self._packs.documents("materials", ".material"))
                return materials.game_material(image.name, image, look)
        return None

    def _from_block(self, block: Block) -> dict[str, Material]:
        """Return a material for each of the block's material instances, or none if no texture can be loaded."""
        self._origin = replace(self._origin, block_id=block.game_id, instances=dict(block.instances) or {ANY_FACE: ""})
        for path in dict.fromkeys([*block.instances.values(), *block.other_textures]):
            self._load(path, self._packs.texture(path))
        if missing := [name for name, path in block.instances.items() if path not in self._images]:
            finding = codes.KEPT_UNSEEN(
                "The textures of the material instances {names} were not found. An export leaves them as they are.",
                args={"names": listed(missing)},
                remedy="If another pack has them, enter it as Base Pack, or name it first on the command line.",
            )
            self._report.add(finding)
        if len(missing) == len(block.instances):
            return {}
        if missing:
            # Faces without an image would be baked, which moves their UVs.
            self._images[""] = None, materials.new_image("not found", template_texture(self._chosen.geometry))
        look = _LOOKS.get(block.render_method, Look.ALPHA_TEST)
        paths = {name: "" if name in missing else path for name, path in block.instances.items()}
        # The game draws an instance that the block does not define as it draws any face.
        usual = next(iter(paths))
        for name in sorted(set(TriangleModel(self._chosen.geometry).materials.tolist()) - {*paths, *FACE_CORNERS, ""}):
            paths[name] = paths[usual]
            self._origin.instances[name] = block.instances[usual]
        ordered = sorted(paths, key=lambda name: (name != usual, name))
        return {name: materials.game_material(name, self._images[paths[name]][1], look) for name in ordered}

    def _load(self, path: str, file: PackFile | None) -> Image | None:
        with suppress(BlockrigError, RuntimeError):
            if file:
                image = materials.load_packed_image(file)
                if all(size_of(image)):
                    self._images[path] = file, image
                    return image
                bpy.data.images.remove(image)
        return None
