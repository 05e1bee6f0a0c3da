"""Writes small resource packs for Java Edition by hand."""

from blockrig.core.render import png

from .entities import write
from .projects import SIDES, pixels


def element(low=(1, 2, 3), high=(5, 8, 10), texture="#wood", **fields):
    faces = {side: {"uv": [n, 1, n + 4, 7], "texture": texture} for n, side in enumerate(SIDES)}
    return {"from": list(low), "to": list(high), "faces": faces, **fields}


def pack(root, models, textures=("block/wood",), pack_format=75, namespace="shop"):
    """`models` is by path, such as "block/crate". Returns the folder of the namespace."""
    write(root / "pack.mcmeta", {"pack": {"description": "", "pack_format": pack_format}})
    folder = root / "assets" / namespace
    for name, model in models.items():
        write(folder / f"models/{name}.json", model)
    for seed, name in enumerate(textures):
        (folder / f"textures/{name}.png").parent.mkdir(parents=True, exist_ok=True)
        (folder / f"textures/{name}.png").write_bytes(png.encode_png(pixels(16, 16, seed)))
    return folder


def crate(*elements, **fields):
    return {"textures": {"wood": "shop:block/wood"}, "elements": list(elements or [element()]), **fields}
