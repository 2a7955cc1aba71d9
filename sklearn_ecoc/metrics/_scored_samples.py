"""Match the columns of a score matrix with the classes of the samples."""

import reprlib
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils import check_array

from .._inputs.classes.labels import encode_labels, label_keys, listed
from .._inputs.frames.cells import as_key, format_value, parse_duration
from .._inputs.frames.headers import column_names
from .._runtime.options import check_n_classes
from .._runtime.types import FloatArray, IntArray, Labels, Value
from ._validation import (
    MAX_CLASSES,
    check_class_list,
    check_relative_weights,
    check_same_length,
)


@dataclass(frozen=True)
class ScoredSamples:
    """Samples whose class number is also the number of that class's score column.

    The classes that have no column come last.
    """

    classes: list[Value]
    y: IntArray
    scores: FloatArray
    weights: FloatArray
    class_totals: FloatArray

    @property
    def present(self) -> IntArray:
        """The classes that have samples of some weight."""
        return np.flatnonzero(self.class_totals)

    @property
    def n_scored(self) -> int:
        """The number of classes that have a column."""
        return self.scores.shape[1]

    def scores_at(self, rows: IntArray, classes: Labels, unscored: float) -> FloatArray:
        """Each row's score for a class; ``unscored`` if the class has no column."""
        scores = self.scores[rows, np.minimum(classes, self.n_scored - 1)]
        return np.where(classes < self.n_scored, scores, unscored)

    def names(self, class_numbers: IntArray) -> str:
        return listed(self.classes[i] for i in class_numbers)


def check_scored_samples(
    y_true: ArrayLike,
    y_score: ArrayLike,
    labels: ArrayLike | None,
    sample_weight: ArrayLike | None = None,
    *,
    name: str = "y_score",
    warn: bool = True,
    pooled: bool = False,
) -> ScoredSamples:
    """``pooled`` says that the columns will be ranked together, as one."""
    distinct, indices = encode_labels(y_true, "y_true")
    check_n_classes(len(distinct), MAX_CLASSES, "the AUC")
    observed = label_keys(distinct)
    scores = _check_scores(y_score, name)
    check_same_length(y_true=len(indices), **{name: len(scores)})
    weights = check_relative_weights(sample_weight, len(indices))

    if labels is not None:
        scored = check_class_list(labels)
    elif len(observed) == 1:
        # With no pair to rank, it does not matter which column is whose.
        scored = observed * max(scores.shape[1], 2)
    else:
        header = label_keys(column_names(y_score))
        scored = _classes_by_header(header, distinct, name)

    if scores.shape[1] == 1 and len(scored) == 2:
        scores = np.hstack([-scores, scores])
    if scores.shape[1] != len(scored):
        raise ValueError(
            f"{name} has {scores.shape[1]} column(s), but "
            f"{'y_true' if labels is None else 'labels'} has {len(scored)} classes: "
            f"{reprlib.repr(scored)}. Pass one score column for each class, and name "
            "the columns with labels, such as labels=estimator.classes_."
        )

    position = {label: i for i, label in enumerate(scored)}
    unscored = [label for label in observed if label not in position]
    if len(unscored) == len(observed) > 1:
        raise ValueError(
            f"None of the classes in y_true, {reprlib.repr(observed)}, is among the "
            f"labels of the score columns, {reprlib.repr(scored)}. Spell them alike, "
            "and shuffle sorted data before splitting it."
        )
    classes = scored + unscored
    check_n_classes(len(classes), MAX_CLASSES, "the AUC")
    position |= {label: i for i, label in enumerate(unscored, start=len(scored))}
    y = np.array([position[label] for label in observed])[indices]
    totals = np.bincount(y, weights, minlength=len(classes)).astype(np.float64)
    samples = ScoredSamples(classes, y, scores, weights, totals)
    for message in _unmatched_classes(samples, pooled) if warn else ():
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return samples


def _unmatched_classes(samples: ScoredSamples, pooled: bool) -> Iterator[str]:
    """Warnings about the classes that lack samples or scores."""
    present = samples.present
    if len(present) < 2:
        yield (
            f"Only class {samples.names(present)} has samples, so the AUC is NaN. "
            "It takes two classes."
        )
        return
    if (absent := np.flatnonzero(samples.class_totals == 0)).size and not pooled:
        yield (
            f"Classes {samples.names(absent)} have a score column but no samples of "
            "any weight, and are left out of the AUC."
        )
    if (unscored := present[present >= samples.n_scored]).size:
        yield (
            f"Classes {samples.names(unscored)} have samples but no score column, so "
            "all samples tie on them. Were they missing from training?"
        )


def _classes_by_header(
    header: list[Value], classes: NDArray[Any], name: str
) -> list[Any]:
    """The observed classes, in the order of a header that names them, else sorted."""
    observed = label_keys(classes)
    known = set(observed)
    named = _read_texts(header, classes)
    if set(named) == known:
        return named
    # Numbers prove nothing, as pandas heads unnamed columns 0, 1 and so on.
    if classes.dtype.kind in "biuf" or known.isdisjoint(named):
        return observed
    if len(header) == 1 and len(observed) == 2:
        return sorted(observed, key=lambda label: label in named)
    raise ValueError(
        f"{name} is headed {reprlib.repr(header)}, which only partly matches the "
        f"classes in y_true, {reprlib.repr(observed)}. Name the class of each column "
        f"with labels, such as labels={name}.columns."
    )


def _read_texts(header: list[Value], classes: NDArray[Any]) -> list[Value]:
    """Polars and CSV files can head a column only with the text of its class."""
    if not header:
        return header
    keys = label_keys(classes)
    by_text = {
        text: key
        for label, key in zip(classes, keys, strict=True)
        for text in (str(label), format_value(label), format_value(key))
    }
    if isinstance(keys[0], np.datetime64 | np.timedelta64):
        is_date = isinstance(keys[0], np.datetime64)
        parse = datetime.fromisoformat if is_date else parse_duration
        for text in header:
            with suppress(TypeError, ValueError):
                if (time := parse(text)) is not None:
                    by_text.setdefault(text, as_key(time))
    return [by_text.get(text, text) for text in header]


def _check_scores(y_score: ArrayLike, name: str) -> FloatArray:
    scores = check_array(
        y_score,
        dtype=[np.float64, np.float32],
        ensure_2d=False,
        ensure_all_finite=False,
        input_name=name,
    )
    scores = scores.reshape(len(scores), -1)
    if np.isnan(scores.min()):
        row, column = np.argwhere(np.isnan(scores))[0]
        raise ValueError(
            f"{name} has NaN, first in row {row}, column {column}, and NaN cannot be "
            "ranked. Drop those samples, or use -inf to rank them last."
        )
    return scores
