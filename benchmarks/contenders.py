"""Each kind of work, as Blockrig, a plain loop and each peer do it. A method takes the scene's object and a file."""

import importlib
import json
import sys
import types
from pathlib import Path

import bpy
import workloads


def load_blockrig():
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
    package = importlib.import_module("support.loading").load_package()
    package.register()
    return package


class Blockrig:
    def __init__(self, _folder):
        self.api = load_blockrig().api

    def prepare(self, work, armature):
        if work in ("unwrap", "fix_uv", "inflate", "snap_to_pixels", "make_cuboid"):
            workloads.select(*armature.children)

    def geometry(self, armature, file):
        self.api.export_geometry(armature, file=file)

    def bedrock_clip(self, armature, file):
        self.api.export_animation(armature, file=file)

    def whole_model(self, armature, file):
        self.api.export(armature, out=file.parent)

    def epic_clip(self, armature, file):
        self.api.export(armature, "epicfight", out=file.parent, geometry=False)

    def skinned_mesh(self, armature, file):
        self.api.export(armature, "epicfight", out=file.parent)

    def check(self, armature, _file):
        assert self.api.check(armature).ok

    def check_files(self, _armature, file):
        assert self.api.check_files(file.parent).ok

    def import_geometry(self, _armature, file):
        self.api.import_files(file)

    def import_clips(self, _armature, file):
        self.api.import_files(sorted(file.parent.glob("*/**/*.json")))

    def __getattr__(self, tool):
        if tool not in ("separate_cubes", "unwrap", "fix_uv", "inflate", "snap_to_pixels", "make_cuboid"):
            raise AttributeError(tool)
        return lambda *_: getattr(bpy.ops.blockrig, tool)()


class PlainLoop:
    """A simple script that touches the same data once through bpy, and checks nothing. It is no lower bound."""

    def __init__(self, _folder):
        pass

    def prepare(self, work, armature):
        pass

    def geometry(self, armature, file):
        meshes = [obj for obj in armature.children if obj.type == "MESH"]
        points = [[(obj.matrix_world @ each.co)[:] for each in obj.data.vertices] for obj in meshes]
        file.write_text(json.dumps([points, [[each.uv[:] for each in obj.data.uv_layers[0].data] for obj in meshes]]))

    def bedrock_clip(self, armature, file):
        scene, poses = bpy.context.scene, []
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)
            poses.append([[part[:] for part in bone.matrix.decompose()] for bone in armature.pose.bones])
        file.write_text(json.dumps(poses))

    def whole_model(self, _armature, _file):
        """Only plays the clip."""
        scene = bpy.context.scene
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)

    def import_geometry(self, _armature, file):
        for bone in json.loads(file.read_text())["minecraft:geometry"][0]["bones"]:
            for cube in bone.get("cubes", ()):
                points = (workloads.CORNERS * cube["size"] + cube["origin"]) / 16
                workloads.link("cube", workloads.mesh_of("cube", points, workloads.FACES, [0] * 48))
        bpy.context.view_layer.update()

    def separate_cubes(self, _obj, _file):
        bpy.ops.mesh.separate(type="LOOSE")

    epic_clip = bedrock_clip
    skinned_mesh = unwrap = geometry


class Mcblend:
    """`folder` holds the package `mcblend`."""

    def __init__(self, folder):
        sys.path.insert(0, str(folder))
        importlib.import_module("mcblend").register()

    def prepare(self, work, armature):
        if work == "bedrock_clip":
            armature.mcblend.animations.add().frame_slice_pattern = "1:"
        if work == "unwrap":
            armature.mcblend.texture_width, armature.mcblend.generate_texture = 128, False

    def geometry(self, _armature, file):
        bpy.ops.mcblend.export_model(filepath=str(file))

    def bedrock_clip(self, _armature, file):
        bpy.ops.mcblend.export_animation(filepath=str(file))

    def import_geometry(self, _armature, file):
        bpy.ops.mcblend.import_model(filepath=str(file))

    def separate_cubes(self, _obj, _file):
        bpy.ops.mcblend.separate_mesh_cubes()

    def unwrap(self, armature, _file):
        bpy.ops.mcblend.map_uv()


class EpicFightAddOn:
    """Its exporter alone is loaded: registering the add-on would go to the network."""

    def __init__(self, folder):
        sys.modules["epic_peer"] = package = types.ModuleType("epic_peer")
        package.__path__ = [str(folder)]
        self._exporter = importlib.import_module("epic_peer.export_mc_json")

    def prepare(self, work, armature):
        pass

    def _save(self, file, **options):
        quiet = types.SimpleNamespace(report=lambda *_: None)
        assert self._exporter.save(quiet, bpy.context, filepath=str(file), **options) == {"FINISHED"}

    def epic_clip(self, _armature, file):
        self._save(file, export_mesh=False, bake_animation=True)

    def skinned_mesh(self, _armature, file):
        self._save(file, export_anim=False)


ALL = {"blockrig": Blockrig, "plain": PlainLoop, "mcblend": Mcblend, "epic": EpicFightAddOn}
