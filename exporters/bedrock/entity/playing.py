"""Fills the wiring of an entity or an attachable, so that each of its clips plays when it should."""

from collections.abc import Sequence

from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.formats.bedrock.animation.player import BoneTable
from ....core.formats.bedrock.animation.settings import BedrockClip
from ....core.formats.bedrock.entity.definition import shown_when
from ....core.formats.bedrock.entity.play_conditions import play_on_attachable
from ....core.formats.bedrock.entity.wiring import Wiring
from ....core.formats.bedrock.mob.clip_fields import CLOCK
from ....core.formats.bedrock.mob.conditions import scripts_for
from ....core.formats.bedrock.mob.look import Look
from ....core.formats.bedrock.mob.masks import Masks
from ....core.formats.bedrock.mob.roles import LOOK_CLIP, MobModel, RoleWiring
from ....core.report.findings import Report
from .. import model_files
from ..converted import Converted, ConvertedModel
from ..gear.holding import add_hold
from .graphs import GraphWiring, ImportedControllers


def add_clips(
    wiring: Wiring,
    converted: Converted,
    clips_of_models: Sequence[dict[str, BedrockClip]],
    imported: ImportedControllers,
    found: Node,
    files: FileSet,
    report: Report,
) -> None:
    """Add the clips of each model, by their identifiers. `found` is the description that the pack has so far."""
    assert converted.pack
    kept = {graph.identifier for graph in converted.main.graphs}
    wiring.drop({imported.identifier_of(old).lower() for old in imported.imported.origin.graphs if old not in kept})
    conditions = shown_when([model.show_when for model in converted.models[1:]])
    clocks = []
    for model, condition, clips in zip(converted.models, conditions, clips_of_models, strict=True):
        contents = model_files.contents_in_file(model, clips, converted.namespace, files)
        clocks += [content.get(CLOCK) for content in contents.values() if isinstance(content, dict)]
        bones, listed = BoneTable.from_json(model.outline), wiring.list_clips(model.name, clips)
        masks = Masks(wiring, model.name, bones, clips, contents)
        graphs = GraphWiring(wiring, model, clips, masks, report)
        in_graphs = graphs.played
        if converted.pack.kind != "entity":
            rest = {
                name: clip for name, clip in listed.items() if name not in in_graphs or clip.format_settings.condition
            }
            must_play_one = not (wiring.is_imported or model.graphs)
            playing = play_on_attachable(wiring, model.name, rest, condition, must_play_one, report)
            graphs.add(imported, condition)
            playing |= {name: clip for name, clip in listed.items() if name in in_graphs}
            report.add(*add_hold(wiring, model, playing, contents, condition))
            continue
        look = Look() if model.look.mode == "AUTO" and _looks_by_hand(found, converted.models) else model.look
        mob = MobModel(model.name, model.model.armature, bones, clips, contents, condition, look, model.clips.by_hand)
        roles = RoleWiring(wiring, mob, listed, in_graphs, masks)
        if model.plays_roles:
            report.add(*roles.play_roles())
        graphs.add(imported, condition)
        report.add(*roles.play_the_rest(must_play_one=model.plays_roles and not (wiring.is_imported or model.graphs)))
        report.add(*roles.turn_head())
    wiring.pre_animation = scripts_for({"own": wiring.controllers, "imported": imported.edited, "clocks": clocks})


def _looks_by_hand(found: Node, models: Sequence[ConvertedModel]) -> bool:
    """Return whether somebody has given the pack's entity a clip such as "animation.common.look_at_target"."""
    own = tuple(f"animation.{model.name}." for model in models)
    return any(LOOK_CLIP in text.value and not text.value.startswith(own) for text in found["animations"].texts())
