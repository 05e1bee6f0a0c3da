"""Makes the triangles of models, for a preview."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...files import file_tree
from ...files.json_node import Node
from ...linalg.arrays import Floats, floats, transformed
from ...model.look import Look, MaterialTraits
from ...render.finish import Finish
from ...render.rasterizer import TexturedTriangles, View
from ...report import codes
from ...report.findings import BlockrigError, Report
from ...report.templates import listed
from ..bedrock.preview import HEADING, HOLDER_TEXTURE
from ..source import PreviewRequest
from .assets import Assets
from .boxes import TO_BLENDER
from .choice import nothing_to_show
from .read_elements import read_elements

_TRIANGLES = [[0, 2, 1], [0, 3, 2]]
_FINISH = Finish(MaterialTraits(Look.ALPHA_TEST, cut_off=0.1, culls=True))
_MOST_LISTED = 5


def frame_size(animation: Node, width: int, height: int) -> tuple[int, int]:
    """Return the size of one frame of a picture that has this "animation", which is empty for a still one."""
    if not animation:
        return width, height
    if not (animation["width"] or animation["height"]):
        return min(width, height), min(width, height)
    wanted = animation["width"].number(width), animation["height"].number(height)
    return round(min(max(wanted[0], 1), width)), round(min(max(wanted[1], 1), height))


class Drawing:
    """Draws the models of some packs, and loads each texture once."""

    def __init__(self, assets: Assets, request: PreviewRequest, report: Report) -> None:
        self._assets, self._request, self._report = assets, request, report
        self._pictures: dict[str, Floats | None] = {}

    def surfaces(self, document: Node) -> list[TexturedTriangles]:
        """Return what a model draws. Raise `BlockrigError` if that is nothing."""
        resolved = self._assets.resolve(document)
        elements = read_elements(resolved.elements)
        is_drawn = elements.boxes.is_drawn()
        if not is_drawn.any():
            raise nothing_to_show(document, resolved)
        textures = np.array([resolved.texture_of(face["texture"].text())[0] for face in elements.faces])
        shown = textures[elements.boxes.faces[is_drawn]]
        corners = transformed(TO_BLENDER, elements.boxes.corners()[is_drawn])[:, _TRIANGLES]
        uvs = np.clip(elements.boxes.uvs[is_drawn][:, _TRIANGLES], 0, 1 - 1e-9)
        return [
            TexturedTriangles(
                corners[shown == texture].reshape(-1, 3, 3),
                floats(uvs[shown == texture]).reshape(-1, 3, 2),
                self._picture(texture, document),
                finish=_FINISH,
            )
            for texture in dict.fromkeys(shown.tolist())
        ]

    def views(self, identifiers: list[str]) -> Iterator[View]:
        """Yield a view of each model that draws anything, and report the others."""
        left_out = []
        for identifier in identifiers:
            left_out.append(identifier)
            with suppress(BlockrigError):
                document = self._assets.document(identifier)
                assert document
                is_flat = self._assets.resolve(document).is_flat
                surfaces, label = self.surfaces(document), identifier.rpartition("/")[2]
                left_out.pop()
                yield View(surfaces, 180, label, pitch=0, is_lit=False) if is_flat else View(surfaces, HEADING, label)
        if left_out:
            template = "These models have no elements at hand or have errors, so they are not drawn: {names}."
            remedy = "To learn why, name one with --geometry."
            self._report.add(codes.NOT_DRAWN(template, args={"names": listed(left_out, _MOST_LISTED)}, remedy=remedy))

    def report_missing(self) -> None:
        """Report the textures that were drawn in a plain colour."""
        if missing := [name for name, picture in self._pictures.items() if picture is None]:
            template = "These textures are not at hand, so a plain colour stands in for them: {names}."
            remedy = "If they are not the game's or a template's, run blockrig check."
            self._report.add(codes.NOT_DRAWN(template, args={"names": listed(missing, _MOST_LISTED)}, remedy=remedy))

    def _picture(self, identifier: str, model: Node) -> Floats:
        if identifier not in self._pictures:
            file = self._assets.picture(identifier, model.file)
            file = file_tree.on_disk(self._request.texture) if self._request.texture else file
            pixels = self._request.load_picture(file) if file else None
            if pixels is not None:
                width, height = frame_size(self._assets.animation(identifier), pixels.shape[1], pixels.shape[0])
                pixels = pixels[:height, :width]
            self._pictures[identifier] = pixels
        picture = self._pictures[identifier]
        return HOLDER_TEXTURE if picture is None else picture
