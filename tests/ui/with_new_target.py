"""Run as a program: adds one row to each table, enables the add-on, and writes what the interface then offers.

The new family has an exporter, but no operators and no panels.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from support import loading

blockrig = loading.load_package()
bpy = sys.modules["bpy"]


class BoneListExporter:
    """Writes the names of the bones into one file."""

    def convert(self, target, rig, settings, report):
        return list(rig.armature.data.bones.keys())

    def write(self, converted, files, report):
        path = files.path_for("bones.json")
        files.existing(path)
        files.put(path, {"bones": converted})


class BoneListSource:
    """Claims no file, and so finds no fault."""

    def identify(self, given):
        return None

    def check_pack(self, request):
        return ()


def add_family():
    targets = import_module("blockrig.core.targets")
    targets.TARGETS["bone_list"] = targets.Target(
        id="bone_list",
        number=77,
        label="Bone List",
        description="A list of bones",
        family="bone_list",
        front="+X",
        features=targets.Feature(0),
    )
    sources = import_module("blockrig.core.sources")
    sources.SOURCES += (sources.SourceRow(family="bone_list", suffixes=(".bones",)),)
    exporter = ModuleType("blockrig.exporters.bone_list")
    exporter.EXPORTER = BoneListExporter()
    sys.modules[exporter.__name__] = exporter
    source = ModuleType("blockrig.core.formats.bone_list.source")
    source.SOURCE = BoneListSource()
    sys.modules[source.__name__] = source


def latest_codes():
    report = import_module("blockrig.operators.results").latest().report
    return [finding.code for finding in report.findings]


def export_collection(armature, path):
    collection = bpy.data.collections.new("model")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(armature)
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["model"]
    bpy.ops.collection.exporter_add(name="BLOCKRIG_FH_pack")
    properties = collection.exporters[0].export_properties
    properties.filepath = str(path)
    properties.target = "bone_list"
    bpy.ops.collection.export_all()


def observe():
    from support import drawing, motions, scenes

    scenes.reset()
    armature = motions.swinging()
    model = armature.data.blockrig
    model.target = "bone_list"
    model.folder = str(Path("button").resolve())
    scenes.select(armature.children[0])

    seen = {"sidebar": drawing.sidebar(), "targets": {}, "codes": {}}
    seen["stored_targets"] = {item.identifier: item.value for item in model.bl_rna.properties["target"].enum_items}
    for name in dir(bpy.ops.blockrig):
        properties = drawing.operator_type(f"blockrig.{name}").properties
        if "target" in properties:
            seen["targets"][name] = properties["target"].enum_items.keys()
    seen["import_filter"] = drawing.operator_type("blockrig.import_files").properties["filter_glob"].default
    seen["dropped"] = bpy.types.BLOCKRIG_FH_import.bl_file_extensions

    bpy.ops.blockrig.check()
    seen["codes"]["check"] = latest_codes()
    bpy.ops.blockrig.export()
    seen["codes"]["button"] = latest_codes()
    export_collection(armature, Path("collection/any.json").resolve())
    seen["codes"]["collection"] = latest_codes()
    return seen


add_family()
blockrig.register()
Path("seen.json").write_text(json.dumps(observe()), encoding="utf-8")
