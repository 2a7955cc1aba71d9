"""Probabilities from coverage counts."""

import numpy as np
from scipy import sparse

from .._columns.columns import Columns
from .._columns.problems import BinaryProblems
from .._runtime.options import check_non_negative, check_option
from .._runtime.ranges import log_of
from .._runtime.types import CV, CodeSpec, Estimator, FloatArray, Rows, Seed
from ..codes._code import Code
from ..decoding._coverage import multiplied_counts, summed_counts
from .base import CodeClassifier


class CoverageCountProbaClassifier(CodeClassifier):
    """Estimate probabilities from the class counts of the columns that fire.

    A column fires where it predicts its positive side, so the estimator needs no
    scores at all. ``alpha=0, if_none_fires="prior", cv="in_sample"`` is the method
    of Flach (2012). ``decision_function`` is the log of the probabilities.

    Parameters
    ----------
    estimator : estimator
        Any binary classifier, or a regressor. A copy is fitted to each column.
    code : str, array-like, dict or callable, default="auto"
        The name of a code (see :ref:`codes`), a (n_classes, n_columns) array with
        rows in the order of ``classes_``, a frame or dict labelled by class, or a
        function ``(X, y) -> array`` that gets y as class numbers. "auto" is "dense"
        with a ``code_size``, and otherwise "ovr".
    code_size : float, default=None
        Gives a random code ``int(n_classes * code_size)`` columns.
    combine : {"auto", "sum", "product"}, default="auto"
        Add up the counts of the columns that fire, or apply naive Bayes to all the
        columns' bits. "auto" is the sum for one-vs-rest, and otherwise the product.
    alpha : float, default=1.0
        Pseudo-counts, which keep probabilities off 0.
    if_none_fires : {"nearest", "prior"}, default="nearest"
        Where no column fires in a sum, let the one with the highest margin fire, or
        give the class frequencies.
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
    coverage_counts_ : ndarray of shape (n_columns, n_classes)
        The weight of each class's held-out rows on which each column fires.
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    CoupledProbaClassifier : Better probabilities, if the estimator has scores.

    References
    ----------
    Flach (2012). Machine Learning: The Art and Science of Algorithms that Make Sense
    of Data, chapter 3.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import CoverageCountProbaClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = CoverageCountProbaClassifier(SVC()).fit(X, y)
    >>> model.coverage_counts_[0]
    array([50.,  0.,  0.])
    >>> model.predict_proba(X[:1]).round(2)
    array([[0.99, 0.01, 0.01]])
    """

    _default_code = "ovr"

    def __init__(
        self,
        estimator: Estimator,
        *,
        code: CodeSpec = "auto",
        code_size: float | None = None,
        combine: str = "auto",
        alpha: float = 1.0,
        if_none_fires: str = "nearest",
        cv: CV = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.combine = combine
        self.alpha = alpha
        self.if_none_fires = if_none_fires
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_params(self) -> None:
        check_option("combine", self.combine, ("auto", "sum", "product"))
        check_non_negative("alpha", self.alpha)
        check_option("if_none_fires", self.if_none_fires, ("nearest", "prior"))

    def _fit(self, problems: BinaryProblems) -> None:
        k, n_columns = self._code_.shape
        self._sums_ = self.combine == "sum" or (
            self.combine == "auto" and _is_one_vs_rest(self._code_)
        )
        # A lone column says as much by not firing as by firing.
        self._nearest_fires_ = (
            self._sums_ and self.if_none_fires == "nearest" and n_columns > 1
        )
        self._alpha_ = self.alpha

        self.coverage_counts_ = np.zeros((n_columns, k))
        self._class_totals_ = np.zeros(k)
        for columns, X, rows, weights in self._cross_fit(problems, self.cv):
            cells = (problems.data.y[rows], np.arange(len(rows)))
            by_class = sparse.csr_array((weights, cells), (k, len(rows)))
            self.coverage_counts_ += (by_class @ self._fired(columns, X)).T
            self._class_totals_ += by_class.sum(axis=1)

    def _fired(self, columns: Columns, X: Rows) -> FloatArray:
        margins, trained = columns.margins(X), columns.trained
        fired = columns.bits(X, margins) > 0
        if self._nearest_fires_ and trained.size:
            silent = np.flatnonzero(~fired.any(axis=1))
            fired[silent, trained[margins[np.ix_(silent, trained)].argmax(axis=1)]] = (
                True
            )
        return fired.astype(np.float64)

    def _decode(self, X: Rows) -> FloatArray:
        combined = summed_counts if self._sums_ else multiplied_counts
        scores = combined(
            self._fired(self._columns_, X),
            self.coverage_counts_,
            self._class_totals_,
            self._alpha_,
        )
        scores[~scores.any(axis=1)] = self._class_totals_
        return log_of(scores)


def _is_one_vs_rest(code: Code) -> bool:
    k, n_columns = code.shape
    singles_out = np.all(code.column_sizes == k) and np.all(
        (code.entries > 0).sum(axis=0) == 1
    )
    return bool(singles_out and (n_columns == k or k == 2))
