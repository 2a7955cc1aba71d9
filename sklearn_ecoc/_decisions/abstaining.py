"""Answer only where the classifier is sure enough to keep a promised error rate."""

import warnings
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.frozen import FrozenEstimator

from .._classifiers.scores import Answers
from .._folds.related_rows import RelatedRows, group_numbers
from .._inputs.classes.labels import (
    encode_labels,
    find_labels,
    kind_of,
    with_extra_labels,
)
from .._inputs.frames.rows import as_rows, take_rows
from .._inputs.training_data import TrainingData
from .._runtime.options import check_n_jobs, check_share
from .._runtime.types import (
    CV,
    BoolArray,
    Estimator,
    FloatArray,
    IntArray,
    Labels,
    Rows,
    Value,
)
from .abstention import (
    Threshold,
    choose_threshold,
    effective_size,
    fewest_rows,
    is_answered,
    least_typical,
)
from .base import DecisionRule
from .held_out import fit_and_score
from .sureness import judge_rows, scores_and_typicality, winners_and_sureness

_AUTO_TEXT = "abstain"


class AbstainingClassifier(DecisionRule):
    """Answer as many samples as it can, with a promise on the error of those answers.

    With the given confidence, at most ``max_error`` of its answers are wrong. That
    holds for a frozen estimator and fresh rows, and is approximate on out-of-fold
    scores or with weights. An answer is the class with the highest score. Sureness is
    the highest probability or, without any, that score's lead. See :ref:`abstention`.

    Parameters
    ----------
    estimator : classifier
        One with ``predict_proba`` or, failing that, ``decision_function``. A
        ``FrozenEstimator`` is not refitted: the threshold is learned on the data given,
        which it must not have been trained on.
    max_error : float, default=0.05
        The highest share of wrong answers, above 0 and at most 1.
    confidence : float, default=0.9
        The chance that the promise holds, strictly between 0 and 1.
    reject_label : label, default="auto"
        What ``predict`` gives where it abstains: of the classes' kind, but not a class.
        "auto" is "abstain" for texts, and for numbers one less than the least of 0 and
        the classes. Rows of y with this label are examples of what to turn away: the
        estimator never sees them, and answering one counts as an error.
    novelty : float, default=0.01
        If the estimator has ``score_samples``, refuse what is less typical than all but
        this share of the held-out rows. 0 turns that off. See :ref:`novelty`.
    cv : int, splitter, iterable or "in_sample", default=5
        The folds that give out-of-fold scores; the estimator is then fitted on all
        rows.
    n_jobs : int, default=None
        The number of folds to fit at once, through joblib.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, without the reject label.
    estimator_ : classifier
        The estimator, fitted on all rows.
    threshold_ : float
        The least sureness that is answered; infinity if nothing could be promised.
    novelty_threshold_ : float
        The least ``score_samples`` that is answered; minus infinity if any is.
    coverage_ : float
        The share of the held-out rows that reach both.
    error_bound_ : float
        The upper bound on the error of those rows; NaN if there are none.
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    MinimumCostClassifier : Asks for help where that is cheaper, given the costs.
    sklearn_ecoc.inspection.RiskCoverageDisplay : Shows what other errors would answer.

    References
    ----------
    Geifman and El-Yaniv (2017). Selective classification for deep neural networks.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn_ecoc import AbstainingClassifier
    >>> X, y = make_blobs(2000, centers=[[0], [3]], random_state=0)
    >>> model = AbstainingClassifier(LogisticRegression(), max_error=0.03).fit(X, y)
    >>> model.predict([[0], [1.5], [3]])
    array([ 0, -1,  1])
    """

    threshold_: float
    novelty_threshold_: float
    coverage_: float
    _labels_: NDArray[Any]

    def __init__(
        self,
        estimator: Estimator,
        *,
        max_error: float = 0.05,
        confidence: float = 0.9,
        reject_label: Value = "auto",
        novelty: float = 0.01,
        cv: CV = 5,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.max_error = max_error
        self.confidence = confidence
        self.reject_label = reject_label
        self.novelty = novelty
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Fit the estimator, and choose the threshold on its out-of-fold scores.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.
        y : array-like of shape (n_samples,)
            The labels, of two or more classes, and the reject label where it applies.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights, for the estimator and for the error. Only their ratios
            count in the bound.
        **params : dict
            Parameters for the estimator's ``fit``, and ``groups``: related rows, which
            stay in one fold and count as one in the bound. See :ref:`fit_parameters`.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        with self._fitting(afresh=True):
            check_n_jobs(self.n_jobs)
            check_share("max_error", self.max_error, allow_zero=False)
            if not (isinstance(self.confidence, Real) and 0 < self.confidence < 1):
                raise ValueError(
                    "confidence must be strictly between 0 and 1; got "
                    f"{self.confidence!r}."
                )
            check_share("novelty", self.novelty, allow_zero=True)
            is_frozen = isinstance(self.estimator, FrozenEstimator)
            groups = params.pop("groups", None) if is_frozen else params.get("groups")
            y, is_reject = self._without_reject_label(y)
            data = self._check_data(X, y, sample_weight, params)
            groups = data.params.splitter.get("groups", groups)
            self._labels_ = self._with_reject_label(data.classes)

            outputs, rows, weights = self._fit_and_read(data, y, is_reject)
            is_known = ~is_reject[rows]
            self.novelty_threshold_ = least_typical(
                outputs[is_known, -1], weights[is_known], self.novelty
            )
            winners, sureness = winners_and_sureness(
                self._classifier(), outputs, self.novelty_threshold_
            )
            found = self._choose(
                sureness,
                (winners != data.y[rows]) | ~is_known,
                weights,
                _independent_units(data, groups)[rows],
                "rows" if groups is None else "groups",
            )
            self.threshold_, self.coverage_, self.error_bound_ = found
        return self

    def _without_reject_label(self, y: Labels) -> tuple[Labels, BoolArray]:
        """y with some class in place of the reject label, and where that stood."""
        labels, numbers = encode_labels(y, "y")
        label = _AUTO_TEXT if self._has_auto_label() else self.reject_label
        is_reject = numbers == find_labels([label], labels)[0]
        if not is_reject.any():
            return y, is_reject
        rows = np.where(is_reject, is_reject.argmin(), np.arange(len(numbers)))
        return take_rows(as_rows(y, pairwise=False), rows), is_reject

    def _fit_and_read(
        self, data: TrainingData, y: Labels, is_reject: BoolArray
    ) -> tuple[FloatArray, IntArray, FloatArray]:
        """Fit the estimator. Gives outputs on rows new to it, the rows and weights."""
        # Without weight, a row reaches no estimator.
        known = replace(data, sample_weight=data.weights * ~is_reject)
        read = partial(scores_and_typicality, has_novelty=self.novelty > 0)
        fitted, *held_out = fit_and_score(
            self._wrapped(), known, y, self.cv, self.n_jobs, read
        )
        self._keep(fitted, data)
        parts = [held_out] if len(held_out[0]) else []
        if len(rows := data.rows_to_fit(np.flatnonzero(is_reject))):
            outputs = read(fitted, take_rows(data.X, rows), data.classes)
            parts.append([outputs, rows, data.weights[rows]])
        outputs, rows, weights = map(
            np.concatenate, zip(*parts or [held_out], strict=True)
        )
        return outputs, rows, weights

    def _has_auto_label(self) -> bool:
        return isinstance(self.reject_label, str) and self.reject_label == "auto"

    def _with_reject_label(self, classes: NDArray[Any]) -> NDArray[Any]:
        label = self.reject_label
        if self._has_auto_label():
            kind = kind_of(classes[0])
            if kind not in ("text", "number"):
                raise ValueError(f"Classes of the kind {kind!r} need a reject_label.")
            label = _AUTO_TEXT if kind == "text" else min(0, int(classes.min())) - 1
        return with_extra_labels(classes, [label], "reject_label")

    def _choose(
        self,
        sureness: FloatArray,
        is_wrong: BoolArray,
        weights: FloatArray,
        units: IntArray,
        noun: str,
    ) -> Threshold:
        promise = self.max_error, self.confidence
        if found := choose_threshold(sureness, is_wrong, weights, units, *promise):
            return found
        needed, n_rows = fewest_rows(*promise), effective_size(units, weights)
        why = (
            f"there are too few {noun}, {n_rows:.0f}, where even with no error it "
            f"takes {needed}"
            if n_rows < needed
            else f"there are too many errors for {n_rows:.0f} {noun}, even among the "
            "surest answers"
        )
        if len(np.unique(units)) < len(units) and noun == "rows":
            why += ". Copies count as one row, and so does a run of one subject's rows"
        warnings.warn(
            f"max_error={self.max_error} cannot be promised with confidence="
            f"{self.confidence}: {why}. The classifier abstains on all samples.",
            UserWarning,
            stacklevel=3,
        )
        return Threshold(np.inf, 0.0, np.nan)

    def predict(self, X: Rows) -> NDArray[Any]:
        """Predict the class with the highest score, or abstain.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            Labels from ``classes_``, or the reject label.
        """
        winners, is_accepted = self._decide(X)
        return self._labels_[np.where(is_accepted, winners, -1)]

    def accepts(self, X: Rows) -> BoolArray:
        """Tell which samples are answered.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        accepted : ndarray of shape (n_samples,), dtype bool
            False where ``predict`` gives the reject label.
        """
        return self._decide(X)[1]

    def _answers(self) -> Answers:
        return super()._answers()._replace(labels=self._labels_)

    def _decide(self, X: Rows) -> tuple[IntArray, BoolArray]:
        X, fitted = self._check_X(X), self._classifier()
        winners, sureness = judge_rows(
            fitted, X, self.classes_, self.novelty_threshold_
        )
        return winners, is_answered(sureness, self.threshold_) & (self.coverage_ > 0)

    def _scores(self, X: Rows) -> FloatArray:
        return self._classifier().scores(X, self.classes_)


def _independent_units(data: TrainingData, groups: Labels) -> IntArray:
    """A number for each row, which it shares with its group, subject or copies."""
    units, rows = np.zeros(len(data.y), np.intp), data.rows_to_fit()
    if groups is None:
        units[rows] = RelatedRows(data, rows).leaders
    else:
        units[rows] = group_numbers(groups, data, rows)
    return units
