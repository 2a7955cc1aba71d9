"""Judge a fitted classifier on rows that it has not seen."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from .._inputs.classes.labels import listed
from .._inputs.frames.cells import MISSING
from .._runtime.types import Estimator, Labels, Rows, Seed
from .._tables.lost_features import allowing_lost_features
from ..metrics._intervals import Estimate
from ._assessment import Assessment
from ._importance import accuracy_alone, feature_keys, shuffled_rises
from ._judged_rows import JudgedRows

# So many of the most important features are tried alone. One nearly gives the label if
# it makes at most this share of the errors of the commonest class.
_N_SUSPECTS, _FEW_ERRORS = 5, 0.15
# So many of a block that is shuffled as one are tried, if it is the most important.
_MOST_OF_A_BLOCK = 200
# With fewer rows, chance would decide whether a feature leaks or a class is predicted.
_ROWS_TO_SUSPECT, _ROWS_TO_MISS = 30, 5
# Probabilities are far too sure if they are off by this much, and surely by half of it.
_TOO_SURE = 0.1


def assess(
    model: Estimator,
    X: Rows,
    y: Labels,
    *,
    sample_weight: ArrayLike | None = None,
    random_state: Seed = None,
) -> Assessment:
    """Say how good a classifier is, where it errs, and whether to trust it.

    See :ref:`the guide <assess>`.

    Parameters
    ----------
    model : estimator
        A fitted classifier with ``predict_proba``, or a pipeline or search around one.
        This package's own need none, and then have no log loss or calibration error.
        Under a decision rule, the accuracies and the classes are of its decisions.
    X : array-like of shape (n_samples, n_features)
        Rows that the model has not seen, as it takes them.
    y : array-like of shape (n_samples,)
        Their labels. They may lack some classes, or have some that the model lacks.
    sample_weight : array-like of shape (n_samples,), default=None
        Non-negative weights. Only their ratios count in the intervals.
    random_state : int, RandomState instance or None, default=None
        Seeds the shuffles of the features, and the sample of rows that they use.

    Returns
    -------
    assessment : Assessment
        Three tables and a list of findings. ``print`` shows them all.

    See Also
    --------
    explain_features : Which features decided one prediction.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_ecoc.inspection import assess
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = GaussianNB().fit(X[::2], y[::2])
    >>> page = assess(model, X[1::2], y[1::2], random_state=0)
    >>> page.overall["metric"][0], page.overall["value"][0]
    ('accuracy', 0.96)
    >>> page.classes["confused_with"]
    [None, 2, 1]
    """
    rows = JudgedRows.of(model, X, y, sample_weight)
    rng = check_random_state(random_state)
    overall, keys = rows.overall(), feature_keys(rows.X)
    with allowing_lost_features():
        rises = shuffled_rises(rows.losses, rows.X, rows.y, rows.weights, rng)
    order = np.argsort(-rises.mean(axis=1), kind="stable")
    features = {
        "feature": [keys[at] for at in order],
        "importance": rises.mean(axis=1)[order].tolist(),
        "std": rises.std(axis=1)[order].tolist(),
    }
    findings = [*_leaks(rows, features, rng), *_weaknesses(rows, overall)]
    table: dict[str, list[Any]] = {"metric": list(overall)}
    for at, name in enumerate(("value", "low", "high", "baseline")):
        table[name] = [
            (*estimate, baseline)[at] for estimate, baseline in overall.values()
        ]
    n_turned_away = int(np.sum(rows.decisions == MISSING))
    return Assessment(
        table, rows.by_class(), features, findings, len(rows.y), n_turned_away
    )


def _leaks(
    rows: JudgedRows, features: dict[str, list[Any]], rng: np.random.RandomState
) -> Iterator[str]:
    keys, rises = features["feature"], features["importance"]
    # A model's only feature is meant to give the label.
    if len(rows.y) < _ROWS_TO_SUSPECT or len(keys) == 1:
        return
    # A text or a block takes long to try, and a model that had a leak would show it.
    errors = np.average(rows.scores.argmax(axis=1) != rows.y, weights=rows.weights)
    is_good = 2 * errors < 1 - rows.totals.max() / rows.totals.sum()
    n_first = min(rises.count(rises[0]), _MOST_OF_A_BLOCK) if is_good else 0
    for key in keys[: max(_N_SUSPECTS, n_first)]:
        accuracy, commonest = accuracy_alone(
            rows.X, key, rows.y, rows.weights, rng, tries_text=is_good
        )
        if commonest < 1 and 1 - accuracy <= _FEW_ERRORS * (1 - commonest):
            yield (
                f"The feature {key!r} alone gives the label in {accuracy:.0%} of the "
                "rows, as a leak would. Check that it is known before the label is."
            )


def _weaknesses(
    rows: JudgedRows, overall: dict[str, tuple[Estimate, float]]
) -> Iterator[str]:
    accuracy, commonest = overall["accuracy"]
    if overall["auc"][0].low <= 0.5 and accuracy.low <= commonest:
        yield (
            "The model is no better than the baseline, which knows only the class "
            "shares."
        )
    n_known = len(rows.model.classes_)
    if unknown := rows.labels[n_known:]:
        yield (
            "Every figure is lowered by labels that the model lacks: "
            f"{listed(unknown)}."
        )
    sizes = np.bincount(rows.y)[:n_known]
    missed = np.setdiff1d(np.flatnonzero(sizes >= _ROWS_TO_MISS), rows.decisions)
    if len(missed):
        names = listed(rows.labels[at] for at in missed)
        yield f"These classes are never predicted: {names}."
    if overall["calibration_error"][0].low > _TOO_SURE / 2:
        curve = rows.reliability
        sureness = curve.share @ curve.probability
        frequency = curve.share @ curve.frequency
        if sureness - frequency > _TOO_SURE:
            yield (
                "The probabilities are far too sure: the likeliest class gets "
                f"{sureness:.0%} on average, but is right {frequency:.0%} of the time."
            )
