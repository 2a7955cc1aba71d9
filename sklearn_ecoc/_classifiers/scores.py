"""Every output of a classifier, derived from one matrix of scores."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._inputs.classes.labels import encode_together
from .._inputs.frames.rows import as_rows, check_features
from .._inputs.wrapped.estimators import table_reader_in, tags_of
from .._persistence import Versioned
from .._runtime.types import BoolArray, Estimator, FloatArray, IntArray, Labels, Rows

# Stands in for log(0), which metrics refuse. Its exponential is exactly 0.
LOG_ZERO = -1000.0
# How NumPy, scikit-learn, LightGBM and XGBoost refuse strings, dates and gaps.
_NOT_NUMBERS = re.compile(
    r"could not convert|(X|Input) contains NaN|argument must be a string"
    r"|could not be promoted|not compatible with arrays of bytes|dtypes.* must be int"
)
_ON_RAW_TABLES = (
    "For a table with strings, dates or gaps, put sklearn_ecoc.TableEncoder in front: "
    "make_pipeline(TableEncoder(), classifier)."
)


class Answers(NamedTuple):
    """What a classifier makes of its scores."""

    labels: NDArray[Any]
    """All that ``predict`` can return: the classes, and then any other answers."""
    has_weight: BoolArray
    """A class without weight is ruled out."""
    are_normalised: bool
    """Whether ``decision_function`` is the log of the scores' softmax."""


class ScoreClassifier(
    Versioned, ClassifierMixin, MetaEstimatorMixin, BaseEstimator, ABC
):
    """A meta-estimator that predicts the class with the highest score.

    The name of every fitted attribute, private or not, ends in an underscore.
    """

    # Counts, calibration and reweighting use the weights that the estimator gets.
    __metadata_request__fit: ClassVar = {"sample_weight": True}

    estimator: Estimator
    classes_: NDArray[Any]
    _pairwise_: bool

    @abstractmethod
    def _scores(self, X: Rows) -> FloatArray:
        """The n x k scores of checked X; -inf for a class that is ruled out."""

    def _wrapped(self) -> Estimator:
        """The estimator, or what a default of None stands for."""
        return self.estimator

    def _winners(self, X: Rows) -> IntArray:
        """The argmax of the scores, which some classifiers can find for less."""
        return self._scores(X).argmax(axis=1)

    def _answers(self) -> Answers:
        has_weight = getattr(self, "_has_weight_", np.ones(len(self.classes_), bool))
        return Answers(self.classes_, has_weight, self._normalises_scores())

    def _assumes_training_prior(self) -> bool:
        """Whether ``fit`` calibrates the probabilities to its rows' mix of classes."""
        return False

    def _has_probabilities(self) -> bool:
        """Whether the softmax of the scores is offered as probabilities."""
        return True

    def _normalises_scores(self) -> bool:
        """Whether ``decision_function`` is the log of that softmax."""
        return True

    def predict(self, X: Rows) -> NDArray[Any]:
        """Predict the class with the highest score; the first, if several tie.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        winners = self._winners(self._check_X(X))
        return self.classes_[winners]

    def decision_function(self, X: Rows) -> FloatArray:
        """Score each class; the highest score is the prediction.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes) or (n_samples,)
            Always finite. With two classes, the second's score less the first's.
        """
        scores = self._scores(self._check_X(X))
        if len(self.classes_) == 2:
            scores = _finite(scores)
            return scores[:, 1] - scores[:, 0]
        if self._normalises_scores():
            scores = restore_lead(log_softmax(scores, axis=1), scores.argmax(axis=1))
        return _finite(scores)

    @available_if(lambda self: self._has_probabilities())
    def predict_proba(self, X: Rows) -> FloatArray:
        """Give each class's probability, if this classifier has probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``. Each row sums to 1.
        """
        return as_probabilities(self._scores(self._check_X(X)))

    @available_if(lambda self: self._has_probabilities())
    def predict_log_proba(self, X: Rows) -> FloatArray:
        """Give the logarithm of ``predict_proba``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        log_probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        scores = self._scores(self._check_X(X))
        return restore_lead(log_softmax(scores, axis=1), scores.argmax(axis=1))

    def score(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give the accuracy of ``predict``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.
        y : array-like of shape (n_samples,)
            The true labels, of any kind that ``fit`` takes.
        sample_weight : array-like of shape (n_samples,), default=None
            The samples' weights.

        Returns
        -------
        accuracy : float
            The share of the samples that are predicted rightly.
        """
        _, numbers = encode_together(y_true=y, y_pred=self.predict(X))
        return float(accuracy_score(*numbers, sample_weight=sample_weight))

    def _check_X(self, X: Rows) -> Rows:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        X = as_rows(X, pairwise=self._pairwise_)
        # A reader of tables checks the features itself, and takes them in any order.
        if table_reader_in(self) is None:
            check_features(self, X)
        return X

    @contextmanager
    def _fitting(self, *, afresh: bool) -> Iterator[dict[str, Any]]:
        """Make a fit all or nothing: a failure leaves no trace of it.

        It gives the state from before the fit, for a warm start.
        """
        earlier = dict(vars(self))
        if afresh:
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
        before = dict(vars(self))
        try:
            yield earlier
        except BaseException as error:
            self.__dict__ = before
            is_noted = _ON_RAW_TABLES in getattr(error, "__notes__", ())
            if _NOT_NUMBERS.search(str(error)) and not is_noted:
                error.add_note(_ON_RAW_TABLES)
            raise

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags, wrapped = super().__sklearn_tags__(), tags_of(self._wrapped())
        tags.input_tags = copy.copy(wrapped.input_tags)
        tags.non_deterministic = wrapped.non_deterministic
        tags.no_validation = wrapped.no_validation
        if wrapped.classifier_tags is not None:
            tags.classifier_tags.poor_score = wrapped.classifier_tags.poor_score
        return tags


def restore_lead(scores: FloatArray, winners: IntArray) -> FloatArray:
    """Where rounding has cost a winner its lead, give it the least lead there is."""
    rows = np.flatnonzero(scores.argmax(axis=1) != winners)
    scores[rows, winners[rows]] = np.nextafter(scores[rows].max(axis=1), np.inf)
    return scores


def as_probabilities(scores: FloatArray) -> FloatArray:
    return restore_lead(softmax(scores, axis=1), scores.argmax(axis=1))


def _finite(scores: FloatArray) -> FloatArray:
    ruled_out = np.isneginf(scores)
    least = scores.min(axis=1, keepdims=True, where=~ruled_out, initial=0)
    return np.where(ruled_out, np.minimum(LOG_ZERO, 2 * least), scores)


class ChunkedScoresMixin(ABC):
    """Scores a chunk of rows at a time, so that ``predict`` never holds all scores."""

    @abstractmethod
    def _chunks_of_scores(self, X: Rows) -> Iterator[FloatArray]:
        """The scores of checked X, in the order of its rows."""

    def _scores(self, X: Rows) -> FloatArray:
        return np.concatenate(list(self._chunks_of_scores(X)))

    def _winners(self, X: Rows) -> IntArray:
        return np.concatenate([s.argmax(axis=1) for s in self._chunks_of_scores(X)])
