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
from .._runtime.types import BoolArray, FloatArray, IntArray
from .clues import rows_per_count
from .spellings.amounts import Amount, parse_amount
from .spellings.dates import Moment, parse_moment
from .spellings.words import GAPS, as_text, folded

#: A feature is of a kind if this share of its distinct values can be read as such.
MOSTLY = 0.8


class Cells:
    """Lists and arrays have an entry for each distinct value, and a last one for a gap.

    Indexing one by ``indices`` gives an entry for each row.
    """

    def __init__(self, name: Any, series: Any, *, may_count: bool = True) -> None:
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
    def some_texts(self) -> list[str]:
        """Enough of the distinct values for a first look, whatever the rows' order."""
        present = sorted(np.array(self.texts, object)[~self.is_gap])
        return [present[at].strip() for at in sample_of(np.arange(len(present)), 200)]

    def are_mostly(self, test: Callable[[str], Any]) -> bool:
        passed = [bool(test(text)) for text in self.some_texts]
        return bool(passed) and sum(passed) >= MOSTLY * len(passed)

    @cached_property
    def amounts(self) -> list[Amount | None]:
        return [parse_amount(text.strip()) for text in self.texts]

    @cached_property
    def moments(self) -> list[Moment | None]:
        return [parse_moment(text.strip()) for text in self.texts]

    @cached_property
    def numbers(self) -> FloatArray:
        """Each row's number, if a point is the decimal mark; NaN if it has none."""
        if self.raw.dtype.kind in "biuf":
            return self.raw.astype(np.float64)
        if self.values.dtype.kind in "biuf":
            return np.append(self.values.astype(np.float64), np.nan)[self.indices]
        found = [amount.by_point if amount else np.nan for amount in self.amounts]
        return np.array(found)[self.indices]

    @cached_property
    def rows_per_count(self) -> float:
        """How many rows share a number if it counts something, and else infinity."""
        return rows_per_count(self.numbers) if self._may_count else np.inf

    def zones(self) -> BoolArray:
        """Whether each row that has a time has a time zone."""
        if self.is_typed:
            has_zone = np.full(len(self), has_time_zone(self._series))
            return has_zone[self.raw == self.raw]
        if self.values.dtype.kind == "M":
            times = self.raw[self.indices >= 0]
            return np.array([getattr(at, "tzinfo", None) is not None for at in times])
        return np.array([each.has_zone for each in self.moments if each], bool)

    def saveable(self, row: int) -> Any:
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
            f"cannot be read as one. {advice}"
        )


def _is_lone_gap(cell: Any) -> bool:
    return not isinstance(cell, np.ndarray) and is_missing(cell)
