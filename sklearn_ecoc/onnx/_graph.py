"""Write formulas as ONNX nodes. They work in double precision, as the package does."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._runtime.ranges import Bound

#: The name of a tensor in the graph.
Tensor: TypeAlias = str

# ONNX's numbers for its element types.
FLOAT, DOUBLE = 1, 11
_LEAST_OPSET = 13


class Graph:
    """Adds the nodes of one of skl2onnx's operators, whose input is ``X``."""

    def __init__(self, scope: Any, operator: Any, container: Any) -> None:
        if container.target_opset < _LEAST_OPSET:
            raise ValueError(
                f"target_opset must be at least {_LEAST_OPSET}; got "
                f"{container.target_opset}."
            )
        self.scope, self.container = scope, container
        #: skl2onnx's variables: one matrix, or one for each column of a frame.
        self.inputs = list(operator.inputs)
        self._name = type(operator.raw_operator).__name__

    @property
    def X(self) -> Any:
        if len(self.inputs) != 1:
            raise ValueError(
                f"{self._name} takes one input tensor; got {len(self.inputs)}. Join "
                "them with a ColumnTransformer."
            )
        return self.inputs[0]

    def __call__(self, operation: str, *inputs: Any, **attributes: Any) -> Tensor:
        """Add a node. An input that is not a tensor's name becomes a constant."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        output = self.scope.get_unique_variable_name(operation.lower())
        self.add_node(operation, names, output, **attributes)
        return output

    def add_node(
        self, operation: str, inputs: list[Tensor], output: Tensor, **attributes: Any
    ) -> None:
        name = self.scope.get_unique_operator_name(operation)
        self.container.add_node(operation, inputs, output, name=name, **attributes)

    def constant(self, values: ArrayLike) -> Tensor:
        from onnx.numpy_helper import from_array

        name = self.scope.get_unique_variable_name("constant")
        tensor = from_array(np.asarray(values), name)
        # skl2onnx would copy a ready tensor as raw data, which strings cannot be.
        shape, content = list(tensor.dims), list(tensor.string_data) or tensor
        self.container.add_initializer(name, tensor.data_type, shape, content)
        return name

    def reduce(self, how: str, values: Tensor, axis: int, keep: bool = False) -> Tensor:
        if how == "Sum" or self.container.target_opset >= 18:
            return self(f"Reduce{how}", values, [axis], keepdims=int(keep))
        return self(f"Reduce{how}", values, axes=[axis], keepdims=int(keep))

    def take(self, values: Tensor, columns: ArrayLike) -> Tensor:
        return self("Gather", values, np.asarray(columns, np.int64), axis=1)

    def spread(self, values: Tensor, places: Any, others: NDArray[np.number]) -> Tensor:
        """Put the columns in their places, and the constant others in the rest."""
        if np.array_equal(places, np.arange(len(others))):
            return values
        is_placed = np.isin(np.arange(len(others)), places)
        sources = np.zeros(len(others), np.int64)
        sources[places] = np.arange(len(places))
        return self.where(is_placed, self.take(values, sources), others.astype(float))

    def where(
        self,
        condition: Tensor | ArrayLike,
        chosen: Tensor | ArrayLike,
        other: Tensor | ArrayLike,
    ) -> Tensor:
        return self("Where", condition, chosen, other)

    def clip(self, values: Tensor, limit: float) -> Tensor:
        return self("Min", self("Max", values, -limit), limit)

    def log1p(self, values: Tensor) -> Tensor:
        return self("Log", self("Add", values, 1.0))

    def excess(self, values: Tensor, limit: float) -> Tensor:
        """log(1 + the part of each size that lies beyond the limit)."""
        beyond = self("Sub", self("Abs", values), limit)
        return self.log1p(self("Max", beyond, 0.0))

    def softplus(self, values: Tensor) -> Tensor:
        rest = self.log1p(self("Exp", self("Neg", self("Abs", values))))
        return self("Add", self("Max", values, 0.0), rest)

    def soft_limit(self, values: Tensor, limit: float) -> Tensor:
        ratio = self("Max", self("Div", self("Abs", values), limit), 1.0)
        growth = self("Add", self("Log", ratio), 1.0)
        return self("Mul", self.clip(values, limit), growth)

    def bounded(self, values: Tensor, bound: Bound) -> Tensor:
        start = bound.limit - bound.room
        gaps = self("Div", bound.room, self("Add", self.excess(values, start), 1.0))
        far = self("Mul", self("Sign", values), self("Sub", bound.room, gaps))
        return self("Add", self.clip(values, start), far)


class RefusalError(NotImplementedError):
    """Ours, which holds in any precision. skl2onnx may refuse float64 alone."""


def refusal(what: str, advice: str = "") -> RefusalError:
    return RefusalError(f"{what} cannot be converted to ONNX. {advice}".strip())
