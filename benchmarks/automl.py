"""The blend beside AutoGluon on the business tables, which takes about half an hour.

AutoGluon pins many packages, so ``make bench`` leaves this out. In an environment of
its own, run ``pip install . "autogluon.tabular[lightgbm,catboost,xgboost]" torch``.
"""

from tempfile import TemporaryDirectory

import numpy as np
from autogluon.tabular import TabularPredictor
from data import BUSINESS_TABLES, raw_split
from measure import compare, fit_and_judge, run_parts

from sklearn_ecoc import BlendedClassifier

_SECONDS = 120


class AutoGluon:
    """Its default preset, on one core and with a limit on its time."""

    def __init__(self, folder):
        self.folder = folder

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.predictor = TabularPredictor(
            "class", eval_metric="log_loss", path=self.folder, verbosity=0
        ).fit(X.assign(**{"class": y}), time_limit=_SECONDS, num_cpus=1)
        return self

    def predict_proba(self, X):
        return self.predictor.predict_proba(X)[self.classes_].to_numpy()


def tables():
    def judge(name):
        split = raw_split(name, max_rows=6000)
        with TemporaryDirectory() as folder:
            return {
                "blend": fit_and_judge(BlendedClassifier(random_state=0), *split),
                "AutoGluon": fit_and_judge(AutoGluon(folder), *split),
            }

    compare("Business tables", [(name, judge(name)) for name in BUSINESS_TABLES])


if __name__ == "__main__":
    run_parts([tables])
