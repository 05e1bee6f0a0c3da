"""Merges a geometry, a clip or another large definition three ways, although the record has only digests of it.

A `Shape` splits a definition into parts, such as the channels of a clip. Each part is one value, which comes whole from
Blender or whole from the file. A part that was edited by hand stays. If it has changed in Blender too, Blender's wins.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .json_write import canonical_text
from .three_way_merge import ABSENT

_DIGEST_LENGTH = 10

Digests = Any
"""The digest of a part as text, or for a value that is split, a dictionary with the digests of its members."""


@dataclass(frozen=True)
class Shape:
    """How an object, or a list of named objects, is split. A member that has no shape is one part."""

    members: Mapping[str, "Shape"] = field(default_factory=dict)
    each: "Shape | None" = None
    """The shape of each member that `members` does not name."""
    is_list: bool = False
    """Whether the value is a list of objects, each of which is known by its "name"."""
    ignores_case: bool = False
    is_whole: bool = False
    """Whether the value makes no sense with only some of its members, as a bone without its pivot."""
    unmerged: frozenset[str] = frozenset()
    """The members that have no digest. They come from Blender if it has them."""

    def of(self, key: str) -> "Shape | None":
        """Return the shape of one member."""
        return self.members.get(key, self.each)


def digests_of(value: Any, shape: Shape | None) -> Digests:
    """Return the digests of a value's parts. They do not depend on how a file is laid out or spells its numbers."""
    if value is ABSENT:
        return ABSENT
    members = _members_of(value, shape)
    if shape is None or members is None:
        return hashlib.sha256(canonical_text(value).encode()).hexdigest()[:_DIGEST_LENGTH]
    return {key: digests_of(member, shape.of(key)) for key, (_, member) in members.items() if key not in shape.unmerged}


def parts_of(digests: Digests, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the keys that lead to each part, along with its digest."""
    if not isinstance(digests, dict):
        yield path, digests
        return
    for key, member in digests.items():
        yield from parts_of(member, (*path, key))


@dataclass(frozen=True)
class Version:
    """A value along with its digests. Both are `ABSENT` if the value does not exist."""

    value: Any
    digests: Digests

    @classmethod
    def of(cls, value: Any, shape: Shape | None) -> "Version":
        """Return the version that has this value."""
        return cls(value, digests_of(value, shape))


class PartMerge:
    """The result of one merge, and the paths of the hand edits. `last` has the digests of the last export."""

    def __init__(self, last: Digests, found: Version, ours: Version, shape: Shape) -> None:
        self.kept: list[str] = []
        """The paths of the hand edits that stay."""
        self.conflicts: list[str] = []
        """The paths of the hand edits that Blender's new values replace."""
        self.result = self._merged(last, found, ours, shape, ())

    def _merged(self, last: Digests, found: Version, ours: Version, shape: Shape | None, path: tuple[str, ...]) -> Any:
        if found.digests in (last, ours.digests):
            return ours.value
        is_on_one_side = found.value is ABSENT or ours.value is ABSENT
        can_split = all(each is ABSENT or isinstance(each, dict) for each in (last, found.digests, ours.digests))
        if shape and can_split and not (shape.is_whole and is_on_one_side):
            return self._merged_members({} if last is ABSENT else last, found, ours, shape, path) or ABSENT
        if ours.digests == last:
            self.kept.append(".".join(path))
            return found.value
        self.conflicts.append(".".join(path))
        return ours.value

    def _merged_members(self, last: Digests, found: Version, ours: Version, shape: Shape, path: tuple[str, ...]) -> Any:
        found_members = _members_of(found.value, shape) or {}
        our_members = _members_of(ours.value, shape) or {}
        merged = {}
        for key in _joined_order(list(our_members), list(found_members)):
            name, value = our_members.get(key) or found_members[key]
            if key not in shape.unmerged:
                found_member, our_member = _member(found, found_members, key), _member(ours, our_members, key)
                value = self._merged(last.get(key, ABSENT), found_member, our_member, shape.of(key), (*path, name))
            if value is not ABSENT:
                merged[name] = value
        return list(merged.values()) if shape.is_list else merged


def _member(parent: Version, members: dict[str, tuple[str, Any]], key: str) -> Version:
    if key not in members:
        return Version(ABSENT, ABSENT)
    return Version(members[key][1], parent.digests[key])


def _joined_order(ours: list[str], found: list[str]) -> list[str]:
    """Return our keys, with each key that only the file has after the one that it follows there."""
    our_keys = set(ours)
    followers: dict[str | None, list[str]] = {}
    previous = None
    for key in found:
        if key in our_keys:
            previous = key
        else:
            followers.setdefault(previous, []).append(key)
    return [*followers.get(None, ()), *(each for key in ours for each in (key, *followers.get(key, ())))]


def _members_of(value: Any, shape: Shape | None) -> dict[str, tuple[str, Any]] | None:
    """Return each member's name and value by its key, or None if the value does not have this shape."""
    if shape is None or not isinstance(value, list if shape.is_list else dict):
        return None
    if isinstance(value, dict):
        named = list(value.items())
    elif all(isinstance(item, dict) and isinstance(item.get("name"), str) for item in value):
        named = [(item["name"], item) for item in value]
    else:
        return None
    members = {(name.lower() if shape.ignores_case else name): (name, member) for name, member in named}
    return members if len(members) == len(named) else None
