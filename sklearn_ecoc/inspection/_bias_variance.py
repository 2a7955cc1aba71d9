"""Split an estimator's error into bias and variance, over bootstrap samples."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import (
    check_array,
    check_consistent_length,
    check_random_state,
    check_scalar,
    column_or_1d,
)

from .._inputs.classes.labels import (
    encode_labels,
    encode_together,
    find_labels,
    require_two_classes,
)
from .._inputs.frames.cells import MISSING
from .._inputs.frames.rows import as_rows, protected, take_rows
from .._inputs.wrapped.estimators import (
    check_trainable,
    labels_for,
    seeded_copy,
    tags_of,
)
from .._runtime.parallel import run_jobs
from .._runtime.types import Estimator, FloatArray, Labels, Rows


class Decomposition(NamedTuple):
    loss: float
    bias: float
    variance: float


def bias_variance_decomposition(
    estimator: Estimator,
    X_train: Rows,
    y_train: Labels,
    X_test: Rows,
    y_test: Labels,
    *,
    n_rounds: int = 200,
    random_state: int | np.random.RandomState | None = None,
    n_jobs: int | None = None,
) -> Decomposition:
    """Refit an estimator on bootstrap samples, and split its mean test loss in two.

    For a regressor the loss is squared, and ``bias`` is the squared bias, which
    includes any noise in ``y_test``. For a classifier it is the 0-1 loss, split as by
    Domingos (2000): ``bias`` is the error of the most frequent prediction, and
    ``variance`` is what straying from that prediction adds. It is negative where
    straying helps more often than it harms.

    Parameters
    ----------
    estimator : classifier or regressor
        Left unchanged; copies of it are fitted.
    X_train, y_train : array-like
        The rows to draw from. A draw that has only one class is made again.
    X_test, y_test : array-like
        The rows to predict.
    n_rounds : int, default=200
        The number of bootstrap samples.
    random_state : int, RandomState instance or None, default=None
        Seeds the draws, and an estimator that has no seed of its own.
    n_jobs : int, default=None
        The number of rounds to fit at once, through joblib.

    Returns
    -------
    decomposition : named tuple
        ``loss``, ``bias`` and ``variance``, with loss = bias + variance.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn_ecoc.inspection import bias_variance_decomposition
    >>> always_one = DummyRegressor(strategy="constant", constant=1)
    >>> bias_variance_decomposition(always_one, [[0], [1]], [0, 1], [[2]], [3])
    Decomposition(loss=4.0, bias=4.0, variance=0.0)
    """
    check_trainable(estimator)
    check_scalar(n_rounds, "n_rounds", Integral, min_val=1)
    tags = tags_of(estimator)
    if tags.estimator_type is None:
        raise TypeError(
            f"{estimator!r} must be tagged as a classifier or a regressor, which "
            "decides the loss. Inherit from ClassifierMixin or RegressorMixin."
        )
    is_classifier = tags.estimator_type == "classifier"
    if is_classifier:
        y_train, y_test = _check_labels(estimator, y_train, y_test)
    else:
        y_train = _check_numbers(y_train, "y_train")
        y_test = _check_numbers(y_test, "y_test")
    check_consistent_length(X_train, y_train)
    check_consistent_length(X_test, y_test)
    X_train, X_test = (
        as_rows(X, pairwise=tags.input_tags.pairwise) for X in (X_train, X_test)
    )

    seeds = check_random_state(random_state).randint(2**31 - 1, size=n_rounds)
    shared = (estimator, X_train, y_train, X_test)
    predictions = np.array(list(run_jobs(_predict_once, shared, seeds, n_jobs)))
    return (_zero_one if is_classifier else _squared)(predictions, y_test)


def _check_labels(
    estimator: Estimator, y_train: Labels, y_test: Labels
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Both sets of labels, in the form that the estimator takes."""
    classes, train = encode_labels(y_train, "y_train")
    test_classes, test = encode_labels(y_test, "y_test")
    require_two_classes(classes)
    positions = find_labels(test_classes, classes)
    if np.all(positions == MISSING):
        raise ValueError("y_train and y_test have no class in common.")
    labels = labels_for(estimator, classes, np.arange(len(classes)))
    return labels[train], (test_classes if labels is classes else positions)[test]


def _check_numbers(y: Labels, name: str) -> FloatArray:
    values = check_array(y, ensure_2d=False, dtype=np.float64, input_name=name)
    return column_or_1d(values)


def _predict_once(
    shared: tuple[Any, Any, NDArray[Any], Any], seed: int
) -> NDArray[Any]:
    estimator, X, y, X_test = shared
    tags, rng = tags_of(estimator), np.random.RandomState(seed)
    rows = rng.randint(len(y), size=len(y))
    while tags.estimator_type == "classifier" and np.all(y[rows] == y[rows[0]]):
        rows = rng.randint(len(y), size=len(y))

    X, X_test = take_rows(X, rows), protected(X_test)
    if tags.input_tags.pairwise:
        X, X_test = X[:, rows], X_test[:, rows]
    model = seeded_copy(estimator, rng)
    model.fit(X, y[rows])
    return np.ravel(model.predict(X_test))


def _squared(predictions: FloatArray, y: FloatArray) -> Decomposition:
    predictions = predictions.astype(np.float64)
    return Decomposition(
        loss=float(np.mean((predictions - y) ** 2)),
        bias=float(np.mean((predictions.mean(axis=0) - y) ** 2)),
        variance=float(predictions.var(axis=0).mean()),
    )


def _zero_one(predictions: NDArray[Any], y: NDArray[Any]) -> Decomposition:
    _, (numbers, y) = encode_together(y_pred=predictions.ravel(), y_test=y)
    predictions = numbers.reshape(predictions.shape)
    main = np.array([np.bincount(votes).argmax() for votes in predictions.T])
    is_biased = main != y
    share_off_main = np.mean(predictions != main, axis=0)
    share_correct = np.mean(predictions == y, axis=0)
    return Decomposition(
        loss=float(np.mean(predictions != y)),
        bias=float(is_biased.mean()),
        variance=float(np.where(is_biased, -share_correct, share_off_main).mean()),
    )
