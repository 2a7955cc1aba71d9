"""Subjects, threads, ignored features and counts must not mislead the folds."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import (
    AbstainingClassifier,
    BlendedClassifier,
    CalibratedCodeClassifier,
    TableEncoder,
)

NAMES = {
    "counted": lambda i: f"P{i:03}",
    "random": lambda i: (i * 7919 + 13) ** 2 % 999_983,
    "words": lambda i: f"{chr(97 + i % 26) * 3} {chr(97 + i // 26) * 4}",
}


def visits(patients, seed, name=NAMES["counted"]):
    """Normals around each patient's own class, which alone allow about 73%."""
    y = np.random.default_rng(0).integers(3, size=1000)[patients]
    noise = np.random.default_rng(seed).normal(size=(len(y), 3))
    X = pd.DataFrame(noise + 1.35 * np.eye(3)[y], columns=list("abc"))
    return X.assign(patient=[*map(name, patients.tolist())]), y


KNOWN, NEW = np.arange(100).repeat(8), np.arange(100, 600).repeat(3)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", NAMES)
def test_a_feature_that_names_the_patient(name):
    model = BlendedClassifier(random_state=0).fit(*visits(KNOWN, 1, NAMES[name]))
    on_new = model.score(*visits(NEW, 2, NAMES[name]))
    assert on_new > 0.68
    assert abs(model.report_["accuracy"][-1] - on_new) < 0.07
    assert model.score(*visits(KNOWN, 3, NAMES[name])) > 0.93


def test_a_patient_counts_once_around_any_estimator():
    trees = ExtraTreesClassifier(10, random_state=0)
    (X, y), (X_new, y_new) = visits(KNOWN, 1, int), visits(NEW, 2, int)
    model = CalibratedCodeClassifier(trees).fit(X.to_numpy(), y)
    sureness = model.predict_proba(X_new.to_numpy()).max(axis=1).mean()
    assert sureness < model.score(X_new.to_numpy(), y_new) + 0.15
    with pytest.warns(UserWarning, match=r"for 100 rows.*one subject"):
        AbstainingClassifier(trees, max_error=0.03).fit(X.to_numpy(), y)


def threads():
    """Six similar texts in a row, whose class only the thread's own words tell."""
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghij"), 6)) for _ in range(480)]
    topics = np.reshape(words, (60, 8)).repeat(6, axis=0)
    texts = [" ".join(rng.choice(own, 6, replace=False)) for own in topics]
    return pd.DataFrame({"text": texts}), rng.integers(3, size=60).repeat(6)


@pytest.mark.usefixtures("few_trees")
@pytest.mark.filterwarnings("ignore:max_error")
@pytest.mark.parametrize(
    "model",
    [
        BlendedClassifier(cv=2, random_state=0),
        AbstainingClassifier(
            BlendedClassifier(cv=2, random_state=0), max_error=0.3, cv=2
        ),
        CalibratedCodeClassifier(
            make_pipeline(TableEncoder(), DecisionTreeClassifier(random_state=0)), cv=2
        ),
    ],
    ids=lambda model: type(model).__name__,
)
def test_an_ignored_feature_changes_nothing(model):
    def outcome(X):
        model.fit(X, y)
        return np.append(model.predict_proba(X), getattr(model, "coverage_", 0))

    X, y = threads()
    assert_allclose(outcome(X.assign(id=range(len(y)))), outcome(X))


@pytest.mark.usefixtures("few_trees")
def test_threads_in_time_order_stay_together():
    X, y = threads()
    X["sent"] = pd.date_range("2024-01-01", periods=len(y), freq="37min")
    model = BlendedClassifier(["linear"], random_state=0).fit(X, y)
    assert model.report_["accuracy"][0] < 0.6


def test_sorted_rows_that_alternate_reach_every_fold():
    y, site = np.arange(500) // 5 % 2, np.arange(500) % 5
    # Only a fold that has seen a site knows what its values mean.
    X = np.column_stack([np.arange(500) / 7, 2 * site + y])
    model = BlendedClassifier([("tree", DecisionTreeClassifier())], random_state=0)
    assert model.fit(X, y).report_["accuracy"][0] > 0.9


@pytest.mark.parametrize(
    ("weights", "rows"),
    [
        ((40, 5), range(90)),
        ((0.37, 0.12), [*range(90), 7]),
        ((40, 5), [*range(90)] * 2),
    ],
)
@pytest.mark.parametrize(
    "model",
    [
        BlendedClassifier(random_state=0),
        CalibratedCodeClassifier(DecisionTreeClassifier()),
    ],
    ids=["blend", "calibrated"],
)
def test_a_table_of_counts_is_as_good_as_its_repeated_rows(model, weights, rows):
    cells, y = np.divmod(np.array(rows), 3)
    best = np.random.default_rng(0).integers(3, size=30)[cells]
    X = pd.DataFrame({"shop": cells // 5, "day": cells % 5}).astype("category")
    model.fit(X, y, np.where(y == best, *weights))
    assert model.score(X, best) == 1
    share = weights[0] / (weights[0] + 2 * weights[1])
    assert_allclose(model.predict_proba(X).max(axis=1).mean(), share, atol=0.06)


@pytest.mark.parametrize(
    "model",
    [
        BlendedClassifier(random_state=0),
        CalibratedCodeClassifier(make_pipeline(TableEncoder(), LogisticRegression())),
    ],
    ids=["blend", "calibrated"],
)
def test_a_table_that_is_sorted_by_the_category_that_decides(model):
    X, y = visits(np.arange(30).repeat(30), 1, NAMES["words"])
    X = X[["patient"]].assign(noise=np.random.default_rng(0).normal(size=len(y)))
    assert model.fit(X, y).score(X.assign(noise=0), y) > 0.95


def test_soft_labels_are_no_table_of_counts():
    rng = np.random.default_rng(0)
    X, chances = rng.normal(size=(200, 4)), rng.choice([0.1, 0.9], 200)
    model = BlendedClassifier(["forest"], random_state=0)
    model.fit(
        np.vstack([X, X]), np.repeat([0, 1], 200), np.append(1 - chances, chances)
    )
    assert model.report_["accuracy"][0] < 0.65


def test_a_sorted_measurement_names_no_subject():
    age = np.sort(np.random.default_rng(0).integers(18, 80, 600))
    rule = AbstainingClassifier(DecisionTreeClassifier(), max_error=0.03)
    assert rule.fit(age[:, None], age // 10 % 2).coverage_ == 1


@pytest.mark.usefixtures("few_trees")
def test_only_subjects_in_runs_are_named_as_such_and_may_all_be_new():
    model = BlendedClassifier(["linear"], cv=2)
    assert "take for subjects" in model.fit(*visits(KNOWN, 1))._repr_html_()
    model.fit(*visits(np.random.default_rng(0).permutation(KNOWN), 1))
    with pytest.warns(UserWarning, match="'patient' has gaps or new levels"):
        model.predict(visits(NEW, 2)[0])
