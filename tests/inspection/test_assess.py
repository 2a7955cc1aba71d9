"""One page that says whether to trust a model."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import softmax
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import (
    AbstainingClassifier,
    BlendedClassifier,
    CoverageCountProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
    TableEncoder,
)
from sklearn_ecoc.inspection import assess
from sklearn_ecoc.inspection._judged_rows import JudgedRows

pytestmark = pytest.mark.usefixtures("few_trees")
NAMES = np.array(["<b>late</b>", "$x$", "paid"])


def normals(n, seed, shift=1.2, mix=(0.5, 0.3, 0.2), n_features=4):
    rng = np.random.default_rng(seed)
    y = rng.choice(3, n, p=mix)
    return rng.normal(size=(n, n_features)) + shift * np.eye(3, n_features)[y], y


def table(n, seed):
    X, y = normals(n, seed)
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"<i>a</i>": X[:, 0], "price": [f"${v:.2f}" for v in X[:, 1]]})
    frame["town"] = pd.Categorical(rng.choice(["Ulm", "Pau"], n))
    frame["note"] = [*map(" ".join, rng.choice([*"abcdefghijkl"], (n, 4)))]
    return frame.set_axis(range(n, 0, -1)), NAMES[y]


def encoded(classifier):
    return make_pipeline(TableEncoder(), classifier)


@pytest.fixture(scope="module")
def logistic():
    return LogisticRegression().fit(*normals(600, 0))


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_figures_are_those_of_scikit_learn(logistic, is_weighted):
    X, y = normals(400, 1)
    w = np.random.default_rng(0).integers(4, size=400) if is_weighted else np.ones(400)
    page = assess(logistic, X, y, sample_weight=w)
    # scikit-learn has no weights for the AUC of pairs.
    X, y = X.repeat(w.astype(int), axis=0), y.repeat(w.astype(int))

    def figures(model):
        guesses, proba = model.predict(X), model.predict_proba(X)
        return [
            metrics.accuracy_score(y, guesses),
            metrics.balanced_accuracy_score(y, guesses),
            metrics.log_loss(y, proba),
            metrics.roc_auc_score(y, proba, multi_class="ovo"),
        ]

    assert_allclose(page.overall["value"][:4], figures(logistic))
    assert_allclose(
        page.overall["baseline"], [*figures(DummyClassifier().fit(X, y)), 0]
    )
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        y, logistic.predict(X)
    )
    aucs = metrics.roc_auc_score(
        y, logistic.predict_proba(X), multi_class="ovr", average=None
    )
    found = [page.classes[name] for name in ("support", "precision", "recall", "auc")]
    assert_allclose(found, [support, precision, recall, aucs])
    errors = metrics.confusion_matrix(y, logistic.predict(X)) * (1 - np.eye(3))
    assert page.classes["confused_with"] == errors.argmax(axis=1).tolist()
    assert page.findings == []


class Known(ClassifierMixin, BaseEstimator):
    """The true probabilities of normals, at some temperature."""

    def __init__(self, shift, temperature):
        self.shift, self.temperature, self.classes_ = shift, temperature, np.arange(3)

    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        scores = self.shift * X[:, :3] + np.log([0.5, 0.3, 0.2])
        return softmax(scores / self.temperature, axis=1)

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


@pytest.mark.parametrize(
    ("n", "shift", "temperature", "spread"), [(200, 1.2, 1, 0), (300, 2, 0.5, 0.5)]
)
def test_the_intervals_cover_the_true_values(n, shift, temperature, spread):
    def estimates(n, seed, spread):
        weights = np.random.default_rng(seed + 1).lognormal(0, spread, n)
        rows = JudgedRows.of(
            Known(shift, temperature), *normals(n, seed, shift), weights
        )
        return np.array([estimate for estimate, _ in rows.overall().values()]).T

    truth = estimates(300_000, 0, 0)[0]
    # The true calibration error of true probabilities is 0.
    truth[-1] *= temperature != 1
    _, lows, highs = np.stack(
        [estimates(n, seed, spread) for seed in range(500)], axis=1
    )
    coverage = np.mean((lows <= truth) & (truth <= highs), axis=0)
    assert np.all((coverage >= 0.92) & (coverage <= 0.98)), coverage


@pytest.mark.parametrize("hold", [np.asarray, sparse.csr_array, np.ndarray.tolist])
def test_importance_is_the_rise_in_log_loss(logistic, hold):
    X, y = normals(1000, 1)
    found = pd.DataFrame(assess(logistic, hold(X), y, random_state=0).features)
    plain = permutation_importance(
        logistic, X, y, scoring="neg_log_loss", random_state=0
    )
    assert found.importance.is_monotonic_decreasing
    assert_allclose(found.importance, plain.importances_mean[found.feature], atol=0.04)


def test_many_features_are_shuffled_in_blocks():
    model = LogisticRegression(C=0.05).fit(*normals(900, 0, 3, n_features=300))
    page = assess(model, *normals(200, 1, 3, n_features=300), random_state=0)
    assert sorted(page.features["feature"][:3]) == [0, 1, 2]
    assert len(page.features["feature"]) == 300
    assert len(set(page.features["importance"][:3])) == 1
    assert "and 285 more" in str(page)


@pytest.mark.parametrize(
    "model",
    [
        BlendedClassifier(cv=2, random_state=0),
        encoded(OutputCodeClassifier(LinearSVC())),
        encoded(CoverageCountProbaClassifier(LinearSVC())),
        GridSearchCV(encoded(LossDecodedClassifier(LinearSVC())), {}, cv=2),
        ReweightedArgmax(encoded(LogisticRegression()), cv=2),
    ],
    ids=["blend", "votes", "counts", "search", "rule"],
)
def test_it_speaks_of_the_users_features_and_labels(model):
    page = assess(model.fit(*table(400, 0)), *table(300, 1), random_state=0)
    assert sorted(page.features["feature"][:2]) == ["<i>a</i>", "price"]
    assert page.classes["class"] == sorted(NAMES)
    assert page.overall["value"][0] == pytest.approx(model.score(*table(300, 1)))
    assert "<b>late</b>" in str(page)
    assert "&lt;b&gt;late&lt;/b&gt;" in (html := page._repr_html_())
    assert "<b>" not in html
    assert "<i>" not in html
    assert "mathjax_ignore" in html


@pytest.mark.parametrize("hold", [pl.from_pandas, lambda X: X.to_dict("records")])
def test_any_form_of_a_table_gives_the_same_page(hold):
    model, (X, y) = encoded(LogisticRegression()).fit(*table(200, 0)), table(100, 1)
    expected = str(assess(model, X, y, random_state=0))
    assert str(assess(model, hold(X), y, random_state=0)) == expected


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: np.array(["x", "y", "z"])[y],
        lambda y, rng: np.array([5, 1, 3])[y] + rng.random(len(y)),
        lambda y, rng: [
            f"{rng.bytes(2).hex()} was {('closed', 'open', 'sent')[c]}" for c in y
        ],
    ],
    ids=["category", "number", "word"],
)
def test_a_leak_is_named(leak):
    X, y = table(600, 0)
    X["status"] = leak(np.unique(y, return_inverse=True)[1], np.random.default_rng(0))
    model = BlendedClassifier(cv=2, random_state=0).fit(X[:300], y[:300])
    (finding,) = assess(model, X[300:], y[300:], random_state=0).findings
    assert "'status' alone gives the label" in finding


@pytest.mark.parametrize(
    ("model", "shift", "expected"),
    [
        (LogisticRegression(), 0, "no better than the baseline"),
        (LogisticRegression(class_weight={2: 1e-4}), 1.2, "never predicted: [2]"),
        (DecisionTreeClassifier(random_state=0), 1.2, "far too sure"),
    ],
)
def test_other_findings(model, shift, expected):
    model.fit(*normals(500, 0, shift))
    page = assess(model, *normals(500, 1, shift), random_state=0)
    assert sum(expected in finding for finding in page.findings) == 1


def test_a_rule_is_judged_by_its_decisions():
    rule = AbstainingClassifier(LogisticRegression(), max_error=0.15)
    X, y = normals(300, 1)
    guesses = rule.fit(*normals(900, 0)).predict(X)
    page = assess(rule, X, y)
    assert page.n_turned_away == np.sum(guesses == -1) > 0
    assert f"turned away {page.n_turned_away}" in str(page)
    assert page.overall["value"][0] == pytest.approx(np.mean(guesses == y))
    expected = metrics.precision_score(y, guesses, labels=[0, 1, 2], average=None)
    assert_allclose(page.classes["precision"], expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kept", [[0, 2], [1]])
def test_classes_that_the_rows_or_the_model_lack(logistic, kept):
    X, y = normals(200, 1)
    X, y = X[np.isin(y, kept)], y[np.isin(y, kept)]
    expected = metrics.log_loss(y, logistic.predict_proba(X), labels=[0, 1, 2])
    assert assess(logistic, X, y).overall["value"][2] == pytest.approx(expected)
    page = assess(logistic, X, [7, *y[1:]])
    assert (page.classes["class"], page.classes["recall"][3]) == ([0, 1, 2, 7], 0)
    assert "labels that the model lacks: [7]" in str(page)


def test_bad_input(logistic):
    X, y = normals(50, 1)
    with pytest.raises(TypeError, match="no predict_proba"):
        assess(RidgeClassifier().fit(X, y), X, y)
    with pytest.raises(ValueError, match="unknown labels"):
        assess(logistic, X, NAMES[y])
    with pytest.raises(ValueError, match="inconsistent numbers"):
        assess(logistic, X, y[1:])


def test_shuffled_rows_keep_their_types():
    def read(X):
        return np.column_stack([X.x, X.time.dt.hour, X.town.cat.codes])

    (X, y), rng = table(400, 0), np.random.default_rng(0)
    hours = pd.to_timedelta(rng.integers(24, size=400), "h")
    X = X.assign(x=X["<i>a</i>"], time=pd.Timestamp("2020", tz="Asia/Tokyo") + hours)
    model = make_pipeline(FunctionTransformer(read), LogisticRegression()).fit(X, y)
    features = pd.DataFrame(assess(model, X, y, random_state=0).features)
    assert features.set_index("feature").importance[["price", "note"]].eq(0).all()


@pytest.mark.parametrize(
    ("n", "d", "share"), [(200, 1000, 0.5), (50_000, 9, 0.001)], ids=["wide", "rare"]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_leak_is_found_in_a_block_and_for_a_rare_class(n, d, share, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, d)), rng.random(n) < share
    X[:, 8] = y
    page = assess(DecisionTreeClassifier().fit(X, y), X, y, random_state=seed)
    assert [finding[:19] for finding in page.findings] == ["The feature 8 alone"]


def test_no_finding_for_a_lone_feature_or_a_single_class():
    X, y = np.arange(90)[:, None] % 3, np.arange(90) % 3
    model = DecisionTreeClassifier().fit(X, y)
    assert assess(model, X, y).findings == assess(model, X[::3], y[::3]).findings == []


def test_long_labels_stay_apart_in_print():
    names = [
        f"A complaint that is about the {w} of a product or a service" for w in "xyz"
    ]
    X, y = normals(90, 0)
    y = np.array(names)[y]
    page = str(assess(LogisticRegression().fit(X, y), X, y))
    assert all(name in page for name in names)


def test_few_errors_do_not_narrow_the_intervals():
    def estimates(n, seed):
        rows = JudgedRows.of(Known(3.4, 1), *normals(n, seed, 3.4), None)
        return np.array([rows.overall()[name][0] for name in ("log_loss", "auc")]).T

    truth = estimates(100_000, 0)[0]
    _, lows, highs = np.stack([estimates(200, seed) for seed in range(150)], axis=1)
    assert np.all(np.mean((lows <= truth) & (truth <= highs), axis=0) >= 0.92)
