"""One feature as it was given. Whatever is parsed from it is parsed once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._inputs.frames.cells import (
    Feature,
    as_builtin,
    feature_cells,
    has_time_zone,
    is_categorical,
    is_missing,
    read_feature,
)
from .._runtime.chunks import sample_of
from .._runtime.types import BoolArray, FloatArray, IntArray, Name, Series, Value
from .clues import ROWS_OF_A_COUNT, is_counter
from .spellings.amounts import Amount, parse_amount
from .spellings.dates import Moment, parse_moment
from .spellings.words import DIGITS, GAPS, as_text, folded

#: A feature is of a kind if this share of its distinct values can be read as such.
MOSTLY = 0.8
#: So few distinct values are better seen one by one.
FEW = 12
# A counter is looked for in so many characters and runs of digits, from the end.
_LONGEST_ID, _MOST_RUNS = 200, 3


class Cells:
    """Lists and arrays have an entry for each distinct value, and a last one for a gap.

    Indexing one by ``indices`` gives an entry for each row.
    """

    def __init__(self, name: Name, series: Series, *, may_count: bool = True) -> None:
        self.name, self._series, self._may_count = name, series, may_count
        self.raw = feature_cells(series)
        if self.raw.ndim > 1:  # arrays of a fixed length
            self.raw = np.fromiter(self.raw, object)

    def __len__(self) -> int:
        return len(self.raw)

    @property
    def is_typed(self) -> bool:
        """Whether its type holds only numbers or times, and so no stray word."""
        return self.raw.dtype.kind in "biufmM"

    @property
    def is_numeric(self) -> bool:
        return self.raw.dtype.kind in "biuf"

    @cached_property
    def is_categorical(self) -> bool:
        return is_categorical(self._series)

    @cached_property
    def _distinct(self) -> Feature:
        try:
            found = read_feature(self.name, self.raw)
        except TypeError:  # from cells that cannot be hashed, such as lists
            texts = [None if _is_lone_gap(cell) else as_text(cell) for cell in self.raw]
            return read_feature(self.name, np.array(texts, object))
        if len(found.values) and all(hasattr(v, "start_time") for v in found.values):
            starts = [period.start_time for period in found.values]
            return found._replace(values=np.array(starts, "datetime64"))
        return found

    @property
    def values(self) -> NDArray[Any]:
        """Without a gap. They are objects unless all are numbers or times."""
        return self._distinct.values

    @property
    def indices(self) -> IntArray:
        return self._distinct.indices

    @cached_property
    def texts(self) -> list[str]:
        return [*map(as_text, self.values), ""]

    @cached_property
    def is_gap(self) -> BoolArray:
        return np.array([text.strip().lower() in GAPS for text in self.texts])

    @cached_property
    def n_present(self) -> int:
        return int(np.sum(~self.is_gap[self.indices]))

    @cached_property
    def n_levels(self) -> int:
        """How many distinct values there are, if case and outer spaces do not count."""
        return len(set(map(folded, self.texts))) - 1

    @property
    def do_repeat(self) -> bool:
        return 2 * self.n_levels <= self.n_present

    @cached_property
    def _some(self) -> IntArray:
        present = sorted(np.flatnonzero(~self.is_gap), key=self.texts.__getitem__)
        return sample_of(np.array(present, np.intp), 200)

    @cached_property
    def some_texts(self) -> list[str]:
        """Enough of the distinct values for a first look, whatever the rows' order."""
        return [self.texts[at].strip() for at in self._some]

    def are_mostly(self, test: Callable[[str], Any]) -> bool:
        """Whether most of the distinct values pass or, if those are few, most rows."""
        passed = np.array([bool(test(text)) for text in self.some_texts], bool)
        if len(passed) > FEW:
            return bool(passed.mean() >= MOSTLY)
        n_rows = np.isin(self.indices, self._some[passed]).sum()
        by_values = passed.any() and passed.mean() >= MOSTLY
        return bool(
            by_values or (passed.sum() > 2 and n_rows >= MOSTLY * self.n_present)
        )

    @cached_property
    def amounts(self) -> list[Amount | None]:
        return [parse_amount(text.strip()) for text in self.texts]

    @cached_property
    def moments(self) -> list[Moment | None]:
        return [parse_moment(text.strip()) for text in self.texts]

    @cached_property
    def numbers(self) -> FloatArray:
        """Each row's number, if a point is the decimal mark; NaN if it has none."""
        if self.is_numeric:
            return self.raw.astype(np.float64)
        if self.values.dtype.kind in "biuf":
            return np.append(self.values.astype(np.float64), np.nan)[self.indices]
        found = [amount.by_point if amount else np.nan for amount in self.amounts]
        return np.array(found)[self.indices]

    def counts_up(self, most_rows: int) -> bool:
        """Whether its numbers are an id, or count with at most so many rows each."""
        return is_counter(self.name, self.numbers, most_rows if self._may_count else 0)

    @cached_property
    def counter_place(self) -> int | None:
        """Which run of digits counts the rows, if any; -1 is the last."""
        if self.values.dtype != object or not self.are_mostly(DIGITS.search):
            return None
        runs = [DIGITS.findall(text[-_LONGEST_ID:]) for text in self.texts]
        # Serial strings that never repeat are of no use even as a last resort.
        most_rows = ROWS_OF_A_COUNT if self._may_count else 1
        for place in range(-1, -_MOST_RUNS - 1, -1):
            numbers = [
                float(own[place]) if len(own) >= -place else np.nan for own in runs
            ]
            if is_counter(self.name, np.array(numbers)[self.indices], most_rows):
                return place
        return None

    def zones(self) -> FloatArray:
        """1 for a value with a time zone, 0 for a time without one, and else NaN."""
        if self.values.dtype.kind != "M":
            return np.array(
                [
                    each.has_zone if each and (each.has_zone or ":" in text) else np.nan
                    for each, text in zip(self.moments, self.texts, strict=True)
                ],
                np.float64,
            )
        zones = np.full(len(self.values) + 1, float(has_time_zone(self._series)))
        if not self.is_typed:
            zones[self.indices] = [
                getattr(t, "tzinfo", None) is not None for t in self.raw
            ]
        zones[-1] = np.nan
        return zones

    def saveable(self, row: int) -> Value:
        """A row's cell, as an object that is safe to load; None for a gap."""
        if self.indices[row] < 0:
            return None
        if self.values.dtype.kind in "mM":
            return self.values[self.indices[[row]]]
        cell = as_builtin(self.raw[[row]].tolist()[0])
        if isinstance(cell, list | tuple | np.ndarray):
            return np.asarray(cell, object).tolist()
        return cell if type(cell) in (str, bool, int, float) else as_text(cell)

    def error(self, is_at_fault: BoolArray, holds: str, advice: str) -> ValueError:
        """Names the first row that has one of these distinct values."""
        row = int(is_at_fault[self.indices].argmax())
        text = self.texts[self.indices[row]].strip()
        return ValueError(
            f"The feature {self.name!r} holds {holds}, but {text[:80]!r} in row {row} "
            f"cannot be read. {advice}"
        )


def _is_lone_gap(cell: Value) -> bool:
    return not isinstance(cell, np.ndarray) and is_missing(cell)
