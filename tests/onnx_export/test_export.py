"""``export``, and models that hold other estimators or are held by them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

from sklearn_ecoc import (
    CalibratedCodeClassifier,
    CoupledProbaClassifier,
    LossDecodedClassifier,
    MinimumCostClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
)
from sklearn_ecoc.onnx import _estimators, export, register_converters

skl2onnx = pytest.importorskip("skl2onnx")
onnxruntime = pytest.importorskip("onnxruntime")
register_converters()

NAMES = np.array(["ant", "bee", "cat"])
LIGHT = {"n_estimators": 4, "min_child_samples": 5, "verbose": -1, "n_jobs": 1}
XG = {"n_estimators": 4, "max_depth": 2, "n_jobs": 1}


def blobs(k=3, gaps=False):
    X, y = make_blobs(120, 3, centers=k, cluster_std=5, random_state=0)
    if gaps:
        X[np.random.default_rng(0).random(X.shape) < 0.4 * (y == 1)[:, None]] = np.nan
    return X.astype(np.float32), y


def table():
    X, y = blobs()
    town = np.array(["Oslo", "Köln", "Rome"])[(y + (X[:, 2] > 0)) % 3]
    size, count = X[:, 0].astype(float), X[:, 1].astype(int)
    return pd.DataFrame({"count": count, "size cm": size, "town": town}), y


def texts():
    words = np.array(["a", "café", "Über", "x_1", "the", "card", "it's", "42", "pay!"])
    rng, y = np.random.default_rng(0), np.arange(60) % 3
    return [" ".join(words[rng.integers(0, 7, 6) + c]) for c in y], y


def run(graph, *inputs):
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    names = [entry.name for entry in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def to_onnx(model, X, **options):
    return skl2onnx.to_onnx(
        model, X[:1], options={id(model): {"zipmap": False} | options}
    )


def agree(outputs, model, X):
    assert_array_equal(outputs[0], model.predict(X))
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    assert_allclose(outputs[1], getattr(model, method)(X), atol=1e-4)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(
    ("kind", "params"),
    [(LossDecodedClassifier, {}), (CalibratedCodeClassifier, {"cv": "in_sample"})],
)
@pytest.mark.parametrize(
    "around",
    [
        lambda ours: CalibratedClassifierCV(ours, cv=2),
        lambda ours: StackingClassifier(
            [("a", ours)], stack_method="decision_function", cv=2
        ),
    ],
    ids=["calibration", "stack"],
)
@pytest.mark.slow
def test_ensembles_on_our_decision_function(around, kind, params, k):
    X, y = blobs(k)
    model = around(kind(LogisticRegression(), **params)).fit(X, NAMES[y])
    if k == 2 and isinstance(model, StackingClassifier):
        with pytest.raises(NotImplementedError, match="on the decision_function of"):
            to_onnx(model, X)
    else:
        agree(run(to_onnx(model, X), X), model, X)


def test_calibration_around_a_pipeline_that_ends_in_ours_is_refused():
    X, y = blobs()
    inner = make_pipeline(StandardScaler(), LossDecodedClassifier(LogisticRegression()))
    with pytest.raises(NotImplementedError, match="decision_function of Pipeline"):
        to_onnx(CalibratedClassifierCV(inner, cv=2).fit(X, y), X)


@pytest.mark.parametrize(
    "around",
    [
        lambda ours: GridSearchCV(ours, {"balance_rows": [True]}, cv=2),
        lambda ours: VotingClassifier(
            [("a", ours)], voting="soft", flatten_transform=False
        ),
        lambda ours: StackingClassifier([("a", ours)], cv=2),
        lambda ours: CalibratedClassifierCV(ours, cv=2),
    ],
    ids=["search", "vote", "stack", "calibration"],
)
def test_export_of_a_model_around_ours(around):
    X, y = blobs()
    model = around(LossDecodedClassifier(LogisticRegression())).fit(X, y)
    agree(run(export(model, X), X), model, X)


def test_raw_scores_and_class_labels():
    X, y = blobs()
    model = CalibratedCodeClassifier(Ridge(), cv=2).fit(X, NAMES[y])
    graph = to_onnx(model, X, raw_scores=True, output_class_labels=True)
    _, scores, classes = run(graph, X)
    assert_allclose(scores, model.decision_function(X), atol=1e-4)
    assert_array_equal(classes, NAMES)


def test_a_rule_around_a_calibrated_pipeline_is_refused():
    X, y = blobs()
    inner = make_pipeline(StandardScaler(), LogisticRegression())
    model = MinimumCostClassifier(CalibratedClassifierCV(inner, cv=2)).fit(X, y)
    with pytest.raises(NotImplementedError, match=r"CalibratedClassifierCV.*Pipeline"):
        to_onnx(model, X)


def test_categorical_features_are_refused():
    X, y = blobs()
    X[:, 0] = y
    inner = HistGradientBoostingClassifier(max_iter=2, categorical_features=[0])
    with pytest.raises(NotImplementedError, match="categorical_features"):
        to_onnx(ReweightedArgmax(inner, cv=2).fit(X, y), X)


@pytest.mark.parametrize("fitted_on_gaps", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        LossDecodedClassifier(DecisionTreeRegressor(max_depth=3)),
        MinimumCostClassifier(DecisionTreeClassifier(max_depth=3, random_state=0)),
        MinimumCostClassifier(RandomForestClassifier(3, max_depth=3, random_state=0)),
        LossDecodedClassifier(HistGradientBoostingClassifier(max_iter=3)),
        LossDecodedClassifier(LGBMClassifier(**LIGHT)),
        LossDecodedClassifier(XGBClassifier(**XG)),
    ],
    ids=lambda model: type(model.estimator).__name__,
)
def test_trees_with_gaps(model, fitted_on_gaps):
    X, _ = blobs(gaps=True)
    model.fit(*blobs(gaps=fitted_on_gaps))
    agree(run(to_onnx(model, X), X), model, X)


def test_trees_with_gaps_in_another_ensemble_are_refused():
    X, y = blobs(gaps=True)
    model = LossDecodedClassifier(BaggingClassifier(n_estimators=2), random_state=0)
    with pytest.raises(NotImplementedError, match="fitted on missing values"):
        to_onnx(model.fit(X, y), X)


@pytest.mark.parametrize("encoder", [OneHotEncoder(drop="first"), OrdinalEncoder()])
@pytest.mark.parametrize("is_inside", [True, False])
def test_a_column_transformer_on_a_frame(is_inside, encoder):
    X, y = table()
    columns = make_column_transformer(
        (make_union(StandardScaler(), SimpleImputer()), ["count"]),
        (encoder, ["town"]),
        remainder="passthrough",
    )
    if is_inside:
        model = MinimumCostClassifier(make_pipeline(columns, LogisticRegression()))
    else:
        model = make_pipeline(columns, LossDecodedClassifier(LogisticRegression()))
    graph = export(model.fit(X, y), X)
    inputs = X[["count"]].astype(float), X[["size cm"]], X[["town"]]
    agree(run(graph, *(column.to_numpy() for column in inputs)), model, X)


def test_a_classifier_without_a_converter_in_a_vote():
    X, y = blobs()
    members = [("a", CoupledProbaClassifier(LogisticRegression()))]
    model = VotingClassifier(members, voting="soft", flatten_transform=False).fit(X, y)
    with pytest.raises(NotImplementedError, match="CoupledProbaClassifier"):
        to_onnx(model, X)


@pytest.mark.parametrize(
    "booster",
    [
        LGBMClassifier(**LIGHT),
        LGBMClassifier(**LIGHT, learning_rate=3, boosting_type="dart"),
        LGBMClassifier(**LIGHT, boosting_type="goss"),
        LGBMRegressor(**LIGHT),
        LGBMRegressor(**LIGHT, objective="l1"),
        LGBMRegressor(**LIGHT, objective="huber"),
        XGBClassifier(**XG),
        XGBRegressor(**XG),
    ],
    ids=lambda booster: type(booster).__name__,
)
@pytest.mark.slow
def test_boosters(booster):
    X, y = blobs()
    X, y = X[y + np.arange(120) % 2 > 0], y[y + np.arange(120) % 2 > 0]
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    models = [
        OutputCodeClassifier(booster),
        CalibratedCodeClassifier(booster, cv="in_sample"),
    ]
    if hasattr(booster, "predict_proba"):
        models.append(MinimumCostClassifier(booster))
    for model in models:
        agree(run(export(model.fit(frame, y), frame), X), model, frame)


@pytest.mark.parametrize(
    ("booster", "setting"),
    [
        (LGBMClassifier(**LIGHT, linear_trees=True), "linear_tree"),
        (LGBMClassifier(**LIGHT, sigmoid=2), "sigmoid"),
        (XGBClassifier(**XG, missing=0), "missing"),
        (XGBClassifier(**XG, booster="dart"), "dart"),
    ],
)
@pytest.mark.slow
def test_other_boosters_are_refused(booster, setting):
    X, y = blobs()
    with pytest.raises(NotImplementedError, match=setting):
        export(LossDecodedClassifier(booster).fit(X, y), X)


def test_costs_for_each_row_are_refused():
    X, y = blobs()
    model = MinimumCostClassifier(
        LogisticRegression(),
        cost_matrix=lambda X: np.abs(X[:, :1, None]) * (1 - np.eye(3)),
    )
    with pytest.raises(NotImplementedError, match="costs for each row"):
        export(model.fit(X, y), X)


@pytest.mark.parametrize("is_inside", [True, False])
@pytest.mark.parametrize(
    "words",
    [
        TfidfVectorizer(),
        TfidfVectorizer(ngram_range=(1, 2)),
        TfidfVectorizer(ngram_range=(1, 2), min_df=3),
        TfidfVectorizer(binary=True, norm="l1", smooth_idf=False),
        TfidfVectorizer(lowercase=False, use_idf=False, norm=None),
        TfidfVectorizer(stop_words="english"),
        CountVectorizer(),
        CountVectorizer(binary=True, vocabulary=["card", "über"]),
    ],
    ids=repr,
)
def test_texts(words, is_inside):
    X, y = texts()
    if is_inside:
        model = MinimumCostClassifier(make_pipeline(words, LogisticRegression()))
    else:
        model = make_pipeline(words, LossDecodedClassifier(LogisticRegression()))
    new = ["", "unknown words", "ÜBER the CAFÉ, a card", *X]
    agree(run(export(model.fit(X, y), X), np.array(new, object)), model, new)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (TfidfVectorizer(sublinear_tf=True), "sublinear_tf=True"),
        (TfidfVectorizer(ngram_range=(1, 2), max_df=0.6), "bigrams"),
    ],
)
def test_a_transformer_with_an_unproven_setting_is_refused(words, cause):
    X, y = texts()
    model = make_pipeline(words, LossDecodedClassifier(Ridge()))
    with pytest.raises(NotImplementedError, match=cause):
        export(model.fit(X, y), X)


def test_a_predictor_as_a_transformer_is_refused():
    X, y = blobs()
    inner = make_pipeline(LinearDiscriminantAnalysis(), LogisticRegression())
    for model in (inner, MinimumCostClassifier(inner)):
        with pytest.raises(NotImplementedError, match="Analysis as a transformer"):
            export(model.fit(X, y), X)


def test_wide_models_are_saved_without_their_zeros(monkeypatch):
    monkeypatch.setattr(_estimators, "_MANY_COEFFICIENTS", 0)
    X = sparse.random(90, 2000, density=0.002, format="csr", random_state=0)
    model = LossDecodedClassifier(LinearSVC()).fit(X, np.arange(90) % 9)
    graph, rows = export(model, X), X.toarray()
    assert graph.ByteSize() < 36 * 2000
    for batch in (rows, rows[:1], 0 * rows[:1]):
        agree(run(graph, batch), model, batch)


@pytest.mark.parametrize(
    "column", [Ridge(), HistGradientBoostingClassifier(max_iter=2)]
)
@pytest.mark.parametrize(
    "holder", [np.array, np.ndarray.tolist, pd.DataFrame, pl.DataFrame]
)
def test_float64_rows_give_a_graph_that_takes_float64(holder, column):
    X, y = blobs()
    X = X.astype(np.float64)
    model = LossDecodedClassifier(column).fit(holder(X), y)
    agree(run(export(model, holder(X)), X), model, holder(X))


@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_a_graph_that_differs_is_not_returned(method, monkeypatch):
    X, y = blobs()
    model = MinimumCostClassifier(LogisticRegression()).fit(X, y)
    answers = getattr(model, method)(X)
    answers[7] = (answers[7] + 1) % 3 if method == "predict" else answers[7] + 0.01
    monkeypatch.setattr(model, method, lambda X: answers)
    with pytest.raises(ValueError, match=r"on 1 of 120 rows\. On row 7"):
        export(model, X)
