"""Boosting on bins of our own, and on trees from scikit-learn's private attributes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingClassifier

from sklearn_ecoc import BlendedClassifier
from sklearn_ecoc._members import boosting, trees
from sklearn_ecoc._members.bins import Bins

pytestmark = pytest.mark.usefixtures("few_trees")


def test_trees_that_were_grown_on_bins_read_the_values():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=900), rng.integers(5, size=900)])
    y = (X.prod(axis=1) > 2) ^ (np.arange(900) % 7 == 0)
    X[::7, 0] = np.nan
    bins = Bins.learn(X[:600], 0)
    model = HistGradientBoostingClassifier(max_iter=10).fit(bins(X[:300]), y[:300])
    flat = bins.on_values(trees.Trees.of_boosting(model, [], slice(None)))
    assert_allclose(
        np.diff(flat.sums(X)[:, 0] - model.decision_function(bins(X))), 0, atol=1e-9
    )


def test_scikit_learn_is_given_no_feature_whose_weighted_quantiles_it_must_find(
    monkeypatch,
):
    def fit(self, X, y, sample_weight):
        n_values.extend(len(np.unique(feature)) for feature in X.T)
        return plain_fit(self, X, y, sample_weight)

    n_values, plain_fit = [], HistGradientBoostingClassifier.fit
    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", fit)
    X = np.random.default_rng(0).random((500, 2))
    BlendedClassifier(["boosting"]).fit(X, X[:, 0] > 0.5, X[:, 1])
    assert 200 < max(n_values) <= 255


def test_misread_trees_are_an_error(monkeypatch, iris):
    def without_the_first_margins(model):
        offsets, n_rounds = progress(model)
        return offsets + 1, n_rounds

    progress = boosting.boosting_progress
    monkeypatch.setattr(boosting, "boosting_progress", without_the_first_margins)
    with pytest.raises(RuntimeError, match="misreads the boosted trees"):
        BlendedClassifier(["boosting"]).fit(*iris)


def test_held_out_rows_are_read_as_new_ones_are():
    X = np.random.default_rng(0).random((300, 2))
    model = BlendedClassifier(["boosting"], random_state=0).fit(X, X[:, 0] > 0.5)
    assert model.report_["accuracy"][0] > 0.95
