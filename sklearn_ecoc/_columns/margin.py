"""The margin of one fitted binary estimator, whatever methods it has."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from .._inputs.frames.rows import protected, take_rows
from .._inputs.wrapped.estimators import final_step
from .._runtime.ranges import Bound
from .._runtime.sklearn_private import tuned_pos_label
from .._runtime.types import Estimator, FloatArray, Rows
from .log_odds import BOUND, log_ratio, made_finite, read_log_odds

# The margin of a sample exactly on the threshold. A power of two, so sums stay exact.
TINY_MARGIN = 2.0**-40

# Where the check at fit finds no fault, these are not asked to predict as well. Names
# spare the imports, and leave out subclasses, which may predict otherwise.
_PREDICT_BY_SIGN = {
    "sklearn": {
        *("DecisionTreeClassifier", "ExtraTreeClassifier", "ExtraTreesClassifier"),
        *("RandomForestClassifier", "AdaBoostClassifier", "MLPClassifier"),
        *("GradientBoostingClassifier", "HistGradientBoostingClassifier"),
        *("LogisticRegression", "RidgeClassifier", "SGDClassifier", "LinearSVC"),
        *("SVC", "NuSVC", "KNeighborsClassifier", "QuadraticDiscriminantAnalysis"),
        *("GaussianNB", "MultinomialNB", "BernoulliNB", "ComplementNB"),
        *("FixedThresholdClassifier", "TunedThresholdClassifierCV"),
    },
    "xgboost": {"XGBClassifier"},
    "lightgbm": {"LGBMClassifier"},
}


def margin(estimator: Estimator, X: Rows, bound: Bound | None = BOUND) -> FloatArray:
    last = final_step(estimator)
    if isinstance(last, FixedThresholdClassifier | TunedThresholdClassifierCV):
        margins = _from_threshold(estimator, last, X, bound)
    elif hasattr(estimator, "decision_function"):
        margins = _decision(estimator, X)
    elif gives_log_odds(estimator):
        margins = made_finite(
            read_log_odds(estimator, X, from_logs=bound is None), bound
        )
    else:
        # A regressor's 2f - 1, which is also +1 or -1 for a predicted label.
        return off_threshold(2 * _vector(estimator.predict(protected(X))) - 1, -1)

    tied = np.flatnonzero(margins == 0)
    if tied.size:
        margins[tied] = TINY_MARGIN * predicted_bits(estimator, take_rows(X, tied))
    return margins


def predicted_bits(estimator: Estimator, X: Rows) -> FloatArray:
    return np.where(_vector(estimator.predict(protected(X))) > 0.5, 1.0, -1.0)


def gives_log_odds(estimator: Estimator) -> bool:
    """Whether the margin comes from probabilities, which some regressors claim too."""
    return (
        hasattr(estimator, "predict_proba")
        and not hasattr(estimator, "decision_function")
        and not isinstance(final_step(estimator), RegressorMixin)
    )


def off_threshold(margins: FloatArray, sign: int) -> FloatArray:
    """Move zeros, in place, to the side that the estimator predicts for them."""
    on_threshold = margins == 0
    if on_threshold.any():
        margins[on_threshold] = sign * TINY_MARGIN
    return margins


def predicts_by_sign(estimator: Estimator) -> bool:
    """Whether the bits follow from the margins, with no call to ``predict``."""
    if not (hasattr(estimator, "decision_function") or gives_log_odds(estimator)):
        return True
    last = type(final_step(estimator))
    is_wrapped_plainly = (
        type(estimator) is last or _package(type(estimator)) == "sklearn"
    )
    known = _PREDICT_BY_SIGN.get(_package(last), set())
    return is_wrapped_plainly and last.__name__ in known


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _from_threshold(
    estimator: Estimator, rule: Estimator, X: Rows, bound: Bound | None
) -> FloatArray:
    """A threshold classifier's score, shifted so that 0 is its threshold."""
    if isinstance(rule, FixedThresholdClassifier):
        threshold, pos_label = rule.threshold, rule.pos_label
    else:
        threshold, pos_label = rule.best_threshold_, tuned_pos_label(rule)
    # A threshold on the score of label 0 lies on the other side.
    sign = -1 if pos_label == 0 else 1

    if rule.response_method == "decision_function" or not hasattr(
        rule, "predict_proba"
    ):
        return _decision(estimator, X) - (
            0 if threshold == "auto" else sign * threshold
        )
    log_odds = made_finite(read_log_odds(estimator, X, from_logs=bound is None), bound)
    level = np.clip([0.5 if threshold == "auto" else threshold], 0, 1)
    return log_odds - sign * made_finite(log_ratio(level, 1 - level), bound)


def _decision(estimator: Estimator, X: Rows) -> FloatArray:
    return _vector(estimator.decision_function(protected(X)))


def _vector(values: Any) -> FloatArray:
    values = np.array(values, dtype=np.float64)
    if values.shape[1:] not in [(), (1,)]:
        raise ValueError(
            "A binary estimator must give one value for each sample; got shape "
            f"{values.shape}."
        )
    return values.ravel()
