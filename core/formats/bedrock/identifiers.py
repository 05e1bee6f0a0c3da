"""The names and identifiers that a model and its clips get in Bedrock and GeckoLib files."""

import re

from ... import names

_GEOMETRY_IDENTIFIER = re.compile(r"geometry\.[\w.:-]+", re.ASCII)
_PLAIN_NAME = re.compile(r"(?=[A-Za-z])(?:(?<![A-Za-z])[A-Z]|[a-z0-9_. ])+|[a-z][a-z0-9_. -]*")
"""A name that reads as an identifier does, with capitals only at the start of its words."""


def model_name(name: str) -> str:
    """Return a model's name as it is used in file names and identifiers, where it must start with a letter."""
    legal = names.legal(name.removeprefix("geometry."), "model")
    return legal if legal[0].isalpha() else f"model_{legal}"


def display_name(name: str) -> str:
    """Return the name that players read for a model. One like "red_fox" becomes "Red Fox", and others stay as typed."""
    if _PLAIN_NAME.fullmatch(name):
        return model_name(name).replace("_", " ").title()
    return " ".join(name.replace("_", " ").split()) or model_name(name).title()


def geometry_identifier(name: str, exact: str = "") -> str:
    """Return the model's `exact` identifier if it is one for a geometry, or else one that is made from its name."""
    return exact if _GEOMETRY_IDENTIFIER.fullmatch(exact) else f"geometry.{model_name(name)}"


def clip_identifier(model: str, name: str) -> str:
    """Return the identifier of a clip, such as "animation.fox.walk". A name of that form keeps its own model part."""
    if name.startswith("animation.") and name.count(".") >= 2:
        return f"animation.{model_name(name.removeprefix('animation.'))}"
    return f"animation.{model}.{names.legal(name.removeprefix('animation.'), 'clip')}"
