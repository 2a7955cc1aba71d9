"""Find the features of X, at fit and at prediction, and read them into a table."""

import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from .._inputs.classes.labels import listed
from .._inputs.frames.cells import as_cells, check_table, is_missing
from .._inputs.frames.headers import column_names, is_frame
from .._runtime.types import FloatArray, IntArray
from .features import FeatureReader, Kind, learn_feature
from .spellings import as_text


@dataclass
class Table:
    """The features of some rows, by how they are learned from."""

    numbers: FloatArray
    """With NaN for a gap. A date gives four."""
    codes: IntArray
    """The levels of categories, and the often repeated values of texts."""
    texts: NDArray[np.object_]
    sparse_numbers: Any

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def views(self) -> set[str]:
        """What it holds. The often repeated values of texts do not count as levels."""
        counts = {
            "dense numbers": self.numbers.shape[1],
            "levels": self.codes.shape[1] - self.texts.shape[1],
            "texts": self.texts.shape[1],
            "sparse numbers": self.sparse_numbers.shape[1],
        }
        return {view for view, count in counts.items() if count}

    def __getitem__(self, rows: Any) -> "Table":
        return Table(*(part[rows] for part in vars(self).values()))


@dataclass
class TableReader:
    features: list[FeatureReader]
    """Empty for sparse X, whose features are all numbers."""
    n_features: int
    has_names: bool
    order: list[int]
    """The positions of the features that are used, in the order of a ``Table``."""

    @classmethod
    def learn(cls, X: Any, y: IntArray) -> Self:
        if sparse.issparse(X):
            return cls([], _check_sparse(X).shape[1], False, [])
        X, is_text = _as_table(X)
        names = column_names(X) or range(X.shape[1])
        features = [
            learn_feature(name, _series(X, name), y, is_text=is_text) for name in names
        ]
        used = [at for at, feature in enumerate(features) if feature.kind != "ignored"]
        if not used:
            raise ValueError(
                f"X has no usable feature: each of {listed(names)} is constant, empty, "
                "a row number, or an id with a different value in nearly every row."
            )
        # By their contents, so that random trees do not depend on the order in X.
        used.sort(key=lambda at: _signature(features[at], _series(X, names[at])))
        return cls(features, len(features), is_frame(X), used)

    @property
    def kinds(self) -> dict[Any, Kind]:
        if not self.features:
            return dict.fromkeys(range(self.n_features), "number")
        return {feature.name: feature.kind for feature in self.features}

    def read(self, X: Any) -> Table:
        if not self.features:
            X = _check_sparse(X)
            self._check_width(X)
            nothing = np.empty((X.shape[0], 0))
            return Table(nothing, nothing.astype(int), nothing.astype(object), X)

        X = _as_table(X.toarray() if sparse.issparse(X) else X)[0]
        keys, n = self._keys(X), X.shape[0]
        numbers, codes, texts = [], [], []
        for at in self.order:
            feature, series = self.features[at], _series(X, keys[at])
            if feature.kind == "number":
                numbers.append(feature.numbers(series))
            elif feature.kind == "date":
                numbers += _parts_of_dates(feature.numbers(series))
            elif feature.levels:
                codes.append(feature.codes(series))
            if feature.kind == "text":
                texts.append(feature.texts(series))
        parts = ((numbers, np.float64), (codes, np.int32), (texts, object))
        dense = [np.array(part, dtype).reshape(-1, n).T for part, dtype in parts]
        return Table(dense[0], dense[1], dense[2], np.empty((n, 0)))

    def typical_row(self) -> tuple[list[NDArray[Any]], list[IntArray]]:
        """A typical row's numbers, codes and texts, and the feature behind each."""
        numbers: list[tuple[Any, int]] = []
        codes, texts = [], []
        for at in self.order:
            feature = self.features[at]
            if feature.kind == "number":
                numbers.append((feature.typical, at))
            elif feature.kind == "date":
                parts = _parts_of_dates(np.array([feature.typical]))
                numbers += [(part[0], at) for part in parts]
            elif feature.levels:
                codes.append((feature.typical, at))
            if feature.kind == "text":
                texts.append(("", at))
        kinds: Any = ((numbers, np.float64), (codes, np.int32), (texts, object))
        return (
            [np.array([value for value, _ in part], dtype) for part, dtype in kinds],
            [np.array([at for _, at in part], np.intp) for part, _ in kinds],
        )

    def as_at_fit(self, X: Any) -> Any:
        """A frame with just the training features, in their order; else X itself."""
        if not (self.has_names and is_frame(X)):
            return X
        names = [feature.name for feature in self.features]
        if (given := column_names(X)) == names:
            return X
        keys = _match(names, given, required=range(len(names)))
        positions = {name: at for at, name in enumerate(given)}
        frame = nw.from_native(X)[:, [positions[key] for key in keys]]
        return frame.rename(dict(zip(keys, names, strict=True))).to_native()

    def _keys(self, X: Any) -> Any:
        """Where each training feature is in X."""
        if self.has_names and is_frame(X):
            names = [feature.name for feature in self.features]
            return _match(names, column_names(X), required=sorted(self.order))
        self._check_width(X)
        if self.has_names and self.n_features > 1:
            warnings.warn(
                "X does not have valid feature names, but the model was fitted with "
                "them. Its features are taken to be in the same order.",
                UserWarning,
                stacklevel=4,
            )
        return column_names(X) or range(self.n_features)

    def _check_width(self, X: Any) -> None:
        if X.shape[1] != self.n_features:
            raise ValueError(
                f"X has {X.shape[1]} features, but BlendedClassifier is expecting "
                f"{self.n_features} features as input."
            )


def _as_table(X: Any) -> tuple[Any, bool]:
    """A frame or a two-dimensional array, and whether X was one sequence of texts."""
    if isinstance(X, str | bytes):
        raise ValueError("X is a single text. Pass a list of texts, such as [text].")
    if is_frame(X):
        return check_table(X), False
    cells = as_cells(X)
    if cells.ndim == 1 and len(cells):
        if all(isinstance(cell, str) or is_missing(cell) for cell in cells):
            return cells[:, None], True
        if all(isinstance(cell, list | tuple) for cell in cells):
            lengths = sorted(set(map(len, cells)))
            if len(lengths) > 1:
                raise ValueError(f"The rows of X differ in length: {listed(lengths)}.")
    return check_table(cells), False


def _check_sparse(X: Any) -> Any:
    return sparse.csr_array(check_array(X, "csr", dtype=np.float64, input_name="X"))


def _series(X: Any, key: Any) -> Any:
    return X[:, key] if isinstance(X, np.ndarray) else X[key]


def _match(names: list[Any], given: list[Any], required: Iterable[int]) -> list[Any]:
    """The given name for each training name: itself, or else its one other spelling."""
    if not (absent := set(names).difference(given)):
        return names
    spellings = defaultdict(list)
    for name in set(given).difference(names):
        spellings[_plain(name)].append(name)
    n_claims = Counter(map(_plain, absent))
    keys = list(names)
    for at, name in enumerate(names):
        found = spellings[_plain(name)]
        if name in absent and len(found) == n_claims[_plain(name)] == 1:
            keys[at] = found[0]
    if missing := [names[at] for at in required if keys[at] in absent]:
        raise ValueError(
            f"X lacks the features {listed(missing)}, which the model was fitted on. "
            f"It has {listed(given)}."
        )
    return keys


def _plain(name: Any) -> str:
    return as_text(name).strip().casefold()


def _signature(feature: FeatureReader, series: Any) -> int:
    """A number that depends on the values' order, but not on their units or names."""
    values = (
        feature.numbers(series) if feature.levels is None else feature.codes(series)
    )
    return zlib.crc32(np.unique(values, return_inverse=True)[1].astype(np.int64).data)


def _parts_of_dates(days: FloatArray) -> list[FloatArray]:
    """The time itself, and its places in the year, the week and the day."""
    whole = np.floor(days)
    # 1970 began on a Thursday.
    return [days, whole % 365.2425, (whole + 3) % 7, np.round(days - whole, 6)]
