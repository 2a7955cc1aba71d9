"""Probabilities by coupling."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from .._columns.columns import Columns
from .._columns.problems import BinaryProblems
from .._runtime.chunks import chunks
from .._runtime.options import check_flag
from .._runtime.types import CV, CodeSpec, Estimator, FloatArray, Rows, Seed
from ..codes._code import Code
from ..decoding._coupling import couple
from ..decoding._sigmoids import fit_sigmoids
from .base import CodeClassifier

# The optimum can put exactly 0 on the true class, whose log loss would be infinite.
_LEAST_PROBABILITY = 1e-7
_LARGEST_MARGIN = 1e300
# Each sample takes a system of equations with an unknown for each class.
_MAX_CLASSES = 2000


class CoupledProbaClassifier(CodeClassifier):
    """Find the class probabilities that best explain the columns' probabilities.

    This is pairwise coupling (Wu, Lin and Weng 2004), for any code and any
    estimator. ``decision_function`` is the log of the probabilities, none of which
    is much below 1e-7.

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
    calibrate : bool, default=True
        Whether to fit a rising sigmoid to each column's out-of-fold margins. False
        uses the estimator's own ``predict_proba``, and needs no folds.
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
    n_features_in_ : int
        The number of features, where X has features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    StackedCodeClassifier : Learns the decoder, for up to a few dozen classes.

    References
    ----------
    Wu, Lin and Weng (2004). Probability estimates for multi-class classification by
    pairwise coupling.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import CoupledProbaClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = CoupledProbaClassifier(SVC()).fit(X, y)
    >>> model.predict_proba(X[:1]).round(2)
    array([[0.99, 0.01, 0.  ]])
    """

    _max_classes = _MAX_CLASSES

    def __init__(
        self,
        estimator: Estimator,
        *,
        code: CodeSpec = "auto",
        code_size: float | None = None,
        calibrate: bool = True,
        cv: CV = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.calibrate = calibrate
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_params(self) -> None:
        check_flag("calibrate", self.calibrate)
        if not self.calibrate and not hasattr(self.estimator, "predict_proba"):
            raise ValueError(
                f"calibrate=False needs predict_proba, which {self.estimator!r} "
                "lacks. Use calibrate=True."
            )

    def _calibrates(self) -> bool:
        return self.calibrate

    def _fit(self, problems: BinaryProblems) -> None:
        self._is_calibrated_ = self.calibrate
        code = self._code_.take(problems.trained)
        self._sigmoids_ = np.repeat([[1.0], [0.0]], code.shape[1], axis=1)
        if not self.calibrate:
            return super()._fit(replace(problems, needs_probabilities=True))

        blocks, ys, row_weights = [], [], []
        for columns, X, rows, weights in self._cross_fit(problems, self.cv):
            ys.append(problems.data.y[rows])
            blocks.append(
                code.outputs_for_own_row(self._trained_margins(columns, X), ys[-1])
            )
            row_weights.append(weights)
        by_column = sparse.vstack(blocks, format="csr").tocsc()
        y, weights = np.concatenate(ys), np.concatenate(row_weights)

        # Coupling adds up the doubts of a class's columns, so they share Platt's one
        # row of doubt by how many of its rivals each of them has.
        doubt = (code.column_sizes.max(initial=2) - 1) / (len(code.row_sizes) - 1)
        for part in chunks(code.shape[1], by_column.nnz // max(code.shape[1], 1)):
            entries = by_column[:, part]
            sizes, rows = np.diff(entries.indptr), entries.indices
            signs = code.entries[:, part].toarray()
            positive = signs[y[rows], np.repeat(np.arange(len(sizes)), sizes)] > 0
            self._sigmoids_[:, part] = fit_sigmoids(
                entries.data, positive, weights[rows], sizes, doubt
            )

    def _trained_margins(self, columns: Columns, X: Rows) -> FloatArray:
        read = columns.tempered_margins if self._is_calibrated_ else columns.log_odds
        margins = read(X)
        return np.clip(margins, -_LARGEST_MARGIN, _LARGEST_MARGIN, out=margins)

    def _decode(self, X: Rows) -> FloatArray:
        slopes, offsets = self._sigmoids_
        with np.errstate(over="ignore"):
            r = expit(slopes * self._trained_margins(self._columns_, X) + offsets)
        code = self._code_.take(self._columns_.trained)
        if not self._has_weight_.all():
            code = Code(code.by_row[np.flatnonzero(self._has_weight_)])
        coupled = np.zeros((len(r), len(self.classes_)))
        coupled[:, self._has_weight_] = couple(r, code)
        return np.log(np.maximum(coupled, _LEAST_PROBABILITY))
