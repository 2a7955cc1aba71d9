"""Score rows of a raw table that lie between a baseline and a sample.

X is read once, and its rows are mixed as they were read.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import gen_batches

from .._runtime.types import BoolArray, FloatArray, IntArray, Name, Rows, Sparse
from .._tables.mixing import as_cells_of_one_row, mix_rows
from .._tables.reader import TableReader
from .._tables.spellings.words import word_pattern
from .._tables.table import Table
from ._shapley import Mixtures

_ROWS_AT_ONCE, _VALUES_OF_A_TEXT = 4096, 256


class _StandIns(NamedTuple):
    """What takes the place of a sample's features: one row, or one for each."""

    table: Table
    cells: dict[Name, NDArray[Any]]
    """The same as they were given, by name."""


@dataclass
class TableModel:
    reader: TableReader
    X: Rows
    score: Callable[[Table, Rows], FloatArray]
    """From rows as they were read, and as they were given."""
    needs_cells: bool = False
    """Whether a member of the user's own reads X, and may heed any feature."""

    @cached_property
    def table(self) -> Table:
        return self.reader.read(self.X)

    def feature_mixtures(self, background: Rows) -> list[Mixtures]:
        """One for each row of the background, or else one for the typical row."""
        if background is None:
            return [self._against(self._typical)]
        table = self.reader.read(background)
        cells = self.reader.raw_cells(background) if self.needs_cells else {}
        return [
            self._against(
                _StandIns(table[rows], {n: own[rows] for n, own in cells.items()})
            )
            for rows in gen_batches(len(table), 1)
        ]

    def word_mixtures(self, number: int) -> tuple[Mixtures, list[str]]:
        """Samples with some words of one of their texts left out, and those words."""
        pattern, texts = re.compile(word_pattern()), self.table.texts[:, number]
        found = [{word.lower() for word in pattern.findall(text)} for text in texts]
        words = sorted(set().union(*found))
        places = {word: at for at, word in enumerate(words)}
        indices = np.array([places[w] for own in found for w in sorted(own)], np.intp)
        entries = np.ones(len(indices), bool), indices, np.cumsum([0, *map(len, found)])
        at = self.table.owners["texts"][number]
        feature = self.reader.features[at]

        def only(text: str, kept: IntArray) -> str:
            wanted = {words[place] for place in kept}
            return pattern.sub(lambda m: m[0] if m[0].lower() in wanted else "", text)

        def scores(samples: IntArray, masks: Sparse) -> FloatArray:
            kept = np.split(masks.indices, masks.indptr[1:-1])
            shorter, table = [*map(only, texts[samples], kept)], self.table[samples]
            table.texts[:, number] = shorter
            for levels in feature.level_views.values():
                table.codes[:, table.owners["codes"] == at] = levels.codes(shorter)[
                    :, None
                ]
            cells = self._typical.cells | {feature.name: np.array(shorter, object)}
            keeps = np.arange(self.reader.n_features) != at
            return self._mixed(
                samples, np.tile(keeps, (len(samples), 1)), _StandIns(table, cells)
            )

        differs = sparse.csr_array(entries, (len(texts), len(words)))
        return Mixtures(differs, scores, _VALUES_OF_A_TEXT), words

    @cached_property
    def _typical(self) -> _StandIns:
        cells = {
            f.name: as_cells_of_one_row(f.typical_cell) for f in self.reader.features
        }
        return _StandIns(self.reader.typical, cells)

    def _against(self, baseline: _StandIns) -> Mixtures:
        n_features, order = self.reader.n_features, self.reader.order
        differs = np.full((len(self.table), n_features), self.needs_cells)
        for part, features in self.table.owners.items():
            own, other = getattr(self.table, part), getattr(baseline.table, part)
            are_gaps = (own != own) & (other != other)
            np.logical_or.at(differs.T, features, ((own != other) & ~are_gaps).T)

        def scores(samples: IntArray, masks: Sparse) -> FloatArray:
            parts = gen_batches(len(samples), _ROWS_AT_ONCE)
            return np.vstack(
                [self._mixed(samples[p], masks[p].toarray(), baseline) for p in parts]
            )

        # In the reader's order, so that the result does not depend on the order in X.
        order = order + sorted(set(range(n_features)).difference(order))
        ordered = sparse.csr_array(differs[:, order])
        entries = (ordered.data, np.array(order)[ordered.indices], ordered.indptr)
        return Mixtures(sparse.csr_array(entries, differs.shape), scores, n_features)

    def _mixed(self, rows: IntArray, keeps: BoolArray, others: _StandIns) -> FloatArray:
        own = self.table[rows]
        parts: dict[str, Any] = {
            part: np.where(
                keeps[:, features], getattr(own, part), getattr(others.table, part)
            )
            for part, features in own.owners.items()
        }
        X = None
        if self.needs_cells:
            X = mix_rows(self.reader.as_at_fit(self.X), others.cells, rows, keeps)
        return self.score(replace(own, **parts), X)
