"""Finds the part of an Epic Fight or TiedUp pack that an export changes, or that refers to what it changes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....files.file_tree import PackFile
from ....files.json_node import Node
from ....files.json_read import Json
from ....files.key_tables import Transforms, plain
from ...pack_view import Changes, Disk, name_in, sub_folders
from .read import COMBAT_KINDS, OWN_FOLDERS, JavaPack, location_of

_TOPS = ("assets", "data")


def pack_on(disk: Disk, root: Path) -> JavaPack:
    """Return the pack in the folder `root`. A mod has thousands of models and textures, which only items can name."""
    view = disk.view(root)
    pending = {name: file for path, file in disk.laid_over.items() if file and (name := name_in(root, path))}
    namespaces = {f"{top}/{folder.name.lower()}" for top in _TOPS for folder in sub_folders(root / top)}
    tree = dict(pending)
    for namespace in sorted(namespaces):
        for folder in OWN_FOLDERS:
            tree |= view.files_in(f"{namespace}/{folder}")
    if any("/tiedup_items/" in name or "/item_skins/" in name for name in tree):
        for namespace in sorted(namespaces):
            tree |= view.files_in(f"{namespace}/models") | view.files_in(f"{namespace}/textures")
    tree |= view.files_in("meta-inf")
    return JavaPack(dict(sorted(tree.items())))


def referring_files(pack: JavaPack, changes: Changes, root: Path) -> Iterator[PackFile]:
    """Yield the files of the pack that do not change themselves, but name one that does."""
    changed = [(location.kind, location.identifier) for path in changes.paths if (location := location_of(path))]
    clips = {identifier for kind, identifier in changed if kind == "clip"}
    named_by_items = {identifier for _, identifier in changed}
    masks = {identifier.partition(":")[2] for kind, identifier in changed if kind == "mask"}
    # Searching every clip takes long, so an armature counts only if its joints change.
    armatures = {identifier for kind, identifier in changed if kind == "mesh"}
    if armatures:
        other = pack_on(changes.other, root)
        armatures = {armature for armature in armatures if pack.joints_of(armature) != other.joints_of(armature)}

    view = changes.checked.view(root)
    names_by_kind = {"item": named_by_items, "layer": masks, "clip": armatures}
    names_by_kind |= dict.fromkeys(COMBAT_KINDS, named_by_items)
    for (kind, identifier), copies in pack.files.items():
        for file in copies.values():
            if file.path in changes.paths:
                continue
            is_sub_file = kind in ("layer", "first person") and identifier in clips
            if is_sub_file or (names_by_kind.get(kind) and view.may_mention(file, names_by_kind[kind])):
                yield file


def is_second_copy(path: Path, pack: JavaPack, changes: Changes) -> bool:
    """Return whether a changed file under "data" is the same as one under "assets", whose findings do for both."""
    location = location_of(path)
    if location is None or location.top != "data":
        return False
    copies = pack.files.get((location.kind, location.identifier), {})
    are_changed = len(copies) == len(_TOPS) and all(copy.path in changes.paths for copy in copies.values())
    return are_changed and copies["assets"].read() == copies["data"].read()


def outline_of(document: Node) -> Node:
    """Return a file without the numbers that an export has just made and replayed.

    The mesh and the armature are left out. Of all keys, only the last of the longest track stays.
    """
    # The "armature" of a mob patch is an id.
    content = document.without([key for key in ("vertices", "armature") if isinstance(document[key].value, dict)])
    tracks = content.get("animation")
    if isinstance(tracks, list) and tracks and all(map(_has_keys, tracks)):
        longest = max(tracks, key=lambda track: track["time"][-1])
        content["animation"] = [
            track | (_last_key(track) if track is longest else {"time": [], "transform": []}) for track in tracks
        ]
    return replace(document, value=content)


def _last_key(track: Json) -> Json:
    keys = track["transform"]
    return {"time": track["time"][-1:], "transform": plain(keys.last()) if isinstance(keys, Transforms) else keys[-1:]}


def _has_keys(track: Any) -> bool:
    if not (isinstance(track, dict) and isinstance(track.get("time"), list)):
        return False
    if not isinstance(track.get("transform"), list | Transforms):
        return False
    return bool(track["time"]) and isinstance(track["time"][-1], int | float)
