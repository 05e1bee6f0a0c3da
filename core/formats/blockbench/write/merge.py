"""Merges a model into the project that is at the destination, item by item.

An item is known in up to two earlier states: as it was imported, and as the last export wrote it. Whichever side has
left those behind has edited it, and that side's version is taken. If both have, Blender's is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....files.json_node import Node
from ....files.json_read import Json
from ...bedrock.merge import MOLANG_FIELDS
from ..identity import TOP, uuid_for
from ..model_formats import Texturing
from ..read.bones import BONE_TYPES, LOCATOR, SHAPE_TYPES
from ..read.clips import EFFECTS, animators_of, bone_of
from ..read.header import Header
from ..read.outliner import GROUP
from ..read.project import Project
from .items import SOURCE_DIGEST, Item, Kind, converted, digest_of, items_of

_DEFAULT = "use_as_default"
"""The field of the texture that a project shows. Under this key, the notes have the one that Blender has chosen."""
_DECIDED_IN_BLENDER = {
    Kind.NODE: {
        *("name", "type", "from", "to", "origin", "position", "rotation", "inflate", "stretch", "rescale", "box_uv"),
        *("uv_offset", "mirror_uv", "faces", "vertices", "export", "bedrock_binding", "ignore_inherited_scale"),
    },
    Kind.TEXTURE: {"source", "width", "height"},
    Kind.CLIP: {"name", "loop", "length", "override", "snapping", "animators", "bones", *MOLANG_FIELDS},
    Kind.CONTROLLER: {"initial_state", "states"},
}


@dataclass(frozen=True)
class Ours:
    """What Blender has."""

    header: Header
    items: dict[str, Item]
    """All that a new project gets, as a project with `header` spells it."""
    original: Project | None = None
    """The project that the model was imported from."""
    changes: dict[str, Item] = field(default_factory=dict)
    """For each of its items that Blender still has, only the fields that differ, as that project spells them."""
    passed_over: frozenset[str] = frozenset()
    """The UUIDs of what Blender has, but does not export this time."""
    shown_texture: str = ""


@dataclass
class Merged:
    """The result of a merge. The lists have UUIDs."""

    items: dict[str, Item] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """The digests to remember for the next export, by UUID."""
    written: list[str] = field(default_factory=list)
    """What Blender has changed, added or removed."""
    kept_edits: list[str] = field(default_factory=list)
    """The names of what only the file has changed, added or removed."""
    lost_edits: list[str] = field(default_factory=list)
    """The names of what both have changed."""
    removed: list[str] = field(default_factory=list)
    """The names of what was imported, and is no longer in Blender."""
    has_new_nodes: bool = False


def is_the_same_model(ours: Ours, theirs: Project) -> bool:
    """Return whether a project has this model in some state, and not another."""
    return not theirs.entries.keys().isdisjoint((ours.items.keys() | ours.changes.keys()) - {TOP})


def merge(ours: Ours, theirs: Project, notes: Mapping[str, object]) -> Merged:
    """Return the items of the merged project. `notes` has the digests that the last export into it wrote."""
    header, old = theirs.header, items_of(theirs)
    originals = items_of(ours.original) if ours.original else {}
    result = Merged(dict(old), {uuid: note for uuid, note in notes.items() if isinstance(note, str)})
    for uuid in dict.fromkeys([*old, *ours.items, *originals]):
        original, there = originals.get(uuid), old.get(uuid)
        if uuid in ours.passed_over or not _is_blenders(uuid, original or there, ours):
            continue
        wanted = _wanted(uuid, original, ours, header)
        if wanted == there:
            continue
        imported = digest_of(original, ours.original.header) if ours.original else ""
        is_unedited = original is not None and ours.changes.get(uuid) == replace(original, fields={})
        ours_digest, their_digest = imported if is_unedited else digest_of(wanted, header), digest_of(there, header)
        known = {imported} if uuid not in result.notes else {result.notes[uuid], imported or None}
        name = (wanted or there or original or Item(Kind.NODE, {})).name
        if ours_digest == their_digest:
            continue
        if their_digest not in known and ours_digest in known:
            result.kept_edits.append(name)
            continue
        if their_digest not in known:
            result.lost_edits.append(name)
        elif wanted is None and original:
            result.removed.append(name)
        _write(uuid, wanted, there, header, result)
    _restore_parents(ours, originals, header, result)
    _mend_parents(result.items, old)
    _rename_animators(result.items, theirs)
    if header.format.texturing is Texturing.DEFAULT:
        _show_texture(ours.shown_texture, _default_texture(originals), result)
    return result


def _default_texture(items: Mapping[str, Item]) -> str:
    textures = [uuid for uuid, item in items.items() if item.kind is Kind.TEXTURE]
    return next((uuid for uuid in textures if items[uuid].fields.get(_DEFAULT)), textures[0] if textures else "")


def _show_texture(wanted: str, imported: str, result: Merged) -> None:
    """Make a texture the one that a project with a single texture shows, if Blender has switched to it."""
    if wanted not in result.items or wanted in (result.notes.get(_DEFAULT, imported), _default_texture(result.items)):
        return
    for uuid, item in result.items.items():
        if item.kind is Kind.TEXTURE and _DEFAULT in item.fields:
            result.items[uuid] = replace(item, fields=item.fields | {_DEFAULT: uuid == wanted})
    # Older versions of Blockbench show the first.
    result.items = {wanted: result.items[wanted]} | result.items
    result.notes[_DEFAULT], result.has_new_nodes = wanted, True
    result.written.append(wanted)


def _restore_parents(ours: Ours, originals: Mapping[str, Item], header: Header, result: Merged) -> None:
    """Bring back each group that was deleted in the file, if Blender has since put something into it."""
    for uuid in result.written:
        parent = result.items[uuid].parent if uuid in result.items else ""
        if parent and parent not in result.items and (wanted := _wanted(parent, originals.get(parent), ours, header)):
            result.kept_edits = [name for name in result.kept_edits if name != wanted.name]
            _write(parent, wanted, None, header, result)


def _is_blenders(uuid: str, item: Item | None, ours: Ours) -> bool:
    """Return whether Blender has a say about an item. Its lack of anything else is no reason to remove that."""
    if uuid in ours.changes or uuid in ours.items or item is None:
        return True
    if item.kind is Kind.NODE:
        return item.type in (*BONE_TYPES, *SHAPE_TYPES, LOCATOR)
    return item.kind is not Kind.ROOT_FIELD


def _wanted(uuid: str, original: Item | None, ours: Ours, header: Header) -> Item | None:
    if original and ours.original and uuid in ours.changes:
        change = ours.changes[uuid]
        fields = {
            key: value
            for key, value in (original.fields | change.fields).items()
            if change.fields.get(key, 0) is not None
        }
        return converted(replace(change, fields=fields), ours.original.header, header)
    item = ours.items.get(uuid)
    if item is None or (uuid == TOP and _leaves_the_top_as_it_is(ours)):
        return None
    return converted(
        replace(item, parent="") if item.parent == TOP and _leaves_the_top_as_it_is(ours) else item, ours.header, header
    )


def _leaves_the_top_as_it_is(ours: Ours) -> bool:
    return TOP in ours.changes


def _write(uuid: str, wanted: Item | None, there: Item | None, header: Header, result: Merged) -> None:
    result.written.append(uuid)
    kinds = {each.kind for each in (wanted, there) if each}
    result.has_new_nodes |= Kind.NODE in kinds or (Kind.TEXTURE in kinds and wanted is None)
    if wanted is None:
        del result.items[uuid]
    elif there is None or wanted.kind is Kind.ROOT_FIELD:
        result.items[uuid] = replace(
            wanted, fields={key: value for key, value in wanted.fields.items() if key != SOURCE_DIGEST}
        )
    else:
        decided = _DECIDED_IN_BLENDER[wanted.kind] | ({"visibility"} if wanted.type == "cube" else set())
        fields = {key: value for key, value in there.fields.items() if key not in decided or key in wanted.fields}
        fields |= {key: value for key, value in wanted.fields.items() if key in decided}
        if wanted.type == "cube" and header.version < (4, 5) and "mirror_uv" in fields:
            fields["shade"] = not fields["mirror_uv"]
        result.items[uuid] = replace(wanted, fields=_repainted(uuid, fields) if wanted.kind is Kind.TEXTURE else fields)
    result.notes[uuid] = digest_of(result.items.get(uuid), header)


def _repainted(uuid: str, texture: Json) -> Json:
    """Return a texture in which Blockbench will show the new "source", and neither an old file nor old layers."""
    fields = {key: value for key, value in texture.items() if key not in ("path", "relative_path")}
    fields |= {"internal": True, "saved": False}
    layers = Node(texture, Path())["layers"].items()
    if layers and texture.get("layers_enabled"):
        own = uuid_for(uuid, "layer")
        hidden = [layer.without(()) | {"visible": False} for layer in layers if layer["uuid"].value != own]
        new = {"name": "Blender", "uuid": own, "offset": [0, 0], "scale": [1, 1], "opacity": 100, "visible": True}
        fields["layers"] = [
            *hidden,
            new | {key: texture[key] for key in ("width", "height")} | {"data_url": texture["source"]},
        ]
    return fields


def _mend_parents(items: dict[str, Item], old: Mapping[str, Item]) -> None:
    """Hand what was in a removed group to the one above. Break any cycle that the two sides have made together."""
    for uuid, item in items.items():
        parent = item.parent
        while parent and parent not in items:
            parent = old[parent].parent if parent in old else ""
        above, seen = parent, {uuid}
        while above in items and above not in seen:
            seen.add(above)
            above = items[above].parent
        parent = "" if above == uuid else parent
        if parent != item.parent:
            items[uuid] = replace(item, parent=parent)


def _rename_animators(items: dict[str, Item], theirs: Project) -> None:
    """Give the animators of renamed groups the new names, by which some readers find their groups."""
    groups = {uuid: entry for uuid, entry in theirs.entries.items() if entry.type == GROUP and uuid in items}
    renamed = {uuid for uuid, entry in groups.items() if entry.node["name"].value != items[uuid].fields.get("name")}
    for uuid, item in items.items() if renamed else ():
        if item.kind is Kind.CLIP:
            animators = {}
            for key, animator in animators_of(Node(item.fields, Path())):
                bone = (
                    None if key == EFFECTS or (key in items and key not in groups) else bone_of(key, animator, theirs)
                )
                if bone and bone.uuid in renamed:
                    animators[bone.uuid] = animator.without(()) | {"name": items[bone.uuid].name}
                else:
                    animators[key] = animator.value
            items[uuid] = replace(item, fields=item.fields | {"animators": animators})
