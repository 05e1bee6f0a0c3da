"""Turns the bones of a rig so that they stay together, whatever its hierarchy is."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, affine, floats, rigid_inverse
from ..linalg.transform_stack import NO_PARENT
from ..model.model import Model
from .body import carried


@dataclass(frozen=True, eq=False)
class Turn:
    """How one bone, or a part that has no bone, is turned in the model's space."""

    bone: int | None
    matrices: Floats
    pivot: Floats
    carrier: str | None
    """The name of the turn that carries the pivot. It is empty for none, and None for the bone's own parent."""


class Posing:
    """Some poses of a model, which are made from named turns. Every other bone follows its parent."""

    def __init__(self, model: Model, count: int) -> None:
        self._model = model
        self._rest = np.tile(np.eye(4), (count, 1, 1))
        self._turns: dict[str, Turn] = {}
        self._shifts: dict[str, Floats] = {}
        self._names: dict[int, str] = {}
        self._known: dict[str, Floats] = {}

    @property
    def bones(self) -> list[int]:
        """The bones that are turned."""
        return sorted(self._names)

    def add(self, name: str, turn: Turn) -> None:
        """Add a turn. Its carrier must have been added."""
        self._turns[name] = turn
        if turn.bone is not None:
            self._names[turn.bone] = name

    def shift(self, name: str, offsets: Floats) -> None:
        """Move what a turn carries by these offsets, of shape (poses, 3)."""
        self._shifts[name] = offsets

    def poses(self) -> Floats:
        """Return the deformations of all bones, with shape (poses, bones, 4, 4)."""
        self._known.clear()
        return np.stack([self._of_bone(bone) for bone in range(len(self._model.bones))], axis=1)

    def _of_bone(self, bone: int) -> Floats:
        while bone != NO_PARENT and bone not in self._names:
            bone = self._model.bones[bone].parent
        return self._rest if bone == NO_PARENT else self._of_turn(self._names[bone])

    def _of_turn(self, name: str) -> Floats:
        if name not in self._known:
            turn = self._turns[name]
            if turn.carrier is None:
                assert turn.bone is not None
                carrier = self._of_bone(self._model.bones[turn.bone].parent)
            else:
                carrier = self._of_turn(turn.carrier) if turn.carrier else self._rest
            places = carried(carrier, turn.pivot) + self._shifts.get(name, 0)
            self._known[name] = affine(turn.matrices, places - turn.matrices @ turn.pivot)
        return self._known[name]


def bases_of(model: Model, poses: Floats, bones: list[int]) -> Floats:
    """Return the `matrix_basis` of these bones for rigid poses, with shape (poses, bones, 4, 4)."""
    rests = floats([model.bones[bone].rest_matrix for bone in bones])
    # `NO_PARENT` is -1, so a root gets the identity at the end.
    with_rest = np.concatenate([poses, np.tile(np.eye(4), (len(poses), 1, 1, 1))], axis=1)
    parents = with_rest[:, [model.bones[bone].parent for bone in bones]]
    return np.asarray(rigid_inverse(parents @ rests) @ poses[:, bones] @ rests)
