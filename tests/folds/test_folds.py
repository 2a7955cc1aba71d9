import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn import model_selection as ms
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC

from sklearn_ecoc import (
    CalibratedCodeClassifier,
    CoupledProbaClassifier,
    ReweightedArgmax,
)

SPLITTERS = [
    3,
    None,
    "in_sample",
    ms.KFold(3),
    ms.LeaveOneOut(),
    ms.ShuffleSplit(2, random_state=0),
    ms.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
    ms.TimeSeriesSplit(3),
    ms.PredefinedSplit(np.arange(33) % 3 - 1),
    [(np.arange(33) < 20, np.arange(33) >= 20)],
]


@pytest.mark.parametrize("cv", SPLITTERS, ids=lambda cv: repr(cv)[:15])
def test_tiny_classes_are_kept_with_any_splitter(cv_wrapper, cv, iris):
    X, y = iris[0][:33], iris[1][:33]
    y[0], y[1:3] = "ant", "bee"
    model = cv_wrapper(RidgeClassifier(), cv=cv).fit(X, y)
    assert_array_equal(model.classes_, ["ant", "bee", "cat", "dog", "fox"])
    assert model.decision_function(X).shape == (33, 5)
    assert np.isfinite(model.decision_function(X)).all()
    assert_array_equal(model.predict(X[y == "cat"])[:3] == "fox", False)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("y", [[0, 1], [0, 1, 2], [0, 0, 1], [0, 0, 1, 1, 2]], ids=str)
def test_a_number_of_folds_shrinks_to_the_largest_class(cv_wrapper, y):
    X = np.array(y, dtype=float)[:, None]
    assert_array_equal(cv_wrapper(SVC()).fit(X, y).classes_, np.unique(y))


def test_a_class_weight_may_name_a_class_that_a_fold_lacks(cv_wrapper, iris):
    X, y = iris
    y[0] = "owl"
    model = cv_wrapper(LogisticRegression(class_weight={"owl": 2})).fit(X, y)
    assert model.score(X, y) > 0.7


@pytest.mark.parametrize(
    ("cv", "message"),
    [
        (ms.StratifiedKFold(60), "n_splits=60 cannot be greater"),
        (ms.GroupKFold(), "groups"),
        (1, "n_splits"),
        ("prefit", "'in_sample'; got 'prefit'"),
        ([], "no splits"),
    ],
)
def test_a_splitters_refusal_is_passed_on(cv_wrapper, cv, message, iris):
    with pytest.raises(ValueError, match=message):
        cv_wrapper(RidgeClassifier(), cv=cv).fit(*iris)


class Watchful(LogisticRegression):
    """Notes whether it is asked about groups, the last feature, that it has seen."""

    leaks = None

    def fit(self, X, y):
        self.groups_ = set(X[:, -1])
        return super().fit(X, y)

    def decision_function(self, X):
        # A fit checks its margins on rows that are all its own.
        Watchful.leaks.append(bool(self.groups_ & set(X[:, -1])) and len(X) < 50)
        return super().decision_function(X)


@pytest.mark.parametrize("routing", [False, True])
def test_no_group_is_on_both_sides_of_a_split(cv_wrapper, routing, iris, monkeypatch):
    groups = np.arange(150) % 10
    X, y = np.column_stack([iris[0], groups]), iris[1]
    monkeypatch.setattr(Watchful, "leaks", [])
    with config_context(enable_metadata_routing=routing):
        cv_wrapper(Watchful(), cv=ms.GroupKFold()).fit(X, y, groups=groups)
    assert set(Watchful.leaks) == {False}
    cv_wrapper(Watchful()).fit(X, y)
    assert True in Watchful.leaks


def test_groups_reach_nested_splitters_with_or_without_routing(iris):
    inner = CoupledProbaClassifier(RidgeClassifier(), cv=ms.GroupKFold(2))
    model = ReweightedArgmax(inner, cv=ms.GroupKFold(3))
    expected = model.fit(*iris, groups=np.arange(150) % 10).predict_proba(iris[0])
    with config_context(enable_metadata_routing=True):
        model.fit(*iris, groups=np.arange(150) % 10)
    assert_allclose(model.predict_proba(iris[0]), expected)


@pytest.mark.parametrize(
    ("sizes", "cv", "n_fits"),
    [([5000, 5000], 5, 3), ([17_900, 100], 5, 4), ([9000, 9000], ms.KFold(5), 6)],
)
def test_the_calibrated_decoder_takes_only_the_folds_that_it_needs(sizes, cv, n_fits):
    class Counted(RidgeClassifier):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    fits, y = [], np.repeat([0, 1], sizes)
    CalibratedCodeClassifier(Counted(), cv=cv).fit(y[:, None], y)
    assert len(fits) == n_fits


def test_a_single_group_is_refused(iris):
    with pytest.raises(ValueError, match="All rows are in one group"):
        CalibratedCodeClassifier(RidgeClassifier()).fit(
            *iris, groups=[7] * len(iris[1])
        )
