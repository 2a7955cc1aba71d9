"""Answer, or give the reject label."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from .._classifiers.blended import BlendedClassifier
from .._classifiers.subclass import SubclassCodeClassifier
from .._decisions.abstaining import AbstainingClassifier
from .._runtime.types import Estimator
from ._blend import blend_typicality
from ._estimators import held_classifier
from ._graph import Graph, Tensor, refusal
from ._numbers import least
from ._scores import SCORES, plain_scores, reported_scores
from ._subclasses import subclass_typicality

_TYPICALITIES: dict[type, Callable[[Graph, Any, Tensor], Tensor]] = {
    SubclassCodeClassifier: subclass_typicality,
    BlendedClassifier: blend_typicality,
}
# Their probabilities are shares of votes, so none is just short of 1.
_VOTERS = (
    DecisionTreeClassifier,
    ExtraTreesClassifier,
    KNeighborsClassifier,
    RandomForestClassifier,
)
# A threshold is some held-out row's own value, and Python answers rows that equal it.
# So a row that misses it by no more than rounding must be answered too.
_ROUNDING = 1e-5
_FLOAT32_STEP = float(np.finfo(np.float32).eps)


def abstaining_answers(g: Graph, model: AbstainingClassifier) -> tuple[Tensor, Tensor]:
    fitted, k = model._parts().classifier, len(model.classes_)
    g, inner = held_classifier(g, fitted)
    own = plain_scores(g, inner)
    if hasattr(inner, "predict_proba"):
        scores = g.spread(own, fitted.seen_classes, np.zeros(k))
        sureness = g.reduce("Max", own, 1, keep=True)
        reported = g("Div", scores, g.reduce("Sum", own, 1, keep=True))
    else:
        scores = g.spread(own, fitted.seen_classes, np.full(k, -np.inf))
        best_two = least(g, g("Neg", scores), 2)[0]
        sureness = g("Sub", g.take(best_two, [1]), g.take(best_two, [0]))
        reported = reported_scores(g, model, scores)

    is_answered = g("GreaterOrEqual", sureness, _least_sureness(model, inner))
    if model.novelty_threshold_ > -np.inf:
        if type(inner) not in _TYPICALITIES:
            raise refusal(
                f"The score_samples of {type(inner).__name__}",
                "Fit the AbstainingClassifier with novelty=0.",
            )
        typicality = _TYPICALITIES[type(inner)](g, inner, own)
        limit = model.novelty_threshold_ * (1 + _ROUNDING)
        is_answered = g("And", is_answered, g("GreaterOrEqual", typicality, limit))
    winners = g("ArgMax", scores, axis=1, keepdims=1)
    return g("Reshape", g.where(is_answered, winners, k), [-1]), reported


def _least_sureness(model: AbstainingClassifier, inner: Estimator) -> float:
    """The threshold, lowered by what rounding may cost a row that lies on it."""
    threshold = model.threshold_ if model.coverage_ > 0 else np.inf
    if not np.isfinite(threshold):
        return float(threshold)
    if not hasattr(inner, "predict_proba"):
        return float(threshold - _ROUNDING * max(threshold, 1))
    if isinstance(inner, _VOTERS):
        return float(threshold - _ROUNDING)
    # Rounding moves the log-odds, and so moves a probability near 1 very little.
    spread = threshold * (1 - threshold)
    if type(inner) in SCORES:
        return float(threshold - _ROUNDING * spread - 4 * np.finfo(float).eps)
    if threshold > 1 - 10 * _ROUNDING:
        raise refusal(
            f"A threshold of {threshold!r} on {type(inner).__name__}",
            "Its converter's float32 cannot tell that from 1. Wrap it in "
            "CalibratedCodeClassifier.",
        )
    return float(threshold - _ROUNDING * spread - 2 * _FLOAT32_STEP)
