"""Rules keep their word on related rows, rare classes and reweighted estimators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from xgboost import XGBClassifier

from sklearn_ecoc import (
    AbstainingClassifier,
    LossDecodedClassifier,
    MinimumCostClassifier,
    ReweightedArgmax,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore:max_error", "ignore:The number of unique classes"
)


class Given(ClassifierMixin, BaseEstimator):
    """X is its probabilities."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return self.classes_[X.argmax(axis=1)]


FROZEN = FrozenEstimator(Given().fit(None, [0, 1]))


def answers(sureness, is_wrong):
    """Rows of both classes, which are answered with that sureness."""
    said = np.arange(len(sureness)) % 2
    ones = np.where(said, sureness, 1 - sureness)
    return np.column_stack([1 - ones, ones]), said ^ is_wrong


def test_rows_that_are_each_a_class_count_as_errors():
    rng = np.random.default_rng(0)
    y = np.r_[np.arange(440) % 2, 2 + np.arange(60)]
    X = rng.normal(size=(500, 2)) + 9 * y[:, None]
    model = AbstainingClassifier(KNeighborsClassifier(1)).fit(X, y)
    # It is always sure, and wrong on the 12% of new rows that are of a new class.
    assert not model.accepts(X).any()


def test_rows_that_no_fold_holds_out_are_no_evidence():
    X, y = np.random.default_rng(0).normal(size=(400, 2)), np.repeat([0, 1], [10, 390])
    cv = [(np.arange(2, 400), np.arange(2))]
    with pytest.warns(UserWarning, match="too few rows, 2,"):
        AbstainingClassifier(KNeighborsClassifier(1), cv=cv).fit(X, y)


@pytest.mark.parametrize("rule", [AbstainingClassifier, ReweightedArgmax])
def test_a_fold_may_train_on_one_class(rule):
    X, y = np.r_[9, np.zeros(199)][:, None], np.r_[1, np.zeros(199, int)]
    assert_array_equal(rule(LogisticRegression()).fit(X, y).predict(X), y)


class Watchful(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        assert X.max() < 9999
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize(
    "rule", [AbstainingClassifier, MinimumCostClassifier, ReweightedArgmax]
)
@pytest.mark.parametrize("is_coded", [False, True])
def test_no_estimator_sees_a_class_of_no_weight(rule, is_coded, iris):
    X, y = iris
    X[y == "dog"] = 9999
    inner = Watchful()
    if is_coded:
        inner = LossDecodedClassifier(inner, code=2 * np.eye(3) - 1)
    model = rule(inner).fit(X, y, 1.0 * (y != "dog"))
    assert_array_equal(model.estimator_.classes_, ["cat", "fox"])


@pytest.mark.parametrize("estimator", [FROZEN, Given()], ids=["frozen", "folds"])
def test_the_promise_holds_for_groups_that_err_together(estimator):
    groups, n_broken = np.repeat(np.arange(60), 10), 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X, y = answers(rng.uniform(0.6, 1, 60)[groups], (rng.random(60) < 0.08)[groups])
        model = AbstainingClassifier(estimator).fit(X, y, groups=groups)
        n_broken += model.coverage_ > 0  # any answers err 8% of the time
    assert n_broken <= 6


def test_enough_groups_are_answered_and_copies_are_no_more_evidence():
    X, y = answers(np.linspace(0.6, 1, 600), False)
    model = AbstainingClassifier(FROZEN)
    assert model.fit(X, y, groups=np.arange(600) // 10).coverage_ == 1
    with pytest.warns(UserWarning, match="too few groups, 30,"):
        model.fit(X, y, groups=np.arange(600) // 20)
    with pytest.warns(UserWarning, match="too few rows, 30,"):
        model.fit(np.tile(X[:30], (9, 1)), np.tile(y[:30], 9))


def test_a_few_sure_errors_do_not_hide_a_threshold_that_passes():
    # 8 errors are too many for 300 answers, and few enough for 450.
    rank = np.arange(500)
    X, y = answers(1 - rank / 1000, (rank < 8) | (rank >= 450))
    assert AbstainingClassifier(FROZEN).fit(X, y).coverage_ >= 0.9


@pytest.mark.parametrize("n", [100, 600])
def test_trying_every_threshold_keeps_the_confidence(n):
    # The worst case: all answers err a little too often, however sure they are.
    rng, model = np.random.default_rng(0), AbstainingClassifier(FROZEN)
    n_broken = sum(
        model.fit(*answers(rng.uniform(0.6, 1, n), rng.random(n) < 0.0501)).coverage_
        > 0
        for _ in range(300)
    )
    assert 0 < n_broken <= binom.ppf(0.99, 300, 0.1)


def normals(n, share, seed):
    rng = np.random.default_rng(seed)
    y = 1 * (rng.random(n) < share)
    return rng.normal(size=(n, 3)) + 1.2 * y[:, None], y


BALANCED = LogisticRegression(class_weight="balanced")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        SVC(probability=True, class_weight="balanced", random_state=0),
        XGBClassifier(scale_pos_weight=9, n_estimators=30, max_depth=2, n_jobs=1),
        BaggingClassifier(make_pipeline(BALANCED), 3, random_state=0),
        RandomForestClassifier(30, class_weight="balanced", random_state=0),
        FrozenEstimator(LogisticRegression().fit(*normals(2000, 0.5, 2))),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_assumed_prior_is_measured(estimator):
    model = MinimumCostClassifier(estimator).fit(*normals(1500, 0.1, 0))
    X, y = normals(3000, 0.1, 1)
    assert_allclose(model.estimate_class_prior(X), [0.9, 0.1], atol=0.05)
    assert model.set_params(class_prior=[0.9, 0.1]).score(X, y) > 0.91


def test_an_estimator_that_cannot_be_fitted_on_folds_is_named():
    forest = RandomForestClassifier(10, random_state=0)
    search = GridSearchCV(forest, {}, cv=[(np.arange(400), np.arange(400, 500))])
    with pytest.warns(UserWarning, match="Pass estimator_prior"):
        MinimumCostClassifier(search).fit(*normals(500, 0.5, 0))


def test_two_odd_rows_of_a_class_do_not_move_its_weight():
    y = np.repeat([0, 1, 2], [50, 50, 2])
    X = np.array([[0.8, 0.1, 0.1], [0.1, 0.89, 0.01], [0.8, 0.1, 0.1]])[y]
    X[:10], X[-2:] = [0.9, 0.09, 0.01], [0.85, 0.1, 0.05]
    model = ReweightedArgmax(FrozenEstimator(Given().fit(X, y))).fit(X, y)
    assert_array_equal(model.predict(X[:100]), y[:100])


def small_tables(sizes, n_tables):
    """The true probabilities of normal classes: a few rows, and many new ones."""
    k = len(sizes)
    for seed in range(n_tables):
        rng = np.random.default_rng(seed)
        parts = []
        for y in (np.repeat(np.arange(k), n * np.array(sizes)) for n in (1, 40)):
            X = rng.normal(size=(len(y), k)) + 1.5 * np.eye(k)[y]
            parts += [softmax(1.5 * X + np.log(sizes), axis=1), y]
        yield parts


def accuracy_without_weights(model, X, y):
    return np.mean(model.predict(X) == y)


@pytest.mark.parametrize(
    "params",
    [
        {"scoring": "balanced_accuracy"},
        {"scoring": "f1_macro"},
        {"scoring": "accuracy"},
        {"scoring": "matthews_corrcoef"},
        {"scoring": accuracy_without_weights},
        {"cost_matrix": 1 - np.eye(4)},
    ],
    ids=["balanced", "f1", "accuracy", "scorer", "weightless scorer", "costs"],
)
def test_a_few_rows_do_not_spoil_the_best_rule(params):
    # The classes are alike, so equal weights are best by each of these measures.
    losses = []
    for X, y, X_new, y_new in small_tables([8] * 4, 5):
        bare = FrozenEstimator(Given().fit(X, y))
        model = ReweightedArgmax(bare, **params).fit(X, y)
        losses.append(bare.score(X_new, y_new) - model.score(X_new, y_new))
    assert np.mean(losses) < 0.003


def test_small_classes_come_close_to_the_best_balanced_accuracy():
    sizes, losses = [60, 15, 8, 5], []
    for X, y, X_new, y_new in small_tables(sizes, 10):
        model = ReweightedArgmax(FrozenEstimator(Given().fit(X, y))).fit(X, y)
        best = balanced_accuracy_score(y_new, (X_new / sizes).argmax(axis=1))
        losses.append(best - balanced_accuracy_score(y_new, model.predict(X_new)))
    assert np.mean(losses) < 0.015
