"""The choices of a project's export. Enabling the add-on loads this module, so it imports only the standard library."""

from enum import StrEnum

SUFFIX = ".bbmodel"


class ProjectFormat(StrEnum):
    """The model formats that a new project can have."""

    GENERIC = "generic"
    BEDROCK = "bedrock"
    GECKOLIB = "geckolib"


class Reader(StrEnum):
    """The program that a project is meant for, besides Blockbench."""

    ANY = "any"
    MODEL_ENGINE = "modelengine"
    BETTER_MODEL = "bettermodel"
    FIGURA = "figura"
