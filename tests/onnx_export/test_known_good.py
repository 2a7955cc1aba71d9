"""Sweep scikit-learn's estimators and settings: all that is accepted is right."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.base import ClusterMixin, clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import (
    BayesianRidge,
    LogisticRegression,
    Ridge,
    RidgeClassifier,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators

from sklearn_ecoc import (
    LossDecodedClassifier,
    MinimumCostClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
)
from sklearn_ecoc.onnx import _estimators, _export, export, register_converters
from sklearn_ecoc.onnx._known_good import _FIT_ONLY, KNOWN_GOOD

skl2onnx = pytest.importorskip("skl2onnx")
onnxruntime = pytest.importorskip("onnxruntime")
register_converters()
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

SMALL = {
    **{"n_estimators": 2, "max_iter": 5, "cv": 2, "random_state": 0, "Cs": 2, "k": 2},
    **{"n_components": 2, "n_clusters": 2, "hidden_layer_sizes": (4,)},
    **{"min_samples_leaf": 4, "max_subpopulation": 20, "n_quantiles": 4},
    "min_categories": 12,
}
# Values that a parameter's constraints do not spell out.
OTHER_VALUES = {
    "metric": ["euclidean", "manhattan", "cityblock", "chebyshev", "cosine"],
    "p": [1, 3],
    "degree": [1, 3],
    "binarize": [None, 0.5],
    "max_features": [0.7],
    "feature_range": [(-1, 2)],
    "power": [1],
    # It matters only for sparse rows, which a graph does not take.
    "ignore_implicit_zeros": [False],
}
ESTIMATORS = dict(all_estimators(["classifier", "regressor", "transformer"]))
# These need texts, categories, parts or several targets. See test_export.py.
ELSEWHERE = {
    *("ColumnTransformer", "FeatureUnion", "OneHotEncoder", "OrdinalEncoder"),
    *("SparseCoder", "FrozenEstimator", "ClassifierChain", "RegressorChain"),
}


def rows(k, model):
    X, y = make_blobs(120, 3, centers=k, cluster_std=4, random_state=0)
    X = ((X - X.mean(axis=0)) / 4).astype(np.float32)
    X[60::7, 1] = 0  # Some thresholds lie there.
    name = str([type(part) for part in (model, *model.get_params().values())])
    if "NB" in name or "PowerTransformer" in name:
        X += 1 - X.min()
    if "Bernoulli" in name:
        X = (X - 1.8).clip(0, 1)
    if "Imputer" in name:
        X[::5, 0] = np.nan
    return X[:60], y[:60], X[60:]


def build(kind):
    parameters = inspect.signature(kind).parameters
    settings = {name: value for name, value in SMALL.items() if name in parameters}
    if "SV" in kind.__name__:
        settings.pop("max_iter", None)
    inner = Ridge() if "Regressor" in kind.__name__ else LogisticRegression()
    if "estimators" in parameters:
        settings["estimators"] = [("a", inner), ("b", clone(inner).set_params(tol=1))]
    if "n_components" in parameters and "Discriminant" in kind.__name__:
        settings["n_components"] = 1
    if "encode" in parameters:
        settings["encode"] = "ordinal"
    if "flatten_transform" in parameters:
        settings["flatten_transform"] = False
    is_optional = issubclass(kind, ensemble.BaseEnsemble) or "RANSAC" in kind.__name__
    if "estimator" in parameters and not is_optional:
        settings["estimator"] = inner
    return kind(**settings)


def variants(model):
    """The model, and a copy for each other value of each setting."""
    yield model
    for name, value in model.get_params(deep=False).items():
        values = OTHER_VALUES.get(name, [])
        # Some converters choose their formula by the solver.
        if (name == "solver" or name not in _FIT_ONLY) and not values:
            for rule in getattr(model, "_parameter_constraints", {}).get(name, []):
                options = getattr(rule, "options", [])
                values = [*values, *sorted(options, key=repr)]
            values += [not value] if isinstance(value, bool) else []
        for other in values:
            if other != value and other != "precomputed":
                yield clone(model).set_params(**{name: other})


def scores_of(model, X):
    """Probabilities, or else a margin for each class, or else None."""
    for method in ("predict_proba", "decision_function"):
        if hasattr(model, method):
            scores = getattr(model, method)(X)
            return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return None


def fitted_alone(model, X, y, new):
    """None if scikit-learn itself does not take this setting on these rows."""
    try:
        fitted = clone(model).fit(X, y)
        fitted.predict(new)
        scores = scores_of(fitted, new)
    except (ValueError, TypeError, IndexError, AttributeError, NotImplementedError):
        return None
    return fitted if scores is None or np.isfinite(scores).all() else None


def is_step(model):
    predicts = hasattr(type(model), "predict")
    return not predicts or isinstance(model, SelectorMixin | ClusterMixin)


def fitted_uses(model, *, as_column=True):
    """Each use of the model: its name, the fitted classifier, and new rows."""
    whole = make_pipeline(model, RidgeClassifier()) if is_step(model) else model
    for k in [3] if is_step(model) else [2, 3] if is_classifier(model) else [2]:
        X, y, new = rows(k, model)
        if (alone := fitted_alone(whole, X, y, new)) is None:
            continue
        if is_classifier(alone):
            yield f"alone, {k} classes", alone, new
        if k == 2 and as_column:
            # It reads both the margin and the label of a column, which is binary.
            yield "as a column", OutputCodeClassifier(model).fit(X, y), new
        gives_pairs = k > 2 and getattr(alone, "decision_function_shape", "") == "ovo"
        if is_classifier(alone) and not gives_pairs:
            if hasattr(alone, "predict_proba"):
                rule = MinimumCostClassifier(FrozenEstimator(alone))
            elif hasattr(alone, "decision_function"):
                rule = ReweightedArgmax(FrozenEstimator(alone))
            else:
                continue
            yield f"in a rule, {k} classes", rule.fit(X, y), new


def check_unchecked_graph(model, X):
    """Convert by ``to_onnx``, which does not run the graph, and compare it here."""
    graph = skl2onnx.to_onnx(model, X[:1], options={id(model): {"zipmap": False}})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    labels, scores = session.run(None, {"X": X})
    expected = scores_of(model, X)
    assert_allclose(scores, expected, atol=1e-3, rtol=1e-5)
    second, best = np.sort(expected, axis=1)[:, -2:].T
    is_clear = best - second > 1e-6
    assert_array_equal(labels[is_clear], model.predict(X)[is_clear])


def outcome(use, model, X):
    try:
        (export if use.startswith("alone") else check_unchecked_graph)(model, X)
    except NotImplementedError as error:
        if "cannot be converted to ONNX" in str(error):
            return "refused"
        return f"wrong {use}: {error}"
    except Exception as error:
        return f"wrong {use}: {str(error)[:200]}"
    return "right"


def faults(model, uses):
    outcomes = [outcome(*use) for use in uses]
    return [f"{model}: {o}" for o in outcomes if o.startswith("wrong")], set(outcomes)


def is_right_if_let_through(uses, monkeypatch):
    with monkeypatch.context() as patch:
        for module in (_estimators, _export):
            patch.setattr(module, "check_known_good", lambda model: None)
        return all(outcome(*use) == "right" for use in uses)


def in_float64(uses):
    return [
        (f"{use}, float64", model, X.astype(np.float64))
        for use, model, X in uses
        if not use.startswith("alone")
    ]


def report(found):
    return "\n".join(" ".join(fault.split()) for fault in found)


@pytest.mark.parametrize("name", sorted(set(ESTIMATORS) - ELSEWHERE))
def test_settings(name, monkeypatch):
    first, found = build(ESTIMATORS[name]), []
    for model in variants(first) if name in KNOWN_GOOD else [first]:
        uses = list(fitted_uses(model))
        if model is first and name in KNOWN_GOOD:
            n_wanted = 1 + (is_classifier(model) and not is_step(model))
            counts = {len(fitted.classes_) for _, fitted, _ in uses}
            assert len(counts) >= n_wanted, "It cannot be fitted, so it is not checked."
            uses += in_float64(uses)
        wrong, outcomes = faults(model, uses)
        found += wrong
        if outcomes == {"refused"} and is_right_if_let_through(uses, monkeypatch):
            found.append(f"{model}: refused though right")
    assert not found, report(found)


def ensembles_of(member):
    votes = {"estimators": [("a", member)], "flatten_transform": False}
    return [
        CalibratedClassifierCV(member, cv=2),
        OneVsRestClassifier(member),
        ensemble.AdaBoostClassifier(member, n_estimators=2, random_state=0),
        ensemble.BaggingClassifier(member, 2, random_state=0),
        ensemble.StackingClassifier([("a", member)], cv=2),
        ensemble.StackingClassifier([("a", GaussianNB())], member, cv=2),
        ensemble.VotingClassifier(**votes, voting="soft"),
        ensemble.VotingClassifier(**votes, voting="hard"),
    ]


MEMBERS = {
    **{
        name: build(kind)
        for name, kind in all_estimators("classifier")
        if name in KNOWN_GOOD
    },
    "SVC with probabilities": SVC(probability=True, random_state=0),
    "SGD with probabilities": build(ESTIMATORS["SGDClassifier"]).set_params(
        loss="modified_huber"
    ),
    "Newton's method": LogisticRegression(solver="newton-cholesky"),
    "pipeline": make_pipeline(StandardScaler(), LogisticRegression()),
    "pipeline without margins": make_pipeline(StandardScaler(), GaussianNB()),
    "pipeline of LDA": make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()),
}


@pytest.mark.parametrize("name", MEMBERS)
def test_ensembles_of_other_members(name):
    found, outcomes = [], set()
    for model in ensembles_of(MEMBERS[name]):
        # A rule reads the same converter as export does, so once is enough for it,
        # except where we write the probabilities ourselves.
        uses = list(fitted_uses(model, as_column=False))
        rules = in_float64(uses)[0 if type(model) is OneVsRestClassifier else -1 :]
        uses = [use for use in uses if use[0].startswith("alone")] + rules
        own, seen = faults(model, uses)
        found, outcomes = found + own, outcomes | seen
    assert not found, report(found)
    assert "right" in outcomes


@pytest.mark.parametrize(
    "name",
    [
        *("DecisionTreeRegressor", "ExtraTreeRegressor", "GradientBoostingRegressor"),
        *("HistGradientBoostingRegressor", "KNeighborsRegressor", "SVR"),
    ],
)
def test_ensembles_of_regressors(name):
    member = build(ESTIMATORS[name])
    for model in [
        ensemble.AdaBoostRegressor(member, n_estimators=2, random_state=0),
        ensemble.BaggingRegressor(member, 2, random_state=0),
        ensemble.StackingRegressor([("a", member)], cv=2),
        ensemble.VotingRegressor([("a", member), ("b", Ridge())]),
    ]:
        uses = list(fitted_uses(model))
        found, outcomes = faults(model, uses + in_float64(uses))
        assert outcomes == {"right"}, report(found)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(
    "ours",
    [
        LossDecodedClassifier(LogisticRegression()),
        MinimumCostClassifier(GaussianNB(), cost_matrix=[[0, 1], [9, 0]]),
    ],
    ids=["margins", "costs"],
)
def test_ensembles_around_ours(ours, k):
    X, y, new = rows(k, SVC())
    if k == 3 and hasattr(ours, "cost_matrix"):
        ours = clone(ours).set_params(cost_matrix=None)
    outcomes = set()
    for model in ensembles_of(ours):
        model.fit(X, y)
        has_scores = hasattr(model, "predict_proba") and hasattr(ours, "predict_proba")
        if getattr(model, "voting", None) == "soft" and not has_scores:
            continue
        use = "alone" if getattr(model, "voting", None) == "hard" else "by to_onnx"
        outcomes.add(outcome(use, model, new))
    assert outcomes - {"refused"} == {"right"}


def test_a_linear_model_without_an_intercept_in_float64():
    X, y, new = rows(3, SVC())
    model = LossDecodedClassifier(BayesianRidge(fit_intercept=False)).fit(X, y)
    check_unchecked_graph(model, new.astype(np.float64))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("k", "estimator"),
    [
        (2, LinearDiscriminantAnalysis()),
        (3, LogisticRegression(solver="newton-cholesky")),
        (3, OneVsRestClassifier(LinearDiscriminantAnalysis())),
        (3, ensemble.AdaBoostClassifier(n_estimators=3, random_state=0)),
    ],
    ids=repr,
)
def test_a_rule_converts_what_skl2onnx_alone_gets_wrong(k, estimator, dtype):
    X, y, new = rows(k, SVC())
    costs = (1 + np.arange(k)) * (1 - np.eye(k))
    model = MinimumCostClassifier(estimator, cost_matrix=costs).fit(X, y)
    check_unchecked_graph(model, new.astype(dtype))


def test_a_member_that_missed_a_class_is_refused():
    X, y, new = rows(2, SVC())
    y[0] = 2
    bags = ensemble.BaggingClassifier(KNeighborsClassifier(), random_state=0).fit(X, y)
    model = MinimumCostClassifier(FrozenEstimator(bags)).fit(X, y)
    with pytest.raises(NotImplementedError, match=r"Bagging.*KNeighborsClassifier"):
        check_unchecked_graph(model, new)
