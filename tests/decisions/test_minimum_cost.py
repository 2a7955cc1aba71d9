import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_ecoc import (
    BlendedClassifier,
    CalibratedCodeClassifier,
    MinimumCostClassifier,
)
from sklearn_ecoc.metrics import CostScorer, mean_cost

COSTS = np.array([[0, 1, 10], [1, 0, 1], [10, 1, 0]])
NAMES = ["cat", "dog", "fox"]
ASKING = pd.DataFrame(COSTS, NAMES, NAMES).assign(ask=0.4)


def normals(n, mix, seed):
    """Three normal classes, and their true probabilities."""
    rng = np.random.default_rng(seed)
    y = rng.choice(3, n, p=mix)
    X = rng.normal(1.5 * y)[:, None]
    return (
        X,
        np.array(NAMES)[y],
        softmax(np.log(mix) - (X - [0, 1.5, 3]) ** 2 / 2, axis=1),
    )


@pytest.mark.parametrize("costs", [ASKING[NAMES], ASKING], ids=["classes", "asking"])
@pytest.mark.parametrize("mix", [None, [0.1, 0.2, 0.7]])
def test_the_cost_is_within_two_percent_of_the_bayes_rule(costs, mix):
    X, y, _ = normals(5000, [0.5, 0.3, 0.2], 0)
    X_test, y_test, truth = normals(40_000, mix or [0.5, 0.3, 0.2], 1)
    model = MinimumCostClassifier(LogisticRegression(), cost_matrix=costs).fit(X, y)
    best = costs.to_numpy()[
        np.searchsorted(NAMES, y_test), (truth @ costs).to_numpy().argmin(axis=1)
    ]
    assert -model.set_params(class_prior=mix).score(X_test, y_test) < 1.02 * best.mean()
    assert set(model.predict(X_test)) <= set(model.actions_) == set(costs)
    assert_allclose(model.predict_proba(X_test), truth, atol=0.06)


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LogisticRegression(class_weight="balanced"),
        LogisticRegression(class_weight={"dog": 6}),
        GaussianNB(priors=[0.2, 0.2, 0.6]),
        CalibratedCodeClassifier(LogisticRegression(class_weight="balanced")),
    ],
    ids=repr,
)
def test_a_shifted_mix_is_estimated_whatever_the_class_weights(estimator):
    X, y, _ = normals(60_000, [0.6, 0.3, 0.1], 0)
    X_test, _, _ = normals(60_000, [0.2, 0.3, 0.5], 1)
    model = MinimumCostClassifier(estimator).fit(X, y)
    # The calibrated decoder's curves are not exactly those of normal classes.
    tolerance = 0.06 if hasattr(estimator, "code") else 0.02
    assert_allclose(model.estimate_class_prior(X_test), [0.2, 0.3, 0.5], atol=tolerance)


def test_priors_and_costs_are_matched_by_label_and_need_no_refit():
    X, y = np.zeros((10, 1)), np.repeat(NAMES, [5, 1, 4])
    model = MinimumCostClassifier(DummyClassifier()).fit(X, y)
    assert (model.predict(X)[0], model.score(X, y)) == ("cat", 0.5)
    assert_allclose(model.expected_costs(X[:1]), [[0.5, 0.9, 0.6]])
    model.set_params(cost_matrix=ASKING.iloc[::-1, ::-1].to_dict("index"))
    assert_allclose(model.expected_costs(X[:1]), [[4.1, 0.9, 5.1, 0.4]])
    assert_array_equal(model.actions_, [*NAMES, "ask"])
    model.set_params(class_prior={"owl": 0.5, "fox": 0.3, "dog": 0.1, "cat": 0.1})
    assert_allclose(model.predict_proba(X[:1]), [[0.2, 0.2, 0.6]])
    model.set_params(estimator_prior="uniform")
    assert_allclose(model.predict_proba(X[:1]), np.array([[5, 1, 12]]) / 18)


def test_a_class_without_weight_is_no_action(iris):
    X, y = iris
    model = MinimumCostClassifier(
        LogisticRegression(), cost_matrix=COSTS, class_prior="uniform"
    )
    assert "dog" not in model.fit(X, y, 1.0 * (y != "dog")).predict(X)


def test_a_fold_may_lack_a_class_of_the_costs(iris):
    X, y = (part[np.argsort(iris[1])] for part in iris)
    model = MinimumCostClassifier(LogisticRegression(), cost_matrix=ASKING)
    for scoring in (None, CostScorer(ASKING)):
        assert np.all(cross_val_score(model, X, y, cv=KFold(3), scoring=scoring) < 0)


def test_the_mean_cost_of_classes_and_other_actions():
    true, weights = ["cat", "fox", "fox"], [1, 1, 2]
    assert mean_cost(
        true, ["dog", "ask", "cat"], ASKING, sample_weight=weights
    ) == pytest.approx(21.4 / 4)
    assert mean_cost(true, ["dog", "fox", "cat"], COSTS) == pytest.approx(11 / 3)
    assert mean_cost(
        true, ["fox"] * 3, COSTS, labels=["dog", "cat", "fox"]
    ) == pytest.approx(1 / 3)
    with pytest.raises(ValueError, match=r"no cost for the predicted labels \['ask'\]"):
        mean_cost(true, ["ask"] * 3, COSTS, labels=NAMES)
    with pytest.raises(ValueError, match=r"no cost for the predicted labels \[-1\]"):
        mean_cost([0, 1, 2], [0, -1, 2], COSTS)
    with pytest.raises(ValueError, match=r"lack \['owl'\]"):
        mean_cost(["owl"], ["cat"], ASKING)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"cost_matrix": ASKING.drop("dog")}, r"lack \['dog'\]"),
        ({"cost_matrix": ASKING.assign(ask=np.nan)}, "NaN"),
        (
            {"cost_matrix": ASKING.rename(columns={"ask": 7})},
            "action of cost_matrix.*7",
        ),
        ({"class_prior": [1.2, -0.2, 0]}, "class_prior has a negative share"),
        ({"class_prior": [1, 1, 1]}, "must sum to 1; got 3"),
        ({"class_prior": {"cat": 0.5, "fox": 0.5}}, r"lack \['dog'\]"),
        ({"estimator_prior": [0.5, 0.5]}, "estimator_prior must have a share for each"),
        ({"estimator": RidgeClassifier()}, "CalibratedCodeClassifier"),
    ],
)
def test_bad_parameters_are_refused(params, message, iris):
    with pytest.raises((ValueError, TypeError), match=message):
        MinimumCostClassifier(LogisticRegression()).set_params(**params).fit(*iris)


def test_a_frozen_estimators_prior_cannot_come_from_rows_that_lack_a_class(iris):
    X, y = iris
    model = MinimumCostClassifier(FrozenEstimator(LogisticRegression().fit(X, y)))
    assert model.fit(X[y != "cat"], y[y != "cat"]).score(X, y) > 0.9
    with pytest.raises(ValueError, match=r"prior is 0 for \['cat'\]"):
        model.set_params(class_prior="uniform").predict(X)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda blend: make_pipeline(StandardScaler(), blend),
        lambda blend: make_pipeline(make_pipeline(StandardScaler(), blend)),
    ],
)
def test_a_pipeline_that_ends_in_a_blend_is_fitted_once(wrap, blobs, monkeypatch):
    def fit(self, *arguments):
        fits.append(self)
        return plain_fit(self, *arguments)

    # A forest knows random labels by heart, which is what leads to more fits.
    X, y = blobs[0], np.arange(200) % 3
    fits, plain_fit = [], BlendedClassifier.fit
    monkeypatch.setattr(BlendedClassifier, "fit", fit)
    MinimumCostClassifier(wrap(BlendedClassifier(["forest"], cv=2))).fit(X, y)
    assert len(fits) == 1
