"""What reweighting adds on imbalanced classes, and how its search grows."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from data import FOLDER, load, standard_split
from measure import peak_megabytes, print_table, seconds_in_turns
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from sklearn_ecoc import LossDecodedClassifier, ReweightedArgmax

# The sets whose largest class is over five times their smallest. abalone is left
# out: its classes of one row cannot be split.
IMBALANCED = ["glass", "yeast", "ecoli", "dermatology", "soybean", "shuttle"]
ESTIMATORS = {
    "logistic": LogisticRegression(),
    "ridge": RidgeClassifier(),
    "one-vs-one ridge": LossDecodedClassifier(RidgeClassifier()),
    "forest": RandomForestClassifier(random_state=0),
}
N_SPLITS = 5
# Training rows that leave some or all classes with 15 or fewer.
SMALL = {"ecoli": 100, "glass": 80, "yeast": 150, "segment": 70, "vowel": 110}
N_SMALL_SPLITS = 20


def gains():
    rows = []
    for name in IMBALANCED:
        for seed in range(N_SPLITS):
            X, X_test, y, y_test = standard_split(name, max_rows=np.inf, seed=seed)
            for kind, estimator in ESTIMATORS.items():
                tuned = ReweightedArgmax(estimator).fit(X, y)
                before, after = (
                    100 * balanced_accuracy_score(y_test, model.predict(X_test))
                    for model in (tuned.estimator_, tuned)
                )
                rows.append({"set": name, "estimator": kind, "gain": after - before})
    table = pd.DataFrame(rows).pivot_table(
        "gain", "estimator", "set", margins=True, margins_name="mean", sort=False
    )
    title = f"Points of test balanced accuracy added, mean of {N_SPLITS} splits"
    print_table(title, table, digits=1)


def small_gains():
    rows = []
    for name, n in SMALL.items():
        X, y = load(name)
        scores = []
        for seed in range(N_SMALL_SPLITS):
            X_train, X_test, y_train, y_test = train_test_split(
                X, y, train_size=n, stratify=y, random_state=seed
            )
            prepare = make_pipeline(SimpleImputer(), StandardScaler())
            tuned = ReweightedArgmax(LogisticRegression())
            tuned.fit(prepare.fit_transform(X_train), y_train)
            X_test = prepare.transform(X_test)
            models = tuned.estimator_, tuned
            scores += [
                [balanced_accuracy_score(y_test, m.predict(X_test)) for m in models]
            ]
        bare, reweighted = 100 * np.mean(scores, axis=0)
        rows.append({"set": name, "rows": n, "bare": bare, "reweighted": reweighted})
    title = f"Test balanced accuracy on small tables, mean of {N_SMALL_SPLITS} splits"
    print_table(title, rows, digits=1)


class GivenScores(ClassifierMixin, BaseEstimator):
    """Returns X as its scores, so that only the search takes time."""

    def fit(self, X, y):
        self.classes_ = np.arange(X.shape[1])
        return self

    def decision_function(self, X):
        return X


def search(scoring, n, k=100):
    rng = np.random.default_rng(0)
    y = rng.choice(k, n, p=np.arange(1, k + 1) / (k * (k + 1) / 2))
    X = rng.normal(size=(n, k)) + 2 * (y[:, None] == np.arange(k))
    frozen = FrozenEstimator(GivenScores().fit(X, y))
    return partial(ReweightedArgmax(frozen, scoring=scoring).fit, X, y)


def growth():
    rows = []
    for scoring in ("balanced_accuracy", "f1_macro"):
        calls = {n: search(scoring, n) for n in (10_000, 100_000)}
        times = seconds_in_turns(calls)
        rows += [
            {
                "scoring": scoring,
                "rows": n,
                "seconds": times[n],
                "growth": times[n] / times[10_000],
                "n log n": n * np.log(n) / (10_000 * np.log(10_000)),
                "peak MB": peak_megabytes(call),
            }
            for n, call in calls.items()
        ]
    print_table("The search alone, 100 classes", rows, digits=3)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        if FOLDER:
            gains()
            small_gains()
        growth()
