"""How like a blend's training rows a row is, in its dense features and its words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .._members.base import FittedMember
from .._members.subclasses.duels import SubclassDuels, as_features
from .._members.subclasses.member import SubclassMember
from .._members.subclasses.typicality import Typicality
from .._members.task import Task
from .._runtime.chunks import sample_of
from .._runtime.types import BoolArray, FloatArray, IntArray
from .._tables.encoders import DenseEncoder
from .._tables.reader import TableReader
from .._tables.spellings.words import hash_words

# A year, 202403, 20240331, and the seconds or milliseconds since 1970.
_TIMES = ((1900, 2100), (1900e2, 2100e2), (1900e4, 2100e4), (8e8, 3e9), (8e11, 3e12))
_N_TEXTS = 20_000
# A text counts as having so many more known words, since one odd word says little.
_N_KNOWN = 2
# A text is ordinary if this share of the training texts had no more unknown words.
_ORDINARY = 0.995
# What a text of unknown words loses, which is far more than any ordinary row does.
_WHOLLY_UNKNOWN = 100.0


def learn_typicality(
    task: Task, kept: list[FittedMember], reader: TableReader
) -> tuple[DenseEncoder, Typicality] | None:
    """What tells typical rows of a table, whichever members were kept."""
    if SubclassMember.lacks(task):
        return None
    # Every new row is later, and may be of a season that training did not reach.
    is_of_a_date = reader.numbers_named("date", "", "_day_of_year")
    calendar = np.flatnonzero(is_of_a_date | _are_times(task.table.numbers))
    for member in kept:
        if isinstance(member, SubclassDuels) and not len(calendar):
            return task.dense_encoder, member.typicality
    data = SubclassMember.candidate(task).member.training_data(task.data.rows_to_fit())
    X = as_features(data.X)
    X[:, calendar] = 0
    return task.dense_encoder, Typicality.learn(X, data.y, data.weights)


def _are_times(numbers: FloatArray) -> BoolArray:
    """Whether each feature lies where only a time that is written as a number would."""
    lows, highs = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return np.any([(low <= lows) & (highs <= high) for low, high in _TIMES], axis=0)


@dataclass
class KnownWords:
    """The words of one text feature."""

    hashes: NDArray[np.uint32]
    ordinary_share: float
    """The highest share of unknown words that is no surprise."""

    @classmethod
    def learn(cls, texts: NDArray[np.object_]) -> Self:
        some = texts[sample_of(np.arange(len(texts)), _N_TEXTS)]
        rows, words = _words(some)
        hashes, places, counts = np.unique(
            words, return_inverse=True, return_counts=True
        )
        # To each training text, a word is unknown if no other text has it.
        shares = _shares(rows, counts[places] == 1, len(some))
        return cls(hashes, float(np.quantile(shares, _ORDINARY)))

    def surprise(self, texts: NDArray[np.object_]) -> FloatArray:
        """0 for an ordinary text, and steeply more as its words are unknown."""
        rows, words = _words(texts)
        shares = _shares(rows, ~np.isin(words, self.hashes), len(texts))
        excess = np.maximum(shares - self.ordinary_share, 0)
        return _WHOLLY_UNKNOWN * (excess / (1 - self.ordinary_share)) ** 4


def _words(texts: NDArray[np.object_]) -> tuple[IntArray, NDArray[np.uint32]]:
    """The row and the hash of each distinct word of each text."""
    found = [*map(hash_words, texts)]
    rows = np.repeat(np.arange(len(found)), [*map(len, found)])
    return rows, np.array([word for own in found for word in own], np.uint32)


def _shares(rows: IntArray, is_unknown: BoolArray, n_rows: int) -> FloatArray:
    n_words = np.bincount(rows, minlength=n_rows)
    return np.bincount(rows, is_unknown, n_rows) / (n_words + _N_KNOWN)
