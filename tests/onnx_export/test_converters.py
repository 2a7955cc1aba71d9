"""onnxruntime gives what the fitted model gives."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, NuSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from sklearn_ecoc import (
    CalibratedCodeClassifier,
    CoupledProbaClassifier,
    LossDecodedClassifier,
    MinimumCostClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
)
from sklearn_ecoc.decoding._losses import LOSSES
from sklearn_ecoc.onnx import register_converters

skl2onnx = pytest.importorskip("skl2onnx")
onnxruntime = pytest.importorskip("onnxruntime")
register_converters()

NAMES = np.array(["ant", "bee", "cat", "dög"])
UNEVEN = [[1, 1, 1, 0], [-1, 0, 0, 1], [0, -1, 1, -1], [0, 0, -1, -1]]


def blobs(k=4, n=120):
    X, y = make_blobs(n, 3, centers=k, cluster_std=5, random_state=0)
    return X.astype(np.float32), y


def run(graph, X):
    return onnxruntime.InferenceSession(graph.SerializeToString()).run(None, {"X": X})


def check(model, X):
    graph = skl2onnx.to_onnx(model, X[:1], options={"zipmap": False})
    labels, scores = run(graph, X)
    expected = getattr(model, "predict_proba", model.decision_function)(X)
    if expected.ndim == 1:
        expected = np.column_stack([-expected, expected])
    assert_allclose(scores, expected, atol=1e-3, rtol=1e-5)
    assert_array_equal(labels, model.predict(X))
    return graph


@pytest.mark.parametrize("balance", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_named_losses(loss, balance):
    X, y = blobs()
    model = LossDecodedClassifier(Ridge(), code=UNEVEN, loss=loss, balance_rows=balance)
    check(model.fit(X, y), X)


@pytest.mark.parametrize("case", ["strings", "two classes", "weightless class"])
@pytest.mark.parametrize(
    "model",
    [
        OutputCodeClassifier(RidgeClassifier(), column_reject_margin=0.3),
        LossDecodedClassifier(LogisticRegression()),
        CalibratedCodeClassifier(RidgeClassifier(), cv=2),
        ReweightedArgmax(RidgeClassifier(), cv=2),
        ReweightedArgmax(LossDecodedClassifier(Ridge()), cv=2),
        MinimumCostClassifier(LogisticRegression(), class_prior="uniform"),
    ],
    ids=repr,
)
def test_classifiers(model, case):
    X, y = blobs(2 if case == "two classes" else 4)
    weights = (y != 1) * 1.0 if case == "weightless class" else None
    check(model.fit(X, NAMES[y] if case == "strings" else 3 * y, weights), X)


@pytest.mark.parametrize("decoder", [OutputCodeClassifier, LossDecodedClassifier])
@pytest.mark.parametrize(
    "column",
    [
        DecisionTreeClassifier(max_depth=2),
        DecisionTreeRegressor(max_depth=2),
        RandomForestClassifier(6, max_depth=3),
        GradientBoostingClassifier(n_estimators=3),
        HistGradientBoostingClassifier(max_iter=3),
        SVC(),
        NuSVC(),
        KNeighborsClassifier(3),
        GaussianNB(),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
    ids=repr,
)
@pytest.mark.slow
def test_other_columns(decoder, column):
    X, y = blobs(3)
    check(decoder(column, random_state=0).fit(X, y), X)


@pytest.mark.parametrize("rule", [ReweightedArgmax, MinimumCostClassifier])
def test_a_rule_around_a_frozen_pipeline(rule):
    X, y = blobs()
    inner = make_pipeline(StandardScaler(), CalibratedCodeClassifier(Ridge(), cv=2))
    check(rule(FrozenEstimator(inner.fit(X, y))).fit(X, y), X)


@pytest.mark.parametrize("column", [Ridge(), DecisionTreeClassifier(max_depth=2)])
def test_a_warm_started_model(column):
    X, y = blobs()
    model = LossDecodedClassifier(column, warm_start=True).fit(X[y != 1], y[y != 1])
    check(model.fit(X, y), X)


def test_a_warm_start_that_joins_two_kinds_of_store():
    X, y = blobs()
    model = LossDecodedClassifier(GaussianNB(), warm_start=True)
    check(model.fit(X[y < 3], y[y < 3]).fit(X, y), X)


def test_calibration_of_log_odds_beyond_the_bound():
    X, y = make_blobs(120, 3, centers=4, cluster_std=2, random_state=0)
    model = CalibratedCodeClassifier(GaussianNB(), cv=2).fit(X, y)
    assert 16 < abs(model.margins(X)).max() < 700
    check(model, X)


def test_a_rule_around_a_search():
    X, y = blobs()
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2)
    check(MinimumCostClassifier(search).fit(X, y), X)


def test_double_precision_input():
    X, y = blobs()
    X = X.astype(np.float64)
    check(CalibratedCodeClassifier(LogisticRegression(), cv=2).fit(X, y), X)


def test_an_output_for_each_class():
    X, y = blobs()
    model = CalibratedCodeClassifier(Ridge(), cv=2).fit(X, y)
    _, *chances = run(skl2onnx.to_onnx(model, X[:1], options={"zipmap": "columns"}), X)
    assert_allclose(np.column_stack(chances), model.predict_proba(X), atol=1e-3)


def test_extra_actions_and_zipmap():
    X, y = blobs()
    costs = {a: {b: int(a != b) for b in NAMES} | {"ask": 0.3} for a in NAMES}
    inner = CalibratedCodeClassifier(Ridge(), cv=2)
    model = MinimumCostClassifier(inner, cost_matrix=costs).fit(X, NAMES[y])
    labels, maps = run(skl2onnx.to_onnx(model, X[:1]), X)
    assert "ask" in labels
    assert_array_equal(labels, model.predict(X))
    chances = [[row[name] for name in NAMES] for row in maps]
    assert_allclose(chances, model.predict_proba(X), atol=1e-3)


def test_text_pipeline():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 3
    texts = np.array([" ".join(f"w{w}" for w in rng.integers(0, 9, 6) + c) for c in y])
    model = make_pipeline(
        TfidfVectorizer(), LossDecodedClassifier(LogisticRegression())
    )
    graph = skl2onnx.to_onnx(
        model.fit(texts, y),
        initial_types=[("X", skl2onnx.common.data_types.StringTensorType([None]))],
        options={id(model[0]): {"locale": "C"}, id(model[1]): {"zipmap": False}},
    )
    labels, chances = run(graph, texts.astype(object))
    assert_array_equal(labels, model.predict(texts))
    assert_allclose(chances, model.predict_proba(texts), atol=1e-3)


def test_graph_of_many_classes_is_small():
    X, y = blobs(100, 300)
    graph = check(LossDecodedClassifier(RidgeClassifier()).fit(X, y), X).graph
    assert len(graph.node) < 50
    assert max(np.prod(tensor.dims) for tensor in graph.initializer) <= 3 * 4950


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (CoupledProbaClassifier(LogisticRegression()), "CoupledProbaClassifier"),
        (LossDecodedClassifier(Ridge(), loss=np.square), "callable loss"),
        (LossDecodedClassifier(NearestCentroid()), "NearestCentroid"),
        (OutputCodeClassifier(KNeighborsClassifier(weights="distance")), "distance"),
        (
            LossDecodedClassifier(
                GradientBoostingClassifier(loss="exponential", n_estimators=2)
            ),
            "exponential",
        ),
    ],
)
def test_refusals_name_the_cause(model, name):
    X, y = blobs()
    with pytest.raises(NotImplementedError, match=name):
        skl2onnx.to_onnx(model.fit(X, y), X[:1])


def test_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "skl2onnx", None)
    with pytest.raises(ImportError, match="pip install skl2onnx"):
        register_converters()
