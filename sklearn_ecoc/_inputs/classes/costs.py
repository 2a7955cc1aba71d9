"""Read a cost matrix: a row for each true class, and a column for each action."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._runtime.options import check_option
from ..._runtime.sklearn_private import num_samples
from ..._runtime.types import CostSpec, FloatArray, Rows, Value
from ..frames.cells import MISSING
from ..frames.headers import is_frame
from ..frames.rows import protected
from .labels import find_labels, kind_of, label_keys, listed
from .tables import ClassTable, check_unlabelled, class_positions, read_table

_POWERS = {"absolute": 1, "squared": 2}


class CostMatrix(NamedTuple):
    """``costs[..., i, j]`` is the cost of ``actions[j]`` for a sample of class i."""

    #: One table, or one for each sample.
    costs: FloatArray
    #: The classes in their order, and then any other actions in the user's.
    actions: list[Value]


def costs_at(cost_matrix: CostSpec, X: Rows) -> tuple[Any, int | None]:
    """What a function of X gives, and for how many samples. Other costs stay."""
    if X is None or not callable(cost_matrix):
        return cost_matrix, None
    return cost_matrix(protected(X)), num_samples(X)


def read_costs(
    cost_matrix: CostSpec,
    classes: NDArray[Any],
    order: list[Value] | None = None,
    n_samples: int | None = None,
) -> CostMatrix:
    """Read a distance's name, an array in the order of ``classes``, or a table.

    ``order`` is the one that y states, if any. Given ``n_samples``, each of so many
    samples may have its own costs.
    """
    if callable(cost_matrix):
        raise ValueError(
            "cost_matrix is a function of X, which only MinimumCostClassifier and "
            "CostScorer can call, and only in Python. Pass the costs themselves here."
        )
    if isinstance(cost_matrix, str):
        check_option("cost_matrix, if it is a name,", cost_matrix, tuple(_POWERS))
        distances = _distances(classes, order) ** _POWERS[cost_matrix]
        return CostMatrix(distances, label_keys(classes))

    table = read_table(cost_matrix, "cost_matrix")
    if table is None:
        costs, actions = _square_costs(cost_matrix, classes, order)
    else:
        costs, actions = _labelled_costs(table, classes)
    if costs.ndim == 3 and n_samples is None:
        raise ValueError(
            "cost_matrix has costs for each row, which cannot follow the rows into a "
            "fold or to new data. Give MinimumCostClassifier or CostScorer a function "
            "of X that returns them."
        )
    if costs.ndim == 3 and len(costs) != n_samples:
        raise ValueError(
            f"cost_matrix has costs for {len(costs)} rows, but there are {n_samples}."
        )
    return CostMatrix(costs, actions)


def _distances(classes: NDArray[Any], order: list[Value] | None) -> FloatArray:
    """Between the ranks of the classes in a stated order, or else their values."""
    places: NDArray[Any] = classes
    if order is not None:
        places = find_labels(classes, order)
        if MISSING in places:
            raise ValueError(
                f"The labels {listed(classes[places == MISSING])} have no distance, "
                f"since they are not among the ordered levels {listed(order)}. Add "
                "them to the levels, or pass cost_matrix as a dict of dicts."
            )
    elif kind_of(classes[0]) != "number":
        raise ValueError(
            "cost_matrix names a distance between ordered classes, but "
            f"{listed(classes)} are not numbers, and y states no order. Pass y as an "
            "ordered categorical, such as pd.Categorical(y, levels, ordered=True)."
        )
    places = places.astype(np.float64)
    return np.abs(places[:, None] - places)


def _labelled_costs(table: ClassTable, classes: NDArray[Any]) -> CostMatrix:
    """The costs of these classes, from a frame or a dict of dicts.

    A column that also labels a row is a class, and is dropped if it is not in
    ``classes``. Any other column is an action of its own, such as "ask a person".
    """
    if table.columns is None:
        raise ValueError(
            "A cost_matrix dict must label its columns too: {true: {predicted: cost}}."
        )
    rows = class_positions(table.rows, classes, "rows of cost_matrix")
    columns = class_positions(table.columns, classes, "columns of cost_matrix")
    named = set(table.rows)
    extra = {label: at for at, label in enumerate(table.columns) if label not in named}
    kept = columns.tolist() + list(extra.values())
    costs = _finite_costs(table.cells)[rows][:, kept]
    if costs.ndim == 3:
        costs = np.moveaxis(costs, 2, 0)
    return CostMatrix(costs, [*label_keys(classes), *extra])


def _square_costs(
    cost_matrix: CostSpec, classes: NDArray[Any], order: list[Value] | None
) -> CostMatrix:
    if is_frame(cost_matrix):
        raise ValueError(
            "A cost_matrix frame needs labelled rows. Pass a pandas frame, a dict of "
            "dicts, or an array in the order of classes_."
        )
    advice = "Pass a pandas frame, a dict of dicts, 'absolute' or 'squared'."
    check_unlabelled("cost_matrix", classes, order, advice)
    costs, k = _finite_costs(cost_matrix), len(classes)
    if costs.ndim > 3 or costs.shape[-2:] != (k, k):
        raise ValueError(
            f"cost_matrix must have shape {(k, k)}, a row for each true class and a "
            f"column for each predicted one; got shape {costs.shape}. If a fold may "
            "lack a class, label the costs: pass a pandas frame or a dict of dicts."
        )
    return CostMatrix(costs, label_keys(classes))


def _finite_costs(cells: Any) -> FloatArray:
    try:
        costs = np.asarray(cells, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"cost_matrix must be a table of numbers: {error}") from error
    if not np.isfinite(costs).all():
        raise ValueError("cost_matrix contains NaN or infinity; costs must be finite.")
    return costs
