"""Hash the rows of X, whatever its type, so that equal ones can be recognised."""

import hashlib
import io
import pickle
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._inputs.frames.cells import as_cells
from .._inputs.frames.headers import column_names, is_frame
from .._runtime.types import Rows

_SIZE = 16


def digests(contents: Iterable[bytes]) -> NDArray[np.uint8]:
    """A row of 16 bytes for each."""
    joined = b"".join(hashlib.blake2b(c, digest_size=_SIZE).digest() for c in contents)
    return np.frombuffer(joined, np.uint8).reshape(-1, _SIZE)


def row_digests(X: Rows) -> NDArray[np.uint8]:
    return digests(_rows_as_bytes(X))


def _rows_as_bytes(X: Rows) -> Iterable[bytes]:
    if sparse.issparse(X):
        rows = (slice(*ends) for ends in pairwise(X.indptr.tolist()))
        features = X.indices.astype(np.int64)
        return (features[row].tobytes() + X.data[row].tobytes() for row in rows)
    if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        return (row.tobytes() for row in X)
    if is_frame(X):
        X = zip(*(as_cells(X[name]).tolist() for name in column_names(X)), strict=True)
    return map(_pickled, X.tolist() if isinstance(X, np.ndarray) else X)


def _pickled(row: Any) -> bytes:
    pickler = pickle.Pickler(file := io.BytesIO(), protocol=5)
    # Otherwise equal rows would differ by which of their objects are shared.
    pickler.fast = True
    pickler.dump(row)
    return file.getvalue()
