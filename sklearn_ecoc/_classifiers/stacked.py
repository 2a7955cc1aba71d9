"""Probabilities by stacking."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.metadata_routing import (
    MetadataRequest,
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
)

from .._columns.problems import BinaryProblems
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.class_params import class_params_for, params_that_weigh_classes
from .._inputs.wrapped.class_scores import in_order_of_scores
from .._inputs.wrapped.estimators import check_trainable, labels_for, seeded_copy
from .._inputs.wrapped.routing import find_weight_param
from .._runtime.options import LIKELY_CAUSE
from .._runtime.ranges import log_of
from .._runtime.types import CV, CodeSpec, Estimator, FloatArray, IntArray, Rows, Seed
from ..decoding._scale import typical_size
from ..decoding._softmax import MAX_CLASSES
from .base import CodeClassifier

_MAX_MARGINS = 2**27
_MAX_SCORES = 2**26
_MAX_WEIGHTS = 2**22


class StackedCodeClassifier(CodeClassifier):
    """Learn the decoder: a multi-class model on the tanh of the scaled margins.

    Its fit holds all n_samples x n_columns margins at once, which may be up to 2**27.
    ``decision_function`` is the log of the probabilities.

    Parameters
    ----------
    estimator : estimator
        Any binary classifier, or a regressor. A copy is fitted to each column.
    code : str, array-like, dict or callable, default="auto"
        The name of a code (see :ref:`codes`), a (n_classes, n_columns) array with
        rows in the order of ``classes_``, a frame or dict labelled by class, or a
        function ``(X, y) -> array`` that gets y as class numbers. "auto" is "dense"
        with a ``code_size``, and otherwise "ovo".
    code_size : float, default=None
        Gives a random code ``int(n_classes * code_size)`` columns.
    final_estimator : classifier, default=None
        A multi-class classifier with ``predict_proba``. By default,
        ``LogisticRegression(max_iter=1000)``.
    cv : int, splitter, iterable or "in_sample", default=5
        The folds that give out-of-fold margins; the columns are then fitted on all
        rows. "in_sample" skips the folds. See :ref:`out_of_fold`.
    random_state : int, RandomState instance or None, default=None
        Seeds a random code, and estimators that have no seed of their own.
    n_jobs : int, default=None
        The number of columns to fit at once, through joblib.
    verbose : int, default=0
        1 shows the progress of a fit, and which solver ran or why none did.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    code_book_ : ndarray of shape (n_classes, n_columns), dtype int8
        The code, with rows in the order of ``classes_``.
    estimators_ : sequence of n_columns estimators
        The fitted columns, whose label 1 is the code's +1.
    coef_, intercept_ : ndarray of shape (n_columns, n_features) and (n_columns,)
        A row for each column, not for each class, if the columns are linear.
    feature_importances_ : ndarray of shape (n_features,)
        The mean of the columns' importances, if they have any.
    final_estimator_ : classifier
        The fitted final estimator.
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    CoupledProbaClassifier : Learns only two numbers for each column.

    References
    ----------
    Wolpert (1992). Stacked generalization.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import StackedCodeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = StackedCodeClassifier(SVC()).fit(X, y)
    >>> model.predict_proba(X[:1]).round(2)
    array([[0.98, 0.01, 0.  ]])
    """

    # So that CalibratedCodeClassifier can take what is too large for this one.
    _max_classes = MAX_CLASSES

    def __init__(
        self,
        estimator: Estimator,
        *,
        code: CodeSpec = "auto",
        code_size: float | None = None,
        final_estimator: Estimator | None = None,
        cv: CV = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.final_estimator = final_estimator
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _final(self) -> Estimator:
        if self.final_estimator is None:
            return LogisticRegression(max_iter=1000)
        return self.final_estimator

    def _check_params(self) -> None:
        check_trainable(self._final(), "final_estimator")
        if not hasattr(self._final(), "predict_proba"):
            raise ValueError(
                f"final_estimator must have predict_proba; {self._final()!r} has not."
            )

    def _calibrates(self) -> bool:
        return not params_that_weigh_classes(self._final())

    def _fit(self, problems: BinaryProblems) -> None:
        data, final = problems.data, self._final()
        if data.sample_weight is not None and find_weight_param(final) is None:
            raise ValueError(
                f"sample_weight was given, but the final_estimator {final!r} does not "
                "take sample_weight."
            )
        self._check_size(len(data.y), self._code_.shape[1])
        features, rows, weights = self._held_out_features(problems)

        seen = np.flatnonzero(self._has_weight_)
        params = self._final_params(data, rows, weights) if len(seen) > 1 else {}
        final = seeded_copy(final if len(seen) > 1 else DummyClassifier(), self._rng())
        labels = labels_for(final, self.classes_, seen)
        if recoded := class_params_for(final, self.classes_, seen, labels):
            final.set_params(**recoded)
        final.fit(features, labels[data.y[rows]], **params)
        self.final_estimator_ = final

    def _check_size(self, n_samples: int, n_columns: int) -> None:
        k = len(self.classes_)
        if (
            n_samples * n_columns > _MAX_MARGINS
            or n_samples * k > _MAX_SCORES
            or k * n_columns > _MAX_WEIGHTS
        ):
            raise ValueError(
                f"{n_columns:,} columns are too many for {n_samples:,} rows and "
                f"{k:,} classes: rows x columns may be 2**27, rows x classes 2**26, "
                f"and classes x columns 2**22. {LIKELY_CAUSE} If not, use "
                "CalibratedCodeClassifier."
            )

    def _features(self, margins: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            scaled = margins / self._margin_scale_
        return np.tanh(self._columns_.with_constants(scaled))

    def _held_out_features(
        self, problems: BinaryProblems
    ) -> tuple[FloatArray, IntArray, FloatArray]:
        """What the final estimator learns from, with each row's number and weight."""
        code, y = self._code_.take(problems.trained), problems.data.y
        parts, own, row_parts, weight_parts = [], [], [], []
        for columns, X, rows, weights in self._cross_fit(problems, self.cv):
            parts.append(columns.tempered_margins(X))
            own.append(code.outputs_for_own_row(parts[-1], y[rows]))
            row_parts.append(rows)
            weight_parts.append(weights)
        weights, entries = np.concatenate(weight_parts), sparse.vstack(own, "coo")
        # A typical margin then comes to tanh(2): nearly, but not quite, certain.
        self._margin_scale_ = typical_size(entries.data, weights[entries.row]) / 2
        for number, margins in enumerate(parts):
            parts[number] = self._features(margins)
        return np.concatenate(parts), np.concatenate(row_parts), weights

    def _final_params(
        self, data: TrainingData, rows: IntArray, weights: FloatArray
    ) -> dict[str, Any]:
        """The final estimator's fit parameters, for the held-out rows."""
        routed = data.params.final_estimator
        params = {name: data.cut(value, rows) for name, value in routed.items()}
        name = find_weight_param(self._final())
        if get_config()["enable_metadata_routing"]:
            takes = self._final_request().consumes("fit", ["sample_weight"])
            name = "sample_weight" if takes else None
        if name and np.any(weights != 1):
            params[name] = weights
        elif not name and "sample_weight" in params:
            # These came under an alias. Folds that hold out the same row share them.
            params["sample_weight"] = (
                params["sample_weight"] * weights / data.weights[rows]
            )
        return params

    def _final_request(self) -> Any:
        """What the final estimator asks for, which is the weights unless it says no."""
        request = get_routing_for_object(self._final())
        is_consumer = isinstance(request, MetadataRequest)
        if is_consumer and request.fit.requests.get("sample_weight", False) is None:
            request.fit.add_request(param="sample_weight", alias=True)
        return request

    def get_metadata_routing(self) -> MetadataRouter:
        """Say how metadata reaches both estimators and the splitter."""
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        router = super().get_metadata_routing()
        return router.add(final_estimator=self._final_request(), method_mapping=to_fit)

    def _decode(self, X: Rows) -> FloatArray:
        features = self._features(self._columns_.tempered_margins(X))
        probabilities = np.zeros((len(features), len(self.classes_)))
        final = self.final_estimator_
        seen = in_order_of_scores(final, np.flatnonzero(self._has_weight_))
        probabilities[:, seen] = final.predict_proba(features)
        return log_of(probabilities)
