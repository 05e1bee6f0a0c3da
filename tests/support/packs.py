"""Exports a whole pack, which must pass the schemas and Blockrig's own check."""

import json

import bpy
import numpy as np

from blockrig import api

from .exports import Reported, read_json
from .schemas import validate


class Pack(Reported):
    def __init__(self, folder, armature=None, to="bedrock", **options):
        self.folder = folder
        self.report = api.export(armature, to, out=folder, **options)
        for path in self.report.files:
            if path.suffix == ".json" and to == "bedrock":
                validate(read_json(path))
        self.checked = api.check_files(folder)
        assert not self.checked.errors, self.checked.errors

    def __getitem__(self, name):
        return read_json(self.folder / name)

    def only(self, pattern):
        (path,) = self.folder.glob(pattern)
        return read_json(path)

    @property
    def description(self):
        (path,) = (*self.folder.glob("entity/*"), *self.folder.glob("attachables/*"))
        document = read_json(path)
        return (document.get("minecraft:client_entity") or document["minecraft:attachable"])["description"]

    @property
    def geometry(self):
        return self.only("models/*/*.json")["minecraft:geometry"][0]

    @property
    def bones(self):
        return {bone["name"]: bone for bone in self.geometry["bones"]}

    @property
    def clips(self):
        """Those of the actions, by their short names."""
        (path,) = (path for path in self.folder.glob("animations/*") if ".generated." not in path.name)
        return {name.rpartition(".")[2]: clip for name, clip in read_json(path)["animations"].items()}


def edit(path, change):
    document = read_json(path)
    change(document)
    path.write_text(json.dumps(document), encoding="utf-8")


def pixels(path):
    """As Blender reads the file: rows from the top, RGBA from 0 to 255."""
    image = bpy.data.images.load(str(path))
    found = np.array(image.pixels).reshape(image.size[1], image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return np.rint(found * 255).astype(int)


def paint(obj, colour):
    image = next(node.image for node in obj.data.materials[-1].node_tree.nodes if node.type == "TEX_IMAGE")
    image.pixels = list(colour) * (image.size[0] * image.size[1])
    return image
