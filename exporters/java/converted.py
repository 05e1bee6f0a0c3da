"""The data that the first step of an export for Java Edition hands to the second."""

from dataclasses import dataclass

from ...core.files.definitions import Author
from ...core.files.json_read import Json
from ...core.formats.java.versions import GameVersion
from ...core.model.texture_image import TextureImage


@dataclass(frozen=True, eq=False)
class JavaTexture:
    """One texture that the model names."""

    identifier: str
    """Its id, or for an imported template, a variable with its "#"."""
    variable: str
    frame_size: tuple[int, int]
    frames: tuple[int, int] = (1, 1)
    """How many frames lie side by side, and how many below one another."""
    image: TextureImage | None = None
    content: bytes | None = None
    """The PNG file, or None if the texture is the game's or is not at hand."""
    animation: Json | None = None
    is_as_imported: bool = False
    """Whether its paint is still that of the file that it came from."""
    imported_file: str = ""
    """The checksum of that file."""


@dataclass(frozen=True)
class GameModel:
    """The model at rest, or in one pose."""

    identifier: str
    document: Json
    """It needs no parent."""
    author: Author
    tint_count: int
    at_home: Json | None = None
    """The imported file with what was edited, for an export over that."""


@dataclass(frozen=True)
class Converted:
    """All that one export writes."""

    models: list[GameModel]
    textures: list[JavaTexture]
    version: GameVersion
    pack: str | None
    replaces: str
    """The id of the game's block or item. It is empty if the user names none."""
    facing: str
    fills_the_block: bool
    title: str
    archive: bool
