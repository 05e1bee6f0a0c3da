"""Turns a model's bones, cubes, meshes and locators into a project's groups and elements."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from ...core.cubes.classify import Shapes
from ...core.files.json_read import Json
from ...core.formats.bedrock.dialects import Dialect
from ...core.formats.bedrock.geometry.texels import template_texture
from ...core.formats.bedrock.geometry.write import GeometryWriter, locator_json, unrotated_matrices
from ...core.formats.blockbench.choices import Reader
from ...core.formats.blockbench.identity import TOP, piece_uuid, uuid_for
from ...core.formats.blockbench.read.bones import HANDLE, LOCATOR
from ...core.formats.blockbench.read.outliner import GROUP
from ...core.formats.blockbench.readers import suits_model_engine
from ...core.formats.blockbench.write import elements
from ...core.formats.blockbench.write.items import Item, Kind, converted
from ...core.model.model import Part
from ...core.motion.skeleton import Skeleton
from ...core.render import png
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene import settings as stored_settings
from ...scene.rig import Rig
from ..bedrock.converted import read_back
from ..settings import ExportSettings
from .converted import Converted
from .edits import Edits
from .textures import PaintedModel, texture_item

_MOST_LISTED = 5


class NodeWriter:
    """Adds the nodes of one model to a result. `about_shapes` has the findings that concern its objects."""

    def __init__(
        self,
        result: Converted,
        rig: Rig,
        painted: PaintedModel,
        skeleton: Skeleton,
        bone_uuids: Mapping[str, str],
        about_shapes: Report,
    ) -> None:
        self._result, self._rig, self._painted, self._skeleton = result, rig, painted, skeleton
        self._model = painted.model
        self._bone_uuids = bone_uuids
        self._about_shapes = about_shapes
        self._unrotated = dict(zip(skeleton.bones, unrotated_matrices(skeleton), strict=True))
        self._objects = {obj.name: obj for obj in rig.armature.children_recursive}
        self._edits = Edits(result, painted, self._unrotated, bone_uuids) if result.original else None
        self._uuids = self._object_uuids()
        self._counts: dict[str, int] = defaultdict(int)

    def add_all(
        self, dialect: Dialect, outline: list[Json], shapes: Shapes, settings: ExportSettings, report: Report
    ) -> None:
        """Add all groups and elements, and what has changed about the imported ones."""
        result, painted = self._result, self._painted

        def face_fields(part: Part, polygon: int) -> Json:
            return {"texture": painted.texture_of(part, polygon)}

        writer = GeometryWriter(
            replace(self._model, locators=()), dialect, settings.fix, self._about_shapes, face_fields=face_fields
        )
        geometry = writer.geometry("geometry.project", self._skeleton, outline, shapes)
        plain_texture = self._add_template(geometry, report)
        for index, bone in zip(self._skeleton.bones, geometry["bones"], strict=True):
            uuid = self._bone_uuids[bone["name"]]
            group = Item(
                Kind.NODE, elements.group_fields(bone), GROUP, self._bone_uuids.get(bone.get("parent", ""), "")
            )
            is_handle = result.original and uuid in result.original.bones and result.original.bones[uuid].type == HANDLE
            if not is_handle or any(self._model.bones[each].parent == index for each in self._skeleton.bones):
                result.items[uuid] = group
            if self._edits:
                self._edits.note_group(uuid, group)
            if settings.geometry:
                self._add_shapes(index, bone, shapes, plain_texture)
        for locator in self._model.locators if settings.geometry else ():
            fields = elements.locator_fields(locator.name, locator_json(locator, self._unrotated[locator.bone]))
            self._add(locator.object, locator.bone, LOCATOR, fields)
        if self._edits:
            self._edits.note_objects(self._objects, self._uuids, self._counts, settings.geometry)
            self._add_cubes_without_faces(report)
        self._hold_findings(shapes, report)
        if result.reader is Reader.MODEL_ENGINE:
            self._give_turned_cubes_groups(report)

    def leave_the_top_as_it_is(self, is_animated: Collection[str]) -> None:
        """Keep the elements that were in no group out of one, unless their bone now has work to do."""
        result = self._result
        top = result.items.get(TOP)
        if top is None or result.original is None or TOP in result.original.entries or TOP in is_animated:
            return
        has_groups = any(item.type == GROUP and item.parent == TOP for item in result.items.values())
        if not (has_groups or top.parent or any(top.fields["rotation"])):
            result.changes = {
                uuid: replace(item, parent="") if item.parent == TOP else item for uuid, item in result.changes.items()
            }
            result.changes[TOP] = replace(top, fields={})

    def _object_uuids(self) -> dict[str, str]:
        """Return the UUID of each object. Of an imported object and its copies, one that is unedited keeps it."""
        names = {
            *self._objects,
            *(part.name for part in self._model.parts),
            *(each.object for each in self._model.locators),
        }
        imported = {name: stored_settings.of_object(obj).project_uuid for name, obj in self._objects.items()}
        unedited = self._edits.unedited_objects(imported) if self._edits else ()
        in_order = sorted(names, key=lambda name: (name not in unedited, name))
        return self._result.uuids_for("element", ((name, imported.get(name, "")) for name in in_order))

    def _add_template(self, geometry: Json, report: Report) -> str | None:
        """Give a model without any paint a texture to paint on, and return its UUID."""
        result, model = self._result, self._model
        if result.original or result.shown_texture or not model.parts:
            return None
        uuid = result.shown_texture = uuid_for(result.name, "texture", model.name)
        content = png.encode_png(template_texture(read_back(geometry, "geometry.project")))
        result.items[uuid] = texture_item(Path(model.name).name, content, model.texture_size, 0)
        template = '"{armature}" has no image, so the project gets a template with a colour for each side.'
        remedy = "Paint on it in Blockbench, or click Unwrap in the Tools panel and paint in Blender."
        report.add(
            codes.TEMPLATE_TEXTURE(template, args={"armature": model.armature}, remedy=remedy, object=model.armature)
        )
        return uuid

    def _add_shapes(self, index: int, bone: Json, shapes: Shapes, plain_texture: str | None) -> None:
        placed = shapes.cuboids.get(index, [])
        textures = [plain_texture or self._painted.texture_of(each.part, each.cuboid.polygons[0]) for each in placed]
        for each, fields in zip(
            placed, elements.cubes_fields(bone.get("cubes", []), textures, bone["pivot"]), strict=True
        ):
            self._add(each.part.name, index, "cube", fields)
        by_part = defaultdict(list)
        for island in shapes.poly_mesh_islands.get(index, ()):
            by_part[island.part].append(island)
        for part, islands in by_part.items():

            def texture_of(polygon: int, part: Part = part) -> str | None:
                return plain_texture or self._painted.texture_of(part, polygon)

            self._add(
                part.name,
                index,
                "mesh",
                elements.mesh_fields(islands, self._unrotated[index], self._model.texture_size, texture_of),
            )

    def _add(self, name: str, bone: int, kind: str, fields: Json) -> None:
        """Add an element of the object `name`. The first has the object's own UUID."""
        number, uuid = self._counts[name], self._uuids[name]
        self._counts[name] += 1
        is_hidden = bool(self._edits and name in self._objects and self._edits.stays_hidden(uuid, self._objects[name]))
        fields = {"name": elements.without_number(name)} | fields | {"visibility": not is_hidden}
        parent = self._bone_uuids[self._model.bones[bone].name]
        self._result.items[piece_uuid(uuid, number)] = Item(Kind.NODE, fields, kind, parent)

    def _add_cubes_without_faces(self, report: Report) -> None:
        """Give a new project the imported cubes that draw nothing, such as the hit box for a server plugin."""
        result = self._result
        assert result.original
        names = {uuid: name for name, uuid in self._uuids.items() if name in self._objects}
        for shape in result.original.shapes:
            uuid, entry = shape.entry.uuid, shape.entry
            if shape.box and not shape.polygons and entry.is_exported and uuid in names and shape.bone in result.items:
                cube = Item(Kind.NODE, {"rotation": [0, 0, 0]} | entry.node.without(("uuid",)), entry.type, shape.bone)
                result.items[uuid] = converted(cube, result.original.header, result.header)
                about_it = (codes.OBJECTS_IGNORED.name, names[uuid])
                report.findings = [each for each in report.findings if (each.code, each.object) != about_it]

    def _hold_findings(self, shapes: Shapes, report: Report) -> None:
        """Report the findings about shapes. Those of an object wait until it is known whether that is written anew."""
        for finding in self._about_shapes.findings:
            if finding.code == codes.POLY_MESH_DEPRECATED.name:
                if self._result.reader is not Reader.ANY:
                    continue
                template = '"{part}" is written as a mesh, which ModelEngine and BetterModel do not draw.'
                remedy = "For those, click Cubify in the Tools panel. Blockbench and Figura do draw it."
                finding = codes.READER_DIFFERS(
                    template, args={"part": finding.object}, remedy=remedy, object=finding.object
                )
            if finding.object in self._uuids:
                self._result.if_written(self._uuids[finding.object], [finding])
            else:
                report.add(finding)

    def _give_turned_cubes_groups(self, report: Report) -> None:
        result = self._result
        names = {item.name.lower() for item in result.items.values() if item.type == GROUP}
        cubes = [
            (uuid, item)
            for uuid, item in result.items.items()
            if item.type == "cube" and not suits_model_engine(item.fields["rotation"])
        ]
        for uuid, cube in cubes:
            name = next(each for number in range(1, len(result.items) + 1) if (each := f"turned_{number}") not in names)
            names.add(name)
            own = uuid_for(uuid, GROUP)
            placement = {key: cube.fields[key] for key in ("origin", "rotation")}
            result.items[own] = Item(
                Kind.NODE, result.items[cube.parent].fields | {"name": name} | placement, GROUP, cube.parent
            )
            result.items[uuid] = replace(cube, fields=cube.fields | {"rotation": [0, 0, 0]}, parent=own)
            if self._edits and uuid in result.changes:
                self._edits.note_new_fields(uuid)
        if cubes:
            template = (
                "ModelEngine cannot turn these cubes as they are turned, so each has a group of its own: {names}."
            )
            report.add(
                codes.READER_NOTE(template, args={"names": listed((cube.name for _, cube in cubes), _MOST_LISTED)})
            )
