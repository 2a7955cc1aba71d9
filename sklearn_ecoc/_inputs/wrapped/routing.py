"""Share out the parameters of ``fit`` between the estimator and the splitter."""

import inspect
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

from sklearn import get_config
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)

from ..._runtime.types import Estimator, FloatArray
from .estimators import is_ours, is_sampler, layers


class Routed(NamedTuple):
    estimator: dict[str, Any]
    splitter: dict[str, Any]
    weight_param: str | None
    """The name under which the estimator takes sample weights, if it does."""
    final_estimator: dict[str, Any]
    keywords: dict[str, str]
    """For each ``step__parameter`` that gets a value, its key in ``estimator``."""


def make_router(
    model: Estimator, estimator: Estimator, methods: tuple[str, ...]
) -> MetadataRouter:
    mapping = MethodMapping()
    for method in methods:
        mapping.add(caller=method, callee=method)
    router = MetadataRouter(owner=type(model).__name__).add_self_request(model)
    router.add(estimator=estimator, method_mapping=mapping)
    if hasattr(model, "cv"):
        to_split = MethodMapping().add(caller="fit", callee="split")
        # A number of folds takes groups, as this splitter does.
        is_number = model.cv is None or isinstance(model.cv, Integral)
        splitter = GroupKFold() if is_number else model.cv
        router.add(splitter=splitter, method_mapping=to_split)
    return router


def route(
    model: Estimator,
    estimator: Estimator,
    method: str,
    weights: FloatArray | None,
    params: dict[str, Any],
) -> Routed:
    if get_config()["enable_metadata_routing"]:
        return _route_by_request(model, estimator, method, weights, params)

    return route_by_name(
        estimator, method, weights, params, has_folds=hasattr(model, "cv")
    )


def route_by_name(
    estimator: Estimator,
    method: str,
    weights: FloatArray | None,
    params: dict[str, Any],
    *,
    has_folds: bool,
) -> Routed:
    """As with metadata routing off. With ``has_folds``, we take the groups too."""
    weight_param = find_weight_param(estimator, method)
    if weights is not None and weight_param is None:
        raise _weights_not_taken(estimator, method)
    params, to_splitter = dict(params), {}
    if weights is not None and weight_param is not None:
        if weight_param in params:
            raise ValueError(f"Pass sample_weight or {weight_param}, but not both.")
        params[weight_param] = weights
    if has_folds and "groups" in params:
        to_splitter["groups"] = groups = params.pop("groups")
        if name := _groups_param(estimator):
            params[name] = groups
    return Routed(params, to_splitter, weight_param, {}, {key: key for key in params})


def _route_by_request(
    model: Estimator,
    estimator: Estimator,
    method: str,
    weights: FloatArray | None,
    params: dict[str, Any],
) -> Routed:
    routing = get_routing_for_object(estimator)
    if weights is not None:
        is_requested = routing.consumes(method, ["sample_weight"])
        if not is_requested and find_weight_param(estimator, method) is None:
            raise _weights_not_taken(estimator, method)
        params = {**params, "sample_weight": weights}
    routed = process_routing(model, method, **params)
    to_estimator = dict(routed.estimator[method])
    to_splitter = routed.splitter.get("split", {}) if hasattr(model, "cv") else {}
    to_final = routed.get("final_estimator", {}).get(method, {})

    # Routing has resolved the estimator's own aliases, but not those of its parts.
    inner = {
        name: key
        for name, key in _requests(routing, method)
        if "__" in name and key in to_estimator
    }
    keywords = {key: key for key in to_estimator if key not in inner.values()} | inner
    if "sample_weight" in _parameters(estimator, method):
        weight_param: str | None = "sample_weight"
    else:
        *_, innermost = layers(estimator)
        own = dict(_requests(get_routing_for_object(innermost), method))
        weight_param = own.get("sample_weight")
    return Routed(
        to_estimator, dict(to_splitter), weight_param, dict(to_final), keywords
    )


def _requests(routing: Any, method: str, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each requested parameter's full name, and the keyword that it is passed by."""
    if not isinstance(routing, MetadataRouter):
        for name, alias in getattr(routing, method).requests.items():
            if alias:
                yield prefix + name, name if alias is True else alias
        return
    for part, pair in routing:
        inner_prefix = prefix if part == "$self_request" else f"{prefix}{part}__"
        for caller, callee in pair.mapping:
            if caller == method:
                yield from _requests(pair.router, callee, inner_prefix)


def _weights_not_taken(estimator: Estimator, method: str) -> ValueError:
    has_sampler = any(map(_resamples, layers(estimator)))
    reason = ", since its sampler changes the rows" if has_sampler else ""
    return ValueError(
        f"sample_weight was given, but {estimator!r} does not take sample_weight in "
        f"{method}{reason}. Leave the weights out, or choose another estimator."
    )


def find_weight_param(estimator: Estimator, method: str = "fit") -> str | None:
    """The keyword that brings sample weights to the estimator, without routing."""
    *_, innermost = layers(estimator)
    for prefix, layer in _reachable_layers(estimator):
        parameters = _parameters(layer, method)
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
        if "sample_weight" in parameters or (takes_any and layer is innermost):
            return prefix + "sample_weight"
        if not takes_any:
            break
    return None


def _groups_param(estimator: Estimator) -> str | None:
    """The keyword that brings groups to the estimator, if it has folds of its own."""
    for prefix, layer in _reachable_layers(estimator):
        if hasattr(layer, "cv"):
            asks = get_routing_for_object(layer.cv).consumes("split", ["groups"])
            if asks or is_ours(layer):
                return prefix + "groups"
    return None


def _reachable_layers(estimator: Estimator) -> Iterator[tuple[str, Any]]:
    """Each keyword prefix and layer that gets the rows as passed, but no pipeline."""
    prefix = ""
    for layer in layers(estimator):
        if _resamples(layer):
            return
        if isinstance(layer, Pipeline):
            prefix += f"{layer.steps[-1][0]}__"
        else:
            yield prefix, layer


def _resamples(estimator: Estimator) -> bool:
    """Whether it is a pipeline whose last step gets other rows than were passed."""
    steps = estimator.steps[:-1] if isinstance(estimator, Pipeline) else []
    return any(is_sampler(step) for _, step in steps)


def _parameters(estimator: Estimator, method: str) -> Any:
    return inspect.signature(getattr(estimator, method)).parameters
