"""The outputs of other packages' estimators, through skl2onnx's own converters."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, NuSVC

from .._columns.stores.base import flat
from .._columns.stores.linear import LINEAR_MODELS
from .._inputs.wrapped.estimators import unwrap
from .._inputs.wrapped.fitted import FittedClassifier
from .._runtime.types import Estimator, FloatArray
from ._boosters import booster_probabilities, booster_scores, is_booster
from ._graph import DOUBLE, Graph, Tensor, refusal
from ._known_good import all_parts, check_known_good, check_transforms, needs_float32
from ._trees import FORESTS, flat_trees, float32_means

# The converters whose raw scores are known to be the decision function.
_GIVE_DECISIONS = (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    SVC,
    NuSVC,
)
# Their probabilities are the softmax of their planes, which we write out ourselves.
_LOG_LINEAR = (LinearDiscriminantAnalysis, LogisticRegression, LogisticRegressionCV)

# Python's default words and lower case. skl2onnx's own are right only for ASCII.
_TEXT_OPTIONS = {"tokenexp": r"[\pL\pN_]{2,}", "locale": "C.UTF-8"}
# From this many coefficients on, it pays to read only those of the features in use.
_MANY_COEFFICIENTS = 100_000


def text_options(model: Estimator) -> dict[int, dict[str, Any]]:
    """skl2onnx's options for the text vectorisers in a model."""
    vectorisers = (p for p in all_parts(model) if isinstance(p, CountVectorizer))
    return {id(vectoriser): dict(_TEXT_OPTIONS) for vectoriser in vectorisers}


def last_step(graph: Graph, model: Estimator) -> tuple[Graph, Estimator]:
    """Convert a pipeline's transformers; give a graph on their output, and the rest."""
    transformers, model = unwrap(model)
    graph = copy.copy(graph)
    for transformer in transformers:
        check_transforms(transformer)
        graph.inputs = _convert(graph, transformer)
    return graph, model


def _convert(graph: Graph, model: Estimator, **options: Any) -> list[Any]:
    from skl2onnx._parse import _parse_sklearn

    check_known_good(model)
    for holder in (graph.scope, graph.container):
        for key, defaults in text_options(model).items():
            holder.add_options(key, defaults | (holder.options or {}).get(key, {}))
        if options:
            holder.add_options(id(model), options)
    inputs = graph.inputs
    if needs_float32(model):
        inputs = [_rounded(graph, variable) for variable in inputs]
    return list(_parse_sklearn(graph.scope, model, inputs))


def _rounded(graph: Graph, variable: Any) -> Any:
    """A variable of the same name, in float32 if it was in float64."""
    from skl2onnx.common.data_types import DoubleTensorType, FloatTensorType

    if not isinstance(variable.type, DoubleTensorType):
        return variable
    kind = FloatTensorType(list(variable.type.shape))
    cast = graph.scope.declare_local_operator("SklearnCast")
    cast.inputs.append(variable)
    cast.outputs.append(graph.scope.declare_local_variable(variable.raw_name, kind))
    return cast.outputs[0]


def _output(graph: Graph, model: Estimator, index: int, **options: Any) -> Tensor:
    if isinstance(model, SelectorMixin):
        raise refusal(f"The predictions of {type(model).__name__}")
    if is_classifier(model):
        options["zipmap"] = False
    outputs = _convert(graph, model, **options)
    return graph("Cast", outputs[index].onnx_name, to=DOUBLE)


def predictions(graph: Graph, model: Estimator) -> Tensor:
    """A regressor's or a binary column's predictions, n x 1."""
    if type(model) in FORESTS or is_booster(model):
        if is_classifier(model):
            winners = graph("ArgMax", probabilities(graph, model), axis=1)
            return graph("Gather", model.classes_.astype(float), winners)
        if is_booster(model):
            return booster_scores(graph, model)
        return float32_means(graph, flat_trees(model), graph.X.onnx_name)
    return graph("Reshape", _output(graph, model, 0), [-1, 1])


def probabilities(graph: Graph, model: Estimator) -> Tensor:
    if is_booster(model):
        return booster_probabilities(graph, model)
    if type(model) in FORESTS:
        chances = float32_means(graph, flat_trees(model), graph.X.onnx_name)
    elif type(model) in _LOG_LINEAR:
        chances = _log_linear(graph, model)
    elif type(model) is OneVsRestClassifier:
        parts = [probabilities(*last_step(graph, each)) for each in model.estimators_]
        chances = parts[0] if len(parts) == 1 else _one_vs_rest(graph, parts)
    else:
        chances = graph("Max", _output(graph, model, 1), 0.0)
    if isinstance(model, RandomForestClassifier | ExtraTreesClassifier):
        # Votes summed in float32 just miss 0, 1/2 and 1, which log-odds would magnify.
        chances = graph("Div", graph("Round", graph("Mul", chances, 1e5)), 1e5)
    return chances


def _log_linear(graph: Graph, model: Estimator) -> Tensor:
    check_known_good(model)
    scores = decisions(graph, model)
    if len(model.classes_) == 2:
        scores = graph.spread(scores, [1], np.zeros(2))
    elif model.solver == "liblinear":
        # It fits each class against the rest, so these are the logs of sigmoids.
        scores = graph("Neg", graph.softplus(graph("Neg", scores)))
    return graph("Softmax", scores, axis=1)


def _one_vs_rest(graph: Graph, parts: list[Tensor]) -> Tensor:
    """Each member's share of a row; all 0 if none of them claims it."""
    claims = graph("Concat", *(graph.take(part, [1]) for part in parts), axis=1)
    totals = graph.reduce("Sum", claims, axis=1, keep=True)
    return graph("Div", claims, graph.where(graph("Equal", totals, 0.0), 1.0, totals))


def decisions(graph: Graph, model: Estimator) -> Tensor:
    """The decision function: n x 1 for two classes, and otherwise n x k."""
    name, is_binary = type(model).__name__, len(model.classes_) == 2
    if type(model) in LINEAR_MODELS:
        coef = flat(model.coef_).reshape(-1, model.n_features_in_)
        return planes(graph, coef, model.intercept_)
    if is_booster(model):
        return booster_scores(graph, model)
    is_svm = isinstance(model, SVC | NuSVC)
    if type(model) not in _GIVE_DECISIONS or (is_svm and not is_binary):
        raise refusal(f"The decision_function of {name}")
    if is_svm and hasattr(model, "predict_proba"):
        raise refusal(f"The decision_function of {name}(probability=True)")
    if is_svm:
        # Unlike the others, this converter puts the positive side first.
        return graph.take(_output(graph, model, 1), [0])
    scores = _output(graph, model, 1, raw_scores=True)
    return graph.take(scores, [1]) if is_binary else scores


def planes(graph: Graph, coef: FloatArray, intercept: ArrayLike) -> Tensor:
    X = graph("Cast", graph.X.onnx_name, to=DOUBLE)
    weights = coef.T
    if weights.size < _MANY_COEFFICIENTS:
        product = graph("MatMul", X, weights.astype(np.float64))
    else:
        # The first feature always counts as used, so that the product is never empty.
        sizes = graph.reduce("Sum", graph("Abs", X), axis=0)
        sizes = graph("Add", sizes, np.eye(1, len(weights))[0])
        is_used = graph("Not", graph("Equal", sizes, 0.0))
        used = graph("Reshape", graph("NonZero", is_used), [-1])
        rows = graph("Gather", _packed(graph, weights), used, axis=0)
        X = graph("Gather", X, used, axis=1)
        product = graph("MatMul", X, graph("Cast", rows, to=DOUBLE))
    return graph("Add", product, np.asarray(intercept, np.float64))


def _packed(graph: Graph, values: Any) -> Tensor:
    """A constant, saved without its zeros if they are most of it.

    A runtime unpacks it once, when it loads the graph.
    """
    places = np.flatnonzero(values)
    if not 0 < len(places) < values.size / 2 or values.size >= 2**31:
        return graph.constant(values)
    zeros = graph("Expand", np.zeros(1, values.dtype), [values.size])
    filled = graph(
        "ScatterElements", zeros, places.astype(np.int32), values.flat[places]
    )
    return graph("Reshape", filled, list(values.shape))


def held_classifier(g: Graph, fitted: FittedClassifier) -> tuple[Graph, Estimator]:
    """A graph on the input of the estimator that predicts, and that estimator."""
    if fitted.kernel_columns is not None:
        raise refusal("A model of a precomputed kernel")
    return last_step(g, fitted.estimator)
