"""The margins and predictions of a code's trained columns."""

from .._columns.log_odds import BOUND, CERTAINTY
from .._columns.margin import TINY_MARGIN, gives_log_odds, predicts_by_sign
from .._columns.stores.base import ColumnStore, JoinedStore
from .._columns.stores.linear import LinearStore
from .._runtime.ranges import Bound
from .._runtime.types import Estimator
from ._estimators import decisions, last_step, planes, predictions, probabilities
from ._graph import Graph, Tensor, refusal


def margins(graph: Graph, store: ColumnStore, *, tempered: bool = False) -> Tensor:
    if not len(store):
        raise refusal("A model whose columns are all constant")
    if getattr(store, "kernel_columns", None) is not None:
        raise refusal("A model of a precomputed kernel")
    if isinstance(store, JoinedStore):
        parts = [margins(graph, part, tempered=tempered) for part in store.stores]
        return graph.take(graph("Concat", *parts, axis=1), store.order)

    if isinstance(store, LinearStore):
        values = planes(graph, store.stacked("coef_"), store.intercepts)
        values = _centred(graph, values) if store.is_regressor else values
    else:
        parts = [_margin(graph, column, store.bound) for column in store]
        values = graph("Concat", *parts, axis=1)
    values = graph.where(graph("Equal", values, 0.0), -TINY_MARGIN, values)

    if (thresholds := getattr(store, "thresholds", None)) is not None:
        sizes = graph(
            "Max", graph("Abs", graph("Sub", values, thresholds)), TINY_MARGIN
        )
        values = graph("Mul", _predicted_bits(graph, store), sizes)
    if tempered and store.bound is None:
        excess = graph("Mul", graph("Sign", values), graph.excess(values, BOUND.limit))
        values = graph("Add", graph.clip(values, BOUND.limit), excess)
    return values


def bits(graph: Graph, store: ColumnStore, values: Tensor) -> Tensor:
    """The columns' predictions as +1 and -1, given their margins."""
    if isinstance(store, LinearStore) or all(map(predicts_by_sign, store)):
        return graph("Sign", values)
    return _predicted_bits(graph, store)


def _predicted_bits(graph: Graph, store: ColumnStore) -> Tensor:
    labels = [predictions(*last_step(graph, column)) for column in store]
    is_positive = graph("Greater", graph("Concat", *labels, axis=1), 0.5)
    return graph.where(is_positive, 1.0, -1.0)


def _margin(graph: Graph, column: Estimator, bound: Bound | None) -> Tensor:
    graph, column = last_step(graph, column)
    if hasattr(column, "decision_function"):
        return decisions(graph, column)
    if not gives_log_odds(column):
        return _centred(graph, predictions(graph, column))
    logs = graph("Log", probabilities(graph, column))
    log_odds = graph("Sub", graph.take(logs, [1]), graph.take(logs, [0]))
    if bound is None:
        return graph.clip(log_odds, CERTAINTY)
    return graph.bounded(log_odds, bound)


def _centred(graph: Graph, values: Tensor) -> Tensor:
    """A regressor's margin, 2f - 1."""
    return graph("Sub", graph("Mul", values, 2.0), 1.0)
