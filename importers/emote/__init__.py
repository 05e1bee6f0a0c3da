"""The importer for emotes."""

from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Object

from ...core.formats.emote.emote import Emote
from ...core.formats.emote.rig import BENT_HALVES
from ...core.formats.emote.source import emotes_in
from ...core.formats.source import Input, Match
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import Steps
from ...scene import armatures, settings
from ...scene import emote as emote_scene
from ...scene.build.keyframes import stash
from ..bedrock.animation import ClipBuilder
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer

_Contents = list[tuple[Input, list[Emote]]]


class EmoteImporter:
    """Builds an action for each emote, on a player with the game's own parts."""

    def read(self, matches: Sequence[Match], _choice: ImportChoice, report: Report) -> _Contents:
        """Return the emotes of each file or pack."""
        return [(match.input, emotes_in(match.input, report)) for match in matches]

    def build_models(self, contents: _Contents, scene: ImportScene) -> None:
        """An emote has no model. The player is added along with the first clip."""

    def build_clips(self, contents: _Contents, scene: ImportScene) -> Steps[None]:
        """Build the actions on the chosen player, or else on a new one."""
        emotes = [(source, emote) for source, own in contents for emote in own]
        if not emotes:
            return
        armature = _player_for(scene, emotes[0][1].clip.node.file)
        builder, stored = ClipBuilder(scene.rig_of(armature)), settings.of_model(armature)
        for done, (source, emote) in enumerate(emotes):
            yield done / len(emotes)
            action = builder.build(emote.clip)
            emote_scene.store_emote(armature, action, emote)
            stash(armature, action)
            scene.add_clip(armature, action, source.path)
            tracks = (emote.clip.bones.get(half) for half in BENT_HALVES.values())
            if any(any(key.post) for track in tracks if track for key in track.channels["rotation"].keys):
                stored.emote_bends = True

    def humanoid_for(self, _match: Match) -> Object:
        """Add and return the player."""
        return emote_scene.new_player()


IMPORTER: Importer[_Contents] = EmoteImporter()


def _player_for(scene: ImportScene, file: Path) -> Object:
    chosen = armatures.model_in_panels(bpy.context) if scene.wanted is None else armatures.choose(scene.wanted)
    if chosen and emote_scene.is_the_player(chosen):
        return chosen
    if chosen and scene.wanted is not None:
        template = 'An emote moves the game\'s own parts, and "{armature}" has other bones.'
        remedy = "Import it without naming a model, or retarget the file onto this one."
        raise BlockrigError(codes.NO_MODEL_FOR_CLIP(template, args={"armature": chosen.name}, remedy=remedy))
    armature = emote_scene.new_player()
    if file.parent.parent.parent.name == "assets":
        settings.of_model(armature).namespace = file.parent.parent.name
    scene.add_model(armature, None)
    return armature
