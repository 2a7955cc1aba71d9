"""Each fast path gives what the plain path gives, which a subclass always takes."""

import pickle
import re
import tracemalloc
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.metrics import make_scorer
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC, LinearSVR, NuSVC
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from sklearn_ecoc import (
    CalibratedCodeClassifier,
    CoupledProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
)
from sklearn_ecoc._columns.margin import margin
from sklearn_ecoc._columns.stores.estimators import EstimatorStore
from sklearn_ecoc._columns.stores.known_params import unknown_params

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CODES = ["ovo", "ovr", "ordered_ovr", "asymmetric_ovo", "dense", "sparse"]
WEIGHTS = [None, "positive", "some zero", "one class zero", "outlier"]
SOLVED = [
    RidgeClassifier(),
    RidgeClassifier(alpha=0, fit_intercept=False),
    RidgeClassifier(class_weight="balanced"),
    RidgeClassifier(class_weight={0: 3, 2: 0.5}),
    Ridge(alpha=5, solver="svd"),
    LinearRegression(),
    GaussianNB(var_smoothing=0.1),
    MultinomialNB(alpha=0.3),
    MultinomialNB(fit_prior=False),
    KNeighborsClassifier(4, algorithm="brute"),
    KNeighborsClassifier(3, weights="distance", p=1, algorithm="brute"),
]
COLLECTED = [
    LogisticRegression(max_iter=99),
    LinearSVC(max_iter=999),
    SGDClassifier(average=True, max_iter=20),
    SVC(),
    SVC(gamma=0.3),
    SVC(kernel="linear"),
    SVC(kernel="poly", coef0=1),
    SVC(kernel="sigmoid", gamma=0.01),
    NuSVC(nu=0.05),
]
LINEAR_MODELS = [
    *(LinearDiscriminantAnalysis, LinearSVC, LinearSVR, LinearRegression),
    *(linear_model.ElasticNet, linear_model.ElasticNetCV, linear_model.HuberRegressor),
    *(linear_model.Lasso, linear_model.LassoCV, linear_model.Perceptron),
    *(
        LogisticRegression,
        linear_model.LogisticRegressionCV,
        Ridge,
        linear_model.RidgeCV,
    ),
    *(
        RidgeClassifier,
        linear_model.RidgeClassifierCV,
        SGDClassifier,
        linear_model.SGDRegressor,
    ),
]


def plain(estimator):
    subclass = type("Subclass", (type(estimator),), {})
    return subclass(**estimator.get_params())


def is_plain(model):
    return type(model._columns_.store) is EstimatorStore


def data(seed=0, n=80, d=4, k=4):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % k
    X = np.abs(rng.normal(size=(k, d))[y] + rng.normal(size=(n, d)))
    return X, y, np.abs(rng.normal(size=(15, d)))


def both(estimator, X, y, wrap=LossDecodedClassifier, sample_weight=None, **params):
    return (
        wrap(e, random_state=0, **params).fit(X, y, sample_weight)
        for e in (estimator, plain(estimator))
    )


def count_fits(monkeypatch, cls):
    calls, fit = [], cls.fit

    def counted(self, X, y, sample_weight=None):
        calls.append(self)
        return fit(self, X, y)

    monkeypatch.setattr(cls, "fit", counted)
    return calls


# A solver reads the weights itself, so it meets more kinds of them than a store does.
CASES = [e for e in SOLVED for _ in range(3)] + [e for e in COLLECTED for _ in range(2)]


@pytest.mark.parametrize(("seed", "estimator"), list(enumerate(CASES)), ids=repr)
def test_margins_match_the_plain_path(seed, estimator):
    # The two cycles give every pair of a code and a kind of weights.
    code, weights = CODES[seed % len(CODES)], WEIGHTS[seed % len(WEIGHTS)]
    rng = np.random.default_rng(seed)
    is_sparse, outlier = rng.random() < 0.5, rng.integers(80)
    dtype = rng.choice([np.float64, np.float32])
    query_dtype = rng.choice([np.float64, np.float32, np.int64])
    X, y, X_test = data(seed)
    X, X_test = X.astype(dtype), X_test.astype(query_dtype)
    # Sparse ridge iterates, and has a promise of its own.
    is_sparse &= type(estimator) is not RidgeClassifier
    if is_sparse and get_tags(estimator).input_tags.sparse:
        keep = np.arange(4) != np.arange(len(X))[:, None] % 5
        X, X_test = sparse.csr_matrix(X * keep), sparse.csr_matrix(X_test)
    w = None
    if weights and has_fit_parameter(estimator, "sample_weight"):
        w = rng.uniform(0.5, 2, len(y))
        w[:10] *= weights != "some zero"
        w[y == 1] *= weights != "one class zero"
        if weights == "outlier":
            w[outlier] = 0
            X = sparse.diags(np.where(w, 1, 1e6).astype(dtype)) @ X

    fast, slow = both(estimator, X, y, code=code, sample_weight=w)
    assert is_plain(slow)
    assert not is_plain(fast) or len(fast._columns_.trained) < 3
    tolerance = 1e-8 if np.float32 not in (dtype, query_dtype) else 2e-3
    expected = slow.margins(X_test)
    assert_allclose(fast.margins(X_test), expected, atol=tolerance, rtol=tolerance)
    bound = fast._columns_.store.bound
    rebuilt = np.column_stack([margin(e, X_test, bound) for e in fast.estimators_])
    assert_allclose(rebuilt, expected, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize("cls", LINEAR_MODELS)
@pytest.mark.slow
def test_every_linear_model_matches_the_plain_path(cls):
    X, y, X_test = data(k=3)
    estimator = cls(cv=2) if hasattr(cls(), "cv") else cls()
    fast, slow = both(estimator, X, y, code="ovr")
    assert not is_plain(fast)
    assert_allclose(fast.margins(X_test), slow.margins(X_test), atol=1e-9)
    assert_allclose(fast.coef_, slow.coef_, atol=1e-9)
    assert_allclose(fast.intercept_, slow.intercept_, atol=1e-9)


@pytest.mark.parametrize("estimator", SOLVED + COLLECTED, ids=repr)
def test_estimators_are_real_fitted_estimators(estimator):
    X, y, X_test = data(k=3)
    X, X_test = (pd.DataFrame(part, columns=list("abcd")) for part in (X, X_test))
    fast, slow = both(estimator, X, y)
    assert len(fast.estimators_) == 3
    assert len(fast.estimators_[1:3]) == 2
    ours, theirs = fast.estimators_[-1], slow.estimators_[-1]
    assert type(ours) is type(estimator)
    assert vars(ours).keys() == vars(theirs).keys()
    for name, value in vars(theirs).items():
        if name.endswith("_") and not name.startswith("_"):
            assert np.shape(getattr(ours, name)) == np.shape(value)
            assert getattr(ours, name) == pytest.approx(value), name
    assert ours.predict(X_test) == pytest.approx(theirs.predict(X_test))


@pytest.mark.parametrize("estimator", SOLVED, ids=repr)
def test_solved_paths_fit_one_column_for_all(estimator, monkeypatch):
    calls = count_fits(monkeypatch, type(estimator))
    X, y, _ = data()
    LossDecodedClassifier(estimator).fit(X, y)
    assert len(calls) == 1


@pytest.mark.parametrize(
    "estimator", [RidgeClassifier(), LinearRegression(), GaussianNB(), SVC()], ids=repr
)
def test_a_large_offset_costs_no_accuracy(estimator):
    X, y, X_test = data()
    # libsvm's own training cannot take a larger one.
    offset = 1e3 if isinstance(estimator, SVC) else 1e8
    fast, slow = both(estimator, X + offset, y)
    assert not is_plain(fast)
    assert_allclose(
        fast.margins(X_test + offset), slow.margins(X_test + offset), atol=1e-5
    )


def collinear(X):
    return np.column_stack([X, X[:, 0] + X[:, 1]])


@pytest.mark.parametrize(
    ("estimator", "change"),
    [
        (LinearRegression(), collinear),
        (LinearRegression(), lambda X: X * [1, 1, 1, 1e-9]),
        (LinearRegression(positive=True), np.asarray),
        (RidgeClassifier(solver="lsqr", max_iter=1), np.asarray),
        (RidgeClassifier(), lambda X: np.tile(X, 100)),
        (RidgeClassifier(), lambda X: X.astype(int)),
        (GaussianNB(priors=[0.2, 0.8]), np.asarray),
        (GaussianNB(), lambda X: np.column_stack([X, X[:, 0] > 2.5])),
        (MultinomialNB(class_prior=[0.2, 0.8]), np.asarray),
        (KNeighborsClassifier(weights=np.sqrt), np.asarray),
        (KNeighborsClassifier(25), np.asarray),
        (SVC(kernel=lambda a, b: a @ b.T), np.asarray),
        (SVC(gamma=1.0), lambda X: X + 1e5 * (X[:, :1] > 1)),
    ],
)
def test_awkward_data_and_parameters_still_match(estimator, change):
    X, y, X_test = data(n=60, k=3)
    fast, slow = both(estimator, change(X), y)
    X_test = change(X_test)
    assert_allclose(fast.margins(X_test), slow.margins(X_test), atol=1e-6)


@pytest.mark.parametrize(
    "estimator", [SOLVED[0], *SOLVED[2:5], Ridge(fit_intercept=False)], ids=repr
)
@pytest.mark.parametrize("d", [45, 500])
def test_ridge_duels_on_wide_data_are_solved_from_their_rows(estimator, d, monkeypatch):
    X, y, X_test = data(d=d)
    y[:30], weights = 0, np.linspace(0, 2, len(y))
    fast, slow = both(estimator, X, y, sample_weight=weights)
    assert_allclose(fast.margins(X_test), slow.margins(X_test), atol=1e-9)
    calls = count_fits(monkeypatch, type(estimator))
    fast.fit(X, y)
    assert len(calls) == 1


def test_neighbours_at_distance_zero_outvote_the_rest():
    X, y, _ = data()
    fast, slow = both(KNeighborsClassifier(weights="distance"), X, y)
    assert_allclose(fast.margins(X), slow.margins(X), atol=1e-8)


@pytest.mark.parametrize(
    "estimator", [SOLVED[0], SOLVED[6], SOLVED[9], SVC()], ids=repr
)
def test_bits_and_folds_match_the_plain_path(estimator):
    X, y, X_test = data(n=75, k=3)
    for wrap in (OutputCodeClassifier, CoupledProbaClassifier):
        fast, slow = both(estimator, X, y, wrap)
        assert_allclose(
            fast.decision_function(X_test), slow.decision_function(X_test), atol=1e-6
        )


@pytest.mark.parametrize(
    "estimator",
    [COLLECTED[0], SGDClassifier(loss="modified_huber"), GaussianNB()],
    ids=repr,
)
def test_own_probabilities_match_the_plain_path(estimator):
    X, y, X_test = data()
    fast, slow = both(estimator, X, y, CoupledProbaClassifier, calibrate=False)
    assert_allclose(fast.predict_proba(X_test), slow.predict_proba(X_test), atol=1e-9)


@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), SVC(), GaussianNB()], ids=repr
)
def test_fast_paths_refuse_what_the_estimator_refuses(estimator):
    X, y, X_test = data()
    model = LossDecodedClassifier(estimator).fit(X, y)
    X_test[0, 0] = X[0, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.predict(X_test)
    with pytest.raises(ValueError, match="NaN"):
        clone(model).fit(X, y)


def test_coefficients_are_saved_once():
    X, y, _ = data(n=200, d=300, k=12)
    ours = LossDecodedClassifier(LinearSVC(), random_state=0).fit(X, y)
    theirs = OneVsOneClassifier(LinearSVC()).fit(X, y)
    assert_array_equal(ours.coef_.shape, (66, 300))
    assert len(pickle.dumps(ours)) <= len(pickle.dumps(theirs))


@pytest.mark.parametrize("algorithm", ["auto", "brute"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("container", [np.asarray, np.float32, sparse.csr_matrix])
def test_tied_neighbours_favour_no_class(algorithm, weights, container):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(900, 1))
    y = np.where(rng.random(900) < 0.9, X[:, 0], rng.integers(3, size=900))
    knn = KNeighborsClassifier(algorithm=algorithm, weights=weights)
    model = LossDecodedClassifier(knn).fit(container(X), y)
    assert_array_equal(model.predict([[0], [1], [2]]), [0, 1, 2])


def test_small_classes_are_searched_as_their_columns_would_be():
    X, y, X_test = data(n=32)
    fast, slow = both(KNeighborsClassifier(), X + 1e9, y)
    assert not is_plain(fast)
    assert_allclose(fast.margins(X_test + 1e9), slow.margins(X_test + 1e9))


@pytest.mark.parametrize(
    ("estimator", "container"),
    [(SGDClassifier(max_iter=2), sparse.csr_matrix), (SVC(), np.asarray)],
)
def test_predicting_one_row_copies_no_large_array(estimator, container):
    X, y, X_test = data(n=48, d=5000, k=12)
    model = LossDecodedClassifier(estimator).fit(container(X.astype(np.float32)), y)
    row = container(X_test[:1])
    tracemalloc.start()
    model.predict(row)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(pickle.dumps(model)) / 4


def test_the_model_cannot_be_changed_through_its_attributes():
    X, y, _ = data()
    model = LossDecodedClassifier(SVC()).fit(X, y)
    before = model.margins(X)
    model.estimators_[0].dual_coef_[:] = 0
    assert_array_equal(model.margins(X), before)
    with pytest.raises(ValueError, match="read-only"):
        LossDecodedClassifier(LinearSVC()).fit(X, y).coef_[:] = 0


@pytest.mark.parametrize("row", [0, 41, 79])
@pytest.mark.parametrize(
    "estimator", [RidgeClassifier(), LinearRegression(), MultinomialNB()], ids=repr
)
def test_a_weightless_outlier_has_no_say(estimator, row):
    X, y, X_test = data()
    kept = np.arange(len(y)) != row
    expected = LossDecodedClassifier(plain(estimator)).fit(X[kept], y[kept])
    X[row] = 1e20
    model = LossDecodedClassifier(estimator).fit(X, y, 1.0 * kept)
    assert_allclose(model.margins(X_test), expected.margins(X_test), atol=1e-9)


@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
def test_a_query_is_not_rounded_to_the_type_of_the_training_rows(algorithm):
    rng = np.random.default_rng(0)
    X, X_test = [48.85, 2.35] + 1e-3 * rng.normal(size=(2, 900, 2))
    X, y = X.astype(np.float32), np.arange(900) % 3
    knn = KNeighborsClassifier(algorithm=algorithm)
    fast = LossDecodedClassifier(knn).fit(X, y)
    exact = LossDecodedClassifier(plain(knn)).fit(X.astype(np.float64), y)
    assert not is_plain(fast)
    assert_allclose(fast.margins(X_test), exact.margins(X_test))


def test_a_sparse_query_is_not_rounded_either():
    X, y, X_test = data()
    fast, slow = both(SGDClassifier(), sparse.csr_matrix(X, dtype=np.float32), y)
    X_test = sparse.csr_matrix(X_test)
    assert_allclose(fast.margins(X_test), slow.margins(X_test), rtol=1e-12)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_an_estimator_may_hold_what_cannot_be_pickled():
    X, y, X_test = data()
    scoring = make_scorer(lambda true, predicted: np.mean(true == predicted))
    fast, slow = both(
        linear_model.LogisticRegressionCV(Cs=2, cv=2, scoring=scoring), X, y
    )
    assert_allclose(fast.margins(X_test), slow.margins(X_test))


DEGENERATE = {
    "zeros": lambda X, y: 0 * X,
    "ones": lambda X, y: 0 * X + 1,
    "two classes of zeros": lambda X, y: X * (y > 1)[:, None],
    "a point for each class": lambda X, y: X[y],
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize(
    ("estimator", "container", "kind"),
    [
        *product([*SOLVED[:2], *SOLVED[4:8], *SOLVED[9:]], [np.asarray], DEGENERATE),
        *product([SVC(), SVC(kernel="linear"), SVC(tol=10)], [np.asarray], DEGENERATE),
        *product(
            [*SOLVED[::7], SOLVED[9], *COLLECTED[:4]], [sparse.csr_matrix], DEGENERATE
        ),
        # scikit-learn itself cannot fit these two on a column of equal rows.
        (NuSVC(nu=0.05), np.asarray, "a point for each class"),
        (LinearDiscriminantAnalysis(), np.asarray, "a point for each class"),
    ],
    ids=lambda value: getattr(value, "__name__", repr(value)),
)
def test_degenerate_fits_match_the_plain_path(estimator, container, kind):
    X, y, X_test = data(n=18, k=3)
    fast, slow = both(estimator, container(DEGENERATE[kind](X, y)), y)
    margins, expected = (model.margins(container(X_test)) for model in (fast, slow))
    assert np.isfinite(margins).all()
    # Among rows that are all alike, any may be the nearest.
    if not isinstance(estimator, KNeighborsClassifier):
        assert_allclose(margins, expected, rtol=1e-6, atol=1e-3)


@pytest.mark.parametrize("d", [4, 60])
@pytest.mark.parametrize("estimator", [*SOLVED[:8], *COLLECTED[:4]], ids=repr)
def test_weightless_rows_change_neither_path_nor_answer(estimator, d, capsys):
    X, y, X_test = data(n=60, d=d, k=3)
    weights = np.linspace(1, 2, len(y)) * (np.arange(len(y)) % 7 > 0)
    kept = weights > 0
    X[~kept] = np.resize([9999, -9999, np.nan], (np.sum(~kept), 1))
    model = LossDecodedClassifier(estimator, random_state=0, verbose=1)

    def outcome(rows):
        model.fit(X[rows], y[rows], weights[rows])
        path = re.findall("The .*", capsys.readouterr().err)
        return path, model.margins(X_test).tolist()

    assert outcome(slice(None)) == outcome(kept)


@pytest.mark.parametrize("estimator", [SOLVED[0], SOLVED[6], COLLECTED[0]], ids=repr)
def test_weightless_rows_do_not_reach_the_solvers_of_folds(estimator):
    X, y, X_test = data(k=3)
    kept = np.arange(len(y)) % 7 > 0
    X[~kept] = np.nan
    model = CalibratedCodeClassifier(estimator, cv=2, random_state=0)
    expected = model.fit(X[kept], y[kept]).predict_proba(X_test)
    assert_allclose(model.fit(X, y, 1.0 * kept).predict_proba(X_test), expected)


@pytest.mark.parametrize(
    "estimator", [*{type(e): e for e in SOLVED + COLLECTED}.values()], ids=repr
)
def test_an_unknown_parameter_takes_the_plain_path(estimator, monkeypatch):
    X, y, X_test = data(k=3)
    expected = LossDecodedClassifier(plain(estimator), random_state=0).fit(X, y)
    cls = type(estimator)
    init, names = cls.__init__, cls._get_param_names()
    monkeypatch.setattr(cls, "__init__", lambda self, novel=0, **kw: init(self, **kw))
    monkeypatch.setattr(cls, "novel", 0, raising=False)
    monkeypatch.setattr(cls, "_get_param_names", lambda _: [*names, "novel"])
    model = LossDecodedClassifier(estimator, random_state=0).fit(X, y)
    assert is_plain(model)
    assert_array_equal(model.margins(X_test), expected.margins(X_test))


@pytest.mark.parametrize(
    "cls", [*LINEAR_MODELS, SVC, NuSVC, GaussianNB, MultinomialNB, KNeighborsClassifier]
)
def test_every_parameter_of_this_scikit_learn_is_known(cls):
    assert unknown_params(cls()) == []
