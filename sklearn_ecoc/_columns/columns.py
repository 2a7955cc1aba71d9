"""All the columns of a fitted code, read in chunks of rows."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._inputs.frames.rows import take_rows
from .._persistence import Versioned
from .._runtime.chunks import chunks, sample_of
from .._runtime.sklearn_private import num_samples
from .._runtime.types import Estimator, FloatArray, IntArray, Rows
from ..codes._code import Code
from .constant import ConstantColumn
from .problems import BinaryProblems
from .stores.base import ColumnStore
from .stores.estimators import EstimatorStore

_N_ROWS_MEASURED = 1000


class Columns(Versioned):
    """A store that holds the ``trained`` columns, and constants for the others.

    The methods that read outputs take one chunk of rows from ``chunks``.
    """

    def __init__(
        self, store: ColumnStore, trained: IntArray, constants: IntArray
    ) -> None:
        self.store = store
        self.trained = trained.astype(np.int32)
        self.constants = constants

    @cached_property
    def has_probabilities(self) -> bool:
        return all(hasattr(first, "predict_proba") for first in islice(self.store, 1))

    def __len__(self) -> int:
        return len(self.constants)

    def chunks(self, X: Rows, n_scores: int = 0) -> Iterator[tuple[slice, Rows]]:
        """Check X, and cut it into chunks whose margins and scores fit in memory."""
        store = self.store
        X = store.check_X(X)
        n_samples = len(X) if isinstance(X, np.ndarray) and X.ndim else num_samples(X)
        if n_samples == 0:
            raise ValueError("X has 0 samples, while a minimum of 1 is required.")
        row_size = len(self) + n_scores + store.scratch_size()
        parts = chunks(n_samples, row_size, at_least=store.min_rows)
        for rows in parts:
            yield rows, X if len(parts) == 1 else take_rows(X, rows)

    def map(
        self, function: Callable[[Any], NDArray[Any]], X: Rows, n_scores: int = 0
    ) -> NDArray[Any]:
        """Apply a function to each chunk of X, and join the results."""
        results = [function(chunk) for _, chunk in self.chunks(X, n_scores)]
        return results[0] if len(results) == 1 else np.concatenate(results)

    def margins(self, X: Rows) -> FloatArray:
        return self.with_constants(_zero_nans(self.store.margins(X)))

    def bits(self, X: Rows, margins: FloatArray) -> NDArray[np.int8]:
        """The columns' own predictions as +1 and -1, and 0 where the margin is 0."""
        if len(self.trained) < len(self):
            margins = margins[:, self.trained]
        return self.with_constants(self.store.bits(X, margins))

    def log_odds(self, X: Rows) -> FloatArray:
        """The logit of each trained column's ``predict_proba``."""
        return _zero_nans(self.store.log_odds(X))

    def tempered_margins(self, X: Rows) -> FloatArray:
        """The trained columns' margins, for a decoder to learn from."""
        return _zero_nans(self.store.tempered_margins(X))

    def margins_at(self, X: Rows, rows: IntArray, columns: IntArray) -> FloatArray:
        """The tempered margins of some pairs of a row and a trained column."""
        return _zero_nans(self.store.margins_at(self.store.check_X(X), rows, columns))

    def own_margins(self, problems: BinaryProblems) -> tuple[FloatArray, FloatArray]:
        """Margins of training rows in the columns that they trained, with weights.

        An even sample of the rows will do to judge the margins' size.
        """
        code, data = problems.code.take(self.trained), problems.data
        places: IntArray = np.argsort(problems.grouped_rows, kind="stable")
        places = sample_of(places, _N_ROWS_MEASURED)
        rows, words = (
            problems.grouped_rows[places],
            code.by_row[problems.row_groups[places]],
        )
        samples, columns = words.nonzero()
        X = take_rows(data.X, rows)
        return self.margins_at(X, samples, columns), data.weights[rows[samples]]

    def summed_planes(self, code: Code) -> tuple[FloatArray, FloatArray]:
        """For linear columns, the d x k coefficients and the intercepts of each class's
        summed margins. They are kept, but not saved, since they take a whole pass."""
        if "_summed_planes" not in vars(self):
            entries = code.by_row
            self._summed_planes = (entries @ self.coef()).T, entries @ self.intercept()
        return self._summed_planes

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {
            k: v
            for k, v in state.items()
            if k not in ("_summed_planes", "has_probabilities")
        }

    def completed_by(self, other: "Columns") -> "Columns":
        """These columns, and the other's in place of those that were not trained."""
        missing = np.flatnonzero(~np.isin(other.trained, self.trained))
        if not missing.size:
            return self
        trained = np.concatenate([self.trained, other.trained[missing]])
        store = self.store.join(other.store.take(missing))
        return Columns(
            store.take(np.argsort(trained)), np.sort(trained), self.constants
        )

    def estimators(self) -> Sequence[Estimator]:
        lazy = LazyEstimators(self)
        return list(lazy) if isinstance(self.store, EstimatorStore) else lazy

    def coef(self) -> FloatArray:
        return self._spread(self._stacked("coef_"), 0.0)

    def intercept(self) -> FloatArray:
        return self._spread(self._stacked("intercept_").ravel(), self.constants)

    def feature_importances(self) -> FloatArray:
        return self._stacked("feature_importances_").mean(axis=0)

    def _stacked(self, attribute: str) -> FloatArray:
        if not len(self.trained):
            raise AttributeError(f"All columns are constant, and have no {attribute}.")
        return self.store.stacked(attribute)

    def with_constants(self, outputs: NDArray[Any]) -> NDArray[Any]:
        return self._spread(outputs.T, self.constants[:, None]).T

    def _spread(self, values: NDArray[Any], others: Any) -> NDArray[Any]:
        """From an entry for each trained column to one for every column."""
        if len(values) == len(self):
            return values
        spread = np.full((len(self), *values.shape[1:]), others, dtype=values.dtype)
        spread[self.trained] = values
        return spread


class LazyEstimators(Sequence[Estimator]):
    """The columns' estimators, each built when it is asked for."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns)

    def __getitem__(self, index: Any) -> Any:
        column = range(len(self))[index]
        if isinstance(column, range):
            return [self[i] for i in column]
        trained = self._columns.trained
        position = int(trained.searchsorted(np.int32(column)))
        if position < len(trained) and trained[position] == column:
            return self._columns.store.estimator(position)
        return ConstantColumn(float(self._columns.constants[column])).fit()

    def __repr__(self) -> str:
        return f"<{len(self)} fitted estimators, built on demand>"


def _zero_nans(margins: FloatArray) -> FloatArray:
    if np.isnan(margins.min(initial=0)):
        warnings.warn(
            "Some columns gave NaN margins, which count as 0.",
            UserWarning,
            stacklevel=2,
        )
        margins[np.isnan(margins)] = 0
    return margins
