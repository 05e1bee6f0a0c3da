"""Gives a mob's clips the clocks and the endings of their roles, unless somebody else decides when they play."""

from dataclasses import replace
from pathlib import Path

from ....core import names
from ....core.files.definitions import DEFINITIONS
from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE, Json
from ....core.files.pack_writer import PackWriter
from ....core.formats.bedrock.check import conditional_names
from ....core.formats.bedrock.definition_kinds import find_clip
from ....core.formats.bedrock.entity.definition import ROOTS, default_first
from ....core.formats.bedrock.entity.origin import users_of
from ....core.formats.bedrock.entity.wiring import Wiring
from ....core.formats.bedrock.mob.clip_fields import has_role_fields, role_findings, with_role_fields
from ....core.formats.bedrock.mob.roles import CONTROLLER_NAMES
from ....core.report.findings import Report
from ....core.targets import Feature
from .. import model_files
from ..converted import Converted, ConvertedModel
from ..pack_index import record_folder_of
from .destination import PackOnDisk


def with_role_fields_added(converted: Converted, files: FileSet, on_disk: PackOnDisk, report: Report) -> Converted:
    """Return the export with those fields in its clips, and with the clips noted that a hand edit plays."""
    if not converted.main.dialect.target.has(Feature.ENTITY_PACK) or (
        converted.pack and converted.pack.kind != "entity"
    ):
        return converted
    if converted.pack is None:
        return replace(converted, models=[_as_in_pack(model, converted.namespace, files) for model in converted.models])

    entities = _entities_in_pack(converted, converted.pack.game_id, on_disk)
    by_hand = _played_by_hand(converted, entities, files, on_disk)
    not_ours = by_hand.keys() | _wired_before_import(converted, entities, files)
    models = []
    for model in converted.models:
        clips = model.clips
        content = dict(clips.content)
        for identifier, clip in clips.exported.items():
            if clip.format_settings.role and identifier.lower() not in not_ours:
                stride = clips.strides.get(clip.source)
                content[identifier] = with_role_fields(content[identifier], clip, stride)
                report.add(*role_findings(clip, content[identifier], stride))
        own = {key: by_hand[key.lower()] for key in clips.switched_on | clips.exported if key.lower() in by_hand}
        models.append(replace(model, clips=replace(clips, content=content, by_hand=own)))
    return replace(converted, models=models)


def _as_in_pack(model: ConvertedModel, namespace: str, files: FileSet) -> ConvertedModel:
    """Return a model that is exported without its pack, whose clips keep the fields that they have there."""
    clips, content = model.clips, dict(model.clips.content)
    changed = {}
    for identifier, clip in clips.exported.items():
        with_fields = with_role_fields(content[identifier], clip, clips.strides.get(clip.source))
        if with_fields is not content[identifier]:
            changed[identifier] = with_fields
    for identifier, holders in model_files.clip_holders(model, list(changed), namespace, files).items():
        found = [find_clip(files.existing(path), identifier) for path in holders]
        if any(has_role_fields(each, clips.exported[identifier]) for each in found) and _has_mob(holders[0], files):
            content[identifier] = changed[identifier]
    return replace(model, clips=replace(clips, content=content))


def _has_mob(clip_file: Path, files: FileSet) -> bool:
    """Return whether Blockrig has written a client entity into the pack that holds a file."""
    record = files.old_record(files.folder or record_folder_of(clip_file))
    return any(name.startswith("entity/") for notes in _owners_in(record) for name in notes)


def _entities_in_pack(converted: Converted, game_id: str, on_disk: PackOnDisk) -> dict[str, Node]:
    """Return the descriptions that the pack has for this mob already, by their files."""
    descriptions = on_disk.definitions("entity", ROOTS["entity"])
    with_id = {path: each for path, each in descriptions.items() if each["identifier"].value == game_id}
    if with_id or not converted.main.is_imported:
        return with_id
    users = [user for user, _ in users_of(converted.main.identifier, descriptions.values())]
    return {path: each for path, each in descriptions.items() if each in users}


def _wired_before_import(converted: Converted, entities: dict[str, Node], files: FileSet) -> set[str]:
    """Return the lower-case identifiers of the clips that the model's entity listed when the model was imported."""
    origin, new_ids = converted.imported.origin, converted.imported.new_ids
    if origin.root == ROOTS["entity"]:
        return {
            new_ids.get(name.lower(), name).lower() for name in default_first(origin.description["animations"]).values()
        }
    # A geometry and its clips were imported without their entity, which is somebody else's.
    own_notes = PackWriter(files.root, converted.main.name, files, Report())
    foreign = [each for path, each in entities.items() if own_notes.noted(path) is None]
    listed = {text.value.lower() for each in foreign for text in each["animations"].texts()}
    return listed & {identifier.lower() for identifier in origin.clips}


def _played_by_hand(
    converted: Converted, entities: dict[str, Node], files: FileSet, on_disk: PackOnDisk
) -> dict[str, str]:
    """Return the condition of each clip that the pack's entity plays otherwise than the last export had it do.

    The keys are identifiers in lower case. The condition is empty if a controller plays the clip, or nothing does.
    """
    ours = {
        f"controller.animation.{model.name}.{name}"
        for model in converted.models
        for name in (*CONTROLLER_NAMES, *(names.legal(graph.name, "states", dots=False) for graph in model.graphs))
    }

    by_hand: dict[str, str] = {}
    for path, found in entities.items():
        note = next((notes[path] for notes in _owners_in(files.old_record(files.root)) if path in notes), None)
        noted = Node(note, NOWHERE)[ROOTS["entity"]]["description"]
        table = {name.lower(): node.text().lower() for name, node in found["animations"].members()}
        now, before = _entries_of(found), _entries_of(noted)
        played = {name: now.get(name, "") for name in now | before if now.get(name) != before.get(name)}
        listed_before = ours | {text.value.lower() for text in noted.texts()}
        for text in found.texts():
            if text.value.lower().startswith("controller.animation.") and text.value.lower() not in listed_before:
                controller = Node(on_disk.entry("animation_controllers", text.value), found.file)
                played |= dict.fromkeys(Wiring.played_by(controller), "")
        by_hand |= {table[name]: condition for name, condition in played.items() if name in table}
    return by_hand


def _entries_of(description: Node) -> dict[str, str]:
    """Return the Molang of each entry of the script "animate", by its short name in lower case."""
    entries = conditional_names(description["scripts"]["animate"])
    return {name.lower(): str(condition.value) if condition else "1" for name, _, condition in entries}


def _owners_in(record: Json) -> list[Json]:
    return [notes for owner, notes in record.items() if isinstance(notes, dict) and owner != DEFINITIONS]
