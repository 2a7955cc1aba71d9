"""Which features made one class beat another."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.preprocessing import normalize
from sklearn.utils import check_array, get_tags

from .._classifiers.blended import BlendedClassifier
from .._classifiers.columns import ColumnClassifier
from .._classifiers.coupled import CoupledProbaClassifier
from .._classifiers.stacked import StackedCodeClassifier
from .._classifiers.subclass import SubclassCodeClassifier
from .._columns.columns import Columns
from .._inputs.classes.labels import encode_labels, find_labels
from .._inputs.frames.cells import MISSING
from .._runtime.options import check_flag
from .._runtime.types import (
    Estimator,
    FloatArray,
    IntArray,
    Labels,
    Matrix,
    Rows,
    Sparse,
)
from .._tables.lost_features import allowing_lost_features
from ._explain import find_rivals
from ._inside import Inside, class_scores_of
from ._mixtures import number_mixtures
from ._model import find_classifier, find_feature_names
from ._shapley import lead, mean_shapley_values, shapley_values
from ._table_mixtures import TableModel

# Leaves room for margins that were computed in single precision.
_TOLERANCE = 1e-4


class FeatureExplanation(NamedTuple):
    predicted: NDArray[Any]
    versus: NDArray[Any]
    contributions: Any
    """An array, or a CSR array for sparse X and with ``by_word``."""
    intercept: FloatArray
    feature_names: NDArray[Any] | None


def explain_features(
    model: Estimator,
    X: Rows,
    *,
    versus: Labels | None = None,
    background: Rows | None = None,
    by_word: bool = False,
) -> FeatureExplanation:
    """Share out the predicted class's lead over another among the features.

    The lead is the model's own log-odds or, without probabilities, the difference of
    its scores. The contributions are Shapley values: what each feature adds as a
    baseline row is changed into the sample. They are exact if up to 8
    features differ from the baseline, and are otherwise estimated from six fixed
    orders. Beyond 1,000, neighbouring features share a block's contribution equally.

    Distance decoders, ``CalibratedCodeClassifier`` and coverage counts differ, unless
    they have a ``TableEncoder`` or a background. Their lead is the summed margin of the
    linear columns that set the two classes against each other, and a contribution is a
    feature's value times its coefficient. That sum can be negative, since the other
    columns have a say in the prediction too. See :ref:`reasons`.

    Parameters
    ----------
    model : estimator
        A fitted classifier, or a pipeline, search or decision rule around one. Without
        a ``TableEncoder`` or a background, it must be a blend, a sub-class model, or a
        code classifier whose columns have ``coef_`` and ``intercept_``.
        Log-odds are explained for the class that a rule predicts or, where it
        names none, its likeliest. Margins are for the code classifier's own prediction.
    X : array-like of shape (n_samples, n_features)
        The samples to explain, as the model takes them.
    versus : label or array-like of shape (n_samples,), default=None
        The class to compare with, such as the true one. By default, the runner-up.
    background : array-like, default=None
        Rows like X to compare with, in place of one typical row. About 50 training rows
        will do, and the time grows with their number.
    by_word : bool, default=False
        Whether to share a text's contribution among its words. A word is named as
        "feature: word", or alone for a sequence of texts.

    Returns
    -------
    explanation : named tuple
        ``predicted`` and ``versus`` hold a label for each sample. ``contributions``
        has an entry for each feature that a ``TableEncoder``, or else the classifier,
        sees, in the order of its training data. It is a CSR array if those are sparse,
        or with ``by_word``. An entry above 0 speaks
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
    check_flag("by_word", by_word)
    outer, outer_X = find_classifier(model, X)
    inside = Inside.of(model)
    if get_tags(inside.classifier).input_tags.pairwise:
        raise TypeError("A precomputed kernel has no features. Fit on the features.")
    if has_background := background is not None:
        _check_background(model, background)
    X, background = inside.prepared(X), inside.prepared(background)
    table_model = inside.table_model(X)
    if table_model is None and background is None:
        background = _natural_baseline(inside.classifier)
        if background is None:
            why = _explain_margins(
                inside.classifier, X, versus, find_feature_names(model)
            )
            return (
                why._replace(contributions=sparse.csr_array(why.contributions))
                if by_word
                else why
            )

    scores = class_scores_of(outer, outer_X)
    predicted = _decisions(outer, outer_X, scores)
    others = scores.copy()
    others[np.arange(len(scores)), predicted] = np.nan  # which is sorted last
    rivals = (
        np.argsort(-others, axis=1, kind="stable")[:, 0]
        if versus is None
        else find_rivals(outer.classes_, scores, versus)
    )
    first = inside.places[predicted]
    # No feature changes the lead over a class that the classifier never saw.
    second = np.where(inside.places[rivals] < 0, first, inside.places[rivals])
    with allowing_lost_features():
        if table_model is None:
            score = partial(class_scores_of, inside.classifier)
            mixtures, names = (
                number_mixtures(score, X, background),
                find_feature_names(model),
            )
        else:
            mixtures, names = (
                table_model.feature_mixtures(background),
                table_model.reader.names,
            )
        shares = mean_shapley_values(mixtures, first, second)
        if by_word and table_model is not None:
            shares, names = _by_word(table_model, shares, first, second, has_background)
    return FeatureExplanation(
        outer.classes_[predicted],
        outer.classes_[rivals],
        shares if by_word or sparse.issparse(X) else shares.toarray(),
        # A rule's weights and priors move every row alike, so they end up here.
        lead(scores, predicted, rivals) - shares.sum(axis=1),
        names,
    )


def _check_background(model: Estimator, background: Rows) -> None:
    try:
        with allowing_lost_features():
            class_scores_of(*find_classifier(model, background))
    except (KeyError, ValueError) as error:
        raise ValueError(f"The model refuses the background as X: {error}") from error


def _natural_baseline(classifier: Estimator) -> FloatArray | None:
    """A row of numbers; None for a decoder whose summed margins are explained."""
    if isinstance(classifier, SubclassCodeClassifier):
        (duels,) = classifier._stack().members
        return duels.rescaling.offsets[None]
    if not isinstance(classifier, BlendedClassifier):
        if not isinstance(classifier, ColumnClassifier):
            raise TypeError(
                f"{type(classifier).__name__} has no code, and no typical row to "
                "compare with. Pass some training rows as background."
            )
        if not isinstance(classifier, CoupledProbaClassifier | StackedCodeClassifier):
            return None
        # Only for linear columns is a row of zeros a natural baseline.
        _margin_planes(classifier._coded_columns()[1])
    return np.zeros((1, classifier.n_features_in_))


def _by_word(
    model: TableModel,
    shares: Sparse,
    first: IntArray,
    second: IntArray,
    has_background: bool,
) -> tuple[Any, NDArray[Any]]:
    """The shares and their names, with each text's spread over its words."""
    reader, blocks, names = model.reader, [], []
    texts = {at: number for number, at in enumerate(model.table.owners["texts"])}
    is_lone_text = reader.n_features == 1 and not reader.has_names
    for at, (feature, own) in enumerate(
        zip(reader.features, shares.toarray().T, strict=True)
    ):
        name = str(feature.name) if reader.has_names else f"x{at}"
        if at in texts:
            mixtures, words = model.word_mixtures(texts[at])
            parts = shapley_values(mixtures, first, second)
            # Against a background, the words that a text lacks have a share too. Else
            # the sum is off only since the words are weighed within the sample.
            if words and not has_background:
                rest = own - parts.sum(axis=1)
                parts = parts + normalize(abs(parts), "l1") * rest[:, None]
            blocks.append(parts)
            names += [word if is_lone_text else f"{name}: {word}" for word in words]
            own = own - parts.sum(axis=1)
            if np.allclose(own, 0):
                continue
        blocks.append(sparse.csr_array(own[:, None]))
        names.append(name)
    return sparse.hstack(blocks, format="csr"), np.array(names, object)


def _decisions(classifier: Estimator, X: Rows, scores: FloatArray) -> IntArray:
    """The predicted classes; the likeliest where a rule's action is not a class."""
    found, numbers = encode_labels(classifier.predict(X), "predict")
    decisions = find_labels(found, classifier.classes_)[numbers]
    return np.where(decisions == MISSING, scores.argmax(axis=1), decisions)


def _explain_margins(
    classifier: ColumnClassifier, X: Rows, versus: Labels, names: NDArray[Any] | None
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


def _contributions(
    X: Rows, signs: Sparse, coef: Matrix, pair_of: NDArray[Any]
) -> Matrix:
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
        "as LogisticRegression, with any transformers before the code classifier, or "
        "pass some rows as background."
    )
