"""Notice a batch that has lost a feature, as when a join or a spelling has changed."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .._runtime.types import IntArray
from .kinds.base import FeatureReader
from .table import Views

_GAPS, _GAPS_OR_NEW = "gaps", "gaps or new levels"
_FEWEST_ROWS, _NEARLY_ALL = 20, 0.9
# Seldom among all rows. It must not be usual in any one class either, since a batch
# may hold just that class.
_SELDOM, _USUAL, _ROWS_OF_A_CLASS = 0.25, 0.75, 5


class LostFeatureWarning(UserWarning):
    """A class of its own lets the package silence it for its own rows."""


def find_unusual(views: Views, y: IntArray, *, expects_new: bool) -> str:
    """What the training rows seldom had: gaps or new levels, just gaps, or neither."""
    sizes = np.bincount(y)
    for unusual in (_GAPS,) if expects_new else (_GAPS_OR_NEW, _GAPS):
        counts = np.bincount(y, np.broadcast_to(_are(unusual, views), len(y)))
        is_usual = (counts > _USUAL * sizes) & (sizes >= _ROWS_OF_A_CLASS)
        if counts.sum() <= _SELDOM * len(y) and not is_usual.any():
            return unusual
    return ""


def warn_if_lost(feature: FeatureReader, views: Views, n_rows: int) -> None:
    if n_rows < _FEWEST_ROWS or not feature.unusual:
        return
    if (share := np.mean(_are(feature.unusual, views))) >= _NEARLY_ALL:
        what = _GAPS if np.mean(views.is_gap) >= _NEARLY_ALL else _GAPS_OR_NEW
        warnings.warn(
            f"The feature {feature.name!r} has {what} in {share:.0%} of these rows, "
            "but seldom did in training. Check how it was joined, typed or spelled.",
            LostFeatureWarning,
            stacklevel=2,
        )


@contextmanager
def allowing_lost_features() -> Iterator[None]:
    """For rows that the package has picked or made itself, such as a fold's."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LostFeatureWarning)
        yield


def _are(unusual: str, views: Views) -> np.ndarray:
    return np.asarray(views.is_gap if unusual == _GAPS else views.is_gap | views.is_new)
