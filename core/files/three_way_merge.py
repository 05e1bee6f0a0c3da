"""Merges what Blockrig would write with what a file holds now, given what Blockrig wrote there last."""

import json
from typing import Any

ABSENT: Any = object()


class Merge:
    """A hand edit always wins. The lists hold JSON paths."""

    def __init__(self, last: Any, found: Any, ours: Any, path: str = "$") -> None:
        self.overridden: list[str] = []
        """Where a hand edit stands in place of our unchanged value."""
        self.conflicts: list[str] = []
        """Where both have changed."""
        self.result = self._merged(last, found, ours, path)

    def _merged(self, last: Any, found: Any, ours: Any, path: str) -> Any:
        if found in (last, ours):
            return ours
        if isinstance(found, dict) and isinstance(ours, dict):
            return self._members(last if isinstance(last, dict) else {}, found, ours, path)
        listings = [_by_identity(each) for each in (last, found, ours)]
        # A list that was replaced as a whole is one edit, to which nothing is added.
        if None not in listings and (not last or set(listings[0] or ()) & set(listings[1] or ())):
            return self._items(listings, path)
        if isinstance(found, dict | list) and ours is ABSENT and isinstance(last, type(found)):
            return self._merged(last, found, type(found)(), path) or ABSENT
        if ours is not ABSENT or last is not ABSENT:
            (self.overridden if ours == last else self.conflicts).append(path)
        return found

    def _members(self, last: Any, found: Any, ours: Any, path: str, places: Any = None) -> dict[str, Any]:
        merged = {
            key: self._merged(
                last.get(key, ABSENT),
                found.get(key, ABSENT),
                ours.get(key, ABSENT),
                f"{path}.{key}" if places is None else places.get(key, path),
            )
            for key in found | ours
        }
        return {key: value for key, value in merged.items() if value is not ABSENT}

    def _items(self, listings: list[Any], path: str) -> list[Any]:
        last, found, ours = listings
        places = {key: f"{path}[{index}]" for index, key in enumerate(found)}
        merged = self._members(last, found, ours, path, places)
        order, position = [key for key in found if key in merged], 0
        # A new item goes after the one that it follows in our list, since order counts.
        for key in filter(merged.__contains__, ours):
            if key not in found:
                order.insert(position, key)
            position = order.index(key) + 1
        return [merged[key] for key in order]


def _by_identity(items: Any) -> dict[str, Any] | None:
    """Names, and objects of one key, are the same item whatever that key's value. A vector has no items."""
    if not isinstance(items, list) or not all(isinstance(item, str | dict) for item in items):
        return None
    listing = {
        item if isinstance(item, str) else next(iter(item)) if len(item) == 1 else json.dumps(item): item
        for item in items
    }
    return listing if len(listing) == len(items) else None
