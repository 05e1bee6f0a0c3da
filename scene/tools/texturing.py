"""Fix UV and Unwrap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from bpy.types import Image, Material, Object

from ...core import codes, packing, rotations
from ...core.arrays import Floats
from ...core.bedrock import cubes, unwrapping, uv
from ...core.bedrock.unwrapping import Canvas, Style
from ...core.cuboids import Cuboid, find_cuboids
from ...core.findings import BlockrigError, Finding, Report, counted
from .. import building, meshes, settings, textures
from ..armatures import armature_of
from ..members import members
from .workbench import Workpiece, left_as_it_was, workpieces


def fix_uv(objects: Iterable[Object]) -> tuple[int, list[Finding]]:
    """Returns how many faces changed. Turned faces count as invalid where the model's target is GeckoLib."""
    findings: list[Finding] = []
    sizes: dict[Object | None, tuple[int, int]] = {}
    changed = 0
    for piece in {piece.data: piece for piece in workpieces(objects, findings)}.values():
        part, armature = piece.part, piece.armature
        if part.mesh.uvs is None or part.free_form:
            findings.append(left_as_it_was(piece.obj, "is a poly mesh" if part.free_form else "has no UV map"))
            continue
        if armature not in sizes:
            sizes[armature] = texture_size_of(armature, [piece.obj])
        may_turn = not armature or settings.of_model(armature).target != "geckolib"
        uvs, before = part.mesh.uvs.copy(), changed
        for cuboid in _cuboids(piece, findings):
            cube = cubes.orient(cuboid, part, np.eye(3), sizes[armature], may_turn)
            for side in cube.invalid_sides + ([] if may_turn else cube.turned_sides):
                corners, texels = cube.sides[side].spread(part.mesh, cube.nearest_valid_uv(side, may_turn).corners)
                uvs[corners] = uv.to_blender(texels, sizes[armature])
                changed += 1
        if changed > before:
            piece.write_uvs(uvs)
    return changed, findings


def texture_size_of(armature: Object | None, loose: Sequence[Object] = ()) -> tuple[int, int]:
    return textures.texture_size(armature, model_meshes(armature) if armature else loose, Report())


def model_meshes(armature: Object) -> list[Object]:
    return [member.obj for member in members(armature) if member.obj.type == "MESH"]


def _cuboids(piece: Workpiece, findings: list[Finding]) -> list[Cuboid]:
    cuboids, odd = find_cuboids(piece.part.mesh)
    if odd:
        message = f'"{piece.obj.name}" has {counted(len(odd), "face")} that belong to no cuboid, and stay as they are.'
        findings.append(codes.NO_CUBOID_KEPT(message, object=piece.obj.name))
    return cuboids


def unwrap(objects: Sequence[Object], style: Style) -> tuple[tuple[int, int], list[Finding]]:
    """Lays these cubes out around the rest of their model, on a new image. Returns the texture's size."""
    findings: list[Finding] = []
    size = textures.DEFAULT_SIZE
    for armature in dict.fromkeys(armature_of(obj) for obj in objects):
        chosen = [obj for obj in objects if armature_of(obj) == armature]
        size = _Unwrapping(armature, chosen, findings).run(style) or size
    return size, findings


class _Unwrapping:
    def __init__(self, armature: Object | None, chosen: list[Object], findings: list[Finding]) -> None:
        self._armature, self._findings = armature, findings
        everything = list(dict.fromkeys([*chosen, *(model_meshes(armature) if armature else ())]))
        self._name = armature.name if armature else chosen[0].name
        self._size = textures.texture_size(armature, everything, Report())
        self._main_image = next(iter(textures.images_of(everything)), None)
        self._pictures: dict[Image, Floats] = {}
        _part_from_other_models(everything)
        pieces = workpieces(everything, findings)
        # Objects that share a mesh share its UVs, so one of them stands for all.
        self._distinct = list({piece.data: piece for piece in reversed(pieces)}.values())[::-1]
        self._chosen = {obj.data for obj in chosen}
        self._canvases: list[tuple[Workpiece, Canvas]] = []
        self._kept: dict[Workpiece, list[int]] = {}

    def run(self, style: Style) -> tuple[int, int] | None:
        for piece in self._distinct:
            self._sort_faces(piece)
        if not self._canvases:
            return None
        taken = [area for piece, polygons in self._kept.items() for area in self._areas(piece, polygons)]
        background = self._picture(self._main_image) if self._main_image else None
        layout = unwrapping.unwrap([canvas for _, canvas in self._canvases], style, self._size, taken, background)
        if layout is None:
            message = f'"{self._name}" would need a texture of over {unwrapping.LARGEST_PICTURE} pixels a side.'
            raise BlockrigError(codes.TEXTURE_TOO_LARGE(message))
        self._write_uvs(layout)
        self._assign(building.new_image(self._name, layout.picture))
        if self._armature:
            stored = settings.of_model(self._armature)
            if any(stored.texture_size) or layout.picture.shape[1::-1] != layout.texture_size:
                stored.texture_size = layout.texture_size
        return layout.texture_size

    def _sort_faces(self, piece: Workpiece) -> None:
        """Into the cubes to lay out, and the polygons that keep their place on the model's image."""
        part, images = piece.part, self._images_by_polygon(piece)
        is_chosen = piece.data in self._chosen and not part.free_form
        moving = set()
        for cuboid in _cuboids(piece, self._findings) if is_chosen else ():
            cube = cubes.straightest_along(cuboid, part, rotations.nearest_rotation(part.matrix[:3, :3]), self._size)
            shown = {name: images[side.face.rectangle.polygons[0]] for name, side in cube.sides.items()}
            pictures = {
                name: self._picture(image) for name, image in shown.items() if image and part.mesh.uvs is not None
            }
            self._canvases.append((piece, Canvas(cube, pictures)))
            moving.update(cuboid.polygons)
        if part.mesh.uvs is not None:
            on_main = (polygon for polygon, image in enumerate(images) if image in (None, self._main_image))
            self._kept[piece] = [polygon for polygon in on_main if polygon not in moving]

    def _images_by_polygon(self, piece: Workpiece) -> list[Image | None]:
        nodes = [slot.material and textures.image_node_of(slot.material) for slot in piece.obj.material_slots]
        images = [node.image if node else None for node in nodes] or [None]
        return [
            images[min(index, len(images) - 1)] for index in meshes.read_ints(piece.data.polygons, "material_index")
        ]

    def _picture(self, image: Image) -> Floats:
        if image not in self._pictures:
            if not all(textures.size_of(image)):
                message = f'The image "{image.name}" cannot be loaded, so its paint could not move with the faces.'
                raise BlockrigError(codes.PAINT_UNREADABLE(message))
            self._pictures[image] = textures.read_picture(image)
        return self._pictures[image]

    def _areas(self, piece: Workpiece, polygons: list[int]) -> Iterator[packing.Rectangle]:
        mesh = piece.part.mesh
        assert mesh.uvs is not None
        texels = uv.to_texels(mesh.uvs, self._size)
        for polygon in polygons:
            own = texels[mesh.corners_of(polygon)]
            low, high = np.floor(own.min(axis=0) + uv.TEXEL_SLACK), np.ceil(own.max(axis=0) - uv.TEXEL_SLACK)
            left, top, width, height = np.clip([*low, *(high - low)], -(2**16), 2**16).astype(int).tolist()
            if width > 0 and height > 0:
                yield left, top, width, height

    def _write_uvs(self, layout: unwrapping.Layout) -> None:
        uvs = {}
        for piece in {*self._kept, *(piece for piece, _ in self._canvases)}:
            mesh = piece.part.mesh
            uvs[piece] = np.zeros((len(mesh.corners), 2)) if mesh.uvs is None else mesh.uvs.copy()
            # On a larger texture, the same texels have smaller UVs.
            kept = [corner for polygon in self._kept.get(piece, ()) for corner in mesh.corners_of(polygon)]
            uvs[piece][kept] = uv.to_blender(uv.to_texels(uvs[piece][kept], self._size), layout.texture_size)
        for (piece, canvas), faces in zip(self._canvases, layout.faces, strict=True):
            for name, face in faces.items():
                corners, texels = canvas.cube.sides[name].spread(piece.part.mesh, face.corners)
                uvs[piece][corners] = uv.to_blender(texels, layout.texture_size)
        for piece, values in uvs.items():
            piece.write_uvs(values)

    def _assign(self, image: Image) -> None:
        """A textured material gets a copy with the new image. The old ones stay in the file, for the user to drop."""
        for old in self._pictures:
            old.use_fake_user |= not old.filepath or old.is_dirty or bool(old.packed_file)

        @cache
        def successor(material: Material | None) -> Material:
            return (
                building.pixel_material(self._name, image) if material is None else textures.with_image(material, image)
            )

        laid_out = defaultdict(set)
        for piece, canvas in self._canvases:
            laid_out[piece].update(canvas.cube.cuboid.polygons)
        for piece in self._distinct:
            images, kept = self._images_by_polygon(piece), set(self._kept.get(piece, ()))
            materials = [slot.material for slot in piece.obj.material_slots] or [None]
            wanted = []
            for polygon, index in enumerate(meshes.read_ints(piece.data.polygons, "material_index").tolist()):
                material = materials[min(index, len(materials) - 1)]
                if polygon in laid_out[piece] or (polygon in kept and images[polygon]):
                    if material:
                        material.use_fake_user = True
                    material = successor(material if images[polygon] else None)
                wanted.append(material)
            if not set(wanted) <= set(materials):
                _set_materials(piece, wanted)


def _set_materials(piece: Workpiece, by_polygon: list[Material | None]) -> None:
    drawn = meshes.read_floats(piece.data.polygons, "area", 1)[:, 0] > 0
    slots = list(dict.fromkeys(material for material, is_drawn in zip(by_polygon, drawn, strict=True) if is_drawn))
    piece.data.materials.clear()
    for material in slots:
        piece.data.materials.append(material)
    piece.data.polygons.foreach_set(
        "material_index", [slots.index(each) if each in slots else 0 for each in by_polygon]
    )
    for slot in piece.obj.material_slots:
        slot.link = "DATA"


def _part_from_other_models(objects: list[Object]) -> None:
    """A mesh that is also used outside the model is copied, so that the other user keeps its UVs."""
    by_mesh = defaultdict(list)
    for obj in objects:
        by_mesh[obj.data].append(obj)
    for mesh, users in by_mesh.items():
        if mesh and not mesh.library and mesh.users - mesh.use_fake_user > len(users):
            copy = mesh.copy()
            for obj in users:
                obj.data = copy
