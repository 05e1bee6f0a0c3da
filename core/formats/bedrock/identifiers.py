"""The names and identifiers that a model and its clips get in Bedrock and GeckoLib files."""

import re

from ... import names
from ...report import codes
from ...report.findings import BlockrigError

_GEOMETRY_IDENTIFIER = re.compile(r"geometry\.[\w.:-]+", re.ASCII)
_CREATOR = re.compile(r"[a-z][a-z0-9]+_[a-z0-9]{2,}\w*")
_PLAIN_NAME = re.compile(r"(?=[A-Za-z])(?:(?<![A-Za-z])[A-Z]|[a-z0-9_. ])+|[a-z][a-z0-9_. -]*")
"""A name that reads as an identifier does, with capitals only at the start of its words."""


def model_name(name: str) -> str:
    """Return a model's name as it is used in file names and identifiers, where it must start with a letter."""
    legal = names.legal(name.removeprefix("geometry."), "model")
    return legal if legal[0].isalpha() else f"model_{legal}"


def creator_prefix(typed: str) -> str:
    """Return the Creator Prefix as ids have it, or an empty string for none. Raise `BlockrigError` if it is not one."""
    prefix = names.legal(typed, "", dots=False)
    if typed and not _CREATOR.fullmatch(prefix):
        raise BlockrigError(
            codes.BAD_IDENTIFIER(
                'The Creator Prefix "{prefix}" must have a short name for you and one for the project.',
                args={"prefix": typed},
                remedy="Write it like acme_farm, with a letter first, and two or more letters or digits in each name.",
            )
        )
    return prefix


def exported_name(name: str, creator: str) -> str:
    """Return `model_name`, after the creator's prefix if there is one."""
    return f"{creator}.{model_name(name)}" if creator else model_name(name)


def own_folder(top: str, creator: str) -> str:
    """Return the folder for a creator's files in a folder of the pack, such as "textures/acme/farm"."""
    return "/".join([top, *creator.split("_", 1)]) if creator else top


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
