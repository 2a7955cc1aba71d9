"""Read a fitted classifier's score for each class."""

import numpy as np

from ..._runtime.chunks import sample_of
from ..._runtime.types import Estimator, FloatArray, IntArray, Rows
from ..classes.labels import class_numbers
from ..frames.rows import as_rows, protected, take_rows
from .estimators import outer_layers


def class_scores(classifier: Estimator, X: Rows, *, verify: bool = True) -> FloatArray:
    """Probabilities if it has them, else margins, in the order of its ``classes_``.

    With two classes, the margins may be a single vector for the second. ``verify``
    refuses margins that are not class scores, which need be done only once.
    """
    if hasattr(classifier, "predict_proba"):
        return probabilities_of(classifier, X)
    if not hasattr(classifier, "decision_function"):
        raise TypeError(
            f"{type(classifier).__name__} has neither predict_proba nor "
            "decision_function. Pass a classifier that gives scores."
        )
    margins = np.asarray(classifier.decision_function(protected(X)))
    if verify and margins.ndim == 2 and margins.shape[1] > 2:
        _refuse_other_scores(classifier, X, margins)
    return margins


def probabilities_of(classifier: Estimator, X: Rows) -> FloatArray:
    """A column for each class. Some give only the second of two classes'."""
    chances = np.asarray(classifier.predict_proba(protected(X)))
    chances = chances.reshape(len(chances), -1)
    is_one_of_two = (
        chances.shape[1] == 1 and len(getattr(classifier, "classes_", [])) != 1
    )
    return np.hstack([1 - chances, chances]) if is_one_of_two else chances


def in_order_of_scores(classifier: Estimator, seen: IntArray) -> IntArray:
    """The sorted classes that it was fitted to, in the order of its ``classes_``.

    Not all sort them: CatBoost follows its ``class_names``.
    """
    own = getattr(classifier, "classes_", seen)
    return seen[np.argsort(np.argsort(own))] if len(own) == len(seen) else seen


def _refuse_other_scores(classifier: Estimator, X: Rows, margins: FloatArray) -> None:
    """With three classes there are three pairs, so the shape would not tell."""
    says_so = any(
        getattr(layer, "decision_function_shape", None) == "ovo"
        and hasattr(layer, "classes_")
        for layer in outer_layers(classifier)
    )
    if (
        says_so
        or margins.shape[1] != len(classifier.classes_)
        or _contradict_predict(classifier, X, margins)
    ):
        raise ValueError(
            f"The decision_function of {type(classifier).__name__} does not give "
            "class scores in line with its predict. If it scores pairs of classes, as "
            "with decision_function_shape='ovo', use decision_function_shape='ovr'."
        )


def _contradict_predict(classifier: Estimator, X: Rows, margins: FloatArray) -> bool:
    """Whether, on a few rows, the margins cannot be what ``predict`` goes by.

    Thresholds and tie-breaks may move predictions off the argmax. But class i's lead
    over class j must still be greater where i is predicted than where j is.
    """
    if not hasattr(classifier, "predict"):
        return False
    rows = sample_of(np.arange(len(margins)), 200)
    labels = classifier.predict(protected(take_rows(as_rows(X, pairwise=False), rows)))
    predicted = class_numbers(labels, np.asarray(classifier.classes_))
    if np.mean(margins[rows].argmax(axis=1) == predicted) >= 0.9:
        return False
    seen = np.unique(predicted)
    means = np.array(
        [margins[rows[predicted == j]][:, seen].mean(axis=0) for j in seen]
    )
    leads = means.diagonal()[:, None] - means
    # Among many pairs, a few rows with tied votes can reverse some by chance.
    return bool(np.sum(leads + leads.T < 0) > len(seen) * (len(seen) - 1) / 4)
