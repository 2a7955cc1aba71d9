"""Features that give no view, each for a reason."""

from dataclasses import dataclass
from typing import ClassVar

from ..._runtime.types import IntArray
from ..cells import Cells
from ..clues import ID_SHARE, ROWS_OF_A_COUNT
from ..spellings.amounts import parse_number
from ..spellings.words import folded, without_digits
from ..table import Views
from .base import FeatureReader


@dataclass(kw_only=True)
class Ignored(FeatureReader):
    kind = "ignored"
    reason: ClassVar[str] = "feature_kinds says so"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        return False

    def read(self, cells: Cells) -> Views:
        return Views()

    @property
    def remarks(self) -> list[str]:
        return [self.reason]


class Uninformative(Ignored):
    """This shows only once a feature has been read as another kind."""

    reason = "it is constant or empty, or none of its values repeats"


class Counter(Ignored):
    """In a file that is sorted by class, it would give the label away."""

    reason = "it counts the rows, or is a numbered id"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.is_categorical:
            return False
        if cells.is_numeric or cells.are_mostly(lambda t: parse_number(t) is not None):
            return cells.counts_up(ROWS_OF_A_COUNT)
        if (place := cells.counter_place) is None:
            return False
        rests = [folded(without_digits(text, place)) for text in cells.some_texts]
        return max(map(rests.count, set(rests))) >= ID_SHARE * len(rests)


class Identifier(Ignored):
    reason = "its strings hardly repeat, and do not tell the class"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        return not cells.is_categorical and cells.n_levels >= ID_SHARE * len(cells)
