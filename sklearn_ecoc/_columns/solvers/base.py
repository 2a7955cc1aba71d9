"""What every solver offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_array

from ..._runtime.types import BoolArray, Estimator, FloatArray, IntArray
from ..problems import BinaryProblems
from ..stores.base import ColumnStore
from ..stores.known_params import unknown_params


class Solver(ABC):
    """Fits the trained columns of one set of problems, as the estimator would.

    Call ``obstacle`` first, and ``solve`` only if it finds none. What both need is
    a property, which is worked out when it is first read.
    """

    name: ClassVar[str]
    estimators: ClassVar[tuple[type, ...]]
    accepts_sparse: ClassVar[bool] = True

    def __init__(self, problems: BinaryProblems) -> None:
        self.problems, self.estimator = problems, problems.estimator
        self.code = problems.code.take(problems.trained)
        weights = problems.data.params.estimator.get("sample_weight")
        self.weights = np.ones(len(problems.data.y)) if weights is None else weights

    @cached_property
    def X(self) -> Any:
        accept_sparse = self.accepts_sparse and "csr"
        return check_array(self.problems.data.X, accept_sparse=accept_sparse)

    @cached_property
    def sizes(self) -> IntArray:
        """Each column's number of rows."""
        return self.problems.group_sizes @ abs(self.code.entries)

    @cached_property
    def example(self) -> Estimator:
        """A real fit, which checks the parameters and is a pattern for estimators_."""
        return self._fit_example(0)

    def obstacle(self) -> str | None:
        """Why this solver cannot match the estimator, or would gain nothing."""
        data = self.problems.data
        if self.problems.n_trainable < 3:
            return "there are fewer than three columns"
        if not self.code.shape[1]:
            return "no column is left to fit"
        if unknown := unknown_params(self.estimator):
            return f"it does not know the parameters {unknown}"
        if not self.weights.all():
            # Routing can give the estimator other weights than the classifier's own.
            return "the weights routed to the estimator include 0"
        if others := data.params.estimator.keys() - {"sample_weight"}:
            return f"it cannot use the fit parameters {sorted(others)}"
        try:
            _ = self.X
        except (TypeError, ValueError):
            # Only the estimator itself can say what to make of such an X.
            kind = "matrix" if self.accepts_sparse else "dense array"
            return f"X is not a {kind} of finite numbers"
        return self._obstacle()

    @abstractmethod
    def _obstacle(self) -> str | None:
        """The same, for the checks that are particular to this solver."""

    @abstractmethod
    def solve(self) -> tuple[ColumnStore, BoolArray]:
        """A store of all columns, and a mask of those that were solved.

        The estimator fits the others, such as ill-conditioned ones, one by one.
        """

    def _fit_example(self, index: int | np.intp) -> Estimator:
        example = self.problems.fit_column(self.problems.trained[index])
        # This column's seed and recoded class weights would be wrong for the others.
        own = [*self.problems.seeds, *self.problems.class_weights]
        return example.set_params(**dict.fromkeys(own))

    def scatters_are_small(self) -> bool:
        """Whether a d x d matrix for each class takes no more room than X twice."""
        sizes = self.problems.group_sizes
        return bool(len(sizes) * self.X.shape[1] <= 2 * sizes.sum())

    def _class_factors(
        self, members: IntArray, signs: IntArray, class_sizes: FloatArray | None = None
    ) -> FloatArray:
        """What ``class_weight`` multiplies each member's weights by; 0 for padding.

        "balanced" goes by the ``class_sizes``, by default the numbers of rows.
        """
        problems = self.problems
        class_weight = getattr(self.estimator, "class_weight", None)
        if isinstance(class_weight, Mapping):
            classes = self.code.row_classes[members]
            return np.abs(signs) * problems.class_weights["class_weight"][classes]
        if class_weight == "balanced":
            sizes = (problems.group_sizes if class_sizes is None else class_sizes)[
                members
            ]
            n_positive = np.sum(sizes * (signs > 0), axis=1, keepdims=True)
            n_negative = np.sum(sizes * (signs < 0), axis=1, keepdims=True)
            own_side = np.where(signs > 0, n_positive, n_negative)
            return np.abs(signs) * (n_positive + n_negative) / (2 * own_side)
        return np.abs(signs).astype(np.float64)
