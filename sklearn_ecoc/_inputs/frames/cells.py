"""Read a column of a list or an array, or of a pandas or polars frame."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, timedelta
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise
from numbers import Real
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from narwhals.dependencies import (
    is_pandas_series,
    is_polars_series,
    is_pyarrow_chunked_array,
)
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from ..._runtime.types import IntArray, Labels, Rows, Series, Value
from .headers import check_frame, column_names, is_frame

MISSING = -1
# From here on, a float cannot hold every integer.
_INEXACT = 2.0**53
_TIME_UNITS = ("D", "h", "m", "s", "ms", "us")
_DURATION = re.compile(
    r"(?=.)(?:(-?\d{1,8}) days?,? ?\+?)?"
    r"(?:(\d{1,8}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?"
)


class Feature(NamedTuple):
    """A feature's distinct values, and each row's index into them or ``MISSING``.

    Numbers and times are ordered, and their values sorted. Other values are levels.
    """

    name: str
    values: NDArray[Any]
    indices: IntArray
    ordered: bool


def check_table(X: Rows) -> Rows:
    """X as a frame or a two-dimensional array, with each value's type intact."""
    if is_frame(X):
        check_frame(X)
        return X
    cells = X if sparse.issparse(X) else as_cells(X)
    return check_array(cells, dtype=None, ensure_all_finite=False, input_name="X")


def is_categorical(series: Series) -> bool:
    """Whether the dtype declares the values to be levels, even if they are numbers."""
    return isinstance(_dtype(series), nw.Categorical | nw.Enum)


def has_time_zone(series: Series) -> bool:
    return getattr(_dtype(series), "time_zone", None) is not None


def category_order(y: Labels) -> list[Value] | None:
    """The levels of an ordered categorical, polars enum or Arrow dictionary."""
    # Labels also come as bare arrays and indexes, which narwhals does not read.
    y = _lone_column(y)
    dtype: Any = getattr(y, "dtype", None)
    if getattr(dtype, "ordered", False) or isinstance(_dtype(y), nw.Enum):
        return list(map(as_key, as_cells(dtype.categories)))
    if hasattr(dtype, "pyarrow_dtype"):
        y = (y.array if hasattr(y, "array") else y).__arrow_array__()
    is_ordered = getattr(getattr(y, "type", None), "ordered", False)
    return _dictionary_order(y) if is_ordered else None


def _dictionary_order(arrow: Any) -> list[Value]:
    # Each chunk has a dictionary of its own, which may lack some levels.
    order: TopologicalSorter[Any] = TopologicalSorter()
    for chunk in getattr(arrow, "chunks", [arrow]):
        levels = list(map(as_key, as_cells(chunk.dictionary)))
        for level in levels:
            order.add(level)
        for lower, higher in pairwise(levels):
            order.add(higher, lower)
    try:
        return list(order.static_order())
    except CycleError as error:
        raise ValueError(
            f"The chunks of y disagree on the order of the levels {error.args[1][1:]}. "
            "Give them all one dictionary."
        ) from None


def as_cells(values: Any) -> NDArray[Any]:
    """Like ``numpy.asarray``, but it neither rounds integers nor pads text."""
    if isinstance(values, list | tuple):
        return np.array(values, dtype=object)
    # The general way would take most of the time to predict one row.
    if is_pandas_series(values) and isinstance(values.dtype, np.dtype):
        return values.values
    if (column := _lone_column(values)) is not values:
        return as_cells(column)[:, np.newaxis]
    # Polars would pad the first of these, and NumPy has no type for the others.
    # Asking narwhals for the type would take longer than reading a row's value.
    if is_polars_series(values) and str(values.dtype) in (
        "String",
        "Int128",
        "UInt128",
    ):
        return np.fromiter(values.to_list(), dtype=object)
    # Arrow would turn a gap in a chunked dictionary into one of the levels, and it
    # cannot decode the views of strings that polars gives it.
    if is_pyarrow_chunked_array(values) and is_categorical(values):
        if str(values.type.value_type) == "string_view":
            return np.fromiter(values.to_pylist(), dtype=object)
        values = values.cast(values.type.value_type)
    cells = np.asarray(values)
    if cells.dtype.kind == "T":  # StringDType, which scikit-learn does not take
        return cells.astype(object)
    # Integers with a gap come as floats, which merges long identifiers.
    may_be_rounded = cells.dtype == float and hasattr(values, "to_list")
    if may_be_rounded and np.isnan(cells).any() and (abs(cells) >= _INEXACT).any():
        return np.fromiter(values.to_list(), dtype=object)
    return cells


def feature_cells(series: Series) -> NDArray[Any]:
    """A feature's cells, with times in UTC."""
    if getattr(getattr(series, "dtype", None), "tz", None) is not None:
        series = series.dt.tz_convert(None)  # the other libraries give UTC anyway
    return as_cells(series)


def read_feature(name: Any, series: Series) -> Feature:
    """Encode a series or a one-dimensional array."""
    cells = feature_cells(series)
    if cells.dtype.kind == "c" or cells.ndim != 1:
        raise ValueError(
            f"{name!r} has the unsupported dtype {cells.dtype}. Drop it, or split it "
            "into columns of real numbers."
        )
    if cells.dtype.kind in "biufmM":  # booleans, numbers and times
        values, indices = encode_array(cells)
        ordered = cells.dtype.kind != "b" and not is_categorical(series)
        return Feature(name, values, indices, ordered)

    try:
        levels, indices = encode_objects(cells.tolist())
    except TypeError as error:
        raise TypeError(
            f"{name!r} holds a nested value ({error}). Each cell of the argument must "
            "be a string, a number, a boolean or a time: flatten or drop that column."
        ) from error
    quantities = _as_numbers_or_times(levels)
    if quantities is None or is_categorical(series):
        return Feature(name, np.fromiter(levels, dtype=object), indices, False)
    values, ranks = encode_array(quantities)
    return Feature(name, values, np.append(ranks, MISSING)[indices], True)


def encode_objects(objects: Iterable[Any]) -> tuple[list[Any], IntArray]:
    """The distinct objects in order of appearance, and each object's index."""
    seen: dict[Any, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(seen.__getitem__, objects), dtype=np.intp)
    present = [not is_missing(value) for value in seen]
    distinct = [value for value, keep in zip(seen, present, strict=True) if keep]
    positions = np.cumsum(present, dtype=np.intp) - 1
    return distinct, np.where(present, positions, MISSING)[indices]


def is_missing(value: Value) -> bool:
    """Whether a value is None, NaN, NaT or pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # NA is neither equal nor unequal to itself
        return True


def as_builtin(value: Value) -> Value:
    """Unwrap a NumPy scalar, unless that would change how it reads or compares."""
    if isinstance(value, np.datetime64 | np.timedelta64 | np.float32 | np.float16):
        return value
    return value.item() if isinstance(value, np.generic) else value


def as_key(value: Value) -> Value:
    """A value that hashes and compares alike however it was stored.

    A time becomes a NumPy time, in UTC and in the coarsest unit that holds it.
    """
    if not isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return value.item() if isinstance(value, np.generic) else value
    time: Any = value
    if hasattr(time, "to_numpy"):  # pandas keeps nanoseconds
        time = time.to_numpy()
    elif getattr(time, "tzinfo", None) is not None:
        time = time.astimezone(UTC).replace(tzinfo=None)
    kind: Any = (
        np.timedelta64
        if isinstance(time, timedelta | np.timedelta64)
        else np.datetime64
    )
    time = kind(time)
    coarser = (time.astype(f"{time.dtype.kind}8[{unit}]") for unit in _TIME_UNITS)
    return next((whole for whole in coarser if whole == time), time)


def as_numbers(objects: list[Value]) -> NDArray[Any]:
    """Real numbers as an array, in which no integer is rounded."""
    numbers = np.array(objects)
    if numbers.dtype == object:
        numbers = numbers.astype(float)
    if numbers.dtype != float or not _INEXACT <= abs(numbers).max() < np.inf:
        return numbers
    are_floats = all(isinstance(value, float) for value in objects)
    if are_floats or any(value != int(value) for value in objects):
        return numbers
    whole = np.array(list(map(int, objects)), dtype=object)
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= whole.min() and whole.max() <= np.iinfo(dtype).max:
            return whole.astype(dtype)
    return whole


def format_value(value: Value) -> str:
    """The shortest text that gives a value in full."""
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64):
        return str(as_key(value))
    if isinstance(value, float | np.floating):
        # Whole numbers turn into floats as soon as one of them is missing.
        return str(value).removesuffix(".0")
    return str(value)


def parse_duration(text: str) -> timedelta | None:
    """A duration or a time of day, as Python, pandas and spreadsheets write it."""
    if (match := _DURATION.fullmatch(text)) is None:
        return None
    days, hours, minutes, seconds = map(float, match.groups("0"))
    return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)


def encode_array(cells: NDArray[Any]) -> tuple[NDArray[Any], IntArray]:
    """The sorted distinct values, and each cell's index into them or ``MISSING``."""
    present = cells == cells
    if present.all():
        return np.unique(cells, return_inverse=True)
    indices = np.full(len(cells), MISSING)
    values, indices[present] = np.unique(cells[present], return_inverse=True)
    return values, indices


def _as_numbers_or_times(objects: list[Value]) -> NDArray[Any] | None:
    """The objects as an array of numbers or times, if all are of one such kind."""
    types = set(map(type, objects))

    def all_are(*kinds: type) -> bool:
        return all(issubclass(found, kinds) for found in types)

    if not types or bool in types:
        return None
    if all_are(date, np.datetime64):
        # NumPy warns of a time zone.
        in_utc = [as_key(at) if getattr(at, "tzinfo", None) else at for at in objects]
        return np.array(in_utc, dtype="datetime64")
    if all_are(timedelta, np.timedelta64):
        return np.array(objects, dtype="timedelta64")
    return as_numbers(objects) if all_are(Real, Decimal) else None


def _lone_column(table: Rows | Labels) -> Series:
    """The column of a frame that has just one; anything else as it is."""
    is_lone = len(getattr(table, "shape", ())) == 2 and len(column_names(table)) == 1
    return table[column_names(table)[0]] if is_lone else table


def _dtype(series: Series) -> Any:
    """A series' type in narwhals' terms; None for anything else."""
    series = nw.from_native(series, series_only=True, pass_through=True)
    return series.dtype if isinstance(series, nw.Series) else None
