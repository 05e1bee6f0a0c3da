"""An armature with its parts and clips. Exporters see the scene only through this class and the stored settings."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from ..core.cache.digests import Digester
from ..core.linalg.arrays import Floats
from ..core.linalg.transform_stack import as_matrices
from ..core.model.clip import Clip, Loop
from ..core.model.model import Model
from ..core.motion import sampling
from ..core.motion.samples import Samples, batch_slices
from ..core.motion.sampling import Motion
from ..core.motion.skeleton import Skeleton
from ..core.motion.windows import sample_windows
from ..core.report import codes
from ..core.report.findings import Finding, Report
from ..core.report.templates import listed
from . import armatures, molang, settings, temporary
from .bake.usage import Usage
from .compare.changes import ChangeFinder, start_simulations
from .compare.loose_meshes import with_loose_meshes
from .playback import resting, unplayed
from .read import clips, fcurves, lost_motion, poses, textures
from .read.actions import RigAction, actions_of, with_partners
from .read.clips import ClipEntry
from .read.model import RestPose, read_rest
from .settings import versions
from .state.motion import MotionState
from .state.values import new_digester

_MOST_LISTED = 5


class MeshDetail(Enum):
    """How much of a model's meshes an exporter needs."""

    SHAPE_ONLY = auto()
    """The vertices, faces and UVs."""
    TEXTURED = auto()
    """Also the size of the texture."""
    SKINNED = auto()
    """Also the normals, triangles and vertex groups."""


@contextmanager
def open_rig(wanted: Object | str | None, uses_cache: bool = False) -> Iterator["Rig"]:
    """Yield the rig that `wanted` names or is a part of, and restore the scene afterwards.

    If `wanted` is None, the scene must have exactly one model.
    """
    with settings.registered_and_upgraded(), ExitStack() as undo:
        yield Rig(armatures.choose(wanted), undo, new_digester() if uses_cache else None)


class Rig:
    """One armature, read on demand. It can be used only inside `open_rig`."""

    def __init__(self, armature: Object, undo: ExitStack, digester: Digester | None = None) -> None:
        undo.enter_context(temporary.scene_preserved(armature))
        self.armature = armature
        self.name = armature.name
        self.stored = settings.of_model(armature)
        self.digester = digester
        """What makes the keys of the cache, or None if the cache is not to be used."""
        self._undo = undo
        self._rest_pose: RestPose | None = None

    @property
    def model_name(self) -> str:
        """The model's Name setting, or else the name of the armature."""
        return self.stored.name.strip() or self.name

    def main(self) -> "Rig":
        """Return the rig that this one is a variant of, or this rig if it is no variant."""
        main = armatures.main_of(self.armature)
        if main == self.armature:
            return self
        return Rig(main, self._undo, self.digester)

    def variants(self) -> list["Rig"]:
        """Return the rigs that are variants of this one, in the order of their names."""
        return [Rig(variant, self._undo, self.digester) for variant in armatures.variants_of(self.armature)]

    def variant_names(self) -> list[str]:
        """Return the names of the armatures that are variants of this one."""
        return [variant.name for variant in armatures.variants_of(self.armature)]

    def leave_out_hidden_helpers(self, report: Report) -> None:
        """Leave out the elements that an imported project had hidden, such as a hit box, while they still are."""
        objects = self.armature.children_recursive if self.stored.project else ()
        hidden = [
            obj for obj in objects if settings.of_object(obj).was_hidden and obj.hide_get() and not obj.hide_render
        ]
        for obj in hidden:
            temporary.override(self._undo, obj, "hide_render", True)
        if hidden:
            template = "These are hidden as they were in Blockbench, so the pack lacks them: {objects}."
            args = {"objects": listed((f"{obj.name} on {obj.parent_bone}" for obj in hidden), _MOST_LISTED)}
            report.add(
                codes.OBJECTS_IGNORED(template, args=args, remedy="To have one, show it.", object=hidden[0].name)
            )

    def read_model(self, detail: MeshDetail, report: Report, fix: bool = False) -> Model:
        """Return the model at rest, and report what it leaves out of the scene. With `fix`, it takes loose meshes."""
        start_simulations(self.armature)
        rest = read_rest(self.armature, self._own_actions, report, detail is MeshDetail.SKINNED)
        if detail is not MeshDetail.SHAPE_ONLY:
            rest = with_loose_meshes(self.armature, rest, fix, detail is MeshDetail.SKINNED, report)
        self._rest_pose = rest
        report.add(*lost_motion.unkeyed_poses(self.armature, self._actions))
        if any(map(versions.is_newer, [self.armature.data, *(action.action for action in self._own_actions)])):
            template = (
                '"{armature}" was set up with a newer version of Blockrig, so some of its settings may be ignored.'
            )
            report.add(codes.NEWER_DATA(template, args={"armature": self.name}, object=self.name))
        if detail is not MeshDetail.TEXTURED:
            return rest.model
        images = Usage(rest.model.parts).images()
        return replace(rest.model, texture_size=textures.texture_size(self.armature, images, report))

    @property
    def to_model(self) -> Floats:
        """The matrix from the armature's space to the model's. `read_model` must be called first."""
        return self._rest.to_model

    def object_of(self, part: str) -> Object:
        """Return the object that the model's part of this name was read from."""
        return self._rest.members[part].obj

    def deformed_objects(self) -> list[Object]:
        """Return the objects of the model that the armature deforms by their weights."""
        return [member.obj for member in self._rest.members.values() if member.is_deformed]

    def clip_entries(self) -> list[ClipEntry]:
        """Return the armature's own actions, then its scene clips, then the actions that it could borrow."""
        borrowable = [action for action in self._actions if action.why_skipped]
        return [
            *map(clips.action_entry, self._own_actions),
            *clips.scene_entries(self.armature),
            *map(clips.action_entry, borrowable),
        ]

    def has_nla_strips(self) -> bool:
        """Return whether the armature has an NLA strip that is not muted."""
        return bool(fcurves.strips_of(self.armature.animation_data, unmuted=True))

    def read_clip(self, entry: ClipEntry, tolerance: float | None, can_loop: bool = True) -> Clip[None]:
        """Return a clip's frame range and settings. `tolerance` is in degrees, and the clip's own comes first.

        Without `can_loop`, the game plays the clip once whatever it is called, so its name does not make it a loop.
        """
        return clips.read_clip(self.armature, entry, self._dependencies, tolerance, can_loop)

    def read_molang(
        self, entry: ClipEntry, spell: Callable[[Any], Any] | None, report: Report
    ) -> dict[tuple[str, str], Any]:
        """Return the Molang to write in place of keys, by bone and channel, and report any that becomes keys.

        `spell` returns a channel's Molang as the target reads it, or raises `Untranslatable` if it cannot. Without
        `spell`, all Molang becomes keys.
        """
        if entry.action is None:
            return {}
        return molang.channels_to_export(self.armature, entry.action, spell, report)

    def without_channels(self, entry: ClipEntry, channels: Iterable[tuple[str, str]]) -> ClipEntry:
        """Return an entry that is sampled with these channels at rest. Each is a bone and a Molang channel's name."""
        if entry.action is None:
            return entry
        curves = [curve for bone, channel in channels for curve in molang.curves_of(entry.action, bone, channel)]
        return replace(entry, muted=tuple(curves))

    def cache_key(self, entry: ClipEntry, *inputs: object) -> str | None:
        """Return the key for what is made of a clip's poses and these inputs, or None if it must not be cached."""
        if self.digester is None or (state := self._motion_state.of_clip(entry)) is None:
            return None
        return self.digester.key(state, *inputs)

    def sample(self, entry: ClipEntry, clip: Clip[object], skeleton: Skeleton) -> Motion:
        """Return Blender's poses over a whole clip, sampled as densely as the joints of `skeleton` need."""
        with poses.playing(self.armature, self._rest, entry, clip, self._dependencies) as evaluate:
            return sampling.sample(clip, skeleton, evaluate)

    def windows(
        self, entry: ClipEntry, clip: Clip[object], skeleton: Skeleton, tick: float | None
    ) -> Generator[Motion, None, None]:
        """Yield the same as `sample`, in windows if the clip is long. With `tick`, each tick has a sample too."""
        with poses.playing(self.armature, self._rest, entry, clip, self._dependencies) as evaluate:
            yield from sample_windows(clip, skeleton, evaluate, len(self._rest.model.bones) + 1, tick)

    def sample_object(
        self,
        entry: ClipEntry,
        name: str,
        skeleton: Skeleton,
        as_samples: Callable[[Floats], Samples],
        tolerance: float | None,
    ) -> tuple[Clip[None], Motion]:
        """Return the motion of the object `name` during a clip, with a clip that plays once and has its keys too.

        `as_samples` turns the object's model-space matrices, of shape (frames, 4, 4), into poses of `skeleton`.
        """
        obj = bpy.data.objects[name]
        dependencies = list(dict.fromkeys([*self._dependencies, *fcurves.dependencies(obj)]))
        whole = self.read_clip(entry, tolerance)
        if entry.action:
            entry = replace(entry, action=with_partners([entry.action, *self._actions], dependencies)[0])
        clip = clips.read_clip(self.armature, entry, dependencies, tolerance)
        clip = replace(clip, first_frame=whole.first_frame, last_frame=whole.last_frame)
        clip = replace(clip, loop=Loop.ONCE, loop_is_guessed=False, foreign={})
        with poses.tracking_object(self.armature, self._rest, entry, clip, dependencies, obj) as matrices_at:
            return clip, sampling.sample(clip, skeleton, lambda frames: as_samples(matrices_at(frames)))

    def poses_at(self, entry: ClipEntry, clip: Clip[object], frames: Floats) -> Floats:
        """Return the deformation of each bone and then of the object, with shape (frames, bones + 1, 4, 4)."""
        with poses.playing(self.armature, self._rest, entry, clip, self._dependencies) as evaluate:
            batches = batch_slices(len(frames), len(self._rest.model.bones))
            return np.concatenate([as_matrices(evaluate(frames[each]).deformations) for each in batches])

    def key_poses(self, entry: ClipEntry) -> Iterator[Samples]:
        """Yield a clip's poses on its whole frames and on its keys, in batches. Stop at an error in the clip."""
        return poses.key_poses(self.armature, self._rest, entry, self._dependencies)

    def action_findings(self, action: RigAction) -> Iterator[Finding]:
        """Yield a finding for each key that does not play in the action's clip, and for each value that is guessed."""
        rest = self._rest
        # Where clips key a bone's rotation mode, each plays in the mode of its own keys.
        keyed = map(fcurves.target_at, rest.rest_values)
        switching_bones = {bone for bone, name in keyed if bone and name == "rotation_mode"}
        for finding in lost_motion.dead_keys(self.armature, action):
            if finding.bone not in switching_bones:
                yield finding
        yield from resting.guess_findings(self.armature, action, rest.resting)
        partners = {partner.block for partner in action.partners}
        playing_along = [block for block in self._dependencies if block not in partners]
        yield from lost_motion.motion_outside_clip(action, playing_along)
        yield from unplayed.slot_findings(self.armature, action)
        yield from unplayed.stash_findings(action, playing_along)

    @cached_property
    def changes(self) -> ChangeFinder:
        """What finds the changes over time that no bone carries. `read_model` must be called first."""
        return ChangeFinder(self.armature, self._rest)

    @cached_property
    def _motion_state(self) -> MotionState:
        return MotionState(self.armature, self._rest, self._dependencies)

    @property
    def _rest(self) -> RestPose:
        assert self._rest_pose, "read_model must be called first."
        return self._rest_pose

    @cached_property
    def _actions(self) -> list[RigAction]:
        return actions_of(self.armature)

    @cached_property
    def _own_actions(self) -> list[RigAction]:
        return [action for action in self._actions if not action.why_skipped]

    @cached_property
    def _dependencies(self) -> list[ID]:
        """The armature, and then everything that can change its pose."""
        return fcurves.dependencies(self.armature)
