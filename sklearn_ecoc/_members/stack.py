"""Cross-fit members, and learn the one softmax that weighs their summaries."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, reduce
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from .._folds.cross_fit import Split, plan_folds
from .._inputs.training_data import TrainingData
from .._runtime.chunks import chunks
from .._runtime.parallel import counted, progress_bar
from .._runtime.ranges import log_of
from .._runtime.types import CV, FloatArray, MemberInput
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

Fitted = TypeVar("Fitted", bound=FittedMember)

# A member must lower the held-out objective by this share to be kept.
_LEAST_GAIN = 0.002
# With fewer held-out rows, chance would decide that.
_ROWS_TO_JUDGE = 30
# After a first fold of so many rows, one that adds nothing is fitted no further. Only
# with many rows can a small gain be told from a larger one.
_ROWS_TO_JUDGE_EARLY, _MANY_ROWS = 200, 800


class Stack(NamedTuple, Generic[Fitted]):
    """Fitted members, a slope for each summary, and a bias for each class."""

    members: list[Fitted]
    slopes: FloatArray
    biases: FloatArray

    def scores(self, *inputs: MemberInput) -> FloatArray:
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
    members: Sequence[Member], data: TrainingData, cv: CV, verbose: int = 0
) -> tuple[Stack, list[Verdict]]:
    """Learn the softmax from held-out rows, and fit the members that it needs.

    There is a verdict for each member, and a last one for the stack.
    """
    plan = plan_folds(cv, data, stop_early=True)
    for member in members:
        member.prepare(plan.folds + plan.spare)
    n_fits = len(members) * (len(plan.folds) + 1)
    with closing(progress_bar(n_fits, verbose, "model")) as progress:
        judge = _Judge(members, data, progress)
        folds, tried = plan.folds, frozenset(range(len(members)))
        if isinstance(cv, str):
            # Only if asked, since its own rows make a member look too good.
            judge.hold_out([[member.full_fit for member in members]], [plan.whole])
        elif (
            len(members) > 1
            and len(folds) > 1
            and len(folds[0].test) >= _ROWS_TO_JUDGE_EARLY
        ):
            judge.cross_fit(folds[:1])
            judge.drop_needless(
                _LEAST_GAIN * min(len(folds[0].test) / _MANY_ROWS, 1) ** 2
            )
            folds = folds[1:]
            progress.update(len(folds) * len(tried - judge.kept))
        judge.cross_fit(folds)
        if judge.rows is None and np.bincount(data.y[data.rows_to_fit()]).max() > 2:
            warnings.warn(
                "Each fold holds out whole classes, so the probabilities cannot be "
                "calibrated. Use stratified folds, or several groups of each class.",
                UserWarning,
                stacklevel=4,
            )
        best = judge.drop_needless(_LEAST_GAIN)
        progress.update(len(tried - judge.kept))
        fits = list(
            counted((members[at].full_fit for at in sorted(judge.kept)), progress)
        )
    verdicts = [Verdict(*judge.figures[at], at in judge.kept) for at in sorted(tried)]
    return Stack(fits, best.slopes, best.biases), [
        *verdicts,
        Verdict(*best.figures, True),
    ]


class _Judge:
    """Collects held-out rows from the members that are kept so far."""

    def __init__(
        self, members: Sequence[Member], data: TrainingData, progress: Any
    ) -> None:
        self.members, self.data, self.progress = members, data, progress
        self.kept = frozenset(range(len(members)))
        self.rows: Candidates | None = None
        self.figures: dict[int, tuple[float, float]] = {}

    def cross_fit(self, folds: list[Split]) -> None:
        if not folds:
            return
        *others, last = (self.members[at] for at in sorted(self.kept))
        # joblib runs one member's jobs at a time. Only the last can be read lazily.
        fits: list[Any] = [
            list(counted(member.fit_folds(folds), self.progress)) for member in others
        ]
        fits.append(counted(last.fit_folds(folds), self.progress))
        self.hold_out(zip(*fits, strict=True), folds)

    def hold_out(self, fits: Iterable[Sequence[Any]], folds: list[Split]) -> None:
        """Add the folds' held-out rows, of the classes that their fits know."""
        parts = [] if self.rows is None else [self.rows]
        for own, fold in zip(fits, folds, strict=True):
            if all(fit is not None for fit in own):
                parts += [p for p in self._candidates(own, fold) if len(p.weights)]
        self.rows = joined(parts) if parts else None

    def _candidates(
        self, fits: Sequence[FittedMember], fold: Split
    ) -> Iterator[Candidates]:
        possible = reduce(np.intersect1d, (fit.known_classes for fit in fits))
        n_slopes = sum(len(member.usual_slopes) for member in self.members)
        for part in row_chunks(fits, len(fold.test)):
            rows = fold.test[part]
            inputs = (self.members[at].inputs(rows) for at in sorted(self.kept))
            yield pick_candidates(
                _summaries(fits, inputs),
                self.data.y[rows],
                fold.weights[part],
                possible,
                n_slopes * len(self.data.rows_to_fit()),
                self._usual_slopes(self.kept),
            )

    def drop_needless(self, least_gain: float) -> "_Softmax":
        """Drop the member that is missed least, until any would be missed.

        It gives the softmax of those that are left.
        """
        weigh, kept = cache(self._weigh), self.kept
        self.figures |= {at: weigh(frozenset([at])).figures for at in kept}
        can_judge = self.rows is not None and len(self.rows.weights) >= _ROWS_TO_JUDGE
        while can_judge and len(kept) > 1:
            fewer = min(
                (kept - {at} for at in sorted(kept)), key=lambda c: weigh(c).objective
            )
            if weigh(fewer).objective > (1 + least_gain) * weigh(kept).objective:
                break
            kept = fewer
        best = weigh(kept)
        self.rows, self.kept = self._rows_of(kept), kept
        return best

    def _usual_slopes(self, chosen: frozenset[int]) -> FloatArray:
        # Each member's usual slopes would do alone, so they are averaged.
        slopes = [self.members[at].usual_slopes for at in sorted(chosen)]
        return np.concatenate(slopes) / len(chosen)

    def _rows_of(self, chosen: frozenset[int]) -> Candidates | None:
        if self.rows is None:
            return None
        is_own = [
            at in chosen
            for at in sorted(self.kept)
            for _ in self.members[at].usual_slopes
        ]
        summaries, slopes = self.rows.summaries[is_own], self._usual_slopes(chosen)
        return self.rows._replace(summaries=summaries, usual_slopes=slopes)

    def _weigh(self, chosen: frozenset[int]) -> "_Softmax":
        k = len(self.data.classes)
        if (rows := self._rows_of(chosen)) is None:
            return _Softmax(
                self._usual_slopes(chosen), np.zeros(k), np.nan, (np.nan, np.nan)
            )
        return _weigh(rows, k)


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


def _summaries(
    members: Iterable[FittedMember], inputs: Iterable[MemberInput]
) -> FloatArray:
    pairs = zip(members, inputs, strict=True)
    return np.concatenate([member.summaries(X) for member, X in pairs])
