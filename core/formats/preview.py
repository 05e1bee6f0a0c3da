"""Draws anyone's file or pack."""

import os
from pathlib import Path

from ..files import json_read
from ..files.atomic_write import would_replace_other_kind, write_all
from ..files.file_set import backup_path
from ..render import contact_sheet, png, preview_file
from ..report import codes
from ..report.findings import BlockrigError, Report
from .identify import identify, source_of
from .source import Input, PreviewRequest


def write_preview(path: Path, out: Path, request: PreviewRequest) -> Report:
    """Draw a file, a folder or an archive into the PNG file `out`. A picture there that is no preview is backed up."""
    if would_replace_other_kind(out, (png.PNG_SIGNATURE,)):
        template = "This file exists and is not a PNG, so it is not replaced."
        raise BlockrigError(codes.UNREADABLE_FILE(template, remedy="Give the image another name.", file=str(out)))
    report = Report()
    contents = {out: preview_path(path, request, report)}
    # Path.is_file raises on a name that is too long.
    old = json_read.read_bytes(out) if os.path.isfile(out) else b""  # noqa: PTH113
    if old and not preview_file.is_preview(old):
        backup = backup_path(out, old)
        contents[backup] = old
        template = 'The picture that had this name is not marked as a preview, so it is kept as "{backup}".'
        remedy = "If you still need it, give the backup its old name again, and give the preview another."
        report.add(codes.BACKUP_KEPT(template, args={"backup": backup.name}, remedy=remedy, file=str(out)))
    report.unchanged += [each for each in write_all(contents) if each == out]
    report.files.append(out)
    report.settle()
    return report


def preview_path(path: Path, request: PreviewRequest, report: Report) -> bytes:
    """Return the PNG file that shows a file, a folder or an archive.

    If a folder has files of several families, the surest match is drawn.
    """
    flags = request.simulation_flags
    if flags and (request.clip or request.geometry):
        template = (
            "{flag} runs the whole entity, which chooses its own clips and geometry, so it cannot go with {other}."
        )
        args = {"flag": flags[0], "other": "--clip" if request.clip else "--geometry"}
        raise BlockrigError(codes.BAD_SIMULATION(template, args=args, remedy="Leave out one of the two."))
    matches = identify(Input.at(path, report))
    if not matches:
        raise nothing_to_draw(path)
    source = source_of(matches[0].family)
    run = None if request.clip or request.geometry else source.record(matches[0], request, report)
    if run and request.is_animated:
        return contact_sheet.draw_loop(run, request.scenario is not None or bool(request.inputs), report)
    if run:
        is_settled = request.scenario is None and not run.plays_once
        return contact_sheet.draw_settled(run) if is_settled else contact_sheet.draw_scenario(run)
    if flags:
        template = "{flag} needs a Bedrock client entity or attachable to run, or a fight, and there is none here."
        remedy = "Name a resource pack that has one, or leave the flag out. To see a clip, use --clip."
        raise BlockrigError(codes.BAD_SIMULATION(template, args={"flag": flags[0]}, remedy=remedy, file=str(path)))
    if not (request.clip or request.is_animated) and (views := source.gallery(matches[0], request, report)):
        return contact_sheet.draw_gallery(views, report)
    model = source.preview(matches[0], request, report)
    return contact_sheet.draw(model, request.clip, request.is_animated, path, report)


def nothing_to_draw(path: Path) -> BlockrigError:
    """Return the error to raise for a file that has neither a model nor a clip."""
    template = "This file has no model and no clip, so there is nothing to draw."
    remedy = "Name a model file, an animation file or a whole pack."
    return BlockrigError(codes.MISSING_GEOMETRY(template, remedy=remedy, file=str(path)))
