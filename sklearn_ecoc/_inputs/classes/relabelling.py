"""What an inner estimator calls the user's classes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._runtime.types import IntArray
from .labels import label_keys, listed, renumbering_hint


class Relabelling(NamedTuple):
    """An estimator sees only the ``known`` classes, and class j as ``labels[j]``.

    In a column, all the classes on one side share a label.
    """

    classes: NDArray[Any]
    known: IntArray
    labels: NDArray[Any]

    def can_express(self, values: NDArray[Any]) -> bool:
        """Whether classes that share a label have the same one of these values."""
        labels = self.labels[self.known].tolist()
        pairs = zip(labels, values[self.known].tolist(), strict=True)
        return len(set(pairs)) == len(set(labels))

    def by_label(self, name: str, values: NDArray[Any], advice: str) -> dict[Any, Any]:
        """From a value for each class to one for each label, in the labels' order."""
        if not self.can_express(values):
            raise ValueError(
                f"{name} differs among the classes on one side of a column, which "
                f"the estimator cannot tell apart. Use code='ovo', or {advice}."
            )
        labels, first = np.unique(self.labels[self.known], return_index=True)
        values = values[self.known[first]]
        return dict(zip(labels.tolist(), values.tolist(), strict=True))


def per_class(
    name: str, table: Mapping[Any, Any], classes: NDArray[Any], default: Any
) -> NDArray[Any]:
    """A dict's value for each class."""
    labels = label_keys(classes)
    table = dict(zip(label_keys(table), table.values(), strict=True))
    # As in scikit-learn, spare keys are fine once every class has one.
    known = set(labels)
    unknown = [key for key in table if key not in known]
    if unknown and not known <= table.keys():
        raise ValueError(
            f"The keys of {name} must be the classes of y, {listed(labels)}; got "
            f"{listed(unknown)}.{renumbering_hint(classes, table)}"
        )
    return np.array([table.get(label, default) for label in labels])
