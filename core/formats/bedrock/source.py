"""The source for Bedrock and GeckoLib: tells their files from all others, and the two from each other."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...files import file_tree
from ...files.json_node import Node
from ...render.contact_sheet import PreviewModel
from ...report import codes
from ...report.findings import Finding, Report
from ...targets import Feature
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from . import check, geckolib, preview
from .dialects import BEDROCK, DIALECTS, GECKOLIB
from .entity.definition import ROOTS
from .merge import GEOMETRY_FIELD
from .pack.check_references import ReferenceCheck
from .pack.manifests import MANIFEST
from .pack.read import PackStack, layer_of, pack_around

_FAMILY = BEDROCK.target.family
_GECKOLIB_FOLDER = re.compile(r"(^|/)assets/[^/]+/(geo|animations|geckolib)/")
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
        document = match.input.document
        for_mod = is_for_mod(request.to if request.to in DIALECTS else match.target)
        if _has_geometry(document):
            yield from check.check_geometries(document)
            if for_mod:
                yield from geckolib.check_geometries(document)
        if for_mod:
            yield from check.check_readable_clips(document)
            yield from geckolib.check_animations(document)
        else:
            yield from check.check_animations(document)
        yield from check.check_animation_controllers(document)
        yield from check.check_render_controllers(document)
        if document.file.name == MANIFEST:
            yield from check.check_manifest(document)

    def check_pack(self, request: CheckRequest) -> Iterator[Finding]:
        """Yield the findings for names that lead nowhere. A single file is checked against the pack around it."""
        root = request.root
        if root.is_tree:
            yield from _check_packs_in(root)
        elif pack_folder := pack_around(root.path):
            own_file = str(root.path.absolute())
            yield from (finding for finding in _check_references(layer_of(pack_folder)) if finding.file == own_file)

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return the chosen entity or geometry, with its texture and its clips."""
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


def _check_packs_in(root: Input) -> Iterator[Finding]:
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
    for prefix in prefixes:
        yield from _check_references(file_tree.below(root.tree, prefix))


def _check_references(pack: file_tree.Tree) -> list[Finding]:
    # The files that cannot be read have been reported one by one, so this report is dropped.
    return list(ReferenceCheck(PackStack([pack], Report())).findings())
