"""Free text, tags, and one-word strings whose characters tell the class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._runtime.types import IntArray, Value
from ..cells import Cells
from ..clues import characters_tell
from ..levels import Levels
from ..spellings.words import TAG_MARK, count_words, hash_text, without_digits
from ..table import Views
from .base import FeatureReader

# Values of several words are free text if there are more distinct ones than this.
_MOST_LEVELS = 255
# A text is a level too if so many rows have it.
_LEAST_ROWS = 10
_SEVERAL = 1.5
# The start of a text is enough to count its words.
_N_CHARACTERS = 500


@dataclass(kw_only=True)
class Text(FeatureReader):
    kind = "text"

    levels: Levels
    """Its often repeated values."""
    are_tags: bool = False
    counter_place: int | None = None
    """A run of digits that counts the rows, and would give away sorted labels."""

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.is_categorical or cells.values.dtype != object or not cells.n_present:
            return False
        if _are_tags(cells):
            return True
        n_words = [count_words(text[:_N_CHARACTERS]) for text in cells.some_texts]
        if np.mean(n_words) >= _SEVERAL:
            return cells.n_levels > _MOST_LEVELS or not cells.do_repeat
        if cells.do_repeat:
            return False
        rows = ~cells.is_gap[cells.indices]
        places, hashes = cells.indices[rows], np.array([*map(hash_text, cells.texts)])
        texts = [without_digits(text, cells.counter_place) for text in cells.texts]
        return characters_tell([texts[at] for at in places], y[rows], hashes[places])

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        reader = cls(name=cells.name, levels=Levels({}, {}), are_tags=_are_tags(cells))
        if any(map(str.isalpha, "".join(cells.some_texts))):
            reader.counter_place = cells.counter_place
        reader.levels = Levels.learn(
            reader._texts(cells), cells.indices, y, _LEAST_ROWS
        )
        return reader

    def read(self, cells: Cells) -> Views:
        texts = self._texts(cells)
        return Views(
            codes=[
                own.codes(texts)[cells.indices] for own in self.level_views.values()
            ],
            texts=[np.array(texts, object)[cells.indices]],
            is_gap=cells.is_gap[cells.indices],
        )

    def _texts(self, cells: Cells) -> list[str]:
        texts = [without_digits(text, self.counter_place) for text in cells.texts]
        return [TAG_MARK.sub(" ", t).strip() for t in texts] if self.are_tags else texts

    def typical(self, cells: Cells, views: Views) -> tuple[Value, Views]:
        return "", self.read(Cells(self.name, np.array([""], object)))

    @property
    def level_views(self) -> dict[str, Levels]:
        return {"_level": self.levels} if self.levels.by_meaning else {}

    @property
    def remarks(self) -> list[str]:
        remarks = ["it holds tags"] if self.are_tags else []
        return remarks + ["a counter in it is left out"] * (
            self.counter_place is not None
        )


def _are_tags(cells: Cells) -> bool:
    counts = [len(TAG_MARK.findall(t[:_N_CHARACTERS])) for t in cells.some_texts]
    return bool(counts) and 1 + np.mean(np.minimum(counts, 2)) >= _SEVERAL
