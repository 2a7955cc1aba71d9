"""Refusing what is unlike the training rows, or like examples of what to turn away."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import RandomUnderSampler
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import AbstainingClassifier, BlendedClassifier, SubclassCodeClassifier
from sklearn_ecoc._members.stack import Stack
from sklearn_ecoc.inspection import RiskCoverageDisplay


def subclasses(**params):
    return SubclassCodeClassifier(n_subclasses=(1, 4), cv=2, random_state=0, **params)


def blend(*members):
    return BlendedClassifier(list(members), cv=2, random_state=0)


def test_the_score_is_the_distance_to_the_predicted_class_for_its_spacing(blobs):
    X, y = blobs
    model, new = subclasses().fit(X, y), (X[:20] + X[20:40]) / 2
    rescale, expected = model._duels_.rescaling, []
    for row, label in zip(rescale(new), model.predict(new), strict=True):
        own = rescale(X[y == label])
        spacing = np.sort(cdist(own, own))[:, 1].mean()
        expected.append(-cdist([row], own).min() / np.sqrt(spacing))
    assert_allclose(model.score_samples(new), expected, rtol=1e-4)


@pytest.mark.parametrize(
    "model",
    [
        subclasses(),
        subclasses(n_exemplars=0),
        blend("subclasses"),
        blend("forest"),
        blend(("tree", DecisionTreeClassifier())),
    ],
    ids=["exemplars", "centres", "blend", "forest alone", "given member"],
)
def test_a_class_that_was_left_out_of_training_scores_low(model):
    X, y = make_blobs(400, 6, centers=5, random_state=0)
    model.fit(X[:200][y[:200] > 0], y[:200][y[:200] > 0])
    assert roc_auc_score(y[200:] > 0, model.score_samples(X[200:])) > 0.99


def test_a_value_beyond_the_training_range_is_less_typical_the_further_it_is(blobs):
    X, y = blobs
    rows = X[X[:, 0].argmax()] + np.outer([0, 10, 1e3, 1e300], [1, 0, 0, 0])
    assert np.all(np.diff(subclasses().fit(X, y).score_samples(rows)) < 0)


def test_on_texts_alone_the_score_is_the_highest_log_probability():
    texts = ["lost my card", "card is stolen", "send money", "pay my bill"] * 3
    model = blend("linear").fit(texts, [0, 0, 1, 1] * 3)
    assert_allclose(model.score_samples(texts), model.predict_log_proba(texts).max(1))


@pytest.mark.parametrize(
    "model",
    [make_pipeline(StandardScaler(), subclasses()), blend("forest")],
    ids=["sub-classes in a pipeline", "blend"],
)
def test_noise_is_refused_and_real_digits_are_answered(model):
    X, X_test, y, _ = train_test_split(
        *load_digits(n_class=5, return_X_y=True), random_state=0
    )
    noise = np.random.default_rng(0).uniform(0, 16, (200, 64))
    rule = AbstainingClassifier(model, cv=2).fit(X, y)
    assert rule.accepts(noise).mean() < 0.05
    assert rule.accepts(X_test).mean() > 0.95


@pytest.mark.parametrize("novelty", [0, 0.2])
def test_novelty_is_the_share_of_held_out_rows_that_is_refused(novelty):
    X, y = make_blobs(400, centers=[[0, 0], [20, 20]], random_state=0)
    frozen = FrozenEstimator(subclasses().fit(X[:200], y[:200]))
    rule = AbstainingClassifier(frozen, novelty=novelty).fit(X[200:], y[200:])
    assert rule.accepts(X[200:]).mean() == pytest.approx(1 - novelty, abs=0.006)
    assert rule.coverage_ == rule.accepts(X[200:]).mean()
    assert rule.accepts([[-50, -50]]).tolist() == [novelty == 0]


def messages(n, seed):
    """Two kinds far apart, and between them a tenth that is neither."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(3, n, p=[0.45, 0.45, 0.1])
    X = rng.normal(size=(n, 1)) + np.array([-5, 5, 0])[kinds, None]
    return X, np.array(["left", "right", "other"])[kinds]


@pytest.mark.parametrize(
    "cv",
    ["frozen", 5, list(KFold(3).split(range(1500)))],
    ids=["frozen", "number", "splits"],
)
def test_answering_a_row_with_the_reject_label_is_an_error(cv):
    (X, y), (X_new, y_new) = messages(1500, seed=0), messages(5000, seed=1)
    known = LogisticRegression().fit(X[y != "other"], y[y != "other"])
    rule = AbstainingClassifier(LogisticRegression(), reject_label="other", cv=cv)
    if cv == "frozen":
        rule.set_params(estimator=FrozenEstimator(known), cv=5)
    answers = rule.set_params(max_error=0.03).fit(X, pd.Series(y)).predict(X_new)
    assert_array_equal(rule.classes_, ["left", "right"])
    assert_allclose(rule.estimator_.coef_, known.coef_)
    is_answered = answers != "other"
    assert is_answered.mean() > 0.85
    assert np.mean(answers[is_answered] != y_new[is_answered]) < 0.03


@pytest.mark.parametrize("step", [StandardScaler(), RandomUnderSampler(random_state=0)])
@pytest.mark.parametrize("model", [subclasses(), blend("subclasses")])
def test_a_rule_predicts_once_and_answers_as_the_two_public_methods_say(
    model, step, blobs
):
    X, y = blobs
    rule = AbstainingClassifier(
        Pipeline([("step", step), ("model", model)]), max_error=0.3, novelty=0.2, cv=2
    ).fit(X, y)
    new = 1.2 * X
    is_sure = rule.estimator_.predict_proba(new).max(axis=1) >= rule.threshold_
    is_typical = rule.estimator_.score_samples(new) >= rule.novelty_threshold_
    assert 0 < np.sum(is_sure & is_typical) < is_sure.sum()
    with patch.object(Stack, "scores", autospec=True, side_effect=Stack.scores) as spy:
        assert_array_equal(rule.accepts(new), is_sure & is_typical)
    assert spy.call_count == 1


def test_examples_to_turn_away_are_not_a_second_class():
    X, y = messages(100, seed=0)
    rule = AbstainingClassifier(LogisticRegression(), reject_label="other")
    with pytest.raises(ValueError, match="only one class"):
        rule.fit(X[y != "left"], y[y != "left"])


def test_the_reject_label_cannot_be_a_class_of_a_frozen_estimator(iris):
    frozen = FrozenEstimator(LogisticRegression().fit(*iris))
    with pytest.raises(ValueError, match="cannot be 'dog', which is a class"):
        AbstainingClassifier(frozen, reject_label="dog").fit(*iris)


def test_the_chosen_point_counts_examples_to_turn_away_and_no_untypical_row():
    X, y = make_blobs(400, centers=[[0, 0], [20, 20]], random_state=0)
    frozen = FrozenEstimator(subclasses().fit(X[:200], y[:200]))
    rule = AbstainingClassifier(frozen).fit(X[200:], y[200:])
    rows, labels = [[0, 0], [20, 20], [20, 20], [-50, -50]], [0, 1, -1, -1]
    display = RiskCoverageDisplay.from_estimator(
        rule, rows, labels, ax=Figure().subplots()
    )
    assert_allclose(display.chosen, [3 / 4, 1 / 3])
    assert_allclose(display.line_.get_xydata()[-1], [1, 2 / 4])


def normals(n, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    X = rng.normal(size=(n, 3)) + 2.5 * np.eye(3)[y]
    return pd.DataFrame(X, columns=list("abc")), y


@pytest.mark.parametrize(
    ("member", "form"),
    [("subclasses", "%d %b %Y"), ("linear", "%F"), ("linear", "%Y%m%d")],
)
def test_being_later_is_not_being_novel(member, form):
    X, y = normals(2000, seed=0)
    X["day"] = pd.date_range("2024-01-01", "2024-12-31", periods=2000).strftime(form)
    shuffled = np.random.default_rng(0).permutation(1000)
    rule = AbstainingClassifier(blend(member), cv=3).fit(X.iloc[shuffled], y[shuffled])
    assert rule.accepts(X[-500:]).mean() > rule.coverage_ - 0.1
    assert not rule.accepts(X[-500:].assign(a=50)).any()


def test_rows_that_alternate_between_two_sites_are_equally_typical():
    # Each class has twice as many rows as exemplars, less one.
    y, site = np.arange(1998) // 999, np.arange(1998) % 999 % 2
    noise = np.random.default_rng(0).normal(size=(2, 1998, 2))
    X, new = noise + 10 * np.column_stack([y, y + 3 * site])
    scores = subclasses().fit(X, y).score_samples(new)
    assert np.median(scores[site == 1]) == pytest.approx(
        np.median(scores[site == 0]), rel=0.3
    )


@pytest.mark.parametrize("shift", [0, 3])
def test_texts_in_unknown_words_are_refused_beside_a_number(shift):
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    filler = ["please", "my", "the", "today", "again", "help", "with", "about"]
    texts = [" ".join([*rng.choice(filler, 4), ("card", "loan", "fee")[c]]) for c in y]
    texts[:3] = "asap", "hello", "urgent"
    X = pd.DataFrame({"text": texts, "size": rng.normal(shift * y)})
    rule = AbstainingClassifier(blend("linear"), cv=2).fit(X, y)
    assert rule.accepts(X).mean() > 0.9
    assert not rule.accepts(X.assign(text="wo ist der nächste Bahnhof")).any()
