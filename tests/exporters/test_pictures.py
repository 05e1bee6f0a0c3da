"""Our drawing of an exported pack is the same picture as Blender's unlit render of the scene."""

import os

import numpy as np
import pytest

from blockrig import api
from support import pictures
from support.painted_scenes import PaintedScene

SEEDS = range(1, 1 + int(os.environ.get("FRESH_EXAMPLES", 1)))
KINDS = [name for name in vars(PaintedScene) if not name.startswith("_")]
BLENDED = {"blended", "tinted_glass"}
CANNOT_SHOW = {"geckolib": {*BLENDED, "unused_alpha"}, "epicfight": {"unused_alpha"}}
"""The kinds that a format warns of, because its files have no way to ask for that use of alpha."""

TOLERANCE = 3 / 255
MOST_WRONG = 4
"""Of about 8,000 pixels. Where three faces meet, the two pictures may choose different ones."""


def wrong_pixels(kind, render, surfaces):
    # A texel has one colour, which a gradient has only in its middle.
    bound = (0.03, pictures.PIXELS_A_TEXEL // 2) if kind == "vertex_gradient" else (TOLERANCE,)
    return pictures.wrong_pixels(render, pictures.drawn(surfaces), *bound)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_pack_looks_like_the_render(tmp_path, kind, seed):
    getattr(PaintedScene(seed), kind)()
    surfaces = {}
    for name, (options, read) in pictures.FORMATS.items():
        report = api.export(out=tmp_path / name, **options)
        warnings = {finding.code for finding in report.warnings} - {"needs-behavior-pack"}
        assert warnings == ({"alpha-differs"} if kind in CANNOT_SHOW.get(name, ()) else set()), name
        if not warnings:
            surfaces[name] = read(tmp_path / name)
    # The game's blending materials do not draw the backs of faces.
    render = pictures.rendered(tmp_path, culls=kind in BLENDED)
    assert (render[..., 3] > 0).sum() > 5000
    wrong = {name: wrong_pixels(kind, render, each) for name, each in surfaces.items()}
    assert max(wrong.values()) <= MOST_WRONG, wrong


@pytest.mark.parametrize("kind", ["one_image", "vertex_gradient"])
def test_a_slightly_wrong_colour_on_any_one_face_breaks_the_bound(tmp_path, kind):
    getattr(PaintedScene(1), kind)()
    options, read = pictures.FORMATS["entity"]
    api.export(out=tmp_path / "pack", **options)
    (surface,) = read(tmp_path / "pack")
    render = pictures.rendered(tmp_path)
    tinted = surface.texture.copy()
    shades = pictures.to_srgb(tinted[..., 0])
    tinted[..., 0] = pictures.to_linear(np.where(shades > 0.5, shades - 0.12, shades + 0.12))
    for face in range(6):
        own = np.arange(len(surface.triangles)) // 2 == face
        halves = [
            type(surface)(surface.triangles[mask], surface.uvs[mask], texture)
            for mask, texture in ((own, tinted), (~own, surface.texture))
        ]
        assert wrong_pixels(kind, render, halves) > 5 * MOST_WRONG, face
