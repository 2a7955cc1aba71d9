"""Which columns made one class beat another."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._classifiers.loss_decoded import LossDecodedClassifier
from .._classifiers.output_code import OutputCodeClassifier
from .._inputs.classes.labels import class_numbers
from .._inputs.frames.cells import as_cells
from .._runtime.types import Estimator, FloatArray, IntArray, Labels, Rows
from ..decoding._losses import MARGIN_LIMIT, Loss, soft_limit
from ._model import find_classifier

DistanceClassifier = LossDecodedClassifier | OutputCodeClassifier


class Explanation(NamedTuple):
    predicted: NDArray[Any]
    versus: NDArray[Any]
    contributions: FloatArray


def explain_prediction(
    model: Estimator, X: Rows, *, versus: Labels | None = None
) -> Explanation:
    """Share out the predicted class's lead over another among the columns.

    Parameters
    ----------
    model : estimator
        A fitted :class:`~sklearn_ecoc.OutputCodeClassifier` or
        :class:`~sklearn_ecoc.LossDecodedClassifier`, or a pipeline or search that
        ends in one.
    X : array-like of shape (n_samples, n_features)
        The samples to explain.
    versus : label or array-like of shape (n_samples,), default=None
        The class to compare with, such as the true one. By default, the runner-up.

    Returns
    -------
    explanation : named tuple
        ``predicted`` and ``versus`` hold a label for each sample. ``contributions``
        has shape (n_samples, n_columns); an entry above 0 speaks for the predicted
        class, and a row sums to the distance to ``versus`` less that to
        ``predicted``. That is 0 where a tie-break decided.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import OutputCodeClassifier
    >>> from sklearn_ecoc.inspection import explain_prediction
    >>> X, y = load_iris(return_X_y=True)
    >>> explain_prediction(OutputCodeClassifier(SVC()).fit(X, y), X[:1])
    Explanation(predicted=array([0]), versus=array([1]),
                contributions=array([[ 1. ,  0.5, -0.5]]))
    """
    classifier, X = find_classifier(model, X)
    if not isinstance(classifier, DistanceClassifier):
        raise TypeError(
            f"{type(classifier).__name__} does not decide by a distance to code words. "
            "Pass an OutputCodeClassifier or a LossDecodedClassifier; if a "
            "ReweightedArgmax wraps one, its estimator_."
        )
    X = classifier._check_X(X)
    scores = classifier._scores(X)
    predicted = scores.argmax(axis=1)
    rivals = find_rivals(classifier.classes_, scores, versus)

    _, columns = classifier._coded_columns()
    read, loss, _ = classifier._parts()
    contributions = np.empty((len(scores), len(columns)))
    for rows, chunk in columns.chunks(X):
        outputs = read(chunk)
        far, near = (
            _terms(classifier, outputs, loss, classes[rows])
            for classes in (rivals, predicted)
        )
        contributions[rows] = far - near
    labels = classifier.classes_
    return Explanation(labels[predicted], labels[rivals], contributions)


def find_rivals(classes: NDArray[Any], scores: FloatArray, versus: Labels) -> IntArray:
    if versus is None:
        return np.argsort(-scores, axis=1, kind="stable")[:, 1]
    labels = [versus] * len(scores) if as_cells(versus).ndim == 0 else versus
    rivals = class_numbers(labels, classes, "versus")
    if len(rivals) != len(scores):
        raise ValueError(
            f"versus must be one label, or one for each of the {len(scores)} samples; "
            f"got {len(rivals)}."
        )
    return rivals


def _terms(
    classifier: DistanceClassifier, outputs: FloatArray, loss: Loss, classes: IntArray
) -> FloatArray:
    """Each column's part in the distance to each row's class, beyond a zero's."""
    code, _ = classifier._coded_columns()
    agreement = soft_limit(outputs.astype(np.float64), MARGIN_LIMIT)
    agreement = agreement * code.by_row[classes].toarray()
    terms = loss(agreement) - loss(np.zeros(1))
    if classifier.balance_rows:
        sizes = code.row_sizes
        terms *= sizes.mean() / sizes[classes, None]
    return terms
