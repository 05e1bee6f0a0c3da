"""Merges new JSON into a file that may have been edited by hand.

There are three versions of each value: `last` is what Blockrig wrote at the last export, `found` is what the file
holds now, and `ours` is what Blockrig would write now. Where `found` differs from `last`, it is a hand edit, and stays.
"""

import json
from collections import Counter
from typing import Any

ABSENT: Any = object()
"""Stands for a value that a version does not have. None cannot do that, because it is JSON's `null`."""

_Items = dict[str, Any]
"""The items of a list, each by a text that tells it from the others."""


class Merge:
    """The result of one merge, and the JSON paths of the hand edits that it kept. `path` is that of the values."""

    def __init__(self, last: Any, found: Any, ours: Any, path: str = "$") -> None:
        self.overridden: list[str] = []
        """The paths where a hand edit stands in place of a value that has not changed in Blender."""
        self.conflicts: list[str] = []
        """The paths where the value was edited by hand and has changed in Blender too."""
        self.result = self._merged(last, found, ours, path)

    def _merged(self, last: Any, found: Any, ours: Any, path: str) -> Any:
        if found in (last, ours):
            return ours
        if isinstance(found, dict) and isinstance(ours, dict):
            paths = {key: f"{path}.{key}" for key in found | ours}
            return self._merged_members(last if isinstance(last, dict) else {}, found, ours, paths)

        last_items, found_items, our_items = _items_of(last), _items_of(found), _items_of(ours)
        if last_items is not None and found_items is not None and our_items is not None:
            # A list that shares no item with the last one is a single edit, to which nothing is added.
            was_replaced = bool(last_items) and last_items.keys().isdisjoint(found_items)
            if not was_replaced:
                return self._merged_items(last_items, found_items, our_items, path)

        if ours is ABSENT and isinstance(found, dict | list) and isinstance(last, type(found)):
            # This object or list has gone from our version, so only what was added to it by hand stays.
            return self._merged(last, found, type(found)(), path) or ABSENT
        if ours is ABSENT and last is ABSENT:
            return found
        if ours == last:
            self.overridden.append(path)
        else:
            self.conflicts.append(path)
        return found

    def _merged_members(self, last: _Items, found: _Items, ours: _Items, paths: dict[str, str]) -> _Items:
        merged = {}
        for key in found | ours:
            value = self._merged(last.get(key, ABSENT), found.get(key, ABSENT), ours.get(key, ABSENT), paths[key])
            if value is not ABSENT:
                merged[key] = value
        return merged

    def _merged_items(self, last: _Items, found: _Items, ours: _Items, path: str) -> list[Any]:
        paths = dict.fromkeys(ours, path) | {key: f"{path}[{index}]" for index, key in enumerate(found)}
        merged = self._merged_members(last, found, ours, paths)
        # The order of a list matters to the game, so a new item goes after the one that it follows in our list.
        order = [key for key in found if key in merged]
        position = 0
        for key in ours:
            if key not in merged:
                continue
            if key not in found:
                order.insert(position, key)
            position = order.index(key) + 1
        return [merged[key] for key in order]


def _items_of(value: Any) -> _Items | None:
    """Return the items of a list of names and objects. Return None for anything else, such as a vector."""
    if not isinstance(value, list) or not all(isinstance(item, str | dict) for item in value):
        return None
    # A state can have several transitions to one target. They are told apart by their order.
    seen: Counter[str] = Counter()
    items = {}
    for item in value:
        identity = _identity_of(item)
        seen[identity] += 1
        items[f"{seen[identity]} {identity}"] = item
    return items


def _identity_of(item: str | dict[str, Any]) -> str:
    """Return the text that tells an item from others. "walk" and {"walk": "q.is_moving"} are the same item."""
    if isinstance(item, str):
        return item
    if len(item) == 1:
        return next(iter(item))
    return json.dumps(item)


def with_changes(found: Any, before: Any, after: Any) -> Any:
    """Return `found` with whatever differs between `before` and `after`. All else keeps its spelling and its order.

    This updates an imported file: `before` is what its settings gave at the import, and `after` what they give now.
    """
    if before == after:
        return found
    if isinstance(found, dict) and isinstance(after, dict):
        before = before if isinstance(before, dict) else {}
        changed = {
            key: with_changes(found.get(key, ABSENT), before.get(key, ABSENT), after.get(key, ABSENT))
            for key in found | after
        }
        return {key: value for key, value in changed.items() if value is not ABSENT}
    if all(isinstance(each, list) and len(each) == len(after) for each in (after, before, found)):
        return list(map(with_changes, found, before, after))
    return after
