"""Business tables from read_csv: the blend and TableEncoder, beside LightGBM and skrub.

Name the parts to run: tables, wrappers, text_encoder, whole, reading.
"""

import time
from functools import partial

import numpy as np
import pandas as pd
from boosters import judge_lightgbm
from data import BUSINESS_TABLES, FOLDER, MiniLM, path, raw_split
from measure import (
    compare,
    fit_and_judge,
    peak_megabytes,
    print_table,
    run_parts,
    seconds,
)
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from skrub import tabular_pipeline

from sklearn_ecoc import (
    BlendedClassifier,
    CoverageCountProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
    TableEncoder,
)

MAX_ROWS = 6000


def _compare(title, models, peers=lambda *split: {}):
    def judge(split):
        models["blend"] = BlendedClassifier(random_state=0)
        figures = {name: fit_and_judge(m, *split) for name, m in models.items()}
        return figures | peers(*split)

    splits = ((name, raw_split(name, max_rows=MAX_ROWS)) for name in BUSINESS_TABLES)
    compare(title, [(name, judge(split)) for name, split in splits])


def tables():
    models = {
        "skrub logistic": tabular_pipeline(LogisticRegression(max_iter=1000)),
        "skrub boosting": tabular_pipeline("classifier"),
    }
    _compare(f"Business tables of at most {MAX_ROWS:,} rows", models, judge_lightgbm)


def wrappers():
    svm = LinearSVC(random_state=0)
    loss_decoded = LossDecodedClassifier(svm, code="ovr")
    models = {
        "output code": OutputCodeClassifier(svm, code="ovr"),
        "loss decoded": loss_decoded,
        "coverage count": CoverageCountProbaClassifier(svm, code="ovr"),
        "reweighted": ReweightedArgmax(loss_decoded, scoring="accuracy"),
    }
    pipelines = {name: make_pipeline(TableEncoder(), m) for name, m in models.items()}
    _compare("The same, behind TableEncoder", pipelines)


def text_encoder():
    model = BlendedClassifier(text_encoder=MiniLM(), random_state=0)
    _compare("The same, with a text encoder", {"with all-MiniLM-L6-v2": model})


def whole():
    rows = []
    for name in BUSINESS_TABLES:
        X = pd.read_csv(path(f"business/{name}.csv.gz"))
        y, start = X.pop("class"), time.process_time()
        model = BlendedClassifier(random_state=0).fit(X, y)
        spent, accuracy = time.process_time() - start, model.report_["accuracy"][-1]
        rows.append({"table": name, "held-out accuracy": accuracy, "seconds": spent})
    print_table("All rows, with read_csv's defaults", rows)


def _messy(n_rows):
    rng = np.random.default_rng(0)
    y, words = rng.integers(5, size=n_rows), [f"w{i:x}y" for i in range(2000)]
    times = pd.Timestamp("2015") + pd.to_timedelta(rng.random(n_rows) * 3000, "D")
    features = {
        "No": range(n_rows),
        "number": rng.normal(y),
        "amount": [f"${value:,.2f}" for value in rng.lognormal(6 + y)],
        "date": times.strftime("%d %b %Y %H:%M"),
        "shop": rng.choice(words[:300], n_rows),
        "note": [*map(" ".join, rng.choice(words, (n_rows, 8)))],
    }
    return pd.DataFrame(features), y


def reading():
    rows = []
    for n_rows in (10_000, 100_000):
        call = partial(TableEncoder().fit_transform, *_messy(n_rows))
        rows.append({"rows": n_rows, "s": seconds(call), "MB": peak_megabytes(call)})
    print_table("TableEncoder on amounts, dates in words, levels and text", rows)


if __name__ == "__main__":
    run_parts([*([tables, wrappers, text_encoder, whole] if FOLDER else []), reading])
