"""The measured errors of a fitted clip, and the findings about them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats
from ..linalg.transform_stack import NO_PARENT
from ..model.clip import Clip
from ..report import codes
from ..report.findings import Finding, Worst
from ..report.templates import frame_text
from .keys.first_choice import ERROR_AT_SAMPLES
from .pose_error import Tolerance
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Errors:
    """The errors at some samples in tolerances, with shape (samples, joints)."""

    angles: Floats
    distances: Floats

    @property
    def largest(self) -> Floats:
        """The larger of the two."""
        return np.maximum(self.angles, self.distances)


class WorstErrors:
    """Keeps the worst errors of each joint, while the windows of a clip are measured one after another."""

    def __init__(self, clip: Clip[object], skeleton: Skeleton) -> None:
        self._clip = clip
        self._skeleton = skeleton
        self._tolerance = Tolerance(clip.tolerance)
        self._times: Floats = np.empty(0)
        self._angles: Floats = np.empty((0, len(skeleton.joints)))
        self._distances: Floats = self._angles
        self._unavoidable: Floats = self._angles

    def add(self, times: Floats, errors: Errors, unavoidable: Errors | None = None) -> None:
        """Take the errors at these times, and the part of them that no keys could avoid."""
        largest_unavoidable = unavoidable.largest if unavoidable else np.zeros_like(errors.angles)
        kept = np.union1d(errors.angles.argmax(axis=0), errors.distances.argmax(axis=0))
        times = np.concatenate([self._times, times[kept]])
        angles = np.concatenate([self._angles, errors.angles[kept]])
        distances = np.concatenate([self._distances, errors.distances[kept]])
        largest_unavoidable = np.concatenate([self._unavoidable, largest_unavoidable[kept]])
        kept = np.union1d(angles.argmax(axis=0), distances.argmax(axis=0))
        self._times, self._unavoidable = times[kept], largest_unavoidable[kept]
        self._angles, self._distances = angles[kept], distances[kept]

    def worst(self) -> tuple[Worst, Worst]:
        """Return the largest angle in degrees and the largest distance in pixels, each with its bone and time."""

        def worst(in_tolerances: Floats, tolerance: float) -> Worst:
            sample, joint = np.unravel_index(in_tolerances.argmax(), in_tolerances.shape)
            time = float(self._times[sample])
            error = round(float(in_tolerances[sample, joint]) * tolerance, 5)
            return Worst(error, self._skeleton.names[joint], round(time, 6), self._clip.frame_at(time))

        return worst(self._angles, self._tolerance.degrees), worst(self._distances, self._tolerance.pixels)

    def over_tolerance_findings(self) -> Iterator[Finding]:
        """Yield a warning for each joint that is over the tolerance, unless it only inherits that from its parent."""
        clip = self._clip
        largest = np.maximum(self._angles, self._distances)
        is_over = largest.max(axis=0) > 1
        for joint, parent in enumerate(self._skeleton.parents):
            if not is_over[joint] or (parent != NO_PARENT and is_over[parent]):
                continue
            sample = int(largest[:, joint].argmax())
            bone = self._skeleton.names[joint]
            frame = clip.frame_at(float(self._times[sample]))
            args = {
                "clip": clip.source,
                "bone": bone,
                "frame": frame_text(frame),
                "degrees": f"{self._angles[sample, joint] * self._tolerance.degrees:.2f}",
                "pixels": f"{self._distances[sample, joint] * self._tolerance.pixels:.2f}",
            }
            magnitude = largest[sample, joint] * clip.tolerance
            if self._unavoidable[sample, joint] > ERROR_AT_SAMPLES / 2:
                template = (
                    'In the clip "{clip}", the bone "{bone}" will be off by {degrees}° and {pixels} px at frame '
                    "{frame}. It is sheared there or undoes its parent's scale, and keys cannot hold such a pose."
                )
                yield codes.POSE_NOT_HELD(
                    template, args=args, magnitude=magnitude, bone=bone, clip=clip.source, frame=frame
                )
            else:
                template = (
                    'In the clip "{clip}", the bone "{bone}" will be off by {degrees}° and {pixels} px at frame '
                    "{frame}. It moves too fast there for keys with rounded times and values to follow it."
                )
                yield codes.OVER_TOLERANCE(
                    template, args=args, magnitude=magnitude, bone=bone, clip=clip.source, frame=frame
                )

    def between_ticks_findings(self) -> Iterator[Finding]:
        """Yield a finding if these errors, which were measured between the ticks too, are over the tolerance."""
        clip, largest = self._clip, max(self._angles.max(), self._distances.max())
        if largest <= 1:
            return
        angle, distance = self.worst()
        yield codes.BETWEEN_TICKS(
            "For the chosen Target, keys sit only on ticks, of which there are 20 a second. Between "
            'them, the clip "{clip}" will be off by up to {degrees}° at the bone "{angle_bone}", and by '
            'up to {pixels} px at the bone "{distance_bone}".',
            args={
                "clip": clip.source,
                "degrees": f"{angle.error:.2f}",
                "angle_bone": angle.bone,
                "pixels": f"{distance.error:.2f}",
                "distance_bone": distance.bone,
            },
            magnitude=largest * clip.tolerance,
            bone=angle.bone,
            clip=clip.source,
            frame=angle.frame,
        )
