"""Cross-fit members, and learn the one softmax that weighs their summaries."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._folds.cross_fit import Split, cross_fit
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._runtime.chunks import chunks
from .._runtime.ranges import log_of
from .._runtime.types import FloatArray
from ..decoding._softmax import (
    Candidates,
    fit_softmax,
    joined,
    objective,
    pick_candidates,
    raise_untested,
    softmax_scores,
)
from .base import FittedMember, Member

# A member must lower the held-out objective by this share to be kept.
_LEAST_GAIN = 0.002
# With fewer held-out rows, chance would decide that.
_ROWS_TO_JUDGE = 30


class Stack(NamedTuple):
    """Fitted members, a slope for each summary, and a bias for each class."""

    members: list[FittedMember]
    slopes: FloatArray
    biases: FloatArray

    def scores(self, *inputs: Any) -> FloatArray:
        """The class scores of one chunk of rows, given as each member reads them."""
        return softmax_scores(
            _summaries(self.members, inputs), self.slopes, self.biases
        )


class Verdict(NamedTuple):
    """How a member, or all that were kept, did on the held-out rows."""

    accuracy: float
    log_loss: float
    is_kept: bool


def fit_stack(
    members: Sequence[Member], data: TrainingData, cv: Any
) -> tuple[Stack, list[Verdict]]:
    """Learn the softmax from held-out rows, and fit the members that it needs.

    There is a verdict for each member, and a last one for the stack.
    """
    usual = np.concatenate([member.usual_slopes for member in members])
    owners = np.repeat(np.arange(len(members)), [len(m.usual_slopes) for m in members])
    rows, k = _cross_fit(members, data, cv, usual), len(data.classes)
    if rows is None and np.bincount(data.y[data.rows_to_fit()]).max() > 2:
        warnings.warn(
            "Each fold holds out whole classes, so the probabilities cannot be "
            "calibrated. Use stratified folds, or several groups of each class.",
            UserWarning,
            stacklevel=4,
        )

    @cache
    def weigh(chosen: frozenset[int]) -> _Softmax:
        is_own = np.isin(owners, list(chosen))
        # Each member's usual slopes would do alone, so they are averaged.
        slopes = usual[is_own] / len(chosen)
        if rows is None:
            return _Softmax(slopes, np.zeros(k), np.nan, (np.nan, np.nan))
        own = rows._replace(summaries=rows.summaries[is_own], usual_slopes=slopes)
        return _weigh(own, k)

    kept = frozenset(range(len(members)))
    can_judge = rows is not None and len(rows.weights) >= _ROWS_TO_JUDGE
    while can_judge and len(kept) > 1:
        fewer = min(
            (kept - {at} for at in sorted(kept)), key=lambda c: weigh(c).objective
        )
        if weigh(fewer).objective > (1 + _LEAST_GAIN) * weigh(kept).objective:
            break
        kept = fewer

    verdicts = [
        Verdict(*weigh(frozenset([at])).figures, at in kept)
        for at in range(len(members))
    ]
    best = weigh(kept)
    stack = Stack(
        [members[at].full_fit for at in sorted(kept)], best.slopes, best.biases
    )
    return stack, [*verdicts, Verdict(*best.figures, True)]


class _Softmax(NamedTuple):
    slopes: FloatArray
    biases: FloatArray
    objective: float
    figures: tuple[float, float]


def _weigh(rows: Candidates, n_classes: int) -> _Softmax:
    slopes, biases = fit_softmax(rows, n_classes)
    value, _ = objective(rows, slopes, biases)
    biases = raise_untested(rows, slopes, biases)
    _, probabilities = objective(rows, slopes, biases)
    # The true class comes first, and shares the credit for a tie.
    is_best = probabilities == probabilities.max(axis=1, keepdims=True)
    accuracy = np.average(is_best[:, 0] / is_best.sum(axis=1), weights=rows.weights)
    loss = -np.average(log_of(probabilities[:, 0]), weights=rows.weights)
    return _Softmax(slopes, biases, value, (float(accuracy), float(loss)))


def row_chunks(members: Sequence[FittedMember], n_rows: int) -> list[slice]:
    row_size = sum(member.row_size for member in members)
    return chunks(n_rows, row_size, at_least=max(m.min_rows for m in members))


def _summaries(members: Iterable[Any], inputs: Iterable[Any]) -> FloatArray:
    pairs = zip(members, inputs, strict=True)
    return np.concatenate([member.summaries(X) for member, X in pairs])


def _cross_fit(
    members: Sequence[Member], data: TrainingData, cv: Any, usual_slopes: FloatArray
) -> Candidates | None:
    """The held-out rows of the classes that their fold knows, if there are any."""
    n_rows = len(data.rows_to_fit())

    def fit_each(splits: list[Split]) -> Iterator[Iterable[Any]]:
        # joblib runs one member's jobs at a time. Only the last can be read lazily.
        *others, last = members
        folds: list[Any] = [list(member.fit_folds(splits[1:])) for member in others]
        folds.append(last.fit_folds(splits[1:]))
        # Rows that a member was fitted on would make it look too good.
        is_in_sample = isinstance(cv, str)
        full: Any = [member.full_fit if is_in_sample else None for member in members]
        return chain([full], zip(*folds, strict=True))

    def candidates(fits: list[Any], split: Split) -> Iterator[Candidates]:
        possible = reduce(np.intersect1d, (fit.known_classes for fit in fits))
        for part in row_chunks(fits, len(split.test)):
            rows = split.test[part]
            inputs = (take_rows(member.data.X, rows) for member in members)
            yield pick_candidates(
                _summaries(fits, inputs),
                data.y[rows],
                split.weights[part],
                possible,
                n_rows,
                usual_slopes,
            )

    parts = [
        part
        for fits, split in cross_fit(fit_each, cv, data, stop_early=True)[1]
        if all(fit is not None for fit in fits)
        for part in candidates(list(fits), split)
        if len(part.weights)
    ]
    return joined(parts) if parts else None
