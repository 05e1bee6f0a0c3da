"""Adds a constructor to a clip that was made with another tool."""

import numpy as np

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....linalg.arrays import floats
from ....model.clip import Clip, Loop
from ....options import Options
from ....report import codes
from ....report.findings import BlockrigError, Report
from ....targets import Feature
from .. import read
from ..dialects import EPIC_FIGHT, TIEDUP, Dialect
from ..model.biped import BIPED
from ..pack.read import JavaPack, place_of
from ..settings import ClipClass, EpicFightClipSettings, with_overrides
from . import constructor, properties


def with_constructor(document: Node, pack: JavaPack, wanted: Dialect | None, options: Options, report: Report) -> Json:
    """It loops if it ends as it starts. Its armature is the one that has the most of its tracks."""
    place = place_of(document.file)
    identifier = place.identifier if place else f"{options.namespace or ''}:{document.file.stem}"
    if not names.is_game_id(identifier):
        message = f'Its id would be "{identifier}". Put it in assets/<namespace>/animmodels/animations, named in a-z.'
        raise BlockrigError(document.finding(message, codes.BAD_IDENTIFIER))
    dialect, tracks = wanted or _likely_dialect(document, pack, identifier), read.read_tracks(document, Report())
    armatures = {dialect.biped: list(BIPED)}
    armatures |= {
        each: pack.joints_of(each) for each in pack.identifiers("mesh") if dialect.target.has(Feature.OWN_ARMATURE)
    }
    armature = max(armatures, key=lambda each: len(tracks.keys() & set(armatures[each])))
    loops = all(np.allclose(track.keys[0], track.keys[-1], atol=1e-3) for track in tracks.values())
    settings = with_overrides(EpicFightClipSettings(), options.clip_class, options.transition)
    length = float(floats([0, *(track.times[-1] for track in tracks.values())]).max())
    loop = Loop.LOOP if loops and not settings.clip_class.is_action else Loop.ONCE
    clip = Clip(identifier, identifier, 0, length, 1, loop, format_settings=settings)
    command = constructor.invocation_command(clip, identifier, armature, armatures[armature], dialect)
    if errors := Report(findings=list(constructor.constructor_findings(clip, dialect))).errors:
        raise BlockrigError(errors[0])

    playing = "loops" if loop is Loop.LOOP else "plays once"
    how = f'{dialect.target.label}\'s {settings.clip_class.java_name} on "{armature}", which {playing}'
    report.add(document.finding(f'It now has a constructor: "{identifier}" is {how}.', codes.FIXED))
    form = "MATRIX" if any(track.has_matrices for track in tracks.values()) else "ATTRIBUTES"
    own = document["constructor"].without(()) | {"invocation_command": command}
    return {"constructor": own, "format": form} | document.without(["constructor"])


def _likely_dialect(document: Node, pack: JavaPack, identifier: str) -> Dialect:
    of_tiedup, of_upstream = ({*properties.accepted_keys(each, ClipClass.IMPORTED)} for each in (TIEDUP, EPIC_FIGHT))
    return (
        TIEDUP
        if document["properties"].without(()).keys() & (of_tiedup - of_upstream)
        else pack.likely_dialect(identifier)
    )
