"""What the decision rules share: any classifier, fitted here or frozen."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.frozen import FrozenEstimator
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.validation import check_is_fitted

from .._classifiers.loss_decoded import LossDecodedClassifier
from .._classifiers.scores import ScoreClassifier
from .._inputs.classes.labels import require_two_classes
from .._inputs.frames.rows import record_features
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.estimators import check_trainable, may_have, tags_of
from .._inputs.wrapped.fitted import FittedClassifier
from .._inputs.wrapped.routing import make_router
from .._runtime.options import check_n_classes
from .._runtime.types import Estimator, FloatArray, Labels, Rows

# A fit holds a score for every row and class.
_MAX_CLASSES = 5000


class RuleParts(NamedTuple):
    classifier: FittedClassifier
    log_factors: FloatArray | float = 0.0
    """What the rule adds to the classifier's scores."""
    costs: FloatArray | None = None
    """Of each action for each class, if the rule has the same costs for all rows."""


class DecisionRule(ScoreClassifier):
    """Wraps a classifier, and decides from its class scores."""

    def _wrapped(self) -> Estimator:
        tags = tags_of(self.estimator).classifier_tags
        is_binary_only = tags is not None and not tags.multi_class
        if is_binary_only and not isinstance(self.estimator, FrozenEstimator):
            return LossDecodedClassifier(self.estimator)
        return self.estimator

    def _check_data(
        self,
        X: Rows,
        y: Labels,
        sample_weight: ArrayLike | None,
        params: dict[str, Any],
    ) -> TrainingData:
        estimator = self._wrapped()
        if not may_have(estimator, "predict_proba", "decision_function"):
            raise TypeError(
                f"{estimator!r} has neither predict_proba nor decision_function, so "
                "there are no scores to decide by. Wrap it in CalibratedCodeClassifier "
                "or LossDecodedClassifier."
            )
        if isinstance(estimator, FrozenEstimator):
            check_is_fitted(estimator)
            if params:
                raise ValueError(
                    f"A FrozenEstimator is not refitted, so {sorted(params)} would be "
                    "lost."
                )
            classes = np.asarray(estimator.classes_)
            data = TrainingData.check(
                self, estimator, None, X, y, sample_weight, {}, classes
            )
            require_two_classes(classes[np.unique(data.y)])
        else:
            check_trainable(estimator)
            data = TrainingData.check(
                self, estimator, "fit", X, y, sample_weight, params
            )
        check_n_classes(len(data.classes), _MAX_CLASSES, type(self).__name__)
        return data

    def _keep(self, fitted: FittedClassifier, data: TrainingData) -> None:
        self.classes_, self._pairwise_ = data.classes, data.pairwise
        self.estimator_, self._seen_classes_, self._kernel_columns_, self._bound_ = (
            fitted
        )
        record_features(self, data.X, iter([self.estimator_]))

    def _classifier(self) -> FittedClassifier:
        return FittedClassifier(
            self.estimator_, self._seen_classes_, self._kernel_columns_, self._bound_
        )

    def _parts(self) -> RuleParts:
        return RuleParts(self._classifier())

    def _has_probabilities(self) -> bool:
        estimator = self.estimator_ if self.__sklearn_is_fitted__() else self._wrapped()
        return hasattr(estimator, "predict_proba")

    def _normalises_scores(self) -> bool:
        return self._has_probabilities()

    def get_metadata_routing(self) -> MetadataRouter:
        """Say how metadata reaches the estimator, and any splitter.

        Returns
        -------
        routing : MetadataRouter
            See scikit-learn's guide to metadata routing.
        """
        estimator = self._wrapped()
        is_frozen = isinstance(estimator, FrozenEstimator)
        return make_router(self, None if is_frozen else estimator, ("fit",))
