"""A learned decision rule for any scoring classifier."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._inputs.frames.cells import category_order
from .._runtime.options import check_n_jobs
from .._runtime.types import CV, CostSpec, Estimator, FloatArray, Labels, Rows
from .base import DecisionRule, RuleParts
from .held_out import fit_and_score
from .objective import choose_search


class ReweightedArgmax(DecisionRule):
    """Tune a classifier's decision rule to a metric or to costs.

    It learns a weight for each class, and predicts the class with the highest
    weighted score (Lachiche and Flach 2003). With two classes, that is the best
    threshold. Probabilities are multiplied by the weights and renormalised, after
    which they follow the decisions and are no longer risks. Other scores have the
    log of the weights added.

    The held-out labels are smoothed by a calibration of the scores, and the more so
    the fewer they are, so that the weights do not follow the luck of a few rows. They
    all stay 1 unless they promise to save more than two errors.

    Parameters
    ----------
    estimator : classifier
        One with ``predict_proba`` or, failing that, ``decision_function``. One that
        is tagged binary-only is wrapped in :class:`LossDecodedClassifier`. A
        ``FrozenEstimator`` is not refitted: the weights are learned on the data
        given, which it should not have been trained on.
    scoring : str or callable, default="balanced_accuracy"
        Any scorer on predicted labels. "accuracy", "balanced_accuracy" and
        "f1_macro" are swept exactly, and any other is searched over a grid.
    cost_matrix : array-like, frame, dict of dicts or str, default=None
        The cost of predicting the column's class for a sample of the row's class:
        an array in the order of ``classes_``, or a pandas frame or dict of dicts
        labelled by class, which may also name classes that y lacks.
        "absolute" and "squared" are distances between :doc:`ordered classes
        </grading>`. It overrides ``scoring``.
    cv : int, splitter, iterable or "in_sample", default=5
        The folds that give out-of-fold scores; the estimator is then fitted on all
        rows. "in_sample" skips the folds.
    n_jobs : int, default=None
        The number of folds to fit at once, through joblib.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    estimator_ : classifier
        The estimator, fitted on all rows.
    weights_ : ndarray of shape (n_classes,)
        The classes' weights; the most frequent class has 1, and so has any with no
        held-out rows.
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    MinimumCostClassifier : Better for costs, if the probabilities are calibrated.
    sklearn.model_selection.TunedThresholdClassifierCV : The same for two classes.

    References
    ----------
    Lachiche and Flach (2003). Improving accuracy and cost of two-class and multi-class
    probabilistic classifiers using ROC curves.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn_ecoc import ReweightedArgmax
    >>> X, y = make_classification(
    ...     1000, n_classes=3, n_informative=4, weights=[0.8, 0.15], random_state=0
    ... )
    >>> model = ReweightedArgmax(LogisticRegression()).fit(X, y)
    >>> model.weights_ > 1
    array([False,  True,  True])
    """

    def __init__(
        self,
        estimator: Estimator,
        *,
        scoring: str | Callable[..., float] = "balanced_accuracy",
        cost_matrix: CostSpec | None = None,
        cv: CV = 5,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.cost_matrix = cost_matrix
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Fit the estimator, and learn the weights from its out-of-fold scores.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.
        y : array-like of shape (n_samples,)
            The labels, of two or more classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights, for the estimator and for the metric. A class with
            no weight is never predicted.
        **params : dict
            Parameters for the estimator's ``fit``, and ``groups`` for ``cv``. See
            :ref:`fit_parameters`.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        with self._fitting(afresh=True):
            check_n_jobs(self.n_jobs)
            data = self._check_data(X, y, sample_weight, params)
            search = choose_search(
                self.scoring, self.cost_matrix, data, category_order(y)
            )
            fitted, scores, rows, weights = fit_and_score(
                self._wrapped(), data, y, self.cv, self.n_jobs
            )
            offsets = (
                search(scores, data.y[rows], weights)
                if len(rows)
                else np.zeros(len(data.classes))
            )
            has_rows = np.bincount(data.y, minlength=len(offsets)) > 0
            offsets[has_rows & (data.class_totals() == 0)] = -np.inf
            self._keep(fitted, data)
            self._log_weights_ = offsets
        return self

    @property
    def weights_(self) -> FloatArray:
        """The classes' weights. Margins on a large scale can make them overflow."""
        check_is_fitted(self)
        with np.errstate(over="ignore"):
            return np.exp(self._log_weights_)

    def _parts(self) -> RuleParts:
        return RuleParts(self._classifier(), self._log_weights_)

    def _scores(self, X: Rows) -> FloatArray:
        return self._classifier().scores(X, self.classes_) + self._log_weights_
