"""Hash all that a column is fitted from, so that an unchanged one can be recognised."""

from functools import cache
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray

from .._folds.hashes import digests, row_digests
from .._inputs.frames.headers import column_types, is_frame
from .._inputs.wrapped.estimators import unfitted_copy
from .problems import BinaryProblems


def fingerprints(problems: BinaryProblems, settings: Any) -> NDArray[np.uint8]:
    """A hash of 16 bytes for each trained column. ``settings`` count for all."""
    data, estimator = problems.data, unfitted_copy(problems.estimator, {})
    X = data.X
    # The width of an array of texts is only that of its longest.
    dtype = getattr(X, "dtype", None)
    is_text = getattr(dtype, "kind", None) == "U"
    layout: tuple[Any, ...] = (type(X).__name__, "text" if is_text else dtype)
    if is_frame(X):
        layout += (column_types(X),)
    if not data.pairwise:
        layout += (getattr(X, "shape", ())[1:],)
        row_hashes = row_digests(X)

    @cache
    def shared(recoded: tuple[str, ...]) -> bytes:
        # Parameters that name classes are hashed as each column gets them, so that a
        # change for one class leaves the other columns alone.
        own = estimator
        if recoded:
            params = estimator.get_params(deep=False).items()
            own = (
                type(estimator),
                {name: v for name, v in params if name not in recoded},
            )
        return _as_bytes((own, layout, settings))

    def of_column(column: int) -> bytes:
        rows, y, recoded, fit_params = problems.column_inputs(column)
        parts = [data.X_at(rows) if data.pairwise else row_hashes[rows], y]
        for name, value in (recoded | fit_params).items():
            parts += [np.frombuffer(name.encode(), np.uint8), value]
        return b"|".join([shared(tuple(recoded)), *map(_as_bytes, parts)])

    return digests(map(of_column, problems.trained.tolist()))


def _as_bytes(value: Any) -> bytes:
    # joblib's hash is the same in any process, but too slow for every column's arrays.
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return b"%d%s" % (value.size, value.dtype.str.encode()) + value.tobytes()
    return joblib.hash(value, "sha1").encode()
