"""Which features made one class beat another."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.utils import check_array

from .._classifiers.blended import BlendedClassifier
from .._classifiers.columns import ColumnClassifier
from .._classifiers.coupled import CoupledProbaClassifier
from .._classifiers.stacked import StackedCodeClassifier
from .._classifiers.subclass import SubclassCodeClassifier
from .._columns.columns import Columns
from .._decisions.base import DecisionRule
from .._decisions.minimum_cost import MinimumCostClassifier
from .._inputs.classes.labels import label_keys
from .._runtime.types import FloatArray, IntArray
from ._explain import find_rivals
from ._mixtures import find_mixtures
from ._model import find_classifier, find_code_classifier, find_feature_names
from ._shapley import lead, shapley_values

# Leaves room for margins that were computed in single precision.
_TOLERANCE = 1e-4


class FeatureExplanation(NamedTuple):
    predicted: NDArray[Any]
    versus: NDArray[Any]
    contributions: Any
    intercept: FloatArray
    feature_names: NDArray[Any] | None


def explain_features(model: Any, X: Any, *, versus: Any = None) -> FeatureExplanation:
    """Share out the predicted class's lead over another among the features.

    For a blend, sub-classes, and coupled or stacked linear columns, the lead is the
    model's own log-odds, and the contributions are Shapley values: what each feature
    adds as a baseline row is changed into the sample. They are exact if up to 8
    features differ from the baseline, and are otherwise estimated from six fixed
    orders. Beyond 1,000, neighbouring features share a block's contribution equally.

    For other decoders, the lead is the summed margin of the linear columns that set
    the two classes against each other, and a contribution is a feature's value times
    its coefficient. That sum can be negative, since the other columns have a say in
    the prediction too. See :ref:`reasons`.

    Parameters
    ----------
    model : estimator
        A fitted blend, sub-class model, or code classifier whose columns have
        ``coef_`` and ``intercept_``; or a pipeline, search or decision rule around
        one. Log-odds are explained for the class that a rule predicts or, where it
        names none, its likeliest. Margins are for the code classifier's own prediction.
    X : array-like of shape (n_samples, n_features)
        The samples to explain, as the model takes them.
    versus : label or array-like of shape (n_samples,), default=None
        The class to compare with, such as the true one. By default, the runner-up.

    Returns
    -------
    explanation : named tuple
        ``predicted`` and ``versus`` hold a label for each sample. ``contributions``
        has an entry for each feature that the classifier sees, in the order of its
        training data, and is a CSR array if those are sparse. An entry above 0 speaks
        for the predicted class. A row's sum plus its ``intercept``, which is the
        baseline's lead, is the sample's lead. ``feature_names`` is None if the model
        has none.

    See Also
    --------
    explain_prediction : Share out a prediction among the columns.

    References
    ----------
    Štrumbelj and Kononenko (2010). An efficient explanation of individual
    classifications using game theory.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn_ecoc import LossDecodedClassifier
    >>> from sklearn_ecoc.inspection import explain_features
    >>> X, y = load_iris(return_X_y=True)
    >>> model = LossDecodedClassifier(RidgeClassifier()).fit(X, y)
    >>> explain_features(model, X[:2]).contributions.shape
    (2, 4)
    """
    outer, X = find_classifier(model, X)
    classifier, inner_X, places = _inside_rules(outer, X)
    if not isinstance(classifier, BlendedClassifier | SubclassCodeClassifier):
        classifier, inner_X = find_code_classifier(classifier, inner_X)
        if classifier._pairwise_:
            raise TypeError(
                "A precomputed kernel has no features. Fit on the features."
            )
        if not isinstance(classifier, CoupledProbaClassifier | StackedCodeClassifier):
            return _explain_margins(
                classifier, inner_X, versus, find_feature_names(model)
            )
        # Only for linear columns is a row of zeros a natural baseline.
        _margin_planes(classifier._coded_columns()[1])

    scores = outer._scores(outer._check_X(X))
    predicted = _decisions(outer, X, scores)
    others = scores.copy()
    others[np.arange(len(scores)), predicted] = np.nan  # which is sorted last
    rivals = (
        np.argsort(-others, axis=1, kind="stable")[:, 0]
        if versus is None
        else find_rivals(outer.classes_, scores, versus)
    )
    first = places[predicted]
    # No feature changes the lead over a class that the classifier never saw.
    second = np.where(places[rivals] < 0, first, places[rivals])
    mixtures = find_mixtures(classifier, classifier._check_X(inner_X))
    shares = shapley_values(mixtures, first, second)
    return FeatureExplanation(
        outer.classes_[predicted],
        outer.classes_[rivals],
        shares if sparse.issparse(inner_X) else shares.toarray(),
        # A rule's weights and priors move every row alike, so they end up here.
        lead(scores, predicted, rivals) - shares.sum(axis=1),
        find_feature_names(model),
    )


def _inside_rules(classifier: Any, X: Any) -> tuple[Any, Any, IntArray]:
    """The innermost classifier, its X, and its number for each outer class, or -1."""
    if not isinstance(classifier, DecisionRule):
        return classifier, X, np.arange(len(classifier.classes_))
    inner, X, seen = _inside_rules(*find_classifier(classifier.estimator_, X))
    places = np.full(len(classifier.classes_), -1)
    places[classifier._classifier().seen_classes] = seen
    return inner, X, places


def _decisions(classifier: Any, X: Any, scores: FloatArray) -> IntArray:
    """The predicted classes; the likeliest where a rule's action is not a class."""
    likeliest = scores.argmax(axis=1)
    if not isinstance(classifier, MinimumCostClassifier):
        return likeliest
    numbers = {key: at for at, key in enumerate(label_keys(classifier.classes_))}
    actions = label_keys(classifier.predict(X))
    return np.array(list(map(numbers.get, actions, likeliest)))


def _explain_margins(
    classifier: ColumnClassifier, X: Any, versus: Any, names: NDArray[Any] | None
) -> FeatureExplanation:
    code, columns = classifier._coded_columns()
    coef, intercepts = _margin_planes(columns)
    X = classifier._check_X(X)
    scores = classifier._scores(X)
    predicted = scores.argmax(axis=1)
    rivals = find_rivals(classifier.classes_, scores, versus)

    pairs, pair_of = np.unique([predicted, rivals], axis=1, return_inverse=True)
    pair_of = pair_of.ravel()
    words = code.by_class(len(classifier.classes_)).by_row
    first, second = words[pairs[0]], words[pairs[1]]
    signs = sparse.csr_array(first * (first * second < 0), dtype=np.float64)

    contributions = _contributions(X, signs, coef, pair_of)
    intercept = (signs @ intercepts)[pair_of]
    margins = [
        signs[pair_of[rows]].multiply(columns.margins(chunk)).sum(axis=1)
        for rows, chunk in columns.chunks(X)
    ]
    errors = contributions.sum(axis=1) + intercept - np.concatenate(margins)
    sizes = 1 + abs(contributions).sum(axis=1) + abs(intercept)
    if np.any(abs(errors) > _TOLERANCE * sizes):
        raise _not_linear("their margins do not follow from coef_ and intercept_")

    labels = classifier.classes_
    return FeatureExplanation(
        labels[predicted], labels[rivals], contributions, intercept, names
    )


def _contributions(X: Any, signs: Any, coef: Any, pair_of: NDArray[Any]) -> Any:
    """X times the summed coefficients of each row's pair of classes."""
    X = check_array(X, accept_sparse="csr", dtype=np.float64, copy=True, input_name="X")
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        X.sum_duplicates()
        pair_of = np.repeat(pair_of, np.diff(X.indptr))
    order = np.argsort(pair_of, kind="stable")
    ends = np.cumsum(np.bincount(pair_of))
    # A pair at a time, since the planes of all pairs may not fit in memory.
    for pair, own in enumerate(np.split(order, ends[:-1])):
        row = signs[[pair]]
        plane = row.data @ coef[row.indices]
        if sparse.issparse(X):
            X.data[own] *= plane[X.indices[own]]
        else:
            X[own] *= plane
    return X


def _margin_planes(columns: Columns) -> tuple[Any, FloatArray]:
    """The dense or sparse coefficients, and the intercepts, of all columns' margins."""
    try:
        intercepts = columns.intercept().astype(np.float64)
        coef = columns.store.coefficients()
    except AttributeError as error:
        raise _not_linear("they lack coef_ or intercept_") from error
    if is_regressor(columns.store.estimator(0)):
        coef = 2 * coef
        intercepts[columns.trained] = 2 * intercepts[columns.trained] - 1
    if len(columns.trained) < len(columns):
        coef = sparse.eye_array(len(columns), format="csr")[:, columns.trained] @ coef
    return coef, intercepts


def _not_linear(reason: str) -> TypeError:
    return TypeError(
        f"explain_features needs linear columns, but {reason}. Use an estimator such "
        "as LogisticRegression, with any transformers before the code classifier."
    )
