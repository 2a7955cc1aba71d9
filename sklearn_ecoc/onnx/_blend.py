"""A blend that was fitted on numbers: its reader, its encoders and its members."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._classifiers.blended import BlendedClassifier
from .._members.base import FLOOR, SHARE_SCALE, FittedMember
from .._members.boosting import FittedBoosting
from .._members.forest import ONE_VOTE, FittedForest
from .._members.given import LARGEST_LEAD, LEAD_SLOPE, FittedGiven
from .._members.linear import DOUBTFUL_MARGIN, UNSEEN_MARGIN, FittedLinear
from .._members.margin_boosting import FittedMarginBoosting
from .._members.subclasses.duels import SubclassDuels
from .._runtime.types import Estimator
from ._estimators import held_classifier
from ._graph import Graph, RefusalError, Tensor, refusal
from ._numbers import doubles, least
from ._subclasses import duel_summaries, typicality, weighed
from ._tables import TableTensors, as_at_fit, encoded, read_table
from ._trees import double_sums, float32_means

#: Gives the probabilities or margins of any classifier, which may be another blend.
Scorer: TypeAlias = Callable[[Graph, Estimator], Tensor]


def blend_scores(g: Graph, model: BlendedClassifier, plain_scores: Scorer) -> Tensor:
    reader, stack, names, encoders, *_ = model._parts()
    table, summaries = read_table(g, reader), []
    for name, member, encoder in zip(names, stack.members, encoders, strict=True):
        try:
            if isinstance(member, FittedGiven):
                summaries += _given(as_at_fit(g, reader), member, plain_scores)
            else:
                summaries += _own(g, member, encoder, table)
        except RefusalError as error:
            raise refusal(f"The blend's member {name!r}", str(error)) from None
    return weighed(g, stack, summaries)


def blend_typicality(g: Graph, model: BlendedClassifier, chances: Tensor) -> Tensor:
    blend = model._parts()
    if blend.typicality is None:
        return g("Log", g.reduce("Max", chances, 1, keep=True))
    encoder, measure = blend.typicality
    X = encoded(g, encoder, read_table(g, blend.reader))
    return typicality(g, measure, X, chances)


def _own(
    g: Graph, member: FittedMember, encoder: Any, table: TableTensors
) -> list[Tensor]:
    if isinstance(member, FittedMarginBoosting):
        margins = _margins(g, member.linear, encoded(g, encoder.linear, table))
        X = g("Concat", encoded(g, encoder.dense, table), margins, axis=1)
        return _boosting(g, member.boosting, X)
    if type(member) not in _SUMMARIES:
        raise RefusalError("It has no converter. Leave it out of estimators.")
    return _SUMMARIES[type(member)](g, member, encoded(g, encoder, table))


def _of_probabilities(g: Graph, shares: Tensor, floor: float) -> list[Tensor]:
    return [g("Log", g("Add", shares, floor)), g("Mul", shares, SHARE_SCALE)]


def _forest(g: Graph, forest: FittedForest, X: Tensor) -> list[Tensor]:
    own = float32_means(g, forest.trees, X)
    shares = g.spread(own, forest.classes, np.zeros(forest.n_classes))
    return _of_probabilities(g, shares, ONE_VOTE)


def _boosting(g: Graph, boosting: FittedBoosting, X: Tensor) -> list[Tensor]:
    margins = g("Add", double_sums(g, boosting.trees, X), boosting.offsets)
    if boosting.is_ordinal:
        n_cuts = len(boosting.offsets)
        below = g("Div", 1.0, g("Add", g("Exp", margins), 1.0))
        below = least(g, below, n_cuts)[0]
        steps = np.eye(n_cuts, n_cuts + 1) - np.eye(n_cuts, n_cuts + 1, 1)
        own = g("Add", g("MatMul", below, steps), np.eye(n_cuts + 1)[-1])
    else:
        own = g("Softmax", margins, axis=1)
    chances = g.spread(own, boosting.classes, np.zeros(boosting.n_classes))
    return [g("Log", g("Add", chances, FLOOR))]


def _margins(g: Graph, linear: FittedLinear, X: Tensor) -> Tensor:
    products = g("MatMul", X, doubles(g, linear.weights))
    own = g("Add", products, linear.intercepts.astype(np.float64))
    return g.spread(own, linear.classes, np.full(linear.n_classes, UNSEEN_MARGIN))


def _linear(g: Graph, linear: FittedLinear, X: Tensor) -> list[Tensor]:
    margins = _margins(g, linear, X)
    return [margins, g("Tanh", g("Sub", margins, DOUBTFUL_MARGIN))]


def _given(g: Graph, given: FittedGiven, plain_scores: Scorer) -> list[Tensor]:
    g, inner = held_classifier(g, given.classifier)
    others = np.zeros(len(given.classes))
    scores = g.spread(plain_scores(g, inner), given.known_classes, others)
    if hasattr(inner, "predict_proba"):
        return _of_probabilities(g, scores, FLOOR)
    leads = g("Sub", scores, g.reduce("Max", scores, 1, keep=True))
    leads = g("Div", leads, float(given.margin_scale))
    return [g.soft_limit(leads, LARGEST_LEAD), g("Tanh", g("Mul", leads, LEAD_SLOPE))]


_SUMMARIES: dict[type, Callable[[Graph, Any, Tensor], list[Tensor]]] = {
    SubclassDuels: duel_summaries,
    FittedForest: _forest,
    FittedBoosting: _boosting,
    FittedLinear: _linear,
}
