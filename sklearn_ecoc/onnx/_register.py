"""Tell skl2onnx how to convert the classifiers, and give them their two outputs."""

import copy
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._decisions.abstaining import AbstainingClassifier
from .._runtime.types import Estimator
from ._abstaining import abstaining_answers
from ._graph import DOUBLE, FLOAT, Graph, refusal
from ._known_good import check_ensembles_around
from ._scores import SCORES, answers, class_scores, reported_scores


def register_converters() -> None:
    """Let ``skl2onnx.to_onnx`` convert this package's classifiers.

    Use it for skl2onnx's options. :func:`export` needs no such call, and also checks
    the graph. See :ref:`onnx`.

    Examples
    --------
    >>> from sklearn_ecoc.onnx import register_converters
    >>> register_converters()
    """
    try:
        import skl2onnx  # noqa: F401
    except ImportError as error:
        raise ImportError(
            'Converting to ONNX needs skl2onnx. Run pip install ".[onnx]" in a clone '
            "of sklearn-ecoc, or pip install skl2onnx."
        ) from error
    _register()


@cache
def _register() -> None:
    from skl2onnx import update_registered_converter

    # The others are registered too, so that their refusal says what would work.
    for kind in _own_subclasses(ClassifierMixin) | set(SCORES):
        update_registered_converter(
            kind,
            f"SklearnEcoc{kind.__name__}",
            _set_types,
            _convert,
            parser=_parse,
            options={
                "zipmap": [True, False, "columns"],
                "nocl": [False],
                "raw_scores": [False, True],
                "output_class_labels": [False, True],
            },
        )


def _own_subclasses(base: type) -> set[type]:
    kinds: list[type] = base.__subclasses__()
    own = {c for c in kinds if c.__module__.startswith("sklearn_ecoc.")}
    return own.union(*map(_own_subclasses, own))


def _as_tensor(labels: NDArray[Any]) -> NDArray[Any]:
    """Labels as one of the two types that ONNX has for them."""
    values = labels.tolist()
    if all(isinstance(value, str) for value in values):
        return np.array(values, dtype=object)
    if labels.dtype.kind not in "mM" and all(
        isinstance(value, int | float) and value % 1 == 0 for value in values
    ):
        return np.array(values, dtype=np.int64)
    raise refusal(f"The labels {labels!r}", "Use only strings or only integers.")


def _labels(model: Estimator) -> NDArray[Any]:
    if type(model) not in SCORES:
        able = ", ".join(kind.__name__ for kind in SCORES)
        raise refusal(type(model).__name__, f"These can: {able}.")
    check_is_fitted(model)
    return _as_tensor(np.asarray(model._answers().labels))


def _tensor_type(labels: NDArray[Any], length: int | None = None) -> Any:
    from skl2onnx.common.data_types import Int64TensorType, StringTensorType

    return (StringTensorType if labels.dtype == object else Int64TensorType)([length])


def _parse(
    scope: Any, model: Estimator, inputs: Any, custom_parsers: Any = None
) -> Any:
    from skl2onnx._parse import _apply_zipmap
    from skl2onnx.common import data_types as types

    name, label_type = type(model).__name__, _tensor_type(_labels(model))
    is_double = isinstance(inputs[0].type, types.DoubleTensorType)
    options = scope.get_options(model, {"zipmap": True, "output_class_labels": False})
    zipmap = options["zipmap"]
    # ZipMap takes only float32.
    score_type = (
        types.DoubleTensorType
        if is_double and zipmap is not True
        else types.FloatTensorType
    )([None, len(model.classes_)])

    operator = scope.declare_local_operator(f"SklearnEcoc{name}", model)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable("label", label_type))
    operator.outputs.append(scope.declare_local_variable("probabilities", score_type))
    if options["output_class_labels"]:
        if zipmap:
            raise ValueError("The option output_class_labels needs zipmap=False.")
        classes = _tensor_type(_as_tensor(model.classes_), len(model.classes_))
        operator.outputs.append(scope.declare_local_variable("class_labels", classes))
    if not zipmap:
        return operator.outputs
    # skl2onnx finds options by an object's id, so the copy must outlive this call.
    operator.relabelled = relabelled = copy.copy(model)
    relabelled.classes_ = _as_tensor(model.classes_)
    scope.add_options(id(relabelled), {"zipmap": zipmap})
    return _apply_zipmap(zipmap, scope, relabelled, score_type, operator.outputs)


def _set_types(operator: Any) -> None:
    """skl2onnx's ensembles skip the parser, and guess their members' outputs."""
    model, (label, scores, *_) = operator.raw_operator, operator.outputs
    label.type = _tensor_type(_labels(model))
    if scores.type is None:
        scores.type = type(operator.inputs[0].type)()
    scores.type.shape = [None, len(model.classes_)]


def _convert(scope: Any, operator: Any, container: Any) -> None:
    g, model = Graph(scope, operator, container), operator.raw_operator
    check_ensembles_around(
        model, [each.raw_operator for each in scope.operators.values()]
    )
    abstains = isinstance(model, AbstainingClassifier)
    winners, reported = (abstaining_answers if abstains else answers)(g, model)
    if container.get_options(model, {"raw_scores": False})["raw_scores"] and hasattr(
        model, "decision_function"
    ):
        reported = reported_scores(g, model, class_scores(g, model))

    label, second, *rest = operator.outputs
    for classes in rest:
        names = g.constant(_as_tensor(model.classes_))
        g.add_node("Identity", [names], classes.onnx_name)
    g.add_node("Gather", [g.constant(_labels(model)), winners], label.onnx_name)
    is_double = second.type.to_onnx_type().tensor_type.elem_type == DOUBLE
    g.add_node("Cast", [reported], second.onnx_name, to=DOUBLE if is_double else FLOAT)
