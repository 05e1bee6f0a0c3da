"""Checks the names inside an item or a block of a behaviour pack."""

import re
from collections.abc import Iterator

from ....files.json_node import Node
from ....report import codes
from ....report.findings import Finding
from ....report.nearest import with_nearest
from ..entity.versions import Version
from ..pack import game_names

_OLDEST_LISTED = (1, 20, 0)
"""Older formats had components that Mojang's lists no longer name."""
_MEMBERS = ("description", "components", "permutations", "events")
_SLOTS = [f"slot.armor.{part}" for part in ("head", "chest", "legs", "feet", "body")]
_SLOTS += ["slot.weapon.mainhand", "slot.weapon.offhand"]
_STATE = re.compile(r"block_state\s*\(\s*'([^']*)'")


def check_parts(content: Node, kind: str, version: Version) -> Iterator[Finding]:
    """Yield the findings of what a file of this version has under its root. `kind` is "item" or "block"."""
    for name, member in content.members():
        if name not in _MEMBERS and not content["components"]:
            finding = member.finding('The game ignores "{name}" here.', codes.UNKNOWN_NAME, args={"name": name})
            yield with_nearest(finding, name, _MEMBERS)
    known = game_names.behavior_names(f"{kind} component") | {"minecraft:custom_components"}
    for state in (content, *content["permutations"].items()) if version >= _OLDEST_LISTED else ():
        for name, component in state["components"].members():
            # A script can add components in a namespace of its own.
            if name.startswith("minecraft:") and name.lower() not in known:
                template = 'The game has no component "{name}" here, so it may refuse the whole file.'
                yield with_nearest(component.finding(template, codes.UNKNOWN_NAME, args={"name": name}), name, known)
    yield from _check_slot(content) if kind == "item" else _check_states(content)


def _check_slot(item: Node) -> Iterator[Finding]:
    slot = item["components"]["minecraft:wearable"]["slot"]
    if slot and slot.text() not in _SLOTS:
        template = 'The game has no slot "{name}", so the item cannot be worn.'
        yield with_nearest(slot.finding(template, codes.UNKNOWN_NAME, args={"name": slot.text()}), slot.text(), _SLOTS)


def _check_states(block: Node) -> Iterator[Finding]:
    description = block["description"]
    known = [name for key in ("states", "properties") for name, _ in description[key].members()]
    known += [text.value for text in description["traits"].texts()]
    # Some traits give the block states of other names.
    has_other_states = any(not name.startswith("minecraft:placement_") for name, _ in description["traits"].members())
    has_other_states |= "minecraft:corner_and_cardinal_direction" in known
    for permutation in block["permutations"].items():
        for name in _STATE.findall(permutation["condition"].text("")):
            if name not in known and not (has_other_states and name.startswith("minecraft:")):
                template = 'The block has no state "{name}", so this permutation never applies.'
                finding = permutation["condition"].finding(template, codes.UNKNOWN_NAME, args={"name": name})
                yield with_nearest(finding, name, known)
