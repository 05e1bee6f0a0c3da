"""Blockrig: Minecraft models and animations that play as previewed.

Nothing is imported up here, so that `blockrig.core` and `blockrig --help` load without Blender.
"""


def register() -> None:
    """Add Blockrig's settings, operators and panels to Blender. A second call does nothing."""
    from . import registration

    registration.register()


def unregister() -> None:
    """Remove everything that `register` added."""
    from . import registration

    registration.unregister()


def __getattr__(name: str) -> object:
    """Import `api` and the classes of a report when a script first asks for them."""
    from importlib import import_module

    if name == "api":
        return import_module(".api", __name__)
    if name in ("BlockrigError", "Finding", "Report"):
        return getattr(import_module(".core.report.findings", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
