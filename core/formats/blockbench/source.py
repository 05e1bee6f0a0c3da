"""The source for Blockbench projects."""

from collections.abc import Iterator

from ...render.contact_sheet import PreviewModel
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from .choices import SUFFIX, Reader
from .read.header import document_of, read_header
from .read.project import Project

_FAMILY = "blockbench"


class BlockbenchSource(Source):
    """Identifies, checks and previews projects."""

    def identify(self, candidate: Input) -> Match | None:
        """Return a match for a file that is named like a project, or that has a project's header."""
        if candidate.is_tree:
            return None
        if candidate.path.suffix.lower() != SUFFIX:
            meta = document_of(candidate)["meta"].value
            if not (isinstance(meta, dict) and meta.keys() & {"format_version", "model_format", "bone_rig"}):
                return None
        try:
            target = read_header(candidate.document, Report()).format.target
        except BlockrigError:
            target = None
        return Match(candidate, _FAMILY, target, Certainty.CERTAIN)

    def check(self, match: Match, request: CheckRequest) -> Iterator[Finding]:
        """Yield what an import would find, and what the reader of the option `reader` would stumble over."""
        from .inverse_kinematics import chains_of
        from .read.clips import read_clip
        from .read.controllers import read_controller
        from .readers import reader_findings

        report = Report()
        project = Project(document_of(match.input), report)
        if request.changes is None:
            report.add(*project.unknown_parts())
            if not project.shapes:
                template = "This project has no cube and no mesh, so it shows nothing."
                report.add(project.document.finding(template, codes.NO_CUBES, remedy="Add some in Blockbench."))
            list(chains_of(project))
            for node in project.document["animations"].items():
                read_clip(node, project)
            for node in project.document["animation_controllers"].items():
                read_controller(node, report)
            report.add(*reader_findings(project, Reader(request.options.reader or Reader.ANY)))
        yield from report.findings

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return the project's model with its textures and its clips."""
        from .drawing import preview_model

        return preview_model(Project(document_of(match.input), report), request)


SOURCE: Source = BlockbenchSource()
