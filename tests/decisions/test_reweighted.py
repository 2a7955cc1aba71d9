import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import fbeta_score, get_scorer, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_validate,
)
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from sklearn_ecoc import LossDecodedClassifier, OutputCodeClassifier, ReweightedArgmax

PETS = ["cat", "dog", "fox"]


def imbalanced(weights, n=900):
    return make_classification(
        n, 6, n_informative=4, n_classes=len(weights), weights=weights, random_state=0
    )


@pytest.mark.parametrize(
    "scoring", ["accuracy", "balanced_accuracy", "f1_macro", "f1", "matthews_corrcoef"]
)
@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), RidgeClassifier()], ids=repr
)
def test_two_classes_do_as_well_as_a_tuned_threshold(scoring, estimator):
    # Both classes have enough rows for their labels to be taken as they are.
    X, y = imbalanced([0.85, 0.15], 2400)
    fitted = clone(estimator).fit(X, y)
    ours = ReweightedArgmax(FrozenEstimator(fitted), scoring=scoring).fit(X, y)
    theirs = TunedThresholdClassifierCV(
        fitted, scoring=scoring, cv="prefit", refit=False
    )
    scorer = get_scorer(scoring)
    assert scorer(ours, X, y) >= scorer(theirs.fit(X, y), X, y) - 1e-12


@pytest.mark.parametrize(
    "scoring",
    [
        "balanced_accuracy",
        "f1_macro",
        make_scorer(fbeta_score, beta=2, average="macro", pos_label=None),
    ],
)
def test_reweighting_improves_the_metric(scoring):
    X, y = imbalanced([0.15, 0.8, 0.05])
    y = np.array(["a", "b", "c"])[y]
    model = ReweightedArgmax(LogisticRegression(), scoring=scoring).fit(X, y)
    scorer = get_scorer(scoring)
    assert scorer(model, X, y) > scorer(model.estimator_, X, y) + 0.03
    assert model.weights_[1] == 1


def test_probabilities_are_multiplied_and_margins_shifted():
    X, y = imbalanced([0.8, 0.15, 0.05])
    model = ReweightedArgmax(LogisticRegression()).fit(X, y)
    weighted = model.estimator_.predict_proba(X) * model.weights_
    assert_allclose(model.predict_proba(X), weighted / weighted.sum(axis=1)[:, None])

    model = ReweightedArgmax(RidgeClassifier()).fit(X, y)
    shifted = model.estimator_.decision_function(X) + np.log(model.weights_)
    assert_allclose(model.decision_function(X), shifted)
    assert not hasattr(model, "predict_proba")


class GivenScores(LogisticRegression):
    """Its probabilities are X itself."""

    def predict_proba(self, X):
        return X


def given_scores(X, y):
    return FrozenEstimator(GivenScores().fit(X, y))


def test_weights_are_learned_from_out_of_fold_scores():
    X, y = imbalanced([0.8, 0.15, 0.05])
    tree = DecisionTreeClassifier(min_samples_leaf=10, random_state=0)
    scores = cross_val_predict(tree, X, y, method="predict_proba")
    expected = ReweightedArgmax(given_scores(scores, y)).fit(scores, y).weights_
    assert_allclose(ReweightedArgmax(tree).fit(X, y).weights_, expected)


def test_rows_of_a_cost_matrix_are_true_classes():
    rng = np.random.default_rng(0)
    p = rng.random(20_000)
    X, y = np.column_stack([1 - p, p]), (rng.random(len(p)) < p).astype(int)
    model = ReweightedArgmax(given_scores(X, y), cost_matrix=[[0, 1], [4, 0]]).fit(X, y)
    assert_array_equal(model.predict(np.array([[0.7, 0.3], [0.9, 0.1]])), [1, 0])
    assert model.weights_[1] / model.weights_[0] == pytest.approx(4, rel=0.2)


def test_a_cost_frame_is_matched_by_label(blobs):
    X, y = blobs
    costs = np.random.default_rng(0).integers(1, 20, (5, 5)) * (1 - np.eye(5))
    frame = pd.DataFrame(costs).iloc[::-1, [2, 0, 1, 4, 3]]
    by_array, by_frame = (
        ReweightedArgmax(LogisticRegression(), cost_matrix=c).fit(X, y).weights_
        for c in (costs, frame)
    )
    assert np.ptp(by_array) > 0
    assert_array_equal(by_frame, by_array)


def test_labelled_costs_may_name_a_class_that_a_fold_lacks(iris):
    X, y = iris
    y[0] = "owl"
    labels = ["owl", *PETS]
    costs = pd.DataFrame(1 - np.eye(4), labels, labels)
    model = ReweightedArgmax(RidgeClassifier(), cost_matrix=costs, cv=2)
    folds = [(np.arange(1, 150), np.arange(150))]
    assert cross_validate(model, X, y, cv=folds)["test_score"][0] > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_tuned_costs_come_close_to_those_of_the_bayes_rule(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=3000)
    X = (y + rng.normal(size=3000))[:, None]
    costs = np.array([[0, 1, 10], [1, 0, 1], [10, 1, 0]])
    bayes = (np.exp(-((X - np.arange(3)) ** 2) / 2) @ costs).argmin(axis=1)
    model = ReweightedArgmax(LogisticRegression(), cost_matrix=costs, cv=2).fit(X, y)
    assert costs[y, model.predict(X)].mean() < costs[y, bayes].mean() + 0.01


def test_the_search_does_not_count_on_a_class_of_no_weight():
    X = np.array([[0.3, 0.1, 0.6], [0.25, 0.15, 0.6], [0.1, 0.1, 0.8]])
    y, costs = np.arange(3), [[0, 1, 0], [1, 0, 0], [1, 1, 0]]
    model = ReweightedArgmax(given_scores(X, y), cost_matrix=costs)
    model.fit(X.repeat(30, axis=0), y.repeat(30), np.repeat([1, 1, 0], 30))
    assert_array_equal(model.predict(X[:2]), [0, 1])


def test_sample_weights_count_as_repeats_in_the_metric():
    X, y = imbalanced([0.6, 0.3, 0.1])
    repeats = np.random.default_rng(0).integers(0, 4, len(y)) * (1 + 3 * (y == 2))
    frozen = FrozenEstimator(LogisticRegression().fit(X, y))
    for scoring in ("accuracy", "f1_macro"):
        model = ReweightedArgmax(frozen, scoring=scoring)
        repeated = clone(model).fit(X.repeat(repeats, axis=0), y.repeat(repeats))
        assert_allclose(model.fit(X, y, repeats).weights_, repeated.weights_)


def test_a_frozen_estimator_keeps_classes_that_the_tuning_rows_lack(iris):
    X, y = iris
    fitted = LogisticRegression().fit(X, y)
    model = ReweightedArgmax(FrozenEstimator(fitted)).fit(X[y != "cat"], y[y != "cat"])
    assert model.estimator_.estimator is fitted
    assert_array_equal(model.predict(X[y == "cat"]), "cat")
    with pytest.raises(ValueError, match=r"unknown labels \['owl'\]"):
        model.fit(X, np.where(y == "cat", "owl", y))
    with pytest.raises(NotFittedError):
        ReweightedArgmax(FrozenEstimator(LogisticRegression())).fit(X, y)


def test_a_binary_only_estimator_is_wrapped(iris):
    model = ReweightedArgmax(FixedThresholdClassifier(LogisticRegression())).fit(*iris)
    assert isinstance(model.estimator_, LossDecodedClassifier)
    assert model.score(*iris) > 0.9


def test_code_classifiers_can_be_reweighted(code_wrapper, iris):
    assert ReweightedArgmax(code_wrapper(SVC()), cv=2).fit(*iris).score(*iris) > 0.9


def test_an_ordered_y_reaches_an_ordinal_code(iris):
    y = pd.Series(pd.Categorical(iris[1], ["fox", "cat", "dog"], ordered=True))
    model = ReweightedArgmax(OutputCodeClassifier(SVC(), code="ordinal")).fit(
        iris[0], y
    )
    assert_array_equal(model.estimator_.code_book_, [[1, -1], [1, 1], [-1, -1]])


def test_margins_on_a_huge_scale_do_not_overflow():
    X, y = imbalanced([0.8, 0.15, 0.05])
    ridge = RidgeClassifier().fit(X, y)
    expected = ReweightedArgmax(FrozenEstimator(ridge)).fit(X, y).predict(X)
    ridge.coef_, ridge.intercept_ = 1e6 * ridge.coef_, 1e6 * ridge.intercept_
    assert_array_equal(
        ReweightedArgmax(FrozenEstimator(ridge)).fit(X, y).predict(X), expected
    )


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"cost_matrix": np.eye(2)}, r"shape \(3, 3\).*got shape \(2, 2\)"),
        ({"cost_matrix": np.full((3, 3), np.nan)}, "NaN"),
        ({"cost_matrix": pd.DataFrame(np.eye(3))}, r"lack \['cat'.*got \[0, 1, 2\]"),
        (
            {"cost_matrix": pd.DataFrame(1, PETS, [*PETS, "ask"])},
            r"\['ask'\].*predicts only classes",
        ),
        ({"scoring": "neg_log_loss"}, "predicted labels alone"),
        ({"scoring": "acuracy"}, "acuracy"),
        ({"scoring": ["accuracy"]}, "scorer or its name"),
        ({"estimator": LinearRegression()}, "neither predict_proba nor"),
        ({"estimator": SVC(decision_function_shape="ovo")}, "pairs of classes"),
    ],
)
def test_bad_parameters_are_refused(params, message, iris):
    model = ReweightedArgmax(LogisticRegression()).set_params(**params)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(*iris)


def test_a_high_cost_outweighs_a_probability_of_zero():
    X, y = imbalanced([0.9, 0.1])
    tree = DecisionTreeClassifier(random_state=0)
    model = ReweightedArgmax(tree, cost_matrix=[[0, 1], [1000, 0]]).fit(X, y)
    assert_array_equal(model.predict(X), 1)


def test_a_fold_may_lack_a_class_of_a_given_code(iris):
    X, y = iris
    y[0] = "owl"
    inner = LossDecodedClassifier(SVC(), code=2 * np.eye(4) - 1)
    model = ReweightedArgmax(inner, scoring="accuracy")
    assert model.fit(X, y).score(X, y) > 0.9
    assert "dog" not in model.fit(X, y, 1.0 * (y != "dog")).predict(X)


def test_a_code_classifier_around_xgboost_keeps_the_users_labels(iris):
    inner = LossDecodedClassifier(XGBClassifier(n_estimators=2, n_jobs=1))
    model = ReweightedArgmax(inner, cv=2).fit(*iris)
    assert_array_equal(model.estimator_.classes_, ["cat", "dog", "fox"])
