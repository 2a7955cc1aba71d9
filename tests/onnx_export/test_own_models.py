"""Sub-classes, blends and abstention give in onnxruntime what they give in Python."""

import gzip
import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import (
    AbstainingClassifier,
    BlendedClassifier,
    MinimumCostClassifier,
    ReweightedArgmax,
    SubclassCodeClassifier,
)
from sklearn_ecoc._members.forest import FittedForest
from sklearn_ecoc.onnx import _blend, export, register_converters

skl2onnx = pytest.importorskip("skl2onnx")
onnxruntime = pytest.importorskip("onnxruntime")
register_converters()
pytestmark = pytest.mark.usefixtures("few_trees")

NAMES = np.array(["ant", "bee", "cat", "dög"])
# With so few held-out rows, a blend keeps all its members.
ONE_FOLD = ShuffleSplit(1, test_size=25, random_state=0)


class Unknown(GaussianNB):
    pass


def blobs(k=4, n=150, *, gaps=False):
    """Training rows and labels, and then new ones."""
    X, y = make_blobs(2 * n, 3, centers=k, cluster_std=2, random_state=0)
    if gaps:
        X[::7, 0], X[::11, 1], X[5::23, 1] = np.nan, np.inf, -np.inf
        X[n::13, 2] = np.nan
    return X[:n], y[:n], X[n:], y[n:]


def with_far_rows(X):
    return np.vstack([X, 5 * X[:20], 1e20 * X[:5]])


def subclasses(**params):
    params = {"n_subclasses": (1, 4), "cv": ONE_FOLD, "random_state": 0} | params
    return SubclassCodeClassifier(**params)


def blend(*members, **params):
    return BlendedClassifier(
        list(members) or None, cv=ONE_FOLD, random_state=0, **params
    )


def run(model, X):
    graph = skl2onnx.to_onnx(model, X[:1], options={"zipmap": False})
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    columns = [X] if isinstance(X, np.ndarray) else [X[[c]].to_numpy() for c in X]
    names = [each.name for each in session.get_inputs()]
    return session.run(None, dict(zip(names, columns, strict=True)))


def check(model, X, atol=1e-10):
    labels, scores = run(model, X)
    expected = getattr(model, "predict_proba", model.decision_function)(X)
    if expected.ndim == 1:
        expected = np.column_stack([-expected, expected])
    assert_allclose(scores, expected, atol=atol, rtol=0)
    assert_array_equal(labels, model.predict(X))
    return labels


@pytest.fixture(scope="module")
def gappy_blend():
    X, y, *_ = blobs(gaps=True)
    model = blend().fit(X, NAMES[y])
    assert all(model.report_["kept"])
    return model


@pytest.mark.parametrize(
    ("k", "params"),
    [
        (2, {}),
        (7, {"shortlist": 5, "n_rivals": 1}),
        (3, {"shortlist": 1, "n_exemplars": 0}),
        (3, {"estimator": Ridge(), "n_exemplars": 10}),
    ],
)
def test_subclasses(k, params):
    X, y, new, _ = blobs(k)
    check(subclasses(**params).fit(X, y), with_far_rows(np.vstack([X, new])))


def test_equally_near_subclasses_make_the_same_shortlist():
    rng = np.random.RandomState(2)
    X = rng.randint(2, size=(900, 5)).astype(float)
    y = (X.sum(axis=1).astype(int) + rng.randint(2, size=900)) % 5
    check(subclasses(n_subclasses=(1, 4, 16)).fit(X[:600], y[:600]), X, atol=1e-6)


def test_subclasses_of_format_2():
    folder = Path(__file__).parents[1] / "saved"
    file = folder / f"format-2-sklearn-{sklearn.__version__}" / "pickle.gz"
    if not file.exists():
        pytest.skip(f"Nothing was saved under scikit-learn {sklearn.__version__}.")
    saved = pickle.loads(gzip.decompress(file.read_bytes()))
    model, then = next(p for p in saved if type(p[0]) is SubclassCodeClassifier)
    labels, chances = run(model, runpy.run_path(folder / "write.py")["X_NEW"])
    assert_allclose(chances, then["predict_proba"], atol=1e-8)
    assert_array_equal(labels, then["predict"])


def test_subclasses_with_trees_for_duels():
    X, y, new, _ = blobs(3)
    model = subclasses(estimator=DecisionTreeClassifier(), n_subclasses=2).fit(X, y)
    check(model, new.astype(np.float32), atol=1e-5)


@pytest.mark.parametrize("make", [subclasses, blend])
def test_a_class_without_weight(make):
    X, y, new, _ = blobs()
    assert 1 not in check(make().fit(X, y, sample_weight=1.0 * (y != 1)), new)


def test_subclasses_give_no_probabilities_for_a_row_that_python_refuses():
    X, y, new, _ = blobs()
    new[0, 1], new[1, 2] = np.nan, np.inf
    _, chances = run(subclasses().fit(X, y), new)
    assert np.isnan(chances[:2]).all()
    assert np.isfinite(chances[2:]).all()


@pytest.mark.parametrize(("dtype", "atol"), [(np.float64, 1e-10), (np.float32, 1e-7)])
def test_a_blend_with_gaps_and_infinities(gappy_blend, dtype, atol):
    X, _, new, _ = blobs(gaps=True)
    check(gappy_blend, with_far_rows(np.vstack([X, new])).astype(dtype), atol)


def test_boosting_tells_apart_what_float32_cannot():
    X, y, new, _ = blobs(2)
    labels = check(blend("boosting").fit(1e10 + X, y), 1e10 + new)
    assert set(labels) == {0, 1}


def test_a_forest_with_mixed_leaves():
    X, y, new, _ = blobs()
    check(blend("forest").fit(np.round(X / 4), y), np.round(new / 4), atol=1e-6)


def test_a_blend_of_ordered_classes():
    X, y, new, _ = blobs(gaps=True)
    ordered = pd.Categorical(NAMES[y], NAMES[[2, 0, 3, 1]], ordered=True)
    check(blend("boosting", class_weight="balanced").fit(X, ordered), new)


def test_a_blend_reads_a_frame_by_name():
    X, y, *_ = blobs(gaps=True)
    frame = pd.DataFrame(X, columns=["a", "b c", "d"])
    frame = frame.assign(id=np.arange(len(y)), count=y // 2, flag=X[:, 2] > 0)
    model = blend("subclasses", "boosting").fit(frame, y)
    assert model.feature_kinds_["id"] == "ignored"
    check(model, frame)
    check(model, frame[["flag", "d", "count", "b c", "a"]], atol=1e-7)
    export(model, frame)
    with pytest.raises(ValueError, match=r"lacks the features.*'d'"):
        run(model, frame.drop(columns="d"))


def run_by_name(graph, frame):
    """The inputs' names, and the probabilities when each is fed by its name."""
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    names = [each.name for each in session.get_inputs()]
    feed = {n: (frame if names == ["X"] else frame[[n]]).to_numpy(float) for n in names}
    return names, session.run(None, feed)[1]


@pytest.fixture(scope="module")
def frame_blend():
    X, y, *_ = blobs()
    frame = pd.DataFrame(X, columns=["X", "b", "c"])
    frame.insert(1, "id", np.arange(len(y)))
    model = blend("linear").fit(frame, y)
    assert model.feature_kinds_["id"] == "ignored"
    return model, frame, y


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "around",
    [
        lambda model, X, y: model,
        lambda model, X, y: make_pipeline(model),
        lambda model, X, y: MinimumCostClassifier(FrozenEstimator(model)).fit(X, y),
        lambda model, X, y: AbstainingClassifier(
            FrozenEstimator(make_pipeline(model)), max_error=1
        ).fit(X, y),
    ],
    ids=["alone", "pipeline", "rule", "pipeline in a rule"],
)
@pytest.mark.parametrize(
    ("change", "inputs"),
    [
        (lambda X: X.rename(columns=str.swapcase), ["X"]),
        (lambda X: X.iloc[:, ::-1].assign(note="new"), ["X"]),
        (lambda X: X.drop(columns="id"), ["X", "b", "c"]),
        (lambda X: X[["c", "X", "b"]].rename(columns=str.upper), ["X", "b", "c"]),
    ],
    ids=["case", "order and extras", "no id", "all at once"],
)
def test_export_takes_the_frames_that_predict_takes(
    frame_blend, change, inputs, around, library
):
    model, frame = around(*frame_blend), frame_blend[1]
    graph = export(model, library(change(frame).to_dict("list")))
    names, chances = run_by_name(graph, frame)
    assert names == inputs
    assert_allclose(chances, model.predict_proba(frame), atol=1e-5)


def test_export_matches_names_that_are_not_strings():
    X, y, *_ = blobs()
    frame = pd.DataFrame(X)
    model = blend("linear").fit(frame, y)
    _, chances = run_by_name(export(model, frame[[2, 0, 1]]), frame)
    assert_allclose(chances, model.predict_proba(frame), atol=1e-5)


def test_one_feature_beside_an_absent_id(frame_blend):
    _, frame, y = frame_blend
    model = blend("linear").fit(frame[["id", "b"]], y)
    respelled = frame[["b"]].rename(columns=str.upper)
    assert run_by_name(export(model, respelled), frame)[0] == ["b"]
    check(model, respelled, atol=1e-5)


@pytest.mark.parametrize("step", [StandardScaler(), SimpleImputer()])
@pytest.mark.parametrize("picked", [["X", "c"], [0, 3]])
@pytest.mark.parametrize("is_inside", [True, False])
def test_export_without_what_a_column_transformer_drops(
    frame_blend, is_inside, picked, step
):
    _, frame, y = frame_blend
    model = make_pipeline(make_column_transformer((step, picked)), blend("linear"))
    model.fit(frame, y)
    X = frame[["c", "X"]]
    if is_inside:
        model = MinimumCostClassifier(FrozenEstimator(model)).fit(frame, y)
    names, chances = run_by_name(export(model, X), frame)
    assert names == ["X", "c"]
    assert_allclose(chances, model.predict_proba(frame), atol=1e-4)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_linear_member(form):
    X, y, new, _ = blobs(gaps=form is np.asarray)
    check(blend("linear").fit(form(X), y), new, atol=1e-5)


def test_given_members():
    X, y, new, _ = blobs()
    model = blend(("logistic", LogisticRegression()), ("ridge", RidgeClassifier()))
    check(model.fit(X, y), new.astype(np.float32), atol=1e-5)


def test_a_member_of_ours_without_a_converter_is_refused_by_name(monkeypatch):
    X, y, *_ = blobs()
    monkeypatch.delitem(_blend._SUMMARIES, FittedForest)
    with pytest.raises(NotImplementedError, match=r"member 'forest'.*no converter"):
        export(BlendedClassifier(["forest"], cv=2).fit(X, y), X)


def test_an_unknown_member_is_refused_by_name():
    X, y, *_ = blobs()
    with pytest.raises(NotImplementedError, match=r"member 'mine'.*Unknown"):
        run(blend(("mine", Unknown())).fit(X, y), X)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("category", ["red", "green"] * 30),
        ("text", [f"this is note number {i * i}" for i in range(60)]),
        ("date", [f"2020-01-{1 + i % 28:02}" for i in range(60)]),
    ],
)
def test_other_kinds_of_feature_are_refused_by_name(kind, values):
    X, y, *_ = blobs(2, 60)
    frame = pd.DataFrame({"size": X[:, 0], "other": values})
    with pytest.raises(NotImplementedError, match=f"{kind} feature 'other'"):
        export(blend("linear").fit(frame, y), frame)


@pytest.mark.parametrize(
    "rule",
    [
        ReweightedArgmax,
        lambda model: MinimumCostClassifier(
            model, cost_matrix=[1, 2, 3, 4] * (1 - np.eye(4))
        ),
    ],
)
def test_a_blend_inside_a_rule(gappy_blend, rule):
    *_, new, y = blobs(gaps=True)
    check(rule(FrozenEstimator(gappy_blend)).fit(new, NAMES[y]), new)


def check_abstention(estimator, X, y, atol=1e-10, **params):
    """On the rows that set the thresholds, so that some lie exactly on them."""
    max_error = 0.8 * (1 - estimator.score(X, y))
    model = AbstainingClassifier(
        FrozenEstimator(estimator), max_error=max_error, confidence=0.5, **params
    )
    model.fit(X, y)
    assert 0 < model.coverage_ < 1
    check(model, np.vstack([X, 3 * X[:20]]), atol)
    return model


def test_abstention_around_a_blend(gappy_blend):
    *_, new, y = blobs(gaps=True)
    model = check_abstention(gappy_blend, new, NAMES[y], novelty=0.1, reject_label="?")
    assert model.novelty_threshold_ > -np.inf
    export(model, new)


@pytest.mark.parametrize("n_exemplars", [0, 500])
def test_abstention_by_novelty_alone(n_exemplars):
    X, y, new, truth = blobs()
    inner = FrozenEstimator(subclasses(n_exemplars=n_exemplars).fit(X, y))
    model = AbstainingClassifier(inner, max_error=1, novelty=0.2).fit(new, truth)
    assert np.mean(check(model, new) == -1) == pytest.approx(0.2, abs=0.01)


def test_abstention_around_a_pipeline():
    X, y, new, truth = (a.astype(np.float32) for a in blobs())
    inner = make_pipeline(StandardScaler(), subclasses()).fit(X, y.astype(int))
    model = check_abstention(inner, new, truth.astype(int), 1e-4, novelty=0.1)
    assert model.novelty_threshold_ > -np.inf


@pytest.mark.parametrize(
    ("k", "estimator"),
    [
        (4, LogisticRegression()),
        (4, RidgeClassifier()),
        (2, RidgeClassifier()),
        (4, RandomForestClassifier(30, random_state=0)),
    ],
)
def test_abstention_around_other_classifiers(k, estimator):
    X, y, new, truth = blobs(k)
    noise = np.random.RandomState(0).normal(0, 1 + 2 * (k == 2), new.shape)
    check_abstention(estimator.fit(X, y), (new + noise).astype(np.float32), truth, 1e-4)


def test_an_unknown_score_samples_is_refused():
    X, y, new, truth = blobs()
    inner = LogisticRegression().fit(X, y)
    inner.score_samples = lambda X: X[:, 0]
    model = AbstainingClassifier(FrozenEstimator(inner), max_error=1).fit(new, truth)
    with pytest.raises(NotImplementedError, match="score_samples of LogisticReg"):
        run(model, new)


def test_a_threshold_that_float32_cannot_hold_is_refused():
    X, y, *_ = blobs()
    model = AbstainingClassifier(GaussianNB(), max_error=1).fit(X, y)
    model.threshold_ = 1 - 1e-9
    with pytest.raises(NotImplementedError, match="cannot tell that from 1"):
        run(model, X)


def test_a_promise_that_cannot_be_kept_rejects_everything():
    X, y, new, _ = blobs()
    with pytest.warns(UserWarning, match="cannot be promised"):
        model = AbstainingClassifier(subclasses(), max_error=1e-4, cv=2).fit(X, y)
    assert set(check(model, new)) == {-1}


def test_duels_on_many_features_stay_small():
    X, y = make_blobs(400, 120, centers=6, cluster_std=20, random_state=0)
    model = subclasses(n_exemplars=0).fit(X[:300], y[:300])
    assert export(model, X[300:]).ByteSize() < model.coef_.nbytes / 2
    assert_allclose(run(model, X[300:])[1], model.predict_proba(X[300:]), atol=1e-6)


@pytest.mark.parametrize(
    "member", ["subclasses", "forest", "boosting", "linear", "margin_boosting"]
)
def test_whole_numbers_that_act_as_codes(member):
    rng = np.random.default_rng(0)
    places = rng.integers(40, size=400)
    X = np.column_stack([rng.normal(size=400), np.where(places, 7 * places, np.nan)])
    model = blend(member).fit(X, rng.integers(3, size=40)[places])
    assert "its values are levels too" in model._repr_html_()
    X[:4, 1] = 7.5, 8, np.inf, -1e30
    check(model, X, atol=1e-5)
