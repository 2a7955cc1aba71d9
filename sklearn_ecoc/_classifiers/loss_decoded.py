"""Loss-based decoding."""

import numpy as np

from .._runtime.options import check_flag
from .._runtime.types import CodeSpec, Estimator, FloatArray, IntArray, Rows, Seed
from ..decoding._distances import summed_losses
from ..decoding._lazy import UNDECIDED
from ..decoding._losses import Loss, get_loss
from .base import CodeClassifier, DistanceParts
from .incremental import IncrementalMixin
from .lazy_predict import can_be_lazy, gains_from_laziness, predict_lazily


class LossDecodedClassifier(IncrementalMixin, CodeClassifier):
    """Predict the class whose code word has the least summed loss on the margins.

    ``decision_function`` is the log softmax of the negated distances. That softmax
    is offered as ``predict_proba`` if the estimator has probabilities, but it is not
    calibrated: for that, use :class:`CalibratedCodeClassifier`.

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
    loss : str or callable, default="perceptron"
        "perceptron", "hinge", "squared_hinge", "exponential", "logistic",
        "squared", "linear", "zero_one", or a vectorised function of margin times
        code entry. Changing it needs no refit. See :ref:`losses`.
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
    OutputCodeClassifier : Decodes the columns' predictions alone.

    References
    ----------
    Allwein, Schapire and Singer (2000). Reducing multiclass to binary: a unifying
    approach for margin classifiers.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn_ecoc import LossDecodedClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = LossDecodedClassifier(RidgeClassifier()).fit(X, y)
    >>> model.score(X, y)
    0.98
    >>> model.margins(X).shape
    (150, 3)
    """

    def __init__(
        self,
        estimator: Estimator,
        *,
        code: CodeSpec = "auto",
        code_size: float | None = None,
        loss: str | Loss = "perceptron",
        balance_rows: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        warm_start: bool = False,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.loss = loss
        self.balance_rows = balance_rows
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.warm_start = warm_start

    def _check_params(self) -> None:
        get_loss(self.loss)
        check_flag("balance_rows", self.balance_rows)

    def _has_probabilities(self) -> bool:
        # Some estimators, such as a stack or a search, only know once fitted.
        if self.__sklearn_is_fitted__() and len(self._columns_.store):
            return self._columns_.has_probabilities
        return hasattr(self.estimator, "predict_proba")

    def _parts(self) -> DistanceParts:
        # The decoder's parameters may have changed since the fit.
        self._check_params()
        return DistanceParts(self._columns_.margins, get_loss(self.loss))

    def _decode(self, X: Rows) -> FloatArray:
        margins, loss, _ = self._parts()
        return -summed_losses(margins(X), self._code_, loss, self.balance_rows)

    def _winners(self, X: Rows) -> IntArray:
        self._check_params()
        columns, code = self._columns_, self._code_
        all_can_win = self._has_weight_.all()
        if self.loss == "perceptron" and all_can_win and can_be_lazy(columns, code):
            X = columns.store.check_X(X)
            if gains_from_laziness(X, code):
                winners = predict_lazily(columns, code, X)
                if (undecided := np.flatnonzero(winners == UNDECIDED)).size:
                    winners[undecided] = super()._winners(X[undecided])
                return winners
        return super()._winners(X)
