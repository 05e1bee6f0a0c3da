"""The operators for models and motion from other tools: Retarget, Cubify, Rig from Objects, Turn Around."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.report.findings import Report
from ...core.steps import Steps
from ...scene import armatures, settings
from ..base import (
    ModelOperator,
    OperatorResult,
    Tool,
    ToolResult,
    report_findings,
    require,
    selected_objects,
    shown_armature,
    without_repeats,
)
from ..long_work import LongWork
from ..texts import translated, with_count


def _retargeting_of(context: Context) -> Any:
    return settings.of_model(shown_armature(context)).retargeting


def _mapping_of(stored: Any) -> dict[str, Any]:
    from ...core.retarget.bone_map import Row, as_json

    return as_json([Row(pair.name, pair.source, pair.target) for pair in stored.pairs])


class _WithSource(ModelOperator):
    """An operator that needs the Source of the Retarget panel."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if not (context and super().poll(context)):
            return False
        return require(cls, armatures.armature_of(_retargeting_of(context).source), "Choose an armature as the Source")

    def show_map(self, context: Context, mapping: dict[str, Any]) -> int:
        """Fill the panel with the map that is found and then corrected, and return how many pairs it has."""
        from ...importers.retarget import found_map

        stored = _retargeting_of(context)
        rows = found_map(stored.source, shown_armature(context), mapping)
        stored.pairs.clear()
        for row in rows:
            pair = stored.pairs.add()
            pair.name, pair.source, pair.target = row.part, row.source, row.target
        return sum(bool(row.source and row.target) for row in rows)


class _WithFile:
    """An operator that asks for a file first."""

    if TYPE_CHECKING:
        filepath: str
    else:
        filepath: StringProperty(
            name="File Path", description="The file to read or to write", subtype="FILE_PATH", options={"SKIP_SAVE"}
        )

    @property
    def path(self) -> Path:
        """The chosen file."""
        return Path(bpy.path.abspath(self.filepath)).absolute()

    def invoke(self, context: Any, _event: Event | None) -> OperatorResult:
        """Open the file browser."""
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class _Retargeting(LongWork):
    """An operator that retargets clips outside Edit mode. A subclass defines `retarget`."""

    def retarget(self, context: Context) -> Steps[Report]:
        """Return the work."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        return self.start(context, "Retargeting", self._outside_edit_mode(), self._show)

    def _outside_edit_mode(self) -> Steps[Report]:
        from ...scene import temporary

        with temporary.out_of_edit_mode():
            return (yield from self.retarget(bpy.context))

    def _show(self, _context: Context, report: Report) -> OperatorResult:
        return report_findings(self, without_repeats(report.findings), "Retargeted the clips")


class BLOCKRIG_OT_retarget(_Retargeting, _WithSource):
    """Give this model all the clips of the Source"""

    bl_idname = "blockrig.retarget"
    bl_label = "Retarget"
    bl_options = {"REGISTER", "UNDO"}

    def retarget(self, context: Context) -> Steps[Report]:
        from ... import api

        stored = _retargeting_of(context)
        bones = armatures.data_of(armatures.choose(stored.source)).bones
        named = [pair.source for pair in stored.pairs if pair.source]
        # The map may be that of an earlier Source.
        if sum(name in bones for name in named) <= len(named) / 2:
            self.show_map(context, {})
        return api.retarget_steps(stored.source, shown_armature(context), None, _mapping_of(stored), stored.in_place)


class BLOCKRIG_OT_retarget_file(_WithFile, _Retargeting, ModelOperator):
    """Give this model the clips of an FBX, glTF, BVH or .blend file, or Bedrock or Epic Fight clips"""

    bl_idname = "blockrig.retarget_file"
    bl_label = "Retarget a File"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        in_place: bool
    else:
        in_place: BoolProperty(name="In Place", description="Take the travel out, for clips that the game moves along")
        filter_glob: StringProperty(
            default="*.fbx;*.glb;*.gltf;*.bvh;*.blend;*.json;*.zip;*.jar;*.mcpack;*.bbmodel", options={"HIDDEN"}
        )

    def retarget(self, context: Context) -> Steps[Report]:
        from ... import api

        return api.retarget_steps(self.path, shown_armature(context), in_place=self.in_place)


class BLOCKRIG_OT_find_bones(Tool, _WithSource):
    """Show which bone of the Source moves which bone of this model, so that you can correct it"""

    bl_idname = "blockrig.find_bones"
    bl_label = "Find Bones"

    def run(self, context: Context) -> ToolResult:
        return with_count(self.show_map(context, {}), "Found {count} pair", "Found {count} pairs"), []


class BLOCKRIG_OT_add_bone_pair(Tool, ModelOperator):
    """Add a pair of bones that are no part of a humanoid, as for a tail or for an animal"""

    bl_idname = "blockrig.add_bone_pair"
    bl_label = "Add Pair"

    def run(self, context: Context) -> ToolResult:
        stored = _retargeting_of(context)
        stored.pairs.add()
        stored.active_pair = len(stored.pairs) - 1
        return "Choose its two bones", []


class BLOCKRIG_OT_load_bone_map(_WithFile, Tool, _WithSource):
    """Read the map from a JSON file"""

    bl_idname = "blockrig.load_bone_map"
    bl_label = "Load Map"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> ToolResult:
        from ...core.files import json_read

        return with_count(
            self.show_map(context, json_read.read(self.path).content), "Loaded {count} pair", "Loaded {count} pairs"
        ), []


class BLOCKRIG_OT_save_bone_map(_WithFile, Tool, ModelOperator):
    """Write the map into a JSON file, for other models and for --map"""

    bl_idname = "blockrig.save_bone_map"
    bl_label = "Save Map"
    bl_options: set[Any] = set()

    if not TYPE_CHECKING:
        check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def run(self, context: Context) -> ToolResult:
        from ...core.files import json_write
        from ...core.files.file_set import PreparedFiles
        from ...core.report.findings import Report
        from ...importers.retarget import found_map

        path = self.path.with_suffix(".json")
        stored = _retargeting_of(context)
        mapping = _mapping_of(stored)
        # Another model has other bones, so the file names only those that the user has chosen.
        for row in found_map(stored.source, shown_armature(context), {}) if stored.source else ():
            if row.part in mapping and mapping[row.part][1] == row.target:
                mapping[row.part] = mapping[row.part][0]
        content = json_write.encode(mapping)
        return translated("Wrote {name}", name=path.name), PreparedFiles(Report(), {path: content}).commit().findings


class BLOCKRIG_OT_rig_from_objects(Tool):
    """Build an armature for meshes and Empties that have none. Their origins become pivots, and their keys clips"""

    bl_idname = "blockrig.rig_from_objects"
    bl_label = "Rig from Objects"

    def run(self, context: Context) -> ToolResult:
        armature, findings = _rig(context, selected_objects(context))
        return with_count(len(armatures.data_of(armature).bones), "Built {count} bone", "Built {count} bones"), findings


class BLOCKRIG_OT_cubify(Tool):
    """Turn the selected meshes, or all of the model's, into painted cubes. The meshes stay in the file, hidden"""

    bl_idname = "blockrig.cubify"
    bl_label = "Cubify"

    if TYPE_CHECKING:
        max_cubes: int
    else:
        max_cubes: IntProperty(
            name="Most Cubes",
            description="The largest number of cubes to make",
            default=100,
            min=1,
            soft_max=300,
            max=2000,
        )

    def run(self, context: Context) -> ToolResult:
        from ...scene.build.objects import select_only
        from ...scene.tools.cubify import cubify

        meshes, findings = [obj for obj in selected_objects(context) if obj.type == "MESH"], list[Any]()
        if (meshes and not any(map(armatures.armature_of, meshes))) or not bpy.data.armatures:
            armature, findings = _rig(context, meshes, is_selection_meant=True)
        else:
            armature = armatures.model_of_selection(context)
        cubes, warnings = cubify(armature, meshes, self.max_cubes)
        select_only(armature)
        return with_count(len(cubes), "Made {count} cube", "Made {count} cubes"), [*findings, *warnings]


class BLOCKRIG_OT_turn_around(Tool, ModelOperator):
    """Let the model and all its clips face the other way. Epic Fight's front is the opposite of Bedrock's"""

    bl_idname = "blockrig.turn_around"
    bl_label = "Turn Around"

    def run(self, context: Context) -> ToolResult:
        from ...scene.rigging.turn_around import turn_around

        turn_around(shown_armature(context))
        return "Turned the model and its clips around", []


def _rig(context: Context, selected: list[Object], is_selection_meant: bool = False) -> tuple[Object, list[Any]]:
    from ...scene.rigging import build

    assert context.scene
    # The last object that was added is always selected, which does not say that it is the whole model.
    is_meant = is_selection_meant or len(selected) > 1 or bool(armatures.models_in(context.scene))
    return build.rig_for_good(build.loose_objects(selected if is_meant else []))


CLASSES = (
    *(BLOCKRIG_OT_retarget, BLOCKRIG_OT_retarget_file, BLOCKRIG_OT_find_bones, BLOCKRIG_OT_add_bone_pair),
    *(BLOCKRIG_OT_load_bone_map, BLOCKRIG_OT_save_bone_map, BLOCKRIG_OT_rig_from_objects, BLOCKRIG_OT_cubify),
    BLOCKRIG_OT_turn_around,
)
