"""How sure a classifier is of its answers, and how typical it finds the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._classifiers.blended import BlendedClassifier
from .._classifiers.scores import as_probabilities
from .._classifiers.subclass import SubclassCodeClassifier
from .._inputs.frames.rows import protected
from .._inputs.wrapped.estimators import final_step, final_step_and_input
from .._inputs.wrapped.fitted import FittedClassifier
from .._runtime.types import FloatArray, IntArray, Rows
from .abstention import sureness_of

# They give both from one prediction. A subclass may define either in its own way.
_GIVE_BOTH = (BlendedClassifier, SubclassCodeClassifier)


def scores_and_typicality(
    fitted: FittedClassifier, X: Rows, classes: NDArray[Any], has_novelty: bool
) -> FloatArray:
    """Each class's score, and last how typical a row is, or else minus infinity."""
    has_novelty = has_novelty and hasattr(fitted.estimator, "score_samples")
    if has_novelty and type(final_step(fitted.estimator)) in _GIVE_BOTH:
        last, X = final_step_and_input(fitted.estimator, X)
        own, typicality = last._scores_and_typicality(last._check_X(X))
        scores = fitted.by_class(as_probabilities(own), len(classes))
    else:
        scores = fitted.scores(X, classes, as_logs=False)
        typicality = np.full(len(scores), -np.inf)
        if has_novelty:
            typicality = fitted.estimator.score_samples(protected(X))
    return np.column_stack([scores, typicality])


def winners_and_sureness(
    fitted: FittedClassifier, outputs: FloatArray, novelty_threshold: float
) -> tuple[IntArray, FloatArray]:
    """From ``scores_and_typicality``. An untypical row's sureness is minus infinity."""
    scores, is_typical = outputs[:, :-1], outputs[:, -1] >= novelty_threshold
    are_probabilities = hasattr(fitted.estimator, "predict_proba")
    sureness = sureness_of(scores, are_probabilities=are_probabilities)
    return scores.argmax(axis=1), np.where(is_typical, sureness, -np.inf)


def judge_rows(
    fitted: FittedClassifier, X: Rows, classes: NDArray[Any], novelty_threshold: float
) -> tuple[IntArray, FloatArray]:
    """``winners_and_sureness`` of checked X."""
    outputs = scores_and_typicality(fitted, X, classes, novelty_threshold > -np.inf)
    return winners_and_sureness(fitted, outputs, novelty_threshold)
