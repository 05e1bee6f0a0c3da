"""What a model remembers of the entity that it was imported from, so that an export can update it or copy it."""

import re
from dataclasses import dataclass, field

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....report.findings import Report
from ..geometry.read import FileGeometry, GeometryEntry, geometry_entries, read_geometry
from ..merge import GEOMETRY_FIELD
from ..pack.read import PackStack, pack_around
from .definition import ROOTS, default_first

CONTROLLER_KINDS = ("animation_controllers", "render_controllers")
"""Each is both a folder of a pack and the key at the top of the files in it."""
_PROPERTY = re.compile(r"\b(?:q|query)\.property\s*\(\s*'([^']*)'", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    """The entity or geometry that a model was imported from. A model that was made in Blender has an empty one."""

    definition: Json = field(default_factory=dict)
    """The whole file of the client entity or attachable. It is empty if only a geometry was imported."""
    geometry: str = ""
    """The identifier of the geometry that became the model."""
    clips: dict[str, Json] = field(default_factory=dict)
    """The clips that became actions, by their identifiers."""
    parts: dict[str, dict[str, Json]] = field(default_factory=dict)
    """The entity's controllers and geometries, by their folder and then their identifier.

    Each is the content of a file that defines only that one.
    """
    materials: Json = field(default_factory=dict)
    """The pack's own materials that the entity uses, by keys of the form "name:parent"."""
    key_digests: dict[str, str] = field(default_factory=dict)
    """A checksum of the keys that each of the `clips` got in Blender, by its identifier."""
    borrowed: tuple[str, ...] = ()
    """The identifiers, in lower case, of the clips and the geometry that came from another pack than the definition."""

    @classmethod
    def from_stored(cls, definition: Json, stored: Json, own_geometry: str) -> "Origin":
        """Return the origin from the model's two settings for it. `own_geometry` is the identifier that it has now.

        A model from release 0.1.0 has only the definition, from which the rest is deduced.
        """
        node = Node(stored, NOWHERE)
        description = cls(definition).description
        geometries = list(default_first(description["geometry"]).values())
        same = [name for name in geometries if name.lower() == own_geometry.lower()]
        return cls(
            definition,
            node["geometry"].text(next(iter(same + geometries), "")),
            node["clips"].without(()),
            {folder: parts.without(()) for folder, parts in node["parts"].members()},
            node["materials"].without(()),
            node["key_digests"].without(()),
            tuple(name.text() for name in node["borrowed"].items()),
        )

    def to_stored(self) -> Json:
        """Return everything but the definition as JSON."""
        fields = {"geometry": self.geometry, "clips": self.clips, "parts": self.parts, "materials": self.materials}
        fields |= {"key_digests": self.key_digests, "borrowed": self.borrowed}
        return {key: value for key, value in fields.items() if value}

    @property
    def root(self) -> str:
        """The key at the top of the definition, or an empty string if there is none."""
        return next((root for root in ROOTS.values() if root in self.definition), "")

    @property
    def description(self) -> Node:
        """The description in the definition. The node is missing if there is none."""
        return Node(self.definition, NOWHERE)[self.root]["description"]

    @property
    def game_id(self) -> str:
        """The id of the imported entity, or an empty string."""
        return self.description["identifier"].text("")

    def read_geometry(self) -> FileGeometry | None:
        """Return the geometry that became the model, or None if it was not stored."""
        documents = [Node(content, NOWHERE) for content in self.parts.get("models", {}).values()]
        entries = {entry.identifier.lower(): entry for document in documents for entry in geometry_entries(document)}
        if self.geometry.lower() not in entries:
            return None
        return read_geometry(entries[self.geometry.lower()], lambda name: entries.get(name.lower()), Report())

    def properties(self) -> list[str]:
        """Return the names of the entity properties that the scripts and render controllers read."""
        sources = [self.description.value, self.parts.get("render_controllers")]
        return sorted({name for text in Node(sources, NOWHERE).texts() for name in _PROPERTY.findall(text.value)})


def read_origin(description: Node, geometry: str, clips: dict[str, Json], packs: PackStack) -> Origin:
    """Return the origin of a model that is built from this description, with its `geometry` and its `clips`."""
    named = {name.lower() for name in names_in(description)}
    parts: dict[str, dict[str, Json]] = {}
    for kind in CONTROLLER_KINDS:
        by_lower_name = {}
        for document in packs.documents(kind):
            controllers = document[kind].value
            for name in controllers if isinstance(controllers, dict) else ():
                if name.lower() in named:
                    content = {"format_version": document["format_version"].value, kind: {name: controllers[name]}}
                    by_lower_name[name.lower()] = name, content
        parts[kind] = dict(by_lower_name.values())

    parts["models"] = {}
    pending = [*default_first(description["geometry"]).values(), geometry]
    while pending:
        entry = packs.geometries.get(pending.pop(0).lower())
        if entry and entry.identifier not in parts["models"]:
            parts["models"][entry.identifier] = _file_with_only(entry, packs)
            pending.append(entry.ancestor)
    parts = {folder: files for folder, files in parts.items() if files}
    sources = {name.lower(): packs.clips[name.lower()] for name in clips}
    sources[geometry.lower()] = packs.geometries[geometry.lower()].node
    home = pack_around(description.file)
    borrowed = tuple(name for name, node in sources.items() if home and not node.file.absolute().is_relative_to(home))
    definition, materials = packs.definition_of(description), _own_materials(description, packs)
    return Origin(definition, geometry, clips, parts, materials, borrowed=borrowed)


def names_in(description: Node) -> list[str]:
    """Return every text in a description, and the names of the render controllers that it lists with a condition."""
    conditional = [entry for entry in description["render_controllers"].items() if isinstance(entry.value, dict)]
    return [text.value for text in description.texts()] + [name for entry in conditional for name in entry.value]


def _file_with_only(entry: GeometryEntry, packs: PackStack) -> Json:
    version = {"format_version": packs.definition_of(entry.node).get("format_version")}
    if not entry.is_legacy:
        return version | {GEOMETRY_FIELD: [entry.node.value]}
    key = f"{entry.identifier}:{entry.ancestor}" if entry.ancestor else entry.identifier
    return version | {key: entry.node.value}


def _own_materials(description: Node, packs: PackStack) -> Json:
    """Return the materials of the packs that the description names, with those that they derive from."""
    defined = {}
    for document in packs.documents("materials", ".material"):
        table = document["materials"].value
        for key in table if isinstance(table, dict) else ():
            defined[key.partition(":")[0].lower()] = key, table[key]
    used: Json = {}
    for name in default_first(description["materials"]).values():
        lineage = []
        # Each step removes its entry, so that materials which derive from one another cannot cause an endless loop.
        while entry := defined.pop(name.lower(), None):
            lineage.append(entry)
            name = entry[0].partition(":")[2]
        used.update(reversed(lineage))
    return used
