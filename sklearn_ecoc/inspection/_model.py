"""Find the classifier inside a pipeline or a search, and the X that it sees."""

from itertools import filterfalse
from typing import Any

from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._classifiers.blended import BlendedClassifier
from .._classifiers.columns import ColumnClassifier
from .._decisions.base import DecisionRule
from .._inputs.classes.labels import class_numbers
from .._inputs.wrapped.estimators import (
    final_step,
    final_step_and_input,
    is_sampler,
    unwrap,
)
from .._runtime.sklearn_private import num_samples
from .._runtime.types import Estimator, IntArray, Labels, Rows


def find_classifier(model: Estimator, X: Rows | None = None) -> tuple[Estimator, Rows]:
    if isinstance(model, Pipeline):
        check_is_fitted(model)
    model, X = (final_step(model), X) if X is None else final_step_and_input(model, X)
    if not (hasattr(model, "__sklearn_tags__") and is_classifier(model)):
        raise TypeError(
            "model must be a fitted classifier, a Pipeline that ends in one, or a "
            f"search over either; got {type(model).__name__}."
        )
    check_is_fitted(model)
    if hasattr(model, "cv_results_"):
        raise ValueError("This search has no best_estimator_. Fit it with refit=True.")
    return model, X


def find_code_classifier(
    model: Estimator, X: Rows | None = None
) -> tuple[ColumnClassifier, Rows]:
    classifier, X = find_classifier(model, X)
    if isinstance(classifier, DecisionRule):
        return find_code_classifier(classifier.estimator_, X)
    if isinstance(classifier, BlendedClassifier):
        raise TypeError(
            "A blend has no one code, since it weighs several members. Its report_ "
            "says how well each member does, and explain_features which features "
            "decided a prediction."
        )
    if not isinstance(classifier, ColumnClassifier):
        raise TypeError(
            f"{type(classifier).__name__} has no code. Pass one of sklearn_ecoc's code "
            "classifiers, such as LossDecodedClassifier, or a model that ends in one."
        )
    return classifier, X


def find_feature_names(model: Estimator, names: Any = None) -> NDArray[Any] | None:
    """The names of the features that a model's code classifier sees, if known."""
    transformers, classifier = unwrap(model)
    for transformer in filterfalse(is_sampler, transformers):
        try:
            names = transformer.get_feature_names_out(names)
        except AttributeError:
            names = None
    if isinstance(classifier, DecisionRule):
        return find_feature_names(classifier.estimator_, names)
    return getattr(classifier, "feature_names_in_", names)


def true_classes(classes: NDArray[Any], X: Rows, y: Labels) -> IntArray:
    """The position of each label of y in ``classes``."""
    numbers = class_numbers(y, classes)
    if num_samples(X) != len(numbers):
        raise ValueError(
            f"X has {num_samples(X)} samples, but y has {len(numbers)}. Pass one "
            "label for each."
        )
    return numbers
