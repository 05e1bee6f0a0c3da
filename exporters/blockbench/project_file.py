"""The second step of a project's export: writes a new file, or merges into the one that is there."""

from collections.abc import Iterator
from pathlib import Path

from ...core.files import json_read
from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.blockbench.choices import Reader
from ...core.formats.blockbench.model_formats import ModelFormat
from ...core.formats.blockbench.read.header import document_of
from ...core.formats.blockbench.read.outliner import GROUP
from ...core.formats.blockbench.read.project import Project
from ...core.formats.blockbench.readers import reader_findings
from ...core.formats.blockbench.write import document, merge
from ...core.formats.blockbench.write.items import Item, Kind, digest_of
from ...core.formats.source import Input
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from ...core.report.templates import listed
from .converted import Converted

_NOTES = "projects"
"""The key in the record under which each project has the digests of the items that exports have written."""
_MADE_ANEW = "new"
"""Among those, the key for the `origin_digest` of the model that a new project was made from."""
_MOST_LISTED = 5


def write(converted: Converted, files: FileSet, report: Report) -> None:
    """Put the project into `files`, and note in the record what was written."""
    path = files.path_for(converted.file_name)
    old = _existing(path, files)
    theirs = Project(old, Report()) if old.value else None
    record = files.record(path.parent)
    all_notes = _object_in(record, _NOTES)
    notes = _object_in(all_notes, path.name)
    ours = _ours(converted, goes_back=notes.get(_MADE_ANEW) != converted.origin_digest)
    if theirs and theirs.header.format.nearest is converted.format and merge.is_the_same_model(ours, theirs):
        content, notes = _merged(converted, ours, theirs, old, notes, files, report)
    else:
        if theirs:
            report.add(_replaced(converted, theirs, files))
        content = document.new_document(converted.name, converted.identifier, converted.format, converted.items)
        if converted.placeholders:
            content["animation_variable_placeholders"] = converted.placeholders
        notes = {uuid: digest_of(item, converted.header) for uuid, item in converted.items.items()} | {
            _MADE_ANEW: converted.origin_digest
        }
        report.add(*(finding for _, finding in converted.findings))

    if content is old.value:
        files.contents[path] = json_read.read_bytes(path)
    else:
        files.put(path, content, document.encode)
    if notes:
        record[_NOTES] = all_notes | {path.name: notes}
    if converted.reader is not Reader.ANY:
        report.add(*reader_findings(Project(Node(content, path), Report()), converted.reader))


def _object_in(notes: Json, key: str) -> Json:
    found = notes.get(key)
    return found if isinstance(found, dict) else {}


def _ours(converted: Converted, goes_back: bool) -> merge.Ours:
    """Return the model for a merge. Unless it `goes_back` into its own project, nothing is taken from that."""
    passed_over = frozenset(converted.passed_over)
    if goes_back:
        return merge.Ours(
            converted.header,
            converted.items,
            converted.original,
            converted.changes,
            passed_over,
            converted.shown_texture,
        )
    return merge.Ours(
        converted.header, converted.items, None, {}, passed_over - converted.items.keys(), converted.shown_texture
    )


def _existing(path: Path, files: FileSet) -> Node:
    """Return the JSON of the project at a path, which is empty if there is none. Raise if it cannot be read."""
    try:
        return Node(files.existing(path), path)
    except BlockrigError:
        return document_of(Input.at(path, Report()))


def _merged(
    converted: Converted, ours: merge.Ours, theirs: Project, old: Node, notes: Json, files: FileSet, report: Report
) -> tuple[Json, Json]:
    merged, file = merge.merge(ours, theirs, notes), str(old.file)
    as_imported = {
        uuid for uuid, item in ours.changes.items() if item.fields.keys().isdisjoint({"faces", "animators", "states"})
    }
    report.add(*(finding for uuid, finding in converted.findings if uuid not in as_imported))
    # The measured errors are those of the fitted keys.
    report.clips = [each for each in report.clips if converted.clip_uuids.get(each.name) not in as_imported]
    report.add(
        *_format_findings(
            [merged.items[uuid] for uuid in merged.written if uuid in merged.items], theirs.header.format, file
        )
    )
    if merged.kept_edits:
        template = "These were changed, added or removed in the project and not in Blender, and stay so: {names}."
        remedy = "To see them in Blender, import the project again."
        report.add(
            codes.HAND_EDIT_KEPT(
                template, args={"names": listed(merged.kept_edits, _MOST_LISTED)}, remedy=remedy, file=file
            )
        )
    if merged.lost_edits:
        template = (
            "These were changed both in the project and in Blender, whose version it now has: {names}. "
            'The old project is kept as "{backup}".'
        )
        args = {"names": listed(merged.lost_edits, _MOST_LISTED), "backup": files.back_up(old.file)}
        report.add(codes.HAND_EDIT_REPLACED(template, args=args, file=file))
    if merged.removed:
        template = 'Blender no longer has these, so they are removed: {names}. The old project is kept as "{backup}".'
        args = {"names": listed(merged.removed, _MOST_LISTED), "backup": files.back_up(old.file)}
        report.add(codes.BACKUP_KEPT(template, args=args, file=file))
    if not merged.written:
        return old.value, merged.notes
    return document.updated_document(old.value, theirs, merged.items, merged.has_new_nodes), merged.notes


def _replaced(converted: Converted, theirs: Project, files: FileSet) -> Finding:
    path = theirs.document.file
    args = {"format": theirs.header.format.label, "backup": files.back_up(path)}
    if theirs.header.format.nearest is converted.format:
        template = 'This {format} project has another model, so it is replaced. The old one is kept as "{backup}".'
    else:
        template = 'This was a {format} project. It is replaced by one of the chosen Format, and kept as "{backup}".'
    return codes.BACKUP_KEPT(template, args=args, file=str(path))


def _format_findings(written: list[Item], rules: ModelFormat, file: str) -> Iterator[Finding]:
    """Yield a warning if a project of one of the narrower formats has got what Blockbench will not show in it."""

    def is_too_much(item: Item) -> bool:
        is_turned = item.kind is Kind.NODE and any(item.fields.get("rotation", ()))
        if item.type == "cube":
            return (is_turned and not rules.turns_cubes) or not (rules.has_face_uvs or item.fields.get("box_uv", True))
        if item.type == GROUP:
            return is_turned and not rules.turns_groups
        return (item.type == "mesh" and not rules.has_meshes) or (item.kind is Kind.CLIP and not rules.has_clips)

    if names := [item.name for item in written if is_too_much(item)]:
        template = "A {format} project cannot hold the rotations, the UVs, the meshes or the keys of these: {names}."
        remedy = "Export into a new file, or use File > Convert Project in Blockbench first."
        yield codes.UNSUPPORTED_SETTING(
            template, args={"format": rules.label, "names": listed(names, _MOST_LISTED)}, remedy=remedy, file=file
        )
