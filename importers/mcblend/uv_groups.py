"""Turns Mcblend's UV groups into recipes for Quick Paint.

A group has a stack of masks for each side of a cube, and each mask multiplies the colour so far. A recipe has one
pattern for the whole cube, so it is made from the first side.
"""

from collections import defaultdict
from dataclasses import asdict, replace

import numpy as np
from bpy.types import Object

from ...core.cubes.patterns import Colour, Recipe
from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene import settings
from ...scene.paint.images import linear_to_srgb
from . import stored_data
from .stored_data import Properties

# The numbers that Mcblend stores the kinds of mask as. It also has ellipses, rectangles and mixes.
_PALETTE, _GRADIENT, _STRIPES, _RANDOM, _COLOUR = 0, 1, 4, 5, 6
_SIDES = ("side1", "side2", "side3", "side4", "side5", "side6")
_MOST_COLOURS = 4


def convert_uv_groups(armature: Object, report: Report) -> None:
    """Give each cube that has a UV group the nearest recipe. Report the groups that no recipe can stand for."""
    cubes = defaultdict(list)
    for obj in armature.children_recursive:
        if obj.type == "MESH" and not obj.library:
            cubes[stored_data.of_object(obj).get("uv_group", "")].append(obj)
    converted, simplified, left = list[str](), list[str](), list[str]()
    for name, group in stored_data.uv_groups(armature).items():
        if name not in cubes:
            continue
        stacks = [[mask for mask in group.get(side, ()) if not mask.get("ui_hidden")] for side in _SIDES]
        recipes = [_recipe_of(masks) for masks in stacks]
        if recipes[0] is None:
            left.append(name)
            continue
        (converted if len(set(recipes)) == 1 else simplified).append(name)
        for obj in cubes[name]:
            settings.of_object(obj).paint_recipe = settings.json_to_store(asdict(recipes[0]))

    remedy = "Your texture is as it was. To paint a cube with its group, select it and click Quick Paint."
    if converted:
        template = "These UV groups have become patterns of Quick Paint: {groups}."
        report.add(codes.CONVERTED(template, args={"groups": listed(converted)}, remedy=remedy))
    if simplified:
        template = "These UV groups differ from side to side, and Quick Paint has the pattern of their first: {groups}."
        report.add(codes.CONVERTED(template, args={"groups": listed(simplified)}, remedy=remedy))
    if left:
        template = "Quick Paint has no pattern for the masks of these UV groups, which stay in the file: {groups}."
        remedy = "Keep the texture that Mcblend made from them, or paint those cubes by hand."
        report.add(codes.KEPT_UNSEEN(template, args={"groups": listed(left)}, remedy=remedy))


def _recipe_of(masks: list[Properties]) -> Recipe | None:
    """Return the recipe for a stack of colours, noise, and at most one gradient, set of stripes or palette."""
    recipe = Recipe()
    for mask in masks:
        kind = mask.get("mask_type", _PALETTE)
        strengths = [stripe.get("strength", 1.0) for stripe in mask.get("stripes", ())]
        is_first_pattern = recipe.style == "NOISE"
        if kind == _COLOUR:
            tint = _colour_of(mask.get("color", {}))
            recipe = replace(recipe, colours=tuple(_times(colour, tint) for colour in recipe.colours))
        elif kind == _RANDOM:
            darkest, lightest = sorted(mask.get("strength", (0.0, 1.0)))
            recipe = replace(recipe, noise=1 - darkest / lightest if lightest else 0)
            recipe = replace(recipe, colours=tuple(_times(colour, lightest) for colour in recipe.colours))
        elif kind in (_GRADIENT, _STRIPES) and len(strengths) == 2 and is_first_pattern:
            recipe = replace(
                recipe,
                style="GRADIENT" if kind == _GRADIENT else "STRIPES",
                colours=tuple(_times(recipe.colours[0], strength) for strength in strengths),
                axis=0 if kind == _STRIPES and not mask.get("horizontal") else 2,
                width=max(mask["stripes"][0].get("width", 1), 1),
            )
        elif (
            kind == _PALETTE and 0 < len(mask.get("colors", ())) <= _MOST_COLOURS and is_first_pattern and recipe.noise
        ):
            # After noise, a palette gives each texel one of its colours at random.
            colours = [_colour_of(entry) for entry in mask["colors"]]
            recipe = Recipe("PALETTE", tuple(colours[index % len(colours)] for index in range(_MOST_COLOURS)))
        else:
            return None
    return recipe


def _colour_of(entry: Properties) -> Colour:
    return _times((1, 1, 1), linear_to_srgb(floats(entry.get("color", (1, 1, 1)))))


def _times(colour: Colour, factor: object) -> Colour:
    red, green, blue = np.multiply(colour, floats(factor)).round(4).tolist()
    return red, green, blue
