"""The action of least expected cost, under the mix of classes where a model is used."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from .._classifiers.scores import Answers
from .._inputs.classes.costs import costs_at, read_costs
from .._inputs.classes.labels import find_labels, label_keys, listed, with_extra_labels
from .._inputs.classes.priors import read_prior
from .._inputs.frames.cells import category_order
from .._inputs.wrapped.fitted import fit_classifier
from .._runtime.ranges import log_of
from .._runtime.types import CostSpec, Estimator, FloatArray, Labels, Rows, Value
from ..metrics import CostScorer
from .assumed_prior import measure_prior
from .base import DecisionRule, RuleParts
from .priors import estimate_prior


class MinimumCostClassifier(DecisionRule):
    """Take the action whose expected cost is least, given a classifier's probabilities.

    ``fit`` measures the mix of classes that the probabilities assume, but does not
    calibrate them, so the rule is only as good as they are. The costs and both priors
    are read when it predicts: changing them needs no refit. ``predict_proba`` stays a
    probability, corrected for ``class_prior``, and ``decision_function`` is its log.
    Under a cost matrix, ``predict`` need not be their argmax. See :ref:`least_cost`.

    Parameters
    ----------
    estimator : classifier
        One with ``predict_proba``. A ``FrozenEstimator`` is not refitted.
    cost_matrix : array-like, frame, dict of dicts, str or callable, default=None
        A row for each true class and a column for each action: a square array in the
        order of ``classes_``, a pandas frame, or ``{true: {action: cost}}``. Every
        class is an action, and so is any other column, such as "ask a person". By
        default every error costs 1. "absolute" and "squared" are distances between the
        values of numbers, or the ranks of an ordered categorical. A function of X
        gives each row its own costs: an array (n_samples, n_classes, n_classes), or a
        dict of dicts whose cells are numbers or vectors. If y states an order other
        than that of ``classes_``, costs and priors must be labelled. See
        :doc:`/grading`.
    class_prior : array-like, mapping or "uniform", default=None
        The mix of classes where the model is used. By default, the estimator's.
    estimator_prior : array-like, mapping or "uniform", default=None
        The mix that the estimator's probabilities assume. By default it is measured in
        ``fit``, with three more fits if the estimator knows its rows by heart.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels.
    actions_ : ndarray of shape (n_actions,)
        What can be predicted: the classes, and then the other columns of the costs.
    class_order_ : list or None
        The levels of y, if it states their order.
    estimator_ : classifier
        The fitted estimator.
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    ReweightedArgmax : Tunes the decisions to a metric, and needs no calibration.
    AbstainingClassifier : Keeps to an error rate, where costs are not known.

    References
    ----------
    Saerens, Latinne and Decaestecker (2002). Adjusting the outputs of a classifier to
    new a priori probabilities: a simple procedure.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_ecoc import MinimumCostClassifier
    >>> X, y = [[0]] * 10, [0] * 5 + [1] + [2] * 4
    >>> costs = [[0, 1, 10], [1, 0, 1], [10, 1, 0]]
    >>> model = MinimumCostClassifier(DummyClassifier(), cost_matrix=costs).fit(X, y)
    >>> model.expected_costs([[0]]), model.predict([[0]])
    (array([[4.1, 0.9, 5.1]]), array([1]))
    """

    class_order_: list[Value] | None
    #: The actions beyond the classes at ``fit``. A function shows them only given an X.
    _extra_actions_: tuple[Any, ...]

    def __init__(
        self,
        estimator: Estimator,
        *,
        cost_matrix: CostSpec | None = None,
        class_prior: Any = None,
        estimator_prior: Any = None,
    ) -> None:
        self.estimator = estimator
        self.cost_matrix = cost_matrix
        self.class_prior = class_prior
        self.estimator_prior = estimator_prior

    def fit(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Fit the estimator, unless it is frozen, and measure the mix that it assumes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.
        y : array-like of shape (n_samples,)
            The labels. A frozen estimator is best given rows that are new to it.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights. A class with no weight is never predicted.
        **params : dict
            Parameters for the estimator's ``fit``. See :ref:`fit_parameters`.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        with self._fitting(afresh=True):
            # A stack knows only once it is fitted whether it has probabilities.
            if not hasattr(self._wrapped(), "final_estimator"):
                _require_probabilities(self._wrapped())
            data = self._check_data(X, y, sample_weight, params)
            self.classes_, self.class_order_ = data.classes, category_order(y)
            # Bad costs fail before the fit.
            extra = self._costs_and_actions(X)[1][len(data.classes) :]
            self._extra_actions_ = tuple(label_keys(extra))
            self._keep(fit_classifier(self._wrapped(), data, y), data)
            _require_probabilities(self.estimator_)
            has_rows = np.bincount(data.y, minlength=len(data.classes)) > 0
            self._has_weight_ = ~has_rows | (data.class_totals() > 0)
            self._training_prior_ = measure_prior(
                self._classifier(),
                data,
                y,
                self._wrapped() if self.estimator_prior is None else None,
            )
            self._log_factors()  # Bad priors fail here, not in predict.
        return self

    @property
    def actions_(self) -> NDArray[Any]:
        """The classes, and then any other actions."""
        check_is_fitted(self)
        if callable(self.cost_matrix):
            return self._with_classes(list(self._extra_actions_))
        return self._costs_and_actions()[1]

    def predict(self, X: Rows) -> NDArray[Any]:
        """Predict the action of least expected cost; the first, if several tie.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        actions : ndarray of shape (n_samples,)
            Labels from ``actions_``.
        """
        if self.cost_matrix is None:
            return super().predict(X)
        costs = self.expected_costs(X)
        costs[:, np.flatnonzero(~self._has_weight_)] = np.inf
        return self.actions_[costs.argmin(axis=1)]

    def expected_costs(self, X: Rows) -> FloatArray:
        """Give the expected cost of each action.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        costs : ndarray of shape (n_samples, n_actions)
            In the order of ``actions_``.
        """
        probabilities = self.predict_proba(X)
        costs, actions = self._costs_and_actions(X)
        if costs is None:
            return 1 - probabilities
        if costs.ndim == 2:
            expected = probabilities @ costs
        else:
            expected = np.einsum("ni,nij->nj", probabilities, costs)
        if not callable(self.cost_matrix):
            return expected
        extra = label_keys(actions[len(self.classes_) :])
        if set(extra) != set(self._extra_actions_):
            raise ValueError(
                f"cost_matrix now gives the extra actions {listed(extra)}, "
                f"but it gave {listed(self._extra_actions_)} in fit. Give the same "
                "actions for any X, and fit again to change them."
            )
        return expected[:, find_labels(self.actions_, actions)]

    def estimate_class_prior(self, X: Rows) -> FloatArray:
        """Estimate the mix of classes among unlabelled rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows from where the model is used.

        Returns
        -------
        class_prior : ndarray of shape (n_classes,)
            For ``set_params``; as ``dict(zip(classes_, class_prior))`` if y states
            another order. It is only as good as the estimator's calibration.
        """
        scores = self._estimator_scores(self._check_X(X))
        return estimate_prior(softmax(scores, axis=1), self._assumed_prior())

    def score(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give minus the mean cost of ``predict``, or without costs its accuracy.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.
        y : array-like of shape (n_samples,)
            The true labels.
        sample_weight : array-like of shape (n_samples,), default=None
            The samples' weights.

        Returns
        -------
        score : float
            More is better.
        """
        if self.cost_matrix is None:
            return super().score(X, y, sample_weight)
        return CostScorer(self.cost_matrix)(self, X, y, sample_weight=sample_weight)

    def _answers(self) -> Answers:
        return super()._answers()._replace(labels=self.actions_)

    def _parts(self) -> RuleParts:
        costs = None if callable(self.cost_matrix) else self._costs_and_actions()[0]
        return RuleParts(self._classifier(), self._log_factors(), costs)

    def _has_probabilities(self) -> bool:
        return True

    def _costs_and_actions(
        self, X: Rows | None = None
    ) -> tuple[FloatArray | None, NDArray[Any]]:
        if self.cost_matrix is None:
            return None, self.classes_
        given, n_samples = costs_at(self.cost_matrix, X)
        costs, actions = read_costs(given, self.classes_, self.class_order_, n_samples)
        return costs, self._with_classes(actions[len(self.classes_) :])

    def _with_classes(self, extra: list[Value]) -> NDArray[Any]:
        return with_extra_labels(self.classes_, extra, "An action of cost_matrix")

    def _assumed_prior(self) -> FloatArray:
        if self.estimator_prior is None:
            prior = self._training_prior_
        else:
            prior = read_prior(
                self.estimator_prior,
                self.classes_,
                "estimator_prior",
                self.class_order_,
            )
        if (is_unknown := self._has_weight_ & (prior == 0)).any():
            raise ValueError(
                f"The estimator's prior is 0 for {listed(self.classes_[is_unknown])}, "
                "so "
                "it cannot be corrected. Pass an estimator_prior that has every class."
            )
        return prior

    def _log_factors(self) -> FloatArray | float:
        if self.class_prior is None:
            if self.estimator_prior is not None:
                self._assumed_prior()
            return 0.0
        wanted = read_prior(
            self.class_prior, self.classes_, "class_prior", self.class_order_
        )
        if not wanted[self._has_weight_].any():
            raise ValueError("class_prior is 0 for every class that has weight.")
        return log_of(wanted / np.where(self._has_weight_, self._assumed_prior(), 1))

    def _estimator_scores(self, X: Rows) -> FloatArray:
        scores = self._classifier().scores(X, self.classes_)
        return np.where(self._has_weight_, scores, -np.inf)

    def _scores(self, X: Rows) -> FloatArray:
        return self._estimator_scores(X) + self._log_factors()


def _require_probabilities(estimator: Estimator) -> None:
    if not hasattr(estimator, "predict_proba"):
        raise TypeError(
            f"Expected costs need probabilities, but {estimator!r} has no "
            "predict_proba. "
            "Wrap it in CalibratedCodeClassifier."
        )
