"""BlendedClassifier beside CatBoost and LightGBM, on tables and texts as they come.

Name the parts to run: tables, catboost, all_rows, clean_sets, texts, few_texts, wide,
size_and_one_row, large. CatBoost's figures are cached, since they take long.
"""

import pickle
import time

import numpy as np
import pandas as pd
from boosters import judge_catboost, judge_lightgbm, lightgbm, with_categories
from data import FOLDER, RAW_TABLES, SETS, MiniLM, raw_split, standard_split, text_split
from measure import (
    compare,
    fit_and_judge,
    in_fresh_process,
    print_table,
    run_parts,
    seconds_in_turns,
)
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_ecoc import BlendedClassifier, SubclassCodeClassifier


def blend():
    return BlendedClassifier(random_state=0)


def _beside_lightgbm(name, max_rows):
    split = raw_split(name, max_rows=max_rows)
    return {"blend": fit_and_judge(blend(), *split)} | judge_lightgbm(*split)


def tables():
    figures = [(name, _beside_lightgbm(name, 3000)) for name in RAW_TABLES]
    compare("Raw tables of at most 3,000 rows", figures)


def catboost():
    def judge(name):
        ours = fit_and_judge(blend(), *raw_split(name))
        return {"blend": ours, "CatBoost": judge_catboost(name, 3000)}

    compare("The same, beside CatBoost", [(name, judge(name)) for name in RAW_TABLES])


def all_rows():
    names = ("letter", "covertype", "loan_grade")
    compare("All rows", [(name, _beside_lightgbm(name, None)) for name in names])


def clean_sets():
    def judge(split):
        subclasses = SubclassCodeClassifier(random_state=0)
        models = {"blend": blend(), "sub-classes": subclasses}
        return {name: fit_and_judge(model, *split) for name, model in models.items()}

    compare("Clean numbers", [(name, judge(standard_split(name))) for name in SETS])


def texts():
    def judge(split):
        words = TfidfVectorizer()
        peer = make_pipeline(words, LogisticRegression(C=30, max_iter=1000))
        models = {"blend": blend(), "logistic regression": peer}
        return {name: fit_and_judge(model, *split) for name, model in models.items()}

    names = ("banking77", "clinc150", "trec50")
    compare("Raw texts", [(name, judge(text_split(name))) for name in names])


def few_texts():
    texts, test_texts, y, y_test = text_split("banking77")
    rows = pd.Series(y).groupby(y).sample(10, random_state=0).index
    texts, y, encoder = [texts[row] for row in rows], y[rows], MiniLM()
    models = {
        "blend": blend().set_params(text_encoder=encoder),
        "blend without the encoder": blend(),
        "logistic regression on its vectors": make_pipeline(
            FunctionTransformer(encoder.encode),
            LogisticRegression(C=100, max_iter=1000),
        ),
    }
    split = texts, test_texts, y, y_test
    figures = {name: fit_and_judge(model, *split) for name, model in models.items()}
    compare("Ten texts of each class", [("banking77", figures)])


def wide():
    def judge(seed):
        rng, y = np.random.default_rng(seed), np.arange(1100) % 3
        X = pd.DataFrame(rng.normal(size=(1100, 3000)))
        X.iloc[:, :30] += rng.normal(0, 0.7, (3, 30))[y]
        split = X[:100], X[100:], y[:100], y[100:]
        return {"blend": fit_and_judge(blend(), *split)} | judge_lightgbm(*split)

    compare("100 rows of 3,000 numbers", [(seed, judge(seed)) for seed in range(3)])


def size_and_one_row():
    X, _, y, _ = raw_split("letter", max_rows=None)
    models = {"blend": blend(), "forest": RandomForestClassifier(random_state=0)}
    sizes = {name: len(pickle.dumps(m.fit(X, y))) / 1e6 for name, m in models.items()}
    print_table("MB saved, on letter", [sizes])

    X, X_test, y, _ = raw_split("loan_grade", max_rows=None)
    typed, typed_test = with_categories(X, X_test)
    ours, peer = blend().fit(X, y), lightgbm().fit(typed, y)
    row, typed_row = X_test[:1], typed_test[:1]
    calls = {
        "blend": lambda: ours.predict_proba(row),
        "LightGBM": lambda: peer.predict_proba(typed_row),
    }
    print_table("ms for one row of loan_grade", [1000 * seconds_in_turns(calls)])


def _fit_mixed(n_rows, n_classes):
    """Fit 14 numbers, some skewed or with gaps, and 6 categories."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % n_classes
    values = rng.normal(size=(n_rows, 20)) + rng.normal(0, 0.6, (n_classes, 20))[y]
    X = pd.DataFrame(values[:, :14]).add_prefix("number ")
    X.iloc[:, :4] = np.exp(values[:, :4])
    X.iloc[:, 4:7] = np.where(rng.random((n_rows, 3)) < 0.1, np.nan, values[:, 4:7])
    for j in range(14, 20):
        X[f"category {j}"] = pd.cut(values[:, j], 8, labels=list("abcdefgh"))
        X[f"category {j}"] = X[f"category {j}"].astype(str)
    start = time.process_time()
    blend().fit(X, y)
    spent = time.process_time() - start
    return {"rows": n_rows, "classes": n_classes, "seconds": spent}


def large():
    shapes = ((100_000, 10), (1_000_000, 10), (2_000, 100), (20_000, 1_000))
    rows = [in_fresh_process(_fit_mixed, *shape) for shape in shapes]
    print_table("Fits of 20 mixed features", rows)


if __name__ == "__main__":
    public = (
        [tables, catboost, all_rows, texts, few_texts, size_and_one_row]
        if FOLDER
        else []
    )
    run_parts([*public, clean_sets, wide, large])
