"""The importer for Blockbench projects."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpy.types import Object

from ...core.formats.bedrock.states.graph import Graph
from ...core.formats.blockbench.inverse_kinematics import Chain, chains_of
from ...core.formats.blockbench.read.clips import ProjectClip, read_clip
from ...core.formats.blockbench.read.controllers import read_controller
from ...core.formats.blockbench.read.header import document_of
from ...core.formats.blockbench.read.project import Project
from ...core.formats.source import Match
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import Steps, as_part
from ..bedrock.animation import require_short_clips
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer
from .clips import build_clips
from .model import build_model


@dataclass
class _Contents:
    project: Project
    chains: list[Chain]
    clips: list[ProjectClip]
    graphs: list[Graph]
    armature: Object | None = None


class BlockbenchImporter:
    """Builds one model from each project."""

    def read(self, matches: Sequence[Match], _choice: ImportChoice, report: Report) -> list[_Contents]:
        """Return all that each project has."""
        contents = [_read(Project(document_of(match.input), report), report) for match in matches]
        require_short_clips(clip.clip for each in contents for clip in each.clips)
        return contents

    def build_models(self, contents: list[_Contents], scene: ImportScene) -> None:
        """Build each project's bones, shapes, textures and IK."""
        for each in contents:
            each.armature = build_model(each.project, each.chains, scene.report)
            scene.add_model(each.armature, each.project.document.file)

    def build_clips(self, contents: list[_Contents], scene: ImportScene) -> Steps[None]:
        """Build each project's clips and state graphs on its own model."""
        for number, each in enumerate(contents):
            assert each.armature
            building = build_clips(each.project, each.chains, each.clips, each.graphs, each.armature, scene)
            yield from as_part(building, number, len(contents))

    def humanoid_for(self, _match: Match) -> None:
        """A project always has its own model."""


IMPORTER: Importer[list[_Contents]] = BlockbenchImporter()


def _read(project: Project, report: Report) -> _Contents:
    document = project.document
    # Reading the shapes finds their faults before the scene is changed.
    if not (project.shapes or project.bones):
        template = "This project has no group, no cube and no mesh, so there is nothing to import."
        raise BlockrigError(
            document.finding(template, codes.NOTHING_TO_IMPORT, remedy="Choose a project with a model.")
        )
    report.add(*project.unknown_parts())
    clips = [read_clip(node, project) for node in document["animations"].items()]
    graphs = [read_controller(node, report) for node in document["animation_controllers"].items()]
    return _Contents(project, list(chains_of(project)), clips, graphs)
