"""Draws anyone's file or pack."""

from pathlib import Path

from ..linalg.arrays import Floats
from ..render import contact_sheet
from ..report import codes
from ..report.findings import BlockrigError, Report
from .identify import identify, source_of
from .source import Input, PreviewRequest


def preview_path(path: Path, request: PreviewRequest, report: Report) -> Floats:
    """Return the picture of a file, a folder or an archive, as RGBA of shape (height, width, 4).

    If a folder has files of several families, the surest match is drawn.
    """
    matches = identify(Input.at(path, report))
    if not matches:
        raise nothing_to_draw(path)
    model = source_of(matches[0].family).preview(matches[0], request, report)
    return contact_sheet.draw(model, request.clip, path, report)


def nothing_to_draw(path: Path) -> BlockrigError:
    """Return the error to raise for a file that has neither a model nor a clip."""
    template = "This file has no model and no clip, so there is nothing to draw."
    remedy = "Name a model file, an animation file or a whole pack."
    return BlockrigError(codes.MISSING_GEOMETRY(template, remedy=remedy, file=str(path)))
