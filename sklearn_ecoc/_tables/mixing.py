"""Make rows from the cells of other rows, and keep the table's type."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._inputs.frames.cells import is_missing
from .._inputs.frames.rows import take_rows
from .._runtime.types import BoolArray, IntArray, Rows, Series, Value
from .sources import Source


def take_cells(X: Rows, picks: IntArray) -> Rows:
    """Row i has feature j from the row ``picks[i, j]`` of X."""
    if sparse.issparse(X):
        by_feature = sparse.csc_array(X)
        # Neighbouring features mostly come from the same rows.
        starts = np.flatnonzero(np.append(True, np.diff(picks).any(axis=0)))
        ends = [*starts[1:], X.shape[1]]
        blocks = [
            by_feature[:, a:b].tocsr()[picks[:, a]]
            for a, b in zip(starts, ends, strict=True)
        ]
        return type(X)(sparse.hstack(blocks, format="csr"))
    source = Source.of(X)
    if source.form == "frame":
        frame = nw.from_native(source.X, eager_only=True)
        # A new frame would lose pandas' own types, such as a time zone.
        mixed = (
            nw.maybe_reset_index(frame.get_column(name)[at])
            for name, at in zip(frame.columns, picks.T, strict=True)
        )
        return nw.maybe_reset_index(frame[picks[:, 0]]).with_columns(mixed).to_native()
    if source.form == "texts":
        return take_rows(X, picks[:, 0])
    if source.form == "dicts":
        return [
            {
                key: source.X[at][key]
                for key, at in zip(source.keys, own, strict=True)
                if key in source.X[at]
            }
            for own in picks
        ]
    return np.take_along_axis(source.X, picks, axis=0)


def mix_rows(
    X: Rows, others: Mapping[Any, Any], rows: IntArray, keeps: BoolArray
) -> Rows:
    """These rows of X where ``keeps`` says so, and elsewhere other cells.

    ``others`` has them for each feature in turn: one for all rows, or one for each.
    """
    source, mixed = Source.of(X), {}
    keys = list(others) if source.form == "dicts" else source.keys
    for key, cells, is_kept in zip(keys, others.values(), keeps.T, strict=True):
        own = source.cells(key, key).raw[rows]
        mixed[key] = np.where(is_kept, own, _with_gaps_of(own, cells))
    if source.form == "frame":
        frame = nw.from_native(source.X, eager_only=True)
        series: dict[Any, Series] = {
            n: _like(frame.get_column(n), own) for n, own in mixed.items()
        }
        return nw.from_dict(series, backend=frame.implementation).to_native()
    table = np.column_stack([*mixed.values()])
    if source.form == "dicts":
        return [dict(zip(mixed, row, strict=True)) for row in table]
    return table[:, 0] if source.form == "texts" else table


def as_cells_of_one_row(cell: Value) -> NDArray[Any]:
    return (
        np.fromiter([cell], object)
        if isinstance(cell, str | list)
        else np.atleast_1d(cell)
    )


def _with_gaps_of(own: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
    """None as the gap that suits the feature's own cells."""
    if own.dtype.kind not in "biufmM" or any(cell is not None for cell in cells):
        return cells
    return np.array("NaT", own.dtype) if own.dtype.kind in "mM" else np.array(np.nan)


def _like(series: Series, cells: NDArray[Any]) -> Series:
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
