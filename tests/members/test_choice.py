"""The limits that say which members are tried, and when boosting stops."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from sklearn_ecoc import BlendedClassifier
from sklearn_ecoc._classifiers.choose_members import MEMBERS
from sklearn_ecoc._inputs.training_data import TrainingData
from sklearn_ecoc._members.task import Task
from sklearn_ecoc._tables.reader import TableReader


def tried(n_classes, n_numbers=1, n_levels=2):
    y = np.arange(420) % n_classes
    X = pd.DataFrame(np.random.default_rng(0).random((420, n_numbers)))
    X["shop"] = pd.Categorical(np.arange(420) % n_levels)
    data = TrainingData.check(None, None, None, X, y, None, {})
    task = Task(data, TableReader.learn(X, y)[1], None, 0, None, None)
    return {n for n, m in MEMBERS.items() if not (m.lacks(task) or m.obstacle(task))}


@pytest.mark.parametrize(
    ("within", "beyond", "lost"),
    [
        ((50,), (51,), {"boosting"}),
        ((200,), (201,), {"forest"}),
        ((40, 249), (40, 250), {"boosting"}),
        ((100, 1, 33), (101, 1, 33), {"margin_boosting"}),
        ((40, 49, 33), (40, 50, 33), {"margin_boosting"}),
        ((3, 1, 33), (3, 1, 32), {"linear", "margin_boosting"}),
    ],
)
def test_the_documented_limits(within, beyond, lost):
    assert tried(*within) - tried(*beyond) == lost


@pytest.fixture
def boosted(monkeypatch):
    """Each model of boosting that is fitted."""

    def fit(self, *arguments):
        models.append(self)
        return plain_fit(self, *arguments)

    models, plain_fit = [], HistGradientBoostingClassifier.fit
    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", fit)
    return models


def test_boosting_stops_soon_on_noise_and_its_last_fit_is_as_short(boosted):
    X = np.random.default_rng(0).random((400, 3))
    BlendedClassifier(["boosting"], random_state=0).fit(X, np.arange(400) % 2)
    *folds, last = (model.n_iter_ for model in boosted)
    assert max(folds) < 15
    assert last <= max(folds) - 4


def test_boosting_goes_on_while_it_gains_and_no_longer(boosted):
    X = np.random.default_rng(0).integers(9, size=(400, 1))
    BlendedClassifier(["boosting"], cv=2, random_state=0).fit(X, X[:, 0] > 4)
    assert all(20 < model.n_iter_ < 150 for model in boosted)


def test_with_more_numbers_than_rows_boosting_keeps_those_that_tell(boosted):
    rng, y = np.random.default_rng(0), np.arange(160) % 2
    X = rng.normal(size=(160, 500))
    X[:, 321] += 6 * y
    model = BlendedClassifier(["boosting"], cv=2, random_state=0).fit(X[:60], y[:60])
    assert boosted[-1].n_features_in_ == 60
    assert model.score(X[60:], y[60:]) > 0.95
