"""Read baskets, indicators or categories as one sparse table of baskets by items."""

import warnings
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._inputs.frames.cells import (
    MISSING,
    Feature,
    as_builtin,
    as_cells,
    encode_objects,
    format_value,
    is_categorical,
    is_missing,
    read_feature,
)
from .._inputs.frames.headers import check_frame, column_names, is_frame
from .._runtime.types import IntArray, Rows, Series


class Baskets(NamedTuple):
    """The items, and a boolean matrix of baskets by items."""

    items: list[Hashable]
    matrix: sparse.csc_array


def read_baskets(X: Rows) -> Baskets:
    """Read any input of ``AssociationRules.fit``."""
    if is_frame(X):
        baskets = _from_frame(X)
    elif sparse.issparse(X) or (isinstance(X, np.ndarray) and X.dtype.kind in "biuf"):
        baskets = _from_matrix(X)
    else:
        baskets = _from_collections(X)
    if baskets.matrix.shape[0] == 0:
        raise ValueError("X is empty. It needs at least one basket.")
    return baskets


def _from_entries(
    items: list[Hashable], n_baskets: int, rows: IntArray, columns: IntArray
) -> Baskets:
    # Booleans add up by "or", so a repeated item counts once.
    entries = np.ones(len(rows), dtype=bool), (rows, columns)
    return Baskets(items, sparse.csc_array(entries, shape=(n_baskets, len(items))))


def _from_collections(X: Rows) -> Baskets:
    if not _is_collection_type(type(X), Iterable):
        raise TypeError(
            f"X must be a list of baskets, a matrix or a frame, got {type(X).__name__}."
        )
    baskets = X.tolist() if isinstance(X, np.ndarray) else list(X)
    wrong = {t for t in set(map(type, baskets)) if not _is_collection_type(t)}
    if wrong:
        row = next(i for i, basket in enumerate(baskets) if type(basket) in wrong)
        raise TypeError(
            f"Each basket must be a list, tuple or set of items, but basket {row} is "
            f"{baskets[row]!r:.80}. Split text into items first, as in "
            "line.split(','), and write an empty basket as []."
        )
    try:
        items, columns = encode_objects(chain.from_iterable(baskets))
    except TypeError as error:
        raise TypeError(
            f"Items must be hashable, like strings, numbers or tuples ({error})."
        ) from error

    lengths = np.fromiter(map(len, baskets), dtype=np.intp)
    if len(items) == 2 and set(items) == {0, 1} and lengths.min() == lengths.max() > 2:
        warnings.warn(
            f"X is read as baskets of the two items {items}. If it is an indicator "
            "matrix, pass numpy.array(X, dtype=bool).",
            stacklevel=4,
        )
    rows = np.repeat(np.arange(len(baskets)), lengths)
    is_item = columns != MISSING
    return _from_entries(
        list(map(as_builtin, items)), len(baskets), rows[is_item], columns[is_item]
    )


def _is_collection_type(kind: type, base: type = Collection) -> bool:
    """Whether iterating gives the contents, rather than characters or keys."""
    return issubclass(kind, base) and not issubclass(kind, str | bytes | Mapping)


def _from_matrix(X: Rows) -> Baskets:
    if X.ndim != 2:
        raise ValueError(
            f"An indicator matrix needs two dimensions, got shape {X.shape}."
        )
    if sparse.issparse(X):
        entries = sparse.coo_array(X)
        _check_counts(entries.data, "X")
        rows, columns = entries.nonzero()
    else:
        others = X[(X != 0) & (X != 1)]
        if others.size:
            raise ValueError(
                f"A numeric array must hold only 0 and 1, but X has {others.flat[0]}. "
                "Pass X > 0 if it holds counts, or X.tolist() if its rows list items."
            )
        rows, columns = X.nonzero()
    return _from_entries(list(range(X.shape[1])), X.shape[0], rows, columns)


def _check_counts(counts: NDArray[Any], name: str) -> None:
    wrong = counts[~(counts >= 0)]
    if len(wrong):
        raise ValueError(
            f"{name} must hold indicators or counts, but has {wrong[0]}. Pass X > 0 to "
            "take only positive entries as present."
        )


def _from_frame(X: Rows) -> Baskets:
    check_frame(X)
    marked = []
    for name in column_names(X):
        rows = _marked_rows(str(name), X[name])
        if rows is None:
            return _from_categories(X)
        marked.append(rows)
    items = list(map(as_builtin, column_names(X)))
    columns = np.repeat(np.arange(len(items)), list(map(len, marked)))
    return _from_entries(items, len(X), np.concatenate(marked), columns)


def _marked_rows(name: str, series: Series) -> IntArray | None:
    """The rows that hold the column's item, or None if it is not an indicator."""
    if is_categorical(series):
        return None
    if hasattr(series, "sparse") and series.dtype.kind in "biuf":
        fill, counts = series.sparse.fill_value, series.sparse.sp_values
        if is_missing(fill) or fill == 0:
            _check_counts(counts[counts == counts], repr(name))
            return series.array.sp_index.indices[counts > 0]
    cells = as_cells(series)
    if cells.dtype == bool:  # the usual case needs no encoding
        return np.flatnonzero(cells)
    _, values, indices, _ = read_feature(name, series)
    if len(values) > 2 or not set(values) <= {0, 1}:
        return None
    return np.flatnonzero(np.append(values == 1, False)[indices])


def _from_categories(X: Rows) -> Baskets:
    items: list[Hashable] = []
    rows, columns, only_numbers = [], [], True
    for name in column_names(X):
        feature = read_feature(str(name), X[name])
        _check_discrete(feature)
        only_numbers &= feature.ordered
        rows.append(np.flatnonzero(feature.indices != MISSING))
        columns.append(len(items) + feature.indices[rows[-1]])
        items += [f"{name}={format_value(value)}" for value in feature.values]
    if len(set(items)) < len(items):
        [(repeated, _)] = Counter(items).most_common(1)
        raise ValueError(
            f"Different values give the same item, {repeated!r}. Give each column "
            "values of one type, and a name without '='."
        )
    if only_numbers:
        warnings.warn(
            f"X holds numbers other than 0 and 1, so it is read as categories, with "
            f"items like {items[-1]!r}. Pass X > 0 if it holds counts, or give its "
            "columns a categorical dtype to confirm.",
            stacklevel=5,
        )
    return _from_entries(items, len(X), np.concatenate(rows), np.concatenate(columns))


def _check_discrete(feature: Feature) -> None:
    if feature.ordered and feature.values.dtype.kind == "f":
        fractions = feature.values[feature.values != feature.values.round()]
        if len(fractions):
            raise ValueError(
                f"{feature.name!r} has continuous values like {fractions[0]}, which "
                "make poor items. Cut it into intervals, drop it, or give it a "
                "categorical dtype."
            )
