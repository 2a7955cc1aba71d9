"""Levels."""

from dataclasses import dataclass
from typing import Self

from ..._runtime.types import IntArray
from ..cells import Cells
from ..levels import COMMONEST, RARE, Levels
from ..table import Views
from .base import FeatureReader


@dataclass(kw_only=True)
class Category(FeatureReader):
    kind = "category"

    levels: Levels

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        return True

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        return cls(name=cells.name, levels=Levels.learn(cells.texts, cells.indices, y))

    def read(self, cells: Cells) -> Views:
        codes = self.levels.codes(cells.texts)[cells.indices]
        is_gap = cells.is_gap[cells.indices]
        return Views(codes=[codes], is_gap=is_gap, is_new=codes == RARE)

    def _typical_row(self, cells: Cells, views: Views) -> int:
        return int((views.codes[0] == COMMONEST).argmax())

    @property
    def level_views(self) -> dict[str, Levels]:
        return {"": self.levels}
