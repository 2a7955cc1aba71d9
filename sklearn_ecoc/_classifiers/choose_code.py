"""From a classifier's ``code`` and ``code_size`` to a code for its classes."""

import math
import warnings
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._inputs.classes.labels import find_labels, listed
from .._inputs.classes.tables import (
    ClassTable,
    check_unlabelled,
    class_positions,
    read_table,
    two_sided_columns,
)
from .._inputs.frames.cells import MISSING
from .._inputs.training_data import TrainingData
from .._runtime.options import check_non_negative, check_option
from .._runtime.types import CodeSpec, IntArray, Value
from ..codes import check_code, tree_code
from ..codes._code import Code
from ..codes._fixed import n_bits
from ..codes._make import NAMES, named_code
from ..codes._random import RANDOM_CODES
from .learn_tree import learn_tree

_MANY_COLUMNS = 10_000


def choose_code(
    code: CodeSpec,
    code_size: float | None,
    default: str,
    data: TrainingData,
    class_order: list[Value] | None,
    rng: np.random.RandomState | None,
) -> Code:
    """``default`` is what "auto" stands for; ``class_order`` is that of y's levels."""
    k = len(data.classes)
    if not isinstance(code, str):
        if code_size is not None:
            raise _not_random("an array or a callable")
        try:
            return _own_code(code, data, class_order)
        except ValueError:
            # Asked only now, since [[-1], [1]] is both a code and a hierarchy.
            if not _is_hierarchy(code, data.classes):
                raise
        raise ValueError(
            "code holds labels, where +1, 0 and -1 belong. For a hierarchy of classes, "
            "pass code=sklearn_ecoc.codes.tree_code(hierarchy)."
        )

    names = ("auto", *NAMES, "tree")
    check_option("code, unless it is an array or a callable,", code, names)
    name = code if code != "auto" else default if code_size is None else "dense"
    n_columns = None if code_size is None else _n_columns(name, code_size, k)
    if name == "tree":
        return learn_tree(data)
    chosen = named_code(name, k, n_columns, rng)
    if code == "auto" and name == "ovo" and chosen.shape[1] > _MANY_COLUMNS:
        warnings.warn(
            f"One-vs-one has {chosen.shape[1]:,} columns for {k} classes. 'ovr', "
            "'sparse' and 'dense' are cheaper codes; code='ovo' keeps this one "
            "without the warning.",
            UserWarning,
            stacklevel=4,
        )
    if name == "ordinal" and k > 2:
        return Code(chosen.by_row[_ranks(data.classes, class_order)])
    return chosen


def _ranks(classes: NDArray[Any], class_order: list[Value] | None) -> IntArray:
    if class_order is not None:
        return np.argsort(np.argsort(find_labels(classes, class_order)))
    if isinstance(classes[0], str | bytes):
        raise ValueError(
            f"code='ordinal' needs the order of the classes {listed(classes)}, and the "
            "alphabet is seldom that. Pass code=sklearn_ecoc.codes.ordinal_code(order) "
            "with the labels from lowest to highest, or y as an ordered categorical."
        )
    return np.arange(len(classes))


def _own_code(
    code: CodeSpec, data: TrainingData, class_order: list[Value] | None
) -> Code:
    table = read_table(code, "code")
    if table is not None:
        return Code(check_code(_words_for(table, data.classes)))
    if callable(code):
        rows = data.rows_to_fit()
        code = code(data.X_at(rows), data.y[rows])
    else:
        advice = "Pass a dict from class to code word."
        check_unlabelled("code", data.classes, class_order, advice)
    book = np.asarray(code)
    if book.ndim == 2 and len(book) != len(data.classes):
        raise ValueError(
            f"The code has {len(book)} rows, but needs one for each of the "
            f"{len(data.classes)} classes {listed(data.classes)}."
        )
    return Code(check_code(book))


def _is_hierarchy(code: CodeSpec, classes: NDArray[Any]) -> bool:
    """Whether a faulty code is nested lists of labels, and not of mistaken signs."""
    try:
        labels = list(tree_code(code))
    except (TypeError, ValueError):
        return False
    is_named = find_labels(classes, labels) != MISSING
    return bool(is_named.all() or (is_named.any() and not set(labels) <= {-1, 0, 1}))


def _words_for(table: ClassTable, classes: NDArray[Any]) -> NDArray[Any]:
    """These classes' code words, without the columns that need another class."""
    rows = class_positions(table.rows, classes, "rows of code")
    if len(rows) == len(table.rows):
        return table.cells[rows]
    # Checked whole, so that a faulty column is not dropped along with those.
    return two_sided_columns(check_code(table.cells)[rows])


def _n_columns(name: str, code_size: float, k: int) -> int | None:
    check_non_negative("code_size", code_size)
    if k == 2:
        return None
    if name not in RANDOM_CODES:
        raise _not_random(repr(name))
    if int(k * code_size) < n_bits(k):
        # The least size to two significant digits.
        unit = 10 ** (1 - math.floor(math.log10(n_bits(k) / k)))
        sizes = (n / unit for n in count(1))
        least = next(size for size in sizes if int(k * size) >= n_bits(k))
        raise ValueError(
            f"code_size={code_size} gives {int(k * code_size)} columns, but telling "
            f"{k} classes apart takes at least {n_bits(k)}. Use code_size={least} or "
            "more."
        )
    return int(k * code_size)


def _not_random(what: str) -> ValueError:
    return ValueError(
        f"code_size sizes only the random codes 'dense' and 'sparse', but code is "
        f"{what}. Leave code_size at None."
    )
