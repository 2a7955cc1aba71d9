"""A plain number of folds must hold out rows that are like new ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import RandomOverSampler
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import (
    BlendedClassifier,
    CalibratedCodeClassifier,
    CoupledProbaClassifier,
    SubclassCodeClassifier,
)

CALIBRATED = CalibratedCodeClassifier(LogisticRegression())
SUBCLASSES = SubclassCodeClassifier(random_state=0)
AROUND_A_TREE = CalibratedCodeClassifier(DecisionTreeClassifier(), random_state=0)
BLEND = BlendedClassifier(["forest"], random_state=0)


def normals(n, seed, mix=None, n_features=3):
    """Unit normals, with class j moved along feature j."""
    rng = np.random.default_rng(seed)
    y = rng.choice(3, n, p=mix)
    return rng.normal(size=(n, n_features)) + np.eye(3, n_features)[y], y


def subjects(n_subjects, n_rows, seed):
    """Similar rows of each subject, one subject after another."""
    centres, y = normals(n_subjects, seed, n_features=8)
    groups = np.repeat(np.arange(n_subjects), n_rows)
    noise = np.random.default_rng(seed).normal(0, 0.3, (len(groups), 8))
    return centres[groups] + noise, y[groups], groups


def loss_of(model, X, y):
    return log_loss(y, model.predict_proba(X))


def least_loss(X, y):
    """That of the true probabilities of equally common normals."""
    return log_loss(y, softmax(X[:, :3], axis=1))


@pytest.mark.parametrize(
    ("model", "n"),
    [
        (CALIBRATED, 30_000),
        (SUBCLASSES, 900),
        (CoupledProbaClassifier(LogisticRegression()), 900),
        (BlendedClassifier(["subclasses", "forest"], random_state=0), 900),
    ],
    ids=lambda value: type(value).__name__,
)
def test_rows_sorted_by_a_feature_give_the_right_probabilities(model, n):
    (X, y), new = normals(n, seed=0), normals(2000, seed=1)
    order = np.argsort(X[:, 0])
    assert loss_of(model.fit(X[order], y[order]), *new) < least_loss(*new) + 0.04


@settings(max_examples=12)
@given(st.permutations(["y", "a", "b", "c"]), st.booleans(), st.integers(0, 99))
def test_no_way_of_sorting_a_frame_changes_the_probabilities_much(keys, rising, seed):
    X, y = normals(600, seed)
    table = pd.DataFrame(X.round(), columns=["a", "b", "c"]).assign(y=y)

    def probabilities(rows):
        model = CALIBRATED.fit(rows.drop(columns="y"), rows["y"])
        return model.predict_proba(table.drop(columns="y"))

    found = probabilities(table.sort_values(keys, ascending=rising))
    assert np.abs(found - probabilities(table)).mean() < 0.03


@pytest.mark.parametrize("has_a_clock", [False, True])
def test_rows_that_come_subject_by_subject_stay_together(has_a_clock):
    X, y, _ = subjects(60, 20, seed=0)
    X = np.column_stack([X, np.arange(len(y))]) if has_a_clock else X
    expected = SubclassCodeClassifier(cv=StratifiedKFold(), random_state=0).fit(X, y)
    assert_allclose(SUBCLASSES.fit(X, y).predict_proba(X), expected.predict_proba(X))


@pytest.mark.parametrize(
    ("model", "routing"), [(SUBCLASSES, False), (AROUND_A_TREE, True), (BLEND, False)]
)
def test_with_groups_a_model_is_about_as_sure_as_it_is_right(model, routing):
    X, y, groups = subjects(200, 10, seed=0)
    order = np.random.default_rng(0).permutation(len(y))
    with config_context(enable_metadata_routing=routing):
        model.fit(X[order], y[order], groups=groups[order].astype(str))
    X, y, _ = subjects(1000, 1, seed=1)
    assert model.predict_proba(X).max(axis=1).mean() - model.score(X, y) < 0.08


def test_a_row_without_a_group_is_refused(iris):
    with pytest.raises(ValueError, match="groups has gaps"):
        CALIBRATED.fit(*iris, groups=["a", "b", None] * 50)


@pytest.mark.parametrize("model", [SUBCLASSES, AROUND_A_TREE, BLEND])
def test_oversampled_copies_do_not_make_a_model_too_sure(model):
    sampler = RandomOverSampler(random_state=0)
    model.fit(*sampler.fit_resample(*normals(600, seed=0, mix=[0.8, 0.15, 0.05])))
    # Oversampling asks for the probabilities of equally common classes.
    assert loss_of(model, *normals(2000, seed=1)) < np.log(3) + 0.02


def test_a_table_that_was_pasted_twice_does_not_make_a_model_too_sure():
    X, y = normals(300, seed=0)
    AROUND_A_TREE.fit(np.vstack([X, X]), np.tile(y, 2))
    assert loss_of(AROUND_A_TREE, *normals(2000, seed=1)) < np.log(3)


def test_rows_that_repeat_by_nature_are_learned_by_heart():
    rng = np.random.default_rng(0)
    kinds, labels = rng.normal(size=(60, 3)), rng.integers(3, size=60)
    rows = rng.integers(60, size=600)
    AROUND_A_TREE.fit(kinds[rows], labels[rows])
    assert loss_of(AROUND_A_TREE, kinds, labels) < 0.1
