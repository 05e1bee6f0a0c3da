"""The data that the Epic Fight exporter's first step hands to its second. None of it refers to Blender."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.files.json_read import Json
from ...core.formats.epicfight.combat.mob_patch import MobPatch
from ...core.formats.epicfight.combat.move_set import MoveSet
from ...core.formats.epicfight.dialects import Dialect
from ...core.formats.epicfight.settings import Cloth, EpicFightClip
from ...core.model.model import Model, Part
from ...core.model.texture_image import TextureImage
from ...core.motion.skeleton import Skeleton
from ...core.report.findings import Finding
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
    mesh_id: str
    """The id of the file with its armature and its mesh."""
    is_imported: bool = False
    """Whether that is the file which it came from."""

    @property
    def armature_id(self) -> str:
        """The id of the armature that its clips play on."""
        return self.mesh_id if self.has_own_armature else self.dialect.biped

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
class ArmorMesh:
    """The meshes of one item of armour."""

    item: str
    vertices: Json
    render_properties: Json
    image: TextureImage | None
    foreign: Json
    untouched: str | None
    """The digest of the imported `vertices`, if the mesh is unchanged."""
    is_imported: bool


@dataclass(frozen=True)
class ImportedTexture:
    """The image of a texture that came with a mesh."""

    identifier: str
    digest: str
    """That of the file as it was imported. It is empty if the pack lacked the file."""
    image: TextureImage


@dataclass(frozen=True)
class JointMask:
    """A set of joints that a layer can be limited to."""

    name: str
    """The name that the user gave it."""
    identifier: str
    file: str
    content: Json
    imported: Json | None
    """The file as it was imported."""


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
    untouched_views: Json = field(default_factory=dict)
    """The digests that the imported "animation" and "camera" of that file had, for those that are unchanged."""
    lunge: float = 0.0
    """How many blocks it carries the fighter forwards."""
    about_constructor: Sequence[Finding] = ()
    """The findings that hold only if the class and the loop are those that Blockrig writes."""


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
    is_format_chosen: bool
    move_sets: list[MoveSet]
    mobs: list[MobPatch]
    armor: list[ArmorMesh]
    item_models: dict[str, bytes]
    """The .glb of each TiedUp item that has meshes, by the id of that file."""
    untouched_meshes: dict[str, str | None]
    """For each mesh object, the digest of the `vertices` that it was imported from, if it is unchanged."""
    imported_textures: Sequence[ImportedTexture] = ()
