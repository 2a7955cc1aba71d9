"""How well each column does its own binary task."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._classifiers.subclass import SubclassCodeClassifier
from .._runtime.types import BoolArray, Estimator, FloatArray, Labels, Rows, Value
from ..metrics import multiclass_auc_score
from ._model import find_code_classifier, true_classes


def column_report(model: Estimator, X: Rows, y: Labels) -> dict[str, Any]:
    """Judge each column on the samples of its own classes.

    For a duel between sub-classes, those are the samples to which one of the two is the
    nearest sub-class of their true class.

    Parameters
    ----------
    model : estimator
        A fitted code classifier, or a pipeline, search or decision rule around one.
    X : array-like of shape (n_samples, n_features)
        Samples, best held out from training.
    y : array-like of shape (n_samples,)
        Their labels.

    Returns
    -------
    report : dict
        A table for ``pandas.DataFrame``, with a row for each column of the code:
        ``positive`` and ``negative`` (lists of classes), ``n_samples``,
        ``accuracy`` and ``auc``. Accuracy is NaN for a column with no samples, and
        AUC for one without samples on both sides.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn_ecoc import LossDecodedClassifier
    >>> from sklearn_ecoc.inspection import column_report
    >>> X, y = load_iris(return_X_y=True)
    >>> report = column_report(LossDecodedClassifier(RidgeClassifier()).fit(X, y), X, y)
    >>> report["positive"], report["negative"], report["accuracy"]
    ([[0], [0], [1]], [[1], [2], [2]], array([1.  , 1.  , 0.97]))
    """
    classifier, X = find_code_classifier(model, X)
    X = classifier._check_X(X)
    y = true_classes(classifier.classes_, X, y)
    code, columns = classifier._coded_columns()
    # For each sample, the rows of the code that it belongs to.
    own_rows = y[:, None]
    if isinstance(classifier, SubclassCodeClassifier):
        (duels,) = classifier._stack().members
        own_rows = duels.own_subclasses(X, y)
    samples, places = np.nonzero(own_rows >= 0)
    entries = (np.ones(len(samples), np.int8), (samples, own_rows[samples, places]))
    words = sparse.csr_array(entries, shape=(len(y), code.shape[0])) @ code.by_row

    found = []
    for rows, chunk in columns.chunks(X):
        own, margins = words[rows].tocoo(), columns.margins(chunk)
        bits = columns.bits(chunk, margins)
        found.append((own.col, own.data, margins[own.coords], bits[own.coords]))
    numbers, signs, margins, bits = map(np.concatenate, zip(*found, strict=True))
    n_samples = np.bincount(numbers, minlength=len(columns))
    n_right = np.bincount(numbers, signs == bits, len(columns))
    by_column = np.split(np.argsort(numbers, kind="stable"), np.cumsum(n_samples))[:-1]
    sides = list(map(code.members, range(len(columns))))
    labels = classifier.classes_[code.row_classes]
    return {
        "positive": [_as_list(labels[members[side > 0]]) for members, side in sides],
        "negative": [_as_list(labels[members[side < 0]]) for members, side in sides],
        "n_samples": n_samples,
        "accuracy": n_right / np.where(n_samples, n_samples, np.nan),
        "auc": np.array([_auc(signs[own] > 0, margins[own]) for own in by_column]),
    }


def _as_list(classes: NDArray[Any]) -> list[Value]:
    # tolist would turn times in nanoseconds into integers.
    return list(classes) if classes.dtype.kind in "mM" else classes.tolist()


def _auc(is_positive: BoolArray, margins: FloatArray) -> float:
    if is_positive.all() or not is_positive.any():
        return np.nan
    return float(multiclass_auc_score(is_positive, margins))
