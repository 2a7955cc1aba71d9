"""A classifier's scores on rows that it was not fitted on."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.frozen import FrozenEstimator

from .._folds.cross_fit import Split, cross_fit
from .._inputs.frames.cells import category_order
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.fitted import FittedClassifier, fit_classifier
from .._runtime.chunks import sample_of
from .._runtime.parallel import run_jobs
from .._runtime.types import CV, Estimator, FloatArray, IntArray, Labels, Rows
from .._tables.lost_features import allowing_lost_features

#: Gives a row of scores for each row of X, from a fit and all the classes.
Reader: TypeAlias = Callable[[FittedClassifier, Rows, NDArray[Any]], FloatArray]


def fit_and_score(
    estimator: Estimator,
    data: TrainingData,
    y: Labels,
    cv: CV,
    n_jobs: int | None,
    read: Reader = FittedClassifier.scores,
) -> tuple[FittedClassifier, FloatArray, IntArray, FloatArray]:
    """The fit on all rows, and out-of-fold scores with their rows and weights.

    Only rows that have weight, and that some fold holds out, get scores. A frozen
    estimator scores the rows as it is.
    """
    shared = (estimator, data, y if category_order(y) else None, read)
    if isinstance(estimator, FrozenEstimator):
        cv, n_jobs = "in_sample", 1
    (fitted, _), folds = cross_fit(
        lambda splits: run_jobs(_fit_and_score, shared, enumerate(splits), n_jobs),
        cv,
        data,
    )
    if not hasattr(fitted.estimator, "predict_proba"):
        some = take_rows(data.X, sample_of(data.rows_to_fit(), 200))
        fitted.scores(some, data.classes, verify=True)
    # The fit on all rows offers those that no fold holds out, but it has seen them.
    parts = [
        (scores, split.test, split.weights)
        for (model, scores), split in folds
        if model is None or isinstance(cv, str)
    ]
    empty = np.empty((0, len(data.classes))), np.empty(0, np.intp), np.empty(0)
    scores, rows, weights = map(np.concatenate, zip(*parts or [empty], strict=True))
    return fitted, scores, rows, weights


def _fit_and_score(
    shared: tuple[Estimator, TrainingData, Labels, Reader], job: tuple[int, Split]
) -> tuple[Any, FloatArray | None]:
    (estimator, data, ordered_y, read), (number, (train, test, _)) = shared, job
    fitted = fit_classifier(estimator, data, ordered_y, train)
    with allowing_lost_features():
        scores = (
            read(fitted, take_rows(data.X, test), data.classes) if test.size else None
        )
    # Of a fold, only the scores are worth sending back from a worker.
    return fitted if number == 0 else None, scores
