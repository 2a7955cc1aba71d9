"""The views of a feature, and those of all features side by side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._runtime.types import BoolArray, FloatArray, IntArray, Matrix, Sparse

#: A dense matrix has an indicator for so many of a category's commonest levels.
N_INDICATORS = 32
_DTYPES = {"numbers": np.float64, "codes": np.int32, "texts": object}


class Views(NamedTuple):
    """The readings of one feature. Each has an entry for each row."""

    numbers: Sequence[FloatArray] = ()
    codes: Sequence[IntArray] = ()
    texts: Sequence[NDArray[np.object_]] = ()
    is_gap: BoolArray | bool = False
    is_new: BoolArray | bool = False
    """Whether a row has a level that too few training rows had."""
    is_vector: bool = False

    def of_row(self, row: int) -> "Views":
        return Views(
            [view[[row]] for view in self.numbers],
            [view[[row]] for view in self.codes],
            [view[[row]] for view in self.texts],
        )


@dataclass
class Table:
    """The features of some rows, by how they are learned from."""

    numbers: FloatArray
    """With NaN for a gap."""
    codes: IntArray
    """Levels, and the often repeated values of texts."""
    texts: NDArray[np.object_]
    sparse_numbers: Sparse
    owners: dict[str, IntArray]
    """For the first three, the position in X of the feature behind each column."""
    vectors: list[int]
    """The positions of the features whose numbers form a vector."""
    _encoded: dict[int, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, features: Mapping[int, Views], n_rows: int) -> Self:
        """From each feature's position and views."""
        parts, owners = [], dict[str, IntArray]()
        for name, dtype in _DTYPES.items():
            own = [getattr(views, name) for views in features.values()]
            columns = [column for each in own for column in each]
            parts.append(np.array(columns, dtype).reshape(-1, n_rows).T)
            owners[name] = np.array([*features], np.intp).repeat([*map(len, own)])
        vectors = [at for at, views in features.items() if views.is_vector]
        return cls(parts[0], parts[1], parts[2], np.empty((n_rows, 0)), owners, vectors)

    @property
    def views(self) -> set[str]:
        """What it holds. The often repeated values of texts do not count as levels."""
        counts = {
            "dense numbers": self.numbers.shape[1],
            "levels": len({*self.owners["codes"]} - {*self.owners["texts"]}),
            "texts": self.texts.shape[1],
            "vectors": len(self.vectors),
            "sparse numbers": self.sparse_numbers.shape[1],
        }
        return {view for view, count in counts.items() if count}

    @property
    def is_sparse(self) -> bool:
        """Whether a dense matrix of moderate width would lose some of it."""
        has_many_levels = bool((self.codes > N_INDICATORS).any())
        return has_many_levels or bool(self.views & {"texts", "sparse numbers"})

    def encoded(self, encode: Callable[["Table"], Matrix]) -> Any:
        """The encoder's matrix, which is made once for all members that share it."""
        if id(encode) not in self._encoded:
            self._encoded[id(encode)] = encode(self)
        return self._encoded[id(encode)]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: IntArray | slice) -> Self:
        parts = {n: getattr(self, n)[rows] for n in (*_DTYPES, "sparse_numbers")}
        return replace(self, **parts)
