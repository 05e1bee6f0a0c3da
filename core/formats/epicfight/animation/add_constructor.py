"""Adds a constructor to a clip file that has none, for `check --fix`."""

from collections.abc import Collection, Iterable

import numpy as np

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model.clip import Clip, Loop
from ....options import Options
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from ....targets import Feature
from .. import read
from ..dialects import EPIC_FIGHT, TIEDUP, Dialect
from ..model.biped import BIPED
from ..pack.read import JavaPack, location_of
from ..settings import ClipClass, EpicFightClip, EpicFightClipSettings, with_overrides
from . import constructor, properties

_SAME_POSE = 1e-3
"""Two keys count as the same pose if their numbers differ by no more than about this."""


def with_constructor(document: Node, pack: JavaPack, wanted: Dialect | None, options: Options, report: Report) -> Json:
    """Return the content of a clip file with a constructor for the dialect `wanted`, or else for the likely one.

    The id comes from the file's path. The clip loops if it ends as it starts, unless its class is an action.
    """
    identifier = _identifier_of(document, options)
    dialect = wanted or _likely_dialect(document, pack, identifier)
    tracks = read.read_tracks(document, Report())
    armature, joints = _best_armature(tracks.keys(), pack, dialect)
    clip = _clip_of(identifier, tracks.values(), options)

    command = constructor.invocation_command(clip, identifier, armature, joints, dialect)
    errors = Report(findings=list(constructor.constructor_findings(clip, dialect))).errors
    if errors:
        raise BlockrigError(errors[0])
    report.add(_fixed_finding(document, clip, armature, dialect))

    has_matrices = any(track.has_matrices for track in tracks.values())
    head = {
        "constructor": document["constructor"].without(()) | {"invocation_command": command},
        "format": "MATRIX" if has_matrices else "ATTRIBUTES",
    }
    return head | document.without(["constructor"])


def _identifier_of(document: Node, options: Options) -> str:
    location = location_of(document.file)
    identifier = location.identifier if location else f"{options.namespace or ''}:{document.file.stem}"
    if not names.is_game_id(identifier):
        raise BlockrigError(
            document.finding(
                'No constructor can be added, because Minecraft does not accept "{identifier}" as the clip\'s id.',
                codes.BAD_IDENTIFIER,
                args={"identifier": identifier},
                remedy="Put the file in assets/<namespace>/animmodels/animations, and name it with a-z, 0-9 and _.",
            )
        )
    return identifier


def _likely_dialect(document: Node, pack: JavaPack, identifier: str) -> Dialect:
    """Return TiedUp if the clip has a property that only TiedUp knows, or else what the pack suggests."""
    tiedup_keys = set(properties.accepted_keys(TIEDUP, ClipClass.IMPORTED))
    epic_fight_keys = set(properties.accepted_keys(EPIC_FIGHT, ClipClass.IMPORTED))
    if document["properties"].without(()).keys() & (tiedup_keys - epic_fight_keys):
        return TIEDUP
    return pack.likely_dialect(identifier)


def _best_armature(track_names: Iterable[str], pack: JavaPack, dialect: Dialect) -> tuple[str, list[str]]:
    """Return the id and the joints of the armature that has joints for the most tracks. The biped wins a tie."""
    joints_by_armature = {dialect.biped: list(BIPED)}
    if dialect.target.has(Feature.OWN_ARMATURE):
        for identifier in pack.identifiers("mesh"):
            joints_by_armature[identifier] = pack.joints_of(identifier)
    tracked = set(track_names)
    best = max(joints_by_armature, key=lambda armature: len(tracked.intersection(joints_by_armature[armature])))
    return best, joints_by_armature[best]


def _clip_of(identifier: str, tracks: Collection[read.FileTrack], options: Options) -> EpicFightClip:
    """Return a clip with the length of the tracks, and with the class and the transition of the options."""
    settings = with_overrides(EpicFightClipSettings(), options.clip_class, options.transition)
    ends_as_it_starts = all(np.allclose(track.keys[0], track.keys[-1], atol=_SAME_POSE) for track in tracks)
    return Clip(
        source=identifier,
        name=identifier,
        first_frame=0,
        # At one frame a second, the last frame is the last time.
        last_frame=max((float(track.times[-1]) for track in tracks), default=0.0),
        fps=1,
        loop=Loop.LOOP if ends_as_it_starts and not settings.clip_class.is_action else Loop.ONCE,
        format_settings=settings,
    )


def _fixed_finding(document: Node, clip: EpicFightClip, armature: str, dialect: Dialect) -> Finding:
    if clip.loop is Loop.LOOP:
        template = 'A constructor was added. In {target}, the {java_class} "{clip}" will loop on "{armature}".'
    else:
        template = 'A constructor was added. In {target}, the {java_class} "{clip}" will play once on "{armature}".'
    args = {
        "target": dialect.target.label,
        "java_class": clip.format_settings.clip_class.java_name,
        "clip": clip.name,
        "armature": armature,
    }
    return document.finding(template, codes.FIXED, args=args)
