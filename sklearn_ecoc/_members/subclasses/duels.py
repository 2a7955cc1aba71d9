"""Fitted sub-classes and their duels, and the summaries that they give."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from ..._columns.columns import Columns
from ..._runtime.nearest import (
    PointSearch,
    distance_chunks,
    take_nearest,
    to_distances,
)
from ..._runtime.types import FloatArray, IntArray, Rows
from ...codes._code import Code
from ...decoding._summaries import distance_summary, duel_summaries
from ..base import FittedMember
from .rescaling import Rescaling, is_wide, rounded
from .splitting import pair_keys
from .typicality import Points, Typicality

# Beyond so many, single precision is worth its errors.
_MANY_EXEMPLARS = 5000
# Up to so many sub-classes, a table of all their pairs is small.
_MOST_TABULATED = 2000


@dataclass
class SubclassDuels(FittedMember):
    """The sub-classes are the rows of ``code``, level after level."""

    n_classes: int
    shortlist: int
    rescaling: Rescaling
    levels: list[Points]
    exemplars: Points
    code: Code
    columns: Columns
    margin_scale: float
    reads_clipped: bool
    """Whether the columns take X within the rescaling's limits, or as it was given."""

    @property
    def pairs(self) -> IntArray:
        """Each column's two sub-classes, the positive one first."""
        return self.code.entries.indices.reshape(-1, 2)

    @property
    def known_classes(self) -> IntArray:
        return np.unique(self.levels[0].classes)

    @property
    def row_size(self) -> int:
        # Its summaries, and the duels on its shortlist.
        return 5 * len(self.levels) * self.n_classes + self.shortlist**2

    @property
    def min_rows(self) -> int:
        return max(512, self.columns.store.min_rows)

    @cached_property
    def typicality(self) -> Typicality:
        """By the exemplars or, without any, by the centres of the finest level."""
        finest = max(self.levels, key=lambda level: len(level.classes))
        has_exemplars = len(self.exemplars.classes) > 0
        return Typicality(self.rescaling, self.exemplars if has_exemplars else finest)

    def summaries(self, X: Rows) -> FloatArray:
        """Four summaries for each level, and one for the exemplars if there are any."""
        features = as_features(X)
        Z, start = rounded(self.rescaling(features)), 0
        X = self.rescaling.clipped(features) if self.reads_clipped else X
        *of_levels, (search, known, starts) = self._searches
        summaries: list[FloatArray] = []
        for level, (centers, classes, firsts) in zip(
            self.levels, of_levels, strict=True
        ):
            least, listed = [], []
            for _, distances in centers.chunks(Z):
                least.append(np.minimum.reduceat(distances, firsts, axis=1))
                listed.append(take_nearest(distances, self.shortlist))
            nearest = np.sort(np.vstack(listed))
            duels = self._duels_among(start + nearest, X)
            summaries += [
                *duel_summaries(*duels, level.classes[nearest], self.n_classes),
                self._nearness(to_distances(np.vstack(least), Z), classes),
            ]
            start += len(level.classes)
        if len(known):
            summaries.append(self._nearness(search.least(Z, starts), known))
        return np.array(summaries)

    def own_subclasses(self, X: Rows, y: IntArray) -> IntArray:
        """For each row and level, the nearest sub-class of its class, or -1."""
        Z, start = self.rescaling(as_features(X)), 0
        found = np.empty((len(y), len(self.levels)), dtype=np.intp)
        for own, level in zip(found.T, self.levels, strict=True):
            for part, distances in distance_chunks(Z, level.coordinates):
                distances[y[part, None] != level.classes] = np.inf
                own[part] = take_nearest(distances, 1)[:, 0]
            own[own >= 0] += start
            start += len(level.classes)
        return found

    def _nearness(self, distances: FloatArray, classes: IntArray) -> FloatArray:
        """The summary of the distances to the nearest point of each of some classes."""
        nearness = np.zeros((len(distances), self.n_classes))
        nearness[:, classes] = distance_summary(distances)
        return nearness

    @cached_property
    def _searches(self) -> list[tuple[PointSearch, IntArray, IntArray]]:
        """For each level and the exemplars: a search, its classes and their starts."""
        # Rounding must not decide which centres are on a shortlist.
        dtypes: list[Any] = [np.float64] * len(self.levels)
        points = self.exemplars.coordinates
        is_large = is_wide(points) or len(points) > _MANY_EXEMPLARS
        dtypes.append(np.float32 if is_large else np.float64)
        return [
            (PointSearch(points, dtype), *np.unique(classes, return_index=True))
            for (points, classes), dtype in zip(
                [*self.levels, self.exemplars], dtypes, strict=True
            )
        ]

    def __getstate__(self) -> dict[str, Any]:
        # Without what is cached.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _duels_among(
        self, listed: IntArray, X: Rows
    ) -> tuple[IntArray, IntArray, FloatArray]:
        """The duels within each row's list: two flat positions and a margin each."""
        n_subclasses, width = self.code.shape[0], listed.shape[1]
        first, second = np.triu_indices(width, 1)
        # Each list is sorted, so these are the pairs' keys.
        columns = self._columns_of(
            (listed * n_subclasses)[:, first] + listed[:, second]
        )
        found = np.flatnonzero(columns >= 0)
        rows, places = np.divmod(found, len(first))
        margins = self.columns.margins_at(X, rows, columns.take(found))
        with np.errstate(over="ignore"):
            margins /= self.margin_scale
        return rows * width + first[places], rows * width + second[places], margins

    def _columns_of(self, keys: IntArray) -> IntArray:
        """The duel of each pair, or -1."""
        if self.code.shape[0] <= _MOST_TABULATED:
            return self._column_table.take(keys)
        columns = np.searchsorted(self._keys, keys)
        return np.where(self._keys[columns] == keys, columns, -1)

    @cached_property
    def _column_table(self) -> IntArray:
        table = np.full(self._keys[-1], -1, np.int32)
        table[self._keys[:-1]] = np.arange(len(self._keys) - 1)
        return table

    @cached_property
    def _keys(self) -> IntArray:
        """The columns' keys in order, and then one beyond any pair's."""
        (first, second), n_subclasses = self.pairs.T, self.code.shape[0]
        return np.append(pair_keys(first, second, n_subclasses), n_subclasses**2)


def as_features(X: Rows) -> FloatArray:
    """X as dense, finite numbers."""
    advice = "For gaps, categories, texts and sparse X, use BlendedClassifier."
    if sparse.issparse(X):
        raise TypeError(f"Sub-classes need dense data, but X is sparse. {advice}")
    # check_array would take longer than the whole prediction of one row.
    is_table = type(X) is np.ndarray and X.ndim == 2 and X.size
    if is_table and X.dtype in (np.float32, np.float64) and np.isfinite(X).all():
        return X.astype(np.float64, copy=False)
    try:
        return check_array(X, dtype=np.float64, input_name="X")
    except (TypeError, ValueError) as error:
        raise type(error)(f"{error}\n{advice}") from error
