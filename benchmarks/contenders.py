"""Each kind of work, as Blockrig, a plain loop and each peer do it. A method takes the scene's object and a file."""

import importlib
import json
import sys
import tempfile
import types
from array import array
from pathlib import Path

import bpy
import workloads


def load_blockrig(folder=None):
    sys.path.insert(0, str(Path(folder or Path(__file__).parent.parent).resolve() / "tests"))
    package = importlib.import_module("support.loading").load_package()
    package.register()
    return package


class Blockrig:
    """`folder` holds another checkout, or is None for this one."""

    def __init__(self, folder):
        self.api = load_blockrig(folder).api
        # Release 0.1.0 has no cache to switch off.
        self.options = {} if folder else {"cache": False}

    def prepare(self, work, armature):
        if work in ("unwrap", "fix_uv", "inflate", "snap_to_pixels", "make_cuboid"):
            workloads.select(*armature.children)

    def geometry(self, armature, file):
        self.api.export_geometry(armature, file=file, **self.options)

    def bedrock_clip(self, armature, file):
        self.api.export_animation(armature, file=file, **self.options)

    def whole_model(self, armature, file):
        self.api.export(armature, out=file.parent, **self.options)

    def textured_pack(self, armature, file):
        self.api.export(armature, out=file.parent, pack="entity", **self.options)

    baked_pack = textured_pack

    def epic_clip(self, armature, file):
        self.api.export(armature, "epicfight", out=file.parent, geometry=False, **self.options)

    def skinned_mesh(self, armature, file):
        self.api.export(armature, "epicfight", out=file.parent, **self.options)

    def check(self, armature, _file):
        assert self.api.check(armature, **self.options).ok

    def check_files(self, _armature, file):
        assert self.api.check_files(file.parent).ok

    def import_geometry(self, _armature, file):
        self.api.import_files(file)

    def import_clips(self, _armature, file):
        self.api.import_files(sorted(file.parent.glob("*/**/*.json")))

    def import_java_pack(self, _armature, file):
        assert not self.api.import_files(file.parent).findings

    def check_java_pack(self, _armature, file):
        assert not self.api.check_files(file.parent).findings

    def __getattr__(self, tool):
        if tool not in ("separate_cubes", "unwrap", "fix_uv", "inflate", "snap_to_pixels", "make_cuboid"):
            raise AttributeError(tool)
        return lambda *_: getattr(bpy.ops.blockrig, tool)()


class PlainLoop:
    """The least that a script can do to touch the same data once. It checks nothing, and writes no file."""

    def __init__(self, _folder):
        pass

    def prepare(self, work, armature):
        pass

    def geometry(self, armature, _file):
        """Only reads the meshes and their matrices in bulk."""
        objects = bpy.data.objects
        objects.foreach_get("matrix_world", array("f", bytes(64 * len(objects))))
        for mesh in bpy.data.meshes:
            for items, name, code, width in (
                (mesh.vertices, "co", "f", 3),
                (mesh.loops, "vertex_index", "I", 1),
                (mesh.uv_layers[0].uv, "vector", "f", 2),
            ):
                items.foreach_get(name, array(code, bytes(4 * width * len(items))))

    def bedrock_clip(self, _armature, _file):
        """Only plays the clip."""
        scene = bpy.context.scene
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)

    def import_geometry(self, _armature, file):
        """Only makes and links a mesh with an empty UV layer for each cube."""
        corners = workloads.CORNERS.tolist()
        for bone in json.loads(file.read_text())["minecraft:geometry"][0]["bones"]:
            for _ in bone.get("cubes", ()):
                mesh = bpy.data.meshes.new("cube")
                mesh.from_pydata(corners, [], workloads.FACES)
                mesh.uv_layers.new(do_init=False)
                workloads.link("cube", mesh)

    def separate_cubes(self, _obj, _file):
        bpy.ops.mesh.separate(type="LOOSE")

    epic_clip = whole_model = bedrock_clip
    skinned_mesh = unwrap = geometry


class BareBake:
    """One call of Cycles' bake at one sample, on one quad of one colour, into an image as large as our atlas."""

    def __init__(self, _folder):
        self.size = None

    def prepare(self, _work, armature):
        if self.size is None:
            with tempfile.TemporaryDirectory() as folder:
                sys.modules["blockrig"].api.export(armature, out=folder, pack="entity")
                self.size = bpy.data.images.load(f"{folder}/textures/entity/model.png").size[:]
        obj = self.subject(armature)
        target = bpy.data.images.new("target", *self.size, alpha=True)
        for material in obj.data.materials:
            nodes = material.node_tree.nodes
            nodes.active = nodes.new("ShaderNodeTexImage")
            nodes.active.image, nodes.active.select = target, True
        scene = bpy.context.scene
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False

    def subject(self, _armature):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.mesh.primitive_plane_add()
        bpy.context.object.data.materials.append(workloads.new_material("plain")[0])
        return bpy.context.object

    def baked_pack(self, _armature, _file):
        assert bpy.ops.object.bake(type="EMIT", margin=0) == {"FINISHED"}


class BareBakeOfModel(BareBake):
    """The same call on the model's own cubes and materials, which are joined and laid out beforehand."""

    def subject(self, armature):
        workloads.select(*armature.children)
        bpy.ops.object.join()
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.uv.smart_project()
        bpy.ops.object.mode_set(mode="OBJECT")
        return bpy.context.object

    def baked_pack(self, _armature, _file):
        assert bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"}, margin=0) == {"FINISHED"}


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


ALL = {
    "blockrig": Blockrig,
    "plain": PlainLoop,
    "quad": BareBake,
    "joined": BareBakeOfModel,
    "mcblend": Mcblend,
    "epic": EpicFightAddOn,
}
