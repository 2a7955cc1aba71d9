"""Read a mix of classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._runtime.types import FloatArray, Value
from .tables import check_unlabelled, class_positions


def read_prior(
    prior: Any, classes: NDArray[Any], name: str, order: list[Value] | None = None
) -> FloatArray:
    """Each class's share, from "uniform", an array in their order, or a mapping.

    A mapping may name other classes too. The shares are then renormalised.
    ``order`` is the one that y states, if any.
    """
    if isinstance(prior, str):
        if prior != "uniform":
            raise ValueError(
                f"{name} must be an array, a mapping or 'uniform'; got {prior!r}."
            )
        return np.full(len(classes), 1 / len(classes))
    table = dict(prior) if hasattr(prior, "keys") else None
    if table is None:
        check_unlabelled(name, classes, order, "Pass a dict from class to share.")
    shares = np.asarray(prior if table is None else list(table.values()), np.float64)
    if table is None and shares.shape != classes.shape:
        raise ValueError(
            f"{name} must have a share for each of the {len(classes)} classes; got "
            "shape "
            f"{shares.shape}. If a fold may lack a class, pass a mapping."
        )
    if not np.all(shares >= 0):
        raise ValueError(f"{name} has a negative share or NaN: {shares.min()}.")
    if abs(shares.sum() - 1) > 1e-6:
        raise ValueError(f"{name} must sum to 1; got {shares.sum():.7g}.")
    if table is not None:
        shares = shares[class_positions(list(table), classes, f"shares of {name}")]
    if not shares.any():
        raise ValueError(f"{name} is 0 for every class of this fit.")
    return shares / shares.sum()
