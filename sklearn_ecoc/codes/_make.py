"""Build a code by name."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state, check_scalar

from .._runtime.options import check_option
from .._runtime.types import CodeBook, Seed
from ._check import check_size
from ._code import Code
from ._fixed import FIXED_CODES, n_bits
from ._random import RANDOM_CODES

NAMES = (*FIXED_CODES, *RANDOM_CODES)


def make_code(
    name: str,
    n_classes: int,
    *,
    n_columns: int | None = None,
    random_state: int | np.random.RandomState | None = None,
) -> CodeBook:
    """Build a named code.

    With two classes, every name gives the one column (-1, +1).

    Parameters
    ----------
    name : str
        One of "ovr", "ordered_ovr", "ovo", "asymmetric_ovo", "ordinal",
        "exhaustive", "ternary_exhaustive" and "hadamard", or one of the random
        codes "dense" and "sparse". See :ref:`codes`.
    n_classes : int
        The number of rows, at least 2.
    n_columns : int, default=None
        The size of a random code, at least ``ceil(log2(n_classes))``. A split of
        the classes repeats only once all are used. By default 10 (dense) or 15
        (sparse) times ``log2(n_classes)``, and no more than there are splits.
    random_state : int, RandomState instance or None, default=None
        Seeds a random code.

    Returns
    -------
    code : ndarray of shape (n_classes, n_columns), dtype int8
        A valid code. One with over 2**20 columns or 2**30 entries is refused.

    Examples
    --------
    >>> from sklearn_ecoc.codes import make_code
    >>> make_code("ovo", 3)
    array([[ 1,  1,  0],
           [-1,  0,  1],
           [ 0, -1, -1]], dtype=int8)
    """
    code = _build(name, n_classes, n_columns, random_state)
    return (
        code.toarray(order="C") if sparse.issparse(code) else np.ascontiguousarray(code)
    )


def named_code(
    name: str, n_classes: int, n_columns: int | None, random_state: Seed
) -> Code:
    if name in RANDOM_CODES and n_columns is not None:
        # Before the draw, which takes far more memory than the code.
        density = np.mean(np.abs(RANDOM_CODES[name].entries))
        check_size(n_classes, n_columns, int(density * n_classes * n_columns))
    entries = _build(name, n_classes, n_columns, random_state)
    n_non_zero = entries.nnz if sparse.issparse(entries) else np.count_nonzero(entries)
    check_size(n_classes, entries.shape[1], int(n_non_zero))
    return Code(entries)


def _build(name: str, n_classes: int, n_columns: int | None, random_state: Seed) -> Any:
    """A named code, dense or sparse."""
    check_option("The code's name", name, NAMES)
    k = int(check_scalar(n_classes, "n_classes", Integral, min_val=2))
    if k == 2:
        return np.array([[-1], [1]], dtype=np.int8)

    if name in FIXED_CODES:
        if n_columns is not None:
            raise ValueError(
                f"n_columns sizes only the random codes 'dense' and 'sparse'; the "
                f"{name!r} code has a size of its own."
            )
        check_size(k, FIXED_CODES[name].n_columns(k))
        return FIXED_CODES[name].build(k)

    if n_columns is None:
        n_columns = RANDOM_CODES[name].default_n_columns(k)
    n_columns = int(check_scalar(n_columns, "n_columns", Integral))
    if n_columns < n_bits(k):
        raise ValueError(
            f"n_columns={n_columns} cannot tell {k} classes apart; that takes at "
            f"least {n_bits(k)} columns."
        )
    check_size(k, n_columns)
    return RANDOM_CODES[name].build(k, n_columns, check_random_state(random_state))
