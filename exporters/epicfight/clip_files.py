"""Writes the file of each Epic Fight or TiedUp clip, its layer and first-person files, and the joint masks."""

from functools import partial

from ...core.files.definitions import Update
from ...core.files.json_node import Node
from ...core.files.json_read import Json, with_foreign_fields
from ...core.formats.epicfight.animation import layers, properties, untouched
from ...core.formats.epicfight.pack import definition_kinds
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from .converted import Converted, FittedClip, GameModel
from .pack import PackFolder


def put_masks(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put a file for each joint mask into the pack."""
    game_model = converted.game_model
    for mask in converted.masks:
        path = game_model.dialect.clip_path.format(model=game_model.name, clip=mask.file_name)
        name = f"assets/{game_model.namespace}/animmodels/joint_mask/{path}.json"
        report.add(*layers.mask_findings(Node(mask.content, pack.path_of(name)), game_model.joints))
        pack.put_fields(name, definition_kinds.MASK, f"{game_model.namespace}:{mask.file_name}", mask.content)


def put_clips(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put the files of each clip into the pack. An error in one clip does not hide the findings of the others."""
    game_model = converted.game_model
    mask_ids = {mask.name: f"{game_model.namespace}:{mask.file_name}" for mask in converted.masks}
    for fitted in converted.clips:
        namespace, _, path = fitted.identifier.partition(":")
        name = f"{namespace}/animmodels/animations/{path}.json"
        try:
            _put_clip(fitted, name, game_model, pack, report)
            _put_sub_files(fitted, name, game_model, mask_ids, pack, report)
        except BlockrigError as error:
            report.merge(error.report)


def _put_clip(fitted: FittedClip, name: str, game_model: GameModel, pack: PackFolder, report: Report) -> None:
    """Write the clip's own file. Its hand edits and its unknown fields stay."""
    clip, dialect = fitted.clip, game_model.dialect
    old = pack.existing_on_either_side(name, definition_kinds.CLIP, fitted.identifier)
    from_panel = properties.from_settings(clip, dialect, report)
    ours = properties.with_other_properties(clip, from_panel, report)
    found = Node(old, pack.path_of(name))["properties"].without(())
    merged = pack.writer.merged_field(f"assets/{name}", "properties", found, ours)
    checked = properties.checked_properties(merged, clip, dialect, game_model.joints, report)
    exported = replacement = fitted.content
    if untouched.can_stay(old, exported, clip.foreign.get("import", {}).get("tracks"), game_model.skeleton):
        replacement = exported | {"format": old.get("format", exported["format"]), "animation": old["animation"]}
        # The tracks of joints that the rig lacks are not Blender's, and so stay like hand edits.
        tracks = [track for track in old["animation"] if track["name"] in game_model.skeleton.names]
        exported = replacement | {"animation": tracks}

    def finished(content: Json) -> Json:
        # The short fields come first, where someone who opens the file sees them.
        head: Json = {key: content[key] for key in ("constructor", "format") if key in content}
        if checked:
            head["properties"] = checked
        return with_foreign_fields(head, content, frozenset({"properties"}))

    update = Update(
        definition_kinds.CLIP,
        fitted.identifier,
        exported,
        pack.author_of(clip),
        replacing=lambda old: with_foreign_fields(replacement, old, frozenset()),
        mended=partial(definition_kinds.mended_keys, exported),
        merged_apart={"properties": {key: value for key, value in ours.items() if key in checked}},
    )
    pack.put_for_both_sides(name, update, finished)


def _put_sub_files(
    fitted: FittedClip, name: str, game_model: GameModel, mask_ids: dict[str, str], pack: PackFolder, report: Report
) -> None:
    folder, _, file = name.rpartition("/")
    layer = layers.layer_json(fitted.clip, mask_ids, game_model.joints, game_model.dialect, report)
    pack.put_fields(f"assets/{folder}/data/{file}", definition_kinds.LAYER, fitted.identifier, layer, fitted.clip)
    kind = definition_kinds.FIRST_PERSON
    pack.put_fields(f"assets/{folder}/pov/{file}", kind, fitted.identifier, fitted.first_person, fitted.clip)
    if layer and "/" not in fitted.identifier:
        template = 'The clip "{clip}" is not in a subfolder, so the game may also log its layer file as a faulty clip.'
        report.add(codes.LOGGED_BY_GAME(template, args={"clip": fitted.clip.source}, clip=fitted.clip.source))
