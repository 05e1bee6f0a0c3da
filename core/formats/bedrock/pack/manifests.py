"""Writes the manifests of a resource pack and of its behaviour pack, and the archive that holds both."""

import uuid
from pathlib import Path
from typing import Any

from ....files import file_tree, json_read, json_write
from ....files.json_node import Node, as_number
from ....files.json_read import Json
from ....files.pack_writer import RECORD, PackWriter, digest
from ..entity.versions import Version, parse_version

MANIFEST = "manifest.json"
_UUID_NAMESPACE = uuid.UUID("6f1d3c52-8a4e-4b7f-9d15-2c0b7e5a9f34")
"""The UUIDs of a pack are made from this and the model's id, so that the same export always gives the same bytes."""
_FIRST_VERSION = [1, 0, 0]
_ENGINE_VERSION = (1, 21, 0)
_MOST_VERSION_DIGITS = 9
_LINK = ".behavior_pack"
"""The key under which the record has the UUID of the behaviour pack that the manifest was made to depend on."""


def ensure(resources: PackWriter, behavior: PackWriter | None, identifier: str, title: str) -> None:
    """Give each pack a manifest. One that exists stays, apart from the links between the two packs."""
    of_resources = _ensure_manifest(resources, "resources", identifier, title)
    if behavior is None:
        if not (behavior_folder_of(resources.root) / MANIFEST).is_file():
            resources.replace(MANIFEST, _without_behavior(of_resources, resources))
            resources.existing(RECORD).pop(_LINK, None)
        return
    of_behavior = _ensure_manifest(behavior, "data", identifier, f"{title} (behaviour)")
    behavior.replace(MANIFEST, _linked(of_behavior, of_resources))
    behavior_uuid, record = of_behavior["header"]["uuid"].text().lower(), resources.existing(RECORD)
    if len(_dependencies_but(of_resources, behavior_uuid)) < of_resources["dependencies"].count():
        resources.replace(MANIFEST, _linked(of_resources, of_behavior))
    elif is_ours(of_resources) and record.get(_LINK) != behavior_uuid:
        # Somebody else's resource pack may well be used alone, and a link that was deleted by hand stays away.
        header = of_resources["header"].without(())
        header.setdefault("pack_scope", "world")
        resources.replace(MANIFEST, _linked(of_resources, of_behavior) | {"header": header})
    if is_ours(of_resources):
        resources.replace(RECORD, record | {_LINK: behavior_uuid})


def is_ours(manifest: Node) -> bool:
    """Return whether Blockrig has made a manifest. Unlike random UUIDs, those that it makes have the version 5."""
    header = manifest.value.get("header") if isinstance(manifest.value, dict) else None
    return isinstance(header, dict) and str(header.get("uuid"))[13:15] == "-5"


def behavior_folder_of(resource_pack: Path) -> Path:
    """Return the folder that an export puts the behaviour pack into."""
    return resource_pack.with_name(f"{resource_pack.name}_behavior")


def _linked(manifest: Node, other: Node) -> Json:
    """Return a manifest that depends on the other pack in its present version."""
    header = other["header"]
    link = {"uuid": header["uuid"].text(), "version": header["version"].value or _FIRST_VERSION}
    if link in [entry.value for entry in manifest["dependencies"].items()]:
        return manifest.without(())
    return manifest.without(()) | {"dependencies": [link, *_dependencies_but(manifest, header["uuid"].text())]}


def _without_behavior(manifest: Node, resources: PackWriter) -> Json:
    """Return a resource pack's manifest without the link that an earlier export gave it to its behaviour pack."""
    others = _dependencies_but(manifest, str(resources.existing(RECORD).get(_LINK)))
    if len(others) == manifest["dependencies"].count():
        return manifest.without(())
    return manifest.without(["dependencies"]) | ({"dependencies": others} if others else {})


def _dependencies_but(manifest: Node, pack_uuid: str) -> list[Any]:
    entries = manifest["dependencies"].items()
    return [entry.value for entry in entries if entry["uuid"].text("").lower() != pack_uuid.lower()]


def engine_version(resources: PackWriter) -> Version:
    """Return the oldest version of the game that the pack's manifest allows, or () if it states none."""
    content = resources.existing(MANIFEST)
    if not content:
        return _ENGINE_VERSION
    return parse_version(Node(content, resources.root / MANIFEST)["header"]["min_engine_version"].value)


def archive(resources: PackWriter, behavior: PackWriter | None, identifier: str, title: str) -> tuple[Path, bytes]:
    """Return the path and the bytes of the .mcpack, or of the .mcaddon if there is a behaviour pack.

    The game refuses to import a version of a pack that it has already. So if the contents differ from those of the last
    archive, the version in each manifest is raised first.
    """
    suffix = ".mcaddon" if behavior else ".mcpack"
    content = _zipped(resources, behavior)
    if resources.existing(RECORD).get(suffix, digest(content)) != digest(content):
        for folder in filter(None, (resources, behavior)):
            manifest = folder.existing(MANIFEST)
            header = manifest["header"] | {"version": _next_version(manifest["header"].get("version"))}
            folder.replace(MANIFEST, manifest | {"header": header})
        ensure(resources, behavior, identifier, title)
        content = _zipped(resources, behavior)
    resources.replace(RECORD, resources.existing(RECORD) | {suffix: digest(content)})
    return resources.root.with_name(resources.root.name + suffix), content


def _ensure_manifest(folder: PackWriter, module_type: str, identifier: str, title: str) -> Node:
    """Return the folder's manifest, which is made if there is none. `module_type` is "resources" or "data"."""
    content = folder.existing(MANIFEST) or _new_manifest(module_type, identifier, title)
    manifest = Node(content, folder.root / MANIFEST)
    is_resource_pack = "resources" in {module["type"].text("").lower() for module in manifest["modules"].items()}
    if is_resource_pack != (module_type == "resources"):
        if is_resource_pack:
            template = "This folder holds a resource pack, so the behaviour pack cannot be written into it."
        else:
            template = "This folder holds another kind of pack, so the resource pack cannot be written into it."
        raise json_read.unreadable(manifest.file, template, "$.modules", remedy="Export into another folder.")
    folder.replace(MANIFEST, content)
    return manifest


def _new_manifest(module_type: str, identifier: str, title: str) -> Json:
    def uuid_of(part: str) -> str:
        return str(uuid.uuid5(_UUID_NAMESPACE, f"{identifier} {module_type} {part}"))

    header = {
        "name": title,
        "description": "Made with Blockrig",
        "uuid": uuid_of("header"),
        "version": _FIRST_VERSION,
        "min_engine_version": list(_ENGINE_VERSION),
    }
    module = {"type": module_type, "uuid": uuid_of("module"), "version": _FIRST_VERSION}
    return {"format_version": 2, "header": header, "modules": [module]}


def _next_version(version: Any) -> Any:
    """Return a version such as [1, 0, 0] or "1.0.0" with its last number raised. Any other form stays as it is."""
    if isinstance(version, list) and len(version) == 3:
        last = as_number(version[2])
        if last is not None:
            return [*version[:2], int(last) + 1]
    if isinstance(version, str):
        digits = version.rpartition(".")[2]
        if digits.isdecimal() and len(digits) <= _MOST_VERSION_DIGITS:
            return f"{version.removesuffix(digits)}{int(digits) + 1}"
    return version


def _zipped(resources: PackWriter, behavior: PackWriter | None) -> bytes:
    if behavior is None:
        shipped, manifest = resources.shipped(), Node(resources.existing(MANIFEST), resources.root / MANIFEST)
        # The game would ask for a behaviour pack that this archive does not have.
        if (alone := _without_behavior(manifest, resources)) != manifest.value:
            shipped[MANIFEST] = json_write.encode(alone)
        return file_tree.zipped(shipped)
    contents = {f"resource_pack/{name}": content for name, content in resources.shipped().items()}
    contents |= {f"behavior_pack/{name}": content for name, content in behavior.shipped().items()}
    return file_tree.zipped(contents)
