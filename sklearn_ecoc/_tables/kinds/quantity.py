"""What numbers, durations and dates share: a value, and a level for all else."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..._runtime.types import FloatArray, IntArray
from ..cells import Cells
from ..levels import COMMONEST, RARE, Levels
from ..table import Views
from .base import FeatureReader

#: Ends a message about a value that cannot be read.
IF_LEVELS = "If the values are levels, give the feature as 'category' in feature_kinds."


class Parsed(NamedTuple):
    """An entry for each distinct value, and a last one for a gap."""

    values: FloatArray
    rests: list[str] | None = None
    """What stands around each value, if anything can."""


@dataclass(kw_only=True)
class Quantity(FeatureReader):
    #: What messages call its values.
    plural: ClassVar[str]

    rests: Levels | None = None
    """Units and stray words. If its type ruled them out at fit, they are errors."""

    @abstractmethod
    def _parse(self, cells: Cells) -> Parsed:
        """With NaN for a gap or a stray."""

    def _learn_spelling(self, cells: Cells) -> None:
        """Learn what ``_parse`` needs to know."""

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        reader = cls(name=cells.name, rests=None if cells.is_typed else Levels({}, {}))
        reader._learn_spelling(cells)
        if not cells.is_typed:
            rests = _rests(cells, reader._parse(cells))
            distinct, places = np.unique(np.array(rests, object), return_inverse=True)
            rows = ~cells.is_gap[cells.indices]
            places = places[cells.indices[rows]]
            reader.rests = Levels.learn(distinct.tolist(), places, y[rows])
            # A gap, or a bare number among amounts, says nothing new about the unit.
            reader.rests.by_meaning.setdefault("", COMMONEST)
        return reader

    def read(self, cells: Cells) -> Views:
        parsed = self._parse(cells)
        values = parsed.values[cells.indices]
        views = Views([values], is_gap=np.isnan(values))
        if self.rests is None and parsed.rests is None:
            return views
        rests = _rests(cells, parsed)
        if self.rests is None or cells.is_typed:
            if any(rests):
                advice = (
                    "Correct it or make it a gap, and convert any units and decimal "
                    f"marks. {IF_LEVELS}"
                )
                raise cells.error(np.array([*map(bool, rests)]), self.plural, advice)
            if self.rests is None:
                return views
        codes = self.rests.codes(rests)[cells.indices]
        shown = [codes] if self._has_rests() else []
        return views._replace(codes=shown, is_new=codes == RARE)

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
