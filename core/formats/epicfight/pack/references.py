"""Checks the ids by which the files of a pack name each other, and the names that a slip of the finger spoils."""

from collections.abc import Collection, Iterator
from pathlib import Path

from .... import names
from ....files.json_node import Node
from ....report import codes
from ....report.findings import Finding
from ....report.nearest import misspelling_of, with_nearest
from ...name_lists import sections_of
from ..dialects import EPIC_FIGHT, TIEDUP
from .read import JavaPack

_CREATURES = (
    *("biped", "skeleton", "piglin", "creeper", "enderman", "spider"),
    *("iron_golem", "ravager", "vex", "hoglin", "dragon", "wither"),
)
BUILT_IN_ARMATURES = {
    EPIC_FIGHT.namespace: [f"epicfight:entity/{creature}" for creature in _CREATURES],
    TIEDUP.namespace: [TIEDUP.biped],
}
"""The ids of the armatures that each mod brings, by the mod's namespace."""
_BUILT_IN_NAMESPACES = ("minecraft", EPIC_FIGHT.namespace, TIEDUP.namespace)
_JAVA_NAMES = Path(__file__).with_name("java_names.txt")


def check_reference(node: Node, pack: JavaPack, kind: str, identifier: str) -> Iterator[Finding]:
    """Yield a finding at `node` if the pack has no file of this kind and id.

    It is only a warning if the id is in a namespace that a mod or another pack may fill.
    """
    if pack.file(kind, identifier):
        return
    namespace = identifier.partition(":")[0]
    is_own_namespace = namespace in pack.namespaces and namespace not in _BUILT_IN_NAMESPACES
    # A mod can make a weapon type in Java.
    is_error = (is_own_namespace and not (kind == "weapon type" and pack.is_mod)) or not names.is_game_id(identifier)
    code = codes.DANGLING_REFERENCE if is_error else codes.MAY_DANGLE
    if kind == "clip":
        template = 'This pack has no clip "{id}".'
    elif kind == "mesh":
        template = 'This pack has no mesh or armature "{id}".'
    elif kind == "motion":
        template = 'This pack has no living motion "{id}".'
    elif kind == "weapon type":
        template = 'This pack has no weapon type "{id}".'
    else:
        template = 'This pack has no file "{id}".'
    known = pack.identifiers(kind)
    if kind == "mesh":
        known += [armature for armatures in BUILT_IN_ARMATURES.values() for armature in armatures]
    yield with_nearest(node.finding(template, code, args={"id": identifier}), identifier, known)


def misspelt_keys(node: Node, known: Collection[str]) -> Iterator[Finding]:
    """Yield a warning for each member of an object that is almost a `known` one. The game ignores all others."""
    for key, member in node.members() if isinstance(node.value, dict) else ():
        meant = misspelling_of(key, known)
        if meant and not node[meant]:
            finding = member.finding('The game ignores the field "{name}".', codes.UNKNOWN_NAME, args={"name": key})
            yield with_nearest(finding, key, [meant])


def misspelt_name(node: Node, name: str, known: Collection[str]) -> Iterator[Finding]:
    """Yield a warning at `node` if a name is almost a `known` one. The mods have more names than Blockrig knows."""
    if meant := misspelling_of(name, known):
        finding = node.finding('The game may not know "{name}".', codes.UNKNOWN_NAME, args={"name": name})
        yield with_nearest(finding, name, [meant])


def unknown_choice(node: Node, name: str, known: Collection[str]) -> Iterator[Finding]:
    """Yield a warning at `node` unless a name, in any letter case, is one of the `known` ones."""
    if name.lower() not in known:
        finding = node.finding('Epic Fight itself has no "{name}" here.', codes.UNKNOWN_NAME, args={"name": name})
        yield with_nearest(finding, name, known)


def unknown_game_id(node: Node, kind: str) -> Iterator[Finding]:
    """Yield a warning if a node names a "sound", "particle" or "effect" of Minecraft that the game lacks."""
    namespace, _, path = names.qualified(node.text(), "minecraft").partition(":")
    known = sections_of(_JAVA_NAMES)[kind]
    if namespace == "minecraft" and path not in known:
        template = 'Minecraft has no "{name}", so the game skips it.'
        finding = node.finding(template, codes.UNKNOWN_NAME, args={"name": node.text()})
        yield with_nearest(finding, f"minecraft:{path}", (f"minecraft:{each}" for each in known))
