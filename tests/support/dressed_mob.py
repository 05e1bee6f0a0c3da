"""A pack of our own whose entity has a setup clip, layers, hidden parts and a baby."""

import json

import bpy
import numpy as np

from blockrig import api

from .files import animations, cube, geometry, write

BODY = geometry(
    {"name": "body", "pivot": [1, 12, 2], "cubes": [cube(origin=[-2, 12, -1])]},
    {
        "name": "Head",
        "parent": "body",
        "pivot": [0, 18, 0],
        "rotation": [20, 0, 10],
        "cubes": [cube(origin=[-2, 18, 0])],
    },
    {"name": "saddle", "parent": "body", "pivot": [0, 14, 0], "cubes": [cube(origin=[5, 14, 3])]},
    {"name": "strap", "parent": "saddle", "pivot": [0, 14, 0], "cubes": [cube(origin=[-9, 4, 3])]},
)
# Its root and its head turn about other pivots than the body's, and the body has no tuft.
WOOL = geometry(
    {"name": "body", "pivot": [0, 8, 0], "cubes": [cube(origin=[-2, 12, -1], inflate=1)]},
    {
        "name": "head",
        "parent": "body",
        "pivot": [0, 21, 3],
        "rotation": [20, 0, 10],
        "cubes": [cube(origin=[0, 25, 0])],
    },
    {"name": "tuft", "parent": "head", "pivot": [0, 30, 0], "cubes": [cube(origin=[0, 33, 0])]},
    name="geometry.wool",
)
CALF = geometry({"name": "body", "pivot": [0, 3, 0], "cubes": [cube()]}, name="geometry.calf")
SETUP = {
    "body": {"rotation": [90, 0, 0], "position": [0, -3, 1]},
    "Head": {"rotation": [-40, 30, 0], "scale": [1, 2, 1.5]},
}
NOD = {"Head": {"rotation": {"0.0": [0, 0, 0], "1.0": [50, 20, 0]}}, "body": {"position": [0, 0, 4]}}
CLIPS = animations(
    setup={"loop": True, "bones": SETUP},
    nod={"animation_length": 1, "bones": NOD},
    baby={"loop": True, "bones": {"Head": {"scale": 3}}},
)
SKIN = {
    "geometry": "q.is_baby ? Geometry.calf : Geometry.default",
    "textures": ["q.property('zoo:coat') == 'red' ? Texture.red : Texture.default"],
    "materials": [{"*": "Material.default"}],
    "part_visibility": [{"sad*": "q.is_saddled"}],
}
RENDER = {
    "skin": SKIN,
    "wool": {"geometry": "Geometry.wool", "textures": ["Texture.wool"], "color": {"r": 1, "g": 0.5, "b": 0, "a": 1}},
    "shirt": {
        "geometry": "Geometry.default",
        "textures": ["Texture.wool", "Texture.none"],
        "materials": [{"*": "Material.stacking"}],
        "part_visibility": [{"*": False}, {"head": True}],
    },
}


def make_pack(folder, layers=("skin", "wool", "shirt"), render=RENDER, **scripts):
    names = ("setup", "nod", "baby")
    description = {
        "identifier": "zoo:mob",
        "materials": {"default": "entity_alphatest", "stacking": "entity_multitexture"},
        "textures": {name: f"textures/entity/{name}" for name in ("default", "red", "wool", "none")},
        "geometry": {"default": "geometry.mob", "wool": "geometry.wool", "calf": "geometry.calf"},
        "animations": {name: f"animation.mob.{name}" for name in names},
        "scripts": {"animate": ["setup", {"baby": "q.is_baby"}], **scripts},
        "render_controllers": [f"controller.render.{name}" for name in layers],
    }
    write(
        folder / "entity/mob.json",
        {"format_version": "1.10.0", "minecraft:client_entity": {"description": description}},
    )
    for name, document in (("mob", BODY), ("wool", WOOL), ("calf", CALF)):
        write(folder / f"models/entity/{name}.geo.json", document)
    write(folder / "animations/mob.json", CLIPS)
    controllers = {f"controller.render.{name}": each for name, each in render.items()}
    write(folder / "render_controllers/mob.json", {"format_version": "1.8.0", "render_controllers": controllers})
    header = {"name": "zoo", "uuid": "00000000-0000-4000-8000-000000000001", "version": [1, 0, 0]}
    module = {"type": "resources", "uuid": "00000000-0000-4000-8000-000000000002", "version": [1, 0, 0]}
    header["min_engine_version"] = [1, 20, 0]
    write(folder / "manifest.json", {"format_version": 2, "header": header, "modules": [module]})
    (folder / "textures/entity").mkdir(parents=True)
    for name in description["textures"]:
        image = bpy.data.images.new("paint", 64, 64, alpha=True)
        image.pixels = [1, 1, 1, name != "none"] * 64 * 64
        image.save(filepath=str(folder / f"textures/entity/{name}.png"))
        bpy.data.images.remove(image)
    return folder


def edit_description(pack, name="mob", **fields):
    content = json.loads((pack / "entity/mob.json").read_text())
    content["minecraft:client_entity"]["description"] |= fields
    write(pack / f"entity/{name}.json", content)


def opened(pack, **options):
    report = api.import_files(pack, entity="mob", **options)
    return bpy.context.active_object, report


def seen(texture=None):
    """The vertices that the viewport shows, in pixels, of all meshes or of those with this texture."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.visible_get()]
    meshes = [obj for obj in meshes if texture in (None, obj.active_material.node_tree.nodes.active.image.name)]
    points = [obj.evaluated_get(depsgraph).matrix_world @ vertex.co for obj in meshes for vertex in obj.data.vertices]
    return np.array(points, float).reshape(-1, 3) * 16
