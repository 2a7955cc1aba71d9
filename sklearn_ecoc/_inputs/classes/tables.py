"""Read tables that are labelled by class, such as codes and cost matrices.

Such a table may name classes that a fit has not seen, as happens in a fold. It may not
lack one that the fit has seen.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._runtime.types import IntArray, Value
from ..frames.cells import MISSING
from ..frames.headers import column_names, row_names
from .labels import find_labels, label_keys, listed, renumbering_hint


class ClassTable(NamedTuple):
    """A table's cells, with the labels of its rows and, if it has any, its columns.

    Where a dict of dicts holds vectors, they lie along a third axis of the cells.
    """

    cells: NDArray[Any]
    rows: list[Any]
    columns: list[Any] | None


def read_table(table: Any, name: str) -> ClassTable | None:
    """Read a pandas frame, or a dict of sequences or of dicts, a row for each key.

    Anything else has no labelled rows, and gives None.
    """
    if (labels := row_names(table)) is not None:
        return ClassTable(np.asarray(table), labels, column_names(table))
    if not isinstance(table, Mapping):
        return None

    rows: dict[Any, Any] = {
        label: dict(row) if hasattr(row, "keys") else row
        for label, row in table.items()
    }
    columns = None
    if all(isinstance(row, dict) for row in rows.values()):
        columns = list(dict.fromkeys(key for row in rows.values() for key in row))
        for label, row in rows.items():
            if missing := [key for key in columns if key not in row]:
                raise ValueError(
                    f"Row {label!r} of {name} lacks {listed(missing)}, which other "
                    "rows have. Give every row a value for every column."
                )
            rows[label] = [row[key] for key in columns]
        cells = [cell for row in rows.values() for cell in row]
        if vectors := {np.shape(c) for c in cells if hasattr(c, "__len__")} - {()}:
            if [len(shape) for shape in vectors] != [1]:
                raise ValueError(
                    f"The cells of {name} must be numbers, or vectors of one length; "
                    f"got the shapes {listed(sorted(vectors))}."
                )
            stacked = np.reshape(
                np.broadcast_arrays(*cells), (len(rows), len(columns), -1)
            )
            return ClassTable(stacked, list(rows), columns)
    shapes = {np.shape(row) for row in rows.values()}
    if [len(shape) for shape in shapes] != [1]:
        raise ValueError(
            f"{name} must map each class to a row, and the rows must be all dicts or "
            f"all sequences of one length; got the shapes {listed(sorted(shapes))}."
        )
    return ClassTable(np.array(list(rows.values())), list(rows), columns)


def check_unlabelled(
    name: str, classes: NDArray[Any], order: list[Value] | None, advice: str
) -> None:
    """Refuse an array by class, if it may follow y's ``order`` and not ``classes``."""
    if order is None:
        return
    ranks = find_labels(classes, order)
    if (np.diff(ranks[ranks != MISSING]) < 0).any():
        raise ValueError(
            f"{name} has no labels, so it could be in the order that y states, "
            f"{listed(order)}, or in that of classes_, {listed(classes)}. {advice}"
        )


def class_positions(labels: list[Value], classes: NDArray[Any], name: str) -> IntArray:
    """Where each class is among the labels of ``name``, a table's rows or columns."""
    if repeated := [key for key, n in Counter(label_keys(labels)).items() if n > 1]:
        raise ValueError(f"The {name} repeat the labels {listed(repeated)}.")
    positions = find_labels(classes, labels)
    if MISSING in positions:
        raise ValueError(
            f"The {name} must be indexed by the classes, but lack "
            f"{listed(classes[positions == MISSING])}; got {listed(labels)}."
            f"{renumbering_hint(classes, labels)}"
        )
    return positions


def two_sided_columns(words: NDArray[Any]) -> NDArray[Any]:
    """Some of a code's words, without the columns that need another class's."""
    return words[:, (words > 0).any(axis=0) & (words < 0).any(axis=0)]
