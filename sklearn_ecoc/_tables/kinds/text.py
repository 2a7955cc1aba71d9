"""Free text, tags, and one-word strings whose characters tell the class."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..._runtime.types import IntArray
from ..cells import Cells
from ..clues import characters_tell, is_named_as_id, rows_per_count
from ..levels import Levels
from ..spellings.words import TAG_MARK, count_words, hash_text
from ..table import Views
from .base import FeatureReader

# Values of several words are free text if there are more distinct ones than this.
_MOST_LEVELS = 255
# A text is a level too if so many rows have it.
_LEAST_ROWS = 10
_SEVERAL = 1.5
_LAST_NUMBER = re.compile(r"\d{1,15}(?=\D*$)")
# The start of a text is enough to count its words.
_N_CHARACTERS = 500


@dataclass(kw_only=True)
class Text(FeatureReader):
    kind = "text"

    levels: Levels
    """Its often repeated values."""
    are_tags: bool = False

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
        texts = np.array(_without_counter(cells), object)[places].tolist()
        return characters_tell(texts, y[rows], hashes[places])

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        are_tags = _are_tags(cells)
        levels = Levels.learn(_texts(cells, are_tags), cells.indices, y, _LEAST_ROWS)
        return cls(name=cells.name, levels=levels, are_tags=are_tags)

    def read(self, cells: Cells) -> Views:
        texts = _texts(cells, self.are_tags)
        return Views(
            codes=[
                own.codes(texts)[cells.indices] for own in self.level_views.values()
            ],
            texts=[np.array(texts, object)[cells.indices]],
            is_gap=cells.is_gap[cells.indices],
        )

    def typical(self, cells: Cells, views: Views) -> tuple[Any, Views]:
        return "", self.read(Cells(self.name, np.array([""], object)))

    @property
    def level_views(self) -> dict[str, Levels]:
        return {"_level": self.levels} if self.levels.by_meaning else {}

    @property
    def remarks(self) -> list[str]:
        return ["it holds tags"] if self.are_tags else []


def _are_tags(cells: Cells) -> bool:
    counts = [len(TAG_MARK.findall(t[:_N_CHARACTERS])) for t in cells.some_texts]
    return bool(counts) and 1 + np.mean(np.minimum(counts, 2)) >= _SEVERAL


def _texts(cells: Cells, are_tags: bool) -> list[str]:
    return (
        [TAG_MARK.sub(" ", text) for text in cells.texts] if are_tags else cells.texts
    )


def _without_counter(cells: Cells) -> list[str]:
    """The strings, without a last number that would give away sorted labels."""
    texts = [text[:_N_CHARACTERS] for text in cells.texts]
    found = [m[0] if (m := _LAST_NUMBER.search(text)) else "nan" for text in texts]
    numbers = np.array([*map(float, found)])[cells.indices]
    if is_named_as_id(cells.name, numbers) or rows_per_count(numbers) < np.inf:
        return [_LAST_NUMBER.sub("", text) for text in texts]
    return texts
