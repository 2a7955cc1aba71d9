"""A classifier that fits copies of a binary estimator, and shows them as columns."""

from abc import abstractmethod
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.validation import check_is_fitted

from .._columns.columns import Columns
from .._inputs.frames.rows import record_features
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.class_params import warn_of_undone_weights
from .._inputs.wrapped.estimators import check_trainable
from .._inputs.wrapped.routing import make_router
from .._runtime.options import check_n_classes, check_n_jobs
from .._runtime.types import CodeBook, Estimator, FloatArray, Labels, Rows, Seed
from ..codes._code import Code
from .scores import ScoreClassifier


class ColumnClassifier(ScoreClassifier):
    """The code may be given, as in ``CodeClassifier``, or learned from the data."""

    _max_classes: int | None = None

    random_state: Seed
    n_jobs: int | None
    verbose: int

    def _check_params(self) -> None:
        """Check the subclass's own parameters."""

    def _calibrates(self) -> bool:
        """Whether the decoder is fitted to the classes' real frequencies."""
        return False

    @abstractmethod
    def _learn(self, data: TrainingData, y: Labels, earlier: dict[str, Any]) -> None:
        """Fit checked data, given y as it came and the state from before the fit."""

    @abstractmethod
    def _coded_columns(self) -> tuple[Code, Columns]:
        """The code and its fitted columns."""

    def fit(
        self, X: Rows, y: Labels, sample_weight: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Fit a copy of the estimator to each column of the code.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes: an array, a frame, a sparse matrix, a
            list of texts or a precomputed kernel.
        y : array-like of shape (n_samples,)
            The labels, of two or more classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights. A class with no weight is never predicted.
        **params : dict
            Parameters for the estimator's ``fit``, and ``groups`` for ``cv``. Each
            column gets its own rows' part of those that have an entry for each row,
            and of validation sets. See :ref:`fit_parameters`.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        with self._fitting(afresh=True) as earlier:
            data = self._check_data("fit", X, y, sample_weight, params)
            if self._calibrates():
                warn_of_undone_weights(self._wrapped())
            self._keep_classes(data)
            self._learn(data, y, earlier)
            record_features(self, data.X, iter(self._coded_columns()[1].store))
        return self

    def _check_data(self, method: str, *arguments: Any) -> TrainingData:
        check_trainable(self._wrapped())
        check_scalar(self.verbose, "verbose", Integral, min_val=0)
        check_n_jobs(self.n_jobs)
        self._check_params()
        data = TrainingData.check(self, self._wrapped(), method, *arguments)
        if self._max_classes:
            check_n_classes(len(data.classes), self._max_classes, type(self).__name__)
        return data

    def _keep_classes(self, data: TrainingData) -> None:
        self.classes_, self._pairwise_ = data.classes, data.pairwise
        self._has_weight_ = data.class_totals() > 0

    def margins(self, X: Rows) -> FloatArray:
        """Give each column's real-valued output; above 0 means its positive side.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.

        Returns
        -------
        margins : ndarray of shape (n_samples, n_columns)
            See :ref:`margins` for how each kind of estimator gives them.
        """
        X, columns = self._check_X(X), self._coded_columns()[1]
        return columns.map(columns.margins, X)

    @property
    def code_book_(self) -> CodeBook:
        """The code as a dense array, which is built each time that it is asked for."""
        check_is_fitted(self)
        return self._coded_columns()[0].by_class(len(self.classes_)).to_dense()

    @property
    def estimators_(self) -> Sequence[Estimator]:
        """The columns' fitted estimators, which some stores build on demand."""
        check_is_fitted(self)
        return self._coded_columns()[1].estimators()

    @property
    def coef_(self) -> FloatArray:
        """The columns' coefficients (n_columns, n_features), if they have any."""
        check_is_fitted(self)
        return self._coded_columns()[1].coef()

    @property
    def intercept_(self) -> FloatArray:
        """The columns' intercepts (n_columns,), if they have any."""
        check_is_fitted(self)
        return self._coded_columns()[1].intercept()

    @property
    def feature_importances_(self) -> FloatArray:
        """The mean of the columns' importances (n_features,), if they have any."""
        check_is_fitted(self)
        return self._coded_columns()[1].feature_importances()

    def get_metadata_routing(self) -> MetadataRouter:
        """Say how metadata reaches the estimator and the splitter.

        Returns
        -------
        routing : MetadataRouter
            See scikit-learn's guide to metadata routing.
        """
        is_incremental = hasattr(type(self), "partial_fit")
        methods = ("fit", "partial_fit") if is_incremental else ("fit",)
        return make_router(self, self._wrapped(), methods)
