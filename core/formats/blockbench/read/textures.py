"""Reads a project's textures, from their files or from the project itself."""

import base64
import binascii
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ....files import json_read
from ....files.file_tree import PackFile
from ....files.json_node import Node
from ....render import png
from ....report import codes
from ....report.findings import BlockrigError, Report
from ..identity import uuid_for
from .header import Header, uv_side

_SIGNATURES = {png.PNG_SIGNATURE: ".png", b"\xff\xd8\xff": ".jpg", b"RIFF": ".webp"}
_TGA = ".tga"
"""The one kind of image that has no signature."""
_IMAGE_SUFFIXES = (*_SIGNATURES.values(), ".jpeg", _TGA)
_SAVE_AGAIN = "In Blockbench, load the texture again, and save the project."


@dataclass(frozen=True, eq=False)
class ProjectTexture:
    """One texture."""

    uuid: str
    node: Node
    name: str
    file: PackFile | None
    """Its image, or None if that was not found."""
    uv_size: tuple[float, float]
    """What the UVs of its faces are divided by. For an animated strip, that covers all frames."""
    frames: int


def texture_uuid(node: Node) -> str:
    """Return the UUID of a texture, which an old file may lack."""
    return node["uuid"].text("") or uuid_for(node.path)


def read_texture(node: Node, header: Header, report: Report) -> ProjectTexture:
    """Return a texture. As in desktop Blockbench, its file comes before what is embedded."""
    name = node["name"].text("") or "texture"
    embedded = _embedded(node["source"], name)
    file = next(_files(node, header), None) or embedded or next(_image_at(node.file.parent / Path(name).name), None)
    if file is None:
        template = 'The image of the texture "{name}" is neither in the project nor at its path, so it shows nothing.'
        remedy = "Put the image beside the project, or save the project with Embed Textures on in Blockbench."
        report.add(node.finding(template, codes.MISSING_TEXTURE, args={"name": name}, remedy=remedy))
    width, height = header.resolution
    if header.format.has_uv_sizes:
        width, height = uv_side(node["uv_width"], width), uv_side(node["uv_height"], height)
    frames = 1
    if header.format.has_strips and file and (pixels := png.size_of(file.read())):
        frames = max(math.ceil(width / height * pixels[1] / pixels[0] - 0.05), 1)
    return ProjectTexture(texture_uuid(node), node, name, file, (width, height * frames), frames)


def _embedded(source: Node, name: str) -> PackFile | None:
    kind, _, data = source.text("").partition(",")
    if not kind.startswith("data:"):
        return None
    try:
        content = base64.b64decode("".join(data.split()), validate=True)
    except (binascii.Error, ValueError) as error:
        template = 'The image of the texture "{name}" is not valid base64.'
        raise BlockrigError(source.finding(template, args={"name": name}, remedy=_SAVE_AGAIN)) from error
    suffix = _suffix_of(content)
    reason = png.png_fault(content) if suffix in (".png", "") else None
    if reason:
        template = 'The image of the texture "{name}" cannot be read. {reason}'
        raise BlockrigError(source.finding(template, args={"name": name, "reason": reason}, remedy=_SAVE_AGAIN))
    return PackFile(source.file.with_name(f"embedded{suffix}"), lambda: content)


def _files(node: Node, header: Header) -> Iterator[PackFile]:
    # Before version 4.10, a relative path starts from the project's file, and not from its folder.
    start = node.file if header.version < (4, 10) else node.file.parent
    for text in (node["relative_path"].text(""), node["path"].text("")):
        # Looking at a path such as \\server\share would contact that server.
        if text and not PureWindowsPath(text).drive.startswith(("\\", "/")):
            yield from _image_at(Path(os.path.normpath(start / text.replace("\\", "/"))))


def _image_at(path: Path) -> Iterator[PackFile]:
    """Yield the file at a path if it is an image, by its name and by its content. A project could name any file."""
    if path.suffix.lower() not in _IMAGE_SUFFIXES:
        return
    with suppress(BlockrigError, ValueError):
        content = json_read.read_bytes(path)
        suffix = _suffix_of(content)
        is_tga = path.suffix.lower() == _TGA and content[1:3] in (b"\0\2", b"\0\3", b"\0\n", b"\1\1", b"\1\t")
        if is_tga or (suffix and not (suffix == ".png" and png.png_fault(content))):
            yield PackFile(path.with_suffix(suffix or _TGA), lambda: content)


def _suffix_of(content: bytes) -> str:
    return next((suffix for signature, suffix in _SIGNATURES.items() if content.startswith(signature)), "")
