"""Read and encode a table of numbers, as a blend does."""

import copy
from typing import Any, NamedTuple

import numpy as np

from .._runtime.types import FloatArray, IntArray, Name
from .._tables.encoders import (
    LARGEST_NUMBER,
    N_KNOTS,
    CodeEncoder,
    DenseEncoder,
    NumberEncoder,
    knot_widths,
    spline_scale,
)
from .._tables.kinds.base import FeatureReader
from .._tables.kinds.number import Duration, Number
from .._tables.levels import RARE, Levels
from .._tables.reader import TableReader
from .._tables.sources import match_names
from ._graph import DOUBLE, Graph, Tensor, refusal
from ._numbers import INT64, arcsinh, as_float32, clipped, doubles, is_gap

_WHY_NOT = {
    "category": "ONNX cannot match its levels in any case, spacing and spelling",
    "date": "ONNX has no type for dates, and cannot parse them",
    "duration": "ONNX has no type for durations, and cannot parse them",
    "number": "ONNX cannot read what stands around its numbers",
    "text": "ONNX cannot split it into the same terms",
    "vector": "ONNX takes one number for each feature",
}
_LARGEST_INTEGER = 9e18


class TableTensors(NamedTuple):
    numbers: Tensor
    """Or all of an X that was sparse at fit."""
    codes: list[Tensor]


def read_table(g: Graph, reader: TableReader) -> TableTensors:
    """``TableReader.read``."""
    used = [_plain_number(reader.features[at]) for at in reader.order]
    numbers = _numbers(g, reader)
    codes = [
        _codes(g, g.take(numbers, [at]), feature.levels)
        for at, feature in enumerate(used)
        if feature.levels is not None
    ]
    return TableTensors(numbers, codes)


def _plain_number(feature: FeatureReader) -> Number:
    if isinstance(feature, Number) and feature.is_plain:
        return feature
    kind = "duration" if isinstance(feature, Duration) else feature.kind
    raise refusal(
        f"The blend's {kind} feature {feature.name!r}",
        f"{_WHY_NOT[kind]}. Turn it into numbers before the blend.",
    )


def _codes(g: Graph, values: Tensor, levels: Levels) -> Tensor:
    """``Levels.codes``, for levels that are numbers."""
    known = {float(text): code for text, code in levels.by_meaning.items()}
    whole = {
        int(key): code
        for key, code in known.items()
        if key.is_integer() and abs(key) < _LARGEST_INTEGER
    }
    rounded = g("Floor", g.clip(values, _LARGEST_INTEGER))
    codes = g(
        "LabelEncoder",
        g("Cast", g.where(is_gap(g, values), 0.0, rounded), to=INT64),
        op_domain="ai.onnx.ml",
        op_version=2,
        keys_int64s=list(whole),
        values_int64s=list(whole.values()),
        default_int64=RARE,
    )
    codes = g.where(g("Equal", values, rounded), doubles(g, codes), float(RARE))
    for key, code in known.items():
        if key not in whole:
            matches = is_gap(g, values) if np.isnan(key) else g("Equal", values, key)
            codes = g.where(matches, float(code), codes)
    return codes


def _numbers(g: Graph, reader: TableReader) -> Tensor:
    if _is_matrix(g, reader):
        X = _as_numbers(g, g.X)
        return g.take(X, reader.order) if reader.features else X
    inputs = _inputs_by_feature(g, reader)
    return g("Concat", *(_as_numbers(g, inputs[at]) for at in reader.order), axis=1)


def _is_matrix(g: Graph, reader: TableReader) -> bool:
    """Whether one input holds all features, and not one column of a frame."""
    if len(g.inputs) > 1:
        return False
    # The output of an earlier step may have no shape yet.
    width = (g.X.type.shape or [None])[-1]
    if reader.has_names and width == 1 < reader.n_features:
        return False
    if width not in (None, reader.n_features):
        raise ValueError(
            f"X has {width} features, but BlendedClassifier is expecting "
            f"{reader.n_features} features as input."
        )
    return True


def _inputs_by_feature(g: Graph, reader: TableReader) -> list[Any]:
    """The input of each training feature; None for an unused one that is absent."""
    if reader.has_names:
        inputs: dict[Name, Any] = {str(each.raw_name): each for each in g.inputs}
        names = [str(feature.name) for feature in reader.features]
        return list(
            map(inputs.get, match_names(names, list(inputs), sorted(reader.order)))
        )
    if len(g.inputs) != len(reader.features):
        raise ValueError(
            f"The blend takes one matrix of {reader.n_features} features; got "
            f"{len(g.inputs)} inputs."
        )
    return g.inputs


def as_at_fit(g: Graph, reader: TableReader) -> Graph:
    """A graph on the training features, in their order."""
    if _is_matrix(g, reader):
        return g
    g = copy.copy(g)
    g.inputs = [each for each in _inputs_by_feature(g, reader) if each is not None]
    return g


def _as_numbers(g: Graph, variable: Any) -> Tensor:
    from skl2onnx.common.data_types import StringTensorType

    if isinstance(variable.type, StringTensorType):
        raise refusal(
            f"The input {variable.raw_name!r}, which holds numbers as text,",
            "Give it a numeric type, with NaN for a gap.",
        )
    return doubles(g, variable.onnx_name)


def encoded(g: Graph, encoder: Any, table: TableTensors) -> Tensor:
    numbers, codes = table
    if isinstance(encoder, CodeEncoder):
        low = [
            g.where(g("Greater", c, float(encoder.highest_code)), float(RARE), c)
            for c in codes
        ]
        return g("Concat", *low, g.clip(numbers, LARGEST_NUMBER), axis=1)
    if isinstance(encoder, DenseEncoder):
        indicators = _indicators(g, codes, encoder.categories, encoder.levels, 1.0)
        values = _standardised(g, encoder.numbers, numbers)
        return g("Concat", values, *indicators, axis=1)
    if len(encoder.factors):
        return as_float32(g, g("Mul", numbers, encoder.factors))
    width = len(encoder.numbers.has_gaps) + encoder.numbers.has_gaps.sum()
    values = _standardised(g, encoder.numbers, numbers)
    blocks = [g("Div", values, np.sqrt(width))]
    if len(encoder.knots):
        blocks.append(_splines(g, encoder.knots, values))
    if codes:
        places = np.nonzero(np.arange(encoder.n_codes.max()) < encoder.n_codes[:, None])
        blocks += _indicators(g, codes, places[0], places[1], len(codes) ** -0.5)
    return as_float32(g, g("Concat", *blocks, axis=1))


def _splines(g: Graph, knots: FloatArray, values: Tensor) -> Tensor:
    """``SparseEncoder._splines``."""
    values = g("Unsqueeze", g.take(values, np.arange(len(knots))), [2])
    steps = g("Div", g("Sub", values, knots[:, :-1]), knot_widths(knots))
    places = g.reduce("Sum", clipped(g, steps, 0.0, 1.0), 2, keep=True)
    distances = g("Abs", g("Sub", places, np.arange(N_KNOTS, dtype=np.float64)))
    shares = g("Max", g("Sub", 1.0, distances), 0.0)
    return g(
        "Reshape", g("Mul", shares, float(spline_scale(len(knots)))), [-1, knots.size]
    )


def _indicators(
    g: Graph, codes: list[Tensor], categories: IntArray, levels: IntArray, size: float
) -> list[Tensor]:
    """One block, or none if there are no codes."""
    if not codes:
        return []
    own = g.take(g("Concat", *codes, axis=1), categories)
    return [g.where(g("Equal", own, levels.astype(float)), size, 0.0)]


def _standardised(g: Graph, encoder: NumberEncoder, numbers: Tensor) -> Tensor:
    pulled = arcsinh(g, g("Div", g("Sub", numbers, encoder.medians), encoder.widths))
    values = g("Sub", clipped(g, pulled, *encoder.limits), encoder.means)
    gaps = is_gap(g, numbers)
    values = as_float32(g, g.where(gaps, 0.0, g("Div", values, encoder.spreads)))
    if not encoder.has_gaps.any():
        return values
    flags = g("Cast", g.take(gaps, np.flatnonzero(encoder.has_gaps)), to=DOUBLE)
    return g("Concat", values, flags, axis=1)
