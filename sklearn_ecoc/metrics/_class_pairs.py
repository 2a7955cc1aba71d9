"""Precision and recall of each class against each other class."""

import numpy as np
from numpy.typing import ArrayLike

from .._inputs.classes.labels import encode_together, find_labels, listed
from .._inputs.frames.cells import MISSING
from .._inputs.weights import check_weights
from .._runtime.options import check_n_classes
from .._runtime.types import FloatArray
from ._validation import MAX_CLASSES, check_class_list, check_same_length


def pairwise_precision_recall(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[FloatArray, FloatArray]:
    """Compute the precision and recall of each class against each other class.

    Entry (i, j) has class i as the positive class and j as the negative one, and
    ignores the samples whose true or predicted class is neither.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        True classes.
    y_pred : array-like of shape (n_samples,)
        Predicted classes.
    labels : array-like of shape (n_classes,), default=None
        The classes to report, in order. By default all that occur, sorted. There
        may be at most 10,000.
    sample_weight : array-like of shape (n_samples,), default=None
        Non-negative weights.

    Returns
    -------
    precision : ndarray of shape (n_classes, n_classes)
        ``T[i, i] / (T[i, i] + T[j, i])``, where T is the confusion matrix. NaN on
        the diagonal and for 0 / 0.
    recall : ndarray of shape (n_classes, n_classes)
        ``T[i, i] / (T[i, i] + T[i, j])``, with NaN likewise.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import pairwise_precision_recall
    >>> precision, recall = pairwise_precision_recall([0, 0, 1, 2], [0, 1, 1, 2])
    >>> recall
    array([[nan, 0.5, 1. ],
           [1. , nan, 1. ],
           [1. , 1. , nan]])
    """
    classes, (true, predicted) = encode_together(y_true=y_true, y_pred=y_pred)
    check_same_length(y_true=len(true), y_pred=len(predicted))
    weights = check_weights(sample_weight, len(true))
    reported = classes if labels is None else check_class_list(labels)
    k = len(reported)
    check_n_classes(k, MAX_CLASSES, "class pairs", ", or name a few in labels")
    positions = find_labels(classes, reported)
    true, predicted = positions[true], positions[predicted]
    if np.all(true == MISSING):
        raise ValueError(f"None of the labels {listed(reported)} is in y_true.")

    kept = (true != MISSING) & (predicted != MISSING)
    table = np.zeros((k, k))
    np.add.at(table, (true[kept], predicted[kept]), weights[kept])
    hits = table.diagonal()[:, None].copy()
    np.fill_diagonal(table, np.nan)
    precision, recall = hits + table.T, np.add(hits, table, out=table)
    with np.errstate(invalid="ignore"):
        precision = np.divide(hits, precision, out=precision)
        return precision, np.divide(hits, recall, out=recall)
