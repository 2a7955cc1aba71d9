"""The code of classes that have an order."""

from collections import Counter
from collections.abc import Iterable, Set
from typing import Any

from .._runtime.types import CodeBook, Value
from ._make import make_code


def ordinal_code(order: Iterable[Any]) -> dict[Value, CodeBook]:
    """Build the code of ordered classes.

    Column j sets the first j + 1 classes (-1) against those after them (+1).

    Parameters
    ----------
    order : list of labels
        Two or more labels from lowest to highest, each named once.

    Returns
    -------
    code : dict
        Each label's code word, to pass as a classifier's ``code``.

    See Also
    --------
    tree_code : The same for a hierarchy of classes.

    Examples
    --------
    >>> from sklearn_ecoc.codes import ordinal_code
    >>> for label, word in ordinal_code(["low", "medium", "high"]).items():
    ...     print(label, word.tolist())
    low [-1, -1]
    medium [1, -1]
    high [1, 1]
    """
    if isinstance(order, str | bytes | Set) or not isinstance(order, Iterable):
        raise TypeError(
            "order must be a list of labels, such as ['low', 'medium', 'high']; got "
            f"{type(order).__name__}."
        )
    labels = list(order)
    if repeated := [label for label, n in Counter(labels).items() if n > 1]:
        raise ValueError(
            f"order repeats the labels {repeated[:10]}. Name each class once."
        )
    if len(labels) < 2:
        raise ValueError(f"order needs two or more labels; got {labels}.")
    return dict(zip(labels, make_code("ordinal", len(labels)), strict=True))
