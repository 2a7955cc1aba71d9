"""Fitted estimators without their large arrays, which a store holds instead."""

import copy
import pickle
from typing import Any, Self

import numpy as np

from ..._runtime.types import Estimator, IntArray


class StrippedEstimators:
    """The first estimator as a template, and how each one differs from it.

    A solver, which fits all columns at once, adds only the template.
    """

    def __init__(self, held_elsewhere: tuple[str, ...]) -> None:
        self.held_elsewhere = held_elsewhere
        self.template: Estimator = None
        self.differences: list[dict[str, Any]] = []

    def add(self, estimator: Estimator) -> None:
        state = {
            name: value
            for name, value in vars(estimator).items()
            if name not in self.held_elsewhere
        }
        if self.template is None:
            self.template = copy.copy(estimator)
            self.template.__dict__ = state
        shared = vars(self.template)
        self.differences.append(
            {
                name: value
                for name, value in state.items()
                if name not in shared or not _same(value, shared[name])
            }
        )

    def take(self, columns: IntArray) -> "StrippedEstimators":
        taken = copy.copy(self)
        if any(self.differences):
            taken.differences = [self._difference(index) for index in columns]
        return taken

    def join(self, n_own: int, other: Self, n_other: int) -> Self:
        """These first estimators, and then the other's."""
        joined = copy.copy(self)
        joined.differences = list(map(self._difference, range(n_own)))
        for index in range(n_other):
            joined.add(other.build(index))
        return joined

    def _difference(self, index: int) -> dict[str, Any]:
        return self.differences[index] if index < len(self.differences) else {}

    def build(self, index: int, **attributes: Any) -> Estimator:
        estimator = copy.deepcopy(self.template)
        vars(estimator).update(copy.deepcopy(self._difference(index)), **attributes)
        return estimator


def _same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a.shape == b.shape and a.dtype == b.dtype and a.tolist() == b.tolist()
    # Comparing pickles serves scalars and helper objects alike.
    try:
        return pickle.dumps(a) == pickle.dumps(b)
    except Exception:  # What cannot be compared, such as a lambda, is kept as it is.
        return False
