"""Any classifier that the user gives."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._folds.cross_fit import Split
from .._inputs.classes.labels import class_numbers
from .._inputs.frames.rows import protected, take_rows
from .._inputs.wrapped.estimators import seeded_copy
from .._inputs.wrapped.fitted import FittedClassifier, fit_classifier
from .._inputs.wrapped.routing import route_by_name
from .._runtime.chunks import sample_of
from .._runtime.ranges import soft_limit
from .._runtime.types import Estimator, FloatArray, IntArray, Labels, Rows
from ..decoding._scale import typical_size
from .base import FittedMember, Member, probability_summaries
from .task import Candidate, Task

# Leads come in units of a row's usual span of scores. One summary follows them far, and
# the other tells close ones apart.
LARGEST_LEAD, LEAD_SLOPE = 10.0, 4.0


@dataclass
class FittedGiven(FittedMember):
    classifier: FittedClassifier
    classes: NDArray[Any]
    margin_scale: float = 1.0

    def scores(self, X: Rows, *, verify: bool = False) -> FloatArray:
        """Probabilities, or else margins, or else 1 for the predicted class."""
        estimator, seen = self.classifier[:2]
        if hasattr(estimator, "predict_proba") or hasattr(
            estimator, "decision_function"
        ):
            scores = self.classifier.scores(
                X, self.classes, verify=verify, as_logs=False
            )
            return np.where(scores == -np.inf, 0, scores)
        predicted = class_numbers(estimator.predict(protected(X)), estimator.classes_)
        return 1.0 * (seen[predicted, None] == np.arange(len(self.classes)))

    def summaries(self, X: Rows) -> FloatArray:
        scores = self.scores(X)
        if hasattr(self.classifier.estimator, "predict_proba"):
            return probability_summaries(np.maximum(scores, 0))
        leads = (scores - scores.max(axis=1, keepdims=True)) / self.margin_scale
        return np.array([soft_limit(leads, LARGEST_LEAD), np.tanh(LEAD_SLOPE * leads)])

    @property
    def known_classes(self) -> IntArray:
        return self.classifier.seen_classes


@dataclass
class GivenMember(Member):
    estimator: Estimator = field(kw_only=True)
    ordered_y: Labels | None = field(kw_only=True)
    """The labels as they were given if they have an order, and otherwise None."""

    @classmethod
    def candidate(cls, task: Task, name: str, estimator: Estimator) -> Candidate:
        data = task.data
        params = route_by_name(
            estimator, "fit", data.sample_weight, data.params.splitter, has_folds=True
        )
        member = cls(
            replace(data, params=params),
            n_jobs=task.n_jobs,
            estimator=seeded_copy(estimator, np.random.RandomState(task.seed)),
            ordered_y=task.ordered_y,
        )
        return Candidate(name, member, None)

    @property
    def usual_slopes(self) -> list[float]:
        return [0.8, 0.2] if hasattr(self.estimator, "predict_proba") else [3.0, 1.0]

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedGiven:
        try:
            classifier = fit_classifier(self.estimator, self.data, self.ordered_y, rows)
        except Exception as error:
            error.add_note(
                f"Raised while fitting the member {self.estimator!r}, which gets X as "
                "it was given. Put any encoder that it needs in a pipeline with it."
            )
            raise
        fitted = FittedGiven(classifier, self.data.classes)
        scores = fitted.scores(
            take_rows(self.data.X, sample_of(rows, 200)), verify=True
        )
        spans = np.ptp(scores[:, classifier.seen_classes], axis=1)
        fitted.margin_scale = typical_size(spans, np.ones(len(spans)))
        return fitted
