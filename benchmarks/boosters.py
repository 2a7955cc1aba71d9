"""LightGBM and CatBoost, told which features are categories."""

import numpy as np
import pandas as pd
from data import CACHE, raw_split
from lightgbm import LGBMClassifier, early_stopping
from measure import fit_and_judge
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

_CATBOOST_SECONDS = 600


def with_categories(X, X_test):
    """Both frames, with each text feature as a category of the training levels."""
    types = {
        name: pd.CategoricalDtype(X[name].dropna().unique())
        for name in X.select_dtypes(exclude=["number", "bool"])
    }
    known = {n: X_test[n].where(X_test[n].isin(X[n])) for n in types}
    # LightGBM refuses some characters in a name.
    return [
        frame.astype(types).set_axis(range(X.shape[1]), axis=1)
        for frame in (X, X_test.assign(**known))
    ]


def lightgbm():
    return LGBMClassifier(n_jobs=1, verbose=-1, random_state=0)


class CarefulLightGBM:
    """The mean raw scores of five early-stopped folds, at a fitted temperature."""

    def fit(self, X, y):
        self.classes_, y = np.unique(y, return_inverse=True)
        self.models, scores = [], np.empty((len(y), len(self.classes_)))
        for train, test in StratifiedKFold(5).split(X, y):
            model = lightgbm().set_params(
                n_estimators=2000,
                learning_rate=0.05,
                num_leaves=16,
                colsample_bytree=0.6,
                min_child_samples=10,
                reg_lambda=1,
            )
            model.fit(
                X.iloc[train],
                y[train],
                eval_X=X.iloc[test],
                eval_y=y[test],
                callbacks=[early_stopping(20, verbose=False)],
            )
            self.models.append(model)
            scores[test] = model.predict(X.iloc[test], raw_score=True)
        found = minimize_scalar(
            lambda t: log_loss(y, softmax(scores / t, axis=1)), bounds=(0.1, 10)
        )
        self.temperature = found.x
        return self

    def predict_proba(self, X):
        scores = np.mean([m.predict(X, raw_score=True) for m in self.models], axis=0)
        return softmax(scores / self.temperature, axis=1)


def judge_lightgbm(X, X_test, y, y_test):
    """The figures of the default one, and of the careful one."""
    split = (*with_categories(X, X_test), y, y_test)
    models = {"LightGBM": lightgbm(), "careful LightGBM": CarefulLightGBM()}
    return {name: fit_and_judge(model, *split) for name, model in models.items()}


@CACHE.cache
def judge_catboost(name, max_rows):
    """Its figures on a raw table, which are NaN if it would need over ten minutes."""
    from catboost import CatBoostClassifier

    X, X_test, y, y_test = raw_split(name, max_rows=max_rows)
    texts = list(X.select_dtypes(exclude=["number", "bool"]))
    X, X_test = (frame.fillna(dict.fromkeys(texts, "(gap)")) for frame in (X, X_test))

    def judge(**params):
        model = CatBoostClassifier(
            cat_features=texts,
            thread_count=1,
            verbose=0,
            allow_writing_files=False,
            **params,
        )
        return fit_and_judge(model, X, X_test, y, y_test)

    # It runs 1,000 rounds, so a fiftieth of them tells.
    if 50 * judge(iterations=20)["seconds"] > _CATBOOST_SECONDS:
        return dict.fromkeys(["accuracy", "log loss", "seconds"], np.nan)
    return judge()
