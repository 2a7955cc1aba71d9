"""Lists or arrays of numbers, all of one length."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np

from ..._runtime.chunks import sample_of
from ..._runtime.types import FloatArray, IntArray, Value
from ..cells import MOSTLY, Cells
from ..spellings.words import GAPS, as_text, folded
from ..table import Views
from .base import FeatureReader

_NO_VECTOR = np.empty(0)


@dataclass(kw_only=True)
class Vector(FeatureReader):
    kind = "vector"

    length: int
    has_strays: bool
    """Whether some training vectors had another length. They are gaps."""

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.is_typed or cells.is_categorical:
            return False
        present = [cell for cell in cells.raw if _may_be_present(cell)]
        some = [present[at] for at in sample_of(np.arange(len(present)))]
        lengths = [len(_as_vector(cell)) for cell in some]
        length = _usual(lengths)
        return length > 1 and lengths.count(length) >= MOSTLY * len(lengths)

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        lengths = [len(_as_vector(cell)) for cell in cells.raw]
        length = max(_usual(lengths), 1)
        has_strays = bool(set(lengths) - {0, length})
        return cls(name=cells.name, length=length, has_strays=has_strays)

    def read(self, cells: Cells) -> Views:
        numbers, lengths = np.full((len(cells), self.length), np.nan), []
        for own, cell in zip(numbers, cells.raw, strict=True):
            lengths.append(len(vector := _as_vector(cell)))
            if len(vector) == self.length:
                own[:] = vector
        if not self.has_strays and (others := set(lengths) - {0, self.length}):
            raise ValueError(
                f"The feature {self.name!r} holds vectors of {self.length} numbers, "
                f"but row {lengths.index(min(others))} has {min(others)}."
            )
        return Views(
            list(numbers.T), is_gap=np.array(lengths) != self.length, is_vector=True
        )

    def typical(self, cells: Cells, views: Views) -> tuple[Value, Views]:
        """The training vector that is nearest to their mean."""
        vectors = np.nan_to_num(np.array(views.numbers).T, posinf=0, neginf=0)
        with np.errstate(over="ignore", invalid="ignore"):
            distances = abs(vectors - vectors.mean(axis=0)).sum(axis=1)
        row = int(np.where(views.is_gap, np.inf, distances).argmin())
        cell = cells.raw[row]
        cell = str(cell) if isinstance(cell, str) else vectors[row].tolist()
        return cell, views.of_row(row)

    @property
    def number_suffixes(self) -> list[str]:
        return [f"_{at}" for at in range(self.length)]

    @property
    def remarks(self) -> list[str]:
        return [f"it holds {self.length} numbers"]


def _may_be_present(cell: Value) -> bool:
    if isinstance(cell, list | tuple | np.ndarray):
        return len(cell) > 0
    return isinstance(cell, str | bytes) and folded(as_text(cell[:20])) not in GAPS


def _usual(lengths: list[int]) -> int:
    """The commonest length of those cells that are vectors; 0 if none is."""
    counts = Counter(filter(None, lengths))
    return max(sorted(counts), key=counts.__getitem__, default=0)


def _as_vector(cell: Value) -> FloatArray:
    """A cell's numbers, also as JSON or as NumPy prints them; none for another cell."""
    if isinstance(cell, str | bytes):
        text = as_text(cell).strip()
        # Without the space, (1,200.50) is an accountant's debit.
        if text[:1] + text[-1:] == "[]" or (
            text[:1] + text[-1:] == "()" and ", " in text
        ):
            words = text[1:-1].replace("null", "nan").replace(",", " ").split()
            with suppress(ValueError):
                return np.array(words, np.float64)
    elif isinstance(cell, list | tuple | np.ndarray) and len(cell):
        with suppress(ValueError, TypeError):
            if isinstance(cell[0], Real | np.bool_ | None):
                return np.asarray(cell, np.float64)
    return _NO_VECTOR
