"""Split the classes, and fit the duels between their parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import RidgeClassifier

from ..._columns.columns import Columns
from ..._columns.fit import fit_columns
from ..._columns.problems import BinaryProblems
from ..._columns.stores.coarse_linear import CoarseLinearStore
from ..._columns.stores.linear import LinearStore
from ..._folds.cross_fit import Split
from ..._inputs.training_data import TrainingData
from ..._inputs.wrapped.estimators import draw_seeds
from ..._inputs.wrapped.routing import route_by_name
from ..._runtime.chunks import rows_by_group
from ..._runtime.types import Estimator, FloatArray, IntArray
from ...codes._code import Code, duel_entries
from ...decoding._scale import typical_size
from ..task import Candidate, NamedMember, Task
from .duels import SubclassDuels, as_features
from .rescaling import Rescaling, group_means, is_wide, learn_rescaling, rounded
from .splitting import rival_pairs, split_classes
from .typicality import N_EXEMPLARS, Points, pick_exemplars

# In a blend, more rows cost more in time and room than they gain.
_MOST_ROWS = 100_000


@dataclass
class SubclassMember(NamedMember):
    """The fields are the parameters of ``SubclassCodeClassifier``."""

    name = "subclasses"

    estimator: Estimator | None = None
    n_subclasses: Sequence[int] = (1, 4, 16)
    min_subclass_size: int = 5
    n_rivals: int = 8
    shortlist: int = 12
    n_exemplars: int = N_EXEMPLARS

    @classmethod
    def candidate(cls, task: Task) -> Candidate:
        data = task.encoded(task.dense_encoder)
        member = cls(data, task.seed, task.n_jobs, most_rows=_MOST_ROWS)
        return Candidate(cls.name, member, task.dense_encoder)

    @property
    def usual_slopes(self) -> list[float]:
        n_levels = len(self.n_subclasses)
        of_a_level = [slope / n_levels for slope in (2.4, 1.5, 0.4, 1.2)]
        return of_a_level * n_levels + [1.1] * (self.n_exemplars > 0)

    def fit(self, rows: IntArray, fold: Split | None = None) -> SubclassDuels:
        data = self.training_data(rows)
        X, y = as_features(data.X), data.y
        rescaling = learn_rescaling(X, y, data.weights)
        Z = rounded(rescaling(X))
        levels, code, groups = self._split(Z, y, data.weights)
        # The folds already run side by side.
        columns, scale = self._fit_duels(
            data,
            rescaling,
            code,
            groups,
            *((1, 0) if fold else (self.n_jobs, self.verbose)),
        )
        exemplars = pick_exemplars(Z, y, self.n_exemplars)
        k = len(data.classes)
        return SubclassDuels(
            k,
            self.shortlist,
            rescaling,
            levels,
            exemplars,
            code,
            columns,
            scale,
            reads_clipped=self.estimator is None,
        )

    def _split(
        self, Z: FloatArray, y: IntArray, weights: FloatArray
    ) -> tuple[list[Points], Code, list[IntArray]]:
        """Each level's centres, the code of all duels, and each sub-class's rows."""
        levels, pairs, groups = [], [], list[IntArray]()
        # From all the rows, so that a fold has as many parts as the fit it stands for.
        sizes = np.bincount(self.data.y[self.data.rows_to_fit()])
        for n_parts in self.n_subclasses:
            wanted = np.minimum(n_parts, sizes // self.min_subclass_size)
            subclasses = split_classes(Z, y, weights, wanted, self.seed)
            parts = rows_by_group(subclasses)
            centers = group_means(Z, subclasses, weights).astype(Z.dtype)
            levels.append(Points(centers, y[[rows[0] for rows in parts]]))
            rivals = rival_pairs(Z, subclasses, *levels[-1], self.n_rivals)
            pairs.append(len(groups) + rivals)
            groups += parts
        classes = np.concatenate([level.classes for level in levels])
        entries = duel_entries(np.concatenate(pairs), len(groups))
        return levels, Code(entries, classes), groups

    def _fit_duels(
        self,
        data: TrainingData,
        rescaling: Rescaling,
        code: Code,
        groups: list[IntArray],
        n_jobs: int | None,
        verbose: int,
    ) -> tuple[Columns, float]:
        """The columns, which take X in its own units, and their margins' size."""
        estimator, rng = self.estimator, np.random.RandomState(self.seed)
        seeds = draw_seeds(estimator, rng, code.shape[1])
        if self.estimator is None:
            estimator = RidgeClassifier()
            params = route_by_name(
                estimator, "fit", data.sample_weight, {}, has_folds=False
            )
            Z = rescaling(as_features(data.X))
            data = replace(data, X=rounded(Z) if is_wide(Z) else Z, params=params)
        problems = BinaryProblems(estimator, data, code, seeds, groups=groups)
        (columns,) = fit_columns([problems], n_jobs, verbose)
        if self.estimator is not None or not len(columns.store):
            return columns, typical_size(*columns.own_margins(problems))

        store = columns.store
        if not isinstance(store, LinearStore):
            store = LinearStore.collect(store, len(columns), False)
        columns.store = store = CoarseLinearStore(store) if is_wide(data.X) else store
        scale = typical_size(*columns.own_margins(problems))
        store.absorb_rescaling(rescaling.offsets, rescaling.factors)
        return columns, scale
