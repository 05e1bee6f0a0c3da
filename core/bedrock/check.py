"""Checks a Bedrock geometry or animation file on its own."""

from collections.abc import Iterator

from .. import codes, names
from ..findings import Finding, listed
from ..jsonnode import Node, as_number
from .animation import CHANNELS
from .files import GEOMETRIES

_ORIGIN = (0.0, 0.0, 0.0)


def check_geometries(document: Node) -> Iterator[Finding]:
    for geometry in document[GEOMETRIES].items():
        if not (identifier := geometry["description"]["identifier"]).text().startswith("geometry."):
            yield identifier.finding('An identifier starts with "geometry.".')
        yield from _check_bones(geometry["bones"].items(), inherits=False)
    for key, geometry in document.members():
        if key.startswith("geometry."):
            yield from _check_bones(geometry["bones"].items(), inherits=":" in key)


def _check_bones(bones: list[Node], inherits: bool) -> Iterator[Finding]:
    for clash in names.clashes(bones, lambda bone: bone["name"].text().lower()):
        message = f"The bones {listed(bone['name'].text() for bone in clash)} are one name to the game."
        yield clash[1]["name"].finding(message, codes.BONE_NAME_CLASH)
    parents = {bone["name"].text().lower(): bone["parent"].text("").lower() for bone in bones}
    rooted = {""}
    for bone in bones:
        name = bone["name"].text()
        if (parent := bone["parent"].text("")) and parent.lower() not in parents and not inherits:
            yield bone["parent"].finding(f'The parent "{parent}" of "{name}" is no bone of this geometry.')
        chain, link = set(), name.lower()
        while link not in rooted and link not in chain:
            chain.add(link)
            link = parents.get(link, "")
        if link in chain:
            yield bone["parent"].finding(f'The parents of "{name}" run in a circle.')
        rooted |= chain
        for key in ("pivot", "rotation"):
            bone[key].numbers(3, _ORIGIN)
        for cube in bone["cubes"].items():
            for key in ("origin", "size", "pivot", "rotation"):
                cube[key].numbers(3, _ORIGIN)


def check_animations(document: Node) -> Iterator[Finding]:
    for _, clip in document["animations"].members():
        if clip["bones"].value == {}:
            yield clip["bones"].finding('An empty "bones" makes the game reject the whole file.')
        clip["animation_length"].number(0)
        for _, bone in clip["bones"].members():
            for channel in (bone[key] for key in CHANNELS if isinstance(bone[key].value, dict)):
                for stamp, key in channel.members():
                    if as_number(stamp) is None and stamp not in ("pre", "post", "lerp_mode", "vector", "easing"):
                        yield key.finding(f'"{stamp}" is not a time in seconds.')
