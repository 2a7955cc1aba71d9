"""Replace some cells of a table by those of one row, and keep the table's type."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._inputs.frames.cells import as_cells, feature_cells, is_missing
from .._inputs.frames.headers import is_frame
from .._runtime.types import BoolArray, IntArray


def mix_rows(
    X: Any, others: Any, rows: IntArray, keeps: BoolArray, names: Sequence[Any] = ()
) -> Any:
    """These rows of X where ``keeps`` says so, and elsewhere a cell of ``others``.

    A list of dicts needs the features' ``names``.
    """
    picks = np.where(keeps, rows[:, None], -1).T
    if is_frame(X):
        frame = nw.from_native(X, eager_only=True)
        mixed = {
            name: _like(frame.get_column(name), _pick(feature_cells(X[name]), cell, at))
            for name, cell, at in zip(frame.columns, others, picks, strict=True)
        }
        return nw.from_dict(mixed, backend=frame.implementation).to_native()
    cells = X.toarray() if sparse.issparse(X) else as_cells(X)
    if cells.ndim == 1 and isinstance(cells[0], Mapping):
        return [
            {
                name: row.get(name) if is_kept else other
                for name, other, is_kept in zip(names, others, keep, strict=True)
            }
            for row, keep in zip(cells[rows], keeps, strict=True)
        ]
    features = cells.reshape(len(cells), -1).T
    table = np.column_stack(list(map(_pick, features, others, picks)))
    return table[:, 0] if cells.ndim == 1 else table


def _pick(cells: NDArray[Any], last: Any, places: IntArray) -> NDArray[Any]:
    """Some of a feature's cells, after one more is added at the end."""
    if last is None and cells.dtype.kind in "biufmM":
        last = np.array("NaT", cells.dtype) if cells.dtype.kind in "mM" else np.nan
    last = (
        np.fromiter([last], object)
        if isinstance(last, str | list)
        else np.atleast_1d(last)
    )
    return np.concatenate([cells, last])[places]


def _like(series: Any, cells: NDArray[Any]) -> Any:
    """The cells as a series of the same library, and with the same kind of values."""
    values: Any = cells
    if cells.dtype == object:
        values = [None if is_missing(cell) else cell for cell in cells]
        if series.implementation.is_pandas_like():
            # scikit-learn's encoders tell None from NaN, which read_csv gives.
            values = [np.nan if cell is None else cell for cell in values]
    new = nw.new_series(series.name, values, backend=series.implementation)
    if zone := getattr(series.dtype, "time_zone", None):
        return new.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    if not isinstance(series.dtype, nw.Categorical | nw.Enum):
        return new
    if series.implementation.is_pyarrow():  # it casts only text to a dictionary
        return nw.from_native(new.to_native().dictionary_encode(), series_only=True)
    return new.cast(nw.Categorical)
