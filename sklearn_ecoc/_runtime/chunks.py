"""Cut work into chunks that fit the processor's cache."""

import numpy as np
from sklearn import get_config

from .types import IntArray

_CACHE_BYTES = 2**20
# A chunk's temporaries take several times the size of the chunk itself.
_COPIES = 8


def chunks(n_items: int, item_size: int, *, at_least: int = 1) -> list[slice]:
    """Slices over ``n_items`` items, each of which takes ``item_size`` floats.

    ``at_least`` items go together where a chunk has a fixed cost to spread, as far
    as scikit-learn's ``working_memory`` allows.
    """
    item_bytes = 8 * max(item_size, 1)
    allowed = int(get_config()["working_memory"] * 2**20) // (_COPIES * item_bytes)
    step = max(1, min(max(_CACHE_BYTES // item_bytes, at_least), allowed))
    return [slice(at, min(at + step, n_items)) for at in range(0, n_items, step)]


def sample_of(items: IntArray, at_most: int = 100) -> IntArray:
    """Some of the items in their order, always the same, for a check or an estimate.

    They are picked at random, since evenly spaced ones would fall in step with rows
    that alternate, as between two sites.
    """
    if len(items) <= at_most:
        return items
    picks = np.random.default_rng(0).choice(len(items), at_most, replace=False)
    return items[np.sort(picks)]


def rows_by_group(groups: IntArray) -> list[IntArray]:
    """The rows of each of the groups 0, 1 and so on."""
    return np.split(
        np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1]
    )
