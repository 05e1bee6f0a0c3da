"""The data that the Epic Fight exporter's first step hands to its second. None of it refers to Blender."""

from dataclasses import dataclass, field

from ...core.files.json_read import Json
from ...core.formats.epicfight.dialects import Dialect
from ...core.formats.epicfight.settings import Cloth, EpicFightClip
from ...core.model.model import Model, Part
from ...core.model.texture_image import TextureImage
from ...core.motion.skeleton import Skeleton
from .item_catalogue import ItemCatalogue


@dataclass(frozen=True)
class GameModel:
    """A model as the mod knows it: its joints, and the names that its files get."""

    dialect: Dialect
    model: Model
    skeleton: Skeleton
    namespace: str
    name: str
    """The model's name as it is used in paths and ids."""
    has_own_armature: bool
    """Whether an armature file is written for it. Otherwise, its clips play on the mod's biped."""
    joints: set[str]
    """The names of the joints that its clips can move."""

    @property
    def texture_id(self) -> str:
        """The id of the texture that a pack gets for the entity's mesh."""
        return f"{self.namespace}:textures/entity/{self.name}.png"


@dataclass(frozen=True)
class EntityMesh:
    """The meshes that are written together with the armature."""

    parts: list[Part]
    render_properties: Json
    """The render properties of the whole mesh."""
    part_render_properties: dict[str, Json]
    """The render properties of each part, by its name."""
    image: TextureImage | None
    """The texture of the parts that name none of their own. It is None if they have no material, or without a pack."""
    parts_as_modelled: list[Part]
    """The same parts with the UVs that they have in Blender, which fit any texture but a baked `image`."""


@dataclass(frozen=True)
class ClothMesh:
    """A mesh that the mod simulates as cloth."""

    part: Part
    settings: Cloth
    render_properties: Json
    image: TextureImage | None
    """Its texture, or None if it has no material or names another."""


@dataclass(frozen=True)
class JointMask:
    """A set of joints that a layer can be limited to."""

    name: str
    """The name that the user gave it."""
    file_name: str
    content: Json


@dataclass(frozen=True)
class FittedClip:
    """One clip, ready for its files."""

    identifier: str
    clip: EpicFightClip
    content: Json
    """The constructor and the keys, in the chosen format."""
    moved_joints: tuple[str, ...]
    first_person: Json = field(default_factory=dict)
    """The content of its first-person file. It is empty if the clip has none."""


@dataclass(frozen=True)
class Converted:
    """Everything that one export writes."""

    game_model: GameModel
    entity_mesh: EntityMesh | None
    cloth: list[ClothMesh]
    masks: list[JointMask]
    clips: list[FittedClip]
    items: ItemCatalogue | None
    """The items that clips and cloth are bound to, or None if the target has no item files."""
    pack_kind: str | None
    title: str
    archive: bool
