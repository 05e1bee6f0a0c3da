"""Finds what would keep the game from showing a model, a block state or an item definition."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from ... import names
from ...files.json_node import Node
from ...linalg.arrays import floats
from ...report import codes
from ...report.findings import BlockrigError, Finding
from ...report.nearest import with_nearest
from . import display
from .angles import described, turning_of
from .assets import GAME, Assets, Resolved, file_name, full_id, location_of
from .boxes import HIGHEST, LOWEST, SIDES
from .read_elements import angles_of, read_elements
from .versions import FIRST_WITH, GameVersion

_MOST_SUGGESTIONS = 20
"""Looking for a similar name takes as long as the pack is large, so only the first faults get one."""


class PackCheck:
    """Checks the files of one pack for one version. With `trusts_elements`, their numbers are passed over."""

    def __init__(self, assets: Assets, version: GameVersion, trusts_elements: bool) -> None:
        self._assets, self._version, self._trusts_elements = assets, version, trusts_elements
        self._suggestions = 0

    def model(self, document: Node) -> Iterator[Finding]:
        """Yield the findings of a model."""
        if document["loader"]:
            template = "This model is for the loader {loader} of a mod, so it is not checked."
            args = {"loader": document["loader"].value}
            yield document["loader"].finding(template, codes.LINKS_NOT_CHECKED, args=args, remedy="Try it in the game.")
            return
        for node in (document["parent"], *(each["model"] for each in document["overrides"].items())):
            yield from self._reference(node)
        # A mod states no version, and may well be for one that reads them.
        if document["overrides"].items() and self._assets.formats and self._version.has_item_definitions:
            template = "From 1.21.4 on, the game ignores overrides, and this pack is for no earlier version."
            remedy = "Export those models again for the pack's version, or write item definitions for them."
            yield document["overrides"].finding(template, codes.ODD_FILE, remedy=remedy)
        if not self._trusts_elements:
            read_elements(document["elements"])
            for element in document["elements"].items():
                yield from self._element(element)
        for slot, node in document["display"].members():
            if slot in display.VIEW_OF_SLOT and not display.is_within_limits(display.read_slot(node)):
                template = "The game cuts a translation off at 80 and a scale at 4, and this slot has more."
                yield node.finding(template, codes.ODD_FILE, remedy="Lower those numbers.")
        yield from self._textures(document, self._assets.resolve(document))

    def chooser(self, document: Node) -> Iterator[Finding]:
        """Yield the findings of a block state or an item definition."""
        for node in _models_named_in(document):
            yield from self._reference(node)
        location = location_of(document.file)
        if location and location[1] == "items" and not self._version.has_item_definitions:
            template = "The game reads item definitions only from 1.21.4 on, and this pack is for {version} too."
            yield document.finding(template, codes.NEEDS_NEWER_GAME, args={"version": self._version.name})

    def _reference(self, node: Node) -> Iterator[Finding]:
        if not node:
            return
        identifier = full_id(node.text())
        if not names.is_game_id(identifier):
            yield _bad_id(node)
        elif file_name(identifier, "models") not in self._assets.files:
            template = 'The pack has no model "{name}", so the game will show its missing model.'
            finding = node.finding(template, codes.DANGLING_REFERENCE, args={"name": identifier})
            yield from self._missing(node, finding, "models", ".json")

    def _missing(self, node: Node, finding: Finding, folder: str, suffix: str) -> Iterator[Finding]:
        """Yield `finding` for an id that the pack lacks, unless the game or a mod may have it."""
        assets, identifier = self._assets, full_id(node.text())
        namespace, _, path = identifier.partition(":")
        if namespace == GAME:
            own = (f"{each}:{path}" for each in sorted(assets.namespaces))
            meant = next((each for each in own if file_name(each, folder, suffix) in assets.files), None)
            if meant and ":" not in node.text():
                template = 'Without a namespace, "{name}" is looked for in the game, although the pack has "{meant}".'
                yield node.finding(template, codes.MAY_DANGLE, args={"name": path, "meant": meant})
        elif namespace not in assets.namespaces:
            template = 'The pack has nothing in the namespace of "{name}".'
            yield node.finding(template, codes.MAY_DANGLE, args={"name": identifier})
        else:
            self._suggestions += 1
            known = assets.ids_in(folder, suffix) if self._suggestions <= _MOST_SUGGESTIONS else ()
            yield with_nearest(finding, identifier, known)

    def _element(self, element: Node) -> Iterator[Finding]:
        for end in (element["from"], element["to"]):
            if not all(LOWEST <= value <= HIGHEST for value in end.numbers(3)):
                template = "Every coordinate must be from -16 to 32, so the game will refuse this model."
                yield end.finding(template, codes.ILLEGAL_ELEMENT, remedy="Move or shrink the element.")
        if not element["faces"].without(()):
            template = "This element has no face, so the game will refuse this model."
            yield element.finding(template, codes.ILLEGAL_ELEMENT, remedy="Delete the element.")
        for _, face in element["faces"].members():
            face["texture"].text()
            if not all(0 <= value <= 16 for value in face["uv"].numbers(4, (0, 0, 0, 0))):
                template = "These UVs leave the range from 0 to 16, so the game will show other textures there."
                yield face["uv"].finding(template, codes.UV_OUTSIDE)
            if face["cullface"].text("up") not in SIDES:
                template = "This is no side, so no neighbour will ever hide the face."
                yield face["cullface"].finding(template, codes.ODD_FILE, remedy="Correct it, or delete it.")
        if not 0 <= element["light_emission"].number(0) <= 15:
            template = "The light emission must be from 0 to 15, so the game will refuse this model."
            yield element["light_emission"].finding(template, codes.ILLEGAL_ELEMENT)
        if rotation := element["rotation"]:
            angles, needed = angles_of(rotation), turning_of(rotation)
            if needed > self._version.turning:
                template = (
                    "Version {version} refuses this rotation of {angles}, and with it the model. It needs {first}."
                )
                args = {"version": self._version.name, "angles": described(floats(angles)), "first": FIRST_WITH[needed]}
                remedy = "Import the model and export it with --fix, or state a later version in pack.mcmeta."
                yield rotation.finding(template, codes.ILLEGAL_ELEMENT, args=args, remedy=remedy)

    def _textures(self, document: Node, resolved: Resolved) -> Iterator[Finding]:
        for variable, _ in document["textures"].members():
            identifier, node = resolved.texture_of(variable)
            if node and node.file == document.file:
                yield from self._texture(identifier, node)
        location = location_of(document.file)
        own_id = location[2] if location else ""
        variables = [name for name in resolved.textures if name != "particle"]
        if not self._trusts_elements:
            faces = [face for each in resolved.elements.items() for face in each["faces"].without(()).values()]
            variables = list(dict.fromkeys(str(face.get("texture")) for face in faces if isinstance(face, dict)))
        used = dict.fromkeys(resolved.texture_of(variable)[0] for variable in variables)
        undefined = [each for each in used if each.startswith("#")]
        # A template leaves its variables to its children.
        if undefined and not resolved.unknown_parent and own_id not in self._parents:
            template = 'The variable "{name}" leads to no texture, so the game will show its missing texture there.'
            remedy = 'Give it a texture in "textures", unless the model is only a parent.'
            yield document["textures"].finding(
                template, codes.MISSING_TEXTURE, args={"name": undefined[0]}, remedy=remedy
            )
        if self._version.is_from("1.21.11"):
            by_atlas = {self._atlas_of(each): each for each in used if each not in undefined}
            if "items" in by_atlas and ("blocks" in by_atlas or own_id in self._block_models):
                template = (
                    'From 1.21.11 on, "{name}" is in the atlas of items. Such a texture can be neither on a block, nor '
                    "in one model with a block's."
                )
                remedy = 'Move it into the folder "textures/block".'
                yield document["textures"].finding(
                    template, codes.WRONG_ATLAS, args={"name": by_atlas["items"]}, remedy=remedy
                )

    def _texture(self, identifier: str, node: Node) -> Iterator[Finding]:
        if not names.is_game_id(identifier):
            yield _bad_id(node)
        elif self._assets.picture(identifier, node.file) is None:
            template = 'The pack has no texture "{name}", so the game will show its missing texture.'
            remedy = "Correct the name, or add the picture."
            finding = node.finding(template, codes.MISSING_TEXTURE, args={"name": identifier}, remedy=remedy)
            yield from self._missing(node, finding, "textures", ".png")
        elif self._version.is_from("1.19.3") and not self._atlas_of(identifier):
            template = 'The texture "{name}" is in no atlas, so from 1.19.3 on the game will show its missing texture.'
            yield node.finding(template, codes.WRONG_ATLAS, args={"name": identifier})

    def _atlas_of(self, identifier: str) -> str:
        path = identifier.partition(":")[2]
        return next((atlas for start, atlas in self._atlases if identifier == start or path.startswith(start)), "")

    @cached_property
    def _atlases(self) -> list[tuple[str, str]]:
        """Each id or start of a path that is in an atlas, with the name of that."""
        found = [("block/", "blocks"), ("item/", "items")]
        for identifier in self._assets.ids_in("atlases"):
            atlas = identifier.partition(":")[2]
            with suppress(BlockrigError):
                document = self._assets.document(identifier, "atlases")
                for source in document["sources"].items() if document and atlas in ("blocks", "items") else ():
                    single = (source["sprite"] or source["resource"]).text("")
                    if single or source["source"]:
                        found.append((full_id(single) if single else source["prefix"].text(""), atlas))
        return found

    @cached_property
    def _parents(self) -> set[str]:
        return {full_id(str(each.without(()).get("parent"))) for each in self._readable("models")}

    @cached_property
    def _block_models(self) -> set[str]:
        return {full_id(node.text()) for each in self._readable("blockstates") for node in _models_named_in(each)}

    def _readable(self, folder: str) -> Iterator[Node]:
        for identifier in self._assets.ids_in(folder):
            # The check of that file reports it.
            with suppress(BlockrigError):
                yield from filter(None, [self._assets.document(identifier, folder)])


def _models_named_in(document: Node) -> Iterator[Node]:
    return (node for node in document.texts() if node.path.endswith((".model", ".base")))


def _bad_id(node: Node) -> Finding:
    template = 'The game refuses the id "{name}". It may have only a-z, 0-9, "_", "-", "." and "/".'
    return node.finding(template, codes.BAD_IDENTIFIER, args={"name": node.value}, remedy="Rename the file and the id.")
