"""Visit an estimator's parameters at any depth, among a search's candidates too."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from sklearn.frozen import FrozenEstimator

from ..._runtime.types import Estimator
from .estimators import unfitted_copy

_SEARCH_SPACES = ("param_grid", "param_distributions", "search_spaces")

#: From a parameter's full name, its value and the estimators around it to the value
#: that it should have. The same object means no change.
Replace: TypeAlias = Callable[[str, Any, tuple[Any, ...]], Any]


def replaced_params(
    estimator: Estimator,
    replace: Replace,
    prefix: str = "",
    around: tuple[Any, ...] = (),
) -> dict[str, Any]:
    """The estimator's own parameters in which ``replace`` changes anything.

    The estimator is left as it is, but shares its unchanged parts with the result.
    """
    is_estimator = hasattr(estimator, "get_params") and not isinstance(estimator, type)
    if not is_estimator or isinstance(estimator, FrozenEstimator):
        return {}
    around = (*around, estimator)

    def visit(name: str, value: Any) -> Any:
        kind = name.rpartition("__")[2]
        if kind in _SEARCH_SPACES:
            return visit_space(name.removesuffix(kind) + "estimator__", value)
        if kind == "kw_args" and isinstance(value, Mapping):
            return _map(value, lambda key, item: visit(f"{name}__{key}", item))
        new = replace(name, value, around)
        return visit_estimators(name, value) if new is value else new

    def visit_space(prefix: str, space: Any) -> Any:
        if not isinstance(space, Mapping):
            return _map(space, lambda _, grid: visit_space(prefix, grid))
        return _map(space, lambda key, values: visit_candidates(prefix + key, values))

    def visit_candidates(name: str, candidates: Any) -> Any:
        if isinstance(candidates, list | tuple | np.ndarray):
            return _map(candidates, lambda _, candidate: visit(name, candidate))
        return visit(name, candidates)

    def visit_estimators(name: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            if len(value) > 1 and isinstance(value[0], str):
                # A step or a voter goes by its own name, and not by that of its list.
                name = name.removesuffix(name.rpartition("__")[2]) + value[0]
            return _map(value, lambda _, item: visit_estimators(name, item))
        changes = replaced_params(value, replace, f"{name}__", around)
        return unfitted_copy(value, changes) if changes else value

    return {
        name: new
        for name, value in estimator.get_params(deep=False).items()
        if (new := visit(prefix + name, value)) is not value
    }


def _map(container: Any, change: Callable[[Any, Any], Any]) -> Any:
    """The container with ``change(key, item)`` for items; itself if none changes."""
    if isinstance(container, Mapping):
        old = dict(container)
    elif isinstance(container, list | tuple | np.ndarray):
        old = dict(enumerate(container))
    else:
        return container
    new = {key: change(key, item) for key, item in old.items()}
    if all(new[key] is item for key, item in old.items()):
        return container
    if isinstance(container, Mapping):
        return new
    return (tuple if isinstance(container, tuple) else list)(new.values())
