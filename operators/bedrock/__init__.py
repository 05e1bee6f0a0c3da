"""The operators and starter models for Bedrock and GeckoLib."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from bpy.types import Object

from ..families import FamilyOperators, Starter
from . import addon, box_overlay, clips, export, opening, pack, simulate, simulation_state, state_overlay, states


def _build_humanoid(slim: bool) -> Object:
    from ...scene.bedrock import starters

    return starters.humanoid(slim=slim)


def _build_player(slim: bool) -> Object:
    from ...scene.bedrock import starters

    return starters.player(slim)


@contextmanager
def _registered() -> Iterator[None]:
    with simulation_state.registered(), box_overlay.registered(), state_overlay.registered():
        yield


OPERATORS = FamilyOperators(
    classes=(
        *addon.CLASSES,
        *export.CLASSES,
        *clips.CLASSES,
        *opening.CLASSES,
        *pack.CLASSES,
        *simulate.CLASSES,
        *states.CLASSES,
    ),
    registered=_registered,
    finished_pack_dialogs={"bedrock": "export_addon"},
    starters=(
        Starter(
            id="WIDE",
            label="Humanoid",
            description="A model with the bones that equipment needs, and with the player's skin layout",
            icon="USER",
            build=partial(_build_humanoid, slim=False),
            is_offered=False,
        ),
        Starter(
            id="SLIM",
            label="Slim Humanoid",
            description="The humanoid with arms that are three pixels wide",
            icon="USER",
            build=partial(_build_humanoid, slim=True),
            is_offered=False,
        ),
        Starter(
            id="PLAYER",
            label="Player",
            description="A model with the bones and the skin layout of Bedrock's player",
            icon="USER",
            build=partial(_build_player, slim=False),
        ),
        Starter(
            id="PLAYER_SLIM",
            label="Slim Player",
            description="The player with arms that are three pixels wide",
            icon="USER",
            build=partial(_build_player, slim=True),
        ),
    ),
)
