"""Time a call, trace its memory, and print the results."""

import gc
import resource
import sys
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits


def seconds(call, *, budget=1.0):
    """The least time of a call, repeated until ``budget`` seconds are spent."""
    gc.collect()
    times = []
    while sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def seconds_in_turns(calls, *, rounds=5, budget=0.3):
    """``seconds`` of each call in a dict. Taking turns evens out a varying load."""
    turns = [
        {name: seconds(call, budget=budget) for name, call in calls.items()}
        for _ in range(rounds)
    ]
    return pd.DataFrame(turns).min()


def fit_and_judge(model, X, X_test, y, y_test):
    """Test accuracy in %, log loss, and the CPU seconds to fit and to predict."""
    start = time.process_time()
    model.fit(X, y)
    if has_probabilities := hasattr(model, "predict_proba"):
        probabilities = model.predict_proba(X_test)
        predicted = model.classes_[probabilities.argmax(axis=1)]
    else:
        predicted = model.predict(X_test)
    spent = time.process_time() - start
    return {
        "accuracy": 100 * np.mean(predicted == y_test),
        "log loss": log_loss(y_test, probabilities, labels=model.classes_)
        if has_probabilities
        else np.nan,
        "seconds": spent,
    }


def peak_megabytes(call):
    """The most memory that Python and NumPy hold at once during a call."""
    gc.collect()
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def print_table(title, rows, *, digits=2):
    """Print a frame, or a list of dicts with one dict for each row."""
    table = pd.DataFrame(rows).to_string(
        index=isinstance(rows, pd.DataFrame),
        float_format=f"{{:,.{digits}f}}".format,
        na_rep="",
    )
    print(f"\n{title}\n{table}", flush=True)


def compare(title, figures):
    """Print each set's figures by model, and the blend's lead where both have any."""
    table = pd.DataFrame({name: pd.DataFrame(f).unstack() for name, f in figures}).T
    print_table(title, table, digits=3)
    leads = {}
    for peer in table.columns.unique(0).drop("blend"):
        theirs = table[peer].dropna(how="all")
        ours = table["blend"].loc[theirs.index]
        ratios = ours.sum() / theirs.sum(min_count=1)
        leads[peer] = {
            "sets": len(theirs),
            "points ahead": (ours - theirs)["accuracy"].mean(),
            "log loss ratio": ratios["log loss"],
            "time ratio": ratios["seconds"],
        }
        for figure, wins in (("accuracy", theirs > ours), ("log loss", theirs < ours)):
            print(f"{peer} wins in {figure} on: {list(theirs.index[wins[figure]])}")
    print_table("The blend against each", pd.DataFrame(leads).T, digits=3)
    print_table("Means", table.mean().unstack(), digits=3)
    print_table("Medians", table.median().unstack(), digits=3)


def in_fresh_process(function, *arguments):
    """The dict that a call returns, with the peak resident memory of its process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_resident_peak, function, *arguments).result()


def _with_resident_peak(function, *arguments):
    with threadpool_limits(1):
        result = function(*arguments)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return result | {"peak resident GB": peak / 1e9}


def print_growth(models, n_rows):
    """How each model's time and memory grow at ten times the rows."""
    few, many = (
        make_blobs(n, 16, centers=26, cluster_std=10, random_state=0)
        for n in (n_rows, 10 * n_rows)
    )
    rows = []
    for name, model in models.items():
        for step, n_arguments in (("fit", 2), ("predict", 1)):
            calls = {
                "few": partial(getattr(model, step), *few[:n_arguments]),
                "many": partial(getattr(model, step), *many[:n_arguments]),
            }
            times = seconds_in_turns(calls, rounds=2)
            memory = peak_megabytes(calls["few"]), peak_megabytes(calls["many"])
            growth = {
                "time": times["many"] / times["few"],
                "memory": memory[1] / memory[0],
            }
            rows.append({"model": name, "step": step, **growth})
    print_table(f"Growth from {n_rows:,} to {10 * n_rows:,} rows, 26 classes", rows)


def run_parts(parts):
    """Run functions on one thread: all, or those that the command line names."""
    with threadpool_limits(1):
        for part in parts:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
