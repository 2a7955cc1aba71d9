"""How like a blend's training rows a row is, in its dense features and its words."""

from dataclasses import dataclass
from string import punctuation
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .._members.base import FittedMember
from .._members.subclasses.duels import SubclassDuels, as_features
from .._members.subclasses.member import SubclassMember
from .._members.subclasses.typicality import Typicality
from .._members.task import Task
from .._runtime.chunks import sample_of
from .._runtime.types import FloatArray, IntArray
from .._tables.encoders import DenseEncoder
from .._tables.spellings.words import hash_text, split_at_spaces

_N_TEXTS = 20_000
# A text is ordinary if this share of the training texts had no more unknown words.
_ORDINARY = 0.995
# What a text of unknown words loses, which is far more than any ordinary row does.
_WHOLLY_UNKNOWN = 100.0


def learn_typicality(
    task: Task, kept: list[FittedMember], date_parts: IntArray
) -> tuple[DenseEncoder, Typicality] | None:
    """What tells typical rows of a table, whichever members were kept."""
    if SubclassMember.lacks(task):
        return None
    # Every new row is later, and may be of a season that training did not reach.
    calendar = np.flatnonzero((date_parts == 0) | (date_parts == 1))
    for member in kept:
        if isinstance(member, SubclassDuels) and not len(calendar):
            return task.dense_encoder, member.typicality
    data = SubclassMember.candidate(task).member.training_data(task.data.rows_to_fit())
    X = as_features(data.X)
    X[:, calendar] = 0
    return task.dense_encoder, Typicality.learn(X, data.y, data.weights)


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
        return _WHOLLY_UNKNOWN * (excess / (1 - self.ordinary_share or 1)) ** 4


def _words(texts: NDArray[np.object_]) -> tuple[IntArray, NDArray[np.uint32]]:
    """The row and the hash of each distinct word of each text."""
    found = [
        {
            hash_text(word.strip(punctuation))
            for word in split_at_spaces(text.casefold())
        }
        for text in texts
    ]
    rows = np.repeat(np.arange(len(found)), [*map(len, found)])
    return rows, np.array([word for own in found for word in own], np.uint32)


def _shares(rows: IntArray, is_unknown: NDArray[np.bool_], n_rows: int) -> FloatArray:
    n_words = np.bincount(rows, minlength=n_rows)
    return np.bincount(rows, is_unknown, n_rows) / np.maximum(n_words, 1)
