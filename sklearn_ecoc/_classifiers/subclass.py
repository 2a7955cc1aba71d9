"""A code that is learned from the data: duels between neighbouring sub-classes."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.linear_model import RidgeClassifier
from sklearn.utils import InputTags, Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from .._columns.columns import Columns
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.estimators import draw_seed, tags_of
from .._members.stack import Stack, fit_stack, row_chunks
from .._members.subclasses.duels import SubclassDuels, as_features
from .._members.subclasses.member import SubclassMember
from .._runtime.options import check_count
from .._runtime.types import CV, Estimator, FloatArray, IntArray, Labels, Rows, Seed
from ..codes._code import Code
from ..decoding._softmax import MAX_CLASSES
from .columns import ColumnClassifier
from .scores import ChunkedScoresMixin


class SubclassCodeClassifier(ChunkedScoresMixin, ColumnClassifier):
    """Split classes into sub-classes, and fit a model between neighbouring ones.

    A *sub-class* is a cluster of one class's rows. The classes are split several times,
    from coarse to fine, and each split is a *level*. A *duel* is a binary model, or
    column, between two sub-classes of different classes.

    Straight boundaries then follow curved classes, and the number of columns grows
    with the number of classes, not its square. The features are rescaled inside, so
    their units do not matter. X must be dense and numeric. The probabilities are
    calibrated, and ``decision_function`` is their log. See :ref:`subclasses`.

    The model keeps up to ``n_exemplars`` training rows of each class. 0 keeps none,
    though the centre of a sub-class of one row is still that row.

    Parameters
    ----------
    estimator : estimator, default=None
        The binary classifier or regressor of each duel, which gets the rows as they
        were given. By default, ridge on the rescaled features.
    n_subclasses : int or sequence of int, default=(1, 4, 16)
        For each level, the most parts that a class is split into, by k-means.
    min_subclass_size : int, default=5
        A class has at most one part for every so many of its rows.
    n_rivals : int, default=8
        Each training row makes its sub-class duel with this many of the nearest
        sub-classes of other classes.
    shortlist : int, default=12
        A prediction reads the duels among this many nearest sub-classes of each level.
    n_exemplars : int, default=500
        The most training rows of a class that are kept, to measure distances to.
    cv : int, splitter, iterable or "in_sample", default=5
        The folds that the decoder learns from; every step is redone in each. See
        :ref:`out_of_fold`.
    random_state : int, RandomState instance or None, default=None
        Seeds k-means, and an estimator that has no seed of its own.
    n_jobs : int, default=None
        The number of columns or folds to fit at once, through joblib.
    verbose : int, default=0
        1 shows the progress of a fit, and which solver ran or why none did.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    subclass_centers_ : ndarray of shape (n_parts, n_features)
        The mean of each sub-class, in the units of X.
    subclass_labels_ : ndarray of shape (n_parts,)
        The class of each.
    subclass_levels_ : ndarray of shape (n_parts,)
        The level of each, as its entry of ``n_subclasses``.
    pairs_ : ndarray of shape (n_columns, 2)
        The two sub-classes of each duel, as positions in those three arrays. The first
        is the column's label 1.
    code_book_ : ndarray of shape (n_classes, n_columns), dtype int8
        The classes of each duel, with rows in the order of ``classes_``.
    estimators_ : sequence of n_columns estimators
        The fitted duels, which take rows in the units of X.
    coef_, intercept_ : ndarray of shape (n_columns, n_features) and (n_columns,)
        A row for each column, not for each class, if the columns are linear.
    feature_importances_ : ndarray of shape (n_features,)
        The mean of the columns' importances, if they have any.
    n_features_in_ : int
        The number of features.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, where X names them with strings.

    See Also
    --------
    BlendedClassifier : These duels beside trees, for any table or text.
    CalibratedCodeClassifier : The same decoder on a fixed code.

    References
    ----------
    Escalera, Tax, Pujol, Radeva and Duin (2008). Subclass problem-dependent design for
    error-correcting output codes.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn_ecoc import SubclassCodeClassifier
    >>> X, y = make_moons(400, noise=0.1, random_state=0)
    >>> model = SubclassCodeClassifier(random_state=0).fit(X[:200], y[:200])
    >>> model.score(X[200:], y[200:]) > 0.98
    True
    """

    _max_classes = MAX_CLASSES

    def __init__(
        self,
        estimator: Estimator | None = None,
        *,
        n_subclasses: int | Sequence[int] = (1, 4, 16),
        min_subclass_size: int = 5,
        n_rivals: int = 8,
        shortlist: int = 12,
        n_exemplars: int = 500,
        cv: CV = 5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_subclasses = n_subclasses
        self.min_subclass_size = min_subclass_size
        self.n_rivals = n_rivals
        self.shortlist = shortlist
        self.n_exemplars = n_exemplars
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _wrapped(self) -> Estimator:
        if self.estimator is not None:
            return self.estimator
        with config_context(enable_metadata_routing=True):
            return RidgeClassifier().set_fit_request(sample_weight=True)

    def _check_params(self) -> None:
        levels = np.atleast_1d(np.array(self.n_subclasses, dtype=object)).tolist()
        for level in levels:
            check_count("Each of n_subclasses", level)
        if not levels or len(set(levels)) < len(levels):
            raise ValueError(
                f"n_subclasses must hold one or more different numbers; got {levels}."
            )
        for name in ("min_subclass_size", "n_rivals", "shortlist"):
            check_count(name, getattr(self, name))
        check_scalar(self.n_exemplars, "n_exemplars", Integral, min_val=0)
        if tags_of(self._wrapped()).input_tags.pairwise:
            raise ValueError(
                "Sub-classes need features, not a precomputed kernel. Use "
                "CalibratedCodeClassifier."
            )

    def _assumes_training_prior(self) -> bool:
        return True

    def _calibrates(self) -> bool:
        return True

    def _learn(self, data: TrainingData, y: Labels, earlier: dict[str, Any]) -> None:
        as_features(data.X_at(data.rows_to_fit()))
        member = SubclassMember(
            data,
            draw_seed(self.random_state),
            self.n_jobs,
            self.verbose,
            self.estimator,
            np.atleast_1d(self.n_subclasses).tolist(),
            self.min_subclass_size,
            self.n_rivals,
            self.shortlist,
            self.n_exemplars,
        )
        ((duels,), self._slopes_, self._biases_), _ = fit_stack([member], data, self.cv)
        self._duels_: SubclassDuels = duels
        sizes = [len(level.classes) for level in duels.levels]
        self.subclass_levels_ = np.repeat(member.n_subclasses, sizes)

    def _coded_columns(self) -> tuple[Code, Columns]:
        return self._duels_.code, self._duels_.columns

    def _stack(self) -> Stack[SubclassDuels]:
        return Stack([self._duels_], self._slopes_, self._biases_)

    def _chunks_of_scores(self, X: Rows) -> Iterator[FloatArray]:
        stack = self._stack()
        for part in row_chunks(stack.members, len(as_features(X))):
            scores = stack.scores(take_rows(X, part))
            yield np.where(self._has_weight_, scores, -np.inf)

    def score_samples(self, X: Rows) -> FloatArray:
        """Say how like the training rows of its predicted class each sample is.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense numbers.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            At most 0, and higher is more like, as in scikit-learn's outlier detectors.
            See :ref:`novelty`.
        """
        X = self._check_X(X)
        # The winners alone spare it the scores of all rows at once.
        return self._duels_.typicality(as_features(X), self._winners(X))

    def _scores_and_typicality(self, X: Rows) -> tuple[FloatArray, FloatArray]:
        scores = self._scores(X)
        return scores, self._duels_.typicality(as_features(X), scores.argmax(axis=1))

    @property
    def subclass_centers_(self) -> FloatArray:
        """The mean of each sub-class, in the units of X."""
        check_is_fitted(self)
        offsets, factors, *_ = self._duels_.rescaling
        places = np.concatenate([level.coordinates for level in self._duels_.levels])
        return offsets + places / np.where(factors > 0, factors, 1)

    @property
    def subclass_labels_(self) -> NDArray[Any]:
        """The class of each sub-class."""
        check_is_fitted(self)
        return self.classes_[self._duels_.code.row_classes]

    @property
    def pairs_(self) -> IntArray:
        """The two sub-classes of each duel, the positive one first."""
        check_is_fitted(self)
        return self._duels_.pairs.astype(np.intp)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = InputTags(positive_only=tags.input_tags.positive_only)
        return tags
