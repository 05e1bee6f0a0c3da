"""The data that the Bedrock exporter's first step hands to its second. None of it refers to Blender."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.bedrock import merge
from ...core.formats.bedrock.animation.settings import BedrockClip
from ...core.formats.bedrock.behavior.item import ItemSettings
from ...core.formats.bedrock.behavior.mob import MobSettings
from ...core.formats.bedrock.dialects import Dialect
from ...core.formats.bedrock.entity.imported import ImportedEntity
from ...core.formats.bedrock.gear.hold import Hold
from ...core.formats.bedrock.geometry.read import FileGeometry, geometry_entries, read_geometry
from ...core.formats.bedrock.identifiers import own_folder
from ...core.formats.bedrock.mob.look import Look
from ...core.formats.bedrock.mob.stride import Stride
from ...core.formats.bedrock.states.graph import Graph
from ...core.linalg.arrays import Floats
from ...core.model import paint
from ...core.model.model import Model
from ...core.model.texture_image import TextureImage
from ...core.report.findings import Report


@dataclass(frozen=True)
class PackTexture:
    """One texture file of a pack."""

    name: str
    """The name of the file, without its folder and its extension."""
    image: TextureImage | None
    """The image that it shows. A model without one gets a template to paint on."""
    materials: list[str]
    """The Blender materials that use it."""


@dataclass(frozen=True)
class ConvertedClips:
    """The clips of one model. Each dictionary has the clips' identifiers as its keys."""

    exported: dict[str, BedrockClip] = field(default_factory=dict)
    """The settings of the clips that are exported now."""
    content: dict[str, Json] = field(default_factory=dict)
    """The same clips, as the animation file will hold them."""
    file_fields: Json = field(default_factory=dict)
    """The fields that stood at the top of the file which the clips were imported from."""
    switched_on: dict[str, BedrockClip] = field(default_factory=dict)
    """If only some clips are exported into a pack, the settings of all that are switched on."""
    strides: dict[str, Stride] = field(default_factory=dict)
    """What the feet of each exported gait do. Unlike the others, it has the clips' names in Blender as its keys."""
    by_hand: dict[str, str] = field(default_factory=dict)
    """The clips that a hand edit of the entity plays, with their conditions. Only the second step can tell."""


@dataclass(frozen=True)
class ArmorPiece:
    """One piece of a set of armour. It has all the model's bones, and its fields are as in `ConvertedModel`."""

    slot: str
    identifier: str
    geometry: Json | None
    geometry_as_modelled: Json


@dataclass(frozen=True)
class ConvertedModel:
    """One armature as a geometry with its clips."""

    dialect: Dialect
    model: Model
    name: str
    """The model's name as it is used in file names and identifiers."""
    identifier: str
    """The identifier of the geometry."""
    outline: list[Json]
    """The name, parent, pivot and rest rotation of each bone, as they are written."""
    geometry: Json | None
    """The geometry to write, or None if only the clips are exported."""
    geometry_as_modelled: Json | None
    """The geometry before it is moved onto a holder. It is None if neither the geometry nor a pack is exported."""
    clips: ConvertedClips
    textures: list[PackTexture]
    """The textures for a pack, the most used first."""
    armor_slot: str
    material: str
    """The Material setting, which may be empty."""
    show_when: str
    """The Molang condition under which a variant is shown."""
    creator: str = ""
    """The prefix of its ids, which `name` starts with."""
    look: Look = field(default_factory=Look)
    plays_roles: bool = True
    graphs: tuple[Graph, ...] = ()
    egg_colours: Floats | None = None
    """For a painted mob, its two main colours as RGB, with shape (2, 3)."""
    hold: Hold | None = None
    """For a held item, the preset that poses it."""
    pieces: tuple[ArmorPiece, ...] = ()
    """For a set of armour, the geometries that are written in place of `geometry`."""
    is_imported: bool = False
    """Whether it came from a Bedrock file or pack, and has not become a new entity since."""
    imported: ImportedEntity = field(default_factory=ImportedEntity)
    """What the model was imported from, if it was."""
    with_own_uvs: Callable[[Json, Report], Json] | None = None
    """If the UVs were moved onto an atlas, this returns `geometry` with the UVs that the model has in Blender."""

    @property
    def texture_folder(self) -> str:
        """The folder of the pack that has the folders "entity", "items" and "blocks" for this model."""
        return own_folder("textures", self.creator)

    def as_piece(self, piece: ArmorPiece) -> "ConvertedModel":
        """Return the model as if it were only this piece of its set."""
        return replace(
            self,
            identifier=piece.identifier,
            geometry=piece.geometry,
            geometry_as_modelled=piece.geometry_as_modelled,
            armor_slot=piece.slot,
            pieces=(),
        )

    @cached_property
    def read_back(self) -> FileGeometry:
        """`geometry_as_modelled` as the game will read it, for drawing an icon or a template."""
        assert self.geometry_as_modelled
        return read_back(self.geometry_as_modelled, self.identifier)

    @cached_property
    def survey(self) -> paint.Survey:
        """What the faces show of `textures`, which must not be empty."""
        images = {material: texture.image for texture in self.textures for material in texture.materials}
        return paint.survey(self.model.parts, self.textures[0].image, images)


@dataclass(frozen=True)
class PackSettings:
    """The settings of the pack around a model."""

    kind: str
    """One of "entity", "item", "armor" and "block"."""
    title: str
    """The name that players read."""
    archive: bool
    game_id: str = ""
    behavior_pack: bool = False
    has_display_name: bool = False
    """Whether `title` is the model's Display Name, and not made from its name."""
    entity_fields: Json = field(default_factory=dict)
    """The fields of a client entity that say how its equipment is drawn."""
    mob: MobSettings = field(default_factory=MobSettings)
    item: ItemSettings = field(default_factory=ItemSettings)
    faces_player: bool = False


@dataclass(frozen=True)
class Converted:
    """Everything that one export writes."""

    models: list[ConvertedModel]
    """The main model, followed by its variants."""
    namespace: str
    pack: PackSettings | None

    @property
    def imported(self) -> ImportedEntity:
        """What the main model was imported from, if it was."""
        return self.main.imported

    @property
    def main(self) -> ConvertedModel:
        """The model that is shown when no variant is."""
        return self.models[0]


def vertices_of(model: Model) -> Floats:
    """Return the vertices of all the model's parts in model space, with shape (vertices, 3)."""
    return np.concatenate([np.empty((0, 3)), *(part.mesh.positions for part in model.parts)])


def read_back(geometry: Json, identifier: str) -> FileGeometry:
    """Return a geometry that is going to be written, as the game will read it."""
    (entry,) = geometry_entries(Node({merge.GEOMETRY_FIELD: [geometry]}, Path(identifier)))
    return read_geometry(entry, lambda _parent: None, Report())
