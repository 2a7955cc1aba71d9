"""Scorers for the ``scoring`` parameter of searches and cross-validation."""

from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.utils.metadata_routing import UNCHANGED, MetadataRequest

from .._inputs.classes.costs import costs_at
from .._inputs.frames.cells import category_order
from .._inputs.frames.rows import protected
from .._inputs.wrapped.class_scores import class_scores
from .._inputs.wrapped.estimators import final_step
from .._persistence import Versioned
from .._runtime.options import check_non_negative, check_option
from .._runtime.types import CostSpec, Estimator, Labels, Rows, Value
from ._auc import check_scalar_average, multiclass_auc_score
from ._clusterers import assign_clusters, features_and_centers
from ._cost import average_cost
from ._pair_counts import F_METHODS, count_pairs, rand_index, weighted_f_score
from ._scatter import weighted_scatter


class _Scorer(Versioned):
    """What scikit-learn asks of a scorer that takes sample weights."""

    _weight_request: bool | str | None = None
    _needs_truth = True

    def __call__(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Score a fitted estimator, which is left unchanged.

        Parameters
        ----------
        estimator : estimator
            A fitted estimator, pipeline or search.
        X : array-like of shape (n_samples, n_features)
            The samples, in any form that the estimator takes.
        y_true : array-like of shape (n_samples,), default=None
            True classes or clusters. Only :class:`ScatterScorer` does without.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights.

        Returns
        -------
        score : float
            More is better.
        """
        if y_true is None and self._needs_truth:
            raise ValueError(
                f"{self!r} needs the true labels, but got None. Pass y, or judge a "
                "clustering without labels by ScatterScorer."
            )
        return self._score(estimator, X, y_true, sample_weight)

    def set_score_request(
        self, *, sample_weight: bool | str | None = UNCHANGED
    ) -> Self:
        """Say whether metadata routing should pass sample weights to this scorer.

        Parameters
        ----------
        sample_weight : bool, str or None, default=UNCHANGED
            True to take the weights, False to do without, or the name under which
            they are passed. With None, the initial setting, passing them is an error.

        Returns
        -------
        self : object
            This scorer.
        """
        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "set_score_request needs metadata routing. Turn it on with "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        if sample_weight != UNCHANGED:
            self._request(sample_weight)  # Refuses a bad alias before it is stored.
            self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """Get the metadata that this scorer requests.

        Returns
        -------
        request : MetadataRequest
            The request for ``sample_weight``.
        """
        return self._request(self._weight_request)

    def _request(self, alias: bool | str | None) -> MetadataRequest:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=alias)
        return request

    def _accept_sample_weight(self) -> bool:
        # A weighted search calls this when metadata routing is off.
        return True

    def _score(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: Labels,
        sample_weight: ArrayLike | None,
    ) -> float:
        raise NotImplementedError


@dataclass(eq=False)
class MulticlassAUCScorer(_Scorer):
    """Score a classifier by :func:`multiclass_auc_score`.

    It ranks by ``predict_proba``, or else by ``decision_function``. Columns are
    matched by ``classes_``, so a fold may lack a class on either side.

    Parameters
    ----------
    multi_class : {"ovo", "ovr"}, default="ovo"
        Set each class against each other class, or against all the rest together.
    average : {"macro", "weighted", "pairs", "micro"}, default="macro"
        As in :func:`multiclass_auc_score`. With two classes, "micro" is the ordinary
        AUC, as in scikit-learn's scorers.

    See Also
    --------
    multiclass_auc_score : The same score, from labels and scores.

    References
    ----------
    Hand and Till (2001). "A simple generalisation of the area under the ROC curve for
    multiple class classification problems".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc.metrics import MulticlassAUCScorer
    >>> X, y = load_iris(return_X_y=True)
    >>> print(cross_val_score(SVC(), X, y, scoring=MulticlassAUCScorer()).mean())
    0.99...
    """

    multi_class: str = "ovo"
    average: str = "macro"

    def __post_init__(self) -> None:
        # A search would turn a later error into NaN scores, after all its fits.
        check_scalar_average(self.multi_class, self.average)

    def _score(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: Labels,
        sample_weight: ArrayLike | None,
    ) -> float:
        scores = class_scores(estimator, X)
        if self.average == "micro" and scores.shape[1:] == (2,):
            scores = scores[:, 1]
        auc = multiclass_auc_score(
            y_true,
            scores,
            multi_class=self.multi_class,
            average=self.average,
            labels=estimator.classes_,
            sample_weight=sample_weight,
        )
        return float(auc)


@dataclass(eq=False)
class RandIndexScorer(_Scorer):
    """Score a clusterer by :func:`rand_index_score`.

    It uses ``predict`` where there is one. Otherwise a clone clusters the scored
    samples afresh, with their weights if it takes them. With sample weights, a pair
    counts as the product of its two.

    Parameters
    ----------
    noise_label : label, default=None
        Each sample with this label is a cluster of its own. DBSCAN uses -1.

    See Also
    --------
    ClusteringFScorer : Gives no credit for pairs that are rightly apart.

    References
    ----------
    Rand (1971). "Objective criteria for the evaluation of clustering methods".

    Examples
    --------
    >>> from sklearn.cluster import DBSCAN
    >>> from sklearn_ecoc.metrics import RandIndexScorer
    >>> X, y = [[0], [1], [10], [20]], [0, 0, 1, 1]
    >>> RandIndexScorer(noise_label=-1)(DBSCAN(eps=2, min_samples=2).fit(X), X, y)
    0.833...
    """

    noise_label: Value = None

    def _score(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: Labels,
        sample_weight: ArrayLike | None,
    ) -> float:
        labels, _ = assign_clusters(estimator, X, sample_weight)
        return rand_index(count_pairs(y_true, labels, self.noise_label, sample_weight))


@dataclass(eq=False)
class ClusteringFScorer(_Scorer):
    """Score a clusterer by :func:`clustering_f_score`.

    It finds the clusters, and weights the pairs, as :class:`RandIndexScorer` does.

    Parameters
    ----------
    beta : float, default=1.0
        How many times as much recall matters as precision.
    noise_label : label, default=None
        Each sample with this label is a cluster of its own. DBSCAN uses -1.
    method : {"pairs", "bcubed", "matching"}, default="pairs"
        Which F-measure. The last two weight samples, not pairs.

    See Also
    --------
    RandIndexScorer : Also credits the pairs that are rightly apart.

    References
    ----------
    Flach (2012). Machine Learning: The Art and Science of Algorithms that Make Sense
    of Data, chapter 3.

    Examples
    --------
    >>> from sklearn.cluster import DBSCAN
    >>> from sklearn_ecoc.metrics import ClusteringFScorer
    >>> X, y = [[0], [1], [10], [20]], [0, 0, 1, 1]
    >>> ClusteringFScorer(noise_label=-1)(DBSCAN(eps=2, min_samples=2).fit(X), X, y)
    0.666...
    """

    beta: float = 1.0
    noise_label: Value = None
    method: str = "pairs"

    def __post_init__(self) -> None:
        check_non_negative("beta", self.beta)
        check_option("method", self.method, F_METHODS)

    def _score(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: Labels,
        sample_weight: ArrayLike | None,
    ) -> float:
        labels, _ = assign_clusters(estimator, X, sample_weight)
        return weighted_f_score(
            y_true, labels, self.method, self.beta, self.noise_label, sample_weight
        )


@dataclass(eq=False)
class ScatterScorer(_Scorer):
    """Score a clusterer by :func:`within_cluster_scatter`, negated: more is better.

    It needs no true labels, and finds the clusters as :class:`RandIndexScorer` does.
    Distances are to the learned ``cluster_centers_`` or ``means_`` of a clusterer
    with ``predict``, and otherwise to the means of the scored samples. In a pipeline
    they are measured after the transformers. Sample weights multiply the squared
    distances.

    See Also
    --------
    RandIndexScorer : Compare the clusters with true labels.

    References
    ----------
    Flach (2012). Machine Learning: The Art and Science of Algorithms that Make Sense
    of Data, chapter 3.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from sklearn_ecoc.metrics import ScatterScorer
    >>> model = KMeans(n_clusters=2, random_state=0).fit([[0], [2], [10], [14]])
    >>> ScatterScorer()(model, [[3], [11]])
    -5.0
    """

    _needs_truth = False

    def _score(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: Labels,
        sample_weight: ArrayLike | None,
    ) -> float:
        labels, model = assign_clusters(estimator, X, sample_weight)
        features, centers = features_and_centers(model, X)
        return -weighted_scatter(features, labels, centers, sample_weight)


@dataclass(eq=False)
class CostScorer(_Scorer):
    """Score a classifier by :func:`mean_cost`, negated: more is better.

    Parameters
    ----------
    cost_matrix : array-like, frame, dict of dicts, str or callable
        As in :func:`mean_cost`. An array is in the order of the estimator's
        ``classes_``. Label the costs to judge other actions or a reject label, or if a
        fold may lack a class, or if y states another order. Costs for each row come
        from a function, which gets the X that is scored.

    See Also
    --------
    sklearn_ecoc.MinimumCostClassifier : Decides so as to keep this cost low.

    References
    ----------
    Elkan (2001). The foundations of cost-sensitive learning.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_ecoc.metrics import CostScorer
    >>> X, y = [[0]] * 4, [0, 0, 0, 1]
    >>> CostScorer([[0, 1], [8, 0]])(DummyClassifier().fit(X, y), X, y)
    -2.0
    """

    cost_matrix: CostSpec

    def _score(
        self,
        estimator: Estimator,
        X: Rows,
        y_true: Labels,
        sample_weight: ArrayLike | None,
    ) -> float:
        y_pred = estimator.predict(protected(X))
        labels = getattr(estimator, "classes_", None)
        # A rule remembers the order of the y that it was fitted on.
        remembered = getattr(final_step(estimator), "class_order_", None)
        order = category_order(y_true) or remembered
        given, n_samples = costs_at(self.cost_matrix, X)
        by_row = n_samples is not None
        return -average_cost(
            y_true, y_pred, given, labels, order, sample_weight, by_row=by_row
        )
