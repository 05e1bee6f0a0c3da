"""What TiedUp plays for one living motion, with every item of the model worn."""

from ...core.files.json_read import Json
from ...core.formats.epicfight.animation.write import moved_joints
from ...core.formats.epicfight.dialects import TIEDUP
from ...core.formats.epicfight.model.biped import COORD
from ...core.formats.epicfight.pack.tiedup_items import MOST_OVERLAYS
from ...core.report import codes
from ...core.report.findings import BlockrigError, listed
from ..job import Destination, Job
from .clips import ClipWriter
from .items import Catalogue
from .pack import EpicPack


def winning_tracks(job: Job, motion: str, base: str | None) -> list[tuple[Json, bool]]:
    """For each joint, the written track that drives it, and whether that loops.

    `base` names the clip underneath, in place of the one that is bound to the whole body.
    """
    pack = EpicPack(job, Destination(), None)
    writer, catalogue = ClipWriter.of(TIEDUP, job, pack), Catalogue(pack)
    written = {each.clip.source: each for each in (writer.fitted() if writer else ())}
    bound = catalogue.bound(
        [(each.identifier, each.clip, moved_joints(each.clip, each.content)) for each in written.values()]
    )
    ranked = sorted(
        (each for each in bound if each.slot == catalogue.motion_named(motion)),
        key=lambda each: -catalogue.item_named(each.binding.item).pose_priority,
    )
    overlays = [each for each in ranked if each.binding.role == "OVERLAY"][:MOST_OVERLAYS]
    base = base or next((each.clip.source for each in ranked if each.binding.role == "FULL_BODY"), None)
    if base not in written and (base or not overlays):
        message = f'"{base}" is not among {listed(written)}.' if base else f"No clip is bound to {motion}."
        raise BlockrigError(codes.UNKNOWN_ACTION(message))
    layers = [(written[each.clip.source], each.joints) for each in overlays]
    layers += [(written[base], list(job.model.bone_index))] if base else []
    tracks: dict[str, tuple[Json, bool]] = {}
    for clip, joints in layers:
        for track in clip.content["animation"]:
            if track["name"] in joints and track["name"] != COORD:
                tracks.setdefault(track["name"], (track, clip.clip.loop == "LOOP"))
    return list(tracks.values())
