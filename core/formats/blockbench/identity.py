"""The UUIDs of what has none of its own. They follow from names, so each export gives the same ones."""

import re
import uuid

_NAMESPACE = uuid.UUID("0b1f6a52-7c0d-5e43-9a0e-b10c6b16ab1e")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def uuid_for(*names: object) -> str:
    """Return the UUID that stands for these names together."""
    return str(uuid.uuid5(_NAMESPACE, ascii(names)))


def piece_uuid(whole: str, number: int) -> str:
    """Return the UUID of one of the elements that an object becomes. The first has the object's own."""
    return uuid_for(whole, number) if number else whole


def is_uuid(text: str) -> bool:
    """Return whether a text has the form of a UUID."""
    return _UUID.fullmatch(text) is not None


TOP = uuid_for("the top of the outliner")
"""The UUID of the bone that carries the elements which are in no group."""
