"""Two pictures of one model: Blender's unlit render, and our rasterizer's drawing of the exported pack.

Both are RGBA in linear light. The pack is read here, without the add-on's readers.
"""

import bpy
import numpy as np
from mathutils import Matrix

from blockrig.core.render import rasterizer

from . import bedrock_game, painting, scenes
from .exports import read_json

SIZE = 168
PIXELS_A_TEXEL = 6
CENTRE = np.array([0, 0, 0.5])
VIEWS = ((35, 25), (215, -25))
"""Headings and pitches that together see all six sides of a cube."""
QUAD = [[0, 1, 2], [0, 2, 3]]


def to_linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055)


def _make_unlit(tree, culls):
    """Puts an emission of the base colour, with the same alpha, in the place of each Principled BSDF."""
    for shader in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        kinds = ("Emission", "BsdfTransparent", "MixShader", "Math", "NewGeometry")
        glow, clear, mix, alpha, geometry = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
        alpha.operation, alpha.use_clamp, alpha.inputs[1].default_value = "SUBTRACT", True, 0
        for old, new in ((shader.inputs["Base Color"], glow.inputs[0]), (shader.inputs["Alpha"], alpha.inputs[0])):
            new.default_value = old.default_value
            for link in old.links:
                tree.links.new(link.from_socket, new)
        if culls:
            tree.links.new(geometry.outputs["Backfacing"], alpha.inputs[1])
        for node, socket in zip((alpha, clear, glow), mix.inputs, strict=True):
            tree.links.new(node.outputs[0], socket)
        for socket in [link.to_socket for link in shader.outputs[0].links]:
            tree.links.new(mix.outputs[0], socket)


def rendered(folder, culls=False):
    """One picture for each view. It rewires the materials, so export first. `culls` hides the backs of faces."""
    for material in bpy.data.materials:
        if material.node_tree:
            _make_unlit(material.node_tree, culls)
    scene = bpy.context.scene
    scene.camera = scenes.link("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", SIZE / PIXELS_A_TEXEL / 16
    render, cycles = scene.render, scene.cycles
    render.engine, render.film_transparent, render.use_persistent_data = "CYCLES", True, True
    render.resolution_x = render.resolution_y = SIZE
    render.image_settings.file_format, render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    render.filepath = str(folder / "render.exr")
    cycles.samples, cycles.use_denoising, cycles.filter_width = 1, False, 0.01
    # With one sample, no ray may be ended at random behind a see-through face.
    cycles.min_transparent_bounces = cycles.transparent_max_bounces = 64
    pictures = []
    for heading, pitch in VIEWS:
        axes = rasterizer.View([], heading, pitch=pitch).axes
        scene.camera.matrix_world = Matrix.LocRotScale(CENTRE + 5 * axes[:, 2], Matrix(axes.tolist()), None)
        bpy.ops.render.render(write_still=True)
        picture = painting.read_picture(render.filepath)
        picture[..., :3] /= np.maximum(picture[..., 3:], 1e-6)
        pictures.append(picture)
    return np.array(pictures)


def drawn(surfaces):
    views = [rasterizer.View(surfaces, heading, pitch=pitch, is_lit=False) for heading, pitch in VIEWS]
    return np.array([rasterizer.draw_view(view, SIZE, CENTRE @ view.axes, 16 * PIXELS_A_TEXEL) for view in views])


def wrong_pixels(render, drawing, tolerance, reach=1):
    """How many pixels of the drawing have no pixel of the render within `reach` that is within `tolerance` in sRGB."""
    render, drawing = (
        np.concatenate([to_srgb(each[..., :3].clip(0, 1)) * each[..., 3:], each[..., 3:]], axis=-1)
        for each in (render, drawing)
    )
    shifts = [(down, across) for down in range(-reach, reach + 1) for across in range(-reach, reach + 1)]
    errors = [np.abs(np.roll(render, shift, axis=(1, 2)) - drawing).max(axis=-1) for shift in shifts]
    return int((np.min(errors, axis=0) > tolerance).sum())


def _surface(triangles, uvs, file, method):
    """`method` is how the game treats alpha, in the words of a block's `render_method`."""
    texture = painting.read_picture(file).astype(float)
    texture[..., :3] = to_linear(texture[..., :3])
    if method != "blend":
        texture[..., 3] = texture[..., 3] >= 0.5 if method == "alpha_test" else 1
    return rasterizer.TexturedTriangles(triangles, uvs, texture, blends=method == "blend")


def _cube_surfaces(geometry_file, look_of):
    """`look_of` gives the texture's file and the method for a bone's name and a face's material instance."""
    (geometry,) = read_json(geometry_file)["minecraft:geometry"]
    size = [geometry["description"][f"texture_{each}"] for each in ("width", "height")]
    quads = {}
    faces = bedrock_game.faces(geometry)
    for bone in geometry["bones"]:
        for cube in bone.get("cubes", ()):
            for side in bedrock_game.rectangles(cube):
                instance = cube["uv"][side].get("material_instance", side) if isinstance(cube["uv"], dict) else side
                quads.setdefault(look_of(bone["name"], instance), []).append(next(faces)[1][QUAD])
    corners = {look: np.concatenate(each) for look, each in quads.items()}
    return [_surface(each[..., :3] / 16, each[..., 3:] / size, *look) for look, each in corners.items()]


def entity_surfaces(pack):
    description = read_json(pack / "entity/mob.entity.json")["minecraft:client_entity"]["description"]
    short_names = {"*": "default"}
    for file in pack.glob("render_controllers/*.json"):
        (controller,) = read_json(file)["render_controllers"].values()
        short_names = {bone: name.partition(".")[2] for each in controller["materials"] for bone, name in each.items()}
    methods = {"entity_alphatest": "alpha_test", "entity_alphablend": "blend", "entity_nocull": "opaque"}

    def look_of(bone, _instance):
        material = description["materials"][short_names.get(bone, short_names["*"])]
        return pack / f"{description['textures']['default']}.png", methods[material]

    return _cube_surfaces(pack / "models/entity/mob.geo.json", look_of)


def block_surfaces(pack):
    block = read_json(pack.with_name(f"{pack.name}_behavior") / "blocks/mob.json")["minecraft:block"]
    instances = block["components"]["minecraft:material_instances"]
    paths = read_json(pack / "textures/terrain_texture.json")["texture_data"]

    def look_of(_bone, name):
        instance = instances.get(name, instances["*"])
        return pack / f"{paths[instance['texture']]['textures']}.png", instance["render_method"]

    return _cube_surfaces(pack / "models/blocks/mob.geo.json", look_of)


def geckolib_surfaces(pack):
    (texture,) = pack.glob("assets/*/textures/entity/mob.png")
    return _cube_surfaces(next(pack.glob("assets/*/geo/mob.geo.json")), lambda *_: (texture, "alpha_test"))


def epic_fight_surfaces(pack):
    mesh = read_json(next(pack.glob("assets/*/animmodels/entity/mob.json")))
    vertices, look = mesh["vertices"], mesh["render_properties"]
    corners = np.concatenate([part["array"] for part in vertices["parts"].values()]).reshape(-1, 3, 3)
    triangles = np.reshape(vertices["positions"]["array"], (-1, 3))[corners[..., 0]]
    uvs = np.reshape(vertices["uvs"]["array"], (-1, 2))[corners[..., 1]]
    file = pack / "assets" / look["texture_path"].replace(":", "/")
    return [_surface(triangles, uvs, file, "blend" if look.get("transparent") else "alpha_test")]


FORMATS = {
    "entity": ({"to": "bedrock", "pack": "entity"}, entity_surfaces),
    "block": ({"to": "bedrock", "pack": "block", "behavior_pack": True}, block_surfaces),
    "geckolib": ({"to": "geckolib", "pack": "entity"}, geckolib_surfaces),
    "epicfight": ({"to": "epicfight", "pack": "resources"}, epic_fight_surfaces),
}
"""The options of each kind of export, and the function that reads its folder."""
