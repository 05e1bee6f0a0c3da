"""Copies the pictures in one folder into another, with 256 colours each, which makes them a third as large."""

import sys
from pathlib import Path

from PIL import Image

if __name__ == "__main__":
    source, destination = map(Path, sys.argv[1:])
    for path in sorted(source.glob("*.png")):
        with Image.open(path) as image:
            reduced = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
            reduced.save(destination / path.name, optimize=True)
