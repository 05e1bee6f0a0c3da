"""Works out what TiedUp plays for one living motion, when every item of the model is worn."""

from collections.abc import Iterator

from ...core.files.json_node import Node
from ...core.files.json_read import NOWHERE, Json
from ...core.files.key_tables import plain
from ...core.formats.epicfight.animation.write import REST_KEY
from ...core.formats.epicfight.dialects import TIEDUP
from ...core.formats.epicfight.fight.played_clip import nudged, speed_of
from ...core.formats.epicfight.model.biped import BIPED, COORD
from ...core.formats.epicfight.pack.tiedup_items import MOST_OVERLAYS, BoundClip
from ...core.linalg.arrays import floats
from ...core.model.clip import Loop
from ...core.model.clip_selection import unknown_action
from ...core.options import Options
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import finish
from ...scene.rig import Rig
from ..settings import resolve_settings
from .convert import read_game_model, read_items
from .convert_clips import ClipConverter
from .converted import FittedClip
from .item_catalogue import ItemCatalogue


def winning_tracks(rig: Rig, motion: str, base: str | None, report: Report) -> list[tuple[Json, bool]]:
    """Return, for each joint that moves, the exported track that drives it and whether that track loops.

    `base` names the clip underneath the overlays. By default, that is the clip which is bound to the whole body.
    """
    options = Options(geometry=False, pack="none", clip_format="attributes")
    settings = resolve_settings(TIEDUP.target, options, rig, report)
    game_model = read_game_model(TIEDUP.target, rig, settings, report)
    if game_model is None:
        raise BlockrigError(report)
    converter = ClipConverter(rig, game_model, settings, report)
    clips = {fitted.clip.source: fitted for fitted in finish(converter.fit_chosen_clips())}
    bound = _bindings_by_priority(read_items(rig, game_model), list(clips.values()), motion)

    overlays = [entry for entry in bound if entry.binding.role == "OVERLAY"][:MOST_OVERLAYS]
    layers = [(clips[entry.clip.source], entry.joints) for entry in overlays]
    base = base or next((entry.clip.source for entry in bound if entry.binding.role == "FULL_BODY"), None)
    if base in clips:
        layers.append((clips[base], list(game_model.model.bone_index)))
    elif base:
        raise BlockrigError(unknown_action(base, rig.name, list(clips)))
    if not layers:
        template = "No clip is bound to {motion}, so there is nothing to preview."
        remedy = "Add a binding to a clip in the Clips panel, or choose another motion."
        raise BlockrigError(codes.UNKNOWN_ACTION(template, args={"motion": motion}, remedy=remedy))

    tracks: dict[str, tuple[Json, bool]] = {}
    for fitted, joints in layers:
        for track in _as_played(fitted):
            if track["name"] in joints and track["name"] != COORD:
                tracks.setdefault(track["name"], (track, fitted.clip.loop is Loop.LOOP))
    return list(tracks.values())


def _as_played(fitted: FittedClip) -> Iterator[Json]:
    """Yield a clip's tracks with its nudges and its speed."""
    settings = fitted.clip.format_settings
    properties = Node(settings.properties | settings.values, NOWHERE)
    nudged_joints = [text.value for text in properties["pose_modifier"].texts() if text.value in BIPED]
    tracks: Json = {joint: {"name": joint, "time": [0], "transform": [REST_KEY]} for joint in nudged_joints}
    for name, track in (tracks | {track["name"]: track for track in fitted.content["animation"]}).items():
        rows = nudged(
            floats([key["loc"] + key["rot"] + key["sca"] for key in plain(track["transform"])]), name, properties
        )
        keys = [{"loc": row[:3], "rot": row[3:7], "sca": row[7:]} for row in rows.tolist()]
        yield {"name": name, "time": (floats(track["time"]) / speed_of(properties)).tolist(), "transform": keys}


def _bindings_by_priority(catalogue: ItemCatalogue, clips: list[FittedClip], motion: str) -> list[BoundClip]:
    """Return the bindings for one living motion, with those of the item with the highest Pose Priority first."""
    bound = []
    for fitted in clips:
        bound += catalogue.bindings_of(fitted.clip, fitted.identifier, fitted.moved_joints)
    for_motion = [entry for entry in bound if entry.slot == catalogue.motion_named(motion)]
    return sorted(for_motion, key=lambda entry: -catalogue.item_named(entry.binding.item).pose_priority)
