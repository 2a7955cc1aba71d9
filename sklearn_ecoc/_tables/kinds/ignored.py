"""Features that give no view, each for a reason."""

from dataclasses import dataclass
from typing import ClassVar

from ..._runtime.types import IntArray
from ..cells import Cells
from ..clues import ID_SHARE, is_named_as_id
from ..table import Views
from .base import FeatureReader
from .number import count_rests, holds_numbers

# With more rows for each number, it is worth knowing as a level.
_MOST_ROWS_OF_A_COUNT = 4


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


class NumberedId(Ignored):
    reason = "it is a saved index or an id"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        return _are_numbered(cells) and is_named_as_id(cells.name, cells.numbers)


class Counter(Ignored):
    """In a file that is sorted by class, it would give the label away."""

    reason = "it counts the rows"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        return _are_numbered(cells) and cells.rows_per_count <= _MOST_ROWS_OF_A_COUNT


class Identifier(Ignored):
    reason = "its strings hardly repeat, and do not tell the class"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        return not cells.is_categorical and cells.n_levels >= ID_SHARE * len(cells)


def _are_numbered(cells: Cells) -> bool:
    """Whether a number is all that tells the values apart."""
    return holds_numbers(cells) and (cells.is_typed or count_rests(cells) == 1)
