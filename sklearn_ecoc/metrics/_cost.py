"""The mean cost of decisions."""

import numpy as np
from numpy.typing import ArrayLike

from .._inputs.classes.costs import read_costs
from .._inputs.classes.labels import (
    encode_labels,
    encode_together,
    find_labels,
    label_keys,
    listed,
)
from .._inputs.classes.tables import class_positions, read_table
from .._inputs.frames.cells import MISSING, category_order
from .._inputs.weights import check_weights
from .._runtime.types import CostSpec, Labels, Value
from ._validation import check_same_length


def mean_cost(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    cost_matrix: CostSpec,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Compute the mean cost of the predicted classes, or of other actions.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        True classes.
    y_pred : array-like of shape (n_samples,)
        Predicted classes or actions, such as a reject label.
    cost_matrix : array-like, frame, dict of dicts or str
        A row for each true class and a column for each action: a square array, a pandas
        frame, or ``{true: {action: cost}}``. Only the last two can have actions that
        are not classes. "absolute" and "squared" are distances between the values of
        numbers, or the ranks of an ordered categorical. Each sample has its own costs
        in an array (n_samples, n_classes, n_classes), or in a dict of dicts whose cells
        are numbers or vectors.
    labels : array-like of shape (n_classes,), default=None
        The classes in the order of an array's rows. By default those of `y_true` or, if
        they are too few, of both vectors, sorted. An array needs them if `y_true`
        states another order.
    sample_weight : array-like of shape (n_samples,), default=None
        Non-negative weights.

    Returns
    -------
    cost : float
        Less is better.

    See Also
    --------
    CostScorer : This cost, negated, for searches and cross-validation.

    Examples
    --------
    >>> from sklearn_ecoc.metrics import mean_cost
    >>> costs = {"ok": {"ok": 0, "bad": 2, "ask": 1}}
    >>> costs["bad"] = {"ok": 9, "bad": 0, "ask": 1}
    >>> mean_cost(["ok", "bad", "bad", "bad"], ["ok", "ok", "ask", "bad"], costs)
    2.5
    """
    order = category_order(y_true) or category_order(y_pred)
    if labels is not None and not isinstance(cost_matrix, str):
        order = None  # The labels say which order an array is in.
    return average_cost(
        y_true, y_pred, cost_matrix, labels, order, sample_weight, by_row=True
    )


def average_cost(
    y_true: Labels,
    y_pred: Labels,
    cost_matrix: CostSpec,
    labels: Labels,
    order: list[Value] | None,
    sample_weight: ArrayLike | None,
    *,
    by_row: bool,
) -> float:
    """The mean cost. With ``by_row``, each sample may have its own table."""
    true, true_numbers = encode_labels(y_true, "y_true")
    predicted, predicted_numbers = encode_labels(y_pred, "y_pred")
    check_same_length(y_true=len(true_numbers), y_pred=len(predicted_numbers))
    n_samples = len(true_numbers)

    table = read_table(cost_matrix, "cost_matrix")
    if isinstance(cost_matrix, str) and labels is not None:
        # Any true class has a distance, but a reject label has none.
        classes, _ = encode_together(y_true=true, labels=labels)
    elif table is None and labels is not None:
        given, numbers = encode_labels(labels, "labels")
        classes = given[numbers]
    elif table is None and np.shape(cost_matrix)[-1:] == true.shape:
        classes = true
    else:
        classes, _ = encode_together(y_true=true, y_pred=predicted)
        if table is not None:
            is_class = find_labels(classes, table.rows) != MISSING
            classes = classes[is_class | (find_labels(classes, true) != MISSING)]
    costs, actions = read_costs(
        cost_matrix, classes, order, n_samples if by_row else None
    )

    rows = class_positions(label_keys(classes), true, "labels of cost_matrix")
    columns = find_labels(predicted, actions)
    if MISSING in columns:
        raise ValueError(
            "cost_matrix has no cost for the predicted labels "
            f"{listed(predicted[columns == MISSING])}. "
            "Pass a frame or a dict of dicts with a column for each."
        )
    tables = np.broadcast_to(costs, (n_samples, *costs.shape[-2:]))
    paid = tables[np.arange(n_samples), rows[true_numbers], columns[predicted_numbers]]
    return float(np.average(paid, weights=check_weights(sample_weight, n_samples)))
