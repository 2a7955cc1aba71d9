"""What the displays share. matplotlib is imported only when something is drawn."""

import math
from typing import TYPE_CHECKING, Any

from .._runtime.types import Labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From the palette of Okabe and Ito, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
# Users' labels are never formulas.
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}

_INCHES_PER_LABEL = 0.11


def pyplot() -> Any:
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise ImportError(
            "The displays need matplotlib. Install it with: pip install matplotlib"
        ) from error
    return plt


def new_axes(width: float, height: float) -> "Axes":
    return pyplot().subplots(figsize=(width, height), layout="constrained")[1]


def room_for_labels(n_labels: int) -> float:
    """The inches of figure that a list of class labels needs."""
    return min(max(3.5, 1.5 + 1.4 * _INCHES_PER_LABEL * n_labels), 17.0)


def label_classes(axis: Any, labels: Labels) -> None:
    """Name the classes along an axis, in smaller type and then more sparsely."""
    box, is_x = axis.axes.bbox, axis.axis_name == "x"
    inches = (box.width if is_x else box.height) / axis.figure.dpi
    step = math.ceil(_INCHES_PER_LABEL * len(labels) / inches)
    texts = [str(label) for label in labels[::step]]
    size = min(10.0, 60 * inches / len(texts))
    is_crowded = is_x and max(map(len, texts)) * size / 100 > inches / len(texts)
    axis.set_ticks(
        range(0, len(labels), step),
        texts,
        fontsize=size,
        rotation=90 if is_crowded else 0,
        **PLAIN_TEXT,
    )
