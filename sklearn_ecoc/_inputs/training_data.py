"""The checked arguments of one call to ``fit``, from which any part can be taken."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from .._runtime.sklearn_private import num_samples
from .._runtime.types import Estimator, FeatureKinds, FloatArray, IntArray, Labels, Rows
from .classes.labels import class_numbers, encode_labels, require_two_classes
from .classes.relabelling import Relabelling
from .frames.rows import as_rows, protected, take_rows
from .weights import as_counts, check_weights
from .wrapped.estimators import table_reader_in, tags_of
from .wrapped.routing import Routed, route
from .wrapped.validation_sets import recode_validation_sets, validation_keys


@dataclass
class TrainingData:
    X: Rows
    y: IntArray
    """Positions in ``classes``."""
    classes: NDArray[Any]
    sample_weight: FloatArray | None
    """As counts of rows. An estimator's, in ``params``, are as they were given."""
    params: Routed
    pairwise: bool
    feature_kinds: FeatureKinds | None = None
    """Those that the estimator has been told, if it reads tables."""
    features: Any = None
    """What the folds go by, if the model has read X already."""

    @classmethod
    def check(
        cls,
        model: Estimator,
        estimator: Estimator,
        method: str | None,
        X: Rows,
        y: Labels,
        sample_weight: ArrayLike | None,
        params: dict[str, Any],
        classes: NDArray[Any] | None = None,
    ) -> Self:
        """Check what the model was given, for a call to ``estimator.<method>``.

        A frozen estimator has no such method. ``classes`` are y's by default.
        """
        if classes is None:
            classes, y = encode_labels(y)
        else:
            y = class_numbers(y, classes)
        require_two_classes(classes)

        pairwise = tags_of(estimator).input_tags.pairwise
        X = as_rows(X, pairwise=pairwise)
        if num_samples(X) != len(y) or not len(y):
            raise ValueError(
                "X and y must have the same, non-zero length; found inconsistent "
                f"numbers of samples: {num_samples(X)} and {len(y)}."
            )
        weights = (
            None if sample_weight is None else check_weights(sample_weight, len(y))
        )
        routed = Routed({}, {}, None, {}, {})
        if method is not None:
            if pairwise and X.shape[0] != X.shape[1]:
                raise ValueError(
                    f"A precomputed X must be square; got shape {X.shape}."
                )
            routed = route(model, estimator, method, weights, params)
        # Weights may also come under an alias, or a pipeline step's prefix.
        name = routed.weight_param or "sample_weight"
        if routed.estimator.get(name) is not None:
            routed.estimator[name] = check_weights(routed.estimator[name], len(y))
            weights = routed.estimator[name] if weights is None else weights
        counts = None if weights is None else as_counts(weights)
        kinds = getattr(table_reader_in(estimator), "feature_kinds", None)
        return cls(X, y, classes, counts, routed, pairwise, kinds)

    @property
    def weights(self) -> FloatArray:
        if self.sample_weight is None:
            return np.ones(len(self.y))
        return self.sample_weight

    def class_totals(self, rows: IntArray | slice = slice(None)) -> FloatArray:
        totals = np.bincount(self.y[rows], self.weights[rows], len(self.classes))
        return totals.astype(np.float64)

    def rows_to_fit(self, rows: IntArray | None = None) -> IntArray:
        """Those of the rows, by default of all, that have weight. No others count."""
        if rows is None:
            return np.flatnonzero(self.weights)
        return rows[self.weights[rows] > 0]

    def without_weightless_rows(self) -> tuple[Self, Callable[[IntArray], IntArray]]:
        """The data of ``rows_to_fit``, and what gives some rows their numbers in it."""
        rows, places = self.rows_to_fit(), np.full(len(self.y), -1)
        places[rows] = np.arange(len(rows))
        return self.take(rows), lambda some: places[some][places[some] >= 0]

    def take(self, rows: IntArray) -> Self:
        """The data of some rows. Validation sets stay whole."""
        params = self.params
        whole = validation_keys(params.keywords)

        def cut(values: dict[str, Any]) -> dict[str, Any]:
            return {
                k: v if k in whole else self.cut(v, rows) for k, v in values.items()
            }

        return replace(
            self,
            X=self.X_at(rows),
            y=self.y[rows],
            features=None,
            sample_weight=self.cut(self.sample_weight, rows),
            params=params._replace(
                estimator=cut(params.estimator),
                splitter=cut(params.splitter),
                final_estimator=cut(params.final_estimator),
            ),
        )

    def X_at(self, rows: IntArray) -> Rows:
        """What an estimator is fitted on; a kernel is cut along both axes."""
        if len(rows) == len(self.y) and np.array_equal(rows, np.arange(len(rows))):
            return protected(self.X)
        return self.X[np.ix_(rows, rows)] if self.pairwise else take_rows(self.X, rows)

    def params_at(
        self, rows: IntArray, known: IntArray, labels: NDArray[Any]
    ) -> dict[str, Any]:
        """The fit parameters of an estimator that is fitted on ``rows``.

        It sees only the ``known`` classes, and knows class j as ``labels[j]``.
        """
        params = self.params.estimator
        recoded = recode_validation_sets(
            params, self.params.keywords, Relabelling(self.classes, known, labels)
        )
        return recoded | {
            name: self.cut(value, rows)
            for name, value in params.items()
            if name not in recoded
        }

    def cut(self, value: Any, rows: IntArray) -> Any:
        """A parameter's entries for the rows, if it has one for each row."""
        is_array = sparse.issparse(value) or hasattr(value, "__len__")
        if not is_array or isinstance(value, str | bytes | Mapping | set):
            return value
        if getattr(value, "shape", None) == () or num_samples(value) != len(self.y):
            return value
        return take_rows(as_rows(value, pairwise=False), rows)
