"""Turn a user's labels into class numbers."""

import warnings
from collections import defaultdict
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import column_or_1d

from ..._runtime.options import LIKELY_CAUSE
from ..._runtime.types import IntArray, Labels, Value
from ..frames.cells import (
    MISSING,
    as_cells,
    as_key,
    as_numbers,
    encode_array,
    encode_objects,
)

# A NumPy string array gives every row the room of the longest label.
_LONGEST_FIXED_WIDTH = 32
# As in scikit-learn, so few rows may each be a class without a warning.
_FEW_ROWS = 20
# A spelling is a likely slip if another is so many times as common.
_SELDOM = 10
_MULTI_LABEL = (
    "For several labels in a row, wrap this classifier in OneVsRestClassifier, and "
    "pass a column of 0 and 1 for each label, as MultiLabelBinarizer makes."
)


def encode_labels(y: Labels, name: str = "y") -> tuple[NDArray[Any], IntArray]:
    """The sorted classes, of any type that can be sorted, and each row's number."""
    classes, numbers = _encode(y, name)
    if (
        name == "y"
        and len(numbers) > _FEW_ROWS
        and len(classes) > round(len(numbers) / 2)
    ):
        warnings.warn(
            "The number of unique classes is greater than 50% of the number of "
            f"samples: y has {len(classes):,} in {len(numbers):,} rows. {LIKELY_CAUSE}",
            UserWarning,
            stacklevel=2,
        )
    if name == "y" and isinstance(classes[0], str):
        _warn_of_slips(classes.tolist(), np.bincount(numbers))
    return classes, numbers


def _warn_of_slips(classes: list[str], sizes: IntArray) -> None:
    """Of a label that differs from another in its spaces, or seldom in its case."""
    spellings = defaultdict(list)
    for label, size in zip(classes, sizes.tolist(), strict=True):
        spellings[" ".join(label.split()).casefold()].append((size, label))
    for (most, usual), *others in (sorted(own)[::-1] for own in spellings.values()):
        for size, label in others:
            is_seldom = _SELDOM * size <= most or (size <= 2 and 4 * size <= most)
            if is_seldom or label.split() == usual.split():
                warnings.warn(
                    f"y has {label!r} in {size:,} row(s) and {usual!r} in {most:,}, "
                    "which count as two classes. If they are one, spell them alike.",
                    UserWarning,
                    stacklevel=3,
                )


def _encode(y: Labels, name: str) -> tuple[NDArray[Any], IntArray]:
    labels = _vector(y, name)
    try:
        # Hashing Python objects is far quicker than sorting them all.
        encode = encode_objects if labels.dtype == object else encode_array
        distinct, indices = encode(labels)
        _check_discrete(distinct, indices, name)
        if isinstance(distinct, np.ndarray):
            return distinct, indices
        order = sorted(range(len(distinct)), key=distinct.__getitem__)
    except TypeError as error:
        if name == "y" and isinstance(labels[0], list | set | np.ndarray):
            raise ValueError(
                f"Unknown label type: y holds collections of labels. {_MULTI_LABEL}"
            ) from error
        raise ValueError(
            f"Unknown label type: {name} has labels of types "
            f"{sorted({type(label).__name__ for label in labels})}, which cannot be "
            "sorted or hashed. Convert them all to strings or all to integers."
        ) from error
    classes = _typed([distinct[i] for i in order], isinstance(y, list | tuple))
    return classes, np.argsort(order)[indices]


def encode_together(**vectors: Any) -> tuple[NDArray[Any], list[IntArray]]:
    """The classes of several named vectors, and each vector's class numbers."""
    own, numbers = zip(*map(encode_labels, vectors.values(), vectors), strict=True)
    keys = np.fromiter((key for part in own for key in label_keys(part)), object)
    classes, joint = encode_labels(keys, " with ".join(vectors))
    parts = np.split(joint, np.cumsum([len(part) for part in own[:-1]]))
    return classes, list(map(np.take, parts, numbers))


def label_keys(labels: Labels) -> list[Value]:
    """Labels as values that are equal whichever library or time unit held them."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind not in "OmM":
        return labels.tolist()
    return list(map(as_key, labels))


def find_labels(labels: Labels, classes: Labels) -> IntArray:
    """The position of each of a few labels among the classes, or ``MISSING``."""
    position = {key: number for number, key in enumerate(label_keys(classes))}
    return np.array([position.get(key, MISSING) for key in label_keys(labels)], np.intp)


def class_numbers(y: Labels, classes: NDArray[Any], name: str = "y") -> IntArray:
    """Each label's position among known classes."""
    labels, numbers = _encode(y, name)
    positions = find_labels(labels, classes)
    if MISSING in positions:
        raise ValueError(
            f"{name} holds the unknown labels {listed(labels[positions == MISSING])}; "
            f"the classes are {listed(classes)}.{renumbering_hint(labels, classes)}"
        )
    return positions[numbers]


def renumbering_hint(found: Any, named: Any) -> str:
    """Advice for an error, if the labels ``found`` look like places in ``named``."""
    labels, names = label_keys(found), label_keys(named)
    places = set(range(max(len(labels), len(names))))
    are_places = all(
        isinstance(label, Integral) and not isinstance(label, bool) and label in places
        for label in labels
    )
    if not are_places or places.issuperset(names):
        return ""
    return (
        " If you passed other labels as y, a wrapper has renumbered the classes from 0 "
        "in sorted order, as VotingClassifier, StackingClassifier, BaggingClassifier "
        "and cross_val_predict do. Name the classes by those numbers, or put this "
        "estimator outside the wrapper."
    )


def kind_of(label: Value) -> str:
    """Either "text" or "number", or the name of any other type."""
    key = as_key(label)
    if isinstance(key, Real | Decimal) and not isinstance(key, np.timedelta64):
        return "number"
    return "text" if isinstance(key, str) else type(key).__name__


def with_extra_labels(
    classes: NDArray[Any], extra: list[Value], name: str
) -> NDArray[Any]:
    """The classes, then other labels of their kind, in a type that holds them all."""
    if not extra:
        return classes
    kind = kind_of(classes[0])
    for label, position in zip(extra, find_labels(extra, classes), strict=True):
        if kind_of(label) != kind:
            raise ValueError(
                f"{name} must be of the classes' kind, {kind}; got {label!r}."
            )
        if position != MISSING:
            raise ValueError(f"{name} cannot be {label!r}, which is a class.")
    labels, numbers = encode_labels([*label_keys(classes), *label_keys(extra)], name)
    return (
        labels[numbers].astype(object) if classes.dtype == object else labels[numbers]
    )


def require_two_classes(classes: NDArray[Any]) -> None:
    if len(classes) < 2:
        found = f"only one class, {listed(classes)}" if len(classes) else "0 samples"
        raise ValueError(f"y has {found}; at least two classes are needed.")


def listed(labels: Labels, at_most: int = 10) -> str:
    """Labels as a list for a message, cut short if there are many."""
    labels = labels if isinstance(labels, np.ndarray) else list(labels)
    more = f" and {len(labels) - at_most} more" if len(labels) > at_most else ""
    return f"{label_keys(labels[:at_most])}{more}"


def _vector(y: Labels, name: str) -> NDArray[Any]:
    """The labels of a list, array, series or single column."""
    # An estimator's target must give the error and warning that scikit-learn expects.
    is_target = name == "y"
    if is_target and y is None:
        raise ValueError(
            "This estimator requires y to be passed, but the target y is None."
        )
    labels = y if sparse.issparse(y) else as_cells(y)
    if sparse.issparse(y) or not labels.ndim or labels.shape[1:] not in [(), (1,)]:
        hint = f" {_outputs_hint(labels)}" if is_target and labels.ndim == 2 else ""
        raise ValueError(
            f"{name} must be a 1d array of labels; got {type(y).__name__} of shape "
            f"{labels.shape}.{hint}"
        )
    if not labels.size:
        raise ValueError(f"{name} has 0 samples. Pass a non-empty vector of labels.")
    if labels.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has complex labels.")
    if is_target and labels.ndim == 2:
        return column_or_1d(labels, warn=True)
    return labels.reshape(-1)


def _outputs_hint(table: Any) -> str:
    cells = table.tocoo().data if sparse.issparse(table) else table.flat
    if all(isinstance(cell, Real | np.bool_) and cell in (0, 1) for cell in cells):
        # MultiOutputClassifier fails on a label that no row has, as happens in a fold.
        return _MULTI_LABEL
    return "For several outputs, wrap this classifier in MultiOutputClassifier."


def _check_discrete(distinct: Any, indices: IntArray, name: str) -> None:
    if MISSING in indices:
        raise ValueError(
            f"{name} has a missing label (None or NaN) in row {indices.argmin()}. Drop "
            "such rows, or give them a label."
        )
    may_hold_floats = isinstance(distinct, list) or distinct.dtype.kind == "f"
    for label in distinct if may_hold_floats else ():
        if isinstance(label, float | np.floating) and not label.is_integer():
            raise ValueError(
                f"Unknown label type: {name} has the continuous value {label}. Pass "
                "discrete labels, such as integers or strings."
            )


def _typed(classes: list[Value], from_list: bool) -> NDArray[Any]:
    """Classes in NumPy's own type where that loses nothing, and else as objects."""
    if all(isinstance(c, np.datetime64 | np.timedelta64) for c in classes):
        return np.array(classes)
    are_numbers = all(isinstance(c, Real | Decimal | np.bool_) for c in classes)
    if are_numbers and classes == list(map(int, classes)):
        return as_numbers(classes)
    if from_list and all(
        isinstance(c, str) and len(c) <= _LONGEST_FIXED_WIDTH for c in classes
    ):
        fixed_width = np.array(classes)
        if fixed_width.tolist() == classes:
            return fixed_width
    return np.fromiter(classes, dtype=object)
