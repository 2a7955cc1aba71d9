"""Find the features in X: a frame, an array, a list of rows or dicts, or texts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from .._inputs.classes.labels import listed
from .._inputs.frames.cells import as_cells, check_table
from .._inputs.frames.headers import batch_as_table, column_names, is_frame
from .._runtime.types import Name, Rows
from .cells import Cells
from .spellings.words import as_text, folded


@dataclass
class Source:
    X: Rows
    keys: list[Name]
    """The features' names, or else their positions."""
    form: Literal["frame", "dicts", "array", "texts"]
    may_count: bool = True
    """Whether a feature may be taken for a counter of the rows."""

    @classmethod
    def of(cls, X: Rows, *, expects_texts: bool = False) -> Self:
        if isinstance(X, str | bytes):
            raise ValueError(
                "X is a single text. Pass a list of texts, such as [text]."
            )
        if isinstance(X, Mapping):
            raise ValueError("X is a single dict. Pass a list of rows, such as [row].")
        if is_frame(X := batch_as_table(X)):
            return cls(check_table(X), column_names(X), "frame")
        cells = as_cells(X)
        if cells.ndim == 1 and len(cells):
            if all(isinstance(cell, Mapping) for cell in cells):
                keys = dict.fromkeys(key for row in cells for key in row)
                return cls(cells, list(keys), "dicts")
            are_rows = isinstance(X, list | tuple)
            if not are_rows and any(isinstance(c, list | np.ndarray) for c in cells):
                return cls(cells[:, None], [0], "array")  # a series of tags or vectors
            if all(isinstance(cell, list | tuple) for cell in cells):
                if len(lengths := sorted(set(map(len, cells)))) > 1:
                    raise ValueError(
                        f"The rows of X differ in length: {listed(lengths)}."
                    )
            elif expects_texts or _are_texts(cells):
                return cls(cells[:, None], [0], "texts")
        cells = check_table(cells)
        return cls(cells, list(range(cells.shape[1])), "array", not _are_numbers(cells))

    @property
    def has_names(self) -> bool:
        return self.form in ("frame", "dicts")

    def __len__(self) -> int:
        return int(self.X.shape[0])

    def cells(self, key: Name, name: Name) -> Cells:
        """The feature that X has under ``key``, and that messages call ``name``."""
        if self.form == "dicts":
            series = np.fromiter((row.get(key) for row in self.X), object)
        else:
            series = self.X[key] if self.form == "frame" else self.X[:, key]
        return Cells(name, series, may_count=self.may_count)

    def check_present(self, key: Name) -> None:
        """Refuse a dict that lacks this key."""
        for number, row in enumerate(self.X if self.form == "dicts" else ()):
            if key not in row:
                raise ValueError(
                    f"Row {number} of X lacks the feature {key!r}, which had no gaps "
                    "in training. If it is unknown, give it as None."
                )


def _are_texts(cells: NDArray[Any]) -> bool:
    return any(isinstance(cell, str | bytes) for cell in cells)


def _are_numbers(cells: NDArray[Any]) -> bool:
    if cells.dtype != object:
        return cells.dtype.kind in "biuf"
    return all(isinstance(cell, Real | None) for cell in cells.flat)


def match_names(
    names: Sequence[Name], given: Sequence[Name], required: Iterable[int]
) -> list[Name]:
    """The given name for each training name: itself, or else its one other spelling."""
    if not (absent := set(names).difference(given)):
        return list(names)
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


def _plain(name: Name) -> str:
    return folded(as_text(name))
