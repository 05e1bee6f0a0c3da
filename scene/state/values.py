"""Reads the properties of any of Blender's structures as plain data."""

import os
from collections.abc import Callable, Collection
from typing import Any

import bpy

from ...core.cache.digests import Digester

_ONLY_FOR_DRAWING = frozenset({"rna_type", "select", "active", "show_expanded", "tag", "use_fake_user"})
_POINTER_TYPES = ("POINTER", "COLLECTION")
_READERS: dict[str, list[tuple[str, Callable[[Any], Any]]]] = {}
"""For each kind of structure, the name of each property that counts, and what turns its value into plain data."""


class UnknownStateError(Exception):
    """Something can depend on more than Blender's data says, as a driver, a simulation or a script can."""


def new_digester() -> Digester:
    """Return a digester whose keys hold only for this build of Blender."""
    app: Any = bpy.app
    return Digester(app.version_string, str(app.build_hash), os.environ.get("OCIO", ""))


def values_of(struct: Any, skipped: Collection[str] = ()) -> list[Any]:
    """Return the kind of a structure, and each number, text and choice in it that a user can set."""
    values = [struct.bl_rna.identifier]
    for name, read in _readers(struct.bl_rna):
        if name not in skipped:
            values.append(read(getattr(struct, name)))
    return values


def pointers_of(struct: Any) -> dict[str, Any]:
    """Return the structures and the collections that a structure has, by the names of their properties."""
    names = [each.identifier for each in _own_properties(struct.bl_rna) if each.type in _POINTER_TYPES]
    return {name: getattr(struct, name) for name in names}


def as_numbers(array: Any) -> list[Any]:
    """Return a vector or a matrix as lists."""
    return [each if isinstance(each, int | float) else as_numbers(each) for each in array]


def _as_it_is(value: Any) -> Any:
    return value


def _own_properties(description: Any) -> list[Any]:
    """Return a structure's properties without those of add-ons, which Blender's evaluation cannot read."""
    return [each for each in description.properties if not each.is_runtime and each.identifier not in _ONLY_FOR_DRAWING]


def _readers(description: Any) -> list[tuple[str, Callable[[Any], Any]]]:
    if description.identifier not in _READERS:
        readers = _READERS[description.identifier] = []
        for each in _own_properties(description):
            if each.type not in _POINTER_TYPES and not each.is_readonly:
                is_flag_set = each.type == "ENUM" and each.is_enum_flag
                is_array = getattr(each, "is_array", False)
                readers.append((each.identifier, sorted if is_flag_set else as_numbers if is_array else _as_it_is))
    return _READERS[description.identifier]
