"""What folds go by: the features that are used, as they are read."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._runtime.types import IntArray
from .._tables.kinds.date import CYCLES
from .._tables.reader import TableReader
from .._tables.spellings.words import hash_text
from .._tables.subjects import first_rows_of_levels
from .._tables.table import Table


class Features(NamedTuple):
    values: Any
    """Numbers for all that is dense, or else X as it came."""
    texts: NDArray[np.object_]
    n_named: int = 0
    """The last so many values stand for levels and texts, and measure nothing."""

    @classmethod
    def of_table(cls, reader: TableReader, table: Table) -> Self:
        if not reader.features:
            return cls(table.sparse_numbers, table.texts)
        values: list[Any] = [
            # The other parts of a date only follow the first.
            table.numbers[:, ~reader.numbers_named("date", *CYCLES)],
            *map(first_rows_of_levels, table.codes.T),
            *([*map(hash_text, texts)] for texts in table.texts.T),
        ]
        return cls(np.column_stack(values), table.texts, len(values) - 1)

    @classmethod
    def of_rows(cls, data: TrainingData, rows: IntArray) -> Self:
        """A raw table is read as the blend would, so that an id does not count."""
        if data.features is not None:
            values, texts, n_named = data.features
            return cls(values[rows], texts[rows], n_named)
        as_it_came = cls(take_rows(data.X, rows), np.empty((len(rows), 0), object))
        is_plain = as_it_came.are_dense and not data.feature_kinds
        if is_plain or sparse.issparse(data.X):
            return as_it_came
        try:
            X, y = as_it_came.values, data.y[rows]
            return cls.of_table(*TableReader.learn(X, y, data.feature_kinds))
        except (TypeError, ValueError):  # Only the estimator can judge such an X.
            return as_it_came

    @property
    def are_dense(self) -> bool:
        values = self.values
        is_array = isinstance(values, np.ndarray)
        return is_array and values.ndim == 2 and values.dtype.kind in "biuf"
