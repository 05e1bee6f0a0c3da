"""Finds whatever changes over time in Blender and is carried by no bone, by comparing the scene with the model.

Each exported clip is played, and then the scene's own frames with the armature at rest. On some frames of each, what
Blender evaluates is compared with the exported rest geometry on its bones, and the materials with those at rest.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Material, Object

from ...core.constants import DEFAULT_TOLERANCE
from ...core.linalg.arrays import floats
from ...core.model.clip import Clip
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import Finding, Report
from .. import settings, temporary
from ..armatures import ancestors, scene_of
from ..read import evaluation_scene, fcurves, poses
from ..read.clips import ClipEntry
from ..read.evaluation_scene import EvaluationScene
from ..read.members import SHAPE_TYPES, members
from ..read.model import RestPose, at_rest
from . import frames, materials, suspects, wording
from .shapes import Difference, DrawingReader, Drawn, Kind, Replay
from .suspects import Inputs

_FEWEST_FRAMES = 8
_MOST_FRAMES = 64
_VERTICES_IN_ALL = 1_000_000
"""Each clip is compared on as many frames as keep the whole export to about this many vertices."""
_VERTICES_PER_OBJECT = 1000
"""Reading an object or a material at all takes about as long as reading this many vertices."""
_LONGEST_SIMULATION = 250
"""A simulation has to be stepped through every frame. It is followed for this many, as Blender's caches are."""
_LEAST_VALUE_CHANGE = 2e-3
"""Half a step of an 8-bit colour."""
_EXPLAINING_CODES = (codes.OBJECT_ANIMATED, codes.SHAPE_KEYS, codes.SKIN_DIFFERS, codes.BLENDED_WEIGHTS)
"""An object with one of these findings is known to move differently in the game."""


class _SampledClip(NamedTuple):
    entry: ClipEntry
    clip: Clip[object]
    pose_frames: list[float]
    """The frames of the clip's most extreme poses."""


def start_simulations(armature: Object) -> None:
    """Run the first step of the simulation zones in the model's Geometry Nodes. Call this before reading it at rest.

    A temporary scene can only read their cache, which a comparison fills. Without this, the model would lack that step
    in the first export, and have it in the second.
    """
    if not suspects.is_simulated(list(bpy.data.node_groups)):
        return
    inputs = Inputs(armature)
    objects = [each.obj for each in members(armature) if each.obj.modifiers or each.obj.instance_type != "NONE"]
    if simulated := [obj for obj in objects if suspects.is_simulated(inputs.of([obj]))]:
        scene = scene_of(armature)
        with evaluation_scene.users_scene(scene, *simulated) as evaluated:
            evaluated.go_to(scene.frame_start)


class ChangeFinder:
    """Collects the clips that are exported from one model, and then reports what they cannot carry."""

    def __init__(self, armature: Object, rest: RestPose) -> None:
        self._armature = armature
        self._rest = rest
        self._clips: list[_SampledClip] = []

    @property
    def has_anything_to_compare(self) -> bool:
        """Whether an object or a material may change."""
        return bool(self._suspects or self._material_users)

    def add_clip(self, entry: ClipEntry, clip: Clip[object], pose_frames: list[float]) -> None:
        """Note that this clip is exported. `pose_frames` are its `frames.extreme_pose_frames`."""
        self._clips.append(_SampledClip(entry, clip, pose_frames))

    def report(self, report: Report, not_written: Collection[str] = (), cloth: Collection[str] = ()) -> None:
        """Add one finding for each object and material that changes, unless the report explains it already.

        `not_written` names the objects that the format leaves out, and `cloth` those that the game moves by itself.
        """
        objects = [obj for obj in self._suspects if obj.name not in not_written]
        material_users = {}
        for material, users in self._material_users.items():
            if user := next((user for user in users if user.name not in not_written), None):
                material_users[material] = user
        if not objects and not material_users:
            return

        code_names = {code.name for code in _EXPLAINING_CODES}
        explained = {finding.object for finding in report.findings if finding.code in code_names}
        animated = {finding.object for finding in report.findings if finding.code == codes.OBJECT_ANIMATED.name}
        explained |= {obj.name for obj in objects if any(parent.name in animated for parent in ancestors(obj))}
        # The exporters report a part that has both a bone and weights, some of them only when they write it.
        explained |= {part.name for part in self._rest.model.parts if _has_bone_and_weights(part)}
        explained |= {*cloth, *(finding.object for finding in report.errors if finding.code == codes.NOT_FINITE.name)}
        compared = [obj for obj in objects if obj.name not in explained]
        comparison = _Comparison(self._armature, self._rest, objects, compared, material_users, animated)
        unbaked = [finding.args for finding in report.findings if finding.code == codes.CANNOT_BAKE.name]
        for finding in comparison.findings(self._clips):
            if not any(_names_the_same_node(args, finding.args) for args in unbaked):
                report.add(finding)

    @cached_property
    def _suspects(self) -> list[Object]:
        """The objects that may change, including those that have no face at rest."""
        exported = self._rest.members
        return [
            member.obj
            for member in self._rest.evaluated
            if (member.name in exported or member.obj.type in SHAPE_TYPES or member.obj.instance_type != "NONE")
            and not suspects.only_follows_bones(member, self._armature)
        ]

    @cached_property
    def _material_users(self) -> dict[Material, list[Object]]:
        """The materials that may change, each with those objects that have it on a face and are no suspects."""
        changing = {material for material in bpy.data.materials if material.users and materials.can_change(material)}
        if not changing:
            return {}
        users: dict[Material, list[Object]] = defaultdict(list)
        suspected = set(self._suspects)
        for part in self._rest.model.parts:
            obj = self._rest.members[part.name].obj
            slots: list[Any] = [slot.material for slot in obj.material_slots]
            if obj in suspected or changing.isdisjoint(slots):
                continue
            used = [0] if part.material_slots is None else np.unique(part.material_slots.clip(0, len(slots) - 1))
            for slot in used:
                if slots[slot] in changing:
                    users[slots[slot]].append(obj)
        return users


def _names_the_same_node(unbaked: Mapping[str, str], changing: Mapping[str, str]) -> bool:
    """Return whether the arguments of a finding on baking name the node that those of a finding on a change do."""
    if "node" not in changing or unbaked.get("material") != changing["material"]:
        return False
    return f'"{changing["node"].rpartition(" > ")[2]}"' in unbaked.get("nodes", "")


def _has_bone_and_weights(part: Part) -> bool:
    return part.bone is not None and part.weights is not None and bool(part.weights.any())


@dataclass(frozen=True)
class _Found:
    """The largest change of an object or a material so far."""

    size: float
    finding: Finding


class _Comparison:
    """Plays clips, and keeps the largest change of each object and material."""

    def __init__(
        self,
        armature: Object,
        rest: RestPose,
        objects: list[Object],
        compared: list[Object],
        material_users: dict[Material, Object],
        animated: Collection[str | None],
    ) -> None:
        """Take the `objects` that may change. Only the shapes of `compared` are compared, but the materials of all.

        `animated` names the objects whose own keys and drivers have been reported.
        """
        self._armature = armature
        self._rest = rest
        self._objects = objects
        self._compared = compared
        self._material_users = material_users
        self._animated = animated
        self._reader = DrawingReader()
        self._parts: dict[str, list[Part]] = defaultdict(list)
        for part in rest.model.parts:
            self._parts[part.name].append(part)
        self._locators = {locator.object: locator for locator in rest.model.locators}
        self._drawn_at_rest: dict[Object, Drawn] = {}
        self._hidden_at_rest: dict[Object, bool] = {}
        self._values_at_rest: dict[Material, materials.Values] = {}
        self._found: dict[ID, _Found] = {}

    def findings(self, clips: Sequence[_SampledClip]) -> list[Finding]:
        """Return a finding for each object and material that changes in these clips, or else in the scene."""
        self._read_rest()
        vertices = sum(len(part.mesh.positions) for obj in self._compared for part in self._parts[obj.name])
        vertices += _VERTICES_PER_OBJECT * (len(self._compared) + len(self._material_users))
        if not vertices:
            return []
        count = min(max(_VERTICES_IN_ALL // (vertices * (len(clips) + 1)), _FEWEST_FRAMES), _MOST_FRAMES)
        for sampled in clips:
            self._compare(sampled, count)
        self._compare(None, count)
        return [found.finding for found in self._found.values()]

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self._armature)

    def _read_rest(self) -> None:
        """Read the objects and the materials in the state in which they are exported."""
        objects = list(dict.fromkeys([*self._objects, *self._material_users.values()]))
        with ExitStack() as undo:
            depsgraph = self._enter_rest(undo, objects)
            assert depsgraph.scene
            frame = depsgraph.scene.frame_current
            self._drawn_at_rest = self._reader.read(self._objects, depsgraph)
            self._hidden_at_rest = {obj: obj.evaluated_get(depsgraph).hide_render for obj in self._compared}
            # Only the evaluated meshes have the materials that Geometry Nodes and instances bring.
            for obj, drawn in self._drawn_at_rest.items():
                for material in sorted(drawn.materials, key=lambda material: material.name_full):
                    if material not in self._material_users and materials.can_change(material):
                        self._material_users[material] = obj
            if any(map(materials.reads_the_users_scene, self._material_users)):
                scene = undo.enter_context(evaluation_scene.users_scene(scene_of(self._armature), *objects))
                depsgraph = scene.go_to(frame)
            for material, user in self._material_users.items():
                self._values_at_rest[material] = self._read_values(material, user, depsgraph, frame)

    def _enter_rest(self, undo: ExitStack, objects: list[Object]) -> Depsgraph:
        rest_action = settings.of_model(self._armature).rest_action
        for block, values in self._rest.resting.of_partners.items():
            temporary.play_action_alone(undo, block, None, None)
            temporary.override_paths(undo, block, values)
        return undo.enter_context(at_rest(self._armature, objects, self._rest.rest_values, rest_action))

    def _compare(self, sampled: _SampledClip | None, count: int) -> None:
        """Compare about `count` frames of a clip. For None, compare the scene's frames with the armature at rest."""
        objects = [obj for obj in self._compared if self._is_open(obj, sampled)]
        users = {material: user for material, user in self._material_users.items() if self._is_open(material, sampled)}
        if not objects and not users:
            return
        inputs = self._inputs.of([*objects, *users])
        key_frames = frames.key_frames_of(inputs)
        if sampled:
            clip = sampled.clip
            chosen = frames.choose(clip.first_frame, clip.last_frame, count, key_frames, sampled.pose_frames)
        else:
            scene = scene_of(self._armature)
            ends = [scene.frame_start, scene.frame_end, *key_frames]
            chosen = frames.choose(min(ends), max(ends), count, key_frames)

        for frame, depsgraph in self._play(sampled, chosen, [*objects, *users.values()], inputs):
            self._compare_objects(objects, depsgraph, sampled.clip if sampled else None, frame)
            self._compare_materials(users, depsgraph, sampled.clip.source if sampled else None, frame)

    def _is_open(self, block: ID, sampled: _SampledClip | None) -> bool:
        """Return whether a data-block is still to be compared in this clip, or for None in the scene."""
        if block not in self._found:
            return True
        # Another clip may show a larger change, but that is not worth running a simulation again.
        return sampled is not None and not suspects.is_simulated(self._inputs.of([block]))

    def _play(
        self, sampled: _SampledClip | None, chosen: list[float], objects: list[Object], inputs: list[ID]
    ) -> Iterator[tuple[float, Depsgraph]]:
        """Yield each of the `chosen` frames with the dependency graph that has evaluated `objects` on it."""
        armature, scene = self._armature, scene_of(self._armature)
        objects = list(dict.fromkeys(objects))
        inputs = [*inputs, *fcurves.dependencies(armature)]
        is_simulated = suspects.is_simulated(inputs)
        reads_scene = any(isinstance(block, Material) and materials.reads_the_users_scene(block) for block in inputs)
        with ExitStack() as undo:
            if sampled:
                poses.assign_clip(undo, armature, self._rest, sampled.entry)
            else:
                temporary.play_action_alone(undo, armature, None, None)
                self._enter_rest(undo, [])
            # Even if the user's scene is evaluated, this one makes the instances show as they are rendered.
            evaluated: EvaluationScene = undo.enter_context(
                evaluation_scene.temporary_scene(scene, [armature, *objects])
            )
            if is_simulated or reads_scene or evaluation_scene.needs_users_scene(inputs):
                # The model was read without Simplify.
                temporary.override(undo, scene.render, "use_simplify", False)
                evaluated = undo.enter_context(evaluation_scene.users_scene(scene, armature, *objects))
            steps: list[float] = []
            if is_simulated:
                start = min(scene.frame_start, 1)
                end = min(math.ceil(chosen[-1]), scene.frame_start + _LONGEST_SIMULATION)
                steps += range(start - 1, end + 1)
                chosen = sorted({float(round(frame)) for frame in chosen})
            for frame in sorted({*steps, *chosen}):
                depsgraph = evaluated.go_to(frame)
                if frame in chosen:
                    yield frame, depsgraph

    def _compare_objects(
        self, objects: list[Object], depsgraph: Depsgraph, clip: Clip[object] | None, frame: float
    ) -> None:
        if not objects:
            return
        tolerance = (clip.tolerance if clip else DEFAULT_TOLERANCE) / 2
        replay = Replay(self._armature, self._rest, depsgraph)
        for obj, drawn in self._reader.read(objects, depsgraph).items():
            evaluated = obj.evaluated_get(depsgraph)
            difference: Difference | None
            if locator := self._locators.get(obj.name):
                difference = replay.locator_difference(locator, floats(evaluated.matrix_world), tolerance)
            else:
                is_hidden = evaluated.hide_render and not self._hidden_at_rest[obj]
                now = Drawn() if is_hidden else drawn
                difference = replay.difference(self._parts[obj.name], self._drawn_at_rest[obj], now, tolerance)
            if difference is None:
                continue
            # An object is about the same size on every frame, so its UVs and its faces are ranked by themselves.
            size = difference.pixels
            if difference.kind in (Kind.UVS, Kind.FACES):
                size = max(abs(difference.shown - difference.exported), _LEAST_VALUE_CHANGE)
            if self._is_largest(obj, size):
                cause = suspects.likely_cause(obj, self._armature, self._inputs)
                finding = wording.object_finding(obj.name, difference, cause, clip.source if clip else None, frame)
                self._found[obj] = _Found(size, finding)

    def _compare_materials(
        self, users: dict[Material, Object], depsgraph: Depsgraph, clip: str | None, frame: float
    ) -> None:
        for material, user in users.items():
            values = self._read_values(material, user, depsgraph, frame)
            change, key = materials.largest_change(self._values_at_rest[material], values)
            if change > _LEAST_VALUE_CHANGE and self._is_largest(material, change):
                finding = wording.material_finding(material.name, user.name, key, change, clip, frame)
                self._found[material] = _Found(change, finding)

    def _read_values(self, material: Material, user: Object, depsgraph: Depsgraph, frame: float) -> materials.Values:
        # What a material takes from an object with keys of its own has been reported along with those keys.
        return materials.read_values(material, None if user.name in self._animated else user, depsgraph, frame)

    def _is_largest(self, block: ID, size: float) -> bool:
        """Return whether this change is the data-block's largest so far. Of two that are alike, the first stays."""
        return block not in self._found or size > self._found[block].size * (1 + 1e-4)
