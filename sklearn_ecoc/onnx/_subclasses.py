"""The summaries of duels between sub-classes, and how typical a row is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._classifiers.subclass import SubclassCodeClassifier
from .._columns.stores.coarse_linear import CoarseLinearStore
from .._columns.stores.linear import LinearStore
from .._members.stack import Stack
from .._members.subclasses.duels import SubclassDuels
from .._members.subclasses.rescaling import FARTHEST, Rescaling
from .._members.subclasses.typicality import Points, Typicality
from .._runtime.chunks import rows_by_group
from .._runtime.types import FloatArray, IntArray
from ..decoding._summaries import DISTANCE_FLOOR, SHORTFALL_SLOPE
from ._graph import DOUBLE, Graph, Tensor
from ._margins import margins
from ._numbers import arcsinh, as_float32, clipped, doubles, is_gap, least

# A row's distances to about so many points are held at once.
_POINTS_AT_ONCE = 2048


def subclass_scores(g: Graph, model: SubclassCodeClassifier) -> Tensor:
    """A ``SubclassCodeClassifier``'s scores; NaN for a row that it would refuse."""
    stack = model._stack()
    X, flaws = _features(g)
    scores = weighed(g, stack, duel_summaries(g, stack.members[0], X))
    return g("Add", scores, flaws)


def subclass_typicality(
    g: Graph, model: SubclassCodeClassifier, scores: Tensor
) -> Tensor:
    (duels,) = model._stack().members
    return typicality(g, duels.typicality, _features(g)[0], scores)


def _features(g: Graph) -> tuple[Tensor, Tensor]:
    """X with 0 for what is not finite, and n x 1 flaws: NaN for such rows, or 0."""
    X = doubles(g, g.X.onnx_name)
    flaws = g("Sub", X, X)
    return g.where(is_gap(g, flaws), 0.0, X), g.reduce("Sum", flaws, 1, keep=True)


def weighed(g: Graph, stack: Stack, summaries: list[Tensor]) -> Tensor:
    """``Stack.scores``, given the members' summaries."""
    total = g.constant(stack.biases)
    for summary, slope in zip(summaries, stack.slopes, strict=True):
        total = g("Add", g("Mul", summary, slope), total)
    return total


def duel_summaries(g: Graph, duels: SubclassDuels, X: Tensor) -> list[Tensor]:
    """``SubclassDuels.summaries``, of finite doubles."""
    Z = _rounded(g, _rescaled(g, duels.rescaling, X))
    margins_at = _duel_margins(g, duels, X)
    summaries, start = [], 0
    for level in duels.levels:
        size = len(level.classes)
        width = min(duels.shortlist, size)
        distances = _partial_distances(g, Z, level.coordinates)
        nearest = least(g, distances, width)[1]
        listed = least(g, nearest, width)[0]
        if width > 1:
            columns = _columns_among(g, listed, width, duels.pairs - start, size)
            own = _records(g, columns, margins_at, width)
        else:
            own = [g.constant(1.0)] * 2
        classes = g("Gather", level.classes.astype(np.int64), listed)
        is_of = g("Equal", g("Unsqueeze", classes, [2]), np.arange(duels.n_classes))
        own.append(g.constant(1.0))
        summaries += [g.reduce("Max", g.where(is_of, each, 0.0), 1) for each in own]
        summaries.append(_nearness(g, Z, level, duels.n_classes))
        start += size
    if len(duels.exemplars.classes):
        summaries.append(_nearness(g, Z, duels.exemplars, duels.n_classes))
    return summaries


def _duel_margins(
    g: Graph, duels: SubclassDuels, X: Tensor
) -> Callable[[Tensor], Tensor]:
    """A function from n x m columns to their margins, in units of the typical size.

    Only this knows how the duels are stored, and what input they take.
    """
    columns, scale = duels.columns, float(duels.margin_scale)
    if not isinstance(columns.store, LinearStore):
        every = g("Div", margins(g, columns.store, tempered=True), scale)
        return lambda wanted: g("GatherElements", every, wanted, axis=1)

    if duels.reads_clipped:
        X = clipped(g, X, duels.rescaling.lows, duels.rescaling.highs)
    store, intercept = columns.store, columns.intercept().astype(np.float64)
    coef: Any
    if isinstance(store, CoarseLinearStore):
        coef, factors, X = store.steps.T, store.units, g("Mul", X, store.feature_units)
    else:
        coef, factors = columns.coef(), np.ones(len(columns))
    if store.is_regressor:
        factors, intercept = 2 * factors, 2 * intercept - 1
    planes, units, offsets = map(g.constant, (coef, factors, intercept))
    rows = g("Unsqueeze", X, [2])

    def margins_at(wanted: Tensor) -> Tensor:
        products = g("MatMul", doubles(g, g("Gather", planes, wanted)), rows)
        products = g("Mul", g("Squeeze", products, [2]), g("Gather", units, wanted))
        values = g("Add", products, g("Gather", offsets, wanted))
        return g("Div", values, scale)

    return margins_at


def _columns_among(
    g: Graph, listed: Tensor, width: int, pairs: IntArray, size: int
) -> Tensor:
    """The column of each pair on a row's sorted list, or -1 if they have no duel.

    The level's own sub-classes are those that ``pairs`` numbers from 0 to ``size``.
    """
    first, second = np.triu_indices(width, 1)
    keys = g("Add", g("Mul", g.take(listed, first), size), g.take(listed, second))
    own = np.flatnonzero((pairs[:, 0] >= 0) & (pairs[:, 0] < size))
    return g(
        "LabelEncoder",
        keys,
        op_domain="ai.onnx.ml",
        op_version=2,
        keys_int64s=(pairs[own].astype(np.int64) @ [size, 1]).tolist(),
        values_int64s=own.tolist(),
        default_int64=-1,
    )


def _records(
    g: Graph, columns: Tensor, margins_at: Callable[[Tensor], Tensor], width: int
) -> list[Tensor]:
    """Two summaries, n x width x 1, of how each listed sub-class does in its duels."""
    # Column -1 is read as the last one, and then masked.
    is_duel, values = g("Greater", columns, -1), margins_at(columns)
    # For each sub-class, the places of its pairs among both sides of all pairs.
    sides = np.argsort(np.concatenate(np.triu_indices(width, 1))).reshape(width, -1)
    z = g.take(g("Concat", values, g("Neg", values), axis=1), sides)
    is_duel = g.take(is_duel, sides % (sides.size // 2))

    counts = g.reduce("Sum", g("Cast", is_duel, to=DOUBLE), 2, keep=True)
    worst = g.reduce("Min", g.where(is_duel, z, np.inf), 2, keep=True)
    worst = g.where(g("Greater", counts, 0.0), worst, 0.0)
    losses = g.where(is_duel, g("Max", g("Neg", z), 0.0), 0.0)
    shortfall = g("Div", g.reduce("Sum", losses, 2, keep=True), g("Max", counts, 1.0))
    return [
        g("Add", g("Tanh", worst), 1.0),
        g("Exp", g("Mul", g("Sqrt", shortfall), -SHORTFALL_SLOPE)),
    ]


def typicality(g: Graph, measure: Typicality, X: Tensor, scores: Tensor) -> Tensor:
    """How like the class with the highest score each row is, n x 1."""
    rescaling = measure.rescaling
    beyond = g("Sub", X, clipped(g, X, rescaling.lows, rescaling.highs))
    excess = arcsinh(g, g("Mul", beyond, rescaling.factors))
    Z = _rounded(g, g("Add", _rescaled(g, rescaling, X), excess))
    known, distances = _class_distances(g, Z, measure.points)
    values = g("Div", distances, -np.sqrt(measure.spacings[known]))
    winners = g("ArgMax", g.take(scores, known), axis=1, keepdims=1)
    return g("GatherElements", values, winners, axis=1)


def _rescaled(g: Graph, rescaling: Rescaling, X: Tensor) -> Tensor:
    X = clipped(g, X, rescaling.lows, rescaling.highs)
    return g("Mul", g("Sub", X, rescaling.offsets), rescaling.factors)


def _rounded(g: Graph, Z: Tensor) -> Tensor:
    return as_float32(g, g.clip(Z, FARTHEST))


def _partial_distances(g: Graph, Z: Tensor, points: FloatArray) -> Tensor:
    """The squared distances from rows to points, less each row's own norm."""
    # One product as in Python, so that equally near points are rounded alike.
    own = points.astype(np.float64)
    norms = np.vecdot(own, own)[None]
    extended = g("Concat", doubles(g, -2 * points.T), norms, axis=0)
    return g("MatMul", g("Pad", Z, [0, 0, 0, 1], 1.0), extended)


def _class_distances(g: Graph, Z: Tensor, points: Points) -> tuple[IntArray, Tensor]:
    """The classes that have points, and each row's distance to their nearest."""
    known, starts, sizes = np.unique(
        points.classes, return_index=True, return_counts=True
    )
    parts, order = [], []
    # Classes with equally many points share a product.
    for alike in filter(len, rows_by_group(sizes)):
        size = sizes[alike[0]]
        step = max(1, _POINTS_AT_ONCE // size)
        for some in np.split(alike, range(step, len(alike), step)):
            own = points.coordinates[(starts[some, None] + np.arange(size)).ravel()]
            by_class = g("Reshape", _partial_distances(g, Z, own), [0, len(some), size])
            parts.append(g.reduce("Min", by_class, 2))
            order += some.tolist()
    nearest = g.take(g("Concat", *parts, axis=1), np.argsort(order))
    # A little less, so that rounding leaves a distance of 0 at 0. onnxruntime would
    # take a factor of 1 - 1e-12 for 1, and drop it.
    norms = g.reduce("Sum", g("Mul", Z, Z), 1, keep=True)
    norms = g("Sub", norms, g("Mul", norms, 1e-12))
    return known, g("Sqrt", g("Max", g("Add", nearest, norms), 0.0))


def _nearness(g: Graph, Z: Tensor, points: Points, n_classes: int) -> Tensor:
    known, distances = _class_distances(g, Z, points)
    mean = g("Div", g.reduce("Sum", distances, 1, keep=True), float(len(known)))
    shares = g("Div", distances, g.where(g("Greater", mean, 0.0), mean, 1.0))
    nearness = g("Neg", g("Log", g("Add", shares, DISTANCE_FLOOR)))
    return g.spread(nearness, known, np.zeros(n_classes))
