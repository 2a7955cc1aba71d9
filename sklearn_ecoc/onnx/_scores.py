"""Each classifier's n x k class scores, with -inf for a class that is ruled out."""

from collections.abc import Callable

import numpy as np

from .._classifiers.blended import BlendedClassifier
from .._classifiers.calibrated import CalibratedCodeClassifier
from .._classifiers.loss_decoded import LossDecodedClassifier
from .._classifiers.output_code import OutputCodeClassifier
from .._classifiers.scores import LOG_ZERO, ScoreClassifier
from .._classifiers.subclass import SubclassCodeClassifier
from .._decisions.abstaining import AbstainingClassifier
from .._decisions.base import DecisionRule
from .._decisions.minimum_cost import MinimumCostClassifier
from .._decisions.reweighted import ReweightedArgmax
from .._runtime.types import Estimator
from ..codes._code import Code
from ..decoding._losses import EXPONENT_LIMIT, get_loss
from ..decoding._summaries import LARGEST_MARGIN, SOFTPLUS_FLOOR, STEEPNESS
from ._blend import blend_scores
from ._estimators import decisions, held_classifier, probabilities
from ._graph import Graph, Tensor, refusal
from ._margins import bits, margins
from ._subclasses import subclass_scores, weighed


def _exponential(g: Graph, z: Tensor) -> Tensor:
    against = g("Neg", z)
    growth = g("Add", g.excess(g("Max", against, 0.0), EXPONENT_LIMIT), 1.0)
    return g("Mul", g("Exp", g("Min", against, EXPONENT_LIMIT)), growth)


_LOSS_NODES: dict[str, Callable[[Graph, Tensor], Tensor]] = {
    "perceptron": lambda g, z: g("Max", g("Neg", z), 0.0),
    "hinge": lambda g, z: g("Max", g("Sub", 1.0, z), 0.0),
    "squared_hinge": lambda g, z: g("Pow", _LOSS_NODES["hinge"](g, z), 2.0),
    "exponential": _exponential,
    "logistic": lambda g, z: g.softplus(g("Neg", z)),
    "squared": lambda g, z: g("Pow", g("Sub", 1.0, z), 2.0),
    "linear": lambda g, z: g("Neg", z),
    "zero_one": lambda g, z: g("Div", g("Sub", 1.0, g("Sign", z)), 2.0),
}


def _both_sides(g: Graph, values: Tensor) -> Tensor:
    return g("Concat", values, g("Neg", values), axis=1)


def _over_entries(g: Graph, how: str, values: Tensor, code: Code) -> Tensor:
    """The "Sum" or "Min" of n x 2l values over each code word's entries; 0 for none."""
    sides, sizes = code.by_sign, code.row_sizes
    is_entry = np.arange(sizes.max()) < sizes[:, None]
    entries = np.zeros(is_entry.shape, np.int64)
    entries[is_entry] = sides.indices
    gathered = g.take(values, entries)
    if not is_entry.all():
        padding = np.where((sizes > 0) & (how == "Min"), np.inf, 0.0)
        gathered = g.where(is_entry, gathered, padding[:, None])
    return g.reduce(how, gathered, axis=2)


def _distances(
    g: Graph,
    model: LossDecodedClassifier | OutputCodeClassifier,
    outputs: Tensor,
    loss: str,
) -> Tensor:
    code, _ = model._coded_columns()
    sizes, loss_at_zero = code.row_sizes, get_loss(loss)(np.zeros(1))[0]
    sums = _over_entries(g, "Sum", _LOSS_NODES[loss](g, _both_sides(g, outputs)), code)
    if model.balance_rows and sizes.min() < sizes.max():
        means = g("Div", sums, np.maximum(sizes, 1.0))
        sums = g("Mul", g.where(sizes > 0, means, loss_at_zero), sizes.mean())
        sizes = sizes.mean()
    return g("Add", sums, (code.shape[1] - sizes) * loss_at_zero)


def _loss_decoded(g: Graph, model: LossDecodedClassifier) -> Tensor:
    model._parts()  # Refuses parameters that have become invalid since the fit.
    if callable(model.loss):
        raise refusal(f"The callable loss {model.loss!r}", "Use a named loss.")
    _, columns = model._coded_columns()
    values = g.spread(margins(g, columns.store), columns.trained, columns.constants)
    return g("Neg", _distances(g, model, values, model.loss))


def _output_code(g: Graph, model: OutputCodeClassifier) -> Tensor:
    largest_tie_break = model._parts().largest_tie_break
    _, columns = model._coded_columns()
    trained = margins(g, columns.store)
    values, words = (
        g.spread(outputs, columns.trained, columns.constants)
        for outputs in (trained, bits(g, columns.store, trained))
    )
    if model.column_reject_margin:
        is_unsure = g("Less", g("Abs", values), float(model.column_reject_margin))
        words = g.where(is_unsure, 0.0, words)
    losses = _distances(g, model, values, "perceptron")
    shares = g("Div", losses, g("Add", losses, 1.0))
    tie_breaks = g("Mul", shares, largest_tie_break)
    return g("Neg", g("Add", _distances(g, model, words, "zero_one"), tie_breaks))


def _calibrated(g: Graph, model: CalibratedCodeClassifier) -> Tensor:
    stack = model._stack()
    (member,) = stack.members
    columns = member.columns
    code = member.code.take(columns.trained)
    values = margins(g, columns.store, tempered=True)
    values = g("Div", values, float(member.margin_scale))
    z = _both_sides(g, g.soft_limit(values, LARGEST_MARGIN))

    def mean(values: Tensor) -> Tensor:
        sums = _over_entries(g, "Sum", values, code)
        return g("Div", sums, np.maximum(code.row_sizes, 1.0))

    softplus = mean(g.softplus(g("Mul", z, -STEEPNESS)))
    summaries = [
        g("Tanh", _over_entries(g, "Min", z, code)),
        g("Neg", g("Sqrt", mean(_LOSS_NODES["perceptron"](g, z)))),
        g("Neg", g("Log", g("Add", softplus, SOFTPLUS_FLOOR))),
    ]
    return weighed(g, stack, summaries)


def plain_scores(g: Graph, model: Estimator) -> Tensor:
    """Probabilities, or else margins, with a column for each class that it saw."""
    is_ours = type(model) in SCORES
    if hasattr(model, "predict_proba"):
        if is_ours:
            return g("Softmax", class_scores(g, model), axis=1)
        return probabilities(g, model)
    if is_ours:
        own = reported_scores(g, model, class_scores(g, model))
    else:
        own = decisions(g, model)
    if len(model.classes_) == 2:
        return g.spread(g.take(own, [-1]), [1], np.zeros(2))
    return own


def _wrapped_scores(g: Graph, model: DecisionRule) -> Tensor:
    """The log probabilities or margins of the classifier inside a decision rule."""
    if callable(getattr(model, "cost_matrix", None)):
        raise refusal(
            f"{type(model).__name__} with costs for each row (a callable cost_matrix)",
            "Export the estimator, and apply the costs to its probabilities.",
        )
    fitted = model._parts().classifier
    g, inner = held_classifier(g, fitted)
    if hasattr(inner, "predict_proba"):
        if type(inner) in SCORES:
            own = g("LogSoftmax", class_scores(g, inner), axis=1)
        else:
            own = g("Log", probabilities(g, inner))
        own = g.bounded(own, fitted.bound)
    else:
        own = plain_scores(g, inner)
    return g.spread(own, fitted.seen_classes, np.full(len(model.classes_), -np.inf))


def _shifted(g: Graph, model: DecisionRule) -> Tensor:
    return g("Add", _wrapped_scores(g, model), model._parts().log_factors)


SCORES: dict[type, Callable[[Graph, Estimator], Tensor]] = {
    OutputCodeClassifier: _output_code,
    LossDecodedClassifier: _loss_decoded,
    CalibratedCodeClassifier: _calibrated,
    ReweightedArgmax: _shifted,
    MinimumCostClassifier: _shifted,
    SubclassCodeClassifier: subclass_scores,
    BlendedClassifier: lambda g, model: blend_scores(g, model, plain_scores),
    AbstainingClassifier: _wrapped_scores,
}


def class_scores(g: Graph, model: ScoreClassifier) -> Tensor:
    scores = SCORES[type(model)](g, model)
    has_weight = model._answers().has_weight
    return scores if np.all(has_weight) else g.where(has_weight, scores, -np.inf)


def reported_scores(g: Graph, model: ScoreClassifier, scores: Tensor) -> Tensor:
    """``decision_function``; for two classes, its negative and then itself."""
    is_binary = len(model.classes_) == 2
    if model._answers().are_normalised and not is_binary:
        scores = g("LogSoftmax", scores, axis=1)
    is_out = g("Equal", scores, -np.inf)
    least = g.reduce("Min", g.where(is_out, 0.0, scores), axis=1, keep=True)
    scores = g.where(is_out, g("Min", g("Mul", least, 2.0), LOG_ZERO), scores)
    return g("Sub", scores, g.take(scores, [1, 0])) if is_binary else scores


def answers(g: Graph, model: ScoreClassifier) -> tuple[Tensor, Tensor]:
    """Each row's index into the possible labels, and the scores to report."""
    merits = scores = class_scores(g, model)
    if hasattr(model, "predict_proba"):
        reported = g("Softmax", scores, axis=1)
    else:
        reported = reported_scores(g, model, scores)

    if isinstance(model, DecisionRule) and (costs := model._parts().costs) is not None:
        actions, has_weight, _ = model._answers()
        is_allowed = np.ones(len(actions), bool)
        is_allowed[: len(model.classes_)] = has_weight
        gains = g("MatMul", reported, -np.asarray(costs, np.float64))
        merits = g.where(is_allowed, gains, -np.inf)
    return g("ArgMax", merits, axis=1, keepdims=0), reported
