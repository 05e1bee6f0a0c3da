"""Builds the actions and the state graphs of a project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Object

from ...core.formats.bedrock.states.graph import Graph, is_small_enough
from ...core.formats.blockbench.choices import ProjectFormat
from ...core.formats.blockbench.inverse_kinematics import Chain, with_chains_solved
from ...core.formats.blockbench.read.clips import ProjectClip
from ...core.formats.blockbench.read.project import Project
from ...core.report import codes
from ...core.steps import Steps
from ...scene import molang, settings
from ...scene.bedrock.states.build import add_graph
from ...scene.blockbench.origin import store_clip
from ...scene.build.keyframes import stash
from ..bedrock.animation import ClipBuilder
from ..import_scene import ImportScene


def build_clips(
    project: Project,
    chains: Sequence[Chain],
    clips: Sequence[ProjectClip],
    graphs: Sequence[Graph],
    armature: Object,
    scene: ImportScene,
) -> Steps[None]:
    """Give the project's model its clips and its graphs."""
    builder = ClipBuilder(scene.rig_of(armature)) if clips else None
    bone_uuids = {bone.name: bone.uuid for bone in project.bones.values()}
    counts = Counter(each.clip.identifier for each in clips)
    actions = {}
    for done, each in enumerate(clips):
        assert builder
        yield done / len(clips)
        name = each.clip.identifier
        action = builder.build(with_chains_solved(each.clip, chains, project.bone_table, molang.preview_of(armature)))
        stored = settings.of_action(action.action)
        is_an_id = name.startswith("animation.") or project.header.format.nearest is ProjectFormat.GECKOLIB
        if counts[name] > 1 or not is_an_id:
            stored.identifier = ""
            # Blender adds a number to a name that another model's action has.
            stored.name = name if counts[name] == 1 and action.action.name != name else ""
        if stored.expressions and project.header.format.nearest is ProjectFormat.GENERIC:
            settings.of_model(armature).project_molang = True
        store_clip(action, each.uuid, bone_uuids, scene.rig_of(armature).fps)
        # This way, the clip is appended along with the armature, and follows a renamed bone.
        stash(armature, action)
        scene.add_clip(armature, action, project.document.file)
        actions[each.uuid] = action.action.name

    for graph in graphs:
        if not is_small_enough(graph):
            template = 'The controller "{name}" is too large for a graph, so only an export over the project has it.'
            scene.report.add(codes.KEPT_UNSEEN(template, args={"name": graph.name}))
            continue
        states = [
            replace(state, played=tuple(replace(each, clip=actions.get(each.short_name, "")) for each in state.played))
            for state in graph.states
        ]
        add_graph(armature, replace(graph, states=tuple(states)))
