"""Loads the operators that belong to one family of formats.

A family that has operators of its own defines `OPERATORS` in `operators/<family>/__init__.py` or
`operators/<family>.py`. A family needs none: the Export button and the collection exporter serve every target.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType

from bpy.types import Object

from ..core.report.findings import Finding
from ..core.sources import SOURCES
from ..core.targets import TARGETS


@dataclass(frozen=True, kw_only=True)
class Starter:
    """A model to start from, which the Add menu and the empty Model panel offer."""

    id: str
    """The value of `kind` in `bpy.ops.blockrig.add_model`."""
    label: str
    description: str
    icon: str
    build: Callable[[], Object]
    """The function that adds the model to the scene and returns its armature."""
    is_offered: bool = True
    """Whether the menus show it. One that they do not is kept for scripts."""


@dataclass(frozen=True, kw_only=True)
class FamilyOperators:
    """What one family of formats adds to the shared operators."""

    classes: tuple[type, ...] = ()
    """The operators and file handlers to register."""
    registered: Callable[[], AbstractContextManager[None]] = nullcontext
    """Adds whatever else the operators need to Blender, such as handlers, for as long as its context lasts."""
    starters: tuple[Starter, ...] = ()
    finished_pack_dialogs: Mapping[str, str] = field(default_factory=dict)
    """The name of the operator that the Export button opens while a model has no folder, by the id of the target."""
    fix: Callable[[Object, Sequence[Finding]], list[Finding]] | None = None
    """Mends a model for the fixable findings that only this family has, and returns warnings about the result."""


def all_operators() -> list[FamilyOperators]:
    """Return the `OPERATORS` of each family that has any, in the order of the tables."""
    return [module.OPERATORS for module in family_modules(__package__).values()]


def family_modules(package: str) -> dict[str, ModuleType]:
    """Import each module of `package` that is named after a family, and return these modules by family."""
    families = [target.family for target in TARGETS.values()] + [source.family for source in SOURCES]
    modules = {}
    for family in dict.fromkeys(families):
        name = f"{package}.{family}"
        try:
            modules[family] = import_module(name)
        except ModuleNotFoundError as error:
            # A family may lack the module. A module that exists but fails to import is a fault.
            if error.name != name:
                raise
    return modules
