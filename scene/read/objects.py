"""Reads the members of a model as its parts and locators."""

from typing import Any

import bpy
from bpy.types import Depsgraph, Object

from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, floats, is_in_range
from ...core.model.model import Locator, Model, Part
from ...core.report import codes
from ...core.report.findings import Report
from .. import settings
from ..armatures import scene_of
from ..bake.mesh_inputs import Instance, ShadingReader
from . import meshes
from .members import SHAPE_TYPES, Member, is_locator, locator_name


class ObjectReader:
    """Collects `parts` and `locators` in model space.

    An object without faces is passed over. An object with a number that is out of range is reported and left out.
    """

    def __init__(self, model: Model, from_world: Floats, report: Report, with_skin: bool) -> None:
        """`model` needs only its bones. `from_world` is the 4x4 matrix from world space to model space."""
        self._model = model
        self._from_world = from_world
        self._report = report
        self._with_skin = with_skin
        self._shadings: ShadingReader | None = None
        self.parts: list[Part] = []
        self.locators: list[Locator] = []

    def add_static(self, members: list[Member], matrices: Floats) -> None:
        """Read members that `model_fast` found static. `matrices` is in model space, with the shape (members, 4, 4)."""
        can_read_together = is_in_range(matrices) and not self._with_skin
        is_unmirrored = rotations.determinants(matrices[:, :3, :3]) > 0
        together = []
        for index, member in enumerate(members):
            mesh = member.obj.data
            if mesh is None:
                self._add_locator(member, matrices[index])
            elif can_read_together and is_unmirrored[index]:
                together.append(index)
            else:
                self._add_part(member, member.obj, mesh, matrices[index])
        if together:
            self._add_parts_together([members[index] for index in together], matrices[together])

    def add_evaluated(self, members: list[Member], depsgraph: Depsgraph) -> None:
        """Read members as `depsgraph` has evaluated them, with their modifiers, constraints and instances."""
        for member in members:
            evaluated = member.obj.evaluated_get(depsgraph)
            if member.obj.type in SHAPE_TYPES:
                self._add_evaluated_part(member, evaluated, floats(evaluated.matrix_world))
            elif is_locator(member) and member.obj.instance_type == "NONE":
                self._add_locator(member, self._from_world @ floats(evaluated.matrix_world))
        self._add_instances(members, depsgraph)

    def _add_instances(self, members: list[Member], depsgraph: Depsgraph) -> None:
        """Add a part for each mesh that a member instances, as a collection instance or geometry nodes do."""
        by_object: dict[object, Member] = {member.obj: member for member in members}
        for instance in depsgraph.object_instances:
            instanced, instancer = instance.object, instance.parent
            if not (instance.is_instance and instanced and instancer):
                continue
            if instanced.type != "MESH" or instanced.hide_render:
                continue
            # The mesh that Blender makes of a curve or a text shows up here too, and has been read already.
            if instancer.type != "MESH" and instanced.original == instancer.original:
                continue
            member = by_object.get(instancer.original)
            if member:
                details = Instance(instancer, instance.random_id)
                self._add_evaluated_part(member, instanced, floats(instance.matrix_world), details)

    def _add_locator(self, member: Member, matrix: Floats) -> None:
        if not member.bone or not self._check_range(member.name, matrix):
            return
        stored = settings.of_object(member.obj)
        locator = Locator(
            name=locator_name(member.obj),
            object=member.name,
            bone=self._model.bone_index[member.bone],
            matrix=matrix,
            ignore_inherited_scale=stored.ignore_inherited_scale,
            foreign=settings.parse_stored_json(stored.foreign, member.name),
        )
        self.locators.append(locator)

    def _add_evaluated_part(
        self, member: Member, evaluated: Object, world: Floats, instance: Instance | None = None
    ) -> None:
        mesh = evaluated.data if isinstance(evaluated.data, bpy.types.Mesh) else evaluated.to_mesh()
        self._add_part(member, evaluated, mesh, self._from_world @ world, instance)

    def _add_part(
        self, member: Member, obj: Object, mesh: Any, matrix: Floats, instance: Instance | None = None
    ) -> None:
        """Add a part for `mesh`. `obj` has its materials: the member's object, its evaluated copy or an instance."""
        if not self._check_range(member.name, matrix) or not mesh or not mesh.polygons:
            return
        part = meshes.read_part(member, mesh, matrix, self._model, self._with_skin, obj)
        if self._check_part(part):
            self._add_shadings(part, obj, mesh, instance)
            self.parts.append(part)

    def _add_parts_together(self, members: list[Member], matrices: Floats) -> None:
        parts = meshes.read_parts_together(members, matrices, self._model)
        all_in_range = _shared_arrays_are_in_range(parts)
        for member, part in zip(members, parts, strict=True):
            if len(part.mesh.corners) and (all_in_range or self._check_part(part)):
                if part.material_ids:
                    self._add_shadings(part, member.obj)
                self.parts.append(part)

    def _add_shadings(self, part: Part, obj: Object, mesh: Any = None, instance: Instance | None = None) -> None:
        """Give the part its materials, and what they read. Without `mesh`, the part is the object's own mesh."""
        if self._shadings is None:
            armature = bpy.data.objects[self._model.armature]
            self._shadings = ShadingReader(self._from_world, scene_of(armature).frame_start)
        if self._shadings.add_shadings(part):
            self._shadings.add_inputs(part, obj, mesh or obj.data, instance)

    def _check_part(self, part: Part) -> bool:
        """Return whether the part's positions and UVs are in range, and report an error if they are not."""
        if not self._check_range(part.name, part.mesh.positions):
            return False
        return part.mesh.uvs is None or self._check_range(part.name, part.mesh.uvs)

    def _check_range(self, name: str, values: Floats) -> bool:
        """Return whether these values of the object `name` are in range, and report an error if they are not."""
        if is_in_range(values):
            return True
        template = (
            'The transform, a vertex or a UV of "{object}" has a value that is a million or more, or is not a number.'
        )
        remedy = "Correct the object's Location, Rotation and Scale, or delete the stray vertex, or unwrap it again."
        self._report.add(codes.NOT_FINITE(template, args={"object": name}, remedy=remedy, object=name))
        return False


def _shared_arrays_are_in_range(parts: list[Part]) -> bool:
    """Return whether the arrays that these parts' positions and UVs are slices of are in range.

    This is far faster than checking thousands of parts one by one.
    """
    shared = {}
    for part in parts:
        for array in (part.mesh.positions, part.mesh.uvs):
            if array is not None:
                shared[id(array.base)] = array.base
    return all(array is not None and is_in_range(array) for array in shared.values())
