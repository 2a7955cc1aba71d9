"""Find the parts of the data that have an unusual mix of classes, or mean."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._inputs.frames.cells import Feature, check_table, read_feature
from .._inputs.frames.headers import column_names, is_frame
from .._persistence import Versioned
from .._runtime.options import check_count, check_option, check_share
from .._runtime.types import BoolArray, Rows
from ._conditions import count_conjunctions, propose_families, rows_that_meet
from ._quality import MEASURES
from ._records import Condition, MeanSubgroup, Subgroup
from ._subgroup_search import SubgroupSearch, check_search_size
from ._targets import ClassTarget, RealTarget, Target

Subgroups = list[Subgroup | MeanSubgroup]


class SubgroupDiscovery(Versioned, TransformerMixin, BaseEstimator):
    """Find conjunctions of conditions whose rows have unusual classes or values of y.

    The search is exhaustive. Features may be numbers, times, booleans or categories,
    with missing values. As a transformer, it tells which subgroups a row is in.

    Parameters
    ----------
    quality : {"chi2", "entropy", "gini", "average_recall", "wracc", "mean_shift"}, \
            default="chi2"
        How to judge the table of class against inside or outside the subgroup:
        Pearson's statistic, the fall in entropy (bits) or in Gini impurity, the mean
        gap between the shares of two classes that are covered, or coverage times the
        rise in the target's share. ``"wracc"`` needs a ``target``.
        ``"mean_shift"`` is for a y of real numbers: the gap between the means inside
        and outside, in standard deviations of y, times the square root of the size
        times the share of rows outside.
    target : class label, default=None
        If given, judge this class against the rest, and report only subgroups that
        are richer in it than the whole data. Without it, the limit is 1,000 classes.
        ``"mean_shift"`` takes no target.
    max_conditions : int, default=2
        The most conditions in a subgroup. Each must raise the quality by over 1%.
        A setting that gives over 20 million candidates is refused.
    min_size : int, default=10
        The fewest rows in a subgroup, and the fewest outside it.
    n_subgroups : int, default=10
        The most subgroups to report.
    max_overlap : float, default=0.5
        The highest Jaccard overlap that a subgroup may have with a better one, or
        with the complement of a better one.

    Attributes
    ----------
    subgroups_ : list of named tuples
        The subgroups, best first. Each has ``conditions`` (named tuples of
        ``feature``, ``operator`` and ``value``), ``size``, ``class_counts`` (in the
        order of ``classes_``), ``quality`` and ``p_value`` (corrected for the whole
        search). ``str`` of a subgroup spells out its conditions. With
        ``"mean_shift"``, ``mean`` and ``mean_outside``, in the units of y, take the
        place of ``class_counts``.
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted. Not set with ``"mean_shift"``.
    n_features_in_ : int
        The number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had names that are all strings. Otherwise conditions call
        the features ``x0``, ``x1`` and so on.

    See Also
    --------
    AssociationRules : Find items that occur together, without a class.

    References
    ----------
    Flach (2012). "Machine Learning: The Art and Science of Algorithms that Make Sense
    of Data".

    Leman, Feelders and Knobbe (2008). "Exceptional model mining".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_ecoc.descriptive import SubgroupDiscovery
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = SubgroupDiscovery(n_subgroups=3).fit(X, y)
    >>> print(model.subgroups_[0])
    petal length (cm) <= 1.9
    >>> model.subgroups_[0].class_counts
    (50, 0, 0)
    >>> model.transform(X).shape
    (150, 3)
    >>> width = X.pop("petal width (cm)")
    >>> best = SubgroupDiscovery(quality="mean_shift").fit(X, width).subgroups_[0]
    >>> print(best, round(best.mean, 2), round(best.mean_outside, 2))
    petal length (cm) <= 1.9 0.25 1.68
    """

    def __init__(
        self,
        *,
        quality: str = "chi2",
        target: Any = None,
        max_conditions: int = 2,
        min_size: int = 10,
        n_subgroups: int = 10,
        max_overlap: float = 0.5,
    ) -> None:
        self.quality = quality
        self.target = target
        self.max_conditions = max_conditions
        self.min_size = min_size
        self.n_subgroups = n_subgroups
        self.max_overlap = max_overlap

    def fit(self, X: Rows, y: ArrayLike) -> Self:
        """Search for subgroups.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            Numbers and times get thresholds. Booleans, strings and anything with a
            categorical dtype are levels.
        y : array-like of shape (n_samples,)
            The class labels, or finite numbers for ``quality="mean_shift"``.

        Returns
        -------
        self
            The fitted model.
        """
        self._check_parameters()
        X = check_table(X)
        target: Target = (
            RealTarget(y)
            if self.quality == "mean_shift"
            else ClassTarget(y, MEASURES[self.quality], self.target)
        )
        if len(target.y) != X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows but y has {len(target.y)}.")
        names = _feature_names(X)
        features = [
            _read_column(X, position, name) for position, name in enumerate(names)
        ]
        subgroups = self._search(features, target)
        if not subgroups:
            warnings.warn(
                f"No subgroup with min_size={self.min_size} of the {X.shape[0]} rows "
                "both inside and outside has a quality above 0, so transform will "
                "return no columns.",
                stacklevel=2,
            )
        # Last, as it sets attributes: a fit that fails must change nothing.
        validate_data(self, X, skip_check_array=True)
        self.subgroups_, self._names = subgroups, names
        self._text_names = _text_names(features, subgroups)
        if isinstance(target, ClassTarget):
            self.classes_ = target.classes
        elif hasattr(self, "classes_"):  # from an earlier fit
            del self.classes_
        return self

    def transform(self, X: Rows) -> BoolArray:
        """Tell which subgroups each row is in.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The rows. A level that was not seen in ``fit`` meets no condition.

        Returns
        -------
        ndarray of bool, of shape (n_samples, n_found)
            One column for each subgroup.
        """
        check_is_fitted(self)
        X = validate_data(self, check_table(X), reset=False, skip_check_array=True)
        used = {c.feature for group in self.subgroups_ for c in group.conditions}
        features = {
            name: _read_column(X, position, name)
            for position, name in enumerate(self._names)
            if name in used
        }
        for name in self._text_names:
            # A CSV reader makes numbers of "2" and "4" in a batch that lacks "5more".
            if others := [v for v in features[name].values if not isinstance(v, str)]:
                raise TypeError(
                    f"{name!r} held only text in fit, but now has the value "
                    f"{others[0]}, which can match no level. Read it as text."
                )
        inside = np.ones((X.shape[0], len(self.subgroups_)), dtype=bool)
        for column, subgroup in zip(inside.T, self.subgroups_, strict=True):
            for condition in subgroup.conditions:
                column &= rows_that_meet(condition, features[condition.feature])
        return inside

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> NDArray[np.object_]:
        """Name each output column by its subgroup's conditions.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the features. They must match ``feature_names_in_`` if it exists.

        Returns
        -------
        ndarray of str objects, of shape (n_found,)
            The names.
        """
        # The mixin's method is the public way to check the names against the fit.
        checked = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        new_names = self._names if input_features is None else checked
        names = dict(zip(self._names, new_names, strict=True))

        def describe(condition: Condition) -> str:
            return str(condition._replace(feature=names[condition.feature]))

        texts = [" and ".join(map(describe, s.conditions)) for s in self.subgroups_]
        return np.array(texts, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _check_parameters(self) -> None:
        check_option("quality", self.quality, [*MEASURES, "mean_shift"])
        if self.quality == "mean_shift" and self.target is not None:
            raise ValueError(
                f"target={self.target!r} names a class, but quality='mean_shift' is "
                "for a y of numbers. Leave target as None."
            )
        if self.quality == "wracc" and self.target is None:
            raise ValueError(
                "quality='wracc' is about one class. Set target to that class, or "
                "choose a quality for all classes, such as 'chi2'."
            )
        check_count("max_conditions", self.max_conditions)
        check_count("min_size", self.min_size)
        check_count("n_subgroups", self.n_subgroups)
        check_share("max_overlap", self.max_overlap)

    def _search(self, features: list[Feature], target: Target) -> Subgroups:
        families = [
            family
            for feature in features
            for family in propose_families(feature, target, self.min_size)
        ]
        check_search_size(families, len(target.y), self.max_conditions)
        search = SubgroupSearch(families, target)
        candidates = search.score(
            max_conditions=self.max_conditions, min_size=self.min_size
        )
        picked = search.pick(
            candidates, n_subgroups=self.n_subgroups, max_overlap=self.max_overlap
        )

        n_possible = [family.n_possible for family in families]
        n_conjunctions = sum(count_conjunctions(n_possible, self.max_conditions))
        return [
            target.record(
                search.conditions(candidates.members[index]),
                search.inside(candidates.members[index]),
                float(candidates.qualities[index]),
                n_conjunctions,
            )
            for index in picked
        ]


def _feature_names(X: Rows) -> list[str]:
    if is_frame(X) and all(type(name) is str for name in column_names(X)):
        return list(map(str, column_names(X)))
    return [f"x{position}" for position in range(X.shape[1])]


def _read_column(X: Rows, position: int, name: str) -> Feature:
    column = X[column_names(X)[position]] if is_frame(X) else X[:, position]
    return read_feature(name, column)


def _text_names(features: list[Feature], subgroups: Subgroups) -> list[str]:
    """The features that hold only text, and whose levels some subgroup tests."""
    tested = {c.feature for s in subgroups for c in s.conditions if c.operator == "=="}
    return [
        name
        for name, values, _, _ in features
        if name in tested and all(isinstance(value, str) for value in values)
    ]
