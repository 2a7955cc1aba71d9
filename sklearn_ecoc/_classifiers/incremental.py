"""Warm starts and batches, for the decoders that learn nothing but the columns."""

import pickle
import warnings
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from .._columns.fingerprints import fingerprints
from .._columns.fit import refit_columns, update_columns
from .._columns.problems import BinaryProblems
from .._inputs.classes.labels import encode_labels, listed
from .._inputs.frames.cells import category_order
from .._inputs.frames.rows import check_features, record_features
from .._inputs.training_data import TrainingData
from .._runtime.options import check_flag
from .._runtime.types import IntArray, Labels, Rows


class IncrementalMixin:
    """Gives a ``CodeClassifier`` a warm start, and its estimator's ``partial_fit``."""

    __metadata_request__partial_fit: ClassVar = {"sample_weight": True}

    def _learn(
        self: Any, data: TrainingData, y: Labels, earlier: dict[str, Any]
    ) -> None:
        check_flag("warm_start", self.warm_start)
        self._choose_code(data, category_order(y))
        problems = BinaryProblems(self.estimator, data, self._code_, self._seeds_)
        self._fingerprints_ = self._fingerprint(problems) if self.warm_start else None
        sources = _find(self._fingerprints_, earlier.get("_fingerprints_"))
        self.n_reused_columns_ = int(np.count_nonzero(sources >= 0))
        if self.n_reused_columns_:
            store = earlier["_columns_"].store
            self._columns_ = refit_columns(
                store, sources, problems, self.n_jobs, self.verbose
            )
        else:
            self._fit(problems)

    def _fingerprint(self: Any, problems: BinaryProblems) -> Any:
        # A generator has moved on at every fit, so only a number can stay the same.
        has_seed = self._seeds_ and isinstance(self.random_state, Integral)
        try:
            return fingerprints(problems, int(self.random_state) if has_seed else None)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            warnings.warn(
                "warm_start cannot tell what has changed, so all columns are fitted: "
                f"{error}",
                UserWarning,
                stacklevel=4,
            )
            return None

    @available_if(lambda self: hasattr(self.estimator, "partial_fit"))
    def partial_fit(
        self: Any,
        X: Rows,
        y: Labels,
        classes: Labels | None = None,
        sample_weight: ArrayLike | None = None,
        **params: Any,
    ) -> Any:
        """Learn from one batch, if the estimator has ``partial_fit``.

        A batch may lack any of the classes. A column that has had no rows yet has
        margin 0, and a class that has had none is not predicted.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Anything that the estimator takes.
        y : array-like of shape (n_samples,)
            The batch's labels.
        classes : array-like of shape (n_classes,), default=None
            All the labels that will ever occur. The first call needs them.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights.
        **params : dict
            Parameters for the estimator's ``partial_fit``, as in :meth:`fit`.

        Returns
        -------
        self : object
            The updated classifier. A call that fails leaves it as it was.
        """
        is_first = not self.__sklearn_is_fitted__()
        with self._fitting(afresh=is_first):
            known = self._all_classes(classes)
            data = self._check_data("partial_fit", X, y, sample_weight, params, known)
            if is_first:
                self._keep_classes(data)
                self.n_reused_columns_ = 0
                self._choose_code(data, category_order(classes) or category_order(y))
            else:
                check_features(self, data.X)
                self._has_weight_ = self._has_weight_ | (data.class_totals() > 0)
            self._fingerprints_ = None
            problems = BinaryProblems(
                self.estimator, data, self._code_, self._seeds_, incremental=True
            )
            self._columns_ = update_columns(
                None if is_first else self._columns_,
                problems,
                self.n_jobs,
                self.verbose,
            )
            if is_first:
                record_features(self, data.X, iter(self._columns_.store))
        return self

    def _all_classes(self, classes: Labels) -> Any:
        known = getattr(self, "classes_", None)
        if classes is None:
            if known is None:
                raise ValueError(
                    "classes must be passed on the first call to partial_fit."
                )
            return known
        given, _ = encode_labels(classes, "classes")
        if known is not None and not np.array_equal(given, known):
            raise ValueError(
                f"classes={listed(given)} is not the same as the classes fitted so "
                f"far, {listed(known)}."
            )
        return given


def _find(wanted: Any, known: Any) -> IntArray:
    """Each wanted fingerprint's position among the known ones, or -1."""
    if wanted is None or known is None:
        return np.empty(0, np.intp)
    positions = {line.tobytes(): position for position, line in enumerate(known)}
    return np.array([positions.get(line.tobytes(), -1) for line in wanted], np.intp)
