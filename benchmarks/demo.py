"""Two ways to classify a made-up table with amounts, dates, text and gaps."""

import time
from datetime import date, timedelta

import numpy as np
from scipy.special import softmax
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from sklearn_ecoc import (
    BlendedClassifier,
    CoverageCountProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
    TableEncoder,
)
from sklearn_ecoc.inspection import assess

FEATURES = ["purpose", "home", "region", "income", "amount", "age", "missed"]
OUTCOMES = np.array(["default", "early", "late", "on time"])
REMARKS = ["lost their job", "expects a bonus", "travels a lot", "has a steady job"]


def make_loans(n_rows, seed=0):
    """Made-up loans, whose outcomes follow smooth effects, thresholds and chance."""
    rng = np.random.default_rng(seed)
    purpose = rng.choice(["car", "debt", "house", "study", "travel"], n_rows)
    home = rng.choice(["rent", "mortgage", "own"], n_rows, p=[0.45, 0.35, 0.2])
    region = rng.choice(["north", "east", "south", "west"], n_rows)
    income = rng.lognormal(10.6, 0.6, n_rows).round(-2)
    amount = rng.lognormal(9.2, 0.8, n_rows).round(-2)
    age, missed = rng.integers(19, 75, n_rows), rng.poisson(0.8, n_rows)

    burden = np.log(4 * amount / income)
    scores = [
        2 * burden + 3 * (missed >= 2) + 2 * (purpose == "debt") * (home == "rent") - 3,
        -2 * burden + 2 * (home == "own") + (purpose == "car") - 2,
        burden + missed + ((age - 50) / 20) ** 2 + (purpose == "travel") - 2,
        1 + (home == "mortgage") - missed / 2,
    ]
    chances = softmax(1.5 * np.column_stack(scores), axis=1)
    y = OUTCOMES[rng.multinomial(1, chances).argmax(axis=1)]
    X = np.array([purpose, home, region, income, amount, age, missed], dtype=object).T
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


def as_typed(X, y, seed=0):
    """The loans as a clerk might keep them, with a date and a note that often fits."""
    rng, rows = np.random.default_rng(seed), []
    for number, (cells, outcome) in enumerate(zip(X, y, strict=True)):
        row = {"No": number, **dict(zip(FEATURES, cells, strict=True))}
        amount = float(row["amount"])
        row["amount"] = "unknown" if np.isnan(amount) else f"${amount:,.2f}"
        opened = date(2022, 1, 1) + timedelta(int(rng.integers(900)))
        row["opened"] = f"{opened:%d %b %Y}"
        remark = rng.choice(REMARKS, p=0.15 + 0.4 * (outcome == OUTCOMES))
        row["note"] = f"Called {rng.integers(1, 99)} days ago; the client {remark}."
        rows.append(row)
    return rows


def show(models, X, X_test, y, y_test):
    for name, model in models.items():
        start = time.process_time()
        model.fit(X, y)
        seconds, loss = time.process_time() - start, ""
        if hasattr(model, "predict_proba"):
            loss = f"{log_loss(y_test, model.predict_proba(X_test)):.3f}"
        print(f"  {name:30}{model.score(X_test, y_test):8.1%}{loss:>10}{seconds:8.2f}")


def main():
    X, y = make_loans(6000)
    rows = as_typed(X, y)
    split = train_test_split(rows, y, test_size=0.5, stratify=y, random_state=0)
    print("A made-up table of loans, half to train and half to test. Its first row:")
    for name, cell in rows[0].items():
        print(f"  {name:10}{cell}")

    print(f"\n{'On the test rows':32}accuracy  log loss  fit, s")
    show({"The commonest class": DummyClassifier()}, *split)
    print("TableEncoder, and LinearSVC in")
    svm = LinearSVC(random_state=0)
    wrappers = [
        OutputCodeClassifier(svm),
        LossDecodedClassifier(svm),
        CoverageCountProbaClassifier(svm),
        ReweightedArgmax(svm, scoring="accuracy"),
    ]
    show({type(w).__name__: make_pipeline(TableEncoder(), w) for w in wrappers}, *split)
    print("With nothing to choose")
    blend = BlendedClassifier(random_state=0)
    show({"BlendedClassifier": blend}, *split)

    print(f"\n{'Its report_, out of fold':32}accuracy  log loss    kept")
    for name, accuracy, loss, is_kept in zip(*blend.report_.values(), strict=True):
        print(f"  {name:30}{accuracy:8.1%}{loss:10.3f}{'yes' if is_kept else 'no':>8}")

    print("\nfeature_kinds_, which both ways found by themselves")
    for name, kind in blend.feature_kinds_.items():
        print(f"  {name:10}{kind}")
    print("\nA made-up table proves little. docs/performance.rst has public ones.")
    print("\nWhether to trust the blend, by inspection.assess")
    print(assess(blend, split[1], split[3], random_state=0))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
