"""The manifests of a resource pack and its behaviour pack, and the archive of both."""

import uuid
from pathlib import Path

from ....files import file_tree, json_read
from ....files.json_node import Node, as_number
from ....files.json_read import Json
from ....files.pack_writer import RECORD, PackWriter, digest

MANIFEST = "manifest.json"
_UUIDS = uuid.UUID("6f1d3c52-8a4e-4b7f-9d15-2c0b7e5a9f34")
_FIRST_VERSION = [1, 0, 0]


def ensure(resources: PackWriter, behavior: PackWriter | None, identifier: str, title: str) -> None:
    """A manifest that is there stays as it is, apart from the behaviour pack's link to the resource pack."""
    header = _ensured(resources, "resources", identifier, title)["header"]
    if behavior:
        manifest = _ensured(behavior, "data", identifier, f"{title} (behaviour)")
        others = [
            each.value
            for each in manifest["dependencies"].items()
            if each["uuid"].text("").lower() != header["uuid"].text().lower()
        ]
        link = {"uuid": header["uuid"].text(), "version": header["version"].value or _FIRST_VERSION}
        if link not in (manifest["dependencies"].value or ()):
            behavior.replace(MANIFEST, manifest.value | {"dependencies": [link, *others]})


def archive(resources: PackWriter, behavior: PackWriter | None, identifier: str, title: str) -> tuple[Path, bytes]:
    """The game refuses to import a version that it has, so one that differs from the last archive counts up."""
    assert resources.root
    path = resources.root.with_name(resources.root.name + (".mcaddon" if behavior else ".mcpack"))
    content = _zipped(resources, behavior)
    if resources.existing(RECORD).get(path.suffix, digest(content)) != digest(content):
        for folder in filter(None, (resources, behavior)):
            folder.replace(MANIFEST, _counted_up(folder.existing(MANIFEST)))
        ensure(resources, behavior, identifier, title)
        content = _zipped(resources, behavior)
    resources.replace(RECORD, resources.existing(RECORD) | {path.suffix: digest(content)})
    return path, content


def _ensured(folder: PackWriter, kind: str, identifier: str, title: str) -> Node:
    def own_uuid(part: str) -> str:
        return str(uuid.uuid5(_UUIDS, f"{identifier} {kind} {part}"))

    header = {"name": title, "description": "Made with Blockrig", "uuid": own_uuid("header")}
    manifest = Node(
        folder.existing(MANIFEST)
        or {
            "format_version": 2,
            "header": header | {"version": _FIRST_VERSION, "min_engine_version": [1, 21, 0]},
            "modules": [{"type": kind, "uuid": own_uuid("module"), "version": _FIRST_VERSION}],
        },
        (folder.root or Path()) / MANIFEST,
    )
    kinds = {module["type"].text("").lower() for module in manifest["modules"].items()}
    if ("resources" in kinds) != (kind == "resources"):
        raise json_read.unreadable(manifest.file, "This is the manifest of another kind of pack.", "$.modules")
    folder.replace(MANIFEST, manifest.value)
    return manifest


def _counted_up(manifest: Json) -> Json:
    version = manifest["header"].get("version")
    if isinstance(version, list) and len(version) == 3 and (last := as_number(version[2])) is not None:
        version = [*version[:2], int(last) + 1]
    elif isinstance(version, str) and (patch := version.rpartition(".")[2]).isdecimal() and len(patch) < 10:
        version = f"{version.removesuffix(patch)}{int(patch) + 1}"
    return manifest | {"header": manifest["header"] | {"version": version}}


def _zipped(resources: PackWriter, behavior: PackWriter | None) -> bytes:
    if not behavior:
        return file_tree.zipped(resources.shipped())
    packs = (("resource_pack", resources), ("behavior_pack", behavior))
    return file_tree.zipped({f"{top}/{name}": data for top, folder in packs for name, data in folder.shipped().items()})
