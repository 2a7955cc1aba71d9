"""Recode an estimator's parameters that name classes, such as ``class_weight``."""

import warnings
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier

from ..._runtime.types import Estimator, FloatArray, IntArray
from ..classes.labels import label_keys, listed
from ..classes.relabelling import Relabelling, per_class
from ..classes.tables import two_sided_columns
from .estimators import is_ours
from .nested_params import replaced_params

# These number the classes from 0 before their own estimators see them.
_RENUMBERING = (BaggingClassifier, StackingClassifier, VotingClassifier)
_SEQUENCES = (list, tuple, np.ndarray)
# In scikit-learn, CatBoost, LightGBM and XGBoost.
_WEIGHING = (
    "class_weight",
    "class_weights",
    "auto_class_weights",
    "is_unbalance",
    "scale_pos_weight",
)


class ClassParams:
    """An estimator's parameters that name classes, to be recoded for each column.

    ``weights`` has each class weight parameter's full name, with a weight for every
    class. A search's candidates have the name that they would have once chosen.
    """

    def __init__(self, estimator: Estimator, classes: NDArray[Any]) -> None:
        self.estimator = estimator
        self.weights: dict[str, FloatArray] = {}
        self._has_any = False

        def note(name: str, value: Any, around: tuple[Any, ...]) -> Any:
            self._has_any |= _kind(name) in _RECODERS and value is not None
            weights = _weights(name, value, around[-1], classes)
            if weights is not None:
                self.weights[name] = weights
            return value

        replaced_params(estimator, note)

    def recoded(
        self, relabelling: Relabelling, cleared: Collection[str]
    ) -> dict[str, Any]:
        """What to set on a copy of the estimator.

        The ``cleared`` class weights have been moved into the sample weights.
        """

        def replace(name: str, value: Any, around: tuple[Any, ...]) -> Any:
            if name in cleared:
                # CatBoost cannot have a parameter set back to None.
                return (1.0, 1.0) if _kind(name) == "class_weights" else None
            return _recode(name, value, around[-1], relabelling)

        if not self._has_any:
            return {}
        return replaced_params(clone(self.estimator, safe=False), replace)


def class_params_for(
    estimator: Estimator, classes: NDArray[Any], seen: IntArray, labels: NDArray[Any]
) -> dict[str, Any]:
    """What to set on a multi-class estimator that knows class j as ``labels[j]``.

    Its parameters then mean what they would if it were fitted to all the classes.
    """
    if len(seen) == len(classes) and label_keys(labels) == label_keys(classes):
        return {}
    numbers = np.arange(len(classes))
    outside = Relabelling(classes, seen, labels)
    inside = Relabelling(numbers, seen, np.searchsorted(seen, numbers))

    def replace(name: str, value: Any, around: tuple[Any, ...]) -> Any:
        if is_ours(around[-1]) and _kind(name) in _CUTS:
            is_whole = isinstance(value, _SEQUENCES) and len(value) == len(classes)
            needs_cut = is_whole and len(seen) < len(classes)
            return _CUTS[_kind(name)](np.asarray(value), seen) if needs_cut else value
        is_inside = any(isinstance(outer, _RENUMBERING) for outer in around[:-1])
        return _recode(name, value, around[-1], inside if is_inside else outside)

    return replaced_params(clone(estimator, safe=False), replace)


def params_that_weigh_classes(estimator: Estimator) -> list[str]:
    """The full names of those that are set to favour some class, at any depth."""
    names = []

    def note(name: str, value: Any, _: Any) -> Any:
        if _kind(name) in _WEIGHING and _is_uneven(value):
            names.append(name)
        return value

    replaced_params(estimator, note)
    return list(dict.fromkeys(names))


def warn_of_undone_weights(estimator: Estimator, name: str = "estimator") -> None:
    """For an estimator whose outputs are about to be calibrated."""
    if names := params_that_weigh_classes(estimator):
        warnings.warn(
            f"Calibration undoes the {name}'s {', '.join(names)}: the probabilities "
            "are true risks, so a rare class may seldom be predicted. To treat all "
            "classes alike, drop the class weights and wrap this classifier in "
            'MinimumCostClassifier(class_prior="uniform"). To favour some, give that '
            "a cost_matrix.",
            UserWarning,
            stacklevel=3,
        )


def _is_uneven(weights: Any) -> bool:
    if isinstance(weights, Mapping):
        weights = list(weights.values())
    if isinstance(weights, _SEQUENCES):
        return any(map(_is_uneven, weights))
    if isinstance(weights, bool | str):
        return weights not in (False, "None")
    return isinstance(weights, Real) and weights != 1


def _kind(name: str) -> str:
    return name.rpartition("__")[2]


def _recode(name: str, value: Any, owner: Estimator, relabelling: Relabelling) -> Any:
    recoder = _RECODERS.get(_kind(name))
    return value if recoder is None else recoder(name, value, owner, relabelling)


def _weights(
    name: str, value: Any, owner: Estimator, classes: NDArray[Any]
) -> FloatArray | None:
    """A weight for each class, if this is a parameter that gives them."""
    if _kind(name) not in ("class_weight", "class_weights"):
        return None
    if _kind(name) == "class_weights" and isinstance(value, _SEQUENCES):
        # CatBoost's list follows its class_names, which a search's estimator may hold.
        params = owner.get_params()
        orders = (params[key] for key in params if _kind(key) == "class_names")
        order = next(
            (order for order in orders if order is not None), label_keys(classes)
        )
        if len(value) != len(order):
            raise ValueError(
                f"{name} must have a weight for each class of y, {listed(order)}; got "
                f"{len(value)} weights. To weigh a column's sides, use "
                "scale_pos_weight."
            )
        value = dict(zip(order, value, strict=True))
    if isinstance(value, Mapping):
        return per_class(name, value, classes, 1.0).astype(np.float64)
    if hasattr(value, "rvs") or hasattr(value, "choices"):
        raise ValueError(
            f"{name} is drawn from {value!r}, whose values cannot be recoded. List the "
            "candidates, or put the search outside."
        )
    return None


def _class_weight(
    name: str, value: Any, owner: Estimator, relabelling: Relabelling
) -> Any:
    weights = _weights(name, value, owner, relabelling.classes)
    if weights is None:
        return value
    by_label = relabelling.by_label(name, weights, "pass sample_weight to fit")
    # A CatBoost model can be cloned if it holds a tuple, but not a list or a dict.
    return by_label if isinstance(value, Mapping) else tuple(by_label.values())


def _sampling_strategy(name: str, value: Any, _: Any, relabelling: Relabelling) -> Any:
    """In imbalanced-learn, the sizes that classes should get, or those to clean."""
    if not isinstance(value, Mapping | list):
        return value
    is_sizes = isinstance(value, Mapping)
    table: Any = value if is_sizes else dict.fromkeys(value, True)
    values = per_class(name, table, relabelling.classes, None).astype(object)
    by_label = relabelling.by_label(name, values, "a strategy such as 'auto'")
    named = {label: size for label, size in by_label.items() if size is not None}
    labels = relabelling.labels[relabelling.known].tolist()
    if is_sizes and any(labels.count(label) > 1 for label in named):
        raise ValueError(
            f"{name} sets the size of a class that shares its side of a column with "
            "others. Use code='ovo', or a strategy such as 'auto'."
        )
    return named if is_sizes else list(named)


def _class_names(name: str, value: Any, _: Any, relabelling: Relabelling) -> Any:
    classes, known, labels = relabelling
    if isinstance(value, _SEQUENCES) and set(label_keys(classes)) <= set(
        label_keys(value)
    ):
        return tuple(np.unique(labels[known]).tolist())
    return value


def _priors(name: str, value: Any, _: Any, relabelling: Relabelling) -> Any:
    classes, known, labels = relabelling
    if np.shape(value) != classes.shape:
        return value
    numbers = np.unique(labels[known], return_inverse=True)[1]
    totals = np.bincount(numbers, np.asarray(value)[known])
    if not totals.any():
        raise ValueError(f"{name} is 0 for all of {listed(classes[known])}.")
    # The sum is kept, so that the estimator can still refuse one that is not 1.
    return totals * (np.sum(value) / totals.sum())


def _pos_label(name: str, value: Any, _: Any, relabelling: Relabelling) -> Any:
    # With more classes, it can only mean a side of the column.
    classes, (key,) = label_keys(relabelling.classes), label_keys([value])
    if len(classes) == 2 and key in classes:
        return relabelling.labels.tolist()[classes.index(key)]
    return value


_RECODERS: dict[str, Callable[[str, Any, Any, Relabelling], Any]] = {
    "class_weight": _class_weight,
    "class_weights": _class_weight,
    "sampling_strategy": _sampling_strategy,
    "class_names": _class_names,
    "priors": _priors,
    "class_prior": _priors,
    "pos_label": _pos_label,
}

# This package's own arrays by class, and what is left of each for the classes seen.
_CUTS: dict[str, Callable[[NDArray[Any], IntArray], NDArray[Any]]] = {
    "code": lambda code, seen: two_sided_columns(code[seen]),
    "cost_matrix": lambda costs, seen: costs[np.ix_(seen, seen)],
    "estimator_prior": lambda prior, seen: prior[seen] / prior[seen].sum(),
}
