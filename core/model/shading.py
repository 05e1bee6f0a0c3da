"""What the base colour and the alpha of a material depend on.

An id is the `session_uid` of a data-block. Names would not do, since a linked block can have the name of a local one.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ..linalg.arrays import Floats

NO_MATERIAL = 0
"""The id that stands for an empty slot."""


class Origin(Enum):
    """Where a material gets a value from that differs between faces or between objects."""

    UV_MAP = auto()
    COLOUR_ATTRIBUTE = auto()
    ATTRIBUTE = auto()
    PROPERTY = auto()
    INSTANCER_PROPERTY = auto()
    GENERATED = auto()
    OBJECT_POSITION = auto()
    OBJECT_NORMAL = auto()
    WORLD_POSITION = auto()
    WORLD_NORMAL = auto()
    FACE_NORMAL = auto()
    OBJECT_INFO = auto()


class ShaderInput(NamedTuple):
    """One value that a material reads from the mesh or from its object."""

    origin: Origin
    name: str = ""
    """The name of the UV map, attribute, property, other object or socket. It is empty for the usual one."""
    is_alpha: bool = False


class AlphaUse(Enum):
    """How the alpha of a material comes about."""

    OPAQUE = auto()
    IMAGE = auto()
    """It is the alpha of the material's only image."""
    CUT = auto()
    """It is 1 where that image's alpha is above a threshold and else 0, as in the materials that an import makes."""
    OTHER = auto()


@dataclass(frozen=True, eq=False)
class ImageRead:
    """One Image Texture node."""

    image_id: int
    coordinates: ShaderInput | None
    """What the node's Vector is made from, or None if it is constant."""
    matrix: Floats
    """The 4x4 matrix from those coordinates to the image's UVs. It is an estimate if the nodes are not linear."""
    is_box: bool
    """Whether the image is projected along all three axes."""


@dataclass(frozen=True, eq=False)
class Shading:
    """A summary of the nodes that give one material its base colour and its alpha."""

    material_id: int
    name: str
    images: tuple[ImageRead, ...] = ()
    inputs: tuple[ShaderInput, ...] = ()
    uv_map: str = ""
    """The name of the UV map that is exported for the material's faces. It is empty for the render UV map."""
    is_straight: bool = False
    """Whether the colour is that of one image at the exported UVs, and `alpha` is not `OTHER`."""
    alpha: AlphaUse = AlphaUse.OPAQUE
    mapping_node: str = ""
    """The name of a node that maps an image by anything but a UV map, if there is one."""
    changing_nodes: tuple[str, ...] = ()
    """The names of the nodes whose result changes with the view, the light or the time."""
    rough_nodes: tuple[str, ...] = ()
    """The names of the nodes that give another result on the joined meshes than on the objects in the scene."""
    traces_rays: bool = False
    """Whether a node looks at the faces nearby, as Ambient Occlusion does."""

    @property
    def exported_uvs(self) -> ShaderInput:
        """The input that `Mesh.uvs` holds on the material's faces."""
        return ShaderInput(Origin.UV_MAP, self.uv_map)

    @property
    def follows_uvs(self) -> bool:
        """Whether any two points with the same exported UVs have the same colour."""
        if self.changing_nodes or self.rough_nodes or any(read.is_box for read in self.images):
            return False
        return all(shader_input == self.exported_uvs for shader_input in self.inputs)


UNPAINTED = Shading(NO_MATERIAL, "")
"""The shading of a face without a material, which Blender renders light grey."""
