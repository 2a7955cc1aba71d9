"""With many features, the sub-classes trade digits for time and room."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.linear_model import RidgeClassifier

from sklearn_ecoc import (
    BlendedClassifier,
    LossDecodedClassifier,
    SubclassCodeClassifier,
)
from sklearn_ecoc._members.subclasses import duels, rescaling
from sklearn_ecoc._runtime.nearest import PointSearch


@pytest.fixture(scope="module")
def wide():
    """Overlapping classes, in units from 1e-60 to 1e60 and far from 0."""
    X, y = make_blobs(500, 120, centers=5, cluster_std=25, random_state=0)
    X = (X + 1e4) * np.logspace(-60, 60, 120)
    return X[:400], y[:400], X[400:]


def fitted(X, y):
    return SubclassCodeClassifier(n_exemplars=20, cv=2, random_state=0).fit(X, y)


def test_it_predicts_as_in_full_precision_and_saves_in_far_less(wide, monkeypatch):
    X, y, X_new = wide
    coarse = fitted(X, y)
    probabilities, size = coarse.predict_proba(X_new), len(pickle.dumps(coarse))
    monkeypatch.setattr(rescaling, "_MANY_FEATURES", 1000)
    fine = fitted(X, y)
    assert_allclose(probabilities, fine.predict_proba(X_new), atol=0.02)
    assert size < len(pickle.dumps(fine)) / 4


def test_its_columns_give_the_margins_that_it_decodes(wide):
    X, y, X_new = wide
    model = pickle.loads(pickle.dumps(fitted(X, y)))
    margins = X_new @ model.coef_.T + model.intercept_
    assert_allclose(model.margins(X_new), margins, atol=1e-9)
    assert_allclose(model.estimators_[7].decision_function(X_new), margins[:, 7])
    rows, columns = np.array([0, 0, 5, 2]), np.array([3, 9, 3, 40])
    found = model._duels_.columns.margins_at(X_new, rows, columns)
    assert_allclose(found, margins[rows, columns], atol=1e-9)


def test_its_columns_can_be_taken_and_joined(wide):
    X, y, X_new = wide
    first, second = fitted(X, y), fitted(2 * X, y)
    some = first._duels_.columns.store.take(np.array([7, 2]))
    joined = some.join(second._duels_.columns.store)
    expected = np.hstack([first.margins(X_new)[:, [7, 2]], second.margins(X_new)])
    assert_allclose(joined.margins(X_new), expected, atol=1e-9)
    coef = np.vstack([first.coef_[[7, 2]], second.coef_])
    assert_allclose(joined.coefficients().toarray(), coef)


@pytest.mark.parametrize("kind", [SubclassCodeClassifier, BlendedClassifier])
def test_what_predicting_caches_is_not_saved(wide, kind):
    X, y, X_new = wide
    model = kind(cv=2, random_state=0).fit(X[:100], y[:100])
    size = len(pickle.dumps(model))
    model.score_samples(X_new)
    assert len(pickle.dumps(model)) == size


@pytest.mark.parametrize("size", [1, 1000])
def test_duels_in_single_precision_are_ridge(size):
    X, y = make_blobs(120, 120, centers=4, cluster_std=10, random_state=0)
    X = (size * X / 10).astype(np.float32)
    model = LossDecodedClassifier(RidgeClassifier()).fit(X, y)
    exact = RidgeClassifier().fit(X[y < 2].astype(float), y[y < 2] == 0)
    assert_allclose(model.margins(X)[:, 0], exact.decision_function(X), atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_rows", [1, 3000])
def test_least_distances_are_right_down_to_zero(dtype, n_rows):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 120)).astype(np.float32)
    rows = np.vstack([points[:1], rng.normal(size=(n_rows - 1, 120))]).astype(dtype)
    starts = np.array([0, 10, 200])
    expected = np.minimum.reduceat(cdist(rows, points), starts, axis=1)
    assert_allclose(PointSearch(points, dtype).least(rows, starts), expected, atol=1e-4)


def test_the_quick_ways_to_find_duels_and_exemplars_give_the_plain_answer(
    blobs, monkeypatch
):
    def probabilities(most_tabulated, many_exemplars):
        monkeypatch.setattr(duels, "_MOST_TABULATED", most_tabulated)
        monkeypatch.setattr(duels, "_MANY_EXEMPLARS", many_exemplars)
        model = SubclassCodeClassifier(cv=2, random_state=0).fit(*blobs)
        return model.predict_proba(np.vstack([blobs[0], blobs[0] + 0.5]))

    assert_allclose(probabilities(10_000, 0), probabilities(0, 10_000), atol=1e-4)
