"""Names for the types that recur in signatures."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import sparray, spmatrix
from sklearn.model_selection import BaseCrossValidator, BaseShuffleSplit

BoolArray: TypeAlias = NDArray[np.bool_]
FloatArray: TypeAlias = NDArray[np.floating]
IntArray: TypeAlias = NDArray[np.integer]
CodeBook: TypeAlias = NDArray[np.int8]
Sparse: TypeAlias = sparray | spmatrix
Matrix: TypeAlias = FloatArray | Sparse

CV: TypeAlias = int | str | BaseCrossValidator | BaseShuffleSplit | Iterable[Any] | None
Seed: TypeAlias = int | np.random.RandomState | None
#: A feature's name in a frame, or else its position.
Name: TypeAlias = Hashable
#: From a feature's name or position to its kind.
FeatureKinds: TypeAlias = Mapping[Any, str]

# These are taken by what they can do, and have no class in common.

#: An object with scikit-learn's methods, which need not inherit from its classes.
Estimator: TypeAlias = Any
#: X as a user gives it: an array, a sparse matrix, a frame, texts, dicts or a kernel.
Rows: TypeAlias = Any
#: y, groups or classes as a user gives them: a list, an array or any library's series.
Labels: TypeAlias = Any
#: X after a store's ``check_X``: dense or sparse numbers, as that store takes them.
Checked: TypeAlias = Any
#: What a member reads: some rows, in the form that its encoder gives them.
MemberInput: TypeAlias = Any
#: One feature of X, or y, as a pandas, polars or Arrow series or an array.
Series: TypeAlias = Any
#: One label, or what one cell of a table holds.
Value: TypeAlias = Any
#: A code's name, an array, a table with the classes as labels, or a function of X, y.
CodeSpec: TypeAlias = Any
#: A distance's name, an array, a table with the classes as labels, or a function of X.
CostSpec: TypeAlias = Any
#: A transformer of texts, or an object with ``encode(texts)``.
TextEncoder: TypeAlias = Any
