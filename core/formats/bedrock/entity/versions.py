"""The versions that a pack must state for the game to pick its definitions and to read their Molang as it is meant."""

import re
from collections.abc import Iterator

from ....files.json_node import Node
from ....files.json_read import NOWHERE, Json
from ....report import codes
from ....report.findings import Finding

Version = tuple[int, ...]

_FIRST_WITH_ANIMATE = (1, 10)
_FIRST_WITH_USUAL_PRECEDENCE = (1, 18, 20)
_MOST_DIGITS = 8
_STRING = re.compile(r"'[^']*'")
_INNERMOST_GROUP = re.compile(r"\(([^()]*)\)")
_VANILLA_IDS = {
    (1, 8, 0): """armor_stand blaze cave_spider chest_minecart command_block_minecart cow creeper elder_guardian
        enderman evocation_illager guardian hopper_minecart husk llama minecart mooshroom ocelot pig pufferfish rabbit
        sheep shulker skeleton snow_golem spider stray tnt_minecart vex villager vindicator witch wither
        wither_skeleton zombie zombie_pigman zombie_villager""",
    (1, 12, 0): "camel_husk chicken copper_golem nautilus parched zombie_nautilus",
    (1, 16, 0): "drowned",
    (1, 17, 10): "donkey horse mule skeleton_horse zombie_horse",
}
"""The game's entities that state a "min_engine_version" in Bedrock 1.26.40, by the highest that each one states."""


def parse_version(value: object) -> Version:
    """Return a version that is written as "1.2.3" or as a list. Anything else gives (), which sorts before all."""
    parts = list(map(str, value)) if isinstance(value, list) else str(value).split(".")
    if all(part.isdecimal() and len(part) <= _MOST_DIGITS for part in parts):
        return tuple(map(int, parts))
    return ()


def rank_of(description: Node, engine: Version) -> tuple[bool, Version]:
    """Return what the game chooses by among definitions of one id, in a pack whose manifest states `engine`.

    The highest wins, which is the one for the newest game that the manifest allows.
    """
    # A version may be written without its last zeros.
    version = (*parse_version(description["min_engine_version"].value), 0, 0, 0)[:3]
    is_allowed = not engine or version <= (*engine, 0, 0)[:3]
    return is_allowed, version if is_allowed else ()


def version_text(version: Version) -> str:
    """Return a version as a definition writes it."""
    return ".".join(map(str, version))


def version_to_beat(identifier: str) -> Version:
    """Return the "min_engine_version" of the game's own entity of this id, or () if it has none that states one."""
    namespace, _, name = identifier.partition(":")
    if namespace != "minecraft":
        return ()
    return next((version for version, names in _VANILLA_IDS.items() if name in names.split()), ())


def lacks_animate(definition: Json) -> bool:
    """Return whether a definition's format is older than the script "animate", so that only controllers play clips."""
    return () < parse_version(definition.get("format_version")) < _FIRST_WITH_ANIMATE


def version_for_controllers(controllers: Json) -> str:
    """Return the lowest "format_version" under which these controllers work as they are written.

    Before 1.17.30, the game puts the strings of a transition into lower case.
    """
    for text in Node(controllers, NOWHERE).texts():
        if ".transitions[" in text.path and any(string != string.lower() for string in _STRING.findall(text.value)):
            return "1.17.30"
    return "1.10.0"


def precedence_findings(conditions: dict[str, str], engine: Version) -> Iterator[Finding]:
    """Yield a warning for each condition that a pack for the version `engine` groups in another way than today's.

    `conditions` has the Molang by the name of the clip or the variant that it belongs to.
    """
    if not () < engine < _FIRST_WITH_USUAL_PRECEDENCE:
        return
    for name, condition in conditions.items():
        if _relies_on_precedence(condition):
            yield codes.UNSUPPORTED_SETTING(
                'The manifest states the version {version}, under which the game groups the condition of "{name}" '
                "in another way, so it may hold at the wrong times.",
                args={"version": version_text(engine), "name": name},
                remedy='Add parentheses to the condition, or raise "min_engine_version" in the manifest to 1.18.20.',
            )


def _relies_on_precedence(molang: str) -> bool:
    """Return whether "&&" meets "||", or two conditionals meet, without parentheses between them."""
    rest = _STRING.sub("0", molang).replace("??", ",")
    groups = []
    while inner := _INNERMOST_GROUP.findall(rest):
        groups += inner
        rest = _INNERMOST_GROUP.sub("0", rest)
    operands = [operand for group in (*groups, rest) for operand in group.split(",")]
    return any(("&&" in operand and "||" in operand) or operand.count("?") > 1 for operand in operands)
