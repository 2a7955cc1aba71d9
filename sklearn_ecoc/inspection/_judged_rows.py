"""What a model says of held-out rows, and the figures that follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from scipy.stats import entropy
from sklearn.utils import check_consistent_length, gen_batches

from .._classifiers.scores import ScoreClassifier
from .._inputs.classes.labels import (
    class_numbers,
    encode_labels,
    find_labels,
    label_keys,
)
from .._inputs.frames.cells import MISSING
from .._inputs.frames.rows import as_rows, protected, take_rows
from .._inputs.weights import check_weights, effective_rows
from .._runtime.chunks import sample_of
from .._runtime.types import Estimator, FloatArray, IntArray, Labels, Rows, Value
from ..decoding._scale import typical_size
from ..metrics import multiclass_auc_score
from ..metrics._calibration import Reliability, reliability_curves
from ..metrics._intervals import (
    UNKNOWN,
    Estimate,
    calibration,
    hand_till_auc,
    mean_loss,
    mean_of_shares,
)
from ..metrics._scored_samples import check_scored_samples
from ._model import find_classifier

_ROWS_AT_ONCE = 50_000


@dataclass
class JudgedRows:
    """The rows that have weight, and what the model says of them."""

    model: Estimator
    X: Rows
    y: IntArray
    weights: FloatArray
    labels: list[Value]
    """The model's classes, and then any others that y has."""

    @classmethod
    def of(
        cls, model: Estimator, X: Rows, y: Labels, sample_weight: ArrayLike | None
    ) -> Self:
        classifier, _ = find_classifier(model)
        if not (
            hasattr(model, "predict_proba") or isinstance(classifier, ScoreClassifier)
        ):
            raise TypeError(
                f"{type(classifier).__name__} has no predict_proba, so there are no "
                "probabilities to judge. Wrap it in CalibratedCodeClassifier."
            )
        X, (found, numbers) = as_rows(X, pairwise=False), encode_labels(y, "y_true")
        check_consistent_length(X, numbers)
        is_new = find_labels(found, classifier.classes_) == MISSING
        if is_new.all():
            class_numbers(y, classifier.classes_)  # It names the cause.
        labels = label_keys(classifier.classes_) + label_keys(found[is_new])
        weights = check_weights(sample_weight, len(numbers))
        rows = np.flatnonzero(weights)
        X = X if len(rows) == len(weights) else take_rows(X, rows)
        return cls(
            model, X, find_labels(found, labels)[numbers[rows]], weights[rows], labels
        )

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.model, "predict_proba")

    @cached_property
    def scores(self) -> FloatArray:
        return self._in_batches(self._scores_of)

    @cached_property
    def decisions(self) -> IntArray:
        """``MISSING`` for an answer that is no class of the model's."""
        found, numbers = encode_labels(self._in_batches(self.model.predict), "predict")
        return find_labels(found, self.model.classes_)[numbers]

    @cached_property
    def totals(self) -> FloatArray:
        return self._by_class(self.y)

    @cached_property
    def reliability(self) -> Reliability:
        labels = np.arange(len(self.model.classes_))
        curves = reliability_curves(
            self.y, self.scores, "top", 15, labels, self.weights
        )
        return curves[None]

    def losses(self, X: Rows, rows: IntArray) -> FloatArray:
        """The log loss of each row of X, if it has the label of that one of ours."""
        return self._losses(self._scores_of(X), self.y[rows], self._temperature)

    def overall(self) -> dict[str, tuple[Estimate, float]]:
        """Each metric's estimate and baseline."""
        y, weights, is_right = self.y, self.weights, self.decisions == self.y
        loss = error = UNKNOWN
        if self.has_probabilities:
            loss = mean_loss(self._losses(self.scores, y), weights)
            error = calibration(self.reliability, effective_rows(weights))
        labels = np.arange(self.scores.shape[1])
        samples = check_scored_samples(y, self.scores, labels, weights, warn=False)
        return {
            "accuracy": (
                mean_of_shares(is_right, np.zeros_like(y), weights),
                float(self.totals.max() / weights.sum()),
            ),
            "balanced_accuracy": (
                mean_of_shares(is_right, y, weights),
                1 / int(np.count_nonzero(self.totals)),
            ),
            "log_loss": (loss, float(entropy(self.totals))),
            "auc": (hand_till_auc(samples), 0.5),
            "calibration_error": (error, 0.0),
        }

    def by_class(self) -> dict[str, list[Any]]:
        y, decisions, k = self.y, self.decisions, len(self.labels)
        hits = self._by_class(np.where(decisions == y, y, MISSING))
        claims = self._by_class(decisions)
        is_wrong = (decisions != y) & (decisions != MISSING)
        errors = sparse.csr_array(
            (self.weights[is_wrong], (y[is_wrong], decisions[is_wrong])), (k, k)
        )
        rivals = zip(errors.argmax(axis=1).ravel(), errors.sum(axis=1), strict=True)
        aucs = np.full(k, np.nan)
        for at in np.flatnonzero((self.totals > 0) & (self.totals < self.totals.sum())):
            own = self.scores[:, at] if at < self.scores.shape[1] else np.zeros(len(y))
            aucs[at] = multiclass_auc_score(y == at, own, sample_weight=self.weights)
        return {
            "class": self.labels,
            "support": self.totals.tolist(),
            "precision": (hits / np.where(claims > 0, claims, 1)).tolist(),
            "recall": (hits / np.where(self.totals > 0, self.totals, 1)).tolist(),
            "auc": aucs.tolist(),
            "confused_with": [
                self.labels[at] if total else None for at, total in rivals
            ],
        }

    def _by_class(self, numbers: IntArray) -> FloatArray:
        totals = np.bincount(numbers + 1, self.weights, len(self.labels) + 1)
        return totals[1:].astype(np.float64)

    def _in_batches(self, method: Callable[[Any], Any]) -> NDArray[Any]:
        parts = gen_batches(len(self.y), _ROWS_AT_ONCE)
        return np.concatenate([method(protected(take_rows(self.X, p))) for p in parts])

    def _scores_of(self, X: Rows) -> FloatArray:
        if self.has_probabilities:
            return np.asarray(self.model.predict_proba(protected(X)))
        scores = self.model.decision_function(protected(X))
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def _losses(
        self, scores: FloatArray, y: IntArray, temperature: float | None = None
    ) -> FloatArray:
        proba = scores if temperature is None else softmax(scores / temperature, axis=1)
        is_known = y < proba.shape[1]
        least = np.finfo(np.result_type(proba, np.float32)).eps
        own = proba[np.arange(len(y)), y * is_known] * is_known
        # As in scikit-learn.
        return -np.log(np.clip(own, least, 1 - least), dtype=np.float64)

    @cached_property
    def _temperature(self) -> float | None:
        """What makes probabilities of other scores, so that features can be ranked."""
        if self.has_probabilities:
            return None
        rows = sample_of(np.arange(len(self.y)), 2000)
        scores, y = self.scores[rows], self.y[rows]
        size = typical_size(
            scores.max(axis=1) - np.median(scores, axis=1), np.ones(len(y))
        )
        found = minimize_scalar(
            lambda log: self._losses(scores, y, size * np.exp(log)).mean(),
            bounds=(-3, 3),
        )
        return float(size * np.exp(found.x))
