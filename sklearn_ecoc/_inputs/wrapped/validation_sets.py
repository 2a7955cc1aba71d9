"""Fit parameters that hold labels: the validation sets of early stopping."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._runtime.sklearn_private import num_samples
from ..._runtime.types import IntArray
from ..classes.labels import class_numbers, listed
from ..classes.relabelling import Relabelling, per_class
from ..frames.rows import as_rows, take_rows

# The parameter with the labels, and those that go with it, in scikit-learn, XGBoost
# and LightGBM. Behind a pipeline, all have the step's prefix.
_LIGHTGBM = ("eval_sample_weight", "eval_init_score", "eval_class_weight")
_COMPANIONS = {
    "y_val": ("X_val", "sample_weight_val"),
    "eval_set": ("sample_weight_eval_set", "base_margin_eval_set", *_LIGHTGBM),
    "eval_y": ("eval_X", *_LIGHTGBM),
}


def validation_keys(keywords: dict[str, str]) -> set[str]:
    """The keys of the parameters that make up validation sets."""
    kinds = set(_COMPANIONS).union(*_COMPANIONS.values())
    return {key for name, key in keywords.items() if name.rpartition("__")[2] in kinds}


def recode_validation_sets(
    params: dict[str, Any], keywords: dict[str, str], relabelling: Relabelling
) -> dict[str, Any]:
    """New values for the parameters that make up validation sets.

    ``keywords`` leads from a parameter's own name to its key, which may be an alias.
    """
    given = {name: key for name, key in keywords.items() if not _is_unset(params[key])}
    recoded: dict[str, Any] = {}
    for name, key in given.items():
        kind = name.rpartition("__")[2]
        if kind not in _COMPANIONS:
            continue
        shown = key if key.endswith(kind) else f"{key} ({kind})"
        sets = _ValidationSets(shown, kind, params[key], relabelling)
        recoded[key] = sets.recoded
        for companion in _COMPANIONS[kind]:
            if other := given.get(name.removesuffix(kind) + companion):
                recoded[other] = sets.companion(other, companion, params[other])
    return recoded


class _ValidationSets:
    """The sets in one parameter, cut to the rows of the classes that are known."""

    def __init__(
        self, name: str, kind: str, value: Any, relabelling: Relabelling
    ) -> None:
        self.name, self.relabelling = name, relabelling
        if kind == "eval_set":
            Xs, ys = zip(*_pairs(name, value), strict=True)
            self.is_single = False
        else:
            self.is_single = not (isinstance(value, tuple) and np.ndim(value[0]))
            ys = (value,) if self.is_single else value

        self.numbers = [class_numbers(y, relabelling.classes, name) for y in ys]
        self.rows = [self._known_rows(numbers) for numbers in self.numbers]
        labels = tuple(
            relabelling.labels[numbers[rows]]
            for numbers, rows in zip(self.numbers, self.rows, strict=True)
        )
        self.recoded: Any = labels[0] if self.is_single else labels
        if kind == "eval_set":
            self.recoded = [
                (self._cut(name, X, index), labels[index]) for index, X in enumerate(Xs)
            ]

    def companion(self, name: str, kind: str, value: Any) -> Any:
        """Another parameter's parts for these sets, in the form that they came in."""
        if kind in _COMPANIONS["y_val"] or (kind == "eval_X" and self.is_single):
            return self._cut(name, value, 0)
        # LightGBM takes fewer parts than sets, and a dict by the sets' positions.
        parts = dict(enumerate(value)) if isinstance(value, list | tuple) else value
        if not isinstance(parts, Mapping) or set(parts) - set(range(len(self.rows))):
            raise ValueError(
                f"{name} must be a list with an entry for each of the "
                f"{len(self.rows)} validation sets in {self.name}."
            )
        recode = self._class_weight if kind == "eval_class_weight" else self._cut
        recoded = {index: recode(name, part, index) for index, part in parts.items()}
        return recoded if parts is value else type(value)(recoded.values())

    def _known_rows(self, numbers: IntArray) -> IntArray:
        classes, known, _ = self.relabelling
        rows = np.flatnonzero(np.isin(numbers, known))
        if not rows.size:
            raise ValueError(
                f"{self.name} has no validation rows of the classes "
                f"{listed(classes[known])}. Split the data with stratify=y."
            )
        return rows

    def _cut(self, name: str, part: Any, index: int) -> Any:
        if _is_unset(part):
            return part
        n_rows = 1 if np.isscalar(part) else num_samples(part)
        if n_rows != len(self.numbers[index]):
            raise ValueError(
                f"{name} must have a row for each label in {self.name}; found "
                f"inconsistent numbers of samples: {n_rows} and "
                f"{len(self.numbers[index])}."
            )
        return take_rows(as_rows(part, pairwise=False), self.rows[index])

    def _class_weight(self, name: str, part: Any, index: int) -> Any:
        if not isinstance(part, Mapping):
            return part
        weights = per_class(name, part, self.relabelling.classes, 1.0)
        return self.relabelling.by_label(name, weights, "pass eval_sample_weight")


def _is_unset(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def _pairs(name: str, value: Any) -> Any:
    """The (X, y) pairs of an ``eval_set``, which may be one bare pair."""

    def is_pair(item: Any) -> bool:
        is_two = isinstance(item, list | tuple) and len(item) == 2
        return is_two and not np.isscalar(item[1]) and hasattr(item[1], "__len__")

    if isinstance(value, list | tuple) and all(map(is_pair, value)):
        return value
    if isinstance(value, tuple) and is_pair(value):
        return [value]
    raise ValueError(
        f"{name} must be an (X, y) pair or a list of them. The labels in anything "
        "else, such as a Pool or a file, cannot be recoded."
    )
