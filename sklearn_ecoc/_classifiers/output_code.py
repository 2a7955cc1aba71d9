"""Hamming decoding."""

from typing import Any

import numpy as np

from .._runtime.options import check_flag, check_non_negative
from .._runtime.types import CodeSpec, Estimator, FloatArray, IntArray, Rows, Seed
from ..decoding._distances import summed_losses
from ..decoding._losses import Loss, disagreement, perceptron
from .base import CodeClassifier, DistanceParts
from .incremental import IncrementalMixin
from .scores import restore_lead

# The most that a tie-break takes of the least gap between two distances.
_TIE_BREAK = 1e-3


class OutputCodeClassifier(IncrementalMixin, CodeClassifier):
    """Predict the class whose code word is nearest to the columns' predictions.

    Ties in Hamming distance go to the least perceptron loss, then to the first
    class. ``decision_function`` is the negated distance, less that tie-break. There
    are no probabilities. Unlike scikit-learn's class of the same name, which draws a
    random code, this one defaults to one-vs-one.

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
    column_reject_margin : float, default=0.0
        A column whose absolute margin is smaller says 0, and so takes no side.
        Changing it needs no refit.
    balance_rows : bool, default=True
        Whether to rank code words by their mean over their non-zero entries, so
        that a row is not punished for its zeros. Changing it needs no refit.
    random_state : int, RandomState instance or None, default=None
        Seeds a random code, and estimators that have no seed of their own.
    n_jobs : int, default=None
        The number of columns to fit at once, through joblib.
    verbose : int, default=0
        1 shows the progress of a fit, and which solver ran or why none did.
    warm_start : bool, default=False
        Whether ``fit`` reuses the columns whose data and settings are unchanged. Pass
        all the data, old and new. See :ref:`warm_start`.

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
    n_reused_columns_ : int
        How many columns the last ``fit`` kept from the one before.
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    LossDecodedClassifier : Also uses how sure each column is.

    References
    ----------
    Dietterich and Bakiri (1995). Solving multiclass learning problems via
    error-correcting output codes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import OutputCodeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = OutputCodeClassifier(SVC()).fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    >>> model.decision_function(X[:1]).round(1)
    array([[-0.5, -1.5, -2.5]])
    """

    def __init__(
        self,
        estimator: Estimator,
        *,
        code: CodeSpec = "auto",
        code_size: float | None = None,
        column_reject_margin: float = 0.0,
        balance_rows: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        warm_start: bool = False,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.column_reject_margin = column_reject_margin
        self.balance_rows = balance_rows
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.warm_start = warm_start

    def _check_params(self) -> None:
        check_non_negative("column_reject_margin", self.column_reject_margin)
        check_flag("balance_rows", self.balance_rows)

    def _has_probabilities(self) -> bool:
        return False

    def _normalises_scores(self) -> bool:
        return False

    def _words(self, X: Rows, margins: FloatArray) -> Any:
        # The decoder's parameters may have changed since the fit.
        self._check_params()
        words = self._columns_.bits(X, margins)
        if self.column_reject_margin:
            words = words * (np.abs(margins) >= self.column_reject_margin)
        return words

    def _parts(self) -> DistanceParts:
        self._check_params()
        return DistanceParts(
            lambda X: self._words(X, self._columns_.margins(X)),
            disagreement,
            self._largest_tie_break(),
        )

    def _distances(self, outputs: FloatArray, loss: Loss) -> FloatArray:
        return summed_losses(outputs, self._code_, loss, self.balance_rows)

    def _nearest(self, X: Rows) -> tuple[FloatArray, FloatArray, IntArray]:
        """The margins, the Hamming distances, and the winning classes."""
        margins = self._columns_.margins(X)
        distances = self._distances(self._words(X, margins), disagreement)
        distances[:, ~self._has_weight_] = np.inf
        is_nearest = distances == distances.min(axis=1, keepdims=True)
        winners = is_nearest.argmax(axis=1)
        tied = np.flatnonzero(is_nearest.sum(axis=1) > 1)
        if tied.size:
            losses = self._distances(margins[tied], perceptron)
            winners[tied] = np.where(is_nearest[tied], losses, np.inf).argmin(axis=1)
        return margins, distances, winners

    def _winners(self, X: Rows) -> IntArray:
        # Unlike the scores, these need the perceptron loss only where there is a tie.
        return self._map(lambda X: self._nearest(X)[-1], X)

    def _decode(self, X: Rows) -> FloatArray:
        margins, distances, winners = self._nearest(X)
        losses = self._distances(margins, perceptron)
        tie_breaks = self._largest_tie_break() * losses / (1 + losses)
        return restore_lead(-distances - tie_breaks, winners)

    def _largest_tie_break(self) -> float:
        sizes = self._code_.row_sizes
        # No two distances, balanced or not, are closer than this unless equal.
        least_gap = sizes.mean() / (2 * float(sizes.max()) ** 2)
        return _TIE_BREAK * least_gap
