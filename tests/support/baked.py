"""Compares the colours of an exported pack with those that Cycles renders for the scene, ray by ray."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from blockrig import api
from support import bedrock_game, scenes
from support.exports import read_json
from support.painting import read_picture

SIZE = 48
VIEWS = [(0.53, -0.71, 0.47), (-0.61, 0.57, -0.43)]


class Pack:
    """`triangles` has x, y, z in blocks and then u and v from the top left, for each corner."""

    def __init__(self, armature, folder, to="bedrock", pack="entity", **options):
        self.folder = folder
        self.report = api.export(armature, to, out=folder, pack=pack, **options)
        self.warnings = {finding.code for finding in self.report.warnings}
        paths = [path for path in sorted(folder.rglob("textures/**/*.png")) if "items" not in path.parts]
        self.pictures = {path.stem: read_picture(path) for path in paths}
        self.picture = next(iter(self.pictures.values()), None)
        if to in ("bedrock", "geckolib"):
            self.geometry = read_json(next(folder.rglob("*.geo.json")))["minecraft:geometry"][0]
            self.cubes = [cube for bone in self.geometry["bones"] for cube in bone.get("cubes", ())]
            self.triangles = _of_geometry(self.geometry)
        else:
            (mesh,) = (path for path in folder.rglob("assets/*/animmodels/**/*.json") if "vertices" in read_json(path))
            self.triangles = _of_skinned_mesh(read_json(mesh)["vertices"])

    def seen(self, origins, direction):
        """The texel that each ray meets first, or NaN."""
        corners = self.triangles[..., :3]
        spans = np.stack([corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]], axis=2)
        systems = np.concatenate([spans, np.broadcast_to(-direction[:, None], (len(spans), 3, 1))], axis=2)
        s, t, depth = np.einsum("tij,rtj->irt", np.linalg.pinv(systems), origins[:, None] - corners[:, 0])
        depth = np.where((s >= 0) & (t >= 0) & (s + t <= 1), depth, np.inf)
        rays, hit = np.arange(len(origins)), depth.argmin(axis=1)
        a, b, c = self.triangles[hit, :, 3:].transpose(1, 0, 2)
        uvs = a + s[rays, hit, None] * (b - a) + t[rays, hit, None] * (c - a)
        size = np.array(self.picture.shape[1::-1])
        columns, rows = np.floor(uvs * size).astype(int).clip(0, size - 1).T
        return np.where(np.isfinite(depth[rays, hit])[:, None], self.picture[rows, columns], np.nan)


def _of_geometry(geometry):
    size = geometry["description"]["texture_width"], geometry["description"]["texture_height"]
    quads = [corners / (16, 16, 16, *size) for _, corners in bedrock_game.faces(geometry)]
    for mesh in (bone["poly_mesh"] for bone in geometry["bones"] if "poly_mesh" in bone):
        for indices in np.array(mesh["polys"]):
            points = np.array(mesh["positions"])[indices[:, 0]] @ bedrock_game.TO_BLENDER[:3, :3].T
            quads.append(np.hstack([points, np.array(mesh["uvs"])[indices[:, 2]] * (1, -1) + (0, 1)]))
    triangles = np.array(quads)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 5)
    return triangles[(triangles[:, 1] != triangles[:, 2]).any(axis=1)]


def _of_skinned_mesh(vertices):
    points, uvs = np.reshape(vertices["positions"]["array"], (-1, 3)), np.reshape(vertices["uvs"]["array"], (-1, 2))
    corners = np.concatenate([part["array"] for part in vertices["parts"].values()]).reshape(-1, 3, 3)
    return np.concatenate([points[corners[..., 0]], uvs[corners[..., 1]]], axis=2)


def _emit(input_name):
    """Makes each material emit one input of its Principled BSDF."""
    for material in bpy.data.materials:
        tree = material.node_tree
        source = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs[input_name]
        emission = tree.nodes.new("ShaderNodeEmission")
        if source.is_linked:
            output = source.links[0].from_socket
            tree.links.new(output, emission.inputs[0])
        else:
            emission.inputs[0].default_value = np.ones(4) * source.default_value
        tree.links.new(emission.outputs[0], tree.get_output_node("ALL").inputs[0])


def _render():
    scene = bpy.context.scene
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        return read_picture(scene.render.filepath).reshape(-1, 4)


def assert_looks_as_rendered(pack, tolerance=1.5):
    """This changes the scene. `tolerance` is in 255ths, and a few rays may graze the edge of a texel."""
    scene = bpy.context.scene
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    # With its alpha in no use, as in the pass for the colour, Cycles would multiply an image's colour by it.
    for image in bpy.data.images:
        if image.has_data and min(image.pixels[:][3::4]) < 1:
            image.alpha_mode = "CHANNEL_PACKED"
    points = pack.triangles[..., :3].reshape(-1, 3)
    centre, width = (points.min(axis=0) + points.max(axis=0)) / 2, np.linalg.norm(np.ptp(points, axis=0))
    scene.camera = camera = scenes.link("camera", bpy.data.cameras.new("camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", width
    for view in VIEWS:
        rotation = Vector(view).to_track_quat("Z", "Y")
        right, up, back = np.array(rotation.to_matrix(), dtype=float).T
        camera.location, camera.rotation_euler = centre + back * width, rotation.to_euler()
        down, across = ((np.indices((SIZE, SIZE)).reshape(2, -1, 1) + 0.5) / SIZE - 0.5) * width
        seen = pack.seen(centre + back * width + across * right - down * up, -back)
        _emit("Base Color")
        rendered = _render()
        _emit("Alpha")
        linear = rendered[:, :3].clip(0, 1)
        colours = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
        expected = np.hstack([colours, _render()[:, :1].clip(0, 1)])
        is_hit = rendered[:, 3] > 0.5
        assert is_hit.sum() > 100
        errors = 255 * np.abs(seen - expected)[is_hit].max(axis=1)
        assert (errors <= tolerance).mean() > 0.96, np.nanpercentile(errors, [50, 90, 96])
