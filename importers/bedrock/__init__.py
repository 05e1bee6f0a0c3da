"""The importer for Bedrock and GeckoLib."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from bpy.types import Object

from ...core.formats.bedrock.animation.read import FileClip
from ...core.formats.bedrock.source import is_for_mod
from ...core.formats.source import Match
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import Steps
from ...scene import settings
from ...scene.bedrock import starters
from ...scene.bedrock.origin import add_clips
from ...scene.read.actions import RigAction
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer
from . import animation, entities
from .lone_geometry import Surroundings
from .opening import open_standing
from .read import ClipFile, Contents, read_contents


class BedrockImporter:
    """Builds rigs from geometries and entities, and actions from animation files."""

    def read(self, matches: Sequence[Match], choice: ImportChoice, report: Report) -> Contents:
        """Return the chosen entity or geometries, and every clip of the files."""
        contents = read_contents(matches, choice, report)
        for each in filter(None, (contents.entity, *contents.clip_files)):
            animation.require_short_clips(each.clips)
        return contents

    def build_models(self, contents: Contents, scene: ImportScene) -> None:
        """Build one rig for the entity and one for each geometry."""
        for path in contents.pack_paths:
            scene.mark_used(path)
        if contents.entity:
            with contents.packs.explaining_errors():
                contents.entity_armature = entities.build(contents.entity, contents.packs, scene.report)
            scene.add_model(contents.entity_armature, None)
        surroundings = Surroundings(contents.layers)
        for model in contents.geometries:
            armature = surroundings.build(model, scene.report)
            _store_target(armature, model.target)
            scene.add_model(armature, model.path)

    def build_clips(self, contents: Contents, scene: ImportScene) -> Steps[None]:
        """Build the entity's clips on its own rig, and the clips of each file on the model that suits them."""
        builders: dict[Object, animation.ClipBuilder] = {}
        count = sum(len(each.clips) for each in (contents.entity, *contents.clip_files) if each)
        numbers = itertools.count()

        def build(clips: list[FileClip], armature: Object, file: Path) -> Steps[list[RigAction]]:
            actions = []
            for clip in clips:
                yield next(numbers) / count
                if armature not in builders:
                    builders[armature] = animation.ClipBuilder(scene.rig_of(armature))
                actions.append(builders[armature].build(clip))
                scene.add_clip(armature, actions[-1], file)
            return actions

        if contents.entity and contents.entity_armature:
            with contents.packs.explaining_errors():
                actions = yield from build(contents.entity.clips, contents.entity_armature, contents.pack_paths[-1])
                entities.remember(contents.entity, contents.entity_armature, actions, contents.game_packs, scene.report)
            if standing := contents.entity.standing:
                open_standing(
                    contents.entity_armature, contents.entity.geometry, standing, contents.packs, scene.report
                )
                # A definition that only lists its clips says nothing of a pose, so the last one plays as for a file.
                if standing.is_animated:
                    scene.play_no_clip(contents.entity_armature, actions)
        for clip_file in contents.clip_files:
            armature = _model_for(clip_file, scene)
            if scene.is_new(armature):
                _store_target(armature, clip_file.target)
            actions = yield from build(clip_file.clips, armature, clip_file.document.file)
            add_clips(armature, clip_file.clips, actions, scene.is_new(armature))
            builders[armature].report_misfit(clip_file.clips, clip_file.document)

    def humanoid_for(self, match: Match) -> Object | None:
        """Add and return a player for an animation file."""
        if match.input.is_tree or not match.input.document["animations"]:
            return None
        return starters.player(slim=False)


IMPORTER: Importer[Contents] = BedrockImporter()


def _model_for(clip_file: ClipFile, scene: ImportScene) -> Object:
    moved_bones = {name for clip in clip_file.clips for name in clip.bones}
    first_clip = clip_file.clips[0].identifier
    armature = scene.model_for(clip_file.document.file, moved_bones, clip_name=first_clip, ignore_case=True)
    if armature is None:
        template = "This file has only clips, and the scene has no model to play them on."
        raise BlockrigError(clip_file.document.finding(template, codes.NO_MODEL_FOR_CLIP))
    return armature


def _store_target(armature: Object, target: str | None) -> None:
    """Set a new model's target if a file is a mod's. One such file decides, as the game may be unable to read it."""
    if target and is_for_mod(target):
        settings.of_model(armature).target = target
