"""Adds the clips with which a preset poses a held item."""

from collections.abc import Iterator, Mapping
from typing import Any

from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE
from ....core.formats.bedrock.animation.settings import BedrockClip
from ....core.formats.bedrock.entity.play_conditions import VIEW_CONDITIONS, view_of
from ....core.formats.bedrock.entity.wiring import Wiring
from ....core.formats.bedrock.gear.hold import VIEWS, Adjustment, Hold, hold_clip
from ....core.molang.lint import all_of
from ....core.report import codes
from ....core.report.findings import Finding
from ..converted import ConvertedModel, vertices_of


def add_hold(
    wiring: Wiring, model: ConvertedModel, playing: dict[str, BedrockClip], contents: Mapping[str, Any], shown_when: str
) -> Iterator[Finding]:
    """Add the preset's pose for each view that no clip has one for. `playing` has the clips by their short names."""
    hold, armature = model.hold, model.model.armature
    if hold is None or (hold.is_guessed and wiring.is_imported):
        return
    roots = [bone for bone in model.outline if "parent" not in bone]
    root_names = {bone["name"].lower() for bone in roots}
    posed_views = []
    for view in VIEWS:
        turning, posing = [], []
        for short_name, clip in playing.items():
            tracks = Node(contents.get(wiring.animations[short_name]), NOWHERE)["bones"].without(())
            of_roots = [track for name, track in tracks.items() if name.lower() in root_names]
            if view_of(clip) in (view, "BOTH") and any("rotation" in track for track in of_roots):
                turning.append(clip.source)
            if view_of(clip) == view and not clip.format_settings.condition:
                posing.append(clip.source)
        # A clip that is made for one view is the item's pose there, which the user has found by trial.
        if hold.is_guessed and (posing or turning):
            yield from _unposed_findings(hold, view, (posing or turning)[0], is_pose=bool(posing))
            continue
        if turning:
            yield codes.HOLD_ADDS_UP(
                'The clip "{clip}" turns a root bone, as the hold pose does. The game adds up their angles, so the '
                "item may turn about another axis than in Blender.",
                args={"clip": turning[0]},
                clip=turning[0],
            )
        clip_json = hold_clip(hold, view, vertices_of(model.model), roots)
        short_name = wiring.add_own_clip(hold_clip_name(view), model.name, clip_json)
        wiring.play(short_name, model.name, all_of([shown_when, VIEW_CONDITIONS[view]]))
        posed_views.append(view)
    if hold.is_guessed and posed_views:
        template = '"{armature}" will be held as the preset "{preset}" says, which was guessed from its name and shape.'
        remedy = "If that is wrong, set Held As in the Pack panel."
        args = {"armature": armature, "preset": hold.preset.title()}
        yield codes.PRESET_GUESSED(template, args=args, remedy=remedy, object=armature)


def hold_clip_name(view: str) -> str:
    """Return the last part of the identifier of the clip that poses an item in this view."""
    return f"hold_{view.lower()}_person"


def _unposed_findings(hold: Hold, view: str, clip: str, is_pose: bool) -> Iterator[Finding]:
    """Yield what the user should know if a clip keeps Held As on Auto from posing the item in a view."""
    if hold.adjustments[view] != Adjustment():
        template = 'The clip "{clip}" poses the item, so what is set for the view "{view} Person" has no effect.'
        remedy = "Switch that clip off, or choose a preset as Held As to add the two up."
        yield codes.UNSUPPORTED_SETTING(template, args={"clip": clip, "view": view.title()}, remedy=remedy, clip=clip)
    elif not is_pose:
        template = 'The clip "{clip}" turns the whole item, so that is held as it is modelled, and not by a preset.'
        remedy = "To have both, key that turn on a bone below the root. Otherwise, set Held As to As Modelled."
        yield codes.HOLD_ADDS_UP(template, args={"clip": clip}, remedy=remedy, clip=clip)
