"""The tests that need worker processes are together, since those are slow to start."""

import os

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeClassifier

from sklearn_ecoc import (
    BlendedClassifier,
    CoupledProbaClassifier,
    LossDecodedClassifier,
)
from sklearn_ecoc._runtime import parallel


def test_x_travels_to_each_dask_worker_once(
    quick_wrapper, dask_client, blobs, tmp_path
):
    # Defined here, these are sent by value to workers that cannot import this file.
    def arrive(rows):
        with open(tmp_path / f"arrived-{os.getpid()}", "a") as log:
            log.write(".")
        return Rows(rows)

    class Rows(list):
        def __reduce__(self):
            return arrive, (list(self),)

    def note_process(X):
        (tmp_path / f"worked-{os.getpid()}").touch()
        return X

    X, y = blobs[0], blobs[1] % 4
    estimator = make_pipeline(FunctionTransformer(note_process), LogisticRegression())
    with joblib.parallel_config(backend="dask"):
        model = quick_wrapper(estimator).fit(Rows(X.tolist()), y)

    workers = set(dask_client.run(os.getpid).values())
    assert workers & {
        int(f.name.removeprefix("worked-")) for f in tmp_path.glob("worked-*")
    }
    arrivals = [tmp_path / f"arrived-{worker}" for worker in workers]
    assert {log.read_text() for log in arrivals if log.exists()} == {"."}
    local = quick_wrapper(estimator).fit(X, y)
    assert_allclose(model.decision_function(X), local.decision_function(X))


@pytest.fixture(scope="module")
def blend_of_all_members():
    y = np.arange(45) % 3
    notes = [
        f"we saw {i} {('cats', 'dogs', 'foxes')[c]} today" for i, c in enumerate(y)
    ]
    X = pd.DataFrame({"size": np.random.default_rng(0).normal(y), "note": notes})
    model = BlendedClassifier(cv=2, random_state=0).fit(X, y)
    assert len(model.report_["member"]) == 6
    return model, X, y


@pytest.mark.usefixtures("dask_client")
@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_n_jobs_gives_the_same_blend(backend, blend_of_all_members):
    expected, X, y = blend_of_all_members
    with joblib.parallel_config(backend=backend):
        model = clone(expected).set_params(n_jobs=2).fit(X, y)
    assert_allclose(model.report_["log_loss"], expected.report_["log_loss"])
    assert_allclose(model.predict_proba(X), expected.predict_proba(X))


def test_n_jobs_does_not_change_the_model(any_classifier, iris):
    model = any_classifier(GaussianNB())
    expected = model.fit(*iris).decision_function(iris[0])
    model.set_params(**dict.fromkeys(model.get_params().keys() & {"n_jobs"}, 2))
    assert_allclose(model.fit(*iris).decision_function(iris[0]), expected)


def test_a_seed_gives_the_same_model_for_any_n_jobs(code_wrapper, blobs):
    X, y = blobs

    def scores(**params):
        tree = make_pipeline(ExtraTreeClassifier(max_depth=3))
        model = code_wrapper(tree, code="dense", code_size=1, **params)
        if hasattr(model, "cv"):
            model.set_params(cv=2)
        return model.fit(X, y).decision_function(X)

    expected = scores(random_state=0)
    assert_array_equal(scores(random_state=0, n_jobs=2), expected)
    assert not np.array_equal(scores(random_state=1), expected)


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_other_backends_give_the_same_model(backend, iris):
    model = CoupledProbaClassifier(LogisticRegression(), n_jobs=2)
    with joblib.parallel_config(backend=backend):
        probabilities = model.fit(*iris).predict_proba(iris[0])
    expected = model.set_params(n_jobs=1).fit(*iris).predict_proba(iris[0])
    assert_array_equal(probabilities, expected)


@pytest.mark.parametrize("has_tqdm", [True, False])
@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), RidgeClassifier()], ids=repr
)
def test_progress_counts_columns_and_folds(
    has_tqdm, n_jobs, estimator, iris, capsys, monkeypatch
):
    if not has_tqdm:
        monkeypatch.setattr(parallel, "find_spec", lambda name: None)
    CoupledProbaClassifier(estimator, n_jobs=n_jobs, verbose=1).fit(*iris)
    shown = capsys.readouterr().err
    assert "18/18" in shown
    assert ("100%" in shown) == has_tqdm


def test_a_fit_is_silent_by_default(iris, capsys):
    LossDecodedClassifier(LogisticRegression()).fit(*iris)
    assert capsys.readouterr() == ("", "")


def assert_a_columns_exception_has_a_note(wrapper, n_jobs, iris):
    class DislikesCats(LogisticRegression):
        def fit(self, X, y):
            if X[y == 1, 2].max() < -1 and X[y == 0, 2].max() > 1:
                raise ZeroDivisionError("no cats")
            return super().fit(X, y)

    with pytest.raises(ZeroDivisionError, match="no cats") as caught:
        wrapper(DislikesCats(), code="ovo", n_jobs=n_jobs).fit(*iris)
    assert caught.value.__notes__ == [
        "Raised while fitting column 1: ['cat'] against ['fox']."
    ]


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_columns_exception_comes_with_a_note(code_wrapper, n_jobs, iris):
    with joblib.parallel_config(backend="threading"):
        assert_a_columns_exception_has_a_note(code_wrapper, n_jobs, iris)


def test_the_note_comes_back_from_another_process(iris):
    # Once and last, since an exception makes joblib end its workers.
    assert_a_columns_exception_has_a_note(CoupledProbaClassifier, 2, iris)
