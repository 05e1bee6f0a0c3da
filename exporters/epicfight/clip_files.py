"""Writes the file of each Epic Fight or TiedUp clip, its layer and first-person files, and the joint masks."""

from contextlib import suppress
from functools import partial

import numpy as np

from ...core.files.definitions import Update
from ...core.files.json_node import Node
from ...core.files.json_read import Json, with_foreign_fields
from ...core.formats.epicfight.animation import layers, properties, untouched
from ...core.formats.epicfight.animation.matrix_form import as_matrices
from ...core.formats.epicfight.model.biped import COORD
from ...core.formats.epicfight.pack import definition_kinds
from ...core.formats.epicfight.pack.imported_files import as_edited
from ...core.formats.epicfight.settings import EpicFightClip, EpicFightClipSettings
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from .converted import Converted, FittedClip
from .pack import PackFolder


def put_masks(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put a file for each joint mask into the pack."""
    for mask in converted.masks:
        if mask.content != mask.imported:
            report.add(*layers.mask_findings(Node(mask.content, pack.path_of(mask.file)), converted.game_model.joints))
        pack.put_fields(mask.file, definition_kinds.MASK, mask.identifier, mask.content, imported=mask.imported)


def put_clips(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put the files of each clip into the pack. An error in one clip does not hide the findings of the others."""
    for fitted in converted.clips:
        namespace, _, path = fitted.identifier.partition(":")
        name = f"{namespace}/animmodels/animations/{path}.json"
        try:
            _put_clip(fitted, name, converted, pack, report)
            _put_sub_files(fitted, name, converted, pack, report)
        except BlockrigError as error:
            report.merge(error.report)


def _put_clip(fitted: FittedClip, name: str, converted: Converted, pack: PackFolder, report: Report) -> None:
    """Write the clip's own file. Its hand edits and its unknown fields stay."""
    clip, game_model = fitted.clip, converted.game_model
    dialect, imported = game_model.dialect, clip.foreign.get("import", {})
    old = pack.existing_on_either_side(name, definition_kinds.CLIP, fitted.identifier)
    from_panel = properties.from_settings(clip, dialect, report)
    ours = as_edited(properties.with_other_properties(clip, from_panel, report), imported.get("properties"))
    found = Node(old, pack.path_of(name))["properties"].without(())
    if old and "properties" in imported and pack.writer.noted(f"assets/{name} properties") is None:
        pack.writer.note(f"assets/{name} properties", imported["properties"]["file"])
    checked = pack.writer.merged_field(f"assets/{name}", "properties", found, ours)
    if not (checked == found == imported.get("properties", {}).get("file")):
        checked = properties.checked_properties(checked, clip, dialect, game_model.joints, report)
    exported = fitted.content
    if old and "constructor" not in old and _is_registered_elsewhere(clip):
        exported = {key: value for key, value in exported.items() if key != "constructor"}
    else:
        report.add(*fitted.about_constructor)
    if untouched.can_stay(old, exported, imported.get("tracks"), game_model.skeleton, not converted.is_format_chosen):
        exported = _with_keys_of(old, exported)
    elif "last_frame" in imported and isinstance(old.get("animation"), list):
        exported = _in_style_of(old, exported, fitted, converted)

    def finished(content: Json) -> Json:
        # The short fields come first, where someone who opens the file sees them.
        head: Json = {key: content[key] for key in ("constructor", "format") if key in content}
        if checked or old.get("properties") == {}:
            head["properties"] = checked
        return with_foreign_fields(head, content, frozenset({"properties"}))

    update = Update(
        definition_kinds.CLIP,
        fitted.identifier,
        exported,
        pack.author_of(clip),
        replacing=lambda old: with_foreign_fields(exported, old, frozenset()),
        mended=partial(definition_kinds.mended_keys, exported),
        merged_apart={"properties": {key: value for key, value in ours.items() if key in checked}},
    )
    pack.put_for_both_sides(name, update, finished)


def _is_registered_elsewhere(clip: EpicFightClip) -> bool:
    """Return whether a clip was imported without a constructor, and has got no setting for one since."""
    settings, usual = clip.format_settings, EpicFightClipSettings()
    is_unset = (
        not settings.is_class_chosen and clip.loop_is_guessed and np.isclose(settings.transition, usual.transition)
    )
    return bool(
        is_unset and "last_frame" in clip.foreign.get("import", {}) and not (settings.bindings or settings.phases)
    )


def _in_style_of(old: Json, ours: Json, fitted: FittedClip, converted: Converted) -> Json:
    """Return an edited import in the format of its file, with that file's tracks for joints that the rig lacks."""
    skeleton, old_format = converted.game_model.skeleton, str(old.get("format", "MATRIX")).upper()
    if old_format == "MATRIX" and ours["format"] != old_format and not converted.is_format_chosen:
        # The pack may be for a version of the mod that reads nothing else. But matrices cannot hold every scale.
        with suppress(BlockrigError):
            ours = as_matrices(ours, fitted.clip, skeleton)
    if ours["format"] != old_format:
        return ours
    known = {*skeleton.names, COORD}
    others = [track for track in old["animation"] if isinstance(track, dict) and str(track.get("name")) not in known]
    return ours | {"animation": [*ours["animation"], *others]}


def _with_keys_of(old: Json, ours: Json) -> Json:
    """Return `ours` with the tracks of the `old` file, in their format."""
    keys = ("format", "animation")
    return {key: value for key, value in ours.items() if key not in keys} | {
        key: old[key] for key in keys if key in old
    }


def _put_sub_files(fitted: FittedClip, name: str, converted: Converted, pack: PackFolder, report: Report) -> None:
    clip, game_model, imported = fitted.clip, converted.game_model, fitted.clip.foreign.get("import", {})
    folder, _, file = f"assets/{name}".rpartition("/")
    mask_ids = {mask.name: mask.identifier for mask in converted.masks}
    layer = layers.layer_json(clip, mask_ids, game_model.joints, game_model.dialect, report)
    layer, original = as_edited(layer, imported.get("layer")), imported.get("layer", {}).get("file")
    layer_file = f"{folder}/data/{file}"
    written = pack.put_fields(layer_file, definition_kinds.LAYER, fitted.identifier, layer, clip, original)
    if layer and "multilayer" not in layer:
        report.add(*layers.overridden_findings(Node(written, pack.path_of(layer_file))))

    view, old, digests = fitted.first_person, pack.writer.existing(f"{folder}/pov/{file}"), fitted.untouched_views
    view, original = as_edited(view, imported.get("view")), imported.get("view", {}).get("file")
    if original is not None:
        original = original | {key: old[key] for key in ("format", "animation", "camera") if key in old}
    in_any_format = not converted.is_format_chosen
    if "animation" in view and untouched.can_stay(
        old, view, digests.get("animation"), game_model.skeleton, in_any_format
    ):
        view = _with_keys_of(old, view)
    if "camera" in view and "camera" in old and untouched.tracks_digest(old["camera"]) == digests.get("camera"):
        view = view | {"camera": old["camera"]}
    pack.put_fields(f"{folder}/pov/{file}", definition_kinds.FIRST_PERSON, fitted.identifier, view, clip, original)
    if layer and "/" not in fitted.identifier:
        template = 'The clip "{clip}" is not in a subfolder, so the game may also log its layer file as a faulty clip.'
        report.add(codes.LOGGED_BY_GAME(template, args={"clip": fitted.clip.source}, clip=fitted.clip.source))
