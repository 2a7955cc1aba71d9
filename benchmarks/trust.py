"""What assess finds and costs, and which features a background ranks first.

Name the parts to run: findings, background, large.
"""

import time

import numpy as np
import pandas as pd
from data import BUSINESS_TABLES, FOLDER, RAW_TABLES, raw_split
from measure import in_fresh_process, print_table, run_parts
from sklearn.naive_bayes import GaussianNB

from sklearn_ecoc import BlendedClassifier
from sklearn_ecoc.inspection import assess, explain_features


def _timed(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def findings():
    for name in (*BUSINESS_TABLES, *RAW_TABLES):
        max_rows = 6000 if name in BUSINESS_TABLES else 3000
        X, X_test, y, y_test = raw_split(name, max_rows=max_rows)
        model, to_fit = _timed(BlendedClassifier(random_state=0).fit, X, y)
        page, to_assess = _timed(assess, model, X_test, y_test, random_state=0)
        print(f"{name}: {to_assess / to_fit:.2f} of the fit's time.", *page.findings)


def background():
    X, X_test, y, _ = raw_split("loan_grade", max_rows=None)
    model, rows = BlendedClassifier(random_state=0).fit(X, y), X_test[:100]
    for title, others in ("One typical row", None), ("50 training rows", X[:50]):
        why, spent = _timed(explain_features, model, rows, background=others)
        sizes = pd.Series(abs(why.contributions).mean(axis=0), why.feature_names)
        print(f"{title}, {spent:.0f} s:", *sizes.nlargest(8).index)


def _assess_normals(n_rows, n_classes, n_features):
    rng, y = np.random.default_rng(0), np.arange(n_rows) % n_classes
    X = rng.normal(rng.normal(0, 0.3, (n_classes, n_features))[y])
    _, spent = _timed(assess, GaussianNB().fit(X[:5000], y[:5000]), X, y)
    return {"rows": n_rows, "classes": n_classes, "features": n_features, "s": spent}


def large():
    shapes = (1_000_000, 10, 20), (20_000, 1_000, 20), (5_000, 10, 5_000)
    print_table("assess", [in_fresh_process(_assess_normals, *s) for s in shapes])


if __name__ == "__main__":
    run_parts([*([findings, background] if FOLDER else []), large])
