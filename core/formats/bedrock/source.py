"""The source for Bedrock and GeckoLib: tells their files from all others, and the two from each other."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...files import file_tree
from ...files.json_node import Node
from ...render.contact_sheet import PreviewModel
from ...render.recording import Recording
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from ...targets import Feature
from ..pack_view import Changes, Disk, PackView
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from . import check, geckolib, preview
from .behavior.check_links import BEHAVIOR_FOLDERS
from .dialects import BEDROCK, DIALECTS, GECKOLIB
from .entity.definition import ROOTS
from .geckolib_files import ModFiles
from .merge import GEOMETRY_FIELD
from .outline import outline_of
from .pack.check_pack import Focus, PackCheck
from .pack.index import NAMED_BY_KEY, PackIndex
from .pack.manifests import MANIFEST, behavior_folder_of
from .pack.read import layer_of, pack_around

_FAMILY = BEDROCK.target.family
_GECKOLIB_FOLDER = re.compile(r"(^|/)assets/[^/]+/(geo|animations|geckolib)/")
_SUBPACK = re.compile(r"^subpacks/[^/]+/")
_BEDROCK_ONLY_KEYS = (*ROOTS.values(), "animation_controllers", "render_controllers")


class BedrockSource(Source):
    """Identifies, checks and previews geometries, animations, entities and resource packs."""

    def identify(self, candidate: Input) -> Match | None:
        """Return a match for a file by its top-level keys, and for a folder or an archive by the names in it."""
        if candidate.is_tree:
            return _identify_pack(candidate)
        document = candidate.document
        if _has_geometry(document):
            return Match(candidate, _FAMILY, _target_of(document), Certainty.CERTAIN)
        if candidate.path.name == MANIFEST or any(document[key] for key in _BEDROCK_ONLY_KEYS):
            return Match(candidate, _FAMILY, BEDROCK.target.id)
        if document["animations"]:
            return Match(candidate, _FAMILY, _target_of(document), Certainty.GUESS)
        if _lies_among_entities(candidate.path):
            return Match(candidate, _FAMILY, BEDROCK.target.id, Certainty.GUESS)
        return None

    def check(self, match: Match, request: CheckRequest) -> Iterator[Finding]:
        """Yield the findings for each kind of content that the file has. Entities are checked with their pack."""
        document = outline_of(match.input.document) if request.changes else match.input.document
        if (
            not _has_geometry(document)
            and _has_clips_or_controllers(document)
            and _is_out_of_place(document.file, request)
        ):
            template = "The game does not look for clips or controllers in this folder, so it ignores this file."
            yield document.finding(
                template, codes.ODD_FILE, remedy="Move the file into the right folder, or delete it."
            )
            return
        for_mod = is_for_mod(request.to if request.to in DIALECTS else match.target)
        if _has_geometry(document):
            yield from check.check_geometries(document, trusts_numbers=request.changes is not None)
            if for_mod:
                yield from geckolib.check_geometries(document)
        if for_mod:
            yield from geckolib.check_animations(document)
            yield from check.check_mod_queries(document)
        else:
            yield from check.check_animations(document)
        yield from check.check_animation_controllers(document)
        yield from check.check_render_controllers(document)
        if document.file.name == MANIFEST:
            yield from check.check_manifest(document)

    def check_pack(self, request: CheckRequest) -> Iterator[Finding]:
        """Yield the findings for names that lead nowhere. A single file is checked against the pack around it."""
        root = request.root
        if request.changes:
            if not is_for_mod(request.to):
                yield from _check_changes(root, request.changes)
        elif root.is_tree:
            yield from _check_packs_in(root, is_for_mod(request.to if request.to in DIALECTS else None))
            if any(_in_geckolib_folder(file.path) for file in root.tree.values()):
                # The files that cannot be read have been reported one by one, so this report is dropped.
                yield from ModFiles(layer_of(root.path), Report()).check_pairs()
        elif (pack_folder := pack_around(root.path)) and not _in_geckolib_folder(root.path):
            own_file, disk = root.path.absolute(), Disk()
            pack = PackIndex(disk.view(pack_folder), disk, is_lazy=True)
            findings = PackCheck(pack, Focus.on([own_file], pack)).findings()
            yield from (finding for finding in findings if finding.file == str(own_file))

    def record(self, match: Match, request: PreviewRequest, report: Report) -> Recording | None:
        """Return a run of the chosen entity or attachable, if there is one."""
        # An export checks its files through this module, and has no use for the simulation.
        from .drawing.choice import record_chosen

        return None if is_for_mod(match.target) else record_chosen(match.input, request, report)

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return the chosen entity or geometry, with its texture and its clips."""
        target = match.target
        if target is None and (clip_file := preview.clip_file_beside(match.input)):
            target = _target_of(clip_file)
        if is_for_mod(target):
            return preview.find_mod_model(match.input, request, report)
        return preview.find_model(match.input, request, report)


SOURCE: Source = BedrockSource()


def is_for_mod(target_id: str | None) -> bool:
    """Return whether a mod reads the files of this target, as GeckoLib does. None stands for the game itself."""
    return target_id is not None and not DIALECTS[target_id].target.has(Feature.ENTITY_PACK)


def target_by_folder(file: Path) -> str | None:
    """Return the id of the target whose folders the file lies in, or None if it lies in neither's."""
    if _in_geckolib_folder(file):
        return GECKOLIB.target.id
    if pack_around(file):
        return BEDROCK.target.id
    return None


def _in_geckolib_folder(file: Path) -> bool:
    return _GECKOLIB_FOLDER.search(file.absolute().as_posix()) is not None


def _has_geometry(document: Node) -> bool:
    return bool(document[GEOMETRY_FIELD]) or any(key.startswith("geometry.") for key, _ in document.members())


def _has_clips_or_controllers(document: Node) -> bool:
    return any(document[key] for key in NAMED_BY_KEY)


def _target_of(document: Node) -> str | None:
    """Return the id of the target that a geometry or animation file was made for, or None if it suits both."""
    # Files that began in Blockbench's GeckoLib plugin keep this key, even when they end up in a Bedrock pack.
    if document["geckolib_format_version"] and not _may_be_in_bedrock_pack(document.file):
        return GECKOLIB.target.id
    target = target_by_folder(document.file)
    if target is None and _has_geckolib_clips(document["animations"].value):
        return GECKOLIB.target.id
    return target


def _may_be_in_bedrock_pack(file: Path) -> bool:
    """Return whether the file lies in a pack that has a manifest, or in an archive, where that cannot be seen."""
    pack_folder = pack_around(file)
    if pack_folder is None:
        return False
    return (pack_folder / MANIFEST).is_file() or not pack_folder.is_dir()


def _has_geckolib_clips(clips: Any) -> bool:
    """Return whether no clip has the prefix that Bedrock needs, or some key is in GeckoLib's "vector" form."""
    if not (clips and isinstance(clips, dict)):
        return False
    if not any(name.startswith("animation.") for name in clips):
        return True
    pending = [clips]
    while pending:
        members = pending.pop()
        if "vector" in members:
            return True
        pending += [value for value in members.values() if isinstance(value, dict)]
    return False


def _lies_among_entities(file: Path) -> bool:
    """Return whether the game would read the file as an entity or an attachable, whatever its keys are."""
    pack_folder = pack_around(file)
    if pack_folder is None or not (pack_folder / MANIFEST).is_file():
        return False
    return file.absolute().relative_to(pack_folder).parts[0].lower() in ROOTS


def _identify_pack(candidate: Input) -> Match:
    """Return a match for any folder or archive, since a pack that lies over another may hold as little as one image."""
    files = candidate.files_in(("assets", "geo", "geckolib", "models", "animations", *ROOTS))
    top_folders = {name.partition("/")[0].lower() for name in files}
    has_manifest = (candidate.path / MANIFEST).is_file() or bool(_pack_prefixes(files))
    if has_manifest:
        return Match(candidate, _FAMILY, BEDROCK.target.id)
    if any(_in_geckolib_folder(file.path) for file in files.values()):
        return Match(candidate, _FAMILY, GECKOLIB.target.id)
    if "models" in top_folders:
        return Match(candidate, _FAMILY, BEDROCK.target.id)
    if top_folders & {"animations", *ROOTS}:
        return Match(candidate, _FAMILY, BEDROCK.target.id, Certainty.GUESS)
    return Match(candidate, _FAMILY, None, Certainty.GUESS)


def _pack_prefixes(files: file_tree.Tree) -> list[str]:
    """Return the folders that have a manifest, each with a slash at its end. The top itself is the empty string."""
    return [name.removesuffix(MANIFEST) for name in files if name.rpartition("/")[2] == MANIFEST]


def _pack_prefixes_in(request: CheckRequest) -> list[str]:
    return _pack_prefixes(request.root.tree)


def _is_out_of_place(file: Path, request: CheckRequest) -> bool:
    """Return whether a file lies in a pack that is checked whole, but in no folder of clips or controllers."""
    if request.changes or not request.root.is_tree:
        return False
    name = "/".join(file.parts[len(request.root.path.parts) :])
    prefixes = [prefix for prefix in request.shared(_pack_prefixes_in) if name.startswith(prefix)]
    if not prefixes:
        return False
    in_layer = _SUBPACK.sub("", name.removeprefix(max(prefixes, key=len)).lower())
    return in_layer.partition("/")[0] not in NAMED_BY_KEY


def _check_packs_in(root: Input, for_mod: bool) -> Iterator[Finding]:
    prefixes = _pack_prefixes(root.tree)
    has_entities = any(name.partition("/")[0].lower() in ROOTS for name in root.tree)
    if has_entities and "" not in prefixes:
        yield codes.DANGLING_REFERENCE(
            "The pack has no manifest.json, so the game does not list it.",
            remedy="Add a manifest.json to the top folder of the pack, or export the pack again.",
            file=str(root.path / MANIFEST),
            path="$",
        )
        prefixes.append("")
    disk = Disk()
    views = [PackView.of_tree(root.path / prefix, file_tree.below(root.tree, prefix)) for prefix in prefixes]
    packs = [PackIndex(view, disk, is_lazy=False) for view in views]
    for pack in packs:
        pack.checked_with = [other for other in packs if other is not pack]
    for pack in packs:
        yield from PackCheck(pack).findings()
    if len(packs) == 1 and not packs[0].is_behavior_pack:
        yield from _check_behavior_beside(packs[0])
    # A plain folder of models is no pack, but its files are meant for one. A mod tells its models apart by file.
    if not (packs or for_mod or _in_geckolib_folder(root.path / "models/any.json") or _has_mod_folder(root)):
        yield from PackCheck(PackIndex(PackView.of_tree(root.path, root.tree), disk, False)).repeated_identifiers()


def _check_behavior_beside(resources: PackIndex) -> Iterator[Finding]:
    """Yield the findings of the behaviour pack that an export has put beside a resource pack."""
    for pack in resources.partners:
        if pack.view.root == behavior_folder_of(resources.view.root):
            for folder in (*BEHAVIOR_FOLDERS, "loot_tables"):
                for file in (each for name, each in pack.view.files_in(folder).items() if name.endswith(".json")):
                    try:
                        file.document()
                    except BlockrigError as error:
                        yield from error.report.findings
            yield from PackCheck(pack).findings()


def _has_mod_folder(root: Input) -> bool:
    return any(name.lower().startswith(("geo/", "geckolib/")) for name in root.tree)


def _check_changes(root: Input, changes: Changes) -> Iterator[Finding]:
    """Check what an export changes in its destination, and in a behaviour pack beside it."""
    if root.is_tree:
        depth = len(root.path.parts)
        tops = {path.parts[:depth] for path in changes.paths if len(path.parts) > depth}
        folders = {root.path, *(Path(*parts) for parts in tops)}
    else:
        folders = set(filter(None, [pack_around(root.path)]))
    for folder in sorted(folders):
        pack, other = (PackIndex(disk.view(folder), disk, is_lazy=True) for disk in (changes.checked, changes.other))
        yield from PackCheck(pack, Focus.on(changes.paths, pack, other), trusts_numbers=True).findings()
