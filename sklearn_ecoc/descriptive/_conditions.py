"""Choose the conditions that a subgroup may use, and test rows against them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._inputs.frames.cells import MISSING, Feature, as_builtin
from .._runtime.types import BoolArray, IntArray
from ._records import Condition
from ._targets import Target

_N_QUANTILES = 10


class Family(NamedTuple):
    """Conditions on one feature, of which a subgroup uses at most one.

    ``cuts`` are indices into the feature's values. ``n_possible`` also counts the
    conditions that were not proposed, for the correction of p-values.
    """

    feature: Feature
    operator: str
    cuts: list[int]
    n_possible: int

    def condition(self, cut: int) -> Condition:
        """One of the conditions, in the user's terms."""
        if cut == MISSING:
            return Condition(self.feature.name, "is missing", None)
        value = as_builtin(self.feature.values[cut])
        return Condition(self.feature.name, self.operator, value)

    def covers(self, indices: IntArray) -> Iterable[BoolArray]:
        """For each condition in turn, which of the feature's indices meet it."""
        if self.operator == "<=":
            present = indices != MISSING
            return (present & (indices <= cut) for cut in self.cuts)
        compare = np.equal if self.operator == "==" else np.greater
        return (compare(indices, cut) for cut in self.cuts)


def propose_families(feature: Feature, target: Target, min_size: int) -> list[Family]:
    """The conditions on a feature that cover ``min_size`` rows, but not all rows."""
    n_rows, n_values = len(feature.indices), len(feature.values)
    counts = np.bincount(feature.indices - MISSING, minlength=n_values + 1)

    def family(operator: str, cuts: IntArray, sizes: IntArray) -> Family:
        splits = (sizes > 0) & (sizes < n_rows)
        usable = cuts[(splits & (sizes >= min_size))[cuts]]
        # The sizes for "==" start with that of the missing values.
        usable += MISSING if operator == "==" else 0
        return Family(feature, operator, usable.tolist(), int(splits.sum()))

    if not feature.ordered:
        return [family("==", np.arange(n_values + 1), counts)]
    at_most = np.cumsum(counts[1:])
    thresholds = np.arange(n_values)
    if n_values > _N_QUANTILES:
        ranks = np.arange(1, _N_QUANTILES) * at_most[-1] / _N_QUANTILES
        best = _best_threshold(feature, target, min_size)
        thresholds = np.union1d(np.searchsorted(at_most, ranks), [best])
    return [
        family(">", thresholds, n_rows - counts[0] - at_most),
        family("<=", thresholds, at_most),
        family("==", np.arange(1), counts[:1]),
    ]


def count_conjunctions(family_sizes: Iterable[int], max_conditions: int) -> list[int]:
    """The number of conjunctions of 1, 2, ... conditions from different families."""
    sizes = [size for size in family_sizes if size]
    counts = [1] + [0] * min(max_conditions, len(sizes))
    for size in sizes:
        for length in range(len(counts) - 1, 0, -1):
            counts[length] += size * counts[length - 1]
    return counts[1:]


def rows_that_meet(condition: Condition, feature: Feature) -> BoolArray:
    """Test a condition on a feature of any data."""
    if condition.operator == "is missing":
        return feature.indices == MISSING
    meets: Any
    if condition.operator == "==" or len(feature.values) == 0:
        meets = [value == condition.value for value in map(as_builtin, feature.values)]
    else:
        compare = np.less_equal if condition.operator == "<=" else np.greater
        try:
            meets = compare(feature.values, np.asarray(condition.value))
        except TypeError as error:
            raise TypeError(
                f"Cannot test {condition} on values such as "
                f"{as_builtin(feature.values[0])!r}. Give {feature.name!r} the type "
                "that it had in fit, with None or NaN for missing values."
            ) from error
    return np.append(meets, False).astype(bool)[feature.indices]


def _best_threshold(feature: Feature, target: Target, min_size: int) -> int:
    """The index of the value at which a single condition has the highest quality."""
    best = np.zeros(len(feature.values))
    for cuts, tallies in target.tally_thresholds(feature):
        sizes, qualities = target.judge(tallies)
        splits = np.minimum(sizes, len(feature.indices) - sizes) >= min_size
        best[cuts] = np.maximum(best[cuts], qualities * splits)
    return int(best.argmax())
