"""What each way to read a feature declares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np

from ..._runtime.types import IntArray, Name, Value
from ..cells import Cells
from ..levels import Levels
from ..table import Views

Kind: TypeAlias = Literal["number", "category", "date", "text", "vector", "ignored"]


@dataclass(kw_only=True)
class FeatureReader(ABC):
    kind: ClassVar[Kind]

    name: Name
    typical_cell: Value = None
    """A typical training value, as it was given; None for a gap."""
    has_gaps: bool = False
    names_subjects: bool = False
    """Whether it names a subject such as a patient, of whom new ones keep coming."""
    unusual: str = ""
    """What its training rows seldom had, so that a batch full of it is suspect."""

    @classmethod
    @abstractmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        """Whether a feature that no earlier kind has taken is of this one."""

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        return cls(name=cells.name)

    @abstractmethod
    def read(self, cells: Cells) -> Views:
        """The views of any rows."""

    def typical(self, cells: Cells, views: Views) -> tuple[Value, Views]:
        """A typical training value, as it was given and as it is read."""
        row = self._typical_row(cells, views)
        return cells.saveable(row), views.of_row(row)

    def _typical_row(self, cells: Cells, views: Views) -> int:
        """One with the commonest value."""
        _, firsts, counts = np.unique(
            cells.indices, return_index=True, return_counts=True
        )
        return int(firsts[counts.argmax()])

    @property
    def number_suffixes(self) -> list[str]:
        """What follows the feature's name in the name of each of its numbers."""
        return []

    @property
    def level_views(self) -> dict[str, Levels]:
        """The levels behind each of its codes, by what follows the feature's name."""
        return {}

    @property
    def remarks(self) -> list[str]:
        """What its kind does not say: what else is read, or why nothing is."""
        return []
