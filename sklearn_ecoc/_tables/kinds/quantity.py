"""What numbers, durations and dates share: a value, and a level for all else."""

from abc import abstractmethod
from dataclasses import dataclass, field
from itertools import compress
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..._runtime.types import BoolArray, FloatArray, IntArray
from ..cells import Cells
from ..levels import COMMONEST, RARE, Levels
from ..spellings.conventions import CLEAR_LEAD
from ..table import Views
from .base import FeatureReader

_IF_LEVELS = (
    "If the values are levels, give the feature as 'category' in feature_kinds."
)
_ON_STRAYS = "Correct it or make it a gap, and convert any units and decimal marks."


class Parsed(NamedTuple):
    """An entry for each distinct value, and a last one for a gap."""

    values: FloatArray
    rests: list[str] | None = None
    """What stands around each value, if anything can."""
    doubts: tuple[tuple[BoolArray, str], ...] = ()
    """Values that might be misread, with the reason and the way out."""


@dataclass(kw_only=True)
class Quantity(FeatureReader):
    #: What messages call its values.
    plural: ClassVar[str]

    rests: Levels | None = None
    """Units and stray words. If its type ruled them out at fit, they are errors."""
    odd_values: set[str] = field(default_factory=set)
    """The few training values that were in doubt. They are strays, and not errors."""

    @abstractmethod
    def _parse(self, cells: Cells) -> Parsed:
        """With NaN for a gap or a stray."""

    def _learn_spelling(self, cells: Cells) -> None:
        """Learn what ``_parse`` needs to know."""

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        reader = cls(name=cells.name, rests=None if cells.is_typed else Levels({}, {}))
        reader._learn_spelling(cells)
        if cells.is_typed:
            return reader
        for is_in_doubt, _ in reader._parse(cells).doubts:
            if CLEAR_LEAD * is_in_doubt.sum() <= len(is_in_doubt):
                reader.odd_values |= set(compress(cells.texts, is_in_doubt))
        rests = np.array(_rests(cells, reader._checked(cells)), object)
        distinct, places = np.unique(rests, return_inverse=True)
        rows = ~cells.is_gap[cells.indices]
        places = places[cells.indices[rows]]
        reader.rests = Levels.learn(distinct.tolist(), places, y[rows])
        # A gap, or a bare number among amounts, says nothing new about the unit.
        reader.rests.by_meaning.setdefault("", COMMONEST)
        return reader

    def read(self, cells: Cells) -> Views:
        parsed = self._checked(cells)
        values, rests = parsed.values[cells.indices], _rests(cells, parsed)
        if (self.rests is None or cells.is_typed) and any(rests):
            raise self._error(cells, np.array([*map(bool, rests)]), _ON_STRAYS)
        if self.rests is None:
            return Views([values], is_gap=np.isnan(values))
        codes = self.rests.codes(rests)[cells.indices]
        shown = [codes] if self._has_rests() else []
        return Views([values], shown, is_gap=np.isnan(values), is_new=codes == RARE)

    def _checked(self, cells: Cells) -> Parsed:
        parsed = self._parse(cells)
        is_odd = np.zeros(len(parsed.values), bool)
        if self.odd_values:
            is_odd = np.array([text in self.odd_values for text in cells.texts])
        for is_in_doubt, why in parsed.doubts:
            if (is_at_fault := is_in_doubt & ~is_odd).any():
                raise self._error(cells, is_at_fault, why)
        return parsed._replace(values=np.where(is_odd, np.nan, parsed.values))

    def _error(self, cells: Cells, is_at_fault: BoolArray, why: str) -> ValueError:
        return cells.error(is_at_fault, self.plural, f"{why} {_IF_LEVELS}")

    def _has_rests(self) -> bool:
        return self.rests is not None and len(self.rests) > 1

    def _typical_row(self, cells: Cells, views: Views) -> int:
        """One with the lower median, or a gap if most are."""
        order = np.argsort(views.numbers[0], kind="stable")
        n_present = int(np.sum(~np.isnan(views.numbers[0])))
        return int(order[-1 if 2 * n_present < len(order) else (n_present - 1) // 2])

    @property
    def number_suffixes(self) -> list[str]:
        return [""]

    @property
    def level_views(self) -> dict[str, Levels]:
        return {"_rest": self.rests} if self.rests and self._has_rests() else {}

    @property
    def remarks(self) -> list[str]:
        return ["its units and stray words are levels"] if self._has_rests() else []


def _rests(cells: Cells, parsed: Parsed) -> list[str]:
    """A stray is all rest."""
    if parsed.rests is None:
        return [""] * len(parsed.values)
    is_stray = np.isnan(parsed.values) & ~cells.is_gap
    return [
        text if stray else rest
        for text, rest, stray in zip(cells.texts, parsed.rests, is_stray, strict=True)
    ]
