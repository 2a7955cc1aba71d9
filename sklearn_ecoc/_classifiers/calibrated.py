"""Probabilities from a few summaries of each class's margins."""

import numpy as np

from .._columns.problems import BinaryProblems
from .._members.code import CodeMember, FittedCode
from .._members.stack import Stack, fit_stack
from .._runtime.types import CV, CodeSpec, Estimator, FloatArray, Rows, Seed
from ..decoding._softmax import MAX_CLASSES
from .base import CodeClassifier


class CalibratedCodeClassifier(CodeClassifier):
    """Give any binary estimator calibrated probabilities, even for many classes.

    A copy of the estimator is fitted to each binary task, or column, of the code. A
    softmax then learns from held-out rows how their outputs, or margins, become
    probabilities. It judges a class by its worst margin and by two mean losses of its
    margins, so it learns only three slopes and a bias for each class. It never holds
    all the margins, and suits text and many classes. ``decision_function`` is the log
    of the probabilities. See :ref:`calibrated_decoder`.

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
    SubclassCodeClassifier : The same decoder on a code that is learned from the data.
    LossDecodedClassifier : Labels and scores alone, without the folds.

    References
    ----------
    Allwein, Schapire and Singer (2000). Reducing multiclass to binary: a unifying
    approach for margin classifiers.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import CalibratedCodeClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = CalibratedCodeClassifier(SVC()).fit(X, y)
    >>> model.predict_proba(X[:1]).round(2)
    array([[1., 0., 0.]])
    """

    _max_classes = MAX_CLASSES

    def __init__(
        self,
        estimator: Estimator,
        *,
        code: CodeSpec = "auto",
        code_size: float | None = None,
        cv: CV = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _assumes_training_prior(self) -> bool:
        return True

    def _calibrates(self) -> bool:
        return True

    def _fit(self, problems: BinaryProblems) -> None:
        member = CodeMember(
            problems.data, n_jobs=self.n_jobs, verbose=self.verbose, problems=problems
        )
        ((fitted,), self._slopes_, self._biases_), _ = fit_stack(
            [member], problems.data, self.cv
        )
        self._columns_, self._margin_scale_ = fitted.columns, fitted.margin_scale

    def _stack(self) -> Stack[FittedCode]:
        classes = np.flatnonzero(self._has_weight_)
        member = FittedCode(self._code_, self._columns_, self._margin_scale_, classes)
        return Stack([member], self._slopes_, self._biases_)

    def _decode(self, X: Rows) -> FloatArray:
        return self._stack().scores(X)
