"""Makes images and materials with plain bpy, and reads pictures back through Blender."""

import struct
import zlib

import bpy
import numpy as np


def filled(colour, size=64):
    return np.tile(np.array(colour, dtype=np.float32), (size, size, 1))


def paint(image, pixels):
    """`pixels` has the top row first."""
    image.pixels.foreach_set(np.asarray(pixels, dtype=np.float32)[::-1].ravel())
    return image


def new_image(pixels, name="skin", packed=True, **options):
    image = paint(bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True, **options), pixels)
    if packed:
        image.pack()
    return image


def write_png(path, pixels, bits=8):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    numbers = np.rint(np.asarray(pixels, dtype=float) * (2**bits - 1)).astype(f">u{bits // 8}")
    header = struct.pack(">IIBBBBB", numbers.shape[1], numbers.shape[0], bits, 6, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in numbers))
    path.parent.mkdir(parents=True, exist_ok=True)
    chunks = [(b"IHDR", header), (b"tEXt", b"Software\0a paint program"), (b"IDAT", rows), (b"IEND", b"")]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks))
    return path


def read_picture(path):
    """The numbers in the file, with the top row first."""
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    pixels = np.empty((image.size[1], image.size[0], 4), dtype=np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1]


class Nodes:
    """A new material with a Principled BSDF. A value is a constant or the output of a node."""

    def __init__(self, name="paint"):
        self.material = bpy.data.materials.new(name)
        if bpy.app.version < (5, 0):
            self.material.use_nodes = True
        self.tree = self.material.node_tree
        self.shader = next(node for node in self.tree.nodes if node.type == "BSDF_PRINCIPLED")

    def feed(self, socket, value):
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def add(self, kind, inputs=None, **settings):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            self.feed(node.inputs[name], value)
        return node.outputs

    def image(self, image, vector=None):
        return self.add("TexImage", vector and {"Vector": vector}, image=image, interpolation="Closest")

    def showing(self, colour, alpha=1.0):
        self.feed(self.shader.inputs["Base Color"], colour)
        self.feed(self.shader.inputs["Alpha"], alpha)
        return self.material


def image_material(image, alpha="blended", name="paint"):
    """`alpha` is "blended", "cut" or "ignored"."""
    nodes = Nodes(name)
    colour, opacity = nodes.image(image)
    if alpha == "cut":
        opacity = nodes.add("Math", {0: opacity}, operation="ROUND")[0]
    return nodes.showing(colour, 1.0 if alpha == "ignored" else opacity)


def dressed(obj, *materials):
    for material in materials:
        obj.data.materials.append(material)
    return obj
