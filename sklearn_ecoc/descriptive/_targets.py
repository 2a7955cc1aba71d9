"""What the search for subgroups needs to know of y: its classes, or its numbers.

A target reduces a set of rows to a tally, a column of integers from which the size and
the quality follow. Integers add up exactly, so the order of the rows decides no tie.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from .._inputs.classes.labels import (
    encode_labels,
    find_labels,
    kind_of,
    listed,
    require_two_classes,
)
from .._inputs.frames.cells import (
    MISSING,
    Feature,
    as_cells,
    is_categorical,
    read_feature,
)
from .._runtime.chunks import chunks
from .._runtime.options import check_n_classes
from .._runtime.types import BoolArray, FloatArray, IntArray, Labels
from . import _bitsets
from ._bitsets import Bitsets
from ._quality import Measure, mean_shift, only_if_richer
from ._records import Condition, MeanSubgroup, Subgroup
from ._significance import class_p_value, mean_p_value

# Every candidate is counted class by class.
MAX_CLASSES = 1_000
_FOR_NUMBERS = "set quality='mean_shift' if y is a quantity"


class ClassTarget:
    """Classes, or one ``target`` against the rest. A tally counts each of them."""

    def __init__(self, y: Labels, measure: Measure, target: Any) -> None:
        try:
            self.classes, self.y = encode_labels(y)
        except ValueError as error:
            if "continuous" not in str(error):
                raise
            raise ValueError(f"{error} Or {_FOR_NUMBERS}.") from None
        require_two_classes(self.classes)
        self.one_sided = target is not None
        if target is None:
            advice = f", set target to one of them, or {_FOR_NUMBERS}"
            check_n_classes(len(self.classes), MAX_CLASSES, "subgroups", advice)
            self.labels, self.measure = self.y, measure
        else:
            [number] = find_labels([target], self.classes)
            if number == MISSING:
                raise ValueError(
                    f"target={target!r} is not one of y's classes, "
                    f"{listed(self.classes)}."
                )
            self.labels = np.where(self.y == number, 0, 1)
            self.measure = only_if_richer(measure)
        self.totals = np.bincount(self.labels)[:, np.newaxis]
        self.layout = _bitsets.Layout(self.labels)

    def tally(self, covers: Bitsets) -> IntArray:
        """The tally of each bitset."""
        ones = np.bitwise_count(covers)
        return np.add.reduceat(ones, self.layout.starts, axis=1, dtype=np.int32).T

    def tally_thresholds(self, feature: Feature) -> Iterator[tuple[slice, IntArray]]:
        """Chunks of a feature's values, with the tallies up to each, or above each."""
        n_values = len(feature.values)
        # Sorted by class and then by value, rows can be counted by bisection.
        keys = self.labels * n_values + feature.indices
        keys = np.sort(keys[feature.indices != MISSING])
        first_keys = np.arange(len(self.totals))[:, np.newaxis] * n_values
        starts = np.searchsorted(keys, first_keys)
        stops = np.searchsorted(keys, first_keys + n_values)
        for chunk in chunks(n_values, len(self.totals)):
            cuts = np.arange(chunk.start, chunk.stop)
            ends = np.searchsorted(keys, first_keys + cuts, side="right")
            yield chunk, ends - starts
            yield chunk, stops - ends

    def judge(self, tallies: IntArray) -> tuple[IntArray, FloatArray]:
        """The size and the quality that each tally stands for."""
        return tallies.sum(axis=0), self.measure(tallies, self.totals)

    def record(
        self,
        conditions: tuple[Condition, ...],
        inside: BoolArray,
        quality: float,
        n_conjunctions: int,
    ) -> Subgroup:
        """Describe a subgroup that was picked from so many conjunctions."""
        counts = np.bincount(self.y[inside], minlength=len(self.classes)).tolist()
        p_value = class_p_value(self.labels, inside, n_conjunctions, self.one_sided)
        return Subgroup(conditions, sum(counts), tuple(counts), quality, p_value)


class RealTarget:
    """Real numbers. A tally is a count and a sum; the methods are as for classes."""

    def __init__(self, y: Labels) -> None:
        self.y = _read_numbers(y)
        self.steps = _as_steps(self.y)
        self.spread = self.steps.std()
        self.totals = np.array([[len(self.y)], [self.steps.sum()]])
        self.layout = _bitsets.Layout(np.zeros(len(self.y), dtype=np.intp))

    def tally(self, covers: Bitsets) -> IntArray:
        inside = _bitsets.unpack(covers)[:, : len(self.y)]
        sums = np.einsum("sr,r->s", inside, self.steps)
        return np.array([_bitsets.count_bits(covers), sums])

    def tally_thresholds(self, feature: Feature) -> Iterator[tuple[slice, IntArray]]:
        bins = feature.indices - MISSING
        by_value = np.array([np.bincount(bins), np.bincount(bins, self.steps)])
        at_most = by_value[:, 1:].cumsum(axis=1, dtype=np.int64)
        yield slice(None), at_most
        yield slice(None), at_most[:, -1:] - at_most

    def judge(self, tallies: IntArray) -> tuple[IntArray, FloatArray]:
        return tallies[0], mean_shift(tallies, self.totals) / self.spread

    def record(
        self,
        conditions: tuple[Condition, ...],
        inside: BoolArray,
        quality: float,
        n_conjunctions: int,
    ) -> MeanSubgroup:
        return MeanSubgroup(
            conditions,
            size=int(inside.sum()),
            mean=float(self.y[inside].mean()),
            mean_outside=float(self.y[~inside].mean()),
            quality=quality,
            p_value=mean_p_value(self.steps / self.spread, inside, n_conjunctions),
        )


Target = ClassTarget | RealTarget


def _read_numbers(y: Labels) -> FloatArray:
    """A vector of finite numbers that are not all the same."""
    cells = column_or_1d(y if y is None else as_cells(y), warn=True)
    _, values, indices, _ = read_feature("y", cells)
    if MISSING in indices:
        raise ValueError(
            f"y has a missing value (None or NaN) in row {indices.argmin()}. Drop such "
            "rows, as they have no part in a mean."
        )
    is_numeric = values.dtype.kind in "biuf"
    others = [] if is_numeric else [v for v in values if kind_of(v) != "number"]
    if others or is_categorical(y):
        raise ValueError(
            "quality='mean_shift' needs a y of numbers, but it has the categories or "
            f"times {listed(others or values)}. Convert them to numbers, or choose a "
            "quality for classes, such as 'chi2'."
        )
    numbers = values.astype(np.float64)[indices]
    if np.isinf(numbers).any():
        raise ValueError(
            f"y is infinite in row {np.isinf(numbers).argmax()}, so it has no mean. "
            "Drop such rows, or give them a finite value."
        )
    if len(np.unique(numbers)) < 2:
        raise ValueError(
            f"y has only the values {listed(values)} in {len(numbers)} sample(s), so "
            "no mean can differ. It needs at least two different values."
        )
    return numbers


def _as_steps(y: FloatArray) -> IntArray:
    """y less its median, in the finest whole steps whose sum a float holds exactly."""
    centred = y - np.quantile(y, 0.5, method="lower")
    _, exponent = np.frexp(abs(centred).max())
    scaled = np.ldexp(centred, 53 - len(y).bit_length() - exponent)
    return scaled.round().astype(np.int64)
