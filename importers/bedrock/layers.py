"""Builds the layers of an imported entity, such as its clothes. They are only for show, and are never exported.

Each bone of a layer is one object. The game moves a layer's bones by their names, about the layer's own pivots:

- A bone that lies just as the model's does, with all its ancestors, copies that bone's place in the world.
- Any other hangs from the object of its parent, and copies the local transform of its namesake, if it has one.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity.materials import traits_of
from ...core.formats.bedrock.geometry.read import FileBone
from ...core.formats.bedrock.geometry.triangles import TriangleModel
from ...core.formats.bedrock.pack.read import PackStack
from ...core.formats.bedrock.simulation.pose import Pose
from ...core.linalg.arrays import Flags, Floats, affine, normalized
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.look import Look, MaterialTraits
from ...scene import opening, settings
from ...scene.build import materials
from ...scene.build.meshes import triangle_mesh
from ...scene.build.objects import as_matrix, new_collection_beside
from ...scene.paint.images import read_pixels
from .stance import ModelStance, Stance
from .standing import Coat

_GAP = 0.01
"""The pixels between two coats. Blender would draw faces that lie in one plane as stripes, or as black."""
_TEXEL_MARGIN = 1e-3
_FARTHEST_TEXEL = 1e9
_EMPTY_SIZE = 0.001
_LEAST_VOLUME = 1e-9
"""A matrix with a smaller determinant is not inverted."""


class LayerBuilder:
    """Adds coats to one rig. `images` has the entity's textures by their paths in lower case."""

    def __init__(self, armature: Object, model: ModelStance, images: Mapping[str, Image], packs: PackStack) -> None:
        self._armature = armature
        self._model = model
        self._images = images
        self._packs = packs
        self._root: Object | None = None
        self._traits: dict[str, MaterialTraits] = {}

    @property
    def has_built(self) -> bool:
        """Whether any coat had something to draw."""
        return self._root is not None

    def add(self, coat: Coat, pose: Pose) -> None:
        """Add the objects of a coat in the opening `pose`, unless it draws nothing."""
        image = self._images.get(coat.texture.lower())
        bones = coat.geometry.bones
        if image is None:
            return
        joints = _Joints(Stance(coat.geometry, pose), self._model, self._armature)
        has_alpha = read_pixels(image)[..., 3] > 0
        name = PurePosixPath(coat.texture).stem
        by_look: dict[Look, Material] = {}
        meshes = {}
        for index, bone in enumerate(bones):
            traits = self._traits_of(coat.layer.materials[index])
            if bone.name.lower() in coat.layer.hidden or not (coat.is_skin or traits.stacks_textures):
                continue
            look = traits.look if coat.is_skin else Look.ALPHA_TEST
            corners, uvs = _triangles_of(coat, bone)
            if traits.scrolls:
                uvs = uvs * coat.layer.uv_scale + coat.layer.uv_offset
            if look in (Look.ALPHA_TEST, Look.BLEND):
                # A clear face would still cover the model in Solid shading, and Cycles sees through only a few.
                is_seen = _reach_any(uvs, has_alpha)
                corners, uvs = corners[is_seen], uvs[is_seen]
            if not len(corners):
                continue
            if look not in by_look:
                by_look[look] = self._material(name, image, look, coat)
            # The file's axes are mirrored in Blender, and its v runs downwards.
            corners, uvs = corners[:, ::-1] @ joints.axes_of(index), uvs[:, ::-1] * (1, -1) + (0, 1)
            meshes[index] = triangle_mesh(f"{bone.name} ({name})", corners, uvs)
            meshes[index].materials.append(by_look[look])

        objects: dict[int, Object] = {}
        for index in joints.needed_for(list(meshes)):
            root = self._root_object()
            objects[index] = self._new_object(f"{bones[index].name} ({name})", meshes.get(index))
            joints.attach(index, objects, root)

    def _traits_of(self, material: str) -> MaterialTraits:
        if material not in self._traits:
            self._traits[material] = traits_of(material, self._packs.documents("materials", ".material"))
        return self._traits[material]

    def _material(self, name: str, image: Image, look: Look, coat: Coat) -> Material:
        material = materials.game_material(f"{name} layer", image, look)
        red, green, blue, alpha = np.clip(coat.layer.tint, 0, 1).tolist()
        materials.tint(material, (red, green, blue), alpha if look is Look.BLEND else 1.0)
        return material

    def _root_object(self) -> Object:
        """Return the Empty that holds all layers, so that no mesh of theirs is among the armature's children."""
        if self._root is None:
            name = f"{self._armature.name} layers"
            settings.of_model(self._armature).layers = new_collection_beside(self._armature, name)
            self._root = self._new_object(name, None)
            self._root.parent = self._armature
        return self._root

    def _new_object(self, name: str, mesh: Mesh | None) -> Object:
        obj = bpy.data.objects.new(name, mesh)
        settings.of_model(self._armature).layers.objects.link(obj)
        settings.of_object(obj).only_for_show = True
        obj.empty_display_size = _EMPTY_SIZE
        # A click is meant for the cube underneath.
        obj.hide_select = True
        return obj


class _Joints:
    """Ties the bones of one layer's geometry to those of the model."""

    def __init__(self, stance: Stance, model: ModelStance, armature: Object) -> None:
        self._stance = stance
        self._model = model
        self._armature = armature
        self._parents = stance.table.parents
        self._namesakes = [model.stance.table.index_of(name) for name in stance.table.names]
        self._is_same: list[bool] = []
        for bone, namesake in enumerate(self._namesakes):
            self._is_same.append(namesake is not None and self._lies_as(bone, namesake))

    def _lies_as(self, bone: int, namesake: int) -> bool:
        theirs, parent = self._model.stance, self._parents[bone]
        if parent != NO_PARENT and not self._is_same[parent]:
            return False
        expected_parent = NO_PARENT if parent == NO_PARENT else self._namesakes[parent]
        has_same_angles = np.allclose(self._stance.table.rest_angles[bone], theirs.table.rest_angles[namesake])
        has_same_place = np.allclose(self._stance.rest[bone], theirs.rest[namesake])
        return theirs.table.parents[namesake] == expected_parent and has_same_angles and has_same_place

    def needed_for(self, drawn: list[int]) -> list[int]:
        """Return these bones and those that they must hang from, with parents before their children."""
        needed = set(drawn)
        for bone in reversed(range(len(self._parents))):
            if bone in needed and not self._is_same[bone] and self._parents[bone] != NO_PARENT:
                needed.add(self._parents[bone])
        return sorted(needed)

    def axes_of(self, bone: int) -> Floats:
        """Return the axes of a bone's object as columns in its joint. They are those of the bone that it copies."""
        namesake = self._namesakes[bone]
        return np.eye(3) if namesake is None else np.asarray(self._model.axes[namesake])

    def attach(self, bone: int, objects: Mapping[int, Object], root: Object) -> None:
        """Make a bone's object follow the model. `objects` has those of all the bones that it needs."""
        obj, namesake, parent = objects[bone], self._namesakes[bone], self._parents[bone]
        obj.parent = root if self._is_same[bone] or parent == NO_PARENT else objects[parent]
        if namesake is not None:
            constraint: Any = obj.constraints.new("COPY_TRANSFORMS")
            constraint.target = self._armature
            constraint.subtarget = self._model.names[namesake]
            if self._is_same[bone]:
                return
            constraint.target_space = constraint.owner_space = "LOCAL"
            constraint.mix_mode = "BEFORE_FULL"

        model, stance = self._model, self._stance
        to_parent = np.eye(4) if parent == NO_PARENT else affine(self.axes_of(parent).T, np.zeros(3))
        axes = affine(self.axes_of(bone), np.zeros(3))
        # No clip moves a bone that the model lacks, so it always stays as it stands.
        place = to_parent @ (stance.posed if namesake is None else stance.rest)[bone] @ axes
        obj.matrix_parent_inverse = as_matrix(place)

        # The object's own transform makes up for whatever the copy gets wrong in the opening pose, such as its scale.
        scale = affine(np.diag(model.scale), np.zeros(3)) if parent == NO_PARENT else np.eye(4)
        followed = place if namesake is None else place @ model.basis(namesake, model.scale)
        if abs(np.linalg.det(followed)) > _LEAST_VOLUME:
            correction = np.linalg.solve(followed, scale @ to_parent @ stance.posed[bone] @ axes)
            opening.store_pose(settings.of_object(obj), *as_matrix(correction).decompose())


def _triangles_of(coat: Coat, bone: FileBone) -> tuple[Floats, Floats]:
    """Return the corners of one bone of a coat around its pivot, and their UVs, as `TriangleModel` has them."""
    gap = coat.height * _GAP
    cubes = [replace(cube, inflate=cube.inflate + gap) for cube in bone.cubes]
    poly_mesh = bone.poly_mesh
    if poly_mesh and poly_mesh.polygons:
        outwards = np.zeros_like(poly_mesh.positions)
        np.add.at(outwards, np.concatenate(poly_mesh.polygons), poly_mesh.normals)
        poly_mesh = replace(poly_mesh, positions=poly_mesh.positions + normalized(outwards) * gap)
    alone = replace(bone, parent=None, rotation=np.zeros(3), cubes=cubes, poly_mesh=poly_mesh)
    triangles = TriangleModel(replace(coat.geometry, bones=[alone]))
    corners = triangles.triangles() - minecraft_space.to_blender(bone.pivot)
    return corners, triangles.uvs


def _reach_any(uvs: Floats, texels: Flags) -> Flags:
    """Return for each triangle whether the box around its UVs has a flagged texel. The texture repeats."""
    size = np.array(texels.shape[::-1])
    scaled = np.nan_to_num(uvs * size).clip(-_FARTHEST_TEXEL, _FARTHEST_TEXEL)
    low = np.floor(scaled.min(axis=1) + _TEXEL_MARGIN).astype(int)
    high = np.clip(np.ceil(scaled.max(axis=1) - _TEXEL_MARGIN).astype(int), low + 1, low + size)
    found = [
        texels[np.ix_(np.arange(top, bottom) % size[1], np.arange(left, right) % size[0])].any()
        for (left, top), (right, bottom) in zip(low, high, strict=True)
    ]
    return np.array(found, dtype=bool)
