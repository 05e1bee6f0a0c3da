"""Makes the JSON of a model from its cubes, and reports what the game would refuse."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.java import angles, display, write_elements
from ...core.formats.java.boxes import FROM_BLENDER, MIDDLE, SIDES, Boxes
from ...core.formats.java.read_elements import read_elements
from ...core.formats.java.versions import FIRST_WITH, GameVersion, Turning
from ...core.formats.java.write_elements import Places, Rectangles
from ...core.linalg.arrays import Ints, rounded, transformed
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.model import Model
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene.java.origin import Origin
from .cubes import Cubes

_IN_RANGE = 1 + 1e-6
_FIRST_WITH_SHELF = "1.21.9"
_SETTINGS = ("shade", "shade_direction_override", "light_emission")


@dataclass(frozen=True)
class Shape:
    """The part of a model's file that comes from its cubes."""

    elements: list[Json]
    groups: list[Any]
    display: Json
    is_as_imported: bool
    fills_the_block: bool


@dataclass(frozen=True, eq=False)
class ShapeWriter:
    """Writes one model's cubes, at rest or in a pose. `slots` is its display at its own size."""

    model: Model
    cubes: Cubes
    slots: Json
    version: GameVersion
    is_block: bool
    origin: Origin | None
    fix: bool
    report: Report

    def shape(self, all_boxes: Boxes, clip: str | None = None) -> Shape:
        """Return the shape of the model's boxes, as they are in the pose of `clip`."""
        rows = np.flatnonzero(all_boxes.is_drawn().any(axis=1))
        boxes = all_boxes.only(rows).straightened()
        names = [self.cubes.objects[row] for row in rows.tolist()]
        legal = angles.legal_angles(boxes, self.version.turning)
        for box in np.flatnonzero(legal.needed > self.version.turning).tolist():
            self._report_angle(
                names[box], boxes.only(np.array([box])), legal.degrees[box], Turning(legal.needed[box]), clip
            )
        places = write_elements.places_of(boxes, legal.degrees)
        slots = {slot: each for slot, each in self.slots.items() if slot in self._slot_names}
        is_too_large = places.reach.max(initial=0) > _IN_RANGE
        if is_too_large:
            boxes, slots = self._shrunk(boxes, places, slots, names[int(places.reach.argmax())], clip)
            places = write_elements.places_of(boxes, legal.degrees)
        rectangles = write_elements.rectangles_of(boxes, self.cubes.paints)
        if clip is None:
            self._report_uvs(rectangles, boxes, rows, names)
            self._report_limits(slots)
        written = write_elements.write_elements(boxes, places, rectangles, self.cubes.paints, self.is_block)
        elements = [
            {"name": re.sub(r"\.\d{3,}$", "", name)} | element | self.cubes.fields[row]
            for name, element, row in zip(names, written, rows.tolist(), strict=True)
        ]
        bones, is_as_imported = self.cubes.bones[rows].tolist(), False
        if self.origin and clip is None and (legal.needed <= self.version.turning).all():
            elements, bones, is_as_imported = self._with_imported(self.origin, boxes, names, elements, bones)
        else:
            elements = write_elements.NewElements(elements)
        is_whole = (np.abs(boxes.sizes - 16) < 0.01).all(axis=1) & write_elements.on_the_boundary(places).all(axis=1)
        return Shape(elements, self._groups(bones), slots, is_as_imported, bool(is_whole.any()))

    @property
    def _slot_names(self) -> list[str]:
        return [slot for slot in display.VIEW_OF_SLOT if slot != "on_shelf" or self.version.is_from(_FIRST_WITH_SHELF)]

    def _report_angle(self, name: str, box: Boxes, nearest: Any, needed: Turning, clip: str | None) -> None:
        args = {
            "object": name,
            "angles": angles.described(angles.legal_angles(box, Turning.FREELY).degrees[0]),
            "nearest": angles.described(nearest),
            "version": self.version.name,
            "first": FIRST_WITH[needed],
        }
        if self.fix:
            template = '"{object}" is turned by {angles}, which version {version} refuses, so {nearest} is written.'
            self.report.add(codes.FIXED(template, args=args, object=name, clip=clip))
            return
        template = (
            '"{object}" is turned by {angles}, which version {version} refuses. The nearest that it accepts is '
            "{nearest}, and version {first} accepts the cube as it is."
        )
        finding = codes.ILLEGAL_ANGLE(template, args=args, object=name, clip=clip)
        if clip:
            remedy = "Change the pose, export with --fix, or choose a later Game Version."
            finding = replace(finding, remedy=remedy, fixable=False)
        self.report.add(finding)

    def _shrunk(self, boxes: Boxes, places: Places, slots: Json, name: str, clip: str | None) -> tuple[Boxes, Json]:
        """Return an item's boxes within the game's range, with the display that makes up for that."""
        if self.is_block:
            template = '"{object}" reaches more than one block beyond the block, which the game refuses.'
            self.report.add(codes.BLOCK_TOO_LARGE(template, args={"object": name}, object=name, clip=clip))
            return boxes, slots
        factor = math.ceil(places.reach.max() * 100) / 100
        centres, pivots = (MIDDLE + (points - MIDDLE) / factor for points in (boxes.centres, boxes.pivots))
        template = (
            '"{object}" is beyond the range of a model, so all is written {factor} times smaller, and its display '
            "enlarges it again."
        )
        self.report.add(codes.SHRUNK(template, args={"object": name, "factor": f"{factor:g}"}, object=name, clip=clip))
        small = replace(boxes, centres=centres, pivots=pivots, sizes=boxes.sizes / factor)
        return small, display.enlarged(slots, factor, self._slot_names)

    def _report_limits(self, slots: Json) -> None:
        imported = self.origin.display if self.origin else {}
        if beyond := [
            slot for slot, each in slots.items() if not display.is_within_limits(each) and each != imported.get(slot)
        ]:
            template = "The game can enlarge a model 4 times and move it 80 px, and these slots need more: {slots}."
            self.report.add(codes.DISPLAY_LIMIT(template, args={"slots": listed(beyond)}, object=self.model.armature))

    def _report_uvs(self, rectangles: Rectangles, boxes: Boxes, rows: Ints, names: list[str]) -> None:
        is_drawn = boxes.is_drawn()
        for box in np.flatnonzero((is_drawn & ~rectangles.is_exact).any(axis=1) | self.cubes.is_torn[rows]).tolist():
            template = 'Some UVs of "{object}" are not an upright rectangle, so the game will show the nearest one.'
            code = codes.FIXED if self.fix else codes.INVALID_UV
            self.report.add(code(template, args={"object": names[box]}, object=names[box]))
        for box, sides in enumerate((is_drawn & ~rectangles.is_inside).tolist()):
            if any(sides):
                template = (
                    'On "{object}", the UVs of {sides} cross the edge of the image, or of its first frame. The game '
                    "will show other textures there."
                )
                args = {
                    "object": names[box],
                    "sides": listed(side for side, crosses in zip(SIDES, sides, strict=True) if crosses),
                }
                self.report.add(codes.UV_OUTSIDE(template, args=args, object=names[box]))

    def _with_imported(
        self, origin: Origin, boxes: Boxes, names: list[str], elements: list[Json], bones: list[int]
    ) -> tuple[list[Json], list[int], bool]:
        """Return the elements and their bones in the imported order, and whether none was edited.

        An object that draws what an imported element did keeps that element, even if it is found as several boxes.
        """
        old = read_elements(Node(origin.elements, Path()))
        old_looks = [
            (origin.textures[face["texture"].text().removeprefix("#")], round(face["tintindex"].number(-1)))
            for face in old.faces
        ]
        looks = [(paint.texture, paint.tint) for paint in self.cubes.paints]
        kinds = {look: number for number, look in enumerate(old_looks + looks)}
        before = write_elements.drawn_corners(old.boxes, [kinds[look] for look in old_looks])
        now = write_elements.drawn_corners(boxes, [kinds[look] for look in looks])
        by_object: dict[str, list[int]] = defaultdict(list)
        for box, name in enumerate(names):
            by_object[name].append(box)
        shapes = [np.concatenate([now[box] for box in own]) for own in by_object.values()]

        unmatched = {index for index, corners in enumerate(before) if len(corners)}
        placed, is_as_imported = [], True
        for own, same in zip(by_object.values(), write_elements.same_shapes(shapes, before), strict=True):
            usable = (each for each in same if each in unmatched and self._suits_the_version(old.nodes[each]))
            # Of several elements that are alike, the one with the object's name and bone is meant.
            first = own[0]
            own_bone = self.model.bones[bones[first]].name
            is_unedited = {
                each: _with_settings_of(elements[first], origin.elements[each]) == origin.elements[each]
                and own_bone == origin.groups[each]
                for each in usable
            }
            if not is_unedited:
                placed += [(len(before), elements[box], bones[box]) for box in own]
                is_as_imported = False
                continue
            index = max(is_unedited, key=is_unedited.__getitem__)
            unmatched.remove(index)
            is_as_imported &= is_unedited[index]
            placed.append((index, _with_settings_of(elements[first], origin.elements[index]), bones[first]))
        placed.sort(key=lambda each: each[0])
        return [each[1] for each in placed], [each[2] for each in placed], is_as_imported and not unmatched

    def _suits_the_version(self, element: Node) -> bool:
        return angles.turning_of(element["rotation"]) <= self.version.turning

    def _groups(self, bones: list[int]) -> list[Any]:
        """Return the tree by which Blockbench and an import know the bone of each element."""
        if len(self.model.bones) < 2:
            return []
        children: dict[int, list[Any]] = defaultdict(list)
        for index, bone in enumerate(bones):
            children[bone].append(index)
        for index, own in reversed(list(enumerate(self.model.bones))):
            if children[index]:
                origin = rounded(transformed(FROM_BLENDER, own.head), 4)
                children[own.parent].insert(0, {"name": own.name, "origin": origin, "children": children[index]})
        return children[NO_PARENT]


def _with_settings_of(new: Json, old: Json) -> Json:
    """Return an imported element with the name, the shade and the glow of a new one, where those differ."""

    def settings_of(element: Json) -> tuple[bool, float]:
        node = Node(element, Path())
        return node["shade"].flag(True) and not node["shade_direction_override"], node["light_emission"].number(0)

    result = dict(old)
    if settings_of(new) != settings_of(old):
        result = {key: value for key, value in old.items() if key not in _SETTINGS}
        result |= {key: value for key, value in new.items() if key in _SETTINGS}
    if not re.sub(r"\.\d{3,}$", "", str(old.get("name") or "cube")).startswith(new["name"]):
        result["name"] = new["name"]
    return result
