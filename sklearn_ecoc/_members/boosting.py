"""Histogram gradient boosting, of all classes at once or as an ordinal code."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import sklearn
from scipy.special import expit, log_softmax, softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.preprocessing import scale

from .._folds.cross_fit import Split
from .._inputs.classes.labels import find_labels
from .._inputs.frames.cells import category_order
from .._inputs.frames.rows import take_rows
from .._inputs.training_data import TrainingData
from .._runtime.chunks import sample_of
from .._runtime.sklearn_private import boosting_progress
from .._runtime.types import Estimator, FloatArray, IntArray
from .._tables.encoders import CodeEncoder
from .base import FLOOR, FittedMember
from .bins import Bins, without_empty_features
from .subclasses.rescaling import share_between_classes
from .task import Candidate, NamedMember, Task
from .trees import Trees

_MOST_ROUNDS, _MOST_TREES = 200, 2000
# It grows a tree for each class in every round, and reads every feature for it.
_MOST_CLASSES, _MOST_CELLS = 50, 10_000
FEW_LEAVES, _MANY_LEAVES, _MANY_ROWS = 8, 24, 4000
_LEAST_NUMBERS = 50
_N_ROWS_BINNED = 200_000
# A fold stops once so many rounds take less than this off the log loss of so many of
# its held-out rows.
_PATIENCE, _LEAST_GAIN, _N_ROWS_WATCHED = 5, 2e-4, 10_000
RATE = 0.2


@dataclass
class FittedBoosting(FittedMember):
    trees: Trees
    offsets: FloatArray
    classes: IntArray
    n_classes: int
    n_rounds: list[int]
    """For each of the models that the trees come from."""

    @property
    def is_ordinal(self) -> bool:
        """Whether margin j is for the classes beyond ``classes[j]``, as with two."""
        return len(self.offsets) < len(self.classes)

    def summaries(self, X: FloatArray) -> FloatArray:
        margins = self.trees.sums(X) + self.offsets
        if self.is_ordinal:
            # Sorting mends columns that contradict each other.
            own = np.diff(np.sort(expit(-margins)), prepend=0, append=1)
        else:
            own = softmax(margins, axis=1)
        probabilities = np.zeros((len(X), self.n_classes))
        probabilities[:, self.classes] = own
        return np.log(probabilities + FLOOR)[None]

    @property
    def known_classes(self) -> IntArray:
        return self.classes


@dataclass
class BoostingMember(NamedMember):
    name = "boosting"

    bins: Bins = field(kw_only=True)
    n_leaves: int = field(kw_only=True)
    rate: float = field(kw_only=True)
    n_categories: int = 0
    """X starts with the codes of so many."""
    ranks: IntArray | None = None
    """Each class's place in their order, if they have one."""
    _n_rounds: list[list[int]] = field(default_factory=list)

    @classmethod
    def obstacle(
        cls,
        task: Task,
        most_classes: int = _MOST_CLASSES,
        most_cells: int = _MOST_CELLS,
    ) -> str | None:
        k, d = task.n_classes, task.table.numbers.shape[1] + task.table.codes.shape[1]
        if k > most_classes or k * d > most_cells:
            return f"{k:,} classes with {d:,} features would take too long"
        return None

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        encoder = CodeEncoder()
        n_leaves = FEW_LEAVES if len(task.table) < _MANY_ROWS else _MANY_LEAVES
        member = cls.on(task.encoded(encoder), task, n_leaves, RATE)
        return Candidate(cls.name, member, encoder)

    @classmethod
    def on(cls, data: TrainingData, task: Task, n_leaves: int, rate: float) -> Self:
        """On data whose X starts with the codes of the task's table."""
        n_categories, order = task.table.codes.shape[1], category_order(task.ordered_y)
        some = take_rows(data.X, sample_of(np.arange(len(data.y)), _N_ROWS_BINNED))
        return cls(
            data,
            task.seed,
            task.n_jobs,
            bins=Bins.learn(some, n_categories),
            n_leaves=n_leaves,
            rate=rate,
            n_categories=n_categories,
            ranks=find_labels(data.classes, order) if order else None,
        )

    @property
    def usual_slopes(self) -> list[float]:
        return [1.0]

    def fit_folds(self, folds: list[Split]) -> Iterable[Any]:
        fits: list[Any] = list(super().fit_folds(folds))
        self._n_rounds += [fit.n_rounds for fit in fits if fit is not None]
        return fits

    def fit(self, rows: IntArray, fold: Split | None = None) -> FittedBoosting:
        data, k = self.training_data(rows), len(self.data.classes)
        X, classes = self.bins(data.X), np.unique(data.y)
        used = _promising(X, data.y, data.weights, self.n_categories)
        data = replace(data, X=X[:, used])
        # Each model's label for each class.
        targets = [np.searchsorted(classes, np.arange(k))]
        if self.ranks is not None:
            classes = classes[np.argsort(self.ranks[classes])]
            targets = [1 * (self.ranks > self.ranks[j]) for j in classes[:-1]]

        most = min(_MOST_ROUNDS, _MOST_TREES // len(classes))
        wanted = [most] * len(targets)
        if fold is None and (
            known := [n for n in self._n_rounds if len(n) == len(targets)]
        ):
            wanted = np.ceil(np.mean(known, axis=0)).astype(int).tolist()
        watched = fold and self._watched(fold, classes, used)
        parts, offsets, n_rounds = zip(
            *(
                self._boost(data, labels, n, watched)
                for labels, n in zip(targets, wanted, strict=True)
            ),
            strict=True,
        )
        trees = Trees.join(parts, add=False)
        trees = self.bins.on_values(replace(trees, features=used[trees.features]))
        return FittedBoosting(
            trees, np.concatenate(offsets), classes, k, list(n_rounds)
        )

    def _watched(self, fold: Split, classes: IntArray, used: IntArray) -> Any:
        """The bins, y and weights of the held-out rows that decide when to stop."""
        rows = fold.test[np.isin(self.data.y[fold.test], classes)]
        rows = sample_of(rows, _N_ROWS_WATCHED)
        if not len(rows):
            return None
        X = self.bins(take_rows(self.data.X, rows))[:, used]
        return X, self.data.y[rows], self.data.weights[rows]

    def _boost(
        self, data: TrainingData, labels: IntArray, n_rounds: int, watched: Any
    ) -> tuple[Trees, FloatArray, int]:
        """The trees of one model, its first margins, and its number of rounds."""
        levels = [
            np.unique(codes).astype(int) for codes in data.X.T[: self.n_categories]
        ]
        model = HistGradientBoostingClassifier(
            learning_rate=self.rate,
            max_iter=n_rounds,
            tol=_LEAST_GAIN,
            max_leaf_nodes=self.n_leaves,
            max_bins=int(np.nanmax(data.X, initial=1)) + 1,
            min_samples_leaf=10,
            l2_regularization=1.0,
            max_features=0.5,
            categorical_features=np.arange(data.X.shape[1]) < self.n_categories,
            early_stopping=watched is not None,
            validation_fraction=None,
            n_iter_no_change=_PATIENCE,
            random_state=self.seed,
        )
        if watched is not None:
            held_out, y, weights = watched
            model.set_params(
                scoring=_HeldOutScore(held_out, labels[y], weights, levels)
            )
        X = without_empty_features(data.X)
        model.fit(X, labels[data.y], data.sample_weight)
        if watched is not None:
            n_rounds = int(np.argmax(model.train_score_[1:])) + 1
        trees = Trees.of_boosting(model, levels, slice(n_rounds))
        offsets = boosting_progress(model)[0]
        if watched is None:
            _check_margins(model, trees, offsets, X[sample_of(np.arange(len(X)))])
        return trees, offsets, n_rounds


def _promising(
    X: FloatArray, y: IntArray, weights: FloatArray, n_categories: int
) -> IntArray:
    """The categories, and no more numbers than there are rows.

    It keeps those whose bins differ most between the classes.
    """
    n_wanted = n_categories + max(len(y), _LEAST_NUMBERS)
    if X.shape[1] <= n_wanted:
        return np.arange(X.shape[1], dtype=np.int32)
    Z = scale(np.nan_to_num(X, nan=-1))
    shares = share_between_classes(Z, y, weights)
    shares[:n_categories] = np.inf
    return np.sort(np.argsort(-shares, kind="stable")[:n_wanted]).astype(np.int32)


def _check_margins(
    model: Estimator, trees: Trees, offsets: FloatArray, X: FloatArray
) -> None:
    """The trees come from private attributes, which a new release may change."""
    expected = model.decision_function(X).reshape(len(X), -1)
    if not np.allclose(trees.sums(X) + offsets, expected, atol=1e-6):
        raise RuntimeError(
            "sklearn-ecoc misreads the boosted trees of scikit-learn "
            f"{sklearn.__version__}. Upgrade sklearn-ecoc, or leave 'boosting' out of "
            "estimators."
        )


@dataclass(eq=False)
class _HeldOutScore:
    """Judges each round by held-out rows, which ``fit`` takes only from 1.7 on."""

    X: FloatArray
    y: IntArray
    weights: FloatArray
    levels: list[IntArray]
    gains: Any = 0.0

    def __call__(self, model: Estimator, *_: Any, **__: Any) -> float:
        offsets, n_rounds = boosting_progress(model)
        if n_rounds:
            self.gains += Trees.of_boosting(model, self.levels, slice(-1, None)).sums(
                self.X
            )
        margins = np.broadcast_to(self.gains + offsets, (len(self.y), len(offsets)))
        if len(offsets) == 1:
            margins = np.hstack([0 * margins, margins])
        logs = log_softmax(margins, axis=1)[np.arange(len(self.y)), self.y]
        return float(np.average(logs, weights=self.weights))
