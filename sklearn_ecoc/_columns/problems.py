"""The binary problems that a code makes of some training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context

from .._inputs.classes.labels import listed
from .._inputs.classes.relabelling import Relabelling
from .._inputs.training_data import TrainingData
from .._inputs.wrapped.class_params import ClassParams
from .._inputs.wrapped.estimators import params_named, tags_of, unfitted_copy
from .._runtime.types import Estimator, IntArray
from ..codes._code import Code


@dataclass
class BinaryProblems:
    """What to fit: an estimator, a code, and the ``rows`` to use (all, by default).

    Each row of the code stands for a group of training rows: a class, unless the
    ``groups`` are given, as for sub-classes.

    Only the ``trained`` columns get an estimator: those with weight on both sides,
    or on either if the fit is ``incremental``. The others are ``constants``.
    A warm start asks for ``only`` some of them.
    """

    estimator: Estimator
    data: TrainingData
    code: Code
    seeds: dict[str, IntArray]
    rows: IntArray | None = None
    groups: list[IntArray] | None = None
    only: IntArray | None = None
    incremental: bool = False
    needs_probabilities: bool = False

    def __post_init__(self) -> None:
        estimator, data, entries = self.estimator, self.data, self.code.entries
        self.is_regressor = tags_of(estimator).estimator_type == "regressor"
        self._class_params = ClassParams(estimator, data.classes)
        self.class_weights = self._class_params.weights
        # One fit checks the estimator's parameters for all columns, unless it is a
        # search, which needs those checks to weed out its candidates.
        self._is_checked_once = not params_named(estimator, "estimator")
        self._is_checked = False

        if self.groups is None:
            rows = data.rows_to_fit(self.rows)
            self.group_sizes = np.bincount(data.y[rows], minlength=len(data.classes))
            self.grouped_rows = rows[np.argsort(data.y[rows], kind="stable")]
        else:
            self.group_sizes = np.array(list(map(len, self.groups)))
            self.grouped_rows = np.concatenate(self.groups)
        self.group_starts = np.cumsum(self.group_sizes) - self.group_sizes

        has_weight = self.group_sizes > 0
        positive, negative = has_weight @ (entries > 0), has_weight @ (entries < 0)
        usable = positive | negative if self.incremental else positive & negative
        self.n_trainable = np.count_nonzero(usable)
        self.trained = np.flatnonzero(usable) if self.only is None else self.only
        self.constants = positive.astype(np.int8) - negative

    @property
    def row_groups(self) -> IntArray:
        """The group of each of the ``grouped_rows``."""
        return np.repeat(np.arange(len(self.group_sizes)), self.group_sizes)

    def group_rows(self, group: int) -> IntArray:
        start = self.group_starts[group]
        return self.grouped_rows[start : start + self.group_sizes[group]]

    def column_rows(self, column: int) -> IntArray:
        members, _ = self.code.members(column)
        return np.sort(np.concatenate([self.group_rows(j) for j in members]))

    def column_inputs(
        self, column: int
    ) -> tuple[IntArray, Any, dict[str, Any], dict[str, Any]]:
        """A column's rows, its y, its recoded parameters and its fit parameters."""
        groups, signs = self.code.members(column)
        members, rows = self.code.row_classes[groups], self.column_rows(column)
        labels = np.zeros(len(self.data.classes), dtype=np.intp)
        labels[members] = signs > 0
        params = self.data.params_at(rows, members, labels)
        recoded = self._recode(
            Relabelling(self.data.classes, members, labels), rows, params
        )
        y = labels[self.data.y[rows]].astype(float if self.is_regressor else int)
        return rows, y, recoded, params

    def fit_column(
        self, column: int, previous: Estimator | None = None, method: str = "fit"
    ) -> Estimator:
        """Call ``method`` on a new estimator, or on a ``previous`` one."""
        try:
            rows, y, recoded, params = self.column_inputs(column)
            recoded |= {name: int(seeds[column]) for name, seeds in self.seeds.items()}
            if method == "partial_fit" and not self.is_regressor:
                params["classes"] = np.array([0, 1])

            model = previous
            if model is None:
                model = unfitted_copy(self.estimator, recoded)
            with config_context(skip_parameter_validation=self._is_checked or None):
                getattr(model, method)(self.data.X_at(rows), y, **params)
            self._is_checked = self._is_checked_once
        except Exception as error:
            groups, signs = self.code.members(column)
            members = self.code.row_classes[groups]
            positive, negative = (
                self.data.classes[members[signs == s]] for s in (1, -1)
            )
            error.add_note(
                f"Raised while fitting column {column}: {listed(positive)} against "
                f"{listed(negative)}."
            )
            raise
        return model

    def _recode(
        self, relabelling: Relabelling, rows: IntArray, fit_params: dict[str, Any]
    ) -> dict[str, Any]:
        """The estimator's parameters that name classes, put in a column's terms.

        Class weights that differ within a side go into ``fit_params`` instead, if
        the sample weights reach the estimator that holds them.
        """
        weight_param, moved = self.data.params.weight_param, []
        for name, weights in self.class_weights.items():
            param = name.removesuffix(name.rpartition("__")[2]) + "sample_weight"
            if param == weight_param and not relabelling.can_express(weights):
                given = fit_params.get(param)
                fit_params[param] = weights[self.data.y[rows]] * (
                    1 if given is None else given
                )
                moved.append(name)
        return self._class_params.recoded(relabelling, cleared=moved)
