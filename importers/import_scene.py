"""What an import has built so far, and the rule for which model gets a clip."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.types import Object

from ..core.report.findings import Report
from ..scene import armatures, focus, settings
from ..scene.build.keyframes import stash
from ..scene.playback import ownership
from ..scene.read.actions import RigAction
from .target_rig import TargetRig


class ImportScene:
    """The open scene, as the importers of one import share it."""

    def __init__(self, wanted: Object | str | None, report: Report, undo: ExitStack) -> None:
        self._has_settings = False
        self.wanted = wanted
        """The model that the user named to get the clips, or None."""
        self.report = report
        self.undo = undo
        """What to do if the import fails. New data and changed settings are taken back without an entry here."""
        self._models: dict[Object, Path | None] = {}
        self._rigs: dict[Object, TargetRig] = {}
        self._last_clips: dict[Object, RigAction] = {}
        self._used: set[Path] = set()

    def add_model(self, armature: Object, file: Path | None) -> None:
        """Note a model that was built from `file`, so that it can get the clips of this import."""
        self._models[armature] = file
        if file:
            self.mark_used(file)

    def add_clip(self, armature: Object, action: RigAction, file: Path) -> None:
        """Note a clip that was built from `file`. The last clip of each model is left playing."""
        ownership.mark_as_own(armature, action.action)
        if self.is_new(armature):
            settings.of_model(armature).came_with_clips = True
        self._last_clips[armature] = action
        self.mark_used(file)

    def play_no_clip(self, armature: Object, actions: Sequence[RigAction]) -> None:
        """Leave none of the model's `actions` playing, because it has a pose of its own."""
        self._last_clips.pop(armature, None)
        for action in actions:
            stash(armature, action)

    def mark_used(self, path: Path) -> None:
        """Note that a file or a pack was of use. Each input that was of no use gets a finding."""
        self._used.add(path)

    def mark_changed(self) -> None:
        """Note that a model has got settings, which counts as much as a new model or clip."""
        self._has_settings = True

    def was_used(self, path: Path) -> bool:
        """Return whether anything was taken from this file or pack."""
        return path in self._used

    def is_new(self, armature: Object) -> bool:
        """Return whether this import built the model."""
        return armature in self._models

    def has_additions(self) -> bool:
        """Return whether this import has built any model or clip."""
        return bool(self._models or self._last_clips or self._has_settings)

    def model_for(
        self, file: Path, bone_names: Collection[str], *, clip_name: str = "", ignore_case: bool = False
    ) -> Object | None:
        """Return the armature that gets the clips of `file`, which move the bones `bone_names`.

        That is the model that the user named, or else the best of those built by this import, or else the selected
        one. The result is None if the scene has no armature. The best model is the one that:

        1. came from a file with the same name up to the first dot;
        2. has the most of these bones;
        3. is named in `clip_name`, as "fox" is in "animation.fox.walk";
        4. was built last.
        """
        if self.wanted is not None:
            return armatures.choose(self.wanted)

        def fitness(armature: Object) -> tuple[bool, int, bool]:
            model_file = self._models[armature]
            has_same_name = model_file is not None and _base_name(model_file) == _base_name(file)
            is_named = f".{armature.name}.".lower() in clip_name.lower()
            return has_same_name, _count_shared_bones(armature, bone_names, ignore_case), is_named

        if self._models:
            return max(reversed(self._models), key=fitness)
        scene = bpy.context.scene
        if scene and any(obj.type == "ARMATURE" for obj in scene.objects):
            return armatures.model_of_selection(bpy.context)
        return None

    def rig_of(self, armature: Object) -> TargetRig:
        """Return the armature with its rest pose, which is read once for all its clips."""
        if armature not in self._rigs:
            self._rigs[armature] = TargetRig(armature, self.report)
        return self._rigs[armature]

    def bones_changed(self, armature: Object) -> None:
        """Have the next `rig_of` read the armature again."""
        self._rigs.pop(armature, None)

    def play_last_clips(self) -> None:
        """Make the last clip of each model its active action."""
        for armature, action in self._last_clips.items():
            focus.play(armature, action)


def _base_name(file: Path) -> str:
    return file.name.partition(".")[0]


def _count_shared_bones(armature: Object, bone_names: Collection[str], ignore_case: bool) -> int:
    own_names = armatures.data_of(armature).bones.keys()
    if ignore_case:
        return len({name.lower() for name in bone_names} & {name.lower() for name in own_names})
    return len(set(bone_names).intersection(own_names))
