"""Any estimator inside ours, and ours inside scikit-learn's."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import PLSRegression
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Lasso, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, MaxAbsScaler
from sklearn.svm import SVR, LinearSVC
from sklearn.utils import all_estimators, get_tags
from xgboost import XGBClassifier

from sklearn_ecoc import (
    CoupledProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
)

# These take several outputs, and refuse the single one that a column has.
MULTI_OUTPUT = {"ClassifierChain", "MultiOutputClassifier"}
SETTINGS = {
    "BernoulliNB": {"binarize": 2.5},
    "MLPClassifier": {"solver": "lbfgs", "hidden_layer_sizes": 8},
    "QuadraticDiscriminantAnalysis": {"reg_param": 0.1},
    "RadiusNeighborsClassifier": {"radius": 2.5, "outlier_label": "most_frequent"},
    "SelfTrainingClassifier": {"estimator": LogisticRegression()},
    "LogisticRegressionCV": {"Cs": [1, 3], "cv": 2},
    "TunedThresholdClassifierCV": {"thresholds": 5, "cv": 2},
    "HistGradientBoostingClassifier": {"max_iter": 4, "learning_rate": 0.5},
    "CalibratedClassifierCV": {"cv": 2},
    "StackingClassifier": {"cv": 2},
    "GaussianProcessClassifier": {"optimizer": None},
}

# The other meta-estimators hand X on in one of the ways that these two do.
FOR_EVERY_CONTAINER = {CalibratedClassifierCV, ensemble.BaggingClassifier}


def build(name, cls):
    parameters = inspect.signature(cls).parameters
    params = dict(SETTINGS.get(name, {}))
    if "estimators" in parameters:
        params["estimators"] = [("a", LogisticRegression()), ("b", GaussianNB())]
    for inner in {"estimator", "base_estimator"} & parameters.keys():
        if parameters[inner].default is inspect.Parameter.empty:
            params[inner] = LogisticRegression()
    if "n_estimators" in parameters:
        params["n_estimators"] = 4
    return cls(**params)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    ("name", "cls"),
    [
        *all_estimators("classifier"),
        *[(cls.__name__, cls) for cls in (KNeighborsRegressor, PLSRegression, SVR)],
        ("Lasso", lambda: Lasso(alpha=0.01)),
    ],
)
def test_every_estimator_can_be_a_column(name, cls, iris):
    bins = KBinsDiscretizer(6, encode="ordinal", strategy="uniform")
    X, y = bins.fit_transform(iris[0]), iris[1]
    estimator = build(name, cls)
    if name in MULTI_OUTPUT:
        with pytest.raises((ValueError, IndexError)) as caught:
            LossDecodedClassifier(estimator).fit(X, y)
        assert "column 0" in caught.value.__notes__[0]
        return
    if name == "CategoricalNB":
        estimator.set_params(min_categories=6)
    # The counting models see only the features' proportions, or one bit of each.
    least = {"Dummy": 0.3, "Multinomial": 0.6, "Complement": 0.6, "Bernoulli": 0.6}.get(
        name.removesuffix("Classifier").removesuffix("NB"), 0.75
    )
    for model in (
        OutputCodeClassifier(estimator, random_state=0),
        LossDecodedClassifier(estimator, random_state=0),
        CoupledProbaClassifier(estimator, cv=2, random_state=0),
    ):
        assert model.fit(X, y).score(X, y) > least


@pytest.mark.parametrize(
    "booster",
    [
        XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1),
        LGBMClassifier(n_estimators=10, min_child_samples=3, verbose=-1, n_jobs=1),
    ],
    ids=["xgboost", "lightgbm"],
)
@pytest.mark.slow
def test_boosters_with_string_labels_and_a_categorical_column(
    any_wrapper, booster, iris
):
    y = iris[1].copy()
    X = pd.DataFrame({"noise": np.arange(150) % 7, "kind": pd.Categorical(y)})
    y[0] = "ant"
    model = any_wrapper(booster)
    if hasattr(model, "cv"):
        model.set_params(cv=2)
    assert model.fit(X, y).score(X, y) > 0.6
    assert model.fit(X, iris[1]).score(X, iris[1]) == 1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "container",
    [
        np.asarray,
        sparse.csr_matrix,
        lambda X: pd.DataFrame(X, columns=list("abcd")),
        lambda X: pl.DataFrame(X, schema=list("abcd")),
    ],
    ids=["numpy", "sparse", "pandas", "polars"],
)
def test_ours_inside_scikit_learns_meta_estimators(any_classifier, container, iris):
    X, y = container(iris[0]), iris[1]
    ours = any_classifier(LogisticRegression(solver="newton-cholesky"))
    if sparse.issparse(X) and not get_tags(ours).input_tags.sparse:
        with pytest.raises((TypeError, ValueError), match=r"[Ss]parse"):
            ours.fit(X, y)
        return
    grid, pair = (
        {"estimator__C": [1, 10]},
        [("ours", ours), ("other", LogisticRegression())],
    )
    voting = "soft" if hasattr(ours, "predict_proba") else "hard"
    outers = [
        make_pipeline(MaxAbsScaler(), ours),
        GridSearchCV(ours, grid, cv=2, error_score="raise"),
        HalvingGridSearchCV(ours, grid, cv=2, error_score="raise", random_state=0),
        CalibratedClassifierCV(ours, cv=2),
        ensemble.VotingClassifier(pair, voting=voting),
        ensemble.StackingClassifier(pair, cv=2),
        ensemble.BaggingClassifier(ours, 2, random_state=0),
    ]
    if not isinstance(X, np.ndarray):
        outers = [outer for outer in outers if type(outer) in FOR_EVERY_CONTAINER]
    for outer in outers:
        assert outer.fit(X, y).score(X, y) > 0.8, outer
    # scikit-learn cannot shuffle the columns of a sparse matrix.
    if not sparse.issparse(X):
        shuffled = permutation_importance(
            ours.fit(X, y), X, y, n_repeats=2, random_state=0
        )
        assert shuffled.importances_mean.argmax() in (2, 3)


@pytest.mark.parametrize(
    "estimator", [RidgeClassifier(), ensemble.RandomForestClassifier(5)], ids=repr
)
def test_feature_selection_finds_the_real_features(code_wrapper, estimator, iris):
    X = np.column_stack(
        [iris[0][:, 2:], np.random.default_rng(0).normal(size=(150, 2))]
    )
    model = code_wrapper(estimator, random_state=0)
    if hasattr(model, "cv"):
        model.set_params(cv="in_sample")
    for selector in (
        RFE(model, n_features_to_select=2, step=2),
        SelectFromModel(model, max_features=2, threshold=0),
    ):
        assert selector.fit(X, iris[1]).get_support().tolist() == [1, 1, 0, 0]


def test_an_estimator_whose_methods_appear_with_its_fit(iris):
    stack = ensemble.StackingClassifier([("bayes", GaussianNB())], cv=2)
    for model in (LossDecodedClassifier(stack), ReweightedArgmax(stack, cv=2)):
        assert model.fit(*iris).predict_proba(iris[0]).shape == (150, 3)


def test_banking77(data_dir):
    table = pd.read_csv(data_dir / "banking77.csv.gz")
    texts, intents = table.iloc[:, 0], table["class"]
    model = make_pipeline(TfidfVectorizer(), LossDecodedClassifier(LinearSVC()))
    model.fit(texts[:10_003], intents[:10_003])
    assert model.score(texts[10_003:], intents[10_003:]) > 0.85
