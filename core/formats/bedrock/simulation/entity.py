"""One running entity, which takes the steps of a frame in the game's order."""

import numpy as np

from ....linalg.arrays import Floats
from .definition import Clip, Definition
from .frames import Frame
from .inputs import Inputs, UserInputs
from .layers import Renderer
from .playback import ANIM_TIME, Context, Playlist, Weight
from .pose import Pose, rest_channels
from .scenarios import Scenario


class RunningEntity:
    """An entity or an attachable from its first frame on."""

    def __init__(self, definition: Definition, scenario: Scenario, user: UserInputs) -> None:
        self.definition = definition
        self.inputs = Inputs(definition, scenario, user)
        self.scope = self.inputs.scope
        self.rows = {name: row for row, name in enumerate(_bone_names(definition))}
        """The index of each bone in a pose, by its name in lower case."""
        self._renderer = Renderer(definition, self.scope)
        self._context = Context(definition, self.scope, self.rows)
        self._playlist = Playlist(definition.roots, self._context)
        self._rests: dict[str, Floats] = {}
        self._has_started = False

    def step(self, time: float, seconds: float) -> Frame:
        """Return the frame at `time`, which is `seconds` after the last one. Raise `BlockrigError` if Molang fails."""
        definition, scope, context = self.definition, self.scope, self._context
        self.inputs.set_for(time, seconds)
        if not self._has_started:
            self._has_started = True
            scope.run(definition.initialize)
            if definition.initialize:
                # The game sets its own variables after this script.
                self.inputs.set_for(time, seconds)
        scope.run(definition.pre_animation)

        frame = Frame(time, Pose.at_rest(self.rows))
        context.start_frame(frame, self._rest(), seconds)
        with np.errstate(over="ignore", invalid="ignore"):
            self._playlist.play(frame.pose, Weight(), {ANIM_TIME: 0.0})
        frame.pose.make_finite()
        frame.scale = self._scale()
        frame.layers = self._renderer.layers()
        context.count_work(0, None)
        return frame

    def _rest(self) -> Floats:
        """Return the rest pose that `this` counts from, which is that of the first geometry that is drawn."""
        geometries = self.definition.geometries
        if len(geometries) > 1:
            with self.scope.overlooking_unset_variables():
                self.inputs.main_geometry = self._renderer.main_geometry()
        main = self.inputs.main_geometry
        if main not in self._rests:
            first = [geometries[main]] if main in geometries else []
            self._rests[main] = rest_channels(self.rows, [*first, *geometries.values()])
        return self._rests[main]

    def _scale(self) -> tuple[float, float, float]:
        scope, scales, behavior = self.scope, self.definition.scales, self.definition.behavior
        whole = scope.number_of(scales.get("scale"))
        whole *= behavior.baby_scale if scope.values.get("query.is_baby") else behavior.scale
        x, y, z = (whole * scope.number_of(scales.get(f"scale{axis}")) for axis in "xyz")
        return x, y, z


def _bone_names(definition: Definition) -> list[str]:
    """Return the lower-case names of the bones of all geometries. If none was found, those of the clips stand in."""
    names = [bone.name for geometry in definition.geometries.values() for bone in geometry.bones]
    if not definition.geometries:
        names = [name for clip in definition.reachable if isinstance(clip, Clip) for name in clip.file_clip.bones]
    return list(dict.fromkeys(name.lower() for name in names))
