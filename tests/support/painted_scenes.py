"""Seeded models of four cubes, each painted in another of the ways that Blender offers."""

import bpy
import numpy as np

from . import scenes
from .painting import Nodes, dressed, image_material, new_image

PLACES = ((-4, -4, 5), (4, -4, 11), (-4, 4, 11), (4, 4, 5))


class PaintedScene:
    """Each public method paints the cubes in one way."""

    def __init__(self, seed):
        self.chance = chance = np.random.default_rng(seed)
        self.armature = scenes.rig({"body": (None, (0, 0, 0), (0, 0, 1)), "head": ("body", (0, 0, 1), (0, 1, 1))})
        self.cubes = []
        for number, place in enumerate(PLACES):
            size = chance.integers(3, 6, 3).tolist()
            turn = chance.uniform(-20, 20, 3) * (number % 2)
            net = scenes.box_net(size, 32 * (number % 2), 16 * (number // 2))
            cube = scenes.box(f"cube{number}", size, place, turn, net)
            self.cubes.append(scenes.to_bone(cube, self.armature, ("body", "head")[number // 2]))

    def _colour(self):
        return (*self.chance.uniform(0.02, 1, 3), 1)

    def _image(self, size=64, alphas=(1,)):
        return new_image(
            np.dstack([self.chance.uniform(0, 1, (size, size, 3)), self.chance.choice(alphas, (size, size))])
        )

    def _plain(self):
        return Nodes().showing(self._colour())

    def _all(self, material):
        for cube in self.cubes:
            dressed(cube, material)

    def _mapped(self, image, **mapping):
        nodes = Nodes()
        vector = nodes.add("Mapping", {"Vector": nodes.add("TexCoord")["UV"], **mapping})[0]
        return nodes.showing(nodes.image(image, vector)["Color"])

    def _geometry_nodes(self, cube, kind, **inputs):
        """Puts one node between the cube's geometry and the result."""
        tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        start, node, end = (tree.nodes.new(each) for each in ("NodeGroupInput", kind, "NodeGroupOutput"))
        tree.links.new(start.outputs[0], node.inputs[0])
        tree.links.new(node.outputs[0], end.inputs[0])
        for name, value in inputs.items():
            node.inputs[name].default_value = value
        cube.modifiers.new("nodes", "NODES").node_group = tree

    def one_image(self):
        self._all(image_material(self._image()))

    def cut_out(self):
        self._all(image_material(self._image(alphas=(0, 1, 1))))

    def blended(self):
        self._all(image_material(self._image(alphas=(0.4, 0.8, 1))))

    def unused_alpha(self):
        image = self._image(alphas=(0, 0.4, 1))
        image.alpha_mode = "CHANNEL_PACKED"
        self._all(image_material(image, "ignored"))

    def linear_image(self):
        image = self._image()
        image.colorspace_settings.name = "Non-Color"
        self._all(image_material(image))

    def plain_colours(self):
        for cube in self.cubes:
            dressed(cube, self._plain(), self._plain())
            cube.data.polygons.foreach_set("material_index", self.chance.integers(0, 2, 6).tolist())

    def plain_colours_without_uvs(self):
        self.plain_colours()
        for cube in self.cubes:
            cube.data.uv_layers.remove(cube.data.uv_layers[0])

    def a_colour_among_images(self):
        material = image_material(self._image())
        for cube in self.cubes:
            dressed(cube, self._plain() if cube == self.cubes[2] else material)

    def tinted_glass(self):
        for cube, alpha in zip(self.cubes, (0.4, 1, 1, 0.7), strict=True):
            dressed(cube, Nodes().showing(self._colour(), alpha))

    def several_images(self):
        for cube, size in zip(self.cubes, (64, 128, 64, 64), strict=True):
            dressed(cube, image_material(self._image(size, alphas=(0, 1, 1, 1))))

    def hue_shift(self):
        nodes = Nodes()
        inputs = {"Color": nodes.image(self._image())["Color"], "Hue": self.chance.uniform(0.1, 0.4)}
        self._all(nodes.showing(nodes.add("HueSaturation", inputs)[0]))

    def masked_mix(self):
        nodes = Nodes()
        inputs = {socket: nodes.image(self._image())["Color"] for socket in range(3)}
        self._all(nodes.showing(nodes.add("MixRGB", inputs)[0]))

    def mapping(self):
        shift = (*self.chance.integers(1, 60, 2) / 64, 0)
        self._all(self._mapped(self._image(), Location=shift, Rotation=(0, 0, np.pi / 2)))

    def tiles(self):
        self._all(self._mapped(self._image(4), Scale=(16, 16, 1)))

    def uvs_beyond_the_image(self):
        self.one_image()
        for cube in self.cubes:
            shift = self.chance.integers(-100, 100, 2) / 64
            for corner in cube.data.uv_layers[0].data:
                corner.uv = np.add(corner.uv, shift)

    def second_uv_map(self):
        for cube in self.cubes:
            for corner in cube.data.uv_layers.new(name="second").data:
                corner.uv.y -= 0.5
        nodes = Nodes()
        self._all(nodes.showing(nodes.image(self._image(), nodes.add("UVMap", uv_map="second")[0])["Color"]))

    def _vertex_colours(self, domain, colours_of):
        for cube in self.cubes:
            attribute = cube.data.color_attributes.new("paint", "FLOAT_COLOR", domain)
            attribute.data.foreach_set("color", np.ravel(colours_of(cube)))
        nodes = Nodes()
        self._all(nodes.showing(nodes.add("VertexColor", layer_name="paint")[0]))

    def face_colours(self):
        self._vertex_colours("CORNER", lambda _: np.repeat([self._colour() for _ in range(6)], 4, axis=0))

    def vertex_gradient(self):
        def gradient(cube):
            slopes = self.chance.uniform(-1, 1, (3, 3))
            return [(*(0.5 + slopes @ vertex.co), 1) for vertex in cube.data.vertices]

        self._vertex_colours("POINT", gradient)

    def object_colours(self):
        for cube in self.cubes:
            cube.color = self._colour()
        nodes = Nodes()
        self._all(nodes.showing(nodes.add("ObjectInfo")["Color"]))

    def instances(self):
        self._all(image_material(self._image()))
        source = dressed(scenes.box("stud", (3, 3, 3), (0, 0, 0)), self._plain(), image_material(self._image()))
        source.data.polygons.foreach_set("material_index", [0, 1, 0, 1, 0, 1])
        collection = bpy.data.collections.new("studs")
        collection.objects.link(source)
        bpy.context.scene.collection.objects.unlink(source)
        for place in ((-4, -4, 12), (4, 4, 12)):
            empty = scenes.link("instancer")
            empty.instance_type, empty.instance_collection, empty.location = (
                "COLLECTION",
                collection,
                np.divide(place, 16),
            )
            scenes.to_bone(empty, self.armature)

    def geometry_nodes(self):
        self._all(image_material(self._image()))
        for cube, material in zip(self.cubes, (self._plain(), image_material(self._image())), strict=False):
            self._geometry_nodes(cube, "GeometryNodeSetMaterial", Material=material)
        self._geometry_nodes(self.cubes[0], "GeometryNodeGeometryToInstance")

    def unused_first_slot(self):
        unused, used = image_material(self._image()), image_material(self._image())
        for cube in self.cubes:
            dressed(cube, unused, used).data.polygons.foreach_set("material_index", [1] * 6)
