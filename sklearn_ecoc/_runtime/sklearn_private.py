"""The few private parts of scikit-learn that have no public twin."""

import inspect
from typing import Any

from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._set_output import _get_output_config, _wrap_data_with_container
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import _check_feature_names_in as check_feature_names_in
from sklearn.utils.validation import _num_samples as num_samples

from .types import Estimator, Rows, Value

__all__ = [
    "BALANCES_BY_WEIGHT",
    "as_output_of",
    "boosted_trees",
    "boosting_progress",
    "check_feature_names_in",
    "fitted_gamma",
    "fitted_search",
    "gives_frames",
    "num_samples",
    "safe_indexing",
    "tuned_pos_label",
]

#: Whether class_weight="balanced" goes by the sample weights, as it does from 1.7 on.
BALANCES_BY_WEIGHT = (
    "sample_weight" in inspect.signature(compute_class_weight).parameters
)


def as_output_of(transformer: Estimator, X: Rows) -> Rows:
    """X in the container that ``set_output`` asks the transformer for."""
    return _wrap_data_with_container("transform", X, None, transformer)


def gives_frames(transformer: Estimator) -> bool:
    """Whether ``set_output`` or the global setting asks it for a frame."""
    return bool(_get_output_config("transform", transformer)["dense"] != "default")


def fitted_gamma(svm: Estimator) -> float:
    """The number that a fitted SVM's ``gamma`` stands for."""
    return float(svm._gamma)


def tuned_pos_label(classifier: Estimator) -> Value:
    """The label whose score a ``TunedThresholdClassifierCV`` thresholds."""
    return classifier._curve_scorer._get_pos_label()


def fitted_search(neighbors: Estimator) -> str:
    """The search that a fitted neighbours model's ``algorithm`` stands for."""
    return str(neighbors._fit_method)


def boosted_trees(model: Estimator, rounds: slice) -> tuple[list[Any], list[Any]]:
    """The nodes of each tree of histogram boosting, and its sets of left levels."""
    trees = [tree for own in model._predictors[rounds] for tree in own]
    return [t.nodes for t in trees], [t.raw_left_cat_bitsets for t in trees]


def boosting_progress(model: Estimator) -> tuple[Any, int]:
    """The margins that it starts from, and how many rounds it has so far."""
    return model._baseline_prediction.ravel(), len(model._predictors)
