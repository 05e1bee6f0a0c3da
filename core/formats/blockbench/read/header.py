"""Opens a project's file, and reads what says how to understand the rest."""

import re
from dataclasses import dataclass

from ....constants import LARGEST_TEXTURE
from ....files import file_tree, json_read
from ....files.json_node import Node
from ....report import codes
from ....report.findings import BlockrigError, Report
from ...source import Input
from .. import compression
from ..model_formats import GENERIC, MODEL_FORMATS, ModelFormat

Version = tuple[int, ...]
_NEWEST: Version = (5, 0)
_DEFAULT_RESOLUTION = 16


@dataclass(frozen=True)
class Header:
    """The version and the format of a project."""

    version: Version
    format: ModelFormat
    box_uv: bool
    """Whether a cube that does not say has a box UV."""
    resolution: tuple[float, float]

    @property
    def has_bedrocks_signs(self) -> bool:
        """Whether keys have the signs of a Bedrock file. From version 5 on, they have those of the geometry."""
        return self.version < (5,)


def document_of(candidate: Input) -> Node:
    """Return the JSON of a project, which may be compressed."""
    try:
        return candidate.document
    except BlockrigError:
        text = json_read.decoded(candidate.file.read(), candidate.path).lstrip("\ufeff")
        if not text.startswith(compression.MARK):
            raise
    content = compression.unpacked(text.removeprefix(compression.MARK), candidate.path)
    return file_tree.PackFile(candidate.path, lambda: content).document()


def read_header(document: Node, report: Report) -> Header:
    """Return the header. Raise `BlockrigError` if the document is no project."""
    meta = document["meta"]
    if not meta:
        remedy = "In Blockbench, use File > Save Project, and choose that file."
        raise BlockrigError(meta.finding('This is no Blockbench project, because it has no "meta".', remedy=remedy))
    stated = meta["format_version"] or meta["format"]
    version = tuple(int(part) for part in re.findall(r"\d{1,9}", str(stated.value))[:2]) or (0,)
    if version > _NEWEST:
        template = "This project has the version {version}, which is newer than Blockrig knows. It is read as 5.0."
        report.add(stated.finding(template, codes.ODD_FILE, args={"version": stated.value}))
    name = meta["model_format"].text("bedrock_old" if meta["bone_rig"].flag() else "java_block")
    if name not in MODEL_FORMATS and "figura" not in name:
        template = 'The model format "{name}" belongs to a plugin, so the project is read as a Generic Model.'
        report.add(meta["model_format"].finding(template, codes.ODD_FILE, args={"name": name}))
    model_format = MODEL_FORMATS.get(name, GENERIC)
    width, height = (uv_side(document["resolution"][side], _DEFAULT_RESOLUTION) for side in ("width", "height"))
    return Header(version, model_format, meta["box_uv"].flag() or not model_format.has_face_uvs, (width, height))


def uv_side(node: Node, default: float) -> float:
    """Return the width or the height that UVs are measured in, or `default` if it is missing or zero."""
    side = node.number(0) or default
    if not 1 <= side <= LARGEST_TEXTURE:
        template = "The size of a texture must be from 1 to {limit} pixels, but it is {found}."
        raise node.invalid(template, args={"limit": LARGEST_TEXTURE})
    return side
