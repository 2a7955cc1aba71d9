"""Losses of z, a margin times a code entry. All stay finite and keep their order."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .._runtime.options import check_option
from .._runtime.ranges import soft_limit
from .._runtime.types import FloatArray

Loss: TypeAlias = Callable[[FloatArray], FloatArray]

# Each limit leaves room to add up the losses of 2**20 columns.
MARGIN_LIMIT = 1e295
_SQUARE_LIMIT = 1e145
EXPONENT_LIMIT = 680.0


def _exponential(z: FloatArray) -> FloatArray:
    excess = np.maximum(-z - EXPONENT_LIMIT, 0)
    loss = np.exp(np.minimum(-z, EXPONENT_LIMIT))
    return loss * (1 + np.log1p(excess)) if excess.any() else loss


def perceptron(z: FloatArray) -> FloatArray:
    return np.maximum(-z, 0)


def disagreement(z: FloatArray) -> FloatArray:
    """The Hamming loss, for z in +1, 0 and -1."""
    return (1 - z) / 2


LOSSES: dict[str, Loss] = {
    "perceptron": perceptron,
    "hinge": lambda z: np.maximum(1 - z, 0),
    "squared_hinge": lambda z: soft_limit(np.maximum(1 - z, 0), _SQUARE_LIMIT) ** 2,
    "exponential": _exponential,
    "logistic": lambda z: np.logaddexp(0, -z),
    "squared": lambda z: soft_limit(1 - z, _SQUARE_LIMIT) ** 2,
    "linear": np.negative,
    "zero_one": lambda z: disagreement(np.sign(z)),
}


def get_loss(loss: str | Loss) -> Loss:
    """The function for a loss's name; a user's function has its results checked."""
    if not callable(loss):
        check_option("loss, unless it is a callable,", loss, LOSSES)
        return LOSSES[loss]

    def checked_loss(z: FloatArray) -> FloatArray:
        values = np.asarray(loss(z), dtype=np.float64)
        if values.shape != z.shape:
            raise ValueError(
                f"loss must work element by element, but turned shape {z.shape} into "
                f"{values.shape}."
            )
        if not np.isfinite(values).all():
            at = z[~np.isfinite(values)][0]
            raise ValueError(f"loss must be finite, but gave NaN or infinity at {at}.")
        return values

    return checked_loss
