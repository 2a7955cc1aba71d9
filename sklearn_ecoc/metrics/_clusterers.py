"""Ask a fitted clusterer, however it is wrapped, for its clusters and centres."""

from typing import Any

from numpy.typing import ArrayLike
from sklearn import clone, get_config
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, check_symmetric
from sklearn.utils.metadata_routing import get_routing_for_object

from .._inputs.frames.rows import protected
from .._inputs.wrapped.estimators import final_step_and_input, layers, tags_of
from .._inputs.wrapped.routing import find_weight_param
from .._runtime.types import Estimator, Rows


def assign_clusters(
    model: Estimator, X: Rows, sample_weight: ArrayLike | None
) -> tuple[Any, Any]:
    """The clusters of X, and the model that made them: this one, or a fresh fit."""
    if hasattr(model, "predict"):
        return model.predict(protected(X)), model
    # A pipeline is refitted whole, but a search is not run again.
    for layer in layers(model):
        if not (
            isinstance(layer, FrozenEstimator) or hasattr(layer, "best_estimator_")
        ):
            break
    fresh = clone(layer)
    if not hasattr(fresh, "fit_predict"):
        raise TypeError(
            f"{type(fresh).__name__} has neither predict nor fit_predict. "
            "A clustering scorer takes a clusterer."
        )
    _check_precomputed(fresh, X)
    name = None if sample_weight is None else _weight_param(fresh)
    params = {name: protected(sample_weight)} if name else {}
    return fresh.fit_predict(protected(X), **params), fresh


def features_and_centers(model: Estimator, X: Rows) -> tuple[Any, Any]:
    """X as the final clusterer sees it, and the centres it predicts by, if any."""
    clusterer, X = final_step_and_input(model, X)
    if _takes_precomputed(clusterer):
        raise ValueError(
            f"Scatter takes features, but {type(clusterer).__name__} works on a "
            "precomputed matrix. Cluster the features, or use another scorer."
        )
    if not hasattr(clusterer, "predict"):
        return X, None
    return X, getattr(clusterer, "cluster_centers_", getattr(clusterer, "means_", None))


def _weight_param(model: Estimator) -> str | None:
    if not get_config()["enable_metadata_routing"]:
        return find_weight_param(model)
    takes = get_routing_for_object(model).consumes("fit_predict", ["sample_weight"])
    return "sample_weight" if takes else None


def _takes_precomputed(estimator: Estimator) -> bool:
    kinds = (getattr(estimator, name, "") for name in ("metric", "affinity"))
    return any(str(kind).startswith("precomputed") for kind in kinds)


def _check_precomputed(model: Estimator, X: Rows) -> None:
    """Refuse a fold of a precomputed matrix: a scorer is not told how to cut it."""
    first = model
    while isinstance(first, Pipeline):
        first = next(s for _, s in first.steps if s not in (None, "passthrough"))
    is_tagged = tags_of(first).input_tags.pairwise
    if not (is_tagged or _takes_precomputed(first)):
        return
    X = check_array(X, accept_sparse=True, ensure_all_finite=False, input_name="X")
    # Without the tag a fold keeps all its columns. With it, a test fold holds
    # distances to the training fold, and may be square by chance.
    if not is_tagged and X.shape[0] == X.shape[1]:
        return
    try:
        check_symmetric(X, tol=1e-6, raise_exception=True)
    except ValueError as error:
        raise ValueError(
            "Clustering afresh takes the symmetric matrix of the scored samples "
            f"against each other; this one, of shape {X.shape}, is not. A test fold "
            "is set against other samples too, so in a search score all rows: "
            "cv=[(rows, rows)] with rows = numpy.arange(n_samples)."
        ) from error
