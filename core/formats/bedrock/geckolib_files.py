"""Pairs the models, clips and textures of a mod.

GeckoLib pays no heed to a geometry's identifier, and most are "geometry.unknown". The mod's code names the files, so
their names are all that there is to go by.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from ... import names
from ...files import json_read
from ...files.file_tree import PackFile, Tree
from ...files.json_node import Node
from ...report.findings import BlockrigError, Finding, Report
from .geckolib_clips import miscased_tracks
from .geometry.read import GeometryEntry, geometry_entries

_ENDING = re.compile(r"[_-](animations?|anim|model|geo)$")


def stem_of(file: Path | str) -> str:
    """Return the part of a file's name that a model shares with its clips, such as "fox" for "fox_animations.json"."""
    return _ENDING.sub("", Path(file).name.partition(".")[0].lower())


class ModFiles:
    """The GeckoLib files of a mod. `layer` has them by their names in a resource pack, as `layer_of` gives them.

    A file that cannot be read is passed over with a warning to `report`.
    """

    def __init__(self, layer: Tree, report: Report) -> None:
        self._layer = layer
        self._report = report

    @cached_property
    def models(self) -> dict[str, GeometryEntry]:
        """The first geometry of each file, by the file's stem. Where two share that, their folders come before it."""
        found = {}
        for name, file in self._layer.items():
            # A mod has thousands of Java Edition's own models, in a folder of the same name.
            is_geometry = name.lower().endswith(".geo.json") or {"geo", "geckolib"} & set(file.path.parts)
            if name.startswith("models/") and is_geometry and (document := self._document(file)):
                with suppress(BlockrigError):
                    if entry := next(geometry_entries(document), None):
                        found[name] = entry
        stems = [stem_of(name) for name in found]
        models = {}
        for (name, entry), stem in zip(found.items(), stems, strict=True):
            models[stem if stems.count(stem) == 1 else name.removeprefix("models/").partition(".")[0]] = entry
        return models

    def pick_model(self, wanted: str | None, where: Path) -> GeometryEntry:
        """Return the model whose file or identifier is `wanted`, or the only one. Otherwise raise with the choices."""
        identifiers = (wanted.lower(), f"geometry.{wanted.lower()}") if wanted else ()
        identified = {name: entry for name, entry in self.models.items() if entry.identifier.lower() in identifiers}
        if identified and wanted not in self.models:
            return identified[names.pick("geometry", None, identified, where)]
        return self.models[names.pick("geometry", wanted, self.models, where)]

    def model_for(self, clips: Node) -> GeometryEntry:
        """Return the model of an animation file: its namesake, or else the one that has all the bones that it moves.

        Raise with the choices if that is not just one.
        """
        if namesake := self._namesake_of(clips.file):
            return namesake
        moved = {bone for tracks in _tracks_of(clips) for bone, _ in tracks.members()}
        fitting = {name: entry for name, entry in self.models.items() if moved <= _bone_names(entry)} or self.models
        return fitting[names.pick("geometry", None, fitting, clips.file)]

    def clips_for(self, model: GeometryEntry) -> Node | None:
        """Return the animation file that is named like the model's file, or None if there is none."""
        stem = stem_of(model.node.file)
        files = [file for file in self._animation_files() if stem_of(file.path) == stem]
        files.sort(key=lambda file: _unlikeness(file.path, model.node.file))
        return self._document(files[0]) if files else None

    def textures_for(self, model: GeometryEntry) -> list[PackFile]:
        """Return the images that are named like the model's file, the likeliest first.

        Those of that very name come first. The variants follow, such as "fox_red.png" and "fox/red.png".
        """
        stem = stem_of(model.node.file)
        ranked = []
        for name, file in self._layer.items():
            path = PurePosixPath(name.lower())
            if path.parts[0] != "textures" or path.suffix != ".png":
                continue
            if path.stem == stem or path.stem.startswith(f"{stem}_") or path.parent.name == stem:
                is_elsewhere = model.node.file.parent.name not in path.parts
                # A mob often has an item of the same name, whose icon is not its texture.
                ranked.append(((path.stem != stem, is_elsewhere, "entity" not in path.parts, name), file))
        return [file for _, file in sorted(ranked, key=lambda pair: pair[0])]

    def check_pairs(self) -> Iterator[Finding]:
        """Yield a warning for each track that misses a bone of its file's namesake only by its capital letters."""
        for file in self._animation_files():
            model = self._namesake_of(file.path)
            if model and (document := self._document(file)):
                bones = _bone_names(model)
                for tracks in _tracks_of(document):
                    yield from miscased_tracks(tracks, bones)

    def _namesake_of(self, file: Path) -> GeometryEntry | None:
        entries = [entry for entry in self.models.values() if stem_of(entry.node.file) == stem_of(file)]
        return min(entries, key=lambda entry: _unlikeness(entry.node.file, file), default=None)

    def _animation_files(self) -> list[PackFile]:
        files = [file for name, file in self._layer.items() if name.startswith("animations/")]
        return [file for file in files if not file.path.name.lower().endswith(".geo.json")]

    def _document(self, file: PackFile) -> Node | None:
        if file.path.suffix.lower() != ".json":
            return None
        try:
            return file.document()
        except BlockrigError as error:
            self._report.add(*json_read.passed_over(error))
            return None


def _unlikeness(first: Path, second: Path) -> tuple[bool, bool]:
    """Return a key that sorts the likeliest pair first, among files with the same stem."""
    return first.name.partition(".")[0] != second.name.partition(".")[0], first.parent.name != second.parent.name


def _tracks_of(document: Node) -> list[Node]:
    """Return the "bones" of each clip of a file, apart from those that are malformed."""
    clips = document["animations"]
    if not isinstance(clips.value, dict):
        return []
    tracks = [clip["bones"] for _, clip in clips.members() if isinstance(clip.value, dict)]
    return [each for each in tracks if isinstance(each.value, dict)]


def _bone_names(model: GeometryEntry) -> set[str]:
    try:
        return {bone["name"].text() for bone in model.node["bones"].items()}
    except BlockrigError:
        return set()
