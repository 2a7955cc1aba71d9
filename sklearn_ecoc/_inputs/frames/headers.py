"""Recognise a pandas, polars or Arrow frame, and read its header."""

from collections import Counter
from typing import Any

import narwhals as nw
from narwhals.dependencies import (
    is_into_dataframe,
    is_pandas_like_dataframe,
    is_pyarrow_table,
)

from ..._runtime.types import Name, Rows, Value


def is_frame(X: Rows) -> bool:
    """Whether X is a frame or an Arrow table, which gives a series for ``X[name]``."""
    return is_into_dataframe(X)


def column_names(table: Any) -> list[Name]:
    """The header of a frame; anything else has none."""
    if not is_frame(table):
        return []
    # narwhals would refuse a name that repeats, which each caller has a rule for.
    return list(table.column_names if is_pyarrow_table(table) else table.columns)


def row_names(table: Any) -> list[Value] | None:
    """The index of a pandas frame; anything else has none."""
    return list(table.index) if is_pandas_like_dataframe(table) else None


def column_types(frame: Rows) -> list[tuple[Any, Any]]:
    """Each name in a frame's header, with its type in narwhals' terms."""
    return list(nw.from_native(frame).schema.items())


def is_arrow(X: Rows) -> bool:
    """Whether X is a table or an array of Arrow's."""
    return hasattr(X, "to_pylist")


def batch_as_table(X: Rows) -> Rows:
    """Arrow's RecordBatch as a table, which is a frame; anything else as it is."""
    is_batch = hasattr(X, "to_struct_array") and not is_frame(X)
    return nw.from_arrow(X, backend="pyarrow").to_native() if is_batch else X


def check_frame(X: Rows) -> None:
    """Refuse a frame that is empty, or whose names do not tell its columns apart."""
    if 0 in X.shape:
        raise ValueError(f"X needs at least one row and column, got shape {X.shape}.")
    name, n_uses = Counter(column_names(X)).most_common(1)[0]
    if n_uses > 1:
        raise ValueError(f"X has {n_uses} columns named {name!r}. Rename them.")
