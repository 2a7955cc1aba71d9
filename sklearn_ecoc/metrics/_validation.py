"""Check the labels, lengths and weights that every metric takes."""

import numpy as np
from numpy.typing import ArrayLike

from .._inputs.classes.labels import encode_labels, label_keys, listed
from .._inputs.weights import check_weights
from .._runtime.types import FloatArray, Value

# A matrix over the pairs of so many classes takes 800 MB.
MAX_CLASSES = 10_000


def check_same_length(**lengths: int) -> None:
    if len(set(lengths.values())) > 1:
        found = " and ".join(f"{name} has {n}" for name, n in lengths.items())
        raise ValueError(
            f"The numbers of samples differ: {found}. Pass one row for each sample."
        )


def check_relative_weights(
    sample_weight: ArrayLike | None, n_samples: int
) -> FloatArray:
    """Weights scaled to at most 1, so that their products stay in range."""
    weights = check_weights(sample_weight, n_samples)
    return weights / weights.max()


def check_class_list(labels: ArrayLike) -> list[Value]:
    """The ``labels`` parameter as a list of distinct classes, in the order given."""
    classes, numbers = encode_labels(labels, "labels")
    if (repeated := classes[np.bincount(numbers) > 1]).size:
        raise ValueError(f"labels repeats {listed(repeated)}. Name each class once.")
    return label_keys(classes[numbers])
