"""Stores JSON in the cache. Nothing is pickled, so reading an entry can never run code."""

import json
from typing import Any

from ..files.json_read import Json
from ..files.key_tables import Table, table_of
from . import store

_TABLE_KEY = "\0table"


def load(key: str) -> Any:
    """Return the JSON that was saved under a key, or None."""
    content = store.read(key)
    return None if content is None else json.loads(content, object_hook=_with_table)


def save(key: str, value: Any) -> None:
    """Save JSON, which may have tables of keys."""
    size = 0

    def table_json(table: Table) -> Json:
        nonlocal size
        size += len(table.text)
        # The text of an entry that the store would refuse is not worth its memory.
        return {_TABLE_KEY: table.text if size <= store.LARGEST_ENTRY else ""}

    content = json.dumps(value, default=table_json).encode()
    if size <= store.LARGEST_ENTRY:
        store.write(key, content)


def _with_table(members: Json) -> Json | Table:
    return table_of(members[_TABLE_KEY]) if _TABLE_KEY in members else members
