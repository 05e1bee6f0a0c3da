"""Finds the models and the textures of some packs by their ids, and follows parents and texture variables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...files import file_tree
from ...files.file_tree import PackFile, Tree
from ...files.json_node import Node, as_number
from ...report import codes
from ...report.findings import BlockrigError
from ..java_pack import MCMETA
from ..source import Input
from .plain_parents import FLAT, flat_elements, plain_parents

GAME = "minecraft"
_ASSET = re.compile(r"(?:^|/)(assets/([^/]+)/([^/]+)/(.+))$")
_MOST_LAYERS = 5


def full_id(name: str) -> str:
    """Return an id with its namespace, which is the game's if it has none."""
    return name if ":" in name else f"{GAME}:{name}"


def file_name(identifier: str, folder: str, suffix: str = ".json") -> str:
    """Return the name that the file for an id has in a pack."""
    namespace, _, path = full_id(identifier).partition(":")
    return f"assets/{namespace}/{folder}/{path}{suffix}"


def location_of(path: Path) -> tuple[Path, str, str] | None:
    """Return the pack that a file lies in, its folder there such as "models", and its id. It may lie in none."""
    parts = path.absolute().parts
    start = next((index for index in reversed(range(len(parts) - 3)) if parts[index] == "assets"), None)
    if start is None:
        return None
    name = "/".join(parts[start + 3 :]).removesuffix(path.suffix)
    return Path(*parts[:start]), parts[start + 2], f"{parts[start + 1]}:{name}"


@dataclass(frozen=True, eq=False)
class Resolved:
    """A model with all that it inherits."""

    owner: Node
    """The nearest model that has elements, or else an empty node."""
    textures: dict[str, Node] = field(default_factory=dict)
    display: dict[str, Node] = field(default_factory=dict)
    fields: dict[str, object] = field(default_factory=dict)
    """Its "ambientocclusion" and "gui_light"."""
    is_flat: bool = False
    unknown_parent: Node | None = None
    """Where the line of parents names a model that is not at hand."""

    @property
    def elements(self) -> Node:
        """What it draws."""
        if not self.is_flat:
            return self.owner["elements"]
        layers = [f"layer{number}" for number in range(_MOST_LAYERS) if f"layer{number}" in self.textures]
        return Node(flat_elements(layers), self.owner.file)

    def texture_of(self, variable: str) -> tuple[str, Node | None]:
        """Return the id that a face's texture leads to and where that stands, or the last variable and None."""
        name, seen = variable.removeprefix("#"), set()
        while name in self.textures and name not in seen:
            seen.add(name)
            node = self.textures[name]
            node = node["sprite"] if isinstance(node.value, dict) else node
            if not node.text().startswith("#"):
                return full_id(node.text()), node
            name = node.text()[1:]
        return f"#{name}", None


class Assets:
    """The files of some packs, of which later ones lie on top. A mod's source code can have several such roots."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.files: Tree = {}
        self._mcmeta: PackFile | None = None
        for tree in trees:
            # The overlays of a pack lie deeper than its own files, and are for other versions.
            for name in sorted(tree, key=lambda name: -name.count("/")):
                if found := _ASSET.search(name):
                    self.files[found[1]] = tree[name]
                elif name.rpartition("/")[2] == MCMETA:
                    self._mcmeta = tree[name]
        self._resolved: dict[str, Resolved] = {}
        self._documents: dict[str, Node] = {}

    @classmethod
    def of(cls, inputs: Sequence[Input]) -> "Assets":
        """Return the packs that were named, and those that named files or folders lie in."""
        return cls([tree for candidate in inputs for tree in _trees_of(candidate)])

    def ids_in(self, folder: str, suffix: str = ".json") -> list[str]:
        """Return the ids of all files in a folder such as "models"."""
        found = (_ASSET.search(name) for name in sorted(self.files) if name.endswith(suffix))
        return [f"{each[2]}:{each[4].removesuffix(suffix)}" for each in found if each and each[3] == folder]

    @cached_property
    def namespaces(self) -> set[str]:
        """The namespaces that have any file here."""
        return {name.split("/")[1] for name in self.files}

    @cached_property
    def formats(self) -> tuple[float, float] | None:
        """The first and the last format that the top pack is for, if it says."""
        try:
            return formats_of(self._mcmeta.document()) if self._mcmeta else None
        except BlockrigError:
            return None

    def document(self, identifier: str, folder: str = "models") -> Node | None:
        """Return the JSON that has an id, or None. Raise `BlockrigError` if it cannot be read."""
        name = file_name(identifier, folder)
        if name not in self._documents and name in self.files:
            self._documents[name] = self.files[name].document()
        return self._documents.get(name)

    def model(self, identifier: str) -> Node | None:
        """Return a model of the packs, or else the stand-in for one of the game's."""
        plain = plain_parents().get(identifier)
        return self.document(identifier) or (None if plain is None else Node(plain, Path(identifier)))

    def picture(self, identifier: str, model: Path) -> PackFile | None:
        """Return the file of a texture. For a model that lies in no pack, that may be beside it."""
        file = self.files.get(file_name(identifier, "textures", ".png"))
        if file is None and location_of(model) is None:
            beside = model.with_name(re.sub(r"[^\w.-]", "", re.split("[:/]", identifier)[-1]) + ".png")
            return file_tree.on_disk(beside) if beside.is_file() else None
        return file

    def animation(self, identifier: str) -> Node:
        """Return the "animation" of a texture, which is empty for a still one."""
        file = self.files.get(file_name(identifier, "textures", ".png.mcmeta"))
        return file.document()["animation"] if file else Node(None, Path())

    def resolve(self, document: Node) -> Resolved:
        """Return a model with what its parents give it. Raise `BlockrigError` if those form a cycle."""
        line: dict[str, Node] = {"": document}
        result, child = Resolved(Node(None, document.file)), document
        while child["parent"].text(""):
            parent = full_id(child["parent"].text())
            if parent in line:
                template = 'The parents of this model go round in a circle, at "{parent}".'
                raise BlockrigError(document["parent"].finding(template, codes.PARENT_CYCLE, args={"parent": parent}))
            if parent in self._resolved:
                result = self._resolved[parent]
                break
            found = self.model(parent)
            if found is None:
                result = Resolved(result.owner, unknown_parent=child["parent"])
                break
            line[parent] = child = found
        for identifier, each in reversed(line.items()):
            result = self._resolved[identifier] = _inheriting(each, result, identifier == FLAT)
        return result


def _inheriting(model: Node, parent: Resolved, is_flat: bool) -> Resolved:
    own_fields = {name: model[name].value for name in ("ambientocclusion", "gui_light") if model[name]}
    return Resolved(
        model if model["elements"].count() else parent.owner,
        parent.textures | dict(model["textures"].members()),
        parent.display | dict(model["display"].members()),
        parent.fields | own_fields,
        is_flat or parent.is_flat,
        parent.unknown_parent,
    )


def _trees_of(candidate: Input) -> Iterator[Tree]:
    location = location_of(candidate.path / "any/any/any.json" if candidate.is_tree else candidate.path)
    if candidate.is_tree and (location is None or any(map(_ASSET.search, candidate.tree))):
        yield candidate.tree
    elif location and location[0].is_dir():
        root = location[0]
        # A mod keeps the files that it generates beside those that were written by hand.
        others = sorted(root.parent.parent.glob("*/resources")) if root.name == "resources" else []
        for each in (*(other for other in others if other != root and other.is_dir()), root):
            mcmeta = {MCMETA: file_tree.on_disk(each / MCMETA)} if (each / MCMETA).is_file() else {}
            yield file_tree.files_of(each, ("assets",)) | mcmeta


def formats_of(mcmeta: Node) -> tuple[float, float] | None:
    """Return the first and the last format that a `pack.mcmeta` is for, or None if it does not say."""
    pack = mcmeta["pack"].without(())
    supported = pack.get("supported_formats")
    if isinstance(supported, dict):
        supported = list(supported.values())
    stated = [pack.get("pack_format"), *(supported if isinstance(supported, list) else [supported])]
    for bound in (pack.get("min_format"), pack.get("max_format")):
        stated += bound[:1] if isinstance(bound, list) else [bound]
    numbers = [number for number in map(as_number, stated) if number is not None]
    return (min(numbers), max(numbers)) if numbers else None
