"""NumPy's functions that have no single ONNX node, or none that keeps gaps."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._runtime.types import FloatArray
from ._graph import DOUBLE, FLOAT, Graph, Tensor

INT64 = 7
# Beyond this, 1 adds nothing to a square.
_LARGE = 1e9


def clipped(g: Graph, values: Tensor, lows: ArrayLike, highs: ArrayLike) -> Tensor:
    """``np.clip``. Runtimes differ in what Min and Max make of NaN."""
    values = g.where(g("Less", values, lows), lows, values)
    return g.where(g("Greater", values, highs), highs, values)


def arcsinh(g: Graph, values: Tensor) -> Tensor:
    """onnxruntime's own Asinh takes only float32."""
    sizes = g("Abs", values)
    roots = g("Sqrt", g("Add", g("Mul", sizes, sizes), 1.0))
    logs = g.where(
        g("Greater", sizes, _LARGE),
        g("Add", g("Log", sizes), np.log(2)),
        g("Log", g("Add", sizes, roots)),
    )
    return g.where(g("Less", values, 0.0), g("Neg", logs), logs)


def as_float32(g: Graph, values: Tensor) -> Tensor:
    """Doubles with only the digits that float32 keeps."""
    return g("Cast", g("Cast", values, to=FLOAT), to=DOUBLE)


def float32_thresholds(thresholds: FloatArray) -> FloatArray:
    """Rounded down, so that they part float32 values just as they did before."""
    nearest = thresholds.astype(np.float32)
    below = np.nextafter(nearest, np.float32(-np.inf))
    return np.where(nearest > thresholds, below, nearest)


def doubles(g: Graph, values: Any) -> Tensor:
    """A constant that is stored in its own type, which may take half the room."""
    return g("Cast", values, to=DOUBLE)


def is_gap(g: Graph, values: Tensor) -> Tensor:
    return g("Not", g("Equal", values, values))


def least(g: Graph, values: Tensor, n_least: int) -> list[Tensor]:
    """Each row's least values in order, and their places; the first of equal ones."""
    outputs = [g.scope.get_unique_variable_name(name) for name in ("least", "places")]
    inputs, name = [values, g.constant([n_least])], "TopK"
    g.container.add_node(
        name, inputs, outputs, name=g.scope.get_unique_operator_name(name), largest=0
    )
    return outputs
