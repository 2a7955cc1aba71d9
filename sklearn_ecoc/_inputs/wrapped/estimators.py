"""Look into the user's estimator, which need not inherit from scikit-learn's."""

from collections.abc import Iterator
from itertools import filterfalse, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_random_state, get_tags

from ..._runtime.types import Estimator, IntArray, Rows, Seed
from ..frames.rows import protected

_INNER_ESTIMATORS = ("best_estimator_", "final_estimator_", "estimator_", "estimator")


def tags_of(estimator: Estimator) -> Tags:
    has_tags = hasattr(estimator, "__sklearn_tags__")
    return get_tags(estimator if has_tags else BaseEstimator())


def params_named(estimator: Estimator, name: str) -> dict[str, Any]:
    """The parameters of that name at any depth, by their full names."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {
        full_name: value
        for full_name, value in params.items()
        if full_name.rpartition("__")[2] == name
    }


def unfitted_copy(estimator: Estimator, params: dict[str, Any]) -> Estimator:
    copy = clone(estimator, safe=False)
    return copy.set_params(**params) if params else copy


def draw_seed(random_state: Seed) -> int:
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


def draw_seeds(
    estimator: Estimator, rng: np.random.RandomState | None, n_copies: int
) -> dict[str, IntArray]:
    """Seeds for copies of the estimator, for each part that has no seed of its own."""
    return {
        name: rng.randint(np.iinfo(np.int32).max, size=n_copies, dtype=np.int32)
        for name, seed in params_named(estimator, "random_state").items()
        if seed is None and rng is not None
    }


def seeded_copy(estimator: Estimator, rng: np.random.RandomState | None) -> Estimator:
    seeds = draw_seeds(estimator, rng, 1)
    return unfitted_copy(
        estimator, {name: int(seed) for name, (seed,) in seeds.items()}
    )


def layers(estimator: Estimator) -> Iterator[Estimator]:
    """An estimator, the one that it wraps, and so on inwards; fitted ones if any."""
    while estimator is not None:
        yield estimator
        if isinstance(estimator, Pipeline):
            estimator = estimator.steps[-1][1]
        elif isinstance(estimator, FrozenEstimator):
            estimator = estimator.estimator
        else:
            inner = (getattr(estimator, name, None) for name in _INNER_ESTIMATORS)
            estimator = next((found for found in inner if found is not None), None)


def unwrap(model: Estimator) -> tuple[list[Estimator], Estimator]:
    """The transformers that X goes through, and the estimator that then predicts.

    It looks into pipelines, fitted searches and frozen estimators, which hand on the
    predictions of what they hold unchanged.
    """
    transformers, layer = [], None
    for layer in layers(model):
        if isinstance(layer, Pipeline):
            steps = (step for _, step in layer.steps[:-1])
            transformers += [s for s in steps if s not in (None, "passthrough")]
        elif not (
            isinstance(layer, FrozenEstimator) or hasattr(layer, "best_estimator_")
        ):
            break
    return transformers, layer


def final_step(model: Estimator) -> Estimator:
    return unwrap(model)[1]


def final_step_and_input(model: Estimator, X: Rows) -> tuple[Estimator, Rows]:
    """The estimator that makes a fitted model's predictions, and X as it sees it."""
    steps, final = unwrap(model)
    return final, transformed(steps, X)


def transformed(steps: list[Estimator], X: Rows) -> Rows:
    """X after a pipeline's steps, as it predicts. A sampler acts only in a fit."""
    X = protected(X)
    for step in filterfalse(is_sampler, steps):
        X = step.transform(X)
    return X


def is_sampler(step: Estimator) -> bool:
    return hasattr(step, "fit_resample")


def table_reader_in(estimator: Estimator) -> Estimator | None:
    """The layer, or a pipeline's first step, that reads raw tables; or else None."""
    for layer in layers(estimator):
        while isinstance(layer, Pipeline):
            layer = layer.steps[0][1]
        if hasattr(type(layer), "_reads_tables"):
            return layer
    return None


def outer_layers(estimator: Estimator) -> Iterator[Estimator]:
    """The layers that see the user's classes: those outside any wrapper of ours."""
    return takewhile(lambda layer: not is_ours(layer), layers(estimator))


def wraps_one_of_ours(estimator: Estimator) -> bool:
    return any(map(is_ours, layers(estimator)))


def is_ours(estimator: Estimator) -> bool:
    return _comes_from("sklearn_ecoc", estimator)


def _comes_from(package: str, estimator: Estimator) -> bool:
    return any(c.__module__.startswith(f"{package}.") for c in type(estimator).__mro__)


def may_have(estimator: Estimator, *methods: str) -> bool:
    """Whether it has any of the methods, or may once fitted, as a stack does."""
    owners = (estimator, type(final_step(estimator)))
    return any(hasattr(owner, method) for owner in owners for method in methods)


def check_trainable(estimator: Estimator, name: str = "estimator") -> None:
    """Check that copies of the estimator can learn from labels."""
    has_methods = hasattr(estimator, "fit") and may_have(estimator, "predict")
    if isinstance(estimator, type) or not has_methods:
        raise TypeError(
            f"{name} must be an instance with fit and predict; got {estimator!r}."
        )
    if any(isinstance(layer, FrozenEstimator) for layer in layers(estimator)):
        raise ValueError(
            f"{name} cannot be or wrap a FrozenEstimator, since fresh copies of it "
            "must be fitted to new targets. Pass the estimator itself."
        )
    kind = tags_of(estimator).estimator_type
    if kind not in ("classifier", "regressor", None):
        raise ValueError(
            f"{name} must be a classifier or a regressor, but {estimator!r} is of "
            f"type {kind!r} and would ignore the labels."
        )


def labels_for(
    estimator: Estimator, classes: NDArray[Any], seen: IntArray
) -> NDArray[Any]:
    """What to call each class before a multi-class estimator that sees only some.

    The user's own labels, so that parameters which name classes keep their meaning.
    XGBoost takes nothing but 0, 1, 2 and so on. Other estimators get those too in
    place of labels that scikit-learn refuses, such as intervals.
    """
    is_plain = classes.dtype.kind in "biufUmM" or isinstance(classes[0], str)
    is_xgboost = any(_comes_from("xgboost", layer) for layer in outer_layers(estimator))
    if is_xgboost or not (is_plain or wraps_one_of_ours(estimator)):
        return np.searchsorted(seen, np.arange(len(classes)))
    return classes
