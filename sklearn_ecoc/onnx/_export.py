"""Convert a model, and check the graph against it."""

from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from .._classifiers.blended import BlendedClassifier
from .._inputs.frames.headers import batch_as_table, column_names, is_frame
from .._inputs.frames.rows import protected
from .._inputs.wrapped.estimators import layers, unwrap
from .._runtime.types import Estimator, Name, Rows
from .._tables.sources import match_names
from ._estimators import text_options
from ._graph import DOUBLE, FLOAT, RefusalError
from ._known_good import check_answers, check_known_good
from ._register import register_converters

if TYPE_CHECKING:
    from onnx import ModelProto

# How far float32 rounding may move a score, and how near two must be to count as tied.
_TOLERANCE, _TIE = 1e-3, 1e-6
_BATCH_ROWS = 256
# Their converters give plain scores, and refuse the option that asks for them.
_WITHOUT_ZIPMAP = (LinearSVC, RidgeClassifier, RidgeClassifierCV)


def export(model: Estimator, X: Rows) -> "ModelProto":
    """Convert a fitted classifier or pipeline, and check the graph in onnxruntime.

    See :ref:`onnx` for the graph's inputs, and for what can be converted.

    Parameters
    ----------
    model : classifier
        A fitted classifier, or a pipeline that ends in one.
    X : array-like, sparse matrix, data frame or list of str
        Rows like those that the graph will get. They set the types of its inputs, and
        every one of them is checked. The inputs' names and order are those of the fit.

    Returns
    -------
    graph : onnx.ModelProto
        Its outputs are the labels, and the probabilities or else decision scores.

    Raises
    ------
    NotImplementedError
        If some part of the model is not known to convert rightly.
    ValueError
        If the graph's labels or scores on X differ from the model's beyond rounding.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn_ecoc import CalibratedCodeClassifier
    >>> from sklearn_ecoc.onnx import export
    >>> X, y = load_iris(return_X_y=True)
    >>> graph = export(CalibratedCodeClassifier(RidgeClassifier()).fit(X, y), X)
    >>> [output.name for output in graph.graph.output]
    ['label', 'probabilities']
    """
    register_converters()
    if not is_classifier(model):
        raise TypeError(f"model must be a classifier; got {model!r}.")
    check_is_fitted(model)
    check_known_good(model)
    check_answers(model)
    expected = _python_answers(model, X)
    features = _features(model, X)
    inputs = {name: x for name, x in features.items() if x is not None}
    try:
        return _checked(_convert(model, features), model, inputs, expected)
    except RefusalError:
        raise
    except Exception:
        # Many of skl2onnx's converters work only in float32. Their faults in float64
        # come as errors of many types.
        if all(values.dtype != np.float64 for values in inputs.values()):
            raise
    return _checked(_convert_in_float32(model, features), model, inputs, expected)


def _python_answers(
    model: Estimator, X: Rows
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    labels = np.asarray(model.predict(protected(X)))
    for method in ("predict_proba", "decision_function"):
        if hasattr(model, method):
            scores = np.asarray(getattr(model, method)(protected(X)))
            is_binary = scores.ndim == 1
            return labels, np.column_stack([-scores, scores]) if is_binary else scores
    return labels, None


def _features(model: Estimator, X: Rows) -> dict[str, Any]:
    """X as the graph takes it: one tensor, or one for each feature of the fit.

    The model has answered X, so it does not read a feature that X lacks. That is None.
    """
    if not is_frame(X := batch_as_table(X)):
        return {"X": _as_input(X.tocsr() if sparse.issparse(X) else np.asarray(X))}
    given = column_names(X)
    names = _names_at_fit(model) or given
    series = dict(zip(given, nw.from_native(X).iter_columns(), strict=True))
    features = {
        str(name): _column(series[key]) if key in series else None
        for name, key in zip(names, match_names(names, given, ()), strict=True)
    }
    numbers = [x for x in features.values() if x is not None and x.dtype != object]
    if len(numbers) < len(features) or _picks_columns(model):
        return features
    return {"X": np.hstack(numbers)}


def _names_at_fit(model: Estimator) -> list[Name]:
    """The features' names, as the first step that reads X knows them; or none."""
    for layer in layers(model):
        first = next(iter(unwrap(layer)[0]), layer)
        # Unlike scikit-learn, a blend also goes by names that are not strings.
        if isinstance(first, BlendedClassifier) and first._parts().reader.has_names:
            return list(first.feature_kinds_)
        if hasattr(first, "feature_names_in_") or first is not layer:
            return list(getattr(first, "feature_names_in_", []))
    return []


def _column(column: Any) -> NDArray[Any]:
    if column.dtype == nw.Float32:
        return column.to_numpy()[:, None]
    if column.dtype.is_numeric() or column.dtype == nw.Boolean:
        return column.cast(nw.Float64).to_numpy()[:, None]
    # A tensor of strings has no other way to hold a gap.
    pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return np.array([["" if is_gap else str(text)] for text, is_gap in pairs], object)


def _as_input(values: Any) -> Any:
    if values.dtype.kind in "OUT" and all(isinstance(v, str) for v in values.flat):
        return values.astype(object)
    return values if values.dtype == np.float32 else values.astype(np.float64)


def _picks_columns(model: Estimator) -> bool:
    transformers = (t for layer in layers(model) for t in unwrap(layer)[0])
    return any(isinstance(step, ColumnTransformer) for step in transformers)


def _convert(
    model: Estimator, features: dict[str, Any], number_type: Any = None
) -> "ModelProto":
    from skl2onnx import convert_sklearn
    from skl2onnx.common import data_types as types

    kinds = {"f": types.FloatTensorType, "d": number_type or types.DoubleTensorType}
    # An absent feature keeps its place until the end, since a step may count places.
    inputs = {n: np.empty((0, 1)) if x is None else x for n, x in features.items()}
    initial_types = [
        (name, kinds.get(x.dtype.char, types.StringTensorType)([None, *x.shape[1:]]))
        for name, x in inputs.items()
    ]
    transformers, last = unwrap(model)
    # Without options of its own, a selector that can predict would be given zipmap.
    options: dict[int, Any] = {id(step): {} for step in transformers}
    options |= text_options(model)
    if not isinstance(last, _WITHOUT_ZIPMAP):
        options[id(last)] = {"zipmap": False}
    converted = convert_sklearn(model, initial_types=initial_types, options=options)
    for at, values in reversed(list(enumerate(features.values()))):
        if values is None:
            del converted.graph.input[at]
    return converted


def _convert_in_float32(model: Estimator, features: dict[str, Any]) -> "ModelProto":
    """A graph that still takes float64, and rounds it first."""
    from onnx.helper import make_node
    from skl2onnx.common.data_types import FloatTensorType

    converted = _convert(model, features, FloatTensorType)
    graph = converted.graph
    inputs = [values for values in features.values() if values is not None]
    for entry, values in zip(graph.input, inputs, strict=True):
        if values.dtype == np.float64:
            rounded = f"{entry.name}/float32"
            for node in graph.node:
                node.input[:] = [rounded if x == entry.name else x for x in node.input]
            graph.node.insert(0, make_node("Cast", [entry.name], [rounded], to=FLOAT))
            entry.type.tensor_type.elem_type = DOUBLE
    return converted


def _run(graph: "ModelProto", inputs: dict[str, Any]) -> list[NDArray[Any]]:
    from onnxruntime import InferenceSession, SessionOptions

    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(graph.SerializeToString(), options)
    # skl2onnx respells names that are not identifiers, so they are matched by place.
    named = dict(zip((x.name for x in graph.graph.input), inputs.values(), strict=True))
    batches = []
    for start in range(0, next(iter(named.values())).shape[0], _BATCH_ROWS):
        rows = {name: x[start : start + _BATCH_ROWS] for name, x in named.items()}
        feed = {n: x.toarray() if sparse.issparse(x) else x for n, x in rows.items()}
        batches.append(session.run(None, feed))
    return [np.concatenate(output) for output in zip(*batches, strict=True)]


def _checked(
    graph: "ModelProto", model: Estimator, inputs: dict[str, Any], expected: Any
) -> "ModelProto":
    labels, scores = _run(graph, inputs)
    true_labels, true_scores = expected
    is_wrong = labels.ravel() != true_labels
    if true_scores is not None:
        if scores.shape != true_scores.shape:
            raise ValueError(
                f"The ONNX graph gives scores of shape {scores.shape}, but the model "
                f"gives {true_scores.shape}."
            )
        is_best = true_scores >= true_scores.max(axis=1, keepdims=True) - _TIE
        for row in np.flatnonzero(is_wrong):
            tied = set(model.classes_[is_best[row]])
            is_wrong[row] = not {labels.flat[row], true_labels[row]} <= tied
        is_close = np.isclose(scores, true_scores, rtol=1e-5, atol=_TOLERANCE)
        is_wrong |= ~is_close.all(axis=1)
    if is_wrong.any():
        row = is_wrong.argmax()
        gap = 0 if true_scores is None else np.abs(scores - true_scores)[row].max()
        raise ValueError(
            f"The ONNX graph differs from the model on {is_wrong.sum()} of "
            f"{len(is_wrong)} rows. On row {row} it predicts {labels.flat[row]}, the "
            f"model predicts {true_labels[row]}, and their scores are {gap:.2g} apart."
        )
    return graph
